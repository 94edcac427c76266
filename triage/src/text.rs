//! Small services for text: a digest for names, quoting for a shell, and IR made fit to compare.

use std::borrow::Cow;

/// Hex digits that stand for `text`. Ids are made of them, so the function must never change.
pub fn digest(text: &str) -> String {
    format!("{:010x}", xxhash_rust::xxh64::xxh64(text.as_bytes(), 0) >> 24)
}

/// `text` as part of a file name or an id: short, and only `a` to `z`, digits and hyphens.
pub(crate) fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    joined[..joined.len().min(40)].trim_end_matches('-').to_owned()
}

/// A command that a POSIX shell splits into exactly these words.
pub(crate) fn shell_line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    words.into_iter().map(shell_word).collect::<Vec<_>>().join(" ")
}

/// An option keeps its name outside the quotes, as in LLVM's tests: `-passes='default<O2>'`.
fn shell_word(word: &str) -> Cow<'_, str> {
    let is_plain =
        |text: &str| text.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_=+.,/:@".contains(&c));
    let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
    match word.split_once('=') {
        _ if is_plain(word) && !word.is_empty() => word.into(),
        Some((name, value)) if name.starts_with('-') && is_plain(name) => {
            format!("{name}={}", quoted(value)).into()
        }
        _ => quoted(word).into(),
    }
}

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

pub(crate) fn first_line(text: &str) -> &str {
    text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default()
}

/// "1 hit", "2 hits".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// IR in our printer's spelling and without its preamble, so that a diff shows only what the
/// optimizer did. Text that does not parse is left as it is.
pub(crate) fn comparable(ir: &str) -> String {
    let printed = misfold_ir::parse(ir.as_bytes()).map_or(ir.to_owned(), |ir| ir.to_string());
    let is_preamble = |line: &&str| {
        line.is_empty()
            || ["; ModuleID", "source_filename", "target "].iter().any(|s| line.starts_with(s))
    };
    printed.lines().skip_while(is_preamble).flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_gives_back_the_words() {
        let words = ["-passes=default<O2>", "it's", "$(true)", "", "a b", "-x=`y`;z", "*", "a\nb"];
        let script = format!("printf '%s|' {}", shell_line(words));
        let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), words.join("|") + "|");
    }

    #[test]
    fn a_slug_cannot_leave_its_folder() {
        assert_eq!(slug("../default<O2>/"), "default-o2");
        assert_eq!(slug(&"é-a".repeat(50)).len(), 39);
    }

    #[test]
    fn digests_are_those_of_xxh64() {
        assert_eq!(digest(""), "ef46db3751");
    }
}
