//! The shape of a body: blocks, edges, phis, pads and dominance.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use super::{Check, Verifier, VerifyError, ensure};
use crate::{
    BlockId, Body, Cfg, Constant, Dominators, Function, GlobalId, Inst, InstId, Op, Printer, Value,
};

pub(super) struct BodyVerifier<'m, 'v> {
    pub verifier: &'v Verifier<'m>,
    pub function: &'v Function,
    pub body: &'v Body,
    id: GlobalId,
    cfg: Cfg,
    dominators: Dominators,
    /// Where each instruction that is in the function stands in its block.
    places: SecondaryMap<InstId, Option<(BlockId, u32)>>,
    checked_constants: SecondaryMap<crate::ConstId, bool>,
    /// The type of the first `landingpad` or `resume`.
    pub exception_type: Option<crate::Type>,
}

pub(super) fn verify_body(
    verifier: &Verifier,
    id: GlobalId,
    function: &Function,
    body: &Body,
) -> Result<(), VerifyError> {
    let module = verifier.module;
    let places = place_instructions(body).map_err(|message| VerifyError {
        line: module[id].line,
        message: format!("in {}: {message}", Printer::new(module).global(id)),
    })?;
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(&cfg);
    let (checked_constants, exception_type) = Default::default();
    let mut checker = BodyVerifier {
        verifier,
        function,
        body,
        id,
        cfg,
        dominators,
        places,
        checked_constants,
        exception_type,
    };
    for &block in &body.order {
        for (index, &inst) in body[block].insts().iter().enumerate() {
            checker.statement(block, index, &body[inst]).map_err(|message| {
                let printer = Printer::within(module, id);
                let text = printer.inst(inst);
                let text: String = text.chars().take_while(|&c| c != '\n').take(160).collect();
                let message = format!("in {}: {message}: `{text}`", printer.global(id));
                VerifyError { line: body[inst].line, message }
            })?;
        }
    }
    Ok(())
}

/// Also checks all that building the graph, or printing an instruction, relies on.
fn place_instructions(body: &Body) -> Check<SecondaryMap<InstId, Option<(BlockId, u32)>>> {
    let mut places = SecondaryMap::with_capacity(body.inst_capacity());
    let mut is_listed = vec![false; body.block_capacity()];
    for &block in &body.order {
        ensure!(!std::mem::replace(&mut is_listed[block.index()], true), "a block is listed twice");
        ensure!(
            body.terminator(block).is_some(),
            "the block `{}` has no terminator",
            body[block].name
        );
        (0..)
            .zip(body[block].insts())
            .for_each(|(index, &inst)| places[inst] = Some((block, index)));
    }
    for inst in body.insts().map(|inst| &body[inst]) {
        let mnemonic = inst.op.mnemonic();
        let has_block = |block: &BlockId| is_listed.get(block.index()) == Some(&true);
        ensure!(
            inst.blocks.iter().all(has_block),
            "a `{mnemonic}` names a block that has been removed"
        );
        let exists = |&operand: &Value| match operand {
            Value::Arg(index) => (index as usize) < body.args.len(),
            Value::Inst(id) => places[id].is_some(),
            Value::Const(id) => id.index() < body.constant_capacity(),
        };
        ensure!(
            inst.operands.iter().all(exists),
            "a `{mnemonic}` uses a value that has been removed"
        );
        let bundled = inst.call().map(|call| call.bundles.iter().map(|bundle| bundle.len).sum());
        ensure!(
            bundled.is_none_or(|count: usize| count < inst.operands.len()),
            "a call has no callee"
        );
    }
    Ok(places)
}

