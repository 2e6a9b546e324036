//! Bytes, registers and libraries of a JVM, wherever they come from.

mod compressed;
mod core_file;
mod file_part;
mod identity;
#[cfg(target_os = "linux")]
mod job_control;
mod memory;
mod os;
#[cfg(target_os = "linux")]
mod process;
mod registers;

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

pub use compressed::Compression;
pub use core_file::{Core, CoreCheckedTarget};
pub use file_part::{CachedPart, FilePart, PartReader};
pub use identity::{BuildId, LoadedImage};
pub use memory::{Memory, Supplier};
pub use os::Os;
#[cfg(target_os = "linux")]
pub use process::Process;
pub use registers::{Arch, Registers};

use crate::error::Result;
use crate::model::{Absence, Caveat, Fact, Origin, ThreadId};

/// A longer list of libraries, or a longer path, comes from damaged memory.
const MAX_MODULES: usize = 10_000;
const MAX_PATH: usize = 4096;

/// A core, a process, or whatever a debugger has open. Nothing here writes to it.
pub trait Target: Send + Sync {
    fn origin(&self) -> Origin;

    fn arch(&self) -> Arch;

    fn os(&self) -> Os {
        Os::Linux
    }

    fn pid(&self) -> Option<u32>;

    /// Takes the signature off a code pointer.
    fn address_mask(&self) -> u64 {
        self.os().address_mask(self.arch())
    }

    /// Fills all of `buffer`, or fails.
    fn read(&self, address: u64, buffer: &mut [u8]) -> Fact<()>;

    /// Whether several threads may read it at once, and all see the same.
    fn can_be_shared(&self) -> bool {
        false
    }

    fn modules(&self) -> Result<Vec<Module>>;

    /// Whether every byte that is read crosses a slow connection.
    fn is_remote(&self) -> bool {
        false
    }

    /// A number that stays the same for as long as the loaded libraries do, if the target can tell.
    fn epoch(&self) -> Option<u64> {
        None
    }

    /// The mapping at `address`, if a core leaves it out because it is still as its file has it.
    fn omitted_mapping(&self, _address: u64) -> Option<Mapping> {
        None
    }

    /// Where the target's own root folder can be seen from here, if it isn't ours.
    fn root(&self) -> Option<PathBuf> {
        None
    }

    /// A way to the very file that `module` was loaded from, even if it has been deleted.
    fn mapped_file(&self, _module: &Module) -> Option<PathBuf> {
        None
    }

    /// The ids that [`Target::registers`] takes, if they may differ from HotSpot's.
    fn threads(&self) -> Vec<ThreadId> {
        Vec::new()
    }

    fn registers(&self, thread: ThreadId) -> Fact<Registers>;

    /// The registers of the thread that HotSpot knows by `thread` and `stack`. A Mach-O core has no such ids, and a
    /// container's are not those that a debugger outside sees.
    fn registers_on(&self, thread: ThreadId, stack: &Range<u64>) -> Fact<Registers> {
        let is_on_stack = |registers: &Registers| registers.sp().is_some_and(|sp| stack.contains(&sp));
        let absence = match self.registers(thread) {
            Ok(registers) if is_on_stack(&registers) => return Ok(registers),
            Ok(_) => Absence::invalid(format!("the stack pointer of thread {thread} is outside its stack")),
            Err(absence) => absence,
        };
        let mut found = self.threads().into_iter().filter_map(|id| self.registers(id).ok()).filter(is_on_stack);
        found.next().filter(|_| found.next().is_none()).ok_or(absence)
    }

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
    fn caveats(&self) -> Vec<Caveat> {
        Vec::new()
    }
}

/// A loaded library or program.
#[derive(Clone, Debug)]
pub struct Module {
    /// As the target names it, perhaps on another machine.
    pub path: PathBuf,
    /// From its header to past its code and constants.
    pub range: Range<u64>,
    /// If the target knows it without the header.
    pub build_id: Option<BuildId>,
}

impl Module {
    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn is_libjvm(&self) -> bool {
        matches!(self.file_name().as_str(), "libjvm.so" | "libjvm.dylib")
    }

    /// Joins the file mappings of a process into modules.
    pub fn from_mappings(mappings: impl IntoIterator<Item = Mapping>) -> Vec<Module> {
        let (mut modules, mut mappings) = (Vec::<Module>::new(), Vec::from_iter(mappings));
        mappings.sort_by_key(|mapping| mapping.range.start);
        for Mapping { range, file_offset, path } in mappings {
            match modules.last_mut() {
                Some(last) if file_offset != 0 && last.path == path => last.range.end = range.end,
                _ if file_offset == 0 => modules.push(Module { path, range, build_id: None }),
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
    pub path: PathBuf,
}

#[derive(Clone, Copy, Debug)]
pub struct Selection {
    pub thread: ThreadId,
    /// The stack pointer of the selected frame.
    pub sp: u64,
}

/// A path as a target gives it, less the kernel's remark on a file that has been deleted or replaced.
pub fn path_of(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes.strip_suffix(b" (deleted)").unwrap_or(bytes)).into()
}

/// The little-endian words that `bytes` consists of.
pub fn words(bytes: &[u8]) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator {
    bytes.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word))
}
