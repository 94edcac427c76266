//! The solver of `check` and `compare`.

use std::time::Duration;

use misfold_oracle::Solver;

use super::note;

#[derive(clap::Args)]
pub struct SolverArgs {
    /// How long Z3 may look for a rare input to each function, or 0s to do without it
    #[arg(long, value_name = "TIME", default_value = "2s", value_parser = humantime::parse_duration)]
    solver_time: Duration,
}

impl SolverArgs {
    pub fn solver(&self) -> Option<Solver> {
        if self.solver_time.is_zero() {
            return None;
        }
        let solver = Solver::installed(self.solver_time);
        if solver.is_none() {
            note!(
                "note: with Z3 on the path (`apt install z3`), misfold also finds bugs that need a rare input"
            );
        }
        solver
    }
}
