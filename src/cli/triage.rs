//! `misfold triage`: work on the findings that campaigns have left in a folder.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use clap::builder::PossibleValuesParser;
use misfold_driver::Spec;
use misfold_triage::{Error, Filer, Finding, Severity, Snapshot, Store};
use serde_json::json;
use strum::VariantNames;

use super::output::{aside, counted};
use super::{Exit, OptimizerArgs, analyze, import, note, out, outln, print_json};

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
    /// List the causes of the findings, the most urgent first
    List {
        /// List every cause and each of its findings, and not one screen
        #[arg(long)]
        all: bool,
        /// Only findings of this severity: high, medium or low
        #[arg(long, value_name = "S", value_parser = PossibleValuesParser::new(Severity::VARIANTS))]
        severity: Vec<String>,
        /// Only findings in this pass
        #[arg(long, value_name = "P")]
        pass: Vec<String>,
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
    /// Find the suspects and the releases of findings that lack them, which groups them by cause
    Analyze {
        /// The findings to analyse, even if they have been [default: all that have not]
        #[arg(value_name = "ID")]
        ids: Vec<String>,
        #[command(flatten)]
        optimizer: OptimizerArgs,
    },
    /// Mark a finding and all that have its cause as known, so that they are listed apart
    Mute {
        /// A finding's id, or the start of one
        id: String,
        /// The reason, such as a link to the bug report
        #[arg(long, value_name = "TEXT", default_value = "no reason given")]
        why: String,
        /// Mark this finding alone, and not the others of its cause
        #[arg(long)]
        only: bool,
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
        #[command(flatten)]
        optimizer: OptimizerArgs,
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
    /// Make findings of failing .ll tests, or of what a cargo-fuzz or AFL++ target saved
    Import(import::Args),
}

pub fn run(Args { out, action }: Args) -> anyhow::Result<Exit> {
    match action {
        Action::List { all, severity, pass, json } => {
            let mut snapshot = read(&out)?;
            let allows = |chosen: &[String], value: &str| {
                chosen.is_empty() || chosen.iter().any(|it| it == value)
            };
            snapshot.findings.retain(|it| {
                allows(&severity, &it.severity().to_string()) && allows(&pass, it.pass())
            });
            let text = if all { snapshot.in_full().to_string() } else { snapshot.to_string() };
            show(json, json!({ "findings": snapshot.findings, "pending": snapshot.pending }), text)
        }
        Action::Show { id, json } => {
            let snapshot = read(&out)?;
            let finding = snapshot.find(&id)?;
            show(json, finding, snapshot.details(finding))
        }
        Action::Replay { ids, json, optimizer } => replay(&out, &ids, &optimizer.spec()?, json),
        Action::Analyze { ids, optimizer } => {
            analyze::run(&out, &select(&read(&out)?, &ids)?, ids.is_empty(), &optimizer)
        }
        Action::Mute { id, why, only, undo } => mute(&out, &id, (!undo).then_some(why), only),
        Action::Export { ids, checks_from, to, optimizer } => {
            let to = to.unwrap_or_else(|| out.join("export"));
            export(&read(&out)?, &ids, checks_from.as_deref(), &to, &optimizer)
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
    let filer = Filer::new(store.clone())?.with_regressions(misfold_seeds::REGRESSIONS);
    let (mut exit, mut skipped) = (Exit::Inconclusive, serde_json::Map::new());
    for finding in &findings {
        let known = if finding.is_known() { " (known)" } else { "" };
        match store.replay(finding, spec)? {
            Ok(status) => {
                say(format!("{status:<13}  {}{known}  {}", finding.id, finding.title()))?;
                if status.is_failing() && finding.lacks_analysis() {
                    filer.analyze(spec, finding)?;
                }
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

fn mute(folder: &Path, id: &str, why: Option<String>, only: bool) -> anyhow::Result<Exit> {
    let (store, snapshot) = (Store::open(folder)?, read(folder)?);
    let finding = snapshot.find(id)?;
    let has_cause = |other: &&Finding| other.cause == finding.cause && other.id != finding.id;
    let others: Vec<_> = snapshot.findings.iter().filter(has_cause).collect();
    let is_undo = why.is_none();
    store.mute(&finding.id, why, !only)?;
    if is_undo && !only {
        others
            .iter()
            .filter(|it| it.mute.is_some())
            .try_for_each(|it| store.mute(&it.id, None, false))?;
    }
    let done = if is_undo { "Unmuted" } else { "Muted" };
    match others.len() {
        count @ 1.. if !only => {
            outln!("{done} {} and {} with its cause", finding.id, counted(count as u64, "finding"))?
        }
        _ => outln!("{done} {}", finding.id)?,
    }
    if is_undo && store.snapshot()?.find(id)?.muted_because().is_some() {
        note!("note: its cause is still muted; leave out --only to undo that");
    }
    Ok(Exit::Done)
}

fn export(
    snapshot: &Snapshot,
    ids: &[String],
    checks_from: Option<&str>,
    folder: &Path,
    optimizer: &OptimizerArgs,
) -> anyhow::Result<Exit> {
    let mut origins = analyze::Origins::new(optimizer)?;
    let spec = |which| if which == "builtin" { Spec::builtin(&[]) } else { Spec::llvm(which) };
    let checks_from = checks_from.map(spec).transpose()?;
    let mut findings = select(snapshot, ids)?;
    findings.retain(|finding| !ids.is_empty() || !finding.is_known());
    if findings.is_empty() {
        note!("There is nothing to export.");
    }
    for finding in findings {
        let exported = misfold_triage::export(
            finding,
            folder,
            checks_from.as_ref(),
            origins.of(finding).as_ref(),
        )?;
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
