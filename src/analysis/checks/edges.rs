//! Edges lead to nodes of this compilation, and each is recorded at both of its ends.

use super::context::is_known;
use super::{Check, Context, Holds, Outcome, Violation};
use crate::model::{Edge, Graph, NodeId, NodeRef, Presence};

pub const CHECKS: &[Check] = &[
    Check {
        name: "damaged-node",
        expects: "a node's edge arrays are readable, and their counts fit them",
        holds: Holds::BetweenEdits,
        run: damaged_node,
    },
    Check { name: "wild-edge", expects: "every edge leads to a node", holds: Holds::Always, run: wild_edge },
    Check {
        name: "foreign-input",
        expects: "a live node uses only nodes of its own compilation",
        holds: Holds::BetweenEdits,
        run: foreign_input,
    },
    Check {
        name: "dead-input",
        expects: "no live node uses one that C2 has removed",
        holds: Holds::BetweenTransformations,
        run: dead_input,
    },
    Check {
        name: "edge-mirror",
        expects: "each input edge has its output edge, and the reverse",
        holds: Holds::BetweenEdits,
        run: edge_mirror,
    },
];

fn damaged_node(context: &Context) -> Outcome {
    let violation = |node: NodeRef| {
        let why = node.damage.as_ref().filter(|why| !context.is_omission(why))?;
        Some(Violation::at(node, format!("the edges of {node} can't be read: {why}")))
    };
    Ok(context.live().filter_map(violation).collect())
}

fn wild_edge(context: &Context) -> Outcome {
    let mut violations = Vec::new();
    for node in context.live() {
        for (side, edges) in [("in", &node.inputs), ("out", &node.outputs)] {
            for (position, &edge) in edges.iter().enumerate() {
                let found = match edge {
                    Edge::Wild(address) => format!("{address:#x}, which is not a node"),
                    Edge::Unreadable(address) if !context.may_be_omitted(address) => {
                        format!("{address:#x}, which is unreadable")
                    }
                    Edge::Null if side == "out" => "null".to_owned(),
                    _ => continue,
                };
                // An output is counted before it is stored, and may be a node that is still being made.
                let transient_reason = context.state.transient_reason(Holds::BetweenEdits).filter(|_| side == "out");
                violations.push(
                    Violation::at(node, format!("{side}({position}) of {node} is {found}")).unless(transient_reason),
                );
            }
        }
    }
    Ok(violations)
}

fn foreign_input(context: &Context) -> Outcome {
    context.graph.side_tables.arenas.as_ref().map_err(|_| "the arenas are not known")?;
    Ok(inputs_that_are(context, Presence::Foreign, "lies outside this compilation's arenas"))
}

fn dead_input(context: &Context) -> Outcome {
    // The list holds indices, and a Mach node may take over the index of the one that it replaces.
    context.require_ideal_graph()?;
    context.graph.side_tables.dead_list.as_ref().map_err(|_| "C2's list of dead nodes is not known")?;
    Ok(inputs_that_are(context, Presence::Dead, "is dead"))
}

fn inputs_that_are(context: &Context, presence: Presence, predicate: &str) -> Vec<Violation> {
    let mut violations = Vec::new();
    if context.graph.all().all(|node| node.presence != presence) {
        return violations;
    }
    for node in context.live() {
        let inputs = (0..node.inputs.len()).filter_map(|position| Some((position, node.input(position)?)));
        for (position, input) in inputs.filter(|(_, input)| input.presence == presence) {
            let message = format!("in({position}) of {node} is {input}, which {predicate}");
            violations.push(Violation::at(node, message).involving([input]));
        }
    }
    violations
}

/// The nodes whose outputs are not exactly the nodes that use them. Sums of hashes tell without sorting every edge.
fn unmirrored(graph: &Graph) -> Vec<bool> {
    let hash =
        |user: NodeRef| (u64::from(user.id.0) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).swap_bytes().wrapping_pow(3) | 1;
    let mut sums = vec![0_u64; graph.nodes.len()];
    for node in graph.all() {
        let own = hash(node);
        node.defs().for_each(|def| sums[def.id.position()] = sums[def.id.position()].wrapping_add(own));
        let sum = &mut sums[node.id.position()];
        *sum = node.uses().map(hash).fold(*sum, u64::wrapping_sub);
    }
    // Top keeps no outputs.
    graph.all().map(|node| sums[node.id.position()] != 0 && !node.is_top()).collect()
}

fn edge_mirror(context: &Context) -> Outcome {
    // One entry for each end of an edge: (use, def, +1 as an input or -1 as an output).
    let mut ends: Vec<(NodeId, NodeId, i32)> = Vec::new();
    let suspects = unmirrored(context.graph);
    for node in context.all() {
        ends.extend(node.defs().filter(|def| suspects[def.id.position()]).map(|def| (node.id, def.id, 1)));
        if suspects[node.id.position()] {
            ends.extend(node.uses().map(|user| (user.id, node.id, -1)));
        }
    }
    ends.sort_unstable();
    let violation = |ends: &[(NodeId, NodeId, i32)]| {
        let surplus: i32 = ends.iter().map(|end| end.2).sum();
        let (user, def) = (context.graph.node(ends[0].0), context.graph.node(ends[0].1));
        // C2 cuts a useless node off from its inputs' side only.
        let matters = user.presence == Presence::Live || (def.presence == Presence::Live && surplus < 0);
        if surplus == 0 || !matters || !is_known(user) || !is_known(def) || def.presence == Presence::Foreign {
            return None;
        }
        let (inputs, outputs) =
            (ends.iter().filter(|end| end.2 > 0).count(), ends.iter().filter(|end| end.2 < 0).count());
        let message = match (inputs, outputs) {
            (_, 0) => format!("{user} uses {def}, but is not among its outputs"),
            (0, _) => format!("{user} is among the outputs of {def}, but doesn't use it"),
            _ => format!("{user} has {def} in {inputs} of its inputs, but is in {outputs} of its outputs"),
        };
        Some(Violation::at(user, message).involving([def]).shown_by(format!("node {} {}", user.idx, def.idx)))
    };
    Ok(ends.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).filter_map(violation).collect())
}
