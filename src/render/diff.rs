//! What changed: `-` for a node or loop that is gone, `+` for a new one, `~` for one that differs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::text_comparison::TextComparison;
use super::{Page, loops, node};
use crate::analysis::diff::{self, Basis, Change, Diff, Ignored, LoopChange, NodeChange};
use crate::error::Result;
use crate::model::{CompilationRef, Edge, LoopId, NodeId, NodeRef, Type};

const MAX_CLASSES: usize = 8;

/// What differs in facts or in print.
pub fn compare(before: CompilationRef, after: CompilationRef) -> Result<Diff> {
    diff::compare(before, after, &TextComparison(Ignored::between(before, after)))
}

pub fn between_steps(before: CompilationRef, after: CompilationRef) -> Diff {
    diff::between_steps(before, after, &TextComparison(Ignored::between(before, after)))
}

pub fn diff(page: &mut Page, before: CompilationRef, after: CompilationRef, diff: &Diff) {
    if after.compilation.step.is_some() {
        summary(page, before, after, diff);
    }
    for (label, side) in [("before", before), ("after", after)] {
        let CompilationRef { evidence, thread, compilation } = side;
        let moment = compilation.step.as_ref().map_or_else(|| compilation.phase_text(), ToString::to_string);
        page.context(format_args!("{label}: {}, {}, {moment}", evidence.jvm, thread.label()));
        evidence.caveats.iter().for_each(|caveat| page.context(format_args!("  {caveat}")));
    }
    page.context(match diff.pairing.basis {
        Basis::IgvIdx => "nodes are matched by _igv_idx",
        Basis::Address => "nodes are matched by address",
        Basis::Index => "nodes are matched by index and class (inferred: these are two runs)",
        Basis::Structure => "nodes are matched by structure (inferred: a clone may be taken for its original)",
    });
    if diff.is_partial {
        page.context("a graph is known only in part, so a node marked - or + may exist on both sides");
    }
    match &diff.loops {
        Ok(changes) => changes.iter().for_each(|change| loop_change(page, before, after, change)),
        Err(why) => page.context(format_args!("loop trees are not compared: {why}")),
    }
    diff.removed.iter().for_each(|&id| marked(page, '-', before.graph().node(id)));
    diff.added.iter().for_each(|&id| marked(page, '+', after.graph().node(id)));
    diff.changed.iter().for_each(|change| node_change(page, before, after, change));
    page.context(tally(diff));
}

/// A step may change thousands of nodes.
fn summary(page: &mut Page, before: CompilationRef, after: CompilationRef, diff: &Diff) {
    after.compilation.step.iter().for_each(|step| page.context(format_args!("{step}: {}", tally(diff))));
    let rewired: Vec<NodeId> = diff.changed.iter().filter(|it| it.is_rewired()).map(|it| it.after).collect();
    for (label, side, nodes) in
        [("added", after, &diff.added), ("removed", before, &diff.removed), ("rewired", after, &rewired)]
    {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        nodes.iter().for_each(|&id| *counts.entry(side.graph().node(id).name()).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        let mut parts: Vec<String> =
            counts.iter().take(MAX_CLASSES).map(|(name, count)| format!("{count} {name}")).collect();
        let others: usize = counts.iter().skip(MAX_CLASSES).map(|(_, count)| count).sum();
        parts.extend((others > 0).then(|| format!("and {others} more")));
        if !parts.is_empty() {
            page.context(format_args!("  {label}: {}", parts.join(", ")));
        }
    }
}

pub fn marked(page: &mut Page, mark: char, node: NodeRef) {
    page.line(format_args!("{mark} {}", node::line(node).trim()));
}

fn loop_change(page: &mut Page, before: CompilationRef, after: CompilationRef, change: &LoopChange) {
    let line = |side: CompilationRef, id: Option<LoopId>| {
        let each = side.compilation.loops.as_ref().ok()?.get(id?);
        Some(loops::line(side.graph(), each, false).trim().to_owned())
    };
    match (line(before, change.before), line(after, change.after)) {
        (Some(was), Some(is)) if was == is => page.line(format_args!("~ {is} (in another loop now)")),
        (Some(was), Some(is)) => {
            page.line(format_args!("~ {is}"));
            page.line(format_args!("    was {was}"));
        }
        (Some(was), None) => page.line(format_args!("- {was}")),
        (None, Some(is)) => page.line(format_args!("+ {is}")),
        (None, None) => {}
    }
}

pub fn node_change(page: &mut Page, before: CompilationRef, after: CompilationRef, change: &NodeChange) {
    let (old, new) = (before.graph().node(change.before), after.graph().node(change.after));
    marked(page, '~', new);
    if old.idx != new.idx {
        page.line(format_args!("    was {old}"));
    }
    let input = |owner: NodeRef, edge: Option<Edge>| match edge {
        None => "none".to_owned(),
        Some(Edge::To(id)) => owner.graph.node(id).to_string(),
        Some(edge) => node::edge(owner.graph, edge),
    };
    let types = |was, is| match (old.graph.ty(was), new.graph.ty(is)) {
        (was, is) if was.text == is.text => format!("{} -> {}", with_bits(was), with_bits(is)),
        (was, is) => format!("{was} -> {is}"),
    };
    for &change in &change.changes {
        let text = match change {
            Change::Input(position, was, is) => format!("in({position}): {} -> {}", input(old, was), input(new, is)),
            Change::Type(was, is) => format!("type: {}", types(was, is)),
            Change::GvnType(was, is) => format!("GVN's type: {}", types(was, is)),
            Change::Spec => format!("text: {} -> {}", old.spec.as_str().trim(), new.spec.as_str().trim()),
            Change::Detached => "Root no longer leads to it".to_owned(),
            Change::Attached => "Root now leads to it".to_owned(),
        };
        page.line(format_args!("    {text}"));
    }
}

/// HotSpot prints six decimals of a floating-point constant.
fn with_bits(ty: &Type) -> String {
    ty.kind.float_bits().map_or(ty.to_string(), |bits| format!("{ty} (bits {bits:#x})"))
}

/// `12 added, 0 removed, 3 rewired, 1 otherwise changed; loops: 1 changed`
fn tally(diff: &Diff) -> String {
    let rewired = diff.changed.iter().filter(|change| change.is_rewired()).count();
    let (added, removed, other) = (diff.added.len(), diff.removed.len(), diff.changed.len() - rewired);
    let loops = diff.loops.as_ref().map_or(0, Vec::len);
    let mut parts = vec![match diff.is_empty() {
        true => "no change".to_owned(),
        false => format!("nodes: {added} added, {removed} removed, {rewired} rewired, {other} otherwise changed"),
    }];
    parts.extend((loops > 0).then(|| format!("loops: {loops} changed")));
    parts.extend((diff.renumbered > 0).then(|| format!("{} renumbered", diff.renumbered)));
    parts.extend((!diff.swept.is_empty()).then(|| format!("{} already useless and now gone", diff.swept.len())));
    parts.join("; ")
}
