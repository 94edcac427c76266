//! LLVM IR as data. Nothing here evaluates anything.
//!
//! A [`Module`] is an arena of globals, and a function's [`Body`] holds arenas of blocks,
//! instructions and constants. Removal only unlinks, so an id stays good for as long as its arena
//! lives. [`Type`]s and [`Constant`]s describe themselves and need no module to be understood.
//!
//! This crate is internal to misfold: its API may change in any release.

mod adapt;
mod attribute;
mod attribute_table;
mod body;
mod cfg;
mod constant;
mod dominators;
mod edit;
mod float_text;
mod inline;
mod inst;
mod int;
pub mod intrinsic;
mod layout;
pub mod limits;
mod metadata;
mod module;
mod opcode;
mod parse;
mod print;
mod read;
mod release;
mod retype;
mod spelling;
mod transfer;
mod types;
pub mod typing;
mod verify;
mod walk;

pub use attribute::{
    Attr, AttrList, Attrs, Captures, DenormalMode, Denormals, MemoryEffects, ModRef,
};
pub use body::{Arg, Block, BlockId, Body, ConstId, InstId, Value};
pub use cfg::Cfg;
pub use constant::{ConstExpr, Constant};
pub use dominators::Dominators;
pub use inst::{Access, Bundle, Call, Inst, Op};
pub use int::Int;
pub use internment::Intern;
pub use intrinsic::Intrinsic;
pub use layout::{DataLayout, LayoutError, PointerLayout};
pub use metadata::{Attachment, DebugRecord, Field, Metadata, MetadataId, MetadataNode};
pub use module::{Function, Global, GlobalId, GlobalKind, Linkage, Module, Variable};
pub use opcode::{
    BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Ordering, RmwOp, TailKind,
};
pub use parse::{ParseError, parse};
pub use print::{DialectError, Position, Printer, print};
pub use read::{ReadError, parse_and_verify, read, read_from, read_text, read_tolerantly};
pub use release::{Dialect, Feature, Releases};
pub use retype::Retyping;
pub use spelling::unescape;
pub use types::{ArrayType, FloatKind, FunctionType, StructType, Type, VectorType};
pub use verify::{VerifyError, verify, verify_globals};

/// A name or a string as LLVM spells it between quotes, with `\XX` for a byte that is not
/// printable ASCII, and without its sigil. An empty name is an unnamed, numbered, value.
pub type Name = smol_str::SmolStr;
