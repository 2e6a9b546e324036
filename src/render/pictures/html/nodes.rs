//! The nodes and their edges, for the page.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::tables::{Identities, Identity, TextId, Texts};
use crate::analysis::control_flow::ControlFlow;
use crate::analysis::source::NearestSafepoints;
use crate::model::{Graph, NodeRef};
use crate::render::pictures::{Category, index, is_constant, line, wires};
use crate::render::{Page, listing};

#[derive(Clone, PartialEq, Serialize)]
pub struct NodeData {
    /// Its index, made unique, for links.
    key: String,
    class: TextId,
    category: &'static str,
    presence: &'static str,
    /// `phi`, `constant`, `top`, `root`, `loop` or `halt`: the classes that the picture treats apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    spec: TextId,
    line: TextId,
    /// What `node` says under the line.
    facts: Vec<TextId>,
    /// The definition, the input's position if that is known, and what flows.
    inputs: Vec<(Identity, Option<usize>, &'static str)>,
    /// Of a control node.
    #[serde(skip_serializing_if = "Option::is_none")]
    predecessors: Option<Vec<Identity>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trap_reason: Option<TextId>,
}

pub fn describe(flow: &ControlFlow, identities: &Identities, texts: &mut Texts) -> FxHashMap<Identity, NodeData> {
    let graph = flow.graph;
    let mut inputs = vec![Vec::new(); graph.nodes.len()];
    for wire in wires(&graph.all().collect::<Vec<_>>()) {
        inputs[wire.to.id.position()].push((identities.of(wire.from.id), wire.position, wire.category().name()));
    }
    let (safepoints, mut page) = (NearestSafepoints::find(graph), Page::default());
    let queued: FxHashSet<_> = graph.worklist.iter().flatten().collect();
    let rows = graph.all().zip(keys(graph)).zip(inputs).map(|((node, key), inputs)| {
        listing::remarks(&mut page, node);
        listing::details_with(&mut page, node, safepoints.of(node), queued.contains(&node.id));
        let predecessors = || flow.predecessors(node.id).map(|id| identities.of(id)).collect();
        let data = NodeData {
            key,
            class: texts.add(node.name()),
            category: Category::of(node).name(),
            presence: node.presence.name(),
            kind: kind(node),
            spec: texts.add(node.spec.as_str().trim()),
            line: texts.add(&line(node)),
            facts: page.take().lines().map(|fact| texts.add(fact.trim_start_matches(['#', ' ']))).collect(),
            inputs,
            predecessors: flow.contains(node.id).then(predecessors),
            trap_reason: node.attributes().trap_reason.as_ref().map(|reason| texts.add(reason)),
        };
        (identities.of(node.id), data)
    });
    rows.collect()
}

/// `591`, and `591.1` for a second, less current holder of that index.
fn keys(graph: &Graph) -> Vec<String> {
    let mut most_current_first: Vec<NodeRef> = graph.all().collect();
    most_current_first.sort_by_key(|node| node.presence);
    let (mut keys, mut holders) = (vec![String::new(); graph.nodes.len()], FxHashMap::default());
    for node in most_current_first {
        let earlier = *holders.entry((node.old, node.idx)).and_modify(|count| *count += 1).or_insert(0);
        keys[node.id.position()] = if earlier == 0 { index(node) } else { format!("{}.{earlier}", index(node)) };
    }
    keys
}

fn kind(node: NodeRef) -> Option<&'static str> {
    let classes = [("Phi", "phi"), ("Root", "root"), ("Loop", "loop"), ("Halt", "halt")];
    match node {
        _ if node.is_top() => Some("top"),
        _ if is_constant(node) => Some("constant"),
        _ => classes.into_iter().find(|(class, _)| node.is(class)).map(|(_, kind)| kind),
    }
}
