//! Our side of a worker: starts it when it is needed, and works out why it died.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::time::Duration;

use super::{Library, protocol, worker};
use crate::optimizer::Backend;
use crate::process::{self, Deadline, Group, TICK};
use crate::{Coverage, Error, Flags, Limits, Outcome, Pipeline, crash, expand, host_triple};

/// The name of no pass. LLVM reads a whole pipeline before it runs any of it, so one that ends
/// in this is checked and not run.
const NO_PASS: &str = "misfold-end";

/// LLVM complains of an unknown CPU only when a pass asks about a function's costs.
const SMALLEST_FUNCTION: &str = "define void @f() {\n  ret void\n}";

pub(crate) struct Client {
    library: Arc<Library>,
    flags: Flags,
    limits: Limits,
    coverage: Option<Arc<Coverage>>,
    worker: Option<Worker>,
}

enum Reply {
    Answer(u8, String),
    Died(ExitStatus, String),
    TimedOut,
}

impl Client {
    pub fn new(library: Arc<Library>, flags: Flags, limits: Limits) -> Client {
        Client { library, flags, limits, coverage: None, worker: None }
    }

    pub fn with_coverage(self, coverage: Option<Arc<Coverage>>) -> Client {
        Client { coverage, ..self }
    }

    /// What LLVM's parser or verifier has against the text, if anything.
    pub fn verify(&mut self, ir: &str) -> Result<Option<String>, Error> {
        Ok(match self.request(protocol::VERIFY, "", ir, Duration::MAX)? {
            Reply::Answer(protocol::DONE, _) | Reply::TimedOut => None,
            Reply::Answer(_, message) => Some(crash::first_line(&message)),
            // The parser aborts on broken IR that has debug info.
            Reply::Died(_, log) => Some(crash::first_line(&log)),
        })
    }

    fn request(&mut self, tag: u8, arg: &str, ir: &str, limit: Duration) -> Result<Reply, Error> {
        let mut worker = self.worker.take().map_or_else(|| self.start(), Ok)?;
        let messages = [(tag, arg.as_bytes()), (tag, ir.as_bytes())];
        let reply = worker.exchange(&messages, limit).map_err(|error| self.failed(error))?;
        if let Reply::Answer(..) = reply {
            self.worker = Some(worker);
        }
        Ok(reply)
    }

    fn failed(&self, error: io::Error) -> Error {
        Error::from_io(&self.library.name, error)
    }

    fn start(&self) -> Result<Worker, Error> {
        let Flags { cpu, llvm_args, .. } = &self.flags;
        self.require_known_options()?;
        let spawn = || {
            let cpu = cpu.as_deref().unwrap_or_default();
            let mut command = worker::command(&self.library.path, cpu, llvm_args)?;
            command.envs(self.coverage.iter().map(|it| (worker::COVERAGE, it.map.path())));
            let mut worker = Worker::spawn(command, &self.limits)?;
            let greeting = worker.exchange(&[], Limits::QUERY.time)?;
            Ok((greeting, worker.log()?, worker))
        };
        let cannot_run = |message| Err(Error::cannot_run(&self.library.name, message));
        match spawn().map_err(|error| self.failed(error))? {
            // A bad value is reported, but does not stop the library.
            (_, log, _) if log.contains(" option: ") => Err(Error::Flag(crash::first_line(&log))),
            (Reply::Answer(..), _, worker) => Ok(worker),
            (Reply::Died(status, log), ..) => cannot_run(crash::message(status, &log)),
            (Reply::TimedOut, ..) => cannot_run("it takes too long to load".into()),
        }
    }

