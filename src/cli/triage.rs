//! `misfold triage`: work on the findings that campaigns have left in a folder.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use misfold_driver::Spec;
use misfold_triage::{Error, Finding, Snapshot, Store};
use serde_json::json;

use super::output::{aside, counted};
use super::{Exit, OptimizerArgs, import, note, out, outln, print_json};

#[derive(clap::Args)]
pub struct Args {
    /// The findings folder
    #[arg(long, global = true, value_name = "DIR", default_value = "misfold-out")]
    out: PathBuf,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List the findings, the new ones first
    List {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Show a finding's input, both results, and what the optimizer did
    Show {
        /// A finding's id, or the start of one
        id: String,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Run findings on an optimizer, and mark them as still failing, fixed or come back
    Replay {
        /// The findings to replay [default: all]
        #[arg(value_name = "ID")]
        ids: Vec<String>,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        optimizer: OptimizerArgs,
    },
    /// Mark a finding as known, so that it is counted and listed apart
    Mute {
        /// A finding's id, or the start of one
        id: String,
        /// The reason, such as a link to the bug report
        #[arg(long, value_name = "TEXT", default_value = "no reason given")]
        why: String,
        /// Take the mark off again
        #[arg(long, conflicts_with = "why")]
        undo: bool,
    },
    /// Write a lit test and a bug report for each finding
    Export {
        /// The findings to export [default: all that are not known]
        #[arg(value_name = "ID")]
        ids: Vec<String>,
        /// Take the CHECK lines from this optimizer: what --llvm takes, or `builtin`
        #[arg(long, value_name = "LLVM")]
        checks_from: Option<String>,
        /// Where to write them [default: `export` in the findings folder]
        #[arg(long, short = 'o', value_name = "DIR")]
        to: Option<PathBuf>,
    },
    /// Write an HTML report, and a Markdown summary for a CI job
    Report {
        /// Where to write them [default: the findings folder]
        #[arg(long, short = 'o', value_name = "DIR")]
        to: Option<PathBuf>,
        /// Exit with 1 if the latest campaign brought a finding that is not known
        #[arg(long)]
        fail_on_new: bool,
    },
    /// Join other findings folders into this one
    Merge {
        #[arg(value_name = "DIR", required = true)]
        folders: Vec<PathBuf>,
    },
    /// Turn the failing inputs of a cargo-fuzz or AFL++ target into findings
    Import(import::Args),
}

pub fn run(Args { out, action }: Args) -> anyhow::Result<Exit> {
    match action {
        Action::List { json } => {
            let snapshot = read(&out)?;
            show(
                json,
                json!({ "findings": snapshot.findings, "pending": snapshot.pending }),
                snapshot.to_string(),
            )
        }
        Action::Show { id, json } => {
            let finding = read(&out)?.find(&id)?.clone();
            show(json, &finding, finding.details())
        }
        Action::Replay { ids, json, optimizer } => replay(&out, &ids, &optimizer.spec()?, json),
        Action::Mute { id, why, undo } => mute(&out, &id, (!undo).then_some(why)),
        Action::Export { ids, checks_from, to } => {
            let to = to.unwrap_or_else(|| out.join("export"));
            export(&read(&out)?, &ids, checks_from.as_deref(), &to)
        }
        Action::Report { to, fail_on_new } => {
            report(&read(&out)?, to.as_ref().unwrap_or(&out), fail_on_new)
        }
        Action::Merge { folders } => merge(&out, &folders),
        Action::Import(args) => import::run(&out, args),
    }
}

fn read(folder: &Path) -> Result<Snapshot, Error> {
    let snapshot = Store::open(folder)?.snapshot()?;
    warn_of(&snapshot.damage);
    Ok(snapshot)
}

fn warn_of(damage: &[Error]) {
    damage.iter().for_each(|error| note!("warning: {error}"));
}

/// The findings with these ids, or all if there is none.
fn select<'a>(snapshot: &'a Snapshot, ids: &[String]) -> Result<Vec<&'a Finding>, Error> {
    match ids {
        [] => Ok(snapshot.findings.iter().collect()),
        _ => ids.iter().map(|id| snapshot.find(id)).collect(),
    }
}

