//! A strip-mined nest: a counted loop, in an outer loop that holds nothing but its safepoint.

use rustc_hash::FxHashSet;

use super::context::{has_known_uses, is_known};
use super::counted_loops::{Counter, ENDS};
use super::pattern::{Match, Pattern, mismatch};
use super::{Check, Context, Holds, Outcome, Violation};
use crate::model::{NodeRef, Presence};

pub const CHECKS: &[Check] = &[
    Check {
        name: "strip-mined-nest",
        expects: "a strip-mined loop has an outer loop, and its exit leads through a SafePoint to that loop's end",
        holds: Holds::AfterCleanup,
        run: strip_mined_nest,
    },
    Check {
        name: "strip-mined-pinned",
        expects: "what is pinned in the outer loop of a strip-mined nest feeds its safepoint",
        holds: Holds::AfterCleanup,
        run: strip_mined_pinned,
    },
    Check {
        name: "strip-mined-outer",
        expects: "until macro expansion, no Phi or other node is pinned at an outer loop's head, safepoint or back edge",
        holds: Holds::AfterCleanup,
        run: strip_mined_outer,
    },
];

/// A pinned node with more uses than this is taken to reach the safepoint.
const SEARCHED: usize = 4096;

struct Nest<'g> {
    outer: NodeRef<'g>,
    safepoint: NodeRef<'g>,
    inner_exit: NodeRef<'g>,
}

impl<'g> Nest<'g> {
    fn of(outer: NodeRef<'g>) -> Match<Self> {
        let pattern = Pattern(outer);
        let inner =
            outer.uses().find(|&user| user != outer && user.is_cfg && user.presence == Presence::Live).ok_or(None)?;
        if !inner.is("CountedLoop") {
            return pattern.fail(format!("{outer} leads to {inner}, which is no CountedLoop"), [inner]);
        }
        if inner.attributes().strip_mined == Some(false) {
            return pattern.fail(format!("{inner} lies in {outer}, but is not marked as strip mined"), [inner]);
        }
        let counter = Counter::of(inner).map_err(|_| None)?;
        let back = pattern.input(outer, 2, "back edge", &["IfTrue"])?;
        // Macro expansion gives the outer loop a real test, and from then on it is a loop like any other.
        if back.input(0).is_some_and(|end| end.name() == "If") {
            return Err(None);
        }
        let end = pattern.input(back, 0, "exit test", &["OuterStripMinedLoopEnd"])?;
        let safepoint = pattern.input(end, 0, "safepoint", &["SafePoint"])?;
        let inner_exit = pattern.input(safepoint, 0, "inner loop's exit", &["IfFalse"])?;
        match pattern.input(inner_exit, 0, "inner loop's exit test", ENDS)? {
            end if end == counter.end => Ok(Nest { outer, safepoint, inner_exit }),
            end => pattern
                .fail(format!("the safepoint of {outer} follows {end}, but {inner} ends at {}", counter.end), [end]),
        }
    }

    /// Whether it is certain that no data flows from `pinned` to the safepoint.
    fn is_left_out(&self, pinned: NodeRef<'g>) -> bool {
        let (mut pending, mut seen) = (vec![pinned], FxHashSet::default());
        while let Some(node) = pending.pop() {
            if seen.len() > SEARCHED || !has_known_uses(node) || node.uses().any(|user| user == self.safepoint) {
                return false;
            }
            pending.extend(node.uses().filter(|user| !user.is_cfg && !user.is("Phi") && seen.insert(user.id)));
        }
        true
    }
}

fn nests<'e>(context: &Context<'e>) -> Result<impl Iterator<Item = Match<Nest<'e>>>, String> {
    context.require_ideal_graph()?;
    Ok(context.each(&["OuterStripMinedLoop"]).filter(|&outer| context.is_reachable(outer)).map(Nest::of))
}

fn strip_mined_nest(context: &Context) -> Outcome {
    let is_inner = |head: &NodeRef| head.attributes().strip_mined == Some(true) && context.is_reachable(*head);
    let without_outer = context.each(&["CountedLoop"]).filter(is_inner).filter_map(|inner| {
        let entry = inner.input(1).filter(|&entry| is_known(entry) && !entry.is("OuterStripMinedLoop"))?;
        let message = format!("{inner} is marked as strip mined, but its entry is {entry}, and no outer loop");
        Some(Violation::at(inner, message).involving([entry]).unless(Some("most of C2 allows for that".to_owned())))
    });
    Ok(nests(context)?.filter_map(mismatch).chain(without_outer).collect())
}

/// A debug VM also counts a user that has died, and that IGVN has not been told of.
fn is_data(context: &Context, user: NodeRef) -> bool {
    !user.is_cfg && (user.presence == Presence::Live || (context.failed_check().is_some() && is_known(user)))
}

fn strip_mined_outer(context: &Context) -> Outcome {
    let mut violations = Vec::new();
    // Macro expansion gives the outer loop its Phis, and its end a real test.
    let is_skeleton =
        |nest: &Nest| nest.safepoint.uses().any(|end| end.is_cfg && end.input(1).is_some_and(|it| it.is("Con")));
    for Nest { outer, safepoint, .. } in nests(context)?.flatten().filter(is_skeleton) {
        let places = [(Some(outer), "the head"), (Some(safepoint), "the safepoint"), (outer.input(2), "the back edge")];
        for (control, role) in places.into_iter().filter_map(|(control, role)| Some((control?, role))) {
            for node in control.uses().filter(|&user| is_data(context, user) && user.input(0) == Some(control)) {
                let message = format!("{node} is pinned at {control}, {role} of an outer strip-mined loop");
                let violation = Violation::at(node, message).involving([control, outer]);
                violations.push(violation.unless(context.awaiting_igvn([node])));
            }
        }
    }
    Ok(violations)
}

fn strip_mined_pinned(context: &Context) -> Outcome {
    let mut violations = Vec::new();
    for nest in nests(context)?.flatten() {
        let Nest { outer, safepoint, inner_exit } = nest;
        let pinned = inner_exit.uses().filter(|&user| is_data(context, user));
        for node in pinned.filter(|&node| node.input(0) == Some(inner_exit) && nest.is_left_out(node)) {
            let message = format!("{node} is pinned at {inner_exit}, inside {outer}, but doesn't feed {safepoint}");
            let violation = Violation::at(node, message).involving([inner_exit, safepoint, outer]);
            violations.push(violation.shown_by(format!("node {} --depth=-2", inner_exit.idx)));
        }
    }
    Ok(violations)
}
