//! What `verify` found: an error as a `***` line, all else as `# ` lines.

use std::fmt::Display;

use rustc_hash::FxHashMap;

use super::{Page, counted, node};
use crate::analysis::checks::{Finding, Severity, Verdict};
use crate::model::Graph;

/// Of one check's notes, and of one finding's follow-ons, this many are listed unless all are asked for.
const FEW: usize = 5;

/// A finding's one line.
pub fn headline(page: &mut Page, finding: &Finding) {
    match &finding.severity {
        Severity::Error => page.fault(summary(finding)),
        Severity::InFlux(reason) => page.context(format_args!("note: {} (in flux: {reason})", summary(finding))),
    }
}

fn summary(finding: &Finding) -> impl Display {
    std::fmt::from_fn(|f| {
        let likely = if finding.is_likely_cause { "; this is the likely cause" } else { "" };
        write!(f, "{}: {}{likely}", finding.check, finding.message)
    })
}

/// A finding with its evidence, its follow-ons and the command that shows more.
pub fn in_full(page: &mut Page, graph: &Graph, finding: &Finding, all: bool) {
    headline(page, finding);
    page.context(format_args!("  expected: {}", finding.expected));
    for exhibit in &finding.exhibits {
        let line = node::line(graph.node(exhibit.node));
        page.context(format_args!("  {}: {}", exhibit.label, line.trim()));
    }
    let listed = if all { usize::MAX } else { FEW };
    for follow_on in finding.follow_ons.iter().take(listed) {
        let line = format!("  follow-on: {}", summary(follow_on));
        if follow_on.is_error() { page.fault(line) } else { page.context(line) }
    }
    if finding.follow_ons.len() > listed {
        page.context(format_args!("  and {} more (--all lists them)", finding.follow_ons.len() - listed));
    }
    page.context(format_args!("  see: {}", finding.command));
}

pub fn verdict(page: &mut Page, graph: &Graph, verdict: &Verdict, all: bool) {
    verdict.errors().for_each(|error| in_full(page, graph, error, all));
    if all {
        verdict.notes().for_each(|note| in_full(page, graph, note, all));
    } else {
        a_few_notes(page, verdict);
    }
    let mut reasons: Vec<&str> = Vec::new();
    for skipped in &verdict.skipped {
        if !reasons.contains(&skipped.reason.as_str()) {
            reasons.push(&skipped.reason);
        }
    }
    for reason in reasons {
        let checks: Vec<_> =
            verdict.skipped.iter().filter(|each| each.reason == reason).map(|each| each.check).collect();
        page.context(format_args!("not checked ({reason}): {}", checks.join(", ")));
    }
    page.context(tally(verdict));
}

fn a_few_notes(page: &mut Page, verdict: &Verdict) {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    let mut left_out = 0;
    for note in verdict.notes() {
        let count = counts.entry(note.check).or_default();
        *count += 1;
        if *count <= FEW { headline(page, note) } else { left_out += 1 }
    }
    if left_out > 0 {
        page.context(format_args!("and {left_out} more of these (--all lists them)"));
    }
}

/// `1 error, 2 notes; 20 checks passed, 3 skipped`, without what there is none of.
pub fn tally(verdict: &Verdict) -> String {
    let (errors, notes) = (verdict.errors().count(), verdict.notes().count());
    let mut text = if errors == 0 { "no errors".to_owned() } else { counted(errors, "error") };
    text.extend((notes > 0).then(|| format!(", {}", counted(notes, "note"))));
    text += &format!("; {} passed", counted(verdict.passed.len(), "check"));
    text.extend((!verdict.skipped.is_empty()).then(|| format!(", {} skipped", verdict.skipped.len())));
    text
}
