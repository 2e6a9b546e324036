//! The first lines of `explain`: the failure, the JVM, and whose crash it is.

use std::fmt::Write;

use super::explanation::failure;
use super::{Page, node, symptoms};
use crate::analysis::explain::{Blame, Explanation};
use crate::model::{Compiler, Origin, Task};

pub fn lines(page: &mut Page, explained: &Explanation) {
    match explained.crash {
        Some(crash) => page.line(failure(&crash.failure)),
        None if explained.evidence.crash.is_some() => page.context("Another thread has crashed, not this one."),
        None if explained.evidence.origin == Origin::Report => page.context("The text shows no crash."),
        None => page.context("The JVM has not crashed."),
    }
    jvm(page, explained);
    page.context(summary(explained));
    let is_in_summary = usize::from(explained.blame.is_none() && explained.thread.is_none());
    explained.symptoms.iter().skip(is_in_summary).for_each(|each| page.context(symptoms::verdict(each.symptom)));
    explained.evidence.caveats.iter().for_each(|caveat| page.context(caveat));
    if let Some(reason) = explained.compilation().and_then(|compilation| compilation.bailout.as_ref()) {
        page.context(format_args!("C2 had bailed out: {reason}"));
    }
    explained.reading.iter().for_each(|reading| page.context(reading));
    if let Some(printer) = explained.printer {
        let flag = printer.flag.map(|flag| format!(", under -XX:+{flag}")).unwrap_or_default();
        page.context(format_args!("It was reached from {}{flag}.", printer.what));
        page.context(format_args!("On a core or a stopped JVM, `c2-{}` shows the same safely.", printer.command));
    }
    if explained.evidence.origin != Origin::Report && explained.crash.is_some_and(|crash| crash.frames.is_empty()) {
        page.context("The stack of the thread that crashed can't be read.");
    }
    printed_nodes(page, explained);
}

fn printed_nodes(page: &mut Page, explained: &Explanation) {
    let Some(graph) = explained.compilation().map(|compilation| &compilation.graph) else { return };
    let indices = explained.evidence.diagnostics.last_printed.iter();
    let printed: Vec<_> = indices.filter_map(|&idx| graph.known().find(|node| node.idx == idx && !node.old)).collect();
    if !printed.is_empty() {
        page.context("The VM printed this just before it failed:");
        printed.into_iter().for_each(|each| page.line(node::line(each)));
    }
}

fn jvm(page: &mut Page, explained: &Explanation) {
    let jvm = &explained.evidence.jvm;
    let mut line = jvm.to_string();
    let _ = match jvm.platform.as_deref() {
        // Of the BSDs, only macOS has an official port.
        Some(platform) if platform.starts_with("bsd-") && !has_elf_libjvm(explained) => {
            write!(line, " on macOS ({platform})")
        }
        Some(platform) => write!(line, " on {platform}"),
        None => Ok(()),
    };
    let thread = explained.crash.and_then(|crash| crash.thread).or(explained.thread.and_then(|thread| thread.id));
    line.extend(jvm.pid.map(|pid| format!(", pid {pid}")).into_iter().chain(thread.map(|id| format!(", thread {id}"))));
    page.context(line);
}

fn has_elf_libjvm(explained: &Explanation) -> bool {
    explained.frames.iter().any(|shown| shown.frame.module.as_deref() == Some("libjvm.so"))
}

/// `an OSR compilation of Foo::bar at bci 18, in loop optimisation, round 2`
fn compiling(explained: &Explanation) -> String {
    let task = explained.thread.and_then(|thread| thread.task());
    let method = match task {
        Some(Task { method: Ok(method), inferred: true, .. }) => format!("{method} (going by its nodes' positions)"),
        Some(Task { method: Ok(method), .. }) => method.to_string(),
        _ => "an unknown method".to_owned(),
    };
    let mut text = match task.map(|task| &task.osr_bci) {
        Some(Ok(Some(bci))) => format!("an OSR compilation of {method} at bci {bci}"),
        Some(Ok(None)) => format!("a standard compilation of {method}"),
        _ => format!("a compilation of {method}"),
    };
    let known = explained.compilation().filter(|compilation| compilation.phase.is_ok());
    text.extend(known.map(|compilation| format!(", in {}", compilation.phase_text())));
    text
}

/// Whose crash it is, in a sentence or two.
pub fn summary(explained: &Explanation) -> String {
    let compiling = compiling(explained);
    let elsewhere = match (explained.blame, explained.thread) {
        (None, Some(thread)) => return format!("{} is in {compiling}.", thread.compiler),
        (None, None) => {
            let first = explained.symptoms.first().map(|each| symptoms::verdict(each.symptom));
            return first.unwrap_or("No C2 compilation is running.".to_owned());
        }
        (Some(Blame::C2), _) if explained.crash.is_some_and(|crash| crash.failure.is_memory_limit()) => {
            return format!("C2 went over its memory limit in {compiling}.");
        }
        (Some(Blame::C2Bailout), _) => {
            return format!("C2 gave up in {compiling}, and -XX:+AbortVMOnCompilationFailure made that fatal.");
        }
        (Some(Blame::C2), _) => return format!("C2 crashed in {compiling}."),
        (Some(Blame::C2OutOfMemory), _) => {
            return format!("Memory ran out for C2 in {compiling}. C2 may have used it up, or only have asked last.");
        }
        (Some(Blame::SomeCompiler), _) => {
            return "It happened on a compiler's thread. The whole hs_err file says which, and for what method."
                .to_owned();
        }
        (Some(Blame::Unknown), _) => return "There is too little here to tell whether C2 is to blame.".to_owned(),
        (Some(Blame::C1), _) => &format!("C1 crashed in {compiling}"),
        (Some(Blame::OtherCompiler), _) => &format!("another compiler crashed in {compiling}"),
        (Some(Blame::BetweenCompilations), Some(thread)) if thread.task().is_some_and(|task| task.method.is_ok()) => {
            return format!("It happened on a C2 thread, in the VM's code around {compiling}.");
        }
        (Some(Blame::BetweenCompilations), _) => "it happened on a C2 thread, but outside a compilation",
        (Some(Blame::Collector), _) => "it happened in the garbage collector",
        (Some(Blame::NativeCode), _) => "it happened in native code",
        (Some(Blame::CompiledJava), _) => {
            match explained.crash.and_then(|crash| crash.compiled_by.zip(crash.compiled_method())) {
                Some((compiler @ (Compiler::C1 | Compiler::C2), method)) => &format!(
                    "it happened in code that {compiler} compiled, {method}, which may have been compiled wrongly"
                ),
                _ => "it happened in compiled Java code, not while compiling",
            }
        }
        (Some(Blame::Interpreter), _) => "it happened in the interpreter",
        (Some(Blame::GeneratedCode), _) => "it happened in compiled Java code or a stub, not while compiling",
        (Some(Blame::Runtime), _) => "it happened on a thread that is no compiler's",
        (Some(Blame::OutOfMemory), _) => "memory ran out elsewhere",
        (Some(Blame::SentByKill), _) => "the signal was sent with kill, by a process or by the VM itself",
    };
    format!("This is not a crash of C2: {elsewhere}.")
}
