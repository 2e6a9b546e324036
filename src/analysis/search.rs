//! Searches of the graph: by a test, or breadth first as HotSpot's `dump_bfs` does.

use rustc_hash::{FxHashMap, FxHashSet};

use super::categories::Categories;
use crate::model::{Graph, NodeId, NodeRef};

#[derive(Clone, Copy, Debug, Default)]
pub struct Search {
    pub depth: u32,
    pub inputs: bool,
    pub outputs: bool,
    /// The nodes to pass through.
    pub visit: Categories,
    /// The nodes to list without passing through them.
    pub boundary: Categories,
    /// Lists only a shortest path to this node.
    pub target: Option<NodeId>,
    /// Lists all paths to the target that are no longer than `depth`.
    pub all_paths: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reached {
    pub id: NodeId,
    pub distance: u32,
    /// The steps from here to the target, when all paths were asked for.
    pub remaining: u32,
}

#[derive(Default)]
pub struct Outcome {
    /// Definitions before their uses, if the search went one way.
    pub nodes: Vec<Reached>,
    /// How many nodes were left out because their category isn't known.
    pub untyped: usize,
}

impl Search {
    pub fn run(&self, start: NodeRef) -> Outcome {
        let mut nodes = vec![Reached { id: start.id, distance: 0, remaining: 0 }];
        let mut positions = FxHashMap::from_iter([(start.id, 0)]);
        let mut sources: Vec<Vec<usize>> = vec![Vec::new()];
        let mut untyped = FxHashSet::default();
        for at in 0.. {
            let Some(&Reached { id, distance, .. }) = nodes.get(at).filter(|at| at.distance < self.depth) else {
                break;
            };
            let node = start.graph.node(id);
            if at > 0 && (self.visit.accepts(node) != Some(true) || node.is("Root")) {
                continue;
            }
            let inputs = node.required_inputs().map(|(_, input)| input).filter(|_| self.inputs);
            for next in inputs.chain(node.uses().filter(|_| self.outputs)).filter(|&next| next != node) {
                match self.visit.with(self.boundary).accepts(next) {
                    _ if next == start => {}
                    Some(true) => {}
                    Some(false) => continue,
                    None => {
                        untyped.insert(next.id);
                        continue;
                    }
                }
                let position = *positions.entry(next.id).or_insert_with(|| {
                    nodes.push(Reached { id: next.id, distance: distance + 1, remaining: 0 });
                    sources.push(Vec::new());
                    nodes.len() - 1
                });
                sources[position].push(at);
            }
        }
        if let Some(target) = self.target {
            let mut on_path = vec![false; nodes.len()];
            positions.get(&target).inspect(|&&target| self.trace_back(target, &mut nodes, &sources, &mut on_path));
            nodes =
                nodes.into_iter().zip(on_path).filter_map(|(node, is_on_path)| is_on_path.then_some(node)).collect();
        }
        if !self.outputs {
            nodes.reverse();
        }
        Outcome { nodes, untyped: untyped.len() }
    }

    fn trace_back(&self, target: usize, nodes: &mut [Reached], sources: &[Vec<usize>], on_path: &mut [bool]) {
        on_path[target] = true;
        let mut queue = std::collections::VecDeque::from([target]);
        while let Some(at) = queue.pop_front() {
            // A node's first source is the one that found it, and so lies on a shortest path.
            let wanted = if self.all_paths { usize::MAX } else { usize::from(at > 0) };
            let remaining = nodes[at].remaining + 1;
            for &source in sources[at].iter().take(wanted) {
                if !on_path[source] && nodes[source].distance + remaining <= self.depth {
                    (on_path[source], nodes[source].remaining) = (true, remaining);
                    queue.push_back(source);
                }
            }
        }
    }
}

/// The known nodes that pass the test, by index, with old ones last.
pub fn find(graph: &Graph, mut test: impl FnMut(NodeRef) -> bool) -> Vec<NodeId> {
    let mut nodes: Vec<NodeRef> = graph.known().filter(|&node| test(node)).collect();
    nodes.sort_by_key(|node| (node.old, node.idx));
    nodes.into_iter().map(|node| node.id).collect()
}
