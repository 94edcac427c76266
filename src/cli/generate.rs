//! `misfold generate`: the test functions that a campaign starts from, as one module.

use anyhow::Context;
use misfold_driver::{Codegen, Pipeline, Spec};
use misfold_ir::Dialect;
use misfold_seeds::{Generator, Platform};

use super::{Exit, out, parse_dialect};
use crate::campaign::with_back_end;

/// A million functions are about a gigabyte of text, and several in memory.
const MOST_FUNCTIONS: u64 = 1_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// The seed of the campaign whose functions these are
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// How many test functions to write
    #[arg(long, default_value_t = 10, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u64).range(..=MOST_FUNCTIONS))]
    count: u64,
    /// Favour what these passes work on [default: a bit of everything]
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<Pipeline>,
    /// The target triple, which also settles the data layout [default: x86-64 Linux]
    #[arg(long, value_name = "TRIPLE")]
    triple: Option<String>,
    /// The LLVM release to write for [default: that of the optimizer that `fuzz` would choose]
    #[arg(long, value_parser = parse_dialect, value_name = "N")]
    dialect: Option<Dialect>,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let dialect = args.dialect.map_or_else(|| Spec::best().map(|best| best.dialect()), Ok)?;
    let mut platform = match &args.triple {
        Some(triple) => platform_for(triple, dialect)?,
        None => Platform::for_batch(args.seed, 0, dialect),
    };
    let pipeline = args.passes.map(|pipeline| pipeline.to_string()).unwrap_or_default();
    if let Some((_, step)) = Codegen::split(&pipeline)? {
        platform = with_back_end(platform, &step, &[]);
    }
    let module = Generator::new(&pipeline, dialect).module(args.seed, 0..args.count, &platform);
    out!("{}", misfold_ir::print(&module, dialect)?)?;
    Ok(Exit::Done)
}

/// Asks an LLVM of that release for the layout, as a campaign does, if one is installed.
fn platform_for(triple: &str, dialect: Dialect) -> anyhow::Result<Platform> {
    let llvm = Spec::installed().into_iter().find(|spec| spec.dialect() == dialect);
    match llvm.map(|spec| spec.start().data_layout(triple)).transpose()?.flatten() {
        Some(layout) => Ok(Platform::new(triple, layout.parse()?)),
        None => Platform::named(triple, dialect)
            .with_context(|| format!("the data layout for the triple `{triple}` is not known")),
    }
}
