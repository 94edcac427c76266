//! What went wrong, as text that can be stored and shown without the modules that it came from.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::{first_line, printable};

/// How many frames of a crash are shown.
const SHOWN_FRAMES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Miscompile,
    Crash,
    InvalidIr,
    Hang,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Symptom {
    Miscompile(Miscompile),
    Crash { message: String, frames: Vec<String> },
    InvalidIr { message: String },
    Hang { seconds: f64 },
}

/// One input on which the optimized function does what the source may not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Miscompile {
    pub function: String,
    pub input: String,
    pub mismatch: String,
    pub expected: String,
    pub actual: String,
    pub origin: Option<Box<Origin>>,
    /// Which of LLVM's accepted departures from LangRef this is, if it is one.
    pub departure: Option<String>,
    /// What the source's run cost, so that a variant which loops for ever is soon given up.
    #[serde(skip)]
    pub cost: Option<u64>,
}

/// The optimized instruction that first went wrong, and how.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub instruction: String,
    pub cause: String,
}

impl Symptom {
    pub fn kind(&self) -> Kind {
        match self {
            Symptom::Miscompile(_) => Kind::Miscompile,
            Symptom::Crash { .. } => Kind::Crash,
            Symptom::InvalidIr { .. } => Kind::InvalidIr,
            Symptom::Hang { .. } => Kind::Hang,
        }
    }

    pub fn miscompile(&self) -> Option<&Miscompile> {
        match self {
            Symptom::Miscompile(miscompile) => Some(miscompile),
            _ => None,
        }
    }

    pub fn departure(&self) -> Option<&str> {
        self.miscompile()?.departure.as_deref()
    }

    /// What is wrong, in one line.
    pub fn headline(&self) -> String {
        let line = match self {
            Symptom::Miscompile(miscompile) => miscompile.mismatch.clone(),
            Symptom::Crash { message, .. } | Symptom::InvalidIr { message } => {
                first_line(message).chars().take(160).collect()
            }
            Symptom::Hang { seconds } => format!("still running after {seconds} seconds"),
        };
        printable(&line)
    }

    /// The whole story as labelled lines, none of which holds a line break.
    pub(crate) fn facts(&self) -> Vec<(&'static str, String)> {
        let mut facts = Vec::new();
        let mut add = |label, text: &str| {
            let lines = text.lines().filter(|line| !line.trim().is_empty());
            facts.extend(lines.map(|line| (label, printable(line))));
        };
        match self {
            Symptom::Miscompile(miscompile) => {
                add("Function", &format!("@{}", miscompile.function));
                add("Input", &miscompile.input);
                add("Expected", &miscompile.expected);
                add("Actual", &miscompile.actual);
                if let Some(Origin { instruction, cause }) = miscompile.origin.as_deref() {
                    add("At fault", &format!("{instruction} ; {cause}"));
                }
                miscompile.departure.iter().for_each(|departure| add("Departure", departure));
            }
            Symptom::Crash { message, frames } => {
                add("Expected", "the optimizer finishes");
                add("Actual", message);
                frames.iter().take(SHOWN_FRAMES).for_each(|frame| add("Frame", frame));
            }
            Symptom::InvalidIr { message } => {
                add("Expected", "valid IR");
                add("Actual", message);
            }
            Symptom::Hang { .. } => {
                add("Expected", "the optimizer finishes");
                add("Actual", &self.headline());
            }
        }
        facts
    }
}

/// The facts, one a line, with their values aligned.
impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (label, value) in self.facts() {
            writeln!(f, "{:<10} {value}", format!("{label}:"))?;
        }
        Ok(())
    }
}
