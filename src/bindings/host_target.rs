//! The memory, registers and libraries that a debugger lends.

use super::host::Host;
use crate::error::{Error, Result};
use crate::model::{Absence, Fact, Origin, ThreadId};
use crate::target::{Arch, CoreCheckedTarget, Mapping, Module, Os, Registers, Selection, Target, path_of};
use parking_lot::{Mutex, MutexGuard};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

/// What has been read inside the libraries other than libjvm: only their headers and unwind tables, which are constant.
struct UnwindTables {
    epoch: u64,
    libraries: Vec<Range<u64>>,
    /// By address and length.
    blocks: BTreeMap<(u64, usize), Vec<u8>>,
}

static UNWIND_TABLES: Mutex<UnwindTables> = Mutex::new(UnwindTables::none(0));

impl UnwindTables {
    const fn none(epoch: u64) -> Self {
        UnwindTables { epoch, libraries: Vec::new(), blocks: BTreeMap::new() }
    }
}

/// What `Host.describe` returns.
type Description = (String, Option<Vec<PathBuf>>, u32, i64, bool);

pub struct HostTarget {
    host: Host,
    arch: Arch,
    os: Os,
    is_core: bool,
    is_remote: bool,
    epoch: u64,
    pid: Option<u32>,
}

impl HostTarget {
    /// `None` while the debugger has no process and no core.
    pub fn of(host: &Host) -> Result<Option<Arc<dyn Target>>> {
        let description: Option<Description> = host.call("describe", ())?;
        let Some((architecture, cores, pid, epoch, is_remote)) = description else { return Ok(None) };
        let os = if architecture.contains("apple") { Os::MacOs } else { Os::Linux };
        let arch = match architecture {
            name if name.contains("x86-64") || name.contains("x86_64") => Arch::X86_64,
            name if name.contains("aarch64") || name.contains("arm64") => Arch::AArch64,
            name => return Err(Error::target(format!("the target is {name}, and neither x86-64 nor AArch64"))),
        };
        let (is_core, pid, epoch) = (cores.is_some(), Some(pid).filter(|&pid| pid != 0), epoch as u64);
        let target: Arc<dyn Target> =
            Arc::new(HostTarget { host: host.clone(), arch, os, is_core, is_remote, pid, epoch });
        Ok(Some(CoreCheckedTarget::wrap(target, &cores.unwrap_or_default())))
    }

    fn unwind_tables(&self) -> MutexGuard<'static, UnwindTables> {
        let mut tables = UNWIND_TABLES.lock();
        if tables.epoch != self.epoch {
            *tables = UnwindTables::none(self.epoch);
        }
        tables
    }

    fn read_afresh(&self, address: u64, buffer: &mut [u8]) -> Fact<()> {
        let bytes: Option<Py<PyBytes>> = self.host.call("read", (address, buffer.len())).ok().flatten();
        Python::attach(|py| {
            let bytes = bytes.as_ref().map(|bytes| bytes.as_bytes(py)).filter(|bytes| bytes.len() == buffer.len());
            bytes.map(|bytes| buffer.copy_from_slice(bytes)).ok_or(Absence::Unreadable(address))
        })
    }
}

impl Target for HostTarget {
    fn origin(&self) -> Origin {
        if self.is_core { Origin::Core } else { Origin::Process }
    }

    fn arch(&self) -> Arch {
        self.arch
    }

    fn os(&self) -> Os {
        self.os
    }

    fn is_remote(&self) -> bool {
        self.is_remote
    }

    fn epoch(&self) -> Option<u64> {
        Some(self.epoch)
    }

    fn threads(&self) -> Vec<ThreadId> {
        self.host.call("threads", ()).unwrap_or_default()
    }

    fn pid(&self) -> Option<u32> {
        self.pid
    }

    fn read(&self, address: u64, buffer: &mut [u8]) -> Fact<()> {
        let key = (address, buffer.len());
        if let Some(bytes) = self.unwind_tables().blocks.get(&key) {
            buffer.copy_from_slice(bytes);
            return Ok(());
        }
        self.read_afresh(address, buffer)?;
        let mut tables = self.unwind_tables();
        let end = address.saturating_add(buffer.len() as u64);
        if tables.libraries.iter().any(|range| range.start <= address && end <= range.end) {
            tables.blocks.insert(key, buffer.to_vec());
        }
        Ok(())
    }

    fn modules(&self) -> Result<Vec<Module>> {
        let mappings: Vec<(u64, u64, u64, String)> = self.host.call("mappings", ())?;
        let modules = Module::from_mappings(mappings.into_iter().map(|(start, end, file_offset, path)| Mapping {
            range: start..end,
            file_offset,
            path: path_of(path.as_bytes()),
        }));
        let others = modules.iter().filter(|module| !module.is_libjvm() && !self.is_core);
        self.unwind_tables().libraries = others.map(|module| module.range.clone()).collect();
        Ok(modules)
    }

    fn registers(&self, thread: ThreadId) -> Fact<Registers> {
        let values = self.host.call("registers", (thread, self.arch.register_names()));
        let (pc, values): (u64, Vec<Option<u64>>) = values.map_err(|cause| Absence::invalid(cause.message))?;
        let mut registers = Registers::new(self.arch, pc);
        (0..).zip(values).for_each(|(number, value)| registers.set(number, value));
        Ok(registers)
    }

    fn selection(&self) -> Option<Selection> {
        self.host.call("selection", ()).ok().map(|(thread, sp)| Selection { thread, sp })
    }
}
