//! Watches the comparisons of a run, so that the search for inputs can get past guards.

use crate::lane::Site;

/// The comparisons that are kept from one run.
const KEPT: usize = 48;
/// The cases of one switch that count as comparisons.
const CASES: usize = 8;

const FAILED: u8 = 1;
const HELD: u8 = 2;
const EQUAL: u8 = 4;

#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    site: Site,
    pub operands: [u128; 2],
    pub width: u32,
}

#[derive(Default)]
pub struct Probe {
    pub is_on: bool,
    /// Whether it watches comparisons between different objects too. Those only lead to a departure.
    pub watches_strangers: bool,
    /// Whether this run saw a comparison come out in a new way.
    pub saw_news: bool,
    /// This run's comparisons that have yet to come out in every way.
    pub comparisons: Vec<Comparison>,
    histories: Vec<History>,
}

#[derive(Clone, Copy, Default)]
struct History {
    /// The outcomes seen so far, or for a switch the cases taken.
    outcomes: u8,
    /// The most low bits in which the operands have agreed. Carries only move up, so a guard on a
    /// sum, a product or a xor can be met one bit at a time.
    agreed_bits: u8,
}

impl Probe {
    pub fn clear(&mut self) {
        self.histories.clear();
    }

    pub fn begin_run(&mut self) {
        self.saw_news = false;
        self.comparisons.clear();
    }

    /// Notes what a site has done, and gives all the outcomes that it has had.
    fn note(&mut self, site: Site, outcomes: u8, agreed_bits: u8) -> u8 {
        if self.histories.len() <= site as usize {
            self.histories.resize(site as usize + 1, History::default());
        }
        let history = &mut self.histories[site as usize];
        self.saw_news |= outcomes & !history.outcomes != 0 || agreed_bits > history.agreed_bits;
        history.outcomes |= outcomes;
        history.agreed_bits = agreed_bits.max(history.agreed_bits);
        history.outcomes
    }

    fn keep(&mut self, comparison: Comparison) {
        // A loop would otherwise fill the list with one comparison.
        let is_repeat = |kept: &Comparison| {
            kept.site == comparison.site && kept.operands[1] == comparison.operands[1]
        };
        if self.comparisons.len() < KEPT
            && comparison.width <= 128
            && !self.comparisons.iter().rev().take(4).any(is_repeat)
        {
            self.comparisons.push(comparison);
        }
    }

    #[inline(never)]
    pub fn compared(&mut self, site: Site, operands: [u128; 2], width: u32, holds: bool) {
        let outcome =
            if holds { HELD } else { FAILED } | if operands[0] == operands[1] { EQUAL } else { 0 };
        let agreed_bits = (operands[0] ^ operands[1]).trailing_zeros() as u8;
        if self.note(site, outcome, agreed_bits) != FAILED | HELD | EQUAL {
            self.keep(Comparison { site, operands, width });
        }
    }

    pub fn switched(&mut self, site: Site, value: u128, width: u32, cases: &[(u128, u32)]) {
        let cases = || cases.iter().take(CASES).enumerate();
        let taken = cases().find(|(_, case)| case.0 == value).map_or(0, |(index, _)| 1 << index);
        let seen = self.note(site, taken, 0);
        for (_, case) in cases().filter(|(index, _)| seen & 1 << index == 0) {
            self.keep(Comparison { site, operands: [value, case.0], width });
        }
    }
}
