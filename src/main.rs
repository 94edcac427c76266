//! The `misfold` command.

fn main() -> std::process::ExitCode {
    misfold::cli::main()
}

/// Generating, parsing and lowering make many small allocations. LLVM keeps the C library's
/// allocator, so that it fails in a worker as it does in `opt`.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
