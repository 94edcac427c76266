//! A fixed list of names, written as one string.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

pub struct Words {
    text: &'static str,
    set: OnceLock<FxHashSet<&'static str>>,
}

impl Words {
    pub const fn new(text: &'static str) -> Words {
        Words { text, set: OnceLock::new() }
    }

    pub fn contains(&self, word: &str) -> bool {
        self.set.get_or_init(|| self.text.split_ascii_whitespace().collect()).contains(word)
    }
}
