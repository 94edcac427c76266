//! The machines that cases are written for.

use misfold_ir::{DataLayout, Dialect, Name};

use crate::BackEnd;
use crate::choices::{Choices, case_bytes};
use crate::weights::ARCHITECTURES;

/// What all the functions of a module have in common.
#[derive(Clone, Debug)]
pub struct Platform {
    pub triple: Name,
    pub layout: DataLayout,
    /// Each function draws its `target-cpu` from these. With none, the optimizer's own applies.
    pub cpus: &'static [&'static str],
    /// The processor, if the cases are for its code generator.
    pub back_end: Option<BackEnd>,
}

#[derive(Clone, Copy)]
pub(crate) enum Architecture {
    X86_64,
    I686,
    AArch64,
    PowerPc64,
    RiscV64,
    Arm,
}

impl Architecture {
    fn of(triple: &str) -> Option<Self> {
        Some(match triple.split('-').next()? {
            "x86_64" => Self::X86_64,
            "i386" | "i486" | "i586" | "i686" => Self::I686,
            "aarch64" | "arm64" => Self::AArch64,
            "powerpc64" => Self::PowerPc64,
            "riscv64" => Self::RiscV64,
            "arm" | "armv7" | "armv7a" => Self::Arm,
            _ => return None,
        })
    }

    fn triple(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64-unknown-linux-gnu",
            Self::I686 => "i686-unknown-linux-gnu",
            Self::AArch64 => "aarch64-unknown-linux-gnu",
            Self::PowerPc64 => "powerpc64-unknown-linux-gnu",
            Self::RiscV64 => "riscv64-unknown-linux-gnu",
            Self::Arm => "armv7-unknown-linux-gnueabihf",
        }
    }

    /// Processors that every supported release knows, most of them with vector units.
    fn cpus(self) -> &'static [&'static str] {
        match self {
            Self::X86_64 => &["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"],
            Self::I686 => &["pentium4", "haswell"],
            Self::AArch64 => &["generic", "neoverse-v1"],
            Self::PowerPc64 => &["pwr8", "pwr9"],
            Self::RiscV64 => &[],
            Self::Arm => &["cortex-a15"],
        }
    }

    /// The layout for Linux. LLVM upgrades an older release's string when it reads one, so the
    /// additions that would show up as a change in its output are written out.
    fn layout(self, dialect: Dialect) -> DataLayout {
        use misfold_ir::Feature::*;
        let since = |feature, text| if dialect.has(feature) { text } else { "" };
        let x86_spaces = "-p270:32:32-p271:32:32-p272:64:64";
        let i128 = "-i128:128";
        let x86_i128 = since(X86AlignedI128, i128);
        let text = match self {
            Self::X86_64 => format!("e-m:e{x86_spaces}-i64:64{x86_i128}-f80:128-n8:16:32:64-S128"),
            Self::I686 => {
                format!("e-m:e-p:32:32{x86_spaces}{x86_i128}-f64:32:64-f80:32-n8:16:32-S128")
            }
            Self::AArch64 => format!(
                "e-m:e{}-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128{}",
                since(AArch64MixedPointers, x86_spaces),
                since(AArch64FunctionAlignment, "-Fn32")
            ),
            Self::PowerPc64 => format!(
                "E-m:e{}-i64:64{}-n32:64-S128-v256:256:256-v512:512:512",
                since(PowerPcFunctionAlignment, "-Fi64"),
                since(PowerPcAlignedI128, i128)
            ),
            Self::RiscV64 => {
                format!("e-m:e-p:64:64-i64:64-i128:128-n{}64-S128", since(RiscVNativeI32, "32:"))
            }
            Self::Arm => "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64".into(),
        };
        text.parse().expect("the layouts above are valid")
    }

    fn platform(self, dialect: Dialect) -> Platform {
        Platform::new(self.triple(), self.layout(dialect))
    }
}

impl Platform {
    pub fn new(triple: impl Into<Name>, layout: DataLayout) -> Platform {
        let triple = triple.into();
        let cpus = Architecture::of(&triple).map_or(&[][..], Architecture::cpus);
        Platform { triple, layout, cpus, back_end: None }
    }

    /// `triple` with its architecture's layout for Linux, if that is one of the few known here.
    pub fn named(triple: &str, dialect: Dialect) -> Option<Platform> {
        Some(Platform::new(triple, Architecture::of(triple)?.layout(dialect)))
    }

    /// The platform of a campaign's batch. The first is always x86-64.
    pub fn for_batch(seed: u64, batch: u64, dialect: Dialect) -> Platform {
        match batch {
            0 => Architecture::X86_64.platform(dialect),
            // Counting down keeps these bytes apart from those of the cases.
            _ => Platform::draw(&mut Choices::new(&case_bytes(seed, !batch)), dialect),
        }
    }

    /// The other back ends' cost models are not meant to be asked about such vectors.
    pub fn has_scalable_vectors(&self) -> bool {
        matches!(
            Architecture::of(&self.triple),
            Some(Architecture::AArch64 | Architecture::RiscV64)
        )
    }

    pub(crate) fn draw(choices: &mut Choices, dialect: Dialect) -> Platform {
        choices.weighted(ARCHITECTURES).platform(dialect)
    }
}
