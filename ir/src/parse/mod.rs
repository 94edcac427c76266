//! The parser: one pass of recursive descent over the text of any release.
//!
//! Whatever is mentioned before it is defined gets its id at once, and is filled in later. Old
//! spellings are upgraded as they are read, and each leaves evidence of the text's dialect. Only
//! what is needed to build the model is checked here; the rest is the verifier's job.

mod attributes;
mod body;
mod calls;
mod constants;
mod globals;
mod instructions;
mod lexer;
mod metadata;
mod recovery;
mod types;
mod upgrade;

use std::borrow::Cow;
use std::fmt::{Display, Write};
use std::str::FromStr;

use rustc_hash::FxHashMap;

use self::lexer::{Key, Kind, Lexer, Token};
use crate::release::Evidence;
use crate::{Feature, Module, Name, limits};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct ParseError {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

/// Reads textual IR. The module is not yet [verified](crate::verify).
pub fn parse(text: &[u8]) -> std::result::Result<Module, ParseError> {
    parse_text(text, false)
}

/// The same, but it goes on after what it cannot read.
pub(crate) fn parse_tolerantly(text: &[u8]) -> std::result::Result<Module, ParseError> {
    parse_text(text, true)
}

fn parse_text(text: &[u8], is_tolerant: bool) -> std::result::Result<Module, ParseError> {
    if let Some(message) = why_not_text(text) {
        return Err(ParseError { line: 1, column: 1, message });
    }
    let text = escape_stray_bytes(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text));
    Parser::new(&text, is_tolerant).module().map_err(|error| *error)
}

fn why_not_text(text: &[u8]) -> Option<String> {
    match text {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => {
            Some("this is LLVM bitcode, not text: run `llvm-dis` on it first".into())
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [_, 0, _, 0, ..] | [0, _, 0, _, ..] => {
            Some("this text is UTF-16 or UTF-32, which LLVM does not read: save it as UTF-8".into())
        }
        _ if text.len() as u64 > limits::FILE_BYTES => {
            Some(format!("the text is larger than the limit of {} MiB", limits::FILE_BYTES >> 20))
        }
        _ => None,
    }
}

/// Bytes that are not UTF-8 can only be in comments or between quotes, where `\XX` means the same.
fn escape_stray_bytes(text: &[u8]) -> Cow<'_, str> {
    str::from_utf8(text).map(Cow::Borrowed).unwrap_or_else(|_| {
        let mut escaped = String::with_capacity(text.len());
        for chunk in text.utf8_chunks() {
            escaped.push_str(chunk.valid());
            chunk.invalid().iter().for_each(|byte| _ = write!(escaped, "\\{byte:02X}"));
        }
        escaped.into()
    })
}

type Result<T> = std::result::Result<T, Box<ParseError>>;

/// Things that may be mentioned before they are defined. Each has the offset of its first mention
/// until then.
type Symbols<K, T> = FxHashMap<K, (T, Option<usize>)>;

fn first_undefined<K, T>(symbols: &Symbols<K, T>) -> Option<usize> {
    symbols.values().filter_map(|&(_, mention)| mention).min()
}

struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    token: Token<'a>,
    /// Where the token before this one ended, and its line.
    previous: (usize, u32),
    depth: u32,
    implied_elements: u64,
    evidence: Evidence,
    module: Module,
    types: types::Table<'a>,
    globals: globals::Table<'a>,
    locals: body::Table<'a>,
    attributes: attributes::Table<'a>,
    metadata: metadata::Table,
    is_tolerant: bool,
    unread: recovery::Unread,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, is_tolerant: bool) -> Self {
        let mut lexer = Lexer::new(text);
        Parser {
            text,
            token: lexer.next(),
            lexer,
            previous: (0, 0),
            depth: 0,
            implied_elements: 0,
            evidence: Evidence::NONE,
            module: Module::default(),
            types: types::Table::new(text),
            globals: globals::Table::new(text),
            locals: Default::default(),
            attributes: Default::default(),
            metadata: Default::default(),
            is_tolerant,
            unread: Default::default(),
        }
    }

    fn module(mut self) -> Result<Module> {
        (self.module.spells_out_splats, self.module.keeps_hex_floats) = (true, true);
        while self.token.kind != Kind::End {
            let (first, lexer) = (self.token, self.lexer.clone());
            match self.top_level() {
                Err(error) if self.is_tolerant => self.skip_entry(first, lexer, error)?,
                result => result?,
            }
        }
        self.finish_globals()?;
        self.finish_attributes();
        self.spread_unread_nodes();
        self.finish_metadata()?;
        self.module.dialect = self.evidence.dialect();
        Ok(self.module)
    }

    fn top_level(&mut self) -> Result<()> {
        match (self.token.kind, self.token.text) {
            (Kind::Word, "define" | "declare") => self.function(),
            (Kind::Word, "attributes") => self.attribute_group(),
            (Kind::Word, "target") => self.target(),
            (Kind::Word, "source_filename") => {
                self.advance();
                self.expect(b'=')?;
                self.string().map(|name| self.module.source_filename = Some(name))
            }
            (Kind::Word, "module") => self.module_asm(),
            (Kind::Word, "uselistorder" | "uselistorder_bb") => self.use_list_order(),
            (Kind::Global, _) => self.variable_or_alias(),
            (Kind::Local, _) => self.type_definition(),
            (Kind::Comdat, _) => self.comdat_definition(),
            (Kind::Metadata, _) => self.metadata_definition(),
            (Kind::Summary, _) => self.summary_entry(),
            _ => self.expected("a function, a global, a type or metadata"),
        }
    }

    fn target(&mut self) -> Result<()> {
        self.advance();
        let is_triple = self.eat_word("triple");
        if !is_triple && !self.eat_word("datalayout") {
            return self.expected("`triple` or `datalayout`");
        }
        self.expect(b'=')?;
        let start = self.token.start;
        let text = self.string()?;
        if is_triple {
            self.module.triple = Some(text);
        } else {
            self.module.layout = text.parse().or_else(|error| self.fail_at(start, error))?;
            if self.module.layout.names_null_bits() {
                self.evidence.has(Feature::NullBitsInLayout);
            }
        }
        Ok(())
    }

    fn module_asm(&mut self) -> Result<()> {
        self.advance();
        self.expect_word("asm")?;
        let properties = if self.at(b'(') { self.parenthesized()? } else { Name::default() };
        loop {
            let line = self.string()?;
            self.module.asm.push((properties.clone(), line));
            let goes_on = self.token.kind == Kind::String;
            if goes_on || !properties.is_empty() {
                self.evidence.has(Feature::ModuleAsmProperties);
            }
            if !goes_on {
                return Ok(());
            }
        }
    }

    fn summary_entry(&mut self) -> Result<()> {
        let start = self.advance().start;
        self.expect(b'=')?;
        self.take(Kind::Label, "the kind of summary")?;
        if self.at(b'(') {
            self.parenthesized()?;
        } else {
            self.number::<u64>()?;
        }
        let entry: Vec<_> = self.text_since(start).lines().collect();
        self.module.verbatim.push(entry.join("\n").into());
        Ok(())
    }

    /// The model has no use lists, so their order is dropped.
    fn use_list_order(&mut self) -> Result<()> {
        while !(self.eat(b',') && self.at(b'{') && self.peek().kind == Kind::Integer) {
            if self.advance().kind == Kind::End {
                return self.expected("the indices of `uselistorder`");
            }
        }
        self.advance();
        self.list(b'}', Self::number::<u32>).map(drop)
    }

    fn advance(&mut self) -> Token<'a> {
        self.previous = (self.lexer.offset, self.token.line);
        std::mem::replace(&mut self.token, self.lexer.next())
    }

    /// The token after the current one.
    fn peek(&self) -> Token<'a> {
        self.lexer.clone().next()
    }

    fn text_since(&self, start: usize) -> &'a str {
        &self.text[start..self.previous.0.max(start)]
    }

    fn at(&self, punctuation: u8) -> bool {
        self.token.kind == Kind::Punctuation(punctuation)
    }

    fn eat(&mut self, punctuation: u8) -> bool {
        self.at(punctuation) && (self.advance(), true).1
    }

    fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) {
            return Ok(());
        }
        self.expected(format_args!("`{}`", char::from(punctuation)))
    }

    /// The current token if it is a word, and otherwise the empty string.
    fn word(&self) -> &'a str {
        if self.token.kind == Kind::Word { self.token.text } else { "" }
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word && (self.advance(), true).1
    }

    fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(format_args!("`{word}`")) }
    }

    fn eat_keyword<T: FromStr>(&mut self) -> Option<T> {
        self.word().parse().ok().inspect(|_| _ = self.advance())
    }

    fn keyword<T: FromStr>(&mut self, what: &str) -> Result<T> {
        self.eat_keyword().map_or_else(|| self.expected(what), Ok)
    }

    fn take(&mut self, kind: Kind, what: &str) -> Result<Token<'a>> {
        if self.token.kind == kind { Ok(self.advance()) } else { self.expected(what) }
    }

    fn string(&mut self) -> Result<Name> {
        Ok(Name::new(self.take(Kind::String, "a string")?.name()))
    }

    fn number<T: FromStr>(&mut self) -> Result<T> {
        let token = self.take(Kind::Integer, "a number")?;
        token.text.parse().or_else(|_| self.fail_at(token.start, "this number is out of range"))
    }

    /// `(N)`.
    fn argument<T: FromStr>(&mut self) -> Result<T> {
        self.expect(b'(')?;
        let number = self.number()?;
        self.expect(b')').map(|()| number)
    }

    /// The number after `align`.
    fn alignment(&mut self) -> Result<u64> {
        let start = self.token.start;
        let align: u64 = if self.at(b'(') { self.argument()? } else { self.number()? };
        if !align.is_power_of_two() || align > 1 << 32 {
            return self.fail_at(start, "an alignment must be a power of two, at most 2^32");
        }
        Ok(align)
    }

    /// The text between a pair of parentheses, on one line.
    fn parenthesized(&mut self) -> Result<Name> {
        self.expect(b'(')?;
        let (mut text, mut open) = (String::new(), 0usize);
        while open > 0 || !self.at(b')') {
            if self.token.kind == Kind::End {
                return self.expected("`)`");
            }
            open = open + usize::from(self.at(b'(')) - usize::from(self.at(b')'));
            if !text.is_empty() && self.previous.0 < self.token.start {
                text.push(' ');
            }
            let start = self.advance().start;
            text.push_str(self.text_since(start));
        }
        self.advance();
        Ok(text.into())
    }

    /// Items with commas between them, up to and including `close`.
    fn each(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if self.eat(close) {
                return Ok(());
            } else if !self.eat(b',') {
                return self.expected(format_args!("`,` or `{}`", char::from(close)));
            }
        }
    }

    fn list<T>(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.each(close, |parser| item(parser).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// Every recursion goes through here, so that no text can overflow the stack.
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::NESTING {
            return self.too_deep();
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    fn too_deep<T>(&self) -> Result<T> {
        self.fail(format_args!("this is nested deeper than the limit of {}", limits::NESTING))
    }

    /// The token at `offset`, as a message quotes it.
    fn quote(&self, offset: usize) -> String {
        let mut lexer = Lexer::new(&self.text[offset..]);
        lexer.next();
        let spelt = &self.text[offset..offset + lexer.offset];
        let visible = |c: char| match c {
            ' '..='~' => c.to_string(),
            _ => c.escape_unicode().to_string(),
        };
        let shown: String = spelt.chars().take(80).map(visible).collect();
        format!("`{shown}{}`", if spelt.chars().nth(80).is_some() { "…" } else { "" })
    }

    fn expected<T>(&self, what: impl Display) -> Result<T> {
        let found = match self.token.kind {
            Kind::End => "the end of the text".into(),
            Kind::Unterminated => "a string or a comment that is never closed".into(),
            _ => self.quote(self.token.start),
        };
        // What was taken for an unknown attribute may be an unknown type or constant.
        let unknown = self.attributes.unknown.filter(|&(_, end)| end == self.previous.0);
        let after = unknown.map(|(start, _)| format!(" after {}", self.quote(start)));
        self.fail(format_args!("expected {what}, but found {found}{}", after.unwrap_or_default()))
    }

    fn undefined<T>(&self, mention: usize) -> Result<T> {
        self.fail_at(mention, format_args!("{} is not defined", self.quote(mention)))
    }

    fn redefined<T>(&self, start: usize) -> Result<T> {
        self.fail_at(start, format_args!("{} is defined twice", self.quote(start)))
    }

    fn fail<T>(&self, message: impl Display) -> Result<T> {
        self.fail_at(self.token.start, message)
    }

    fn fail_at<T>(&self, offset: usize, message: impl Display) -> Result<T> {
        Err(self.error_at(offset, &message))
    }

    #[cold]
    fn error_at(&self, offset: usize, message: &dyn Display) -> Box<ParseError> {
        let before = &self.text[..offset];
        // Counted from the token, so that many errors in one text take no quadratic time.
        let (here, lines) = (self.token.start, |text: &str| text.matches('\n').count() as u32);
        let line = self.token.line + lines(&self.text[here..offset.max(here)])
            - lines(&self.text[offset.min(here)..here]);
        let column = before.chars().rev().take_while(|&c| c != '\n').count() as u32 + 1;
        Box::new(ParseError { line, column, message: message.to_string() })
    }
}
