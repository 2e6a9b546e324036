//! Which kinds of predicate guard a loop.
//!
//! Above a loop's entry lies a run of tests, in one group for each reason to trap. The parser puts a marker at the
//! bottom of each group. JDKs differ in what the marker is, in what ends a group, and in whether a group counts
//! once its marker is gone.

use crate::c2::NodeObject;
use crate::c2::traps::{trap_reason, trap_request};
use crate::model::Fact;

/// Far more tests than C2 ever hoists above one loop; only a cycle gets here.
const MAX_GUARDS: usize = 20_000;
/// How many merges C2 itself looks through on the way to a trap.
const MAX_MERGES: usize = 10;

/// From the entry upwards: the reason, its word on a `Loop:` line, and the flag that turns it on.
const GROUPS: [(&str, &str, Option<&str>); 4] = [
    ("Reason_loop_limit_check", " limit_check", None),
    ("Reason_auto_vectorization_check", "", None),
    ("Reason_profile_predicate", " profile_predicated", Some("UseProfiledLoopPredicate")),
    ("Reason_predicate", " predicated", Some("UseLoopPredicate")),
];

/// A test, seen from the projection that continues to the loop.
#[derive(Clone, Copy)]
struct Guard<'v> {
    success: NodeObject<'v>,
    test: NodeObject<'v>,
}

pub fn words(head: NodeObject, strip_mined: bool) -> Fact<String> {
    let vm = head.vm;
    let outer =
        head.input(1)?.filter(|outer| strip_mined && head.is("CountedLoopNode") && outer.is("OuterStripMinedLoopNode"));
    let mut guard = Guard::at(outer.unwrap_or(head).input(1)?)?;
    let groups_outlive_markers = vm.has_class("PredicateBlock");
    let mut words = String::new();
    for (position, (reason, word, flag)) in GROUPS.into_iter().enumerate() {
        let marked = match guard {
            Some(first) if first.marks(reason)? => Some(first),
            _ => None,
        };
        let mut present = marked.is_some_and(|marker| !marker.is_useless());
        if let Some(marker) = marked {
            guard = marker.above()?;
        }
        for _ in 0..MAX_GUARDS {
            // No word depends on where the topmost group ends, and it is the longest.
            let Some(next) = guard.filter(|_| !present || position + 1 < GROUPS.len()) else { break };
            let belongs = match marked {
                _ if groups_outlive_markers => next.is_hoisted_check(reason)?,
                Some(marker) => next.failure_path()? == marker.failure_path()?,
                None => false,
            };
            if !belongs {
                break;
            }
            (present, guard) = (true, next.above()?);
        }
        if present && flag.is_none_or(|flag| vm.global(flag) != Ok(0)) {
            words.push_str(word);
        }
    }
    Ok(words)
}

impl<'v> Guard<'v> {
    fn at(control: Option<NodeObject<'v>>) -> Fact<Option<Self>> {
        let Some(success) = control.filter(|control| control.is("ProjNode")) else { return Ok(None) };
        Ok(success.input(0)?.filter(|test| test.is("IfNode")).map(|test| Guard { success, test }))
    }

    fn above(self) -> Fact<Option<Self>> {
        Self::at(self.test.input(0)?)
    }

    /// Where control goes when the test fails.
    fn failure_path(self) -> Fact<Option<NodeObject<'v>>> {
        let other = self.test.outputs()?.into_iter().find(|&output| output != self.success && output.is("ProjNode"));
        other.map_or(Ok(None), NodeObject::only_control_use)
    }

    fn traps_for(self, reason: &str) -> Fact<bool> {
        let mut control = self.failure_path()?;
        for _ in 0..MAX_MERGES {
            match control {
                Some(merge) if merge.is_exactly("RegionNode") => control = merge.only_control_use()?,
                Some(call) => {
                    return trap_request(call)?
                        .map_or(Ok(false), |request| Ok(trap_reason(call.vm, request)? == reason));
                }
                None => break,
            }
        }
        Ok(false)
    }

    /// The marker is a node of its own since JDK 21, and a test of an opaque value before.
    fn marks(self, reason: &str) -> Fact<bool> {
        if self.test.vm.has_class("ParsePredicateNode") {
            let is_marker = self.test.is("ParsePredicateNode") && self.success.is("IfTrueNode");
            return Ok(is_marker && self.test.enum_name("_deopt_reason")? == reason);
        }
        let is = |path: &[u64], class| -> Fact<bool> {
            Ok(self.test.path(path)?.is_some_and(|node| node.is_exactly(class)))
        };
        Ok(is(&[1], "Conv2BNode")? && is(&[1, 1], "Opaque1Node")? && self.traps_for(reason)?)
    }

    fn is_useless(self) -> bool {
        self.test.enum_name("_predicate_state") == Ok("Useless")
    }

    fn is_hoisted_check(self, reason: &str) -> Fact<bool> {
        if !self.test.is_exactly("IfNode") && !self.test.is_exactly("RangeCheckNode") {
            return Ok(false);
        }
        let is_assertion =
            self.test.input(1)?.is_some_and(|condition| condition.layout.name.ends_with("AssertionPredicateNode"));
        Ok((is_assertion && self.success.is("IfTrueNode")) || self.traps_for(reason)?)
    }
}
