//! Just enough of C++ to find the chains such as `loop->head()->in(1)` in an expression. The rest is the debugger's.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'e> {
    /// A name or a number, or something in parentheses.
    Start(&'e str),
    Field(&'e str),
    Call {
        name: &'e str,
        argument: &'e str,
    },
    Index(&'e str),
}

/// Its steps, each with its place in the expression.
pub type Chain<'e> = Vec<(Step<'e>, Range<usize>)>;

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "_$".contains(c)
}

fn skip_space(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start().len()
}

/// The end of the name at `at`, which may be qualified.
fn name_end(text: &str, mut at: usize) -> usize {
    loop {
        at = text.len() - text[at..].trim_start_matches(is_in_name).len();
        if !text[at..].starts_with("::") {
            return at;
        }
        at += 2;
    }
}

/// The characters outside quotations, with their places.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quote = None;
    text.char_indices().filter(move |&(_, c)| {
        let was_outside = quote.is_none();
        if matches!(c, '"' | '\'') && quote.is_none_or(|open| open == c) {
            quote = was_outside.then_some(c);
        }
        was_outside && quote.is_none()
    })
}

/// What the bracket `open` at `at` encloses, and the place after its partner.
fn group(text: &str, at: usize, open: char) -> Option<(&str, usize)> {
    let mut depth = 0;
    let (length, _) = unquoted(Some(&text[at..]).filter(|rest| rest.starts_with(open))?).find(|&(_, c)| {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        depth == 0
    })?;
    Some((text[at + 1..at + length].trim(), at + length + 1))
}

/// A name, with its arguments if it is called.
fn member(text: &str, at: usize) -> Option<(Step<'_>, usize)> {
    let end = Some(name_end(text, at)).filter(|&end| end > at)?;
    let name = &text[at..end];
    Some(match group(text, skip_space(text, end), '(') {
        Some((argument, end)) => (Step::Call { name, argument }, end),
        None => (Step::Field(name), end),
    })
}

fn chain_at(text: &str, start: usize) -> Chain<'_> {
    let mut next = match member(text, start) {
        Some((Step::Field(name), end)) => Some((Step::Start(name), end)),
        None => group(text, start, '(').map(|(inner, end)| (Step::Start(inner), end)),
        call => call,
    };
    let mut chain = Chain::new();
    while let Some((step, end)) = next {
        chain.push((step, chain.last().map_or(start, |(_, place)| place.end)..end));
        let at = skip_space(text, end);
        next = match ["->", "."].into_iter().find(|arrow| text[at..].starts_with(arrow)) {
            Some(arrow) => member(text, skip_space(text, at + arrow.len())),
            None => group(text, at, '[').map(|(inner, end)| (Step::Index(inner), end)),
        };
    }
    chain
}

/// Every chain from left to right, also those inside another's brackets.
pub fn chains(text: &str) -> impl Iterator<Item = Chain<'_>> {
    let starts = unquoted(text).filter(|&(at, c)| {
        let before = text[..at].trim_end();
        let is_member = before.ends_with("->") || before.ends_with('.') || before.ends_with("::");
        let follows_name = (if c == '(' { before } else { &text[..at] }).ends_with(is_in_name);
        !is_member && !follows_name
    });
    starts.map(|(at, _)| chain_at(text, at)).filter(|chain| !chain.is_empty())
}

/// Whether evaluating it would write to the target.
pub fn assigns(text: &str) -> bool {
    unquoted(text).any(|(at, c)| {
        let (before, rest) = (&text[..at], &text[at..]);
        let compares = rest.starts_with("==") || before.ends_with(['=', '!', '<', '>']);
        (c == '=' && !compares) || ["++", "--", "<<=", ">>="].into_iter().any(|operator| rest.starts_with(operator))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chains_are_found_inside_other_syntax() {
        let found: Vec<Vec<Step>> = chains("(Loop*) a -> in(i)._in[2]")
            .map(|chain| chain.into_iter().map(|(step, _)| step).collect())
            .collect();
        let call = Step::Call { name: "in", argument: "i" };
        assert_eq!(found[2], [Step::Start("a"), call, Step::Field("_in"), Step::Index("2")]);
        assert_eq!(found.len(), 5);
    }

    #[test]
    fn only_assignments_assign() {
        assert!(["a = 1", "a->b += 2", "i++", "a <<= 1"].into_iter().all(assigns));
        assert!(!["a == b ? c : d", "a->in(i <= 1)", "f(\"a=b\")", "a != b"].into_iter().any(assigns));
    }
}
