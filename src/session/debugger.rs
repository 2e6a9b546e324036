//! What gdb and lldb lend to a command, beside the target itself.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use super::{JvmMemory, Session};
use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::hotspot::compiler_threads;
use crate::model::ThreadId;
use crate::target::{Selection, Target};

/// The target's epoch, and the debugger's id. Cores of two containers may well have the same process id.
type SelectedThread = (Option<u64>, ThreadId);

static THREAD_IDS: LazyLock<Mutex<HashMap<SelectedThread, ThreadId>>> = LazyLock::new(Mutex::default);

pub trait Debugger {
    /// `None` while it has no process and no core.
    fn target(&self) -> Result<Option<Arc<dyn Target>>>;

    /// The debugger's own settings for finding files.
    fn search(&self) -> Result<Search>;

    /// An expression in the selected frame. Calls no function of the target.
    fn evaluate(&self, expression: &str) -> Result<Evaluated>;

    /// Whether a breakpoint's condition or callback is asking, so that only the selected thread counts.
    fn is_at_event(&self) -> Result<bool>;

    /// Returns the debugger's number for it. The user sees it among the breakpoints if it is `listed`.
    fn set_breakpoint(&self, token: Token, breakpoint: Breakpoint, listed: bool) -> Result<i64>;

    fn clear_breakpoint(&self, token: Token) -> Result<()>;

    fn breakpoint_states(&self) -> Result<BreakpointStates>;

    /// Makes the debugger hand these signals to the target without a stop or a word. Returns what is left for the
    /// user to do, if anything.
    fn pass_signals(&self, names: &[&str]) -> Result<Option<String>>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Evaluated {
    Number(u64),
    /// A pointer's value or an object's address, with the declared class.
    Object {
        address: u64,
        class: String,
    },
    OptimisedOut,
}

/// Our name for a breakpoint, which the debugger reports with every hit.
pub type Token = u64;

/// A breakpoint or a hardware watchpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Breakpoint {
    /// By name, so that it can wait for libjvm to be loaded. The debugger may put it past the prologue.
    Function(&'static str),
    Code(u64),
    Write {
        address: u64,
        size: u8,
    },
}

pub struct BreakpointStates {
    /// A breakpoint that the user has deleted is missing.
    pub enabled: HashMap<Token, bool>,
    pub users_watchpoints: usize,
}

impl Session {
    /// `search` is what the user gave, and takes precedence over the debugger's settings.
    pub fn in_debugger(debugger: &dyn Debugger, mut search: Search) -> Result<Session> {
        let target = debugger.target()?.ok_or_else(|| Error::target("the debugger has no process and no core open"))?;
        let settings = debugger.search()?;
        search.debug_dirs.extend(settings.debug_dirs);
        search.suggestions.extend(settings.suggestions);
        search.sysroot = search.sysroot.or(settings.sysroot);
        search.offline = settings.offline;
        Ok(Session::Memory(JvmMemory::new(target, search)))
    }

    /// The debugger's selected thread, by HotSpot's id. On macOS and from outside a container the two differ.
    pub fn selected_thread(&self) -> Option<ThreadId> {
        let Session::Memory(JvmMemory { target, .. }) = self else { return None };
        let Selection { thread, sp } = target.selection()?;
        let (key, known) = ((target.epoch(), thread), || THREAD_IDS.lock());
        if let Some(&id) = known().get(&key) {
            return Some(id);
        }
        let vm = self.vm().ok()?;
        let mut threads = compiler_threads(&vm).ok()?.into_iter();
        let owner = threads.find(|each| each.stack_range().is_ok_and(|stack| stack.contains(&sp)));
        Some(*known().entry(key).or_insert(owner.and_then(|owner| owner.id().ok()).unwrap_or(thread)))
    }
}
