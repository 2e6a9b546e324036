//! A recording's steps, a node's history, each loop's, and the step that broke the graph.

use super::{Page, diff};
use crate::analysis::diff::NodeChange;
use crate::analysis::recording::{
    BreakingStep, Certainty, Event, EventKind, LoopHistory, MadeBy, RecordedStep, StepSummary, Traced,
};
use crate::model::{NodeId, NodeRef, Refusal, Step};

/// Of the errors that one step brings, this many are listed.
const FEW: usize = 3;

pub fn steps(page: &mut Page, summaries: &[StepSummary], traced: Option<&Traced>) {
    page.context("step round  nodes  added removed rewired");
    for StepSummary { step, live_nodes, added, removed, rewired, findings, .. } in summaries {
        let round = step.round.map(|round| round.to_string()).unwrap_or_default();
        page.line(format_args!(
            "{:>6} {round:>5} {live_nodes:>6} {added:>6} {removed:>7} {rewired:>7}  {}",
            step.number,
            step.title()
        ));
        let first = traced.filter(|it| it.number == step.number && it.certainty == Certainty::Broken);
        first.iter().for_each(|it| page.fault(format_args!("{}: {}", it.check, it.message)));
        let new: Vec<_> = findings
            .iter()
            .filter(|it| {
                it.is_new
                    && traced.is_none_or(|traced| traced.message != it.message || traced.certainty != Certainty::Broken)
            })
            .collect();
        new.iter().take(FEW).for_each(|it| page.fault(format_args!("{}: {}", it.check, it.message)));
        if new.len() > FEW {
            page.context(format_args!("and {} more; `verify --step {}` lists them", new.len() - FEW, step.number));
        }
    }
}

fn loop_name(history: &LoopHistory) -> String {
    history.heads.first().map(|head| format!("N{head}")).unwrap_or_default()
}

pub fn refusal(Refusal { transformation, function, reason, .. }: &Refusal) -> String {
    let reason = reason.as_deref().unwrap_or("this VM keeps no reason");
    format!("{transformation} was refused by {function}: {reason}")
}

pub fn loops(page: &mut Page, histories: &[LoopHistory]) {
    for history in histories {
        let mut title = format!("Loop {}", loop_name(history));
        title.extend(
            history.heads.last().filter(|_| history.heads.len() > 1).map(|last| format!(", in the end N{last}")),
        );
        title.extend(history.cloned.map(|(step, original)| {
            format!(", cloned from {} by step {}, {}", loop_name(&histories[original]), step.number, step.work.name())
        }));
        page.line(title);
        history.steps.iter().for_each(|step| page.line(format_args!("  {step}")));
        history
            .refusals
            .iter()
            .for_each(|(step, it)| page.line(format_args!("  before step {}, {}", step.number, refusal(it))));
    }
    if histories.is_empty() {
        page.context("C2 turned to no loop");
    }
}

/// How the step made that node, and from which.
pub fn original(recorded: &RecordedStep, id: NodeId) -> Option<(MadeBy, NodeRef<'_>)> {
    recorded.origins().into_iter().find(|origin| origin.0 == id).map(|(_, made_by, original, _)| (made_by, original))
}

fn made(page: &mut Page, recorded: &RecordedStep, id: NodeId) {
    diff::marked(page, '+', recorded.after.graph().node(id));
    match original(recorded, id) {
        Some((MadeBy::Cloning, original)) => page.line(format_args!("    cloned from {original}")),
        Some((MadeBy::Matching, original)) => page.line(format_args!("    matched from {original}")),
        None => {}
    }
}

pub fn history(page: &mut Page, events: &[Event]) {
    for event in events {
        let Event { recorded, kind } = event;
        let verb = match kind {
            EventKind::Made(_) if recorded.before.is_none() => "there after",
            EventKind::Made(_) => "made by",
            EventKind::Changed(..) if event.change().is_none() => "renumbered by",
            EventKind::Changed(..) => "changed by",
            EventKind::Removed(_) => "removed by",
        };
        page.context(format_args!("{verb} {}", recorded.step()));
        match (*kind, &recorded.before) {
            (EventKind::Made(id), _) => made(page, recorded, id),
            (EventKind::Changed(was, is), Some((before, _))) => {
                let renumbered = NodeChange { before: was, after: is, changes: Vec::new() };
                diff::node_change(
                    page,
                    before.subject(),
                    recorded.after.subject(),
                    event.change().unwrap_or(&renumbered),
                );
            }
            (EventKind::Removed(id), Some((before, _))) => diff::marked(page, '-', before.graph().node(id)),
            (_, None) => {}
        }
    }
}

/// `broken by step 41, PartialPeel of N62, in round 2`
pub fn verdict(certainty: Certainty, step: &Step) -> String {
    match certainty {
        Certainty::Broken => format!("broken by {step}"),
        Certainty::LastChanged => format!("the node at fault was last changed by {step}"),
    }
}

/// The lines for a debugger that stop inside IGVN, in the transformation that matters.
pub fn watch_commands(broken: &BreakingStep) -> Vec<String> {
    let commands = || {
        let (idx, input) = broken.watch()?;
        let method = broken.recorded.after.subject().thread.task()?.method.as_ref().ok()?;
        // Any other character might end the word or the command.
        let pattern = format!("{}::{}", method.holder, method.name);
        let pattern = pattern.replace(|c: char| !c.is_alphanumeric() && !"_$/:<>".contains(c), "*");
        Some(vec![
            format!("c2-record -o again.c2s --method {pattern} --stop-after {}", broken.traced.number - 1),
            "run".to_owned(),
            format!("c2-watch {idx} {}", input.map_or("type".to_owned(), |position| format!("in({position})"))),
            "continue".to_owned(),
        ])
    };
    commands().unwrap_or_default()
}

pub fn breaking_step(page: &mut Page, broken: &BreakingStep) {
    let BreakingStep { traced, recorded, added, .. } = broken;
    page.fault(verdict(traced.certainty, recorded.step()));
    if traced.certainty != Certainty::LastChanged {
        page.context(format_args!("  after it: {}: {}", traced.check, traced.message));
    }
    added.iter().for_each(|&id| made(page, recorded, id));
    if let Some((before, _)) = &recorded.before {
        broken.changed().for_each(|change| diff::node_change(page, before.subject(), recorded.after.subject(), change));
    }
    page.context(format_args!("  see: diff --step {}", traced.number));
    let commands = watch_commands(broken);
    if !commands.is_empty() {
        page.context("To stop in the transformation of IGVN that does it, start the JVM under gdb or lldb, and do:");
        commands.iter().for_each(|command| page.line(format_args!("  {command}")));
    }
}
