//! The way back to the JVM's memory, for the few questions that the model can't answer.

use std::path::PathBuf;

use once_cell::sync::OnceCell;
use pyo3::prelude::*;

use crate::bindings::host::Host;
use crate::c2::Scope;
use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::live::{FieldValue, fields_at};
use crate::model::NodeRef;
use crate::render::json;
use crate::session::{Focus, Reference, Session};

/// More is a mistake in the arguments.
const MAX_BYTES: usize = 1 << 30;

pub enum Memory {
    /// Opened again when it is first needed, so that a script can keep a thousand targets.
    File {
        path: PathBuf,
        step: Option<u32>,
        search: Search,
        opened: OnceCell<Box<Session>>,
    },
    Process {
        pid: u32,
        search: Search,
    },
    Debugger(Py<PyAny>),
}

impl Memory {
    pub fn open<T>(&self, work: impl FnOnce(&Session) -> Result<T>) -> PyResult<T> {
        Ok(match self {
            Memory::File { path, step, search, .. } => work(&Session::open(path, search.clone())?.at_step(*step)?),
            Memory::Process { pid, search } => work(&Session::attach(*pid, search.clone())?),
            Memory::Debugger(host) => {
                let host = Host::new(Python::attach(|py| host.clone_ref(py)));
                let answer = Session::in_debugger(&host, Search::default()).and_then(|session| work(&session));
                host.check()?;
                answer
            }
        }?)
    }

    fn reopen<T>(&self, work: impl FnOnce(&Session) -> Result<T>) -> PyResult<T> {
        let Memory::File { path, search, opened, .. } = self else { return self.open(work) };
        Ok(work(opened.get_or_try_init(|| Session::open(path, search.clone()).map(Box::new))?)?)
    }

    pub fn bytes(&self, address: u64, size: usize) -> PyResult<Vec<u8>> {
        if size > MAX_BYTES {
            return Err(Error::usage(format!("at most {MAX_BYTES} bytes can be read at once")).into());
        }
        self.reopen(|session| session.vm()?.memory.bytes(address, size).map_err(|why| why.blocks("that memory")))
    }

    /// As JSON.
    pub fn history(&self, focus: &Focus, node: NodeRef) -> PyResult<String> {
        self.reopen(|session| {
            let recording = session.require_recording()?;
            let step = focus.compilation().step.as_ref().map_or(recording.step_count(), |step| step.number);
            let events = recording
                .at_step(step)?
                .history(node.address.map_or(Reference::Index(node.idx), Reference::Address))?;
            Ok(json::to_line(&events.iter().map(json::EventView::from).collect::<Vec<_>>()))
        })
    }

    pub fn fields(&self, focus: &Focus, node: NodeRef) -> PyResult<Vec<FieldValue>> {
        self.reopen(|session| {
            let vm = session.vm()?;
            // Another compilation puts its nodes at the same addresses.
            let now = session.focus(focus.thread().id, Scope::Summary).ok();
            if now.is_none_or(|now| now.thread().compile_id() != focus.thread().compile_id()) {
                return Err(Error::unavailable(format!("the compilation of {node} has ended")));
            }
            Ok(fields_at(&vm, node)?.1)
        })
    }
}
