//! Every step, and the order in which they run. A new step is one function and one line here.
//!
//! A step lists its edits with the likeliest to succeed first. Where several edits are
//! alternatives for one place, the first that is applied makes the others lapse.

mod constants;
mod cosmetic;
mod decorations;
mod flow;
mod globals;
mod inline;
mod memory;
mod metadata;
mod retype;
mod signature;
mod values;

use misfold_ir::{BlockId, Body, GlobalId, Inst, Module};

pub(crate) use self::constants::float_one;
pub(crate) use self::memory::alignments;
use crate::Hints;
use crate::draft::{At, Edit};

pub(crate) enum Lister {
    Plain(fn(&Module) -> Vec<Edit>),
    Hinted(fn(&Module, &dyn Hints) -> Vec<Edit>),
}

pub(crate) struct Step {
    pub name: &'static str,
    pub list: Lister,
    /// Whether to try all its edits at once first, and not one.
    pub is_hopeful: bool,
    /// Whether a gain tends to leave work for [`SWEEPS`].
    pub leaves_litter: bool,
    /// Whether a gain tends to open the way for the same step.
    pub repeats: bool,
    /// Whether it changes only names and order, and so need not lower the weight.
    pub is_cosmetic: bool,
}

const fn bulk(name: &'static str, list: fn(&Module) -> Vec<Edit>) -> Step {
    let list = Lister::Plain(list);
    Step { name, list, is_hopeful: true, leaves_litter: false, repeats: false, is_cosmetic: false }
}

const fn single(name: &'static str, list: fn(&Module) -> Vec<Edit>) -> Step {
    Step { is_hopeful: false, ..bulk(name, list) }
}

const fn hinted(name: &'static str, list: fn(&Module, &dyn Hints) -> Vec<Edit>) -> Step {
    Step { list: Lister::Hinted(list), leaves_litter: true, ..bulk(name, |_| Vec::new()) }
}

const fn cosmetic(name: &'static str, list: fn(&Module) -> Vec<Edit>) -> Step {
    Step { is_cosmetic: true, ..bulk(name, list) }
}

impl Step {
    const fn littering(self) -> Step {
        Step { leaves_litter: true, ..self }
    }

    const fn repeating(self) -> Step {
        Step { repeats: true, ..self }
    }
}

const DEAD_CODE: Step = bulk("dead code", values::remove_dead);
const MERGE_BLOCKS: Step = bulk("merge blocks", flow::merge_blocks);
const UNUSED_GLOBALS: Step = bulk("unused globals", globals::remove_unused);
const FUNCTION_BODIES: Step = bulk("function bodies", globals::remove_bodies);
const UNREACHABLE_GLOBALS: Step = bulk("unreachable globals", globals::remove_unreachable);
const UNREACHABLE_BLOCKS: Step = bulk("unreachable blocks", flow::remove_unreachable);
const BRANCHES: Step = bulk("branches", flow::take_shortcuts).littering();
const EFFECTS: Step = bulk("effects", values::remove_effects).littering();
const RETURN_EARLY: Step = single("return early", signature::return_early).littering();
const SWITCH_CASES: Step = bulk("switch cases", flow::remove_cases).littering();
const EDGES: Step = single("edges", flow::keep_one_edge).littering();
const SKIP_INSTRUCTIONS: Step = single("skip instructions", values::replace_by_operand).littering();
const VALUES_TO_ARGUMENTS: Step =
    bulk("values to arguments", signature::values_to_arguments).littering();
const EMPTY_BLOCKS: Step = single("empty blocks", flow::bypass_blocks).littering();
const UNUSED_ARGUMENTS: Step = bulk("unused arguments", signature::remove_unused_arguments);
const ATTRIBUTES: Step = bulk("attributes", decorations::remove_attributes);
const METADATA: Step = bulk("metadata", metadata::remove_attachments);
const FLAGS: Step = bulk("flags", decorations::remove_flags);
const RETURN_INSTEAD: Step = single("return instead", signature::return_instead).littering();

/// They nearly always succeed whole, and spare the other steps many tests.
pub(crate) const SWEEPS: &[Step] = &[DEAD_CODE, MERGE_BLOCKS, UNUSED_GLOBALS];

