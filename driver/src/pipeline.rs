//! Pass pipelines, as `opt -passes=` spells them.
//!
//! LLVM lets the first pass decide what the whole list runs on, and dies of `licm` without
//! MemorySSA or of an `instcombine` that needs a second look. A pipeline's normal form for a
//! release has none of these traps, and otherwise means what it did.

use std::fmt;
use std::str::FromStr;

use misfold_ir::{Dialect, Feature};

use crate::Error;
use crate::catalogue::{self, Level};

const DEEPEST: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pipeline(Vec<Element>);

/// A pass, or an adaptor such as `loop(...)` if `inner` is not empty.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Element {
    name: String,
    /// All from the first `<` to the last `>`.
    parameters: String,
    inner: Vec<Element>,
}

/// Whether the text is a pipeline that changes each function on its own.
pub fn is_function_level(pipeline: &str) -> bool {
    pipeline.parse().is_ok_and(|pipeline: Pipeline| pipeline.is_function_level())
}

impl Pipeline {
    /// Whether no pass can change what a function's callers may rely on. An unknown one could.
    pub fn is_function_level(&self) -> bool {
        self.0.iter().all(Element::is_function_level)
    }

    /// The names of the passes, without adaptors and parameters.
    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        visit_passes(&self.0, None, &mut |pass, _| names.push(pass.name.as_str()));
        names
    }

    /// The single passes in order, each inside the adaptor that it needs.
    pub fn passes(&self) -> Vec<Pipeline> {
        let mut passes = Vec::new();
        visit_passes(&self.0, None, &mut |pass, adaptor| {
            let needed = adaptor.filter(|adaptor| {
                adaptor.starts_with("loop") || catalogue::level(&pass.name).is_none()
            });
            let pass = needed.map_or(pass.clone(), |adaptor| pass.clone().inside(adaptor));
            passes.push(Pipeline(vec![pass]));
        });
        passes
    }

    /// Only the passes whose names `keep` accepts, if there are any.
    pub fn retain(&self, mut keep: impl FnMut(&str) -> bool) -> Option<Pipeline> {
        Some(Pipeline(retained(&self.0, &mut keep))).filter(|kept| !kept.0.is_empty())
    }

    /// The same passes with their default parameters, where they have defaults.
    pub fn without_parameters(&self) -> Pipeline {
        let mut plain = self.clone();
        edit_all(&mut plain.0, &mut |element| {
            if catalogue::level(&element.name).is_some() && !catalogue::is_alias(&element.name) {
                element.parameters.clear();
            }
        });
        plain
    }

    /// Whether this is one name that stands for many passes, as `default<O2>` does.
    pub fn is_alias(&self) -> bool {
        matches!(self.names()[..], [name] if catalogue::is_alias(name))
    }

    pub(crate) fn normalized(mut self, dialect: Dialect) -> Pipeline {
        edit_all(&mut self.0, &mut |element| element.adapt_to(dialect));
        let levels = || self.0.iter().map(Element::level);
        if levels().all(|level| level == Some(Level::Loop)) && !needs_memory_ssa(&self.0) {
            return self;
        }
        // After an unknown first pass, only what is valid at every level will do.
        let outermost = match self.0[0].level() {
            None => Level::Module,
            Some(_) if levels().flatten().all(|level| level >= Level::Function) => Level::Function,
            Some(_) if levels().flatten().all(|level| level == Level::Cgscc) => Level::Cgscc,
            Some(_) => Level::Module,
        };
        Pipeline(self.0.into_iter().map(|element| element.lifted_to(outermost)).collect())
    }
}

impl Element {
    /// What a list runs on if this comes first in it.
    fn level(&self) -> Option<Level> {
        match self.name.as_str() {
            _ if self.inner.is_empty() => catalogue::level(&self.name),
            "module" | "cgscc" | "function" => Some(Level::Module),
            "devirt" => Some(Level::Cgscc),
            "loop" | "loop-mssa" => Some(Level::Function),
            _ => None,
        }
    }

    fn is_function_level(&self) -> bool {
        match self.name.as_str() {
            name if self.inner.is_empty() => {
                catalogue::only_observes(name) || catalogue::level(name) >= Some(Level::Function)
            }
            "function" | "loop" | "loop-mssa" => true,
            _ => self.inner.iter().all(Element::is_function_level),
        }
    }

