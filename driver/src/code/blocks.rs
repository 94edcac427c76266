//! Finds the basic blocks of an x86-64 function.
//!
//! A block starts at the function's entry, after a jump or a return, and at the target of a jump,
//! provided that an instruction was decoded there.

use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic};

use super::Address;

#[derive(Default)]
pub(crate) struct Block {
    pub start: Address,
    /// The blocks of the same function that can come next, by their index. A jump through a table
    /// leads to each block that nothing else leads to.
    pub successors: Vec<usize>,
    pub calls: Vec<Call>,
    pub branch: Option<Branch>,
}

/// A call, or a jump out of the function.
pub(crate) struct Call {
    pub address: Address,
    /// Code, or the slot of an import.
    pub target: Address,
}

/// A conditional jump.
#[derive(Clone, Copy)]
pub(crate) struct Branch {
    pub address: Address,
    length: u8,
    pub target: Address,
    /// The start of the block that comes next if it is not taken.
    pub next: Address,
}

impl Branch {
    /// Bytes to put in its place, so that it always goes one way.
    pub fn forced(self, is_taken: bool) -> Vec<u8> {
        const NOP: u8 = 0x90;
        let mut bytes = vec![NOP; self.length.into()];
        let distance =
            self.target.wrapping_sub(self.address + u32::from(self.length)).to_le_bytes();
        match &mut bytes[..] {
            _ if !is_taken => {}
            [.., jump, a, b, c, d] => (*jump, [*a, *b, *c, *d]) = (0xe9, distance),
            [.., jump, a] => (*jump, *a) = (0xeb, distance[0]),
            _ => {}
        }
        bytes
    }
}

pub(super) fn describe(code: &[u8], start: Address) -> Vec<Block> {
    let mut starts = Vec::new();
    Sweep::default().run(code, start, &mut starts);
    let end = start + code.len() as u32;
    // A block starts after any padding.
    let index_of = |address| {
        let index = starts.partition_point(|&start| start < address);
        Some(index).filter(|&index| address >= start && index < starts.len())
    };
    let (mut blocks, mut tables) = (Vec::new(), Vec::new());
    for (index, &from) in starts.iter().enumerate() {
        let next = starts.get(index + 1).copied().unwrap_or(end);
        let bytes = &code[(from - start) as usize..(next - start) as usize];
        let (mut block, mut falls_through) = (Block { start: from, ..Block::default() }, true);
        for instruction in Decoder::with_ip(64, bytes, from.into(), DecoderOptions::NONE) {
            let (flow, target) =
                (instruction.flow_control(), instruction.near_branch_target() as u32);
            let address = instruction.ip32();
            match flow {
                FlowControl::Call => block.calls.push(Call { address, target }),
                FlowControl::ConditionalBranch | FlowControl::UnconditionalBranch => {
                    match index_of(target) {
                        Some(successor) => block.successors.push(successor),
                        None => block.calls.push(Call { address, target }),
                    }
                }
                FlowControl::IndirectCall | FlowControl::IndirectBranch
                    if instruction.is_ip_rel_memory_operand() =>
                {
                    let target = instruction.ip_rel_memory_address() as u32;
                    block.calls.push(Call { address, target });
                }
                FlowControl::IndirectBranch => tables.push(index),
                _ => {}
            }
            if instruction.is_jcc_short_or_near() {
                let length = instruction.len() as u8;
                block.branch = Some(Branch { address, length, target, next });
            }
            falls_through &= !matches!(
                flow,
                FlowControl::UnconditionalBranch
                    | FlowControl::IndirectBranch
                    | FlowControl::Return
            );
        }
        if falls_through && next < end {
            block.successors.push(index + 1);
        }
        blocks.push(block);
    }
    let mut is_led_to = vec![false; blocks.len()];
    for &successor in blocks.iter().flat_map(|block| &block.successors) {
        is_led_to[successor] = true;
    }
    for table in tables {
        blocks[table].successors.extend((1..is_led_to.len()).filter(|&index| !is_led_to[index]));
    }
    blocks
}

/// The slot that the stub of an import jumps through, if this is one.
pub(super) fn slot_of_stub(code: &[u8], start: u32) -> Option<u64> {
    let mut instructions =
        Decoder::with_ip(64, code, start.into(), DecoderOptions::NONE).into_iter();
    let jump = instructions.find(|instruction| instruction.mnemonic() != Mnemonic::Endbr64)?;
    let is_stub = jump.mnemonic() == Mnemonic::Jmp && jump.is_ip_rel_memory_operand();
    is_stub.then(|| jump.ip_rel_memory_address())
}

/// What is known of each byte of one function.
#[derive(Default)]
pub(super) struct Sweep(Vec<u8>);

impl Sweep {
    const STARTS_INSTRUCTION: u8 = 1;
    const STARTS_BLOCK: u8 = 2;

    /// Adds the start of each block to `blocks`.
    pub fn run(&mut self, code: &[u8], start: Address, blocks: &mut Vec<Address>) {
        self.0.clear();
        self.0.resize(code.len(), 0);
        let mut decoder = Decoder::with_ip(64, code, 0, DecoderOptions::NONE);
        let (mut instruction, mut leads) = (Instruction::default(), true);
        while decoder.can_decode() {
            decoder.decode_out(&mut instruction);
            if instruction.is_invalid() {
                return;
            }
            // Padding may never run, and a breakpoint of the library's own has to stay one.
            match instruction.mnemonic() {
                Mnemonic::Int3 => continue,
                Mnemonic::Nop => self.mark(instruction.ip(), Self::STARTS_INSTRUCTION),
                _ => {
                    let block = if std::mem::take(&mut leads) { Self::STARTS_BLOCK } else { 0 };
                    self.mark(instruction.ip(), Self::STARTS_INSTRUCTION | block);
                }
            }
            match instruction.flow_control() {
                FlowControl::Next | FlowControl::Call | FlowControl::IndirectCall => {}
                FlowControl::ConditionalBranch | FlowControl::UnconditionalBranch => {
                    self.mark(instruction.near_branch_target(), Self::STARTS_BLOCK);
                    leads = true;
                }
                _ => leads = true,
            }
        }
        let both = Self::STARTS_INSTRUCTION | Self::STARTS_BLOCK;
        let marked = (start..).zip(&self.0).filter(|&(_, &marks)| marks == both);
        blocks.extend(marked.map(|(address, _)| address));
    }

    /// A jump may lead out of the function.
    fn mark(&mut self, offset: u64, mark: u8) {
        if let Some(marks) = self.0.get_mut(offset as usize) {
            *marks |= mark;
        }
    }
}
