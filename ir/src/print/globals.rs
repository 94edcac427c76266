//! Variables, aliases, comdats and functions.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::names::{Label, Scope};
use super::{Position, Writer};
use crate::intrinsic::SIZED;
use crate::{
    Body, Feature, Function, Global, GlobalId, GlobalKind, Intrinsic, Linkage, Name, release,
};

type Comments<'c> = dyn FnMut(Position) -> Option<String> + 'c;

/// Where a qualifier stands among the others.
fn rank(qualifier: &Name) -> u8 {
    match qualifier.as_str() {
        "dso_local" | "dso_preemptable" => 0,
        "default" | "hidden" | "protected" => 1,
        "dllimport" | "dllexport" => 2,
        "unnamed_addr" | "local_unnamed_addr" => 4,
        "externally_initialized" => 5,
        _ => 3,
    }
}

impl<'m> Writer<'m> {
    pub(super) fn globals(&mut self) {
        let (module, order) = (self.module, &self.names.order);
        let used: FxHashSet<_> =
            order.iter().filter_map(|&id| module[id].comdat.as_ref()).collect();
        self.section(|writer| {
            for (name, selection) in module.comdats.iter().filter(|(name, _)| used.contains(name)) {
                writer.label("$", Label::Name, name);
                writer.push_all([" = comdat ", selection, "\n"]);
            }
        });
        let (data, functions) =
            order.split_at(order.partition_point(|&id| module[id].function().is_none()));
        self.section(|writer| data.iter().for_each(|&id| writer.variable_or_alias(id)));
        let mut old_names = FxHashSet::default();
        for &id in functions {
            // Two intrinsics of the model may be one in the dialect.
            let old = self.names.old_intrinsics.get(&id);
            let is_retired = self.dialect.has(Feature::DebugRecords)
                && module[id].name().starts_with("llvm.dbg.")
                || self.dialect.has(Feature::WholeLifetimes)
                    && old.is_some()
                    && module[id].name().ends_with(SIZED);
            if !is_retired && old.is_none_or(|old| old_names.insert(&old.name)) {
                self.scope = Scope::new(module, id).map(Cow::Owned);
                self.section(|writer| writer.function(id, &mut |_| None));
            }
        }
        self.scope = None;
    }

    /// Each with a space after it.
    fn qualifiers(&mut self, global: &Global, ranks: std::ops::Range<u8>) {
        for wanted in ranks {
            let chosen = global.qualifiers.iter().filter(|qualifier| rank(qualifier) == wanted);
            chosen.for_each(|qualifier| self.push_all([qualifier, " "]));
        }
    }

    fn linkage(&mut self, global: &Global) {
        if global.linkage != Linkage::External {
            self.display(format_args!("{} ", global.linkage));
        }
    }

    /// The section, comdat and alignment, and their like.
    fn clauses(&mut self, global: &Global, separator: &str) {
        let is_late = |clause: &&Name| clause.starts_with("gc ") || clause.starts_with("prefalign");
        let (late, early): (Vec<_>, Vec<_>) = global.clauses.iter().partition(is_late);
        early.into_iter().for_each(|clause| self.clause(clause, separator));
        if let Some(comdat) = &global.comdat {
            self.push_all([separator, "comdat"]);
            if comdat != global.name() {
                self.label("($", Label::Name, comdat);
                self.push(")");
            }
        }
        if let Some(align) = global.align {
            self.push_all([separator, "align "]);
            self.number(align);
        }
        late.into_iter().for_each(|clause| self.clause(clause, separator));
    }

    fn clause(&mut self, clause: &str, separator: &str) {
        let keyword = clause.split([' ', '(']).next().unwrap_or_default();
        self.require(release::keyword(keyword), format_args!("`{keyword}`"));
        self.push_all([separator, clause]);
    }

