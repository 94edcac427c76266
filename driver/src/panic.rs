//! Catches a panic without letting it print.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Once;

use crate::Outcome;

#[derive(Clone, Debug, Default, thiserror::Error)]
#[error("panicked at {file}:{line}: {message}")]
pub struct Panic {
    pub message: String,
    pub file: String,
    pub line: u32,
}

impl From<Panic> for Outcome {
    fn from(panic: Panic) -> Outcome {
        // The file is part of a finding's id, and only a build in our own workspace, which that of
        // the fuzz targets is not, names it from the workspace's root.
        let (file, driver) = (Path::new(&panic.file), Path::new(env!("CARGO_MANIFEST_DIR")));
        let file = driver.parent().and_then(|root| file.strip_prefix(root).ok()).unwrap_or(file);
        let message = format!("panicked: {}", panic.message);
        Outcome::Crash { message, frames: vec![file.display().to_string()] }
    }
}

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: Cell<Option<Panic>> = const { Cell::new(None) };
}

/// After a panic, the caller must not rely on anything that `work` was changing.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(install_hook);
    let was_catching = IS_CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);
    result.map_err(|_| CAUGHT.take().unwrap_or_default())
}

/// Panics that nobody is catching go to the hook that was there before.
fn install_hook() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| match info.location().filter(|_| IS_CATCHING.get()) {
        None => previous(info),
        Some(place) => CAUGHT.set(Some(Panic {
            message: crate::crash::first_line(info.payload_as_str().unwrap_or_default()),
            file: place.file().into(),
            line: place.line(),
        })),
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_comes_back_with_its_message_and_place() {
        let outer: Result<(), _> = catch_panic(|| {
            assert_eq!(catch_panic(|| 1).unwrap(), 1);
            panic!("after {} call", "one")
        });
        let Panic { message, file, .. } = outer.unwrap_err();
        assert_eq!((message.as_str(), file.as_str()), ("after one call", file!()));
    }
}
