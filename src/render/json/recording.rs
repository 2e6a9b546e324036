//! What a recording tells.

use schemars::JsonSchema;
use serde::Serialize;

use super::{NodeChangeView, NodeName, NodeView};
use crate::analysis::recording::{BreakingStep, Certainty, Event, EventKind, LoopHistory, MadeBy, StepSummary};
use crate::model::{Refusal, Step, Work};
use crate::render::recording::{original, watch_commands};

#[derive(Serialize, JsonSchema)]
pub struct StepView {
    /// Counted from 1.
    pub number: u32,
    /// A phase as `c2-break-phase` names it, or a transformation in the words of `TraceLoopOpts`.
    pub name: String,
    pub is_phase: bool,
    /// An earlier step holds the start of this work.
    pub continued: bool,
    /// `done`, `abandoned`, `bailed out`, `hung` or `crashed`.
    pub end: &'static str,
    /// The index of the loop's head when the step began.
    pub loop_head: Option<u32>,
    pub round: Option<u32>,
    /// What C2 has declined to do since the step before.
    pub refusals: Vec<RefusalView>,
}

#[derive(Serialize, JsonSchema)]
pub struct RefusalView {
    pub transformation: String,
    pub loop_head: u32,
    /// The function of C2 that declined.
    pub function: String,
    /// The VM's own words, where it holds any.
    pub reason: Option<String>,
}

impl From<&Refusal> for RefusalView {
    fn from(refusal: &Refusal) -> Self {
        let Refusal { transformation, loop_head, function, reason } = refusal.clone();
        RefusalView { transformation, loop_head, function, reason }
    }
}

impl From<&Step> for StepView {
    fn from(step: &Step) -> Self {
        StepView {
            number: step.number,
            name: step.work.name().to_owned(),
            is_phase: matches!(step.work, Work::Phase(_)),
            continued: step.is_continued,
            end: step.end.name(),
            loop_head: step.loop_head,
            round: step.round,
            refusals: step.refusals.iter().map(Into::into).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct StepsView {
    pub steps: Vec<StepSummaryView>,
    pub loops: Vec<LoopHistoryView>,
    /// The number of the step that `explain` names.
    pub broken_by: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct StepSummaryView {
    #[serde(flatten)]
    pub step: StepView,
    pub live_nodes: usize,
    pub added: usize,
    pub removed: usize,
    pub rewired: usize,
    /// The errors that no earlier step shows.
    pub new_findings: Vec<NewFindingView>,
}

#[derive(Serialize, JsonSchema)]
pub struct NewFindingView {
    pub check: &'static str,
    pub message: String,
}

impl From<&StepSummary> for StepSummaryView {
    fn from(summary: &StepSummary) -> Self {
        let &StepSummary { live_nodes, added, removed, rewired, .. } = summary;
        let new = summary.findings.iter().filter(|finding| finding.is_new);
        let new_findings = new.map(|it| NewFindingView { check: it.check, message: it.message.clone() }).collect();
        StepSummaryView { step: (&summary.step).into(), live_nodes, added, removed, rewired, new_findings }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct LoopHistoryView {
    /// The indices that its head has had, in order.
    pub heads: Vec<u32>,
    /// The position, in this list, of the loop that it is a copy of.
    pub cloned_from: Option<usize>,
    /// The numbers of the steps that worked on it.
    pub steps: Vec<u32>,
    /// The last refusal of each transformation that was never done.
    pub refusals: Vec<RefusalView>,
}

impl From<&LoopHistory<'_>> for LoopHistoryView {
    fn from(history: &LoopHistory) -> Self {
        LoopHistoryView {
            heads: history.heads.clone(),
            cloned_from: history.cloned.map(|(_, original)| original),
            steps: history.steps.iter().map(|step| step.number).collect(),
            refusals: history.refusals.iter().map(|&(_, refusal)| refusal.into()).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct EventView {
    pub step: StepView,
    /// `made`, `changed`, `renumbered` or `removed`.
    pub kind: &'static str,
    /// As it is after the step, or before if that removed it.
    pub node: NodeView,
    pub cloned_from: Option<NodeName>,
    pub matched_from: Option<NodeName>,
    pub change: Option<NodeChangeView>,
}

impl From<&Event> for EventView {
    fn from(event: &Event) -> Self {
        let (recorded, after) = (&event.recorded, event.recorded.after.subject());
        let before = recorded.before.as_ref().map_or(after, |(side, _)| side.subject());
        let (kind, side, id) = match event.kind {
            EventKind::Made(id) => ("made", after, id),
            EventKind::Changed(_, id) => (if event.change().is_some() { "changed" } else { "renumbered" }, after, id),
            EventKind::Removed(id) => ("removed", before, id),
        };
        let original = original(recorded, id).filter(|_| matches!(event.kind, EventKind::Made(_)));
        let from = |wanted| original.filter(|&(made_by, _)| made_by == wanted).map(|(_, node)| node.into());
        EventView {
            step: recorded.step().into(),
            kind,
            node: NodeView::new(side.compilation, side.graph().node(id)),
            cloned_from: from(MadeBy::Cloning),
            matched_from: from(MadeBy::Matching),
            change: event.change().map(|change| NodeChangeView::new(before, after, change)),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct BreakingStepView {
    pub step: StepView,
    /// False if the finding can be made only at the failure, and the step is the last that changed its node.
    pub shows_the_finding: bool,
    pub check: &'static str,
    pub message: String,
    /// The few changes of the step that concern the finding.
    pub added: Vec<NodeView>,
    pub changed: Vec<NodeChangeView>,
    /// For a step of IGVN, the debugger's commands that stop in the transformation that did it.
    pub watch: Vec<String>,
}

impl From<&BreakingStep> for BreakingStepView {
    fn from(broken: &BreakingStep) -> Self {
        let (recorded, after) = (&broken.recorded, broken.recorded.after.subject());
        let before = recorded.before.as_ref().map_or(after, |(side, _)| side.subject());
        BreakingStepView {
            step: recorded.step().into(),
            shows_the_finding: broken.traced.certainty != Certainty::LastChanged,
            check: broken.traced.check,
            message: broken.traced.message.clone(),
            added: broken.added.iter().map(|&id| NodeView::new(after.compilation, after.graph().node(id))).collect(),
            changed: broken.changed().map(|change| NodeChangeView::new(before, after, change)).collect(),
            watch: watch_commands(broken),
        }
    }
}
