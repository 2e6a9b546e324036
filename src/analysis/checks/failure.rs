//! What the failing code took for granted about a node, as its instructions and its frames show.

use super::context::has_known_uses;
use super::matching::is_removed;
use super::{Check, Context, Holds, Outcome, Violation};
use crate::model::{Absence, BadAccess, Edge, Frame, NodeRef, Phase, Placement, PointerSource, Presence, Subject};

pub const CHECKS: &[Check] = &[
    Check {
        name: "eliminated-allocation",
        expects: "the address of an allocation that is being eliminated goes only into the collector's barriers",
        holds: Holds::Usually,
        run: eliminated_allocation,
    },
    Check {
        name: NODE_GROWTH,
        expects: "the graph stays below the node limit, and no node has a million uses",
        holds: Holds::Usually,
        run: node_growth,
    },
    Check {
        name: "dead-user",
        expects: "a user that an assert failed at is live",
        holds: Holds::Usually,
        run: dead_user,
    },
    Check {
        name: "missing-ctrl",
        expects: "a node that the loop optimiser failed to look up has a control or a loop",
        holds: Holds::Usually,
        run: missing_ctrl,
    },
    Check {
        name: WRONG_CLASS,
        expects: "a node or a type is of the class that the failing code casts it to",
        holds: Holds::Usually,
        run: wrong_class,
    },
    Check {
        name: BAD_POINTER,
        expects: "a node has the input, output or entry that the failing code follows",
        holds: Holds::Usually,
        run: bad_pointer,
    },
];

/// These two say how the code failed, and any other finding about the same node says better why.
pub const BAD_POINTER: &str = "bad-pointer";
pub const WRONG_CLASS: &str = "wrong-class";

/// It is about the whole graph, however far its nodes are from the failure.
pub const NODE_GROWTH: &str = "node-growth";

/// How the functions begin that look a node up in the loop optimiser's table.
const LOOKUPS: [&str; 4] =
    ["PhaseIdealLoop::get_ctrl", "PhaseIdealLoop::get_loop", "PhaseIdealLoop::has_", "PhaseIdealLoop::set_ctrl"];

/// Parts of the names of functions that follow outputs, and make no node of their own before they check one.
const WALKERS: [&str; 5] = ["verify", "check_no_dead_use", "final_graph_reshaping", "clone_outer_loop", "build_loop_"];
/// What C2 calls the variable that runs through a node's outputs.
const USERS: [&str; 3] = ["use", "u", "user"];

fn eliminated_allocation(context: &Context) -> Outcome {
    if !context.state.is_below_any(&["PhaseMacroExpand::process_users_of_allocation"]) {
        return Ok(Vec::new());
    }
    let violation = |cast: NodeRef| {
        // A card mark shifts the address, and G1 also compares its region with the stored value's.
        let user = cast.uses().find(|user| !["URShiftL", "XorL"].contains(&user.name()))?;
        let message = format!(
            "{cast} takes the address of an allocation that is being eliminated, for {user}, which is no barrier"
        );
        Some(Violation::at(cast, message).involving([user]).shown_by(format!("node {} --depth=-3", cast.idx)))
    };
    let casts = context.in_hand().filter(|&node| node.is("CastP2X") && has_known_uses(node));
    Ok(casts.filter_map(violation).collect())
}

/// A debug build checks the limit here.
const CONSTRUCTION: &str = "Node::verify_construction";

fn node_growth(context: &Context) -> Outcome {
    let violation = || {
        let frame = context.failed_check()?.first().filter(|frame| frame.name() == CONSTRUCTION)?;
        let newest = variable(context, frame, Some("this"))?;
        let mut counts = vec![0; context.graph.classes.len()];
        context.all().filter_map(|node| node.class).for_each(|class| counts[class.position()] += 1);
        let count = |node: &NodeRef| node.class.map_or(0, |class| counts[class.position()]);
        let common = context.all().max_by_key(count)?;
        let message = format!(
            "C2 has hit its node limit at index {}; {} of the {} nodes that are left are of the class of {common}",
            newest.idx,
            count(&common),
            context.all().count()
        );
        Some(Violation::at(common, message).involving([newest].into_iter().filter(|&newest| newest != common)))
    };
    let overused = context.live().filter_map(|node| match node.damage.as_deref() {
        Some(&Absence::TooManyOutputs(count)) => Some(Violation::at(node, format!("{node} has {count} uses"))),
        _ => None,
    });
    Ok(overused.chain(violation()).collect())
}

