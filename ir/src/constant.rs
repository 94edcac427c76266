//! Constants, as trees that know their own type.

use std::sync::Arc;

use crate::{BlockId, Flags, FloatKind, GlobalId, Int, Metadata, Name, Op, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Int(Int),
    Byte(Int),
    /// The bits as they are in memory.
    Float(FloatKind, u128),
    /// The null pointer of an address space.
    Null(u32),
    /// `zeroinitializer` of an array, a struct or a scalable vector, or the token `none`.
    Zero(Type),
    Undef(Type),
    Poison(Type),
    /// The address of a global, with its address space.
    Global(GlobalId, u32),
    /// An array, a struct or a fixed vector. A fixed vector has no other form, even as a splat.
    Aggregate(Type, Arc<[Constant]>),
    /// A scalable vector with the same value in each lane.
    Splat(Type, Arc<Constant>),
    /// An array of `i8`.
    Bytes(Arc<[u8]>),
    Expr(Arc<ConstExpr>),
    BlockAddress {
        function: GlobalId,
        block: BlockId,
        space: u32,
    },
    /// A form that is only kept, such as `no_cfi @f` or `ptrauth (…)`: its keyword and operands.
    Wrapped(Type, Name, Arc<[Constant]>),
    /// A callee: all the text after `asm`.
    InlineAsm(Name),
    /// An argument of type `metadata`.
    Metadata(Arc<Metadata>),
}

/// An operation on constants, laid out as the instruction would be.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstExpr {
    pub op: Op,
    pub flags: Flags,
    pub ty: Type,
    pub operands: Vec<Constant>,
}

impl Constant {
    /// An integer, or a vector of equal integers, truncated or sign-extended to fit.
    ///
    /// # Panics
    /// If `ty` is neither.
    pub fn int(ty: Type, value: i128) -> Constant {
        let width = ty.scalar().int_width().expect("an integer or a vector of integers");
        Constant::splat(ty, Constant::Int(Int::signed(width, value)))
    }

    pub fn bool(value: bool) -> Constant {
        Constant::int(Type::I1, value.into())
    }

    /// `lane` in each lane of `ty`, or `lane` itself if `ty` is no vector.
    pub fn splat(ty: Type, lane: Constant) -> Constant {
        match ty.as_vector() {
            None => lane,
            Some(vector) if vector.scalable => Constant::Splat(ty, Arc::new(lane)),
            Some(vector) => Constant::Aggregate(ty, vec![lane; vector.lanes as usize].into()),
        }
    }

    /// The value of `ty` whose bits are all zero.
    pub fn zero(ty: Type) -> Constant {
        match ty {
            Type::Int(width) => Constant::Int(Int::new(width, 0)),
            Type::Byte(width) => Constant::Byte(Int::new(width, 0)),
            Type::Float(kind) => Constant::Float(kind, 0),
            Type::Ptr(space) => Constant::Null(space),
            Type::Vector(vector) if !vector.scalable => {
                Constant::splat(ty, Constant::zero(vector.element))
            }
            _ => Constant::Zero(ty),
        }
    }

    pub fn ty(&self) -> Type {
        match self {
            Constant::Int(int) => Type::Int(int.width()),
            Constant::Byte(bits) => Type::Byte(bits.width()),
            Constant::Float(kind, _) => Type::Float(*kind),
            Constant::Null(space)
            | Constant::Global(_, space)
            | Constant::BlockAddress { space, .. } => Type::Ptr(*space),
            Constant::Zero(ty)
            | Constant::Undef(ty)
            | Constant::Poison(ty)
            | Constant::Aggregate(ty, _)
            | Constant::Splat(ty, _)
            | Constant::Wrapped(ty, ..) => *ty,
            Constant::Bytes(bytes) => Type::array(Type::I8, bytes.len() as u64),
            Constant::Expr(expr) => expr.ty,
            Constant::InlineAsm(_) => Type::PTR,
            Constant::Metadata(_) => Type::Metadata,
        }
    }

    pub fn as_int(&self) -> Option<&Int> {
        match self {
            Constant::Int(int) => Some(int),
            _ => None,
        }
    }

    /// Whether all bits are zero.
    pub fn is_zero(&self) -> bool {
        match self {
            Constant::Int(int) | Constant::Byte(int) => int.is_zero(),
            Constant::Float(_, bits) => *bits == 0,
            Constant::Null(_) | Constant::Zero(_) => true,
            Constant::Aggregate(..) | Constant::Splat(..) => self.parts().iter().all(Self::is_zero),
            Constant::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
            _ => false,
        }
    }

    /// The constants directly inside this one.
    pub fn parts(&self) -> &[Constant] {
        match self {
            Constant::Aggregate(_, parts) | Constant::Wrapped(_, _, parts) => parts,
            Constant::Splat(_, lane) => std::slice::from_ref(lane),
            Constant::Expr(expr) => &expr.operands,
            _ => &[],
        }
    }

    pub fn parts_mut(&mut self) -> &mut [Constant] {
        match self {
            Constant::Aggregate(_, parts) | Constant::Wrapped(_, _, parts) => Arc::make_mut(parts),
            Constant::Splat(_, lane) => std::slice::from_mut(Arc::make_mut(lane)),
            Constant::Expr(expr) => &mut Arc::make_mut(expr).operands,
            _ => &mut [],
        }
    }

    /// Calls `visit` with each global that the constant mentions.
    pub fn visit_globals(&self, visit: &mut impl FnMut(GlobalId)) {
        match self {
            Constant::Global(id, _) | Constant::BlockAddress { function: id, .. } => visit(*id),
            _ => self.parts().iter().for_each(|part| part.visit_globals(visit)),
        }
    }
}
