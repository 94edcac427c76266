//! Instructions, other than calls.

use internment::Intern;
use smallvec::SmallVec;

use super::{Kind, Parser, Result};
use crate::{Access, BlockId, Constant, Inst, Op, Type, Value, typing};

impl Parser<'_> {
    /// `None` for a call that stands for a debug record.
    pub(super) fn instruction(&mut self) -> Result<Option<Inst>> {
        let token = self.take(Kind::Word, "an instruction")?;
        let mut inst = Inst::new(Op::Unreachable, Type::Void, []);
        inst.flags = self.flags_of(token.text);
        match token.text {
            "call" | "tail" | "musttail" | "notail" | "invoke" | "callbr" => {
                if !self.call(token.text, &mut inst)? {
                    return Ok(None);
                }
            }
            "load" | "store" | "alloca" | "atomicrmw" | "cmpxchg" | "fence" => {
                inst.op = self.memory_operation(token.text, &mut inst)?;
            }
            "br" | "ret" | "switch" | "unreachable" | "indirectbr" | "phi" => {
                inst.op = self.control_flow(token.text, &mut inst)?;
            }
            "resume" | "landingpad" | "catchpad" | "cleanuppad" | "catchswitch" | "catchret"
            | "cleanupret" => inst.op = self.exception_handling(token.text, &mut inst)?,
            word => {
                inst.op = self.computation(word, token.start, &mut inst)?;
                if inst.ty == Type::Void {
                    inst.ty = self.computed_type(&inst, token.start)?;
                }
            }
        }
        self.note_operation(&inst.op, inst.ty, inst.flags, token.start)?;
        inst.attachments = self.attachments()?;
        Ok(Some(inst))
    }

    fn computed_type(&self, inst: &Inst, start: usize) -> Result<Type> {
        let body = &self.locals.body;
        let types: SmallVec<[Type; 4]> =
            inst.operands.iter().map(|&value| body.type_of(value)).collect();
        let constant = |index: usize| body.as_constant(inst.operands[index]);
        typing::result_type(&inst.op, &types, constant).map_or_else(
            || self.fail_at(start, crate::verify::operand_mismatch(&inst.op, &types)),
            Ok,
        )
    }

    /// Reads a typed operand, and gives its type.
    fn operand(&mut self, inst: &mut Inst) -> Result<Type> {
        let (ty, value) = self.typed_value()?;
        inst.operands.push(value);
        Ok(ty)
    }

    fn next_operand(&mut self, inst: &mut Inst) -> Result<Type> {
        self.expect(b',')?;
        self.operand(inst)
    }

    /// `count` typed operands. Gives the type of the last.
    fn operands(&mut self, count: usize, inst: &mut Inst) -> Result<Type> {
        (1..count).try_fold(self.operand(inst)?, |_, _| self.next_operand(inst))
    }

    /// Two operands, of which only the first has its type written.
    fn operand_pair(&mut self, inst: &mut Inst) -> Result<()> {
        let ty = self.operand(inst)?;
        self.expect(b',')?;
        self.value(ty).map(|value| inst.operands.push(value))
    }

    /// Passes a comma unless metadata follows it.
    fn eat_operand_comma(&mut self) -> bool {
        self.at(b',') && !self.lexer.is_before(b'!') && self.eat(b',')
    }

    fn computation(&mut self, word: &str, start: usize, inst: &mut Inst) -> Result<Op> {
        let (op, count) = match word {
            "getelementptr" => {
                let element = self.type_of_any_size()?;
                self.next_operand(inst)?;
                while self.eat_operand_comma() {
                    self.operand(inst)?;
                }
                return Ok(Op::gep(element));
            }
            "icmp" => {
                let predicate = self.keyword("an integer predicate")?;
                return self.operand_pair(inst).map(|()| Op::ICmp(predicate));
            }
            "fcmp" => {
                let predicate = self.keyword("a floating-point predicate")?;
                return self.operand_pair(inst).map(|()| Op::FCmp(predicate));
            }
            "select" => (Op::Select, 3),
            "freeze" => (Op::Freeze, 1),
            "fneg" => (Op::FNeg, 1),
            "extractelement" => (Op::ExtractElement, 2),
            "insertelement" => (Op::InsertElement, 3),
            "extractvalue" => return self.operands_and_path(1, inst).map(Op::ExtractValue),
            "insertvalue" => return self.operands_and_path(2, inst).map(Op::InsertValue),
            "shufflevector" => {
                let source = self.operands(2, inst)?;
                self.expect(b',')?;
                let start = self.token.start;
                let mask = self.typed_constant()?;
                let lanes = self.shuffle_mask(&mask, start)?;
                inst.ty = mask.ty().with_scalar(source.scalar());
                return Ok(Op::Shuffle(lanes));
            }
            "va_arg" => {
                self.operand(inst)?;
                self.expect(b',')?;
                inst.ty = self.ty()?;
                return Ok(Op::VaArg);
            }
            _ => return self.arithmetic(word, start, inst),
        };
        self.operands(count, inst).map(|_| op)
    }

    fn arithmetic(&mut self, word: &str, start: usize, inst: &mut Inst) -> Result<Op> {
        if let Ok(op) = word.parse() {
            return self.operand_pair(inst).map(|()| Op::Binary(op));
        }
        let Ok(op) = word.parse() else {
            return self
                .fail_at(start, format_args!("{} is not an instruction", self.quote(start)));
        };
        self.operand(inst)?;
        self.expect_word("to")?;
        inst.ty = self.ty()?;
        Ok(Op::Cast(op))
    }

    fn operands_and_path(&mut self, count: usize, inst: &mut Inst) -> Result<Box<[u32]>> {
        self.operands(count, inst)?;
        let mut path = Vec::new();
        while self.eat_operand_comma() {
            path.push(self.number()?);
        }
        Ok(path.into())
    }

    fn memory_operation(&mut self, word: &str, inst: &mut Inst) -> Result<Op> {
        if word == "alloca" {
            return self.alloca(inst);
        }
        let is_atomic = !matches!(word, "load" | "store") || self.eat_word("atomic");
        let weak = word == "cmpxchg" && self.eat_word("weak");
        let mut access = Access { volatile: self.eat_word("volatile"), ..Access::aligned(1) };
        access.elementwise =
            is_atomic && !matches!(word, "cmpxchg" | "fence") && self.eat_word("elementwise");
        let update =
            if word == "atomicrmw" { Some(self.keyword("an atomic operation")?) } else { None };
        let ty = match word {
            "load" => self.ty().and_then(|ty| self.next_operand(inst).map(|_| ty))?,
            "store" => self.operand(inst).and_then(|ty| self.next_operand(inst).map(|_| ty))?,
            "atomicrmw" => self.operands(2, inst)?,
            "cmpxchg" => self.operands(3, inst)?,
            _ => Type::Void,
        };
        if is_atomic {
            if self.eat_word("syncscope") {
                self.expect(b'(')?;
                access.sync_scope = Some(Intern::new(self.string()?));
                self.expect(b')')?;
            }
            access.ordering = Some(self.keyword("an atomic ordering")?);
        }
        let failure =
            if word == "cmpxchg" { Some(self.keyword("an atomic ordering")?) } else { None };
        access.align = if self.eat_operand_comma() {
            self.expect_word("align")?;
            self.alignment()?
        } else if is_atomic {
            self.module.layout.store_size(ty).clamp(1, 1 << 32).next_power_of_two()
        } else {
            self.alignments(ty).0
        };
        let (op, result) = match (word, update, failure) {
            (_, Some(update), _) => (Op::AtomicRmw(update, access), ty),
            (.., Some(failure)) => {
                (Op::CmpXchg { access, failure, weak }, Type::tuple([ty, Type::I1]))
            }
            ("load", ..) => (Op::Load(access), ty),
            ("store", ..) => (Op::Store(access), Type::Void),
            _ => (Op::Fence(access), Type::Void),
        };
        inst.ty = result;
        Ok(op)
    }

    fn alloca(&mut self, inst: &mut Inst) -> Result<Op> {
        let suffix = matches!(self.word(), "inalloca" | "swifterror")
            .then(|| Intern::new(self.advance().text.into()));
        let element = self.ty()?;
        let mut align = None;
        inst.ty = Type::PTR;
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if let Some(space) = self.address_space()? {
                inst.ty = Type::Ptr(space);
            } else {
                self.operand(inst)?;
            }
        }
        Ok(Op::Alloca {
            element,
            align: align.unwrap_or_else(|| self.alignments(element).1),
            suffix,
        })
    }

    fn control_flow(&mut self, word: &str, inst: &mut Inst) -> Result<Op> {
        Ok(match word {
            "ret" => {
                let ty = self.ty()?;
                if ty != Type::Void {
                    inst.operands.push(self.value(ty)?);
                }
                Op::Ret
            }
            "br" => {
                if self.word() != "label" {
                    self.operand(inst)?;
                    self.expect(b',')?;
                    inst.blocks.push(self.label()?);
                    self.expect(b',')?;
                }
                inst.blocks.push(self.label()?);
                Op::Br
            }
            "phi" => self.phi(inst).map(|()| Op::Phi)?,
            "switch" => self.switch(inst).map(|()| Op::Switch)?,
            "indirectbr" => {
                self.operand(inst)?;
                self.expect(b',')?;
                inst.blocks.extend(self.labels()?);
                Op::IndirectBr
            }
            _ => Op::Unreachable,
        })
    }

    /// `[label %a, label %b]`.
    pub(super) fn labels(&mut self) -> Result<Vec<BlockId>> {
        self.expect(b'[')?;
        self.list(b']', Self::label)
    }

    fn phi(&mut self, inst: &mut Inst) -> Result<()> {
        inst.ty = self.ty()?;
        let mut more = self.at(b'[');
        while more {
            self.expect(b'[')?;
            inst.operands.push(self.value(inst.ty)?);
            self.expect(b',')?;
            inst.blocks.push(self.block()?);
            self.expect(b']')?;
            more = self.eat_operand_comma();
        }
        Ok(())
    }

    fn switch(&mut self, inst: &mut Inst) -> Result<()> {
        loop {
            self.operand(inst)?;
            self.expect(b',')?;
            inst.blocks.push(self.label()?);
            if inst.blocks.len() == 1 {
                self.expect(b'[')?;
            }
            if self.eat(b']') {
                return Ok(());
            }
        }
    }

    fn exception_handling(&mut self, word: &str, inst: &mut Inst) -> Result<Op> {
        if word == "resume" {
            return self.operand(inst).map(|_| Op::Resume);
        } else if word == "landingpad" {
            inst.ty = self.ty()?;
            let cleanup = self.eat_word("cleanup");
            while self.eat_word("catch") || self.eat_word("filter") {
                self.operand(inst)?;
            }
            return Ok(Op::LandingPad { cleanup });
        }
        let returns = word.ends_with("ret");
        self.expect_word(if returns { "from" } else { "within" })?;
        inst.operands.push(self.value(Type::Token)?);
        inst.ty = if returns { Type::Void } else { Type::Token };
        Ok(match word {
            "catchret" => {
                self.expect_word("to")?;
                inst.blocks.push(self.label()?);
                Op::CatchRet
            }
            "cleanupret" => self.unwind_target(inst).map(|_| Op::CleanupRet)?,
            "catchswitch" => {
                inst.blocks.extend(self.labels()?);
                Op::CatchSwitch { unwinds_to_caller: self.unwind_target(inst)? }
            }
            _ => {
                self.expect(b'[')?;
                let args =
                    self.list(b']', |parser| parser.ty().and_then(|ty| parser.argument_value(ty)))?;
                inst.operands.extend(args);
                if word == "catchpad" { Op::CatchPad } else { Op::CleanupPad }
            }
        })
    }

    /// Says whether it is the caller.
    fn unwind_target(&mut self, inst: &mut Inst) -> Result<bool> {
        self.expect_word("unwind")?;
        if self.eat_word("to") {
            return self.expect_word("caller").map(|()| true);
        }
        inst.blocks.push(self.label()?);
        Ok(false)
    }

    /// A value that may be metadata.
    pub(super) fn argument_value(&mut self, ty: Type) -> Result<Value> {
        if ty != Type::Metadata {
            return self.value(ty);
        }
        let metadata = Constant::Metadata(self.metadata_operand()?.into());
        Ok(self.locals.body.constant(metadata))
    }
}
