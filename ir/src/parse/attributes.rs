//! Attributes and attribute groups. Groups come last in a text, so they are applied at the end.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::constants::{flag_named, is_constant_word};
use super::globals::{is_convention, is_qualifier};
use super::types::is_type_word;
use super::{Kind, Parser, Result};
use crate::attribute_table::{FLOAT_CLASSES, attr_rule};
use crate::{
    Attr, Attrs, Captures, Denormals, Feature, GlobalId, GlobalKind, InstId, MemoryEffects, ModRef,
};
use crate::{Type, release};

pub(super) type Groups = SmallVec<[u32; 2]>;

#[derive(Default)]
pub(super) struct Table<'a> {
    groups: FxHashMap<u32, Attrs>,
    /// Each global or call that names a group or has attributes of its own.
    pub users: Vec<(GlobalId, Option<InstId>, Groups)>,
    /// Sets that are spelt alike are shared.
    shared: FxHashMap<&'a str, Attrs>,
    pub scratch: Vec<Attr>,
    /// Where the last keyword that no release has starts and ends.
    pub unknown: Option<(usize, usize)>,
}

/// Whether a word that stands where an attribute could is the start of something else.
#[rustfmt::skip]
fn ends_attributes(word: &str) -> bool {
    is_type_word(word) || is_constant_word(word) || precedes_attributes(word) || matches!(
        word,
        "" | "..." | "to" | "addrspace" | "section" | "partition" | "comdat" | "gc" | "prefix"
            | "prologue" | "personality" | "define" | "declare" | "attributes" | "ret" | "br"
            | "call" | "tail" | "musttail" | "notail" | "invoke" | "callbr" | "store" | "load"
            | "unreachable" | "switch" | "indirectbr" | "resume" | "fence" | "atomicrmw"
            | "cmpxchg" | "alloca" | "freeze" | "va_arg" | "catchret" | "cleanupret" | "module"
            | "source_filename" | "uselistorder" | "prefalign"
    )
}

/// Attributes are printed in order of name. If such a word were taken for one, it could come first
/// and be read back as what it really is.
fn precedes_attributes(word: &str) -> bool {
    let is_linkage = word.parse::<crate::Linkage>().is_ok();
    is_linkage || is_qualifier(word) || is_convention(word) || flag_named(word).is_some()
}

