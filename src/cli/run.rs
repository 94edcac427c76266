//! `misfold run`: runs one function in the reference interpreter.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use misfold_ir::Dialect;
use misfold_oracle::{End, Origin, RunError, RunOptions};
use serde::Serialize;

use super::{Exit, outln, parse_dialect, print_json};

#[derive(clap::Args)]
pub struct Args {
    /// A .ll file
    file: PathBuf,
    /// The function to run
    #[arg(long, value_name = "NAME", default_value = "main")]
    function: String,
    /// The next argument, such as 7, -0.0, poison, null or '<1, 2>'; for main, the next word of argv
    #[arg(long = "arg", value_name = "V", allow_hyphen_values = true)]
    args: Vec<String>,
    /// The most instructions to execute
    #[arg(long, value_name = "N", default_value_t = 1_000_000_000)]
    fuel: u64,
    /// Print each instruction as it runs, with its result
    #[arg(long)]
    trace: bool,
    /// The LLVM release whose rules apply [default: the one that the file is written for]
    #[arg(long, value_name = "N", value_parser = parse_dialect)]
    dialect: Option<Dialect>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    /// `returned`, `exited`, `undefined`, `unsupported`, `out-of-fuel` or `endless`.
    end: &'static str,
    message: String,
    /// What the program printed, and the trace.
    output: String,
}

/// Passes output on, and remembers whether its last line is still open.
struct Lines<W> {
    inner: W,
    is_open: bool,
}

impl<W: Write> Write for Lines<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.is_open = bytes[..written].last().map_or(self.is_open, |&last| last != b'\n');
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let module = misfold_ir::read(&args.file)?;
    let name = args.function.trim_start_matches('@');
    let function = module.find(name).filter(|&id| module[id].body().is_some());
    let function = function.with_context(|| {
        format!("{} does not define @{name}; name a function with --function", args.file.display())
    })?;
    let options = RunOptions {
        dialect: args.dialect.unwrap_or(module.dialect),
        args: args.args,
        fuel: args.fuel,
        trace: args.trace,
    };

    let (mut captured, mut stdout) =
        (Vec::new(), Lines { inner: io::BufWriter::new(io::stdout()), is_open: false });
    let out: &mut dyn Write = if args.json { &mut captured } else { &mut stdout };
    let end = match misfold_oracle::run(&module, function, &options, out)
        .and_then(|end| Ok(out.flush().map(|()| end)?))
    {
        Err(RunError::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return Ok(Exit::Inconclusive);
        }
        end => end.with_context(|| format!("cannot run @{name}"))?,
    };
    let (exit, end, message) = conclude(end, &args.file, args.fuel);
    if args.json {
        print_json(&Report { end, message, output: String::from_utf8_lossy(&captured).into() })?;
    } else {
        outln!("{}{message}", if stdout.is_open { "\n" } else { "" })?;
    }
    Ok(exit)
}

fn conclude(end: End, file: &Path, fuel: u64) -> (Exit, &'static str, String) {
    match end {
        End::Returned(value) => (Exit::Done, "returned", format!("returned {value}")),
        End::Exited(status) => (Exit::Done, "exited", format!("exited with status {status}")),
        End::Undefined { what, at, poison } => {
            let places: String =
                [poison, at].iter().flatten().map(|origin| pointed_at(file, origin)).collect();
            (Exit::Bug, "undefined", format!("{places}undefined behaviour: {what}"))
        }
        End::Unsupported(what) => {
            (Exit::Inconclusive, "unsupported", format!("not modelled: {what}"))
        }
        End::OutOfFuel => (
            Exit::Inconclusive,
            "out-of-fuel",
            format!("out of fuel after {fuel} instructions; --fuel gives more"),
        ),
        End::Endless => (Exit::Inconclusive, "endless", "it loops for ever".into()),
    }
}

/// An instruction under its place in the file, as a compiler would show it.
pub(super) fn pointed_at(file: &Path, origin: &Origin) -> String {
    let text = origin.text.lines().next().unwrap_or_default();
    format!(
        "{}:{}: {}\n    {text}\n    {}\n",
        file.display(),
        origin.line,
        origin.cause,
        "^".repeat(text.len())
    )
}
