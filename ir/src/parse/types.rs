//! Types. A named struct carries its fields, so one that is used before its definition is read
//! then, out of turn. A typed pointer forgets its pointee, which is how recursive structs end.

use internment::Intern;
use rustc_hash::FxHashMap;

use super::{Key, Kind, Lexer, Parser, Result, Token};
use crate::{ArrayType, Feature, FloatKind, FunctionType, Name, StructType, Type, VectorType};
use crate::{limits, release, spelling};

#[derive(Clone, Copy)]
struct Extent {
    depth: u32,
    members: u64,
}

pub(super) struct Table<'a> {
    /// `None` while the definition is being read.
    named: FxHashMap<Key<'a>, Option<Type>>,
    /// For each definition that the scout has passed, a lexer that stands just after `type`.
    definitions: FxHashMap<Key<'a>, Lexer<'a>>,
    scout: Lexer<'a>,
    /// While a definition is first read, the names in it, which stand for themselves until it is
    /// known which of them are only pointed to.
    postponed: Option<FxHashMap<Type, Token<'a>>>,
    extents: FxHashMap<Type, Extent>,
    /// Interning takes a lock, which parsers in other threads would contend for.
    vectors: FxHashMap<VectorType, Type>,
    arrays: FxHashMap<ArrayType, Type>,
    functions: FxHashMap<FunctionType, Intern<FunctionType>>,
    /// The ABI and the preferred alignment of aggregates, which take long to work out.
    alignments: FxHashMap<Type, (u64, u64)>,
}

impl<'a> Table<'a> {
    pub fn new(text: &'a str) -> Self {
        Table {
            named: Default::default(),
            definitions: Default::default(),
            scout: Lexer::new(text),
            postponed: None,
            extents: Default::default(),
            vectors: Default::default(),
            arrays: Default::default(),
            functions: Default::default(),
            alignments: Default::default(),
        }
    }

