//! Our side of a worker: starts it when it is needed, and works out why it died.

use std::collections::HashMap;
use std::io;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use super::connection::{Connection, Reply};
use super::{Library, protocol, worker};
use crate::code::Address;
use crate::codegen::{self, Codegen, Emitted, FileType};
use crate::optimizer::Backend;
use crate::process::QUERY_TIME;
use crate::{
    Blocks, Error, Flags, Outcome, Pipeline, Spec, catalogue, crash, expand, host_triple, machine,
};

/// The name of no pass. LLVM reads a whole pipeline before it runs any of it, so one that ends
/// in this is checked and not run.
const NO_PASS: &str = "misfold-end";

/// LLVM complains of an unknown CPU only when a pass asks about a function's costs.
const SMALLEST_FUNCTION: &str = "define void @f() {\n  ret void\n}";

pub(crate) struct Client {
    pub(super) library: Arc<Library>,
    pub(super) spec: Spec,
    worker: Option<Connection>,
    /// The probes that each worker is given, and whether the present one has them.
    pub(super) probes: Option<Vec<u8>>,
    pub(super) has_probes: bool,
    /// Which edition of the focus's probes those are.
    pub(super) edition: Option<u32>,
    expansions: HashMap<String, Vec<Pipeline>>,
}

pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl Client {
    pub fn new(library: Arc<Library>, spec: Spec) -> Client {
        let (worker, probes, has_probes, edition, expansions) = Default::default();
        Client { library, spec, worker, probes, has_probes, edition, expansions }
    }

    /// What LLVM's parser or verifier has against the text, if anything.
    pub fn verify(&mut self, ir: &str) -> Result<Option<String>, Error> {
        Ok(match self.request(protocol::VERIFY, "", ir, Duration::MAX)? {
            Reply::Answer(protocol::DONE, _) | Reply::TimedOut => None,
            Reply::Answer(_, message) => Some(crash::first_line(&text(&message))),
            // The parser aborts on broken IR that has debug info.
            Reply::Died(_, log) => Some(crash::first_line(&log)),
        })
    }

    /// Whether a worker can hand its `PassBuilder` to the plugins. Fails if they do not fit.
    pub fn try_plugins(&mut self) -> Result<bool, Error> {
        let failed = |why| Err(Error::cannot_run("", why));
        match self.request(protocol::OPTIMIZE, "verify", SMALLEST_FUNCTION, QUERY_TIME)? {
            Reply::Answer(tag @ (protocol::DONE | protocol::UNABLE), _) => {
                Ok(tag == protocol::DONE)
            }
            Reply::Answer(_, why) => failed(text(&why)),
            Reply::Died(status, log) => failed(crash::message(status, &log)),
            Reply::TimedOut => failed("it hangs".into()),
        }
    }

    /// If the reply is a death, then the request caused it, and not the machine.
    pub(crate) fn request(
        &mut self,
        tag: u8,
        argument: impl AsRef<[u8]>,
        ir: &str,
        limit: Duration,
    ) -> Result<Reply, Error> {
        // New probes would wipe out the hits.
        if tag != protocol::HITS {
            self.follow_focus();
        }
        let name = self.library.name.clone();
        let messages = [(tag, argument.as_ref()), (tag, ir.as_bytes())];
        let reply =
            machine::unless_killed(&name, || self.exchange(&messages, limit), Reply::status)?;
        if let Reply::Died(_, log) = &reply {
            let memory_mib = self.spec.limits.memory_mib.unwrap_or(worker::heap_mib(ir.len()));
            machine::require_sound(&name, log, memory_mib)?;
        }
        Ok(reply)
    }

    fn exchange(&mut self, messages: &[(u8, &[u8])], limit: Duration) -> Result<Reply, Error> {
        self.has_probes &= self.worker.is_some();
        let mut worker = self.worker.take().map_or_else(|| self.start(), Ok)?;
        if let Some(probes) = self.probes.as_ref().filter(|_| !self.has_probes) {
            let request = [(protocol::SET_PROBES, &probes[..]), (protocol::SET_PROBES, &[])];
            match worker.exchange(&request, QUERY_TIME).map_err(|error| self.failed(error))? {
                Reply::Answer(protocol::DONE, _) => self.has_probes = true,
                Reply::Answer(_, why) => return Err(Error::NoCoverage(text(&why))),
                other => return Ok(other),
            }
        }
        let reply = worker.exchange(messages, limit).map_err(|error| self.failed(error))?;
        if let Reply::Answer(..) = reply {
            self.worker = Some(worker);
        }
        Ok(reply)
    }

    fn failed(&self, error: io::Error) -> Error {
        Error::from_io(&self.library.name, error)
    }

    fn start(&self) -> Result<Connection, Error> {
        self.require_known_options()?;
        let name = &self.library.name;
        let spawn = || self.spawn().map_err(|error| self.failed(error));
        let (greeting, log, worker) =
            machine::unless_killed(name, spawn, |start| start.0.status())?;
        match greeting {
            // A bad value is reported, but does not stop the library.
            _ if log.contains(" option: ") => Err(Error::Flag(crash::first_line(&log))),
            Reply::Answer(..) => Ok(worker),
            Reply::Died(status, log) => {
                machine::require_sound(name, &log, 0)?;
                Err(Error::cannot_run(name, crash::message(status, &log)))
            }
            Reply::TimedOut => Err(Error::Machine(format!("{name} takes too long to load"))),
        }
    }

    /// A new worker, with its first reply and what it has logged.
    fn spawn(&self) -> io::Result<(Reply, String, Connection)> {
        let Spec { flags, limits, deadline, coverage, .. } = &self.spec;
        let cpu = flags.cpu.as_deref().unwrap_or_default();
        let mut command = worker::command(&self.library, cpu, &flags.llvm_args)?;
        if let Some(coverage) = coverage {
            command.env(worker::COVERAGE, coverage.map.path());
        }
        if limits.memory_mib.is_none() {
            command.env(worker::LIMITS_HEAP, "1");
        }
        let mut worker = Connection::spawn(command, limits.memory_mib.unwrap_or(0), *deadline)?;
        let greeting = worker.exchange(&[], QUERY_TIME)?;
        Ok((greeting, worker.log()?, worker))
    }

    /// What the worker logs in answer to a request, however that ends.
    fn log_of(&mut self, tag: u8, argument: &str, ir: &str) -> Result<String, Error> {
        match (self.request(tag, argument, ir, QUERY_TIME)?, &self.worker) {
            (Reply::Died(_, log), _) => Ok(log),
            (_, Some(worker)) => worker.log().map_err(|error| self.failed(error)),
            (_, None) => Ok(String::new()),
        }
    }

    /// Asks the library itself, which older releases allow only in a worker with this option.
    fn print_pipeline(&self, alias: &Pipeline) -> Result<Option<Vec<Pipeline>>, Error> {
        let mut spec = self.spec.plain(self.library.clone());
        spec.flags.llvm_args = self.spec.flags.llvm_args.clone();
        spec.flags.llvm_args.push(worker::PRINT_PIPELINE.into());
        let mut client = Client::new(self.library.clone(), spec);
        Ok(expand::transforms(&client.log_of(protocol::PRINT_PIPELINE, &alias.to_string(), "")?))
    }

    fn require_known_options(&self) -> Result<(), Error> {
        let mut takes_value = false;
        for arg in &self.spec.flags.llvm_args {
            let name = arg.trim_start_matches('-').split('=').next().unwrap_or_default();
            let is_option = arg.starts_with('-');
            let is_ours = worker::features_in(arg).is_some() || arg == worker::PRINT_PIPELINE;
            let is_known = is_option && (is_ours || self.library.has_option(name)?);
            if !is_known && (is_option || !takes_value) {
                let advice = "an option that only `opt` has needs --opt";
                let library = &self.library.name;
                return Err(Error::Flag(format!("{library} has no option `{arg}`; {advice}")));
            }
            takes_value = is_option && !arg.contains('=');
        }
        Ok(())
    }

    fn require_known_cpu(&mut self) -> Result<(), Error> {
        let Flags { triple: Some(triple), cpu: Some(cpu), .. } = self.spec.flags.clone() else {
            return Ok(());
        };
        let ir = format!("target triple = {triple:?}\n{SMALLEST_FUNCTION}");
        let log = self.log_of(protocol::OPTIMIZE, "simplifycfg", &ir)?;
        if log.contains("not a recognized processor") || log.contains("LLVM ERROR") {
            self.worker = None;
            let library = &self.library.name;
            return Err(Error::Flag(format!("{library} has no CPU `{cpu}` for {triple}")));
        }
        Ok(())
    }
}

