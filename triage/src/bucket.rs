//! Which failures are one bug.
//!
//! A [`Key`] depends on one reduced failure alone, and not on what the folder holds or on which
//! optimizer failed, so that folders from any machine merge by id.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use misfold_driver::Pipeline;
use regex_lite::Regex;

use crate::shape::{self, Ingredients};
use crate::text::{digest, first_line, slug};
use crate::{Failure, Symptom};

/// How many of a crash's innermost frames tell it from others.
const KEY_FRAMES: usize = 3;

pub(crate) struct Key {
    /// What the id starts with.
    stem: String,
    text: String,
}

impl Key {
    /// The key of a reduced failure, of which `pass` is at fault.
    pub(crate) fn new(failure: &Failure, pass: &str) -> Key {
        Key::at_sight(failure).unwrap_or_else(|| {
            let detail = signature(&failure.symptom).unwrap_or_else(|| shape::of(failure));
            Key::in_pass(failure, pass, &detail)
        })
    }

    /// The key, where no reduction could change it.
    pub(crate) fn at_sight(failure: &Failure) -> Option<Key> {
        let signature = signature(&failure.symptom);
        match &failure.symptom {
            Symptom::Miscompile(miscompile) => {
                let cause = miscompile.departure.as_ref()?;
                Some(Key { stem: slug(cause), text: format!("departure: {cause}") })
            }
            // Frames name the cause better than a pass, since many passes share its code.
            Symptom::Crash { frames, .. } if !frames.is_empty() => {
                Some(Key { stem: "crash".to_owned(), text: format!("crash: {}", signature?) })
            }
            _ => Some(Key::in_pass(failure, &only_pass(&failure.pipeline)?, &signature?)),
        }
    }

    fn in_pass(failure: &Failure, pass: &str, detail: &str) -> Key {
        Key { stem: slug(pass), text: format!("{} in {pass}: {detail}", failure.kind()) }
    }

    pub(crate) fn id(&self) -> String {
        format!("{}-{}", self.stem, digest(&self.text))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text.trim_end_matches([':', ' ']))
    }
}

/// What stays the same as a failure is reduced. A miscompile has nothing of the kind.
pub(crate) fn signature(symptom: &Symptom) -> Option<String> {
    match symptom {
        Symptom::Miscompile(_) => None,
        Symptom::Crash { message, frames } => {
            let frames = frames.iter().take(KEY_FRAMES).map(|frame| format!(" < {frame}"));
            Some(generalized(message) + &frames.collect::<String>())
        }
        // The instruction that a verifier quotes is only the first victim.
        Symptom::InvalidIr { message } => message.split(": `").next().map(generalized),
        Symptom::Hang { .. } => Some(String::new()),
    }
}

/// A message's first line, without the names, types and numbers that vary from case to case.
pub(crate) fn generalized(message: &str) -> String {
    static PARTICULAR: LazyLock<Regex> = LazyLock::new(|| {
        let name = r#"[%@](?:[-\w$.]+|"[^"]*")"#;
        let ty = r"<(?:vscale x )?\d+ x \w+>|\b(?:i\d+|ptr|half|bfloat|float|double)\b";
        Regex::new(&format!(r"{name}|{ty}|0x[0-9a-fA-F.]+|-?\d+")).expect("the pattern is valid")
    });
    PARTICULAR.replace_all(first_line(message), "_").into_owned()
}

/// The name of the pipeline's pass, if it is one pass and stands for no others.
fn only_pass(pipeline: &str) -> Option<String> {
    let pipeline: Pipeline = pipeline.parse().ok()?;
    match pipeline.names()[..] {
        [name] if !pipeline.is_alias() => Some(name.to_owned()),
        _ => None,
    }
}

/// A name for the unreduced cases that look like this one, and so are likely to be one bug.
///
/// `seen` holds what each known finding's example is made of. A case that has all the ingredients of
/// none of them is probably something else, and so does not queue behind their duplicates.
pub(crate) fn group_of(failure: &Failure, seen: &BTreeMap<String, Ingredients>) -> String {
    let pass = only_pass(&failure.pipeline).unwrap_or_else(|| "pipeline".to_owned());
    let look = match &failure.symptom {
        Symptom::Miscompile(miscompile) if miscompile.departure.is_none() => {
            let ingredients = Ingredients::of(&failure.source);
            let stem = slug(&pass) + "-";
            let mut suspects =
                seen.iter().filter(|(id, _)| id.starts_with(&stem) || pass == "pipeline");
            let is_explained = suspects.any(|(_, needed)| ingredients.include(needed));
            format!("{} {is_explained}", miscompile.mismatch)
        }
        other => signature(other).or(other.departure().map(str::to_owned)).unwrap_or_default(),
    };
    format!("{}-{}", slug(&pass), digest(&format!("{} {look}", failure.kind())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_has_nothing_that_is_particular_to_one_case() {
        let invalid = |message: &str| signature(&Symptom::InvalidIr { message: message.into() });
        let late = invalid("in @f: %v0 does not dominate this use: `ret i8 %v0`");
        assert_eq!(late, invalid("in @f7: %\"a b\" does not dominate this use: `call void @h()`"));
        assert_ne!(late, invalid("in @f: %v0 has the wrong type: `ret i8 %v0`"));
        assert_eq!(generalized("no <4 x i8> at 0x1f for i32 -7\nmore"), "no _ at _ for _ _");
    }
}
