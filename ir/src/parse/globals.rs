//! Variables, aliases, comdats and the headers of functions.

use std::sync::Arc;

use internment::Intern;
use rustc_hash::{FxHashMap, FxHashSet};

use super::upgrade::implied_declaration;
use super::{Key, Kind, ParseError, Parser, Result, Symbols, Token, first_undefined};
use crate::{Arg, AttrList, Attrs, BlockId, Constant, Function, FunctionType, Global, GlobalId};
use crate::{GlobalKind, Linkage, Name, Type, Variable, release, spelling};

#[derive(Default)]
pub(super) struct Table<'a> {
    symbols: Symbols<Key<'a>, GlobalId>,
    comdats: Symbols<Name, ()>,
    /// The intrinsics that were called, with their types, in case the text declares none.
    pub called_intrinsics: Vec<(Name, Intern<FunctionType>)>,
    /// The name that the model has for an intrinsic of this spelling and type.
    pub intrinsic_names: FxHashMap<(Name, Intern<FunctionType>), Name>,
    declared_intrinsics: FxHashSet<Key<'a>>,
    /// The blocks of other functions, kept only if the text takes the address of some block.
    pub blocks: Option<FxHashMap<GlobalId, Symbols<Key<'a>, BlockId>>>,
}

/// An argument, with the token that names it if one does.
type NamedArg<'a> = (Arg, Option<Token<'a>>);

impl Table<'_> {
    pub fn new(text: &str) -> Self {
        Table { blocks: text.contains("blockaddress").then(Default::default), ..Table::default() }
    }
}

#[rustfmt::skip]
pub(super) fn is_qualifier(word: &str) -> bool {
    matches!(
        word,
        "dso_local" | "dso_preemptable" | "default" | "hidden" | "protected" | "dllimport"
            | "dllexport" | "thread_local" | "unnamed_addr" | "local_unnamed_addr"
            | "externally_initialized"
    )
}

pub(super) fn is_convention(word: &str) -> bool {
    const FAMILIES: [&str; 4] = ["amdgpu_", "ptx_", "spir_", "cheriot_"];
    word.ends_with("cc")
        || word.strip_prefix("cc").is_some_and(|number| number.parse::<u32>().is_ok())
        || FAMILIES.iter().any(|family| word.starts_with(family))
        || word.starts_with("aarch64_")
        || word == "hhvm_ccc"
}

/// A global that is still to be given its kind.
fn blank(line: u32) -> Global {
    let mut global = Global::placeholder();
    global.line = line;
    global
}

impl<'a> Parser<'a> {
    pub(super) fn mention_global(&mut self, key: Key<'a>, start: usize) -> GlobalId {
        self.globals.symbols.entry(key).or_insert_with(|| (self.module.reserve(), Some(start))).0
    }

    /// The id that the global is to have, and its name.
    fn claim_global(&mut self, key: Key<'a>, start: usize) -> Result<(GlobalId, Name)> {
        let name = if let Key::Name(name) = &key { Name::new(name) } else { Name::default() };
        let entry = self.globals.symbols.entry(key);
        let (id, mention) = entry.or_insert_with(|| (self.module.reserve(), Some(start)));
        if mention.take().is_none() {
            return self.redefined(start);
        }
        Ok((*id, name))
    }

    /// For a global whose text could not be read, and whose name may or may not have been claimed.
    pub(super) fn define_unread(&mut self, token: Token<'a>, error: &Arc<ParseError>) {
        let id = self.mention_global(token.key(), token.start);
        self.globals.symbols.insert(token.key(), (id, None));
        if let Some(blocks) = &mut self.globals.blocks {
            blocks.remove(&id);
        }
        if self.module[id].line == 0 && self.module[id].unread.is_none() {
            let name =
                if let Key::Name(name) = token.key() { Name::new(name) } else { Name::default() };
            self.module.define(id, name, blank(token.line));
        }
        self.module[id].give_up(error.clone());
    }

    pub(super) fn finish_globals(&mut self) -> Result<()> {
        for (name, ty) in std::mem::take(&mut self.globals.called_intrinsics) {
            let entry = self.globals.symbols.get_mut(&Key::Name(name.to_string().into()));
            if let Some((id, mention @ Some(_))) = entry {
                *mention = None;
                let kind = GlobalKind::Function(Box::new(implied_declaration(&name, ty)));
                self.module.define(*id, name, Global::new("", kind));
            }
        }
        let blocks = self.globals.blocks.iter().flat_map(|blocks| blocks.values());
        let undefined = first_undefined(&self.globals.symbols)
            .or(first_undefined(&self.globals.comdats))
            .or(blocks.filter_map(first_undefined).min());
        undefined.map_or(Ok(()), |mention| self.undefined(mention))
    }

