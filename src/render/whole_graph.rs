//! Every node of a graph, which may have hundreds of thousands.

use std::ops::Range;
use std::thread;

use super::node::{Labels, write_line};
use super::{Page, listing};
use crate::analysis::surroundings::everything;
use crate::model::{Graph, NodeId, Presence};

/// What `root->dump(9999)` prints, then the rest under headings.
pub fn list(page: &mut Page, graph: &Graph) {
    if let Some(why) = graph.root.as_ref().err().filter(|why| why.is_damage()) {
        page.fault(format_args!("Root is not known: {why}"));
    }
    let (labels, middle, colour) = (Labels::of(graph), graph.nodes.len() * 2 / 3, page.has_colour());
    // Each thread has about as much to do.
    let (front, (back, order)) = thread::scope(|scope| {
        let rest = scope.spawn(|| (Lines::of(graph, middle..graph.nodes.len(), &labels, colour), everything(graph)));
        (Lines::of(graph, 0..middle, &labels, colour), rest.join().expect("printing doesn't panic"))
    });
    let text =
        |id: NodeId| id.position().checked_sub(middle).map_or_else(|| front.at(id.position()), |rest| back.at(rest));
    page.reserve(front.text.len() + back.text.len());
    for nodes in order.chunk_by(|a, b| a.0 == b.0) {
        if nodes[0].0 == Presence::Detached {
            page.context(format_args!("Root doesn't lead to these {}: under construction, or unused", nodes.len()));
        }
        nodes.iter().for_each(|&(_, id)| page.document(text(id)));
    }
    if let Some(worklist) = graph.worklist.as_ref().ok().filter(|worklist| !worklist.is_empty()) {
        let indices: String = worklist.iter().map(|&id| format!(" {}", graph.node(id).idx)).collect();
        page.context(format_args!("IGVN worklist:{indices}"));
    }
}

/// Some nodes' text, made in the order in which the nodes lie in memory. A dump's own order jumps all over it.
struct Lines {
    text: String,
    /// Where each node's text starts, and where the last one ends.
    bounds: Vec<usize>,
}

impl Lines {
    fn of(graph: &Graph, positions: Range<usize>, labels: &Labels, colour: bool) -> Self {
        /// Enough for most lines of a product build.
        const TYPICAL_LINE: usize = 96;
        let (mut page, mut bounds) = (Page::new(colour), vec![0]);
        page.reserve(TYPICAL_LINE * positions.len());
        for node in positions.map(|position| graph.node(NodeId::at(position))) {
            page.line_by(|line| write_line(line, node, labels));
            listing::remarks(&mut page, node);
            bounds.push(page.bytes_written());
        }
        Lines { text: page.take(), bounds }
    }

    fn at(&self, position: usize) -> &str {
        &self.text[self.bounds[position]..self.bounds[position + 1]]
    }
}
