//! Optimizers whose bugs are known: shell scripts that edit the IR. Triage's tests use them too.

use std::time::Duration;

use misfold_harness::{Failure, Spec, first_failure};
use misfold_ir::{Dialect, Module};

/// An optimizer that runs `script` with the IR in `$ir` and `opt`'s arguments in `$*`, and then
/// prints `$ir`. `edit` runs sed on the IR, and `has` searches it.
pub fn optimizer(script: &str) -> Spec {
    optimizer_of(Dialect::NEWEST, script)
}

pub fn optimizer_of(dialect: Dialect, script: &str) -> Spec {
    let script = format!(
        r#"ir=$(cat)
           edit() {{ ir=$(printf "%s\n" "$ir" | sed -E "$1"); }}
           has() {{ case $ir in *"$1"*) ;; *) false;; esac; }}
           {script}
           printf "%s\n" "$ir""#
    );
    let mut spec = Spec::command(&format!("sh -c '{script}' opt"), Some(dialect)).unwrap();
    spec.limits.time = Duration::from_millis(600);
    spec
}

pub fn module(text: &str) -> Module {
    let module = misfold_ir::parse(text.as_bytes()).unwrap();
    misfold_ir::verify(&module).unwrap();
    module
}

pub fn failure(spec: &Spec, text: &str, pipeline: &str) -> Failure {
    first_failure(&mut spec.start(), &module(text), pipeline, Vec::new()).unwrap().unwrap()
}
