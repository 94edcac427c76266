//! Puts a difference between two runs into words.

use misfold_ir::{GlobalId, ModRef};

use super::refine::Difference;
use super::trial::{Case, Pair};
use crate::lane::{Lane, State};
use crate::machine::{CallRecord, Machine, Via};
use crate::memory::{Byte, Location, ObjectId};
use crate::shape::Scalar;
use crate::stop::Stop;
use crate::{Divergence, Input, Mismatch};

/// Memory is shown in aligned groups of this many bytes.
const GROUP: usize = 8;
/// How much output is shown, from a little before where it differs.
const OUTPUT_BYTES: usize = 80;

impl Pair<'_> {
    /// Describes the last trial.
    pub(super) fn explain(
        &mut self,
        case: &Case,
        function: GlobalId,
        difference: &Difference,
    ) -> Divergence {
        let scalars = &case.source.entry.resolved.interface.result.scalars;
        let (source, target) = (&self.source.outside.output, &self.target.outside.output);
        let shared_output = source.iter().zip(target).take_while(|(a, b)| a == b).count();
        let expected = self.source.account(0, &self.ends[0], scalars, difference, shared_output);
        let actual = self.target.account(1, &self.ends[1], scalars, difference, shared_output);

        let poison = self.target.lane_at(difference).filter(Lane::is_poison);
        let origin = match (&self.ends[1], poison, difference) {
            (Err(Stop::Undefined(what, birth)), ..) => {
                self.target.origin_of_undefined(what, *birth)
            }
            (_, Some(poison), _) => self.target.origin_of_poison(poison.birth),
            (
                _,
                _,
                Difference::Call(call)
                | Difference::Argument { call, .. }
                | Difference::CallMemory { call, .. },
            ) => self
                .target
                .outside
                .calls
                .get(*call)
                .and_then(|call| self.target.origin_at(call.site, "this call differs".into())),
            _ => None,
        };
        let mismatch = match difference {
            _ if poison.is_some() => Mismatch::Poison,
            Difference::Ending if matches!(self.ends[1], Err(Stop::Undefined(..))) => {
                Mismatch::UndefinedBehaviour
            }
            Difference::Ending => Mismatch::Termination,
            Difference::Result { .. } => Mismatch::Value,
            Difference::Memory(_) | Difference::Freed(_) => Mismatch::Memory,
            Difference::Call(_)
            | Difference::Argument { .. }
            | Difference::CallMemory { .. }
            | Difference::Output
            | Difference::Volatile => Mismatch::Calls,
        };
        // The next run gets twice the cost, and an endless one takes all that it gets.
        let cost = if self.ends[0] == Err(Stop::Endless) { self.cost / 2 } else { self.cost };
        let mut input = Input { cost: Some(cost), ..self.input().clone() };
        input.answers.truncate(self.source.outside.calls.len());
        let function = self.source.module()[function].name().clone();
        Divergence {
            function,
            input,
            mismatch,
            expected,
            actual,
            origin,
            departure: None,
            unmodelled: Vec::new(),
        }
    }
}

