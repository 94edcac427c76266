//! The memory of one architecture and executor, with the processes that map it.
//!
//! Code is only ever added at fresh addresses. An emulator does not see us write, and would go on
//! running its translation of what had been there.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::time::Duration;

use misfold_ir::Name;
use rustc_hash::FxHashMap;

use crate::adapter::{Adapter, Style};
use crate::link::{Object, Segment};
use crate::memory::{CODE, Memory, STACK, noise_at};
use crate::process::{Event, Process};
use crate::runtime::{NOISE, NOISE_BYTES, Runtime};
use crate::{Architecture, Compiler, Executor};

const PAGE: u64 = 4096;
/// The part of the stack that is filled with noise before each run.
const NOISY_STACK: Range<u64> = STACK.end - 2048..STACK.end;

pub struct Sandbox {
    pub architecture: Architecture,
    pub executor: Executor,
    pub memory: Memory,
    pub runtime: Runtime,
    /// By `vscale`, which an emulator is given when it starts.
    processes: FxHashMap<u32, Process>,
    code_end: u64,
    /// By the compiler's identity. An adapter that could not be compiled has no address.
    adapters: FxHashMap<String, FxHashMap<Adapter, Option<u64>>>,
    stack_noise: Vec<u8>,
}

impl Sandbox {
    pub fn new(
        architecture: Architecture,
        executor: Executor,
        compiler: &mut dyn Compiler,
    ) -> Result<Sandbox, Name> {
        let runtime = compiler
            .assemble(&Runtime::source(architecture), Runtime::features(architecture))
            .and_then(|object| Runtime::link(architecture, &object))
            .ok_or("an LLVM that cannot assemble the runtime")?;
        let mut memory = Memory::new().map_err(|error| cannot_execute(&executor, error))?;
        memory.put(NOISE, &noise_at(NOISE..NOISE + NOISE_BYTES));
        let (processes, adapters) = Default::default();
        let (code_end, stack_noise) = (CODE.start, noise_at(NOISY_STACK));
        Ok(Sandbox {
            architecture,
            executor,
            memory,
            runtime,
            processes,
            code_end,
            adapters,
            stack_noise,
        })
    }

    /// Whether it can take another program of any size that is allowed.
    pub fn has_room(&self) -> bool {
        self.code_end < CODE.start.midpoint(CODE.end)
    }

    pub fn free_code(&self) -> Segment {
        Segment::new(self.code_end..CODE.end)
    }

    pub fn add_code(&mut self, code: &Segment) {
        self.memory.put(code.start(), &code.bytes);
        self.code_end = code.end().next_multiple_of(PAGE);
    }

    /// The address of each adapter. Those that are new are compiled into a module after `header`.
    pub fn adapters(
        &mut self,
        wanted: &[Adapter],
        header: &str,
        style: Style,
        compiler: &mut dyn Compiler,
    ) -> Vec<Option<u64>> {
        let identity = format!("{}\n{header}", compiler.identity(style));
        let mut known = self.adapters.remove(&identity).unwrap_or_default();
        let mut new = Vec::new();
        for adapter in wanted {
            if !known.contains_key(adapter) {
                known.insert(adapter.clone(), None);
                new.push(adapter);
            }
        }
        let mut groups = vec![&new[..]];
        while let Some(group) = groups.pop().filter(|group| !group.is_empty()) {
            match self.add_adapters(group, header, style, compiler) {
                Some(addresses) => {
                    known.extend(
                        group.iter().copied().cloned().zip(addresses.into_iter().map(Some)),
                    );
                }
                None if group.len() > 1 => groups.extend(group.chunks(group.len().div_ceil(2))),
                None => {}
            }
        }
        let addresses = wanted.iter().map(|adapter| known[adapter]).collect();
        self.adapters.insert(identity, known);
        addresses
    }

    /// Fails too if one calls the library, since that would overwrite the values that it passes.
    fn add_adapters(
        &mut self,
        adapters: &[&Adapter],
        header: &str,
        style: Style,
        compiler: &mut dyn Compiler,
    ) -> Option<Vec<u64>> {
        let names: Vec<_> = (0..adapters.len()).map(|index| format!("adapter{index}")).collect();
        let definitions = adapters.iter().zip(&names).map(|(adapter, name)| adapter.named(name));
        let object =
            compiler.compile(&format!("{header}{}", String::from_iter(definitions)), style)?;
        let (mut code, mut data) = (self.free_code(), Segment::new(0..0));
        let linked = Object::parse(&object).ok()?.link(&mut code, &mut data, |_| None).ok()?;
        if !linked.faults.is_empty() {
            return None;
        }
        self.add_code(&code);
        names.iter().map(|name| Some(linked.symbols.get(name.as_bytes())?.start)).collect()
    }

    pub fn scramble_stack(&mut self) {
        self.memory.put(NOISY_STACK.start, &self.stack_noise);
    }

    /// Gives the runtime a command, in a new process if the last one has gone.
    pub fn go(&mut self, vscale: u32, command: u8, limit: Duration) -> Result<Event, Name> {
        let Sandbox { architecture, executor, memory, runtime, processes, .. } = self;
        let process = match processes.entry(vscale) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(
                Process::start(*architecture, executor, vscale, runtime, memory)
                    .map_err(|error| cannot_execute(executor, error))?,
            ),
        };
        let event = process.go(command, limit);
        if matches!(event, Event::TimedOut | Event::Lost) {
            processes.remove(&vscale);
        }
        Ok(event)
    }
}

fn cannot_execute(executor: &Executor, error: std::io::Error) -> Name {
    format!("running confined code {executor} on this machine ({error})").into()
}
