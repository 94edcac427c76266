//! Constants, each read against the type that was written before it.

use std::sync::Arc;

use num_bigint::BigInt;

use super::{Kind, Parser, Result};
use crate::float_text::{self, Spelling};
use crate::{BinaryOp, CastOp, ConstExpr, Constant, Feature, Flags, Int, Op, Type};
use crate::{limits, release, spelling, typing};

pub(super) fn is_constant_word(word: &str) -> bool {
    matches!(
        word,
        "true"
            | "false"
            | "null"
            | "none"
            | "undef"
            | "poison"
            | "zeroinitializer"
            | "c"
            | "splat"
            | "asm"
            | "blockaddress"
            | "dso_local_equivalent"
            | "no_cfi"
            | "ptrauth"
    ) || is_hex_integer(word)
        || is_expression_word(word)
}

fn is_hex_integer(word: &str) -> bool {
    word.starts_with("u0x") || word.starts_with("s0x")
}

fn is_expression_word(word: &str) -> bool {
    matches!(
        word,
        "getelementptr"
            | "icmp"
            | "fcmp"
            | "select"
            | "fneg"
            | "extractelement"
            | "insertelement"
            | "shufflevector"
            | "extractvalue"
            | "insertvalue"
    ) || word.parse::<BinaryOp>().is_ok()
        || word.parse::<CastOp>().is_ok()
}

