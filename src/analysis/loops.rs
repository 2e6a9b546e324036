//! The loop tree, recomputed from the control flow, for the phases in which C2 holds none.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::control_flow::ControlFlow;
use super::dominators::Dominators;
use crate::model::{Absence, Edge, Fact, Loop, LoopId, LoopTree, NodeId, NodeRef, Presence, Provenance};

pub struct Loops {
    /// In the order in which C2 lists loops. A loop's `body` is its own control nodes.
    pub tree: LoopTree,
    innermost: Vec<Option<LoopId>>,
}

impl Loops {
    /// A loop that runs through one of [`ControlFlow::gaps`] is not found.
    pub fn recompute(flow: &ControlFlow, dominators: &Dominators) -> Fact<Self> {
        let root = flow.graph.node(flow.graph.root.clone()?);
        if root.presence == Presence::Mentioned {
            return Err(root.ty.clone().err().unwrap_or(Absence::NotInReport));
        }
        let search = Search::run(flow, root.id);
        let mut nesting = Nesting::new(flow, &search);
        for &head in search.preorder.iter().rev() {
            let mut tails: Vec<NodeId> = flow.predecessors(head).filter(|&tail| search.is_above(head, tail)).collect();
            tails.sort_by_key(|tail| search.visits[tail.position()].map(|visit| (visit.parent, visit.enter)));
            tails.dedup();
            let has_side_entry = |&tail: &NodeId| dominators.dominates(head, tail) == Some(false);
            // C2 merges the back edges of a reducible loop, and keeps a loop for each of an irreducible one.
            match tails.iter().position(has_side_entry) {
                None if tails.is_empty() => {}
                None => nesting.collect(head, &tails, false),
                Some(first) => (0..tails.len()).for_each(|at| nesting.collect(head, &tails[at..=at], at >= first)),
            }
        }
        Ok(nesting.into_loops(root.id))
    }

    /// The innermost loop of a control node that Root leads to.
    pub fn of(&self, id: NodeId) -> Option<LoopId> {
        self.innermost[id.position()]
    }
}

#[derive(Clone, Copy)]
struct Visit {
    enter: u32,
    /// The first `enter` past its descendants.
    leave: u32,
    /// The `enter` of the node that led to it.
    parent: u32,
}

/// A depth-first search in the order of the outputs, which decides what heads an irreducible loop, as it does in C2.
struct Search {
    preorder: Vec<NodeId>,
    visits: Vec<Option<Visit>>,
}

impl Search {
    fn run(flow: &ControlFlow, root: NodeId) -> Self {
        let mut search = Search { preorder: Vec::new(), visits: vec![None; flow.graph.nodes.len()] };
        let mut pending: Vec<_> = flow.gaps().chain([root]).map(|id| (id, Some(0))).collect();
        while let Some((id, parent)) = pending.pop() {
            let enter = search.preorder.len() as u32;
            match (&mut search.visits[id.position()], parent) {
                (Some(visit), None) => visit.leave = enter,
                (unvisited @ None, Some(parent)) => {
                    *unvisited = Some(Visit { enter, leave: enter, parent });
                    search.preorder.push(id);
                    pending.push((id, None));
                    let successors: FxHashSet<NodeId> = flow.successors(id).collect();
                    let listed = flow.graph.node(id).uses().map(|node| node.id).filter(|id| successors.contains(id));
                    pending.extend(flow.successors(id).chain(listed.rev()).map(|id| (id, Some(enter))));
                }
                _ => {}
            }
        }
        search
    }

    fn is_above(&self, upper: NodeId, lower: NodeId) -> bool {
        let visits = self.visits[upper.position()].zip(self.visits[lower.position()]);
        visits.is_some_and(|(upper, lower)| (upper.enter..upper.leave).contains(&lower.enter))
    }
}

struct Found {
    head: NodeId,
    tail: NodeId,
    irreducible: bool,
    parent: Option<usize>,
    /// A shortcut towards the outermost loop found around it so far.
    outer: usize,
    /// The nodes outside that lead into it.
    entries: Vec<NodeId>,
}

