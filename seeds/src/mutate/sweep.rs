//! The surroundings of one small function, in order.
//!
//! A fold is mostly right on the input that its author thought of, and wrong one flag, one constant
//! or one lane away. Chance seldom gets all of those right at once, so a sweep tries each single
//! edit in turn, and only then draws combinations.

use std::ops::Range;

use misfold_ir::{Dialect, FloatKind, Global, GlobalId, Module, Retyping, Type};

use super::neighbours::{Edit, Kind, edits_of};
use super::{MUTATIONS, Mutator, add_copy, keep_reachable, sites};
use crate::builder::Builder;
use crate::choices::{Choices, case_bytes};
use crate::mix::Mix;
use crate::weights::Weights;

/// Narrow ones first: there, a few drawn constants meet every relation that a fold may ask for.
const WIDTHS: [u32; 7] = [4, 8, 32, 64, 16, 33, 128];
const FORMATS: [FloatKind; 3] = [FloatKind::Half, FloatKind::Float, FloatKind::Double];

/// Which variants a sweep's steps are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variants {
    /// Each single edit in turn, and past the last of them the near ones.
    Listed,
    /// Several edits that tend to leave a fold firing: promises, constants and lanes, at any type.
    Near,
    /// Other operations and operands, and larger functions.
    Far,
    /// Of each eight, three listed, three near and two far.
    All,
}

pub struct Sweep {
    surroundings: Module,
    /// The function itself, then the same at other types.
    forms: Vec<Form>,
    /// The first steps: a form, and perhaps one of its edits.
    steps: Vec<(usize, Option<usize>)>,
}

struct Form {
    function: Global,
    edits: Vec<Edit>,
}

impl Sweep {
    /// A sweep around `function` of a valid module, unless that cannot be mutated.
    pub fn new(module: &Module, function: GlobalId, dialect: Dialect) -> Option<Sweep> {
        let Mutator { mut surroundings, originals } =
            Mutator::new(module.extract([function]), dialect)?;
        let original = originals.iter().find(|it| it.name() == module[function].name())?;
        let rules = retypings(original).into_iter().map(Some);
        let forms = [None]
            .into_iter()
            .chain(rules)
            .filter_map(|rule| Form::new(&mut surroundings, original, rule));
        let forms: Vec<_> = forms.collect();

        let mut steps = Vec::new();
        for (number, form) in forms.iter().enumerate() {
            steps.push((Kind::Types, number, None));
            let is_of_lanes = |edit: &Edit| matches!(edit.kind, Kind::Lane | Kind::PoisonLane);
            let is_due = |edit: &Edit| number == 0 || number == 1 && is_of_lanes(edit);
            let edits = form.edits.iter().enumerate().filter(|(_, edit)| is_due(edit));
            steps.extend(edits.map(|(index, edit)| (edit.kind, number, Some(index))));
        }
        steps.sort_by_key(|&(kind, ..)| kind);
        let steps = steps.into_iter().map(|(_, form, edit)| (form, edit)).collect();
        Some(Sweep { surroundings, forms, steps })
    }

    /// How many variants are listed.
    pub fn single_edits(&self) -> u64 {
        self.steps.len() as u64
    }

    /// A module in which step `N` is the function `@NAME.mN`. No other function is external.
    pub fn module(&self, variants: Variants, seed: u64, steps: Range<u64>) -> Module {
        let mut module = self.surroundings.clone();
        let added = steps.map(|step| self.add_variant(&mut module, variants, seed, step)).collect();
        keep_reachable(&mut module, added);
        module
    }

