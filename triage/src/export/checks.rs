//! CHECK lines in the style of LLVM's `update_test_checks.py`: every line of each function, with the
//! names of values, blocks, attribute groups and metadata turned into FileCheck variables.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use misfold_harness::assembly;
use regex_lite::{Captures, Regex};

const NAME: &str = r#"(?:[-\w$.]+|"[^"]*")"#;

fn regex(pattern: &str) -> Regex {
    Regex::new(&pattern.replace("NAME", NAME)).expect("the pattern is valid")
}

static DEFINE: LazyLock<Regex> = LazyLock::new(|| regex(r"^(define [^@]*(@NAME)\()(.*)$"));
static LABEL: LazyLock<Regex> = LazyLock::new(|| regex(r"^(NAME):"));
static RESULT: LazyLock<Regex> = LazyLock::new(|| regex(r"^\s+%(NAME) = "));
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| regex(r"%(NAME)(?:, |\)$|\) [^%]*\{$)"));
/// All that FileCheck must not take literally. Strings come first, so that nothing in them matches.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| regex(r#"%NAME|"[^"]*"|#\d+|!\d+|\[\[+|\{\{+"#));

/// `source`, with each function's checks under its `define` line, and those of the attributes and
/// metadata at the end.
pub(super) fn annotate(source: &str, output: &str, prefix: &str) -> String {
    let mut writer = Writer { prefix, variables: BTreeMap::new(), lines: String::new() };
    let mut text = String::new();
    let mut functions = functions(output).into_iter().peekable();
    for line in source.lines() {
        text.extend([line, "\n"]);
        // FileCheck needs the output's order, so a function that is new goes with the one after it.
        let Some(name) = function_name(line) else { continue };
        if functions.clone().any(|lines| function_name(lines[0]) == Some(name)) {
            for lines in functions.by_ref() {
                writer.function(&lines);
                if function_name(lines[0]) == Some(name) {
                    break;
                }
            }
            text.extend([&std::mem::take(&mut writer.lines), ";\n"]);
        }
    }
    functions.for_each(|lines| writer.function(&lines));
    writer.trailer(output);
    if !writer.lines.is_empty() {
        text.extend([";.\n", &writer.lines, ";.\n"]);
    }
    text
}

/// `source`, with nothing checked but that each function is there.
pub(super) fn label_only(source: &str, prefix: &str) -> String {
    let check = |name| format!("; {prefix}-LABEL: {}(\n", literal(name));
    let lines = source.lines().map(|line| (line, function_name(line).map(check)));
    lines.map(|(line, check)| format!("{line}\n{}", check.unwrap_or_default())).collect()
}

/// `source`, with each function's label and instructions under its `define` line.
pub(super) fn with_assembly(source: &str, assembly: &str, prefix: &str) -> String {
    let mut text = String::new();
    for line in source.lines() {
        text.extend([line, "\n"]);
        let Some(name) = function_name(line) else { continue };
        let label = format!("{}:", &name[1..]);
        text += &format!("; {prefix}-LABEL: {}\n", literal(&label));
        for instruction in assembly::function(assembly, &label) {
            let words = Vec::from_iter(instruction.split_whitespace());
            text += &format!("; {prefix}:         {}\n", literal(&words.join(" ")));
        }
    }
    text
}

fn function_name(line: &str) -> Option<&str> {
    Some(DEFINE.captures(line)?.get(2)?.as_str())
}

/// Each definition's lines, without its closing brace.
fn functions(module: &str) -> Vec<Vec<&str>> {
    let mut lines = module.lines();
    let mut functions = Vec::new();
    while let Some(first) = lines.find(|line| DEFINE.is_match(line)) {
        let body = lines.by_ref().take_while(|line| *line != "}");
        functions.push(std::iter::once(first).chain(body).collect());
    }
    functions
}

/// Text as a pattern that matches only itself.
fn literal(text: &str) -> String {
    static SPECIAL: LazyLock<Regex> = LazyLock::new(|| regex(r"\[\[+|\{\{+"));
    let escape =
        |found: &Captures| format!("{{{{{}}}}}", found[0].replace('[', r"\[").replace('{', "[{]"));
    SPECIAL.replace_all(text, escape).into_owned()
}

