//! What changed between two moments of one compilation.

mod changes;
mod identity;
mod one_loop;
mod pairing;
mod structure;
mod wording;

pub use changes::{Change, Diff, LoopChange, NodeChange};
pub use one_loop::Ends;
pub use pairing::{Basis, Pairing};

use crate::error::{Error, Result};
use crate::model::{Compilation, CompilerThread, Evidence, Graph, Origin, Presence};
use crate::snapshot;
use wording::Wording;

/// Below this, matching by structure finds no more than any two methods have in common.
const LEAST_SHARE_INTACT: f64 = 1.0 / 3.0;

/// One compilation at one moment.
#[derive(Clone, Copy)]
pub struct Side<'e> {
    pub evidence: &'e Evidence,
    pub thread: &'e CompilerThread,
    pub compilation: &'e Compilation,
}

impl<'e> Side<'e> {
    pub fn graph(self) -> &'e Graph {
        &self.compilation.graph
    }

    fn root_address(self) -> Option<u64> {
        self.graph().root()?.address
    }

    fn compile_id(self) -> Option<u32> {
        self.thread.task()?.compile_id.clone().ok()
    }

    fn has_mach_nodes(self) -> Option<bool> {
        self.compilation.phase.as_ref().ok().map(|phase| phase.is_after_matching_began())
    }

    /// Whether a node may exist although this side doesn't show it.
    pub fn is_partial(self) -> bool {
        let graph = self.graph();
        self.evidence.origin == Origin::Report
            || graph.is_partial()
            || graph.nodes.iter().any(|node| node.damage.is_some())
    }
}

/// Both sides need the whole graph. It is an error if they can't be matched.
pub fn compare(before: Side, after: Side) -> Result<Diff> {
    let is_anonymized = [before, after].iter().any(|side| snapshot::is_anonymized(side.evidence));
    require_comparable(before, after, is_anonymized)?;
    let wording = Wording { ignores_names: is_anonymized };
    let diff = |pairing| Diff::new(before, after, pairing, wording);
    let (old, new) = (before.graph(), after.graph());
    if let Some(pairing) = identity::by_igv_idx(old, new) {
        return Ok(diff(pairing));
    }
    if is_same_run(before, after) {
        return Ok(diff(identity::by_address(old, new)));
    }
    // Indices tell a clone from its original, which shapes can't. But a slight renumbering may pass for a change.
    let by_index = identity::by_index(old, new).map(diff);
    let by_structure = structure::pair(old, new, wording);
    let share = by_structure.share_intact(old, new);
    let by_structure = diff(by_structure);
    match by_index {
        Some(diff) if diff.keeps_shape() || !by_structure.keeps_shape() => Ok(diff),
        _ if share >= LEAST_SHARE_INTACT => Ok(by_structure),
        _ => Err(unmatched(format!("only {:.0}% of the smaller one is found unchanged in the other", share * 100.0))
            .hint("Two stops of one process can always be matched; two runs only if C2 did much the same in both.")),
    }
}

fn unmatched(why: String) -> Error {
    Error::unavailable(format!("the two graphs can't be matched: {why}"))
}

fn require_comparable(before: Side, after: Side, is_anonymized: bool) -> Result<()> {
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
    match (before.has_mach_nodes(), after.has_mach_nodes()) {
        (Some(old), Some(new)) if old != new => {
            Err(unmatched("matching, which replaces every node, lies between them".to_owned()))
        }
        _ => Ok(()),
    }
}

/// Whether both show the same `Compile` object of the same process.
fn is_same_run(before: Side, after: Side) -> bool {
    let identity = |side: Side| Some((side.evidence.jvm.pid?, side.compile_id()?, side.root_address()?));
    identity(before).is_some() && identity(before) == identity(after)
}
