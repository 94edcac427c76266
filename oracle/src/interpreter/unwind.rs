//! Leaving calls without returning: by an exception, or by `longjmp`.

use std::rc::Rc;

use super::call::Activation;
use super::{Frame, Interpreter};
use crate::code::{CallSite, Code, LandingPad, Step, Unwind};
use crate::lane::{Lane, mask};
use crate::library::exceptions::catches;
use crate::memory::{Byte, Location, ObjectId};
use crate::stop::{Stop, require};

/// A call of `setjmp`, with the state of its frame at the time.
pub(super) struct JumpPoint {
    buffer: Lane,
    pc: usize,
    /// The register of the whole stack that gets its result.
    to: usize,
    stack_depth: usize,
    registers: Vec<Lane>,
    slots: Vec<(ObjectId, Vec<Byte>)>,
}

/// The call that a frame is in the middle of, if it is.
fn site_of(code: &Code, pc: usize) -> Option<&CallSite> {
    if let Step::Call(site) = &code.steps[pc - 1] { Some(site) } else { None }
}

impl Interpreter<'_> {
    /// Whether an exception from the innermost call would get to a handler or out of the entry.
    pub(super) fn may_unwind(&self) -> bool {
        for frame in self.frames.iter().rev() {
            match site_of(&frame.code, frame.pc).map(|site| &site.unwind) {
                Some(Unwind::Lands(_)) => return true,
                Some(Unwind::Passes) if !frame.code.nounwind => {}
                _ => return false,
            }
        }
        true
    }

    /// Leaves frames until one has a landing pad for the exception.
    #[cold]
    pub(super) fn unwind(&mut self, exception: u64, registers: &mut [Lane]) -> Result<(), Stop> {
        while let Some(frame) = self.frames.last() {
            let (code, registers) = (Rc::clone(&frame.code), &mut registers[frame.base..]);
            self.run.alu.site = code.first_site + frame.pc as u32 - 1;
            match self.leave_site(&code) {
                Some(Unwind::Lands(pad)) => {
                    if let Some(selector) = self.selector(pad, exception, registers)? {
                        self.land(&code, pad, exception, selector, registers);
                        return self.pause_if_spent();
                    }
                }
                Some(Unwind::IsUndefined) => {
                    return Err(Stop::undefined("a nounwind call unwinds"));
                }
                Some(Unwind::IsUnmodelled) => {
                    return Err(Stop::unsupported("an exception that meets a funclet"));
                }
                Some(Unwind::Passes) | None => {}
            }
            require(!code.nounwind, "a nounwind function unwinds")?;
            self.abandon_frame()?;
        }
        Err(Stop::Unwinding(exception))
    }

    /// Ends the claim of the innermost frame's call, and gives what an exception does there.
    fn leave_site<'c>(&mut self, code: &'c Code) -> Option<&'c Unwind> {
        let site = site_of(code, self.frames.last()?.pc)?;
        if site.has_claim {
            self.run.memory.aliasing.active.pop();
        }
        Some(&site.unwind)
    }

    fn abandon_frame(&mut self) -> Result<(), Stop> {
        let Some(frame) = self.frames.pop() else { return Ok(()) };
        self.abandon(frame.activation.as_ref(), frame.stack_depth)
    }

    pub(super) fn abandon(
        &mut self,
        activation: Option<&Activation>,
        stack_depth: usize,
    ) -> Result<(), Stop> {
        if activation.is_some() {
            self.run.memory.close_scope(&self.run.alu, None)?;
        }
        self.run.memory.unwind_stack(stack_depth, true);
        Ok(())
    }

    /// The selector with which the pad is entered, if it is.
    fn selector(
        &mut self,
        pad: &LandingPad,
        exception: u64,
        registers: &[Lane],
    ) -> Result<Option<Lane>, Stop> {
        for (types, is_filter) in &pad.clauses {
            let mut caught = None;
            for descriptor in &registers[types.start as usize..types.end as usize] {
                if catches(&mut self.run, descriptor, exception)? {
                    caught = Some(descriptor.type_id());
                }
            }
            match (caught, is_filter) {
                (Some(id), false) => return Ok(Some(Lane::of(id))),
                (None, true) => {
                    return Ok(Some(self.run.alu.uncertain(Lane::of(u32::MAX), mask(31))));
                }
                _ => {}
            }
        }
        // Inlining adds a caller's clauses to the pad, which must be ready for their exceptions.
        let has_pad = |frame: &Frame| {
            site_of(&frame.code, frame.pc)
                .is_some_and(|site| matches!(site.unwind, Unwind::Lands(_)))
        };
        if !self.frames.iter().rev().skip(1).any(has_pad) {
            return Ok(pad.cleanup.then(Lane::default));
        }
        let alu = &mut self.run.alu;
        let is_entered = pad.cleanup || {
            let choice = alu.first_or_any(&[Lane::of(false), Lane::of(true)], 1);
            alu.demand(&choice, "")? == 1
        };
        Ok(is_entered.then(|| alu.uncertain(Lane::default(), mask(32))))
    }

    fn land(
        &mut self,
        code: &Code,
        pad: &LandingPad,
        exception: u64,
        selector: Lane,
        registers: &mut [Lane],
    ) {
        let edge = &code.edges[pad.edge as usize];
        for &(to, from) in &edge.moves {
            registers[to as usize] = registers[from as usize];
        }
        let thrown = self.run.exceptions.iter().find(|it| it.pointer.bits == u128::from(exception));
        registers[pad.to as usize] = thrown.map_or(Lane::of(exception), |it| it.pointer);
        registers[pad.to as usize + 1] = selector;
        self.go_on_at(edge.to as usize, edge.cost);
    }

    fn go_on_at(&mut self, pc: usize, cost: u32) {
        self.run.fuel -= i64::from(cost);
        if let Some(frame) = self.frames.last_mut() {
            frame.pc = pc;
        }
    }

    pub(super) fn jump_buffer(&self) -> Option<Lane> {
        self.frames
            .iter()
            .rev()
            .find_map(|frame| Some(frame.rare.as_ref()?.jump_points.last()?.buffer))
    }

    pub(super) fn set_jump(
        &mut self,
        buffer: Lane,
        to: usize,
        registers: &[Lane],
    ) -> Result<(), Stop> {
        self.run.memory.locate(&mut self.run.alu, &buffer, 1)?;
        self.run.memory.writes += 1;
        let mut slots = Vec::new();
        for object in self.run.memory.stack_from(self.caller_stack_depth()).to_vec() {
            let (size, mut bytes) = (self.run.memory.object(object).size, Vec::new());
            self.run.spend(size)?;
            self.run.memory.read(Location { object, offset: 0 }, size, &mut bytes)?;
            slots.push((object, bytes));
        }
        let Some(frame) = self.frames.last_mut() else { return Ok(()) };
        let registers = registers[frame.base..][..frame.code.first_constant as usize].to_vec();
        let (pc, stack_depth) = (frame.pc, self.run.memory.stack_depth());
        let points = &mut frame.rare.get_or_insert_default().jump_points;
        points.retain(|point| point.buffer.bits != buffer.bits);
        points.push(JumpPoint { buffer, pc, to, stack_depth, registers, slots });
        Ok(())
    }

    #[cold]
    pub(super) fn long_jump(
        &mut self,
        buffer: u64,
        value: u32,
        registers: &mut [Lane],
    ) -> Result<(), Stop> {
        let is_wanted = |point: &JumpPoint| point.buffer.bits == u128::from(buffer);
        let index_in = |frame: &Frame| frame.rare.as_ref()?.jump_points.iter().position(is_wanted);
        let found = self
            .frames
            .iter()
            .enumerate()
            .rev()
            .find_map(|(depth, frame)| Some((depth, index_in(frame)?)));

        let must_return = self.run.memory.is_promised(|promises| promises.willreturn);
        require(
            !must_return || !self.run.alu.rules.strict_attributes,
            "a willreturn function does not return",
        )?;
        // The buffer may have been filled by a caller, or copied.
        let (depth, index) = found.ok_or(Stop::Halted)?;
        loop {
            self.leave_site(&Rc::clone(&self.frames[self.frames.len() - 1].code));
            if self.frames.len() == depth + 1 {
                break;
            }
            self.abandon_frame()?;
        }
        let (base, rare) =
            (self.frames[depth].base, self.frames[depth].rare.take().unwrap_or_default());
        let point = &rare.jump_points[index];
        self.run.memory.unwind_stack(point.stack_depth, false);
        if !self.run.is_alone {
            self.forget_changes(point, &mut registers[base..])?;
        }
        registers[point.to] = Lane::of(value.max(1));
        self.go_on_at(point.pc, 1 + point.registers.len() as u32);
        self.frames[depth].rare = Some(rare);
        // A loop may be made of nothing but such jumps.
        self.pause_if_spent()
    }

    /// A local that has changed since `setjmp` may have been in a register, unless it is volatile.
    fn forget_changes(&mut self, point: &JumpPoint, registers: &mut [Lane]) -> Result<(), Stop> {
        for (lane, _) in
            registers.iter_mut().zip(&point.registers).filter(|(now, then)| *now != *then)
        {
            *lane = self.run.alu.maybe_poison(*lane);
        }
        let lost = Byte::from(self.run.alu.maybe_poison(Lane::undef(8)));
        for (object, before) in &point.slots {
            if !self.run.memory.object(*object).is_volatile {
                self.run.memory.visit(
                    Location { object: *object, offset: 0 },
                    before.len() as u64,
                    |done, bytes| {
                        for (byte, _) in bytes
                            .iter_mut()
                            .zip(&before[done..])
                            .filter(|(now, then)| *now != *then)
                        {
                            *byte = lost;
                        }
                    },
                )?;
            }
        }
        Ok(())
    }
}
