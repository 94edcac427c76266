//! Attributes, in the newest release's terms: the parser reads `nocapture` as `captures(none)`
//! and a function's `readonly` as `memory(read)`, and the printer turns them back as needed.

use std::sync::Arc;

use bitflags::bitflags;
use strum::{Display, EnumString};

use crate::{Dialect, Feature, Int, Name, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attr {
    /// An attribute that is one keyword, such as `noundef` or `willreturn`.
    Flag(Name),
    Align(u64),
    Dereferenceable(u64),
    DereferenceableOrNull(u64),
    /// Half-open, and it may wrap.
    Range(Int, Int),
    /// The classes that are ruled out, as in the mask of `llvm.is.fpclass`.
    NoFpClass(u32),
    /// What may be captured through the return value, and what in any other way.
    Captures {
        returned: Captures,
        other: Captures,
    },
    /// Half-open byte ranges.
    Initializes(Vec<(i64, i64)>),
    /// The bytes that it covers. Without a size it is a [`Attr::Flag`].
    DeadOnReturn(u64),
    Memory(MemoryEffects),
    /// `denormal_fpenv`, for `float` and for all other types.
    Denormals {
        all: Denormals,
        float: Denormals,
    },
    /// The least and the greatest `vscale`. A greatest of 0 is no bound.
    VscaleRange(u32, u32),
    /// `byval`, `sret`, `elementtype` and the like.
    Typed(Name, Type),
    /// `"key"="value"`. The value may be empty.
    String(Name, Name),
    /// Any other keyword, with the text between its parentheses.
    Other(Name, Name),
}

impl Attr {
    pub fn flag(keyword: &str) -> Attr {
        Attr::Flag(keyword.into())
    }

    /// The keyword, or a string attribute's key. A set holds one attribute for each.
    pub fn key(&self) -> &str {
        match self {
            Attr::Flag(key) | Attr::Typed(key, _) | Attr::String(key, _) | Attr::Other(key, _) => {
                key
            }
            Attr::Align(_) => "align",
            Attr::Dereferenceable(_) => "dereferenceable",
            Attr::DereferenceableOrNull(_) => "dereferenceable_or_null",
            Attr::Range(..) => "range",
            Attr::NoFpClass(_) => "nofpclass",
            Attr::Captures { .. } => "captures",
            Attr::Initializes(_) => "initializes",
            Attr::DeadOnReturn(_) => "dead_on_return",
            Attr::Memory(_) => "memory",
            Attr::Denormals { .. } => "denormal_fpenv",
            Attr::VscaleRange(..) => "vscale_range",
        }
    }

    /// String attributes are a namespace of their own, and come last.
    fn rank(&self) -> (bool, &str) {
        (matches!(self, Attr::String(..)), self.key())
    }
}

/// What becomes of denormal results, and of denormal operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Denormals {
    pub output: DenormalMode,
    pub input: DenormalMode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum DenormalMode {
    #[default]
    Ieee,
    PreserveSign,
    PositiveZero,
    Dynamic,
}

bitflags! {
    /// The parts of a pointer that may be captured. The larger parts include the smaller.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Captures: u8 {
        const ADDRESS_IS_NULL = 0b0001;
        const ADDRESS = 0b0011;
        const READ_PROVENANCE = 0b0100;
        const PROVENANCE = 0b1100;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct ModRef: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

/// What a function may do to each kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects {
    pub argument: ModRef,
    pub inaccessible: ModRef,
    pub errno: ModRef,
    /// `target_mem0` and `target_mem1`.
    pub target: [ModRef; 2],
    pub other: ModRef,
}

impl MemoryEffects {
    pub const NONE: Self = Self::everywhere(ModRef::empty());
    pub const ANY: Self = Self::everywhere(ModRef::all());

    pub const fn everywhere(access: ModRef) -> Self {
        Self {
            argument: access,
            inaccessible: access,
            errno: access,
            target: [access; 2],
            other: access,
        }
    }

    /// What may be done to some memory or other.
    pub fn anywhere(self) -> ModRef {
        self.argument
            | self.inaccessible
            | self.errno
            | self.target[0]
            | self.target[1]
            | self.other
    }

    /// The same in the terms of `dialect`, which may count `errno` as other memory and the
    /// target's as inaccessible.
    pub fn within(mut self, dialect: Dialect) -> Self {
        if !dialect.has(Feature::ErrnoMemory) {
            self.other |= self.errno;
            self.errno = self.other;
        }
        if !dialect.has(Feature::TargetMemory) {
            self.inaccessible |= (self.target[0] | self.target[1]) - self.other;
            self.target = [self.other; 2];
        }
        self
    }

    pub fn intersect(self, that: Self) -> Self {
        Self {
            argument: self.argument & that.argument,
            inaccessible: self.inaccessible & that.inaccessible,
            errno: self.errno & that.errno,
            target: [0, 1].map(|index| self.target[index] & that.target[index]),
            other: self.other & that.other,
        }
    }
}

/// A set of attributes: sorted, so that equal sets compare equal, and cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attrs(Option<Arc<Vec<Attr>>>);

impl Attrs {
    pub fn iter(&self) -> std::slice::Iter<'_, Attr> {
        self.0.as_ref().map_or([].iter(), |attrs| attrs.iter())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The attribute with this keyword.
    pub fn get(&self, keyword: &str) -> Option<&Attr> {
        self.iter().find(|attr| attr.rank() == (false, keyword))
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.get(keyword).is_some()
    }

    /// The value of the string attribute with this key.
    pub fn string(&self, key: &str) -> Option<&str> {
        self.iter().find_map(|attr| match attr {
            Attr::String(name, value) if name == key => Some(value.as_str()),
            _ => None,
        })
    }

    pub fn memory(&self) -> MemoryEffects {
        match self.get("memory") {
            Some(Attr::Memory(effects)) => *effects,
            _ => MemoryEffects::ANY,
        }
    }

    /// Adds `attr`, in place of any with the same key.
    pub fn insert(&mut self, attr: Attr) {
        let attrs = Arc::make_mut(self.0.get_or_insert_default());
        match attrs.binary_search_by(|other| other.rank().cmp(&attr.rank())) {
            Ok(index) => attrs[index] = attr,
            Err(index) => attrs.insert(index, attr),
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Attr) -> bool) {
        *self = self.iter().filter(|attr| keep(attr)).cloned().collect();
    }
}

impl FromIterator<Attr> for Attrs {
    fn from_iter<I: IntoIterator<Item = Attr>>(attrs: I) -> Self {
        let mut attrs: Vec<_> = attrs.into_iter().collect();
        // Of two with one key, the later stays.
        attrs.reverse();
        attrs.sort_by(|left, right| left.rank().cmp(&right.rank()));
        attrs.dedup_by(|left, right| left.rank() == right.rank());
        Attrs((!attrs.is_empty()).then(|| Arc::new(attrs)))
    }
}

/// All the attributes of a function or of a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrList {
    pub function: Attrs,
    pub result: Attrs,
    /// It may be shorter than the parameter list.
    pub params: Vec<Attrs>,
}

impl AttrList {
    pub fn param(&self, index: usize) -> &Attrs {
        self.params.get(index).unwrap_or(&Attrs(None))
    }

    pub fn param_mut(&mut self, index: usize) -> &mut Attrs {
        if self.params.len() <= index {
            self.params.resize(index + 1, Attrs::default());
        }
        &mut self.params[index]
    }

    pub fn set_param(&mut self, index: usize, attrs: Attrs) {
        if !attrs.is_empty() || index < self.params.len() {
            *self.param_mut(index) = attrs;
        }
    }

    /// For a parameter that is added at `index`.
    pub fn insert_param(&mut self, index: usize, attrs: Attrs) {
        self.param_mut(index);
        self.params.insert(index, attrs);
    }

    /// For a parameter that is removed.
    pub fn remove_param(&mut self, index: usize) {
        if index < self.params.len() {
            self.params.remove(index);
        }
    }

    /// The function's set, the result's, and then each parameter's.
    pub fn sets_mut(&mut self) -> impl Iterator<Item = &mut Attrs> {
        [&mut self.function, &mut self.result].into_iter().chain(&mut self.params)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Attr) -> bool) {
        self.sets_mut().for_each(|attrs| attrs.retain(&mut keep));
    }
}
