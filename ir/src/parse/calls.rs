//! `call`, `invoke` and `callbr`.

use super::{Key, Kind, Parser, Result, Token};
use crate::{
    AttrList, Bundle, Call, Constant, DebugRecord, Feature, FunctionType, Inst, Metadata, Op, Type,
    Value,
};

enum Callee<'a> {
    Value(Value),
    /// Which function this is depends on the arguments.
    Intrinsic(Token<'a>),
}

impl<'a> Parser<'a> {
    /// Says whether it is an instruction: a call of `llvm.dbg.*` becomes a debug record.
    pub(super) fn call(&mut self, word: &str, inst: &mut Inst) -> Result<bool> {
        let tail = word.parse().ok();
        if tail.is_some() {
            self.expect_word("call")?;
            inst.flags = self.flags_of("call");
        }
        let convention = self.convention()?;
        let mut attrs = AttrList { result: self.value_attributes()?, ..AttrList::default() };
        let space = self.address_space()?.unwrap_or(self.module.layout.program_space);
        let written = self.ty()?;
        let callee = match self.token.kind {
            Kind::Global if self.token.text.starts_with("llvm.dbg.") => {
                return self.debug_call().map(|()| false);
            }
            Kind::Global if self.token.text.starts_with("llvm.") => {
                Callee::Intrinsic(self.advance())
            }
            Kind::Word if self.token.text == "asm" => {
                self.advance();
                let asm = self.inline_asm()?;
                Callee::Value(self.locals.body.constant(asm))
            }
            _ => Callee::Value(self.value(Type::Ptr(space))?),
        };
        let is_assumption = matches!(callee, Callee::Intrinsic(name) if name.text == "llvm.assume");
        let params = self.arguments(inst, &mut attrs)?;
        let ty = match written {
            Type::Function(ty) => ty,
            result => self.types.function(FunctionType { result, params, variadic: false }),
        };
        let (function_attrs, groups) = self.function_attributes()?;
        self.locals.groups = (!function_attrs.is_empty() || !groups.is_empty()).then_some(groups);
        attrs.function = function_attrs;
        let mut call = Box::new(Call { ty, attrs, tail, convention, bundles: Vec::new() });
        let callee = match callee {
            Callee::Value(value) => value,
            Callee::Intrinsic(token) => {
                let name = self.upgrade_call(&token.name(), &mut call, inst);
                let is_as_spelt = name == token.text;
                let key = Key::Name(if is_as_spelt {
                    token.text.into()
                } else {
                    name.to_string().into()
                });
                let id = self.mention_global(key, token.start);
                self.locals.body.constant(Constant::Global(id, space))
            }
        };
        call.attrs.params.shrink_to_fit();
        if self.eat(b'[') {
            call.bundles = self.list(b']', |parser| parser.bundle(inst))?;
        }
        if is_assumption {
            call.bundles
                .iter()
                .for_each(|it| self.evidence.has(crate::release::assumption(&it.tag)));
        }
        inst.operands.push(callee);
        inst.ty = call.ty.result;
        inst.op = self.call_targets(word, call, inst)?;
        Ok(true)
    }

    fn arguments(&mut self, inst: &mut Inst, attrs: &mut AttrList) -> Result<Vec<Type>> {
        let mut types = Vec::new();
        self.expect(b'(')?;
        self.each(b')', |parser| {
            // A `musttail` call passes on its caller's variadic arguments.
            if parser.eat_word("...") {
                return Ok(());
            }
            let ty = parser.ty()?;
            if ty != Type::Metadata {
                attrs.set_param(types.len(), parser.value_attributes()?);
            }
            types.push(ty);
            parser.argument_value(ty).map(|value| inst.operands.push(value))
        })?;
        Ok(types)
    }

    fn bundle(&mut self, inst: &mut Inst) -> Result<Bundle> {
        let tag = self.string()?;
        self.expect(b'(')?;
        let operands =
            self.list(b')', |parser| parser.ty().and_then(|ty| parser.argument_value(ty)))?;
        inst.operands.extend_from_slice(&operands);
        Ok(Bundle { tag, len: operands.len() })
    }

    fn call_targets(&mut self, word: &str, call: Box<Call>, inst: &mut Inst) -> Result<Op> {
        if !matches!(word, "invoke" | "callbr") {
            return Ok(Op::Call(call));
        }
        self.expect_word("to")?;
        inst.blocks.push(self.label()?);
        if word == "callbr" {
            inst.blocks.extend(self.labels()?);
            return Ok(Op::CallBr(call));
        }
        self.expect_word("unwind")?;
        inst.blocks.push(self.label()?);
        Ok(Op::Invoke(call))
    }

    fn debug_call(&mut self) -> Result<()> {
        self.evidence.predates(Feature::DebugRecords);
        let kind = self.advance().text["llvm.dbg.".len()..].into();
        let mut operands = Vec::new();
        self.expect(b'(')?;
        self.each(b')', |parser| match parser.ty()? {
            Type::Metadata => parser.metadata_operand().map(|operand| operands.push(operand)),
            // The offset that `llvm.dbg.value` once had.
            ty => parser.constant(ty).map(drop),
        })?;
        self.function_attributes()?;
        let location = self.attachments()?.into_iter().find_map(|attachment| match attachment {
            crate::Attachment::Other(kind, location) if kind == "dbg" => Some(location),
            _ => None,
        });
        operands.push(location.unwrap_or(Metadata::Null));
        self.locals.records.push(DebugRecord { kind, operands });
        Ok(())
    }

    pub(super) fn debug_record(&mut self) -> Result<()> {
        let Some(kind) = self.token.text.strip_prefix("dbg_") else {
            return self.expected("an instruction");
        };
        self.evidence.has(Feature::DebugRecords);
        self.evidence.has(crate::release::keyword(kind));
        self.advance();
        self.expect(b'(')?;
        let operands = self.list(b')', Self::metadata_operand)?;
        self.locals.records.push(DebugRecord { kind: kind.into(), operands });
        Ok(())
    }
}
