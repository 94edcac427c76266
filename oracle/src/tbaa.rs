//! Reads `!tbaa` tags and `!tbaa.struct` lists.

use std::hash::{BuildHasher, Hash, Hasher};

use misfold_ir::{Constant, Field, Metadata, Module};
use rustc_hash::FxBuildHasher;

use crate::memory::{Fields, TypePath};

/// How deep types may nest, and how many nodes go into telling one type from another.
const DEPTH: usize = 64;
const NODES: u32 = 400;

fn number(field: &Field) -> Option<u64> {
    let Metadata::Constant(constant) = &field.value else { return None };
    if let Constant::Int(int) = &**constant { int.to_u64() } else { None }
}

/// `None` for a tag that is malformed, in the sized format, or that says its memory is constant.
pub fn type_path(module: &Module, tag: &Metadata) -> Option<TypePath> {
    let fields = &module.node(tag)?.fields[..];
    let (mut ty, mut offset, constant) = match fields {
        [Field { value: Metadata::String(_), .. }, ..] => (tag, 0, fields.get(2)),
        [base, _, offset] | [base, _, offset, _] => (&base.value, number(offset)?, fields.get(3)),
        _ => return None,
    };
    if constant.is_some_and(|flag| number(flag) != Some(0)) {
        return None;
    }
    let mut path = Vec::new();
    while path.len() < DEPTH {
        let mut hasher = FxBuildHasher.build_hasher();
        identify(module, ty, &mut hasher, &mut { NODES });
        path.push((hasher.finish(), offset));
        let node = module.node(ty)?;
        let (Some(Field { value: Metadata::String(_), .. }), 2..) =
            (node.fields.first(), node.fields.len())
        else {
            return (node.fields.len() < 2 || node.distinct).then(|| path.into());
        };
        let member =
            |pair: &[Field]| pair.get(1).map_or(Some(0), number).filter(|&at| at <= offset);
        let (inner, start) = node.fields[1..]
            .chunks(2)
            .filter_map(|pair| Some((&pair[0].value, member(pair)?)))
            .next_back()?;
        (ty, offset) = (inner, offset - start);
    }
    None
}

pub fn fields(module: &Module, list: &Metadata) -> Option<Fields> {
    let field = |triple: &[Field]| {
        let [offset, size, tag] = triple else { return None };
        Some((
            number(offset)?..number(offset)?.checked_add(number(size)?)?,
            type_path(module, &tag.value)?,
        ))
    };
    module.node(list)?.fields.chunks(3).map(field).collect()
}

/// LLVM makes one node of all that are spelt alike, unless they are distinct.
fn identify(module: &Module, metadata: &Metadata, hasher: &mut impl Hasher, budget: &mut u32) {
    match module.node(metadata) {
        Some(node) if !node.distinct && *budget > 0 => {
            *budget -= 1;
            node.fields.iter().for_each(|field| identify(module, &field.value, hasher, budget));
            node.fields.len().hash(hasher);
        }
        _ => metadata.hash(hasher),
    }
}
