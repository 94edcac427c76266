//! Splits a RUN line as lit's own shell does: into pipelines of commands, with their redirections.

use std::mem::take;

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Command {
    pub words: Vec<String>,
    pub stdin: Option<String>,
    pub stdout: Option<String>,
}

/// Longer ones first. An operator needs no space around it.
const OPERATORS: [&str; 13] =
    ["&&", "||", "&>", ">&", "<&", ">>", "<<", "|&", "|", "&", ";", "<", ">"];

enum Token {
    Word(String),
    /// With the number of the file descriptor before it, if there is one.
    Operator(&'static str, Option<u32>),
}

pub(crate) fn pipelines(line: &str) -> Result<Vec<Vec<Command>>, &'static str> {
    let (mut pipelines, mut pipeline, mut command) = (Vec::new(), Vec::new(), Command::default());
    let mut tokens = tokens(line)?.into_iter().chain([Token::Operator(";", None)]);
    while let Some(token) = tokens.next() {
        match token {
            Token::Word(word) => command.words.push(word),
            Token::Operator("|" | "|&", _) => pipeline.push(take(&mut command)),
            Token::Operator(";" | "&&" | "||" | "&", _) => {
                pipeline.push(take(&mut command));
                pipelines.push(take(&mut pipeline));
            }
            Token::Operator(redirection, descriptor) => {
                let Some(Token::Word(file)) = tokens.next() else {
                    return Err("a redirection names no file");
                };
                match (redirection, descriptor) {
                    ("<", None | Some(0)) => command.stdin = Some(file),
                    (">" | ">>" | "&>", None | Some(1)) => command.stdout = Some(file),
                    _ => {}
                }
            }
        }
    }
    pipelines.retain(|pipeline| pipeline.iter().any(|command| !command.words.is_empty()));
    Ok(pipelines)
}

fn tokens(line: &str) -> Result<Vec<Token>, &'static str> {
    let (mut tokens, mut rest) = (Vec::new(), line.trim_start());
    while !rest.is_empty() {
        let after_digits = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let redirects = after_digits.starts_with(['<', '>']);
        let (digits, after) =
            rest.split_at(if redirects { rest.len() - after_digits.len() } else { 0 });
        if let Some(operator) = OPERATORS.into_iter().find(|&operator| after.starts_with(operator))
        {
            tokens.push(Token::Operator(operator, digits.parse().ok()));
            rest = &after[operator.len()..];
        } else {
            tokens.push(Token::Word(word(&mut rest)?));
        }
        rest = rest.trim_start();
    }
    Ok(tokens)
}

/// Takes a word off the start of `rest`.
fn word(rest: &mut &str) -> Result<String, &'static str> {
    let (mut word, mut quote) = (String::new(), None);
    let mut characters = rest.chars();
    while let Some(character) = characters.next() {
        let escapes =
            quote.is_none() || quote == Some('"') && characters.as_str().starts_with(['"', '\\']);
        match (character, quote) {
            ('\\', _) if escapes => word.extend(characters.next()),
            ('\'' | '"', None) => quote = Some(character),
            (_, Some(open)) if character == open => quote = None,
            (_, None) if character.is_whitespace() || "|&;<>".contains(character) => break,
            _ => word.push(character),
        }
        *rest = characters.as_str();
    }
    if quote.is_some() { Err("a quote is not closed") } else { Ok(word) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(words: &[&str], stdin: Option<&str>, stdout: Option<&str>) -> Command {
        let words = words.iter().map(|&word| word.into()).collect();
        Command { words, stdin: stdin.map(String::from), stdout: stdout.map(String::from) }
    }

    #[test]
    fn operators_need_no_spaces_and_quotes_hide_them() {
        let line = r#"a -n 2 -p='x<y;z>' "q\"|" \; <%s 2>&1|b>%t 2>log;c&&d;"#;
        let expected = [
            vec![
                command(&["a", "-n", "2", "-p=x<y;z>", "q\"|", ";"], Some("%s"), None),
                command(&["b"], None, Some("%t")),
            ],
            vec![command(&["c"], None, None)],
            vec![command(&["d"], None, None)],
        ];
        assert_eq!(pipelines(line).unwrap(), expected);
    }

    #[test]
    fn an_unfinished_line_is_refused() {
        for line in ["a 'b", "a \"b\\\"", "a >", "a > | b"] {
            assert!(pipelines(line).is_err(), "{line}");
        }
    }
}
