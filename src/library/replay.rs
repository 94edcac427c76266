//! Regression tests, inside the user's own `cargo test`.

use std::path::{Path, PathBuf};

use misfold_triage::{Finding, Store};

use super::optimizer::spec_of;
use super::verdict::check_module;
use super::{Error, Optimizer, Verdict, read_source};
use crate::test_file::ll_files;

/// Checks every `.ll` file below a folder, and fails with [`Error::Regressions`] if any shows a bug.
///
/// ```no_run
/// # fn my_pass(ir: &str) -> String { ir.into() }
/// // In a function that is marked #[test]:
/// misfold::replay(my_pass, "tests/regressions").unwrap();
/// ```
///
/// The files can be those that [`Failure::save`](crate::Failure::save) wrote, or any other IR. RUN
/// lines are ignored. A folder that is missing or has no test is an error, and so is a recorded
/// miscompile that can no longer be judged: neither shows that the bug is gone.
///
/// The folder can also be that of [`Campaign::out`](crate::Campaign::out), in which case its
/// findings are checked, but for the muted ones.
pub fn replay(optimizer: impl Optimizer, folder: impl AsRef<Path>) -> Result<(), Error> {
    let spec = spec_of(optimizer)?;
    let mut regressions = Vec::new();
    for path in tests_in(folder.as_ref()).map_err(Error::system)? {
        let text = misfold_ir::read_text(&path).map_err(Error::system)?;
        let label = path.display().to_string();
        let mut source = read_source(&text, &label)?;
        source.weaken_to(spec.dialect());
        let inputs = misfold_triage::recorded_inputs(&String::from_utf8_lossy(&text));
        let was_wrong = !inputs.is_empty();
        match check_module(&spec, &source, inputs) {
            Ok(verdict @ Verdict::Fails(_)) => regressions.push((path, verdict)),
            Ok(doubt @ Verdict::Inconclusive(_)) if was_wrong => regressions.push((path, doubt)),
            Ok(_) => {}
            Err(Error::Ir(why)) => return Err(Error::Ir(format!("{label}: {why}"))),
            Err(error) => return Err(error),
        }
    }
    if regressions.is_empty() { Ok(()) } else { Err(Error::Regressions(regressions)) }
}

fn tests_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !Store::exists(folder) {
        return ll_files(&[folder.to_owned()]);
    }
    let mut snapshot = Store::open(folder)?.snapshot()?;
    if let Some(damage) = snapshot.damage.pop() {
        return Err(damage.into());
    }
    Ok(snapshot.findings.iter().filter(|finding| !finding.is_known()).map(Finding::test).collect())
}