    fn variable_or_alias(&mut self, id: GlobalId) {
        let global = &self.module[id];
        self.line = global.line;
        self.global_name(id);
        self.push(" = ");
        let is_declaration =
            global.variable().is_some_and(|variable| variable.initializer.is_none());
        self.push_if(is_declaration && global.linkage == Linkage::External, "external ");
        self.linkage(global);
        self.qualifiers(global, 0..5);
        match &global.kind {
            GlobalKind::Variable(variable) => {
                if global.address_space != 0 {
                    self.display(format_args!("addrspace({}) ", global.address_space));
                }
                self.qualifiers(global, 5..6);
                self.push(if variable.constant { "constant " } else { "global " });
                match &variable.initializer {
                    Some(initializer) => self.typed_constant(initializer),
                    None => self.ty(variable.ty),
                }
            }
            GlobalKind::Alias { ty, aliasee: target }
            | GlobalKind::IFunc { ty, resolver: target } => {
                self.push(if matches!(global.kind, GlobalKind::Alias { .. }) {
                    "alias "
                } else {
                    "ifunc "
                });
                self.ty(*ty);
                self.push(", ");
                // LLVM reads these without the type before them.
                let is_bare = matches!(target, crate::Constant::Expr(expr) if matches!(
                    expr.op.mnemonic(),
                    "getelementptr" | "bitcast" | "addrspacecast" | "inttoptr"
                ));
                if is_bare { self.constant(target) } else { self.typed_constant(target) }
            }
            GlobalKind::Function(_) => {}
        }
        self.clauses(global, ", ");
        self.attachments(&global.attachments, ", ");
        if let Some(variable) = global.variable() {
            self.group_reference(&variable.attrs);
        }
        self.push("\n");
    }

    pub(super) fn function(&mut self, id: GlobalId, comments: &mut Comments) {
        let global = &self.module[id];
        let Some(function) = global.function() else { return };
        self.line = global.line;
        if function.body.is_some() {
            self.push("define ");
        } else {
            self.push("declare");
            self.attachments(&global.attachments, " ");
            self.push(" ");
        }
        self.linkage(global);
        self.qualifiers(global, 0..3);
        self.out.pop();
        self.signature(id, function);
        self.clauses(global, " ");
        for keyword in ["prefix", "prologue", "personality"] {
            for (_, operand) in function.extras.iter().filter(|extra| extra.0 == keyword) {
                self.push_all([" ", keyword, " "]);
                self.typed_constant(operand);
            }
        }
        if let Some(body) = &function.body {
            self.attachments(&global.attachments, " ");
            self.body(body, comments);
        }
        self.push("\n");
    }

    /// From the calling convention to the function's own attributes.
    fn signature(&mut self, id: GlobalId, function: &'m Function) {
        let global = &self.module[id];
        let mut attrs = Cow::Borrowed(&function.attrs);
        let mut ty = Cow::Borrowed(&*function.ty);
        if let Some(intrinsic) = Intrinsic::named(global.name()) {
            self.require(intrinsic, format_args!("the intrinsic `{}`", global.name()));
        }
        if global.is_intrinsic() {
            // LLVM gives an intrinsic its own attributes, whatever the text says.
            attrs.to_mut().retain(|attr| self.dialect.has(release::whole_attribute(attr)));
        }
        if let Some(operand) =
            self.retired_operand(id).filter(|operand| operand.index() <= ty.params.len())
        {
            ty.to_mut().params.insert(operand.index(), operand.ty());
            attrs
                .to_mut()
                .insert_param(operand.index(), [crate::Attr::flag("immarg")].into_iter().collect());
        }
        self.convention(&function.convention);
        self.attributes(&attrs.result);
        self.push(" ");
        self.ty(ty.result);
        self.push(" ");
        self.global_name(id);
        self.push("(");
        self.list((0..).zip(&ty.params), |writer, (index, &param)| {
            writer.ty(param);
            writer.attributes(attrs.param(index as usize));
            if function.body.is_some() {
                writer.push(" ");
                writer.value(crate::Value::Arg(index));
            }
        });
        self.end_parameters(ty.variadic);
        self.push(" ");
        self.qualifiers(global, 4..5);
        self.out.pop();
        self.code_space(global.address_space);
        self.group_reference(&attrs.function);
    }

    fn body(&mut self, body: &'m Body, comments: &mut Comments) {
        let mut comment = |writer: &mut Self, position| {
            if let Some(text) = comments(position) {
                writer.push_all([text.trim_end(), "\n"]);
            }
        };
        self.push(" {\n");
        for (index, &block) in body.order.iter().enumerate() {
            self.push_if(index > 0, "\n");
            if index > 0 || !body[block].name.is_empty() {
                self.label("", self.scope().blocks[block], &body[block].name);
                self.push(":\n");
            }
            comment(self, Position::Block(block));
            for &inst in body[block].insts() {
                self.line = body[inst].line;
                body[inst].debug.iter().for_each(|record| self.debug_record(record));
                comment(self, Position::Inst(inst));
                self.push("  ");
                self.instruction(inst);
                self.attachments(&body[inst].attachments, ", ");
                self.push("\n");
            }
        }
        self.push("}");
    }
}
