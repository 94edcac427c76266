//! What a function's name says about it.

use cpp_demangle::{DemangleOptions, Symbol};

/// Starts of the names, after `llvm::`, of containers, numbers and the machinery that runs passes.
const SUPPORT: &str = "APFloat APInt APSInt AllAnalysesOn AnalysisManager ArrayRef BitVector Bump \
    ConstantRange::ConstantRange ConstantRange::getSigned ConstantRange::getUnsigned DebugLoc \
    Dense DomTree DominatorTree EVT:: FoldingSet Hash InnerAnalysisManager IntervalMap MVT:: \
    MapVector Optimization OuterAnalysisManager PassBuilder PassInstrumentation PassManager \
    PatternMatch:: PointerIntPair PreservedAnalyses PreservedCFG SetVector Small \
    StandardInstrumentations StringMap StringRef TimeTrace TinyPtrVector Twine ValueMap all_of \
    allocate_buffer any_of cast cl:: count_if deallocate_buffer detail:: df_iterator dyn_cast \
    find_if function_ref hash ilist iplist isa none_of operator po_iterator raw_ sys:: \
    unique_function";

/// How the last parts of the names of functions start that only carry out what a caller decided.
const BOOKKEEPING: &str = "CloneBasicBlock InsertNewInst RecursivelyDelete SplitBlock \
    addAttributeImpl classof erase removeInstruction replaceInstUsesWith replaceOperand \
    replaceValue salvageDebug ~";

/// The same for what holds and builds the IR, and decides nothing.
const IR: &str = "Argument:: AttrBuilder:: Attribute:: AttributeImpl:: AttributeList AttributeSet \
    BasicBlock:: BinaryOperator:: CallBase:: CallbackVH:: Constant:: ConstantAggregate \
    ConstantData ConstantFP:: ConstantFolder:: ConstantInt:: ConstantUniqueMap ConstantVector:: \
    DataLayout:: FixedVectorType:: Function:: FunctionType:: GlobalObject:: GlobalValue:: \
    IRBuilder InstSimplifyFolder:: InstVisitor Instruction:: InstructionWorklist:: IntegerType:: \
    Intrinsic:: LLVMContext MDNode:: Module:: PHINode:: PointerType:: PoisonValue:: \
    SymbolTableListTraits TargetFolder:: Type:: UnaryOperator:: UndefValue:: Use:: User:: Value:: \
    ValueHandleBase:: ValueSymbolTable:: VectorType::";

/// The classes of the IR, beside those of single instructions, whose methods can change it.
const CHANGING_CLASSES: &str = "Argument AttributeList BasicBlock CallBase Function GlobalValue \
    IRBuilderBase InstCombiner Instruction PHINode Use User Value";

/// How the names of those methods start.
const CHANGES: [&str; 12] = [
    "Create",
    "add",
    "andIRFlags",
    "clone",
    "copy",
    "drop",
    "erase",
    "move",
    "remove",
    "replace",
    "set",
    "swap",
];

/// The function whose source text holds the code behind a symbol, without its template arguments
/// and parameters. A lambda belongs to the function around it, whatever it was inlined into.
pub(crate) fn owner(symbol: &str) -> String {
    let Ok(parsed) = Symbol::new(symbol) else { return symbol.into() };
    let spell =
        |options| Some(parsed.demangle(&options).ok()?.replace("(anonymous namespace)::", ""));
    let short = spell(DemangleOptions::new().no_params().no_return_type());
    let Some(name) = short.as_deref().map(without_arguments) else { return symbol.into() };
    let whole = || spell(DemangleOptions::new());
    let inner = match name.as_str() {
        "llvm::detail::PassModel::run" => whole().and_then(|whole| modelled_pass(&whole)),
        // `Z` starts a name that is local to a function.
        _ if is_utility(&name) && symbol[2..].contains('Z') => {
            whole().and_then(|it| around_lambda(&it))
        }
        _ => None,
    };
    inner.unwrap_or(name)
}

/// Up to the first parameter list, and without template arguments.
fn without_arguments(name: &str) -> String {
    let (mut bare, mut depth) = (String::new(), 0);
    for character in name.chars() {
        match character {
            _ if bare.ends_with("operator") && !character.is_alphanumeric() => break,
            '<' => depth += 1,
            '>' => depth -= 1,
            '(' if depth == 0 => break,
            _ if depth == 0 => bare.push(character),
            _ => {}
        }
    }
    bare.split("::{").next().unwrap_or_default().into()
}

/// A small pass's `run` is inlined into `PassModel<IR, Pass, ...>::run`.
fn modelled_pass(whole: &str) -> Option<String> {
    let pass = whole.split(", ").nth(1)?.split(['<', '>']).next()?;
    Some(format!("{pass}::run"))
}

/// In `any_of<Range, llvm::f(int) const::{lambda()#1}>(...)`, that is `llvm::f`.
fn around_lambda(whole: &str) -> Option<String> {
    let end = whole.find("::{lambda").or_else(|| whole.find("::$_"))?;
    let mut depth = 0;
    let mut name = Vec::new();
    for character in whole[..end].trim_end_matches(" const").chars().rev() {
        match character {
            ')' | '>' => depth += 1,
            '(' | '<' | ' ' if depth == 0 => break,
            '(' | '<' => depth -= 1,
            _ if depth == 0 => name.push(character),
            _ => {}
        }
    }
    Some(name.iter().rev().collect()).filter(|name: &String| !name.is_empty())
}

