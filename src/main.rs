//! misfold, a differential fuzzer and reducer for LLVM IR optimizers.

mod campaign;
mod cli;
mod test_file;

fn main() -> std::process::ExitCode {
    cli::main()
}
