//! Hangs, memory and bailouts: the verdict on each, and the next command.

use indicatif::HumanBytes;

use super::advice::{NextStep, exclusion_text, quoted_words};
use super::counted;
use crate::analysis::explain::{Diagnosis, Progress, Symptom, without_c2};
use crate::model::{Bailout, BailoutKind, Compiler, Jvm, NativeMemory, ThreadActivity};

/// The first JDK with `MemStat` and `MemLimit`.
const MEMORY_COMMANDS: u32 = 22;

/// Stable, for scripts: the kind, and the verdict.
pub fn names(symptom: Symptom) -> (&'static str, &'static str) {
    match symptom {
        Symptom::Activity(_, progress) => (
            "activity",
            match progress {
                Progress::Stuck => "stuck",
                Progress::MayBeStuck => "may-be-stuck",
                Progress::Waiting => "waiting",
                Progress::Busy => "busy",
                Progress::MovingOn => "moving-on",
                Progress::Idle => "idle",
                Progress::Unknown => "unknown",
            },
        ),
        Symptom::Killed(_) => ("memory", "killed"),
        Symptom::NativeMemory(_, None) => ("memory", "unknown"),
        Symptom::NativeMemory(_, Some(is_much)) => ("memory", if is_much { "compiler" } else { "not-compiler" }),
        Symptom::CompilationMemory(it, _) if it.hit_limit => ("compilation-memory", "over-limit"),
        Symptom::CompilationMemory(_, is_much) => ("compilation-memory", if is_much { "large" } else { "ordinary" }),
        Symptom::Bailout(bailout) => (
            "bailout",
            match bailout.kind {
                BailoutKind::CodeCacheFull => "code-cache-full",
                BailoutKind::Fault => "fault",
                BailoutKind::NodeLimit => "node-limit",
                BailoutKind::MemoryLimit => "memory-limit",
                BailoutKind::Other => "other",
                BailoutKind::Outdated => "outdated",
            },
        ),
    }
}

pub fn verdict(symptom: Symptom) -> String {
    let method = symptom.method().map_or("an unknown method".to_owned(), ToString::to_string);
    match symptom {
        Symptom::Activity(thread, progress) => activity(thread, progress, &method),
        Symptom::Killed(kill) => {
            let size = kill.resident_bytes.map(|bytes| format!(", at {}", HumanBytes(bytes))).unwrap_or_default();
            let asker =
                kill.asked_by.map(|compiler| format!(" A thread of {compiler} asked last, which proves nothing."));
            format!("The kernel killed the JVM for want of memory{size}.{}", asker.unwrap_or_default())
        }
        Symptom::NativeMemory(report, is_much) => native_memory(report, is_much),
        Symptom::CompilationMemory(it, is_much) => {
            let (compiler, size) = (it.compiler, HumanBytes(it.bytes));
            match (it.hit_limit, is_much) {
                (true, _) => format!("{compiler} gave up on {method} at its memory limit, with {size}."),
                (_, true) => format!("{compiler} needed {size} to compile {method}, which is far more than is usual."),
                _ => format!("No compilation needed much memory: the most was {size}, for {compiler} on {method}."),
            }
        }
        Symptom::Bailout(Bailout { compiler, reason, count, .. }) => {
            let times = if *count > 1 { format!(" {count} times") } else { String::new() };
            format!("{compiler} gave up on {method}{times}: {reason}.")
        }
    }
}

fn activity(thread: &ThreadActivity, progress: Progress, method: &str) -> String {
    let (compiler, dumps) = (thread.compiler, counted(thread.dumps_with_task as usize, "dump"));
    let seconds = |ms: u64| format!("{:.1} s of processor time", ms as f64 / 1000.0);
    let apart = thread.cpu_ms_on_task.map(|ms| format!(", {} apart", seconds(ms))).unwrap_or_default();
    let lifetime = thread.cpu_ms.map(|ms| format!(" Its {} are of all its compilations so far.", seconds(ms)));
    let lifetime = lifetime.unwrap_or_default();
    match progress {
        Progress::Stuck => format!("{compiler} is stuck in {method}: {dumps} show the same task{apart}."),
        Progress::MayBeStuck => format!("{compiler} may be stuck in {method}: {dumps} show the same task{apart}."),
        Progress::Waiting => {
            format!("{compiler} is waiting in {method}: {dumps} show the same task, and no work on it.")
        }
        Progress::Busy => {
            format!("{compiler} is compiling {method}. One dump can't tell whether that will end.{lifetime}")
        }
        Progress::MovingOn => format!("{compiler} is getting on: it has gone over to another task, {method}."),
        Progress::Idle => format!("{compiler} is idle: it has no compile task.{lifetime}"),
        Progress::Unknown => format!("The dump doesn't show what {compiler} is compiling."),
    }
}

fn native_memory(report: &NativeMemory, is_much: Option<bool>) -> String {
    let total = report.total.map(|bytes| format!(" of the JVM's {}", HumanBytes(bytes))).unwrap_or_default();
    let peak = report.compiler_peak.filter(|peak| Some(*peak) > report.compiler);
    let peak = peak.map(|bytes| format!(", and have held {}", HumanBytes(bytes))).unwrap_or_default();
    let largest = report.largest.as_ref().map(|it| format!(" Most is in {}: {}.", it.name, HumanBytes(it.bytes)));
    let largest = largest.unwrap_or_default();
    match report.compiler.map(HumanBytes).zip(is_much) {
        Some((size, true)) => {
            format!("The compilers hold {size}{total}{peak}. That is nearly always one compilation of C2.")
        }
        Some((size, false)) => {
            format!("The compilers are not what holds the memory: they have {size}{total}{peak}.{largest}")
        }
        None => format!("The report doesn't show the compilers' memory.{largest}"),
    }
}

