//! Telling that a run never ends: it comes back to a state that it has been in.

use super::{Frame, Interpreter};
use crate::lane::Lane;
use crate::stop::Stop;

/// How many edges a run is followed for, at each look.
const EDGES: u32 = 300;
/// The most registers, and the most calls from the innermost on, that are compared.
const REGISTERS: usize = 1 << 14;
const CALLS: usize = 32;

impl Interpreter<'_> {
    /// Runs on for a while, edge by edge, and gives the run's end if it comes or never can.
    pub(super) fn look_for_circle(&mut self) -> Option<Result<(), Stop>> {
        if self.run.polls == 0 && self.recurses_for_ever() {
            return Some(Err(self.endless()));
        }
        let live =
            self.frames.last().map_or(0, |frame| frame.base + frame.code.first_constant as usize);
        if live > REGISTERS || self.program.is_traced {
            return None;
        }
        let place = |frame: &Frame| frame.code.first_site as usize + frame.pc;
        let (places, registers): (Vec<_>, _) =
            (self.frames.iter().map(place).collect(), self.registers[..live].to_vec());
        let (changes, stack_depth) = (self.changes(), self.run.memory.stack_depth());
        let polls = self.run.polls;
        self.run.pause_below = i64::MAX;
        for _ in 0..EDGES {
            match self.resume() {
                Err(Stop::Paused) if self.changes() != changes => break,
                Err(Stop::Paused) => {
                    if self.frames.iter().map(place).eq(places.iter().copied())
                        && self.registers[..live] == registers
                        && self.run.memory.stack_depth() == stack_depth
                    {
                        return Some(Err(if self.run.polls == polls {
                            self.endless()
                        } else {
                            self.waiting()
                        }));
                    }
                }
                end => return Some(end),
            }
        }
        None
    }

    /// A count that grows with each write and each free choice.
    pub(super) fn changes(&self) -> u64 {
        self.run.memory.writes + self.run.alu.choices.made
    }

    /// Whether a function has been called, within itself, with the same arguments and memory.
    fn recurses_for_ever(&self) -> bool {
        let recent = &self.frames[self.frames.len().saturating_sub(CALLS)..];
        let arguments = |frame: &Frame| {
            self.registers[frame.base..].iter().take(frame.code.argument_lanes as usize)
        };
        let is_same = |(a, b): (&Lane, &Lane)| {
            a.is_definite()
                && b.is_definite()
                && a.bits == b.bits
                && a.provenance.object == b.provenance.object
        };
        let repeats = |outer: &Frame, inner: &Frame| {
            outer.code.function == inner.code.function
                && outer.changes == inner.changes
                && !inner.code.takes_varargs
                && arguments(outer).zip(arguments(inner)).all(is_same)
        };
        (1..recent.len())
            .any(|inner| recent[..inner].iter().any(|outer| repeats(outer, &recent[inner])))
    }

    fn waiting(&self) -> Stop {
        if self.run.memory.is_promised(|promises| promises.willreturn) {
            Stop::OutOfFuel
        } else {
            Stop::Waiting
        }
    }

    fn endless(&self) -> Stop {
        let may_need_progress = self.run.memory.is_promised(|promises| promises.mustprogress)
            || self.frames.iter().any(|frame| frame.code.has_annotated_loop);
        if self.run.memory.is_promised(|promises| promises.willreturn)
            || may_need_progress && self.run.alu.rules.loops_may_need_progress
        {
            return Stop::undefined("a loop that must end does not");
        }
        Stop::Endless
    }
}
