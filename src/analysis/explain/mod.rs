//! What happened, whose fault it is, and what to do now.

mod advice;
mod blame;
mod condition;
mod exclude;
mod frames;
mod groups;
mod hardware;
pub mod known_bugs;
mod processes;
mod reading;
mod replay;
mod suspects;
pub mod switches;
mod symptoms;

pub use advice::{Advice, OwnSetting, without_c2};
pub use blame::Blame;
pub use exclude::{ExcludedFrom, Exclusion, exclusion};
pub use frames::{Printer, ShownFrame, at_work};
pub use groups::{Group, Member, group};
pub use hardware::with_unrelated_crashes;
pub use processes::{Process, Source, by_process, with_symptoms};
pub use replay::{Replay, draws_random_numbers};
pub use suspects::Suspect;
pub use switches::Switch;
pub use symptoms::{Diagnosis, Progress, Symptom};

use super::checks::{self, Verdict};
use super::recording::BreakingStep;
use crate::error::Result;
use crate::model::{
    Compilation, CompilationRef, Compiler, CompilerThread, Crash, Evidence, Frame, Host, ThreadChoice, Variable,
};

pub struct Explanation<'e> {
    pub evidence: &'e Evidence,
    /// `None` if the JVM hasn't crashed, or another thread was asked about.
    pub crash: Option<&'e Crash>,
    pub blame: Option<Blame>,
    /// The compiler thread concerned. Never one that merely ran beside a crash.
    pub thread: Option<&'e CompilerThread>,
    /// What the failure means, in plain words. A guess is worded as one.
    pub reading: Option<String>,
    pub printer: Option<Printer>,
    pub frames: Vec<ShownFrame<'e>>,
    /// What a failed check's condition names.
    pub condition: Vec<Variable>,
    /// The nodes of the first error and of the condition, and then what lies nearest to the failure.
    pub suspects: Vec<Suspect<'e>>,
    /// With the findings nearest to the failure first. `None` where there is no graph.
    pub verdict: Option<Verdict>,
    /// For a crash that may be C2's.
    pub known_bugs: Option<known_bugs::KnownBugs>,
    /// The machine, if its processor is of a kind that is known to fail.
    pub unstable_host: Option<&'e Host>,
    /// A hang, memory or bailouts, the gravest first.
    pub symptoms: Vec<Diagnosis<'e>>,
    pub advice: Advice,
    /// Only a recording can tell, so whoever has one fills it in.
    pub breaking_step: Option<BreakingStep>,
}

impl<'e> Explanation<'e> {
    pub fn compilation(&self) -> Option<&'e Compilation> {
        self.thread?.compilation.as_ref()
    }
}

/// Explains the crash, or else the compilation that `choice` picks.
pub fn explain(evidence: &Evidence, choice: ThreadChoice) -> Result<Explanation<'_>> {
    explain_with(evidence, choice, checks::verify)
}

/// The same, for a caller that may have the verdict already.
pub fn explain_with(
    evidence: &Evidence,
    choice: ThreadChoice,
    verify: impl FnOnce(CompilationRef) -> Verdict,
) -> Result<Explanation<'_>> {
    let crash = evidence.crash.as_ref().filter(|crash| choice.given.is_none() || choice.given == crash.thread);
    let is_compiling = evidence.threads.iter().any(|thread| thread.compilation.is_some());
    let thread = match crash {
        Some(_) => evidence.threads.iter().find(|thread| thread.crashed),
        None if is_compiling || choice.given.is_some() => Some(&evidence.threads[evidence.choose_thread(choice)?]),
        None if evidence.diagnostics.has_symptom() => None,
        // A replay file of C1's has a task and no more.
        None => evidence.threads.iter().find(|thread| thread.id.is_none() && thread.task().is_some()),
    };
    let stack: &[Frame] = match (crash, thread) {
        (Some(crash), _) => &crash.frames,
        (None, thread) => thread.map_or(&[], |thread| &thread.frames),
    };
    let blame = crash.map(|crash| blame::blame(crash, thread));
    let accused = thread.filter(|thread| blame.map_or(thread.compiler == Compiler::C2, Blame::may_be_c2));
    let compilation = accused.and_then(|thread| thread.compilation.as_ref());
    let with_graph = compilation.filter(|compilation| compilation.graph.known().next().is_some());
    let verdict = accused.zip(with_graph);
    let verdict = verdict.map(|(thread, compilation)| verify(CompilationRef { evidence, thread, compilation }));
    let condition = crash.map(|crash| condition::values(crash, compilation)).unwrap_or_default();
    let suspects = compilation.map(|it| suspects::choose(it, stack, verdict.as_ref(), &condition)).unwrap_or_default();
    let printer = crash.and(accused).and_then(|_| frames::printer(stack));
    let may_be_bug = |crash: &&Crash| match blame {
        Some(Blame::C2 | Blame::SomeCompiler) => !crash.failure.is_memory_limit(),
        Some(Blame::Unknown) => crash.frames.first().is_some_and(Frame::is_in_libjvm),
        _ => false,
    };
    let known_bugs =
        crash.filter(may_be_bug).map(|crash| known_bugs::look_up(&evidence.jvm, crash, thread, verdict.as_ref()));
    Ok(Explanation {
        breaking_step: None,
        known_bugs,
        unstable_host: hardware::unstable_processor(evidence),
        symptoms: symptoms::diagnose(evidence),
        evidence,
        crash,
        blame,
        thread,
        reading: crash.and_then(reading::reading),
        frames: frames::that_matter(stack),
        condition,
        suspects,
        verdict,
        advice: advice::advise(&advice::Situation { jvm: &evidence.jvm, crash, blame, thread, stack, printer }),
        printer,
    })
}
