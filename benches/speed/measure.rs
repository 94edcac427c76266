//! Runs a command and says what it cost, its child processes included.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use wait4::Wait4;

const MEGABYTE: f64 = 1e6;

pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
    /// The peak of the largest single process.
    pub megabytes: f64,
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
}

impl Cost {
    pub fn succeeded(self) -> anyhow::Result<Cost> {
        ensure!(self.code == Some(0), "a measured command ended with {:?}", self.code);
        Ok(self)
    }
}

/// The cheapest of a few runs, which is the one that the machine disturbed least.
pub fn best_of(runs: usize, mut command: impl FnMut() -> Command) -> anyhow::Result<Cost> {
    let costs: anyhow::Result<Vec<_>> = (0..runs).map(|_| run(command(), |_| {})).collect();
    costs?.into_iter().min_by(|a, b| a.wall.total_cmp(&b.wall)).context("nothing was run")
}

/// The most memory that the command and its children had resident at one time, in megabytes.
pub fn peak_of_tree(command: Command) -> anyhow::Result<f64> {
    let (done, mut peak) = (AtomicBool::new(false), 0);
    thread::scope(|scope| {
        let (peak, done) = (&mut peak, &done);
        let cost = run(command, move |pid| {
            scope.spawn(move || {
                while !done.load(Ordering::Relaxed) {
                    *peak = resident_kib(pid).max(*peak);
                    thread::sleep(Duration::from_millis(20));
                }
            });
        });
        done.store(true, Ordering::Relaxed);
        cost?.succeeded()
    })?;
    Ok(peak as f64 * 1024.0 / MEGABYTE)
}

fn resident_kib(pid: u32) -> u64 {
    let field = |status: &str, name| {
        let value = status.lines().find_map(|line| line.strip_prefix(name));
        value.and_then(|value| value.split_whitespace().next()?.parse::<u64>().ok()).unwrap_or(0)
    };
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let statuses = processes.flat_map(|process| fs::read_to_string(process.path().join("status")));
    let is_ours =
        |status: &String| [field(status, "Pid:"), field(status, "PPid:")].contains(&pid.into());
    statuses.filter(is_ours).map(|status| field(&status, "VmRSS:")).sum()
}

fn run(mut command: Command, on_start: impl FnOnce(u32)) -> anyhow::Result<Cost> {
    let start = Instant::now();
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().with_context(|| format!("cannot run {command:?}"))?;
    on_start(child.id());
    let mut stdout = Vec::new();
    child.stdout.take().context("stdout is piped")?.read_to_end(&mut stdout)?;
    let used = child.wait4()?;
    Ok(Cost {
        cpu: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
        wall: start.elapsed().as_secs_f64(),
        megabytes: used.rusage.maxrss as f64 / MEGABYTE,
        code: used.status.code(),
        stdout,
    })
}
