//! Attributes and attribute groups.

use std::fmt;

use rustc_hash::FxHashMap;

use super::{GlobalNames, Writer};
use crate::attribute_table::FLOAT_CLASSES;
use crate::{
    Attr, Attrs, Captures, Denormals, Dialect, Feature, MemoryEffects, ModRef, Module, release,
};

#[derive(Default)]
pub(super) struct Groups {
    numbers: FxHashMap<Attrs, u32>,
    /// Each with the line of its first user.
    order: Vec<(Attrs, u32)>,
}

/// As the newest release writes it.
impl fmt::Display for Attr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let module = Module::default();
        let names = GlobalNames::new(&module, Dialect::NEWEST);
        let mut writer = Writer::new(&module, &names, Dialect::NEWEST);
        writer.attribute(self);
        f.write_str(&writer.out)
    }
}

/// The attributes of LLVM 15 that come closest to `effects`, and all that those allow.
pub(crate) fn old_memory_keywords(effects: MemoryEffects) -> ([&'static str; 2], MemoryEffects) {
    let (access, none) = (effects.anywhere(), MemoryEffects::NONE);
    let elsewhere = !(effects.other | effects.errno).is_empty();
    let hidden = !(effects.inaccessible | effects.target[0] | effects.target[1]).is_empty();
    let (place, allowed) = match (!effects.argument.is_empty(), hidden) {
        (true, false) if !elsewhere => ("argmemonly", MemoryEffects { argument: access, ..none }),
        (false, true) if !elsewhere => {
            ("inaccessiblememonly", MemoryEffects { inaccessible: access, ..none })
        }
        (true, true) if !elsewhere => {
            let both = MemoryEffects { argument: access, inaccessible: access, ..none };
            ("inaccessiblemem_or_argmemonly", both)
        }
        _ => ("", MemoryEffects::everywhere(access)),
    };
    ([place, ["readnone", "readonly", "writeonly", ""][usize::from(access.bits())]], allowed)
}

fn access_word(access: ModRef) -> &'static str {
    ["none", "read", "write", "readwrite"][usize::from(access.bits())]
}

fn capture_words(parts: Captures) -> String {
    let strongest = |whole, whole_word, part_word| match parts & whole {
        found if found == whole => Some(whole_word),
        found => (!found.is_empty()).then_some(part_word),
    };
    let address = strongest(Captures::ADDRESS, "address", "address_is_null");
    let provenance = strongest(Captures::PROVENANCE, "provenance", "read_provenance");
    let words: Vec<_> = address.into_iter().chain(provenance).collect();
    if words.is_empty() { "none".into() } else { words.join(", ") }
}

