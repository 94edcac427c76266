//! Builds one function, at the end of a block that moves along.
//!
//! The builder keeps the values that dominate that point, and offers no others as operands, so SSA
//! holds by construction. Parameters are added as operands are wanted, and the result type is
//! settled by the first `ret`. The generator and the mutator both write through it.

use misfold_ir::{
    Arg, AttrList, BinaryOp, BlockId, Body, CastOp, Constant, Flags, FunctionType, GlobalId, Inst,
    Intern, Module, Name, Op, Type, Value, intrinsic,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::choices::Choices;
use crate::shapes::{LoopFrame, Place};
use crate::weights::Mix;

/// Few parameters keep the oracle's inputs dense, and make operands meet again.
const USUAL_PARAMETERS: usize = 4;
const MOST_PARAMETERS: usize = 8;

/// The least and the greatest value that an integer can have. Neither is negative.
pub(crate) type Span = (i64, i64);

pub(crate) struct Builder<'a, 'bytes> {
    pub module: &'a mut Module,
    pub choices: &'a mut Choices<'bytes>,
    pub mix: Mix,
    /// The function's name, with which the names of its globals begin.
    pub name: Name,
    pub body: Body,
    pub attrs: AttrList,
    pub result: Option<Type>,
    pub block: BlockId,
    /// Parameters, globals and the entry's `alloca`s.
    pub everywhere: Vec<Value>,
    /// The other values that dominate the end of `block`, oldest first.
    pub scope: Vec<Value>,
    /// Values that wait for a use, oldest first. Operands come from these by preference.
    pub waiting: Vec<Value>,
    /// What the latest branch or assumption has said something about.
    pub tested: Vec<Value>,
    /// What is known of where each pointer points.
    pub places: FxHashMap<Value, Place>,
    pub spans: FxHashMap<Value, Span>,
    /// The integer constants so far, from which related ones are derived.
    pub constants: Vec<i128>,
    /// The loops around `block`, outermost first.
    pub loops: Vec<LoopFrame>,
    /// How many statements enclose the present one.
    pub depth: usize,
    /// Whether generated code calls this function, and so must be able to supply its parameters.
    pub is_callee: bool,
}

impl<'a, 'bytes> Builder<'a, 'bytes> {
    /// A builder at the entry of `body`, which gets an entry if it has none.
    pub fn new(
        module: &'a mut Module,
        choices: &'a mut Choices<'bytes>,
        mix: Mix,
        name: Name,
        mut body: Body,
    ) -> Self {
        let block = body.order.first().copied().unwrap_or_else(|| body.add_block(""));
        Builder {
            module,
            choices,
            mix,
            name,
            everywhere: (0..body.args.len() as u32).map(Value::Arg).collect(),
            body,
            attrs: AttrList::default(),
            result: None,
            block,
            scope: Vec::new(),
            waiting: Vec::new(),
            tested: Vec::new(),
            places: FxHashMap::default(),
            spans: FxHashMap::default(),
            constants: Vec::new(),
            loops: Vec::new(),
            depth: 0,
            is_callee: false,
        }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.body.type_of(value)
    }

    pub fn since(&self, release: u32) -> bool {
        self.module.dialect.at_least(release)
    }

    pub fn emit(&mut self, inst: Inst) -> Value {
        self.waiting.retain(|value| !inst.operands.contains(value));
        let has_result = inst.ty != Type::Void;
        let value = self.body.append(self.block, inst).into();
        if has_result {
            self.scope.push(value);
            self.waiting.push(value);
        }
        value
    }

    /// Emits an operation with no flag.
    pub fn plain(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.emit(Inst::new(op, ty, operands.iter().copied()))
    }

    /// Emits an operation with some of the flags that it may have.
    pub fn flagged(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let flags = self.flags(&op, ty);
        self.emit(Inst::new(op, ty, operands.iter().copied()).with_flags(flags))
    }

    /// Emits `left op right` with exactly these flags.
    pub fn binary_with(&mut self, op: BinaryOp, flags: Flags, left: Value, right: i128) -> Value {
        let ty = self.ty(left);
        let right = self.body.int(ty, right);
        self.emit(Inst::new(Op::Binary(op), ty, [left, right]).with_flags(flags))
    }

    /// A name for a new global of this function.
    pub fn global_name(&self, role: &str) -> Name {
        smol_str::format_smolstr!("{}.{role}", self.name)
    }

    pub fn address_of(&mut self, global: GlobalId) -> Value {
        self.body.constant(self.module.address_of(global))
    }

    /// A call of the function `name`, which is declared if need be. An intrinsic's name gets the
    /// suffixes for its types.
    pub fn call_to(&mut self, name: &str, result: Type, args: &[Value]) -> Inst {
        let params: Vec<_> = args.iter().map(|&arg| self.ty(arg)).collect();
        let ty = FunctionType::new(result, params);
        let callee = self.declare(name, ty);
        Inst::new_call(misfold_ir::Call::new(ty), self.address_of(callee), args.iter().copied())
    }

    pub fn declare(&mut self, name: &str, ty: Intern<FunctionType>) -> GlobalId {
        let mangled = intrinsic::mangled_name(name, &ty);
        let id = self.module.declare(mangled.as_deref().unwrap_or(name), ty);
        self.module[id].address_space = self.module.layout.program_space;
        id
    }

    pub fn is_available(&self, value: Value) -> bool {
        value.as_inst().is_none() || self.scope.contains(&value) || self.everywhere.contains(&value)
    }

    /// An available value that `suits`: often one that waits for a use, was tested, or is recent.
    pub fn pick(&mut self, suits: impl Fn(&Self, Value) -> bool) -> Option<Value> {
        let available = self.everywhere.iter().chain(&self.scope).copied();
        let options: SmallVec<[Value; 32]> =
            available.filter(|&value| suits(self, value)).collect();
        let waiting = self.waiting.iter().rfind(|value| options.contains(value)).copied();
        let tested = self.tested.iter().find(|value| options.contains(value)).copied();
        let options = match self.choices.below(10) {
            3..6 if tested.is_some() => return tested,
            0..5 if waiting.is_some() => return waiting,
            0..7 => &options[options.len().saturating_sub(3)..],
            _ => &options[..],
        };
        self.choices.pick_any(options.iter().copied())
    }

    pub fn pick_typed(&mut self, suits: impl Fn(Type) -> bool) -> Option<Value> {
        self.pick(|this, value| suits(this.ty(value)))
    }

    /// Whether to bring in a new input, though a value is at hand.
    pub fn wants_input(&mut self) -> bool {
        let count = self.body.args.len();
        count < USUAL_PARAMETERS && self.choices.chance([60, 30, 14, 6][count])
    }

    /// A value of a numeric type, which is seldom a constant.
    pub fn value(&mut self, ty: Type) -> Value {
        match self.pick_typed(|other| other == ty) {
            Some(value) if !self.wants_input() => value,
            _ => self.input(ty),
        }
    }

    /// A value of the type of `partner`, and usually not the same one.
    pub fn partner(&mut self, partner: Value) -> Value {
        let ty = self.ty(partner);
        match self.pick(|this, value| value != partner && this.ty(value) == ty) {
            _ if self.choices.chance(4) => partner,
            Some(value) if !self.wants_input() => value,
            _ => self.input(ty),
        }
    }

    /// A second operand for `first`: a constant or a value.
    pub fn operand(&mut self, first: Value) -> Value {
        if self.choices.chance(self.mix.constants) {
            self.constant(self.ty(first))
        } else {
            self.partner(first)
        }
    }

    pub fn value_or_constant(&mut self, ty: Type) -> Value {
        if self.choices.chance(self.mix.constants / 2) { self.constant(ty) } else { self.value(ty) }
    }

    /// A new parameter, or something else of that numeric type once there are enough.
    pub fn input(&mut self, ty: Type) -> Value {
        let count = self.body.args.len();
        let is_like = |other: Type| ty.is_int() && other.is_int() && other != Type::I1;
        match self.pick_typed(|other| other == ty || is_like(other)) {
            _ if self.choices.chance(self.mix.known_inputs) => self.constant(ty),
            Some(value) if count >= USUAL_PARAMETERS => self.resize(value, ty),
            None if count >= MOST_PARAMETERS => self.constant(ty),
            _ => self.parameter(ty),
        }
    }

    pub fn parameter(&mut self, ty: Type) -> Value {
        let index = self.body.args.len();
        self.body.args.push(Arg { ty, name: Name::default() });
        *self.attrs.param_mut(index) = self.value_attrs(ty);
        self.everywhere.push(Value::Arg(index as u32));
        Value::Arg(index as u32)
    }

    /// An integer, or a vector of them, truncated or extended to `ty`.
    pub fn resize(&mut self, value: Value, ty: Type) -> Value {
        let cast = match width_of(self.ty(value)).cmp(&width_of(ty)) {
            std::cmp::Ordering::Equal => return value,
            std::cmp::Ordering::Greater => CastOp::Trunc,
            std::cmp::Ordering::Less => self.choices.pick(&[CastOp::ZExt, CastOp::SExt]),
        };
        self.flagged(Op::Cast(cast), ty, &[value])
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.body.constant(Constant::Poison(ty))
    }

    /// `scalar`, or a vector of it if the case has vectors.
    pub fn shaped(&mut self, scalar: Type) -> Type {
        match self.mix.vector {
            Some(vector) if !self.choices.chance(12) => {
                Type::Vector(vector.into()).with_scalar(scalar)
            }
            _ => scalar,
        }
    }

    /// An integer or a vector of them, and a boolean only if those are the case's integers.
    pub fn some_int(&mut self) -> Value {
        let least = self.mix.width.min(2);
        match self.pick_typed(|ty| width_of(ty) >= least) {
            Some(value) if !self.wants_input() => value,
            _ => {
                let ty = self.shaped(Type::Int(self.mix.width));
                self.input(ty)
            }
        }
    }

    pub fn some_scalar_int(&mut self) -> Value {
        match self.pick_typed(|ty| ty.is_int() && ty != Type::I1) {
            Some(value) if !self.wants_input() => value,
            _ => self.input(Type::Int(self.mix.width.max(2))),
        }
    }

    /// A float or a vector of them.
    pub fn some_float(&mut self) -> Value {
        match self.pick_typed(|ty| ty.scalar().is_float()) {
            Some(value) if !self.wants_input() => value,
            _ => {
                let ty = self.shaped(Type::Float(self.mix.float));
                self.input(ty)
            }
        }
    }
}

/// The width of an integer or of a vector's integers, and 0 for any other type.
pub(crate) fn width_of(ty: Type) -> u32 {
    ty.scalar().int_width().unwrap_or(0)
}

/// Whether `ty` is an integer, a float or a vector of either.
pub(crate) fn is_numeric(ty: Type) -> bool {
    ty.scalar().is_int() || ty.scalar().is_float()
}

/// A type as part of a function's name, such as `4xi32`.
pub(crate) fn suffix(ty: Type) -> String {
    ty.to_string().replace(|c: char| !c.is_ascii_alphanumeric(), "")
}
