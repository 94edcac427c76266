//! The relocations of each architecture's ELF supplement, for the small code models. Nothing is
//! relaxed, so the code that runs is the code that the assembly shows.

use object::elf::*;

use crate::Architecture;

pub struct Relocation {
    pub kind: u32,
    pub place: u64,
    /// The symbol's address, or that of its entry in the GOT, plus the addend.
    pub value: u64,
}

pub fn goes_through_got(architecture: Architecture, kind: u32) -> bool {
    match architecture {
        Architecture::X86_64 => {
            matches!(kind, R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX)
        }
        Architecture::AArch64 => {
            matches!(kind, R_AARCH64_ADR_GOT_PAGE | R_AARCH64_LD64_GOT_LO12_NC)
        }
        Architecture::RiscV64 => kind == R_RISCV_GOT_HI20,
    }
}

/// Runs of a value's bits, each as its lowest bit, its length, and where it goes in the instruction.
type Fields = &'static [(u32, u32, u32)];

const WORD: Fields = &[(0, 32, 0)];
const DOUBLE_WORD: Fields = &[(0, 64, 0)];
const ADR: Fields = &[(0, 2, 29), (2, 19, 5)];
const U_TYPE: Fields = &[(12, 20, 12)];
const I_TYPE: Fields = &[(0, 12, 20)];
const S_TYPE: Fields = &[(0, 5, 7), (5, 7, 25)];
const B_TYPE: Fields = &[(1, 4, 8), (5, 6, 25), (11, 1, 7), (12, 1, 31)];
const J_TYPE: Fields = &[(1, 10, 21), (11, 1, 20), (12, 8, 12), (20, 1, 31)];
const CB_TYPE: Fields = &[(1, 2, 3), (3, 2, 10), (5, 1, 2), (6, 2, 5), (8, 1, 12)];
const CJ_TYPE: Fields =
    &[(1, 3, 3), (4, 1, 11), (5, 1, 2), (6, 1, 7), (7, 1, 6), (8, 2, 9), (10, 1, 8), (11, 1, 12)];

impl Relocation {
    /// Patches the start of `bytes`. Fails if the kind is not known, or the value does not fit.
    pub fn apply(
        &self,
        architecture: Architecture,
        bytes: &mut [u8],
        all: &[Relocation],
    ) -> Option<()> {
        match architecture {
            Architecture::X86_64 => self.x86_64(bytes),
            Architecture::AArch64 => self.aarch64(bytes),
            Architecture::RiscV64 => self.riscv(bytes, all),
        }
    }

    fn distance(&self) -> u64 {
        self.value.wrapping_sub(self.place)
    }

    fn x86_64(&self, bytes: &mut [u8]) -> Option<()> {
        match self.kind {
            R_X86_64_64 => patch(bytes, self.value, DOUBLE_WORD),
            R_X86_64_PC64 => patch(bytes, self.distance(), DOUBLE_WORD),
            R_X86_64_32 => patch(bytes, u32::try_from(self.value).ok()?.into(), WORD),
            R_X86_64_32S => patch(bytes, signed(self.value, 32)?, WORD),
            R_X86_64_PC32
            | R_X86_64_PLT32
            | R_X86_64_GOTPCREL
            | R_X86_64_GOTPCRELX
            | R_X86_64_REX_GOTPCRELX => patch(bytes, signed(self.distance(), 32)?, WORD),
            _ => None,
        }
    }

