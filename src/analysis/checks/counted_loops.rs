//! A counted loop counts, and the three that one is split into belong together.

use rustc_hash::FxHashMap;

use super::context::is_known;
use super::dominance::find_pin;
use super::pattern::{Match, Pattern, mismatch};
use super::{Check, Context, Holds, Outcome, Violation};
use crate::model::{LoopRole, NodeRef, Phase, Work};

pub const CHECKS: &[Check] = &[
    Check {
        name: "counted-loop",
        expects: "the back edge tests the loop's Phi plus a constant stride against a limit that stays put",
        holds: Holds::AfterCleanup,
        run: counted_loop,
    },
    Check {
        name: "pre-main-post",
        expects: "a pre loop leads to its main loop, and that to its post loops",
        holds: Holds::AfterCleanup,
        run: pre_main_post,
    },
];

const HEADS: &[&str] = &["CountedLoop", "LongCountedLoop"];
pub const ENDS: &[&str] = &["CountedLoopEnd", "LongCountedLoopEnd"];

/// The parts of a counted loop.
pub struct Counter<'g> {
    pub end: NodeRef<'g>,
    phi: NodeRef<'g>,
    pub increment: NodeRef<'g>,
    pub stride: NodeRef<'g>,
    limit: NodeRef<'g>,
}

impl<'g> Counter<'g> {
    pub fn find(head: NodeRef<'g>) -> Option<Self> {
        Self::of(head).ok()
    }

    pub(super) fn of(head: NodeRef<'g>) -> Match<Self> {
        let pattern = Pattern(head);
        let back = pattern.input(head, 2, "back edge", &["IfTrue"])?;
        let end = pattern.input(back, 0, "exit test", ENDS)?;
        // A loop that is known to run once, or for ever, has a constant here until IGVN takes it apart.
        if end.input(1).is_some_and(|test| test.is("Con")) {
            return Err(None);
        }
        let test = pattern.input(end, 1, "exit condition", &["Bool"])?;
        let comparison = pattern.input(test, 1, "comparison", &["CmpI", "CmpL", "CmpU", "CmpUL"])?;
        let increment = pattern.input(comparison, 1, "increment", &["AddI", "AddL"])?;
        let stride = pattern.input(increment, 2, "stride", &["ConI", "ConL"])?;
        let phi = pattern.input(increment, 1, "counter", &["Phi"])?;
        let (region, next) = (pattern.any(phi, 0, "counter's Region")?, pattern.any(phi, 2, "counter's next value")?);
        if region != head {
            return pattern.fail(format!("{head} counts with {phi}, which belongs to {region}"), [phi, increment]);
        }
        if next != increment {
            let message = format!("{head} tests {increment}, but its counter {phi} goes on with {next}");
            return pattern.fail(message, [phi, increment, next]);
        }
        Ok(Counter { end, phi, increment, stride, limit: pattern.any(comparison, 2, "limit")? })
    }

    pub fn stride_value(&self) -> Option<i64> {
        self.stride.bottom_type()?.kind.constant()
    }
}

/// Shenandoah expands its barriers after the last round of loop optimisation, and may put one on a back edge.
fn require_loop_shapes(context: &Context) -> Result<(), String> {
    context.require_ideal_graph()?;
    let is_barrier =
        |call: NodeRef| call.attributes().stub.as_deref().is_some_and(|name| name.contains("load_reference_barrier"));
    if context.compilation.phase == Ok(Phase::BarrierExpansion) || context.each(&["CallLeaf"]).any(is_barrier) {
        return Err("Shenandoah's barriers have been expanded, and C2 no longer keeps loops in shape".to_owned());
    }
    Ok(())
}

