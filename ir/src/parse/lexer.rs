//! Splits text into tokens, on demand and without allocating.

use std::borrow::Cow;

use crate::spelling::{NAME_BYTES, canonical};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a type such as `i32`, or `...`.
    Word,
    Integer,
    /// A decimal with a point, anything after `0x` or `f0x`, or a signed infinity or NaN.
    Float,
    String,
    /// A name before a colon: a block's, or a field's.
    Label,
    Local,
    Global,
    Comdat,
    /// `!name` or `!7`. A `!` before anything else is punctuation.
    Metadata,
    /// `#7` or `#dbg_value`.
    Hash,
    /// `^7`.
    Summary,
    Punctuation(u8),
    /// A string or a comment that the end of the text cuts short.
    Unterminated,
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// Without sigil, quotes or colon.
    pub text: &'a str,
    pub quoted: bool,
    pub start: usize,
    pub line: u32,
}

/// What a name or a number after a sigil refers to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key<'a> {
    Number(u32),
    Name(Cow<'a, str>),
}

impl<'a> Token<'a> {
    pub fn name(&self) -> Cow<'a, str> {
        if self.quoted { canonical(self.text) } else { self.text.into() }
    }

    pub fn key(&self) -> Key<'a> {
        let is_numeric = !self.quoted && self.text.starts_with(|c: char| c.is_ascii_digit());
        let number = if is_numeric { self.text.parse().ok() } else { None };
        number.map_or_else(|| Key::Name(self.name()), Key::Number)
    }
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    /// Just after the last token.
    pub offset: usize,
    line: u32,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Lexer { text, offset: 0, line: 1 }
    }

    fn byte(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    fn end_of(&self, from: usize, belongs: impl Fn(u8) -> bool) -> usize {
        let rest = &self.text.as_bytes()[from..];
        from + rest.iter().position(|&byte| !belongs(byte)).unwrap_or(rest.len())
    }

    fn end_of_name(&self, from: usize) -> usize {
        self.end_of(from, |byte| NAME_BYTES[usize::from(byte)])
    }

    /// Moves past text that may span lines.
    pub fn skip_to(&mut self, end: usize) {
        let skipped = &self.text.as_bytes()[self.offset..end];
        self.line += skipped.iter().filter(|&&byte| byte == b'\n').count() as u32;
        self.offset = end;
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.byte(self.offset) {
                b' ' | b'\t' | b'\r' => self.offset += 1,
                b'\n' => (self.offset, self.line) = (self.offset + 1, self.line + 1),
                b';' => {
                    self.offset = self.end_of(self.offset, |byte| !matches!(byte, b'\n' | b'\r'))
                }
                b'/' if self.byte(self.offset + 1) == b'*' => {
                    let Some(length) = self.text[self.offset + 2..].find("*/") else { return };
                    self.skip_to(self.offset + length + 4);
                }
                _ => return,
            }
        }
    }

    /// Whether the next token starts with this byte.
    pub fn is_before(&self, byte: u8) -> bool {
        let mut ahead = self.clone();
        ahead.skip_blanks();
        ahead.byte(ahead.offset) == byte
    }

    pub fn next(&mut self) -> Token<'a> {
        self.skip_blanks();
        let start = self.offset;
        let mut token = Token { kind: Kind::End, text: "", quoted: false, start, line: self.line };
        (token.kind, token.text) = match self.byte(start) {
            _ if start == self.text.len() => return token,
            byte @ (b',' | b'=' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'*'
            | b'|' | b':') => (Kind::Punctuation(byte), self.take(start, start + 1)),
            b'%' => self.named(Kind::Local, &mut token.quoted),
            b'@' => self.named(Kind::Global, &mut token.quoted),
            b'#' => self.named(Kind::Hash, &mut token.quoted),
            b'^' => self.named(Kind::Summary, &mut token.quoted),
            b'$' if self.byte(self.end_of_name(start)) != b':' => {
                self.named(Kind::Comdat, &mut token.quoted)
            }
            b'!' => {
                let belongs = |byte| NAME_BYTES[usize::from(byte)] || byte == b'\\';
                let name = self.take(start + 1, self.end_of(start + 1, belongs));
                (if name.is_empty() { Kind::Punctuation(b'!') } else { Kind::Metadata }, name)
            }
            b'"' => {
                token.quoted = true;
                let (kind, text) = self.quoted(Kind::String, start + 1);
                let is_label = self.byte(self.offset) == b':';
                self.offset += usize::from(is_label);
                (if is_label { Kind::Label } else { kind }, text)
            }
            b'/' if self.byte(start + 1) == b'*' => {
                (Kind::Unterminated, self.take(start, self.text.len()))
            }
            _ => self.bare(start),
        };
        token
    }

    fn take(&mut self, start: usize, end: usize) -> &'a str {
        self.offset = end;
        &self.text[start..end]
    }

    fn named(&mut self, kind: Kind, quoted: &mut bool) -> (Kind, &'a str) {
        let start = self.offset + 1;
        *quoted = self.byte(start) == b'"';
        if *quoted {
            return self.quoted(kind, start + 1);
        }
        let name = self.take(start, self.end_of_name(start));
        (if name.is_empty() { Kind::Stray } else { kind }, name)
    }

    fn quoted(&mut self, kind: Kind, start: usize) -> (Kind, &'a str) {
        let Some(length) = self.text[start..].find('"') else {
            return (Kind::Unterminated, self.take(start, self.text.len()));
        };
        self.skip_to(start + length + 1);
        (kind, &self.text[start..start + length])
    }

    fn bare(&mut self, start: usize) -> (Kind, &'a str) {
        let in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        let word_end = self.end_of(start, in_word);
        let name_end = self.end_of_name(word_end);
        if self.byte(name_end) == b':' {
            self.offset = name_end + 1;
            return (Kind::Label, &self.text[start..name_end]);
        }
        let (kind, end) = match (self.byte(start), self.byte(start + 1)) {
            (b'0', b'x') if word_end > start + 2 => (Kind::Float, self.end_of_hex_float(word_end)),
            (b'f', b'0') if self.byte(start + 2) == b'x' => (Kind::Float, word_end),
            (b'-' | b'+', b'0') if self.byte(start + 2) == b'x' => {
                (Kind::Float, self.end_of_hex_float(self.end_of(start + 1, in_word)))
            }
            (b'-' | b'+', b'i' | b'n' | b'q' | b's') => {
                let end = self.end_of(start + 1, in_word);
                let payload_end = self.end_of(end, |byte| byte == b'(' || in_word(byte));
                let has_payload = payload_end > end && self.byte(payload_end) == b')';
                (Kind::Float, if has_payload { payload_end + 1 } else { end })
            }
            (b'0'..=b'9', _) | (b'-' | b'+', b'0'..=b'9') => self.number(start),
            (b'.', b'.') if self.byte(start + 2) == b'.' => (Kind::Word, start + 3),
            _ if word_end > start => (Kind::Word, word_end),
            _ => (Kind::Stray, self.text.ceil_char_boundary(name_end.max(start + 1))),
        };
        (kind, self.take(start, end))
    }

    /// Past the fraction and the exponent of one such as C's `0x1.8p-1`, if it has them.
    fn end_of_hex_float(&self, point: usize) -> usize {
        if self.byte(point) != b'.' {
            return point;
        }
        let end = self.end_of(point + 1, |byte| byte.is_ascii_alphanumeric());
        let has_sign = matches!(self.byte(end), b'+' | b'-');
        self.end_of(end + usize::from(has_sign), |byte| byte.is_ascii_digit())
    }

    fn number(&self, start: usize) -> (Kind, usize) {
        let digits = |from| self.end_of(from, |byte| byte.is_ascii_digit());
        let end = digits(start + 1);
        if self.byte(end) != b'.' {
            return (Kind::Integer, end);
        }
        let end = digits(end + 1);
        let power = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
        let has_power = matches!(self.byte(end), b'e' | b'E') && self.byte(power).is_ascii_digit();
        (Kind::Float, if has_power { digits(power) } else { end })
    }
}
