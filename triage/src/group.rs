//! Which unreduced cases look alike, and so are likely to be one bug.

use std::collections::{BTreeMap, BTreeSet};

use misfold_harness::{Failure, Symptom};
use misfold_ir::Module;

use crate::fingerprint::{operations_of, promises, removed_from};
use crate::key::only_pass;
use crate::machine_code::CodeFingerprint;
use crate::text::{digest, slug};

/// In a case of no more instructions, what the optimizer took away is mostly what it got wrong.
const SMALL: usize = 12;

/// Operations, each flag of each on its own, and kinds of promise.
type Traits = BTreeSet<String>;

/// The findings that a campaign has reduced cases into, each with what those cases needed.
#[derive(Default)]
pub(crate) struct Seen(BTreeMap<String, BTreeSet<Traits>>);

pub(crate) struct Group {
    pub name: String,
    /// Whether it has all that some finding needed. One that does not is probably something else,
    /// and so does not queue behind their duplicates.
    pub is_explained: bool,
}

impl Seen {
    pub(crate) fn add(&mut self, id: &str, reduced: &Failure) {
        self.0.entry(id.into()).or_default().insert(traits_of(&reduced.source));
    }

    pub(crate) fn has(&self, id: &str) -> bool {
        self.0.contains_key(id)
    }

    fn explains(&self, source: &Module, pass: Option<&str>) -> bool {
        let (traits, stem) = (traits_of(source), pass.map(|it| slug(it) + "-").unwrap_or_default());
        let alike = self.0.iter().filter(|(id, _)| id.starts_with(&stem));
        alike.flat_map(|(_, all)| all).any(|needed| traits.is_superset(needed))
    }
}

impl Group {
    pub(crate) fn of(failure: &Failure, seen: &Seen) -> Group {
        let (pass, source, mut is_explained) = (only_pass(failure), &failure.source, false);
        let look = match &failure.symptom {
            Symptom::Miscompile(miscompile) if miscompile.departure.is_none() => {
                is_explained = seen.explains(source, pass.as_deref());
                let change = match CodeFingerprint::of(failure) {
                    Some(code) => format!("{} {:?}", code.back_end, code.types),
                    None if source.instruction_count() > SMALL => String::new(),
                    None => format!("{:?}", failure.target().map(|it| removed_from(source, &it))),
                };
                format!("{} {is_explained} {change}", miscompile.mismatch)
            }
            other => {
                let departure = other.departure().map(|it| it.name().into());
                other.signature().or(departure).unwrap_or_default()
            }
        };
        let stem = slug(pass.as_deref().unwrap_or("pipeline"));
        let name = format!("{stem}-{}", digest(&format!("{} {look}", failure.kind())));
        Group { name, is_explained }
    }
}

fn traits_of(module: &Module) -> Traits {
    let mut traits = Traits::from_iter(promises(module));
    for kind in operations_of(module) {
        let mut words = kind.split(' ');
        let operation = words.next().unwrap_or_default();
        traits.extend(words.map(|flag| format!("{operation} {flag}")).chain([operation.into()]));
    }
    traits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finding_explains_the_cases_of_its_pass_that_have_all_it_needed() {
        let function = |flags: &str| {
            let text = format!("define i8 @f(i8 %x) {{\n%y = add {flags} i8 %x, 1\nret i8 %y\n}}");
            misfold_ir::parse(text.as_bytes()).unwrap()
        };
        let seen = Seen([("gvn-1".into(), [traits_of(&function("nsw"))].into())].into());
        assert!(seen.explains(&function("nuw nsw"), Some("gvn")));
        assert!(seen.explains(&function("nsw"), None));
        assert!(!seen.explains(&function("nuw"), Some("gvn")));
        assert!(!seen.explains(&function("nsw"), Some("dse")));
    }
}
