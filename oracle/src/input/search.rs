//! Which input to try next.
//!
//! Fresh draws alternate with variations on the inputs that made some comparison come out in a new
//! way. A variation takes a comparison that the input reached and changes one value by as much as
//! would make its operands equal, which gets past a guard such as `x + 7 == 5001000`.

use misfold_ir::{Int, Type};
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::dictionary::Bias;
use super::{Atom, Dictionary, Exit, Input, Place, Role};
use crate::arithmetic::Format;
use crate::contract::Contract;
use crate::lane::{mask, sign_extend};
use crate::layout::Scalar;
use crate::probe::{Comparison, Probe};

/// The most inputs that are kept to be varied.
const KEPT: usize = 64;
/// Seeds are short, because a report may have to show one.
const SEEDS: u64 = 100_000;

pub struct Search {
    rng: Pcg64Mcg,
    kept: Vec<(Input, Vec<Comparison>)>,
    /// The runs that were undefined or too long, less those that were not.
    wasted: u32,
    tried: u64,
}

impl Search {
    pub fn new(seed: u64) -> Search {
        Search { rng: Pcg64Mcg::seed_from_u64(seed), kept: Vec::new(), wasted: 0, tried: 0 }
    }

    /// An input whose arguments may still have to be fitted.
    pub fn next(&mut self, dictionary: &Dictionary) -> Input {
        self.tried += 1;
        if self.tried > 6
            && self.rng.random_ratio(1 + u32::from(self.wasted > 2), 3)
            && !self.kept.is_empty()
        {
            // The latest input got furthest, so it has half of the turns.
            let index = self.rng.random_range(0..2 * self.kept.len()).min(self.kept.len() - 1);
            let (input, comparisons) = &self.kept[index];
            return vary(&mut self.rng, input.clone(), comparisons, dictionary);
        }
        let is_cautious = self.tried == 1 || self.wasted > 2 && self.rng.random();
        let mut seeds = std::iter::repeat_with(|| self.rng.random_range(1..SEEDS));
        let seed = seeds.find(|&seed| !is_cautious || Bias::of(seed) == Bias::Small).unwrap_or(1);
        Input { seed, use_initializers: self.tried % 4 == 1, ..Input::default() }
    }

    pub fn learn<const N: usize>(&mut self, input: &Input, probes: [&Probe; N], was_defined: bool) {
        self.wasted = if was_defined { self.wasted.saturating_sub(1) } else { self.wasted + 1 };
        let is_rare = was_defined && (self.kept.is_empty() || self.wasted > 0);
        if probes.iter().any(|probe| probe.saw_news) || is_rare {
            if self.kept.len() == KEPT {
                self.kept.remove(self.rng.random_range(0..KEPT));
            }
            let comparisons = probes.iter().flat_map(|probe| probe.comparisons.iter().copied());
            self.kept.push((input.clone(), comparisons.collect()));
        }
    }
}

fn vary(
    rng: &mut Pcg64Mcg,
    mut input: Input,
    comparisons: &[Comparison],
    dictionary: &Dictionary,
) -> Input {
    if let Some(comparison) = comparisons.choose(rng).filter(|_| rng.random_ratio(3, 4)) {
        approach(rng, &mut input, comparison);
    } else if let Some(answer) =
        input.answers.iter_mut().choose(rng).filter(|_| rng.random_ratio(1, 3))
    {
        let exits = [Exit::Halts, Exit::Unwinds, Exit::Jumps, Exit::Returns];
        (answer.writes, answer.frees) = (rng.random(), rng.random_ratio(1, 6));
        answer.exit = exits[rng.random_range(0..6).min(3)];
    } else if let Some((index, atom)) = input.atoms().enumerate().choose(rng) {
        let scalar = match atom.ty() {
            Type::Int(width) => Scalar::Int(width),
            Type::Float(kind) => Scalar::Float(kind),
            _ => Scalar::PTR,
        };
        let seed = std::mem::replace(&mut input.seed, rng.random());
        let drawn = dictionary.draw(rng, scalar, &Contract::NONE, Role::Cell, &input);
        input.seed = seed;
        input.set_atom(index, drawn);
    }
    input
}

