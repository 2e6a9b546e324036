//! What is wrong with a JVM that hasn't crashed: a compilation that doesn't end, memory, or a bailout.

use super::exclude::{ExcludedFrom, Exclusion, exclusion};
use crate::model::{
    Bailout, CompilationMemory, Compiler, Diagnostics, Evidence, Method, NativeMemory, OomKill, ThreadActivity,
};

/// Less than this between two dumps is no more than a large method takes.
const STUCK_CPU_MS: u64 = 1000;
/// Healthy compilers need some tens of megabytes.
const MUCH_MEMORY: u64 = 200 << 20;
const MAX_BAILOUTS: usize = 3;

#[derive(Clone, Copy)]
pub enum Symptom<'e> {
    Activity(&'e ThreadActivity, Progress),
    Killed(&'e OomKill),
    /// Whether the compilers hold much of it.
    NativeMemory(&'e NativeMemory, Option<bool>),
    /// The compilation that needed most, and whether that is much.
    CompilationMemory(&'e CompilationMemory, bool),
    Bailout(&'e Bailout),
}

/// The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    Stuck,
    /// In the same task, but for a short or an unknown processor time.
    MayBeStuck,
    /// In the same task, without using the processor.
    Waiting,
    /// In a task, in the only dump.
    Busy,
    MovingOn,
    Idle,
    Unknown,
}

pub struct Diagnosis<'e> {
    pub symptom: Symptom<'e>,
    /// For the method that is to blame, if one is.
    pub exclusion: Option<Exclusion>,
}

impl<'e> Symptom<'e> {
    pub fn method(self) -> Option<&'e Method> {
        match self {
            Symptom::Activity(thread, _) => thread.task.as_ref().ok()?.as_ref()?.method.as_ref().ok(),
            Symptom::CompilationMemory(compilation, _) => Some(&compilation.method),
            Symptom::Bailout(bailout) => Some(&bailout.method),
            Symptom::Killed(_) | Symptom::NativeMemory(..) => None,
        }
    }

    /// The compiler that should be kept from the method.
    fn troubled_compiler(self) -> Option<Compiler> {
        match self {
            Symptom::Activity(thread, Progress::Stuck | Progress::MayBeStuck) => Some(thread.compiler),
            Symptom::CompilationMemory(compilation, true) => Some(compilation.compiler),
            _ => None,
        }
    }
}

/// Beside a crash only memory counts, and only if it has run out.
pub fn diagnose(evidence: &Evidence) -> Vec<Diagnosis<'_>> {
    let diagnostics = &evidence.diagnostics;
    let symptoms: Vec<Symptom> = match &evidence.crash {
        Some(crash) if crash.failure.is_out_of_memory() => memory(diagnostics).collect(),
        Some(_) => Vec::new(),
        None => {
            let bailouts = diagnostics.bailouts.iter().take(MAX_BAILOUTS).map(Symptom::Bailout);
            memory(diagnostics).chain(activity(&diagnostics.activity)).chain(bailouts).collect()
        }
    };
    let exclude = |symptom: Symptom| {
        let is_c2 = symptom.troubled_compiler()? == Compiler::C2;
        let from = if is_c2 { ExcludedFrom::C2 } else { ExcludedFrom::AllCompilers };
        exclusion(symptom.method()?, false, from, &evidence.jvm)
    };
    symptoms.into_iter().map(|symptom| Diagnosis { symptom, exclusion: exclude(symptom) }).collect()
}

fn memory(diagnostics: &Diagnostics) -> impl Iterator<Item = Symptom<'_>> {
    let native = diagnostics.native_memory.as_ref().map(|report| {
        let is_much = |bytes: u64| bytes >= MUCH_MEMORY || report.total.is_some_and(|total| bytes > total / 3);
        Symptom::NativeMemory(report, report.compiler.max(report.compiler_peak).map(is_much))
    });
    let largest =
        diagnostics.compilation_memory.first().map(|it| Symptom::CompilationMemory(it, it.bytes >= MUCH_MEMORY));
    [diagnostics.oom_kill.as_ref().map(Symptom::Killed), native, largest].into_iter().flatten()
}

fn progress(thread: &ThreadActivity) -> Progress {
    match (&thread.task, thread.cpu_ms_on_task) {
        (Err(_), _) => Progress::Unknown,
        (Ok(None), _) => Progress::Idle,
        _ if thread.has_moved_on => Progress::MovingOn,
        _ if thread.dumps_with_task == 1 => Progress::Busy,
        (_, Some(STUCK_CPU_MS..)) => Progress::Stuck,
        (_, Some(0)) => Progress::Waiting,
        _ => Progress::MayBeStuck,
    }
}

/// The threads that are worst off. C1's count only if they stay in one task.
fn activity(threads: &[ThreadActivity]) -> Vec<Symptom<'_>> {
    let has_c2 = threads.iter().any(|thread| thread.compiler == Compiler::C2);
    let all = threads.iter().map(|thread| (thread, progress(thread)));
    let telling =
        all.filter(|(thread, progress)| thread.compiler == Compiler::C2 || *progress < Progress::Busy || !has_c2);
    let worst = telling.clone().map(|(_, progress)| progress).min();
    let shown = if worst <= Some(Progress::Busy) { usize::MAX } else { 1 };
    let worst_off = telling.filter(|(_, progress)| Some(*progress) == worst).take(shown);
    worst_off.map(|(thread, progress)| Symptom::Activity(thread, progress)).collect()
}
