//! Goes through the steps, and recognises each node of one step in the next.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::diff::Diff;
use crate::error::Result;
use crate::model::{CompilationRef, Evidence, Graph, NodeId, NodeRef, Phase, Presence, Step, Work};

/// One node for all its life, whatever its index. Counted from 0, in the order in which the steps show the nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Identity(pub u32);

/// A step's evidence, and by position each of its nodes' identity.
#[derive(Clone)]
pub struct Side {
    pub evidence: Arc<Evidence>,
    identities: Arc<[Identity]>,
}

pub struct RecordedStep {
    pub after: Side,
    /// With what has changed since. `None` for the first step.
    pub before: Option<(Side, Diff)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MadeBy {
    Cloning,
    Matching,
}

impl Side {
    pub fn subject(&self) -> CompilationRef<'_> {
        CompilationRef::of(&self.evidence, &self.evidence.threads[0]).expect("a step has a compilation")
    }

    pub fn graph(&self) -> &Graph {
        self.subject().graph()
    }

    pub fn identity(&self, id: NodeId) -> Identity {
        self.identities[id.position()]
    }

    pub fn node(&self, identity: Identity) -> Option<NodeRef<'_>> {
        Some(self.graph().node(NodeId::at(self.identities.iter().position(|&each| each == identity)?)))
    }

    /// Of several with one index, the most current.
    fn by_index(&self) -> FxHashMap<u32, NodeRef<'_>> {
        let mut nodes: Vec<NodeRef> = self.graph().all().collect();
        nodes.sort_by_cached_key(|node| std::cmp::Reverse((node.old, node.presence)));
        nodes.into_iter().map(|node| (node.idx, node)).collect()
    }
}

impl RecordedStep {
    pub fn step(&self) -> &Step {
        self.after.subject().compilation.step.as_ref().expect("a step says what it is")
    }

    pub fn added(&self) -> Vec<NodeId> {
        let all = || self.after.graph().all().filter(|node| node.presence <= Presence::Detached).map(|node| node.id);
        self.before.as_ref().map_or_else(|| all().collect(), |(_, diff)| diff.added.clone())
    }

    /// The node that had this index when the step began, or else has it now.
    pub fn identity_at_index(&self, idx: u32) -> Option<Identity> {
        let sides = self.before.iter().map(|(side, _)| side).chain([&self.after]);
        sides.into_iter().find_map(|side| Some(side.identity(side.graph().by_idx(idx)?.id)))
    }

    /// Each new node whose original is known, with that and its identity.
    pub fn origins(&self) -> Vec<(NodeId, MadeBy, NodeRef<'_>, Identity)> {
        let Step { origins, work, .. } = self.step();
        let Some((before, _)) = self.before.as_ref().filter(|_| !origins.is_empty()) else { return Vec::new() };
        let made_by = if *work == Work::Phase(Phase::Matching) { MadeBy::Matching } else { MadeBy::Cloning };
        // A transformation may clone what it has just made.
        let sides = [before].into_iter().chain((made_by == MadeBy::Cloning).then_some(&self.after));
        let sides: Vec<_> = sides.map(|side| (side, side.by_index())).collect();
        let original = |&(id, idx): &(NodeId, u32)| {
            sides.iter().find_map(|(side, nodes)| nodes.get(&idx).map(|&it| (id, made_by, it, side.identity(it.id))))
        };
        origins.iter().filter_map(original).collect()
    }
}

/// Holds no more than two graphs at a time.
pub fn walk(
    steps: impl Iterator<Item = Result<Evidence>>,
    compare: fn(CompilationRef, CompilationRef) -> Diff,
) -> impl Iterator<Item = Result<RecordedStep>> {
    let (mut last, mut count): (Option<Side>, u32) = (None, 0);
    steps.map(move |evidence| {
        let mut after = Side { evidence: Arc::new(evidence?), identities: Arc::default() };
        let before = last.take().map(|before| (compare(before.subject(), after.subject()), before));
        let identity = |node: NodeRef| {
            let known =
                before.as_ref().and_then(|(diff, before)| Some(before.identity(diff.pairing.earlier(node.id)?)));
            known.unwrap_or_else(|| {
                count += 1;
                Identity(count - 1)
            })
        };
        after.identities = after.graph().all().map(identity).collect();
        last = Some(after.clone());
        Ok(RecordedStep { after, before: before.map(|(diff, side)| (side, diff)) })
    })
}
