//! Lists of node lines, with our remarks on lines of their own.

use std::fmt::Display;

use super::{Page, node};
use crate::model::{Graph, JvmStateId, NodeId, NodePart, NodeRef, Presence};

/// A node's line after `prefix`, and what is wrong with the node.
pub fn line(page: &mut Page, prefix: impl Display, node: NodeRef) {
    if node.presence == Presence::Mentioned {
        return page.context(format_args!("{prefix}{node}: named, but its line is not known"));
    }
    page.line(format_args!("{prefix}{}", node::line(node)));
    remarks(page, node);
}

pub fn remarks(page: &mut Page, node: NodeRef) {
    match node.presence {
        Presence::Dead => page.context(format_args!("{node} is dead")),
        Presence::Foreign => page.fault(format_args!("{node} lies outside this compilation's arenas")),
        _ => {}
    }
    match node.damage.as_deref() {
        Some(why) if why.is_damage() => page.fault(format_args!("{node}: its edges are incomplete: {why}")),
        Some(why) => page.context(format_args!("{node}: its edges are incomplete: {why}")),
        None => {}
    }
    // The line itself shows that its text is incomplete, and a build without some layout has said so once.
    for (part, why) in node.attributes().unread.iter().filter(|(part, why)| *part != NodePart::Spec && why.is_damage())
    {
        page.context(format_args!("{node}: {} can't be read: {why}", part_name(*part)));
    }
    for (accessor, edges) in [("in", &node.inputs), ("raw_out", &node.outputs)] {
        let mut bad = edges.iter().enumerate().filter_map(|(position, edge)| Some((position, edge.fault()?)));
        if let Some((position, (address, why))) = bad.next() {
            let more = Some(bad.count()).filter(|&more| more > 0).map(|more| format!(", like {more} more"));
            page.fault(format_args!(
                "{node}: {accessor}({position}) is {address:#x}: {why}{}",
                more.unwrap_or_default()
            ));
        }
    }
}

fn part_name(part: NodePart) -> &'static str {
    match part {
        NodePart::Spec => "a part of its text",
        NodePart::GvnType => "its IGVN type",
        NodePart::Jvms => "its JVM state",
        NodePart::Notes => "its node notes",
        NodePart::Placement => "its stored control or dominator",
        NodePart::LiveRange => "its live range or register",
        NodePart::IsCfg => "whether it is control",
    }
}

pub fn list(page: &mut Page, graph: &Graph, nodes: &[NodeId]) {
    nodes.iter().for_each(|&id| line(page, "", graph.node(id)));
}

/// What a node's line doesn't say. `safepoint` is the safepoint from which its source position is inferred.
pub fn details(page: &mut Page, node: NodeRef, safepoint: Option<NodeRef>) {
    let is_queued = node.graph.worklist.as_ref().is_ok_and(|worklist| worklist.contains(&node.id));
    details_with(page, node, safepoint, is_queued);
}

/// The same for a caller that asks about every node, and so knows without a search which are on the IGVN worklist.
pub fn details_with(page: &mut Page, node: NodeRef, safepoint: Option<NodeRef>, is_queued: bool) {
    let graph = node.graph;
    let address = node.address.map(|address| format!("at {address:#x}"));
    let states = [(node.presence == Presence::Detached, "not reached from Root"), (is_queued, "on the IGVN worklist")];
    let states = states.into_iter().filter(|&(holds, _)| holds).map(|(_, state)| state.to_owned());
    let facts: Vec<String> = address.into_iter().chain(states).collect();
    if !facts.is_empty() {
        page.context(format_args!("  {}", facts.join(", ")));
    }
    match &node.ty {
        Ok(ty) => page.context(format_args!("  type: {}", graph.ty(*ty).text)),
        Err(why) if why.is_damage() => page.fault(format_args!("{node}: its type is not known: {why}")),
        Err(_) => {}
    }
    if let Some(held) =
        node.gvn_type.map(|id| graph.ty(id)).filter(|&held| node.bottom_type().is_none_or(|own| own != held))
    {
        page.context(format_args!("  IGVN type: {}", held.text));
    }
    let range = node.attributes().live_range.map(|range| format!("live range: L{range}"));
    let allocation: Vec<String> =
        range.into_iter().chain(node.attributes().register.as_ref().map(|name| format!("register: {name}"))).collect();
    if !allocation.is_empty() {
        page.context(format_args!("  {}", allocation.join(", ")));
    }
    match (node.jvms, node.notes, safepoint.and_then(|safepoint| Some((safepoint, safepoint.jvms?)))) {
        (Some(own), ..) => positions(page, graph, "JVM state", own),
        (_, Some(notes), _) => positions(page, graph, "source", notes),
        (.., Some((safepoint, state))) => {
            positions(page, graph, format_args!("source, inferred from {safepoint}"), state)
        }
        _ => {}
    }
}

fn positions(page: &mut Page, graph: &Graph, label: impl Display, state: JvmStateId) {
    for (depth, position) in graph.jvm_state(state).positions.iter().enumerate() {
        let label: &dyn Display = if depth == 0 { &label } else { &"  inlined into" };
        page.context(format_args!("  {label}: {position}"));
    }
}