/// Changes one value so that a comparison's operands may become equal, or nearly.
fn approach(rng: &mut Pcg64Mcg, input: &mut Input, comparison: &Comparison) {
    let side = usize::from(rng.random_ratio(1, 4));
    let (have, width) = (comparison.operands[side], comparison.width);
    let want = comparison.operands[1 - side]
        .wrapping_add_signed([0, 0, 0, 1, -1][rng.random_range(0..5)])
        & mask(width);
    let bits_of = |atom: &Atom| match atom {
        Atom::Int(int) => int.to_u128().map(|bits| (bits, int.width())),
        Atom::Float(kind, bits) => Some((*bits, kind.bits())),
        Atom::Pointer(Place::Common(_) | Place::Huge(_), offset) if width == 64 => {
            Some((u128::from(*offset as u64), 64))
        }
        _ => None,
    };
    let is_operand = |atom: &Atom| {
        bits_of(atom).is_some_and(|(bits, own)| (bits ^ have) & mask(own.min(width)) == 0)
    };
    let is_direct = input.atoms().any(is_operand) && rng.random_ratio(4, 5);
    let Some(atom) = input
        .atoms_mut()
        .filter(|atom| if is_direct { is_operand(atom) } else { bits_of(atom).is_some() })
        .choose(rng)
    else {
        return;
    };
    let Some((bits, own)) = bits_of(atom) else { return };

    let gap = sign_extend(want.wrapping_sub(have), width);
    let bits = match rng.random_range(0..8) {
        _ if is_direct && own > width && rng.random() => bits & !mask(width) | want,
        _ if is_direct => sign_extend(want, width) as u128,
        0..3 => bits.wrapping_add_signed(gap),
        3 => bits.wrapping_add_signed(gap.wrapping_neg()),
        4 => bits ^ have ^ want,
        // The operand may be a shifted or a scaled copy of the value.
        5 => bits ^ (have ^ want) << rng.random_range(0..own.min(128)),
        6 => bits ^ (have ^ want) >> rng.random_range(0..width.min(8)),
        _ => sign_extend(have, width)
            .checked_div(sign_extend(bits, own.min(128)))
            .and_then(|factor| sign_extend(want, width).checked_div(factor))
            .unwrap_or(0) as u128,
    };
    *atom = match *atom {
        Atom::Float(kind, _) => Atom::Float(kind, Format::of(kind).canonical(bits & mask(own))),
        Atom::Pointer(ref place, _) => Atom::Pointer(place.clone(), bits as i64),
        _ => Atom::Int(Int::new(own, bits)),
    };
}

/// The inputs that are one step simpler than `input`, the greatest steps first.
pub fn simplifications(input: &Input) -> impl Iterator<Item = Input> {
    let edited = |edit: &dyn Fn(&mut Input)| {
        let mut simpler = input.clone();
        edit(&mut simpler);
        simpler
    };
    let whole = [
        edited(&|input| input.cells.clear()),
        edited(&|input| input.seed = 0),
        edited(&|input| input.use_initializers = false),
        edited(&|input| input.rounding = Input::default().rounding),
    ];
    let cells =
        (0..input.cells.len()).map(move |index| edited(&|input| drop(input.cells.remove(index))));
    let answers = (0..input.answers.len()).flat_map(move |index| {
        [
            edited(&|input| input.answers[index].writes = false),
            edited(&|input| input.answers[index].frees = false),
            edited(&|input| input.answers[index].exit = Exit::Returns),
        ]
    });
    let atoms = input.atoms().enumerate().flat_map(move |(index, atom)| {
        simpler_atoms(atom)
            .into_iter()
            .map(move |simpler| edited(&|input| input.set_atom(index, simpler.clone())))
    });
    let all = whole.into_iter().chain(cells).chain(answers).chain(atoms);
    all.filter(move |simpler| simpler != input)
}

fn simpler_atoms(atom: &Atom) -> Vec<Atom> {
    // Those that come before the atom in a list that goes from the simplest on.
    let before = |ladder: Vec<Atom>| ladder.into_iter().take_while(|other| other != atom).collect();
    match (atom, atom.ty()) {
        (_, Type::Int(width)) => {
            let value = if let Atom::Int(int) = atom { int.to_i128().unwrap_or(0) } else { 0 };
            let least = -1 << (width.min(128) - 1);
            before(
                [0, 1, -1, 2, least, !least, value / 256, value / 2]
                    .map(|value| Atom::Int(Int::signed(width, value)))
                    .into(),
            )
        }
        (_, Type::Float(kind)) => before(
            [0.0, 1.0, -1.0, -0.0, f64::INFINITY, f64::NAN]
                .map(|value| Atom::Float(kind, Format::of(kind).encode(value)))
                .into(),
        ),
        (Atom::Pointer(Place::Null, _), _) => Vec::new(),
        _ => before((0..3).map(|index| Atom::Pointer(Place::Common(index), 64)).collect()),
    }
}
