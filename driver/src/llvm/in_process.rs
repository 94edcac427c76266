//! A libLLVM in the calling process, where a fuzzing engine can see what it does.
//!
//! Nothing guards it: a crash or a fatal error ends the process, and a hang does not return.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::io::{self, Write};
use std::time::Duration;

use super::Library;
use super::api::Llvm;
use super::client::text;
use crate::optimizer::Backend;
use crate::{Error, Outcome, Pipeline, crash};

pub(crate) struct InProcess(Llvm);

impl InProcess {
    pub fn load(library: &Library) -> Result<InProcess, Error> {
        let llvm = Llvm::load(&library.path, false, "", "", abort_on_fatal_error);
        llvm.map(InProcess).map_err(|error| Error::cannot_run(&library.name, error))
    }
}

impl Backend for InProcess {
    fn optimize(&mut self, ir: &str, pipeline: &Pipeline, _: Duration) -> Result<Outcome, Error> {
        let rejected = |why: Vec<u8>| Error::Rejected(text(&why).trim_end().into());
        let module = self.0.parse(ir.as_bytes()).map_err(rejected)?;
        module.verify().map_err(rejected)?;
        let ran = self.0.run_passes(&module, pipeline.to_string().as_bytes());
        ran.map_err(|why| Error::pipeline(pipeline, text(&why)))?;
        Ok(match (module.verify(), text(&module.print())) {
            (Ok(()), output) => Outcome::Optimized(output),
            (Err(why), output) => {
                Outcome::Invalid { message: crash::first_line(&text(&why)), output: Some(output) }
            }
        })
    }

    fn accepts(&mut self, pipeline: &Pipeline) -> Result<(), Error> {
        self.optimize("", pipeline, Duration::MAX).map(drop)
    }

    fn data_layout(&mut self, triple: &str) -> Result<Option<String>, Error> {
        Ok(self.0.data_layout(triple.as_bytes()).as_deref().map(text))
    }

    fn expand_alias(&mut self, _alias: &Pipeline) -> Result<Option<Vec<Pipeline>>, Error> {
        Ok(None)
    }
}

/// LLVM would exit, and AFL++ takes only a signal for a crash.
extern "C" fn abort_on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    _ = writeln!(io::stderr(), "LLVM ERROR: {reason}");
    std::process::abort()
}
