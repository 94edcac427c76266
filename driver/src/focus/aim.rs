//! From patterns to the blocks that a focus watches.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use crate::Error;
use crate::code::{Address, Block, Code, Function, Lines, file_of, names};

/// Callees are added, the nearest first, until there are this many blocks.
const MOST_BLOCKS: usize = 30_000;
const MOST_NEAR_NAMES: usize = 8;
/// In per cent.
const LEAST_LIKENESS: u32 = 50;

pub(super) struct Aim {
    /// The names of the focused functions.
    pub functions: Vec<String>,
    /// In the order of their addresses.
    pub blocks: Vec<AimedBlock>,
}

#[derive(Default)]
pub(super) struct AimedBlock {
    pub start: Address,
    /// The focused function that it is in, or `None` in a callee.
    pub function: Option<usize>,
    /// The focused functions that start to run here. With inlining there may be several.
    pub enters: Vec<usize>,
    pub depth: u32,
    pub changes_ir: bool,
    /// The lines of that function which it has code for.
    pub lines: BTreeSet<String>,
}

struct Builder<'c> {
    code: &'c Code,
    lines: Lines<'c>,
    patterns: &'c [String],
    /// The classes of the plugins' passes, which may be in LLVM's namespace.
    own_passes: Vec<&'c str>,
    aim: Aim,
    /// Callees that may be added, each with the depth of its call and how many calls lead to it.
    waiting: VecDeque<(&'c Function, u32, u32)>,
    seen: HashSet<Address>,
}

impl Aim {
    pub fn new(code: &Code, patterns: &[String], optimizer: &str) -> Result<Aim, Error> {
        if let Some(pattern) = patterns.iter().find(|pattern| !has_function(code, pattern)) {
            return Err(no_such_function(code, pattern, optimizer));
        }
        let aim = Aim { functions: Vec::new(), blocks: Vec::new() };
        let (waiting, seen) = Default::default();
        let own_passes =
            code.in_plugins().filter_map(|it| code.name(it).strip_suffix("::run")).collect();
        let mut builder =
            Builder { code, lines: code.lines(), patterns, own_passes, aim, waiting, seen };
        let named = patterns.iter().flat_map(|pattern| matching_in_library(code, pattern));
        for function in named.chain(code.in_plugins()) {
            builder.add(function, 0, 0);
        }
        while let Some((callee, depth, calls)) = builder.waiting.pop_front()
            && builder.aim.blocks.len() < MOST_BLOCKS
        {
            builder.add(callee, depth, calls);
        }
        let mut aim = builder.aim;
        if aim.functions.is_empty() {
            return Err(Error::NotFound(format!(
                "{optimizer} has no plugin with named functions to aim at"
            )));
        }
        aim.blocks.sort_by_key(|block| block.start);
        Ok(aim)
    }
}

impl<'c> Builder<'c> {
    /// `calls` is zero for a function that is added only if it has focused code.
    fn add(&mut self, function: &'c Function, depth: u32, calls: u32) {
        if self.seen.contains(&function.addresses.start) {
            return;
        }
        let blocks = self.code.blocks(function);
        let focused: Vec<_> =
            blocks.iter().map(|block| self.focused_at(block, calls == 0)).collect();
        if calls == 0 && focused.iter().all(|(functions, _)| functions.is_empty()) {
            return;
        }
        self.seen.insert(function.addresses.start);
        let mut enters = vec![BTreeSet::new(); blocks.len()];
        for (block, (outside, _)) in blocks.iter().zip(&focused) {
            for &next in &block.successors {
                enters[next].extend(focused[next].0.iter().filter(|it| !outside.contains(it)));
            }
        }
        for (index, (block, steps)) in blocks.iter().zip(depths(&blocks)).enumerate() {
            let (functions, lines) = focused[index].clone();
            let (function, depth) = (functions.first().copied(), depth + steps);
            let enters =
                if index == 0 { functions } else { enters[index].iter().copied().collect() };
            let mut aimed = AimedBlock {
                start: block.start,
                function,
                enters,
                depth,
                lines,
                changes_ir: false,
            };
            for (symbol, callee) in block.calls.iter().map(|call| self.code.callee(call.target)) {
                aimed.changes_ir |= function.is_some() && names::changes_ir(symbol);
                if let Some(callee) = callee.filter(|callee| self.is_worth_following(callee, calls))
                    && (function.is_some() || calls > 0)
                {
                    self.waiting.push_back((callee, depth, calls + 1));
                }
            }
            // The code around an inlined function is not aimed at.
            if function.is_some() || calls > 0 {
                self.aim.blocks.push(aimed);
            }
        }
    }

    /// The focused functions that a block has code of, innermost first, and the lines of that one.
    fn focused_at(&mut self, block: &Block, is_wanted: bool) -> (Vec<usize>, BTreeSet<String>) {
        let (mut functions, mut lines) = (Vec::new(), BTreeSet::new());
        if !is_wanted {
            return (functions, lines);
        }
        let calls_and_branch =
            block.calls.iter().map(|call| call.address).chain(block.branch.map(|it| it.address));
        // Its first instruction is often one that the compiler moved there from elsewhere.
        for address in calls_and_branch.chain([block.start]) {
            let mut places = self.lines.places(address);
            places.retain(|place| self.is_focused(&place.function));
            let ids: Vec<_> = places.iter().map(|place| self.id_of(&place.function)).collect();
            if functions.is_empty() {
                functions = ids.clone();
            }
            if ids.first() == functions.first() {
                lines.extend(places.into_iter().next().and_then(|place| place.line));
            }
        }
        (functions, lines)
    }

