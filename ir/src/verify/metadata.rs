//! The attachments whose validity depends on the instruction that has them.

use num_bigint::{BigInt, BigUint};

use super::flow::BodyVerifier;
use super::{Check, check_alignment, ensure};
use crate::{Attachment, Inst, Int, Metadata, Op, Type};

impl BodyVerifier<'_, '_> {
    pub(super) fn attachments(&self, inst: &Inst) -> Check {
        for attachment in &inst.attachments {
            ensure!(
                self.fits(attachment, inst),
                "`!{}` is malformed or does not belong here",
                attachment.kind()
            );
            if let Attachment::Align(bytes) = attachment {
                check_alignment(*bytes)?;
            }
        }
        Ok(())
    }

    fn fits(&self, attachment: &Attachment, inst: &Inst) -> bool {
        let is_load = matches!(inst.op, Op::Load(_));
        let is_call = inst.call().is_some();
        match attachment {
            Attachment::Range(ranges) => {
                (is_load || is_call) && are_valid_ranges(ranges, inst.ty.scalar())
            }
            Attachment::NoUndef => true,
            Attachment::NoFpClass(mask) => {
                is_load
                    && crate::attribute_table::holds_floats(inst.ty)
                    && (1..0x400).contains(mask)
            }
            Attachment::NonNull | Attachment::Align(_) => is_load && inst.ty.is_ptr(),
            Attachment::Dereferenceable(_) | Attachment::DereferenceableOrNull(_) => {
                inst.ty.is_ptr() && (is_load || inst.op.mnemonic() == "inttoptr")
            }
            Attachment::Other(kind, metadata) => match kind.as_str() {
                "dbg" => true,
                "tbaa" => is_call || inst.access().is_some() || inst.op == Op::VaArg,
                "fpmath" => inst.ty.scalar().is_float() || inst.ty.is_aggregate(),
                "invariant.group" => is_load || matches!(inst.op, Op::Store(_)),
                "callsite" | "memprof" => is_call,
                "prof" => self.weights_fit(metadata, inst),
                kind => !Attachment::restricts_value(kind),
            },
        }
    }

    fn weights_fit(&self, metadata: &Metadata, inst: &Inst) -> bool {
        let fields = self.verifier.module.node(metadata).map_or(&[][..], |node| &node.fields);
        if !matches!(fields.first(), Some(first) if first.value == Metadata::String("branch_weights".into()))
        {
            return true;
        }
        let weights =
            fields.iter().filter(|field| !matches!(field.value, Metadata::String(_))).count();
        match inst.op {
            Op::Select => weights == 2,
            Op::Call(_) => weights == 1,
            Op::Invoke(_) => weights == 1 || weights == 2,
            _ => inst.op.is_terminator() && weights == inst.blocks.len(),
        }
    }
}

/// They must be in signed order, none empty or full, and no two may overlap or touch.
fn are_valid_ranges(ranges: &[(Int, Int)], ty: Type) -> bool {
    let is_proper = |(low, high): &(Int, Int)| {
        low != high && Type::Int(low.width()) == ty && high.width() == low.width()
    };
    if ranges.is_empty() || !ranges.iter().all(is_proper) {
        return false;
    }
    let origin = &ranges[0].0;
    let distance = |end: &Int| -> BigUint {
        Int::from_big(end.width(), &(BigInt::from(end.to_big()) - BigInt::from(origin.to_big())))
            .to_big()
    };
    ranges.len() == 1
        || ranges.iter().map(|range| range.0.to_signed_big()).is_sorted()
            && ranges
                .iter()
                .flat_map(|(low, high)| [distance(low), distance(high)])
                .is_sorted_by(|a, b| a < b)
}
