//! `misfold passes`: what a campaign runs by default, and why it leaves out the rest.

use serde_json::json;

use super::{Exit, OptimizerArgs, outln, print_json};

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    optimizer: OptimizerArgs,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let spec = args.optimizer.spec()?;
    let catalogue = spec.start().catalogue()?;
    let mut run: Vec<_> = catalogue.run.iter().map(|entry| entry.pipeline.to_string()).collect();
    run.sort();
    if args.json {
        let entry = |(pass, reason): &(String, &str)| json!({ "pass": pass, "reason": reason });
        let left_out: Vec<_> = catalogue.left_out.iter().map(entry).collect();
        print_json(&json!({ "optimizer": spec.name(), "run": run, "left_out": left_out }))?;
        return Ok(Exit::Done);
    }
    outln!("Passes of {}", spec.name())?;
    outln!("\nRun alone, and the busiest also in short random sequences ({}):", run.len())?;
    run.iter().try_for_each(|pipeline| outln!("  {pipeline}"))?;
    outln!("\nLeft out ({}):", catalogue.left_out.len())?;
    let width = catalogue.left_out.iter().map(|(pass, _)| pass.len()).max().unwrap_or(0);
    for (pass, reason) in &catalogue.left_out {
        outln!("  {pass:width$}  {reason}")?;
    }
    Ok(Exit::Done)
}
