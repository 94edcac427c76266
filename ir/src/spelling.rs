//! How names and strings are spelt, for the parser and the printer alike.

use std::borrow::Cow;

/// Whether each byte may stand in a name without quotes.
pub(crate) static NAME_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

pub(crate) fn needs_quotes(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_digit())
        || !name.bytes().all(|byte| NAME_BYTES[usize::from(byte)])
}

pub(crate) fn push_name(out: &mut String, name: &str) {
    let quote = if needs_quotes(name) { "\"" } else { "" };
    out.extend([quote, name, quote]);
}

fn is_plain(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\'
}

pub(crate) fn push_escaped(out: &mut String, bytes: &[u8]) {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    let digit = |value: u8| char::from(DIGITS[usize::from(value)]);
    for &byte in bytes {
        match byte {
            b'\\' => out.push_str("\\\\"),
            _ if is_plain(byte) => out.push(byte.into()),
            _ => out.extend(['\\', digit(byte >> 4), digit(byte & 15)]),
        }
    }
}

/// The bytes that the text between quotes stands for. A stray backslash stands for itself.
pub fn unescape(text: &str) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let [first, tail @ ..] = rest {
        let escape = match (first, tail) {
            (b'\\', [b'\\', after @ ..]) => Some((b'\\', after)),
            (b'\\', [high, low, after @ ..]) => {
                digit(*high).zip(digit(*low)).map(|(high, low)| (high << 4 | low, after))
            }
            _ => None,
        };
        let (byte, after) = escape.unwrap_or((*first, tail));
        bytes.push(byte);
        rest = after;
    }
    bytes
}

/// The one spelling that LLVM gives to the text between quotes.
pub(crate) fn canonical(text: &str) -> Cow<'_, str> {
    if text.bytes().all(is_plain) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    push_escaped(&mut escaped, &unescape(text));
    escaped.into()
}
