//! Pairs the nodes of two runs that share no numbering, by what the nodes are and what surrounds them.
//!
//! A node's fingerprint at radius r sums up all within r edges. Pairing goes from the widest radius to the narrowest,
//! and spreads from each pair along its edges, so the strongest evidence is used first.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::facts::Facts;
use super::pairing::{Basis, Pairing};
use crate::model::{Graph, NodeId, NodeRef};

const WIDEST_RADIUS: usize = 6;

struct Shape<'g> {
    graph: &'g Graph,
    /// For each node, its users and the input by which they use it.
    uses: Vec<Vec<(NodeId, usize)>>,
    /// By radius, then by node.
    fingerprints: Vec<Vec<u64>>,
}

impl<'g> Shape<'g> {
    fn new(graph: &'g Graph, constant: impl Fn(NodeRef) -> Option<u64>) -> Self {
        let mut uses = vec![Vec::new(); graph.nodes.len()];
        for user in graph.all() {
            for (position, input) in user.inputs.iter().enumerate() {
                input.node().into_iter().for_each(|def| uses[def.position()].push((user.id, position)));
            }
        }
        let own = |node: NodeRef| FxBuildHasher.hash_one((node.name(), node.projection, node.old, constant(node)));
        let mut shape = Shape { graph, uses, fingerprints: vec![graph.all().map(own).collect()] };
        for radius in 0..WIDEST_RADIUS {
            let wider = graph.all().map(|node| shape.widen(node, &shape.fingerprints[radius])).collect();
            shape.fingerprints.push(wider);
        }
        shape
    }

    fn widen(&self, node: NodeRef, narrower: &[u64]) -> u64 {
        let own = narrower[node.id.position()];
        // Through these every change would reach every node.
        if node.is("Root") || node.is("Con") || node.is("Parm") {
            return own;
        }
        let inputs: Vec<_> = node.inputs.iter().map(|edge| edge.node().map(|id| narrower[id.position()])).collect();
        // Outputs have no order, and useless ones are dropped at any time.
        let users =
            self.uses[node.id.position()].iter().filter(|use_| self.graph.node(use_.0).presence <= node.presence);
        let mut users: Vec<_> = users.map(|&(user, _)| narrower[user.position()]).collect();
        users.sort_unstable();
        FxBuildHasher.hash_one((own, inputs, users))
    }
}

struct Matcher<'g> {
    before: Shape<'g>,
    after: Shape<'g>,
    pairing: Pairing,
}

pub fn pair(before: &Graph, after: &Graph, facts: &Facts) -> Pairing {
    let pairing = Pairing::new(Basis::Structure, before, after);
    let mut matcher = Matcher {
        before: Shape::new(before, |node| facts.constant(0, node)),
        after: Shape::new(after, |node| facts.constant(1, node)),
        pairing,
    };
    if let (Ok(old), Ok(new)) = (&before.root, &after.root) {
        matcher.pairing.join(*old, *new);
    }
    for radius in (0..=WIDEST_RADIUS).rev() {
        matcher.spread(matcher.pairing.pairs().collect(), radius);
        let everywhere = |graph: &Graph| (0..graph.nodes.len()).map(|position| (NodeId::at(position), 0));
        let seeds = matcher.join_unique(everywhere(before), everywhere(after), radius);
        matcher.spread(seeds, radius);
    }
    matcher.pairing
}

impl Matcher<'_> {
    /// Pairs the neighbours of `pairs`, and theirs in turn, as far as their fingerprints agree.
    fn spread(&mut self, mut pairs: Vec<(NodeId, NodeId)>, radius: usize) {
        while let Some((old, new)) = pairs.pop() {
            let (old_inputs, new_inputs) =
                (&self.before.graph.node(old).data().inputs, &self.after.graph.node(new).data().inputs);
            if old_inputs.len() == new_inputs.len() {
                let inputs = old_inputs.iter().zip(new_inputs).filter_map(|(old, new)| old.node().zip(new.node()));
                let (old_prints, new_prints) = (&self.before.fingerprints[radius], &self.after.fingerprints[radius]);
                let alike = inputs.filter(|(old, new)| old_prints[old.position()] == new_prints[new.position()]);
                pairs.extend(alike.filter(|&(old, new)| self.pairing.join(old, new)));
            }
            let (old_uses, new_uses) =
                (self.before.uses[old.position()].clone(), self.after.uses[new.position()].clone());
            pairs.extend(self.join_unique(old_uses.into_iter(), new_uses.into_iter(), radius));
        }
    }

    /// Among the free candidates, pairs those whose fingerprint and role occur exactly once on each side.
    fn join_unique(
        &mut self,
        before: impl Iterator<Item = (NodeId, usize)>,
        after: impl Iterator<Item = (NodeId, usize)>,
        radius: usize,
    ) -> Vec<(NodeId, NodeId)> {
        let before =
            unique(before.filter(|&(id, _)| self.pairing.later(id).is_none()), &self.before.fingerprints[radius]);
        let after =
            unique(after.filter(|&(id, _)| self.pairing.earlier(id).is_none()), &self.after.fingerprints[radius]);
        let mut pairs: Vec<_> = before.into_iter().filter_map(|(key, old)| old.zip(*after.get(&key)?)).collect();
        pairs.retain(|&(old, new)| self.pairing.join(old, new));
        pairs
    }
}

/// For each fingerprint and role, the one node that has them, or `None` if several do.
fn unique(
    candidates: impl Iterator<Item = (NodeId, usize)>,
    fingerprints: &[u64],
) -> FxHashMap<(u64, usize), Option<NodeId>> {
    let mut holders = FxHashMap::default();
    for (id, role) in candidates {
        holders.entry((fingerprints[id.position()], role)).and_modify(|holder| *holder = None).or_insert(Some(id));
    }
    holders
}
