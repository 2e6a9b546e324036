//! The stored form of what a text tells beside a crash.

use super::{Compiler, Fact, Method, Task};
use crate::model;
use crate::snapshot::stored::{Keys, Loaded, Positions, Stored, stored_enums, stored_structs};

stored_structs! {
    #[derive(Default)]
    Diagnostics {} optional {
        host: Option<Host>,
        activity: Vec<ThreadActivity>,
        native_memory: Option<NativeMemory>,
        oom_kill: Option<OomKill>,
        compilation_memory: Vec<CompilationMemory>,
        bailouts: Vec<Bailout>,
        bad_graph: Option<BadGraph>,
        last_printed: Vec<u32>,
    };
    Host { processor: String, cores: u32, memory: String, microcode: Option<u32> };
    ThreadActivity {
        name: String,
        compiler: Compiler,
        task: Fact<Option<Task>>,
        dumps_with_task: u32,
        cpu_ms_on_task: Option<u64>,
        cpu_ms: Option<u64>,
        has_moved_on: bool,
    };
    NativeMemory { total: Option<u64>, compiler: Option<u64>, compiler_peak: Option<u64>, largest: Option<MemoryCategory> };
    MemoryCategory { name: String, bytes: u64 };
    OomKill { resident_bytes: Option<u64>, asked_by: Option<Compiler> };
    CompilationMemory { compiler: Compiler, method: Method, bytes: u64, hit_limit: bool };
    Bailout { compiler: Compiler, method: Method, reason: String, kind: BailoutKind, count: u32 };
    BadGraph { node: u32, early: u32, lca: u32 };
}

stored_enums! {
    BailoutKind { CodeCacheFull, Fault, NodeLimit, MemoryLimit, Other, Outdated };
}
