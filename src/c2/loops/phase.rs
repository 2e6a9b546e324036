//! Finds the live `PhaseIdealLoop`. Debug builds may have a second one, which verifies, nested in the first.

use std::ops::Range;

use crate::c2::locals::{phases_in, retain_in_use};
use crate::hotspot::{Arena, Object, Stack, VmThread};
use crate::model::{Absence, Fact};

/// The tree means something for as long as this function runs.
const DRIVER: &str = "PhaseIdealLoop::build_and_optimize";

#[derive(Clone, Copy)]
pub struct LoopPhase<'v>(pub Object<'v>);

impl<'v> LoopPhase<'v> {
    /// The innermost phase that has a tree, starting from a debugger's selected frame.
    pub fn find(thread: VmThread<'v>, compile: Object<'v>, stack: &Stack) -> Fact<Self> {
        let selection = compile.vm.memory.target().selection();
        let selection = selection.filter(|selection| thread.stack_range().is_ok_and(|own| own.contains(&selection.sp)));
        let drivers: Vec<usize> =
            (0..stack.frames.len()).filter(|&at| stack.frames[at].function().starts_with(DRIVER)).collect();
        let is_below_selection =
            |&at: &usize| selection.is_some_and(|selection| stack.frames[at].native.cfa <= Some(selection.sp));
        let first = drivers.iter().position(|at| !is_below_selection(at)).unwrap_or(0);
        for (nth, &driver) in drivers.iter().enumerate().skip(first) {
            let Some(start) = stack.frames[driver].native.cfa else { continue };
            // The object belongs to a caller: below the next driver, and below the `Compile`, which is a local too.
            let end = drivers.get(nth + 1).and_then(|&outer| stack.frames[outer].native.cfa).unwrap_or(compile.address);
            if let Some(phase) = Self::find_between(thread, compile, stack, driver, start..end)? {
                return Ok(phase);
            }
        }
        Err(Absence::NotInPhase)
    }

    fn find_between(
        thread: VmThread<'v>,
        compile: Object<'v>,
        stack: &Stack,
        driver: usize,
        range: Range<u64>,
    ) -> Fact<Option<Self>> {
        let mut candidates = phases_in(compile, "PhaseIdealLoop", range.clone())?;
        candidates.retain(|&phase| !LoopPhase(phase).has_yet_to_begin());
        // A finished phase's tree was released with its resource mark, or lies where a newer phase has built its own.
        let resources = Arena::read(thread.0.get("_resource_area")?);
        let is_allocated = |address| resources.as_ref().map_or(true, |arena| arena.contains(address));
        let owns_tree = |phase: &Object| {
            phase
                .get("_ltree_root")
                .is_ok_and(|root| is_allocated(root.address) && root.uint("_phase") == Ok(phase.address))
        };
        let owners: Vec<Object> = candidates.iter().copied().filter(owns_tree).collect();
        if let [only] = owners[..] {
            return Ok(Some(LoopPhase(only)));
        }
        // With no owner, a function that works on the tree shows that there is one, though a damaged one.
        let tree_is_in_use =
            stack.frames[..driver].iter().any(|frame| frame.function().starts_with("IdealLoopTree::iteration_split"));
        if !owners.is_empty() || !tree_is_in_use {
            candidates = owners;
        }
        retain_in_use(&mut candidates, stack, range.start)?;
        match candidates[..] {
            [] => Ok(None),
            [only] => Ok(Some(LoopPhase(only))),
            _ => Err(Absence::invalid("the stack holds several PhaseIdealLoops that may be the live one")),
        }
    }

    /// A new phase lies where the last one lay, with that one's `_ltree_root` until it makes its own. But before that,
    /// it grows its table to the size of the graph.
    fn has_yet_to_begin(self) -> bool {
        const FIRST_CAPACITY: u64 = 4;
        self.loop_or_ctrl().and_then(|table| table.uint("_max")) == Ok(FIRST_CAPACITY)
    }

    pub fn is_verify_only(self) -> bool {
        self.0.flag("_verify_only") == Ok(true) || self.0.flag("_verify_me") == Ok(true)
    }
}
