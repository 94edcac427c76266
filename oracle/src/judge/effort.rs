//! How hard to look for an input that tells two functions apart.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// A few dozen inputs: another function is a better bet than another input.
    Campaign,
    /// The first inputs, then a short search near them.
    Reduce,
    Thorough,
}

/// What an [`Effort`] may spend. Fuel and work are counted in instructions.
pub struct Budget {
    /// The search ends after this many inputs on which the source is defined.
    pub defined_inputs: u64,
    /// Or after this many in all.
    pub inputs: u64,
    /// Or once all runs together have done this much.
    pub work: u64,
    /// With no more lists of arguments than this, each is tried.
    pub exhaustive: u64,
    /// The fuel of a run: at first, and while most runs need more than that.
    pub fuel: [u64; 2],
    pub choices: u32,
}

impl Effort {
    pub(super) fn budget(self) -> Budget {
        match self {
            Effort::Campaign => Budget {
                defined_inputs: 20,
                inputs: 48,
                work: 60_000,
                exhaustive: 300,
                fuel: [2_500, 20_000],
                choices: 8,
            },
            Effort::Reduce => Budget {
                defined_inputs: 100,
                inputs: 200,
                work: 200_000,
                exhaustive: 300,
                fuel: [2_500, 20_000],
                choices: 64,
            },
            Effort::Thorough => Budget {
                defined_inputs: 8_000,
                inputs: 20_000,
                work: 5_000_000,
                exhaustive: 70_000,
                fuel: [10_000, 1_000_000],
                choices: 600,
            },
        }
    }
}
