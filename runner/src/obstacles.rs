//! What keeps a function's machine code from being executed as its IR would have it.

use std::ops::RangeInclusive;

use misfold_ir::{Attr, AttrList, Body, Function, Global, GlobalId, Linkage, Module, Name, Type};

use crate::Architecture;
use crate::signature::{bears_on_abi, has_only_integers};

/// The attributes that choose the processor, and so the registers that values are passed in.
const SUBTARGET: [&str; 5] = [
    "target-cpu",
    "target-features",
    "min-legal-vector-width",
    "prefer-vector-width",
    "vscale_range",
];

/// Starts of the attributes that need more of a system than the runtime is.
const NEED_A_SYSTEM: [&str; 8] = [
    "aarch64_",
    "interrupt",
    "naked",
    "safestack",
    "shadowcallstack",
    "split-stack",
    "stack-protector-guard",
    "use-soft-float",
];

/// RISC-V extensions whose instructions the emulator would take for those of others.
const AMBIGUOUS_EXTENSIONS: [&str; 5] = ["zfinx", "zdinx", "zcmp", "zcmt", "xtheadvector"];

/// The function's own choice of a processor, as attributes in IR.
pub fn subtarget(function: &Function) -> String {
    let attrs = function.attrs.function.iter().filter(|attr| SUBTARGET.contains(&attr.key()));
    attrs.map(|attr| format!("{attr} ")).collect()
}

/// Fails with the first obstacle among `reached`, which starts with the function to be run.
pub fn require_none(module: &Module, reached: &[GlobalId]) -> Result<(), Name> {
    let globals = || reached.iter().map(|&id| &module[id]).filter(|global| !global.is_intrinsic());
    for global in globals() {
        let mut attrs = global.function().into_iter().flat_map(|it| it.attrs.function.iter());
        let needs_system = |attr: &&Attr| {
            NEED_A_SYSTEM.iter().any(|start| attr.key().starts_with(start))
                && !matches!(attr, Attr::String(_, value) if value == "false")
        };
        if let Some(attr) = attrs.find(needs_system) {
            return Err(format!("{} in machine code", attr.key()).into());
        }
        if global.linkage == Linkage::AvailableExternally {
            return Err("available_externally in machine code".into());
        }
        if global.body().is_some_and(has_address_space) {
            return Err("address spaces in machine code".into());
        }
        if global.body().is_some_and(|body| has_mismatched_call(module, body, globals())) {
            return Err("a call whose ABI attributes are not its callee's".into());
        }
    }
    let defined = || globals().filter_map(Global::function).filter(|it| it.body.is_some());
    let subtargets: Vec<_> = defined().map(subtarget).collect();
    if defined().skip(1).any(|function| !has_only_integers(&function.ty))
        && subtargets.iter().any(|other| *other != subtargets[0])
    {
        return Err(MIXED_SUBTARGETS.into());
    }
    Ok(())
}

pub const MIXED_SUBTARGETS: &str = "floats or vectors passed between functions for different CPUs";

fn has_address_space(body: &Body) -> bool {
    let mut operands = body.insts().flat_map(|inst| &body[inst].operands);
    operands.any(|&operand| matches!(body.type_of(operand).scalar(), Type::Ptr(1..)))
}

/// Such a call is undefined, though the interpreter does not mind.
fn has_mismatched_call<'m>(
    module: &Module,
    body: &Body,
    reached: impl Iterator<Item = &'m Global> + Clone,
) -> bool {
    let abi = |list: &AttrList, params: usize| -> Vec<Vec<Attr>> {
        let sets = (0..params).map(|index| list.param(index)).chain([&list.result]);
        sets.map(|set| set.iter().filter(|attr| bears_on_abi(attr, set)).cloned().collect())
            .collect()
    };
    body.insts().map(|inst| &body[inst]).any(|inst| {
        let Some(call) = inst.call() else { return false };
        let params = call.ty.params.len();
        let differs = |callee: &Global| {
            let function = callee.function().filter(|function| function.ty == call.ty);
            function.is_some_and(|it| abi(&it.attrs, params) != abi(&call.attrs, params))
        };
        match module.callee(body, inst) {
            Some(callee) => !callee.is_intrinsic() && differs(callee),
            None => reached.clone().any(differs),
        }
    })
}

/// The values of `vscale` at which code may be run. `extensions` lists those that the object and
/// the function name, if the code is for RISC-V.
pub fn vscales(
    architecture: Architecture,
    functions: &[&Function],
    vector_bits: &RangeInclusive<u32>,
    extensions: &str,
) -> Result<RangeInclusive<u32>, Name> {
    let mut least = *vector_bits.start();
    if architecture == Architecture::RiscV64 {
        // An object joins them with `_`, and a function has a sign before each.
        let enabled: Vec<_> = extensions.split(['_', '+']).collect();
        let has = |name: &&&str| enabled.iter().any(|word| word.starts_with(**name));
        if let Some(name) = AMBIGUOUS_EXTENSIONS.iter().find(has) {
            return Err(format!("the RISC-V extension {name}").into());
        }
        let cpu = extensions.split_once("\"target-cpu\"=\"").map(|(_, cpu)| cpu);
        if cpu.is_some_and(|cpu| !cpu.starts_with("generic")) && !extensions.contains("+zvl") {
            return Err("a RISC-V CPU that only an attribute names".into());
        }
        let width = |word: &&str| word.strip_prefix("zvl")?.split('b').next()?.parse().ok();
        least = enabled.iter().filter_map(width).fold(least, u32::max);
    }
    let (possible, step) = (architecture.vscales(), architecture.bits_per_vscale());
    let mut least = (least / step).max(*possible.start()).next_power_of_two();
    let mut greatest = (vector_bits.end() / step).min(*possible.end());
    for function in functions.iter().filter(|_| architecture != Architecture::X86_64) {
        if let Some(&Attr::VscaleRange(from, to)) = function.attrs.function.get("vscale_range") {
            least = least.max(from);
            greatest = if to == 0 { greatest } else { greatest.min(to) };
        }
    }
    if least > greatest {
        return Err("vector registers of a width that the emulator lacks".into());
    }
    Ok(least..=greatest)
}
