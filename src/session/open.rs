//! Opens a file by its content, or a process by its id.

use std::fs::File;
use std::io::{self, BufReader, Cursor, IsTerminal, Read};
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::Arc;

use super::{JvmMemory, Session};
use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::target::{Compression, Core};

/// Enough to tell every kind of file by. A tar archive's mark comes last.
const START: u64 = 262;
const TAR_MARK: usize = 257;

impl Session {
    /// `-` is standard input.
    pub fn open(path: &Path, search: Search) -> Result<Session> {
        let is_input = path == Path::new("-");
        let file = if is_input { io::stdin().as_fd().try_clone_to_owned().map(File::from) } else { File::open(path) };
        let name = if is_input { Path::new("standard input") } else { path };
        let opened = file.map_err(unreadable).and_then(|file| Self::from_file(file, search));
        opened.map_err(|error| error.about(name.display()))
    }

    fn from_file(file: File, search: Search) -> Result<Session> {
        let length = file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        let start = read_start(&file)?;
        if Core::is_announced_by(&start) && length.is_some() {
            return Ok(Session::Memory(JvmMemory::new(Arc::new(Core::open(file)?), search)));
        }
        let compression = Compression::announced_by(&start);
        let progress = Progress::new(if compression.is_some() { "Unpacking" } else { "Reading" }, length);
        // Somebody may be pasting into the terminal on which it would show.
        let whole: Box<dyn Read> = match file.is_terminal() {
            true => Box::new(Cursor::new(start).chain(file)),
            false => Box::new(progress.watch(Cursor::new(start).chain(file))),
        };
        let Some(compression) = compression else { return Self::from_stream(whole, search) };

        Self::from_stream(compression.decoder(BufReader::with_capacity(1 << 18, whole)).map_err(unreadable)?, search)
    }

    fn from_stream(mut stream: impl Read, search: Search) -> Result<Session> {
        let start = read_start(&mut stream)?;
        let whole = start.as_slice().chain(stream);
        if Core::is_announced_by(&start) {
            return Ok(Session::Memory(JvmMemory::new(Arc::new(Core::from_stream(whole)?), search)));
        }
        if crate::snapshot::is_snapshot(&start) {
            return Self::from_snapshot(crate::snapshot::Snapshot::read(whole)?);
        }
        if let Some(wrapping) = other_wrapping(&start) {
            return Err(
                Error::target(format!("not a core, but {wrapping}")).hint("Unpack it, and name the file inside.")
            );
        }
        Self::from_text(whole, &search)
    }

    #[cfg(target_os = "linux")]
    pub fn attach(pid: u32, search: Search) -> Result<Session> {
        Ok(Session::Memory(JvmMemory::new(Arc::new(crate::target::Process::open(pid)?), search)))
    }

    #[cfg(not(target_os = "linux"))]
    pub fn attach(pid: u32, _search: Search) -> Result<Session> {
        Err(Error::target("--pid works on Linux only").hint(format!(
            "Attach with `lldb -p {pid}`, load the line that `c2scope init lldb` prints, and use the c2- commands."
        )))
    }
}

fn unreadable(cause: io::Error) -> Error {
    Error::target(cause.to_string())
}

fn read_start(stream: impl Read) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    stream.take(START).read_to_end(&mut start).map_err(unreadable)?;
    Ok(start)
}

fn other_wrapping(start: &[u8]) -> Option<&'static str> {
    match start {
        _ if start.get(TAR_MARK..) == Some(b"ustar") => Some("a tar archive"),
        _ if start.starts_with(b"ProblemType: Crash") => Some("a report of apport, for apport-unpack"),
        _ if Compression::announced_by(start).is_some() => Some("a file that was compressed twice"),
        [b'P', b'K', 3, 4, ..] => Some("a zip archive"),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some("a file that bzip2 compressed"),
        [b'7', b'z', 0xbc, 0xaf, ..] => Some("a 7z archive"),
        _ => None,
    }
}
