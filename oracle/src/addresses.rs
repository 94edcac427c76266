//! The objects that exist before a run, numbered and placed alike for the source and the target.
//!
//! From the bottom, the address space holds the objects that inputs point to, the globals, the
//! stack and the heap. Gaps lie between objects, so one's end is never another's start.

use std::ops::Range;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use misfold_ir::{Global, GlobalId, GlobalKind, Module, Name};
use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use crate::arithmetic::WideTable;
use crate::input::{COMMON_OBJECTS, COMMON_SIZE, HUGE_OBJECTS, OWN_OBJECTS, Place};
use crate::memory::{Fill, Kind, Memory, Object, ObjectId, barely_aligned};
use crate::native::{INPUT_ORIGIN, INPUT_STRIDE, MachineCode};
use crate::rules::Side;

const FIRST_INPUT: u32 = ObjectId::ZERO.0 + 1;
const FIRST_GLOBAL: u32 = FIRST_INPUT + COMMON_OBJECTS + HUGE_OBJECTS + OWN_OBJECTS;

struct Entry {
    /// Its name, without the characters that would confuse the text of an input.
    label: Name,
    ids: [Option<GlobalId>; 2],
    base: u64,
}

pub struct AddressMap<'m> {
    modules: [&'m Module; 2],
    entries: Vec<Entry>,
    by_global: [SecondaryMap<GlobalId, ObjectId>; 2],
    by_label: FxHashMap<Name, ObjectId>,
    /// The distance between the objects that inputs point to.
    pub stride: u64,
    /// Where the first of them lies.
    origin: u64,
    stack: Range<u64>,
    heap: Range<u64>,
    pub wide: Rc<WideTable>,
}

impl<'m> AddressMap<'m> {
    pub fn new(source: &'m Module, target: &'m Module) -> Self {
        let bits = narrowest_pointer(source).clamp(8, 64);
        let mut addresses = AddressMap {
            modules: [source, target],
            entries: Vec::new(),
            by_global: Default::default(),
            by_label: FxHashMap::default(),
            stride: 1 << (bits * 5 / 8),
            origin: 1 << (bits * 5 / 8),
            stack: 0..0,
            heap: 0..0,
            wide: Rc::default(),
        };
        addresses.enter_globals(Side::Source);
        addresses.enter_globals(Side::Target);
        let free = addresses.place_globals();
        let end = if bits > 16 { 1 << (bits - 1) } else { 1 << bits };
        let middle = free.midpoint(end).max(free);
        (addresses.stack, addresses.heap) = (free..middle, middle..end);
        addresses
    }

    /// With the inputs and the visible globals where `code` has them.
    pub fn for_machine_code(module: &'m Module, code: &dyn MachineCode) -> Self {
        let mut addresses = AddressMap::new(module, module);
        (addresses.origin, addresses.stride) = (INPUT_ORIGIN, INPUT_STRIDE);
        for entry in &mut addresses.entries {
            entry.base = entry.ids[0].and_then(|id| code.address_of(id)).unwrap_or(entry.base);
        }
        addresses
    }

    fn enter_globals(&mut self, side: Side) {
        let module = self.module(side);
        let mut unnamed = 0..;
        for &id in module.globals() {
            let label = match module[id].name().as_str() {
                "" => format_smolstr!("{}", unnamed.next().unwrap_or(0)),
                name => label_of(name),
            };
            let next = ObjectId(FIRST_GLOBAL + self.entries.len() as u32);
            let mut object = *self.by_label.entry(label.clone()).or_insert(next);
            // A pass may drop an unused declaration, and give its name to something of its own.
            let namesake = self.global_of(Side::Source, object).filter(|_| side == Side::Target);
            if module[id].linkage.is_local()
                && namesake.is_some_and(|other| self.module(Side::Source)[other].is_declaration())
            {
                object = next;
            }
            if object == next {
                self.entries.push(Entry { label, ids: [None; 2], base: 0 });
            }
            self.entries[(object.0 - FIRST_GLOBAL) as usize].ids[side as usize] = Some(id);
            self.by_global[side as usize][id] = object;
        }
    }

    /// Gives each global an address that suits both its definitions, and says where they end.
    fn place_globals(&mut self) -> u64 {
        let mut free = u64::from(FIRST_GLOBAL) * self.stride;
        for entry in &mut self.entries {
            let defined = self
                .modules
                .iter()
                .zip(entry.ids)
                .filter_map(|(module, id)| Some(extent(module, id?)));
            let (size, align) =
                defined.fold((0, 1), |most, (size, align)| (size.max(most.0), align.max(most.1)));
            entry.base = barely_aligned(free, align);
            free = entry.base.saturating_add(size).saturating_add(1);
        }
        free
    }

