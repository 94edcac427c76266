//! Calls: arguments, intrinsics, bundles and `musttail`.

use smallvec::SmallVec;

use super::flow::BodyVerifier;
use super::{Check, Verifier, ensure};
use crate::{
    Attr, Attrs, Call, CastOp, Constant, Feature, Function, Global, GlobalId, Inst, InstId,
    Intrinsic, Op, TailKind, Type, Value, intrinsic,
};

/// The attributes that decide how an argument is passed.
fn passing(attrs: &Attrs) -> impl Iterator<Item = &Attr> {
    attrs.iter().filter(|attr| match attr.key() {
        "sret" | "byval" | "byref" | "inalloca" | "preallocated" | "inreg" | "alignstack"
        | "swiftself" | "swiftasync" | "swifterror" => true,
        key => key == "align" && (attrs.has("byval") || attrs.has("byref")),
    })
}

#[derive(Clone)]
pub(super) struct Declared {
    /// `None` if its signature is not known.
    intrinsic: Option<Intrinsic>,
    literals: SmallVec<[usize; 4]>,
}

impl Verifier<'_> {
    /// As in LLVM, a declaration is held to its signature only if it is called.
    fn intrinsic(&self, id: GlobalId, declared: &Function) -> Check<Declared> {
        if let Some(checked) = self.intrinsics.borrow().get(&id) {
            return Ok(checked.clone());
        }
        let name = self.module[id].name();
        let intrinsic = intrinsic::signature(name).and(Intrinsic::named(name));
        let fits = intrinsic.is_none() || intrinsic::overloads(name, &declared.ty).is_some();
        ensure!(fits, "@{name} cannot have the type `{}`", Type::Function(declared.ty));
        let mut literals = intrinsic::literal_arguments(name);
        literals.extend(
            (0..declared.ty.params.len())
                .filter(|&index| declared.attrs.param(index).has("immarg")),
        );
        Ok(self
            .intrinsics
            .borrow_mut()
            .entry(id)
            .or_insert(Declared { intrinsic, literals })
            .clone())
    }
}

impl BodyVerifier<'_, '_> {
    /// `after` is the rest of the block.
    pub(super) fn call(&self, inst: &Inst, call: &Call, after: &[InstId]) -> Check {
        let body = self.body;
        let types: SmallVec<[Type; 8]> = inst.args().iter().map(|&arg| body.type_of(arg)).collect();
        let params = &call.ty.params[..];
        ensure!(
            inst.ty == call.ty.result
                && if call.ty.variadic { types.starts_with(params) } else { &types[..] == params },
            "the arguments and the result do not match `{}`",
            Type::Function(call.ty)
        );
        let callee = inst.operands[inst.operands.len() - 1];
        ensure!(body.type_of(callee).is_ptr(), "the callee is not a pointer");
        self.verifier.attribute_list(&call.attrs, inst.ty, &types)?;
        let global = self.verifier.module.callee(body, inst);
        let declared = global.and_then(|global| global.function());
        let is_intrinsic = global.is_some_and(Global::is_intrinsic);
        if call.attrs.function.has("speculatable") {
            let is_declared_so = declared.is_some_and(|it| it.attrs.function.has("speculatable"));
            ensure!(is_declared_so || is_intrinsic, "only a function can be `speculatable`");
        }
        match body.as_global(callee).zip(declared).filter(|_| is_intrinsic) {
            Some((id, declared)) => self.intrinsic_call(id, declared, inst, call)?,
            None => self.ordinary_call(inst, call, callee, &types)?,
        }
        self.bundles(inst)?;
        if call.tail == Some(TailKind::MustTail) {
            self.must_tail(inst, call, after)?;
        }
        Ok(())
    }

    fn ordinary_call(&self, inst: &Inst, call: &Call, callee: Value, types: &[Type]) -> Check {
        let is_special = |ty: &Type| !crate::typing::is_first_class(*ty) || *ty == Type::Token;
        ensure!(!types.iter().any(is_special), "only an intrinsic can take such an argument");
        ensure!(
            inst.ty == Type::Void || !is_special(&inst.ty),
            "only an intrinsic can give such a result"
        );
        let has = |keyword| call.attrs.params.iter().any(|attrs| attrs.has(keyword));
        ensure!(!has("immarg"), "`immarg` is only for intrinsics");
        if let Some(Constant::InlineAsm(text)) = self.body.as_constant(callee) {
            let labels = text.rsplit('"').nth(1).unwrap_or_default().matches('!').count();
            let targets = if let Op::CallBr(_) = inst.op { inst.blocks.len() - 1 } else { 0 };
            ensure!(labels == targets, "each indirect target needs one label constraint");
            return check_constraints(text, call, types);
        }
        ensure!(!has("elementtype"), "`elementtype` is only for intrinsics and inline assembly");
        ensure!(!matches!(inst.op, Op::CallBr(_)), "`callbr` is only for inline assembly");
        Ok(())
    }

