//! Visits to the constants, attributes and metadata that are scattered over a global.

use crate::{Attachment, AttrList, Constant, Global, GlobalKind, Metadata, MetadataId, Module};

impl Metadata {
    /// Calls `visit` with each numbered node that this is or spells out a reference to.
    pub fn visit_nodes(&self, visit: &mut impl FnMut(MetadataId)) {
        match self {
            Metadata::Node(id) => visit(*id),
            Metadata::Inline(node) => {
                node.fields.iter().for_each(|field| field.value.visit_nodes(visit))
            }
            _ => {}
        }
    }
}

impl Global {
    /// Calls `visit` with each attachment's metadata, each debug record's, and each argument that
    /// is metadata.
    pub fn visit_metadata(&self, visit: &mut impl FnMut(&Metadata)) {
        let insts =
            self.body().into_iter().flat_map(|body| body.insts().map(move |id| (body, &body[id])));
        let mut attachments = vec![&self.attachments];
        for (body, inst) in insts {
            if !inst.attachments.is_empty() {
                attachments.push(&inst.attachments);
            }
            inst.debug.iter().flat_map(|record| &record.operands).for_each(&mut *visit);
            for &operand in &inst.operands {
                if let Some(Constant::Metadata(metadata)) = body.as_constant(operand) {
                    visit(metadata);
                }
            }
        }
        for attachment in attachments.into_iter().flatten() {
            if let Attachment::Other(_, metadata) = attachment {
                visit(metadata);
            }
        }
    }

    /// Calls `edit` with the global's own list of attachments, then with each instruction's.
    pub fn for_each_attachment_list(&mut self, mut edit: impl FnMut(&mut Vec<Attachment>)) {
        edit(&mut self.attachments);
        if let Some(body) = self.body_mut() {
            body.for_each_inst_mut(|_, inst| edit(&mut inst.attachments));
        }
    }

    pub(crate) fn for_each_attachment_mut(&mut self, mut edit: impl FnMut(&mut Metadata)) {
        self.for_each_attachment_list(|attachments| {
            for attachment in attachments {
                if let Attachment::Other(_, metadata) = attachment {
                    edit(metadata);
                }
            }
        });
    }

    /// Calls `edit` with a function's attributes, then with each call's.
    pub fn for_each_attribute_list(&mut self, mut edit: impl FnMut(&mut AttrList)) {
        let Some(function) = self.function_mut() else { return };
        edit(&mut function.attrs);
        if let Some(body) = &mut function.body {
            body.for_each_inst_mut(|_, inst| {
                if let Some(call) = inst.call_mut() {
                    edit(&mut call.attrs);
                }
            });
        }
    }

    /// Calls `edit` with each outermost constant, those that a body no longer uses included.
    pub fn for_each_constant_mut(&mut self, mut edit: impl FnMut(&mut Constant)) {
        match &mut self.kind {
            GlobalKind::Variable(variable) => variable.initializer.iter_mut().for_each(edit),
            GlobalKind::Alias { aliasee: target, .. }
            | GlobalKind::IFunc { resolver: target, .. } => edit(target),
            GlobalKind::Function(function) => {
                function.extras.iter_mut().for_each(|(_, operand)| edit(operand));
                function.body.iter_mut().for_each(|body| body.map_constants(&mut edit));
            }
        }
    }

    /// `module` is the one whose nodes the global refers to.
    pub fn strip_debug_info(&mut self, module: &Module) {
        // A loop's properties may hold its location, and with it all the rest.
        let is_located = |id: MetadataId| {
            let fields = module.metadata[id].fields.iter();
            fields
                .filter_map(|field| module.node(&field.value))
                .any(|node| node.kind == "DILocation")
        };
        self.for_each_attachment_list(|attachments| {
            attachments.retain(|attachment| match attachment {
                Attachment::Other(kind, Metadata::Node(id)) if kind == "llvm.loop" => {
                    !is_located(*id)
                }
                _ => !matches!(attachment.kind(), "dbg" | "DIAssignID" | "heapallocsite"),
            });
        });
        if let Some(body) = self.body_mut() {
            body.for_each_inst_mut(|_, inst| inst.debug = Vec::new());
        }
    }
}

impl Module {
    pub fn strip_debug_info(&mut self) {
        for id in self.globals().to_vec() {
            let mut global = std::mem::replace(&mut self[id], Global::placeholder());
            global.strip_debug_info(self);
            self[id] = global;
        }
        self.named_metadata.retain(|(name, _)| !name.starts_with("llvm.dbg."));
    }
}
