//! One run of one function: sets the oracle's scene, serves the calls, and says what happened.

use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use misfold_ir::{GlobalId, Name};
use misfold_oracle::native::{Called, Ending, MachineCode, Region, Reply, Scene, Trace, Word};

use crate::library::{Fault, heap};
use crate::memory::{CODE, DATA, Memory, STACK, noise_at};
use crate::obstacles::MIXED_SUBTARGETS;
use crate::process::Event;
use crate::program::{Entry, Program, Role};
use crate::runtime::{
    ADAPTER, BEGIN, CALLEE, FUNCTION, NOISE, RESUME, SAVED, SIGNAL_CONTEXT, SIGNAL_INFO,
};
use crate::sandbox::Sandbox;

/// The CPU time that any run may take, and what each instruction of the source's run adds. The
/// slowest emulated instructions take a tenth of that.
const LEAST_TIME: Duration = Duration::from_millis(80);
const TIME_PER_INSTRUCTION: Duration = Duration::from_micros(20);
const MOST_TIME: Duration = Duration::from_secs(30);
/// Likewise for the calls of the library, each of which crosses the pipe.
const LEAST_CALLS: u64 = 2000;
const CALLS_PER_INSTRUCTION: u64 = 8;
/// The bytes on each side of the input's memory in which a stray write is looked for.
const MARGIN: u64 = 64;

pub struct Loaded<'r> {
    pub sandbox: &'r mut Sandbox,
    pub program: &'r Program,
    /// The last function whose run was the end of the process. It is not given another.
    pub fatal: Option<GlobalId>,
}

struct Run<'r> {
    sandbox: &'r mut Sandbox,
    program: &'r Program,
    entry: &'r Entry,
}

impl MachineCode for Loaded<'_> {
    fn address_of(&self, global: GlobalId) -> Option<u64> {
        self.program.addresses.get(&global).copied()
    }

    fn vscales(&self, function: GlobalId) -> RangeInclusive<u32> {
        self.program.entries[&function].as_ref().map_or(1..=1, |entry| entry.vscales.clone())
    }

    fn run(&mut self, function: GlobalId, scene: &Scene) -> Trace {
        let mut trace = Trace::default();
        let end = self.program.entries[&function].as_ref().map_err(Name::clone).and_then(|entry| {
            if self.fatal != Some(function) {
                let mut run = Run { sandbox: self.sandbox, program: self.program, entry };
                run.set(scene)?;
                match run.play(scene, &mut trace)? {
                    Some(end) => return Ok(end),
                    None => self.fatal = Some(function),
                }
            }
            Err(format!("code that ends its process {}", self.sandbox.executor).into())
        });
        trace.end = end.unwrap_or_else(Ending::Unsupported);
        trace
    }
}

fn extent(region: &Region) -> Range<u64> {
    region.address..region.address + region.bytes.len() as u64
}