    fn bundles(&self, inst: &Inst) -> Check {
        for (index, (tag, operands)) in inst.bundles().enumerate() {
            if matches!(tag, "funclet" | "deopt" | "gc-live" | "gc-transition" | "kcfi" | "ptrauth")
            {
                ensure!(
                    inst.bundles().take(index).all(|other| other.0 != tag),
                    "there are two `{tag}` bundles"
                );
            }
            let is_pad = |&value: &Value| {
                self.body
                    .definition(value)
                    .is_some_and(|it| matches!(it.op, Op::CatchPad | Op::CleanupPad))
            };
            ensure!(
                tag != "funclet" || matches!(operands, [pad] if is_pad(pad)),
                "a `funclet` bundle holds one pad"
            );
        }
        Ok(())
    }

    fn intrinsic_call(&self, id: GlobalId, declared: &Function, inst: &Inst, call: &Call) -> Check {
        ensure!(
            call.ty == declared.ty,
            "the intrinsic has the type `{}`",
            Type::Function(declared.ty)
        );
        let Declared { intrinsic, literals } = self.verifier.intrinsic(id, declared)?;
        for index in literals {
            let constant = self.body.as_constant(inst.args()[index]);
            let is_literal = matches!(constant, Some(Constant::Int(_) | Constant::Float(..)));
            ensure!(is_literal, "argument {} must be a literal", index + 1);
        }
        intrinsic.map_or(Ok(()), |known| self.known_intrinsic(known, inst, call))
    }

    /// What the signature alone does not say.
    fn known_intrinsic(&self, intrinsic: Intrinsic, inst: &Inst, call: &Call) -> Check {
        use Intrinsic::*;
        let dialect = self.verifier.module.dialect;
        let (body, args) = (self.body, inst.args());
        ensure!(
            matches!(inst.op, Op::Call(_)) || intrinsic == DoNothing,
            "this intrinsic cannot be invoked"
        );
        let literal = |index: usize| {
            body.as_int(args[index]).and_then(|int| int.to_u64()).unwrap_or(u64::MAX)
        };
        let (result, first) = (inst.ty, call.ty.params.first().copied().unwrap_or(Type::Void));
        let same_shape = |ty: Type| ty.with_scalar(Type::I1) == result.with_scalar(Type::I1);
        let bits = |ty: Type| u64::from(ty.scalar().int_width().unwrap_or(0));
        let is_valid = match intrinsic {
            Assume => return self.assumption(inst),
            Bswap => bits(result) % 16 == 0,
            SCmp | UCmp => bits(result) >= 2 && same_shape(first),
            FpToSiSat | FpToUiSat | Lrint | Llrint | Lround | Llround => same_shape(first),
            Ldexp => same_shape(call.ty.params[1]),
            Powi => !call.ty.params[1].is_vector(),
            PtrMask => match result.scalar() {
                Type::Ptr(space) => {
                    let index = Type::Int(self.verifier.module.layout.pointer(space).index_bits);
                    let mask = call.ty.params[1];
                    mask == result.with_scalar(index)
                        || same_shape(mask) && !dialect.has(Feature::PtrMaskOfIndexWidth)
                }
                _ => false,
            },
            IsFpClass => literal(1) < 0x400,
            Prefetch => literal(1) < 2 && literal(2) < 4 && literal(3) < 2,
            SMulFix | SMulFixSat | SDivFix | SDivFixSat => literal(2) < bits(result),
            UMulFix | UMulFixSat | UDivFix | UDivFixSat => literal(2) <= bits(result),
            Memcpy | Memmove | Memset | MemcpyInline | MemsetInline => call.ty.params[2].is_int(),
            VScale | ObjectSize => result.is_int(),
            StepVector => bits(result) >= 8,
            GetActiveLaneMask => bits(result) == 1 && first.is_int(),
            MaskedUDiv | MaskedSDiv | MaskedURem | MaskedSRem => result.is_vector(),
            MaskedGather => first.scalar().is_ptr() && same_shape(first),
            MaskedScatter => {
                call.ty.params[1] == first.with_scalar(call.ty.params[1].scalar())
                    && call.ty.params[1].scalar().is_ptr()
            }
            VectorExtract => is_subvector(result, first, literal(1)),
            VectorInsert => is_subvector(call.ty.params[1], result, literal(2)),
            VectorSplice => {
                let offset = i64::from(literal(2) as i32);
                result.is_scalable()
                    || (-(result.member_count() as i64)..result.member_count() as i64)
                        .contains(&offset)
            }
            LifetimeStart | LifetimeEnd if dialect.has(Feature::WholeLifetimes) => {
                args.len() == 2 || body.can_have_lifetime(args[0])
            }
            ThreadLocalAddress => body.as_global(args[0]).is_some_and(|id| {
                self.verifier.module[id].qualifiers.iter().any(|it| it.starts_with("thread_local"))
            }),
            VaStart => self.function.ty.variadic,
            _ => true,
        };
        ensure!(is_valid, "`{intrinsic}` cannot take these arguments");
        Ok(())
    }

