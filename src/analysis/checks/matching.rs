//! Matching leaves a graph of new nodes only. Global code motion follows outputs, so it also meets those without a use.

use super::context::is_known;
use super::{Check, Context, Holds, Outcome, Violation};
use crate::model::{Edge, NodeRef, Phase, Presence};

pub const CHECKS: &[Check] = &[
    Check {
        name: "macro-node",
        expects: "no macro or opaque node is left for the matcher",
        holds: Holds::BetweenEdits,
        run: macro_node,
    },
    Check {
        name: "old-input",
        expects: "after matching, no node and no user of one has an input that is old or freed",
        holds: Holds::BetweenEdits,
        run: old_input,
    },
    Check {
        name: "unused-node",
        expects: "global code motion finds no machine node without a use, but for projections",
        holds: Holds::BetweenTransformations,
        run: unused_node,
    },
    Check {
        name: "precedence-edge",
        expects: "a precedence edge leads to no node that has been removed",
        holds: Holds::AfterCleanup,
        run: precedence_edge,
    },
];

/// No 64-bit machine has an instruction for these.
const EXPANDED: &[&str] = &[
    "Allocate",
    "AbstractLock",
    "ArrayCopy",
    "SubTypeCheck",
    "OuterStripMinedLoopEnd",
    "ParsePredicate",
    "ProfileBoolean",
    "VectorBox",
    "VectorUnbox",
    "LoopLimit",
];

fn macro_node(context: &Context) -> Outcome {
    if !context.phase_is(|phase| phase == Phase::Matching) || context.require_ideal_graph().is_err() {
        return Ok(Vec::new());
    }
    let expanded = context.classes(EXPANDED);
    let is_left = |&node: &NodeRef| expanded.has(node) || node.name().starts_with("Opaque");
    let violation = |node| Violation::at(node, format!("{node} has come to the matcher without being expanded"));
    Ok(context.live().filter(is_left).map(violation).collect())
}

/// The live nodes, and the others that one of them has among its outputs.
fn attached<'e>(context: &Context<'e>) -> impl Iterator<Item = NodeRef<'e>> {
    let is_user =
        |node: NodeRef| node.defs().any(|def| def.presence == Presence::Live && def.uses().any(|it| it == node));
    let is_attached = move |node: NodeRef| node.presence == Presence::Live || is_user(node);
    context.all().filter(move |&node| !node.old && is_known(node) && is_attached(node))
}

fn old_input(context: &Context) -> Outcome {
    if !context.phase_is(|phase| phase.is_after_matching_began() && phase != Phase::Matching && phase != Phase::CodeGen)
    {
        return Ok(Vec::new());
    }
    let violation = |node: NodeRef| {
        let unused = if node.presence == Presence::Live { "" } else { ", which Root doesn't lead to," };
        node.inputs.iter().enumerate().find_map(|(position, &edge)| {
            let input = context.graph.follow(edge);
            let found = match (edge, input) {
                (_, Some(input)) if input.old => format!("{input}, an ideal node that matching has left behind"),
                // `wild-edge` has those of the live nodes.
                (Edge::Wild(address), _) if node.presence != Presence::Live => {
                    format!("{address:#x}, which has been freed")
                }
                _ => return None,
            };
            Some(Violation::at(node, format!("in({position}) of {node}{unused} is {found}")).involving(input))
        })
    };
    Ok(attached(context).filter_map(violation).collect())
}

fn unused_node(context: &Context) -> Outcome {
    // The later passes leave nodes behind that they have taken out of their blocks.
    if !context.state.is_below_any(&["PhaseCFG::schedule_early", "PhaseCFG::schedule_late"]) {
        return Ok(Vec::new());
    }
    let unused = attached(context).filter(|node| node.is("Mach") && node.outputs.is_empty());
    let violation = |node: NodeRef| {
        let message = format!("nothing uses {node}, but it is still among the outputs of its inputs");
        Violation::at(node, message).involving(node.defs())
    };
    Ok(unused.map(violation).collect())
}

fn precedence_edge(context: &Context) -> Outcome {
    context.require_control_edges()?;
    let violation = |node: NodeRef| {
        let mut inputs = node.precedence().iter().filter_map(|&edge| context.graph.follow(edge));
        let input = inputs.find(|&input| is_removed(input))?;
        let message = format!("a precedence edge of {node} leads to {input}, which has been removed");
        Some(Violation::at(node, message).involving([input]))
    };
    Ok(context.live().filter(|node| !node.is("Root")).filter_map(violation).collect())
}

/// Whether C2 has cut all the inputs of a node that must have some.
pub fn is_removed(node: NodeRef) -> bool {
    is_known(node) && node.req > 1 && node.required().iter().all(|&edge| edge == Edge::Null)
}
