//! The differences between two graphs whose nodes have been paired.

use rustc_hash::FxHashMap;

use super::facts::Facts;
use super::pairing::Pairing;
use crate::model::{CompilationRef, Edge, Fact, Graph, Loop, LoopId, LoopTree, NodeId, NodeRef, Presence, TypeId};

pub struct Diff {
    pub pairing: Pairing,
    /// Nodes of the later graph, by index.
    pub added: Vec<NodeId>,
    /// Nodes of the earlier graph, by index.
    pub removed: Vec<NodeId>,
    pub changed: Vec<NodeChange>,
    /// Nodes of the earlier graph that Root didn't lead to even then, and that are gone. Dropping them changes nothing.
    pub swept: Vec<NodeId>,
    /// How many nodes have another index now.
    pub renumbered: usize,
    /// One side shows only a part of its graph, so a node that it lacks may yet exist.
    pub is_partial: bool,
    /// Absent unless C2 holds a loop tree on both sides.
    pub loops: Fact<Vec<LoopChange>>,
}

pub struct NodeChange {
    pub before: NodeId,
    pub after: NodeId,
    pub changes: Vec<Change>,
}

/// Of each pair, the first belongs to the earlier graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// `None`: the node has no input at that position.
    Input(usize, Option<Edge>, Option<Edge>),
    /// `bottom_type()`
    Type(TypeId, TypeId),
    /// The type that (I)GVN or CCP holds.
    GvnType(TypeId, TypeId),
    /// The class's own text, while the type stays.
    Spec,
    /// Root no longer leads to it.
    Detached,
    /// Root now leads to it.
    Attached,
}

/// A loop that is new, gone, or has another head, tail, parent or description.
pub struct LoopChange {
    pub before: Option<LoopId>,
    pub after: Option<LoopId>,
}

impl NodeChange {
    pub fn is_rewired(&self) -> bool {
        self.changes.iter().any(|change| matches!(change, Change::Input(..)))
    }
}

fn is_member(node: &NodeRef) -> bool {
    node.presence <= Presence::Detached
}

fn members_by_index(graph: &Graph) -> Vec<NodeRef<'_>> {
    let mut members: Vec<_> = graph.all().filter(is_member).collect();
    members.sort_by_cached_key(|node| (node.old, node.idx));
    members
}

impl Diff {
    pub(super) fn new(before: CompilationRef, after: CompilationRef, pairing: Pairing, facts: &Facts) -> Self {
        let (old, new) = (before.graph(), after.graph());
        let comparison = Comparison { pairing: &pairing, facts };
        // A node that is only mentioned still exists.
        let exists = |node: &NodeRef| is_member(node) || node.presence == Presence::Mentioned;
        let (mut added, mut changed, mut renumbered) = (Vec::new(), Vec::new(), 0);
        for node in members_by_index(new) {
            match pairing.earlier(node.id).map(|id| old.node(id)).filter(exists) {
                None => added.push(node.id),
                Some(was) if is_member(&was) => {
                    renumbered += usize::from(was.idx != node.idx);
                    let changes = comparison.node(was, node);
                    changed.extend((!changes.is_empty()).then_some(NodeChange {
                        before: was.id,
                        after: node.id,
                        changes,
                    }));
                }
                Some(_) => {}
            }
        }
        let gone = members_by_index(old).into_iter().map(|node| node.id);
        let gone = gone.filter(|&id| !pairing.later(id).is_some_and(|id| exists(&new.node(id))));
        let (removed, swept) = gone.partition(|&id| old.node(id).presence == Presence::Live);
        let loops = match (&before.compilation.loops, &after.compilation.loops) {
            (Ok(old), Ok(new)) => Ok(comparison.loops(old, new)),
            (Err(why), _) | (_, Err(why)) => Err(why.clone()),
        };
        let is_partial = before.is_partial() || after.is_partial();
        Diff { pairing, added, removed, changed, swept, renumbered, is_partial, loops }
    }

    pub fn is_empty(&self) -> bool {
        self.keeps_shape() && self.changed.is_empty() && self.loops.as_ref().map_or(true, Vec::is_empty)
    }