/// Any other failure is as likely to meet a node that C2 has only just made.
fn dead_user(context: &Context) -> Outcome {
    let Some([frame, ..]) = context.failed_check() else { return Ok(Vec::new()) };
    let is_walking = frame.name() != CONSTRUCTION && WALKERS.iter().any(|part| frame.name().contains(part));
    let is_dead = |node: &NodeRef| node.presence == Presence::Detached && !node.is_cfg && !node.is("Con");
    let violation = |node: NodeRef| {
        let input = node.defs().find(|input| input.presence == Presence::Live && input.uses().any(|it| it == node))?;
        let is_named_user = USERS.iter().any(|&name| variable(context, frame, Some(name)) == Some(node));
        let fate = match context.awaiting_igvn([node]) {
            None if is_walking || is_named_user => "nothing will remove it",
            Some(_) if is_named_user => "IGVN has yet to remove it",
            _ => return None,
        };
        let message = format!("Root doesn't lead to {node}, but it is still a user of {input}, and {fate}");
        Some(Violation::at(node, message).involving([input]))
    };
    Ok(context.in_hand().filter(is_dead).filter_map(violation).collect())
}

fn variable<'e>(context: &Context<'e>, frame: &Frame, name: Option<&str>) -> Option<NodeRef<'e>> {
    let mut named = frame.variables.iter().filter(|variable| name.is_none_or(|name| variable.name == name));
    Some(context.graph.node(named.find_map(|variable| variable.value.node())?))
}

fn missing_ctrl(context: &Context) -> Outcome {
    let is_lookup = |frame: &&Frame| LOOKUPS.iter().any(|start| frame.name().starts_with(start));
    let Some(frame) = context.failed_check().and_then(<[Frame]>::first).filter(is_lookup) else {
        return Ok(Vec::new());
    };
    context.require_stored_dominators()?;
    let lacks_entry = |node: &NodeRef| matches!(node.placement, Placement { ctrl: None, in_loop: None, .. });
    let violation = |node: NodeRef| {
        let what = if node.is_cfg { "loop" } else { "control" };
        Violation::at(node, format!("the loop optimiser has no {what} for {node}{}", standing(node)))
    };
    Ok(variable(context, frame, None).filter(lacks_entry).map(violation).into_iter().collect())
}

/// A debug build stops in `as_Loop()`, `is_int()` and their like.
fn wrong_class(context: &Context) -> Outcome {
    let violation = || {
        let [cast, caller, ..] = context.failed_check()? else { return None };
        let (class, node) = (cast.name().strip_prefix("Node::as_")?, variable(context, cast, Some("this"))?);
        let message = format!("{} took {node} for a node of class {class}", caller.name());
        (!node.is(class)).then(|| Violation::at(node, message))
    };
    Ok(violation().or_else(|| wrong_type(context)).into_iter().collect())
}

fn wrong_type(context: &Context) -> Option<Violation> {
    let [cast, caller, ..] = context.failed_check()? else { return None };
    let this = cast.variables.iter().find(|variable| variable.name == "this")?;
    let (Subject::Type(id), true) = (this.value, cast.name().starts_with("Type::is_")) else { return None };
    let ty = context.graph.ty(id);
    let has_it = |node: &NodeRef| node.gvn_type.map(|id| context.graph.ty(id)).or(node.bottom_type()) == Some(ty);
    let called = format!("{} called {} on the type {ty}, which is that of", caller.name(), cast.name());
    let named = caller.variables.iter().find_map(|variable| {
        let node = Some(context.graph.node(variable.value.node()?)).filter(has_it)?;
        Some(Violation::at(node, format!("{called} `{}`, {node}", variable.name)))
    });
    // A safepoint's dead locals are top too, so its inputs tell nothing.
    let operand = context.in_hand().filter(|node| !node.is("SafePoint")).find_map(|user| {
        let node = user.defs().find(has_it)?;
        Some(Violation::at(user, format!("{called} {node}, an input of {user}")).involving([node]))
    });
    operand.or(named)
}

