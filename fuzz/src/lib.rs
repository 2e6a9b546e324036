//! What the fuzz targets share.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use c2scope::fuzzing::{Console, Result, run_in_shell};
use tempfile::NamedTempFile;

pub fn as_file(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

struct Nowhere;

impl Console for Nowhere {
    fn print(&mut self, _text: &str) -> io::Result<()> {
        Ok(())
    }

    fn print_stderr(&mut self, _text: &str) {}

    fn has_colour(&self) -> bool {
        false
    }

    fn package_folder(&self) -> Result<PathBuf> {
        Ok(PathBuf::new())
    }
}

/// Runs one of the commands on `bytes`, so that what a parser lets through is also used.
pub fn run_a_command(bytes: &[u8]) {
    const COMMANDS: [&str; 8] =
        ["explain", "graph", "verify", "dump-loop --nodes", "explain --json", "graph --format html", "blocks", "inline"];
    let file = as_file(bytes);
    let words = ["c2scope"].into_iter().chain(COMMANDS[bytes.len() % COMMANDS.len()].split(' '));
    let mut arguments: Vec<OsString> = words.map(OsString::from).collect();
    arguments.insert(2, file.path().into());
    run_in_shell(&arguments, &mut Nowhere);
}
