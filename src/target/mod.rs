//! Bytes, registers and libraries of a JVM, wherever they come from.

mod elf_core;
mod identity;
mod memory;
#[cfg(target_os = "linux")]
mod process;
mod registers;

use std::ops::Range;
use std::path::PathBuf;

pub use elf_core::ElfCore;
pub use identity::{BuildId, LoadedImage};
pub use memory::Memory;
#[cfg(target_os = "linux")]
pub use process::Process;
pub use registers::{Arch, Registers};

use crate::error::Result;
use crate::model::{Fact, Origin, ThreadId};

/// A core, a process, or whatever a debugger has open. Nothing here writes to it.
pub trait Target: Send + Sync {
    fn origin(&self) -> Origin;

    fn arch(&self) -> Arch;

    fn pid(&self) -> Option<u32>;

    /// Fills all of `buffer`, or fails.
    fn read(&self, address: u64, buffer: &mut [u8]) -> Fact<()>;

    fn modules(&self) -> Result<Vec<Module>>;

    fn registers(&self, thread: ThreadId) -> Fact<Registers>;

    /// The thread and frame that a debugger has selected.
    fn selection(&self) -> Option<Selection> {
        None
    }

    /// Whether its threads run while it is read, unless they are paused.
    fn is_running(&self) -> bool {
        false
    }

    /// Keeps a running thread still until [`Target::resume`].
    fn pause(&self, _thread: ThreadId) -> Result<()> {
        Ok(())
    }

    fn resume(&self) {}

    /// The processor time that a thread of a running target has had.
    fn cpu_time(&self, _thread: ThreadId) -> Option<std::time::Duration> {
        None
    }

    /// What limits every answer from this target.
    fn caveats(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A loaded library or program.
#[derive(Clone, Debug)]
pub struct Module {
    /// As the target names it, perhaps on another machine.
    pub path: PathBuf,
    /// From its header to the end of its last mapping.
    pub range: Range<u64>,
}

impl Module {
    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn is_libjvm(&self) -> bool {
        matches!(self.file_name().as_str(), "libjvm.so" | "libjvm.dylib")
    }

    /// Joins the file mappings of a process, in address order, into modules.
    pub fn from_mappings(mappings: impl IntoIterator<Item = Mapping>) -> Vec<Module> {
        let mut modules: Vec<Module> = Vec::new();
        for Mapping { range, file_offset, path } in mappings {
            let path = PathBuf::from(path.strip_suffix(" (deleted)").unwrap_or(&path));
            match modules.last_mut() {
                Some(last) if file_offset != 0 && last.path == path => last.range.end = range.end,
                _ if file_offset == 0 => modules.push(Module { path, range }),
                _ => {}
            }
        }
        modules
    }
}

/// A part of a file, mapped into the target.
#[derive(Clone, Debug)]
pub struct Mapping {
    pub range: Range<u64>,
    pub file_offset: u64,
    pub path: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Selection {
    pub thread: ThreadId,
    /// The stack pointer of the selected frame.
    pub sp: u64,
}

/// The little-endian words that `bytes` consists of.
pub fn words(bytes: &[u8]) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator {
    bytes.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word))
}
