//! The functions that coverage feedback keeps, as tests that are named after their text.

use std::path::PathBuf;

use misfold_harness::Flags;

use super::{Store, files};
use crate::Error;
use crate::example::run_line;
use crate::text::digest;

const CORPUS: &str = "corpus";

impl Store {
    pub fn corpus(&self) -> Result<Vec<PathBuf>, Error> {
        let folder = self.root().join(CORPUS);
        Ok(files::names(&folder)?.into_iter().map(|name| folder.join(name)).collect())
    }

    pub fn add_to_corpus(&self, pipeline: &str, flags: &Flags, ir: &str) -> Result<PathBuf, Error> {
        self.keep(&format!("{}\n{ir}", run_line(pipeline, flags)))
    }

    /// Brings in the other folder's corpus. A file that cannot be read is left behind.
    pub(super) fn merge_corpus(&self, other: &Store) -> Result<(), Error> {
        let mut texts = other.corpus()?.into_iter().flat_map(std::fs::read_to_string);
        texts.try_for_each(|text| self.keep(&text).map(drop))
    }

    fn keep(&self, text: &str) -> Result<PathBuf, Error> {
        let path = self.root().join(CORPUS).join(format!("{}.ll", digest(text)));
        // There are thousands, and one that is lost is found again.
        let written = files::create_parent(&path).and_then(|()| files::replace(&path, text, false));
        written.map(|()| path.clone()).map_err(|source| Error::Write { path, source })
    }
}
