//! Narrows a diff to one loop.

use rustc_hash::FxHashSet;

use super::Diff;
use crate::analysis::node_locations::NodeLocations;
use crate::model::{Compilation, CompilationRef, LoopId, NodeId};

/// A loop's head and tail. A transformation may replace one of them.
pub type Ends = [Option<NodeId>; 2];

/// What a loop consists of on one side.
#[derive(Default)]
struct Extent {
    nodes: FxHashSet<NodeId>,
    /// Of the stored tree.
    loops: FxHashSet<LoopId>,
}

impl Extent {
    fn of(compilation: &Compilation, [head, tail]: Ends) -> Option<Self> {
        let places = NodeLocations::of(compilation);
        let tree = places.tree.as_ref().ok()?;
        let by_head = tree.iter().find(|(_, each)| head.is_some() && each.head.node() == head);
        let (top, _) = by_head.or_else(|| tree.iter().find(|(_, each)| tail.is_some() && each.tail.node() == tail))?;
        let loops = tree.subtree(top).map(|(id, _)| id).collect();
        let mut nodes = FxHashSet::from_iter(places.nodes_in(top));
        // A node that a transformation has just made may have no place yet. It belongs where its inputs are.
        let mut pending: Vec<NodeId> = nodes.iter().copied().collect();
        while let Some(id) = pending.pop() {
            let unplaced = compilation.graph.node(id).uses().filter(|user| places.loop_of(user.id).is_none());
            pending.extend(unplaced.map(|user| user.id).filter(|&user| nodes.insert(user)));
        }
        Some(Extent { nodes, loops })
    }
}

impl Diff {
    /// Keeps what lies in the loop with these ends, before or after.
    pub fn keep_loop(&mut self, sides: [CompilationRef; 2], ends: [Ends; 2]) {
        let [before, after] = [0, 1].map(|at| Extent::of(sides[at].compilation, ends[at]).unwrap_or_default());
        self.added.retain(|id| after.nodes.contains(id));
        self.removed.retain(|id| before.nodes.contains(id));
        self.swept.retain(|id| before.nodes.contains(id));
        self.changed.retain(|change| before.nodes.contains(&change.before) || after.nodes.contains(&change.after));
        let holds = |extent: &Extent, id: Option<LoopId>| id.is_some_and(|id| extent.loops.contains(&id));
        if let Ok(changes) = &mut self.loops {
            changes.retain(|change| holds(&before, change.before) || holds(&after, change.after));
        }
    }
}
