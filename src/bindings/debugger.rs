//! gdb or lldb, through the `Host` protocol of `c2scope/_host.py`.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::commands::{self, Console};
use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::model::{Absence, Fact, Origin, ThreadId};
use crate::session::{Debugger, Reference};
use crate::target::{Arch, Mapping, Module, Registers, Selection, Target};

pub struct Host(pub Py<PyAny>);

impl Host {
    /// The adapters raise exceptions whose text is meant for the user.
    fn call<T>(&self, method: &str, arguments: impl for<'py> PyCallArgs<'py>) -> Result<T>
    where
        T: for<'py> FromPyObjectOwned<'py>,
    {
        Python::attach(|py| {
            let result = self
                .0
                .bind(py)
                .call_method1(method, arguments)
                .and_then(|value| value.extract::<T>().map_err(Into::into));
            result.map_err(|cause| Error::target(cause.value(py).to_string()))
        })
    }

    fn share(&self) -> Host {
        Host(Python::attach(|py| self.0.clone_ref(py)))
    }
}

struct HostTarget {
    host: Host,
    arch: Arch,
    is_core: bool,
    pid: Option<u32>,
}

impl Debugger for Host {
    fn target(&self) -> Result<Arc<dyn Target>> {
        let (architecture, is_core, pid): (String, bool, u32) = self.call("describe", ())?;
        let arch = match architecture {
            name if name.contains("x86-64") || name.contains("x86_64") => Arch::X86_64,
            name if name.contains("aarch64") || name.contains("arm64") => Arch::AArch64,
            name => return Err(Error::target(format!("the target is {name}, and neither x86-64 nor AArch64"))),
        };
        Ok(Arc::new(HostTarget { host: self.share(), arch, is_core, pid: Some(pid).filter(|&pid| pid != 0) }))
    }

    fn search(&self) -> Result<Search> {
        let (debug_dirs, sysroot, suggestions) = self.call("file_settings", ())?;
        Ok(Search { debug_dirs, sysroot, suggestions, ..Search::default() })
    }

    fn evaluate(&self, expression: &str) -> Result<Reference> {
        let failed = |cause: Error| Error::usage(format!("`{expression}`: {}", cause.message));
        let value: u64 = self.call("evaluate", (expression.to_owned(),)).map_err(failed)?;
        // No 64-bit JVM keeps C2's arenas in the first four gigabytes.
        Ok(u32::try_from(value).map_or(Reference::Address(value), Reference::Index))
    }
}

impl Target for HostTarget {
    fn origin(&self) -> Origin {
        if self.is_core { Origin::Core } else { Origin::Process }
    }

    fn arch(&self) -> Arch {
        self.arch
    }

    fn pid(&self) -> Option<u32> {
        self.pid
    }

    fn read(&self, address: u64, buffer: &mut [u8]) -> Fact<()> {
        let bytes: Option<Py<PyBytes>> = self.host.call("read", (address, buffer.len())).ok().flatten();
        Python::attach(|py| {
            let bytes = bytes.as_ref().map(|bytes| bytes.as_bytes(py)).filter(|bytes| bytes.len() == buffer.len());
            bytes.map(|bytes| buffer.copy_from_slice(bytes)).ok_or(Absence::Unreadable(address))
        })
    }

    fn modules(&self) -> Result<Vec<Module>> {
        let mappings: Vec<(u64, u64, u64, String)> = self.host.call("mappings", ())?;
        Ok(Module::from_mappings(mappings.into_iter().map(|(start, end, file_offset, path)| Mapping {
            range: start..end,
            file_offset,
            path: crate::target::path_of(path.as_bytes()),
        })))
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

/// Collects what a command prints, so that the adapter can hand it to the debugger outside our stack.
#[derive(Default)]
struct Transcript {
    answer: String,
    aside: String,
    colour: bool,
}

impl Console for Transcript {
    fn print(&mut self, text: &str) -> io::Result<()> {
        self.answer.push_str(text);
        Ok(())
    }

    fn print_aside(&mut self, text: &str) {
        self.aside.push_str(text);
    }

    fn has_colour(&self) -> bool {
        self.colour
    }

    fn package_folder(&self) -> PathBuf {
        super::package_folder()
    }
}

/// Runs `c2-NAME LINE`, and returns its status, its answer, and its warnings or error.
#[pyfunction]
pub fn run_in_debugger(host: Py<PyAny>, name: &str, line: &str, colour: bool) -> (u8, String, String) {
    let mut transcript = Transcript { colour, ..Transcript::default() };
    let status = commands::run_in_debugger(name, line, &Host(host), &mut transcript);
    (status as u8, transcript.answer, transcript.aside)
}

/// Each command's name, help and options.
#[pyfunction]
pub fn debugger_commands() -> Vec<(&'static str, String, Vec<String>)> {
    commands::debugger_commands().into_iter().map(|command| (command.name, command.help, command.options)).collect()
}
