//! What must hold of any reduction, on generated modules and on every kind of construct.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Mutex;

use misfold_ir::{Dialect, Module};
use misfold_reducer::Options;
use misfold_seeds::{Generator, Platform};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::{read, reduce_text};

fn module(seed: u64) -> Module {
    const WRITTEN: [&str; 5] = ["calls", "debug-info", "exceptions", "globals", "instructions"];
    if seed.is_multiple_of(2) {
        let name = WRITTEN[seed as usize / 2 % WRITTEN.len()];
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../ir/tests/text/same");
        return read(&fs::read_to_string(folder.join(name).with_extension("ll")).unwrap());
    }
    let target = Platform::for_batch(seed, seed, Dialect::default());
    read(&Generator::new("default<O2>", Dialect::default()).module(seed, 0..2, &target).to_string())
}

/// It wants a few of the module's words, each maybe more than once, and it turns down some of the
/// candidates that have them for no reason, so that it is not monotonic.
fn predicate(seed: u64, input: &str) -> impl Fn(&str) -> bool + Send + Clone + use<> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let is_word = |word: &&str| word.len() > 1 && !word.starts_with(['%', '#', '!']);
    let words: BTreeSet<_> = input.split([' ', '\n', ',', '(', ')']).filter(is_word).collect();
    let words: Vec<_> = words.into_iter().collect();
    let count = rng.random_range(1..=4);
    let chosen: Vec<_> = words.choose_multiple(&mut rng, count).collect();
    let wanted =
        |word: &&str| (word.to_string(), rng.random_range(1..=input.matches(word).count().min(3)));
    let wanted: Vec<_> = chosen.into_iter().map(wanted).collect();
    let (input, refused_in_8) = (input.to_owned(), [0, 0, 1, 4][rng.random_range(0..4)]);
    move |text| {
        let mut hasher = DefaultHasher::new();
        (seed, text).hash(&mut hasher);
        let has_all = wanted.iter().all(|(word, count)| text.matches(word).count() >= *count);
        text == input || has_all && hasher.finish() % 8 >= refused_in_8
    }
}

/// `reduce_text` also checks that every candidate is valid.
#[test]
fn the_result_is_interesting_final_and_the_same_for_any_job_count() {
    let (mut before, mut after) = (0, 0);
    for seed in 0..std::env::var("SEEDS").map_or(80, |count| count.parse().unwrap()) {
        let input = module(seed);
        let keep = predicate(seed, &input.to_string());
        let first = reduce_text(input.clone(), 1, Options::default(), keep.clone());
        let text = first.module.to_string();
        assert!(first.finished && keep(&text), "seed {seed}");

        let mut saved = read(&text);
        // The predicate goes by spelling, which a text with few words left no longer settles.
        (saved.dialect, saved.spells_out_splats) = (input.dialect, input.spells_out_splats);
        let second = reduce_text(saved, 1, Options::default(), keep.clone());
        assert_eq!(second.module.to_string(), text, "seed {seed}");

        if seed % 3 == 0 {
            let parallel = reduce_text(input.clone(), 3, Options::default(), keep);
            assert_eq!(
                (parallel.module.to_string(), parallel.tests),
                (text, first.tests),
                "seed {seed}"
            );
        }
        before += input.instruction_count();
        after += first.module.instruction_count();
    }
    assert!(after * 5 < before, "{before} instructions only became {after}");
}

#[test]
#[ignore = "needs llvm-22"]
fn llvm_accepts_every_candidate() {
    let candidates = Mutex::new(Vec::new());
    for seed in 0..std::env::var("SEEDS").map_or(30, |count| count.parse().unwrap()) {
        let input = module(seed);
        let keep = predicate(seed, &input.to_string());
        reduce_text(input, 1, Options::default(), |text| {
            candidates.lock().unwrap().push(text.to_owned());
            keep(text)
        });
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    let complaint = |text: &String| {
        fs::write(&file, text).unwrap();
        let output = std::process::Command::new("llvm-as-22")
            .arg("-disable-output")
            .arg(file.path())
            .output()
            .unwrap();
        (!output.stderr.is_empty()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
    };
    let complaints: String =
        candidates.into_inner().unwrap().iter().step_by(7).filter_map(complaint).collect();
    assert!(complaints.is_empty(), "{complaints}");
}
