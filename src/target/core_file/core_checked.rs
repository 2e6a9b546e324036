//! A debugger's view of a core, less what the debugger makes up.
//!
//! gdb and lldb fill what a core lacks from whichever file has the right name, and do so for writable pages too.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use super::Core;
use crate::error::Result;
use crate::model::{Absence, Caveat, Fact, Origin, ThreadId};
use crate::target::{Arch, Mapping, Module, Os, Registers, Selection, Target};

pub struct CoreCheckedTarget {
    debugger: Arc<dyn Target>,
    core: Core,
}

impl CoreCheckedTarget {
    /// `paths` are the files that may be the debugger's core. Where it has gone or been replaced since, and for a
    /// process, the debugger is taken at its word.
    pub fn wrap(debugger: Arc<dyn Target>, paths: &[PathBuf]) -> Arc<dyn Target> {
        let cores = paths.iter().filter_map(|path| Core::open(File::open(path).ok()?).ok());
        let mut cores: Vec<Core> =
            cores.filter(|core| core.pid().zip(debugger.pid()).is_none_or(|(ours, theirs)| ours == theirs)).collect();
        if cores.len() > 1 {
            // Two cores of one process differ in where its threads stand.
            let sp = |target: &dyn Target, thread| target.registers(thread).ok().map(|registers| registers.sp());
            cores.retain(|core| debugger.threads().into_iter().all(|id| sp(core, id) == sp(debugger.as_ref(), id)));
        }
        match cores.pop() {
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

    fn caveats(&self) -> Vec<Caveat> {
        self.core.caveats()
    }
}
