//! Attributes and metadata, gathered into the forms in which they are enforced.

use std::ops::Range;
use std::rc::Rc;

use misfold_ir::{Attachment, Attr, AttrList, Attrs, Captures, Int, MemoryEffects, ModRef, Type};

use crate::layout::{Layout, Layouts};
use crate::stop::Stop;

/// What a value must be.
#[derive(Clone, Debug)]
pub struct Contract {
    pub noundef: bool,
    pub nonnull: bool,
    pub align: u64,
    pub dereferenceable: u64,
    pub dereferenceable_or_null: u64,
    /// The value must be in some range of each list.
    pub ranges: Vec<Vec<(Int, Int)>>,
    pub nofpclass: u32,
}

/// What a callee may do with a pointer that it is given.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    pub access: ModRef,
    pub captures_returned: Captures,
    pub captures_other: Captures,
    pub noalias: bool,
    pub nofree: bool,
    /// How many bytes from the pointer on lose what was written to them, once the call ends.
    pub dead_on_return: u64,
    pub dead_on_unwind: bool,
    pub initializes: Vec<Range<i64>>,
}

/// What a call does or does not do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Promises {
    pub effects: MemoryEffects,
    pub willreturn: bool,
    pub mustprogress: bool,
    pub noreturn: bool,
    pub nofree: bool,
    pub nosync: bool,
    /// `nocreateundeforpoison`
    pub makes_no_poison: bool,
}

#[derive(Debug)]
pub struct Param {
    pub ty: Type,
    pub layout: Rc<Layout>,
    pub contract: Contract,
    pub terms: Rc<Terms>,
    /// The size and the alignment of the callee's own copy.
    pub byval: Option<(u64, u64)>,
    pub returned: bool,
    /// The bytes that the callee may store back as they were.
    pub writable: u64,
}

/// The attributes of a call and of its callee together.
#[derive(Debug)]
pub struct Interface {
    pub params: Vec<Param>,
    pub result: Rc<Layout>,
    pub result_contract: Contract,
    pub result_is_fresh: bool,
    pub promises: Promises,
    /// These two hold a stand-in back. The code of a call or of a definition has its own `nounwind`.
    pub nounwind: bool,
    pub nocallback: bool,
    /// Whether the callee may change the rounding mode.
    pub is_strictfp: bool,
    /// Whether there is nothing to enforce.
    pub is_plain: bool,
}

impl Contract {
    pub const NONE: Contract = Contract {
        noundef: false,
        nonnull: false,
        align: 0,
        dereferenceable: 0,
        dereferenceable_or_null: 0,
        ranges: Vec::new(),
        nofpclass: 0,
    };

    pub fn of<'a>(attrs: impl IntoIterator<Item = &'a Attr>) -> Contract {
        let mut contract = Contract::NONE;
        for attr in attrs {
            contract.add(attr);
        }
        contract
    }

    fn add(&mut self, attr: &Attr) {
        match attr {
            Attr::Flag(keyword) if keyword == "noundef" => self.noundef = true,
            Attr::Flag(keyword) if keyword == "nonnull" => self.nonnull = true,
            Attr::Align(align) => self.align = self.align.max(*align),
            Attr::Dereferenceable(size) => self.dereferenceable = self.dereferenceable.max(*size),
            Attr::DereferenceableOrNull(size) => {
                self.dereferenceable_or_null = self.dereferenceable_or_null.max(*size)
            }
            Attr::Range(low, high) => self.ranges.push(vec![(low.clone(), high.clone())]),
            Attr::NoFpClass(classes) => self.nofpclass |= classes,
            _ => {}
        }
    }

    pub fn with_attachments(mut self, attachments: &[Attachment]) -> Contract {
        for attachment in attachments {
            match attachment {
                Attachment::Range(ranges) => self.ranges.push(ranges.clone()),
                Attachment::NonNull => self.nonnull = true,
                Attachment::NoUndef => self.noundef = true,
                Attachment::Align(align) => self.add(&Attr::Align(*align)),
                Attachment::Dereferenceable(size) => self.add(&Attr::Dereferenceable(*size)),
                Attachment::DereferenceableOrNull(size) => {
                    self.add(&Attr::DereferenceableOrNull(*size))
                }
                Attachment::NoFpClass(classes) => self.nofpclass |= classes,
                Attachment::Other(..) => {}
            }
        }
        self
    }

    /// Whether poison or undef is undefined behaviour.
    pub fn needs_defined(&self) -> bool {
        self.noundef || self.dereferenceable > 0 || self.dereferenceable_or_null > 0
    }

    pub fn is_empty(&self) -> bool {
        !self.needs_defined()
            && !self.nonnull
            && self.align <= 1
            && self.ranges.is_empty()
            && self.nofpclass == 0
    }
}

impl Terms {
    pub const NONE: Terms = Terms {
        access: ModRef::all(),
        captures_returned: Captures::all(),
        captures_other: Captures::all(),
        noalias: false,
        nofree: false,
        dead_on_return: 0,
        dead_on_unwind: false,
        initializes: Vec::new(),
    };

