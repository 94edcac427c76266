//! Joins one of misfold's targets to libFuzzer or, with the feature `afl`, to AFL++.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{fmt, process};

use arbitrary::{Arbitrary, Unstructured};
use misfold::engine::{Run, Target};

static TARGET: OnceLock<Mutex<Target>> = OnceLock::new();

#[cfg(not(feature = "afl"))]
#[macro_export]
macro_rules! target {
    ($name:literal) => {
        use libfuzzer_sys::{Corpus, fuzz_target};

        fuzz_target!(init: $crate::start($name), |input: $crate::Input<'_>| -> Corpus {
            if input.run() { Corpus::Keep } else { Corpus::Reject }
        });
    };
}

/// `afl::fuzz` is persistent, and forks only after the target has loaded LLVM. Its panic hook is
/// left out, because a panic in a pass is caught and judged.
#[cfg(feature = "afl")]
#[macro_export]
macro_rules! target {
    ($name:literal) => {
        fn main() {
            $crate::start($name);
            afl::fuzz(false, |bytes| _ = $crate::Input(bytes).run());
        }
    };
}

/// Sets the target up, or ends the process if the environment is wrong.
pub fn start(name: &str) {
    let target = Target::from_env(name).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        process::exit(2)
    });
    eprintln!("{}", target.heading());
    _ = TARGET.set(Mutex::new(target));
}

fn target() -> MutexGuard<'static, Target> {
    TARGET.get().expect("the target has started").lock().unwrap_or_else(PoisonError::into_inner)
}

/// An engine's bytes, which print as the IR that they stand for.
pub struct Input<'a>(pub &'a [u8]);

impl Input<'_> {
    /// Says whether the engine should build on this input. It aborts on a bug in the optimizer,
    /// and panics on one in misfold.
    pub fn run(&self) -> bool {
        match target().run(self.0) {
            Run::Fine => true,
            Run::PassedOver => false,
            Run::Failed(report) => {
                eprintln!("\n{report}\n");
                process::abort()
            }
        }
    }
}

impl<'a> Arbitrary<'a> for Input<'a> {
    fn arbitrary(source: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        source.bytes(source.len()).map(Input)
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&target().show(self.0))
    }
}
