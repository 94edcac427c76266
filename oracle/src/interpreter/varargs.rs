//! Passing variadic arguments, in the form that [`crate::varargs`] describes.

use misfold_ir::GlobalId;

use super::{Interpreter, Resolved};
use crate::lane::Lane;
use crate::memory::{Byte, Kind, Location};
use crate::noise::noise;
use crate::stop::Stop;
use crate::varargs::vararg_slot;

/// How many bytes of variadic arguments an entry function gets.
const ENTRY_VARARGS: u64 = 128;

impl Interpreter<'_> {
    /// The pointer to the innermost function's variadic arguments.
    pub(super) fn varargs(&self) -> Lane {
        self.frames
            .last()
            .and_then(|frame| frame.rare.as_ref())
            .map_or(Lane::default(), |rare| rare.varargs)
    }

    /// Lays out the variadic arguments of a call, if the callee has a use for them.
    pub(super) fn pass_varargs(
        &mut self,
        function: GlobalId,
        resolved: &Resolved,
        arguments: &[Lane],
    ) -> Result<Option<Lane>, Stop> {
        let takes_varargs =
            self.program.codes[function].as_ref().is_some_and(|code| code.takes_varargs);
        let Some(ty) = self.program.module()[function]
            .function()
            .map(|it| it.ty)
            .filter(|ty| takes_varargs && ty.variadic)
        else {
            return Ok(None);
        };
        if resolved.forwards_varargs {
            return Ok(Some(self.varargs()));
        }
        let (mut size, mut places) = (0u64, Vec::new());
        for (param, span) in resolved.interface.spans().skip(ty.params.len()) {
            let (room, align) = vararg_slot(self.run.data, param.ty);
            if param.byval.is_some() {
                return Err(Stop::unsupported("a variadic argument that is byval"));
            }
            places.push((size.next_multiple_of(align), param, span));
            size = size.next_multiple_of(align) + room;
        }
        // A caller from outside passes some noise.
        let is_entry = self.frames.is_empty();
        let object = self.run.memory.allocate(
            Kind::Stack,
            if is_entry { ENTRY_VARARGS } else { size },
            16,
        )?;
        let start = Location { object, offset: 0 };
        if is_entry {
            let noise = noise(self.run.environment.input.seed, 0, 0).take(ENTRY_VARARGS as usize);
            self.run.memory.write(start, &noise.map(Byte::of).collect::<Vec<_>>())?;
        }
        for (offset, param, span) in places {
            self.run.store_value(&param.layout, start.plus(offset), &arguments[span])?;
        }
        Ok(Some(self.run.memory.pointer_to(object, 0)))
    }
}
