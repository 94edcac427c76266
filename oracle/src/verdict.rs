//! What the oracle can say of a pair of functions.

use std::fmt;

use misfold_ir::Name;

use crate::input::Input;
use crate::rules::Departure;

#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    /// Interpreter runs, of either side.
    pub executions: u64,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    /// Nothing that the function reaches differs, so nothing was run.
    Unchanged,
    /// The target refined the source on `inputs` inputs on which the source is defined.
    Agrees {
        inputs: u64,
        exhaustive: bool,
        caveats: Caveats,
    },
    Diverges(Box<Divergence>),
    Inconclusive(Reason),
}

/// What an agreement leaves out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Caveats {
    /// The inputs on which either side ran too long to be compared.
    pub out_of_fuel: u64,
    /// The inputs on which the sides differed, but a free choice might explain it.
    pub undecided: u64,
    /// The annotations of either side that could make it undefined and that were not enforced.
    pub unenforced: Vec<Name>,
}

impl Caveats {
    pub fn is_empty(&self) -> bool {
        *self == Caveats::default()
    }
}

impl fmt::Display for Caveats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs = |count| if count == 1 { "1 input".into() } else { format!("{count} inputs") };
        let mut parts = Vec::new();
        if self.out_of_fuel > 0 {
            parts.push(format!("{} ran out of fuel", inputs(self.out_of_fuel)));
        }
        if self.undecided > 0 {
            parts.push(format!("{} hung on a free choice", inputs(self.undecided)));
        }
        if !self.unenforced.is_empty() {
            parts.push(format!("not enforced: {}", self.unenforced.join(", ")));
        }
        f.write_str(&parts.join("; "))
    }
}

/// A run of the target that no run of the source allows.
#[derive(Clone, Debug)]
pub struct Divergence {
    pub function: Name,
    pub input: Input,
    pub mismatch: Mismatch,
    /// What the source does, as a phrase such as `returns i8 1`.
    pub expected: String,
    /// What the target does instead.
    pub actual: String,
    /// Where the target's poison or undefined behaviour was born.
    pub origin: Option<Origin>,
    pub departure: Option<Departure>,
    /// The source's annotations that could make it undefined and that were not enforced. If there
    /// are any, the divergence counts only if [`without_unmodelled`](crate::without_unmodelled)
    /// the optimizer still causes one.
    pub unmodelled: Vec<Name>,
    /// Where machine code did it, as a phrase such as `natively`.
    pub seen: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum Mismatch {
    #[strum(to_string = "wrong value")]
    Value,
    #[strum(to_string = "new poison")]
    Poison,
    #[strum(to_string = "new undefined behaviour")]
    UndefinedBehaviour,
    #[strum(to_string = "wrong memory")]
    Memory,
    #[strum(to_string = "wrong external effects")]
    Calls,
    #[strum(to_string = "changed termination")]
    Termination,
    /// It writes shared memory that the source leaves alone, which another thread may be using.
    #[strum(to_string = "new store")]
    NewStore,
    #[strum(to_string = "weaker synchronization")]
    Synchronization,
    #[strum(to_string = "wrong floating-point exceptions")]
    FloatExceptions,
}

/// An instruction at which something went wrong.
#[derive(Clone, Debug)]
pub struct Origin {
    /// Counted from 1 in the text that the module was parsed from, or else 0.
    pub line: u32,
    pub text: String,
    pub cause: String,
}

/// Why there is no verdict. The text is short, and fit to be counted by.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    Unsupported(Name),
    AlwaysUndefined,
    OutOfFuel,
    FreeChoice,
    SignatureChanged,
    Removed,
    /// By [`interrupt`](crate::interrupt) or by [`Options::deadline`](crate::Options::deadline).
    Interrupted,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reason::Unsupported(what) => write!(f, "not modelled: {what}"),
            Reason::AlwaysUndefined => f.write_str("the source is undefined on every input tried"),
            Reason::OutOfFuel => f.write_str("out of fuel"),
            Reason::FreeChoice => f.write_str("the result depends on a free choice"),
            Reason::SignatureChanged => f.write_str("the signature changed"),
            Reason::Interrupted => f.write_str("interrupted"),
            Reason::Removed => f.write_str("the function was removed"),
        }
    }
}
