//! The JVM, its threads and its crash.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Address, FactView, FrameView, Int64, MethodView};
use crate::model::{Compilation, CompilerThread, Crash, Evidence, Failure, Jvm, Task, ThreadId};

/// Which compilation an answer is about.
#[derive(Serialize, JsonSchema)]
pub struct AboutView {
    pub jvm: JvmView,
    pub thread: ThreadView,
    /// In a recording, the step whose graph it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<super::StepView>,
    /// What limits the answer, such as a truncated core or inferred layouts.
    pub caveats: Vec<String>,
}

impl AboutView {
    pub fn new(evidence: &Evidence, thread: &CompilerThread) -> Self {
        let step = thread.compilation.as_ref().and_then(|it| it.step.as_ref()).map(Into::into);
        AboutView { jvm: (&evidence.jvm).into(), thread: thread.into(), step, caveats: evidence.caveat_texts() }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ThreadsView {
    pub jvm: JvmView,
    pub threads: Vec<ThreadView>,
    pub caveats: Vec<String>,
}

impl From<&Evidence> for ThreadsView {
    fn from(evidence: &Evidence) -> Self {
        let threads = evidence.threads.iter().map(ThreadView::from).collect();
        ThreadsView { jvm: (&evidence.jvm).into(), threads, caveats: evidence.caveat_texts() }
    }
}

/// Null where the target doesn't say.
#[derive(Serialize, JsonSchema)]
pub struct JvmView {
    pub release: Option<String>,
    /// product, fastdebug or slowdebug
    pub debug_level: Option<String>,
    pub platform: Option<String>,
    pub pid: Option<u32>,
    /// The compiler's numeric and Boolean flags that differ from their defaults.
    pub flags: BTreeMap<String, String>,
}

impl From<&Jvm> for JvmView {
    fn from(jvm: &Jvm) -> Self {
        JvmView {
            release: jvm.release.clone(),
            debug_level: jvm.debug_level.clone(),
            platform: jvm.platform.clone(),
            pid: jvm.pid,
            flags: jvm.flags.iter().map(|flag| (flag.name.clone(), flag.value.clone())).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ThreadView {
    pub id: Option<ThreadId>,
    /// C1, C2 or other
    pub compiler: String,
    pub crashed: bool,
    /// Null when the thread is idle.
    pub task: FactView<Option<TaskView>>,
    /// C2's state, from the moment that its `Compile` exists.
    pub compilation: Option<CompilationSummary>,
}

impl From<&CompilerThread> for ThreadView {
    fn from(thread: &CompilerThread) -> Self {
        ThreadView {
            id: thread.id,
            compiler: thread.compiler.to_string(),
            crashed: thread.crashed,
            task: FactView::of(&thread.task, |task| task.as_ref().map(TaskView::from)),
            compilation: thread.compilation.as_ref().map(CompilationSummary::from),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct TaskView {
    pub compile_id: FactView<u32>,
    pub method: FactView<MethodView>,
    /// Null for a standard compilation.
    pub osr_bci: FactView<Option<i32>>,
}

impl From<&Task> for TaskView {
    fn from(task: &Task) -> Self {
        TaskView {
            compile_id: (&task.compile_id).into(),
            method: FactView::of(&task.method, MethodView::from),
            osr_bci: (&task.osr_bci).into(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct CompilationSummary {
    /// As on a command line: parse, loop-opts, matching…
    pub phase: FactView<&'static str>,
    /// The round of loop optimisation, counted from 1.
    pub round: Option<u32>,
    /// Why C2 gave up, if it has.
    pub bailout: Option<String>,
    pub live_nodes: FactView<u32>,
    /// The next index to be handed out.
    pub unique: FactView<u32>,
    pub arena_bytes: FactView<Int64>,
    pub stress_seed: FactView<u32>,
}

impl From<&Compilation> for CompilationSummary {
    fn from(compilation: &Compilation) -> Self {
        CompilationSummary {
            phase: FactView::of(&compilation.phase, |phase| phase.name()),
            round: compilation.round,
            bailout: compilation.bailout.clone(),
            live_nodes: (&compilation.live_nodes).into(),
            unique: (&compilation.unique).into(),
            arena_bytes: FactView::of(&compilation.arena_bytes, |&bytes| bytes.into()),
            stress_seed: (&compilation.stress_seed).into(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct CrashView {
    pub failure: FailureView,
    pub thread: Option<ThreadId>,
    /// Of the instruction that raised the signal.
    pub pc: Option<super::Address>,
    /// The signal's `si_code`.
    pub signal_code: Option<i32>,
    /// Innermost first, without the error handler's.
    pub frames: Vec<FrameView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum FailureView {
    /// An assert, a guarantee or a `fatal`.
    Check {
        message: String,
        detail: Option<String>,
        file: Option<String>,
        line: Option<u32>,
    },
    Signal {
        name: String,
        fault_address: Option<Address>,
    },
    OutOfMemory {
        detail: Option<String>,
    },
    Unknown,
}

impl From<&Failure> for FailureView {
    fn from(failure: &Failure) -> Self {
        match failure.clone() {
            Failure::Check { message, detail, file, line } => FailureView::Check { message, detail, file, line },
            Failure::Signal { name, fault_address } => {
                FailureView::Signal { name, fault_address: fault_address.map(Address::from) }
            }
            Failure::OutOfMemory { detail } => FailureView::OutOfMemory { detail },
            Failure::Unknown => FailureView::Unknown,
        }
    }
}

impl CrashView {
    pub fn new(evidence: &Evidence, crash: &Crash) -> Self {
        let compilation = evidence.crashed_compilation();
        let frames = crash.frames.iter().map(|frame| FrameView::new(frame, compilation)).collect();
        let (pc, signal_code) = (crash.pc.map(Into::into), crash.signal_code);
        CrashView { failure: (&crash.failure).into(), thread: crash.thread, pc, signal_code, frames }
    }
}
