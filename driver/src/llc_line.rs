//! What the options of an `llc` in a `RUN:` line mean as a `codegen` step.

use crate::{Codegen, Run};

/// Starts of the options that choose how the output is spelt, and not what the code does.
const COSMETIC: &str = "asm-verbose asm-show-inst filetype x86-asm-syntax aarch64-neon-syntax \
    riscv-no-aliases M show-mc-encoding output-asm-variant global-isel-abort verify-dom-info \
    verify-coalescing verify-regalloc verify-misched ppc-asm-full-reg-names";

/// Starts of the options after which there is no machine code, or none that has to be right.
const OBJECTIONS: [(&str, &str); 2] = [
    ("stop- start- run-pass passes", "it runs only part of the code generator"),
    (
        "enable-unsafe-fp enable-no- enable-approx fp-contract denormal-fp",
        "it relaxes floating point",
    ),
];

/// An `llc` command, as far as it has been read.
pub(crate) struct Llc<'t> {
    /// The whole file, whose own triple applies if the command names none.
    test: &'t str,
    step: Codegen,
    global_isel: Option<bool>,
}

impl<'t> Llc<'t> {
    pub fn new(test: &'t str) -> Self {
        Llc { test, step: Codegen::at_level(2), global_isel: None }
    }

    /// Takes in an option that `opt` lacks or reads otherwise, and says whether it was one.
    pub fn read(&mut self, name: &str, value: &str, run: &mut Run) -> Result<bool, String> {
        let is_among =
            |starts: &str| starts.split_whitespace().any(|start| name.starts_with(start));
        if let Some((_, why)) = OBJECTIONS.iter().find(|(starts, _)| is_among(starts)) {
            return Err((*why).into());
        }
        let is_on = !matches!(value, "0" | "false");
        match (name, value) {
            ("O0" | "O1" | "O2" | "O3", _) => self.step.level = name.as_bytes()[1] - b'0',
            ("O", "0" | "1" | "2" | "3") => self.step.level = value.as_bytes()[0] - b'0',
            ("global-isel", _) => self.global_isel = Some(is_on),
            ("verify-machineinstrs", _) => self.step.verify = is_on,
            ("target-abi", _) => self.step.abi = Some(value.into()),
            ("relocation-model", "pic" | "static") => self.step.pic = value == "pic",
            ("march", _) => {
                let architecture =
                    if value == "x86" { "i386".into() } else { value.replace('-', "_") };
                run.flags.triple.get_or_insert(format!("{architecture}-unknown-linux-gnu"));
            }
            _ => return Ok(is_among(COSMETIC)),
        }
        Ok(true)
    }

    /// Of all targets, only AArch64 uses GlobalISel unasked.
    pub fn finish(self, run: &Run) -> Codegen {
        let own = self.test.lines().find_map(|line| line.strip_prefix("target triple = \""));
        let triple = run.flags.triple.as_deref().or(own).unwrap_or(std::env::consts::ARCH);
        let is_aarch64 = triple.starts_with("aarch64") || triple.starts_with("arm64");
        let by_default = is_aarch64 && self.step.level == 0 && !asks_for_fast_isel(run);
        Codegen { global_isel: self.global_isel.unwrap_or(by_default), ..self.step }
    }
}

fn asks_for_fast_isel(run: &Run) -> bool {
    let mut options = run.flags.llvm_args.iter().map(|arg| arg.trim_start_matches('-'));
    options.any(|option| matches!(option, "fast-isel" | "fast-isel=1" | "fast-isel=true"))
}
