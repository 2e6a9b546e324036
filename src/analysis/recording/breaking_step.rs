//! Follows the last step's finding back to the step that first shows it.

use rustc_hash::FxHashSet;

use super::summary::StepFinding;
use super::{Identity, RecordedStep, StepSummary};
use crate::analysis::diff::{Change, NodeChange};
use crate::analysis::in_hand::distances;
use crate::model::{NodeId, NodeRef, Phase, Work};

/// More changes than this are a `diff`.
const FEW: usize = 6;
/// A change that is more edges away from the finding is not shown.
const MAX_DISTANCE: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// The finding holds after this step, and not before it.
    Broken,
    /// The finding can be made only at the failure. This step is the last that changed its node.
    LastChanged,
}

/// Which step it is, before its graphs are at hand.
pub struct Traced {
    pub number: u32,
    pub certainty: Certainty,
    /// As that step shows it, or for [`Certainty::LastChanged`] as the last does.
    pub check: &'static str,
    pub message: String,
    nodes: Vec<Identity>,
}

pub struct BreakingStep {
    pub traced: Traced,
    pub recorded: RecordedStep,
    /// Of the nodes that the step made, those nearest to the finding.
    pub added: Vec<NodeId>,
    /// Positions in the diff's `changed`.
    changed: Vec<usize>,
}

fn first_error(summary: &StepSummary) -> Option<&StepFinding> {
    summary.findings.iter().find(|finding| finding.is_error)
}

pub fn trace(summaries: &[StepSummary]) -> Option<Traced> {
    let start = summaries.iter().rposition(|summary| first_error(summary).is_some())?;
    let (mut position, mut finding) = (start, first_error(&summaries[start])?);
    let mut related: FxHashSet<Identity> = finding.nodes.iter().copied().collect();
    for earlier in (0..start).rev() {
        add_ancestors(&mut related, &summaries[earlier + 1]);
        let near =
            || summaries[earlier].findings.iter().filter(|it| it.nodes.iter().any(|node| related.contains(node)));
        let same = near().find(|it| it.check == finding.check).or_else(|| near().find(|it| it.is_error));
        // Later steps may move the damage to other nodes, but an error shows that the graph was broken already.
        match same.or_else(|| first_error(&summaries[earlier])) {
            Some(found) => {
                (position, finding) = (earlier, found);
                related.extend(&found.nodes);
            }
            None if summaries[earlier].skipped.contains(&finding.check) => {}
            None => break,
        }
    }
    let traced = |position: usize, certainty, nodes| {
        let (number, check, message) = (summaries[position].step.number, finding.check, finding.message.clone());
        Traced { number, certainty, check, message, nodes }
    };
    let is_touched = |summary: &StepSummary| finding.nodes.iter().any(|node| summary.touched.contains(node));
    if summaries[position].step.end.is_failure() && !is_touched(&summaries[position]) {
        let last_change = summaries[..position].iter().rposition(is_touched)?;
        return Some(traced(last_change, Certainty::LastChanged, finding.nodes.clone()));
    }
    Some(traced(position, Certainty::Broken, finding.nodes.clone()))
}

/// The nodes that stood for the related ones before this step.
fn add_ancestors(related: &mut FxHashSet<Identity>, summary: &StepSummary) {
    let pairs = summary.originals.iter().chain(&summary.replaced);
    let ancestors: Vec<Identity> = pairs.filter(|(new, _)| related.contains(new)).map(|&(_, old)| old).collect();
    related.extend(ancestors);
}

impl BreakingStep {
    /// Picks the changes to the finding's own nodes, and then those that lie between them or next to them.
    pub fn new(recorded: RecordedStep, traced: Traced) -> Self {
        let own: Vec<NodeRef> =
            traced.nodes.iter().filter_map(|&identity| recorded.after.node(identity)).take(FEW).collect();
        let distances: Vec<_> = own.iter().map(|&node| distances(node.graph, [node.id].into_iter())).collect();
        // How far from the way between two of them, or from the only one.
        let rank = |id: NodeId| {
            let mut all: Vec<u32> =
                distances.iter().map(|each| each[id.position()]).filter(|&it| it <= MAX_DISTANCE).collect();
            all.sort_unstable();
            Some((*all.first()? > 0, all.get(1).map_or(MAX_DISTANCE + all[0], |second| all[0] + second), all[0]))
        };
        let changes = recorded.before.as_ref().map_or(&[][..], |(_, diff)| &diff.changed);
        let changed =
            changes.iter().enumerate().filter(|(_, it)| it.is_rewired() || own.iter().any(|node| node.id == it.after));
        let all = changed
            .map(|(position, it)| (it.after, Some(position)))
            .chain(recorded.added().into_iter().map(|id| (id, None)));
        let mut ranked: Vec<_> = all.filter_map(|(id, position)| Some((rank(id)?, id, position))).collect();
        ranked.sort_by_key(|&(rank, ..)| rank);
        ranked.truncate(ranked.iter().filter(|(rank, ..)| !rank.0).count().max(FEW - 2));
        let added = ranked.iter().filter(|(.., position)| position.is_none()).map(|&(_, id, _)| id).collect();
        BreakingStep {
            added,
            changed: ranked.into_iter().filter_map(|(.., position)| position).collect(),
            traced,
            recorded,
        }
    }

    /// Nodes and messages may hold constants.
    pub fn with_names_only(self) -> Self {
        let traced = Traced { message: "<withheld>".to_owned(), ..self.traced };
        BreakingStep { traced, added: Vec::new(), changed: Vec::new(), recorded: self.recorded }
    }

    pub fn changed(&self) -> impl Iterator<Item = &NodeChange> {
        self.recorded.before.iter().flat_map(|(_, diff)| self.changed.iter().map(|&position| &diff.changed[position]))
    }

    /// IGVN is thousands of small transformations. A watch on this input, by the node's index before the step, stops
    /// in the one that matters. `None` for the input means the node's type.
    pub fn watch(&self) -> Option<(u32, Option<usize>)> {
        let (before, diff) =
            self.recorded.before.as_ref().filter(|_| self.recorded.step().work == Work::Phase(Phase::Igvn))?;
        let leads_to_added = |change: &&NodeChange| {
            change.changes.iter().any(|it| matches!(it, Change::Input(_, _, Some(is)) if is.node().is_some_and(|is| self.added.contains(&is))))
        };
        self.changed().chain(diff.changed.iter().filter(leads_to_added)).find_map(|change| {
            let watched = change.changes.iter().find_map(|each| match *each {
                Change::Input(position, Some(_), _) => Some(Some(position)),
                Change::Type(..) | Change::GvnType(..) => Some(None),
                _ => None,
            });
            Some((before.graph().node(change.before).idx, watched?))
        })
    }
}