/// Finds loops from the inside out. One that is found counts as a single node from then on.
struct Nesting<'a> {
    flow: &'a ControlFlow<'a>,
    search: &'a Search,
    found: Vec<Found>,
    innermost: Vec<Option<usize>>,
}

impl<'a> Nesting<'a> {
    fn new(flow: &'a ControlFlow, search: &'a Search) -> Self {
        Nesting { flow, search, found: Vec::new(), innermost: vec![None; flow.graph.nodes.len()] }
    }

    fn outermost(&mut self, mut at: usize) -> usize {
        while self.found[at].outer != at {
            self.found[at].outer = self.found[self.found[at].outer].outer;
            at = self.found[at].outer;
        }
        at
    }

    /// Makes a loop of all that leads to one of `tails` without passing `head`.
    fn collect(&mut self, head: NodeId, tails: &[NodeId], irreducible: bool) {
        let (this, search) = (self.found.len(), self.search);
        let mut entries = Vec::new();
        let tail = tails[tails.len() - 1];
        self.found.push(Found { head, tail, irreducible, parent: None, outer: this, entries: Vec::new() });
        let mut pending: Vec<NodeId> = tails.iter().copied().chain([head]).collect();
        while let Some(id) = pending.pop() {
            if !search.is_above(head, id) {
                entries.extend(search.visits[id.position()].map(|_| id));
            } else if let Some(inner) = self.innermost[id.position()] {
                let inner = self.outermost(inner);
                if inner != this {
                    let inner = &mut self.found[inner];
                    (inner.parent, inner.outer) = (Some(this), this);
                    pending.append(&mut inner.entries);
                }
            } else {
                self.innermost[id.position()] = Some(this);
                pending.extend(self.flow.predecessors(id).filter(|&from| id != head || !search.is_above(head, from)));
            }
        }
        self.found[this].entries = entries;
    }

    fn into_loops(self, root: NodeId) -> Loops {
        let whole = self.found.len();
        let mut children = vec![Vec::new(); whole + 1];
        self.found.iter().enumerate().for_each(|(at, found)| children[found.parent.unwrap_or(whole)].push(at));
        let mut loops = Vec::<Loop>::new();
        let mut ids = vec![LoopId(0); whole + 1];
        let mut pending = vec![(whole, None::<LoopId>)];
        while let Some((at, parent)) = pending.pop() {
            ids[at] = LoopId::at(loops.len());
            let (head, tail, irreducible) =
                self.found.get(at).map_or((root, root, false), |found| (found.head, found.tail, found.irreducible));
            let nest = parent.map_or(0, |parent| loops[parent.position()].nest + 1);
            let bare = Loop { irreducible, ..Loop::new(parent, nest, Edge::To(head), Edge::To(tail)) };
            loops.push(describe(bare, self.flow.graph.node(head)));
            // Siblings come in reverse postorder.
            let visit = |&child: &usize| self.search.visits[self.found[child].head.position()];
            children[at].sort_by_key(|child| visit(child).map(|visit| (visit.leave, Reverse(visit.enter))));
            pending.extend(children[at].iter().map(|&child| (child, Some(ids[at]))));
        }
        let mut innermost = vec![None; self.innermost.len()];
        for &id in &self.search.preorder {
            let own = ids[self.innermost[id.position()].unwrap_or(whole)];
            innermost[id.position()] = Some(own);
            loops[own.position()].body.extend((own != LoopId(0)).then_some(Edge::To(id)));
        }
        Loops { tree: LoopTree { provenance: Provenance::Recomputed, verify_only: false, loops }, innermost }
    }
}

/// Adds what the head itself says.
fn describe(each: Loop, head: NodeRef) -> Loop {
    let (role, strip_mined) = (head.attributes().role, head.attributes().strip_mined == Some(true));
    Loop { unshaped: true, counted: head.is("CountedLoop"), role, strip_mined, ..each }
}
