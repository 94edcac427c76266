//! Reading what an optimizer printed. Text that a verifier has accepted and misfold cannot read is
//! misfold's gap: it costs the functions that reach it, and is never a finding.

use std::sync::Arc;

use misfold_driver::Spec;
use misfold_ir::{Module, ParseError};

use crate::text::{clipped, first_line, without_names};
use crate::{Symptom, Unjudged};

/// How much of an invalid output is kept.
const MOST_INVALID_BYTES: usize = 1 << 20;

/// What came back from the optimizer.
pub enum Output {
    Optimized(Box<Optimized>),
    Unreadable(ParseError, Arc<str>),
    Broken(Symptom, Option<Arc<str>>),
}

pub struct Optimized {
    pub module: Module,
    pub(crate) text: Arc<str>,
}

impl Output {
    pub(crate) fn read(spec: &Spec, text: String) -> Output {
        let read = if spec.verifies_output() {
            // Verifying it again can wait until it is accused, unless its rules may have changed.
            let whole = spec.dialect().is_known().then(|| misfold_ir::parse(text.as_bytes()).ok());
            whole.flatten().map_or_else(|| misfold_ir::read_tolerantly(text.as_bytes()), Ok)
        } else {
            match misfold_ir::parse(text.as_bytes()) {
                Err(error) => return Output::invalid(error.message, Some(text)),
                Ok(module) if let Err(error) = misfold_ir::verify(&module) => {
                    return Output::invalid(error.message, Some(text));
                }
                module => module,
            }
        };
        match read {
            Ok(module) => Output::Optimized(Box::new(Optimized { module, text: text.into() })),
            Err(error) => Output::Unreadable(error, text.into()),
        }
    }

    pub(crate) fn invalid(message: String, text: Option<String>) -> Output {
        let kept = text.map(|text| text[..text.floor_char_boundary(MOST_INVALID_BYTES)].into());
        Output::Broken(Symptom::InvalidIr { message }, kept)
    }

    /// The first thing that could not be read, with all the text.
    pub(crate) fn unread(&self) -> Option<(ParseError, Arc<str>)> {
        match self {
            Output::Optimized(it) => Some((it.module.first_unread()?.clone(), it.text.clone())),
            Output::Unreadable(error, text) => Some((error.clone(), text.clone())),
            Output::Broken(..) => None,
        }
    }
}

impl Optimized {
    /// Why `function` cannot be judged, as far as reading has shown.
    pub(crate) fn unread_from(&self, function: &str) -> Option<Unjudged> {
        unread_from(&self.module, function)
    }

    /// The same once it is verified.
    pub(crate) fn unverified_from(&self, function: &str) -> Option<Unjudged> {
        misfold_ir::verify(&self.module).err()?;
        match misfold_ir::read_tolerantly(self.text.as_bytes()) {
            Ok(module) => unread_from(&module, function),
            Err(error) => Some(Unjudged::from(&error)),
        }
    }
}

fn unread_from(module: &Module, function: &str) -> Option<Unjudged> {
    match module.find(function) {
        Some(function) => module.unread_from(function).map(Unjudged::from),
        // Its very name may have been lost.
        None => module.first_unread().map(Unjudged::from),
    }
}

impl From<&ParseError> for Unjudged {
    fn from(error: &ParseError) -> Unjudged {
        Unjudged::Unreadable(without_names(&clipped(first_line(&error.message))))
    }
}
