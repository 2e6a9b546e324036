//! The nodes, loops, blocks and types that a thread was working on, by what its frames hold.

use std::collections::VecDeque;

use crate::model::{Compilation, Frame, Graph, NodeId, NodeRef, Subject};

/// Of the nodes that the last instructions read, so many are as good as held.
const LAST_READ: usize = 4;

/// What holds a subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder<'e> {
    /// The pointer that the failing instruction followed was taken from it.
    BadPointer,
    Variable(&'e str),
    /// The last instructions read it.
    Code,
    Register(&'e str),
    Stack,
}

#[derive(Clone, Copy)]
pub struct Held<'e> {
    pub subject: Subject,
    pub holder: Holder<'e>,
    pub frame: &'e Frame,
    /// How many calls lie between that frame and the failure. Inlined ones don't count.
    pub depth: usize,
}

/// Nearest to the failure first, each subject once. Root, top and the whole method's loop tell nothing.
pub fn in_hand<'e>(compilation: &'e Compilation, stack: &'e [Frame]) -> Vec<Held<'e>> {
    let (mut sure, mut on_stack) = (Vec::new(), Vec::new());
    let calls = stack.split_inclusive(|frame| !frame.inlined);
    for (depth, call) in calls.enumerate() {
        let own = &call[call.len() - 1];
        let held = |subject, holder, frame| Held { subject, holder, frame, depth };
        let origin = own.instruction.iter().filter_map(|instruction| instruction.access.as_ref()?.origin.as_ref());
        sure.extend(origin.map(|origin| held(Subject::Node(origin.node), Holder::BadPointer, own)));
        for frame in call {
            // In a long function, the first parameters and the latest locals are what the code is about.
            let nodes = frame.variables.iter().enumerate().filter(|(_, each)| each.value.node().is_some());
            let second = nodes.map(|(position, _)| position).nth(1).unwrap_or(frame.variables.len());
            let (first, rest) = frame.variables.split_at(second);
            sure.extend(
                first.iter().chain(rest.iter().rev()).map(|each| held(each.value, Holder::Variable(&each.name), frame)),
            );
        }
        let read = own.instruction.iter().flat_map(|instruction| instruction.last_read.iter().take(LAST_READ));
        sure.extend(read.map(|&id| held(Subject::Node(id), Holder::Code, own)));
        sure.extend(own.registers.iter().filter_map(|each| Some(held(each.holds?, Holder::Register(&each.name), own))));
        on_stack.extend(own.on_stack.iter().map(|&subject| held(subject, Holder::Stack, own)));
    }
    // A word of the innermost frames tells more than a variable far out.
    let near = sure.partition_point(|held| held.depth < 3);
    sure.splice(near..near, on_stack);
    let mut seen = rustc_hash::FxHashSet::default();
    sure.retain(|held| is_telling(compilation, held.subject) && seen.insert(held.subject));
    sure
}

fn is_telling(compilation: &Compilation, subject: Subject) -> bool {
    match subject {
        Subject::Node(id) => !is_everywhere(compilation.graph.node(id)),
        Subject::Loop(id) => compilation.loops.as_ref().is_ok_and(|tree| tree.get(id).parent.is_some()),
        Subject::Block(_) | Subject::Type(_) => true,
        Subject::Null | Subject::Integer(_) | Subject::Unsigned(_) | Subject::Boolean(_) => false,
    }
}

/// Whether it is next to nearly every node.
fn is_everywhere(node: NodeRef) -> bool {
    node.is_top() || node.is("Root")
}

/// The node itself, or a loop's head.
pub fn node_of(compilation: &Compilation, subject: Subject) -> Option<NodeId> {
    match subject {
        Subject::Loop(id) => compilation.loops.as_ref().ok()?.get(id).head.node(),
        other => other.node(),
    }
}

/// By node, how many edges lie between it and the nearest of `starts`; `u32::MAX` if there is no way.
pub fn distances(graph: &Graph, starts: impl Iterator<Item = NodeId>) -> Vec<u32> {
    let mut distances = vec![u32::MAX; graph.nodes.len()];
    let mut queue: VecDeque<(NodeId, u32)> = starts.map(|id| (id, 0)).collect();
    while let Some((id, steps)) = queue.pop_front() {
        let node = graph.node(id);
        if distances[id.position()] == u32::MAX && !is_everywhere(node) {
            distances[id.position()] = steps;
            // A constant or a parameter joins nodes that have nothing to do with each other.
            if !["Con", "Parm", "Start"].iter().any(|class| node.is(class)) {
                queue.extend(node.defs().chain(node.uses()).map(|next| (next.id, steps + 1)));
            }
        }
    }
    distances
}
