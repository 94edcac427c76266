//! An instrumented libLLVM calls the engine's runtime, and has to find it in the executable.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        for symbols in ["__sanitizer_*", "__sancov_*", "__afl_*", "__cmplog_*"] {
            println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol={symbols}");
        }
    }
}
