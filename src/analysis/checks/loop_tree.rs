//! The loop optimiser's tree is a tree, and describes the graph's loops.

use super::context::is_known;
use super::{Check, Context, Holds, Outcome, Violation};
use crate::model::{Absence, LinkFlaw, Loop, LoopFault, LoopTree, NodeRef, Presence};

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

fn about(context: &Context, each: &Loop, message: String) -> Violation {
    let nodes = each.head.node().into_iter().chain(each.tail.node().filter(|_| each.tail != each.head)).collect();
    let command = context.graph.follow(each.head).filter(|head| head.is_cfg && each.parent.is_some());
    let command = command.map_or("dump-loop".to_owned(), |head| format!("dump-loop {} --nodes", head.idx));
    Violation { message, nodes, command, ..Violation::default() }
}

/// The loops whose head is still in the graph: a transformation may remove a loop, and leave it in the tree.
fn current<'e>(context: &Context<'e>, tree: &'e LoopTree) -> impl Iterator<Item = (&'e Loop, NodeRef<'e>)> {
    tree.loops.iter().skip(1).filter(|each| !each.irreducible).filter_map(|each| {
        let head = context.graph.follow(each.head).filter(|&head| is_known(head) && head.presence == Presence::Live)?;
        (!head.is_cfg || context.is_reachable(head)).then_some((each, head))
    })
}

/// Which loops C2 finds in irreducible control flow depends on the order of its search.
fn irreducible_reason(tree: &LoopTree) -> Option<String> {
    let has_one = tree.loops.iter().any(|each| each.irreducible).then_some("the method has an irreducible loop");
    has_one.or(tree.verify_only.then_some("a phase that only verifies marks no loop as irreducible")).map(str::to_owned)
}

fn loop_links(context: &Context) -> Outcome {
    if let Err(Absence::BadLink(why)) = &context.compilation.loops
        && !context.may_lack_memory()
    {
        return Ok(vec![Violation {
            message: why.to_string(),
            command: "dump-loop".to_owned(),
            ..Violation::default()
        }]);
    }
    let mut violations = Vec::new();
    for each in &context.require_stored_loops()?.loops {
        for fault in &each.faults {
            let LoopFault::Link(fault) = fault else { continue };
            if context.may_lack_memory() && matches!(fault.flaw, LinkFlaw::Unreadable(_)) {
                return Err("a part of the loop tree can't be read".to_owned());
            }
            let message = format!("in loop {}, {fault}", each.name(context.graph));
            violations.push(about(context, each, message).shown_by("dump-loop".to_owned()));
        }
    }
    Ok(violations)
}

fn loop_head(context: &Context) -> Outcome {
    let tree = context.require_stored_loops()?;
    if tree.verify_only {
        return Err("a phase that only verifies makes no Loop nodes".to_owned());
    }
    if tree.loops.iter().any(|each| each.unshaped) {
        return Err("C2 has not made this round's Loop nodes yet".to_owned());
    }
    let irreducible = irreducible_reason(tree);
    // C2 finds a loop without an exit only after it has made the round's Loop nodes, and must pass it over.
    let has_endless_loop = context.each(&["NeverBranch"]).next().is_some();
    let endless = (has_endless_loop && !context.state.is_below(NEEDS_A_LOOP_HEAD))
        .then(|| "a loop without an exit gets its Loop node in the next round".to_owned());
    let violation = |(each, head): (&Loop, NodeRef)| {
        let message = format!("the head of loop {} is {head}, which is not a Loop", each.name(context.graph));
        about(context, each, message).unless(irreducible.clone().or(endless.clone()).filter(|_| head.is("Region")))
    };
    Ok(current(context, tree).filter(|(_, head)| !head.is("Loop")).map(violation).collect())
}

fn loop_tail(context: &Context) -> Outcome {
    let tree = context.require_stored_loops()?;
    let irreducible = irreducible_reason(tree);
    let violation = |(each, head): (&Loop, NodeRef)| {
        let tail = context.graph.follow(each.tail).filter(|&tail| tail.presence == Presence::Live && !tail.is_top())?;
        let (name, transient_reason) = (each.name(context.graph), irreducible.clone().filter(|_| tail.is_cfg));
        let message = match tail.is_cfg {
            false => format!("the tail of loop {name} is {tail}, which is not control"),
            true if context.fails_to_dominate(head.id, tail.id) => {
                format!("{head}, the head of loop {name}, doesn't dominate its tail {tail}")
            }
            true => return None,
        };
        Some(about(context, each, message).shown_by(format!("idom {} {}", head.idx, tail.idx)).unless(transient_reason))
    };
    Ok(current(context, tree).filter_map(violation).collect())
}

fn loop_nesting(context: &Context) -> Outcome {
    let tree = context.require_stored_loops()?;
    context.require_stored_dominators()?;
    let irreducible = irreducible_reason(tree);
    let violation = |(each, head): (&Loop, NodeRef)| {
        let parent = tree.get(each.parent?);
        let (own, parents) = (each.name(context.graph), parent.name(context.graph));
        if each.nest != parent.nest + 1 {
            let message = format!("loop {own} has _nest {}, but its parent {parents} has {}", each.nest, parent.nest);
            return Some(about(context, each, message));
        }
        let outer = context.graph.follow(parent.head).filter(|outer| context.fails_to_dominate(outer.id, head.id))?;
        let message = format!("loop {own} is a child of {parents}, but {outer} doesn't dominate {head}");
        Some(about(context, each, message).involving([outer]).unless(irreducible.clone()))
    };
    Ok(current(context, tree).filter_map(violation).collect())
}
