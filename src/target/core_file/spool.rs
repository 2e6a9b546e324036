//! A core that arrives as a stream. It is kept in a sparse file that has no name, so that nobody else can open it and
//! it is gone with c2scope, however that ends.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use indicatif::DecimalBytes;

use super::{Core, CoreBytes, MAX_TABLE, damaged};
use crate::error::{Error, Result};

const BLOCK: usize = 64 << 10;
const MAX_LENGTH: u64 = 4 << 40;
/// Holds the headers of nearly every core.
const FIRST_PART: u64 = 4 << 20;
/// What may follow the last part that the headers list: gcore's section table, or padding.
const MAX_TAIL: u64 = 64 << 20;

struct Spool<R> {
    stream: R,
    folder: PathBuf,
    copy: CoreBytes,
    has_ended: bool,
}

impl Core {
    /// A stream that breaks off gives a truncated core.
    pub fn from_stream(stream: impl Read) -> Result<Core> {
        // /tmp is often held in memory.
        let configured = std::env::var_os("TMPDIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folders = configured.map_or_else(|| vec!["/var/tmp".into(), "/tmp".into()], |folder| vec![folder]);
        let made = folders.iter().find_map(|folder| Some((tempfile::tempfile_in(folder).ok()?, folder.clone())));
        let (file, folder) = made.ok_or_else(|| no_room(&folders[0], "it takes no new file"))?;
        let mut spool = Spool { stream, folder, copy: CoreBytes { file, length: 0 }, has_ended: false };
        spool.fill_to(FIRST_PART)?;
        let headers = spool.copy.contents().or_else(|_| spool.fill_to(MAX_TABLE).and_then(|()| spool.copy.contents()));
        let length = headers?.whole_length;
        if length > MAX_LENGTH {
            let (length, limit) = (DecimalBytes(length), DecimalBytes(MAX_LENGTH));
            return Err(Error::target(format!("the core would unpack to {length}, and the limit is {limit}")));
        }
        // Only its end says whether a compressed stream was intact.
        spool.fill_to(length + MAX_TAIL)?;
        if !spool.has_ended {
            return Err(damaged(format!("it goes on long after the {} that its headers list", DecimalBytes(length))));
        }
        Core::open(spool.copy.file)
    }
}

fn no_room(folder: &std::path::Path, cause: impl std::fmt::Display) -> Error {
    Error::target(format!("the core can't be unpacked in {}: {cause}", folder.display()))
        .hint("Set TMPDIR to a folder with room for it.")
}

impl<R: Read> Spool<R> {
    fn fill_to(&mut self, length: u64) -> Result<()> {
        let (mut block, zeros) = (vec![0; BLOCK], vec![0; BLOCK]);
        let file: &File = &self.copy.file;
        while self.copy.length < length && !self.has_ended {
            let count = match self.stream.read(&mut block) {
                Ok(count) => count,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => 0,
                Err(cause) => return Err(damaged(format!("it can't be unpacked ({cause})"))),
            };
            if block[..count] != zeros[..count] {
                file.write_all_at(&block[..count], self.copy.length).map_err(|cause| no_room(&self.folder, cause))?;
            }
            self.copy.length += count as u64;
            self.has_ended = count == 0;
        }
        file.set_len(self.copy.length).map_err(|cause| no_room(&self.folder, cause))
    }
}