impl Machine<'_> {
    /// The target's lane or byte that differs.
    fn lane_at(&mut self, difference: &Difference) -> Option<Lane> {
        let calls = &self.outside.calls;
        Some(match *difference {
            Difference::Result { lane } => self.result[lane],
            Difference::Argument { call, lane } => calls[call].arguments[lane].lane,
            Difference::CallMemory { call, window, offset } => {
                calls[call].windows[window].read[offset].into()
            }
            Difference::Memory([_, at]) => self.memory.bytes_from(at).ok()?[0].into(),
            _ => return None,
        })
    }

    /// What this side did, as far as it bears on the difference.
    fn account(
        &mut self,
        side: usize,
        end: &Result<(), Stop>,
        result: &[Scalar],
        difference: &Difference,
        shared_output: usize,
    ) -> String {
        match *difference {
            Difference::Ending | Difference::Result { .. } => self.ending(end, result),
            Difference::Memory(at) => {
                let start =
                    Location { offset: at[side].offset / GROUP as u64 * GROUP as u64, ..at[side] };
                let size = (self.memory.object(start.object).size - start.offset).min(GROUP as u64)
                    as usize;
                let bytes = self
                    .memory
                    .bytes_from(start)
                    .map(|bytes| bytes[..size].to_vec())
                    .unwrap_or_default();
                format!(
                    "leaves the bytes {} at {}",
                    self.show_bytes(&bytes),
                    self.show_location(start)
                )
            }
            Difference::Freed(object) => {
                format!(
                    "{} {}",
                    ["keeps", "frees"][side],
                    self.show_location(Location { object, offset: 0 })
                )
            }
            Difference::Call(call) | Difference::Argument { call, .. } => {
                match self.outside.calls.get(call) {
                    Some(record) => {
                        format!("makes call {} as {}", call + 1, self.show_call(record))
                    }
                    None => format!("{} and makes no call {}", self.ending(end, result), call + 1),
                }
            }
            Difference::CallMemory { call, window, offset } => {
                let (record, start) = (&self.outside.calls[call], offset / GROUP * GROUP);
                let window = &record.windows[window];
                let bytes =
                    self.show_bytes(&window.read[start..window.read.len().min(start + GROUP)]);
                let object = window.pointer.provenance.object;
                let offset = (window.pointer.bits as u64)
                    .wrapping_sub(self.memory.object(object).base)
                    .wrapping_add(start as u64);
                let place = match window.via {
                    Via::Argument(index) => format!("offset {start} of argument {}", index + 1),
                    Via::Known(_) => self.show_location(Location { object, offset }),
                };
                format!(
                    "makes call {} as {} with the bytes {bytes} at {place}",
                    call + 1,
                    self.show_call(record)
                )
            }
            Difference::Output => {
                let shown = self
                    .outside
                    .output
                    .iter()
                    .skip(shared_output.saturating_sub(OUTPUT_BYTES / 2))
                    .take(OUTPUT_BYTES);
                format!("prints \"{}\"", shown.copied().collect::<Vec<_>>().escape_ascii())
            }
            Difference::Volatile => {
                let show = |&(access, at, size): &(ModRef, Location, u64)| {
                    format!(
                        "{} {size} bytes at {}",
                        if access == ModRef::READ { "read" } else { "write" },
                        self.show_location(at)
                    )
                };
                let shown: Vec<_> = self.outside.volatile.iter().take(GROUP).map(show).collect();
                format!(
                    "makes {} volatile accesses [{}]",
                    self.outside.volatile.len(),
                    shown.join(", ")
                )
            }
        }
    }

    fn ending(&self, end: &Result<(), Stop>, result: &[Scalar]) -> String {
        match end {
            Ok(()) if result.is_empty() => "returns".into(),
            Ok(()) => format!("returns {}", self.show(&self.result, result)),
            Err(Stop::Undefined(what, _)) => format!("is undefined: {what}"),
            Err(Stop::Endless) => "loops for ever".into(),
            Err(Stop::Exited(status)) => format!("exits with status {status}"),
            Err(Stop::Halted) => {
                format!("ends in call {}, which never returns", self.outside.calls.len())
            }
            Err(Stop::Unsupported(_) | Stop::OutOfFuel | Stop::Strayed | Stop::Paused) => {
                "stops".into()
            }
        }
    }

    fn show_call(&self, record: &CallRecord) -> String {
        let callee =
            self.show_lane(&record.callee, Scalar::Ptr { bits: 64, index_bits: 64, space: 0 });
        let arguments: Vec<_> = record
            .arguments
            .iter()
            .map(|passed| self.show_lane(&passed.lane, passed.scalar))
            .collect();
        format!("{}({})", callee.trim_start_matches("ptr "), arguments.join(", "))
    }

    fn show_bytes(&self, bytes: &[Byte]) -> String {
        let show = |byte: &Byte| match byte.provenance.object {
            _ if byte.state.contains(State::POISON) => "poison".into(),
            _ if byte.state.contains(State::UNDEF) && byte.loose == u8::MAX => "undef".into(),
            ObjectId::NONE | ObjectId::ANY => format!("{:02x}", byte.value),
            _ => format!("{:02x}*", byte.value),
        };
        let pointee =
            bytes.iter().map(|byte| byte.provenance.object).find(|&object| object > ObjectId::ANY);
        let pointee = pointee.map(|object| self.show_location(Location { object, offset: 0 }));
        let note = pointee.map_or(String::new(), |place| {
            format!(" (* points into {})", place.trim_end_matches("+0"))
        });
        format!("[{}]{note}", bytes.iter().map(show).collect::<Vec<_>>().join(" "))
    }
}
