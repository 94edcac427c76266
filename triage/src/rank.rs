//! Which finding to read first, and why.

use misfold_harness::{Codegen, Pipeline, is_in_default};
use serde::Serialize;

use crate::Finding;
use crate::profile::Effect;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    High,
    Medium,
    Low,
}

/// The marks against a finding, in the order in which they count. The least is the most urgent.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Priority {
    is_departure: bool,
    is_mended: bool,
    is_off_by_default: bool,
    effect: Effect,
    is_annotated: bool,
    has_odd_types: bool,
    is_old: bool,
    is_hidden_under_o2: bool,
    instructions: usize,
}

impl Finding {
    pub(crate) fn priority(&self) -> Priority {
        let span = self.span();
        Priority {
            is_departure: self.example().symptom.departure().is_some(),
            is_mended: span.first_good.is_some(),
            is_off_by_default: !span.is_own && !self.runs_by_default(),
            // The first two effects are equally bad.
            effect: self.profile.effect.max(Effect::Unannotated),
            is_annotated: self.profile.is_annotated,
            has_odd_types: !self.profile.has_ordinary_types,
            is_old: span.last_good.is_none() && !span.is_own,
            is_hidden_under_o2: self.shows_under_o2() != Some(true),
            instructions: self.example().instructions,
        }
    }

    /// It falls as the rank does.
    pub fn severity(&self) -> Severity {
        let Priority { is_departure, is_mended, is_off_by_default, effect, .. } = self.priority();
        match (is_off_by_default, effect <= Effect::Unannotated) {
            _ if is_departure || is_mended => Severity::Low,
            (false, true) => Severity::High,
            (false, false) | (true, true) => Severity::Medium,
            (true, false) => Severity::Low,
        }
    }

    /// The reasons for its rank, the weightiest first.
    pub fn why(&self) -> Vec<String> {
        if self.example().symptom.departure().is_some() {
            return vec!["LLVM knowingly departs from LangRef here".into()];
        }
        let (span, pass) = (self.span(), self.pass());
        let mut why = vec![match (&span.first_good, &span.last_bad) {
            (Some(good), _) => format!("it is mended in {good}"),
            (None, Some(bad)) => format!("it fails on {bad}, the newest LLVM that could be tried"),
            (None, None) => {
                "it is the tested optimizer's own, as far as any stock LLVM shows".into()
            }
        }];
        if !span.is_own {
            let is_on = if self.runs_by_default() { "is on" } else { "is off" };
            why.push(match Codegen::of(&self.example().pipeline) {
                Some(_) => format!("its instruction selector {is_on} by default"),
                None => format!("{pass} {is_on} in default<O2>"),
            });
        }
        why.push(self.profile.effect.to_string());
        if self.profile.effect == Effect::WrongResult && !self.profile.is_annotated {
            why.push(Effect::Unannotated.to_string());
        }
        let types = if self.profile.has_ordinary_types { "only ordinary" } else { "unusual" };
        why.push(format!("its example has {types} types"));
        why.extend(span.last_good.map(|good| format!("it is a regression since {good}")));
        why.extend(self.shows_under_o2().map(|shows| {
            format!(
                "the whole of default<O2> {} it",
                if shows { "shows" } else { "hides this example of" }
            )
        }));
        why
    }

    fn runs_by_default(&self) -> bool {
        if let Some(step) = Codegen::of(&self.example().pipeline) {
            // Only AArch64 uses GlobalISel unasked, and only at level 0.
            return !step.global_isel || step.level == 0 && self.profile.deed.contains("aarch64");
        }
        let is_composite = self.pass().parse().is_ok_and(|pass: Pipeline| pass.is_alias());
        is_in_default(self.pass()) || is_composite
    }

    fn shows_under_o2(&self) -> Option<bool> {
        self.analysis.as_ref()?.under_o2
    }
}