    fn assumption(&self, inst: &Inst) -> Check {
        for (tag, operands) in inst.bundles() {
            let types: SmallVec<[Type; 3]> =
                operands.iter().map(|&value| self.body.type_of(value)).collect();
            let is_valid = match (tag, &types[..]) {
                (
                    "align",
                    [Type::Ptr(_), Type::Int(_)] | [Type::Ptr(_), Type::Int(_), Type::Int(_)],
                )
                | ("dereferenceable" | "dereferenceable_or_null", [Type::Ptr(_), Type::Int(_)])
                | ("separate_storage", [Type::Ptr(_), Type::Ptr(_)])
                | ("nonnull" | "noundef", [_])
                | ("ignore", _) => true,
                (
                    "align" | "dereferenceable" | "dereferenceable_or_null" | "separate_storage",
                    _,
                ) => false,
                _ => crate::attribute_table::attr_rule(tag).is_some() && types.len() <= 2,
            };
            ensure!(is_valid, "the bundle `{tag}` is malformed");
            let is_true = self.body.as_int(inst.args()[0]).is_some_and(|int| !int.is_zero());
            ensure!(
                is_true || !self.verifier.module.dialect.has(Feature::BundlesAssumeTrue),
                "an assumption with bundles must assume `true`"
            );
        }
        Ok(())
    }

    fn must_tail(&self, inst: &Inst, call: &Call, after: &[InstId]) -> Check {
        let (body, caller) = (self.body, self.function);
        let is_result = |value: Value, of: &Inst| {
            body.definition(value).is_some_and(|definition| std::ptr::eq(definition, of))
        };
        let mut rest = after.iter().map(|&id| &body[id]).peekable();
        let cast = rest.next_if(|next| {
            next.op == Op::Cast(CastOp::BitCast) && is_result(next.operands[0], inst)
        });
        let is_passed_on = |&value: &Value| {
            is_result(value, cast.unwrap_or(inst))
                || matches!(body.as_constant(value), Some(Constant::Undef(_) | Constant::Poison(_)))
        };
        let returns = rest
            .next()
            .is_some_and(|next| next.op == Op::Ret && next.operands.iter().all(is_passed_on));
        ensure!(returns, "a `musttail` call must be followed by a return of its result");
        ensure!(
            call.convention == caller.convention
                && call.ty.variadic == caller.ty.variadic
                && call.ty.result == caller.ty.result,
            "a `musttail` call must have its caller's convention and result"
        );
        let is_intrinsic =
            self.verifier.module.callee(body, inst).is_some_and(Global::is_intrinsic);
        if !is_intrinsic && !matches!(call.convention.as_str(), "tailcc" | "swifttailcc") {
            let is_alike =
                |index| passing(call.attrs.param(index)).eq(passing(caller.attrs.param(index)));
            ensure!(
                call.ty == caller.ty && (0..call.ty.params.len()).all(is_alike),
                "a `musttail` call must have its caller's parameters"
            );
        }
        Ok(())
    }
}

fn is_subvector(part: Type, whole: Type, index: u64) -> bool {
    let fits = index.saturating_add(part.member_count()) <= whole.member_count();
    part.scalar() == whole.scalar()
        && index.is_multiple_of(part.member_count())
        && if part.is_scalable() == whole.is_scalable() { fits } else { whole.is_scalable() }
}

/// Each input of inline assembly, and each output through memory, is an argument.
fn check_constraints(asm: &str, call: &Call, types: &[Type]) -> Check {
    let constraints = asm.rsplit('"').nth(1).unwrap_or_default().split(',');
    let is_indirect = |constraint: &str| constraint.trim_start_matches('=').starts_with('*');
    let (inputs, outputs): (Vec<_>, Vec<_>) = constraints
        .filter(|constraint| !constraint.is_empty() && !constraint.starts_with(['~', '!']))
        .partition(|constraint| !constraint.starts_with('=') || is_indirect(constraint));
    let results = match call.ty.result {
        Type::Void => 0,
        Type::Struct(record) => record.fields.len(),
        _ => 1,
    };
    let is_marked = |(index, input): (usize, &&str)| {
        is_indirect(input) == call.attrs.param(index).has("elementtype")
    };
    ensure!(
        inputs.len() == types.len()
            && outputs.len() == results
            && inputs.iter().enumerate().all(is_marked),
        "the constraints do not match the arguments and the result"
    );
    Ok(())
}
