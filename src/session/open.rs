//! Opens a file by its content, or a process by its id.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::Session;
use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::target::ElfCore;

impl Session {
    pub fn open(path: &Path, search: Search) -> Result<Session> {
        let about_file = |error: Error| Error { message: format!("{}: {}", path.display(), error.message), ..error };
        let file = File::open(path).map_err(|cause| Error::file(path, cause))?;
        let mut magic = Vec::new();
        (&file).take(16).read_to_end(&mut magic).map_err(|cause| Error::file(path, cause))?;
        if magic.starts_with(&object::elf::ELFMAG) {
            return Ok(Session::Memory { target: Arc::new(ElfCore::open(file).map_err(about_file)?), search });
        }
        if crate::snapshot::is_snapshot(&magic) {
            let evidence = crate::snapshot::decode(magic.chain(file)).map_err(about_file)?;
            return Ok(Session::Stored(Arc::new(evidence)));
        }
        Err(Error::file(path, "not a core"))
    }

    #[cfg(target_os = "linux")]
    pub fn attach(pid: u32, search: Search) -> Result<Session> {
        Ok(Session::Memory { target: Arc::new(crate::target::Process::open(pid)?), search })
    }

    #[cfg(not(target_os = "linux"))]
    pub fn attach(pid: u32, _search: Search) -> Result<Session> {
        Err(Error::target("--pid works on Linux only").hint(format!(
            "Attach with `lldb -p {pid}`, load the line that `c2scope init lldb` prints, and use the c2- commands."
        )))
    }
}
