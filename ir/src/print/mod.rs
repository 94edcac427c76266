//! The printer. It writes one release's dialect, and names whatever that release cannot say.
//!
//! Struct types, attribute groups and metadata nodes are numbered as the globals mention them, and
//! written afterwards. So nothing is written that nothing refers to.

mod attributes;
mod calls;
mod constants;
mod globals;
mod instructions;
mod metadata;
mod names;
mod types;

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use rustc_hash::FxHashMap;

pub(crate) use self::attributes::old_memory_keywords;
pub(crate) use self::constants::splat_lane;
use self::names::{GlobalNames, Scope};
use crate::{BlockId, Constant, Dialect, Feature, GlobalId, InstId, Module, Releases, Value};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("LLVM {dialect} cannot express {construct}{}", on_line(*line))]
pub struct DialectError {
    pub dialect: Dialect,
    pub construct: String,
    /// Where it is in the text that the module was parsed from, or else 0.
    pub line: u32,
}

fn on_line(line: u32) -> String {
    if line == 0 { String::new() } else { format!(" (line {line})") }
}

/// The module as text that `dialect` reads, with the same meaning.
pub fn print(module: &Module, dialect: Dialect) -> Result<String, DialectError> {
    match write(module, dialect) {
        (text, None) => Ok(text),
        (_, Some(error)) => Err(error),
    }
}

/// In its own dialect. Whatever that lacks is written as newer releases have it.
impl Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&write(self, self.dialect).0)
    }
}

fn write(module: &Module, dialect: Dialect) -> (String, Option<DialectError>) {
    let attempt = |module: &Module| {
        let names = GlobalNames::new(module, dialect);
        let mut writer = Writer::new(module, &names, dialect);
        writer.module();
        (writer.out, writer.error, writer.met_retired_expression)
    };
    let (text, error, met_retired_expression) = attempt(module);
    if !met_retired_expression {
        return (text, error);
    }
    let mut expanded = module.clone();
    expanded.expand_retired_expressions(dialect);
    let (text, error, _) = attempt(&expanded);
    (text, error)
}

/// A place in a function's text where a comment can go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Just after the label.
    Block(BlockId),
    /// Just before the instruction.
    Inst(InstId),
}

/// Parts of a module as text, with the names that the whole would have.
pub struct Printer<'m> {
    module: &'m Module,
    names: GlobalNames,
    scope: Option<Scope<'m>>,
}

impl<'m> Printer<'m> {
    /// For constants and globals.
    pub fn new(module: &'m Module) -> Self {
        Printer { module, names: GlobalNames::new(module, module.dialect), scope: None }
    }

    /// For the parts of one function too.
    pub fn within(module: &'m Module, function: GlobalId) -> Self {
        Printer { scope: Scope::new(module, function), ..Printer::new(module) }
    }

    fn text<'p>(&'p self, write: impl FnOnce(&mut Writer<'p>)) -> String {
        let mut writer = Writer::new(self.module, &self.names, self.module.dialect);
        writer.scope = self.scope.as_ref().map(Cow::Borrowed);
        writer.is_excerpt = true;
        write(&mut writer);
        writer.out
    }

    /// Such as `%3 = add i32 %x, 1`, without metadata.
    pub fn inst(&self, inst: InstId) -> String {
        self.text(|writer| writer.instruction(inst))
    }

    /// Without its type.
    pub fn value(&self, value: Value) -> String {
        self.text(|writer| writer.value(value))
    }

    pub fn block(&self, block: BlockId) -> String {
        self.text(|writer| writer.block(block))
    }

    /// Without its type.
    pub fn constant(&self, constant: &Constant) -> String {
        self.text(|writer| writer.constant(constant))
    }

    pub fn global(&self, global: GlobalId) -> String {
        self.text(|writer| writer.global_name(global))
    }

    /// The whole function without metadata, and with the lines that `comment` gives, which must
    /// bring their own `;`.
    pub fn function_with(&self, mut comment: impl FnMut(Position) -> Option<String>) -> String {
        let function = self.scope.as_ref().map(|scope| scope.function);
        function
            .map_or_else(String::new, |id| self.text(|writer| writer.function(id, &mut comment)))
    }
}