pub(super) fn flag_named(word: &str) -> Option<Flags> {
    Some(match word {
        "nsw" => Flags::NSW,
        "nuw" => Flags::NUW,
        "inbounds" => Flags::INBOUNDS,
        "nusw" => Flags::NUSW,
        "exact" => Flags::EXACT,
        "disjoint" => Flags::DISJOINT,
        "nneg" => Flags::NNEG,
        "samesign" => Flags::SAMESIGN,
        "fast" => Flags::FAST,
        "reassoc" => Flags::REASSOC,
        "nnan" => Flags::NNAN,
        "ninf" => Flags::NINF,
        "nsz" => Flags::NSZ,
        "arcp" => Flags::ARCP,
        "contract" => Flags::CONTRACT,
        "afn" => Flags::AFN,
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn typed_constant(&mut self) -> Result<Constant> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Result<Constant> {
        let start = self.token.start;
        let constant = match (self.token.kind, ty) {
            (_, Type::Void | Type::Function(_) | Type::Label | Type::Metadata) => {
                return self.fail(format_args!("no constant has the type `{ty}`"));
            }
            (Kind::Integer, Type::Int(width)) => return self.integer(width).map(Constant::Int),
            (Kind::Integer, Type::Byte(width)) => return self.integer(width).map(Constant::Byte),
            (Kind::Float, Type::Float(kind)) => {
                let Some((bits, spelling)) = float_text::parse(self.token.text, kind) else {
                    return self
                        .fail(format_args!("{} is not exactly a `{ty}`", self.quote(start)));
                };
                match spelling {
                    Spelling::Old => self.evidence.predates(Feature::FloatLiterals),
                    Spelling::New => {
                        self.evidence.has(Feature::FloatLiterals);
                        self.module.keeps_hex_floats = false;
                    }
                    Spelling::Common => {}
                }
                self.advance();
                return Ok(Constant::Float(kind, bits));
            }
            (Kind::Global, Type::Ptr(space)) => {
                let name = self.advance();
                return Ok(Constant::Global(self.mention_global(name.key(), start), space));
            }
            (Kind::Punctuation(b'[' | b'{' | b'<'), _) => {
                return self.nested(|parser| parser.aggregate(ty));
            }
            (Kind::Word, _) => self.nested(|parser| parser.word_constant(ty))?,
            _ => return self.expected_value(ty),
        };
        self.check_type(start, constant.ty(), ty).map(|()| constant)
    }

    fn expected_value<T>(&self, ty: Type) -> Result<T> {
        self.expected(format_args!("a value of type `{ty}`"))
    }

    pub(super) fn check_type(&self, start: usize, actual: Type, expected: Type) -> Result<()> {
        if actual == expected {
            return Ok(());
        }
        let value = self.quote(start);
        self.fail_at(start, format_args!("{value} has the type `{actual}`, not `{expected}`"))
    }

    /// A literal that is too wide is truncated, as LLVM does.
    pub(super) fn integer(&mut self, width: u32) -> Result<Int> {
        let text = self.token.text;
        if width > 128 {
            self.imply(u64::from(width / 64))?;
        }
        let int = match (self.token.kind, text.parse()) {
            (Kind::Integer, Ok(small)) => Some(Int::signed(width, small)),
            _ if text.len() > limits::INTEGER_BITS as usize / 3 => None,
            (Kind::Integer, _) => text.parse().ok().map(|big| Int::from_big(width, &big)),
            (Kind::Word, _) if is_hex_integer(text) => {
                BigInt::parse_bytes(&text.as_bytes()[3..], 16).map(|big| {
                    // The sign of `s0x` is the highest bit that is set.
                    let wrap = BigInt::from(u8::from(text.starts_with('s') && big.bits() > 0));
                    Int::from_big(width, &(&big - (wrap << big.bits())))
                })
            }
            _ => None,
        };
        let int = int.map_or_else(|| self.expected_value(Type::Int(width)), Ok)?;
        self.advance();
        Ok(int)
    }

    /// Accounts for elements that the model holds and the text does not spell out.
    fn imply(&mut self, elements: u64) -> Result<()> {
        self.implied_elements += elements;
        if self.implied_elements > limits::IMPLIED_ELEMENTS + self.text.len() as u64 {
            let limit = limits::IMPLIED_ELEMENTS;
            return self
                .fail(format_args!("wide constants expand past the limit of {limit} elements"));
        }
        Ok(())
    }

    fn word_constant(&mut self, ty: Type) -> Result<Constant> {
        let word = self.token.text;
        let constant = match (word, ty) {
            ("true" | "false", _) => Constant::bool(word == "true"),
            ("null", Type::Ptr(space)) => Constant::Null(space),
            ("none", Type::Token) => Constant::Zero(ty),
            ("undef", _) => Constant::Undef(ty),
            ("poison", _) => Constant::Poison(ty),
            ("zeroinitializer", _) => {
                self.imply(ty.as_vector().map_or(0, |vector| vector.lanes.into()))?;
                Constant::zero(ty)
            }
            ("splat", Type::Vector(vector)) => {
                self.evidence.has(Feature::SplatSyntax);
                self.module.spells_out_splats = false;
                self.advance();
                self.expect(b'(')?;
                let lane = self.member(vector.element)?;
                let words = vector.element.int_width().unwrap_or(1).div_ceil(128);
                self.imply(u64::from(vector.lanes) * u64::from(words))?;
                return self.expect(b')').map(|()| Constant::splat(ty, lane));
            }
            ("c", _) => {
                self.advance();
                let text = self.take(Kind::String, "a string")?.text;
                let bytes = spelling::unescape(text);
                if ty != Type::array(Type::Byte(8), bytes.len() as u64) {
                    return Ok(Constant::Bytes(bytes.into()));
                }
                let bytes = bytes.into_iter().map(|byte| Constant::Byte(Int::new(8, byte.into())));
                return Ok(Constant::Aggregate(ty, bytes.collect()));
            }
            ("blockaddress", Type::Ptr(space)) => return self.block_address(space),
            ("dso_local_equivalent" | "no_cfi", Type::Ptr(_)) => {
                self.advance();
                return Ok(Constant::Wrapped(ty, word.into(), [self.constant(ty)?].into()));
            }
            ("ptrauth", Type::Ptr(_)) => {
                self.evidence.has(release::keyword(word));
                self.advance();
                self.expect(b'(')?;
                let operands = self.list(b')', Self::typed_constant)?;
                return Ok(Constant::Wrapped(ty, word.into(), operands.into()));
            }
            (_, Type::Int(width)) if is_hex_integer(word) => {
                return self.integer(width).map(Constant::Int);
            }
            _ if is_expression_word(word) => return self.expression(),
            _ => return self.expected_value(ty),
        };
        self.advance();
        Ok(constant)
    }

    fn member(&mut self, expected: Type) -> Result<Constant> {
        let start = self.token.start;
        let ty = self.ty()?;
        if ty != expected {
            return self.fail_at(start, format_args!("expected `{expected}`, but found `{ty}`"));
        }
        self.constant(ty)
    }

    fn aggregate(&mut self, ty: Type) -> Result<Constant> {
        let start = self.token.start;
        let (open, close, packed) = match ty {
            Type::Array(_) => (b'[', b']', false),
            Type::Vector(vector) if !vector.scalable => (b'<', b'>', false),
            Type::Struct(record) if !record.opaque => (b'{', b'}', record.packed),
            _ => return self.expected_value(ty),
        };
        if packed && !self.eat(b'<') || !self.eat(open) {
            return self.expected_value(ty);
        }
        let mut index = 0;
        let members = self.list(close, |parser| {
            index += 1;
            match ty.member(index - 1) {
                Some(member) => parser.member(member),
                None => parser.typed_constant(),
            }
        })?;
        if index != ty.member_count() {
            let count = ty.member_count();
            return self.fail_at(start, format_args!("`{ty}` has {count} members, not {index}"));
        } else if packed {
            self.expect(b'>')?;
        }
        if ty.is_vector() && index > 1 && crate::print::splat_lane(&members).is_some() {
            self.evidence.predates(Feature::SplatsAreWritten);
        }
        Ok(Constant::Aggregate(ty, members.into()))
    }

    pub(super) fn expression(&mut self) -> Result<Constant> {
        let token = self.advance();
        let flags = self.flags_of(token.text);
        let mut op = self.expression_op(token.text)?;
        self.expect(b'(')?;
        let mut operands = Vec::new();
        let mut cast_to = None;
        if let Op::Gep { element, .. } = &mut op {
            *element = self.type_of_any_size()?;
            self.expect(b',')?;
        }
        self.each(b')', |parser| {
            match &mut op {
                Op::ExtractValue(path) | Op::InsertValue(path) if !parser.at_type() => {
                    *path = path.iter().copied().chain([parser.number()?]).collect();
                    return Ok(());
                }
                Op::Gep { in_range, .. } if parser.eat_word("inrange") => {
                    parser.evidence.predates(Feature::InRangeBounds);
                    *in_range = Some(crate::Name::from(operands.len().to_string()).into());
                }
                _ => {}
            }
            operands.push(parser.typed_constant()?);
            if matches!(op, Op::Cast(_)) {
                parser.expect_word("to")?;
                cast_to = Some(parser.ty()?);
            }
            Ok(())
        })?;
        let mut mask_type = None;
        if let (Op::Shuffle(lanes), [_, _, mask]) = (&mut op, &operands[..]) {
            (*lanes, mask_type) = (self.shuffle_mask(mask, token.start)?, Some(mask.ty()));
            operands.pop();
        }
        let types: Vec<_> = operands.iter().map(Constant::ty).collect();
        let ty = match (cast_to, mask_type) {
            (Some(ty), _) => Some(ty),
            (_, Some(mask)) => types[0].as_vector().map(|vector| mask.with_scalar(vector.element)),
            _ => typing::result_type(&op, &types, |index| operands.get(index)),
        };
        let Some(ty) = ty else {
            return self
                .fail_at(token.start, format_args!("`{}` cannot take these operands", token.text));
        };
        self.note_operation(&op, ty, flags, token.start)?;
        Ok(self.simplified(ConstExpr { op, flags, ty, operands }))
    }

    fn expression_op(&mut self, word: &str) -> Result<Op> {
        Ok(match word {
            "getelementptr" => {
                let mut in_range = None;
                if self.eat_word("inrange") {
                    self.evidence.has(Feature::InRangeBounds);
                    let bounds = self.parenthesized()?;
                    in_range = Some(crate::Name::from(format!("inrange({bounds})")).into());
                }
                Op::Gep { element: Type::Void, in_range }
            }
            "icmp" => Op::ICmp(self.keyword("an integer predicate")?),
            "fcmp" => Op::FCmp(self.keyword("a floating-point predicate")?),
            "select" => Op::Select,
            "fneg" => Op::FNeg,
            "extractelement" => Op::ExtractElement,
            "insertelement" => Op::InsertElement,
            "shufflevector" => Op::Shuffle([].into()),
            "extractvalue" => Op::ExtractValue([].into()),
            "insertvalue" => Op::InsertValue([].into()),
            _ => match (word.parse(), word.parse()) {
                (Ok(op), _) => Op::Binary(op),
                (_, Ok(op)) => Op::Cast(op),
                _ => return self.fail_at(self.previous.0 - word.len(), "expected a constant"),
            },
        })
    }

    /// Undoes what only an old syntax needed: a cast between typed pointers, or a splat spelt out.
    fn simplified(&mut self, mut expr: ConstExpr) -> Constant {
        self.evidence.has(release::expression(&expr.op));
        match (&expr.op, &mut expr.operands[..]) {
            (Op::Cast(CastOp::BitCast), [value]) if value.ty() == expr.ty => value.clone(),
            (Op::Shuffle(mask), [Constant::Expr(insert), _])
                if expr.ty.is_scalable()
                    && mask[0] == Some(0)
                    && insert.op == Op::InsertElement
                    && insert.operands[2].is_zero()
                    && insert.operands[1].ty() == expr.ty.scalar() =>
            {
                self.evidence.predates(Feature::SplatsAreWritten);
                Constant::splat(expr.ty, insert.operands[1].clone())
            }
            _ => Constant::Expr(Arc::new(expr)),
        }
    }

    pub(super) fn shuffle_mask(
        &mut self,
        mask: &Constant,
        start: usize,
    ) -> Result<Box<[Option<u32>]>> {
        let lane = |lane: &Constant| match lane {
            Constant::Int(index) => Some(Some(index.to_u64()? as u32)),
            Constant::Zero(_) => Some(Some(0)),
            Constant::Undef(_) | Constant::Poison(_) => Some(None),
            _ => None,
        };
        if mask.parts().iter().chain([mask]).any(|part| matches!(part, Constant::Undef(_))) {
            self.evidence.predates(Feature::PoisonShuffleHoles);
        }
        let count = mask.ty().member_count();
        let lanes = match mask {
            _ if !mask.ty().is_vector() || mask.ty().scalar() != Type::I32 => None,
            Constant::Aggregate(_, lanes) => lanes.iter().map(lane).collect(),
            _ => {
                self.imply(count)?;
                let whole = if let Constant::Splat(_, each) = mask { each } else { mask };
                lane(whole).map(|lane| vec![lane; count as usize].into())
            }
        };
        lanes.map_or_else(
            || self.fail_at(start, "a shuffle's mask is a vector of `i32` literals"),
            Ok,
        )
    }

    pub(super) fn flags_of(&mut self, mnemonic: &str) -> Flags {
        let mut flags = Flags::empty();
        // Anywhere else, this word is an attribute.
        flags.set(Flags::NONNULL, mnemonic == "addrspacecast" && self.eat_word("nonnull"));
        while let Some(flag) = flag_named(self.word()) {
            flags |= flag;
            self.advance();
        }
        if flags.contains(Flags::INBOUNDS) { flags - Flags::NUSW } else { flags }
    }

    /// Checks an operation's flags, and takes both as evidence of the dialect.
    pub(super) fn note_operation(
        &mut self,
        op: &Op,
        ty: Type,
        flags: Flags,
        start: usize,
    ) -> Result<()> {
        self.evidence.has(release::operation(op, ty));
        if !flags.is_empty() {
            let Some(releases) = release::flags(op, ty, flags) else {
                let wrong = flags - op.allowed_flags(ty, crate::Dialect::TRUNK);
                return self
                    .fail_at(start, format_args!("this `{}` cannot be `{wrong}`", op.mnemonic()));
            };
            self.evidence.has(releases);
        }
        Ok(())
    }
}
