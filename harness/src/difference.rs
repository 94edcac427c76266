//! Which functions two compilers have treated differently, told from their outputs alone.

use std::time::Duration;

use misfold_driver::{Codegen, Emitted, FileType, Optimizer, Outcome};
use misfold_ir::{Dialect, GlobalId, Module};

use crate::Error;

/// Runs a pipeline. If it ends in a code generator, the output is assembly.
pub(crate) fn output_of(
    optimizer: &mut Optimizer,
    ir: &str,
    pipeline: &str,
    limit: Duration,
) -> Result<Outcome, Error> {
    let Some((passes, step)) = Codegen::split(pipeline)? else {
        return Ok(optimizer.optimize_within(ir, pipeline, limit)?);
    };
    let optimized = if passes.is_empty() {
        Outcome::Optimized(ir.into())
    } else {
        optimizer.optimize_within(ir, &passes, limit)?
    };
    let Outcome::Optimized(ir) = optimized else { return Ok(optimized) };
    Ok(match optimizer.emit(&ir, &step, FileType::Assembly, limit)? {
        Emitted::File(text) => Outcome::Optimized(String::from_utf8_lossy(&text).into()),
        Emitted::Refused { message, .. } => Outcome::Invalid { message, output: None },
        Emitted::Crash { message, frames, .. } => Outcome::Crash { message, frames },
        Emitted::Hang => Outcome::Hang,
    })
}

/// Those of `entries` that differ in two outputs of IR, or that cannot be read in one.
pub(crate) fn in_ir(
    source: &Module,
    entries: &[GlobalId],
    outputs: [String; 2],
    dialect: Dialect,
) -> Vec<GlobalId> {
    let modules = outputs.map(|text| misfold_ir::read_tolerantly(text.as_bytes()).ok());
    let differs = |&id: &GlobalId| {
        let [one, other] =
            modules.each_ref().map(|it| spelling(it.as_ref()?, source[id].name(), dialect));
        one.is_none() || one != other
    };
    entries.iter().copied().filter(differs).collect()
}

/// The same for assembly, in which a function's constants come before it and the data after all.
pub(crate) fn in_assembly(
    source: &Module,
    entries: &[GlobalId],
    outputs: [String; 2],
) -> Vec<GlobalId> {
    let [one, other] = outputs.each_ref().map(|text| Vec::from_iter(text.split("\n.Lfunc_end")));
    let is_same = |id: GlobalId| {
        let label = format!("\n{}:", source[id].name());
        let [one, other] = [&one, &other].map(|parts| parts.iter().find(|it| it.contains(&label)));
        source[id].is_declaration() || one.is_some() && one == other
    };
    entries.iter().copied().filter(|&id| !source.reachable([id]).into_iter().all(is_same)).collect()
}

/// A function and all that it reaches, without what a release writes whatever its passes do.
fn spelling(module: &Module, function: &str, dialect: Dialect) -> Option<String> {
    let function = module.find(function).filter(|&id| module.unread_from(id).is_none())?;
    let mut part = module.extract([function]);
    (part.source_filename, part.layout, part.spells_out_splats) = Default::default();
    for id in part.globals().to_vec() {
        if part[id].is_intrinsic()
            && let Some(declaration) = part[id].function_mut()
        {
            declaration.attrs = Default::default();
        }
    }
    part.sort_globals_by_key(|_, global| global.name().clone());
    misfold_ir::print(&part, dialect).ok()
}