    pub(super) fn comdat_definition(&mut self) -> Result<()> {
        let token = self.advance();
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        let selection = self.take(Kind::Word, "a kind of comdat")?.text;
        let name = Name::new(token.name());
        if self.globals.comdats.insert(name.clone(), ((), None)) == Some(((), None)) {
            return self.redefined(token.start);
        }
        self.module.comdats.push((name, selection.into()));
        Ok(())
    }

    fn qualifiers(&mut self, global: &mut Global) -> Result<()> {
        loop {
            if let Some(space) = self.address_space()? {
                global.address_space = space;
            } else if is_qualifier(self.word()) {
                let word = self.advance().text;
                global.qualifiers.push(match word {
                    "thread_local" if self.at(b'(') => {
                        format!("{word}({})", self.parenthesized()?).into()
                    }
                    _ => word.into(),
                });
            } else {
                return Ok(());
            }
        }
    }

    pub(super) fn convention(&mut self) -> Result<Name> {
        if !is_convention(self.word()) {
            return Ok(Name::default());
        }
        let word = self.advance().text;
        let spelt = match word {
            "cc" => format!("cc{}", self.number::<u32>()?).into(),
            "riscv_vls_cc" if self.at(b'(') => format!("{word}({})", self.parenthesized()?).into(),
            _ => Name::new(word),
        };
        Ok(if matches!(&*spelt, "ccc" | "cc0") { Name::default() } else { spelt })
    }

