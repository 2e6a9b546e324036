//! The one screen of `explain`.

use std::fmt::Write;

use super::{Page, advice, context, findings, loops, node};
use crate::analysis::checks::Verdict;
use crate::analysis::explain::{Blame, Explanation, ShownFrame, Suspect};
use crate::model::{Compilation, Failure, Frame, NodeId, Origin, Provenance, Subject, Task};

const MAX_ERRORS: usize = 3;

pub fn screen(page: &mut Page, explained: &Explanation) {
    match explained.crash {
        Some(crash) => page.line(failure(&crash.failure)),
        None if explained.evidence.crash.is_some() => page.context("Another thread has crashed, not this one."),
        None if explained.evidence.origin == Origin::Report => page.context("The text shows no crash."),
        None => page.context("The JVM has not crashed."),
    }
    jvm(page, explained);
    page.context(summary(explained));
    context::caveats(page, explained.evidence);
    if let Some(reason) = explained.compilation().and_then(|compilation| compilation.bailout.as_ref()) {
        page.context(format_args!("C2 had bailed out: {reason}"));
    }
    explained.reading.iter().for_each(|reading| page.context(reading));
    if let Some(printer) = explained.printer {
        let flag = printer.flag.map(|flag| format!(", under -XX:+{flag}")).unwrap_or_default();
        page.context(format_args!("It was reached from {}{flag}.", printer.what));
        page.context(format_args!("On a core or a stopped JVM, `c2-{}` shows the same safely.", printer.command));
    }
    frames(page, explained);
    if let Some(compilation) = explained.compilation() {
        explained.suspects.iter().for_each(|each| suspect(page, compilation, each));
    }
    explained.verdict.iter().for_each(|each| verdict(page, explained, each));
    advice::what_to_do(page, explained);
    explained.crash.iter().for_each(|crash| advice::files(page, explained, crash));
}

pub fn failure(failure: &Failure) -> String {
    let with_detail =
        |text: &str, detail: &Option<String>| match detail.as_deref().and_then(|detail| detail.lines().next()) {
            Some(detail) => format!("{text}: {}", detail.trim_end()),
            None => text.to_owned(),
        };
    match failure {
        Failure::Check { message, detail, file: Some(file), line } => {
            let line = line.map(|line| format!(":{line}")).unwrap_or_default();
            format!("{} ({file}{line})", with_detail(message, detail))
        }
        Failure::Check { message, detail, .. } => with_detail(message, detail),
        Failure::Signal { name, fault_address: Some(address) } => format!("{name}, accessing {address:#x}"),
        Failure::Signal { name, .. } => name.clone(),
        Failure::OutOfMemory { detail } => with_detail("Out of native memory", detail),
        Failure::Unknown => "A crash whose kind is not known".to_owned(),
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
        (None, None) => return "No C2 compilation is running.".to_owned(),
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
        (Some(Blame::BetweenCompilations), _) => "it happened on a C2 thread, but outside a compilation",
        (Some(Blame::Collector), _) => "it happened in the garbage collector",
        (Some(Blame::NativeCode), _) => "it happened in native code",
        (Some(Blame::CompiledJava), _) => "it happened in compiled Java code, not while compiling",
        (Some(Blame::Interpreter), _) => "it happened in the interpreter",
        (Some(Blame::GeneratedCode), _) => "it happened in compiled Java code or a stub, not while compiling",
        (Some(Blame::Runtime), _) => "it happened on a thread that is no compiler's",
        (Some(Blame::OutOfMemory), _) => "memory ran out elsewhere",
        (Some(Blame::SentByKill), _) => "the signal was sent with kill, by a process or by the VM itself",
    };
    format!("This is not a crash of C2: {elsewhere}.")
}

pub fn frame_text(frame: &Frame) -> String {
    let mut line = match (&frame.function, &frame.module, frame.offset) {
        (Some(function), Some(module), _) if !frame.is_in_libjvm() => format!("{function} in {module}"),
        (Some(function), ..) => function.clone(),
        (None, Some(module), Some(offset)) => format!("{module}+{offset:#x}"),
        (None, Some(module), None) => format!("somewhere in {module}"),
        (None, None, _) => "an address in no known code".to_owned(),
    };
    line.extend(frame.file.as_ref().zip(frame.line).map(|(file, line)| format!(" ({file}:{line})")));
    line.extend(frame.inlined.then_some(", inlined"));
    line
}

fn frame_line(shown: &ShownFrame) -> String {
    let mut line = frame_text(shown.frame);
    line.extend((shown.times > 1).then(|| format!(", {} times", shown.times)));
    line
}

fn frames(page: &mut Page, explained: &Explanation) {
    if explained.frames.is_empty() {
        return;
    }
    page.context("Frames, innermost first:");
    explained.frames.iter().for_each(|shown| page.line(format_args!("  {}", frame_line(shown))));
    let is_bare = |shown: &ShownFrame| {
        shown.frame.is_in_libjvm() && shown.frame.function.is_none() && shown.frame.offset.is_some()
    };
    let can_be_named = |shown: &ShownFrame| is_bare(shown) && shown.frame.module.as_deref() != Some("jvm.dll");
    if explained.evidence.origin == Origin::Report && explained.frames.iter().any(can_be_named) {
        page.context("--libjvm FILE or --debug-file FILE, from the same build, gives these frames their names.");
    }
}

fn suspect(page: &mut Page, compilation: &Compilation, suspect: &Suspect) {
    let graph = &compilation.graph;
    let function = suspect.frame.function.as_deref().unwrap_or("a frame");
    let origin = source(suspect).unwrap_or_default();
    page.context(format_args!("`{}` in {function}{origin}:", suspect.variable));
    match (suspect.subject, &compilation.loops) {
        (Subject::Node(id), _) => page.line(node::line(graph.node(id))),
        (Subject::Loop(id), Ok(tree)) => {
            page.line(format_args!("  {}", loops::line(graph, tree.get(id), false).trim()))
        }
        _ => {}
    }
}

fn source(suspect: &Suspect) -> Option<String> {
    let (state, provenance) = suspect.source?;
    let position = state.positions.first()?;
    let line = position.line.map(|line| format!(", line {line}")).unwrap_or_default();
    let (from, note) = if provenance == Provenance::Inferred { ("near", " (inferred)") } else { ("from", "") };
    Some(format!(", {from} {} at bci {}{line}{note}", position.method, position.bci))
}

fn verdict(page: &mut Page, explained: &Explanation, verdict: &Verdict) {
    let is_shown = |id: &&NodeId| explained.suspects.iter().any(|suspect| suspect.subject == Subject::Node(**id));
    for error in verdict.errors().take(MAX_ERRORS) {
        findings::headline(page, error);
        if let Some((&id, compilation)) = error.nodes.first().filter(|id| !is_shown(id)).zip(explained.compilation()) {
            page.line(node::line(compilation.graph.node(id)));
        }
    }
    let see = verdict.errors().next().map(|error| format!("; see `{}`", error.command)).unwrap_or_default();
    page.context(format_args!("verify: {}{see}", findings::tally(verdict)));
}
