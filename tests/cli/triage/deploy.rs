//! The files under `deploy/`.

use std::net::TcpListener;

use super::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
#[ignore = "needs actionlint"]
fn the_workflows_pass_actionlint() {
    for workflow in ["nightly", "pull-request"] {
        let path = format!("{ROOT}/deploy/github/{workflow}.yml");
        Ran::from(Command::new("actionlint").arg(path).output().unwrap()).exits(0);
    }
}

#[test]
#[ignore = "needs Debian's slurm-wlm and munge"]
fn a_slurm_array_survives_a_requeue_and_is_merged() {
    let scratch = Scratch::new();
    let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [controller, node] = listeners.map(|listener| listener.local_addr().unwrap().port());
    let arguments = FUZZ_MISCOMPILE.trim_start_matches("fuzz ");
    let script = format!("'{ROOT}/tests/cli/triage/slurm.sh' {controller} {node} {arguments}");
    let ran =
        shell(&scratch, &script).exits(0).says("Interrupted after").says("going on from case");
    ran.says("merge: COMPLETED");

    assert_eq!(column(&findings(&scratch, "'night 1'"), "new"), ["true"]);
    assert!(scratch.read("night 1/report.md").contains("judged in 3 runs"));
    assert!(contents(&scratch.path("night 1/shards")).is_empty());
}
