//! Metadata. A specialized node is read as a list of fields, whatever its kind.

use super::{Kind, Parser, Result, Symbols, first_undefined};
use crate::{Attachment, Field, Int, Metadata, MetadataId, MetadataNode, Module, Name, release};

#[derive(Default)]
pub(super) struct Table {
    symbols: Symbols<u32, MetadataId>,
    /// Whether some attachment has a form of its own in the model.
    has_value_attachments: bool,
}

impl Table {
    pub fn node(&self, number: u32) -> Option<MetadataId> {
        self.symbols.get(&number).map(|entry| entry.0)
    }
}

impl Parser<'_> {
    fn node_number(&self) -> Option<u32> {
        (self.token.kind == Kind::Metadata).then(|| self.token.text.parse().ok())?
    }

    /// Passes `!N`, and gives its entry.
    fn mention_node(&mut self, number: u32) -> &mut (MetadataId, Option<usize>) {
        let start = self.advance().start;
        let create = || (self.module.metadata.push(MetadataNode::default()), Some(start));
        self.metadata.symbols.entry(number).or_insert_with(create)
    }

    pub(super) fn metadata_definition(&mut self) -> Result<()> {
        let Some(number) = self.node_number() else {
            let name = self.advance().text.into();
            b"=!{".iter().try_for_each(|&punctuation| self.expect(punctuation))?;
            let operands = self.list(b'}', Self::node_reference)?;
            self.module.named_metadata.push((name, operands));
            return Ok(());
        };
        let start = self.token.start;
        let (id, mention) = self.mention_node(number);
        let id = *id;
        if mention.take().is_none() {
            return self.redefined(start);
        }
        self.expect(b'=')?;
        self.module.metadata[id] = self.node()?;
        Ok(())
    }

    fn node(&mut self) -> Result<MetadataNode> {
        let distinct = self.eat_word("distinct");
        let (kind, close) = if self.token.kind == Kind::Metadata {
            let kind = self.advance().text;
            self.evidence.has(release::keyword(kind));
            self.expect(b'(').map(|()| (kind, b')'))?
        } else if self.eat(b'!') {
            self.expect(b'{').map(|()| ("", b'}'))?
        } else {
            return self.expected("a metadata node");
        };
        let mut fields = self.nested(|parser| parser.list(close, |parser| parser.field(kind)))?;
        fields.shrink_to_fit();
        Ok(MetadataNode { distinct, kind: kind.into(), fields })
    }

    fn field(&mut self, kind: &str) -> Result<Field> {
        if kind.is_empty() {
            return Ok(Field { label: Name::default(), value: self.metadata_operand()? });
        }
        let label = if self.token.kind == Kind::Label { self.advance().text } else { "" };
        self.evidence.has(release::debug_field(kind, label));
        let value = match self.token.kind {
            Kind::String => Metadata::Text(smol_str::format_smolstr!("\"{}\"", self.string()?)),
            Kind::Punctuation(b'{') if kind == "GenericDINode" => {
                self.advance();
                let fields = self.list(b'}', |parser| parser.field(""))?;
                Metadata::Inline(Box::new(MetadataNode { fields, ..MetadataNode::default() }))
            }
            Kind::Word if self.at_type() || matches!(self.word(), "null" | "distinct") => {
                self.metadata_operand()?
            }
            Kind::Word | Kind::Integer => Metadata::Text(self.flag_set()?),
            _ => self.metadata_operand()?,
        };
        Ok(Field { label: label.into(), value })
    }

    /// One word or number, or several with `|` between them.
    fn flag_set(&mut self) -> Result<Name> {
        let first = self.advance().text;
        if !self.at(b'|') {
            return Ok(first.into());
        }
        let mut text = String::from(first);
        while self.eat(b'|') {
            if !matches!(self.token.kind, Kind::Word | Kind::Integer) {
                return self.expected("a flag");
            }
            text.extend([" | ", self.advance().text]);
        }
        Ok(text.into())
    }

    fn node_reference(&mut self) -> Result<Metadata> {
        match self.node_number() {
            Some(number) => Ok(Metadata::Node(self.mention_node(number).0)),
            None => Ok(Metadata::Inline(Box::new(self.node()?))),
        }
    }

    pub(super) fn metadata_operand(&mut self) -> Result<Metadata> {
        match self.token.kind {
            Kind::Punctuation(b'!') if self.lexer.is_before(b'"') => {
                self.advance();
                self.string().map(Metadata::String)
            }
            Kind::Metadata | Kind::Punctuation(b'!') => self.node_reference(),
            _ if self.word() == "distinct" => self.node_reference(),
            _ if self.word() == "null" => self.expect_word("null").map(|()| Metadata::Null),
            _ => {
                let ty = self.ty()?;
                if self.token.kind == Kind::Local && self.locals.function.is_some() {
                    self.value(ty).map(Metadata::Local)
                } else {
                    Ok(Metadata::Constant(Box::new(self.constant(ty)?)))
                }
            }
        }
    }

    /// `!kind !node`.
    pub(super) fn attachment(&mut self) -> Result<Attachment> {
        if self.node_number().is_some() {
            return self.expected("a kind of metadata, such as `!dbg`");
        }
        let kind = self.take(Kind::Metadata, "metadata")?.text;
        if kind == "nofpclass" {
            self.evidence.has(crate::Feature::NoFpClassMetadata);
        }
        self.metadata.has_value_attachments |= Attachment::restricts_value(kind);
        Ok(Attachment::Other(kind.into(), self.node_reference()?))
    }

    /// Those that end an instruction.
    pub(super) fn attachments(&mut self) -> Result<Vec<Attachment>> {
        let mut attachments = Vec::new();
        while self.eat(b',') {
            attachments.reserve_exact(attachments.len().max(1));
            attachments.push(self.attachment()?);
        }
        Ok(attachments)
    }

    pub(super) fn finish_metadata(&mut self) -> Result<()> {
        if let Some(mention) = first_undefined(&self.metadata.symbols) {
            return self.undefined(mention);
        }
        if self.metadata.has_value_attachments {
            for id in self.module.globals().to_vec() {
                self.module.edit_body(id, |module, body| {
                    body.for_each_inst_mut(|_, inst| {
                        inst.attachments.iter_mut().for_each(|each| interpret(module, each));
                    });
                });
            }
        }
        Ok(())
    }
}

