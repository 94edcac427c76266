//! Starting and ending a call, with the attributes that are enforced on the way in and out.

use std::rc::Rc;

use misfold_ir::ModRef;

use super::resolve::{Callee, Resolved};
use super::{Frame, Machine};
use crate::code::{CallSite, Code};
use crate::contract::{Param, Terms};
use crate::lane::Lane;
use crate::limits;
use crate::memory::{Fill, Kind};
use crate::stop::{Stop, require};

/// What is needed to end a call.
pub(super) struct Activation {
    resolved: Rc<Resolved>,
    stack_depth: usize,
    has_scope: bool,
    /// The argument that must be the result.
    returned: Option<Box<[Lane]>>,
}

impl Machine<'_> {
    pub(super) fn call(
        &mut self,
        caller: &Code,
        site: &CallSite,
        base: usize,
        registers: &mut Vec<Lane>,
    ) -> Result<(), Stop> {
        let callee = registers[base + site.callee as usize];
        let address = self.alu.demand(&callee, "the callee is poison or undef")?;
        let object = self.memory.object_behind(&self.alu, &callee, 0);
        let target = self.memory.object(object);
        require(
            address == u128::from(target.base) || matches!(target.kind, Kind::Input { .. }),
            "the callee is no function",
        )?;
        let resolved = self.resolve(caller, site, object)?;
        self.passed.clear();
        site.arguments.iter().for_each(|&from| self.passed.push(registers[base + from as usize]));
        self.enter(resolved, callee, base + site.to as usize, registers)
    }

    /// Calls with the arguments in `passed`.
    #[inline(always)]
    pub(super) fn enter(
        &mut self,
        resolved: Rc<Resolved>,
        callee: Lane,
        to: usize,
        registers: &mut Vec<Lane>,
    ) -> Result<(), Stop> {
        let mut passed = std::mem::take(&mut self.passed);
        let mut activation = Activation {
            stack_depth: self.memory.stack_depth(),
            has_scope: false,
            returned: None,
            resolved,
        };
        if !activation.resolved.interface.is_plain || activation.resolved.is_tail {
            self.hand_over(&mut activation, &mut passed)?;
        }
        let resolved = &activation.resolved;
        let mut result = match &resolved.callee {
            Callee::Defined(function) => {
                let code = self.codes[*function]
                    .clone()
                    .ok_or_else(|| Stop::unsupported("a call through a forged pointer"))?;
                let pushed = self.push_frame(code, &passed, to, activation, registers);
                self.passed = passed;
                return pushed;
            }
            Callee::Builtin(builtin) => {
                self.builtin(*builtin, &resolved.interface, &passed)?.into_iter().collect()
            }
            Callee::StandIn(declared) => self.stand_in(callee, resolved, declared, &passed)?,
        };
        result.truncate(resolved.interface.result.scalars.len());
        self.hand_back(&activation, &mut result)?;
        registers[to..][..result.len()].copy_from_slice(&result);
        self.passed = passed;
        Ok(())
    }

    fn push_frame(
        &mut self,
        code: Rc<Code>,
        arguments: &[Lane],
        to: usize,
        activation: Activation,
        registers: &mut Vec<Lane>,
    ) -> Result<(), Stop> {
        let size = |code: &Code| code.first_constant as usize + code.constants.len();
        let base = self.frames.last().map_or(0, |caller| caller.base + size(&caller.code));
        let end = base + size(&code);
        if self.frames.len() >= limits::CALL_DEPTH || end > limits::REGISTERS {
            return Err(if self.is_alone {
                Stop::unsupported("calls over 100,000 deep, or 8 million scalars in their frames")
            } else {
                Stop::OutOfFuel
            });
        }
        require(
            !code.norecurse || self.frames.iter().all(|frame| frame.code.function != code.function),
            "a norecurse function recurses",
        )?;
        if registers.len() < end {
            registers.resize(end, Lane::default());
        }
        let (values, constants) = registers[base..end].split_at_mut(code.first_constant as usize);
        // Variadic arguments land on results, which are written before they are read.
        values.iter_mut().zip(arguments).for_each(|(register, argument)| *register = *argument);
        constants.copy_from_slice(&code.constants);
        self.fuel -= i64::from(code.entry_cost);
        self.frames.push(Frame { code, pc: 0, base, to, activation });
        if self.fuel < 0 { Err(Stop::Paused) } else { Ok(()) }
    }

    pub(super) fn leave(
        &mut self,
        from: usize,
        lanes: usize,
        registers: &mut [Lane],
    ) -> Result<(), Stop> {
        let Some(frame) = self.frames.pop() else { return Ok(()) };
        // The frame is gone, so its registers can be changed.
        self.hand_back(&frame.activation, &mut registers[from..from + lanes])?;
        if self.frames.is_empty() {
            self.result.extend(&registers[from..from + lanes]);
        } else {
            (0..lanes).for_each(|lane| registers[frame.to + lane] = registers[from + lane]);
        }
        Ok(())
    }

    /// The depth of the stack when the innermost function was entered.
    pub(super) fn caller_stack_depth(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.activation.stack_depth)
    }

    fn hand_over(
        &mut self,
        activation: &mut Activation,
        arguments: &mut [Lane],
    ) -> Result<(), Stop> {
        let resolved = activation.resolved.clone();
        for (param, span) in resolved.interface.spans() {
            let lanes = &mut arguments[span];
            if !param.contract.is_empty() {
                self.restrict(lanes, &param.shape, &param.contract)?;
            }
            if param.returned {
                activation.returned = Some((&*lanes).into());
            }
        }
        let before_copies = self.memory.made_objects;
        resolved
            .interface
            .spans()
            .try_for_each(|(param, span)| self.pass_by_value(param, &mut arguments[span]))?;
        // LangRef does not say whether `memory` attributes cover a function's own byval copies.
        let outer_objects =
            if self.alu.is_strict() { self.memory.made_objects } else { before_copies };
        self.memory.open_scope(resolved.interface.promises, outer_objects);
        activation.has_scope = true;

        let caller_depth = self.caller_stack_depth();
        for (param, span) in resolved.interface.spans() {
            for (pointer, _) in arguments[span]
                .iter_mut()
                .zip(&param.shape.scalars)
                .filter(|(_, scalar)| scalar.is_ptr())
            {
                let is_callers = resolved.is_tail
                    && param.byval.is_none()
                    && self.memory.is_above(pointer.provenance.object, caller_depth);
                // A tail call may not touch its caller's stack.
                let terms = if is_callers {
                    &Rc::new(Terms { access: ModRef::empty(), ..Terms::clone(&param.terms) })
                } else {
                    &param.terms
                };
                // A byval copy is the callee's own, whatever it promises of the original.
                if param.byval.is_none() || self.alu.is_strict() {
                    self.memory.lend(pointer, terms)?;
                }
                if param.writable > 0 && pointer.bits != 0 && self.alu.is_strict() {
                    // `writable` stands for a load and a store on entry.
                    self.memory.claim(&mut self.alu, pointer, param.writable)?;
                }
            }
        }
        Ok(())
    }

    fn pass_by_value(&mut self, param: &Param, argument: &mut [Lane]) -> Result<(), Stop> {
        let (Some((size, align)), [pointer]) = (param.byval, argument) else { return Ok(()) };
        let copy = self.memory.allocate(Kind::Stack, size, align, Fill::Undef)?;
        let copy = self.memory.pointer_to(copy, 0);
        self.copy_bytes(&copy, pointer, size)?;
        *pointer = copy;
        Ok(())
    }

    #[inline(always)]
    fn hand_back(&mut self, activation: &Activation, result: &mut [Lane]) -> Result<(), Stop> {
        let interface = &activation.resolved.interface;
        if activation.has_scope {
            require(!interface.promises.noreturn, "a noreturn function returns")?;
            self.memory.close_scope(&self.alu, result)?;
        }
        for (result, argument) in result.iter().zip(activation.returned.iter().flatten()) {
            let is_same = result.bits == argument.bits && result.state == argument.state;
            let is_binding = self.alu.is_strict() || result.is_definite() && argument.is_definite();
            require(is_same || !is_binding, "it does not return its returned argument")?;
        }
        result.iter().for_each(|lane| self.memory.leak(lane.provenance));
        // Only the source is held to have lost its stack by the time that its result is checked.
        if self.alu.is_strict() {
            self.memory.unwind_stack(activation.stack_depth, true);
        }
        if activation.has_scope && !interface.result_contract.is_empty() {
            self.restrict(result, &interface.result, &interface.result_contract)?;
        }
        self.memory.unwind_stack(activation.stack_depth, true);
        Ok(())
    }
}