impl Writer<'_> {
    /// Each with a space before it.
    pub(super) fn attributes(&mut self, attrs: &Attrs) {
        for attr in attrs.iter() {
            self.push(" ");
            self.attribute(attr);
        }
    }

    pub(super) fn group_reference(&mut self, attrs: &Attrs) {
        let is_idle = |attr: &Attr| matches!(attr, Attr::Memory(it) if it.within(self.dialect) == MemoryEffects::ANY);
        if !self.dialect.has(Feature::MemoryAttribute) && attrs.iter().any(is_idle) {
            // LLVM 15 says this by saying nothing.
            return self
                .group_reference(&attrs.iter().filter(|attr| !is_idle(attr)).cloned().collect());
        } else if self.is_excerpt || attrs.is_empty() {
            return self.attributes(attrs);
        }
        let Groups { numbers, order } = &mut self.groups;
        let number = *numbers.entry(attrs.clone()).or_insert_with(|| {
            order.push((attrs.clone(), self.line));
            order.len() as u32 - 1
        });
        self.push(" #");
        self.number(number);
    }

    pub(super) fn attribute_groups(&mut self) {
        let groups = std::mem::take(&mut self.groups.order);
        self.section(|writer| {
            for (number, (attrs, line)) in groups.iter().enumerate() {
                writer.line = *line;
                writer.display(format_args!("attributes #{number} = {{"));
                for attr in attrs.iter() {
                    writer.push(" ");
                    match attr {
                        Attr::Other(key, value) if key == "alignstack" => {
                            writer.push_all([key, "=", value])
                        }
                        _ => writer.attribute(attr),
                    }
                }
                writer.push(" }\n");
            }
        });
    }

    fn attribute(&mut self, attr: &Attr) {
        if !matches!(attr, Attr::String(..)) {
            self.require(
                release::attribute(attr.key()),
                format_args!("the attribute `{}`", attr.key()),
            );
        }
        match attr {
            Attr::Flag(keyword) => self.push(keyword),
            Attr::Align(bytes) => {
                self.push("align ");
                self.number(*bytes);
            }
            Attr::String(key, value) if value.is_empty() => self.push_all(["\"", key, "\""]),
            Attr::String(key, value) => self.push_all(["\"", key, "\"=\"", value, "\""]),
            Attr::Captures { returned, other }
                if !self.dialect.has(Feature::CapturesAttribute)
                    && (*returned | *other).is_empty() =>
            {
                self.push("nocapture");
            }
            Attr::Memory(effects) if !self.dialect.has(Feature::MemoryAttribute) => {
                self.old_memory(*effects)
            }
            _ => {
                self.push_all([attr.key(), "("]);
                self.attribute_arguments(attr);
                self.push(")");
            }
        }
    }

    fn attribute_arguments(&mut self, attr: &Attr) {
        match attr {
            Attr::Dereferenceable(bytes) | Attr::DereferenceableOrNull(bytes) => {
                self.number(*bytes)
            }
            Attr::DeadOnReturn(bytes) => {
                self.require(Feature::SizedDeadOnReturn, "`dead_on_return` with a size");
                self.number(*bytes)
            }
            Attr::Denormals { all, float } => {
                let has_all = all == float || *all != Denormals::default();
                let parts = [("", all, has_all), ("float: ", float, all != float)];
                self.list(parts.into_iter().filter(|part| part.2), |writer, (place, modes, _)| {
                    writer.display(format_args!("{place}{}", modes.output));
                    if modes.input != modes.output {
                        writer.display(format_args!("|{}", modes.input));
                    }
                });
            }
            Attr::Range(low, high) => self.display(format_args!(
                "i{} {}, {}",
                low.width(),
                low.to_signed_big(),
                high.to_signed_big()
            )),
            Attr::NoFpClass(mask) => {
                let mut rest = *mask;
                let classes = FLOAT_CLASSES.iter().filter(|&&(_, class)| {
                    let is_included = rest & class == class;
                    rest &= if is_included { !class } else { !0 };
                    is_included
                });
                self.push(&classes.map(|entry| entry.0).collect::<Vec<_>>().join(" "));
            }
            Attr::Captures { returned, other } => {
                let general =
                    (!other.is_empty() || returned == other).then(|| capture_words(*other));
                let special =
                    (returned != other).then(|| format!("ret: {}", capture_words(*returned)));
                let words = general.into_iter().chain(special).collect::<Vec<_>>().join(", ");
                self.require(
                    Feature::CapturesAttribute,
                    format_args!("the attribute `captures({words})`"),
                );
                self.push(&words);
            }
            Attr::Initializes(ranges) => {
                self.list(ranges, |writer, (start, end)| {
                    writer.display(format_args!("({start}, {end})"))
                });
            }
            Attr::Memory(effects) => self.memory(effects.within(self.dialect)),
            Attr::VscaleRange(least, greatest) => self.display(format_args!("{least},{greatest}")),
            Attr::Typed(_, ty) => self.ty(*ty),
            Attr::Other(_, text) => self.push(text),
            Attr::Flag(_) | Attr::Align(_) | Attr::String(..) => {}
        }
    }

    fn memory(&mut self, effects: MemoryEffects) {
        let [first, second] = effects.target;
        let is_joined = first == second && self.dialect.has(Feature::AllTargetMemory);
        let places = [
            ("argmem: ", effects.argument),
            ("inaccessiblemem: ", effects.inaccessible),
            ("errnomem: ", effects.errno),
            (if is_joined { "target_mem: " } else { "target_mem0: " }, first),
            ("target_mem1: ", if is_joined { effects.other } else { second }),
        ];
        let has_default = !effects.other.is_empty() || effects.anywhere().is_empty();
        let special = places.into_iter().filter(|&(_, access)| access != effects.other);
        let all = has_default.then_some(("", effects.other)).into_iter().chain(special);
        self.list(all, |writer, (place, access)| writer.push_all([place, access_word(access)]));
    }

    fn old_memory(&mut self, effects: MemoryEffects) {
        let effects = effects.within(self.dialect);
        let (keywords, allowed) = old_memory_keywords(effects);
        if allowed == effects {
            self.push(keywords.join(" ").trim());
        } else {
            self.require(
                Feature::MemoryAttribute,
                format_args!("the attribute `{}`", Attr::Memory(effects)),
            );
            self.display(Attr::Memory(effects));
        }
    }
}
