//! The nodes and the loop that the failing frames were working on.

use std::collections::VecDeque;

use crate::analysis::checks::Verdict;
use crate::analysis::source::NearestSafepoints;
use crate::model::{Compilation, Frame, JvmState, NodeId, NodeRef, Provenance, Subject};

const MAX_NODES: usize = 3;

pub struct Suspect<'e> {
    pub subject: Subject,
    pub variable: &'e str,
    pub frame: &'e Frame,
    /// Where it comes from in the Java source: the innermost inlined method first.
    pub source: Option<(&'e JvmState, Provenance)>,
}

/// The innermost few nodes and the innermost loop. Root, top and the whole method's loop tell nothing.
pub fn in_frames<'e>(compilation: &'e Compilation, stack: &'e [Frame]) -> Vec<Suspect<'e>> {
    let graph = &compilation.graph;
    let safepoints = NearestSafepoints::find(graph);
    let mut suspects: Vec<Suspect> = Vec::new();
    for (frame, variable) in stack.iter().flat_map(|frame| frame.variables.iter().map(move |each| (frame, each))) {
        let loops = suspects.iter().filter(|suspect| matches!(suspect.subject, Subject::Loop(_))).count();
        let is_wanted = match variable.value {
            Subject::Node(id) => {
                suspects.len() - loops < MAX_NODES && !graph.node(id).is_top() && !graph.node(id).is("Root")
            }
            Subject::Block(_)
            | Subject::Type(_)
            | Subject::Null
            | Subject::Integer(_)
            | Subject::Unsigned(_)
            | Subject::Boolean(_) => false,
            Subject::Loop(id) => {
                loops == 0 && compilation.loops.as_ref().is_ok_and(|tree| tree.get(id).parent.is_some())
            }
        };
        if is_wanted && suspects.iter().all(|suspect| suspect.subject != variable.value) {
            let source = node_of(compilation, variable.value).and_then(|id| source(graph.node(id), &safepoints));
            suspects.push(Suspect { subject: variable.value, variable: &variable.name, frame, source });
        }
    }
    suspects
}

fn source<'e>(node: NodeRef<'e>, safepoints: &NearestSafepoints) -> Option<(&'e JvmState, Provenance)> {
    let own = node.notes.or(node.jvms).map(|state| (state, Provenance::Stored));
    let (state, provenance) = own.or_else(|| Some((safepoints.of(node)?.jvms?, Provenance::Inferred)))?;
    Some((node.graph.jvm_state(state), provenance))
}

/// The node itself, or a loop's head.
fn node_of(compilation: &Compilation, subject: Subject) -> Option<NodeId> {
    match subject {
        Subject::Loop(id) => compilation.loops.as_ref().ok()?.get(id).head.node(),
        other => other.node(),
    }
}

/// Orders the errors, and the notes, by how many edges lie between them and a suspect.
pub fn nearest_first(verdict: &mut Verdict, compilation: &Compilation, suspects: &[Suspect]) {
    let graph = &compilation.graph;
    let mut distance = vec![u32::MAX; graph.nodes.len()];
    let starts = suspects.iter().filter_map(|suspect| node_of(compilation, suspect.subject));
    let mut queue: VecDeque<(NodeId, u32)> = starts.map(|id| (id, 0)).collect();
    while let Some((id, steps)) = queue.pop_front() {
        let node = graph.node(id);
        // Root and top are next to nearly everything.
        if distance[id.position()] == u32::MAX && !node.is_top() && !node.is("Root") {
            distance[id.position()] = steps;
            queue.extend(node.defs().chain(node.uses()).map(|next| (next.id, steps + 1)));
        }
    }
    verdict.findings.sort_by_cached_key(|finding| {
        let nodes = finding.with_follow_ons().flat_map(|each| &each.nodes);
        (!finding.is_error(), nodes.map(|id| distance[id.position()]).min().unwrap_or(u32::MAX))
    });
}
