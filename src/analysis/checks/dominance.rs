//! A value is computed on every path to the places that use it.

use rustc_hash::FxHashSet;

use super::context::{Classes, is_known};
use super::{Check, Context, Holds, LabelledNode, Outcome, Violation};
use crate::analysis::placement::Ctrl;
use crate::model::{BadGraph, NodeId, NodeRef};

pub const CHECKS: &[Check] = &[Check {
    name: "def-dominates-use",
    expects: "a value's earliest control dominates each use, a Phi's on the matching path",
    holds: Holds::AfterCleanup,
    run: def_dominates_use,
}];

/// How many nodes are searched for the one that holds a value down.
const SEARCHED: usize = 256;
/// How much of a dominator chain is shown; `idom` has the rest.
const CHAIN: usize = 40;

/// An edge from a value to a user, which needs it by `control`.
#[derive(Clone, Copy)]
struct Need<'g> {
    def: NodeRef<'g>,
    user: NodeRef<'g>,
    control: NodeRef<'g>,
    /// Or else the user floats, and `control` is where its other inputs let it be.
    is_anchored: bool,
}

fn def_dominates_use(context: &Context) -> Outcome {
    context.require_control_edges()?;
    let phis = context.classes(&["Phi"]);
    let mut reported = FxHashSet::default();
    let needs = context.live().filter(|user| !user.is_top()).flat_map(|user| needs(context, &phis, user));
    let unmet = needs.filter_map(|need| Some((need, late_control(context, need)?)));
    let mut unmet: Vec<_> = unmet.collect();
    unmet.sort_by_key(|(need, _)| !need.is_anchored);
    unmet.retain(|(need, _)| reported.insert(need.def.id));
    if unmet.is_empty() {
        return Ok(as_printed(context).into_iter().collect());
    }
    Ok(unmet.into_iter().map(|(need, early)| describe(context, need, early)).collect())
}

/// An abridged "Bad graph detected" lacks the uses, but still has the VM's conclusion.
fn as_printed(context: &Context) -> Option<Violation> {
    let BadGraph { node, early, lca } = context.bad_graph?;
    let [def, early, lca] = [node, early, lca].map(|idx| context.all().find(|node| node.idx == idx && !node.old));
    let (def, early, lca) = (def?, early?, lca?);
    let fork = context.dominators.common(early.id, lca.id).map(|fork| context.graph.node(fork));
    let parting = fork.filter(|&fork| fork != lca).map_or(String::new(), |fork| format!("; the two part at {fork}"));
    let message = format!(
        "by the VM's report, {def} can't be computed before {early}, which doesn't dominate {lca}, the LCA of its uses{parting}"
    );
    Some(Violation::at(def, message).involving([early, lca]).shown_by(format!("idom {} {}", early.idx, lca.idx)))
}

fn needs<'e>(context: &Context<'e>, phis: &Classes, user: NodeRef<'e>) -> impl Iterator<Item = Need<'e>> {
    let is_anchored = context.flow.contains(user.id) || phis.has(user);
    let inputs = user.required_inputs().take(if context.is_needed(user) { usize::MAX } else { 0 });
    inputs.filter(move |(_, def)| !is_anchored || !context.flow.contains(def.id)).filter_map(move |(position, def)| {
        let spot =
            if is_anchored { context.placements.use_ctrl(user, position) } else { context.placements.early(user.id) };
        Some(Need { def, user, control: context.graph.node(spot.node()?), is_anchored })
    })
}

/// The control that the value can't be computed before, if that fails to dominate the need.
fn late_control(context: &Context, need: Need) -> Option<NodeId> {
    let fails = |&control: &NodeId| context.fails_to_dominate(control, need.control.id);
    match context.placements.early(need.def.id) {
        Ctrl::At(early) => Some(early).filter(fails),
        // Of a part of a graph, one pinned input that is known is enough to tell.
        Ctrl::Unknown => find_pin(context, need.def, fails).map(|(_, control)| control),
        Ctrl::Nowhere => None,
    }
}

/// The nearest of `def` and its inputs that is itself tied to a wanted control, and that control.
pub fn find_pin<'g>(
    context: &Context,
    def: NodeRef<'g>,
    wanted: impl Fn(&NodeId) -> bool,
) -> Option<(NodeRef<'g>, NodeId)> {
    let (mut found, mut seen) = (vec![def], FxHashSet::default());
    for next in 0..SEARCHED {
        let node = *found.get(next)?;
        let control = node.input(0).map(|control| control.id).filter(|&control| context.flow.contains(control));
        if let Some(control) = control.filter(&wanted) {
            return Some((node, control));
        }
        if context.placements.pinned_at(node).is_none() {
            let inputs = node.required_inputs().take(SEARCHED).map(|(_, input)| input);
            found.extend(inputs.filter(|input| !context.flow.contains(input.id) && seen.insert(input.id)));
        }
    }
    None
}

fn describe(context: &Context, need: Need, early: NodeId) -> Violation {
    let Need { def, user, control, .. } = need;
    let (graph, dominators) = (context.graph, context.dominators);
    // A control node that a floating node is pinned at is no value: then the floating node is the one at fault.
    let def = if def.id == early { user } else { def };
    let early = graph.node(early);
    let pin = find_pin(context, def, |&control| control == early.id).map(|(pin, _)| pin);
    let tie = match pin {
        Some(pin) if pin == def => format!("{def} is pinned at {early}"),
        Some(pin) => format!("{def} depends on {pin}, pinned at {early}"),
        None => format!("{def} can't be computed before {early}"),
    };
    let lca = context.placements.lca(def.id).node().filter(|&lca| context.fails_to_dominate(early.id, lca));
    let (label, place, role) = match lca.map(|lca| graph.node(lca)) {
        Some(lca) if need.is_anchored => ("LCA(n)", lca, format!("the LCA of its uses, {user} among them")),
        _ if need.is_anchored => ("later(use)", control, format!("where {user} uses it")),
        _ => ("early(use)", control, format!("where the other inputs of {user} are ready")),
    };
    let fork = dominators.common(early.id, place.id).map(|fork| graph.node(fork));
    let parting = fork.filter(|&fork| fork != place).map_or(String::new(), |fork| format!("; the two part at {fork}"));
    let message = format!("{tie}, which doesn't dominate {place}, {role}{parting}");

    let named = [("n", Some(def)), ("pinned", pin.filter(|&pin| pin != def)), ("early(n)", Some(early))];
    let named = named.into_iter().chain([("use", Some(user)), (label, Some(place))]);
    let named = named.filter_map(|(label, node)| Some(LabelledNode { label: label.to_owned(), node: node?.id }));
    let chain = dominators.chain(place.id).take_while(|&id| is_known(graph.node(id))).take(CHAIN).enumerate();
    let chain = chain.map(|(step, node)| LabelledNode { label: format!("idom[{step}]"), node });
    let violation = Violation::at(def, message).involving(pin).involving([early, place, user]);
    Violation { exhibits: named.chain(chain).collect(), ..violation }
        .shown_by(format!("idom {} {}", early.idx, place.idx))
}
