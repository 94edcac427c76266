//! The figures of docs/builtin.md, as Markdown tables.
//!
//!     cargo bench --bench builtin -- [passes] [faults]

mod faults;
mod passes;

use clap::{Parser, ValueEnum};

#[derive(Parser)]
struct Args {
    /// The tables to measure
    #[arg(default_values = ["passes", "faults"])]
    tables: Vec<Table>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// What each pass removes, beside LLVM 22's pass of the same name
    Passes,
    /// How many cases a campaign needs to find each fault
    Faults,
}

fn main() -> anyhow::Result<()> {
    Args::parse().tables.into_iter().try_for_each(|table| match table {
        Table::Passes => passes::print_table(),
        Table::Faults => faults::print_table(),
    })
}