fn counted_loop(context: &Context) -> Outcome {
    require_loop_shapes(context)?;
    let check = |head| -> Match<()> {
        let (pattern, counter) = (Pattern(head), Counter::of(head)?);
        let Counter { phi, stride, limit, .. } = counter;
        if counter.stride_value() == Some(0) {
            return pattern.fail(format!("the stride of {head} is {stride}, which is zero"), [counter.increment]);
        }
        // A limit that is merely pinned inside the loop occurs in healthy graphs, after alignment for vectors.
        let early = context.placements.early(limit.id).node();
        let is_inside = early.is_some_and(|early| context.dominators.dominates(head.id, early) == Some(true));
        if is_inside && find_pin(context, limit, |&control| control == head.id).is_some_and(|(pin, _)| pin == phi) {
            return pattern.fail(format!("the limit of {head} is {limit}, which varies with {phi}"), [limit, phi]);
        }
        Ok(())
    };
    let violation = |head| {
        let violation = mismatch(check(head))?;
        let transient_reason = context.awaiting_igvn(violation.nodes.iter().skip(1).map(|&id| context.graph.node(id)));
        Some(violation.unless(transient_reason))
    };
    // Final reshaping gives a long loop a plain If, which the matcher knows.
    let is_reshaped = context.phase_is(|phase| phase == Phase::FinalReshape || phase.is_after_matching_began())
        || context.compilation.step.as_ref().is_some_and(|step| step.work == Work::Phase(Phase::FinalReshape));
    let heads = context.each(HEADS).filter(|&head| !(is_reshaped && head.is("LongCountedLoop")));
    Ok(heads.filter(|&head| context.is_reachable(head)).filter_map(violation).collect())
}

fn pre_main_post(context: &Context) -> Outcome {
    context.require_ideal_graph()?;
    let heads: Vec<_> = context.each(&["CountedLoop"]).filter(|&head| context.is_reachable(head)).collect();
    if !heads.is_empty() && heads.iter().all(|head| head.attributes().role.is_none()) {
        return Err("the loops' roles are not known".to_owned());
    }
    let by_index: FxHashMap<u32, NodeRef> = heads.iter().map(|&head| (head.idx, head)).collect();
    let violation = |&head: &NodeRef| match head.attributes().role? {
        LoopRole::Main => wrong_pre_loop(head),
        own => out_of_order(context, head, own, *by_index.get(&head.attributes().main_idx?)?),
    };
    Ok(heads.iter().filter_map(violation).collect())
}

fn out_of_order(context: &Context, head: NodeRef, own: LoopRole, main: NodeRef) -> Option<Violation> {
    let word = own.name();
    let direction = |head| Some(Counter::of(head).ok()?.stride_value()?.signum());
    let fault = if matches!(main.attributes().role, Some(LoopRole::Pre | LoopRole::Post)) {
        "that is itself a pre or post loop"
    } else if own == LoopRole::Pre && context.fails_to_dominate(head.id, main.id) {
        "doesn't come before it"
    } else if own == LoopRole::Post && context.dominators.dominates(head.id, main.id) == Some(true) {
        "comes before it"
    } else if direction(head).zip(direction(main)).is_some_and(|(own, mains)| own == -mains) {
        "counts the other way"
    } else {
        return None;
    };
    let message = format!("{head} is a {word} loop of {main}, but {fault}");
    Some(Violation::at(head, message).involving([main]).shown_by("dump-loop".to_owned()))
}

/// The zero-trip guard of a main loop compares the last value of the loop just before with an opaque limit, and range
/// check elimination takes that loop for the pre loop.
fn wrong_pre_loop(main: NodeRef) -> Option<Violation> {
    /// Assertion predicates stand between the guard and the loop.
    const MAX_PREDICATES: usize = 64;
    let entry = main.input(1)?;
    let entry = if entry.is("OuterStripMinedLoop") { entry.input(1)? } else { entry };
    let mut tests = std::iter::successors(entry.input(0), |test| test.input(0)?.input(0)).take(MAX_PREDICATES);
    let guard = tests.find(|test| {
        !test.is("If") || test.input(0).and_then(|it| it.input(0)).is_some_and(|it| it.is("CountedLoopEnd"))
    })?;
    let comparison = guard.input(1).filter(|_| guard.is("If"))?.input(1)?;
    let increment = comparison.input(1).filter(|_| comparison.input(2).is_some_and(|limit| limit.is("Opaque1")))?;
    let before = increment.input(1)?.input(0).filter(|&head| is_known(head) && head.is("CountedLoop"))?;
    let counter = Counter::of(before).ok()?;
    let is_just_before = counter.increment == increment && guard.input(0)?.input(0) == Some(counter.end);
    (is_just_before && before.attributes().role? != LoopRole::Pre).then(|| {
        let message = format!("{before} stands where the pre loop of {main} belongs, but is no pre loop");
        Violation::at(before, message).involving([main]).shown_by("dump-loop".to_owned())
    })
}
