//! Starting and ending a call, with the attributes that are enforced on the way in and out.

use std::iter::once_with;
use std::ops::Range;
use std::rc::Rc;

use misfold_ir::{GlobalId, ModRef};

use super::{Callee, Frame, Interpreter, Resolved, resolve};
use crate::code::{CallSite, Code};
use crate::contract::{Param, Terms};
use crate::lane::Lane;
use crate::library::exceptions::{Runtime, take_finished};
use crate::library::{Builtin, Caller, builtin};
use crate::limits;
use crate::memory::{Kind, ObjectId};
use crate::process::Exception;
use crate::restrict::restrict;
use crate::stand_in::{ExternalCall, Lanes, stand_in};
use crate::stop::{Stop, require};

/// What is needed to end a call that has attributes to enforce.
pub(super) struct Activation {
    resolved: Rc<Resolved>,
    /// The argument that must be the result.
    returned: Option<Box<[Lane]>>,
    needs_defined_result: bool,
}

impl Interpreter<'_> {
    #[inline(always)]
    pub(super) fn call(
        &mut self,
        caller: &Code,
        site: &CallSite,
        base: usize,
        registers: &mut Vec<Lane>,
    ) -> Result<(), Stop> {
        let callee = &registers[base + site.callee as usize];
        let address = self.run.alu.demand(callee, "the callee is poison or undef")?;
        let object = self.run.memory.object_behind(&self.run.alu, callee, 0);
        let target = self.run.memory.object(object);
        let is_start = address == u128::from(target.base);
        require(
            is_start || matches!(target.kind, Kind::Input { .. }),
            "the callee is no function",
        )?;
        let (resolved, to) = (self.resolved(caller, site, object)?, base + site.to as usize);
        if let (&Callee::Defined(function), true) = (&resolved.callee, resolved.is_plain) {
            let values = self.push_frame(function, to, registers)?;
            for (to, &from) in values.zip(&site.arguments) {
                registers[to] = registers[base + from as usize];
            }
            return self.pause_if_spent();
        }
        self.passed.clear();
        site.arguments.iter().for_each(|&from| self.passed.push(registers[base + from as usize]));
        self.enter(resolved, *callee, to, registers)
    }

    #[inline(always)]
    fn resolved(
        &mut self,
        caller: &Code,
        site: &CallSite,
        object: ObjectId,
    ) -> Result<Rc<Resolved>, Stop> {
        let index = self.run.alu.site as usize;
        if self.callees.len() <= index {
            self.callees.resize(index + 1, Default::default());
        }
        if let Some((_, resolved)) = self.callees[index].iter().find(|known| known.0 == object) {
            return Ok(resolved.clone());
        }
        let resolved = resolve(&mut self.program, &self.run, caller.function, site.inst, object)?;
        self.callees[index].push((object, resolved.clone()));
        Ok(resolved)
    }

    /// Calls with the arguments in `passed`.
    pub(super) fn enter(
        &mut self,
        resolved: Rc<Resolved>,
        callee: Lane,
        to: usize,
        registers: &mut Vec<Lane>,
    ) -> Result<(), Stop> {
        let mut passed = std::mem::take(&mut self.passed);
        let entered = self.enter_with(&resolved, callee, &mut passed, to, registers);
        self.passed = passed;
        entered
    }

    fn enter_with(
        &mut self,
        resolved: &Rc<Resolved>,
        callee: Lane,
        arguments: &mut [Lane],
        to: usize,
        registers: &mut Vec<Lane>,
    ) -> Result<(), Stop> {
        let (stack_depth, mut finished) = (self.run.memory.stack_depth(), None);
        let activation =
            if resolved.is_plain { None } else { Some(self.hand_over(resolved, arguments)?) };
        let result = match &resolved.callee {
            Callee::Defined(function) => {
                let varargs = self.pass_varargs(*function, resolved, arguments)?;
                let values = self.push_frame(*function, to, registers)?;
                values.zip(arguments).for_each(|(to, argument)| registers[to] = *argument);
                if let Some(frame) = self.frames.last_mut() {
                    (frame.stack_depth, frame.activation) = (stack_depth, activation);
                    if let Some(varargs) = varargs {
                        frame.rare.get_or_insert_default().varargs = varargs;
                    }
                }
                return self.pause_if_spent();
            }
            Callee::SetJump | Callee::LongJump | Callee::Builtin(Builtin::VaStart(_))
                if self.run.environment.plain_callees =>
            {
                Err(Stop::unsupported("setjmp or va_start, in machine code"))
            }
            Callee::Builtin(called) => {
                let caller =
                    Caller { stack_depth: self.caller_stack_depth(), varargs: self.varargs() };
                if let Builtin::Exceptions(Runtime::EndCatch) = called {
                    finished = take_finished(&mut self.run);
                }
                builtin(&mut self.run, *called, &resolved.interface, arguments, caller)
                    .map(|result| result.into_iter().collect())
            }
            Callee::SetJump => self
                .set_jump(arguments[0], to, registers)
                .map(|()| [Lane::default()].into_iter().collect()),
            Callee::LongJump => Err(Stop::Jumping(
                self.run.count(&arguments[0])?,
                self.run.count(&arguments[1])? as u32,
            )),
            Callee::StandIn(declared, library) => {
                let call = ExternalCall {
                    callee,
                    args: arguments,
                    interface: &resolved.interface,
                    declared,
                    own_tail: resolved.is_tail.then(|| self.caller_stack_depth()),
                    outer_tail: self.tail_call_depth(),
                    may_unwind: self.may_unwind(),
                    jump_buffer: self.jump_buffer(),
                    library: library.as_ref(),
                };
                self.run.fuel -= self.frames.len() as i64 / 8;
                stand_in(&mut self.run, &call)
            }
        };
        if let Err(Stop::Unwinding(_) | Stop::Jumping(..)) = result {
            self.abandon(activation.as_ref(), stack_depth)?;
        }
        let mut result: Lanes = result?;
        result.truncate(resolved.interface.result.scalars.len());
        self.hand_back(activation.as_ref(), stack_depth, &mut result)?;
        result.iter().zip(to..).for_each(|(lane, to)| registers[to] = *lane);
        finished.map_or(Ok(()), |exception| self.destroy(exception, to, registers))
    }

    /// Calls an exception's destructor, if it has one.
    fn destroy(
        &mut self,
        exception: Exception,
        to: usize,
        registers: &mut Vec<Lane>,
    ) -> Result<(), Stop> {
        let object = exception.class.map(|[_, destructor]| destructor.provenance.object);
        let Some(function) =
            object.and_then(|id| self.program.addresses.global_of(self.program.side, id))
        else {
            return Ok(());
        };
        for this in self.push_frame(function, to, registers)?.take(1) {
            registers[this] = exception.pointer;
        }
        Ok(())
    }

    /// Gives the registers that the arguments go to. Variadic ones land on results, which are
    /// written before they are read.
    #[inline(always)]
    fn push_frame(
        &mut self,
        function: GlobalId,
        to: usize,
        registers: &mut Vec<Lane>,
    ) -> Result<Range<usize>, Stop> {
        let Some(code) = self.program.codes[function].clone() else {
            return Err(Stop::unsupported("a call through a forged pointer"));
        };
        let base = self.frames.last().map_or(0, |caller| caller.base + caller.code.frame_size());
        let (constants, end) = (base + code.first_constant as usize, base + code.frame_size());
        if self.frames.len() >= limits::CALL_DEPTH || end > limits::REGISTERS {
            return Err(if self.run.is_alone {
                Stop::unsupported("calls over 100,000 deep, or 8 million scalars in their frames")
            } else {
                Stop::OutOfFuel
            });
        }
        let recurses = || self.frames.iter().any(|frame| frame.code.function == function);
        require(!code.norecurse || !recurses(), "a norecurse function recurses")?;
        if registers.len() < end {
            registers.resize(end, Lane::default());
        }
        registers[constants..end].copy_from_slice(&code.constants);
        self.run.fuel -= i64::from(code.entry_cost);
        let stack_depth = self.run.memory.stack_depth();
        let changes = self.changes();
        // Unlike `push`, this builds the frame in its place.
        let frame =
            || Frame { code, pc: 0, base, to, stack_depth, activation: None, changes, rare: None };
        self.frames.extend(once_with(frame));
        Ok(base..constants)
    }

    pub(super) fn pause_if_spent(&self) -> Result<(), Stop> {
        if self.run.fuel < self.run.pause_below { Err(Stop::Paused) } else { Ok(()) }
    }

    #[inline(always)]
    pub(super) fn leave(
        &mut self,
        from: usize,
        lanes: usize,
        registers: &mut [Lane],
    ) -> Result<(), Stop> {
        let Some(frame) = self.frames.last_mut() else { return Ok(()) };
        let (to, stack_depth, activation) = (frame.to, frame.stack_depth, frame.activation.take());
        self.frames.truncate(self.frames.len() - 1);
        // The frame is gone, so its registers can be changed.
        self.hand_back(activation.as_ref(), stack_depth, &mut registers[from..from + lanes])?;
        if self.frames.is_empty() {
            self.result.extend(&registers[from..from + lanes]);
        } else {
            (0..lanes).for_each(|lane| registers[to + lane] = registers[from + lane]);
        }
        Ok(())
    }

    /// The depth of the stack when the innermost function was entered.
    pub(super) fn caller_stack_depth(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.stack_depth)
    }

    /// The depth of the stack at the innermost tail call that is in progress.
    fn tail_call_depth(&self) -> Option<usize> {
        let is_tail =
            |frame: &&Frame| frame.activation.as_ref().is_some_and(|it| it.resolved.is_tail);
        self.frames.iter().rfind(is_tail).map(|frame| frame.stack_depth)
    }

    fn hand_over(
        &mut self,
        resolved: &Rc<Resolved>,
        arguments: &mut [Lane],
    ) -> Result<Activation, Stop> {
        let mut returned = None;
        for (param, span) in resolved.interface.spans() {
            let lanes = &mut arguments[span];
            if !param.contract.is_empty() {
                restrict(
                    &mut self.run.alu,
                    &mut self.run.memory,
                    lanes,
                    &param.layout,
                    &param.contract,
                )?;
            }
            if param.returned {
                returned = Some((&*lanes).into());
            }
        }
        let before_copies = self.run.memory.made_objects;
        for (param, span) in resolved.interface.spans() {
            self.pass_by_value(param, &mut arguments[span])?;
        }
        // LangRef does not say whether `memory` attributes cover a function's own byval copies.
        let is_strict = self.run.alu.rules.strict_attributes;
        let outer_objects = if is_strict { self.run.memory.made_objects } else { before_copies };
        self.run.memory.open_scope(resolved.interface.promises, outer_objects);

        let caller_depth = self.caller_stack_depth();
        for (param, span) in resolved.interface.spans() {
            let lanes = arguments[span].iter_mut().zip(&param.layout.scalars);
            for (pointer, _) in lanes.filter(|(_, scalar)| scalar.is_ptr()) {
                let is_callers = resolved.is_tail
                    && param.byval.is_none()
                    && self.run.memory.is_above(pointer.provenance.object, caller_depth);
                // A tail call may not touch its caller's stack.
                let terms = if is_callers {
                    &Rc::new(Terms { access: ModRef::empty(), ..Terms::clone(&param.terms) })
                } else {
                    &param.terms
                };
                // A byval copy is the callee's own, whatever it promises of the original.
                if param.byval.is_none() || is_strict {
                    self.run.memory.lend(pointer, terms)?;
                }
                if param.writable > 0 && pointer.bits != 0 && is_strict {
                    // `writable` stands for a load and a store on entry.
                    self.run.memory.claim(&mut self.run.alu, pointer, param.writable)?;
                }
            }
        }
        // A stand-in keeps the promise whatever it is given, so that both sides can get one answer.
        let needs_defined_result = resolved.interface.promises.makes_no_poison
            && match resolved.callee {
                Callee::Defined(_) => arguments
                    .iter()
                    .all(|lane| lane.is_definite() || is_strict && !lane.is_poison()),
                _ => is_strict,
            };
        Ok(Activation { resolved: resolved.clone(), returned, needs_defined_result })
    }

    fn pass_by_value(&mut self, param: &Param, argument: &mut [Lane]) -> Result<(), Stop> {
        let (Some((size, align)), [pointer]) = (param.byval, argument) else { return Ok(()) };
        let copy = self.run.memory.allocate(Kind::Stack, size, align)?;
        let copy = self.run.memory.pointer_to(copy, 0);
        self.run.copy_bytes(&copy, pointer, size)?;
        *pointer = copy;
        Ok(())
    }

    #[inline(always)]
    fn hand_back(
        &mut self,
        activation: Option<&Activation>,
        stack_depth: usize,
        result: &mut [Lane],
    ) -> Result<(), Stop> {
        match activation {
            Some(activation) => self.hold_to_terms(activation, stack_depth, result)?,
            None => result.iter().for_each(|lane| self.run.memory.leak(lane.provenance)),
        }
        self.run.memory.unwind_stack(stack_depth, true);
        Ok(())
    }

    fn hold_to_terms(
        &mut self,
        activation: &Activation,
        stack_depth: usize,
        result: &mut [Lane],
    ) -> Result<(), Stop> {
        let interface = &activation.resolved.interface;
        require(!interface.promises.noreturn, "a noreturn function returns")?;
        self.run.memory.close_scope(&self.run.alu, Some(result))?;
        for lane in result.iter().filter(|_| activation.needs_defined_result) {
            self.run
                .alu
                .demand_defined(lane, "a nocreateundeforpoison function gives poison or undef")?;
        }
        for (result, argument) in result.iter().zip(activation.returned.iter().flatten()) {
            let is_same = result.bits == argument.bits && result.state == argument.state;
            let is_binding = self.run.alu.rules.strict_attributes
                || result.is_definite() && argument.is_definite();
            require(is_same || !is_binding, "it does not return its returned argument")?;
        }
        result.iter().for_each(|lane| self.run.memory.leak(lane.provenance));
        // Only the source is held to have lost its stack by the time that its result is checked.
        if self.run.alu.rules.strict_attributes {
            self.run.memory.unwind_stack(stack_depth, true);
        }
        if !interface.result_contract.is_empty() {
            restrict(
                &mut self.run.alu,
                &mut self.run.memory,
                result,
                &interface.result,
                &interface.result_contract,
            )?;
        }
        Ok(())
    }
}
