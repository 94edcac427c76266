//! What an optimizer wrote, made fit to show and to compare.

use std::sync::LazyLock;
use std::time::Duration;

use regex_lite::Regex;
use similar::TextDiff;

const SHOWN_LINES: usize = 150;
const SHOWN_BYTES_OF_LINE: usize = 400;

/// `text` with every control character but line feeds and tabs spelt out, so that what an optimizer
/// wrote cannot drive a terminal or end a comment.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() && !matches!(c, '\n' | '\t') {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

pub fn first_line(text: &str) -> &str {
    text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default()
}

/// A message's first line, without the names, types and numbers that vary from case to case.
pub fn generalized(message: &str) -> String {
    static PARTICULAR: LazyLock<Regex> = LazyLock::new(|| {
        let name = r#"[%@](?:[-\w$.]+|"[^"]*")"#;
        let ty = r"<(?:vscale x )?\d+ x \w+>|\b(?:i\d+|ptr|half|bfloat|float|double)\b";
        Regex::new(&format!(r"{name}|{ty}|0x[0-9a-fA-F.]+|-?\d+")).expect("the pattern is valid")
    });
    PARTICULAR.replace_all(first_line(message), "_").into_owned()
}

/// IR in our printer's spelling and without its preamble, so that a diff shows only what the
/// optimizer did. Text that does not parse is left as it is.
pub fn comparable(ir: &str) -> String {
    let printed = misfold_ir::parse(ir.as_bytes()).map_or(ir.to_owned(), |ir| ir.to_string());
    let is_preamble = |line: &&str| {
        line.is_empty()
            || ["; ModuleID", "source_filename", "target "].iter().any(|s| line.starts_with(s))
    };
    printed.lines().skip_while(is_preamble).flat_map(|line| [line, "\n"]).collect()
}

/// A unified diff from `source` to `output`, or the source alone if there is no output. It is cut
/// short where nobody would read on.
pub fn changes(source: &str, output: Option<&str>) -> String {
    let source = comparable(source);
    let Some(output) = output.map(comparable) else { return excerpt(&source) };
    let diff = line_diff(&source, &output);
    excerpt(&diff.unified_diff().context_radius(15).header("source", "optimized").to_string())
}

/// On long texts that share little, it settles for a diff that is not the shortest.
pub fn line_diff<'t>(old: &'t str, new: &'t str) -> TextDiff<'t, 't, 't, str> {
    TextDiff::configure().timeout(Duration::from_millis(200)).diff_lines(old, new)
}

/// The first lines, printable, and how many more there are.
pub fn excerpt(text: &str) -> String {
    let mut lines = text.lines();
    let shown: String = lines.by_ref().take(SHOWN_LINES).map(|it| clipped(it) + "\n").collect();
    match lines.count() {
        0 => shown,
        more => format!("{shown}… and {more} more lines\n"),
    }
}

/// The start of a line, printable.
pub fn clipped(line: &str) -> String {
    clipped_to(line, SHOWN_BYTES_OF_LINE)
}

pub fn clipped_to(text: &str, bytes: usize) -> String {
    let line = text.split('\n').next().unwrap_or_default();
    let kept = &line[..line.floor_char_boundary(bytes)];
    printable(kept) + if kept.len() < text.len() { "…" } else { "" }
}

/// A message without the names of values, so that it can be counted.
pub(crate) fn without_names(message: &str) -> String {
    static NAMES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"%[-\w$.]+|@f\d+").expect("the pattern is valid"));
    NAMES.replace_all(message, "_").into_owned()
}