    fn aarch64(&self, bytes: &mut [u8]) -> Option<()> {
        let pages = (self.value >> 12).wrapping_sub(self.place >> 12);
        let mut low_bits = |size: u64| {
            let offset = Some(self.value & 0xfff).filter(|offset| offset.is_multiple_of(size))?;
            patch(bytes, offset / size, &[(0, 12, 10)])
        };
        match self.kind {
            R_AARCH64_ADD_ABS_LO12_NC | R_AARCH64_LDST8_ABS_LO12_NC => low_bits(1),
            R_AARCH64_LDST16_ABS_LO12_NC => low_bits(2),
            R_AARCH64_LDST32_ABS_LO12_NC => low_bits(4),
            R_AARCH64_LDST64_ABS_LO12_NC | R_AARCH64_LD64_GOT_LO12_NC => low_bits(8),
            R_AARCH64_LDST128_ABS_LO12_NC => low_bits(16),
            R_AARCH64_ABS64 => patch(bytes, self.value, DOUBLE_WORD),
            R_AARCH64_ABS32 => patch(bytes, signed(self.value, 32)?, WORD),
            R_AARCH64_PREL64 => patch(bytes, self.distance(), DOUBLE_WORD),
            R_AARCH64_PREL32 => patch(bytes, signed(self.distance(), 32)?, WORD),
            R_AARCH64_ADR_PREL_LO21 => patch(bytes, signed(self.distance(), 21)?, ADR),
            R_AARCH64_ADR_PREL_PG_HI21 | R_AARCH64_ADR_GOT_PAGE => {
                patch(bytes, signed(pages, 21)?, ADR)
            }
            R_AARCH64_CALL26 | R_AARCH64_JUMP26 => {
                patch(bytes, signed(self.distance(), 28)?, &[(2, 26, 0)])
            }
            R_AARCH64_CONDBR19 | R_AARCH64_LD_PREL_LO19 => {
                patch(bytes, signed(self.distance(), 21)?, &[(2, 19, 5)])
            }
            R_AARCH64_TSTBR14 => patch(bytes, signed(self.distance(), 16)?, &[(2, 14, 5)]),
            _ => None,
        }
    }

    fn riscv(&self, bytes: &mut [u8], all: &[Relocation]) -> Option<()> {
        // The lower twelve bits are added as a signed number.
        let upper = |value: u64| signed(value.wrapping_add(0x800), 32);
        // The symbol of a lower half marks the instruction that has the upper half.
        let paired = || {
            let is_upper = |other: &&Relocation| {
                other.place == self.value
                    && matches!(other.kind, R_RISCV_PCREL_HI20 | R_RISCV_GOT_HI20)
            };
            all.iter().find(is_upper).map(Relocation::distance)
        };
        let word = || Some(u64::from(u32::from_le_bytes(*bytes.first_chunk()?)));
        match self.kind {
            R_RISCV_RELAX | R_RISCV_ALIGN => Some(()),
            R_RISCV_64 => patch(bytes, self.value, DOUBLE_WORD),
            R_RISCV_32 => patch(bytes, signed(self.value, 32)?, WORD),
            R_RISCV_32_PCREL => patch(bytes, signed(self.distance(), 32)?, WORD),
            R_RISCV_ADD32 => patch(bytes, word()?.wrapping_add(self.value), WORD),
            R_RISCV_SUB32 => patch(bytes, word()?.wrapping_sub(self.value), WORD),
            R_RISCV_HI20 => patch(bytes, upper(self.value)?, U_TYPE),
            R_RISCV_LO12_I => patch(bytes, self.value, I_TYPE),
            R_RISCV_LO12_S => patch(bytes, self.value, S_TYPE),
            R_RISCV_PCREL_HI20 | R_RISCV_GOT_HI20 => patch(bytes, upper(self.distance())?, U_TYPE),
            R_RISCV_PCREL_LO12_I => patch(bytes, paired()?, I_TYPE),
            R_RISCV_PCREL_LO12_S => patch(bytes, paired()?, S_TYPE),
            R_RISCV_CALL | R_RISCV_CALL_PLT => {
                patch(bytes, upper(self.distance())?, U_TYPE)?;
                patch(bytes.get_mut(4..)?, self.distance(), I_TYPE)
            }
            R_RISCV_BRANCH => patch(bytes, signed(self.distance(), 13)?, B_TYPE),
            R_RISCV_JAL => patch(bytes, signed(self.distance(), 21)?, J_TYPE),
            R_RISCV_RVC_BRANCH => patch(bytes, signed(self.distance(), 9)?, CB_TYPE),
            R_RISCV_RVC_JUMP => patch(bytes, signed(self.distance(), 12)?, CJ_TYPE),
            _ => None,
        }
    }
}

/// The value, if it is a signed number of so many bits.
fn signed(value: u64, bits: u32) -> Option<u64> {
    matches!(value.cast_signed() >> (bits - 1), 0 | -1).then_some(value)
}

fn patch(bytes: &mut [u8], value: u64, fields: Fields) -> Option<()> {
    let size = fields.iter().map(|&(_, length, to)| (to + length).div_ceil(8)).max()?;
    let bytes = bytes.get_mut(..size as usize)?;
    let mut word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    for &(from, length, to) in fields {
        let mask = u64::MAX >> (64 - length);
        word = word & !(mask << to) | (value >> from & mask) << to;
    }
    bytes.copy_from_slice(&word.to_le_bytes()[..size as usize]);
    Some(())
}
