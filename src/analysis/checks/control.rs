//! The control flow is one piece, and forks only at branches.

use super::context::is_known;
use super::{Check, Context, Holds, Outcome, Violation};
use crate::model::{Edge, NodeRef, Phase, Presence};

pub const CHECKS: &[Check] = &[
    Check {
        name: "top-node",
        expects: "top keeps its edge from Root",
        holds: Holds::BetweenTransformations,
        run: top_node,
    },
    Check {
        name: "control-successor",
        expects: "only a branch has more than one control successor",
        holds: Holds::AfterCleanup,
        run: control_successor,
    },
    Check {
        name: "unreachable-control",
        expects: "Root leads to all control that leads to an exit",
        holds: Holds::AfterCleanup,
        run: unreachable_control,
    },
    Check {
        name: "loop-paths",
        expects: "a Loop has one entry, which lies outside it, and one back edge",
        holds: Holds::AfterCleanup,
        run: loop_paths,
    },
    Check {
        name: "region-path",
        expects: "a Region in a loop, at which an assert has failed, merges more than one path",
        holds: Holds::Usually,
        run: region_path,
    },
];

/// Global code motion moves top on to Start. One that has lost Root gets it back only then, and stays there.
fn top_node(context: &Context) -> Outcome {
    context.require_control_edges()?;
    let is_scheduled = context.phase_is(|phase| phase == Phase::RegisterAllocation);
    let is_cut_off = |top: &NodeRef| match top.required().first() {
        Some(Edge::Null) => context.graph.root.is_ok(),
        _ => is_scheduled && top.input(0).is_some_and(|input| input.is("Root")),
    };
    let violation = |top: NodeRef| {
        let user = context.live().find(|node| node.precedence().contains(&Edge::To(top.id)));
        let edge = user.map(|user| format!("; {user} has a precedence edge to it")).unwrap_or_default();
        let effect = if is_scheduled { ", so that it was scheduled in Root's block" } else { "" };
        Violation::at(top, format!("top, {top}, has been cut off from Root{effect}{edge}")).involving(user)
    };
    let top = context.graph.top.map(|top| context.graph.node(top)).filter(|&top| is_known(top));
    Ok(top.filter(is_cut_off).map(violation).into_iter().collect())
}

fn control_successor(context: &Context) -> Outcome {
    context.require_control_edges()?;
    let forks = context.classes(&["MultiBranch", "Root"]);
    let outcomes = context.classes(&["IfTrue", "IfFalse", "JumpProj"]);
    let violation = |node: NodeRef| {
        let successors = context.flow.successors(node.id).map(|id| context.graph.node(id));
        let successors = successors.filter(|next| next.presence == Presence::Live);
        let mut successors: Vec<NodeRef> = successors.filter(|&next| !node.is("Mach") || !outcomes.has(next)).collect();
        successors.sort_by_key(|next| next.idx);
        let pair = *successors.first_chunk::<2>()?;
        let message = match pair {
            [first, second] if first == second => format!("{node} is no branch, but is two paths of {first}"),
            [first, second] => format!("{node} is no branch, but control goes on to both {first} and {second}"),
        };
        let violation = Violation::at(node, message).involving(pair);
        Some(violation.shown_by(format!("node {} --depth=-1", node.idx)))
    };
    Ok(context.live().filter(|&node| context.is_reachable(node) && !forks.has(node)).filter_map(violation).collect())
}

/// Names where the dead control begins: at top, or at the head of a loop that nothing enters.
fn unreachable_control(context: &Context) -> Outcome {
    context.require_control_edges()?;
    let is_dead = |node: &NodeRef| context.flow.contains(node.id) && !context.is_reachable(*node) && is_known(*node);
    let dead: Vec<NodeRef> = context.live().filter(is_dead).filter(|_| context.gap.is_none()).collect();
    let is_cut_off = |node: &&NodeRef| context.flow.predecessors(node.id).next().is_none();
    let mut violations: Vec<Violation> = (dead.iter().filter(is_cut_off))
        .filter(|node| node.is("Region") || node.input(0).is_some_and(NodeRef::is_top))
        .map(|&node| {
            let message = format!("no control comes into {node}, but it still leads to an exit");
            Violation::at(node, message).unless(context.awaiting_igvn([node]))
        })
        .collect();
    if !dead.iter().any(|node| is_cut_off(&node)) {
        let has_lost_a_path = |node: &&NodeRef| context.flow.predecessors(node.id).count() + 1 < node.req as usize;
        let regions = || dead.iter().filter(|node| node.is("Region"));
        let is_late = context.phase_is(|phase| phase == Phase::FinalReshape || phase.is_after_matching_began());
        let reason = (!is_late).then(|| "the next round of loop optimisation removes it".to_owned());
        violations.extend(regions().find(has_lost_a_path).or(regions().next()).map(|&head| {
            let message = format!("{head} heads a loop that nothing enters, but that still leads to an exit");
            Violation::at(head, message).unless(reason)
        }));
    }
    Ok(violations)
}

fn loop_paths(context: &Context) -> Outcome {
    context.require_ideal_graph()?;
    let violation = |head: NodeRef| {
        if head.req != 3 {
            let message = format!("{head} has {} paths, and not an entry and a back edge", head.req.saturating_sub(1));
            return Some(Violation::at(head, message).unless(context.awaiting_igvn([head])));
        }
        let entry = head.input(1).filter(|entry| context.dominators.dominates(head.id, entry.id) == Some(true))?;
        let message = format!("the entry of {head} is {entry}, which lies inside the loop");
        Some(Violation::at(head, message).involving([entry]))
    };
    let heads = context.each(&["Loop"]).filter(|&head| !head.is("Root") && context.is_reachable(head));
    Ok(heads.filter_map(violation).collect())
}

/// Healthy graphs have them too, so only an assert at the very Region counts.
fn region_path(context: &Context) -> Outcome {
    let frame = context.failed_check().and_then(<[_]>::first).filter(|_| context.phase_is(|it| it == Phase::LoopOpts));
    let held = frame.iter().flat_map(|frame| &frame.variables).filter_map(|variable| variable.value.node());
    let is_in_loop = |node: &NodeRef| node.placement.in_loop.is_some_and(|id| id.position() > 0);
    let is_lone = |node: &NodeRef| node.name() == "Region" && node.req == 2 && is_in_loop(node);
    let violation = |region: NodeRef| {
        Violation::at(region, format!("{region} lies in a loop, and has only one path")).involving(region.input(1))
    };
    Ok(held.map(|id| context.graph.node(id)).filter(is_lone).take(1).map(violation).collect())
}