    /// Scouts ahead for a definition. No text is scouted twice.
    fn find(&mut self, key: &Key<'a>) -> Option<Lexer<'a>> {
        while !self.definitions.contains_key(key) {
            let name = self.scout.next();
            if name.kind == Kind::End {
                return None;
            }
            let mut ahead = self.scout.clone();
            if name.kind == Kind::Local && ahead.next().text == "=" && ahead.next().text == "type" {
                self.definitions.entry(name.key()).or_insert(ahead);
            }
        }
        self.definitions.get(key).cloned()
    }

    /// Forgets those that an error cut short, so that each use meets that error again.
    pub fn abandon_definitions(&mut self) {
        self.named.retain(|_, ty| ty.is_some());
        self.postponed = None;
    }

    pub fn function(&mut self, ty: FunctionType) -> Intern<FunctionType> {
        *self.functions.entry(ty).or_insert_with_key(|ty| Intern::new(ty.clone()))
    }
}

/// The width of an integer or a byte type.
fn integer_digits(word: &str) -> Option<&str> {
    word.strip_prefix(['i', 'b']).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn simple_type(word: &str) -> Option<Type> {
    Some(match word {
        "void" => Type::Void,
        "label" => Type::Label,
        "metadata" => Type::Metadata,
        "token" => Type::Token,
        "x86_amx" | "x86_mmx" => Type::Other(Intern::new(word.into())),
        _ => Type::Float(word.parse::<FloatKind>().ok()?),
    })
}

pub(super) fn is_type_word(word: &str) -> bool {
    matches!(word, "ptr" | "target")
        || integer_digits(word).is_some()
        || simple_type(word).is_some()
}

fn struct_name(token: &Token) -> Name {
    let mut name = String::new();
    match token.key() {
        Key::Number(number) => name = number.to_string(),
        Key::Name(text) => spelling::push_name(&mut name, &text),
    }
    name.into()
}

impl<'a> Parser<'a> {
    pub(super) fn at_type(&self) -> bool {
        matches!(self.token.kind, Kind::Local | Kind::Punctuation(b'[' | b'{' | b'<'))
            || is_type_word(self.word())
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        let start = self.token.start;
        let ty = self.type_of_any_size()?;
        self.check_members(ty, start).map(|()| ty)
    }

    fn check_members(&self, ty: Type, start: usize) -> Result<()> {
        let limit = limits::TYPE_MEMBERS;
        if ty.is_aggregate() && self.types.extents.get(&ty).is_some_and(|it| it.members > limit) {
            return self.fail_at(
                start,
                format_args!("this type expands past the limit of {limit} members"),
            );
        }
        Ok(())
    }

    /// For `getelementptr`, which never walks the whole of its type.
    pub(super) fn type_of_any_size(&mut self) -> Result<Type> {
        let mut ty = self.base_type()?;
        loop {
            ty = match self.token.kind {
                Kind::Punctuation(b'(') => self.nested(|parser| parser.function_type(ty))?,
                Kind::Punctuation(b'*') => self.typed_pointer(0)?,
                Kind::Word if self.token.text == "addrspace" => {
                    let space = self.address_space()?.unwrap_or(0);
                    self.typed_pointer(space)?
                }
                _ => return Ok(ty),
            }
        }
    }

    fn typed_pointer(&mut self, space: u32) -> Result<Type> {
        self.evidence.has(Feature::TypedPointers);
        self.expect(b'*').map(|()| Type::Ptr(space))
    }

    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.expect(b'(')?;
        let layout = &self.module.layout;
        let space = match (self.token.kind, self.token.text) {
            (Kind::String, name) => layout.space_named(name),
            (Kind::Integer, digits) => digits.parse().ok().filter(|&space| space < 1 << 24),
            _ => None,
        };
        if space.is_none() {
            return self.expected("an address space below 2^24");
        }
        self.advance();
        self.expect(b')').map(|()| space)
    }

    fn base_type(&mut self) -> Result<Type> {
        match self.token.kind {
            Kind::Word => self.word_type(),
            Kind::Local => {
                let name = self.advance();
                self.named_type(name)
            }
            Kind::Punctuation(b'[') => self.nested(Self::array_type),
            Kind::Punctuation(b'<') if self.peek().text != "{" => self.nested(Self::vector_type),
            Kind::Punctuation(b'{' | b'<') => self.nested(Self::struct_type),
            _ => self.expected("a type"),
        }
    }

    fn word_type(&mut self) -> Result<Type> {
        let word = self.token.text;
        let ty = if let Some(digits) = integer_digits(word) {
            let Ok(width @ 1..=limits::INTEGER_BITS) = digits.parse() else {
                let limit = limits::INTEGER_BITS;
                return self
                    .expected(format_args!("an integer width from 1 to the limit of {limit}"));
            };
            if word.starts_with('b') {
                self.evidence.has(Feature::ByteType);
                Type::Byte(width)
            } else {
                Type::Int(width)
            }
        } else if self.eat_word("ptr") {
            return Ok(Type::Ptr(self.address_space()?.unwrap_or(0)));
        } else if self.eat_word("target") {
            return self.nested(Self::target_type);
        } else {
            simple_type(word).map_or_else(|| self.expected("a type"), Ok)?
        };
        self.advance();
        Ok(ty)
    }

    fn target_type(&mut self) -> Result<Type> {
        self.evidence.has(release::keyword("target"));
        self.expect(b'(')?;
        let postponed = self.types.postponed.take();
        let parts = self.list(b')', |parser| match parser.token.kind {
            Kind::String => Ok(format!("\"{}\"", parser.string()?)),
            Kind::Integer => Ok(parser.number::<u32>()?.to_string()),
            _ => {
                let ty = parser.ty()?;
                if ty.is_aggregate() {
                    parser.module.kept_types.push(ty);
                }
                Ok(ty.to_string())
            }
        })?;
        self.types.postponed = postponed;
        Ok(Type::Other(Intern::new(format!("target({})", parts.join(", ")).into())))
    }

    fn member_type(&mut self) -> Result<Type> {
        let start = self.token.start;
        match self.ty()? {
            ty @ (Type::Void | Type::Label | Type::Metadata | Type::Token | Type::Function(_)) => {
                self.fail_at(start, format_args!("an array or a struct cannot hold `{ty}`"))
            }
            ty => Ok(ty),
        }
    }

    fn array_type(&mut self) -> Result<Type> {
        self.advance();
        let len = self.number()?;
        self.expect_word("x")?;
        let array = ArrayType { element: self.member_type()?, len };
        let ty = *self.types.arrays.entry(array).or_insert_with(|| Type::Array(array.into()));
        self.measure(ty, &[array.element])?;
        self.expect(b']').map(|()| ty)
    }

    fn vector_type(&mut self) -> Result<Type> {
        self.advance();
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let (Kind::Integer, Ok(lanes @ 1..=limits::VECTOR_LANES)) =
            (self.token.kind, self.token.text.parse())
        else {
            let limit = limits::VECTOR_LANES;
            return self.expected(format_args!("a vector length from 1 to the limit of {limit}"));
        };
        self.advance();
        self.expect_word("x")?;
        let start = self.token.start;
        let element = self.ty()?;
        if !matches!(
            element,
            Type::Int(_) | Type::Byte(_) | Type::Float(_) | Type::Ptr(_) | Type::Other(_)
        ) {
            return self.fail_at(start, format_args!("a vector cannot hold `{element}`"));
        }
        self.expect(b'>')?;
        let vector = VectorType { element, lanes, scalable };
        Ok(*self.types.vectors.entry(vector).or_insert_with(|| Type::Vector(vector.into())))
    }

    fn struct_type(&mut self) -> Result<Type> {
        let packed = self.eat(b'<');
        self.expect(b'{')?;
        let fields = self.list(b'}', Self::member_type)?;
        if packed {
            self.expect(b'>')?;
        }
        self.intern_struct(StructType { fields, packed, ..StructType::default() })
    }

    fn intern_struct(&mut self, record: StructType) -> Result<Type> {
        let record = Intern::new(record);
        self.measure(Type::Struct(record), &record.fields)
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        if matches!(result, Type::Function(_) | Type::Label | Type::Metadata) {
            return self.fail(format_args!("a function cannot return a `{result}`"));
        }
        self.advance();
        let mut function = FunctionType { result, params: Vec::new(), variadic: false };
        self.each(b')', |parser| {
            if function.variadic {
                return parser.fail("nothing may follow `...`");
            }
            function.variadic = parser.eat_word("...");
            if !function.variadic {
                function.params.push(parser.ty()?);
            }
            Ok(())
        })?;
        Ok(Type::Function(self.types.function(function)))
    }

    /// Notes the extent of an aggregate whose members have been measured, and limits its depth.
    fn measure(&mut self, ty: Type, members: &[Type]) -> Result<Type> {
        if self.types.extents.contains_key(&ty) {
            return Ok(ty);
        }
        let mut extent = Extent { depth: 1, members: members.len() as u64 };
        for inner in members.iter().filter_map(|member| self.types.extents.get(member)) {
            extent.depth = extent.depth.max(inner.depth + 1);
            extent.members = extent.members.saturating_add(inner.members);
        }
        if extent.depth > limits::NESTING {
            return self.too_deep();
        }
        self.types.extents.insert(ty, extent);
        Ok(ty)
    }

    /// The ABI and the preferred alignment.
    pub(super) fn alignments(&mut self, ty: Type) -> (u64, u64) {
        let layout = &self.module.layout;
        let compute = || (layout.abi_align(ty), layout.preferred_align(ty));
        *self.types.alignments.entry(ty).or_insert_with(compute)
    }

    pub(super) fn type_definition(&mut self) -> Result<()> {
        let name = self.advance();
        self.expect(b'=')?;
        let here = self.lexer.offset;
        self.expect_word("type")?;
        if self.types.find(&name.key()).is_some_and(|first| first.offset != here) {
            return self.redefined(name.start);
        }
        self.define_type(name).map(drop)
    }

    fn named_type(&mut self, name: Token<'a>) -> Result<Type> {
        if let Some(postponed) = &mut self.types.postponed {
            let record =
                StructType { name: Some(struct_name(&name)), opaque: true, ..Default::default() };
            let stand_in = Type::Struct(record.into());
            postponed.entry(stand_in).or_insert(name);
            return Ok(stand_in);
        }
        match self.types.named.get(&name.key()) {
            Some(&Some(ty)) => return Ok(ty),
            Some(None) => {
                return self.fail_at(
                    name.start,
                    format_args!("{} contains itself", self.quote(name.start)),
                );
            }
            None => {}
        }
        let Some(definition) = self.types.find(&name.key()) else {
            return self
                .fail_at(name.start, format_args!("{} is not a type", self.quote(name.start)));
        };
        let resume = (std::mem::replace(&mut self.lexer, definition), self.token, self.previous);
        self.advance();
        let ty = self.define_type(name)?;
        (self.lexer, self.token, self.previous) = resume;
        Ok(ty)
    }

    /// Reads what follows `type`.
    fn define_type(&mut self, name: Token<'a>) -> Result<Type> {
        self.types.named.insert(name.key(), None);
        let is_struct = self.at(b'{') || self.at(b'<');
        let mut record = StructType { name: Some(struct_name(&name)), ..StructType::default() };
        let ty = if self.eat_word("opaque") {
            self.intern_struct(StructType { opaque: true, ..record })?
        } else {
            self.types.postponed = Some(FxHashMap::default());
            let draft = self.ty()?;
            let names = self.types.postponed.take().unwrap_or_default();
            let resolved = match names.get(&draft) {
                Some(&other) => self.nested(|parser| parser.named_type(other))?,
                None => self.resolve(draft, &names)?,
            };
            match resolved {
                Type::Struct(body) if is_struct => {
                    (record.fields, record.packed) = (body.fields.clone(), body.packed);
                    self.intern_struct(record)?
                }
                alias => self.check_members(alias, name.start).map(|()| alias)?,
            }
        };
        self.types.named.insert(name.key(), Some(ty));
        Ok(ty)
    }

    /// Puts each named type in place of its stand-in.
    fn resolve(&mut self, draft: Type, names: &FxHashMap<Type, Token<'a>>) -> Result<Type> {
        if let Some(&name) = names.get(&draft) {
            return self.named_type(name);
        }
        let mut all = |types: &[Type]| -> Result<Vec<Type>> {
            self.nested(|parser| types.iter().map(|&ty| parser.resolve(ty, names)).collect())
        };
        match draft {
            Type::Array(array) => {
                let element = all(&[array.element])?;
                self.measure(Type::array(element[0], array.len), &element)
            }
            Type::Struct(record) => {
                let fields = all(&record.fields)?;
                self.intern_struct(StructType {
                    fields,
                    packed: record.packed,
                    ..Default::default()
                })
            }
            Type::Function(function) => {
                let (result, params) = (all(&[function.result])?[0], all(&function.params)?);
                Ok(Type::Function(FunctionType { result, params, ..*function }.into()))
            }
            _ => Ok(draft),
        }
    }
}
