//! A safepoint has the inputs that its JVM state describes.

use super::context::is_known;
use super::{Check, Context, Holds, Outcome, Violation};
use crate::model::{Edge, JvmsOffsets, NodePart, NodeRef};

pub const CHECKS: &[Check] = &[Check {
    name: "jvm-state",
    expects: "a safepoint has every input that its JVM state describes, and a BoxLock and an object for each monitor",
    holds: Holds::AfterCleanup,
    run: jvm_state,
}];

fn jvm_state(context: &Context) -> Outcome {
    context.require_control_edges()?;
    let safepoints = || context.each(&["SafePoint", "MachSafePoint"]).filter(|&node| context.is_reachable(node));
    let is_unknown = |node: NodeRef| node.attributes().jvms_offsets.is_empty();
    if safepoints().all(is_unknown)
        && safepoints().any(|node| node.jvms.is_some() || node.unread(NodePart::Jvms).is_some())
    {
        return Err("the JVM states' offsets are not known".to_owned());
    }
    let violation = |node: NodeRef| {
        let found = node.attributes().jvms_offsets.iter().find_map(|frame| misfit(node, frame))?;
        Some(found.unless(context.awaiting_igvn([node])))
    };
    Ok(safepoints().filter_map(violation).collect())
}

fn misfit(node: NodeRef, frame: &JvmsOffsets) -> Option<Violation> {
    let &JvmsOffsets { locals, stack, monitors, scalars, end, .. } = frame;
    if ![locals, stack, monitors, scalars, end, node.req].is_sorted() {
        let message = format!(
            "{node} has {} inputs, but its JVM state has locals from {locals}, a stack from {stack}, monitors from \
             {monitors} and scalars from {scalars} to {end}",
            node.req
        );
        return Some(Violation::at(node, message));
    }
    if let Some(position) = (locals..end).find(|&position| node.inputs.get(position as usize) == Some(&Edge::Null)) {
        return Some(Violation::at(node, format!("in({position}) of {node}, which its JVM state describes, is null")));
    }
    (monitors as usize..scalars as usize).step_by(2).find_map(|position| {
        let (slot, object) = (node.input(position).filter(|&slot| is_known(slot))?, node.input(position + 1)?);
        let message = if !slot.is("BoxLock") && !slot.is("Phi") && !slot.is("MachSpillCopy") {
            format!("a monitor of {node} has {slot} in in({position}), which is no BoxLock")
        } else if object.is_top() {
            format!("a monitor of {node} has top for its object, in({})", position + 1)
        } else {
            return None;
        };
        Some(Violation::at(node, message).involving([slot]))
    })
}
