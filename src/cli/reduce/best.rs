//! The best result so far: whole on disk at every moment, and shown as progress.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, ensure};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use misfold_ir::Module;
use misfold_triage::files::{replace, scratch_beside};

use crate::cli::output::counted;
use crate::cli::{note, out};

/// How often progress is printed where it cannot be redrawn.
const LINE_INTERVAL: Duration = Duration::from_secs(2);

pub struct Best {
    label: String,
    /// `None` for stdout or a device, which gets only the final text.
    file: Option<PathBuf>,
    text: Option<String>,
    /// Why the latest text is not on disk.
    failure: Option<io::Error>,
    instructions: (usize, usize),
    bar: ProgressBar,
    is_verbose: bool,
    last_line: Option<Instant>,
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|it| (it.dev(), it.ino()));
    identity(one).is_some() && identity(one) == identity(other)
}

impl Best {
    /// Fails at once if the result could not be written.
    pub fn new(path: &Path, is_verbose: bool) -> anyhow::Result<Best> {
        let label = path.display().to_string();
        ensure!(!path.is_dir(), "cannot write {label}: it is a folder");
        let is_stream = label == "-"
            || label.starts_with("/dev/") && !label.starts_with("/dev/shm/")
            || path.exists() && !path.is_file();
        let file = (!is_stream).then(|| path.canonicalize().unwrap_or(path.into()));
        if let Some(file) = &file {
            scratch_beside(file)
                .map_err(|error| io::Error::from(error.kind()))
                .with_context(|| format!("cannot write {label}"))?;
        }
        let style = ProgressStyle::with_template("{spinner} {elapsed_precise} {prefix}{wide_msg}");
        let bar = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
        let (text, failure, instructions, last_line) = Default::default();
        Ok(Best { label, file, text, failure, instructions, bar, is_verbose, last_line })
    }

    pub fn begin(&mut self, input: &Module) {
        self.instructions.0 = input.instruction_count();
    }

    pub fn progress_bar(&self) -> ProgressBar {
        self.bar.clone()
    }

    /// `text` is what to write of `module`, and `detail` says what led to it.
    pub fn keep(&mut self, text: String, module: &Module, detail: &str) {
        self.failure = self.file.as_ref().and_then(|file| replace(file, &text, false).err());
        self.instructions.1 = module.instruction_count();
        let size = counted(self.instructions.1 as u64, "instruction");
        let status = format!("{size}, {} ({detail})", counted(text.len() as u64, "byte"));
        let is_due = self.last_line.is_none_or(|last| last.elapsed() > LINE_INTERVAL);
        if self.is_verbose || self.bar.is_hidden() && is_due {
            self.bar.suspend(|| note!("  {status}"));
            self.last_line = Some(Instant::now());
        }
        self.bar.set_message(status);
        self.text = Some(text);
    }

    pub fn finish(mut self, is_interrupted: bool) -> anyhow::Result<()> {
        self.bar.finish_and_clear();
        let label = &self.label;
        let Some(text) = &self.text else {
            note!("Nothing was reduced, and {label} is as it was.");
            return Ok(());
        };
        let written = match &self.file {
            Some(_) => self.failure.take().map_or(Ok(()), Err),
            None if label == "-" => out!("{text}").map(Ok)?,
            None => fs::write(label, text),
        };
        written.with_context(|| format!("cannot write {label}"))?;
        let (before, after) = self.instructions;
        let verb = if is_interrupted { "Interrupted after reducing" } else { "Reduced" };
        note!(
            "{verb} {} to {}: {label}",
            counted(before as u64, "instruction"),
            HumanCount(after as u64)
        );
        Ok(())
    }
}

impl Drop for Best {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
