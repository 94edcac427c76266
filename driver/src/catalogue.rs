//! LLVM's passes: what each runs on, and whether a campaign runs it or why not.
//!
//! The table covers every release at once. Which of its passes an optimizer has is found by
//! asking that optimizer.

use std::collections::HashMap;

use std::sync::LazyLock;

use misfold_ir::Dialect;

use self::Level::{Cgscc, Function, Loop, Module};
use self::Role::{Busy, Idle, Run, Unsound};
use crate::spec::Kind;
use crate::{Error, Optimizer, Pipeline, builtin, expand};

/// What a pass runs on, outermost first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Module,
    Cgscc,
    Function,
    Loop,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Run often, and in random sequences: it has many rules that generated code can reach.
    Busy,
    Run,
    /// Left out because it would have nothing to do. It can be judged on a user's files.
    Idle(&'static str),
    /// Left out because a difference or a crash would not be a bug.
    Unsound(&'static str),
}

const INSTRUMENTS: Role = Unsound("instruments the program");
const CHANGES_BEHAVIOUR: Role = Unsound("is meant to change behaviour");
const CHANGES_INTERFACE: Role = Unsound("renames, hides or removes what callers can see");
const FAILS_ON_PURPOSE: Role = Unsound("fails on purpose");
const NEEDS_FILES: Role = Unsound("needs a profile, a summary, a model or another file");
const NEEDS_BACK_END: Role = Unsound("works only inside a code generator's pipeline");
const ANNOTATES: Role = Idle("changes only names, metadata or debug info");
const FOR_RUNTIMES: Role = Idle("is for coroutines, exceptions, GC, OpenMP, Objective-C or GPUs");
const FOR_WHOLE_PROGRAMS: Role = Idle("is for the type tests and profiles of whole programs");
const PART: Role = Idle("is a wrapper or a variant of passes that are run");
pub const UNKNOWN: &str = "is unknown to misfold; --passes runs it";
const OBSERVES: &str = "prints, verifies or does nothing";

/// A name with parameters is one more way to run a pass.
const PASSES: &[(Role, Level, &str)] = &[
    (Busy, Module, "ipsccp default<O1> default<O2> default<O3>"),
    (Busy, Cgscc, "function-attrs inline"),
    (
        Busy,
        Function,
        "aggressive-instcombine bdce constraint-elimination correlated-propagation dse \
         early-cse<memssa> gvn instcombine instsimplify jump-threading loop-unroll loop-vectorize \
         memcpyopt newgvn reassociate sccp simplifycfg slp-vectorizer sroa vector-combine \
         simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops;\
         hoist-common-insts;sink-common-insts>",
    ),
    (
        Busy,
        Loop,
        "indvars licm loop-deletion loop-idiom loop-reduce loop-rotate \
         simple-loop-unswitch<nontrivial>",
    ),
    (
        Run,
        Module,
        "always-inline attributor attributor-light called-value-propagation constmerge \
         deadargelim default<Os> default<Oz> elim-avail-extern function-specialization globaldce \
         globalopt globalsplit hotcoldsplit inferattrs iroutliner loop-extract lto<O2> mergefunc \
         module-inline norecurse-lto-inference partial-inliner rel-lookup-table-converter \
         rpo-function-attrs scc-oz-module-inliner strip-dead-prototypes thinlto<O2>",
    ),
    (Run, Cgscc, "argpromotion attributor-cgscc attributor-light-cgscc"),
    (
        Run,
        Function,
        "adce alignment-from-assumptions assume-builder assume-simplify break-crit-edges \
         callsite-splitting consthoist dce dfa-jump-threading div-rem-pairs \
         drop-unnecessary-assumes early-cse expand-memcmp expand-reductions fix-irreducible \
         flatten-cfg flattencfg float2int guard-widening gvn-hoist gvn-sink infer-address-spaces \
         infer-alignment irce jump-table-to-switch lcssa libcalls-shrinkwrap load-store-vectorizer \
         loop-data-prefetch loop-distribute loop-fusion loop-load-elim loop-simplify loop-sink \
         loop-unroll<O3;partial;runtime;upperbound> loop-versioning lower-atomic loweratomic \
         lower-constant-intrinsics lower-expect lower-switch lowerswitch mem2reg mergeicmps \
         mergereturn mldst-motion mldst-motion<split-footer-bb> move-auto-init nary-reassociate \
         partially-inline-libcalls reg2mem scalarize-masked-mem-intrin scalarizer \
         scalarizer<load-store> separate-const-offset-from-gep sink slsr speculative-execution \
         tailcallelim unify-loop-exits unreachableblockelim",
    ),
    (
        Run,
        Loop,
        "canon-freeze lnicm loop-bound-split loop-flatten loop-idiom-vectorize loop-instsimplify \
         loop-interchange loop-predication loop-reroll loop-simplifycfg loop-term-fold \
         loop-unroll-and-jam loop-unroll-full loop-versioning-licm simple-loop-unswitch",
    ),
    (
        INSTRUMENTS,
        Module,
        "alloc-token asan asan-module cross-dso-cfi ctx-instr-gen ctx-instr-lower dfsan hwasan \
         insert-gcov-profiling instrorderfile instrprof instrumentor jmc-instrumenter memprof-module msan \
         msan-module nsan pgo-instr-gen poison-checking pseudo-probe rtsan sancov-module \
         sanmd-module tsan-module tysan",
    ),
    (
        INSTRUMENTS,
        Function,
        "bounds-checking cfguard ee-instrument kcfi memprof safe-stack stack-protector tsan",
    ),
    (
        CHANGES_BEHAVIOUR,
        Module,
        "forceattrs hipstdpar-interpose-alloc hipstdpar-math-fixup \
         hipstdpar-select-accelerator-code lower-emutls lower-global-dtors lower-ifunc",
    ),
    (
        CHANGES_BEHAVIOUR,
        Function,
        "lower-allow-check lower-invoke lowerinvoke make-guards-explicit place-safepoints",
    ),
    (
        CHANGES_INTERFACE,
        Module,
        "canonicalize-aliases embed-bitcode expand-variadics fatlto-pre-link<O2> global-merge \
         internalize metarenamer name-anon-globals rewrite-symbols",
    ),
    (FAILS_ON_PURPOSE, Module, "prof-verify trigger-crash trigger-crash-module"),
    (FAILS_ON_PURPOSE, Function, "lint trigger-crash-function trigger-verifier-error"),
    (
        NEEDS_FILES,
        Module,
        "ctx-prof-flatten ctx-prof-flatten-prethinlink extract-blocks function-import \
         global-merge-func inliner-ml-advisor-release memprof-context-disambiguation memprof-use \
         noinline-nonprevailing pgo-instr-use sample-profile",
    ),
    (NEEDS_FILES, Function, "chr"),
    (
        NEEDS_BACK_END,
        Module,
        "declare-runtime-libcalls lower-comment-string mir-check-debugify mir-debugify \
         mir-strip-debug pre-isel-intrinsic-lowering static-data-annotator",
    ),
    (
        NEEDS_BACK_END,
        Function,
        "atomic-expand callbr-prepare codegenprepare complex-deinterleaving expand-ir-insts \
         expand-large-div-rem expand-large-fp-convert free-machine-function hardware-loops \
         indirectbr-expand interleaved-access interleaved-load-combine replace-with-veclib \
         select-optimize tlshoist typepromotion callbrprepare expand-fp inline-asm-prepare",
    ),
    (Unsound("needs `lower-switch` and reducible control flow"), Function, "structurizecfg"),
    (Unsound("is unfinished, and does nothing by default"), Function, "sandbox-vectorizer"),
    (
        ANNOTATES,
        Module,
        "annotation2metadata assign-guid cg-profile debugify memprof-remove-attributes \
         pseudo-probe-update strip strip-dead-cg-profile strip-dead-debug-info \
         strip-debug-declare strip-nondebug strip-nonlinetable-debuginfo \
         synthetic-counts-propagation",
    ),
    (
        ANNOTATES,
        Function,
        "add-discriminators declare-to-assign inject-tli-mappings instnamer normalize prof-inject \
         redundant-dbg-inst-elim",
    ),
    (
        FOR_RUNTIMES,
        Module,
        "coro-cleanup coro-early dxil-upgrade objc-arc-apelim openmp-opt openmp-opt-postlink \
         rewrite-statepoints-for-gc shadow-stack-gc-lowering",
    ),
    (FOR_RUNTIMES, Cgscc, "coro-annotation-elide coro-split openmp-opt-cgscc"),
    (
        FOR_RUNTIMES,
        Function,
        "coro-elide dwarf-eh-prepare gc-lowering lower-guard-intrinsic lower-widenable-condition \
         objc-arc objc-arc-contract objc-arc-expand sjlj-eh-prepare strip-gc-relocates \
         strip-convergence-intrinsics wasm-eh-prepare win-eh-prepare",
    ),
    (Idle("is for loops with an explicit vector length"), Loop, "evl-iv-simplify"),
    (Idle("is for matrix intrinsics"), Function, "lower-matrix-intrinsics"),
    (
        FOR_WHOLE_PROGRAMS,
        Module,
        "drop-type-tests fatlto-cleanup lowertypetests pgo-force-function-attrs pgo-icall-prom \
         simplify-type-tests wholeprogramdevirt",
    ),
    (FOR_WHOLE_PROGRAMS, Function, "pgo-memop-opt"),
    (
        PART,
        Module,
        "inliner-wrapper inliner-wrapper-no-mandatory-first lto-pre-link<O2> thinlto-pre-link<O2>",
    ),
    (PART, Function, "extra-vector-passes function-simplification<O2>"),
    (PART, Loop, "extra-simple-loop-unswitch-passes"),
];

const OBSERVER_PREFIXES: [&str; 5] = ["print", "dot-", "view-", "verify", "no-op-"];
const OBSERVERS: &str = "aa-eval annotation-remarks check-debugify count-visits \
    func-properties-stats helloworld instcount invalidate kernel-info legacy-divergence-analysis \
    pa-eval recompute-globalsaa require transform-warning";

/// Each old name, with the new one and the first release that has it.
const RENAMED: [(&str, &str, Dialect); 4] = [
    ("flattencfg", "flatten-cfg", Dialect(19)),
    ("loweratomic", "lower-atomic", Dialect(19)),
    ("lowerinvoke", "lower-invoke", Dialect(19)),
    ("lowerswitch", "lower-switch", Dialect(19)),
];

/// The same for parameters, each after its pass.
const RENAMED_PARAMETERS: [(&str, &str, &str, Dialect); 2] =
    [("gvn", "pre", "scalar-pre", Dialect(23)), ("gvn", "no-pre", "no-scalar-pre", Dialect(23))];

/// The passes of one optimizer.
#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    pub run: Vec<Entry>,
    /// Each name with the reason.
    pub left_out: Vec<(String, &'static str)>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub pipeline: Pipeline,
    /// Whether it deserves more turns than the others, and a place in random sequences.
    pub busy: bool,
}

impl Optimizer {
    /// The passes that a campaign runs on this optimizer, and those that it leaves out.
    pub fn catalogue(&mut self) -> Result<Catalogue, Error> {
        if let Kind::Builtin(_) = self.spec().kind {
            return builtin::catalogue(self.spec());
        }
        let own = self.plugin_passes()?;
        if !own.is_empty() {
            let run = own.into_iter().map(|pipeline| Entry { pipeline, busy: false }).collect();
            return Ok(Catalogue {
                run,
                left_out: vec![("*".into(), "is LLVM's own, and a plugin is under test")],
            });
        }
        let dialect = self.spec().dialect();
        let mut all = Vec::new();
        for (spelling, role, _) in entries().filter(|entry| renamed(entry.0, dialect).is_none()) {
            all.push((self.spec().pipeline(spelling)?, spelling, role));
        }
        let known = self.backend.select(all.iter().map(|entry| entry.0.clone()).collect())?;
        let mut catalogue = Catalogue::default();
        for (pipeline, spelling, role) in all.into_iter().filter(|entry| known.contains(&entry.0)) {
            match role {
                Busy | Run => catalogue.run.push(Entry { pipeline, busy: role == Busy }),
                Idle(why) | Unsound(why) => catalogue.left_out.push((bare(spelling).into(), why)),
            }
        }
        let mut unknown = self.backend.pass_names()?;
        unknown.retain(|name| lookup(name).is_none() && !only_observes(name));
        catalogue.left_out.extend(unknown.into_iter().map(|name| (name, UNKNOWN)));
        let patterns = OBSERVER_PREFIXES.iter().map(|prefix| format!("{prefix}*"));
        let observers = patterns.chain(OBSERVERS.split_whitespace().map(String::from));
        catalogue.left_out.extend(observers.map(|name| (name, OBSERVES)));
        Ok(catalogue)
    }
}

/// Why a difference that this pipeline makes would not be a bug, if that is so.
pub fn objection(pipeline: &Pipeline) -> Option<String> {
    pipeline.names().into_iter().find_map(|name| match lookup(name) {
        Some((Unsound(why), _)) => Some(format!("`{name}` {why}")),
        _ if name.starts_with("dot-") || name.starts_with("view-") => {
            Some(format!("`{name}` writes files"))
        }
        _ => None,
    })
}

/// The passes over IR in what `opt --print-passes` prints.
pub(crate) fn names_in(listing: &str) -> Vec<String> {
    let (mut names, mut is_wanted) = (Vec::new(), false);
    for line in listing.lines() {
        match line.strip_prefix("  ") {
            None => is_wanted = line.contains(" passes") && !line.starts_with("Machine"),
            Some(pass) if is_wanted => names.push(bare(pass).to_owned()),
            Some(_) => {}
        }
    }
    names.sort();
    names.dedup();
    names
}

fn entries() -> impl Iterator<Item = (&'static str, Role, Level)> {
    PASSES.iter().flat_map(|&(role, level, spellings)| {
        spellings.split_ascii_whitespace().map(move |spelling| (spelling, role, level))
    })
}

fn bare(spelling: &str) -> &str {
    spelling.split('<').next().unwrap_or(spelling)
}

fn lookup(name: &str) -> Option<(Role, Level)> {
    static BY_NAME: LazyLock<HashMap<&str, (Role, Level)>> = LazyLock::new(|| {
        entries().map(|(spelling, role, level)| (bare(spelling), (role, level))).collect()
    });
    BY_NAME.get(name).copied()
}

pub(crate) fn level(name: &str) -> Option<Level> {
    lookup(name).map(|(_, level)| level)
}

pub(crate) fn only_observes(name: &str) -> bool {
    OBSERVER_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || OBSERVERS.split_ascii_whitespace().any(|observer| observer == name)
}

/// Whether the name stands for a whole pipeline, and keeps its level if it has one, such as `<O2>`.
pub(crate) fn is_alias(name: &str) -> bool {
    matches!(name, "default" | "lto" | "thinlto" | "function-simplification")
        || name == "scc-oz-module-inliner"
        || name.ends_with("-pre-link")
}

pub(crate) fn needs_memory_ssa(name: &str) -> bool {
    matches!(name, "licm" | "lnicm")
}

/// The name that the pass has in this release, if it is another.
pub(crate) fn renamed(name: &str, dialect: Dialect) -> Option<&'static str> {
    let &(old, new, since) = RENAMED.iter().find(|row| name == row.0 || name == row.1)?;
    Some(if dialect >= since { new } else { old }).filter(|&spelling| spelling != name)
}

/// How this release spells a parameter of a pass.
pub(crate) fn parameter_in<'p>(dialect: Dialect, pass: &str, parameter: &'p str) -> &'p str {
    let mut rows = RENAMED_PARAMETERS.into_iter();
    match rows.find(|&(of, old, new, _)| of == pass && [old, new].contains(&parameter)) {
        Some((_, _, new, since)) if dialect >= since => new,
        Some((_, old, ..)) => old,
        None => parameter,
    }
}

/// Whether `default<O2>` runs the pass. One that LLVM does not have is the user's, and taken to run.
pub fn is_in_default(name: &str) -> bool {
    static PASSES: LazyLock<Vec<Pipeline>> = LazyLock::new(|| {
        "default<O2>".parse().ok().and_then(|it| expand::stored(&it)).unwrap_or_default()
    });
    level(name).is_none() || PASSES.iter().any(|pass| pass.names().contains(&name))
}