impl Run<'_> {
    fn set(&mut self, scene: &Scene) -> Result<(), Name> {
        let surroundings = self.surroundings(scene);
        self.sandbox.scramble_stack();
        let memory = &mut self.sandbox.memory;
        memory.put(DATA.start, &self.program.data);
        heap::reset(memory);
        for addresses in surroundings {
            memory.put(addresses.start, &noise_at(addresses));
        }
        for region in scene.memory.iter().filter(|region| !region.is_preset) {
            let place = memory.get_mut(region.address, region.bytes.len() as u64);
            place.ok_or("input memory that cannot be mapped")?.copy_from_slice(&region.bytes);
        }
        self.entry.signature.put_arguments(memory, &scene.arguments, scene.vscale);
        memory.put_word(ADAPTER, self.entry.adapter);
        memory.put_word(FUNCTION, self.entry.function);
        Ok(())
    }

    /// The parts of the input's objects that lie near what the source touches or is pointed to.
    fn surroundings(&self, scene: &Scene) -> Vec<Range<u64>> {
        let pointers = scene.arguments.iter().filter_map(|&lane| u64::try_from(lane).ok());
        let near = scene.memory.iter().map(extent).chain(pointers.map(|at| at..at));
        let widen = |near: Range<u64>| {
            let zone = &self.sandbox.memory.zone_of(near.start)?.addresses;
            Some(zone.start.max(near.start - MARGIN)..zone.end.min(near.end + MARGIN))
        };
        near.filter(|near| near.start > STACK.end).filter_map(widen).collect()
    }

    /// Gives `None` if the process is lost.
    fn play(&mut self, scene: &Scene, trace: &mut Trace) -> Result<Option<Ending>, Name> {
        let instructions = u32::try_from(scene.cost).unwrap_or(u32::MAX);
        let limit = (LEAST_TIME + TIME_PER_INSTRUCTION * instructions).min(MOST_TIME);
        let calls = LEAST_CALLS + scene.calls.len() as u64 + CALLS_PER_INSTRUCTION * scene.cost;
        let mut command = BEGIN;
        for _ in 0..calls {
            match self.sandbox.go(scene.vscale, command, limit)? {
                Event::Returned => return Ok(Some(self.returned(scene, trace))),
                Event::Called => match self.serve(scene, trace)? {
                    None => command = RESUME,
                    end => return Ok(end),
                },
                Event::Signalled => return self.signalled().map(Some),
                Event::TimedOut => return Ok(Some(Ending::TimedOut)),
                Event::Lost => return Ok(None),
            }
        }
        Err("so many calls of the library in machine code".into())
    }

    fn returned(&mut self, scene: &Scene, trace: &mut Trace) -> Ending {
        let memory = &self.sandbox.memory;
        trace.result = self.entry.signature.result(memory, scene.vscale);
        let contents = |region: &Region| memory.get(region.address, region.bytes.len() as u64);
        trace.memory =
            scene.memory.iter().map(|it| contents(it).unwrap_or_default().into()).collect();

        let mut registers = (0..).step_by(8).zip(self.sandbox.architecture.callee_saved());
        let is_changed = |&(at, _): &(u64, _)| memory.word(SAVED + at) != memory.word(NOISE + at);
        if let Some((_, name)) = registers.find(is_changed) {
            return Ending::Crashed(format!("changes {name}, which a call must preserve"));
        }
        match self.stray_write(scene) {
            Some(address) => Ending::Crashed(format!(
                "writes to the address {address:#x}, which the source does not touch"
            )),
            None => Ending::Returned,
        }
    }

    fn stray_write(&self, scene: &Scene) -> Option<u64> {
        let first_change = |start: u64, before: &[u8]| {
            let after = self.sandbox.memory.get(start, before.len() as u64)?;
            // Comparing in bulk is much faster, and nearly all is unchanged.
            let chunks = (start..).step_by(256).zip(before.chunks(256).zip(after.chunks(256)));
            chunks
                .filter(|(_, (before, after))| before != after)
                .flat_map(|(start, (before, after))| (start..).zip(before.iter().zip(after)))
                .filter_map(|(address, (before, after))| (before != after).then_some(address))
                .find(|address| !scene.memory.iter().any(|it| extent(it).contains(address)))
        };
        let in_data = self.program.shared_data.iter().find_map(|Range { start, end }| {
            let offsets = (start - DATA.start) as usize..(end - DATA.start) as usize;
            first_change(*start, self.program.data.get(offsets)?)
        });
        let mut surroundings = self.surroundings(scene).into_iter();
        in_data.or_else(|| surroundings.find_map(|near| first_change(near.start, &noise_at(near))))
    }

    /// Does what the function that has been called does, which may end the run.
    fn serve(&mut self, scene: &Scene, trace: &mut Trace) -> Result<Option<Ending>, Name> {
        let memory = &mut self.sandbox.memory;
        let address = memory.word(CALLEE).unwrap_or_default();
        let Some(callee) = self.program.callees.get(&address) else {
            return Ok(Some(Ending::Crashed("jumps to an address outside its code".into())));
        };
        let (signature, role) = callee.service.as_ref().map_err(Name::clone)?;
        if callee.subtarget.as_ref().is_some_and(|suited| *suited != self.entry.subtarget) {
            return Err(MIXED_SUBTARGETS.into());
        }
        let arguments = signature.arguments(memory, scene.vscale);
        let bad_call = || Ending::Crashed(format!("passes {} what makes it trap", callee.name));
        let result = match role {
            Role::Exit => return Ok(Some(Ending::Exited(arguments[0] as i32))),
            Role::Abort => return Ok(Some(Ending::Aborted)),
            Role::Library(routine) => match (routine.body)(memory, &arguments) {
                Ok(result) => vec![result],
                Err(Fault::Trap) => return Ok(Some(bad_call())),
                Err(Fault::OutOfHeap) => return Err("over 16 MiB of heap in machine code".into()),
            },
            &Role::External(id) => {
                let reply = scene.calls.get(trace.calls.len()).filter(|it| it.callee == address);
                trace.calls.push(Called { callee: id, arguments, reads: Vec::new() });
                let Some(reply) = reply else { return Ok(Some(Ending::Strayed)) };
                if act(reply, &mut trace.calls, memory).is_none() {
                    return Ok(Some(bad_call()));
                }
                let Some(result) = &reply.result else { return Ok(Some(Ending::Halted)) };
                result.iter().map(|&word| bits_of(word, &trace.calls)).collect()
            }
        };
        signature.put_result(memory, &result, scene.vscale);
        Ok(None)
    }

    fn signalled(&self) -> Result<Ending, Name> {
        let Sandbox { memory, architecture, executor, .. } = &*self.sandbox;
        let field = |structure, offset| memory.word(memory.word(structure)?.checked_add(offset)?);
        let (pc, sp) = architecture.context_offsets();
        let fields =
            [(SIGNAL_INFO, 0), (SIGNAL_INFO, 16), (SIGNAL_CONTEXT, pc), (SIGNAL_CONTEXT, sp)];
        let [signal, address, pc, sp] =
            fields.map(|(structure, offset)| field(structure, offset).unwrap_or_default());
        let is_trap = || memory.get(pc, 4).is_some_and(|code| architecture.is_trap(code));
        // It may have been about to make a frame that is larger than what is left.
        let is_stack_full =
            sp < STACK.start + 4096 || (STACK.start - (1 << 20)..STACK.start).contains(&address);
        Ok(Ending::Crashed(match signal as i32 {
            libc::SIGTRAP => return Ok(Ending::Trapped),
            libc::SIGILL if is_trap() => return Ok(Ending::Trapped),
            libc::SIGILL => return Err(format!("an instruction that cannot run {executor}").into()),
            _ if is_stack_full => return Err("over 8 MiB of stack in machine code".into()),
            libc::SIGFPE => "traps in a division".into(),
            libc::SIGBUS => "traps on a misaligned access".into(),
            _ if address == pc && !CODE.contains(&pc) => format!("jumps to the address {pc:#x}"),
            // x86 names no address for a misaligned vector, nor for one that no memory can have.
            _ if address == 0 => "traps on an access to memory".into(),
            _ => format!("traps on an access to the address {address:#x}"),
        }))
    }
}

fn bits_of(word: Word, calls: &[Called]) -> u128 {
    match word {
        Word::Bits(bits) => bits,
        Word::Argument { call, lane } => calls[call].arguments.get(lane).copied().unwrap_or(0),
    }
}

/// Reads and writes what the last of `calls` does. `None` is a trap.
fn act(reply: &Reply, calls: &mut [Called], memory: &mut Memory) -> Option<()> {
    let address = |pointer| bits_of(pointer, calls) as u64;
    let read = |&(pointer, size): &(Word, u64)| Some(memory.get(address(pointer), size)?.to_vec());
    let reads = reply.reads.iter().map(read).collect::<Option<_>>()?;
    for (pointer, bytes) in &reply.writes {
        memory.get_mut(address(*pointer), bytes.len() as u64)?.copy_from_slice(bytes);
    }
    calls.last_mut()?.reads = reads;
    Some(())
}
