//! Variables, aliases and the headers of functions.

use super::{Check, Verifier, check_alignment, ensure};
use crate::{Constant, Function, Global, GlobalId, GlobalKind, Linkage, Type, Variable, typing};

impl Verifier<'_> {
    pub(super) fn global(&self, id: GlobalId, global: &Global) -> Check {
        global.align.map_or(Ok(()), check_alignment)?;
        self.linkage(global)?;
        match &global.kind {
            GlobalKind::Variable(variable) => self.variable(global, variable),
            GlobalKind::Function(function) => self.header(global, function),
            GlobalKind::Alias { aliasee: target, .. }
            | GlobalKind::IFunc { resolver: target, .. } => {
                self.constant(target)?;
                ensure!(target.ty().is_ptr(), "its target is not a pointer");
                self.alias_target(id, target, 0)
            }
        }
    }

    fn linkage(&self, global: &Global) -> Check {
        let linkage = global.linkage;
        let has = |keyword| global.qualifiers.iter().any(|qualifier| qualifier == keyword);
        if global.is_declaration() {
            let is_external = matches!(linkage, Linkage::External | Linkage::ExternWeak);
            ensure!(is_external, "a declaration cannot be `{linkage}`");
            ensure!(global.comdat.is_none(), "a declaration cannot be in a comdat");
        } else {
            ensure!(linkage != Linkage::ExternWeak, "a definition cannot be `{linkage}`");
            ensure!(
                !has("dllimport") || linkage == Linkage::AvailableExternally,
                "a definition cannot be `dllimport`"
            );
        }
        let is_exported = ["hidden", "protected", "dllexport", "dllimport"].into_iter().any(has);
        ensure!(
            !linkage.is_local() || !is_exported,
            "`{linkage}` rules out visibility and DLL storage"
        );
        let variable = global.variable();
        match linkage {
            Linkage::Appending => ensure!(
                variable.is_some_and(|variable| matches!(variable.ty, Type::Array(_))),
                "only an array can be `appending`"
            ),
            Linkage::Common => ensure!(
                variable
                    .is_some_and(|it| !it.constant && it.initializer.iter().all(Constant::is_zero))
                    && global.comdat.is_none(),
                "only a mutable, zeroed variable in no comdat can be `common`"
            ),
            _ => {}
        }
        if let Some(comdat) = &global.comdat {
            ensure!(self.comdats.contains(comdat.as_str()), "the comdat `{comdat}` is not defined");
        }
        Ok(())
    }

    fn variable(&self, global: &Global, variable: &Variable) -> Check {
        let ty = variable.ty;
        ensure!(typing::is_first_class(ty) && ty != Type::Token, "a variable cannot be a `{ty}`");
        ensure!(!ty.is_scalable(), "a variable cannot be scalable");
        let Some(initializer) = &variable.initializer else { return Ok(()) };
        ensure!(initializer.ty() == ty, "its initializer is not a `{ty}`");
        self.check_sized(ty)?;
        self.constant(initializer)?;
        let lists_globals = matches!(global.name().as_str(), "llvm.used" | "llvm.compiler.used");
        if lists_globals
            || matches!(global.name().as_str(), "llvm.global_ctors" | "llvm.global_dtors")
        {
            ensure!(global.linkage == Linkage::Appending, "it must be `appending`");
        }
        if lists_globals {
            let is_named = |member: &Constant| {
                let mut named = false;
                member.visit_globals(&mut |id| named = !self.module[id].name().is_empty());
                named
            };
            let members = initializer.parts();
            ensure!(
                !members.is_empty() && members.iter().all(is_named),
                "it must list named globals"
            );
        }
        Ok(())
    }

    fn alias_target(&self, alias: GlobalId, target: &Constant, depth: u32) -> Check {
        ensure!(depth < crate::limits::NESTING, "its chain of aliases does not end");
        let mut globals = Vec::new();
        target.visit_globals(&mut |id| globals.push(id));
        ensure!(
            !globals.is_empty() || matches!(target, Constant::Expr(_)),
            "its target is no global"
        );
        ensure!(
            !globals.iter().any(|&id| self.module[id].is_declaration()),
            "its target is not defined"
        );
        match globals.first().map(|&id| &self.module[id]) {
            Some(next @ Global { kind: GlobalKind::Alias { aliasee, .. }, .. }) => {
                ensure!(!next.linkage.is_interposable(), "its target is an interposable alias");
                self.alias_target(alias, aliasee, depth + 1)
            }
            Some(resolver) if matches!(self.module[alias].kind, GlobalKind::IFunc { .. }) => {
                let gives_pointer = resolver.function().is_some_and(|it| it.ty.result.is_ptr());
                ensure!(gives_pointer, "its resolver must be a function that returns a pointer");
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn header(&self, global: &Global, function: &Function) -> Check {
        let (ty, is_intrinsic) = (function.ty, global.is_intrinsic());
        let is_ordinary = |ty: Type| typing::is_first_class(ty) && ty != Type::Token;
        for &param in &ty.params {
            let is_special = is_intrinsic && matches!(param, Type::Metadata | Type::Token);
            ensure!(is_ordinary(param) || is_special, "it cannot take a `{param}`");
        }
        let result = ty.result;
        let is_special = result == Type::Void || is_intrinsic && result == Type::Token;
        ensure!(is_ordinary(result) || is_special, "it cannot return a `{result}`");
        self.attribute_list(&function.attrs, result, &ty.params)?;
        ensure!(!function.attrs.function.has("builtin"), "`builtin` belongs on a call");
        if is_intrinsic {
            ensure!(function.body.is_none(), "an intrinsic cannot be defined");
        } else {
            for keyword in ["immarg", "elementtype"] {
                let is_used = function.attrs.params.iter().any(|attrs| attrs.has(keyword));
                ensure!(!is_used, "`{keyword}` is only for intrinsics");
            }
        }
        if function.attrs.function.has("jumptable") {
            let is_unnamed = global.qualifiers.iter().any(|qualifier| qualifier == "unnamed_addr");
            ensure!(is_unnamed, "`jumptable` needs `unnamed_addr`");
        }
        let is_fixed = matches!(function.convention.as_str(), "fastcc" | "coldcc");
        ensure!(
            !is_fixed || !ty.variadic,
            "a `{}` function cannot be variadic",
            function.convention
        );
        function.extras.iter().try_for_each(|(_, operand)| self.constant(operand))?;
        match &function.body {
            Some(body) => {
                let arg_types = body.args.iter().map(|arg| &arg.ty);
                ensure!(arg_types.eq(&ty.params), "its arguments do not match its type");
                ensure!(!body.order.is_empty(), "its body has no block");
            }
            None => ensure!(
                !function.extras.iter().any(|extra| extra.0 == "personality"),
                "a declaration cannot have a personality"
            ),
        }
        Ok(())
    }
}
