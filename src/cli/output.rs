//! Printing that survives a closed pipe. Once the reader has gone, the rest of the output is
//! dropped, so that `misfold check ... | head` still ends with its verdict.

use std::fmt;
use std::io::{self, Write};

use anyhow::Context;
use serde::Serialize;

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

pub(crate) fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    outln!("{}", serde_json::to_string_pretty(value)?)
}
