//! Which releases have which operations. The parser infers a text's dialect from these facts, and
//! the printer holds a module to them. Flags, attributes and intrinsics have tables of their own.

use crate::{BinaryOp, CastOp, Dialect, Flags, Op, RmwOp, Type};

/// The first release that has the operation.
pub(crate) fn op_since(op: &Op) -> u32 {
    match op {
        Op::AtomicRmw(RmwOp::UIncWrap | RmwOp::UDecWrap, _) => 16,
        Op::AtomicRmw(RmwOp::USubCond | RmwOp::USubSat, _) => 20,
        Op::AtomicRmw(RmwOp::FMaximum | RmwOp::FMinimum, _) => 21,
        Op::Cast(CastOp::PtrToAddr) => 22,
        _ => Dialect::OLDEST.0,
    }
}

/// The first release that has these flags on the operation.
pub(crate) fn flags_since(op: &Op, ty: Type, flags: Flags) -> Option<u32> {
    let mut releases = Dialect::OLDEST.0..=Dialect::NEWEST.0;
    releases.find(|&release| op.allowed_flags(ty, Dialect(release)).contains(flags))
}

/// The last release in which the operation can be a constant expression.
pub(crate) fn expression_until(op: &Op) -> u32 {
    use {BinaryOp::*, CastOp::*};
    match op {
        Op::Binary(Add | Sub | Xor)
        | Op::Cast(Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast)
        | Op::Gep { .. }
        | Op::ExtractElement
        | Op::InsertElement
        | Op::Shuffle(_) => u32::MAX,
        Op::Binary(Mul) => 20,
        Op::Binary(Shl) | Op::ICmp(_) | Op::FCmp(_) => 18,
        Op::Binary(And | Or | LShr | AShr) | Op::Cast(_) => 17,
        Op::Select => 16,
        Op::FNeg => 15,
        _ => 14,
    }
}

/// The first release that has this field in a debug-info node. It bears on no behaviour, so the
/// printer leaves it out for older ones.
pub(crate) fn debug_field_since(kind: &str, label: &str) -> u32 {
    match (kind, label) {
        (_, "num_extra_inhabitants") | ("DICompositeType", "specification") => 20,
        ("DILocation", "atomGroup" | "atomRank")
        | ("DISubprogram", "keyInstructions")
        | ("DICompositeType", "enumKind" | "bitStride")
        | ("DILabel", "column" | "isArtificial" | "coroSuspendIdx") => 21,
        ("DIBasicType", "dataSize") | ("DICompileUnit", "sourceLanguageVersion") => 22,
        _ => Dialect::OLDEST.0,
    }
}

/// The first release that has a keyword which the model only keeps: a type, a constant, a clause,
/// a kind of debug record or a kind of metadata node.
pub(crate) fn keyword_since(keyword: &str) -> u32 {
    match keyword {
        "target" | "assign" | "DIAssignID" => 16,
        "code_model" => 18,
        "ptrauth" => 19,
        "DISubrangeType" | "DIFixedPointType" => 21,
        "declare_value" => 22,
        _ => Dialect::OLDEST.0,
    }
}

/// What a text's syntax says of the release that wrote it.
#[derive(Clone, Copy)]
pub(crate) struct Evidence {
    oldest: u32,
    newest: u32,
}

impl Default for Evidence {
    fn default() -> Self {
        Evidence { oldest: Dialect::OLDEST.0, newest: Dialect::NEWEST.0 }
    }
}

impl Evidence {
    /// The text has something that no older release reads.
    pub fn since(&mut self, release: u32) {
        self.oldest = self.oldest.max(release);
    }

    /// The text has something that no newer release writes.
    pub fn until(&mut self, release: u32) {
        self.newest = self.newest.min(release);
    }

    /// New releases read most old spellings, so where the two conflict the new one decides.
    pub fn dialect(self) -> Dialect {
        Dialect(self.newest.max(self.oldest))
    }
}
