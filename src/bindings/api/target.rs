//! The ways in, and what belongs to the whole JVM.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::compilation::Compilation;
use super::memory::Memory;
use super::records::Jvm;
use super::repr;
use super::results::Explanation;
use super::shared::SharedCompilation;
use super::step::Step;
use super::thread::{Crash, Thread};
use crate::c2::{Request, Scope, Threads};
use crate::commands::{save_snapshot, steps_to_save};
use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::model::{Evidence, Origin, ThreadChoice, ThreadId};
use crate::session::Recording;
use crate::snapshot::Privacy;

#[derive(FromPyObject)]
pub enum Folders {
    One(PathBuf),
    Several(Vec<PathBuf>),
}

type File = Option<PathBuf>;

fn search(debug_dir: Option<Folders>, debug_file: File, sysroot: File, libjvm: File) -> Search {
    let debug_dirs = match debug_dir {
        Some(Folders::One(folder)) => vec![folder],
        Some(Folders::Several(folders)) => folders,
        None => Vec::new(),
    };
    Search { debug_dirs, debug_file, sysroot, libjvm, ..Search::default() }
}

#[pyfunction]
#[pyo3(signature = (path, *, step=None, debug_dir=None, debug_file=None, sysroot=None, libjvm=None))]
pub fn open(
    py: Python,
    path: PathBuf,
    step: Option<u32>,
    debug_dir: Option<Folders>,
    debug_file: File,
    sysroot: File,
    libjvm: File,
) -> PyResult<Target> {
    let search = search(debug_dir, debug_file, sysroot, libjvm);
    // The working folder may change before the file is opened again.
    let path = if path == Path::new("-") { path } else { std::path::absolute(&path).unwrap_or(path) };
    py.detach(|| Target::new(Memory::File { path, step, search, opened: Default::default() }))
}

#[pyfunction]
#[pyo3(signature = (pid, *, debug_dir=None, debug_file=None, sysroot=None, libjvm=None))]
pub fn attach(
    py: Python,
    pid: u32,
    debug_dir: Option<Folders>,
    debug_file: File,
    sysroot: File,
    libjvm: File,
) -> PyResult<Target> {
    py.detach(|| Target::new(Memory::Process { pid, search: search(debug_dir, debug_file, sysroot, libjvm) }))
}

#[pyfunction]
#[pyo3(signature = (frame=None))]
pub fn current(py: Python, frame: Option<Py<PyAny>>) -> PyResult<Target> {
    let host = py.import("c2scope._debugger")?.call_method1("current_host", (frame,));
    let host = host.map_err(|cause| Error::usage(format!("current(): {}", cause.value(py))))?;
    Target::new(Memory::Debugger(host.unbind()))
}

#[pyclass(frozen, module = "c2scope")]
#[derive(Clone)]
pub struct Target {
    evidence: Arc<Evidence>,
    /// By thread.
    compilations: Vec<Option<SharedCompilation>>,
    selected: Option<ThreadId>,
    memory: Arc<Memory>,
    recording: Option<Recording>,
}

impl Target {
    fn new(memory: Memory) -> PyResult<Self> {
        let request = Request { scope: Scope::Diagnosis, threads: Threads::All };
        let (evidence, choice, recording) = memory.open(|session| {
            Ok((session.evidence(request)?, session.thread_choice(None), session.recording().cloned()))
        })?;
        let (memory, threads) = (Arc::new(memory), evidence.threads.iter().enumerate());
        let compilations = threads.map(|(at, thread)| {
            thread.compilation.as_ref().map(|_| SharedCompilation::new(&evidence, &memory, at, None))
        });
        Ok(Target { compilations: compilations.collect(), selected: choice.selected, evidence, memory, recording })
    }

    /// What `save` must not replace.
    fn file(&self) -> Option<&Path> {
        if let Memory::File { path, .. } = &*self.memory { Some(path) } else { None }
    }

    fn choice(&self, given: Option<ThreadId>) -> ThreadChoice {
        ThreadChoice { given, selected: self.selected }
    }
}

#[pymethods]
impl Target {
    #[getter]
    fn origin(&self) -> &'static str {
        match self.evidence.origin {
            Origin::Core => "core",
            Origin::Process => "process",
            Origin::Report => "report",
        }
    }

    #[getter]
    fn jvm(&self) -> Jvm {
        (&self.evidence.jvm).into()
    }

    #[getter]
    fn caveats(&self) -> Vec<String> {
        self.evidence.caveat_texts()
    }

    #[getter]
    fn crash(&self) -> Option<Crash> {
        let crashed = self.evidence.threads.iter().position(|thread| thread.crashed);
        Some(Crash::new(self.evidence.crash.as_ref()?, crashed.and_then(|at| self.compilations[at].as_ref())))
    }

    #[getter]
    fn threads(&self) -> Vec<Thread> {
        let thread = |(position, shared): (usize, &Option<SharedCompilation>)| Thread {
            evidence: self.evidence.clone(),
            position,
            shared: shared.clone(),
        };
        self.compilations.iter().enumerate().map(thread).collect()
    }

    #[getter]
    fn compilations(&self) -> Vec<Compilation> {
        self.compilations.iter().flatten().cloned().map(Compilation).collect()
    }

    #[pyo3(signature = (thread=None))]
    fn compilation(&self, thread: Option<ThreadId>) -> Result<Compilation> {
        let shared = self.compilations[self.evidence.choose_thread(self.choice(thread))?].clone();
        Ok(Compilation(shared.expect("only a compiling thread is chosen")))
    }

    fn steps(&self, py: Python) -> Result<Vec<Step>> {
        let recording = self.recording.as_ref().ok_or_else(|| Error::unavailable("only a recording has steps"))?;
        py.detach(|| Step::all(recording, &self.memory))
    }

    fn read(&self, address: u64, size: usize) -> PyResult<Vec<u8>> {
        self.memory.bytes(address, size)
    }

    #[pyo3(signature = (thread=None))]
    fn explain(&self, py: Python, thread: Option<ThreadId>) -> Result<Explanation> {
        py.detach(|| {
            let broken = self.recording.as_ref().map(Recording::breaking_step).transpose()?.flatten();
            Explanation::new(&self.evidence, &self.compilations, broken, self.choice(thread))
        })
    }

    #[pyo3(signature = (path, *, anonymize=false, keep_constants=false))]
    fn save(&self, py: Python, path: PathBuf, anonymize: bool, keep_constants: bool) -> Result<()> {
        py.detach(|| {
            save_snapshot(
                || Ok(steps_to_save(self.recording.as_ref(), || Ok(Evidence::clone(&self.evidence)))),
                &path,
                self.file(),
                Privacy { anonymize, keep_constants },
            )
            .map(drop)
        })
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, _exception: &Bound<PyTuple>) {}

    fn __repr__(&self) -> String {
        repr("Target", format_args!("{} of {}", self.origin(), self.evidence.jvm))
    }
}