impl Backend for Client {
    fn optimize(
        &mut self,
        ir: &str,
        pipeline: &Pipeline,
        limit: Duration,
    ) -> Result<Outcome, Error> {
        match self.request(protocol::OPTIMIZE, pipeline.to_string(), ir, limit)? {
            Reply::Answer(protocol::DONE, output) => Ok(Outcome::Optimized(text(&output))),
            Reply::Answer(protocol::BAD_OUTPUT, both) => {
                let both = text(&both);
                let (message, output) = both.split_once('\0').unwrap_or((&both, ""));
                let output = Some(output.to_owned());
                Ok(Outcome::Invalid { message: crash::first_line(message), output })
            }
            Reply::Answer(protocol::BAD_PIPELINE, why) => {
                Err(Error::pipeline(pipeline, text(&why)))
            }
            Reply::Answer(_, why) => Err(Error::Rejected(text(&why).trim_end().into())),
            Reply::TimedOut => Ok(Outcome::Hang),
            Reply::Died(status, log) => match self.verify(ir)? {
                Some(why) => Err(Error::Rejected(why)),
                None => {
                    self.require_known_cpu()?;
                    crash::outcome(status, &log, pipeline)
                }
            },
        }
    }

    fn emit(
        &mut self,
        ir: &str,
        step: &Codegen,
        file: FileType,
        limit: Duration,
    ) -> Result<Emitted, Error> {
        let is_object = file == FileType::Object;
        let tag = if is_object { protocol::EMIT_OBJECT } else { protocol::EMIT_ASSEMBLY };
        match self.request(tag, step.to_string(), ir, limit)? {
            Reply::Answer(protocol::DONE, file) => {
                let log = self.worker.as_ref().map(Connection::log).transpose();
                let log = log.map_err(|error| self.failed(error))?.unwrap_or_default();
                codegen::require_known_target(&log).map(|()| Emitted::File(file))
            }
            Reply::Answer(protocol::BAD_PIPELINE, why) => Err(Error::pipeline(step, text(&why))),
            Reply::Answer(_, why) => Err(Error::Rejected(text(&why).trim_end().into())),
            Reply::TimedOut => Ok(Emitted::Hang),
            Reply::Died(status, log) => match self.verify(ir)? {
                Some(why) => Err(Error::Rejected(why)),
                None => codegen::death(status, &log),
            },
        }
    }

