//! What a text tells beside a crash: thread dumps, memory statistics, bailouts, the machine.

use super::{Compiler, Fact, Method, Task};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagnostics {
    pub host: Option<Host>,
    /// The compiler threads of the last thread dump.
    pub activity: Vec<ThreadActivity>,
    /// Of several reports, the one in which the compilers hold most.
    pub native_memory: Option<NativeMemory>,
    pub oom_kill: Option<OomKill>,
    /// The few that needed most, the largest first.
    pub compilation_memory: Vec<CompilationMemory>,
    pub bailouts: Vec<Bailout>,
    pub bad_graph: Option<BadGraph>,
    /// The indices of the last few nodes that the VM printed before it failed.
    pub last_printed: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Host {
    /// `Intel(R) Core(TM) i9-13900K`
    pub processor: String,
    pub cores: u32,
    /// `63G`
    pub memory: String,
    pub microcode: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ThreadActivity {
    /// `C2 CompilerThread0`
    pub name: String,
    pub compiler: Compiler,
    /// `Ok(None)` when the thread is idle. JDK 8's dumps don't tell.
    pub task: Fact<Option<Task>>,
    /// How many dumps in a row, up to the last, show this task.
    pub dumps_with_task: u32,
    /// The processor time between the first of those and the last.
    pub cpu_ms_on_task: Option<u64>,
    /// Since the thread began.
    pub cpu_ms: Option<u64>,
    /// The dump before those showed it doing something else.
    pub has_moved_on: bool,
}

/// From Native Memory Tracking, in committed bytes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NativeMemory {
    pub total: Option<u64>,
    pub compiler: Option<u64>,
    /// The most that the compilers' arenas have held at once.
    pub compiler_peak: Option<u64>,
    /// Of the other categories.
    pub largest: Option<MemoryCategory>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MemoryCategory {
    pub name: String,
    pub bytes: u64,
}

/// Linux has ended a JVM for want of memory.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OomKill {
    pub resident_bytes: Option<u64>,
    /// The compiler whose thread asked for the memory that wasn't there.
    pub asked_by: Option<Compiler>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CompilationMemory {
    pub compiler: Compiler,
    pub method: Method,
    pub bytes: u64,
    pub hit_limit: bool,
}

/// A compilation that was given up.
#[derive(Clone, Debug, PartialEq)]
pub struct Bailout {
    pub compiler: Compiler,
    pub method: Method,
    /// In the VM's words.
    pub reason: String,
    pub kind: BailoutKind,
    pub count: u32,
}

/// The one that needs attention most comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BailoutKind {
    CodeCacheFull,
    /// C2 has found its own graph broken.
    Fault,
    NodeLimit,
    MemoryLimit,
    /// The compiler doesn't take such bytecode, or for another reason.
    Other,
    /// Something changed meanwhile, and the method will be compiled again.
    Outdated,
}

/// The VM's own finding that a node has no legal place, by node index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BadGraph {
    pub node: u32,
    pub early: u32,
    /// Of the node's uses.
    pub lca: u32,
}

impl ThreadActivity {
    /// Adds what earlier dumps showed of the same thread.
    pub fn follow(&mut self, before: &ThreadActivity) {
        if !matches!(self.task, Ok(Some(_))) || before.task != self.task {
            self.has_moved_on |= self.dumps_with_task == 1 && before.task.is_ok();
            return;
        }
        self.dumps_with_task = self.dumps_with_task.saturating_add(before.dumps_with_task);
        let between = before.cpu_ms.zip(self.cpu_ms).map(|(earlier, later)| earlier.abs_diff(later));
        let whole = between.map(|ms| ms.saturating_add(before.cpu_ms_on_task.unwrap_or(0)));
        self.cpu_ms_on_task = whole.max(self.cpu_ms_on_task).max(before.cpu_ms_on_task);
        self.cpu_ms = self.cpu_ms.or(before.cpu_ms);
    }
}

impl Diagnostics {
    /// Whether they tell of something other than a crash that a user may ask about.
    pub fn has_symptom(&self) -> bool {
        let of_memory = self.native_memory.is_some() || self.oom_kill.is_some() || !self.compilation_memory.is_empty();
        of_memory || !self.activity.is_empty() || !self.bailouts.is_empty()
    }

    /// Takes over the parts that it lacks, from another text about the same process.
    pub fn fill_from(&mut self, other: Diagnostics) {
        fn fill<T>(own: &mut Vec<T>, other: Vec<T>) {
            if own.is_empty() {
                *own = other;
            }
        }
        self.host = self.host.take().or(other.host);
        self.native_memory = self.native_memory.take().or(other.native_memory);
        self.oom_kill = self.oom_kill.take().or(other.oom_kill);
        self.bad_graph = self.bad_graph.or(other.bad_graph);
        fill(&mut self.activity, other.activity);
        fill(&mut self.compilation_memory, other.compilation_memory);
        self.bailouts.extend(other.bailouts);
        self.bailouts.sort_by_key(|bailout| bailout.kind);
        fill(&mut self.last_printed, other.last_printed);
    }
}
