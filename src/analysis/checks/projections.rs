//! A projection comes from a node that has such a result, and a call has those that its expansion rewires.

use super::context::{has_known_uses, is_known};
use super::matching::is_removed;
use super::types::kind;
use super::{Check, Context, Holds, Outcome, Violation};
use crate::analysis::in_hand::in_hand;
use crate::model::{Frame, NodeRef};

pub const CHECKS: &[Check] = &[
    Check {
        name: "projection-source",
        expects: "a projection's in(0) is a node with several results, and a Catch follows a call",
        holds: Holds::AfterCleanup,
        run: projection_source,
    },
    Check {
        name: "call-projections",
        expects: "a call, lock, allocation or barrier that C2 failed at has its memory, its I/O and its normal exit",
        holds: Holds::Usually,
        run: call_projections,
    },
    Check {
        name: "allocation-result",
        expects: "the raw result of an allocation that C2 failed at goes to its Initialize, and into no Phi",
        holds: Holds::Usually,
        run: allocation_result,
    },
];

/// The class of a projection, and that of its `in(0)`. The first row that fits counts.
const SOURCES: [(&str, &str); 4] = [("Parm", "Start"), ("CatchProj", "Catch"), ("JumpProj", "Jump"), ("Proj", "Multi")];

/// How the functions begin that look for the projections of a call or a barrier.
const NEED_PROJECTIONS: &[&str] = &[
    "Call",
    "LateInline",
    "GraphKit::replace_call",
    "PhaseMacroExpand::",
    "PhaseStringOpts::",
    "PhaseVector::",
    "ConnectionGraph::",
    "ArrayCopyNode::",
    "AllocateArrayNode::",
    "LockNode::",
    "UnlockNode::",
    "MemBarNode::",
    "MultiNode::",
];

/// How the functions begin that replace the projections of a node, and that node's class.
const REWIRERS: [(&str, &str); 7] = [
    ("PhaseMacroExpand::expand_unlock_node", "Unlock"),
    ("PhaseMacroExpand::expand_lock_node", "Lock"),
    ("PhaseMacroExpand::eliminate_locking_node", "AbstractLock"),
    ("PhaseMacroExpand::expand_allocate", "Allocate"),
    ("PhaseMacroExpand::generate_arraycopy", "ArrayCopy"),
    ("GraphKit::replace_call", "Call"),
    ("StringConcat::eliminate_call", "Call"),
];

/// As in `TypeFunc`.
const CONTROL: u32 = 0;
const I_O: u32 = 1;
const MEMORY: u32 = 2;
const RESULT: u32 = 5;

fn projection_source(context: &Context) -> Outcome {
    context.require_ideal_graph()?;
    // `if-projections` has the first, and the second belongs to a node with one result besides memory.
    let others = context.classes(&["IfTrue", "IfFalse", "SCMemProj"]);
    // A text doesn't tell the base classes of a name that is new.
    let values = context.classes(&["Region", "Proj", "Type", "Mem", "MergeMem"]);
    let misplaced = |projection: NodeRef| {
        let (_, wanted) = SOURCES.into_iter().find(|(class, _)| projection.is(class))?;
        let source = projection.input(0).filter(|&it| is_known(it) && !it.is_top() && !it.is(wanted))?;
        let message = format!("in(0) of {projection} is {source}, which has no such result");
        (wanted != "Multi" || values.has(source)).then(|| Violation::at(projection, message).involving([source]))
    };
    let without_call = |catch: NodeRef| {
        let before = catch.input(0).filter(|&it| is_known(it) && context.is_reachable(it))?;
        let source = before.input(0).filter(|&it| is_known(it))?;
        let message = || format!("{catch} follows {before}, which is no call's projection");
        (!before.is("Proj") || !source.is("Call")).then(|| Violation::at(catch, message()).involving([before]))
    };
    let projections = context.each(&["Proj"]).filter(|&projection| !others.has(projection));
    Ok(projections.filter_map(misplaced).chain(context.each(&["Catch"]).filter_map(without_call)).collect())
}

