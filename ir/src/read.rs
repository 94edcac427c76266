//! From a file to a verified module, with errors that say where.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use crate::{Module, ParseError, VerifyError, limits, parse, verify};

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read {file}: {cause}")]
    Io { file: String, cause: io::Error },
    #[error("{file} is larger than the limit of {} MiB", limits::FILE_BYTES >> 20)]
    TooLarge { file: String },
    /// The text does not parse, or the module does not verify.
    #[error("{file}:{error}")]
    Invalid { file: String, error: ParseError },
}

/// Reads, parses and verifies a file.
pub fn read(path: &Path) -> Result<Module, ReadError> {
    parse_and_verify(&read_text(path)?, &path.display().to_string())
}

/// The same for a stream, which messages call `label`.
pub fn read_from(input: impl Read, label: &str) -> Result<Module, ReadError> {
    parse_and_verify(&read_bounded(input, 0, label)?, label)
}

/// The bytes of a file that is within the size limit.
pub fn read_text(path: &Path) -> Result<Vec<u8>, ReadError> {
    let label = path.display().to_string();
    let opened = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file)));
    let (size, file) = opened.map_err(|cause| ReadError::Io { file: label.clone(), cause })?;
    read_bounded(file, size, &label)
}

fn read_bounded(input: impl Read, expected: u64, label: &str) -> Result<Vec<u8>, ReadError> {
    let within_limit = |size| match size <= limits::FILE_BYTES {
        true => Ok(size as usize),
        false => Err(ReadError::TooLarge { file: label.into() }),
    };
    let mut text = Vec::with_capacity(within_limit(expected)?);
    let size = input.take(limits::FILE_BYTES + 1).read_to_end(&mut text);
    within_limit(size.map_err(|cause| ReadError::Io { file: label.into(), cause })? as u64)?;
    Ok(text)
}

/// Parses and verifies a text, which messages call `label`.
pub fn parse_and_verify(text: &[u8], label: &str) -> Result<Module, ReadError> {
    let invalid = |error| ReadError::Invalid { file: label.into(), error };
    let module = parse(text).map_err(invalid)?;
    verify(&module).map_err(|error| invalid(located(error, text)))?;
    Ok(module)
}

/// Parses and verifies what an optimizer printed, which may be newer than misfold. A global that
/// cannot be read keeps only its name and [the reason](crate::Global::unread), so ask
/// [`Module::unread_from`] before using a function. It fails only if no function can be trusted.
pub fn read_tolerantly(text: &[u8]) -> Result<Module, ParseError> {
    let mut module = parse::parse_tolerantly(text)?;
    let is_whole = |&id: &_| module.unread_from(id).is_none();
    let whole: Vec<_> = module.globals().iter().copied().filter(is_whole).collect();
    let faults: Vec<_> = verify::faults(&module, &whole).collect();
    for (id, error) in faults {
        let error = Arc::new(located(error, text));
        module.first_unread.get_or_insert_with(|| error.clone());
        module[id].give_up(error);
    }
    Ok(module)
}

fn located(error: VerifyError, text: &[u8]) -> ParseError {
    let line = error.line.max(1);
    let content = text.split(|&byte| byte == b'\n').nth(line as usize - 1).unwrap_or_default();
    let indent = content.len() - content.trim_ascii_start().len();
    ParseError { line, column: indent as u32 + 1, message: error.message }
}