    /// Whether the same nodes are joined by the same edges.
    pub fn keeps_shape(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && !self.changed.iter().any(NodeChange::is_rewired)
    }
}

struct Comparison<'p> {
    pairing: &'p Pairing,
    facts: &'p Facts<'p>,
}

impl Comparison<'_> {
    fn is_same_edge(&self, before: Edge, after: Edge) -> bool {
        match before {
            Edge::To(id) => self.pairing.later(id).map(Edge::To) == Some(after),
            _ => before == after,
        }
    }

    fn node(&self, old: NodeRef, new: NodeRef) -> Vec<Change> {
        let mut changes = Vec::new();
        // Where a list is cut short by damage, nothing is known of the rest.
        let lengths = [old.inputs.len(), new.inputs.len()];
        let is_damaged = old.damage.is_some() || new.damage.is_some();
        for position in 0..if is_damaged { lengths[0].min(lengths[1]) } else { lengths[0].max(lengths[1]) } {
            let (was, is) = (old.inputs.get(position).copied(), new.inputs.get(position).copied());
            let is_same = match (was, is) {
                (Some(Edge::Unreadable(_)), _) | (_, Some(Edge::Unreadable(_))) => true,
                (Some(was), Some(is)) => self.is_same_edge(was, is),
                _ => false,
            };
            changes.extend((!is_same).then_some(Change::Input(position, was, is)));
        }
        let retyped = |was: Option<TypeId>, is: Option<TypeId>| {
            was.zip(is).filter(|&(was, is)| self.facts.types_differ((old.graph, was), (new.graph, is)))
        };
        let own = retyped(old.ty.clone().ok(), new.ty.clone().ok());
        match own {
            Some((was, is)) => changes.push(Change::Type(was, is)),
            None if self.facts.attributes_differ(old.attributes(), new.attributes()) => changes.push(Change::Spec),
            None if !new.is("MergeMem") && self.facts.printed.nodes_differ(old, new) => changes.push(Change::Spec),
            None => {}
        }
        // GVN's table goes by index, and lags behind a renumbering for a moment.
        let held = retyped(old.gvn_type, new.gvn_type).filter(|&held| Some(held) != own && old.idx == new.idx);
        changes.extend(held.map(|(was, is)| Change::GvnType(was, is)));
        if old.presence != new.presence {
            changes.push(if new.presence == Presence::Live { Change::Attached } else { Change::Detached });
        }
        changes
    }

    /// Loops are paired by their heads, and the rest by their tails: unrolling makes a clone the head.
    fn loops(&self, old: &LoopTree, new: &LoopTree) -> Vec<LoopChange> {
        let (mut earlier, mut survives) = (vec![None; new.loops.len()], vec![false; old.loops.len()]);
        for end in [|each: &Loop| each.head, |each: &Loop| each.tail] {
            let free = old.iter().filter(|(id, _)| !survives[id.position()]);
            let mut by_end: FxHashMap<NodeId, LoopId> =
                free.filter_map(|(id, each)| Some((self.pairing.later(end(each).node()?)?, id))).collect();
            for (each, before) in new.loops.iter().zip(&mut earlier).filter(|(_, before)| before.is_none()) {
                *before = end(each).node().and_then(|end| by_end.remove(&end));
                before.iter().for_each(|id| survives[id.position()] = true);
            }
        }
        let is_same = |was: &Loop, is: &Loop| {
            self.is_same_edge(was.head, is.head)
                && self.is_same_edge(was.tail, is.tail)
                && (was.irreducible, was.role, was.strip_mined) == (is.irreducible, is.role, is.strip_mined)
                && !self.facts.printed.loops_differ(was, is)
                && was.parent.map(Some) == is.parent.map(|parent| earlier[parent.position()])
        };
        let gone = old.iter().filter(|(id, _)| !survives[id.position()]);
        let mut changes: Vec<_> = gone.map(|(id, _)| LoopChange { before: Some(id), after: None }).collect();
        for ((id, each), &before) in new.iter().zip(&earlier) {
            if !before.is_some_and(|before| is_same(old.get(before), each)) {
                changes.push(LoopChange { before, after: Some(id) });
            }
        }
        changes
    }
}