    fn inside(self, adaptor: &str) -> Element {
        Element { name: adaptor.into(), parameters: String::new(), inner: vec![self] }
    }

    /// Wraps this in the adaptors that make it valid in a list that runs on `outer`.
    fn lifted_to(self, outer: Level) -> Element {
        match self.level() {
            Some(Level::Loop) if catalogue::needs_memory_ssa(&self.name) => {
                self.inside("loop-mssa").lifted_to(outer)
            }
            Some(Level::Loop) => self.inside("loop").lifted_to(outer),
            Some(Level::Function) if outer == Level::Module => self.inside("function"),
            Some(Level::Cgscc) if outer == Level::Module => self.inside("cgscc"),
            _ => self,
        }
    }

    fn adapt_to(&mut self, dialect: Dialect) {
        if let Some(name) = catalogue::renamed(&self.name, dialect) {
            self.name = name.into();
        }
        if self.name == "loop" && needs_memory_ssa(&self.inner) {
            self.name = "loop-mssa".into();
        }
        let given = self.parameters.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
        let mut parameters: Vec<_> = given
            .into_iter()
            .flat_map(|list| list.split(';'))
            .map(|parameter| catalogue::parameter_in(dialect, &self.name, parameter))
            .collect();
        if self.name == "instcombine" {
            parameters.retain(|parameter| !parameter.is_empty());
            if !dialect.has(Feature::InstCombineFixpointCheck) {
                parameters.clear();
            } else if !self.parameters.contains("verify-fixpoint") {
                parameters.push("no-verify-fixpoint");
            }
        }
        self.parameters = if parameters.is_empty() {
            String::new()
        } else {
            format!("<{}>", parameters.join(";"))
        };
    }
}

fn needs_memory_ssa(elements: &[Element]) -> bool {
    elements.iter().any(|element| catalogue::needs_memory_ssa(&element.name))
}

fn retained(elements: &[Element], keep: &mut impl FnMut(&str) -> bool) -> Vec<Element> {
    let mut kept = Vec::new();
    for element in elements {
        let inner = retained(&element.inner, keep);
        if !inner.is_empty() || element.inner.is_empty() && keep(&element.name) {
            kept.push(Element { inner, ..element.clone() });
        }
    }
    kept
}

fn edit_all(elements: &mut [Element], edit: &mut impl FnMut(&mut Element)) {
    for element in elements {
        edit(element);
        edit_all(&mut element.inner, edit);
    }
}

/// Calls `visit` with each pass and the innermost adaptor around it that sets its level.
fn visit_passes<'p>(
    elements: &'p [Element],
    adaptor: Option<&'p str>,
    visit: &mut impl FnMut(&'p Element, Option<&'p str>),
) {
    for element in elements {
        match element.name.as_str() {
            _ if element.inner.is_empty() => visit(element, adaptor),
            name @ ("cgscc" | "function" | "loop" | "loop-mssa") => {
                visit_passes(&element.inner, Some(name), visit);
            }
            _ => visit_passes(&element.inner, adaptor, visit),
        }
    }
}

impl FromStr for Pipeline {
    type Err = Error;

    fn from_str(text: &str) -> Result<Pipeline, Error> {
        let compact: String = text.split_whitespace().collect();
        let mut rest = compact.as_str();
        match parse_list(&mut rest, 0) {
            Ok(elements) if rest.is_empty() => Ok(Pipeline(elements)),
            Ok(_) => Err(Error::pipeline(text, format!("unexpected `{rest}`"))),
            Err(message) => Err(Error::pipeline(text, message)),
        }
    }
}

fn parse_list(rest: &mut &str, depth: usize) -> Result<Vec<Element>, &'static str> {
    if depth > DEEPEST {
        return Err("it is nested too deeply");
    }
    let mut elements = vec![parse_element(rest, depth)?];
    while let Some(after) = rest.strip_prefix(',') {
        *rest = after;
        elements.push(parse_element(rest, depth)?);
    }
    Ok(elements)
}