pub(crate) const TIERS: &[&[Step]] = &[
    &[
        bulk("debug info", metadata::strip_debug_info),
        hinted("paths not taken", flow::follow_the_run),
        FUNCTION_BODIES,
        UNREACHABLE_GLOBALS,
        UNREACHABLE_BLOCKS,
        BRANCHES,
        EFFECTS,
        hinted("known values", values::replace_by_known),
        bulk("instructions", values::remove_any).littering(),
        bulk("initializers", globals::clear_initializers),
        UNUSED_GLOBALS,
    ],
    &[
        single("inline calls", inline::inline_calls).littering(),
        RETURN_EARLY,
        SWITCH_CASES,
        EDGES,
        single("loops", flow::run_loops_once).littering(),
        single("exits", flow::exit_early).littering(),
        SKIP_INSTRUCTIONS,
        VALUES_TO_ARGUMENTS,
        EMPTY_BLOCKS,
        single("flatten", flow::hoist_blocks).littering(),
        MERGE_BLOCKS,
        single("join functions", inline::join_functions).littering(),
    ],
    &[
        UNUSED_ARGUMENTS,
        bulk("results", signature::remove_results).littering(),
        bulk("module header", globals::clear_header),
        bulk("linkage and sections", globals::clear_properties).littering(),
        ATTRIBUTES,
        METADATA,
        FLAGS,
        RETURN_INSTEAD,
        single("accesses", memory::simplify_accesses).littering(),
        single("other values", values::replace_by_other).littering(),
        single("phis", values::replace_by_phi).littering(),
        single("conditions", flow::store_conditions).littering(),
        single("globals to arguments", signature::globals_to_arguments),
        single("types", retype::narrow).repeating(),
    ],
    &[
        single("arguments", signature::remove_arguments),
        hinted("known arguments", signature::fix_known_arguments),
        single("operands", values::simplify_operands).littering(),
        single("addresses", memory::simplify_addresses).repeating(),
        single("objects", memory::shrink_objects).repeating(),
        single("operations", values::simplify_operations),
        single("constants", constants::shrink).repeating(),
        bulk("alignments", memory::align_naturally),
        bulk("metadata nodes", metadata::remove_fields).repeating(),
    ],
];

pub(crate) const SLICING: &[&[Step]] = &[
    &[FUNCTION_BODIES, UNREACHABLE_GLOBALS, UNREACHABLE_BLOCKS, BRANCHES, EFFECTS, DEAD_CODE],
    &[RETURN_EARLY, VALUES_TO_ARGUMENTS, SWITCH_CASES, EDGES, SKIP_INSTRUCTIONS, EMPTY_BLOCKS],
    &[RETURN_INSTEAD, MERGE_BLOCKS, UNUSED_GLOBALS, UNUSED_ARGUMENTS, ATTRIBUTES, METADATA, FLAGS],
];

pub(crate) const COSMETIC: &[Step] = &[
    cosmetic("block order", cosmetic::order_blocks),
    cosmetic("operand order", cosmetic::order_operands),
    cosmetic("argument order", signature::order_arguments),
    cosmetic("local names", cosmetic::name_locals),
    cosmetic("global names", cosmetic::name_globals),
    cosmetic("type names", retype::name_structs),
];

/// Every instruction, in order.
fn instructions(module: &Module) -> impl DoubleEndedIterator<Item = (At, &Body, &Inst)> {
    let bodies = module.globals().iter().filter_map(|&id| Some((id, module[id].body()?)));
    bodies.flat_map(|(function, body)| {
        body.insts().map(move |inst| (At { function, inst }, body, &body[inst]))
    })
}

/// Every block, in order.
fn blocks(module: &Module) -> impl Iterator<Item = (GlobalId, &Body, BlockId)> {
    module
        .definitions()
        .flat_map(|(id, body)| body.order.iter().map(move |&block| (id, body, block)))
}

/// Whether an instruction can go without a change to the graph of blocks.
fn is_removable(inst: &Inst) -> bool {
    !inst.op.is_terminator() && !inst.op.is_pad()
}

/// Keeps the items that `keep` accepts, and gives `None` if that is all of them.
fn shorten<T>(items: &mut Vec<T>, keep: impl FnMut(&T) -> bool) -> Option<()> {
    let before = items.len();
    items.retain(keep);
    (items.len() < before).then_some(())
}