/// What an attribute that LLVM 16 folded into `memory` leaves a function free to do.
fn old_memory_attribute(keyword: &str) -> Option<MemoryEffects> {
    let (all, none) = (ModRef::all(), MemoryEffects::NONE);
    Some(match keyword {
        "readnone" => none,
        "readonly" => MemoryEffects::everywhere(ModRef::READ),
        "writeonly" => MemoryEffects::everywhere(ModRef::WRITE),
        "argmemonly" => MemoryEffects { argument: all, ..none },
        "inaccessiblememonly" => MemoryEffects { inaccessible: all, ..none },
        "inaccessiblemem_or_argmemonly" => {
            MemoryEffects { argument: all, inaccessible: all, ..none }
        }
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    fn at_attribute(&self) -> bool {
        match self.token.kind {
            Kind::String => true,
            Kind::Word => {
                let word = self.token.text;
                // An unknown word on a new line is more likely the next instruction.
                attr_rule(word).is_some()
                    || word == "nocapture"
                    || old_memory_attribute(word).is_some()
                    || self.token.line == self.previous.1 && !ends_attributes(word)
            }
            _ => false,
        }
    }

    /// Those of a parameter, an argument or a result.
    pub(super) fn value_attributes(&mut self) -> Result<Attrs> {
        let start = self.token.start;
        while self.at_attribute() {
            let attr = self.attribute()?;
            self.attributes.scratch.push(attr);
        }
        Ok(self.shared_attributes(start))
    }

    fn shared_attributes(&mut self, start: usize) -> Attrs {
        if self.attributes.scratch.is_empty() {
            return Attrs::default();
        }
        let text = self.text_since(start);
        let read = self.attributes.scratch.drain(..);
        self.attributes.shared.entry(text).or_insert_with(|| read.collect()).clone()
    }

    /// Those of a function, a call, a variable or a group. They are in their final form only once
    /// the owner is among the table's `users` and the text has ended.
    pub(super) fn function_attributes(&mut self) -> Result<(Attrs, Groups)> {
        let start = self.token.start;
        let mut groups = Groups::new();
        loop {
            if let Some(group) = self.group_number() {
                groups.push(group);
            } else if self.at_attribute() {
                let attr = self.attribute()?;
                self.attributes.scratch.push(attr);
            } else {
                return Ok((self.shared_attributes(start), groups));
            }
        }
    }

    fn group_number(&mut self) -> Option<u32> {
        let number = (self.token.kind == Kind::Hash).then(|| self.token.text.parse().ok())??;
        self.advance();
        Some(number)
    }

    pub(super) fn attribute_group(&mut self) -> Result<()> {
        self.advance();
        let Some(number) = self.group_number() else {
            return self.expected("a group such as `#0`");
        };
        self.expect(b'=')?;
        self.expect(b'{')?;
        let mut attrs = Vec::new();
        while !self.eat(b'}') {
            if self.token.kind == Kind::Word && ends_attributes(self.word()) {
                return self.expected("an attribute");
            }
            attrs.push(self.attribute()?);
        }
        let group = self.attributes.groups.entry(number).or_default();
        *group = group.iter().cloned().chain(attrs).collect();
        Ok(())
    }

    fn attribute(&mut self) -> Result<Attr> {
        if self.token.kind == Kind::String {
            let key = self.string()?;
            if key.starts_with("denormal-fp-math") {
                self.evidence.predates(Feature::DenormalAttribute);
            }
            return Ok(Attr::String(key, if self.eat(b'=') { self.string()? } else { "".into() }));
        }
        let start = self.token.start;
        let keyword = self.take(Kind::Word, "an attribute")?.text;
        if attr_rule(keyword).is_none() {
            self.attributes.unknown = Some((start, self.previous.0));
        }
        self.evidence.has(release::attribute(keyword));
        Ok(match keyword {
            "align" => {
                self.eat(b'=');
                Attr::Align(self.alignment()?)
            }
            "alignstack" if self.eat(b'=') || self.at(b'(') => {
                Attr::Other(keyword.into(), self.alignment()?.to_string().into())
            }
            "dereferenceable" => Attr::Dereferenceable(self.argument()?),
            "dereferenceable_or_null" => Attr::DereferenceableOrNull(self.argument()?),
            "nocapture" => {
                self.evidence.predates(Feature::CapturesAttribute);
                Attr::Captures { returned: Captures::empty(), other: Captures::empty() }
            }
            _ if !self.at(b'(') => Attr::flag(keyword),
            "byval" | "byref" | "sret" | "inalloca" | "preallocated" | "elementtype" | "range"
            | "nofpclass" | "captures" | "initializes" | "memory" | "vscale_range"
            | "dead_on_return" | "denormal_fpenv" => {
                let open = (self.lexer.clone(), self.token);
                self.advance();
                match self
                    .attribute_arguments(keyword)
                    .and_then(|it| self.expect(b')').map(|()| it))
                {
                    // With arguments of a later release it is as good as unknown, so all is its key.
                    Err(_)
                        if self.is_tolerant
                            && matches!(
                                keyword,
                                "memory" | "captures" | "nofpclass" | "dead_on_return"
                            ) =>
                    {
                        (self.lexer, self.token) = open;
                        Attr::Flag(format!("{keyword}({})", self.parenthesized()?).into())
                    }
                    attr => attr?,
                }
            }
            _ => Attr::Other(keyword.into(), self.parenthesized()?),
        })
    }

    fn attribute_arguments(&mut self, keyword: &str) -> Result<Attr> {
        Ok(match keyword {
            "range" => {
                let Type::Int(width) = self.ty()? else {
                    return self.fail("a range is of integers");
                };
                let low = self.integer(width)?;
                self.expect(b',')?;
                Attr::Range(low, self.integer(width)?)
            }
            "vscale_range" => {
                let least = self.number()?;
                Attr::VscaleRange(least, if self.eat(b',') { self.number()? } else { least })
            }
            "initializes" => {
                let mut ranges = Vec::new();
                while ranges.is_empty() || self.eat(b',') {
                    self.expect(b'(')?;
                    let start = self.number()?;
                    self.expect(b',')?;
                    ranges.push((start, self.number()?));
                    self.expect(b')')?;
                }
                Attr::Initializes(ranges)
            }
            "dead_on_return" => {
                self.evidence.has(Feature::SizedDeadOnReturn);
                Attr::DeadOnReturn(self.number()?)
            }
            "denormal_fpenv" => {
                let has_all = !self.at_location();
                let all = if has_all { self.denormals()? } else { Denormals::default() };
                if has_all && !self.eat(b',') {
                    return Ok(Attr::Denormals { all, float: all });
                } else if self.location() != Some("float") {
                    return self.expected("`float:`");
                }
                Attr::Denormals { all, float: self.denormals()? }
            }
            "nofpclass" => Attr::NoFpClass(self.float_classes()?),
            "captures" => self.captures()?,
            "memory" => Attr::Memory(self.memory_effects()?),
            _ => Attr::Typed(keyword.into(), self.ty()?),
        })
    }

    fn float_classes(&mut self) -> Result<u32> {
        if self.token.kind == Kind::Integer {
            return self.number();
        }
        let mut mask = 0;
        while mask == 0 || !self.at(b')') {
            let Some((_, class)) = FLOAT_CLASSES.iter().find(|entry| entry.0 == self.word()) else {
                return self.expected("a class of floating-point values");
            };
            mask |= class;
            self.advance();
        }
        Ok(mask)
    }

    fn denormals(&mut self) -> Result<Denormals> {
        let output = self.keyword("a denormal mode")?;
        let input = if self.eat(b'|') { self.keyword("a denormal mode")? } else { output };
        Ok(Denormals { output, input })
    }

    /// `name:`, which may have a space before its colon.
    fn at_location(&self) -> bool {
        self.token.kind == Kind::Label || self.peek().kind == Kind::Punctuation(b':')
    }

    fn location(&mut self) -> Option<&'a str> {
        if !self.at_location() {
            return None;
        }
        let name = self.advance().text;
        self.eat(b':');
        Some(name)
    }

    fn captures(&mut self) -> Result<Attr> {
        self.evidence.has(Feature::CapturesAttribute);
        let (mut other, mut returned) = (Captures::empty(), None);
        loop {
            if self.location() == Some("ret") {
                returned = Some(Captures::empty());
            }
            *returned.as_mut().unwrap_or(&mut other) |= match self.word() {
                "none" => Captures::empty(),
                "address_is_null" => Captures::ADDRESS_IS_NULL,
                "address" => Captures::ADDRESS,
                "read_provenance" => Captures::READ_PROVENANCE,
                "provenance" => Captures::PROVENANCE,
                _ => return self.expected("a part of a pointer, or `none`"),
            };
            self.advance();
            if !self.eat(b',') {
                return Ok(Attr::Captures { returned: returned.unwrap_or(other), other });
            }
        }
    }

    fn memory_effects(&mut self) -> Result<MemoryEffects> {
        let mut effects = MemoryEffects::NONE;
        loop {
            let start = self.token.start;
            let location = self.location();
            let access = match self.word() {
                "none" => ModRef::empty(),
                "read" => ModRef::READ,
                "write" => ModRef::WRITE,
                "readwrite" => ModRef::all(),
                _ => return self.expected("`none`, `read`, `write` or `readwrite`"),
            };
            self.advance();
            let (place, feature) = match location {
                None => {
                    effects = MemoryEffects::everywhere(access);
                    (&mut effects.other, Feature::MemoryAttribute)
                }
                Some("argmem") => (&mut effects.argument, Feature::MemoryAttribute),
                Some("inaccessiblemem") => (&mut effects.inaccessible, Feature::MemoryAttribute),
                Some("errnomem") => (&mut effects.errno, Feature::ErrnoMemory),
                Some("target_mem0") => (&mut effects.target[0], Feature::TargetMemory),
                Some("target_mem1") => (&mut effects.target[1], Feature::TargetMemory),
                Some("target_mem") => {
                    effects.target[0] = access;
                    (&mut effects.target[1], Feature::AllTargetMemory)
                }
                Some(name) => {
                    return self.fail_at(start, format_args!("`{name}` is no kind of memory"));
                }
            };
            *place = access;
            self.evidence.has(feature);
            if location == Some("target_mem1") && effects.target[0] == access {
                self.evidence.predates(Feature::AllTargetMemory);
            }
            if !self.eat(b',') {
                return Ok(effects);
            }
        }
    }

    /// As in LLVM, a group that is never defined is empty.
    pub(super) fn finish_attributes(&mut self) {
        let mut merged = FxHashMap::<(Attrs, Groups), (Attrs, Option<u64>)>::default();
        for (global, call, groups) in std::mem::take(&mut self.attributes.users) {
            let global = &mut self.module[global];
            if let Some(error) = groups.iter().find_map(|group| self.unread.groups.get(group)) {
                global.give_up(error.clone());
            }
            let attrs = match (&mut global.kind, call) {
                _ if global.unread.is_some() => None,
                (GlobalKind::Variable(variable), _) => Some(&mut variable.attrs),
                (GlobalKind::Function(function), None) => Some(&mut function.attrs.function),
                (GlobalKind::Function(function), Some(inst)) => {
                    let call = function.body.as_mut().and_then(|body| body[inst].call_mut());
                    call.map(|call| &mut call.attrs.function)
                }
                _ => None,
            };
            let Some(attrs) = attrs else { continue };
            let entry = merged.entry((std::mem::take(attrs), groups));
            let (whole, align) = entry.or_insert_with_key(|(own, groups)| {
                let named = groups.iter().filter_map(|group| self.attributes.groups.get(group));
                merge(named.chain([own]).flat_map(Attrs::iter), &mut self.evidence)
            });
            *attrs = whole.clone();
            if call.is_none() {
                global.align = global.align.or(*align);
            }
        }
    }
}

/// One set in the model's terms, and the alignment, which a function has apart from its attributes.
fn merge<'s>(
    attrs: impl Iterator<Item = &'s Attr>,
    evidence: &mut release::Evidence,
) -> (Attrs, Option<u64>) {
    let (mut kept, mut align, mut old_memory) = (Vec::new(), None, None);
    for attr in attrs {
        match (attr, old_memory_attribute(attr.key())) {
            (Attr::Flag(_), Some(effects)) => {
                old_memory = Some(effects.intersect(old_memory.unwrap_or(MemoryEffects::ANY)));
                evidence.predates(Feature::MemoryAttribute);
            }
            (Attr::Align(bytes), _) => align = Some(*bytes),
            _ => kept.push(attr.clone()),
        }
    }
    (kept.into_iter().chain(old_memory.map(Attr::Memory)).collect(), align)
}
