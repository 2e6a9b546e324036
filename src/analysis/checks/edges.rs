//! Edges lead to nodes of this compilation, and each is recorded at both of its ends.

use super::inspection::is_known;
use super::{Check, Holds, Inspection, Outcome, Violation};
use crate::model::{Edge, NodeId, NodeRef, Presence};

pub const CHECKS: &[Check] = &[
    Check {
        name: "damaged-node",
        expects: "a node's edge arrays are readable, and their counts fit them",
        holds: Holds::BetweenEdits,
        run: damaged_node,
    },
    Check { name: "wild-edge", expects: "every edge leads to a node", holds: Holds::BetweenEdits, run: wild_edge },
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

fn damaged_node(inspection: &Inspection) -> Outcome {
    let violation = |node: NodeRef| {
        let why = node.damage.as_ref().filter(|why| !inspection.is_mere_lack(why))?;
        Some(Violation::at(node, format!("the edges of {node} can't be read: {why}")))
    };
    Ok(inspection.live().filter_map(violation).collect())
}

fn wild_edge(inspection: &Inspection) -> Outcome {
    let mut violations = Vec::new();
    for node in inspection.live() {
        for (side, edges) in [("in", &node.inputs), ("out", &node.outputs)] {
            for (position, &edge) in edges.iter().enumerate() {
                let found = match edge {
                    Edge::Wild(address) => format!("{address:#x}, which is not a node"),
                    Edge::Unreadable(address) if !inspection.merely_lacks(address) => {
                        format!("{address:#x}, which is unreadable")
                    }
                    Edge::Null if side == "out" => "null".to_owned(),
                    _ => continue,
                };
                violations.push(Violation::at(node, format!("{side}({position}) of {node} is {found}")));
            }
        }
    }
    Ok(violations)
}

fn foreign_input(inspection: &Inspection) -> Outcome {
    Ok(inputs_that_are(inspection, Presence::Foreign, "lies outside this compilation's arenas"))
}

fn dead_input(inspection: &Inspection) -> Outcome {
    Ok(inputs_that_are(inspection, Presence::Dead, "is dead"))
}

fn inputs_that_are(inspection: &Inspection, presence: Presence, predicate: &str) -> Vec<Violation> {
    let mut violations = Vec::new();
    for node in inspection.live() {
        let inputs = (0..node.inputs.len()).filter_map(|position| Some((position, node.input(position)?)));
        for (position, input) in inputs.filter(|(_, input)| input.presence == presence) {
            let message = format!("in({position}) of {node} is {input}, which {predicate}");
            violations.push(Violation::at(node, message).involving([input]));
        }
    }
    violations
}

fn edge_mirror(inspection: &Inspection) -> Outcome {
    // One entry for each end of an edge: (use, def, +1 as an input or -1 as an output).
    let mut ends: Vec<(NodeId, NodeId, i32)> = Vec::new();
    for node in inspection.graph.all() {
        ends.extend(node.defs().map(|def| (node.id, def.id, 1)));
        ends.extend(node.uses().map(|user| (user.id, node.id, -1)));
    }
    ends.sort_unstable();
    let violation = |ends: &[(NodeId, NodeId, i32)]| {
        let surplus: i32 = ends.iter().map(|end| end.2).sum();
        let (user, def) = (inspection.graph.node(ends[0].0), inspection.graph.node(ends[0].1));
        // Top keeps no outputs, and C2 cuts a useless node off from its inputs' side only.
        let matters = user.presence == Presence::Live || (def.presence == Presence::Live && surplus < 0);
        if surplus == 0 || !matters || def.is_top() || !is_known(user) || !is_known(def) {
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
