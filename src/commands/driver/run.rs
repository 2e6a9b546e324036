//! From a command line to an exit status.

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;

use clap::{ArgMatches, FromArgMatches};

use super::context::{Console, Invocation};
use super::grammar::{Common, Definition, NO_LIMIT, STEP, shell_grammar, takes_expression};
use super::output::is_stdout;
use super::words;
use crate::error::{Error, ErrorKind, Result};
use crate::interrupt::Interrupted;
use crate::render::{Page, json};
use crate::session::Debugger;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done,
    /// `verify` found an error.
    Violations,
    NoAnswer,
    /// That of the program that `record` has run.
    OfProgram(u8),
}

impl From<Status> for u8 {
    fn from(status: Status) -> u8 {
        match status {
            Status::Done => 0,
            Status::Violations => 1,
            Status::NoAnswer => 2,
            Status::OfProgram(code) => code,
        }
    }
}

/// `arguments` begin with the program's name.
pub fn run_in_shell(arguments: &[OsString], console: &mut dyn Console) -> Status {
    let options = || arguments.iter().filter_map(|argument| argument.to_str()).take_while(|&argument| argument != "--");
    let has_pid = options().any(|argument| argument == "--pid" || argument.starts_with("--pid="));
    let wants_json = asks_for_json(options());
    let misplaced = options().nth(1).and_then(Definition::named).filter(|definition| definition.needs_debugger());
    let outcome = match shell_grammar(has_pid).try_get_matches_from(arguments) {
        Err(help) if !help.use_stderr() => usage(&help, wants_json, console),
        _ if misplaced.is_some() => Err(super::tracking::needs_debugger()),
        Ok(matches) => {
            let (name, matches) = matches.subcommand().expect("the grammar requires a command");
            execute(name, matches, None, console)
        }
        Err(refusal) => usage(&refusal, wants_json, console),
    };
    report(outcome, wants_json, "c2scope", console)
}

pub fn run_in_debugger(name: &str, line: &str, debugger: &dyn Debugger, console: &mut dyn Console) -> Status {
    let wants_json = asks_for_json(line.split_whitespace());
    let definition = Definition::named(name).ok_or_else(|| Error::usage("there is no such command"));
    let outcome = definition.map(Definition::in_debugger).and_then(|grammar| {
        let arguments = words::split(line, grammar.get_arguments().any(takes_expression))?;
        match grammar.try_get_matches_from(arguments) {
            Ok(matches) => execute(name, &matches, Some(debugger), console),
            Err(refusal) => usage(&refusal, wants_json, console),
        }
    });
    report(outcome, wants_json, &format!("c2-{name}"), console)
}

/// Known before the arguments are parsed, so that a mistake in them is JSON too.
fn asks_for_json<'a>(mut words: impl Iterator<Item = &'a str>) -> bool {
    let mut previous = "";
    words.any(|word| {
        matches!((std::mem::replace(&mut previous, word), word), (_, "--json" | "--format=json") | ("--format", "json"))
    })
}

fn execute<'a>(
    name: &str,
    matches: &ArgMatches,
    debugger: Option<&'a dyn Debugger>,
    console: &'a mut dyn Console,
) -> Result<Status> {
    let definition = Definition::named(name).expect("the grammar is made from the definitions");
    let mut invocation = Invocation {
        common: Common::from_arg_matches(matches).map_err(|cause| Error::usage(cause.to_string()))?,
        file: matches.try_get_one("target").ok().flatten().cloned(),
        pid: matches.try_get_one("pid").ok().flatten().copied(),
        step: matches.try_get_one(STEP).ok().flatten().copied(),
        is_capped: console.is_debuggers_terminal() && !matches.get_flag(NO_LIMIT),
        answers_on_stderr: matches.try_get_one::<PathBuf>("output").is_ok_and(|it| it.is_some_and(|it| is_stdout(it))),
        debugger,
        console,
        status: Status::Done,
        reader_has_left: false,
        session: Default::default(),
    };
    let outcome = without_panic(|| (definition.run)(matches, &mut invocation));
    let missing_dwarf = invocation.session.get().and_then(|session| session.missing_dwarf());
    // Whoever names a folder or a file expects DWARF from it, and needs to know why there is none.
    let search = invocation.common.search();
    let expects_dwarf = !search.debug_dirs.is_empty() || search.debug_file.is_some();
    if let Some(missing) = missing_dwarf.filter(|_| outcome.is_ok() && expects_dwarf) {
        print_stderr(invocation.console, "warning", missing);
    }
    outcome.map(|()| invocation.status).map_err(|error| match missing_dwarf {
        Some(missing) if error.kind == ErrorKind::Unavailable => error.hint(&missing.message).hints(&missing.hints),
        _ => error,
    })
}

/// A fault of ours must not take the user's debugging session with it.
pub fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|cause| match cause.is::<Interrupted>() {
        true => resume_unwind(cause),
        false => Err(Error::unavailable("c2scope has failed; please report this")),
    })
}

/// Help and mistakes in the arguments, in clap's words.
fn usage(refusal: &clap::Error, wants_json: bool, console: &mut dyn Console) -> Result<Status> {
    let text = refusal.render().to_string();
    if !refusal.use_stderr() {
        let _ = console.print(&text);
        return Ok(Status::Done);
    }
    let mut lines = text.lines();
    match lines.next().and_then(|first| first.strip_prefix("error: ")) {
        Some(message) => Err(Error::usage(message).hints(lines.map(str::trim).filter(|line| !line.is_empty()))),
        None if wants_json => Err(Error::usage("name a command")),
        None => {
            console.print_stderr(&text);
            Ok(Status::NoAnswer)
        }
    }
}

fn report(outcome: Result<Status>, wants_json: bool, program: &str, console: &mut dyn Console) -> Status {
    outcome.unwrap_or_else(|error| {
        if wants_json {
            let _ = console.print(&json::to_line(&json::Failure { version: json::VERSION, error: (&error).into() }));
        } else {
            print_stderr(console, program, &error);
        }
        Status::NoAnswer
    })
}

fn print_stderr(console: &mut dyn Console, label: &str, error: &Error) {
    let mut page = Page::default();
    page.line(format_args!("{label}: {}", error.message));
    error.hints.iter().for_each(|hint| page.line(format_args!("  {hint}")));
    console.print_stderr(&page.take());
}