    fn add_variant(
        &self,
        module: &mut Module,
        variants: Variants,
        seed: u64,
        step: u64,
    ) -> GlobalId {
        let bytes = case_bytes(seed, step);
        let choices = &mut Choices::new(&bytes);
        let (variants, place) = match (variants, step % 8) {
            (Variants::All, lane @ 0..3) => (Variants::Listed, step / 8 * 3 + lane),
            (Variants::All, 3..6) => (Variants::Near, step),
            (Variants::All, _) => (Variants::Far, step),
            _ => (variants, step),
        };
        let listed = self.steps.get(place as usize).filter(|_| variants == Variants::Listed);
        let drawn = match choices.below(10) {
            0..4 => 0,
            4..8 if variants == Variants::Far => 0,
            4..6 => 1.min(self.forms.len() - 1),
            _ => choices.below(self.forms.len()),
        };
        let form = &self.forms[listed.map_or(drawn, |&(form, _)| form)];
        let id = add_copy(module, &form.function, step);
        let mut b = builder(module, choices, id);
        match listed {
            Some(&(_, edit)) => edit.into_iter().for_each(|edit| form.edits[edit].apply(&mut b)),
            None if variants == Variants::Far => form.draw_far(&mut b),
            None => form.draw_near(&mut b),
        }
        b.install();
        id
    }
}

impl Form {
    /// Declares in `module` what the form calls.
    fn new(module: &mut Module, original: &Global, rule: Option<Retyping>) -> Option<Form> {
        let id = module.add(original.clone());
        let retyped = rule.map_or(Some(()), |rule| module.retype_function(id, &rule));
        let function = module[id].clone();
        let edits = retyped.map(|()| edits_of(&builder(module, &mut Choices::new(&[]), id)));
        module.retain(|other, _| other != id);
        Some(Form { function, edits: edits? })
    }

    /// Some edits, each of a kind that is drawn first.
    fn draw(&self, b: &mut Builder, kinds: Weights<Kind>, counts: Weights<usize>) {
        let present = kinds.iter().filter(|(kind, _)| self.edits.iter().any(|it| it.kind == *kind));
        let present: Vec<_> = present.copied().collect();
        for _ in 0..if present.is_empty() { 0 } else { b.choices.weighted(counts) } {
            b.choices.next_record();
            let kind = b.choices.weighted(&present);
            let edit = b.choices.pick_any(self.edits.iter().filter(|edit| edit.kind == kind));
            edit.into_iter().for_each(|edit| edit.apply(b));
        }
    }

    /// Flags seldom keep a fold from firing, so half of these have many changed at once.
    fn draw_near(&self, b: &mut Builder) {
        if b.choices.coin() {
            return self.draw(b, Kind::NEAR, &[(1, 2), (2, 5), (3, 3), (5, 1)]);
        }
        for edit in self.edits.iter().filter(|edit| edit.kind == Kind::Flag) {
            if b.choices.chance(25) {
                edit.apply(b);
            }
        }
        self.draw(b, Kind::NEAR, &[(0, 2), (1, 5), (2, 3)]);
    }

    /// A few edits of any kind, and now and then a mutation.
    fn draw_far(&self, b: &mut Builder) {
        self.draw(b, Kind::FAR, &[(1, 4), (2, 4), (3, 2)]);
        while b.choices.chance(25) && b.choices.has_records() {
            b.choices.next_record();
            b.choices.weighted(MUTATIONS)(b, std::slice::from_ref(&self.function));
        }
    }
}

fn builder<'a, 'bytes>(
    module: &'a mut Module,
    choices: &'a mut Choices<'bytes>,
    id: GlobalId,
) -> Builder<'a, 'bytes> {
    let mix = Mix::for_additions(choices);
    let mut b = Builder::new(module, choices, mix, id);
    sites::adopt_function(&mut b);
    b
}

/// Vectors for scalars, then each of the function's number types at each other size.
fn retypings(function: &Global) -> Vec<Retyping> {
    let mut rules = vec![Retyping::Vectorize { lanes: 2 }, Retyping::Vectorize { lanes: 3 }];
    let (Some(body), mut seen) = (function.body(), vec![Type::I1]) else { return rules };
    for &operand in body.insts().flat_map(|inst| &body[inst].operands) {
        let from = body.type_of(operand).scalar();
        let others = match from {
            _ if seen.contains(&from) => continue,
            Type::Int(_) => WIDTHS.map(Type::Int).to_vec(),
            Type::Float(_) => FORMATS.map(Type::Float).to_vec(),
            _ => continue,
        };
        seen.push(from);
        rules.extend(others.into_iter().map(|to| Retyping::Scalar { from, to }));
    }
    rules
}
