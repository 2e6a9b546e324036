//! gdb or lldb, through the `Host` protocol of `c2scope/_host.py`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, MutexGuard};
use pyo3::call::PyCallArgs;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::model::{Absence, Fact, Origin, ThreadId};
use crate::session::{Debugger, Evaluated, Token, Trap, TrapStates};
use crate::target::{Arch, Mapping, Module, Os, Registers, Selection, Target, Vetted, path_of};

/// Serves one question.
#[derive(Clone)]
pub struct Host {
    object: Arc<Py<PyAny>>,
    /// Ctrl-C, or a lost connection. What was read after it only looks like unreadable memory.
    breakdown: Arc<OnceLock<PyErr>>,
}

impl Host {
    pub fn new(object: Py<PyAny>) -> Self {
        Host { object: Arc::new(object), breakdown: Arc::default() }
    }

    /// Fails if the answer that was just worked out must not be shown.
    pub fn check(&self) -> PyResult<()> {
        self.breakdown.get().map_or(Ok(()), |cause| Err(Python::attach(|py| cause.clone_ref(py))))
    }

    /// The adapters raise exceptions whose text is meant for the user.
    fn call<T>(&self, method: &str, arguments: impl for<'py> PyCallArgs<'py>) -> Result<T>
    where
        T: for<'py> FromPyObjectOwned<'py>,
    {
        Python::attach(|py| {
            let value = self.check().and_then(|()| self.object.bind(py).call_method1(method, arguments));
            value.and_then(|value| value.extract::<T>().map_err(Into::into)).map_err(|cause| {
                let error = Error::target(cause.value(py).to_string());
                if method == "read" || !cause.is_instance_of::<PyException>(py) {
                    let _ = self.breakdown.set(cause);
                }
                error
            })
        })
    }
}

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

struct HostTarget {
    host: Host,
    arch: Arch,
    os: Os,
    is_core: bool,
    is_remote: bool,
    epoch: u64,
    pid: Option<u32>,
}

impl Debugger for Host {
    fn target(&self) -> Result<Option<Arc<dyn Target>>> {
        let description: Option<(String, Option<PathBuf>, u32, i64, bool)> = self.call("describe", ())?;
        let Some((architecture, core, pid, epoch, is_remote)) = description else { return Ok(None) };
        let os = if architecture.contains("apple") { Os::MacOs } else { Os::Linux };
        let arch = match architecture {
            name if name.contains("x86-64") || name.contains("x86_64") => Arch::X86_64,
            name if name.contains("aarch64") || name.contains("arm64") => Arch::AArch64,
            name => return Err(Error::target(format!("the target is {name}, and neither x86-64 nor AArch64"))),
        };
        let (is_core, pid, epoch) = (core.is_some(), Some(pid).filter(|&pid| pid != 0), epoch as u64);
        let target: Arc<dyn Target> =
            Arc::new(HostTarget { host: self.clone(), arch, os, is_core, is_remote, pid, epoch });
        Ok(Some(core.into_iter().fold(target, |target, path| Vetted::wrap(target, &path))))
    }

    fn search(&self) -> Result<Search> {
        let (debug_dirs, sysroot, suggestions, offline) = self.call("file_settings", ())?;
        Ok(Search { debug_dirs, sysroot, suggestions, offline, ..Search::default() })
    }

    fn evaluate(&self, expression: &str) -> Result<Evaluated> {
        Ok(match self.call("evaluate", (expression.to_owned(),))? {
            Some((address, Some(class))) => Evaluated::Object { address, class },
            Some((number, None)) => Evaluated::Number(number),
            None => Evaluated::OptimisedOut,
        })
    }

    fn is_at_event(&self) -> bool {
        self.call("is_at_event", ()).unwrap_or(false)
    }

    fn set_trap(&self, token: Token, trap: Trap, listed: bool) -> Result<i64> {
        match trap {
            Trap::Function(name) => self.call("set_trap", (token, name, 0, listed)),
            Trap::Code(address) => self.call("set_trap", (token, address, 0, listed)),
            Trap::Write { address, size } => self.call("set_trap", (token, address, size, listed)),
        }
    }

    fn clear_trap(&self, token: Token) -> Result<()> {
        self.call::<Py<PyAny>>("clear_trap", (token,)).map(drop)
    }

    fn trap_states(&self) -> Result<TrapStates> {
        self.call("trap_states", ()).map(|(enabled, users_watchpoints)| TrapStates { enabled, users_watchpoints })
    }

    fn pass_signals(&self, names: &[&str]) -> Result<()> {
        let names: Vec<String> = names.iter().map(|&name| name.to_owned()).collect();
        self.call::<Py<PyAny>>("pass_signals", (names,)).map(drop)
    }
}

impl HostTarget {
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
