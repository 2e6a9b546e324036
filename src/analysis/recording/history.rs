//! One node's life.

use super::{Identity, RecordedStep};
use crate::analysis::diff::NodeChange;
use crate::error::Result;
use crate::model::{Graph, NodeId, Presence};

/// A step that concerned the node.
pub struct Event {
    pub recorded: RecordedStep,
    pub kind: EventKind,
}

#[derive(Clone, Copy)]
pub enum EventKind {
    Made(NodeId),
    /// Changed or renumbered: the node before and after.
    Changed(NodeId, NodeId),
    /// A node of the step before.
    Removed(NodeId),
}

impl Event {
    pub fn change(&self) -> Option<&NodeChange> {
        let EventKind::Changed(_, after) = self.kind else { return None };
        self.recorded.before.as_ref()?.1.changed.iter().find(|change| change.after == after)
    }
}

/// The node that `find` finds in the last of `steps` in which it finds any.
pub fn identity_of(
    steps: impl Iterator<Item = Result<RecordedStep>>,
    find: impl Fn(&Graph) -> Option<NodeId>,
) -> Result<Option<Identity>> {
    let found = |step: RecordedStep| Some(step.after.identity(find(step.after.graph())?));
    steps.into_iter().try_fold(None, |last, step| Ok(found(step?).or(last)))
}

pub fn history(steps: impl Iterator<Item = Result<RecordedStep>>, identity: Identity) -> Result<Vec<Event>> {
    let event = |recorded: RecordedStep| {
        let sides = [recorded.before.as_ref().map(|(side, _)| side), Some(&recorded.after)];
        let [was, is] = sides.map(|side| side?.node(identity).filter(|node| node.presence <= Presence::Detached));
        let (kind, is_renumbered) = match (was, is) {
            (None, None) => return None,
            (None, Some(is)) => (EventKind::Made(is.id), false),
            (Some(was), None) => (EventKind::Removed(was.id), false),
            (Some(was), Some(is)) => (EventKind::Changed(was.id, is.id), was.idx != is.idx),
        };
        let event = Event { recorded, kind };
        (!matches!(kind, EventKind::Changed(..)) || is_renumbered || event.change().is_some()).then_some(event)
    };
    steps.filter_map(|step| step.map(event).transpose()).collect()
}
