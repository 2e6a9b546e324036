//! The commands, for gdb and lldb.

use std::io;
use std::path::PathBuf;

use pyo3::prelude::*;

use super::host::Host;
use crate::commands::{self, Completion, Console};
use crate::error::Result;
use crate::interrupt;

/// Collects what a command prints, so that the adapter can hand it to the debugger outside our stack.
#[derive(Default)]
struct Transcript {
    answer: String,
    stderr: String,
    terminal: bool,
    colour: bool,
}

impl Console for Transcript {
    fn print(&mut self, text: &str) -> io::Result<()> {
        self.answer.push_str(text);
        Ok(())
    }

    fn print_stderr(&mut self, text: &str) {
        self.stderr.push_str(text);
    }

    fn has_colour(&self) -> bool {
        self.colour
    }

    fn is_debuggers_terminal(&self) -> bool {
        self.terminal
    }

    fn package_folder(&self) -> Result<PathBuf> {
        super::package_folder()
    }
}

/// Runs `c2-NAME LINE`, and returns its status, its answer, and its warnings or error.
#[pyfunction]
pub fn run_in_debugger(
    host: Py<PyAny>,
    name: &str,
    line: &str,
    terminal: bool,
    colour: bool,
) -> PyResult<(u8, String, String)> {
    let (host, mut transcript) = (Host::new(host), Transcript { terminal, colour, ..Transcript::default() });
    let asked = host.clone();
    let run = || commands::run_in_debugger(name, line, &host, &mut transcript);
    let status = interrupt::unless(move || asked.is_interrupted(), run);
    host.check()?;
    let status = status.expect("only a failure of the host interrupts");
    Ok((status.into(), transcript.answer, transcript.stderr))
}

/// Each command's name and help.
#[pyfunction]
pub fn debugger_commands() -> Vec<(&'static str, String)> {
    commands::debugger_commands()
}

/// What kind of argument is being typed; its start, and for `words` the candidates.
#[pyfunction]
pub fn complete(name: &str, line: &str) -> (&'static str, String, Vec<String>) {
    match commands::complete(name, line) {
        Completion::Words { typed, candidates } => ("words", typed, candidates),
        Completion::File { typed } => ("file", typed, Vec::new()),
        Completion::Expression => ("expression", String::new(), Vec::new()),
    }
}
