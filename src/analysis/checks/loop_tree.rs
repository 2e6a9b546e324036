//! The loop optimiser's tree is a tree, and describes the graph's loops.

use super::inspection::is_known;
use super::{Check, Holds, Inspection, Outcome, Violation};
use crate::model::{Absence, Loop, LoopTree, NodeRef, Presence};

pub const CHECKS: &[Check] = &[
    Check {
        name: "loop-links",
        expects: "parent, child and sibling links form a tree, and each loop has a head and a tail",
        holds: Holds::BetweenTransformations,
        run: loop_links,
    },
    Check {
        name: "loop-head",
        expects: "the head of a reducible loop is a Loop node",
        holds: Holds::AfterCleanup,
        run: loop_head,
    },
    Check {
        name: "loop-tail",
        expects: "the head of a reducible loop dominates its tail",
        holds: Holds::AfterCleanup,
        run: loop_tail,
    },
    Check {
        name: "loop-nesting",
        expects: "a loop is one deeper than its parent, and lies within it",
        holds: Holds::AfterCleanup,
        run: loop_nesting,
    },
];

/// The function that takes the head for a Loop, and all that it calls.
const NEEDS_A_LOOP_HEAD: &str = "IdealLoopTree::iteration_split_impl";

fn about(inspection: &Inspection, each: &Loop, message: String) -> Violation {
    let nodes = each.head.node().into_iter().chain(each.tail.node().filter(|_| each.tail != each.head)).collect();
    let command = inspection.graph.follow(each.head).filter(|head| head.is_cfg && each.parent.is_some());
    let command = command.map_or("dump-loop".to_owned(), |head| format!("dump-loop {} --nodes", head.idx));
    Violation { message, nodes, command, ..Violation::default() }
}

/// The loops whose head is still in the graph: a transformation may remove a loop, and leave it in the tree.
fn current<'e>(inspection: &Inspection<'e>, tree: &'e LoopTree) -> impl Iterator<Item = (&'e Loop, NodeRef<'e>)> {
    tree.loops.iter().skip(1).filter(|each| !each.irreducible).filter_map(|each| {
        let head =
            inspection.graph.follow(each.head).filter(|&head| is_known(head) && head.presence == Presence::Live)?;
        (!head.is_cfg || inspection.is_reachable(head)).then_some((each, head))
    })
}

/// Which loops C2 finds in irreducible control flow depends on the order of its search.
fn irreducible_excuse(tree: &LoopTree) -> Option<String> {
    let has_one = tree.loops.iter().any(|each| each.irreducible).then_some("the method has an irreducible loop");
    has_one.or(tree.verify_only.then_some("a phase that only verifies marks no loop as irreducible")).map(str::to_owned)
}

fn loop_links(inspection: &Inspection) -> Outcome {
    if let Err(Absence::Invalid(why)) = &inspection.compilation.loops
        && why.starts_with("_ltree_root ")
        && !inspection.may_lack_memory()
    {
        return Ok(vec![Violation {
            message: why.to_string(),
            command: "dump-loop".to_owned(),
            ..Violation::default()
        }]);
    }
    let mut violations = Vec::new();
    for each in &inspection.require_stored_loops()?.loops {
        for fault in each.broken_links() {
            if inspection.may_lack_memory() && fault.contains("unreadable") {
                return Err("a part of the loop tree can't be read".to_owned());
            }
            let message = format!("in loop {}, {fault}", each.name(inspection.graph));
            violations.push(about(inspection, each, message).shown_by("dump-loop".to_owned()));
        }
    }
    Ok(violations)
}

fn loop_head(inspection: &Inspection) -> Outcome {
    let tree = inspection.require_stored_loops()?;
    if tree.verify_only {
        return Err("a phase that only verifies makes no Loop nodes".to_owned());
    }
    if tree.loops.iter().any(|each| each.unshaped) {
        return Err("C2 has not made this round's Loop nodes yet".to_owned());
    }
    let irreducible = irreducible_excuse(tree);
    // C2 finds a loop without an exit only after it has made the round's Loop nodes, and must pass it over.
    let has_endless_loop = inspection.each(&["NeverBranch"]).next().is_some();
    let endless = (has_endless_loop && !inspection.moment.is_below(NEEDS_A_LOOP_HEAD))
        .then(|| "a loop without an exit gets its Loop node in the next round".to_owned());
    let violation = |(each, head): (&Loop, NodeRef)| {
        let message = format!("the head of loop {} is {head}, which is not a Loop", each.name(inspection.graph));
        about(inspection, each, message).unless(irreducible.clone().or(endless.clone()).filter(|_| head.is("Region")))
    };
    Ok(current(inspection, tree).filter(|(_, head)| !head.is("Loop")).map(violation).collect())
}

fn loop_tail(inspection: &Inspection) -> Outcome {
    let tree = inspection.require_stored_loops()?;
    let irreducible = irreducible_excuse(tree);
    let violation = |(each, head): (&Loop, NodeRef)| {
        let tail =
            inspection.graph.follow(each.tail).filter(|&tail| tail.presence == Presence::Live && !tail.is_top())?;
        let (name, excuse) = (each.name(inspection.graph), irreducible.clone().filter(|_| tail.is_cfg));
        let message = match tail.is_cfg {
            false => format!("the tail of loop {name} is {tail}, which is not control"),
            true if inspection.fails_to_dominate(head.id, tail.id) => {
                format!("{head}, the head of loop {name}, doesn't dominate its tail {tail}")
            }
            true => return None,
        };
        Some(about(inspection, each, message).shown_by(format!("idom {} {}", head.idx, tail.idx)).unless(excuse))
    };
    Ok(current(inspection, tree).filter_map(violation).collect())
}

fn loop_nesting(inspection: &Inspection) -> Outcome {
    let tree = inspection.require_stored_loops()?;
    inspection.require_stored_dominators()?;
    let irreducible = irreducible_excuse(tree);
    let violation = |(each, head): (&Loop, NodeRef)| {
        let parent = tree.get(each.parent?);
        let (own, parents) = (each.name(inspection.graph), parent.name(inspection.graph));
        if each.nest != parent.nest + 1 {
            let message = format!("loop {own} has _nest {}, but its parent {parents} has {}", each.nest, parent.nest);
            return Some(about(inspection, each, message));
        }
        let outer =
            inspection.graph.follow(parent.head).filter(|outer| inspection.fails_to_dominate(outer.id, head.id))?;
        let message = format!("loop {own} is a child of {parents}, but {outer} doesn't dominate {head}");
        Some(about(inspection, each, message).involving([outer]).unless(irreducible.clone()))
    };
    Ok(current(inspection, tree).filter_map(violation).collect())
}