/// Gives an attachment its own form if it has one. A malformed one is left for the verifier.
fn interpret(module: &Module, attachment: &mut Attachment) {
    let Attachment::Other(kind, metadata) = &*attachment else { return };
    let Some(node) = module.node(metadata).filter(|_| Attachment::restricts_value(kind)) else {
        return;
    };
    let int = |field: &Field| match &field.value {
        Metadata::Constant(constant) => constant.as_int().cloned(),
        _ => None,
    };
    let Some(ints) = node.fields.iter().map(int).collect::<Option<Vec<Int>>>() else { return };
    let bytes =
        ints.first().filter(|int| ints.len() == 1 && int.width() == 64).and_then(Int::to_u64);
    *attachment = match (kind.as_str(), bytes) {
        ("range", _) if ints.len() % 2 == 0 => Attachment::Range(
            ints.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect(),
        ),
        ("nonnull", _) => Attachment::NonNull,
        ("noundef", _) => Attachment::NoUndef,
        ("align", Some(bytes)) => Attachment::Align(bytes),
        ("dereferenceable", Some(bytes)) => Attachment::Dereferenceable(bytes),
        ("dereferenceable_or_null", Some(bytes)) => Attachment::DereferenceableOrNull(bytes),
        ("nofpclass", _) if ints.len() == 1 && ints[0].width() == 32 => {
            Attachment::NoFpClass(ints[0].to_u64().unwrap_or(0) as u32)
        }
        _ => return,
    };
}