fn parse_element(rest: &mut &str, depth: usize) -> Result<Element, &'static str> {
    let word;
    (word, *rest) = rest.split_at(rest.find([',', '(', ')']).unwrap_or(rest.len()));
    let (name, parameters) = word.split_at(word.find('<').unwrap_or(word.len()));
    if name.is_empty() {
        return Err("the name of a pass is missing");
    }
    if !parameters.is_empty() && !parameters.ends_with('>') {
        return Err("a `<` is not closed");
    }
    let mut inner = Vec::new();
    if let Some(after) = rest.strip_prefix('(') {
        *rest = after;
        inner = parse_list(rest, depth + 1)?;
        *rest = rest.strip_prefix(')').ok_or("a `(` is not closed")?;
    }
    let parameters = if parameters == "<>" { "" } else { parameters };
    Ok(Element { name: name.into(), parameters: parameters.into(), inner })
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&spell(&self.0))
    }
}

fn spell(elements: &[Element]) -> String {
    let one = |Element { name, parameters, inner }: &Element| match inner[..] {
        [] => format!("{name}{parameters}"),
        _ => format!("{name}{parameters}({})", spell(inner)),
    };
    elements.iter().map(one).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Pipeline {
        text.parse().unwrap()
    }

    #[test]
    fn the_normal_form_avoids_the_traps() {
        for (release, given, normal) in [
            (22, "gvn", "gvn"),
            (22, "licm", "loop-mssa(licm)"),
            (22, "loop(licm)", "loop-mssa(licm)"),
            (22, "indvars,loop-deletion", "indvars,loop-deletion"),
            (22, "indvars, gvn, licm", "loop(indvars),gvn,loop-mssa(licm)"),
            (22, "licm,loop-unroll-full", "loop-mssa(licm),loop(loop-unroll-full)"),
            (22, "gvn,inline", "function(gvn),cgscc(inline)"),
            (22, "licm,ipsccp", "function(loop-mssa(licm)),ipsccp"),
            (22, "function(gvn),loop(indvars)", "function(gvn),function(loop(indvars))"),
            (22, "mine,licm", "mine,function(loop-mssa(licm))"),
            (22, "instcombine", "instcombine<no-verify-fixpoint>"),
            (22, "instcombine<verify-fixpoint>", "instcombine<verify-fixpoint>"),
            (
                19,
                "instcombine<max-iterations=2>",
                "instcombine<max-iterations=2;no-verify-fixpoint>",
            ),
            (16, "function(instcombine<no-verify-fixpoint>)", "function(instcombine)"),
            (16, "lower-switch", "lowerswitch"),
            (23, "gvn<no-pre;memdep>", "gvn<no-scalar-pre;memdep>"),
            (22, "gvn<scalar-pre>", "gvn<pre>"),
            (19, "lowerswitch", "lower-switch"),
        ] {
            let once = parse(given).normalized(Dialect(release));
            assert_eq!(once.to_string(), normal);
            assert_eq!(once.clone().normalized(Dialect(release)), once);
        }
    }

    #[test]
    fn passes_keep_only_the_adaptors_that_they_need() {
        let nested =
            parse("cgscc(devirt<4>(inline,function<eager-inv>(gvn<>,mine,loop(indvars))))");
        let passes: Vec<_> = nested.passes().iter().map(Pipeline::to_string).collect();
        assert_eq!(passes, ["inline", "gvn", "function(mine)", "loop(indvars)"]);
        assert_eq!(nested.names(), ["inline", "gvn", "mine", "indvars"]);
    }

    #[test]
    fn an_adaptor_goes_with_its_last_pass() {
        let pipeline = parse("function(gvn,loop(indvars)),inline");
        assert_eq!(pipeline.retain(|name| name != "indvars"), Some(parse("function(gvn),inline")));
        assert_eq!(pipeline.retain(|_| false), None);
    }

    #[test]
    fn only_optional_parameters_are_dropped() {
        let plain = parse("default<O2>,function(gvn<no-pre>,print<loops>)").without_parameters();
        assert_eq!(plain.to_string(), "default<O2>,function(gvn,print<loops>)");
    }

    #[test]
    fn an_unknown_pass_is_function_level_only_inside_an_adaptor() {
        for text in ["gvn,licm", "function(mine)", "verify,gvn", "module(function(gvn))"] {
            assert!(is_function_level(text), "{text}");
        }
        for text in ["mine", "gvn,inline", "default<O1>", "cgscc(function-attrs)", "("] {
            assert!(!is_function_level(text), "{text}");
        }
    }

    #[test]
    fn malformed_text_is_refused() {
        for text in ["", "gvn,", "loop(", "loop()", "gvn)", "gvn<", &"loop(".repeat(100_000)] {
            assert!(matches!(text.parse::<Pipeline>(), Err(Error::Pipeline { .. })));
        }
    }
}
