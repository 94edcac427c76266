//! The values and the stops of a run, in words.

use misfold_ir::Printer;

use crate::Origin;
use crate::arithmetic::{Format, class};
use crate::lane::{Birth, Lane, Site, State, mask};
use crate::machine::Machine;
use crate::memory::{Kind, Location, ObjectId};
use crate::shape::Scalar;

impl Machine<'_> {
    /// A value with its type, such as `i8 1` or `<i8 1, i8 poison>`.
    pub fn show(&self, lanes: &[Lane], scalars: &[Scalar]) -> String {
        let mut shown: Vec<_> = lanes
            .iter()
            .zip(scalars)
            .take(64)
            .map(|(lane, &scalar)| self.show_lane(lane, scalar))
            .collect();
        shown.extend((scalars.len() > shown.len()).then(|| "…".into()));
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
        match (lane.loose, lane.state.contains(State::UNDEF)) {
            (0, _) if scalar.is_ptr() && self.memory.is_revoked(lane) => {
                format!("{plain}, which it may not capture")
            }
            (0, _) => plain,
            (loose, true) if loose == mask(scalar.bits()) => format!("{} undef", scalar.ty()),
            (loose, true) => format!("{plain} with undef in the bits {loose:#x}"),
            (loose, _) if is_nan => {
                let sign = |bits: u128| bits >> (scalar.bits() - 1);
                let known = [" with a clear sign", " with a set sign"][sign(lane.bits) as usize];
                format!("{} nan{}", scalar.ty(), if sign(loose) == 0 { known } else { "" })
            }
            (loose, false) => format!("{plain}, or another choice of the bits {loose:#x}"),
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
        let place = self
            .atlas
            .place_of(at.object, self.memory.object(at.object).size)
            .filter(|_| at.object > ObjectId::ANY);
        format!(
            "{}+{}",
            place.map_or("(private memory)".into(), |place| place.to_string()),
            at.offset
        )
    }

    pub fn origin_at(&self, site: Site, cause: String) -> Option<Origin> {
        let (function, inst) = self.instruction_at(site)?;
        let line = self.module()[function].body()?[inst].line;
        Some(Origin { line, text: Printer::within(self.module(), function).inst(inst), cause })
    }

    pub fn origin_of_poison(&self, birth: Birth) -> Option<Origin> {
        self.origin_at(birth.site, format!("poison is born here: {}", { birth.cause }))
    }

    /// Where the run's undefined behaviour comes from: the poison to blame, or else its last step.
    pub fn origin_of_undefined(&self, what: &str, birth: Option<Birth>) -> Option<Origin> {
        birth
            .and_then(|birth| self.origin_of_poison(birth))
            .or_else(|| self.origin_at(self.alu.site, what.into()))
    }
}