/// Prints one of the two forms.
fn show(json: bool, value: impl serde::Serialize, text: String) -> anyhow::Result<Exit> {
    if json { print_json(&value) } else { out!("{text}") }.map(|()| Exit::Done)
}

fn replay(folder: &Path, ids: &[String], spec: &Spec, json: bool) -> anyhow::Result<Exit> {
    let (store, before) = (Store::open(folder)?, read(folder)?);
    let findings = select(&before, ids)?;
    // A bad flag is the user's mistake, and no reason to pass over every finding.
    spec.start().validate("verify")?;
    let say = |line: String| aside(json, &line);
    say(format!("Replaying on {}", spec.name()))?;
    let (mut exit, mut skipped) = (Exit::Inconclusive, serde_json::Map::new());
    for finding in &findings {
        let known = if finding.is_known() { " (known)" } else { "" };
        match store.replay(finding, spec)? {
            Ok(status) => {
                say(format!("{status:<13}  {}{known}  {}", finding.id, finding.title()))?;
                let is_bug = status.is_failing() && !finding.is_known();
                exit = if is_bug || exit == Exit::Bug { Exit::Bug } else { Exit::Done };
            }
            Err(why) => {
                say(format!("{:<13}  {}{known}  {why}", "not judged", finding.id))?;
                skipped.insert(finding.id.clone(), why.to_string().into());
            }
        }
    }
    if findings.is_empty() {
        say("No findings.".to_owned())?;
    }
    if json {
        let after = store.snapshot()?;
        let findings = select(&after, ids)?;
        print_json(&json!({ "optimizer": spec.name(), "findings": findings, "skipped": skipped }))?;
    }
    Ok(exit)
}

fn mute(folder: &Path, id: &str, why: Option<String>) -> anyhow::Result<Exit> {
    let id = read(folder)?.find(id)?.id.clone();
    let done = if why.is_some() { "Muted" } else { "Unmuted" };
    Store::open(folder)?.mute(&id, why)?;
    outln!("{done} {id}")?;
    Ok(Exit::Done)
}

fn export(
    snapshot: &Snapshot,
    ids: &[String],
    checks_from: Option<&str>,
    folder: &Path,
) -> anyhow::Result<Exit> {
    let spec = |which| if which == "builtin" { Spec::builtin(&[]) } else { Spec::llvm(which) };
    let checks_from = checks_from.map(spec).transpose()?;
    let mut findings = select(snapshot, ids)?;
    findings.retain(|finding| !ids.is_empty() || !finding.is_known());
    if findings.is_empty() {
        note!("There is nothing to export.");
    }
    for finding in findings {
        let exported = misfold_triage::export(finding, folder, checks_from.as_ref())?;
        if let Some(caveat) = exported.caveat {
            note!("warning: {}: {caveat}, so the test records the bug under a FIXME", finding.id);
        }
        outln!("{}\n{}", exported.test.display(), exported.report.display())?;
    }
    Ok(Exit::Done)
}

fn report(snapshot: &Snapshot, folder: &Path, fail_on_new: bool) -> anyhow::Result<Exit> {
    for path in misfold_triage::report(snapshot, folder)? {
        outln!("{}", path.display())?;
    }
    let new = snapshot.findings.iter().filter(|finding| fail_on_new && finding.new);
    let reported = new.inspect(|finding| note!("new: {}  {}", finding.id, finding.title())).count();
    let unreduced = if fail_on_new { snapshot.unreduced_news } else { 0 };
    if unreduced > 0 {
        note!("new: {}, confirmed and still pending", counted(unreduced as u64, "failing case"));
    }
    Ok(if reported + unreduced > 0 { Exit::Bug } else { Exit::Done })
}

fn merge(folder: &Path, others: &[PathBuf]) -> anyhow::Result<Exit> {
    let others: Vec<_> = others.iter().map(|other| Store::open(other)).collect::<Result<_, _>>()?;
    let store = Store::create(folder)?;
    let before = store.snapshot()?.findings.len();
    warn_of(&store.merge(&others)?);
    let after = store.snapshot()?;
    after.notes.iter().for_each(|note| note!("warning: {note}"));
    let after = after.findings.len();
    outln!("Findings in {}: {after} ({} added)", folder.display(), after.saturating_sub(before))?;
    Ok(Exit::Done)
}
