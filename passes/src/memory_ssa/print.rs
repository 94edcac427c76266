//! `print<memoryssa>`, in LLVM's format. A MemoryUse shows the clobber that the walker finds.

use misfold_ir::{BlockId, InstId, Position, Printer};
use rustc_hash::FxHashMap;

use super::{Version, source_of};
use crate::unit::Unit;

pub fn print(unit: &mut Unit) -> String {
    unit.with_printer(|unit, printer| {
        let memory = unit.memory();
        let defs = unit.insts().filter(|&inst| memory.is_def(inst)).map(Version::Def);
        let phis = unit.order.iter().filter(|&block| memory.phis.contains_key(block));
        let numbers = defs.chain(phis.copied().map(Version::Phi)).zip(1..).collect();
        let notes = Notes { unit, printer, numbers };
        let listing = printer.function_with(|place| match place {
            Position::Block(block) => notes.phi(block),
            Position::Inst(inst) => notes.access(inst),
        });
        format!("MemorySSA for function: {}\n{listing}", unit.global().name())
    })
}

struct Notes<'a> {
    unit: &'a Unit<'a>,
    printer: &'a Printer<'a>,
    numbers: FxHashMap<Version, usize>,
}

impl Notes<'_> {
    fn name(&self, version: Version) -> String {
        self.numbers.get(&version).map_or("liveOnEntry".into(), ToString::to_string)
    }

    fn phi(&self, block: BlockId) -> Option<String> {
        let operand = |&(from, version): &(BlockId, Version)| match self.unit[from].name.as_str() {
            "" => format!("{{{},{}}}", self.printer.block(from), self.name(version)),
            label => format!("{{{label},{}}}", self.name(version)),
        };
        let operands: Vec<_> = self.unit.memory().phis.get(&block)?.iter().map(operand).collect();
        Some(format!("; {} = MemoryPhi({})", self.name(Version::Phi(block)), operands.join(",")))
    }

    fn access(&self, inst: InstId) -> Option<String> {
        let access = self.unit.memory().access(inst)?;
        if access.writes {
            let (own, defining) = (self.name(Version::Def(inst)), self.name(access.defining));
            return Some(format!("; {own} = MemoryDef({defining})"));
        }
        Some(format!("; MemoryUse({})", self.name(source_of(self.unit, inst))))
    }
}
