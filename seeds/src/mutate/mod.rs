//! Variants of the functions of a user's module.
//!
//! A mutant is a copy of one function with a few [`Mutation`]s. Each keeps the function valid: it
//! touches only operands that may hold any value of their type, and offers only values that
//! dominate. One that finds nothing to work on changes nothing, and another is drawn.

mod annotate;
mod control;
mod neighbours;
mod retype;
mod sites;
mod splice;
mod sweep;
mod values;

use misfold_ir::{Body, Constant, Dialect, Global, GlobalId, Inst, Linkage, Module, Op, Type};
use rustc_hash::FxHashSet;
use smol_str::format_smolstr;

pub use self::sweep::{Sweep, Variants};
use crate::builder::Builder;
use crate::choices::{Choices, case_bytes};
use crate::mix::Mix;
use crate::weights::{MUTATION_COUNTS, RETYPED, Weights};

/// How many mutations are drawn for one mutant, at most.
const ATTEMPTS: usize = 24;

/// Takes the function and all the originals. Gives `None`, and leaves the function as it was, if
/// there is nothing to work on.
type Mutation = fn(&mut Builder, &[Global]) -> Option<()>;

const MUTATIONS: Weights<Mutation> = &[
    (|b, _| annotate::toggle_flag(b), 28),
    (|b, _| values::change_constant(b), 22),
    (|b, _| values::change_operation(b), 14),
    (|b, _| values::change_operand(b), 7),
    (|b, _| values::commute(b), 4),
    (|b, _| annotate::change_attribute(b), 7),
    (|b, _| annotate::change_access(b), 3),
    (|b, _| values::change_mask(b), 4),
    (|b, _| values::add_use(b), 3),
    (|b, _| values::insert_statements(b), 8),
    (|b, _| values::bypass(b), 2),
    (splice::splice, 3),
    (|b, _| control::wrap_in_loop(b), 2),
    (|b, _| control::make_conditional(b, false), 2),
    (|b, _| control::make_conditional(b, true), 2),
    (|b, _| control::reroute(b), 3),
    (|b, _| values::clobber(b), 3),
];

/// Writes mutants of the functions of one module.
pub struct Mutator {
    /// All that the originals mention, with its functions made internal.
    surroundings: Module,
    originals: Vec<Global>,
}

impl Mutator {
    /// `module` must be valid. It loses the flags and attributes that `dialect` lacks. Gives `None`
    /// if it defines no function that can be mutated.
    pub fn new(mut module: Module, dialect: Dialect) -> Option<Mutator> {
        module.weaken_to(dialect);
        // Debug information belongs to one function, and named metadata may mention any.
        module.strip_debug_info();
        module.named_metadata.clear();
        let definitions = module.definitions().filter(|&(id, body)| can_copy(&module, id, body));
        let originals: Vec<_> = definitions.map(|(id, _)| module[id].clone()).collect();
        let mut mentioned = Vec::new();
        originals.iter().for_each(|original| original.visit_globals(&mut |id| mentioned.push(id)));
        keep_reachable(&mut module, mentioned);
        for id in module.definitions().map(|(id, _)| id).collect::<Vec<_>>() {
            relink(&mut module[id], Linkage::Internal);
        }
        (!originals.is_empty()).then_some(Mutator { surroundings: module, originals })
    }

    /// A module in which case `N` is the function `@NAME.mN`, a mutant of `@NAME`. No other
    /// function is external. A case does not depend on which others are in the module.
    pub fn module(&self, seed: u64, cases: impl IntoIterator<Item = u64>) -> Module {
        let mut module = self.surroundings.clone();
        let mutants = cases.into_iter().map(|case| {
            self.add_mutant(&mut module, case, &mut Choices::new(&case_bytes(seed, case)))
        });
        let mutants = mutants.collect();
        keep_reachable(&mut module, mutants);
        module
    }

    fn add_mutant(&self, module: &mut Module, case: u64, choices: &mut Choices) -> GlobalId {
        let id = add_copy(module, &self.originals[choices.below(self.originals.len())], case);
        let mut wanted = choices.weighted(MUTATION_COUNTS);
        if choices.chance(RETYPED) && retype::retype(module, id, choices).is_some() {
            wanted -= 1;
        }
        let mix = Mix::for_additions(choices);
        let mut builder = Builder::new(module, choices, mix, id);
        sites::adopt_function(&mut builder);
        for _ in 0..ATTEMPTS {
            if wanted == 0 {
                break;
            }
            builder.choices.next_record();
            let mutation = builder.choices.weighted(MUTATIONS);
            wanted -= usize::from(mutation(&mut builder, &self.originals).is_some());
        }
        builder.install();
        id
    }
}

/// Adds the external function `@NAME.mN`.
fn add_copy(module: &mut Module, original: &Global, case: u64) -> GlobalId {
    let id = module.add(original.clone());
    relink(&mut module[id], Linkage::External);
    module.rename(id, format_smolstr!("{}.m{case}", original.name()));
    id
}

fn keep_reachable(module: &mut Module, roots: Vec<GlobalId>) {
    let kept: FxHashSet<_> = module.reachable(roots).into_iter().collect();
    module.retain(|id, _| kept.contains(&id));
}

/// Sets a function's linkage, and drops what only some linkages allow.
fn relink(global: &mut Global, linkage: Linkage) {
    (global.linkage, global.comdat) = (linkage, None);
    global.qualifiers.retain(|qualifier| qualifier.ends_with("unnamed_addr"));
}

/// Whether a copy of a function may be edited by the usual rules. Tokens, block addresses,
/// `musttail` and the like bind instructions to their places and functions to their types.
fn can_copy(module: &Module, id: GlobalId, body: &Body) -> bool {
    let function = module[id].function().expect("it has a body");
    let is_special = |key| function.attrs.params.iter().any(|attrs| attrs.has(key));
    let is_pinned = |inst: &Inst| {
        let callee = module.callee(body, inst).map_or("", |callee| callee.name());
        let mut constants = inst.operands.iter().filter_map(|&it| body.as_constant(it));
        matches!(inst.op, Op::IndirectBr | Op::CallBr(_) | Op::Alloca { suffix: Some(_), .. })
            || inst.ty == Type::Token
            || inst.call().is_some_and(|call| call.tail == Some(misfold_ir::TailKind::MustTail))
            || ["llvm.experimental.deoptimize", "llvm.localescape"]
                .iter()
                .any(|it| callee.starts_with(it))
            || constants.any(|constant| matches!(constant, Constant::BlockAddress { .. }))
    };
    let has_other_convention = !matches!(&*function.convention, "" | "fastcc" | "coldcc");
    !(has_other_convention
        || function.ty.variadic
        || function.attrs.function.has("naked")
        || ["swifterror", "inalloca", "preallocated"].into_iter().any(is_special)
        || body.insts().any(|inst| is_pinned(&body[inst])))
}
