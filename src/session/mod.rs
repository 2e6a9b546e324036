//! An open target of any kind, as the commands and the Python API see it.

mod debugger;
mod memory;
mod open;
mod recording;
mod reference;
mod text;

use std::rc::Rc;
use std::sync::Arc;

pub use debugger::{Breakpoint, BreakpointStates, Debugger, Evaluated, Token};
pub use memory::JvmMemory;
pub use recording::Recording;
pub use reference::{Directory, Reference};

use crate::c2::{Request, Scope, Threads, read_evidence};
use crate::error::{Error, Result};
use crate::hotspot::Vm;
use crate::model::{Caveat, Compilation, CompilationRef, CompilerThread, Evidence, Graph, ThreadChoice, ThreadId};
use crate::render::json::SharedCompilation;
use crate::report::Report;

pub enum Session {
    /// Read afresh for every question, because a live target may have run.
    Memory(JvmMemory),
    /// A snapshot or a text report.
    Stored(Arc<Evidence>),
    Recording(Recording),
    /// A text with more than one crash.
    Several(Vec<Report>),
}

/// The evidence, and the compilation in it that a question is about.
#[derive(Clone)]
pub struct Focus {
    pub evidence: Arc<Evidence>,
    pub position: usize,
}

impl Session {
    pub fn evidence(&self, request: Request) -> Result<Arc<Evidence>> {
        match self {
            Session::Memory(_) => Ok(Arc::new(read_evidence(&self.vm()?, request)?)),
            Session::Stored(evidence) => Ok(evidence.clone()),
            Session::Recording(recording) => recording.evidence(),
            Session::Several(reports) => text::choose(reports, request.threads),
        }
    }

    /// The given thread's compilation, or else the one that the target suggests.
    pub fn focus(&self, thread: Option<ThreadId>, scope: Scope) -> Result<Focus> {
        let choice = self.thread_choice(thread);
        let evidence = self.evidence(Request { scope, threads: Threads::Chosen(choice) })?;
        Ok(Focus { position: evidence.choose_thread(choice)?, evidence })
    }

    /// All that can be read, to be saved. With a thread given, only it and one that crashed are kept.
    pub fn whole(&self, thread: Option<ThreadId>) -> Result<Evidence> {
        let threads = match self {
            Session::Several(_) => Threads::Chosen(self.thread_choice(thread)),
            _ => Threads::All,
        };
        let mut evidence = Arc::unwrap_or_clone(self.evidence(Request { scope: Scope::Diagnosis, threads })?);
        if let (Some(id), Threads::All) = (thread, threads) {
            evidence.choose_thread(ThreadChoice { given: thread, selected: None })?;
            evidence.threads.retain(|each| each.id == thread || each.crashed);
            evidence
                .caveats
                .push(Caveat::Remark(format!("saved with --thread {id}, so other compiler threads are left out")));
        }
        Ok(evidence)
    }

    pub fn thread_choice(&self, given: Option<ThreadId>) -> ThreadChoice {
        ThreadChoice { given, selected: self.selected_thread() }
    }

    pub fn missing_dwarf(&self) -> Option<&'static Error> {
        let Session::Memory(jvm) = self else { return None };
        jvm.missing_dwarf()
    }

    /// The JVM's memory, for the few questions that the model can't answer.
    pub fn vm(&self) -> Result<Vm<'_>> {
        match self {
            Session::Memory(jvm) => jvm.vm(),
            Session::Stored(_) | Session::Recording(_) | Session::Several(_) => {
                Err(Error::unavailable("this needs the JVM's memory, which only a core or a process has"))
            }
        }
    }
}

impl AsRef<Compilation> for Focus {
    fn as_ref(&self) -> &Compilation {
        self.compilation()
    }
}

impl Focus {
    /// For a view that outlives the borrow.
    pub fn shared(&self) -> SharedCompilation {
        Rc::new(self.clone())
    }

    pub fn thread(&self) -> &CompilerThread {
        &self.evidence.threads[self.position]
    }

    pub fn compilation(&self) -> &Compilation {
        self.thread().compilation.as_ref().expect("only a compiling thread is chosen")
    }

    pub fn subject(&self) -> CompilationRef<'_> {
        CompilationRef { evidence: &self.evidence, thread: self.thread(), compilation: self.compilation() }
    }

    pub fn graph(&self) -> &Graph {
        &self.compilation().graph
    }

    /// Fails if no node is known.
    pub fn require_graph(&self) -> Result<&Graph> {
        match &self.graph().root {
            Err(why) if self.graph().nodes.is_empty() => Err(why.blocks("the graph").hints(&self.evidence.caveats)),
            _ => Ok(self.graph()),
        }
    }
}