struct Writer<'a> {
    prefix: &'a str,
    /// By their spelling in the output: `%x`, `#0`, `!3`.
    variables: BTreeMap<String, Variable>,
    lines: String,
}

struct Variable {
    name: String,
    is_block: bool,
    is_bound: bool,
}

impl Writer<'_> {
    fn function(&mut self, lines: &[&str]) {
        self.variables.retain(|spelling, _| !spelling.starts_with('%'));
        let Some(header) = DEFINE.captures(lines[0]) else { return };
        PARAMETER.captures_iter(&header[3]).for_each(|found| self.declare(&found[1], false));
        for line in &lines[1..] {
            if let Some(found) = LABEL.captures(line) {
                self.declare(&found[1], true);
            }
            if let Some(found) = RESULT.captures(line) {
                self.declare(&found[1], false);
            }
        }
        if header[3].starts_with(')') && !header[3].contains(['#', '!']) {
            self.check("-LABEL:", &literal(lines[0]));
        } else {
            self.check("-LABEL:", &literal(&header[1]));
            let rest = self.pattern(&header[3]);
            self.check("-SAME:", &rest);
        }
        for pair in lines.windows(2).filter(|pair| !pair[1].is_empty()) {
            let directive = if pair[0].is_empty() { ":     " } else { "-NEXT:" };
            let pattern = match LABEL.captures(pair[1]) {
                Some(label) => format!(" {}:", self.variable(&format!("%{}", &label[1]))),
                None => format!(" {}", self.pattern(pair[1])),
            };
            self.check(directive, &pattern);
        }
    }

    /// The attribute groups and the metadata that the functions mention: a bug may show only there.
    fn trailer(&mut self, output: &str) {
        for line in output.lines() {
            let subject = line.trim_start_matches("attributes ").split(' ').next();
            if subject.is_some_and(|s| !s.starts_with('%') && self.variables.contains_key(s)) {
                let pattern = self.pattern(line);
                self.check(":", &pattern);
            }
        }
    }

    fn check(&mut self, directive: &str, pattern: &str) {
        self.lines += &format!("; {}{directive} {pattern}\n", self.prefix);
    }

    fn declare(&mut self, local: &str, is_block: bool) {
        let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' };
        let mut name: String = local.chars().map(plain).collect();
        if name.starts_with(|c: char| c.is_ascii_digit()) {
            name.insert_str(0, if is_block { "BB" } else { "TMP" });
        }
        self.add(format!("%{local}"), name, is_block);
    }

    fn add(&mut self, spelling: String, mut name: String, is_block: bool) {
        while self.variables.values().any(|other| other.name == name) {
            name.push('_');
        }
        self.variables.insert(spelling, Variable { name, is_block, is_bound: false });
    }

    fn pattern(&mut self, line: &str) -> String {
        let replace = |token: &Captures| {
            let token = &token[0];
            if token.starts_with(['#', '!']) && !self.variables.contains_key(token) {
                let stem = if token.starts_with('#') { "ATTR" } else { "META" };
                self.add(token.to_owned(), format!("{stem}{}", &token[1..]), false);
            }
            match self.variables.get(token) {
                None => literal(token),
                Some(Variable { is_block: true, .. }) => format!("%{}", self.variable(token)),
                Some(_) if token.starts_with('#') => format!("#{}", self.variable(token)),
                Some(_) => self.variable(token),
            }
        };
        TOKEN.replace_all(line, replace).into_owned()
    }

    /// A variable's definition where it first stands, and a use from then on.
    fn variable(&mut self, spelling: &str) -> String {
        let Some(variable) = self.variables.get_mut(spelling) else { return literal(spelling) };
        let matches = match spelling.as_bytes()[0] {
            _ if std::mem::replace(&mut variable.is_bound, true) => "",
            _ if variable.is_block => ":.*",
            b'#' => ":[0-9]+",
            b'!' => ":![0-9]+",
            _ => ":%.*",
        };
        format!("[[{}{matches}]]", variable.name)
    }
}
