//! `misfold faults`: the faults that can be switched on in the built-in optimizer.

use misfold_passes::Fault;
use serde_json::json;

use super::{Exit, outln, print_json};

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object, which also says what each fault does
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    if args.json {
        let entry = |fault: &Fault| {
            json!({
                "name": fault.name(),
                "pipeline": fault.pipeline(),
                "transform": fault.transform().to_string(),
                "summary": fault.summary(),
            })
        };
        print_json(&json!({ "faults": Fault::ALL.iter().map(entry).collect::<Vec<_>>() }))?;
        return Ok(Exit::Done);
    }
    let width = Fault::ALL.iter().map(|fault| fault.name().len()).max().unwrap_or(0);
    Fault::ALL.iter().try_for_each(|fault| outln!("{fault:width$}  {}", fault.pipeline()))?;
    Ok(Exit::Done)
}
