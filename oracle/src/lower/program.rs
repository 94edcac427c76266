//! One side's functions and initializers, lowered as they come to be needed.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use misfold_ir::{Constant, Global, GlobalId, Metadata, Module, Printer, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::constant::image;
use super::{Lowering, lower};
use crate::addresses::AddressMap;
use crate::arithmetic::Alu;
use crate::code::Code;
use crate::lane::{Birth, Site};
use crate::layout::Layouts;
use crate::memory::{Fill, Memory, ObjectId, TypePath};
use crate::rules::Side;
use crate::verdict::Origin;

pub struct Program<'m> {
    pub addresses: Rc<AddressMap<'m>>,
    pub side: Side,
    pub layouts: Layouts<'m>,
    /// Whether lowering adds a [`Step::Note`](crate::code::Step::Note) to each instruction.
    pub is_traced: bool,
    pub ignores_aliasing: bool,
    pub(super) type_paths: FxHashMap<Metadata, Option<TypePath>>,
    pub codes: SecondaryMap<GlobalId, Option<Rc<Code>>>,
    pub(super) next_site: Site,
    prepared: FxHashSet<ObjectId>,
}

impl<'m> Program<'m> {
    pub fn new(addresses: Rc<AddressMap<'m>>, side: Side, vscale: u32) -> Self {
        let layouts = Layouts::new(&addresses.module(side).layout, vscale);
        let (codes, prepared, type_paths, is_traced, ignores_aliasing) = Default::default();
        Program {
            addresses,
            side,
            layouts,
            is_traced,
            ignores_aliasing,
            type_paths,
            codes,
            next_site: 1,
            prepared,
        }
    }

    pub fn module(&self) -> &'m Module {
        self.addresses.module(self.side)
    }

    /// Lowers the functions and initializers that `roots` reach, and gives the variables that are new.
    pub fn prepare(
        &mut self,
        mut roots: Vec<ObjectId>,
        alu: &mut Alu,
        memory: &mut Memory,
    ) -> Vec<ObjectId> {
        let (addresses, side) = (self.addresses.clone(), self.side);
        let mut variables = Vec::new();
        while let Some(object) = roots.pop() {
            let Some((owner, global)) = self.definition_of(object, memory) else { continue };
            if !self.prepared.insert(object) {
                continue;
            }
            if let Some(variable) = global.variable() {
                variables.push(object);
                if let Some(initializer) = &variable.initializer {
                    self.initialize(object, owner, initializer, alu, memory);
                }
            } else if owner != side {
                continue;
            } else if let (Some(id), Some(body)) =
                (addresses.global_of(side, object), global.body())
            {
                let code = lower(Lowering::new(self, alu, memory, side, body), id);
                self.next_site += code.steps.len() as Site;
                self.codes[id] = Some(Rc::new(code));
            }
            global.visit_globals(&mut |id| roots.push(addresses.object_of(owner, id)));
        }
        variables
    }

    /// Drops all that has been lowered.
    pub fn clear(&mut self) {
        for object in self.prepared.drain() {
            if let Some(id) = self.addresses.global_of(self.side, object) {
                self.codes[id] = None;
            }
        }
        self.next_site = 1;
    }

    /// A variable that the caller can change is part of the input, so it starts as in the source.
    fn definition_of(&self, object: ObjectId, memory: &Memory) -> Option<(Side, &'m Global)> {
        let own = self.addresses.definition(self.side, object)?;
        let kind = memory.object(object).kind;
        let is_input = |variable: &Variable| {
            kind.is_shared() && !variable.constant || variable.initializer.is_none()
        };
        if own.1.variable().is_some_and(is_input) {
            self.addresses.definition(Side::Source, object)
        } else {
            Some(own)
        }
    }

    fn initialize(
        &mut self,
        object: ObjectId,
        owner: Side,
        initializer: &Constant,
        alu: &mut Alu,
        memory: &mut Memory,
    ) {
        let is_input = memory.object(object).kind.is_visible_variable();
        let image = image(
            Lowering::new(self, alu, memory, owner, &Default::default()),
            initializer,
            !is_input,
        );
        let fill = &mut memory.object_mut(object).fill;
        *fill = match (image, &*fill) {
            (Ok(image), Fill::Input(salt, _)) if is_input => Fill::Input(*salt, Some(image)),
            (Ok(image), _) => Fill::Image(image),
            (Err(_), _) => Fill::Unknown,
        };
    }

    /// The instruction that a step is part of.
    pub fn origin_at(&self, site: Site, cause: String) -> Option<Origin> {
        let (function, inst) = self.codes.values().flatten().find_map(|code| {
            Some((code.function, *code.insts.get(site.checked_sub(code.first_site)? as usize)?))
        })?;
        let line = self.module()[function].body()?[inst].line;
        Some(Origin { line, text: Printer::within(self.module(), function).inst(inst), cause })
    }

    pub fn origin_of_poison(&self, birth: Birth) -> Option<Origin> {
        self.origin_at(birth.site, format!("poison is born here: {}", { birth.cause }))
    }
}
