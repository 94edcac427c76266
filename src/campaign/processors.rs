//! The processor, the selector and the level that a batch draws for the code generator.

use misfold_driver::{Codegen, Error, Optimizer, Spec, host_triple};
use misfold_harness::Architecture;
use misfold_seeds::{BackEnd, Platform};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::Schedule;

/// The share of batches that run under the machine verifier, which costs half as much again.
const VERIFIED: f64 = 0.08;
const POSITION_INDEPENDENT: f64 = 0.15;
const LEVELS: [(u8, u32); 4] = [(0, 3), (1, 1), (2, 5), (3, 2)];

/// A target, the percentage of its batches that use GlobalISel, and its processors. Each of those
/// has its parameters for `codegen`, and its weight among all.
type Target = (&'static str, u32, &'static [(&'static str, u32)]);

#[rustfmt::skip]
const TARGETS: &[Target] = &[
    ("x86_64-unknown-linux-gnu", 12, &[
        ("cpu=x86-64", 16), ("cpu=x86-64-v2", 12), ("cpu=x86-64-v3", 22), ("cpu=x86-64-v4", 6),
        ("cpu=skylake", 4), ("cpu=znver2", 4),
    ]),
    ("aarch64-unknown-linux-gnu", 40, &[
        ("", 24), ("cpu=cortex-a76", 14), ("+sve", 12), ("+sve2", 8), ("cpu=neoverse-v1;+sve", 4),
    ]),
    ("riscv64-unknown-linux-gnu", 35, &[
        ("+m;+a;+f;+d;+c;abi=lp64d", 10),
        ("+m;+a;+f;+d;+c;+zba;+zbb;+zbs;+zfh;abi=lp64d", 16),
        ("+m;+a;+f;+d;+c;+zbb;+zbkb;abi=lp64d", 4),
        ("+m;+a;+f;+d;+c;+v;abi=lp64d", 16),
        ("+m;+a;+f;+d;+c;+v;+zba;+zbb;+zbs;+zfh;+zvfh;abi=lp64d", 10),
        ("+m;+a;+f;+d;+c;+v;+zvl256b;+zbb;abi=lp64d", 6),
    ]),
    // These are only compiled.
    ("i686-unknown-linux-gnu", 0, &[("cpu=pentium4", 1)]),
    ("armv7-unknown-linux-gnueabihf", 0, &[("cpu=cortex-a15", 1)]),
    ("powerpc64le-unknown-linux-gnu", 0, &[("cpu=pwr9", 1)]),
    ("s390x-unknown-linux-gnu", 0, &[("cpu=z15", 1)]),
    ("riscv32-unknown-linux-gnu", 0, &[("+m;+a;+f;+d;+zbb", 1)]),
    ("loongarch64-unknown-linux-gnu", 0, &[("+d;+lsx", 1)]),
    ("mips64el-unknown-linux-gnuabi64", 0, &[("", 1)]),
    ("wasm32-unknown-unknown", 0, &[("+simd128", 1)]),
];

#[derive(Clone)]
struct Processor {
    /// With its CPU, its features and its ABI.
    step: Codegen,
    platform: Platform,
    global_isel: u32,
    weight: u32,
}

/// The processors that the LLVM under test has, as far as the user's flags leave a choice.
#[derive(Clone, Default)]
pub struct Processors {
    known: Vec<Processor>,
    /// For a step that names its own.
    named: Option<Platform>,
}

impl Processors {
    pub fn for_schedule(spec: &Spec, schedule: &Schedule) -> anyhow::Result<Processors> {
        if (0..schedule.round()).all(|turn| Codegen::of(&schedule.turn(turn).pipeline).is_none()) {
            return Ok(Processors::default());
        }
        let (mut optimizer, flags) = (spec.start(), &spec.flags);
        let is_named = flags.cpu.is_some() || !flags.features().is_empty();
        let own_triple = flags.triple.clone().unwrap_or_else(host_triple);
        let mut known = Vec::new();
        for &(triple, global_isel, processors) in TARGETS.iter().filter(|_| !is_named) {
            let is_pinned = |pinned: &String| pinned.split('-').next() == triple.split('-').next();
            if !flags.triple.as_ref().is_none_or(is_pinned) {
                continue;
            }
            let triple = flags.triple.as_deref().unwrap_or(triple);
            let Some(platform) = platform(&mut optimizer, triple)? else { continue };
            for &(parameters, weight) in processors {
                let step: Codegen = parameters.parse().map_err(anyhow::Error::msg)?;
                match optimizer.accepts_target(triple, &step) {
                    Err(Error::Flag(_)) => continue,
                    accepted => accepted?,
                }
                let platform = with_back_end(platform.clone(), &step, &[]);
                known.push(Processor { step, platform, global_isel, weight });
            }
        }
        let named = platform(&mut optimizer, &own_triple)?;
        let step = Codegen { cpu: flags.cpu.clone(), ..Codegen::at_level(2) };
        Ok(Processors { known, named: named.map(|it| with_back_end(it, &step, &flags.features())) })
    }

    /// The pipeline with all that its last step leaves open, and the platform for it. A bare
    /// `codegen` leaves open the level and the selector too.
    pub fn draw(&self, pipeline: &str, seed: u64, batch: u64) -> Option<(String, Platform)> {
        let (passes, mut step) = Codegen::split(pipeline).ok()??;
        let random = &mut Pcg64::seed_from_u64(seed.rotate_left(24) ^ batch);
        let is_open = step.cpu.is_none() && step.features.is_empty();
        let drawn = self.known.choose_weighted(random, |it| it.weight).ok().filter(|_| is_open);
        if pipeline.ends_with("codegen") {
            step.level = LEVELS.choose_weighted(random, |level| level.1).ok()?.0;
            step.global_isel = drawn.is_some_and(|it| random.random_ratio(it.global_isel, 100));
        }
        step.verify |= is_open && random.random_bool(VERIFIED);
        step.pic |= is_open && random.random_bool(POSITION_INDEPENDENT);
        let platform = match drawn {
            Some(Processor { step: own, platform, .. }) => {
                (step.cpu, step.features) = (own.cpu.clone(), own.features.clone());
                step.abi = step.abi.or(own.abi.clone());
                platform.clone()
            }
            None if is_open => self.named.clone()?,
            None => with_back_end(self.named.clone()?, &step, &[]),
        };
        Some((
            if passes.is_empty() { step.to_string() } else { format!("{passes},{step}") },
            platform,
        ))
    }
}

fn platform(optimizer: &mut Optimizer, triple: &str) -> anyhow::Result<Option<Platform>> {
    let Some(layout) = optimizer.data_layout(triple)? else { return Ok(None) };
    Ok(Some(Platform::new(triple, layout.parse()?)))
}

/// What is not known of a CPU is taken to be missing.
pub fn with_back_end(platform: Platform, step: &Codegen, features: &[String]) -> Platform {
    let has = |name: &str| step.features.iter().chain(features).any(|feature| feature == name);
    let is_x86 = Architecture::of(&platform.triple) == Some(Architecture::X86_64);
    let (vector_bits, x86_extensions): (_, &[_]) = match step.cpu.as_deref() {
        _ if !is_x86 => (if has("+zvl256b") { 256 } else { 128 }, &[]),
        Some("x86-64-v4") => (512, &["sse2", "ssse3", "sse41", "avx2"]),
        Some("x86-64-v3" | "skylake" | "znver2") => (256, &["sse2", "ssse3", "sse41", "avx2"]),
        Some("x86-64-v2") => (128, &["sse2", "ssse3", "sse41"]),
        _ => (128, &["sse2"]),
    };
    let has_scalable_vectors = has("+v") || has("+sve") || has("+sve2");
    let back_end =
        BackEnd { vector_bits, has_scalable_vectors, has_x86_fp80: is_x86, x86_extensions };
    Platform { cpus: &[], back_end: Some(back_end), ..platform }
}