    fn require_known_options(&self) -> Result<(), Error> {
        let mut takes_value = false;
        for arg in &self.flags.llvm_args {
            let name = arg.trim_start_matches('-').split('=').next().unwrap_or_default();
            let is_option = arg.starts_with('-');
            let is_known =
                is_option && (arg.starts_with(worker::FEATURES) || self.library.has_option(name));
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
        let Flags { triple: Some(triple), cpu: Some(cpu), .. } = self.flags.clone() else {
            return Ok(());
        };
        let ir = format!("target triple = {triple:?}\n{SMALLEST_FUNCTION}");
        let log = match self.request(protocol::OPTIMIZE, "simplifycfg", &ir, Limits::QUERY.time)? {
            Reply::Died(_, log) => log,
            _ => self.worker.as_ref().and_then(|worker| worker.log().ok()).unwrap_or_default(),
        };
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
        match self.request(protocol::OPTIMIZE, &pipeline.to_string(), ir, limit)? {
            Reply::Answer(protocol::DONE, output) => Ok(Outcome::Optimized(output)),
            Reply::Answer(protocol::BAD_OUTPUT, both) => {
                let (message, output) = both.split_once('\0').unwrap_or((&both, ""));
                let output = Some(output.to_owned());
                Ok(Outcome::Invalid { message: crash::first_line(message), output })
            }
            Reply::Answer(protocol::BAD_PIPELINE, why) => Err(Error::pipeline(pipeline, why)),
            Reply::Answer(_, why) => Err(Error::Rejected(why.trim_end().into())),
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

    fn accepts(&mut self, pipeline: &Pipeline) -> Result<(), Error> {
        if let Some(triple) = self.flags.triple.clone()
            && self.data_layout(&triple)?.is_none()
        {
            let name = &self.library.name;
            return Err(Error::Flag(format!("{name} has no back end for the triple `{triple}`")));
        }
        self.require_known_cpu()?;
        let unfinished = format!("{pipeline},{NO_PASS}");
        // Some passes cannot even be named without a target.
        let ir =
            format!("target triple = {:?}", self.flags.triple.clone().unwrap_or_else(host_triple));
        match self.request(protocol::OPTIMIZE, &unfinished, &ir, Limits::QUERY.time)? {
            Reply::Answer(_, why) if why.contains(&format!("'{NO_PASS}'")) => Ok(()),
            Reply::Answer(_, why) => Err(Error::pipeline(pipeline, why.trim_end())),
            Reply::Died(status, log) => {
                Err(Error::pipeline(pipeline, crash::message(status, &log)))
            }
            Reply::TimedOut => Err(Error::cannot_run(&self.library.name, "it does not answer")),
        }
    }

    fn data_layout(&mut self, triple: &str) -> Result<Option<String>, Error> {
        Ok(match self.request(protocol::DATA_LAYOUT, triple, "", Limits::QUERY.time)? {
            Reply::Answer(_, layout) if !layout.is_empty() => Some(layout),
            _ => None,
        })
    }

    fn count_blocks(&mut self, question: u8) -> Result<u32, Error> {
        Ok(match self.request(question, "", "", Limits::QUERY.time)? {
            Reply::Answer(_, count) => count.parse().unwrap_or(0),
            _ => 0,
        })
    }

    fn expand_alias(&mut self, alias: &Pipeline) -> Result<Option<Vec<Pipeline>>, Error> {
        let asked = self.library.opt.as_ref().and_then(|opt| expand::ask(Command::new(opt), alias));
        let Some(passes) = asked.or_else(|| expand::stored(alias)) else { return Ok(None) };
        // Parameters come and go between releases, and `opt` prints some that it cannot read.
        let mut accepted = Vec::new();
        for pass in passes {
            let spellings = vec![pass.clone(), pass.without_parameters()];
            accepted.extend(self.select(spellings)?.into_iter().next());
        }
        Ok(Some(accepted))
    }
}

struct Worker {
    child: Child,
    socket: UnixStream,
    /// Its stdout and stderr, since the last request.
    log: File,
    _group: Group,
}

impl Worker {
    fn spawn(mut command: Command, limits: &Limits) -> io::Result<Worker> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(TICK))?;
        let log = tempfile::tempfile()?;
        command.stdin(OwnedFd::from(theirs)).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let (group, child) = Group::spawn(command, limits)?;
        Ok(Worker { child, socket, log, _group: group })
    }

    fn exchange(&mut self, request: &[(u8, &[u8])], limit: Duration) -> io::Result<Reply> {
        if !request.is_empty() && self.log.stream_position()? != 0 {
            self.log.set_len(0)?;
            self.log.rewind()?;
        }
        let mut replies = TimedSocket { socket: &self.socket, deadline: Deadline::after(limit) };
        let sent = protocol::write(&mut &self.socket, request);
        match sent.and_then(|()| protocol::read(&mut replies)) {
            Ok((tag, text)) => Ok(Reply::Answer(tag, String::from_utf8_lossy(&text).into())),
            Err(error) => match error.kind() {
                io::ErrorKind::TimedOut => Ok(Reply::TimedOut),
                STOPPED => Err(io::ErrorKind::Interrupted.into()),
                _ => Ok(Reply::Died(self.child.wait()?, self.log()?)),
            },
        }
    }

    fn log(&self) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&process::contents(&self.log)?).into())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Stands for `Interrupted`, after which `read_exact` would only try again.
const STOPPED: io::ErrorKind = io::ErrorKind::ConnectionAborted;

/// A socket that waits until a deadline.
struct TimedSocket<'s> {
    socket: &'s UnixStream,
    deadline: Deadline,
}

impl Read for TimedSocket<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.socket.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                result => return result,
            }
            if self.deadline.has_passed().map_err(|_| STOPPED)? {
                return Err(io::ErrorKind::TimedOut.into());
            }
        }
    }
}
