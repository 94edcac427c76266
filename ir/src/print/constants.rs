//! Constants.

use super::Writer;
use crate::{ConstExpr, Constant, Feature, Op, Type, float_text, release, spelling};

/// The number in every lane of a vector, if LLVM would write that vector as a splat.
pub(crate) fn splat_lane(lanes: &[Constant]) -> Option<&Constant> {
    let first = lanes.first().filter(|first| {
        matches!(first, Constant::Int(_) | Constant::Byte(_) | Constant::Float(..))
    })?;
    (!first.is_zero() && lanes.iter().all(|lane| lane == first)).then_some(first)
}

impl Writer<'_> {
    pub(super) fn typed_constant(&mut self, constant: &Constant) {
        self.ty(constant.ty());
        self.push(" ");
        self.constant(constant);
    }

    pub(super) fn constant(&mut self, constant: &Constant) {
        match constant {
            Constant::Int(int) => match int.to_i128().and_then(|value| i64::try_from(value).ok()) {
                Some(value) if int.width() > 1 => {
                    self.push_if(value < 0, "-");
                    self.number(value.unsigned_abs());
                }
                _ => self.display(int),
            },
            Constant::Byte(bits) => self.display(bits.to_signed_big()),
            Constant::Float(kind, bits) if self.writes_new_floats() => {
                float_text::push_new(&mut self.out, *kind, *bits)
            }
            Constant::Float(kind, bits) => float_text::push_old(&mut self.out, *kind, *bits),
            Constant::Null(_) => self.push("null"),
            Constant::Zero(Type::Token) => self.push("none"),
            Constant::Zero(_) => self.push("zeroinitializer"),
            Constant::Undef(_) => self.push("undef"),
            Constant::Poison(_) => self.push("poison"),
            Constant::Global(id, _) => self.global_name(*id),
            Constant::Aggregate(ty, members) => self.aggregate(*ty, members),
            Constant::Splat(_, lane) if lane.is_zero() => self.push("zeroinitializer"),
            Constant::Splat(ty, lane) => self.splat(*ty, lane),
            Constant::Bytes(bytes) => {
                self.push("c\"");
                spelling::push_escaped(&mut self.out, bytes);
                self.push("\"");
            }
            Constant::Expr(expr) => self.expression(expr),
            Constant::BlockAddress { function, block, .. } => self.block_address(*function, *block),
            Constant::Wrapped(_, keyword, operands) => {
                self.require(release::keyword(keyword), format_args!("a `{keyword}` constant"));
                self.push_all([keyword, " "]);
                match &operands[..] {
                    [global] => self.constant(global),
                    _ => self.enclosed("(", operands, ")"),
                }
            }
            Constant::InlineAsm(text) => self.push_all(["asm ", text]),
            Constant::Metadata(metadata) => self.metadata_argument(metadata),
        }
    }

    fn enclosed(&mut self, open: &str, constants: &[Constant], close: &str) {
        self.push(open);
        self.list(constants, Self::typed_constant);
        self.push(close);
    }

    fn aggregate(&mut self, ty: Type, members: &[Constant]) {
        match (ty, splat_lane(members)) {
            (Type::Struct(record), _) => self.braces(record.packed, members, Self::typed_constant),
            (Type::Array(_), _) => self.enclosed("[", members, "]"),
            (_, Some(lane)) if self.writes_splats() => self.splat(ty, lane),
            _ if members.iter().all(Constant::is_zero) => self.push("zeroinitializer"),
            _ => self.enclosed("<", members, ">"),
        }
    }

    fn writes_new_floats(&self) -> bool {
        let keeps_hex = self.module.keeps_hex_floats && self.dialect == self.module.dialect;
        self.dialect.has(Feature::FloatLiterals)
            && !(keeps_hex && self.dialect.has(Feature::HexFloats))
    }

    fn writes_splats(&self) -> bool {
        self.dialect.has(Feature::SplatsAreWritten)
            && !(self.module.spells_out_splats && self.dialect == self.module.dialect)
    }

    fn splat(&mut self, ty: Type, lane: &Constant) {
        if self.writes_splats() {
            return self.enclosed("splat (", std::slice::from_ref(lane), ")");
        }
        self.display(format_args!("shufflevector ({ty} insertelement ({ty} poison, "));
        self.typed_constant(lane);
        let mask = ty.with_scalar(Type::I32);
        self.display(format_args!(", i64 0), {ty} poison, {mask} zeroinitializer)"));
    }

    fn expression(&mut self, expr: &ConstExpr) {
        if !self.dialect.has(release::expression(&expr.op)) {
            self.met_retired_expression = true;
            self.reject(format_args!("`{}` as a constant expression", expr.op.mnemonic()));
        }
        self.operation(&expr.op, expr.ty, expr.flags);
        let Op::Gep { element, in_range } = &expr.op else {
            self.enclosed(" (", &expr.operands, "");
            self.after_operands(&expr.op, expr.ty);
            return self.push(")");
        };
        let marked_operand = in_range.and_then(|text| text.parse::<usize>().ok());
        match (in_range, marked_operand) {
            (Some(text), None) => {
                self.require(Feature::InRangeBounds, format_args!("`{text}`"));
                self.push_all([" ", text]);
            }
            (_, Some(_)) if self.dialect.has(Feature::InRangeBounds) => {
                self.reject("`inrange` on an index")
            }
            _ => {}
        }
        self.push(" (");
        self.ty(*element);
        for (index, operand) in expr.operands.iter().enumerate() {
            self.push(if marked_operand == Some(index) { ", inrange " } else { ", " });
            self.typed_constant(operand);
        }
        self.push(")");
    }

    pub(super) fn shuffle_mask(&mut self, mask: &[Option<u32>], ty: Type) {
        // Up to LLVM 16 a hole gives an undefined lane, however it is spelt.
        let hole = if self.dialect.has(Feature::PoisonShuffleHoles) { "poison" } else { "undef" };
        self.ty(ty.with_scalar(Type::I32));
        if mask.iter().all(|&lane| lane == Some(0)) {
            return self.push(" zeroinitializer");
        } else if mask.iter().all(Option::is_none) {
            return self.push_all([" ", hole]);
        }
        self.push(" <");
        self.list(mask, |writer, lane| {
            writer.push("i32 ");
            match lane {
                Some(index) => writer.number(*index),
                None => writer.push(hole),
            }
        });
        self.push(">");
    }
}
