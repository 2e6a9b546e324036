//! Files that a command writes: whole or not at all, and never over anything but c2scope's own output.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use regex::bytes::Regex;

use crate::error::{Error, Result};
use crate::snapshot::is_snapshot;

/// As many as the kernel follows.
const MAX_LINKS: usize = 40;
/// Enough of a file to know it by.
const START: u64 = 4096;
/// How text, JSON, Graphviz, HTML and IGV begin when c2scope writes them. The JVM's own IGV files are indented.
const OWN_STARTS: [&str; 5] = [
    r"# JDK [^\n]*, ",
    r#"\{"version":\d+,"command":""#,
    r#"digraph "[^\n]*\{\ngraph \[[^\n]*labelloc=t, fontname=Helvetica, newrank=true\];\n"#,
    r"<!DOCTYPE html>\n(?s:.)*<title>c2scope</title>",
    r#"<graphDocument>\n<group>\n<properties><p name="name">"#,
];

/// A path that may be written to.
pub struct OutputFile<'p> {
    path: &'p Path,
    /// What is written holds all that the file had.
    is_extended: bool,
}

fn identity(file: io::Result<Metadata>) -> Option<(u64, u64)> {
    file.ok().map(|file| (file.dev(), file.ino()))
}

fn stdout() -> io::Result<File> {
    io::stdout().as_fd().try_clone_to_owned().map(File::from)
}

/// Under any name, unless it is thrown away.
pub fn is_stdout(path: &Path) -> bool {
    let file = identity(fs::metadata(path)).filter(|&file| Some(file) != identity(fs::metadata("/dev/null")));
    file.is_some() && file == identity(stdout().and_then(|stdout| stdout.metadata()))
}

impl<'p> OutputFile<'p> {
    /// `input` is the command's TARGET, if that is a file.
    pub fn new(path: &'p Path, input: Option<&Path>) -> Result<Self> {
        Self::checked(OutputFile { path, is_extended: false }, input)
    }

    /// For a command that has read the file, and adds to it.
    pub fn to_extend(path: &'p Path, input: Option<&Path>) -> Result<Self> {
        Self::checked(OutputFile { path, is_extended: true }, input)
    }

    fn checked(self, input: Option<&Path>) -> Result<Self> {
        let input = input.map(|input| if input == "-" { Path::new("/dev/stdin") } else { input });
        if self.path.is_file() && input.is_some_and(|it| identity(fs::metadata(it)) == identity(self.path.metadata())) {
            return Err(self.refusal("is this command's own input"));
        }
        self.destination().map(|_| self)
    }

    fn refusal(&self, why: &str) -> Error {
        Error::usage(format!("{} {why}, and is left as it is", self.path.display()))
            .hint("Name another file with -o, or remove this one first.")
    }

    fn failure(&self, cause: io::Error) -> Error {
        // Without the temporary file's name.
        Error::file(self.path, format_args!("can't be written: {}", io::Error::from(cause.kind())))
    }

    /// The file to make or replace. `None` for a device, a pipe or an open descriptor, which are written through.
    fn destination(&self) -> Result<Option<PathBuf>> {
        if is_stdout(self.path) || self.path.metadata().is_ok_and(|file| !file.is_file()) {
            return Ok(None);
        }
        let Some(path) = behind_links(self.path).map_err(|cause| self.failure(cause))? else { return Ok(None) };
        let mut start = Vec::new();
        match File::open(&path).and_then(|file| file.take(START).read_to_end(&mut start)) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(self.failure(cause)),
            _ if start.is_empty() || self.is_extended || is_own_output(&start) => Ok(Some(path)),
            _ => Err(self.refusal("was not written by c2scope")),
        }
    }

    /// For a command that works for a long time before it writes.
    pub fn require_writable(&self) -> Result<()> {
        let Some(path) = self.destination()? else { return Ok(()) };
        tempfile::tempfile_in(path.parent().unwrap_or(&path)).map(drop).map_err(|cause| self.failure(cause))
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.write_with(|file| file.write_all(bytes).map(Ok))
    }

    /// Looks at the path again, since reading the target may have taken a while. `write`'s inner error is its own.
    pub fn write_with(&self, write: impl FnOnce(&mut File) -> io::Result<Result<()>>) -> Result<()> {
        let written = match self.destination()? {
            Some(path) => replace(&path, write),
            // Opened anew, it would have an offset of its own.
            None if is_stdout(self.path) => stdout().and_then(|mut file| write(&mut file)),
            None => File::options().append(true).open(self.path).and_then(|mut file| write(&mut file)),
        };
        written.map_err(|cause| self.failure(cause))?
    }
}

fn is_own_output(start: &[u8]) -> bool {
    is_snapshot(start)
        || Regex::new(&format!("(?-u)^(?:{})", OWN_STARTS.join("|"))).expect("it is valid").is_match(start)
}

/// Where a chain of links ends, whether or not a file is there. `None` if it leads to an open descriptor.
fn behind_links(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        if folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev")) {
            return Ok(None);
        }
        match path.read_link() {
            Ok(next) => path = folder.join(next),
            Err(_) => return Ok(Some(path)),
        }
    }
    Err(io::Error::from_raw_os_error(libc::ELOOP))
}

fn replace(path: &Path, write: impl FnOnce(&mut File) -> io::Result<Result<()>>) -> io::Result<Result<()>> {
    let permissions = path.metadata().map_or(Permissions::from_mode(0o666), |file| file.permissions());
    let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(path.parent().unwrap_or(path))?;
    let outcome = write(file.as_file_mut())?;
    if outcome.is_ok() {
        file.as_file().sync_data()?;
        file.persist(path)?;
    }
    Ok(outcome)
}
