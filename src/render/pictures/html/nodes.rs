//! The nodes and their edges, for the page.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::tables::{Identities, Identity, TextId, Texts};
use crate::analysis::control_flow::ControlFlow;
use crate::analysis::source::NearestSafepoints;
use crate::model::{Graph, NodeRef};
use crate::render::node::Labels;
use crate::render::pictures::{CategoryTable, Wire, index, input_wires, is_constant, line, plain, unprinted_wires};
use crate::render::{Page, listing};

#[derive(PartialEq, Serialize)]
pub struct NodeData {
    /// For links: `591`, and `591.1` for a second, less current holder of that index.
    key: String,
    class: TextId,
    category: &'static str,
    presence: &'static str,
    /// `phi`, `constant`, `top`, `root`, `loop` or `halt`: the classes that the picture treats apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    spec: TextId,
    line: String,
    /// What `node` says under the line.
    facts: Vec<String>,
    /// The definition, the input's position if that is known, and what flows.
    inputs: Vec<(Identity, Option<usize>, &'static str)>,
    /// Of a control node.
    #[serde(skip_serializing_if = "Option::is_none")]
    predecessors: Option<Vec<Identity>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trap_reason: Option<TextId>,
}

pub fn describe<'a>(
    flow: &'a ControlFlow,
    categories: &'a CategoryTable,
    identities: &'a Identities,
    texts: &'a mut Texts,
) -> impl Iterator<Item = (Identity, NodeData)> {
    let graph = flow.graph;
    let mut unprinted = FxHashMap::<_, Vec<Wire>>::default();
    unprinted_wires(graph).for_each(|wire| unprinted.entry(wire.to.id).or_default().push(wire));
    let (safepoints, mut page) = (NearestSafepoints::find(graph), Page::default());
    let labels = Labels::of(graph);
    let queued: FxHashSet<_> = graph.worklist.iter().flatten().collect();
    graph.all().zip(earlier_holders(graph)).map(move |(node, earlier)| {
        let wires = input_wires(node).chain(unprinted.remove(&node.id).into_iter().flatten());
        listing::remarks(&mut page, node);
        listing::details_with(&mut page, node, safepoints.of(node), queued.contains(&node.id));
        let predecessors = || flow.predecessors(node.id).map(|id| identities.of(id)).collect();
        let data = NodeData {
            key: if earlier == 0 { index(node) } else { format!("{}.{earlier}", index(node)) },
            class: texts.add(node.name()),
            category: categories.of(node).name(),
            presence: node.presence.name(),
            kind: kind(node),
            spec: texts.add(node.spec.as_str().trim()),
            line: plain(&line(node, &labels)).into(),
            facts: page.take().lines().map(|fact| plain(fact.trim_start_matches(['#', ' '])).into()).collect(),
            inputs: wires
                .map(|wire| (identities.of(wire.from.id), wire.position, categories.of_wire(&wire).name()))
                .collect(),
            predecessors: flow.contains(node.id).then(predecessors),
            trap_reason: node.attributes().trap_reason.as_ref().map(|reason| texts.add(reason)),
        };
        (identities.of(node.id), data)
    })
}

/// For each node, how many more current ones have its index.
fn earlier_holders(graph: &Graph) -> Vec<usize> {
    let mut most_current_first: Vec<_> =
        graph.all().map(|node| ((node.old, node.idx), node.presence, node.id)).collect();
    most_current_first.sort_unstable();
    let mut earlier = vec![0; graph.nodes.len()];
    for holders in most_current_first.chunk_by(|a, b| a.0 == b.0) {
        holders.iter().enumerate().for_each(|(count, (.., id))| earlier[id.position()] = count);
    }
    earlier
}

fn kind(node: NodeRef) -> Option<&'static str> {
    let classes = [("Phi", "phi"), ("Root", "root"), ("Loop", "loop"), ("Halt", "halt")];
    match node {
        _ if node.is_top() => Some("top"),
        _ if is_constant(node) => Some("constant"),
        _ => classes.into_iter().find(|(class, _)| node.is(class)).map(|(_, kind)| kind),
    }
}