    fn is_focused(&self, name: &str) -> bool {
        match self.patterns {
            [] => !names::is_utility(name) && !self.is_incidental(name),
            patterns => patterns.iter().any(|pattern| names::matches(name, pattern)),
        }
    }

    /// A plugin has copies of what LLVM's headers define, and code that runs only as it is set up.
    fn is_incidental(&self, name: &str) -> bool {
        let is_set_up = name.starts_with('_') || name.contains("PluginInfo");
        is_set_up
            || name.starts_with("llvm::")
                && !self.own_passes.iter().any(|pass| name.starts_with(pass))
    }

    fn id_of(&mut self, name: &str) -> usize {
        let functions = &mut self.aim.functions;
        functions.iter().position(|known| known == name).unwrap_or_else(|| {
            functions.push(name.into());
            functions.len() - 1
        })
    }

    /// Matchers and a file's own helpers are links in a fold's chain of tests. What all may call,
    /// such as an analysis, is followed for one call only.
    fn is_worth_following(&self, callee: &Function, calls: u32) -> bool {
        let name = self.code.name(callee);
        let is_matcher = name.starts_with("llvm::PatternMatch::");
        is_matcher
            || (name.is_empty() || !names::is_utility(name))
                && (calls == 0 || !callee.is_exported && calls < 3)
    }
}

/// How many two-way or many-way choices lie on the shortest way to each block.
fn depths(blocks: &[Block]) -> Vec<u32> {
    let mut depths = vec![None; blocks.len()];
    let mut waiting = VecDeque::from([(0, 0)]);
    while let Some((index, depth)) = waiting.pop_front() {
        let Some(slot @ None) = depths.get_mut(index) else { continue };
        *slot = Some(depth);
        match blocks[index].successors[..] {
            [only] => waiting.push_front((only, depth)),
            ref several => waiting.extend(several.iter().map(|&next| (next, depth + 1))),
        }
    }
    depths.into_iter().map(Option::unwrap_or_default).collect()
}

fn matching_in_library<'c>(code: &'c Code, pattern: &str) -> impl Iterator<Item = &'c Function> {
    // Demangling all would take seconds, and a symbol spells out the last word of a name.
    let word = words(pattern)
        .filter(|&word| word != "operator" && word != "std")
        .last()
        .unwrap_or_default();
    let functions = code.functions.iter().filter(|function| file_of(function.addresses.start) == 0);
    functions
        .filter(move |it| code.symbol(it).contains(word) && names::matches(code.name(it), pattern))
}

/// Those that were inlined too, where a plugin has debug info.
fn names_in_plugins(code: &Code) -> BTreeSet<String> {
    let lines = code.lines();
    let blocks = code.in_plugins().flat_map(|function| code.blocks(function));
    blocks.flat_map(|block| lines.places(block.start)).map(|place| place.function).collect()
}

pub(super) fn has_function(code: &Code, pattern: &str) -> bool {
    matching_in_library(code, pattern).next().is_some()
        || names_in_plugins(code).iter().any(|name| names::matches(name, pattern))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn no_such_function(code: &Code, pattern: &str, optimizer: &str) -> Error {
    let wanted = words(pattern).last().unwrap_or_default().to_lowercase();
    let likeness =
        |word: &str| (strsim::sorensen_dice(&word.to_lowercase(), &wanted) * 100.0) as u32;
    let mut likenesses = HashMap::new();
    let mut near = Vec::new();
    for function in &code.functions {
        let word = names::last_identifier(code.symbol(function));
        let likeness = *likenesses.entry(word).or_insert_with(|| likeness(word));
        if likeness >= LEAST_LIKENESS {
            near.push((likeness, code.name(function).to_owned()));
        }
    }
    near.extend(
        names_in_plugins(code)
            .into_iter()
            .map(|name| (likeness(words(&name).last().unwrap_or_default()), name)),
    );
    near.retain(|(likeness, name)| *likeness >= LEAST_LIKENESS && !names::is_utility(name));
    // The rest of the pattern chooses among the classes that have such a method.
    let whole = |name: &str| (strsim::sorensen_dice(name, pattern) * 100.0) as u32;
    near.sort_by_cached_key(|(likeness, name)| (Reverse((*likeness, whole(name))), name.clone()));
    near.dedup();
    let near: Vec<_> = near.into_iter().take(MOST_NEAR_NAMES).map(|(_, name)| name).collect();

    let mut message = format!("no function of {optimizer} matches `{pattern}`");
    if !near.is_empty() {
        message += &format!("; near names: {}", near.join(", "));
    }
    message += if code.is_stripped() {
        ". This build is stripped, and names only the functions that it exports"
    } else {
        ". If the function was inlined, name its caller"
    };
    Error::NotFound(message)
}
