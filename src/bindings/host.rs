//! gdb or lldb, through the `Host` protocol of `c2scope/_host.py`.

use std::sync::{Arc, OnceLock};

use pyo3::call::PyCallArgs;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use super::host_target::HostTarget;
use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::session::{Breakpoint, BreakpointStates, Debugger, Evaluated, Token};
use crate::target::Target;

/// Serves one question.
#[derive(Clone)]
pub struct Host {
    object: Arc<Py<PyAny>>,
    /// Ctrl-C, or a lost connection. What was read after it only looks like unreadable memory.
    failure: Arc<OnceLock<PyErr>>,
}

impl Host {
    pub fn new(object: Py<PyAny>) -> Self {
        Host { object: Arc::new(object), failure: Arc::default() }
    }

    /// Fails if the answer that was just worked out must not be shown.
    pub fn check(&self) -> PyResult<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(Python::attach(|py| cause.clone_ref(py))))
    }

    /// Whether the user has pressed Ctrl-C, or the connection is lost.
    pub fn is_interrupted(&self) -> bool {
        self.call::<Py<PyAny>>("check_interrupt", ()).is_err() && self.failure.get().is_some()
    }

    /// The adapters raise exceptions whose text is meant for the user.
    pub fn call<T>(&self, method: &str, arguments: impl for<'py> PyCallArgs<'py>) -> Result<T>
    where
        T: for<'py> FromPyObjectOwned<'py>,
    {
        Python::attach(|py| {
            let value = self.check().and_then(|()| self.object.bind(py).call_method1(method, arguments));
            value.and_then(|value| value.extract::<T>().map_err(Into::into)).map_err(|cause| {
                let error = Error::target(cause.value(py).to_string());
                if method == "read" || !cause.is_instance_of::<PyException>(py) {
                    let _ = self.failure.set(cause);
                }
                error
            })
        })
    }
}

impl Debugger for Host {
    fn target(&self) -> Result<Option<Arc<dyn Target>>> {
        HostTarget::of(self)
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

    fn is_at_event(&self) -> Result<bool> {
        self.call("is_at_event", ())
    }

    fn set_breakpoint(&self, token: Token, breakpoint: Breakpoint, listed: bool) -> Result<i64> {
        match breakpoint {
            Breakpoint::Function(name) => self.call("set_breakpoint", (token, name, 0, listed)),
            Breakpoint::Code(address) => self.call("set_breakpoint", (token, address, 0, listed)),
            Breakpoint::Write { address, size } => self.call("set_breakpoint", (token, address, size, listed)),
        }
    }

    fn clear_breakpoint(&self, token: Token) -> Result<()> {
        self.call::<Py<PyAny>>("clear_breakpoint", (token,)).map(drop)
    }

    fn breakpoint_states(&self) -> Result<BreakpointStates> {
        self.call("breakpoint_states", ())
            .map(|(enabled, users_watchpoints)| BreakpointStates { enabled, users_watchpoints })
    }

    fn pass_signals(&self, names: &[&str]) -> Result<Option<String>> {
        let names: Vec<String> = names.iter().map(|&name| name.to_owned()).collect();
        self.call("pass_signals", (names,))
    }
}
