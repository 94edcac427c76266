//! Tells a crash from a back end's way of saying that its target lacks something.
//!
//! Few back ends say that in words. So where a function that crashes has an uncommon type, the
//! simplest function with that type is compiled too. If that also fails, the type is not supported.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use misfold_driver::{Codegen, Emitted, Error, FileType, Optimizer};
use misfold_ir::{FloatKind, Module, Type};

use super::helpers::identity;
use crate::Symptom;

const TARGET_INTRINSICS: [&str; 8] =
    ["x86", "aarch64", "arm", "riscv", "ppc", "s390", "loongarch", "wasm"];

/// Whether each probe compiles, by the code generator and the probe's text. One that does not
/// costs a worker.
static PROBED: Mutex<BTreeMap<String, bool>> = Mutex::new(BTreeMap::new());

/// What the target lacks of `module`, on which the code generator broke with `symptom`.
pub fn lacking(
    optimizer: &mut Optimizer,
    step: &Codegen,
    module: &Module,
    symptom: &Symptom,
) -> Result<Option<String>, Error> {
    let is_fatal =
        matches!(symptom, Symptom::Crash { message, .. } if message.starts_with("LLVM ERROR"));
    let is_of_a_target = |name: &str| {
        let family = name.strip_prefix("llvm.").and_then(|rest| rest.split('.').next());
        family.is_some_and(|family| TARGET_INTRINSICS.contains(&family))
    };
    if is_fatal && module.globals().iter().any(|&id| is_of_a_target(module[id].name())) {
        return Ok(Some("an intrinsic of another CPU".into()));
    }
    let triple = module.triple.as_deref().unwrap_or_default();
    for ty in uncommon_types(module) {
        let is_supported = match ty.scalar() {
            Type::Float(FloatKind::X86Fp80) if !triple.contains("86") => false,
            Type::Float(FloatKind::PpcFp128) if !triple.starts_with("powerpc") => false,
            _ => compiles(optimizer, step, &probe(module, ty))?,
        };
        if !is_supported {
            let what = if ty.is_scalable() { "such scalable vectors" } else { "such floats" };
            return Ok(Some(what.into()));
        }
    }
    Ok(None)
}

fn uncommon_types(module: &Module) -> Vec<Type> {
    let is_uncommon = |ty: Type| match ty.scalar() {
        Type::Float(kind) if !matches!(kind, FloatKind::Float | FloatKind::Double) => true,
        _ => ty.is_vector() && ty.is_scalable(),
    };
    let mut types = Vec::new();
    for (_, body) in module.definitions() {
        let operands = body.insts().flat_map(|inst| &body[inst].operands);
        let used = operands.map(|&it| body.type_of(it)).chain(body.args.iter().map(|it| it.ty));
        for ty in body.insts().map(|inst| body[inst].ty).chain(used) {
            if is_uncommon(ty) && !types.contains(&ty) {
                types.push(ty);
            }
        }
    }
    types
}

/// A function that passes values of `ty`, moves them and computes with them.
fn probe(module: &Module, ty: Type) -> String {
    let function = module.definitions().find_map(|(id, _)| module[id].function());
    let subtarget = function.map(misfold_runner::subtarget).unwrap_or_default();
    let operation = match ty.scalar() {
        Type::Float(_) => format!("fadd {ty} %a, %b"),
        Type::Int(_) => format!("add {ty} %a, %b"),
        _ => format!("select i1 %c, {ty} %a, {ty} %b"),
    };
    format!(
        "target triple = {:?}
        define {ty} @f(ptr %p, {ty} %a, i1 %c) {subtarget} {{
          %b = load {ty}, ptr %p
          %r = {operation}
          store {ty} %r, ptr %p
          ret {ty} %r
        }}",
        module.triple.as_deref().unwrap_or_default()
    )
}

fn compiles(optimizer: &mut Optimizer, step: &Codegen, ir: &str) -> Result<bool, Error> {
    // What is supported is what SelectionDAG supports, as the other selectors fall back on it.
    let step = Codegen { level: 2, global_isel: false, verify: false, pic: false, ..step.clone() };
    let (key, probed) =
        (identity(optimizer, &step) + ir, || PROBED.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some(&known) = probed().get(&key) {
        return Ok(known);
    }
    let emitted = optimizer.emit(ir, &step, FileType::Object, optimizer.time_limit(ir))?;
    let compiles = matches!(emitted, Emitted::File(_));
    probed().insert(key, compiles);
    Ok(compiles)
}
