//! An open target of any kind, as the commands and the Python API see it.

mod debugger;
mod open;
mod reference;
mod text;

use std::sync::Arc;

pub use debugger::{Debugger, Evaluated, Token, Trap, TrapStates};
pub use reference::Reference;

use crate::analysis::diff::Side;
use crate::c2::{Request, Scope, Threads, read_evidence};
use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::hotspot::{Libraries, Vm};
use crate::model::{Compilation, CompilerThread, Evidence, Graph, ThreadChoice, ThreadId};
use crate::report::Report;
use crate::target::{Memory, Target};

pub enum Session {
    /// Read afresh for every question, because a live target may have run.
    Memory { target: Arc<dyn Target>, search: Search },
    /// A snapshot or a text report.
    Stored(Arc<Evidence>),
    /// A text with more than one crash.
    Several(Vec<Report>),
}

/// The evidence, and the compilation in it that a question is about.
pub struct Focus {
    pub evidence: Arc<Evidence>,
    pub position: usize,
}

impl Session {
    pub fn evidence(&self, request: Request) -> Result<Arc<Evidence>> {
        match self {
            Session::Memory { .. } => Ok(Arc::new(read_evidence(&self.vm()?, request)?)),
            Session::Stored(evidence) => Ok(evidence.clone()),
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
    pub fn whole(self, thread: Option<ThreadId>) -> Result<Evidence> {
        let threads = match self {
            Session::Several(_) => Threads::Chosen(self.thread_choice(thread)),
            _ => Threads::All,
        };
        let shared = self.evidence(Request { scope: Scope::Diagnosis, threads })?;
        drop(self); // or else stored evidence would have to be copied
        let mut evidence = Arc::unwrap_or_clone(shared);
        if let (Some(id), Threads::All) = (thread, threads) {
            evidence.choose_thread(ThreadChoice { given: thread, selected: None })?;
            evidence.threads.retain(|each| each.id == thread || each.crashed);
            evidence.caveats.push(format!("saved with --thread {id}, so other compiler threads are left out"));
        }
        Ok(evidence)
    }

    pub fn thread_choice(&self, given: Option<ThreadId>) -> ThreadChoice {
        ThreadChoice { given, selected: self.selected_thread() }
    }

    /// Where DWARF was looked for, if the answers have to do without it.
    pub fn missing_dwarf(&self) -> Option<&'static Error> {
        let Session::Memory { target, search } = self else { return None };
        Libraries::find(&Memory::new(target.as_ref()), search).ok()?.build.missing_dwarf.as_ref()
    }

    /// The JVM's memory, for the few questions that the model can't answer.
    pub fn vm(&self) -> Result<Vm<'_>> {
        match self {
            Session::Memory { target, search } => Vm::open(target.as_ref(), search),
            Session::Stored(_) | Session::Several(_) => {
                Err(Error::unavailable("this needs the JVM's memory, which only a core or a process has"))
            }
        }
    }
}

impl Focus {
    pub fn thread(&self) -> &CompilerThread {
        &self.evidence.threads[self.position]
    }

    pub fn compilation(&self) -> &Compilation {
        self.thread().compilation.as_ref().expect("only a compiling thread is chosen")
    }

    pub fn side(&self) -> Side<'_> {
        Side { evidence: &self.evidence, thread: self.thread(), compilation: self.compilation() }
    }

    pub fn graph(&self) -> &Graph {
        &self.compilation().graph
    }
}
