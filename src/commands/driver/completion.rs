//! What may come next on a debugger's command line.

use clap::{Arg, ValueHint};

use super::grammar::{Definition, takes_expression};

pub enum Completion {
    /// Those that begin with the word being typed.
    Words {
        typed: String,
        candidates: Vec<String>,
    },
    File {
        typed: String,
    },
    Expression,
}

/// `line` is what follows the command's name, up to the cursor.
pub fn complete(name: &str, line: &str) -> Completion {
    let (before, typed) = line.rsplit_once(char::is_whitespace).unwrap_or(("", line));
    let words = |mut candidates: Vec<String>| {
        candidates.retain(|candidate| candidate.starts_with(typed));
        Completion::Words { typed: typed.to_owned(), candidates }
    };
    let Some(mut grammar) = Definition::named(name).map(Definition::in_debugger) else { return words(Vec::new()) };
    grammar.build();
    if typed.starts_with('-') {
        return words(grammar.get_arguments().filter_map(|each| Some(format!("--{}", each.get_long()?))).collect());
    }
    match next_argument(&grammar, before) {
        Some(argument) if takes_expression(argument) => Completion::Expression,
        Some(argument) if argument.get_value_hint() != ValueHint::Unknown => {
            Completion::File { typed: typed.to_owned() }
        }
        Some(argument) => words(argument.get_possible_values().iter().map(|value| value.get_name().into()).collect()),
        None => words(Vec::new()),
    }
}

fn next_argument<'g>(grammar: &'g clap::Command, before: &str) -> Option<&'g Arg> {
    let (mut option, mut positionals): (Option<&Arg>, usize) = (None, 0);
    for word in before.split_whitespace() {
        let is_named = |each: &&Arg| {
            each.get_long().is_some_and(|long| word.strip_prefix("--") == Some(long))
                || each.get_short().is_some_and(|short| word == format!("-{short}"))
        };
        positionals += usize::from(option.is_none() && !word.starts_with('-'));
        option = grammar.get_arguments().find(is_named).filter(|each| each.get_action().takes_values());
    }
    let repeated = || grammar.get_positionals().find(|each| each.get_num_args().is_some_and(|n| n.max_values() > 1));
    option.or_else(|| grammar.get_positionals().nth(positionals)).or_else(repeated)
}