    /// Reads one of the clauses that end a global, and says whether there was one.
    fn clause(&mut self, global: &mut Global, name: &Name) -> Result<bool> {
        let (word, start) = (self.word(), self.token.start);
        match word {
            "section" | "partition" | "code_model" | "gc" => {
                self.evidence.has(release::keyword(word));
                self.advance();
                global.clauses.push(format!("{word} \"{}\"", self.string()?).into());
            }
            "no_sanitize_address"
            | "no_sanitize_hwaddress"
            | "sanitize_memtag"
            | "sanitize_address_dyninit" => global.clauses.push(self.advance().text.into()),
            "prefalign" => {
                self.evidence.has(release::keyword(word));
                self.advance();
                global.clauses.push(format!("{word}({})", self.alignment()?).into());
            }
            "align" => {
                self.advance();
                global.align = Some(self.alignment()?);
            }
            "comdat" => {
                self.advance();
                let (mut comdat, mut start) = (name.clone(), start);
                if self.eat(b'(') {
                    let token = self.take(Kind::Comdat, "a comdat")?;
                    (comdat, start) = (Name::new(token.name()), token.start);
                    self.expect(b')')?;
                }
                self.globals.comdats.entry(comdat.clone()).or_insert(((), Some(start)));
                global.comdat = Some(comdat);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn variable_or_alias(&mut self) -> Result<()> {
        let token = self.advance();
        let (id, name) = self.claim_global(token.key(), token.start)?;
        self.expect(b'=')?;
        let mut global = blank(token.line);
        let linkage = self.eat_keyword();
        global.linkage = linkage.unwrap_or_default();
        self.qualifiers(&mut global)?;
        let keyword = self.word();
        if !matches!(keyword, "global" | "constant" | "alias" | "ifunc") {
            return self.expected("`global`, `constant`, `alias` or `ifunc`");
        }
        self.advance();
        let ty = self.ty()?;
        global.kind = if matches!(keyword, "alias" | "ifunc") {
            self.expect(b',')?;
            let target = if self.at_type() { self.typed_constant()? } else { self.expression()? };
            if let Type::Ptr(space) = target.ty() {
                global.address_space = space;
            }
            match keyword {
                "alias" => GlobalKind::Alias { ty, aliasee: target },
                _ => GlobalKind::IFunc { ty, resolver: target },
            }
        } else {
            let is_declaration = matches!(linkage, Some(Linkage::External | Linkage::ExternWeak));
            let initializer = if is_declaration { None } else { Some(self.constant(ty)?) };
            let constant = keyword == "constant";
            GlobalKind::Variable(Variable { ty, constant, initializer, attrs: Attrs::default() })
        };
        while self.eat(b',') {
            if self.token.kind == Kind::Metadata {
                global.attachments.push(self.attachment()?);
            } else if !self.clause(&mut global, &name)? {
                return self.expected("a property of a global");
            }
        }
        if let (GlobalKind::Variable(variable), Kind::Hash | Kind::String) =
            (&mut global.kind, self.token.kind)
        {
            let (attrs, groups) = self.function_attributes()?;
            variable.attrs = attrs;
            self.attributes.users.push((id, None, groups));
        }
        self.module.define(id, name, global);
        Ok(())
    }

    pub(super) fn function(&mut self) -> Result<()> {
        let keyword = self.advance();
        let is_definition = keyword.text == "define";
        let mut global = blank(keyword.line);
        global.address_space = self.module.layout.program_space;
        self.global_attachments(&mut global)?;
        global.linkage = self.eat_keyword().unwrap_or_default();
        self.qualifiers(&mut global)?;
        let convention = self.convention()?;
        let mut attrs = AttrList { result: self.value_attributes()?, ..AttrList::default() };
        let result = self.ty()?;
        let token = self.take(Kind::Global, "the function's name")?;
        let (mut ty, args) = self.parameters(result, &mut attrs)?;
        self.qualifiers(&mut global)?;
        let (function_attrs, groups) = self.function_attributes()?;
        attrs.function = function_attrs;

        let mut key = token.key();
        let mut is_duplicate = false;
        if let (Key::Name(name), false) = (&key, is_definition)
            && name.starts_with("llvm.")
        {
            let upgraded = self.upgrade_declaration(name, &mut ty, &mut attrs);
            let is_new_spelling = self.globals.declared_intrinsics.insert(key);
            key = Key::Name(upgraded.to_string().into());
            let known = self.globals.symbols.get(&key);
            is_duplicate = is_new_spelling && known.is_some_and(|(_, mention)| mention.is_none());
        }
        let name = Name::new(token.name());
        while self.clause(&mut global, &name)? {}
        let mut function = Function::new(self.types.function(ty), None);
        (function.attrs, function.convention) = (attrs, convention);
        while matches!(self.word(), "prefix" | "prologue" | "personality") {
            function.extras.push((self.advance().text.into(), self.typed_constant()?));
        }
        if is_duplicate {
            // Intrinsics that differed only in their pointees are now one.
            return Ok(());
        }
        let (id, name) = self.claim_global(key, token.start)?;
        self.attributes.users.push((id, None, groups));
        if is_definition {
            self.global_attachments(&mut global)?;
            function.body = Some(self.body(id, args)?);
        }
        global.kind = GlobalKind::Function(Box::new(function));
        self.module.define(id, name, global);
        Ok(())
    }

    fn global_attachments(&mut self, global: &mut Global) -> Result<()> {
        while self.token.kind == Kind::Metadata {
            global.attachments.push(self.attachment()?);
        }
        Ok(())
    }

    fn parameters(
        &mut self,
        result: Type,
        attrs: &mut AttrList,
    ) -> Result<(FunctionType, Vec<NamedArg<'a>>)> {
        let mut ty = FunctionType { result, params: Vec::new(), variadic: false };
        let mut args = Vec::new();
        self.expect(b'(')?;
        self.each(b')', |parser| {
            if ty.variadic {
                return parser.fail("nothing may follow `...`");
            } else if parser.eat_word("...") {
                ty.variadic = true;
                return Ok(());
            }
            let arg = Arg { ty: parser.ty()?, name: Name::default() };
            attrs.set_param(args.len(), parser.value_attributes()?);
            ty.params.push(arg.ty);
            args.push((arg, (parser.token.kind == Kind::Local).then(|| parser.advance())));
            Ok(())
        })?;
        Ok((ty, args))
    }

    pub(super) fn block_address(&mut self, space: u32) -> Result<Constant> {
        self.advance();
        self.expect(b'(')?;
        let token = self.take(Kind::Global, "a function")?;
        let function = self.mention_global(token.key(), token.start);
        self.expect(b',')?;
        let block = if self.locals.function == Some(function) {
            self.block()?
        } else {
            // A body that is still to come makes the blocks named so far first, in this order.
            let label = self.take(Kind::Local, "a block")?;
            let blocks = self.globals.blocks.get_or_insert_default().entry(function).or_default();
            let next = BlockId::from_u32(blocks.len() as u32);
            blocks.entry(label.key()).or_insert((next, Some(label.start))).0
        };
        self.expect(b')').map(|()| Constant::BlockAddress { function, block, space })
    }

    /// What follows `asm`.
    pub(super) fn inline_asm(&mut self) -> Result<Constant> {
        let mut text = String::new();
        while matches!(self.word(), "sideeffect" | "alignstack" | "inteldialect" | "unwind") {
            text.extend([self.advance().text, " "]);
        }
        let code = self.take(Kind::String, "a string")?.text;
        self.expect(b',')?;
        text.extend(["\"", &spelling::canonical(code), "\", \"", &self.string()?, "\""]);
        Ok(Constant::InlineAsm(text.into()))
    }
}
