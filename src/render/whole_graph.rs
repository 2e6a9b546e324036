//! Every node of a graph, which may have hundreds of thousands.

use super::node::{Labels, write_line};
use super::{Page, listing};
use crate::analysis::dump_order::whole_graph_order;
use crate::model::{Graph, NodeId, Presence};

/// What `root->dump(9999)` prints, then the rest under headings.
pub fn list(page: &mut Page, graph: &Graph) {
    if let Some(why) = graph.root.as_ref().err().filter(|why| why.is_damage()) {
        page.fault(format_args!("Root is not known: {why}"));
    }
    let (order, lines) = crate::parallel::both(|| whole_graph_order(graph), || Lines::of(graph, page.has_colour()));
    page.reserve(lines.text.len());
    for nodes in order.chunk_by(|a, b| a.0 == b.0) {
        if nodes[0].0 == Presence::Detached {
            page.context(format_args!("Root doesn't lead to these {}: under construction, or unused", nodes.len()));
        }
        nodes.iter().for_each(|&(_, id)| page.document(lines.of_node(id)));
    }
    if let Some(worklist) = graph.worklist.as_ref().ok().filter(|worklist| !worklist.is_empty()) {
        let indices: String = worklist.iter().map(|&id| format!(" {}", graph.node(id).idx)).collect();
        page.context(format_args!("IGVN worklist:{indices}"));
    }
}

/// The nodes' text, made in the order in which the nodes lie in memory. A dump's own order jumps all over it.
struct Lines {
    text: String,
    /// Where each node's text starts, and where the last one ends.
    bounds: Vec<usize>,
}

impl Lines {
    fn of(graph: &Graph, colour: bool) -> Self {
        /// Enough for most lines of a product build.
        const TYPICAL_LINE: usize = 96;
        let (mut page, mut bounds, labels) = (Page::new(colour), vec![0], Labels::of(graph));
        page.reserve(TYPICAL_LINE * graph.nodes.len());
        for node in graph.all() {
            page.line_by(|line| write_line(line, node, &labels));
            listing::remarks(&mut page, node);
            bounds.push(page.bytes_written());
        }
        Lines { text: page.take(), bounds }
    }

    fn of_node(&self, id: NodeId) -> &str {
        &self.text[self.bounds[id.position()]..self.bounds[id.position() + 1]]
    }
}
