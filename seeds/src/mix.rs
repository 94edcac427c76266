//! The mix of features that one case draws.
//!
//! This is swarm testing. A case takes one [`Profile`] that suits the pipeline, switches off some
//! of its shapes, and settles on a few types and rates, so that what is left meets more often.

use misfold_ir::{FloatKind, Type, VectorType};

use crate::BackEnd;
use crate::choices::Choices;
use crate::shapes::Shape;
use crate::weights::{
    ADDITIONS, CELL_WIDTHS, FLOAT_KINDS, LANE_COUNTS, PEEPHOLE_WIDTHS, Profile, WIDTHS, Weights,
};

/// One case's share of the features. Rates are percentages.
#[derive(Clone)]
pub(crate) struct Mix {
    pub theme: Shape,
    pub shapes: Vec<(Shape, u8)>,
    pub statements: usize,
    /// The integer width that most values have.
    pub width: u32,
    /// A width below and one above it, where there is room, for casts to go to.
    pub narrow: u32,
    pub wide: u32,
    pub float: FloatKind,
    pub other_float: FloatKind,
    /// The shape of the case's vectors, if it has any.
    pub vector: Option<VectorType>,
    /// What most memory holds.
    pub cell: Type,
    /// The rate of each poison flag, and of attributes and metadata.
    pub flags: u8,
    pub annotations: u8,
    /// The rate of constants among second operands.
    pub constants: u8,
    /// The rate of constants in place of new inputs, which leaves more for passes to evaluate.
    pub known_inputs: u8,
    pub poison_lanes: u8,
    /// The rate at which a divisor or a shift amount is made safe.
    pub guarded: u8,
    /// The rate of accesses at another type than the memory's own.
    pub punning: u8,
    /// The rate of accesses that promise no alignment.
    pub unaligned: u8,
    /// The rate of volatile and atomic loads and stores.
    pub ordered: u8,
    /// The rate of calls that have a handler.
    pub invokes: u8,
    /// Whether its branches say how often they go each way.
    pub has_profile: bool,
    /// The rate of accesses in a loop that move with its counter.
    pub strided: u8,
    pub back_end: Option<BackEnd>,
}

impl Mix {
    pub fn draw(choices: &mut Choices, profile: &Profile, may_scale: bool) -> Mix {
        let width = choices.weighted(if profile.peephole { PEEPHOLE_WIDTHS } else { WIDTHS });
        let (half, double) = ((width / 2).max(1), width * 2);
        let float = choices.weighted(FLOAT_KINDS);
        let vector = choices.chance(profile.vectors).then(|| {
            let lanes = choices.weighted(LANE_COUNTS);
            let scalable =
                lanes.is_power_of_two() && choices.chance(if may_scale { 20 } else { 0 });
            VectorType { element: Type::Int(width), lanes, scalable }
        });
        let cell = match width {
            _ if choices.chance(profile.floats) && float.bits() <= 64 => Type::Float(float),
            8 | 16 | 32 | 64 => Type::Int(width),
            _ => Type::Int(choices.weighted(CELL_WIDTHS)),
        };
        let (least, greatest) = profile.statements;
        let rate = |choices: &mut Choices, bold: [u8; 4], wary: [u8; 4]| {
            choices.pick(if profile.peephole { &bold } else { &wary })
        };
        Mix {
            theme: choices.weighted(profile.theme),
            statements: choices.within(least..=greatest) as usize,
            width,
            narrow: choices.pick(&[
                half,
                half,
                (width / 4).max(1),
                half.min(8),
                half.max(width - 1),
            ]),
            wide: choices.pick(&[double, double, double.max(32), double.max(64), width + 1]),
            float,
            other_float: choices.weighted(FLOAT_KINDS),
            vector,
            cell,
            flags: rate(choices, [8, 20, 35, 50], [0, 6, 15, 30]),
            annotations: rate(choices, [0, 5, 12, 30], [0, 5, 15, 35]),
            constants: choices.pick(&[50, 25, 65, 80]),
            known_inputs: choices.weighted(&[(0, 13), (25, 2), (70, 1)]),
            poison_lanes: rate(choices, [0, 0, 20, 50], [0, 0, 0, 15]),
            guarded: rate(choices, [0, 10, 30, 60], [95, 90, 75, 50]),
            punning: choices.pick(&[0, 0, 10, 40]),
            unaligned: choices.pick(&[8, 8, 8, 60]),
            ordered: choices.weighted(&[(0, 7), (20, 1)]),
            invokes: choices.weighted(&[(0, 9), (60, 1)]),
            has_profile: choices.chance(8),
            strided: choices.pick(&[10, 30, 60]),
            back_end: None,
            shapes: swarm(choices, profile.shapes),
        }
    }

    /// Whether this is the mix of an array loop's body.
    pub fn walks_arrays(&self) -> bool {
        self.strided == 100
    }

    /// The mix for what mutations add to a function.
    pub fn for_additions(choices: &mut Choices) -> Mix {
        Mix { vector: None, invokes: 0, ..Mix::draw(choices, &ADDITIONS, false) }
    }
}

/// The shapes of `groups`, each left out, kept or favoured. The first always stays.
pub(crate) fn swarm(choices: &mut Choices, groups: &[Weights<Shape>]) -> Vec<(Shape, u8)> {
    let outer = choices.next_record();
    let mut shapes = groups.concat();
    for (_, weight) in &mut shapes[1..] {
        *weight *= choices.pick(&[1, 0, 1, 0, 1, 3]);
    }
    choices.resume(outer);
    shapes
}
