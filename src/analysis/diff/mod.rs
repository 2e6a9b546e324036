//! What changed between two moments of one compilation.

mod changes;
mod facts;
mod identity;
mod one_loop;
mod pairing;
mod structure;
#[cfg(test)]
mod tests;

pub use changes::{Change, Diff, LoopChange, NodeChange};
pub use facts::{Ignored, Printed};
pub use one_loop::Ends;
pub use pairing::Basis;

use crate::error::{Error, Result};
use crate::model::{CompilationRef, Phase, Presence};

use facts::Facts;

/// Below this, matching by structure finds no more than any two methods have in common.
const LEAST_SHARE_INTACT: f64 = 1.0 / 3.0;

/// Both sides need the whole graph. It is an error if they can't be matched.
pub fn compare(before: CompilationRef, after: CompilationRef, printed: &dyn Printed) -> Result<Diff> {
    require_comparable(before, after, Ignored::between(before, after).names)?;
    let facts = &Facts::new(before, after, printed);
    let diff = |pairing| Diff::new(before, after, pairing, facts);
    let (old, new) = (before.graph(), after.graph());
    if let Some(pairing) = identity::by_igv_idx(old, new) {
        return Ok(diff(pairing));
    }
    if is_same_run(before, after) {
        return Ok(diff(identity::by_address(old, new)));
    }
    // Indices tell a clone from its original, which shapes can't. But a slight renumbering may pass for a change.
    let by_index = identity::by_index(old, new).map(diff);
    let by_structure = structure::pair(old, new, facts);
    let share = by_structure.share_intact(old, new);
    let by_structure = diff(by_structure);
    match by_index {
        Some(diff) if diff.keeps_shape() || !by_structure.keeps_shape() => Ok(diff),
        _ if share >= LEAST_SHARE_INTACT => Ok(by_structure),
        _ => Err(unmatched(format!("only {:.0}% of the smaller one is found unchanged in the other", share * 100.0))
            .hint("Two stops of one process can always be matched; two runs only if C2 did much the same in both.")),
    }
}

/// Of two steps of one recording, which can always be compared.
pub fn between_steps(before: CompilationRef, after: CompilationRef, printed: &dyn Printed) -> Diff {
    let pairing = identity::by_address(before.graph(), after.graph());
    Diff::new(before, after, pairing, &Facts::new(before, after, printed))
}

fn unmatched(why: String) -> Error {
    Error::unavailable(format!("the two graphs can't be matched: {why}"))
}

fn require_comparable(before: CompilationRef, after: CompilationRef, is_anonymized: bool) -> Result<()> {
    for (side, name) in [(before, "first"), (after, "second")] {
        if !side.graph().known().any(|node| node.presence <= Presence::Detached) {
            return Err(unmatched(format!("the {name} one has no nodes")));
        }
    }
    if let (Some(old), Some(new)) = (before.thread.task(), after.thread.task()) {
        let methods_differ = matches!((&old.method, &new.method), (Ok(old), Ok(new)) if !is_anonymized && (
            (&old.holder, &old.name) != (&new.holder, &new.name)
                || old.signature.as_ref().zip(new.signature.as_ref()).is_some_and(|(old, new)| old != new)
        ));
        if methods_differ || matches!((&old.osr_bci, &new.osr_bci), (Ok(old), Ok(new)) if old != new) {
            return Err(unmatched(format!("one is of {old}, the other of {new}")));
        }
    }
    let has_mach_nodes = |side: CompilationRef| side.compilation.phase.clone().ok().map(Phase::is_after_matching_began);
    match (has_mach_nodes(before), has_mach_nodes(after)) {
        (Some(old), Some(new)) if old != new => {
            Err(unmatched("matching, which replaces every node, lies between them".to_owned()))
        }
        _ => Ok(()),
    }
}

/// Whether both show the same `Compile` object of the same process.
fn is_same_run(before: CompilationRef, after: CompilationRef) -> bool {
    let identity =
        |side: CompilationRef| Some((side.evidence.jvm.pid?, side.thread.compile_id()?, side.graph().root()?.address?));
    identity(before).is_some() && identity(before) == identity(after)
}
