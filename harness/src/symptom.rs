//! What went wrong, which can be stored and shown without the modules that it came from.

use std::fmt;

use misfold_oracle::{Departure, Divergence, Origin};
use serde::{Deserialize, Serialize};

use crate::text::{first_line, generalized, printable};

/// How many frames of a crash are shown.
const SHOWN_FRAMES: usize = 8;
/// How many of a crash's innermost frames tell it from others.
const SIGNATURE_FRAMES: usize = 3;

/// A new kind of failure is a variant here. [`Kind`] has the same variants, without their fields.
#[derive(Clone, Debug, Serialize, Deserialize, strum::EnumDiscriminants)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[strum_discriminants(name(Kind), derive(strum::Display), strum(serialize_all = "kebab-case"))]
pub enum Symptom {
    Miscompile(#[serde(with = "crate::stored")] Box<Divergence>),
    Crash { message: String, frames: Vec<String> },
    InvalidIr { message: String },
    Hang { seconds: f64 },
}

impl Symptom {
    pub fn kind(&self) -> Kind {
        self.into()
    }

    pub fn miscompile(&self) -> Option<&Divergence> {
        if let Symptom::Miscompile(divergence) = self { Some(divergence) } else { None }
    }

    /// Which of LLVM's accepted departures from LangRef this is, if it is one.
    pub fn departure(&self) -> Option<Departure> {
        self.miscompile()?.departure
    }

    /// What stays the same as a failure is reduced. A miscompile has nothing of the kind.
    pub fn signature(&self) -> Option<String> {
        match self {
            Symptom::Miscompile(_) => None,
            Symptom::Crash { message, frames } => {
                let frames =
                    frames.iter().take(SIGNATURE_FRAMES).map(|frame| format!(" < {frame}"));
                Some(generalized(message) + &frames.collect::<String>())
            }
            // The instruction that a verifier quotes is only the first victim.
            Symptom::InvalidIr { message } => message.split(": `").next().map(generalized),
            Symptom::Hang { .. } => Some(String::new()),
        }
    }

    /// Whether both are of one failure. How a miscompile shows may change, so that a wrong store can
    /// become a wrong result.
    pub fn is_same(&self, other: &Symptom) -> bool {
        let marks = |symptom: &Symptom| (symptom.kind(), symptom.departure(), symptom.signature());
        marks(self) == marks(other)
    }

    /// What is wrong, in one line.
    pub fn headline(&self) -> String {
        let line = match self {
            Symptom::Miscompile(miscompile) => miscompile.mismatch.to_string(),
            Symptom::Crash { message, .. } | Symptom::InvalidIr { message } => {
                first_line(message).chars().take(160).collect()
            }
            Symptom::Hang { seconds } => format!("still running after {seconds} seconds"),
        };
        printable(&line)
    }

    /// The whole story as labelled lines, none of which holds a line break.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let mut facts = Vec::new();
        let mut add = |label, text: &str| {
            let lines = text.lines().filter(|line| !line.trim().is_empty());
            facts.extend(lines.map(|line| (label, printable(line))));
        };
        match self {
            Symptom::Miscompile(miscompile) => {
                add("Function", &format!("@{}", miscompile.function));
                add("Input", &miscompile.input.to_string());
                add("Expected", &miscompile.expected);
                add("Actual", &miscompile.actual);
                if let Some(Origin { text, cause, .. }) = &miscompile.origin {
                    add("At fault", &format!("{text} ; {cause}"));
                }
                add("Seen", miscompile.seen.as_deref().unwrap_or_default());
                add("Departure", miscompile.departure.map_or("", Departure::name));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_has_nothing_that_is_particular_to_one_case() {
        let invalid = |message: &str| Symptom::InvalidIr { message: message.into() }.signature();
        let late = invalid("in @f: %v0 does not dominate this use: `ret i8 %v0`");
        assert_eq!(late, invalid("in @f7: %\"a b\" does not dominate this use: `call void @h()`"));
        assert_ne!(late, invalid("in @f: %v0 has the wrong type: `ret i8 %v0`"));
        assert_eq!(generalized("no <4 x i8> at 0x1f for i32 -7\nmore"), "no _ at _ for _ _");
    }
}
