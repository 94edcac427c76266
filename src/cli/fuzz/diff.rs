//! What a unified diff says about where to look: the functions that it changes, and its tests.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::ensure;
use misfold_ir::{InstId, Module};
use regex_lite::Regex;

use crate::test_file::TestFile;

const SOURCES: &[&str] = &["cpp", "cc", "cxx", "c", "h", "hpp"];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// A line at the left margin that begins a function or a class, with its name.
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"^(?:(?:class|struct) (\w+)[^;]*$|(?:[A-Za-z_][^(=]*?[ *&])?((?:\w+::)*\w+)\()")
});
static GLOBAL: LazyLock<Regex> = LazyLock::new(|| regex(r#"@([-\w$.]+|"[^"]*")"#));

#[derive(Default)]
pub struct Diff {
    /// Patterns for the functions of the optimizer that it changes.
    pub functions: BTreeSet<String>,
    pub tests: Vec<TestFile>,
}

/// One file's hunks: each line with its mark, which is `@` for the text after a hunk's header.
struct Patch<'t> {
    path: &'t str,
    is_new: bool,
    lines: Vec<(char, &'t str)>,
}

impl Diff {
    pub fn read(path: &Path) -> anyhow::Result<Diff> {
        let label = path.display();
        let bytes = misfold_ir::read_text(path)?;
        let (text, mut diff) = (String::from_utf8_lossy(&bytes), Diff::default());
        let patches = patches(&text);
        ensure!(!patches.is_empty(), "{label} is not a unified diff, such as `git diff` writes");
        for patch in patches {
            match patch.path.rsplit('.').next() {
                Some("ll") => diff.tests.extend(patch.test(path)),
                Some(kind) if SOURCES.contains(&kind) && !patch.path.contains("unittests/") => {
                    diff.functions.extend(patch.changed(source_function))
                }
                _ => {}
            }
        }
        Ok(diff)
    }
}

fn patches(text: &str) -> Vec<Patch<'_>> {
    let (mut patches, mut lines) = (Vec::<Patch>::new(), text.lines().peekable());
    let mut is_in_hunk = false;
    while let Some(line) = lines.next() {
        if line.starts_with("--- ")
            && let Some(new) = lines.next_if(|it| it.starts_with("+++ "))
        {
            let path = new[4..].split('\t').next().unwrap_or_default();
            let path = path.strip_prefix("b/").unwrap_or(path);
            patches.push(Patch { path, is_new: false, lines: Vec::new() });
        } else if let Some(patch) = patches.last_mut() {
            if let Some((ranges, context)) =
                line.strip_prefix("@@ ").and_then(|it| it.split_once("@@"))
            {
                (is_in_hunk, patch.is_new) = (true, ranges.starts_with("-0,0 "));
                patch.lines.push(('@', context.trim_start()));
            } else if line.is_empty() || line.starts_with([' ', '+', '-']) && line != "-- " {
                // A mailer may have dropped the space of an empty line.
                let marked = (line.chars().next().unwrap_or(' '), line.get(1..).unwrap_or(""));
                patch.lines.extend(Some(marked).filter(|_| is_in_hunk));
            } else {
                is_in_hunk &= line.starts_with('\\');
            }
        }
    }
    patches
}

fn source_function(line: &str) -> Option<String> {
    let found = DEFINITION.captures(line)?;
    match (found.get(1), found.get(2)) {
        (Some(class), _) => Some(format!("{}::", class.as_str())),
        // Such as `STATISTIC(…)` and `static cl::opt<bool> Enable(…)`.
        (_, name) => name
            .map(|it| it.as_str().to_owned())
            .filter(|it| it.contains(char::is_lowercase) && !line.contains("cl::")),
    }
}

fn ir_function(line: &str) -> Option<String> {
    Some(GLOBAL.captures(line.strip_prefix("define ")?)?[1].trim_matches('"').to_owned())
}

impl Patch<'_> {
    /// The definitions that have a changed line. `begun` gives the one that a line begins.
    fn changed(&self, begun: fn(&str) -> Option<String>) -> BTreeSet<String> {
        let (mut current, mut changed) = (None, BTreeSet::new());
        for &(mark, line) in &self.lines {
            if mark == '@' || mark != '-' && begun(line).is_some() {
                current = begun(line);
            }
            let is_code = !line.trim().is_empty() && !line.trim_start().starts_with("//");
            if matches!(mark, '+' | '-')
                && is_code
                && (mark == '+' || line.starts_with([' ', '\t']))
            {
                changed.extend(current.clone());
            }
            if mark != '-' && line.starts_with('}') {
                current = None;
            }
        }
        changed
    }

    /// The functions that it adds to a test or changes there, with the test's RUN lines. They come
    /// from the patched file if that is at hand, and else from what the hunks show.
    fn test(&self, diff: &Path) -> Option<TestFile> {
        let (label, changed) = (self.path.to_owned(), self.changed(ir_function));
        let shown = self.lines.iter().filter(|(mark, _)| matches!(mark, ' ' | '+'));
        let shown: String = shown.flat_map(|&(_, line)| [line, "\n"]).collect();
        if self.is_new || changed.is_empty() {
            return self.is_new.then(|| TestFile::new(label, shown));
        }
        let places = [Path::new(self.path).to_owned(), diff.with_file_name(self.path)];
        let whole = places.iter().find_map(|path| {
            let text = String::from_utf8(misfold_ir::read_text(path).ok()?).ok()?;
            let module = misfold_ir::parse(text.as_bytes()).ok()?;
            changed.iter().all(|name| module.find(name).is_some()).then_some((text, module))
        });
        let Some((text, module)) = whole.or_else(|| Some((shown.clone(), from_fragments(&shown)?)))
        else {
            crate::cli::note!(
                "warning: skipped {label}: the patched file is not here, and the diff shows too little of it"
            );
            return None;
        };
        let runs = text.lines().filter(|line| line.contains("RUN:"));
        let runs: String = runs.flat_map(|line| [line, "\n"]).collect();
        let part = module.extract(changed.iter().filter_map(|name| module.find(name)));
        Some(TestFile::new(label, format!("{runs}{part}")))
    }
}

