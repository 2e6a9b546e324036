//! `explain --markdown`: a bug report, ready to paste.

use super::advice::{NextStep, next_steps};
use super::{Page, explanation, known_bugs, printable, summary};
use crate::analysis::explain::Explanation;
use crate::model::{Failure, Origin};

/// Text from the target, in which Markdown and the trackers' own marks have no effect.
fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_run_of_ticks(text) + 1);
    let gap = if text.contains('`') { " " } else { "" };
    format!("{ticks}{gap}{}{gap}{ticks}", printable(text))
}

fn block(text: &str) -> String {
    let fence = "`".repeat(longest_run_of_ticks(text).max(2) + 1);
    format!("{fence}text\n{text}{fence}\n")
}

fn longest_run_of_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn section(title: &str, write: impl FnOnce(&mut Page)) -> Option<String> {
    let mut page = Page::default();
    write(&mut page);
    Some(page.take()).filter(|text| !text.is_empty()).map(|text| format!("## {title}\n\n{}", block(&text)))
}

fn title(explained: &Explanation) -> String {
    let Some(crash) = explained.crash else { return code(&summary::summary(explained)) };
    let compiler = explained.thread.map(|thread| format!("{}: ", thread.compiler)).unwrap_or_default();
    let place =
        crash.frames.iter().find_map(|frame| frame.function.as_deref()).map(|name| format!(" in {}", code(name)));
    match &crash.failure {
        Failure::Signal { name, .. } => format!("{compiler}{}{}", code(name), place.unwrap_or_default()),
        failure => format!("{compiler}{}", code(&explanation::failure(failure))),
    }
}

fn build(explained: &Explanation) -> String {
    let jvm = &explained.evidence.jvm;
    let flags = jvm.flags.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
    let flags_label = if jvm.has_all_flags { "Compiler flags" } else { "Compiler flags, known only in part" };
    let facts = [
        ("Build", Some(jvm.to_string())),
        ("Platform", jvm.platform.clone()),
        ("Processor", explained.evidence.diagnostics.host.as_ref().map(|host| host.processor.clone())),
        (flags_label, Some(flags).filter(|flags| !flags.is_empty())),
    ];
    facts.iter().filter_map(|(label, fact)| Some(format!("- {label}: {}\n", code(fact.as_ref()?)))).collect()
}

fn candidates(explained: &Explanation) -> Option<String> {
    let known = explained.known_bugs.as_ref()?;
    let mut text = "## Known bugs that look like this\n\n".to_owned();
    for candidate in &known.candidates {
        let (bug, certainty) = (candidate.bug, known_bugs::certainty(candidate));
        let fixes = known_bugs::fixes(bug, known_bugs::release_of(explained));
        text += &format!("- [JDK-{}]({}) ({certainty}): {} {fixes}\n", bug.id, known_bugs::address(bug), bug.summary);
    }
    text.extend(known.candidates.is_empty().then_some("- None in c2scope's table.\n"));
    text.extend(known_bugs::remark(known).map(|remark| format!("- {remark}\n")));
    text.extend(known_bugs::search_address(known).map(|address| format!("- [Search the bug tracker]({address})\n")));
    Some(text)
}

fn attachments(explained: &Explanation) -> String {
    let has_graph = explained.verdict.is_some() && explained.evidence.origin != Origin::Report;
    let items = [
        (explained.crash.is_some(), "The hs_err file. It has the command line and the environment, so read it first."),
        (explained.advice.replay.is_some(), "The replay file. It has the values of static final fields, strings too."),
        (has_graph, "A snapshot of the graph, from `c2scope save`. Never the core, which holds the heap."),
        (!explained.symptoms.is_empty(), "The thread dumps, memory reports or compile log that show it."),
        (true, "A program that shows the fault, and what `c2scope workaround` says of it."),
    ];
    let list: String =
        items.iter().filter(|(is_wanted, _)| *is_wanted).map(|(_, item)| format!("- {item}\n")).collect();
    format!("## To attach\n\n{list}")
}

/// The explanation must be of evidence from which all that is private has been taken out.
pub fn report(explained: &Explanation) -> String {
    let print = |steps: Vec<NextStep>, page: &mut Page| steps.iter().for_each(|step| step.print(page));
    let parts = [
        Some(format!("# {}\n", title(explained))),
        Some(build(explained)),
        section("Failure", |page| summary::lines(page, explained)),
        section("Frames and findings", |page| explanation::evidence(page, explained)),
        candidates(explained),
        section("Workarounds to try, and replay", |page| print(next_steps(explained), page)),
        Some(attachments(explained)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n")
}