/// Whether every pass uses the function, so that it is no place to look for the bug of one.
pub(crate) fn is_utility(name: &str) -> bool {
    let last = name.rsplit("::").next().unwrap_or_default();
    if BOOKKEEPING.split_whitespace().any(|start| last.starts_with(start)) {
        return true;
    }
    let Some(inner) = name.strip_prefix("llvm::") else {
        return name.is_empty()
            || ["std::", "__", "LLVM", "operator", "runPasses"]
                .iter()
                .any(|it| name.starts_with(it));
    };
    let class = inner.split("::").next().unwrap_or_default();
    class.ends_with("PassAdaptor")
        || SUPPORT
            .split_whitespace()
            .chain(IR.split_whitespace())
            .any(|start| inner.starts_with(start))
        || inner.contains("::") && class.ends_with("Inst") && changes_or_makes(inner)
}

fn changes_or_makes(name: &str) -> bool {
    let (class, method) = name.split_once("::").unwrap_or_default();
    class == method || method == "init" || CHANGES.iter().any(|verb| method.starts_with(verb))
}

/// Whether a symbol is one of LLVM's functions that make, change or remove an instruction.
pub(crate) fn changes_ir(symbol: &str) -> bool {
    let method = symbol.strip_prefix("_ZN4llvm").or_else(|| symbol.strip_prefix("_ZNK4llvm"));
    let Some((class, rest)) = method.and_then(identifier) else {
        return false;
    };
    let is_instruction = class.ends_with("Inst") || class.ends_with("aryOperator");
    if rest.starts_with("C1") || rest.starts_with("C2") {
        return is_instruction || class == "Instruction";
    }
    identifier(rest).is_some_and(|(method, _)| CHANGES.iter().any(|verb| method.starts_with(verb)))
        && (is_instruction || CHANGING_CLASSES.split_whitespace().any(|known| known == class))
}

/// How much a call of such a function says about who is at fault. Many a caller only tidies up.
pub(crate) fn change_weight(symbol: &str) -> f64 {
    let method = last_identifier(symbol);
    let is_any = |parts: &[&str]| parts.iter().any(|part| method.contains(part));
    if is_any(&["erase", "remove", "Name", "Parent", "Debug", "Dbg", "References", "Annotation"]) {
        0.25
    } else if is_any(&["replace", "Metadata"]) {
        0.5
    } else {
        1.0
    }
}

pub(crate) fn runs_a_pass(name: &str) -> bool {
    name.ends_with("::run") || name.ends_with("::runImpl")
}

/// Whether the function says if a change pays. That can hide a bug, but not be one.
pub(crate) fn weighs_costs(name: &str) -> bool {
    name.rsplit("::")
        .next()
        .is_some_and(|last| last.contains("Cost") || last.contains("Profitable"))
}

/// The last part of a symbol's name, or of a template's: `setName` for `_ZN4llvm5Value7setNameE`.
pub(crate) fn last_identifier(symbol: &str) -> &str {
    let (mut last, mut rest) = ("", symbol.trim_start_matches(['_', 'Z', 'N', 'K', 'L']));
    while let Some((part, after)) = identifier(rest) {
        (last, rest) = (part, after.trim_start_matches('L'));
    }
    last
}

/// Splits `5Value7setName` after `Value`.
fn identifier(mangled: &str) -> Option<(&str, &str)> {
    let (length, rest) = mangled.split_at(mangled.find(|c: char| !c.is_ascii_digit())?);
    rest.split_at_checked(length.parse().ok()?)
}

/// Whether the name holds the pattern, in which `*` stands for anything.
pub fn matches(name: &str, pattern: &str) -> bool {
    pattern.split('*').try_fold(name, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_belongs_to_the_function_that_it_was_written_in() {
        for (symbol, name) in [
            ("_ZL4foldPN4llvm5ValueE", "fold"),
            ("_ZZL4foldPN4llvm5ValueEENKUliE_clEi", "fold"),
            (
                "_ZN4llvm12function_refIFviEE11callback_fnIZNS_3GVN3runEiEUliE_EEvli",
                "llvm::GVN::run",
            ),
            (
                "_ZN4llvm6detail9PassModelINS_8FunctionEN12_GLOBAL__N_14MineEiE3runERS2_",
                "Mine::run",
            ),
            ("main", "main"),
        ] {
            assert_eq!(owner(symbol), name);
        }
    }

    #[test]
    fn utilities_and_changes_are_told_by_name() {
        for name in
            ["std::sort", "llvm::APInt::udiv", "llvm::Value::setName", "llvm::LoadInst::LoadInst"]
        {
            assert!(is_utility(name), "{name}");
        }
        for name in
            ["fold", "llvm::isKnownNonZero", "llvm::ConstantRange::add", "llvm::Attributor::run"]
        {
            assert!(!is_utility(name), "{name}");
        }
        assert!(changes_ir("_ZN4llvm5Value18replaceAllUsesWithEPS0_"));
        assert!(changes_ir("_ZN4llvm11InstructionC2EPNS_4TypeEj"));
        assert!(!changes_ir("_ZNK4llvm5Value7getNameEv") && !changes_ir("_ZN4llvm5APInt6setBitEj"));
    }
}