    pub fn module(&self, side: Side) -> &'m Module {
        self.modules[side as usize]
    }

    pub fn object_of(&self, side: Side, global: GlobalId) -> ObjectId {
        self.by_global[side as usize][global]
    }

    fn entry(&self, object: ObjectId) -> Option<&Entry> {
        self.entries.get(object.0.checked_sub(FIRST_GLOBAL)? as usize)
    }

    pub fn global_of(&self, side: Side, object: ObjectId) -> Option<GlobalId> {
        self.entry(object)?.ids[side as usize]
    }

    /// The definition that holds on `side`: its own, or the other side's if it has none.
    pub fn definition(&self, side: Side, object: ObjectId) -> Option<(Side, &'m Global)> {
        let on = |side| Some((side, &self.module(side)[self.global_of(side, object)?]));
        on(side).or_else(|| on(Side::Source)).or_else(|| on(Side::Target))
    }

    pub fn object_at(&self, place: &Place) -> Option<ObjectId> {
        let input = |first, count, index: u32| {
            (index < count).then_some(ObjectId(FIRST_INPUT + first + index))
        };
        match place {
            Place::Null => Some(ObjectId::ZERO),
            Place::Common(index) => input(0, COMMON_OBJECTS, *index),
            Place::Huge(index) => input(COMMON_OBJECTS, HUGE_OBJECTS, *index),
            Place::Own { index, .. } => input(COMMON_OBJECTS + HUGE_OBJECTS, OWN_OBJECTS, *index),
            Place::Global(label) => self.by_label.get(label).copied(),
            Place::Known(_) => None,
        }
    }

    /// The name of an object that exists before the run, given its size in that run.
    pub fn place_of(&self, object: ObjectId, size: u64) -> Option<Place> {
        const FIRST_OWN: u32 = COMMON_OBJECTS + HUGE_OBJECTS;
        if object == ObjectId::ZERO {
            return Some(Place::Null);
        }
        if object.0 >= FIRST_GLOBAL {
            return Some(Place::Global(self.entry(object)?.label.clone()));
        }
        Some(match object.0.checked_sub(FIRST_INPUT)? {
            index @ ..COMMON_OBJECTS => Place::Common(index),
            index @ COMMON_OBJECTS..FIRST_OWN => Place::Huge(index - COMMON_OBJECTS),
            index => Place::Own { index: index - FIRST_OWN, size },
        })
    }

    /// Memory with all the objects as `side` sees them.
    pub fn memory(&self, side: Side) -> Memory {
        let nothing = Object::new(Kind::Nothing, 0, 0, 1, Fill::Zero);
        let input = |is_own, base, size, salt| {
            Object::new(Kind::Input { is_own }, base, size, self.stride, Fill::Input(salt, None))
        };
        // With very narrow pointers there is less room than that.
        let common_size = COMMON_SIZE.min(self.stride / 2);
        let mut objects = vec![nothing.clone(), nothing, input(false, 0, common_size, 0)];
        for id in FIRST_INPUT..FIRST_GLOBAL {
            let (size, is_own) = match self.place_of(ObjectId(id), 0) {
                Some(Place::Common(_)) => (common_size, false),
                Some(Place::Huge(_)) => (self.stride / 2, false),
                _ => (0, true),
            };
            let base = self.origin + u64::from(id - FIRST_INPUT) * self.stride;
            objects.push(input(is_own, base, size, id.into()));
        }
        for (id, entry) in (FIRST_GLOBAL..).zip(&self.entries) {
            objects.push(self.global_object(side, ObjectId(id), entry));
        }

        Memory::new(objects, [&self.stack, &self.heap], self.module(side).layout.big_endian)
    }

    fn global_object(&self, side: Side, object: ObjectId, entry: &Entry) -> Object {
        let (owner, global) = self.definition(side, object).expect("some side has each global");
        let (size, align) =
            extent(self.module(owner), entry.ids[owner as usize].expect("its owner has it"));
        // Visibility follows the source, so that both sides agree on what is compared.
        let original = self.definition(Side::Source, object).map_or(global, |(_, global)| global);
        let is_visible = !original.linkage.is_local();
        let is_mergeable = original.qualifiers.iter().any(|word| word == "unnamed_addr");
        let is_constant = global.variable().is_none_or(|variable| variable.constant);
        let kind = Kind::Global { is_visible, is_constant, is_fixed: is_visible && !is_mergeable };
        let salt = entry.label.bytes().fold(0, |salt: u64, byte| {
            salt.wrapping_mul(131).wrapping_add(byte.into()) & (u64::MAX >> 1)
        });
        // Machine code need not align a function.
        let is_packed = self.origin == INPUT_ORIGIN && global.function().is_some();
        let align = if is_packed { global.align.unwrap_or(1) } else { align };
        Object::new(kind, entry.base, size, align, Fill::Input(salt, None))
    }
}

/// A global's size, and the alignment that LLVM may assume of it.
fn extent(module: &Module, id: GlobalId) -> (u64, u64) {
    let (global, layout) = (&module[id], &module.layout);
    let GlobalKind::Variable(variable) = &global.kind else {
        return (0, global.align.unwrap_or(1).max(16));
    };
    let size = layout.alloc_size(variable.ty);
    let is_defined = variable.initializer.is_some();
    let natural =
        layout.preferred_align(variable.ty).max(if is_defined && size > 16 { 16 } else { 1 });
    (if size == 0 && !is_defined { COMMON_SIZE } else { size }, global.align.unwrap_or(natural))
}

/// Every object must be within reach of each kind of pointer that the module passes about.
fn narrowest_pointer(module: &Module) -> u32 {
    let globals = module.globals().iter().map(|&id| &module[id]);
    let params = globals
        .clone()
        .filter_map(Global::function)
        .flat_map(|function| &function.ty.as_ref().params);
    let passed = params.filter_map(|ty| {
        if let misfold_ir::Type::Ptr(space) = ty.scalar() { Some(space) } else { None }
    });
    let spaces = passed
        .chain(globals.map(|global| global.address_space))
        .chain([module.layout.alloca_space]);
    spaces.map(|space| module.layout.pointer(space).index_bits).min().unwrap_or(64)
}

/// `name` with `\XX` for each character that is not plainly part of a name.
pub fn label_of(name: &str) -> Name {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._$\\".contains(c);
    if name.chars().all(is_plain) {
        return name.into();
    }
    name.chars()
        .map(|c| if is_plain(c) { c.to_string() } else { format!("\\{:02X}", u32::from(c)) })
        .collect()
}
