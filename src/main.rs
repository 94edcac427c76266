//! misfold, a differential fuzzer and reducer for LLVM IR optimizers.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
