//! Pointers as sums: a base, scaled indices and a constant offset.
//!
//! The sum is modulo 2 to the index width, as in a `getelementptr` without flags.

use misfold_ir::{BinaryOp, BlockId, CastOp, Constant, DataLayout, Inst, InstId, Op, Type, Value};
use smallvec::SmallVec;

use crate::unit::Unit;

/// How many instructions deep a pointer is taken apart.
const DEPTH_LIMIT: usize = 12;

/// What one index of a `getelementptr` adds.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Field { offset: u64 },
    Element { index: Value, ty: Type },
}

/// The steps of a `getelementptr`, unless their sizes are not a fixed number of bytes.
pub fn steps(unit: &Unit, gep: &Inst) -> Option<SmallVec<[Step; 3]>> {
    let Op::Gep { element: mut ty, .. } = gep.op else { return None };
    if ty.is_scalable() {
        return None;
    }
    let mut indices = gep.operands[1..].iter().copied();
    let first = indices.next().map(|index| Some(Step::Element { index, ty }));
    let inner = indices.map(|index| match ty {
        Type::Array(array) => {
            ty = array.element;
            Some(Step::Element { index, ty })
        }
        Type::Struct(record) => {
            let field = usize::try_from(unit.as_int(index)?.to_u64()?).ok()?;
            ty = record.fields[field];
            Some(Step::Field { offset: unit.layout().field_offsets(&record)[field] })
        }
        _ => None,
    });
    first.into_iter().chain(inner).collect()
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Value,
    /// Each index with its scale, sorted. An index is sign-extended or truncated to fit.
    terms: SmallVec<[(Value, u64); 2]>,
    offset: u64,
    index_bits: u32,
}

impl Address {
    /// Takes apart a scalar pointer.
    pub fn of(unit: &Unit, pointer: Value) -> Address {
        let index_bits = index_bits(unit.layout(), unit.type_of(pointer));
        let mut address = Address { base: pointer, terms: SmallVec::new(), offset: 0, index_bits };
        for _ in 0..DEPTH_LIMIT {
            let Some(inst) = unit.definition(address.base).filter(|_| index_bits <= 64) else {
                break;
            };
            match steps(unit, inst) {
                Some(steps) => steps.iter().for_each(|&step| address.add_step(unit, step)),
                None if inst.op == Op::Cast(CastOp::BitCast)
                    && unit.type_of(inst.operands[0]).is_ptr() => {}
                None => break,
            }
            address.base = inst.operands[0];
        }
        address
    }

    fn wrap(&self, value: u64) -> u64 {
        value & u64::MAX >> 64_u32.saturating_sub(self.index_bits)
    }

    fn add_offset(&mut self, offset: u64) {
        self.offset = self.wrap(self.offset.wrapping_add(offset));
    }

    fn add_step(&mut self, unit: &Unit, step: Step) {
        match step {
            Step::Field { offset } => self.add_offset(offset),
            Step::Element { index, ty } => self.add_term(unit, index, unit.layout().alloc_size(ty)),
        }
    }

    fn add_term(&mut self, unit: &Unit, mut index: Value, scale: u64) {
        let constant =
            |value| unit.as_int(value)?.to_i128().map(|value| (value as u64).wrapping_mul(scale));
        if let Some(offset) = constant(index) {
            return self.add_offset(offset);
        }
        // A narrower sum would wrap before it is extended.
        if let Some(sum) = unit.definition(index)
            && sum.op == Op::Binary(BinaryOp::Add)
            && sum.ty.int_width() >= Some(self.index_bits)
            && let Some(offset) = constant(sum.operands[1])
        {
            self.add_offset(offset);
            index = sum.operands[0];
        }
        let place = self.terms.partition_point(|&term| term < (index, scale));
        self.terms.insert(place, (index, scale));
    }

    /// The values that the address depends on.
    fn parts(&self) -> impl Iterator<Item = Value> {
        self.terms.iter().map(|&(index, _)| index).chain([self.base])
    }

    pub fn is_defined_above(&self, unit: &Unit, block: BlockId) -> bool {
        self.parts().all(|part| unit.is_defined_above(part, block))
    }

    /// How far above the base it is, if that is a constant.
    pub fn constant_offset(&self) -> Option<u64> {
        self.terms.is_empty().then_some(self.offset)
    }

    /// How far above `other` it is, going round the address space, if that is a constant.
    pub fn distance_from(&self, other: &Address) -> Option<u64> {
        let is_comparable = self.base == other.base && self.terms == other.terms;
        is_comparable.then(|| self.wrap(self.offset.wrapping_sub(other.offset)))
    }

    /// The address as it is on an edge into `block`. `translate` says what each value that `block`
    /// defines is there, if it can.
    pub fn translated(
        &self,
        unit: &Unit,
        block: BlockId,
        translate: impl Fn(&Inst) -> Option<Value>,
    ) -> Option<Address> {
        let part = |value: Value| match value.as_inst() {
            Some(inst) if unit.home(inst) == block => translate(&unit[inst]),
            _ => Some(value),
        };
        let mut address = Address::of(unit, part(self.base)?);
        address.add_offset(self.offset);
        for &(index, scale) in &self.terms {
            address.add_term(unit, part(index)?, scale);
        }
        Some(address)
    }

    /// The address with another pointer in place of its base.
    pub fn rebased(&self, unit: &Unit, base: Value) -> Address {
        let mut address = Address::of(unit, base);
        address.add_offset(self.offset);
        address.terms.extend(self.terms.iter().copied());
        address.terms.sort();
        address
    }

    /// Computes the address just before `anchor`.
    pub fn emit(&self, unit: &mut Unit, anchor: InstId) -> Value {
        let offset = (self.offset != 0).then(|| {
            (unit.constant(Constant::int(Type::Int(self.index_bits), self.offset.into())), 1)
        });
        let ty = unit.type_of(self.base);
        self.terms.iter().copied().chain(offset).fold(self.base, |pointer, (index, scale)| {
            let element = if scale == 1 { Type::I8 } else { Type::array(Type::I8, scale) };
            unit.insert_before(anchor, Inst::new(Op::gep(element), ty, [pointer, index]))
        })
    }
}

fn index_bits(layout: &DataLayout, pointer: Type) -> u32 {
    let space = if let Type::Ptr(space) = pointer { space } else { 0 };
    layout.pointer(space).index_bits
}
