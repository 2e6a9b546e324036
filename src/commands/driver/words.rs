//! Splits a debugger's command line into arguments, so that neither an expression nor a regex needs quotes.

use crate::error::{Error, Result};

const BINARY_OPERATORS: [&str; 21] =
    ["->", ".", "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "?", ":", "==", "!=", "<", ">", "&&", "||", "="];

/// With `has_expressions`, brackets and operators hold their words together: `(Node *) n -> in(i + 1)` is one.
pub fn split(line: &str, has_expressions: bool) -> Result<Vec<String>> {
    let pieces = pieces(line, has_expressions)?;
    let is_operand = |at: usize| pieces.get(at).is_some_and(|piece| !piece.starts_with("--"));
    let is_operator = |at: usize| BINARY_OPERATORS.contains(&pieces[at]) && is_operand(at + 1);
    let mut words: Vec<String> = Vec::new();
    let mut is_open = false;
    for (at, piece) in pieces.iter().enumerate() {
        let goes_on = at > 0 && is_operand(at - 1) && (is_operator(at) || piece.starts_with("->"));
        let joins = has_expressions && is_operand(at) && (is_open || goes_on);
        match words.last_mut() {
            Some(last) if joins => *last = format!("{last} {piece}"),
            _ => words.push((*piece).to_owned()),
        }
        is_open = (joins && is_operator(at)) || piece.ends_with("->") || is_cast(piece);
    }
    Ok(words.into_iter().map(unquote).collect())
}

/// `(Node*)`, `(const Node &)`
fn is_cast(piece: &str) -> bool {
    piece.strip_suffix(')').is_some_and(|inner| inner.trim_end().ends_with(['*', '&']))
}

/// Cuts at the spaces that are outside quotes and, if they count, outside brackets.
fn pieces(line: &str, brackets_count: bool) -> Result<Vec<&str>> {
    let (mut pieces, mut start, mut depth, mut quote) = (Vec::new(), 0, 0_usize, None);
    let mut characters = line.char_indices();
    while let Some((at, c)) = characters.next() {
        match (quote, c) {
            (None | Some('"'), '\\') => drop(characters.next()),
            (Some(open), _) => quote = Some(open).filter(|_| c != open),
            (None, '"' | '\'') => quote = Some(c),
            (None, '(' | '[') if brackets_count => depth += 1,
            (None, ')' | ']') => depth = depth.saturating_sub(1),
            (None, _) if c.is_whitespace() && depth == 0 => {
                pieces.push(&line[start..at]);
                start = at + c.len_utf8();
            }
            _ => {}
        }
    }
    pieces.push(&line[start..]);
    pieces.retain(|piece| !piece.is_empty());
    match (quote, depth) {
        (Some(_), _) => Err(Error::usage("a quotation is not closed")),
        (_, 1..) => Err(Error::usage("a bracket is not closed")),
        _ => Ok(pieces),
    }
}

/// Quotes around a word or an option's value go. Others belong to an expression, and backslashes to a regex.
fn unquote(word: String) -> String {
    let value = word.split_once('=').filter(|_| word.starts_with("--")).map_or(&*word, |(_, value)| value);
    let is_quoted = ['"', '\''].into_iter().any(|quote| value.starts_with(quote) && value.ends_with(quote));
    let word = match shlex::split(&word).as_deref() {
        Some([only]) if is_quoted || word.contains("\\ ") => only.clone(),
        _ => word,
    };
    match (word.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest).display().to_string(),
        _ => word,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_expression_stays_whole() {
        let words = |line| split(line, true).unwrap();
        assert_eq!(words("12  n->in(i + 1) *p --depth -2"), ["12", "n->in(i + 1)", "*p", "--depth", "-2"]);
        assert_eq!(words("(Node *) a -> b c + 1 d"), ["(Node *) a -> b", "c + 1", "d"]);
        assert_eq!(words("\"a b\" f(\"x y\") --to='p q'"), ["a b", "f(\"x y\")", "--to=p q"]);
        assert_eq!(words("n 3 0 + --json"), ["n", "3", "0", "+", "--json"]);
        assert_eq!(words("--options + n"), ["--options", "+", "n"]);
        assert!(split("f(a", true).is_err());
    }

    #[test]
    fn a_regex_keeps_its_backslashes_and_brackets() {
        assert_eq!(split(r#"\d+\( "a\d b" my\ file"#, false).unwrap(), [r"\d+\(", r"a\d b", "my file"]);
    }
}
