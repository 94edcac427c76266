//! What each built-in pass removes from generated functions, beside LLVM's pass of the same name.
//!
//! Dead code is removed before and after, so that neither side gets credit for tidying up.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use misfold_driver::{Optimizer, Outcome, Spec};
use misfold_ir::{BlockId, Body, Dialect, Module, Op};
use misfold_passes::{Options, Pipeline};
use misfold_seeds::{Generator, Platform};

const SEED: u64 = 1;
const BATCHES: u64 = 100;
const BATCH: u64 = 50;
const PASSES: &[&str] =
    &["gvn", "newgvn", "loop-mssa(licm)", "instsimplify", "instcombine", "simplifycfg"];

/// Loads and instructions.
type Counts = [i64; 2];

pub fn print_table() -> Result<()> {
    let mut optimizers = [Spec::builtin(&[])?.start(), Spec::llvm("22")?.start()];
    println!("| Pass | Loads | Removed | By LLVM | Instructions | Removed | By LLVM |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for pass in PASSES {
        let [before, ours, llvm] = measure(pass, &mut optimizers)?;
        let cells = |kind: usize| {
            format!(
                "{} | {} | {}",
                before[kind],
                before[kind] - ours[kind],
                before[kind] - llvm[kind]
            )
        };
        println!("| `{pass}` | {} | {} |", cells(0), cells(1));
    }
    println!();
    Ok(())
}

/// The counts of the input, and of each optimizer's output.
fn measure(pass: &str, optimizers: &mut [Optimizer; 2]) -> Result<[Counts; 3]> {
    let generator = Generator::new(pass, Dialect::default());
    let only_loops = pass.contains("licm");
    let mut totals = [Counts::default(); 3];
    for batch in 0..BATCHES {
        let target = Platform::for_batch(SEED, batch, Dialect::default());
        let source =
            without_dead_code(generator.module(SEED, batch * BATCH..(batch + 1) * BATCH, &target))?;
        let [ours, llvm] =
            optimizers.each_mut().map(|optimizer| optimizer.optimize(&source.to_string(), pass));
        let Outcome::Optimized(ours) = ours? else {
            bail!("the built-in {pass} fails on batch {batch}")
        };
        // LLVM crashes on a few batches, which then count for neither side.
        let Outcome::Optimized(llvm) = llvm? else { continue };
        count(&source, only_loops, &mut totals[0]);
        for (text, total) in [ours, llvm].iter().zip(&mut totals[1..]) {
            count(&without_dead_code(misfold_ir::parse(text.as_bytes())?)?, only_loops, total);
        }
    }
    Ok(totals)
}

fn without_dead_code(mut module: Module) -> Result<Module> {
    "dce".parse::<Pipeline>()?.run(&mut module, &Options::default())?;
    Ok(module)
}

/// In loops, phis and branches are left out: LICM adds some to put each loop in its simple form.
fn count(module: &Module, only_loops: bool, [loads, instructions]: &mut Counts) {
    for (_, body) in module.definitions() {
        let blocks = body.order.iter().filter(|&&block| !only_loops || is_in_cycle(body, block));
        for op in blocks.flat_map(|&block| body[block].insts()).map(|&inst| &body[inst].op) {
            *loads += i64::from(matches!(op, Op::Load(_)));
            *instructions += i64::from(!(only_loops && matches!(op, Op::Phi | Op::Br)));
        }
    }
}

fn is_in_cycle(body: &Body, block: BlockId) -> bool {
    let mut reached = BTreeSet::new();
    let mut pending = body.successors(block).to_vec();
    while let Some(next) = pending.pop() {
        if reached.insert(next) {
            pending.extend(body.successors(next));
        }
    }
    reached.contains(&block)
}
