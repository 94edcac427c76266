//! Copies of parts of a module: into a module of their own, or into another.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Constant, Global, GlobalId, Metadata, MetadataId, MetadataNode, Module};

impl Module {
    /// A module of `roots` and all that they reach. Ids keep their meaning.
    pub fn extract(&self, roots: impl IntoIterator<Item = GlobalId>) -> Module {
        let kept: FxHashSet<_> = self.reachable(roots).into_iter().collect();
        let mut module = self.with_globals(|id| kept.contains(&id));
        if self.metadata.is_empty() {
            return module;
        }
        let mut pending = Vec::new();
        let mut note = |metadata: &Metadata| metadata.visit_nodes(&mut |id| pending.push(id));
        self.named_metadata.iter().flat_map(|(_, operands)| operands).for_each(&mut note);
        module.globals().iter().for_each(|&id| self[id].visit_metadata(&mut note));
        let mut nodes = SecondaryMap::<MetadataId, Option<&MetadataNode>>::new();
        let mut count = 0;
        while let Some(id) = pending.pop() {
            if nodes[id].replace(&self.metadata[id]).is_none() {
                count = count.max(id.as_u32() + 1);
                let fields = self.metadata[id].fields.iter();
                fields.for_each(|field| field.value.visit_nodes(&mut |id| pending.push(id)));
            }
        }
        let copy = |index| nodes[MetadataId::from_u32(index)].cloned().unwrap_or_default();
        module.metadata = (0..count).map(copy).collect::<PrimaryMap<_, _>>();
        module
    }

    /// Copies a global of `source` and all that it reaches, without debug info, and gives its new
    /// id. A declaration merges with a global of the same name. A definition whose name is taken
    /// gets a suffix.
    pub fn import(&mut self, source: &Module, root: GlobalId) -> GlobalId {
        let mut import = Import {
            source,
            globals: Default::default(),
            nodes: Default::default(),
            pending: Vec::new(),
        };
        let mut copies = Vec::new();
        for id in source.reachable([root]) {
            let global = &source[id];
            let merges = |&own: &GlobalId| {
                global.is_declaration() && self[own].address_space == global.address_space
            };
            let new = self.find(global.name()).filter(merges).unwrap_or_else(|| {
                copies.push(id);
                self.reserve()
            });
            import.globals.insert(id, new);
        }
        for id in copies {
            let copy = import.global(&source[id], self);
            self.define(import.globals[&id], source[id].name().clone(), copy);
        }
        while let Some(id) = import.pending.pop() {
            let mut node = source.metadata[id].clone();
            node.fields.iter_mut().for_each(|field| import.metadata(&mut field.value, self));
            self.metadata[import.nodes[&id]] = node;
        }
        self.kept_types.extend(&source.kept_types);
        import.globals[&root]
    }
}

struct Import<'s> {
    source: &'s Module,
    globals: FxHashMap<GlobalId, GlobalId>,
    nodes: FxHashMap<MetadataId, MetadataId>,
    /// The nodes that have a new id and are still to be copied.
    pending: Vec<MetadataId>,
}

impl Import<'_> {
    fn global(&mut self, original: &Global, target: &mut Module) -> Global {
        let mut global = original.clone();
        global.strip_debug_info(self.source);
        if let Some(body) = global.body_mut() {
            body.compact();
        }
        global.for_each_constant_mut(|constant| self.constant(constant, target));
        global.for_each_attachment_mut(|metadata| self.metadata(metadata, target));
        let is_missing = |(name, _): &&(_, _)| {
            Some(name) == global.comdat.as_ref() && !target.comdats.iter().any(|own| own.0 == *name)
        };
        let comdat = self.source.comdats.iter().find(is_missing).cloned();
        target.comdats.extend(comdat);
        global
    }

    fn constant(&mut self, constant: &mut Constant, target: &mut Module) {
        match constant {
            Constant::Global(id, _) | Constant::BlockAddress { function: id, .. } => {
                // Only metadata can mention a global that is left behind.
                match self.globals.get(id) {
                    Some(&new) => *id = new,
                    None => *constant = Constant::Poison(constant.ty()),
                }
            }
            Constant::Metadata(metadata) => {
                self.metadata(std::sync::Arc::make_mut(metadata), target)
            }
            _ => constant.parts_mut().iter_mut().for_each(|part| self.constant(part, target)),
        }
    }

    fn metadata(&mut self, metadata: &mut Metadata, target: &mut Module) {
        match metadata {
            Metadata::Node(id) => {
                *id = *self.nodes.entry(*id).or_insert_with(|| {
                    self.pending.push(*id);
                    target.metadata.push(MetadataNode::default())
                });
            }
            Metadata::Inline(node) => {
                node.fields.iter_mut().for_each(|field| self.metadata(&mut field.value, target));
            }
            Metadata::Constant(constant) => self.constant(constant, target),
            _ => {}
        }
    }
}
