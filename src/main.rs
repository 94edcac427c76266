//! The `misfold` command.

fn main() -> std::process::ExitCode {
    misfold::cli::main()
}
