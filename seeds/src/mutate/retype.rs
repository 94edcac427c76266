//! Mutations of types, throughout a function: another width or format, or vectors for scalars.

use misfold_ir::{GlobalId, Module, Retyping, Type};

use crate::builder::is_numeric;
use crate::choices::Choices;
use crate::weights::{FLOAT_KINDS, LANE_COUNTS, PEEPHOLE_WIDTHS};

/// Gives `None`, and leaves the function as it was, if it would not be valid with other types.
pub(super) fn retype(module: &mut Module, id: GlobalId, choices: &mut Choices) -> Option<()> {
    let body = module[id].body()?;
    let operands = body.insts().flat_map(|inst| &body[inst].operands);
    let types: Vec<_> = operands.map(|&operand| body.type_of(operand)).collect();
    let scalars = types.iter().map(|ty| ty.scalar());
    let from = choices.pick_any(scalars.filter(|&ty| is_numeric(ty) && ty != Type::I1))?;
    let retyping = if choices.chance(40) && !types.iter().any(|ty| ty.is_vector()) {
        Retyping::Vectorize { lanes: choices.weighted(LANE_COUNTS) }
    } else if from.is_int() {
        Retyping::Scalar { from, to: Type::Int(choices.weighted(PEEPHOLE_WIDTHS).max(2)) }
    } else {
        Retyping::Scalar { from, to: Type::Float(choices.weighted(FLOAT_KINDS)) }
    };
    module.retype_function(id, &retyping)
}
