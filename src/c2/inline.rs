//! Walks the `InlineTree`.

use rustc_hash::FxHashSet;

use crate::hotspot::{Object, read_ci_method};
use crate::model::{Absence, Fact, InlineSite};

/// `InvocationEntryBci`, which HotSpot prints for the compiled method.
const NO_CALLER: i32 = -1;

pub fn read_inlining(compile: Object) -> Fact<Vec<InlineSite>> {
    // A stub has no tree, and nor has a method before its parsing.
    let root = compile.optional("_ilt")?.ok_or(Absence::NotInPhase)?;
    let (mut sites, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = vec![(root, 0)];
    while let Some((tree, depth)) = pending.pop() {
        if !seen.insert(tree.address) {
            return Err(Absence::invalid("the inline tree has a cycle"));
        }
        let caller_bci = tree.optional("_caller_jvms")?.map_or(Ok(NO_CALLER.into()), |state| state.int("_bci"))?;
        sites.push(InlineSite { depth, caller_bci: caller_bci as i32, method: read_ci_method(tree.get("_method")?)? });
        let subtrees = tree.get("_subtrees")?.growable_pointers()?;
        pending.extend(subtrees.into_iter().rev().map(|address| (Object { address, ..tree }, depth + 1)));
    }
    Ok(sites)
}
