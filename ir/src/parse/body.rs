//! A function's body: its blocks, and the names of its values.

use std::collections::hash_map::Entry;

use super::attributes::Groups;
use super::{Key, Kind, Parser, Result, Symbols, Token, first_undefined};
use crate::{Arg, BlockId, Body, DebugRecord, GlobalId, Inst, Name, Op, Type, Value};

#[derive(Clone, Copy)]
enum Local {
    Value(Value),
    Block(BlockId),
}

#[derive(Default)]
pub(super) struct Table<'a> {
    pub function: Option<GlobalId>,
    pub body: Body,
    symbols: Symbols<Key<'a>, Local>,
    next_number: u32,
    /// The debug records that wait for the next instruction.
    pub records: Vec<DebugRecord>,
    /// The attribute groups of the call just read, if its attributes are not final.
    pub groups: Option<Groups>,
}

fn name_of(key: &Key) -> Name {
    if let Key::Name(name) = key { Name::new(name) } else { Name::default() }
}

impl<'a> Parser<'a> {
    pub(super) fn body(
        &mut self,
        id: GlobalId,
        args: Vec<(Arg, Option<Token<'a>>)>,
    ) -> Result<Body> {
        self.locals = Table { function: Some(id), ..Table::default() };
        self.locals.symbols.reserve(56);
        let addressed = self.globals.blocks.as_mut().and_then(|blocks| blocks.remove(&id));
        for (key, (block, mention)) in addressed.unwrap_or_default() {
            self.locals.body.create_block("");
            self.locals.symbols.insert(key, (Local::Block(block), mention));
        }
        for (index, (mut arg, token)) in (0..).zip(args) {
            let key = self.key_to_define(token)?;
            arg.name = name_of(&key);
            if self.locals.symbols.insert(key, (Local::Value(Value::Arg(index)), None)).is_some() {
                return self.redefined(token.unwrap_or(self.token).start);
            }
            self.locals.body.args.push(arg);
        }
        self.expect(b'{')?;
        self.basic_block()?;
        while !self.eat(b'}') {
            if self.word() == "uselistorder" { self.use_list_order() } else { self.basic_block() }?;
        }
        self.finish_body(id)
    }

    fn finish_body(&mut self, id: GlobalId) -> Result<Body> {
        let Table { mut body, symbols, .. } = std::mem::take(&mut self.locals);
        if let Some(mention) = first_undefined(&symbols) {
            return self.undefined(mention);
        }
        if let Some(blocks) = &mut self.globals.blocks {
            let own = symbols.into_iter().filter_map(|(key, (local, _))| match local {
                Local::Block(block) => Some((key, (block, None))),
                Local::Value(_) => None,
            });
            blocks.insert(id, own.collect());
        }
        body.shrink_to_fit();
        Ok(body)
    }

    /// What has no name takes the next number. Numbers must rise, but may leave gaps.
    fn key_to_define(&mut self, token: Option<Token<'a>>) -> Result<Key<'a>> {
        let next = self.locals.next_number;
        let token = token.filter(|token| !token.text.is_empty());
        let key = token.map_or(Key::Number(next), |token| token.key());
        if let Key::Number(number) = key {
            if number < next {
                let start = token.unwrap_or(self.token).start;
                return self.fail_at(start, format_args!("this must be numbered {next} or higher"));
            }
            self.locals.next_number = number.saturating_add(1);
        }
        Ok(key)
    }

    fn basic_block(&mut self) -> Result<()> {
        let start = self.token.start;
        let label = (self.token.kind == Kind::Label).then(|| self.advance());
        let key = self.key_to_define(label)?;
        let name = name_of(&key);
        let body = &mut self.locals.body;
        let entry = self.locals.symbols.entry(key);
        let (Local::Block(block), mention @ Some(_)) =
            entry.or_insert_with(|| (Local::Block(body.create_block("")), Some(start)))
        else {
            return self.redefined(start);
        };
        let block = *block;
        *mention = None;
        body[block].name = name;
        body.order.push(block);
        while !self.statement(block)? {}
        Ok(())
    }

    /// Reads an instruction or a debug record, and says whether it ended the block.
    fn statement(&mut self, block: BlockId) -> Result<bool> {
        if self.token.kind == Kind::Hash {
            return self.debug_record().map(|()| false);
        }
        let first = self.token;
        let name = (first.kind == Kind::Local).then(|| self.advance());
        if name.is_some() {
            self.expect(b'=')?;
        }
        let Some(mut inst) = self.instruction()? else { return Ok(false) };
        inst.line = first.line;
        if !self.locals.records.is_empty() {
            inst.debug = self.locals.records.drain(..).collect();
        }
        let ends_block = inst.op.is_terminator();
        let id = match (inst.ty, name) {
            (Type::Void, None) => self.locals.body.create(inst),
            (Type::Void, Some(_)) => {
                return self.fail_at(first.start, "this instruction gives no value to name");
            }
            _ => self.define_value(name, inst, first.start)?,
        };
        let index = self.locals.body[block].insts().len();
        self.locals.body.place(id, block, index);
        if let (Some(groups), Some(function)) = (self.locals.groups.take(), self.locals.function) {
            self.attributes.users.push((function, Some(id), groups));
        }
        Ok(ends_block)
    }

    fn define_value(
        &mut self,
        name: Option<Token<'a>>,
        mut inst: Inst,
        start: usize,
    ) -> Result<crate::InstId> {
        let key = self.key_to_define(name)?;
        inst.name = name_of(&key);
        let body = &mut self.locals.body;
        match self.locals.symbols.entry(key) {
            Entry::Vacant(entry) => {
                let id = body.create(inst);
                entry.insert((Local::Value(id.into()), None));
                Ok(id)
            }
            Entry::Occupied(mut entry) => match (entry.get().0, entry.get_mut().1.take()) {
                (Local::Value(Value::Inst(id)), Some(mention)) => {
                    let (actual, expected) = (inst.ty, body[id].ty);
                    body[id] = inst;
                    self.check_type(mention, actual, expected).map(|()| id)
                }
                (_, Some(mention)) => self.not_a_block(mention),
                _ => self.redefined(start),
            },
        }
    }

    fn not_a_block<T>(&self, start: usize) -> Result<T> {
        self.fail_at(start, format_args!("{} is a value, not a block", self.quote(start)))
    }

    pub(super) fn value(&mut self, ty: Type) -> Result<Value> {
        if self.token.kind != Kind::Local {
            let constant = self.constant(ty)?;
            return Ok(self.locals.body.constant(constant));
        }
        let token = self.advance();
        let body = &mut self.locals.body;
        let (local, _) = self.locals.symbols.entry(token.key()).or_insert_with(|| {
            let stand_in = body.create(Inst::new(Op::Unreachable, ty, []));
            (Local::Value(stand_in.into()), Some(token.start))
        });
        let Local::Value(value) = *local else {
            let name = self.quote(token.start);
            return self.fail_at(token.start, format_args!("{name} is a block, not a value"));
        };
        self.check_type(token.start, self.locals.body.type_of(value), ty).map(|()| value)
    }

    pub(super) fn typed_value(&mut self) -> Result<(Type, Value)> {
        let ty = self.ty()?;
        Ok((ty, self.value(ty)?))
    }

    pub(super) fn block(&mut self) -> Result<BlockId> {
        let token = self.take(Kind::Local, "a block")?;
        let entry = self.locals.symbols.entry(token.key());
        let create = || (Local::Block(self.locals.body.create_block("")), Some(token.start));
        match entry.or_insert_with(create).0 {
            Local::Block(block) => Ok(block),
            Local::Value(_) => self.not_a_block(token.start),
        }
    }

    /// `label %block`.
    pub(super) fn label(&mut self) -> Result<BlockId> {
        self.expect_word("label")?;
        self.block()
    }
}
