//! Lists of node lines, with our remarks on lines of their own.

use std::fmt::Display;
use std::thread;

use super::node::Labels;
use super::{Page, node};
use crate::analysis::search;
use crate::model::{Graph, JvmStateId, NodeId, NodeRef, Presence};

/// A node's line after `prefix`, and what is wrong with the node.
pub fn line(page: &mut Page, prefix: impl Display, node: NodeRef) {
    line_with(page, prefix, node, &Labels::default());
}

fn line_with(page: &mut Page, prefix: impl Display, node: NodeRef, labels: &Labels) {
    if node.presence == Presence::Mentioned {
        return page.context(format_args!("{prefix}{node}: named, but its line is not known"));
    }
    page.line(format_args!("{prefix}{}", node::line_with(node, labels)));
    remarks(page, node);
}

pub fn remarks(page: &mut Page, node: NodeRef) {
    match node.presence {
        Presence::Dead => page.context(format_args!("{node} is dead")),
        Presence::Foreign => page.fault(format_args!("{node} lies outside this compilation's arenas")),
        _ => {}
    }
    match &node.damage {
        Some(why) if why.is_damage() => page.fault(format_args!("{node}: its edges are incomplete: {why}")),
        Some(why) => page.context(format_args!("{node}: its edges are incomplete: {why}")),
        None => {}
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

pub fn list(page: &mut Page, graph: &Graph, nodes: &[NodeId]) {
    nodes.iter().for_each(|&id| line(page, "", graph.node(id)));
}

/// Every node's text, made in the order in which the nodes lie in memory. A dump's own order jumps all over it.
struct Lines {
    text: String,
    /// Where each node's text starts, and where the last one ends.
    bounds: Vec<usize>,
}

impl Lines {
    fn of(graph: &Graph, colour: bool) -> Self {
        let (labels, mut page, mut bounds) = (Labels::of(graph), Page::new(colour), vec![0]);
        for node in graph.all() {
            line_with(&mut page, "", node, &labels);
            bounds.push(page.bytes_written());
        }
        Lines { text: page.take(), bounds }
    }

    fn of_node(&self, id: NodeId) -> &str {
        &self.text[self.bounds[id.position()]..self.bounds[id.position() + 1]]
    }
}

/// Every known node: what `root->dump(9999)` prints, then the rest under headings.
pub fn graph(page: &mut Page, graph: &Graph) {
    if let Some(why) = graph.root.as_ref().err().filter(|why| why.is_damage()) {
        page.fault(format_args!("Root is not known: {why}"));
    }
    let (lines, order) = thread::scope(|scope| {
        let lines = scope.spawn(|| Lines::of(graph, page.has_colour()));
        let order = search::everything(graph);
        (lines.join().expect("printing doesn't panic"), order)
    });
    let presences: Vec<Presence> = graph.nodes.iter().map(|node| node.presence).collect();
    let presence = |id: &NodeId| presences[id.position()];
    for nodes in order.chunk_by(|a, b| presence(a) == presence(b)) {
        if presence(&nodes[0]) == Presence::Detached {
            page.context(format_args!("Root doesn't lead to these {}: under construction, or unused", nodes.len()));
        }
        nodes.iter().for_each(|&id| page.document(lines.of_node(id)));
    }
    if let Some(worklist) = graph.worklist.as_ref().ok().filter(|worklist| !worklist.is_empty()) {
        let indices: String = worklist.iter().map(|&id| format!(" {}", graph.node(id).idx)).collect();
        page.context(format_args!("IGVN worklist:{indices}"));
    }
}

/// What a node's line doesn't say. `witness` is the safepoint from which its source position is inferred.
pub fn details(page: &mut Page, node: NodeRef, witness: Option<NodeRef>) {
    let graph = node.graph;
    let is_queued = graph.worklist.as_ref().is_ok_and(|worklist| worklist.contains(&node.id));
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
        node.gvn_type.map(|id| graph.ty(id)).filter(|&held| node.bottom_type().is_none_or(|own| own.text != held.text))
    {
        page.context(format_args!("  IGVN type: {}", held.text));
    }
    match (node.jvms, node.notes, witness.and_then(|witness| Some((witness, witness.jvms?)))) {
        (Some(own), ..) => positions(page, graph, "JVM state", own),
        (_, Some(notes), _) => positions(page, graph, "source", notes),
        (.., Some((witness, state))) => positions(page, graph, format_args!("source, inferred from {witness}"), state),
        _ => {}
    }
}

fn positions(page: &mut Page, graph: &Graph, label: impl Display, state: JvmStateId) {
    for (depth, position) in graph.jvm_state(state).positions.iter().enumerate() {
        let label: &dyn Display = if depth == 0 { &label } else { &"  inlined into" };
        page.context(format_args!("  {label}: {position}"));
    }
}