/// The whole definitions among some lines of IR, with declarations of what they call.
fn from_fragments(text: &str) -> Option<Module> {
    let definitions = regex(r"(?m)^define .*\n(?:(?:[ ;].*|[-\w.]+:.*|)\n)*\}$");
    let mut text: String = definitions.find_iter(text).flat_map(|it| [it.as_str(), "\n"]).collect();
    let defined: BTreeSet<_> = text.lines().filter_map(ir_function).collect();
    let code = text.lines().filter(|line| !line.trim_start().starts_with(';'));
    let mentioned = code.flat_map(|line| GLOBAL.captures_iter(line)).map(|it| it[1].to_owned());
    let missing: BTreeSet<_> =
        mentioned.filter(|it| !defined.contains(it) && !it.starts_with("llvm.")).collect();
    text.extend(missing.iter().map(|name| format!("declare void @{name}()\n")));
    let mut module = misfold_ir::parse(text.as_bytes()).ok()?;
    let mut types = Vec::new();
    for (_, body) in module.definitions() {
        let callee = |id: InstId| Some((body.as_global(body[id].callee()?)?, body[id].call()?.ty));
        types.extend(body.insts().filter_map(callee));
    }
    for (id, ty) in types {
        if missing.contains(module[id].name().as_str()) {
            module[id].function_mut()?.ty = ty;
        }
    }
    Some(module)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATCH: &str = "\
Subject: [PATCH] Fold more

 - a list in the message
---
--- a/lib/Select.cpp
+++ b/lib/Select.cpp
@@ -10,3 +10,9 @@ static Value *untouched(Value *V) {
   return V;
 }
+
+STATISTIC(NumFolded, \"Folds\");
+/// Folds it.
+static Instruction *
+foldNew(SelectInst &Sel) {
+  return nullptr;
+}
@@ -40,2 +46,3 @@ Instruction *InstCombinerImpl::visitSelectInst(SelectInst &SI) {
+  if (auto *R = foldNew(SI))
@@ -70,2 +77,2 @@ Value *commented(Value *V) {
+  // Why.
@@ -90,2 +97,2 @@ class Matcher : Base {
-    return 1;
--- a/test/select.ll
+++ b/test/select.ll
@@ -5,2 +5,9 @@ define i8 @old(i8 %x) {
   ret i8 %x
 }
+
+define i8 @new(i8 %x) {
+; CHECK-LABEL: @new(
+  %r = call i8 @llvm.abs.i8(i8 %x, i1 false)
+  call void @use(i8 %r)
+  ret i8 %r
+}
-- 
2.39.5
";

    #[test]
    fn only_the_functions_with_changed_code_are_named() {
        let changed = Vec::from_iter(patches(PATCH)[0].changed(source_function));
        assert_eq!(changed, ["InstCombinerImpl::visitSelectInst", "Matcher::", "foldNew"]);
    }

    #[test]
    fn a_function_that_is_added_to_a_test_is_read_from_the_diff_alone() {
        let test = patches(PATCH)[1].test(Path::new("none.diff")).unwrap();
        let text = test.module(Default::default()).unwrap().0.to_string();
        assert!(text.contains("@new(") && text.contains("declare void @use(i8)"), "{text}");
        assert!(!text.contains("@old"), "{text}");
    }
}
