//! Reading and writing whole files. A file appears by rename, so nobody ever sees part of one.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;

/// How unfinished files are named. A kill may leave one behind.
pub(super) const SCRATCH_PREFIX: &str = ".tmp";

/// Replaces a file, and keeps its permissions. Unless it is synced, a power cut may leave it empty.
pub fn replace(path: &Path, text: &str, sync: bool) -> io::Result<()> {
    let mut file = scratch_beside(path)?;
    file.write_all(text.as_bytes())?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    if sync {
        file.as_file().sync_all()?;
    }
    file.persist(path).map(drop).map_err(|error| error.error)
}

/// Unlike tempfile's own, this file gets the permissions that the user's umask asks for.
pub fn scratch_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new(""));
    tempfile::Builder::new()
        .prefix(SCRATCH_PREFIX)
        .make_in(folder, |path| fs::File::create_new(path))
}

/// Writes a file, and its folder if need be, so that it is whole on disk or not there at all.
pub(crate) fn write(path: &Path, text: &str) -> Result<(), Error> {
    let written = create_parent(path).and_then(|()| replace(path, text, true));
    written.map_err(|source| Error::Write { path: path.to_owned(), source })
}

pub(super) fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Like [`write`], but leaves the file alone if it already holds `text`.
pub(super) fn update(path: &Path, text: &str) -> Result<(), Error> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) { Ok(()) } else { write(path, text) }
}

pub(super) fn write_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    let text = serde_json::to_string_pretty(value).expect("stored types have string keys");
    update(path, &(text + "\n"))
}

/// `None` if there is no such file.
pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Error> {
    let Some(bytes) = unless_missing(path, fs::read(path))? else { return Ok(None) };
    serde_json::from_slice(&bytes)
        .map(Some)
        .map_err(|reason| Error::Damaged { path: path.into(), reason })
}

/// The names in a folder, in order and without hidden ones. A missing folder has none.
pub(super) fn names(folder: &Path) -> Result<Vec<String>, Error> {
    let entries = unless_missing(folder, fs::read_dir(folder))?.into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort();
    Ok(names)
}

/// Says whether the file was there. Of two processes that remove one file, only one is told so.
pub(super) fn remove(path: &Path) -> Result<bool, Error> {
    match fs::remove_file(path) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(source) => Err(Error::Write { path: path.to_owned(), source }),
    }
}

fn unless_missing<T>(path: &Path, result: io::Result<T>) -> Result<Option<T>, Error> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(source) => Err(Error::Read { path: path.to_owned(), source }),
    }
}
