//! The `c2scope` program.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use pyo3::prelude::*;

use crate::commands::{Console, run_in_shell};
use crate::error::Result;

struct StandardStreams;

impl Console for StandardStreams {
    fn print(&mut self, text: &str) -> io::Result<()> {
        let mut stdout = io::stdout().lock();
        stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())
    }

    fn print_stderr(&mut self, text: &str) {
        let _ = io::stderr().write_all(text.as_bytes());
    }

    fn has_colour(&self) -> bool {
        io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
    }

    fn ends_with_command(&self) -> bool {
        true
    }

    fn package_folder(&self) -> Result<PathBuf> {
        super::package_folder()
    }
}

/// Runs a command line, and returns its exit status.
#[pyfunction]
pub fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| run_in_shell(&arguments, &mut StandardStreams)).into()
}
