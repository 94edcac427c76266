//! The values of a run, in words.

use misfold_ir::Int;

use crate::addresses::AddressMap;
use crate::arithmetic::{Format, class};
use crate::input::{Atom, Place};
use crate::lane::{Lane, State, mask};
use crate::layout::Scalar;
use crate::memory::{Byte, Kind, Location, Memory, ObjectId, Synchronization};
use crate::observation::CallRecord;

pub struct Describer<'a> {
    pub addresses: &'a AddressMap<'a>,
    pub memory: &'a Memory,
}

impl Describer<'_> {
    /// A value with its type, such as `i8 1` or `<i8 1, i8 poison>`.
    pub fn show(&self, lanes: &[Lane], scalars: &[Scalar]) -> String {
        let lanes = lanes.iter().zip(scalars).take(64);
        let mut shown: Vec<_> = lanes.map(|(lane, &scalar)| self.show_lane(lane, scalar)).collect();
        if scalars.len() > shown.len() {
            shown.push("…".into());
        }
        match &shown[..] {
            [] => "void".into(),
            [one] => one.clone(),
            _ => format!("<{}>", shown.join(", ")),
        }
    }

    pub fn show_lane(&self, lane: &Lane, scalar: Scalar) -> String {
        let is_nan =
            matches!(scalar, Scalar::Float(kind) if Format::of(kind).is(lane.bits, class::NAN));
        let plain = self
            .atom_of(lane, scalar)
            .map_or_else(|| self.show_private_pointer(lane), |atom| atom.to_string());
        match (lane.unknown, lane.state.contains(State::UNDEF)) {
            (0, _) if scalar.is_ptr() && self.memory.is_revoked(lane) => {
                format!("{plain}, which it may not capture")
            }
            (0, _) => plain,
            (unknown, true) if unknown == mask(scalar.bits()) => format!("{} undef", scalar.ty()),
            (unknown, true) => format!("{plain} with undef in the bits {unknown:#x}"),
            (unknown, _) if is_nan => {
                let sign = |bits: u128| bits >> (scalar.bits() - 1);
                let known = [" with a clear sign", " with a set sign"][sign(lane.bits) as usize];
                format!("{} nan{}", scalar.ty(), if sign(unknown) == 0 { known } else { "" })
            }
            (unknown, false) => format!("{plain}, or another choice of the bits {unknown:#x}"),
        }
    }

    fn show_private_pointer(&self, lane: &Lane) -> String {
        let object = self.memory.object(lane.provenance.object);
        let offset = (lane.bits as u64).wrapping_sub(object.base) as i64;
        match object.kind {
            Kind::Stack => format!("ptr (a stack slot){offset:+}"),
            Kind::Heap => format!("ptr (a heap block){offset:+}"),
            _ => format!("ptr {:#x}", lane.bits),
        }
    }

    pub fn show_location(&self, at: Location) -> String {
        let place = self.addresses.place_of(at.object, self.memory.object(at.object).size);
        match place.filter(|_| at.object > ObjectId::ANY) {
            Some(place) => format!("{place}+{}", at.offset),
            None => format!("(private memory)+{}", at.offset),
        }
    }

    pub fn show_call(&self, record: &CallRecord) -> String {
        let callee = self.show_lane(&record.callee, Scalar::PTR);
        let passed = record.arguments.iter();
        let arguments: Vec<_> = passed.map(|it| self.show_lane(&it.lane, it.scalar)).collect();
        format!("{}({})", callee.trim_start_matches("ptr "), arguments.join(", "))
    }

    pub fn show_operation(&self, operation: &Synchronization) -> String {
        let ordering: &str = operation.how.ordering.map_or("", Into::into);
        let scope =
            operation.how.sync_scope.map_or(String::new(), |name| format!(" within {}", *name));
        let (kind, place) = (
            ["fence", "load", "store", "read-modify-write"][usize::from(operation.access.bits())],
            self.show_location(operation.span.0),
        );
        if operation.access.is_empty() {
            format!("the {ordering} fence{scope}")
        } else {
            format!("the {ordering} {kind} of {place}{scope}")
        }
    }

    pub fn show_bytes(&self, bytes: &[Byte]) -> String {
        let show = |byte: &Byte| match byte.provenance.object {
            _ if byte.state.contains(State::POISON) => "poison".into(),
            _ if byte.is_undef() => "undef".into(),
            ObjectId::NONE | ObjectId::ANY => format!("{:02x}", byte.value),
            _ => format!("{:02x}*", byte.value),
        };
        let pointee =
            bytes.iter().map(|byte| byte.provenance.object).find(|&object| object > ObjectId::ANY);
        let pointee = pointee.map(|object| self.show_location(Location { object, offset: 0 }));
        let note = pointee.map_or(String::new(), |place| {
            format!(" (* points into {})", place.trim_end_matches("+0"))
        });
        format!("[{}]{note}", bytes.iter().map(show).collect::<Vec<_>>().join(" "))
    }

    /// The atom for a definite lane, if it is one that an input could give.
    fn atom_of(&self, lane: &Lane, scalar: Scalar) -> Option<Atom> {
        let object = self.memory.object(lane.provenance.object);
        Some(match scalar {
            _ if lane.is_poison() => Atom::Poison(scalar.ty()),
            Scalar::Byte => Atom::Int(Int::new(8, lane.bits)),
            Scalar::Int(width) => Atom::Int(self.addresses.wide.int_of(lane.bits, width)),
            Scalar::Float(kind) => Atom::Float(kind, lane.bits),
            Scalar::Ptr { bits, .. } => {
                let is_bare = lane.provenance.object == ObjectId::NONE;
                let place = if is_bare {
                    Place::Null
                } else {
                    self.addresses.place_of(lane.provenance.object, object.size)?
                };
                let offset = Int::new(bits, lane.bits.wrapping_sub(object.base.into()));
                Atom::Pointer(place, offset.to_i128()? as i64)
            }
        })
    }
}
