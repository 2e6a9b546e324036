//! A debugger's view of a core, less what the debugger makes up.
//!
//! gdb and lldb fill what a core lacks from whichever file has the right name, and do so for writable pages too.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use super::Core;
use crate::error::Result;
use crate::model::{Absence, Fact, Origin, ThreadId};
use crate::target::{Arch, Mapping, Module, Os, Registers, Selection, Target};

pub struct CoreCheckedTarget {
    debugger: Arc<dyn Target>,
    core: Core,
}

impl CoreCheckedTarget {
    /// Where the file has gone or been replaced since the debugger opened it, the debugger is taken at its word.
    pub fn wrap(debugger: Arc<dyn Target>, path: &Path) -> Arc<dyn Target> {
        let core = File::open(path).ok().and_then(|file| Core::open(file).ok());
        match core.filter(|core| core.pid().zip(debugger.pid()).is_none_or(|(ours, theirs)| ours == theirs)) {
            Some(core) => Arc::new(CoreCheckedTarget { debugger, core }),
            None => debugger,
        }
    }
}

impl Target for CoreCheckedTarget {
    fn origin(&self) -> Origin {
        Origin::Core
    }

    fn arch(&self) -> Arch {
        self.core.arch()
    }

    fn os(&self) -> Os {
        self.core.os()
    }

    fn pid(&self) -> Option<u32> {
        self.core.pid()
    }

    fn address_mask(&self) -> u64 {
        self.core.address_mask()
    }

    fn read(&self, address: u64, buffer: &mut [u8]) -> Fact<()> {
        if !self.core.holds(address..address.saturating_add(buffer.len() as u64)) {
            return Err(Absence::Unreadable(address));
        }
        self.debugger.read(address, buffer)
    }

    /// A debugger lists only the libraries that it has found, and under their local names.
    fn modules(&self) -> Result<Vec<Module>> {
        self.core.modules()
    }

    fn epoch(&self) -> Option<u64> {
        self.debugger.epoch()
    }

    fn omitted_mapping(&self, address: u64) -> Option<Mapping> {
        self.core.omitted_mapping(address)
    }

    fn threads(&self) -> Vec<ThreadId> {
        self.debugger.threads()
    }

    fn registers(&self, thread: ThreadId) -> Fact<Registers> {
        self.debugger.registers(thread).map(|registers| registers.unsigned(self.address_mask()))
    }

    fn selection(&self) -> Option<Selection> {
        self.debugger.selection()
    }

    fn caveats(&self) -> Vec<String> {
        self.core.caveats()
    }
}
