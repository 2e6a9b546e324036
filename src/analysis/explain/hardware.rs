//! Evidence that the machine, and not the JVM, is at fault. It never amounts to more than a guess.

use regex::regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::groups::Group;
use crate::model::{Evidence, Failure, Host};

/// Bugs crash in one part of the JVM, again and again.
const UNRELATED_PARTS: usize = 3;

/// The machine of a crash by a signal, if it has one of Intel's desktop processors of the 13th and 14th generation,
/// which can degrade until they compute wrongly.
pub fn unstable_processor(evidence: &Evidence) -> Option<&Host> {
    let crash = evidence.crash.as_ref().filter(|crash| !crash.sent_by_kill)?;
    let affected = regex!(r"\b(?:i5-1[34]600KF?|i[79]-1[34][79][09]0(?:K|KF|KS|F)?)\b");
    let host = evidence.diagnostics.host.as_ref().filter(|host| affected.is_match(&host.processor));
    host.filter(|_| matches!(crash.failure, Failure::Signal { .. }))
}

/// The machines on which signals have hit several parts of the JVM, each time in a place that no other crash has.
pub fn with_unrelated_crashes(groups: &[Group]) -> Vec<&Host> {
    let mut parts: FxHashMap<&Host, FxHashSet<_>> = FxHashMap::default();
    let mut found = Vec::new();
    for group in groups {
        let [only] = group.members.as_slice() else { continue };
        let Some(host) = only.faulted_on.as_ref() else { continue };
        let hit = parts.entry(host).or_default();
        if hit.insert(group.signature.blame) && hit.len() == UNRELATED_PARTS {
            found.push(host);
        }
    }
    found
}