fn projection(tuple: NodeRef<'_>, con: u32) -> Option<NodeRef<'_>> {
    tuple.uses().find(|user| user.projection == Some(con) && user.input(0) == Some(tuple))
}

/// A projection without a use is removed, as before an endless loop, and much of C2 forgets that.
fn call_projections(context: &Context) -> Outcome {
    context.require_ideal_graph()?;
    let violation = |call: NodeRef| {
        let catch = projection(call, CONTROL)?.uses().find(|user| user.is("Catch"));
        let lacking = match catch {
            None if call.is("CallJava") => return None, // an uncommon trap
            _ if projection(call, MEMORY).is_none() => "memory projection",
            Some(catch) if projection(catch, 0).is_none() => "normal exit: only its exception's CatchProj is left",
            // The Catch has a projection of its own.
            Some(_) if call.is("CallJava") && call.uses().filter(|user| user.projection == Some(I_O)).count() < 2 => {
                "I/O projection for its normal exit"
            }
            _ => return None,
        };
        let violation = Violation::at(call, format!("{call} has no {lacking}")).involving(catch);
        Some(violation.shown_by(format!("node {} --depth=-3", call.idx)))
    };
    let calls = context.each(&["AbstractLock", "Allocate", "ArrayCopy", "CallJava", "MemBar"]);
    let is_needed = context.state.is_below_any(NEED_PROJECTIONS);
    let calls = calls.filter(|&call| is_needed && context.is_near_failure(call) && has_known_uses(call));
    Ok(replaced_null(context).into_iter().chain(calls.filter_map(violation)).collect())
}

/// By now the call has lost its other projections too, so only the stack tells.
fn replaced_null(context: &Context) -> Option<Violation> {
    let frames = context.failing_frames();
    let is_replacing = |frame: &&Frame| {
        ["PhaseIterGVN::", "Compile::gvn_replace_by", "Node::", "DUIterator"]
            .iter()
            .any(|it| frame.name().starts_with(it))
    };
    let caller = frames.iter().position(|frame| !is_replacing(&frame)).filter(|&position| position > 0)?;
    let (_, class) = REWIRERS.into_iter().find(|(start, _)| frames[caller].name().starts_with(start))?;
    context.has_followed_null().then_some(())?;
    let held = in_hand(context.compilation, frames).into_iter().filter_map(|held| held.subject.node());
    let held: Vec<NodeRef> = held.map(|id| context.graph.node(id)).collect();
    let call = held.iter().copied().find(|node| node.is(class));
    let unused = held.iter().copied().find(|node| node.outputs.is_empty() && !is_removed(*node) && !node.is("Con"));
    let what = unused.and_then(|node| kind(node.bottom_type()?)).filter(|kind| !kind.contains(' '));
    let message = format!(
        "{} lacks {} projection, and {} replaced that null{}",
        call.map_or(format!("the {class}"), |call| call.to_string()),
        what.map_or("a".to_owned(), |what| format!("its {what}")),
        frames[caller].name(),
        unused.map(|node| format!(" with {node}")).unwrap_or_default()
    );
    Some(Violation::at(call.or(unused)?, message).involving(unused))
}

/// Peeling or unrolling may clone an Allocate without its Initialize.
fn allocation_result(context: &Context) -> Outcome {
    context.require_ideal_graph()?;
    let violation = |allocation: NodeRef| {
        let result = projection(allocation, RESULT)?;
        let phi = result.uses().find(|user| user.is("Phi"))?;
        let message = format!("{result}, the raw result of {allocation}, is merged by {phi} before it is initialised");
        Some(Violation::at(allocation, message).involving([result, phi]))
    };
    Ok(context.each(&["Allocate"]).filter_map(violation).collect())
}