struct Writer<'m> {
    module: &'m Module,
    names: &'m GlobalNames,
    dialect: Dialect,
    out: String,
    scope: Option<Cow<'m, Scope<'m>>>,
    /// The functions whose blocks have had their address taken.
    other_scopes: FxHashMap<GlobalId, Option<Scope<'m>>>,
    /// Whether the text stands alone, and so can refer to no group or node.
    is_excerpt: bool,
    line: u32,
    error: Option<DialectError>,
    met_retired_expression: bool,
    structs: types::Structs,
    groups: attributes::Groups,
    nodes: metadata::Nodes<'m>,
}

impl<'m> Writer<'m> {
    fn new(module: &'m Module, names: &'m GlobalNames, dialect: Dialect) -> Self {
        Writer {
            module,
            names,
            dialect,
            out: String::new(),
            scope: None,
            other_scopes: FxHashMap::default(),
            is_excerpt: false,
            line: 0,
            error: None,
            met_retired_expression: false,
            structs: Default::default(),
            groups: Default::default(),
            nodes: Default::default(),
        }
    }

    fn module(&mut self) {
        self.out.reserve(self.module.instruction_count() * 40);
        self.globals();
        self.debug_declarations();
        self.attribute_groups();
        self.metadata_definitions();
        self.section(|writer| {
            writer.module.verbatim.iter().for_each(|entry| writer.push_all([entry, "\n"]));
        });
        let rest = std::mem::take(&mut self.out);
        self.header();
        self.section(Self::struct_definitions);
        self.push(&rest);
        let blank = self.out.len() - self.out.trim_start().len();
        self.out.drain(..blank);
    }

    fn header(&mut self) {
        let module = self.module;
        let layout = Some(module.layout.text()).filter(|text| !text.is_empty());
        let entries = [
            ("source_filename = ", module.source_filename.as_deref()),
            ("target datalayout = ", layout),
            ("target triple = ", module.triple.as_deref()),
        ];
        for (keyword, text) in entries {
            if let Some(text) = text {
                self.push_all([keyword, "\"", text, "\"\n"]);
            }
        }
        if module.layout.names_null_bits() {
            self.require(Feature::NullBitsInLayout, "a data layout that gives the bits of null");
        }
        for (properties, line) in &module.asm {
            self.push("module asm");
            if !properties.is_empty() {
                self.require(Feature::ModuleAsmProperties, "`module asm` with properties");
                self.push_all(["(", properties, ")"]);
            }
            self.push_all([" \"", line, "\"\n"]);
        }
    }

    /// Sets what `write` writes, if anything, apart by an empty line.
    fn section(&mut self, write: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        self.out.push('\n');
        write(self);
        if self.out.len() == start + 1 {
            self.out.pop();
        }
    }

    /// Notes that the dialect lacks something, which is written all the same.
    #[cold]
    fn reject(&mut self, construct: impl Display) {
        let (dialect, line) = (self.dialect, self.line);
        self.error.get_or_insert_with(|| DialectError {
            dialect,
            construct: construct.to_string(),
            line,
        });
    }

    fn require(&mut self, what: impl Into<Releases>, construct: impl Display) {
        let releases = what.into();
        if self.dialect.0 > releases.until {
            self.reject(format_args!("{construct}, which ends with LLVM {}", releases.until));
        } else if !self.dialect.has(releases) {
            self.reject(format_args!("{construct}, which is new in LLVM {}", releases.since));
        }
    }

    fn push(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn push_all<const N: usize>(&mut self, texts: [&str; N]) {
        texts.into_iter().for_each(|text| self.out.push_str(text));
    }

    fn push_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.out.push_str(text);
        }
    }

    fn display(&mut self, value: impl Display) {
        let _ = write!(self.out, "{value}");
    }

    /// Most of a text is small numbers, for which `fmt` is slow.
    fn number(&mut self, number: impl Into<u64>) {
        let number = number.into();
        if number >= 10 {
            self.number(number / 10);
        }
        self.out.push(char::from(b'0' + (number % 10) as u8));
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.push_if(index > 0, ", ");
            write(self, item);
        }
    }
}
