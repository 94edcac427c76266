//! `llvm.experimental.constrained.*`: the operation of that name, under the environment.

use misfold_ir::{BinaryOp, CastOp, Intrinsic, Op, Type};

use super::{Lowering, Slot};
use crate::arithmetic::Constraints;
use crate::code::{MapOp, Step};
use crate::input::ROUNDINGS;
use crate::stop::Stop;

impl Lowering<'_, '_> {
    pub(super) fn constrained(
        &mut self,
        name: &str,
        args: &[Slot],
        to: Slot,
    ) -> Option<Result<(), Stop>> {
        let (strings, flags) = (self.metadata_strings(), self.body[self.current].flags);
        let exceptions = strings.last()?.strip_prefix("fpexcept.")?.parse().ok()?;
        let mode = strings.iter().find_map(|text| text.strip_prefix("round."));
        let rounding = ROUNDINGS.iter().find(|known| Some(known.0) == mode).map(|known| known.1);
        let constraints = Constraints { rounding, exceptions, signals: name == "fcmps" };

        let args: Vec<Slot> = args.iter().copied().filter(|arg| arg.ty != Type::Metadata).collect();
        let start = self.steps.len();
        let op = match name {
            "fcmp" | "fcmps" => Some(Op::FCmp(strings[0].parse().ok()?)),
            _ => name
                .parse::<BinaryOp>()
                .map(Op::Binary)
                .or(name.parse::<CastOp>().map(Op::Cast))
                .ok(),
        };
        let lowered = match op {
            Some(op) => self.operation(&op, flags, &args, to, &[]),
            // These two round by the mode, which their plain forms do not.
            None => self.pure_intrinsic(
                name.parse()
                    .ok()
                    .filter(|it| !matches!(it, Intrinsic::Lrint | Intrinsic::Llrint))?,
                flags,
                &args,
                to,
            )?,
        };
        for step in &mut self.steps[start..] {
            if let Step::Map(map) = step
                && let MapOp::Lane(op) = map.op
            {
                map.op = MapOp::Constrained(op, constraints);
            }
        }
        Some(lowered)
    }
}
