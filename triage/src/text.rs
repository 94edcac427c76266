//! Small services for text: a digest for names, and quoting for a shell.

use std::borrow::Cow;

pub use misfold_harness::text::*;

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

/// A number with commas between its thousands.
pub(crate) fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// "1 hit", "2,000 hits".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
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