fn bad_pointer(context: &Context) -> Outcome {
    let traced = context
        .failing_frames()
        .iter()
        .find_map(|frame| followed(context, frame, frame.instruction.as_ref()?.access.as_ref()?));
    // A debug build stops in `Node::in` before it reads past the last input.
    let past_the_end = || {
        let [accessor, caller, ..] = context.failed_check()? else { return None };
        let node = variable(context, accessor, Some("this")).filter(|_| accessor.name() == "Node::in")?;
        let position = accessor.variables.iter().find_map(|each| match each.value {
            Subject::Unsigned(position) if position >= node.req.into() => Some(position),
            _ => None,
        })?;
        Some(Violation::at(node, format!("{} read in({position}) of {node}, {}", caller.name(), input_count(node))))
    };
    Ok(traced.or_else(past_the_end).into_iter().collect())
}

fn input_count(node: NodeRef) -> String {
    format!("whose last input is in({})", node.req.saturating_sub(1))
}

/// What is worth saying of a node that is not live.
fn standing(node: NodeRef) -> &'static str {
    match node.presence {
        Presence::Live | Presence::Mentioned => "",
        _ if is_removed(node) || node.presence == Presence::Dead => ", which has been removed",
        _ => ", which Root doesn't lead to",
    }
}

fn followed(context: &Context, frame: &Frame, access: &BadAccess) -> Option<Violation> {
    let origin = access.origin.as_ref()?;
    let (node, function) = (context.graph.node(origin.node), frame.name());
    let bad = if access.is_through_null() { "null" } else { "a wild pointer" };
    let of_node = format!("{node}{}", standing(node));
    let is_in_loop_optimiser = |phase| matches!(phase, Phase::LoopOpts | Phase::LoopVerify);
    let message = match &origin.source {
        // Root has no idom, and is not at fault for that.
        PointerSource::TableEntry { .. } if node.is("Root") && context.phase_is(is_in_loop_optimiser) => {
            let placed = context.in_hand().find(|node| !node.is_cfg && !node.is("Con"))?;
            let message = format!(
                "{function} walked up the dominators past Root, with {placed} in hand: the control that it looked for is not above the use"
            );
            return Some(Violation::at(placed, message).shown_by(format!("idom {}", placed.idx)));
        }
        _ if node.is("Root") => return None,
        _ if node.is_top() => format!("{function} took top, {node}, for a live node, and found {bad} there"),
        &PointerSource::Input(position) if position >= node.req => {
            format!("{function} followed in({position}) of {node}, {}", input_count(node))
        }
        &PointerSource::Input(position) if matches!(node.inputs.get(position as usize), Some(Edge::To(_))) => {
            return None;
        }
        PointerSource::Input(position) => format!("{function} followed in({position}) of {of_node}, and it is {bad}"),
        PointerSource::Output(position) => {
            format!("{function} followed raw_out({position}) of {of_node}; it has {} outputs", node.outputs.len())
        }
        PointerSource::Field { name: Some(name), .. } => {
            format!("{function} followed {name} of {of_node}, and it is {bad}")
        }
        PointerSource::Field { offset, .. } => {
            format!("{function} followed the word at offset {offset:#x} of {of_node}, and it is {bad}")
        }
        PointerSource::TableEntry { table } => {
            let table = table.as_deref().map_or("a table".to_owned(), |name| format!("the table of {name}"));
            format!("{function} looked up {of_node}, in {table} by node index, and got {bad}")
        }
        PointerSource::Returned { function: callee, number } => {
            let number = number.map(|number| format!(" and {number}")).unwrap_or_default();
            format!("{callee} returned {bad} for {node}{number}, and {function} followed it")
        }
        PointerSource::FailedCast => format!("{function} took {of_node} for a node of another class"),
    };
    let users = frame.instruction.iter().flat_map(|it| &it.last_read).map(|&id| context.graph.node(id));
    let user = users.into_iter().find_map(|user| Some((user, user.required_inputs().find(|input| input.1 == node)?.0)));
    let way = user.map(|(user, position)| format!("; it is in({position}) of {user}")).unwrap_or_default();
    Some(Violation::at(node, message + &way).involving(user.map(|(user, _)| user)))
}