impl BodyVerifier<'_, '_> {
    fn statement(&mut self, block: BlockId, index: usize, inst: &Inst) -> Check {
        let body = self.body;
        let insts = body[block].insts();
        ensure!(
            !inst.op.is_terminator() || index + 1 == insts.len(),
            "a terminator must end its block"
        );
        if inst.op == Op::Phi || inst.op.is_pad() {
            ensure!(
                index == 0 || body[insts[index - 1]].op == Op::Phi,
                "only phis may come before this"
            );
        }
        self.operands(block, index as u32, inst)?;
        self.instruction(inst)?;
        self.attachments(inst)?;
        if let Some(call) = inst.call() {
            self.call(inst, call, &insts[index + 1..])?;
        }
        match inst.op {
            Op::Phi => self.phi(block, inst),
            _ if inst.op.is_terminator() => self.edges(inst),
            _ if inst.op.is_pad() => {
                ensure!(block != body.entry(), "the entry block cannot be a pad");
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn operands(&mut self, block: BlockId, index: u32, inst: &Inst) -> Check {
        let body = self.body;
        for (position, &operand) in inst.operands.iter().enumerate() {
            match operand {
                Value::Arg(_) => {}
                Value::Const(id) => {
                    let is_callee = position + 1 == inst.operands.len() && inst.call().is_some();
                    let is_exempt = match &body[id] {
                        Constant::Metadata(_) => inst.call().is_some() || inst.op.is_pad(),
                        Constant::InlineAsm(_) => is_callee,
                        Constant::Global(global, space) => {
                            is_callee
                                && self.verifier.live.contains(global)
                                && self.verifier.module[*global].address_space == *space
                        }
                        _ => false,
                    };
                    if !is_exempt && !std::mem::replace(&mut self.checked_constants[id], true) {
                        self.verifier.constant(&body[id])?;
                    }
                }
                Value::Inst(definition) => {
                    let is_available =
                        match inst.blocks.get(position).filter(|_| inst.op == Op::Phi) {
                            Some(&from) => self.reaches_edge(definition, from, block),
                            None => self.reaches(definition, block, index),
                        };
                    let name = || Printer::within(self.verifier.module, self.id).value(operand);
                    ensure!(is_available, "{} does not dominate this use", name());
                }
            }
        }
        Ok(())
    }

    fn reaches(&self, definition: InstId, block: BlockId, index: u32) -> bool {
        let Some((home, position)) = self.places[definition] else { return false };
        if !self.cfg.is_reachable(block) {
            return true;
        }
        match (&self.body[definition].op, self.body[definition].blocks.first()) {
            // The result exists only beyond the edge on which the call returns.
            (Op::Invoke(_), Some(&normal)) => {
                let sources = self.cfg.predecessors(normal).iter();
                let entries = sources.filter(|&&from| !self.dominators.dominates(normal, from));
                self.dominators.dominates(normal, block) && entries.eq([&home])
            }
            _ if home == block => position < index,
            _ => self.dominators.dominates(home, block),
        }
    }

    fn reaches_edge(&self, definition: InstId, from: BlockId, to: BlockId) -> bool {
        let is_returning = self.body.terminator(from) == Some(definition)
            && self.body[definition].blocks.first() == Some(&to);
        is_returning || self.reaches(definition, from, u32::MAX)
    }

    fn phi(&self, block: BlockId, inst: &Inst) -> Check {
        let predecessors = self.cfg.predecessors(block);
        let mut entries: SmallVec<[_; 8]> =
            inst.incoming().map(|(value, from)| (from, value)).collect();
        let mut edges = SmallVec::<[_; 8]>::from_slice(predecessors);
        entries.sort_unstable();
        edges.sort_unstable();
        ensure!(
            entries.iter().map(|entry| entry.0).eq(edges),
            "a phi needs one entry for each edge into its block"
        );
        let agrees = |pair: &[(BlockId, Value)]| pair[0].0 != pair[1].0 || pair[0].1 == pair[1].1;
        ensure!(entries.windows(2).all(agrees), "a phi has different values for one block");
        Ok(())
    }

    /// An edge leads to a pad exactly when it is one of unwinding.
    fn edges(&self, terminator: &Inst) -> Check {
        let body = self.body;
        for (index, &target) in terminator.blocks.iter().enumerate() {
            ensure!(target != body.entry(), "the entry block cannot be jumped to");
            let is_last = index + 1 == terminator.blocks.len();
            let first = body[target]
                .insts()
                .iter()
                .map(|&inst| &body[inst])
                .find(|inst| inst.op != Op::Phi);
            let Some(first) = first else { continue };
            let is_funclet = matches!(first.op, Op::CleanupPad | Op::CatchSwitch { .. });
            let fits = match terminator.op {
                Op::Invoke(_) if is_last => is_funclet || matches!(first.op, Op::LandingPad { .. }),
                Op::CatchSwitch { unwinds_to_caller: false } if is_last => is_funclet,
                Op::CleanupRet => is_funclet,
                Op::CatchSwitch { .. } => first.op == Op::CatchPad,
                _ => !first.op.is_pad(),
            };
            ensure!(
                fits,
                "this edge cannot lead to a block that starts with `{}`",
                first.op.mnemonic()
            );
        }
        Ok(())
    }
}
