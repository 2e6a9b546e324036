//! Each slice of memory keeps to itself, and a load can read its memory before that is overwritten.

use super::{Check, Context, Holds, Outcome, Violation};
use crate::model::NodeRef;

pub const CHECKS: &[Check] = &[
    Check {
        name: "memory-slice",
        expects: "a MergeMem or a memory Phi that C2 failed at takes each slice from a store or Phi of that slice",
        holds: Holds::Usually,
        run: memory_slice,
    },
    Check {
        name: "anti-dependence",
        expects: "a load that C2 failed at is not pinned after the call or barrier that overwrites its memory",
        holds: Holds::Usually,
        run: anti_dependence,
    },
];

/// `Compile::AliasIdxBot`, which stands for all memory. The single slices come after it.
const ALL_MEMORY: u32 = 2;

fn slice(node: NodeRef) -> Option<u32> {
    node.attributes().alias_index.filter(|&index| index > ALL_MEMORY && (node.is("Store") || node.is("Phi")))
}

/// Escape analysis and unsafe accesses leave a store on another slice in healthy graphs too.
fn memory_slice(context: &Context) -> Outcome {
    context.require_ideal_graph()?;
    let violation = |node: NodeRef| {
        let base = node.input(ALL_MEMORY as usize).filter(|_| node.is("MergeMem"));
        node.required_inputs().filter(|&(_, input)| Some(input) != base).find_map(|(position, input)| {
            let wanted = if node.is("Phi") { slice(node)? } else { position as u32 };
            let found = slice(input).filter(|&found| found != wanted && wanted > ALL_MEMORY)?;
            let message =
                format!("in({position}) of {node} stands for slice {wanted}, but {input} is on slice {found}");
            Some(Violation::at(node, message).involving([input]))
        })
    };
    Ok(context.each(&["MergeMem", "Phi"]).filter(|&node| context.is_in_hand(node)).filter_map(violation).collect())
}

/// The call may write other slices only, so this is healthy as a rule.
fn anti_dependence(context: &Context) -> Outcome {
    context.require_control_edges()?;
    let violation = |load: NodeRef| {
        let (control, memory) = (load.input(0)?, load.input(1)?);
        let is_passed = |node: &NodeRef| node.is("Proj") || node.is("Catch") || (node.is("Region") && node.req == 2);
        let writer =
            context.dominators.chain(control.id).map(|id| context.graph.node(id)).find(|node| !is_passed(node))?;
        let taken =
            writer.input(2).filter(|_| writer.uses().any(|user| user.projection == Some(2)) && !writer.is("Start"))?;
        let is_overwritten = taken == memory || (taken.is("MergeMem") && taken.defs().any(|slice| slice == memory));
        let message = format!("{load} reads {memory}, but is pinned at {control}, after {writer} has overwritten that");
        (is_overwritten && !memory.is_top()).then(|| Violation::at(load, message).involving([writer, memory]))
    };
    // Only the scheduler's own function tells which machine node is a load.
    let is_scheduling = context.failing_frames().first().is_some_and(|frame| frame.name().contains("anti_dependences"));
    let is_load =
        |node: &NodeRef| node.is("Load") || (is_scheduling && node.is("Mach") && !context.flow.contains(node.id));
    Ok(context.in_hand().filter(is_load).filter_map(violation).collect())
}
