//! Putting text from IR or from an optimizer into Markdown so that it stays text. It always goes in
//! as code, where no link, tag or mention is live.

use crate::text::printable;

pub(crate) fn code(text: &str) -> String {
    let text = printable(text).replace('\n', " ");
    let fence = fence(&text, 1);
    let pad = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Code in a table, where even in code a bar would end the cell.
pub(crate) fn cell(text: &str) -> String {
    code(text).replace('|', "\\|")
}

pub(crate) fn block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{}\n{fence}", printable(text).trim_end())
}

/// More backticks than stand together anywhere in `text`.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_its_own_fence() {
        assert_eq!(code("a`` <b>\n# c"), "``` a`` <b> # c ```");
        assert_eq!(cell("a|b"), "`a\\|b`");
        assert_eq!(block("llvm", "```\n<b>\r"), "````llvm\n```\n<b>\\r\n````");
    }
}
