//! The architectures whose code can be executed, and what executes it.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::{env, fmt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Architecture {
    X86_64,
    AArch64,
    RiscV64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Executor {
    Native,
    /// The path of a qemu-user.
    Emulator(PathBuf),
}

impl Architecture {
    pub const ALL: [Architecture; 3] = [Self::X86_64, Self::AArch64, Self::RiscV64];

    pub fn of(triple: &str) -> Option<Architecture> {
        match triple.split('-').next()? {
            "x86_64" | "amd64" => Some(Self::X86_64),
            "aarch64" | "arm64" => Some(Self::AArch64),
            "riscv64" => Some(Self::RiscV64),
            _ => None,
        }
    }

    /// As triples and qemu spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::AArch64 => "aarch64",
            Self::RiscV64 => "riscv64",
        }
    }

    pub fn triple(self) -> String {
        format!("{}-unknown-linux-gnu", self.name())
    }

    /// What this machine has to execute such code with, the best first.
    pub fn executors(self) -> Vec<Executor> {
        if !cfg!(target_os = "linux") {
            return Vec::new();
        }
        let names = ["", "-static"].map(|suffix| format!("qemu-{}{suffix}", self.name()));
        let search_path = env::var_os("PATH").unwrap_or_default();
        let emulator = env::split_paths(&search_path)
            .flat_map(|folder| names.each_ref().map(|name| folder.join(name)))
            .find(|path| path.is_file());
        let native = self.is_native().then_some(Executor::Native);
        native.into_iter().chain(emulator.map(Executor::Emulator)).collect()
    }

    /// A processor without LZCNT or BMI takes their instructions for others, and does not trap.
    fn is_native(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        if self == Self::X86_64 {
            return is_x86_feature_detected!("lzcnt") && is_x86_feature_detected!("bmi1");
        }
        false
    }

    /// The values of `vscale` that an emulator can be given.
    pub(crate) fn vscales(self) -> RangeInclusive<u32> {
        match self {
            Self::X86_64 => 1..=1,
            Self::AArch64 => 1..=16,
            Self::RiscV64 => 2..=16,
        }
    }

    /// The bits that a vector register has for each step of `vscale`.
    pub(crate) fn bits_per_vscale(self) -> u32 {
        if self == Self::RiscV64 { 64 } else { 128 }
    }

    /// Values for qemu's `-cpu`, to be tried in order. It has RISC-V's `max` from 8.2 on.
    pub(crate) fn emulated_cpus(self, vscale: u32) -> Vec<String> {
        let bits = vscale * self.bits_per_vscale();
        match self {
            Self::X86_64 => vec!["max".into()],
            Self::AArch64 => vec![format!("max,pauth=off,sve-default-vector-length={}", bits / 8)],
            Self::RiscV64 => vec![
                format!("max,vlen={bits}"),
                format!("rv64,v=true,vext_spec=v1.0,vlen={bits},Zfh=true,zbkb=true"),
            ],
        }
    }

    /// Whether `code` starts with an instruction that is meant to be illegal.
    pub(crate) fn is_trap(self, code: &[u8]) -> bool {
        match self {
            // ud2 and ud1
            Self::X86_64 => matches!(code, [0x0f, 0x0b | 0xb9, ..] | [0x67, 0x0f, 0xb9, ..]),
            // udf
            Self::AArch64 => matches!(code, [_, _, 0, 0, ..]),
            // unimp, in both lengths
            Self::RiscV64 => matches!(code, [0, 0, ..] | [0x73, 0x10, 0x00, 0xc0, ..]),
        }
    }

    /// An instruction in `code` that some releases of the emulator get wrong.
    pub(crate) fn misemulated(self, code: &[u8]) -> Option<&'static str> {
        let is_ctzw = |it: &[u8]| matches!(*it, [a, b, c, 0x60] if (a & 0x7f, b & 0x70, c & 0xf0) == (0x1b, 0x10, 0x10));
        (self == Self::RiscV64 && code.windows(4).step_by(2).any(is_ctzw))
            .then_some("ctzw, which qemu 7.2 gets wrong for a word of zero")
    }

    /// The offsets of the program counter and the stack pointer in Linux's `ucontext_t`.
    pub(crate) fn context_offsets(self) -> (u64, u64) {
        match self {
            Self::X86_64 => (168, 160),
            Self::AArch64 => (440, 432),
            Self::RiscV64 => (176, 192),
        }
    }

    /// The registers that a call must preserve, in the order in which the runtime saves them.
    pub(crate) fn callee_saved(self) -> impl Iterator<Item = &'static str> {
        let names = match self {
            Self::X86_64 => "rbx rbp r12 r13 r14 r15",
            Self::AArch64 => {
                "x19 x20 x21 x22 x23 x24 x25 x26 x27 x28 d8 d9 d10 d11 d12 d13 d14 d15"
            }
            Self::RiscV64 => "s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11",
        };
        names.split(' ')
    }
}

/// Completes "the code ran …".
impl fmt::Display for Executor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Executor::Native => f.write_str("natively"),
            Executor::Emulator(path) => {
                write!(f, "under {}", path.file_name().unwrap_or_default().display())
            }
        }
    }
}
