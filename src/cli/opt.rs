//! `misfold opt`: the built-in optimizer, spelt as LLVM's `opt` is.

use std::path::{Path, PathBuf};

use anyhow::Context;
use misfold_ir::{Dialect, Module};
use misfold_passes::{Fault, Options, Pipeline};

use super::{Exit, note, out, outln, parse_dialect};

#[derive(clap::Args)]
pub struct Args {
    /// The module to optimize, or - for stdin
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The passes to run, such as gvn or 'loop-mssa(licm),dce'
    #[arg(long, short, value_name = "PIPELINE", default_value = "verify")]
    passes: String,
    /// Write text. There is no other form, so this changes nothing
    #[arg(short = 'S')]
    _text: bool,
    /// Where to write the result, or - for stdout
    #[arg(short, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Write no module, only what printing passes have to say
    #[arg(long)]
    disable_output: bool,
    /// Switch on one of the faults that `misfold faults` lists
    #[arg(long, value_name = "NAME")]
    fault: Vec<Fault>,
    /// The LLVM release whose syntax to write and whose rules to apply [default: the input's]
    #[arg(long, value_name = "N", value_parser = parse_dialect)]
    dialect: Option<Dialect>,
    /// LICM hoists nothing from a block that more paths than this lead away from
    #[arg(long, value_name = "N", default_value_t = Options::default().licm_divergence_threshold)]
    licm_divergence_threshold: u32,
    /// Run verify<memoryssa> after every pass
    #[arg(long)]
    verify_memoryssa: bool,
    /// Print the LLVM release that this stands in for
    #[arg(long)]
    version: bool,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    if args.version {
        let (own, release) = (env!("CARGO_PKG_VERSION"), args.dialect.unwrap_or_default());
        outln!("misfold opt {own}, standing in for LLVM version {release}.0.0")?;
        return Ok(Exit::Done);
    }
    let pipeline: Pipeline = args.passes.parse()?;
    let options = Options {
        faults: args.fault.iter().copied().collect(),
        licm_divergence_threshold: args.licm_divergence_threshold,
        verify_memoryssa: args.verify_memoryssa,
    };
    let mut module = read(&args.file)?;
    module.dialect = args.dialect.unwrap_or(module.dialect);
    match pipeline.run(&mut module, &options) {
        Ok(printed) if printed.is_empty() => {}
        Ok(printed) => note!("{}", printed.trim_end()),
        Err(failure) => {
            note!("error: {failure}");
            return Ok(Exit::Bug);
        }
    }
    if !args.disable_output {
        write(&args.output, &misfold_ir::print(&module, module.dialect)?)?;
    }
    Ok(Exit::Done)
}

fn read(file: &Path) -> Result<Module, misfold_ir::ReadError> {
    if file == "-" {
        misfold_ir::read_from(std::io::stdin(), "<stdin>")
    } else {
        misfold_ir::read(file)
    }
}

fn write(file: &Path, text: &str) -> anyhow::Result<()> {
    if file == "-" {
        return out!("{text}");
    }
    std::fs::write(file, text).with_context(|| format!("cannot write {}", file.display()))
}
