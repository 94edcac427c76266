//! Going on after an error, so that what cannot be read costs only the globals that have it.
//!
//! It relies on the layout of LLVM's own printer: a body ends with `}` at the start of a line, and
//! anything else ends with the last of its indented lines.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, Lexer, ParseError, Parser, Token};
use crate::{GlobalId, Metadata, MetadataId};

/// The attribute groups and the metadata nodes that could not be read.
#[derive(Default)]
pub(super) struct Unread {
    pub groups: FxHashMap<u32, Arc<ParseError>>,
    nodes: FxHashMap<MetadataId, Arc<ParseError>>,
}

impl<'a> Parser<'a> {
    /// Passes the entry that starts with `first`, after which `lexer` stands. Gives the error back
    /// if every function depends on that entry.
    pub(super) fn skip_entry(
        &mut self,
        first: Token<'a>,
        mut lexer: Lexer<'a>,
        error: Box<ParseError>,
    ) -> super::Result<()> {
        let end = self.end_of_entry(first).max(lexer.offset);
        let mut ahead = lexer.clone();
        let tokens = std::iter::once(first).chain(std::iter::from_fn(|| Some(ahead.next())));
        let mut tokens = tokens.take_while(|token| token.start < end);
        if first.kind == Kind::Word && first.text == "target" {
            return Err(error);
        }
        let error = Arc::from(error);
        match (first.kind, first.text) {
            (Kind::Global, _) | (Kind::Word, "define" | "declare") => {
                if let Some(name) = tokens.find(|token| token.kind == Kind::Global) {
                    self.define_unread(name, &error);
                }
            }
            (Kind::Word, "attributes") => {
                if let Some(group) = tokens.nth(1).and_then(|token| token.text.parse().ok()) {
                    self.unread.groups.insert(group, error.clone());
                }
            }
            (Kind::Metadata, number) => {
                if let Some(node) = number.parse().ok().and_then(|it| self.metadata.node(it)) {
                    self.unread.nodes.insert(node, error.clone());
                }
            }
            _ => {}
        }
        self.module.first_unread.get_or_insert(error);
        self.types.abandon_definitions();
        self.attributes.scratch.clear();
        self.locals = Default::default();
        lexer.skip_to(end);
        self.lexer = lexer;
        self.advance();
        Ok(())
    }

    fn end_of_entry(&self, first: Token) -> usize {
        let mut end = first.start;
        let mut lines = self.text[first.start..].split_inclusive('\n').peekable();
        let has_body = first.kind == Kind::Word && first.text == "define";
        while let Some(line) = lines.next() {
            end += line.len();
            let goes_on = match lines.peek() {
                Some(next) if has_body => !line.starts_with('}') && !next.starts_with("define "),
                next => next.is_some_and(|next| next.starts_with([' ', '\t'])),
            };
            if !goes_on {
                break;
            }
        }
        end
    }

    /// Gives up each global that reaches a node that could not be read, debug info aside.
    pub(super) fn spread_unread_nodes(&mut self) {
        if self.unread.nodes.is_empty() {
            return;
        }
        self.module.strip_debug_info();
        for id in self.module.globals().to_vec() {
            if let Some(error) = self.unread_node_of(id) {
                self.module[id].give_up(error);
            }
        }
    }

    fn unread_node_of(&self, id: GlobalId) -> Option<Arc<ParseError>> {
        let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
        let mut note = |metadata: &Metadata| metadata.visit_nodes(&mut |node| pending.push(node));
        self.module[id].visit_metadata(&mut note);
        while let Some(node) = pending.pop() {
            if let Some(error) = self.unread.nodes.get(&node) {
                return Some(error.clone());
            } else if seen.insert(node) {
                for field in &self.module.metadata[node].fields {
                    field.value.visit_nodes(&mut |inner| pending.push(inner));
                }
            }
        }
        None
    }
}
