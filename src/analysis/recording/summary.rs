//! What is kept of each step once its graph is gone.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Identity, RecordedStep};
use crate::analysis::checks::{self, Finding};
use crate::analysis::diff::Change;
use crate::error::Result;
use crate::model::{Edge, NodeId, Presence, Step};

pub struct StepSummary {
    /// Without its `origins`.
    pub step: Step,
    pub live_nodes: usize,
    pub added: usize,
    pub removed: usize,
    pub rewired: usize,
    /// Errors first, the nearest to a crash first.
    pub findings: Vec<StepFinding>,
    pub(super) skipped: Vec<&'static str>,
    /// The nodes that it made, or whose inputs or projections it changed.
    pub(super) touched: FxHashSet<Identity>,
    /// A new node, and what it was made from.
    pub(super) originals: Vec<(Identity, Identity)>,
    /// A new node, and one whose place it has taken among some node's inputs.
    pub(super) replaced: Vec<(Identity, Identity)>,
    /// Before and after.
    pub(super) loop_heads: [Option<Identity>; 2],
    /// For each of the step's refusals.
    pub(super) refused_heads: Vec<Option<Identity>>,
}

pub struct StepFinding {
    pub check: &'static str,
    pub message: String,
    pub is_error: bool,
    /// An error that no earlier step shows.
    pub is_new: bool,
    pub(super) nodes: Vec<Identity>,
}

pub fn summarise(steps: impl Iterator<Item = Result<RecordedStep>>) -> Result<Vec<StepSummary>> {
    let mut seen = FxHashMap::default();
    steps.map(|recorded| Ok(StepSummary::new(&recorded?, &mut seen))).collect()
}

impl StepSummary {
    /// `seen` has the checks that each node, or what it was made from, has failed so far.
    fn new(recorded: &RecordedStep, seen: &mut FxHashMap<Option<Identity>, FxHashSet<&'static str>>) -> Self {
        let (after, step, added) = (&recorded.after, recorded.step(), recorded.added());
        let originals: Vec<_> =
            recorded.origins().into_iter().map(|(id, .., original)| (after.identity(id), original)).collect();
        for &(new, original) in &originals {
            seen.get(&Some(original)).cloned().into_iter().for_each(|checks| _ = seen.insert(Some(new), checks));
        }
        let verdict = checks::verify(after.subject());
        let finding = |finding: &Finding| {
            let nodes: Vec<Identity> = finding.nodes.iter().map(|&id| after.identity(id)).collect();
            let is_new = finding.is_error() && seen.entry(nodes.first().copied()).or_default().insert(finding.check);
            StepFinding {
                check: finding.check,
                message: finding.message.clone(),
                is_error: finding.is_error(),
                is_new,
                nodes,
            }
        };
        let findings = verdict.findings.iter().flat_map(Finding::with_follow_ons).map(finding).collect();
        let is_new: FxHashSet<NodeId> = added.iter().copied().collect();
        let (mut rewired, mut replaced) = (Vec::new(), Vec::new());
        if let Some((before, diff)) = &recorded.before {
            for change in diff.changed.iter().filter(|change| change.is_rewired()) {
                rewired.push(change.after);
                replaced.extend(change.changes.iter().filter_map(|each| match *each {
                    Change::Input(_, Some(Edge::To(was)), Some(Edge::To(is))) if is_new.contains(&is) => {
                        Some((after.identity(is), before.identity(was)))
                    }
                    _ => None,
                }));
            }
        }
        let lost_a_projection = recorded.before.iter().flat_map(|(before, diff)| {
            let projections = diff.removed.iter().map(|&id| before.graph().node(id)).filter(|node| node.is("Proj"));
            projections.filter_map(|projection| Some(before.identity(projection.input(0)?.id)))
        });
        let new_head = step.new_loop_head.and_then(|idx| Some(after.identity(after.graph().by_idx(idx)?.id)));
        StepSummary {
            step: Step { origins: Vec::new(), ..step.clone() },
            live_nodes: after.graph().nodes.iter().filter(|node| node.presence == Presence::Live).count(),
            added: added.len(),
            removed: recorded.before.as_ref().map_or(0, |(_, diff)| diff.removed.len()),
            rewired: rewired.len(),
            findings,
            skipped: verdict.skipped.iter().map(|each| each.check).collect(),
            touched: added.into_iter().chain(rewired).map(|id| after.identity(id)).chain(lost_a_projection).collect(),
            originals,
            replaced,
            loop_heads: [step.loop_head.and_then(|idx| recorded.identity_at_index(idx)), new_head],
            refused_heads: step.refusals.iter().map(|each| recorded.identity_at_index(each.loop_head)).collect(),
        }
    }
}
