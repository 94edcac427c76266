//! Attributes: each in its place, on a type that it fits, and in no contradiction.

use super::{Check, Verifier, check_alignment, ensure};
use crate::attribute_table::{Place, attr_rule};
use crate::{Attr, AttrList, Attrs, ModRef, Type, typing};

/// At most one of each row may be in a set.
const EXCLUSIVE: [&[&str]; 11] = [
    &["zeroext", "signext", "noext"],
    &["readnone", "readonly", "writeonly"],
    &["writable", "readnone", "readonly"],
    &["byval", "inalloca", "preallocated", "sret", "byref", "nest"],
    &["inreg", "byval", "inalloca", "preallocated", "byref", "nest"],
    &["sret", "returned"],
    &["inalloca", "readonly"],
    &["noinline", "alwaysinline"],
    &["optnone", "optsize"],
    &["optnone", "minsize"],
    &["optdebug", "optnone"],
];

/// At most one parameter may have each.
const UNIQUE: [&str; 6] = ["returned", "sret", "nest", "swiftself", "swiftasync", "swifterror"];

impl Attr {
    /// Whether a parameter or a result of this type can have the attribute.
    pub fn fits(&self, ty: Type) -> bool {
        match self {
            Attr::String(..) => true,
            Attr::Range(low, high) => {
                [low, high].iter().all(|end| ty.scalar() == Type::Int(end.width()))
            }
            _ => ty != Type::Void && attr_rule(self.key()).is_none_or(|rule| (rule.fits)(ty)),
        }
    }
}

impl Verifier<'_> {
    /// `params` are the types of a function's parameters, or of a call's arguments.
    pub(super) fn attribute_list(&self, list: &AttrList, result: Type, params: &[Type]) -> Check {
        self.attribute_set(&list.function, Place::Function, Type::Void)?;
        self.attribute_set(&list.result, Place::Result, result)?;
        check_allocation_size(&list.function, params)?;
        let mut seen = [false; UNIQUE.len()];
        for (index, attrs) in list.params.iter().enumerate().filter(|(_, attrs)| !attrs.is_empty())
        {
            let Some(&ty) = params.get(index) else {
                return Err("an attribute has no parameter".into());
            };
            self.attribute_set(attrs, Place::Parameter, ty)?;
            for attr in attrs.iter() {
                let (Attr::Flag(keyword) | Attr::Typed(keyword, _)) = attr else { continue };
                if let Some(unique) = UNIQUE.iter().position(|unique| keyword == unique) {
                    ensure!(
                        !std::mem::replace(&mut seen[unique], true),
                        "two parameters are `{keyword}`"
                    );
                }
                match keyword.as_str() {
                    "returned" => ensure!(
                        ty == result
                            || ty.is_vector()
                                && typing::is_valid_cast(crate::CastOp::BitCast, ty, result),
                        "a `returned` parameter must have the result's type"
                    ),
                    "sret" => ensure!(
                        index < 2 && result == Type::Void,
                        "`sret` must come first, and the result be void"
                    ),
                    "inalloca" => ensure!(index + 1 == params.len(), "`inalloca` must come last"),
                    "immarg" => ensure!(
                        attrs.iter().all(|other| matches!(other.key(), "immarg" | "range")),
                        "`immarg` rules out other attributes"
                    ),
                    "writable" => ensure!(
                        list.function.memory().argument.contains(ModRef::WRITE),
                        "`writable` needs leave to write to argument memory"
                    ),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn attribute_set(&self, attrs: &Attrs, place: Place, ty: Type) -> Check {
        let keywords = || attrs.iter().take_while(|attr| !matches!(attr, Attr::String(..)));
        let mut counts = [0u8; EXCLUSIVE.len()];
        for attr in keywords() {
            let key = attr.key();
            let is_in_place = attr_rule(key).is_none_or(|rule| rule.places.contains(&place));
            ensure!(
                is_in_place,
                "`{key}` is not an attribute of a {}",
                format!("{place:?}").to_lowercase()
            );
            ensure!(place == Place::Function || attr.fits(ty), "`{attr}` does not apply to `{ty}`");
            self.attribute_arguments(attr)?;
            if attrs.iter().len() > 1 && matches!(attr, Attr::Flag(_) | Attr::Typed(..)) {
                for (count, row) in counts.iter_mut().zip(EXCLUSIVE) {
                    *count += u8::from(row.contains(&key));
                    ensure!(*count < 2, "only one of `{}` may be given", row.join("`, `"));
                }
            }
            ensure!(key != "optnone" || attrs.has("noinline"), "`optnone` needs `noinline`");
        }
        Ok(())
    }

    fn attribute_arguments(&self, attr: &Attr) -> Check {
        let is_valid = match attr {
            Attr::Align(bytes) => return check_alignment(*bytes),
            Attr::Typed(keyword, ty) if keyword != "elementtype" => return self.check_sized(*ty),
            Attr::Dereferenceable(bytes)
            | Attr::DereferenceableOrNull(bytes)
            | Attr::DeadOnReturn(bytes) => *bytes > 0,
            Attr::Range(low, high) => low != high || low.is_zero(),
            Attr::NoFpClass(mask) => (1..0x400).contains(mask),
            Attr::Initializes(ranges) => {
                let ends = ranges.iter().flat_map(|&(start, end)| [start, end]);
                !ranges.is_empty() && ends.is_sorted_by(|left, right| left < right)
            }
            Attr::VscaleRange(least, greatest) => {
                least.is_power_of_two()
                    && (*greatest == 0 || greatest.is_power_of_two() && greatest >= least)
            }
            Attr::Flag(keyword) => {
                !matches!(keyword.as_str(), "byval" | "byref" | "sret" | "inalloca" | "elementtype")
                    && !matches!(
                        keyword.as_str(),
                        "range"
                            | "nofpclass"
                            | "captures"
                            | "initializes"
                            | "memory"
                            | "denormal_fpenv"
                    )
            }
            _ => true,
        };
        ensure!(is_valid, "`{attr}` is malformed");
        Ok(())
    }
}

fn check_allocation_size(attrs: &Attrs, params: &[Type]) -> Check {
    let Some(Attr::Other(_, indices)) = attrs.get("allocsize") else { return Ok(()) };
    let param = |index: &str| params.get(index.trim().parse::<usize>().ok()?);
    let is_valid = indices.split(',').all(|index| param(index).is_some_and(|ty| ty.is_int()));
    ensure!(is_valid, "`allocsize` must name integer parameters");
    Ok(())
}
