//! The one screen of `explain`.

use super::{Page, advice, diagnosis, recording, summary};
use crate::analysis::explain::{Explanation, ShownFrame};
use crate::model::{Failure, Frame, Origin};

pub fn screen(page: &mut Page, explained: &Explanation) {
    summary::lines(page, explained);
    evidence(page, explained);
    advice::what_to_do(page, explained);
    explained.crash.iter().for_each(|crash| advice::files(page, explained, crash));
}

/// What is broken, the nodes and the frames.
pub fn evidence(page: &mut Page, explained: &Explanation) {
    diagnosis::lines(page, explained);
    let step = explained.compilation().and_then(|compilation| compilation.step.as_ref());
    step.filter(|step| step.end.is_failure())
        .iter()
        .for_each(|step| page.context(format_args!("It failed in {step}.")));
    explained.breaking_step.iter().for_each(|broken| recording::breaking_step(page, broken));
    frames(page, explained);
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
