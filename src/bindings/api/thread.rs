//! A compiler thread, and the crash.

use super::compilation::Compilation;
use super::frame::Frame;
use super::records::Method;
use super::repr;
use super::shared::{SharedCompilation, identified_by_key};
use crate::model::{CompilerThread, Evidence, Failure, ThreadId};
use pyo3::prelude::*;
use std::sync::Arc;

#[pyclass(frozen, eq, hash, module = "c2scope")]
pub struct Thread {
    pub evidence: Arc<Evidence>,
    pub position: usize,
    pub shared: Option<SharedCompilation>,
}

identified_by_key!(Thread);

impl Thread {
    fn key(&self) -> (usize, usize) {
        (Arc::as_ptr(&self.evidence).addr(), self.position)
    }

    fn data(&self) -> &CompilerThread {
        &self.evidence.threads[self.position]
    }
}

#[pymethods]
impl Thread {
    #[getter]
    fn id(&self) -> Option<ThreadId> {
        self.data().id
    }

    #[getter]
    fn compiler(&self) -> String {
        self.data().compiler.to_string()
    }

    #[getter]
    fn crashed(&self) -> bool {
        self.data().crashed
    }

    #[getter]
    fn idle(&self) -> Option<bool> {
        self.data().task.as_ref().ok().map(|task| task.is_none() && self.shared.is_none())
    }

    #[getter]
    fn compile_id(&self) -> Option<u32> {
        self.data().compile_id()
    }

    #[getter]
    pub fn method(&self) -> Option<Method> {
        self.data().task()?.method.clone().ok().map(Method)
    }

    #[getter]
    fn osr_bci(&self) -> Option<i32> {
        self.data().task()?.osr_bci.clone().ok()?
    }

    #[getter]
    fn frames(&self) -> Vec<Frame> {
        Frame::list(&self.data().frames, self.shared.as_ref())
    }

    #[getter]
    fn compilation(&self) -> Option<Compilation> {
        self.shared.clone().map(Compilation)
    }

    fn __repr__(&self) -> String {
        repr("Thread", format_args!("{} {}", self.data().compiler, self.data().label()))
    }
}

#[pyclass(frozen, get_all, module = "c2scope")]
pub struct Crash {
    kind: &'static str,
    message: Option<String>,
    detail: Option<String>,
    file: Option<String>,
    line: Option<u32>,
    fault_address: Option<u64>,
    pc: Option<u64>,
    signal_code: Option<i32>,
    thread_id: Option<ThreadId>,
    frames: Vec<Frame>,
    compilation: Option<Compilation>,
}

impl Crash {
    pub fn new(crash: &crate::model::Crash, shared: Option<&SharedCompilation>) -> Self {
        let unknown = Crash {
            kind: "unknown",
            message: None,
            detail: None,
            file: None,
            line: None,
            fault_address: None,
            pc: crash.pc,
            signal_code: crash.signal_code,
            thread_id: crash.thread,
            frames: Frame::list(&crash.frames, shared),
            compilation: shared.cloned().map(Compilation),
        };
        match crash.failure.clone() {
            Failure::Check { message, detail, file, line } => {
                Crash { kind: "check", message: Some(message), detail, file, line, ..unknown }
            }
            Failure::Signal { name, fault_address } => {
                Crash { kind: "signal", message: Some(name), fault_address, ..unknown }
            }
            Failure::OutOfMemory { detail } => Crash { kind: "out_of_memory", detail, ..unknown },
            Failure::Unknown => unknown,
        }
    }
}

#[pymethods]
impl Crash {
    fn __repr__(&self) -> String {
        repr("Crash", self.message.as_deref().unwrap_or(self.kind))
    }
}
