//! The metadata by which an instruction says what it does not alias.

use misfold_ir::{Attachment, Body, Constant, Inst, Intrinsic, Metadata, MetadataId, Type};

use super::Lowering;
use crate::code::{AliasTags, Reg, Step};
use crate::stop::Stop;
use crate::tbaa::{fields, type_path};

impl<'m> Lowering<'_, 'm> {
    /// Starts the instruction's claim, and says whether it has one.
    pub(super) fn begin_claim(&mut self, inst: &Inst) -> Result<bool, Stop> {
        if self.ignores_aliasing || inst.attachments.is_empty() {
            return Ok(false);
        }
        let mut tags =
            AliasTags { tbaa: None, fields: None, scopes: Vec::new(), noalias: Vec::new() };
        for attachment in &inst.attachments {
            let Attachment::Other(kind, metadata) = attachment else { continue };
            match kind.as_str() {
                "tbaa" => {
                    let path = || type_path(self.module, metadata);
                    tags.tbaa =
                        self.type_paths.entry(metadata.clone()).or_insert_with(path).clone();
                }
                // Alias analysis never reads it, and passes leave it on parts that it does not fit.
                "tbaa.struct" if self.alu.rules.strict_attributes => {
                    tags.fields = fields(self.module, metadata)
                }
                "alias.scope" => {
                    for scope in self.scopes_in(metadata) {
                        tags.scopes.push((self.domain_of(scope), self.scope_register(scope)?));
                    }
                }
                "noalias" => {
                    for scope in self.scopes_in(metadata) {
                        if self.is_binding(scope) {
                            tags.noalias.push(self.scope_register(scope)?);
                        }
                    }
                }
                _ => {}
            }
        }
        let has_claim = tags.tbaa.is_some()
            || tags.fields.is_some()
            || !tags.scopes.is_empty()
            || !tags.noalias.is_empty();
        if has_claim {
            self.push(Step::Claim(Box::new(tags)));
        }
        Ok(has_claim)
    }

    pub(super) fn declare_scope(&mut self) -> Result<(), Stop> {
        for scope in self.declared_by(&self.body[self.current]) {
            let register = self.scope_register(scope)?;
            self.push(Step::DeclareScope(register));
        }
        Ok(())
    }

    fn declared_by(&self, inst: &Inst) -> Vec<MetadataId> {
        let is_declaration =
            || self.module.intrinsic(self.body, inst) == Some(Intrinsic::NoAliasScopeDecl);
        match inst.args().first().and_then(|&arg| self.body.as_constant(arg)) {
            Some(Constant::Metadata(list)) if is_declaration() => self.scopes_in(list),
            _ => Vec::new(),
        }
    }

    fn scopes_in(&self, list: &Metadata) -> Vec<MetadataId> {
        let fields = self.module.node(list).into_iter().flat_map(|node| &node.fields);
        fields
            .filter_map(|field| if let Metadata::Node(id) = field.value { Some(id) } else { None })
            .collect()
    }

    fn domain_of(&self, scope: MetadataId) -> u32 {
        match self.module.metadata[scope].fields.get(1).map(|field| &field.value) {
            Some(Metadata::Node(domain)) => domain.as_u32(),
            _ => u32::MAX,
        }
    }

    fn scope_register(&mut self, scope: MetadataId) -> Result<Reg, Stop> {
        if let Some(&register) = self.scope_registers.get(&scope) {
            return Ok(register);
        }
        let register = self.fresh(Type::I32)?.first;
        self.scope_registers.insert(scope, register);
        Ok(register)
    }

    /// Loop versioning makes scopes that hold for one run of an inner loop, and declares none of them.
    fn is_binding(&mut self, scope: MetadataId) -> bool {
        if self.alu.rules.undeclared_scopes_span_loops {
            return true;
        }
        if self.declared_scopes.is_none() {
            let all = self.body.insts().flat_map(|id| self.declared_by(&self.body[id]));
            self.declared_scopes = Some((all.collect(), has_back_edge(self.body)));
        }
        self.declared_scopes
            .as_ref()
            .is_some_and(|(declared, has_loop)| !has_loop || declared.contains(&scope))
    }
}

/// Whether some branch goes up in the text, as one in any loop must.
pub fn has_back_edge(body: &Body) -> bool {
    let mut seen = cranelift_entity::SecondaryMap::new();
    body.order.iter().any(|&block| {
        seen[block] = true;
        body[block]
            .insts()
            .last()
            .is_some_and(|&last| body[last].blocks.iter().any(|&next| seen[next]))
    })
}