pub fn next_steps(diagnoses: &[Diagnosis], jvm: &Jvm) -> Vec<NextStep> {
    let has_tracking = diagnoses.iter().any(|each| matches!(each.symptom, Symptom::NativeMemory(_, Some(_))));
    let mut steps: Vec<NextStep> = Vec::new();
    for Diagnosis { symptom, exclusion } in diagnoses {
        let exclude = exclusion.as_ref().map(|exclusion| {
            NextStep::paste(
                format!("For the next run, {}:", exclusion_text(exclusion, jvm)),
                quoted_words(&exclusion.flags),
            )
        });
        for step in commands(*symptom, jvm, has_tracking).into_iter().chain(exclude) {
            if !steps.contains(&step) {
                steps.push(step);
            }
        }
    }
    steps
}

fn commands(symptom: Symptom, jvm: &Jvm, has_tracking: bool) -> Vec<NextStep> {
    let monitor =
        || NextStep::paste("To watch the compilations of the running JVM, on Linux:", "c2scope monitor --pid PID");
    let second_dump = || {
        NextStep::paste(
            "Take a dump again in a minute, and give both to `explain`:",
            "jcmd PID Thread.print >> dumps.txt",
        )
    };
    let look_inside =
        || NextStep::paste("To see its phase, its frames and its graph, on Linux:", "c2scope explain --pid PID");
    let has_limit = jvm.feature_version().is_none_or(|version| version >= MEMORY_COMMANDS);
    let limit = has_limit.then(|| {
        let text = format!(
            "From JDK {MEMORY_COMMANDS} on, this gives such a compilation up, and -XX:+PrintCompilation names it:"
        );
        NextStep::paste(text, "'-XX:CompileCommand=MemLimit,*::*,500m'")
    });
    match symptom {
        Symptom::Activity(_, Progress::Stuck | Progress::Waiting) => vec![look_inside()],
        Symptom::Activity(_, Progress::MayBeStuck | Progress::Busy) => vec![second_dump(), monitor()],
        Symptom::Activity(_, Progress::Unknown) => {
            vec![NextStep::paste("To see what each compiler thread is doing, on Linux:", "c2scope threads --pid PID")]
        }
        Symptom::Activity(_, Progress::Idle | Progress::MovingOn) => {
            vec![NextStep::paste("If the JVM is busy, see which of its threads are:", "top -H -p PID")]
        }
        Symptom::Killed(_) if has_tracking => Vec::new(),
        Symptom::Killed(_) | Symptom::NativeMemory(_, None) => vec![NextStep::paste(
            "To see whether the compilers hold it, run with -XX:NativeMemoryTracking=summary, and give `explain` this:",
            "jcmd PID VM.native_memory summary",
        )],
        Symptom::NativeMemory(_, Some(true)) => {
            let which = NextStep::paste("While it grows, this names the method:", "jcmd PID Compiler.queue");
            let meantime = NextStep::paste(
                "For the meantime, turn C2 off, which makes hot code slower:",
                quoted_words(&without_c2(jvm)),
            );
            [which, monitor()].into_iter().chain(limit).chain([meantime]).collect()
        }
        Symptom::NativeMemory(_, Some(false)) => vec![NextStep::paste(
            "To see what grows, run `jcmd PID VM.native_memory baseline`, and later:",
            "jcmd PID VM.native_memory summary.diff",
        )],
        Symptom::CompilationMemory(it, _) if it.hit_limit => vec![after_bailout(BailoutKind::MemoryLimit, it.compiler)],
        Symptom::CompilationMemory(_, true) => limit.into_iter().collect(),
        Symptom::CompilationMemory(_, false) => vec![NextStep::paste(
            "To see what else holds memory, run with -XX:NativeMemoryTracking=summary, and:",
            "jcmd PID VM.native_memory summary",
        )],
        Symptom::Bailout(bailout) => vec![after_bailout(bailout.kind, bailout.compiler)],
    }
}

fn after_bailout(kind: BailoutKind, compiler: Compiler) -> NextStep {
    let cost = match compiler {
        Compiler::C2 => "The JVM goes on with C1's code for it, or without tiers interprets it.",
        _ => "The JVM goes on, and leaves the method to C2.",
    };
    let abort = "-XX:+UnlockDiagnosticVMOptions -XX:+AbortVMOnCompilationFailure";
    match kind {
        BailoutKind::CodeCacheFull => NextStep::paste(
            "The code cache is full. Make it larger than it is, as in:",
            "-XX:ReservedCodeCacheSize=512m",
        ),
        BailoutKind::NodeLimit => NextStep::paste(
            format!(
                "{cost} If that is too slow, split the method, or allow its graph more than the usual 80,000 nodes:"
            ),
            "-XX:MaxNodeLimit=240000 -XX:NodeLimitFudgeFactor=8000",
        ),
        BailoutKind::MemoryLimit => {
            NextStep::say(format!("{cost} If that is too slow, raise the limit in -XX:CompileCommand=MemLimit."))
        }
        BailoutKind::Fault => NextStep::paste(
            format!(
                "{cost} The reason suggests a bug in {compiler}. In a test run, this gives a replay file to report:"
            ),
            abort,
        ),
        BailoutKind::Other => NextStep::paste(format!("{cost} In a test run, this gives a replay file of it:"), abort),
        BailoutKind::Outdated => {
            NextStep::say("That is harmless: something changed meanwhile, and the JVM tries again.")
        }
    }
}
