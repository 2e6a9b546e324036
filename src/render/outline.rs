//! The loops with their nodes, as `PhaseIdealLoop::dump` prints them.

use super::{Page, listing, loops, node};
use crate::analysis::outline::{IdomCheck, Item, Row};
use crate::analysis::structure::Structure;
use crate::model::{LoopTree, NodeId, NodeRef};

pub fn outline(page: &mut Page, structure: &Structure, tree: &LoopTree, items: &[Item], with_body: bool) {
    let graph = structure.flow.graph;
    if !structure.is_stored() {
        page.context("each data node stands at its early control");
    }
    for item in items {
        let (each, indent) = (tree.get(item.in_loop), " ".repeat(loops::indent(tree.get(item.in_loop))));
        let print = |page: &mut Page, prefix: String, node: NodeRef| match item.is_extra {
            true => page.context(format_args!("{prefix}{}", node::line(node))),
            false => listing::line(page, prefix, node),
        };
        match item.row {
            Row::Loop(_) if item.is_extra => page.context(loops::line(graph, each, with_body)),
            Row::Loop(_) => loops::line_and_faults(page, graph, each, with_body),
            Row::Data(id) => print(page, format!("{indent} "), graph.node(id)),
            Row::Control(id) if graph.root == Ok(id) => print(page, format!("{indent}C"), graph.node(id)),
            Row::Control(id) => {
                let (node, idx) = (graph.node(id), |id: NodeId| graph.node(id).idx);
                let IdomCheck { computed, cached, false_alarm } = IdomCheck::of(structure, node);
                let label = computed.map_or("?".to_owned(), |id| idx(id).to_string());
                print(page, format!("{indent}C ID:{label}"), node);
                if let Some((computed, cached)) = computed.zip(cached).filter(|(computed, cached)| computed != cached) {
                    page.fault(format_args!(
                        "BROKEN IDOM!  Computed as: {}, cached as: {}",
                        idx(computed),
                        idx(cached)
                    ));
                    false_alarm.inspect(|why| page.context(why));
                }
            }
        }
    }
}
