//! Printing that survives a closed pipe. Once the reader has gone, the rest of the output is
//! dropped, so that `misfold check ... | head` still ends with its verdict.

use std::fmt;
use std::io::{self, Write};

use anyhow::Context;
use indicatif::HumanCount;
use misfold_triage::Tally;
pub(crate) use misfold_triage::counted;
use serde::Serialize;

const MOST_REASONS: usize = 8;

/// Like `print!`, but gives a `Result`.
macro_rules! out {
    ($($format:tt)*) => { $crate::cli::output::print(format_args!($($format)*)) };
}

/// Like `println!`, but gives a `Result`.
macro_rules! outln {
    () => { $crate::cli::out!("\n") };
    ($($format:tt)*) => { $crate::cli::out!("{}\n", format_args!($($format)*)) };
}

/// Like `eprintln!`, but never panics.
macro_rules! note {
    ($($format:tt)*) => {
        _ = std::io::Write::write_fmt(
            &mut std::io::stderr(),
            format_args!("{}\n", format_args!($($format)*)),
        )
    };
}

pub(crate) use {note, out, outln};

pub(crate) fn print(text: fmt::Arguments) -> anyhow::Result<()> {
    // Stdout is line-buffered, and would make one system call for each piece that ends a line.
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.to_string().as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to stdout"),
    }
}

/// A line for people, which goes to stderr if stdout is kept for JSON.
pub(crate) fn aside(json: bool, line: &str) -> anyhow::Result<()> {
    if !json {
        return outln!("{line}");
    }
    note!("{line}");
    Ok(())
}

pub(crate) fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    outln!("{}", serde_json::to_string_pretty(value)?)
}

/// How many functions there were, how many were changed and judged, and why the rest were not.
pub(crate) fn describe_tally(tally: &Tally, verb: &str) -> String {
    let size = match tally.instructions.checked_div(tally.generated) {
        Some(average @ 1..) => format!(", of {} on average", counted(average, "instruction")),
        _ => String::new(),
    };
    let plural = if tally.generated == 1 { "" } else { "s" };
    let mut rows = vec![
        (tally.generated, format!("function{plural} {verb}{size}")),
        (tally.changed, "changed by the optimizer".into()),
        (tally.judged, format!("judged, in {}", counted(tally.executions, "execution"))),
        (tally.failed, "failed".into()),
    ];
    let mut reasons = tally.reasons();
    let rare = reasons.split_off(reasons.len().min(MOST_REASONS));
    rows.extend(reasons.into_iter().map(|(why, &count)| (count, format!("not judged: {why}"))));
    if !rare.is_empty() {
        let why = format!("not judged, for {}", counted(rare.len() as u64, "other reason"));
        rows.push((rare.into_iter().map(|(_, count)| count).sum(), why));
    }
    let width = HumanCount(tally.generated).to_string().len() + 2;
    let line = |(count, text)| format!("{:>width$} {text}\n", HumanCount(count).to_string());
    rows.into_iter().map(line).collect()
}
