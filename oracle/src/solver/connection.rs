//! A solver's process, spoken to in SMT-LIB.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::formula::Variable;

const PROGRAM: &str = "z3";
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);
const END: &str = "end-of-answer";

/// Z3, with the time that it may take for each function.
#[derive(Clone, Copy, Debug)]
pub struct Solver {
    pub(crate) time: Duration,
}

impl Solver {
    /// `None` if it is not on the path.
    pub fn installed(time: Duration) -> Option<Solver> {
        let version = Command::new(PROGRAM).arg("--version").output().ok()?;
        version.status.success().then_some(Solver { time: time.min(LONGEST) })
    }
}

/// Its pipes are served by threads, so that a solver that does not answer can be given up on.
struct Running {
    child: Child,
    commands: Sender<String>,
    lines: Receiver<String>,
}

impl Running {
    fn start() -> Option<Running> {
        let mut command = Command::new(PROGRAM);
        command
            .args(["-in", "-memory:2048"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().ok()?;
        let (mut stdin, stdout) = (child.stdin.take()?, BufReader::new(child.stdout.take()?));
        let ((commands, to_write), (read, lines)) = (mpsc::channel::<String>(), mpsc::channel());
        std::thread::spawn(move || {
            to_write.iter().try_for_each(|text| stdin.write_all(text.as_bytes()))
        });
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| read.send(line))
        });
        Some(Running { child, commands, lines })
    }

    fn ask(&mut self, commands: String, deadline: Instant) -> Option<String> {
        self.commands.send(format!("{commands}(echo \"{END}\")\n")).ok()?;
        let mut answer = String::new();
        loop {
            match self.lines.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok()? {
                line if line.contains(END) => return Some(answer),
                line => answer.extend([&line, " "]),
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Starts the solver when it is first needed, and again after it has run out of time.
pub struct Connection {
    pub solver: Solver,
    running: Option<Running>,
}

impl Connection {
    pub fn new(solver: Solver) -> Connection {
        Connection { solver, running: None }
    }

    /// Values under which `goal` holds, if the solver finds some in time.
    pub fn solve(
        &mut self,
        unknowns: &[Variable],
        definitions: &str,
        goal: &str,
        time: Duration,
    ) -> Option<Vec<u128>> {
        let deadline = Instant::now() + time;
        let mut running = self.running.take().or_else(Running::start)?;
        let declare =
            |it: &Variable| format!("(declare-const {} (_ BitVec {}))\n", it.name(), it.width);
        let declarations: String = unknowns.iter().map(declare).collect();
        // With a limit of its own, it does not go on for ever if misfold is killed.
        let problem = format!(
            "(reset)\n(set-option :timeout {})\n(set-logic QF_BV)\n\
             {declarations}{definitions}(assert {goal})\n(check-sat)\n",
            time.as_millis()
        );
        let answer = running.ask(problem, deadline)?;
        debug_assert!(!answer.contains("(error") || answer.contains("memory"), "{answer}");
        let mut values = None;
        if answer.trim() == "sat" {
            let names: Vec<_> = unknowns.iter().map(Variable::name).collect();
            let model =
                running.ask(format!("(get-value ({}))\n", names.join(" ")), deadline + time)?;
            values = Some(literals(&model).collect());
        }
        self.running = Some(running);
        values
    }
}

fn literals(model: &str) -> impl Iterator<Item = u128> {
    model.split([' ', '(', ')']).filter_map(|word| match word.split_at_checked(2)? {
        ("#b", digits) => u128::from_str_radix(digits, 2).ok(),
        ("#x", digits) => u128::from_str_radix(digits, 16).ok(),
        _ => None,
    })
}