    fn accepts(&mut self, pipeline: &Pipeline) -> Result<(), Error> {
        if let Some(triple) = self.spec.flags.triple.clone()
            && self.data_layout(&triple)?.is_none()
        {
            let name = &self.library.name;
            return Err(Error::Flag(format!("{name} has no back end for the triple `{triple}`")));
        }
        self.require_known_cpu()?;
        let unfinished = format!("{pipeline},{NO_PASS}");
        // Some passes cannot even be named without a target.
        let ir = format!(
            "target triple = {:?}",
            self.spec.flags.triple.clone().unwrap_or_else(host_triple)
        );
        match self.request(protocol::OPTIMIZE, &unfinished, &ir, QUERY_TIME)? {
            Reply::Answer(_, why) if text(&why).contains(&format!("'{NO_PASS}'")) => Ok(()),
            Reply::Answer(_, why) => Err(Error::pipeline(pipeline, text(&why).trim_end())),
            Reply::Died(status, log) => {
                Err(Error::pipeline(pipeline, crash::message(status, &log)))
            }
            Reply::TimedOut => Err(Error::cannot_run(&self.library.name, "it does not answer")),
        }
    }

    fn data_layout(&mut self, triple: &str) -> Result<Option<String>, Error> {
        Ok(match self.request(protocol::DATA_LAYOUT, triple, "", QUERY_TIME)? {
            Reply::Answer(_, layout) if !layout.is_empty() => Some(text(&layout)),
            _ => None,
        })
    }

    fn watch(&mut self, blocks: &[u32]) -> Result<(), Error> {
        self.request(protocol::WATCH, protocol::pack(&[blocks]), "", QUERY_TIME).map(drop)
    }

    fn take_blocks(&mut self) -> Result<Blocks, Error> {
        let lists = match self.request(protocol::BLOCKS, "", "", QUERY_TIME)? {
            Reply::Answer(_, lists) => protocol::unpack(&lists),
            _ => Vec::new(),
        };
        let [new, watched] = lists.try_into().unwrap_or_default();
        Ok(Blocks { new, watched })
    }

    fn expand_alias(&mut self, alias: &Pipeline) -> Result<Option<Vec<Pipeline>>, Error> {
        if let Some(passes) = self.expansions.get(&alias.to_string()) {
            return Ok(Some(passes.clone()));
        }
        let ask_opt = || expand::ask(Command::new(self.library.opt.as_ref()?), alias);
        let passes = self.print_pipeline(alias)?.or_else(ask_opt).or_else(|| expand::stored(alias));
        let Some(passes) = passes else { return Ok(None) };
        // Parameters come and go between releases, and LLVM prints some that it cannot read.
        let mut accepted = Vec::new();
        for pass in passes {
            let spellings = vec![pass.clone(), pass.without_parameters()];
            accepted.extend(self.select(spellings)?.into_iter().next());
        }
        self.expansions.insert(alias.to_string(), accepted.clone());
        Ok(Some(accepted))
    }

    fn hits(&mut self) -> Result<Vec<Vec<Address>>, Error> {
        // A worker that died took them along.
        if self.worker.is_none() {
            return Ok(Vec::new());
        }
        Ok(match self.request(protocol::HITS, "", "", QUERY_TIME)? {
            Reply::Answer(_, lists) => protocol::unpack(&lists),
            _ => Vec::new(),
        })
    }

    fn pass_names(&mut self) -> Result<Vec<String>, Error> {
        Ok(catalogue::names_in(&self.log_of(protocol::PRINT_PASSES, "", "")?))
    }
}
