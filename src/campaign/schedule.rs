//! Which pipeline each batch gets. It depends on the seed and the batch's number alone.

use misfold_driver::catalogue::Catalogue;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

/// The name under which all random sequences are counted, which keeps the statistics bounded.
const SEQUENCES: &str = "random sequences";

/// How many turns a busy pass has for each turn of another.
const BUSY_TURNS: usize = 5;
/// One turn in this many goes to a random sequence.
const SEQUENCE_EVERY: usize = 6;
const LONGEST_SEQUENCE: usize = 4;
/// One turn in this many goes to a code generator. Such a turn is slow, so that is about a third of
/// the time of all turns.
const CODEGEN_EVERY: usize = 9;

/// Passes with so many rules that they get this many further turns in a round.
const LARGEST: [(&str, usize); 6] = [
    ("instcombine", 40),
    ("instsimplify", 5),
    ("slp-vectorizer", 20),
    ("vector-combine", 5),
    ("loop-vectorize", 10),
    ("indvars", 10),
];

pub struct Schedule {
    seed: u64,
    /// One round. `None` stands for a random sequence.
    turns: Vec<Option<String>>,
    /// What random sequences are made of.
    sequence_passes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub pipeline: String,
    /// What its statistics are kept under.
    pub label: String,
}

impl Turn {
    pub fn of(pipeline: &str) -> Turn {
        Turn { pipeline: pipeline.into(), label: pipeline.into() }
    }
}

impl Schedule {
    /// The user's pipelines, in turn.
    pub fn of_pipelines(pipelines: Vec<String>) -> Schedule {
        Schedule {
            seed: 0,
            turns: pipelines.into_iter().map(Some).collect(),
            sequence_passes: vec![],
        }
    }

    /// Every pass alone at least once a round, and short random sequences.
    pub fn of_catalogue(catalogue: &Catalogue, seed: u64) -> Schedule {
        let (mut turns, mut sequence_passes) = (Vec::new(), Vec::new());
        for entry in &catalogue.run {
            let (pipeline, names) = (entry.pipeline.to_string(), entry.pipeline.names());
            let extra = LARGEST.iter().find(|(name, _)| names == [*name]).map_or(0, |it| it.1);
            let count = if entry.busy { BUSY_TURNS + extra } else { 1 };
            turns.extend(std::iter::repeat_n(Some(pipeline.clone()), count));
            if entry.busy && names != ["default"] {
                sequence_passes.push(pipeline);
            }
        }
        if !sequence_passes.is_empty() {
            turns.resize(turns.len() + turns.len() / (SEQUENCE_EVERY - 1), None);
        }
        turns.shuffle(&mut Pcg64::seed_from_u64(seed));
        Schedule { seed, turns, sequence_passes }
    }

    /// Gives the code generators their share.
    pub fn with_codegen(mut self) -> Schedule {
        let share = self.turns.len().div_ceil(CODEGEN_EVERY - 1);
        self.turns.extend(std::iter::repeat_n(Some("codegen".into()), share));
        self.turns.shuffle(&mut Pcg64::seed_from_u64(self.seed));
        self
    }

    /// How many turns a round has.
    pub fn round(&self) -> u64 {
        self.turns.len() as u64
    }

    /// Its pipelines, some of them many times.
    pub fn pipelines(&self) -> impl Iterator<Item = &str> {
        self.turns.iter().flatten().map(String::as_str)
    }

    pub fn turn(&self, number: u64) -> Turn {
        match &self.turns[(number % self.round()) as usize] {
            Some(pipeline) => Turn::of(pipeline),
            None => Turn { pipeline: self.sequence(number), label: SEQUENCES.into() },
        }
    }

    /// A turn for this pipeline, if the schedule could have it.
    pub fn turn_of(&self, pipeline: &str) -> Option<Turn> {
        if self.pipelines().any(|turn| turn == pipeline) {
            return Some(Turn::of(pipeline));
        }
        let is_sequence =
            pipeline.split(',').all(|pass| self.sequence_passes.iter().any(|it| it == pass));
        is_sequence.then(|| Turn { pipeline: pipeline.into(), label: SEQUENCES.into() })
    }

    fn sequence(&self, number: u64) -> String {
        let mut random = Pcg64::seed_from_u64(self.seed.rotate_left(32) ^ number);
        let length = random.random_range(2..=LONGEST_SEQUENCE);
        let passes = (0..length).filter_map(|_| self.sequence_passes.choose(&mut random).cloned());
        passes.collect::<Vec<_>>().join(",")
    }
}

#[cfg(test)]
mod tests {
    use misfold_driver::Spec;

    use super::*;

    #[test]
    fn a_round_has_every_pass_alone_and_sequences_that_llvm_accepts() {
        let mut llvm = Spec::llvm("rustc").unwrap().start();
        let catalogue = llvm.catalogue().unwrap();
        let schedule = Schedule::of_catalogue(&catalogue, 1);
        let round: Vec<_> = (0..schedule.round()).map(|number| schedule.turn(number)).collect();
        for entry in &catalogue.run {
            assert!(round.contains(&Turn::of(&entry.pipeline.to_string())), "{}", entry.pipeline);
        }
        let sequences: Vec<_> = round.iter().filter(|turn| turn.label == SEQUENCES).collect();
        assert!(sequences.len() > 20);
        for turn in sequences {
            assert!(llvm.validate(&turn.pipeline).unwrap().names().len() >= 2);
        }
    }
}
