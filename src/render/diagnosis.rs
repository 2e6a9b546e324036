//! The part of `explain`'s screen that needs the compiler's state: the cause, the failing instruction, and the nodes.

use super::{Page, findings, loops, node};
use crate::analysis::checks::Verdict;
use crate::analysis::explain::{Blame, Explanation, Suspect, at_work};
use crate::analysis::in_hand::{Held, Holder};
use crate::model::{
    AccessKind, BadAccess, Compilation, Failure, Frame, NodeRef, PointerOrigin, PointerSource, Presence, Provenance,
    Subject,
};

const MAX_ERRORS: usize = 3;
/// A short line has so many inputs, outputs and characters of the node's own text.
const SHORT_LINE: [usize; 3] = [14, 8, 60];

pub fn lines(page: &mut Page, explained: &Explanation) {
    explained.verdict.iter().for_each(|each| verdict(page, explained, each));
    instruction(page, explained);
    let values = explained.condition.iter().map(|each| format!("{} = {}", each.name, value(explained, each.value)));
    if !explained.condition.is_empty() {
        page.context(format_args!("In the failed condition, {}", values.collect::<Vec<_>>().join("; ")));
    }
    if let Some(compilation) = explained.compilation().filter(|_| !explained.suspects.is_empty()) {
        let source = explained.suspects.iter().find_map(|suspect| source(explained, suspect));
        page.context(format_args!("The nodes concerned{}:", source.unwrap_or_default()));
        explained.suspects.iter().for_each(|each| suspect(page, compilation, each));
    }
}

fn verdict(page: &mut Page, explained: &Explanation, verdict: &Verdict) {
    verdict.errors().take(MAX_ERRORS).for_each(|error| findings::headline(page, error));
    let tally = findings::tally(verdict);
    let crash = explained.crash.filter(|_| explained.blame == Some(Blame::C2) && !verdict.passed.is_empty());
    match (verdict.errors().next(), crash) {
        (Some(error), _) => page.context(format_args!("verify: {tally}; see `{}`", error.command)),
        (None, Some(crash)) => {
            let function = at_work(&crash.frames).next().map_or("the failing function", Frame::name);
            page.context(format_args!(
                "The graph looks sound ({tally}), so the fault is probably in {function} or a caller."
            ));
        }
        (None, None) => page.context(format_args!("verify: {tally}")),
    }
}

fn instruction(page: &mut Page, explained: &Explanation) {
    let Some(crash) = explained.crash.filter(|crash| matches!(crash.failure, Failure::Signal { .. })) else { return };
    let Some(instruction) = crash.instruction() else { return };
    let Some(access) = &instruction.access else { return };
    let origin = access.origin.as_ref().zip(explained.compilation());
    let origin = origin.map(|(origin, compilation)| format!(", {}", origin_text(compilation, origin)));
    page.context(format_args!("`{}` {}{}.", instruction.text, access_text(access), origin.unwrap_or_default()));
}

fn access_text(access: &BadAccess) -> String {
    let BadAccess { pointer, offset, .. } = *access;
    let through = if pointer == 0 { "a null pointer".to_owned() } else { format!("the bad pointer {pointer:#x}") };
    let verb = match access.kind {
        AccessKind::Read => "read",
        AccessKind::Write => "wrote",
        AccessKind::Call => return format!("called {through}"),
    };
    let source = access.origin.as_ref().map(|origin| &origin.source);
    let is_node =
        matches!(source, Some(PointerSource::Input(_) | PointerSource::Output(_) | PointerSource::FailedCast));
    match &access.node_field {
        Some(field) if is_node => format!("{verb} Node::{field} through {through}"),
        None if is_node && offset == 0 => format!("{verb} a node's vtable through {through}"),
        Some(field) if pointer == 0 => format!("{verb} through {through}, at the offset of Node::{field}"),
        _ if offset == 0 => format!("{verb} through {through}"),
        _ if access.is_through_null() => format!("{verb} at offset {offset:#x} of {through}"),
        _ => format!("{verb} at {:#x}, {offset} bytes from {pointer:#x}", pointer.wrapping_add_signed(offset)),
    }
}

