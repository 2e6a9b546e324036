//! Infers where in the Java source a node belongs, for builds that keep no node notes.

use std::collections::VecDeque;

use crate::model::{Graph, NodeId, NodeRef, Presence};

/// For each node, the nearest safepoint or call that depends on it. That one's JVM state is seldom far off.
pub struct NearestSafepoints(Vec<Option<NodeId>>);

impl NearestSafepoints {
    pub fn find(graph: &Graph) -> Self {
        let mut safepoints = vec![None; graph.nodes.len()];
        // The parser's maps are SafePoints too, but their bci is not kept up to date.
        let is_real = |node: &NodeRef| {
            node.presence == Presence::Live || (node.presence == Presence::Detached && node.is("Call"))
        };
        let mut states: Vec<NodeRef> = graph.all().filter(|node| node.jvms.is_some()).filter(is_real).collect();
        // Of those equally near, the one that was parsed first.
        states.sort_by_key(|node| node.idx);
        states.iter().for_each(|node| safepoints[node.id.position()] = Some(node.id));
        let mut queue = VecDeque::from(states);
        while let Some(node) = queue.pop_front() {
            for (_, def) in node.required_inputs().filter(|(_, def)| Some(*def) != graph.root()) {
                if safepoints[def.id.position()].is_none() {
                    safepoints[def.id.position()] = safepoints[node.id.position()];
                    queue.push_back(def);
                }
            }
        }
        NearestSafepoints(safepoints)
    }

    /// `None` for a node that has a position of its own, and for one that the whole method shares.
    pub fn of<'g>(&self, node: NodeRef<'g>) -> Option<NodeRef<'g>> {
        let is_shared = ["Con", "Start", "Parm"].iter().any(|class| node.is(class)) || node.defs().next().is_none();
        if node.jvms.is_some() || node.notes.is_some() || is_shared {
            return None;
        }
        let call = node.input(0).filter(|call| node.projection.is_some() && call.jvms.is_some());
        call.or(self.0[node.id.position()].map(|id| node.graph.node(id)))
    }
}