    fn of<'a>(attrs: impl Iterator<Item = &'a Attr>) -> Terms {
        let mut terms = Terms::NONE;
        for attr in attrs {
            match attr {
                Attr::Flag(keyword) => match keyword.as_str() {
                    "readonly" => terms.access &= ModRef::READ,
                    "writeonly" => terms.access &= ModRef::WRITE,
                    "readnone" => terms.access = ModRef::empty(),
                    "noalias" => terms.noalias = true,
                    "nofree" => terms.nofree = true,
                    "dead_on_return" => terms.dead_on_return = u64::MAX,
                    "dead_on_unwind" => terms.dead_on_unwind = true,
                    _ => {}
                },
                Attr::DeadOnReturn(size) => terms.dead_on_return = terms.dead_on_return.max(*size),
                Attr::Captures { returned, other } => {
                    terms.captures_returned &= *returned | *other;
                    terms.captures_other &= *other;
                }
                Attr::Initializes(ranges) => {
                    terms.initializes.extend(ranges.iter().map(|&(low, high)| low..high))
                }
                _ => {}
            }
        }
        terms
    }
}

impl Promises {
    pub const NONE: Promises = Promises {
        effects: MemoryEffects::ANY,
        willreturn: false,
        mustprogress: false,
        noreturn: false,
        nofree: false,
        nosync: false,
        makes_no_poison: false,
    };

    fn with(self, attrs: &Attrs) -> Promises {
        Promises {
            effects: self.effects.intersect(attrs.memory()),
            willreturn: self.willreturn || attrs.has("willreturn"),
            mustprogress: self.mustprogress || attrs.has("mustprogress"),
            noreturn: self.noreturn || attrs.has("noreturn"),
            nofree: self.nofree || attrs.has("nofree"),
            nosync: self.nosync || attrs.has("nosync"),
            makes_no_poison: self.makes_no_poison || attrs.has("nocreateundeforpoison"),
        }
    }
}

impl Param {
    fn new(layouts: &mut Layouts, ty: Type, sets: &[&Attrs]) -> Result<Param, Stop> {
        let attrs = || sets.iter().flat_map(|set| set.iter());
        let mut contract = Contract::of(attrs());
        let mut byval = None;
        for attr in attrs() {
            match attr {
                // Here `align` is the copy's alignment as well as the original's.
                Attr::Typed(keyword, ty) if keyword == "byval" => {
                    let align = if contract.align > 0 {
                        contract.align
                    } else {
                        layouts.data.abi_align(*ty)
                    };
                    byval = Some((layouts.alloc_size(*ty), align));
                }
                Attr::Typed(keyword, ty)
                    if ["sret", "byref", "inalloca", "preallocated"]
                        .contains(&keyword.as_str())
                        && ty.is_sized() =>
                {
                    contract.add(&Attr::Dereferenceable(layouts.data.store_size(*ty)));
                    if keyword == "sret" && contract.align == 0 {
                        contract.align = layouts.data.abi_align(*ty);
                    }
                }
                _ => {}
            }
        }
        let [returned, is_writable] =
            ["returned", "writable"].map(|keyword| sets.iter().any(|set| set.has(keyword)));
        let size = contract.dereferenceable.max(contract.dereferenceable_or_null);
        let writable = if is_writable { size } else { 0 };
        let (layout, terms) = (layouts.of(ty)?, Rc::new(Terms::of(attrs())));
        Ok(Param { ty, layout, contract, terms, byval, returned, writable })
    }

    fn is_plain(&self) -> bool {
        self.contract.is_empty()
            && *self.terms == Terms::NONE
            && self.byval.is_none()
            && !self.returned
    }
}

impl Interface {
    pub fn new(
        layouts: &mut Layouts,
        params: &[Type],
        result: Type,
        lists: &[&AttrList],
        attachments: &[Attachment],
    ) -> Result<Interface, Stop> {
        let param = |(index, &ty)| {
            Param::new(layouts, ty, &lists.iter().map(|list| list.param(index)).collect::<Vec<_>>())
        };
        let params: Vec<Param> = params.iter().enumerate().map(param).collect::<Result<_, _>>()?;
        let result_contract = Contract::of(lists.iter().flat_map(|list| list.result.iter()))
            .with_attachments(attachments);
        let promises =
            lists.iter().fold(Promises::NONE, |promises, list| promises.with(&list.function));
        let has = |keyword| lists.iter().any(|list| list.function.has(keyword));
        Ok(Interface {
            is_plain: promises == Promises::NONE
                && result_contract.is_empty()
                && params.iter().all(Param::is_plain),
            params,
            result: layouts.of(result)?,
            result_contract,
            nounwind: has("nounwind"),
            nocallback: has("nocallback"),
            is_strictfp: has("strictfp"),
            result_is_fresh: lists.iter().any(|list| list.result.has("noalias")),
            promises,
        })
    }

    /// Each parameter with the range that its lanes have among all the arguments' lanes.
    pub fn spans(&self) -> impl Iterator<Item = (&Param, Range<usize>)> {
        self.params.iter().scan(0, |end, param| {
            let start = std::mem::replace(end, *end + param.layout.scalars.len());
            Some((param, start..*end))
        })
    }
}