fn origin_text(compilation: &Compilation, origin: &PointerOrigin) -> String {
    let node = compilation.graph.node(origin.node);
    match &origin.source {
        PointerSource::Input(position) if *position >= node.req => format!("found by way of in({position}) of {node}"),
        PointerSource::Input(position) => format!("in({position}) of {node}"),
        PointerSource::Output(position) => format!("raw_out({position}) of {node}"),
        PointerSource::Field { name: Some(name), .. } => format!("{name} of {node}"),
        PointerSource::Field { offset, .. } => format!("the word at offset {offset:#x} of {node}"),
        PointerSource::TableEntry { table: Some(table) } => format!("the entry for {node} in {table}"),
        PointerSource::TableEntry { table: None } => format!("the entry for {node} in a table"),
        PointerSource::Returned { function, .. } => format!("which {function} returned for {node}"),
        PointerSource::FailedCast => format!("from a failed cast of {node}"),
    }
}

fn value(explained: &Explanation, subject: Subject) -> String {
    match (subject, explained.compilation()) {
        (Subject::Node(id), Some(compilation)) => compilation.graph.node(id).to_string(),
        (Subject::Type(id), Some(compilation)) => compilation.graph.ty(id).to_string(),
        (Subject::Loop(id), Some(Compilation { loops: Ok(tree), graph, .. })) => {
            format!("loop {}", tree.get(id).name(graph))
        }
        (Subject::Node(_) | Subject::Type(_) | Subject::Loop(_), _) => "unknown".to_owned(),
        (Subject::Block(name), _) => name.to_string(),
        (Subject::Null, _) => "null".to_owned(),
        (Subject::Integer(number), _) => number.to_string(),
        (Subject::Unsigned(number), _) => number.to_string(),
        (Subject::Boolean(truth), _) => truth.to_string(),
    }
}

fn source(explained: &Explanation, suspect: &Suspect) -> Option<String> {
    let (state, provenance) = suspect.source?;
    let position = state.positions.first()?;
    let line = position.line.map(|line| format!(", line {line}")).unwrap_or_default();
    let (from, note) = if provenance == Provenance::Inferred { ("near", ", inferred") } else { ("from", "") };
    let subject = value(explained, suspect.subject);
    Some(format!(" ({subject} is {from} {} at bci {}{line}{note})", position.method, position.bci))
}

fn holder(Held { holder, frame, .. }: Held) -> String {
    let function = frame.function.as_deref().unwrap_or("the failing frame");
    match holder {
        Holder::BadPointer => "the bad pointer's source".to_owned(),
        Holder::Variable(name) => format!("`{name}` in {function}"),
        Holder::Code => "read on the way to the failure".to_owned(),
        Holder::Register(name) => format!("{name} in {function}"),
        Holder::Stack => format!("on the stack of {function}"),
    }
}

fn suspect(page: &mut Page, compilation: &Compilation, suspect: &Suspect) {
    let graph = &compilation.graph;
    let line = match (suspect.subject, &compilation.loops) {
        (Subject::Node(id), _) if graph.node(id).presence == Presence::Mentioned => {
            format!("{}, whose edges are not known", graph.node(id))
        }
        (Subject::Node(id), _) => short_line(graph.node(id)),
        (Subject::Loop(id), Ok(tree)) => format!("  {}", loops::line(graph, tree.get(id), false).trim()),
        (Subject::Block(name), _) => format!("  block {name}"),
        (Subject::Type(id), _) => format!("  type {}", shortened(graph.ty(id).text.as_str(), 2 * SHORT_LINE[2])),
        _ => return,
    };
    let remark = suspect.held.map(|held| format!("  # {}", holder(held))).unwrap_or_default();
    page.line(format_args!("{}{remark}", line.trim_end()));
}

fn shortened(text: &str, length: usize) -> String {
    text.char_indices().nth(length).map_or(text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// A node's line without its notes, and with only the first of many edges.
fn short_line(node: NodeRef) -> String {
    let whole = node::line(node);
    let parts = whole.split_once("=== ").and_then(|(head, rest)| Some((head, rest.split_once("[[")?)));
    let Some((head, (inputs, rest))) = parts else { return whole };
    let first = |edges: &str, count: usize| {
        let ends = edges.match_indices(' ').map(|(at, _)| at).filter(|&at| at > 0 && !edges[..at].ends_with(' '));
        let end = ends.clone().nth(count - 1).filter(|_| ends.clone().count() > count + 1);
        end.map_or(edges.to_owned(), |end| format!("{} … ", &edges[..end]))
    };
    let outputs = rest.split_once("]]").map_or(rest, |(outputs, _)| outputs);
    let (inputs, outputs) = (first(inputs, SHORT_LINE[0]), first(outputs, SHORT_LINE[1]));
    format!("{head}=== {inputs}[[{outputs}]] {}", shortened(node.spec.as_str(), SHORT_LINE[2]))
}
