//! Files that a command writes: whole or not at all, and never over the evidence.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use object::{elf, macho};

use crate::error::{Error, Result};

/// A path that may be written to.
pub struct OutputFile<'p>(&'p Path);

impl<'p> OutputFile<'p> {
    /// `input` is the command's TARGET, if that is a file.
    pub fn new(path: &'p Path, input: Option<&Path>) -> Result<Self> {
        let input = input.map(|input| if input == "-" { Path::new("/dev/stdin") } else { input });
        let identity = |path: &Path| {
            Some(fs::metadata(path).ok().filter(|file| file.is_file())?).map(|file| (file.dev(), file.ino()))
        };
        let refusal = match identity(path) {
            None => return Ok(OutputFile(path)),
            own if own == input.and_then(identity) => "is this command's own input",
            // Inside a debugger the input's name is not known.
            Some(_) if is_binary(path) => "is a core, a program or a library",
            Some(_) => return Ok(OutputFile(path)),
        };
        Err(Error::usage(format!("{} {refusal}, and is left as it is", path.display()))
            .hint("Name another file with -o."))
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        replace(self.0, bytes).map_err(|cause| {
            let cause = io::Error::from(cause.kind()); // without the temporary file's name
            Error::file(self.0, format_args!("can't be written: {cause}"))
        })
    }
}

fn is_binary(path: &Path) -> bool {
    let mut magic = [0; 4];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut magic));
    read.is_ok() && [elf::ELFMAG, macho::MH_MAGIC_64.to_le_bytes()].contains(&magic)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A pipe or a device is written to, not replaced.
    if existing.as_ref().is_some_and(|file| !file.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let permissions = existing.map_or(Permissions::from_mode(0o666), |file| file.permissions());
    let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(path.parent().unwrap_or(&path))?;
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file.persist(path).map(drop)?)
}
