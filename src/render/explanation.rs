//! The one screen of `explain`.

use super::{Page, advice, findings, loops, node, summary};
use crate::analysis::checks::Verdict;
use crate::analysis::explain::{Explanation, ShownFrame, Suspect};
use crate::model::{Compilation, Failure, Frame, NodeId, Origin, Provenance, Subject};

const MAX_ERRORS: usize = 3;

pub fn screen(page: &mut Page, explained: &Explanation) {
    summary::lines(page, explained);
    evidence(page, explained);
    advice::what_to_do(page, explained);
    explained.crash.iter().for_each(|crash| advice::files(page, explained, crash));
}

/// The frames, the nodes and what is broken.
pub fn evidence(page: &mut Page, explained: &Explanation) {
    frames(page, explained);
    if let Some(compilation) = explained.compilation() {
        explained.suspects.iter().for_each(|each| suspect(page, compilation, each));
    }
    explained.verdict.iter().for_each(|each| verdict(page, explained, each));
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
