//! What a failure means, for those whose meaning is known.

use super::frames::at_work;
use crate::model::{Crash, Failure, Frame, NULL_PAGES};

/// A part of a check's text, and what its failing means.
const KNOWN: [(&str, &str); 6] = [
    ("DEBUG MESSAGE: ", "Generated code took a path that was thought impossible; it may have been compiled wrongly."),
    ("bad dominance", "A node is used at a place that its definition doesn't dominate."),
    ("(found_sfpt)", "A node is pinned in the outer loop of a strip-mined nest, but doesn't feed its safepoint."),
    ("infinite loop in PhaseIterGVN", "IGVN kept changing the same nodes and reached no fixed point."),
    ("dead loop detected", "Data nodes form a cycle with no Phi in it."),
    ("Hit MemLimit", "The compilation outgrew the memory limit that a CompileCommand, or a debug build, sets."),
];

pub fn reading(crash: &Crash) -> Option<String> {
    let who = at_work(&crash.frames).next().map_or("The failing code", Frame::name);
    match &crash.failure {
        Failure::Check { message, detail, .. } => {
            let detail = detail.as_deref().unwrap_or_default();
            let known = KNOWN.iter().find(|(part, _)| message.contains(part) || detail.contains(part));
            wrong_class(message, detail, who).or(known.map(|(_, meaning)| (*meaning).to_owned()))
        }
        // The instruction itself tells more.
        Failure::Signal { .. } if crash.instruction().is_some_and(|instruction| instruction.access.is_some()) => None,
        Failure::Signal { .. } if crash.is_general_protection_fault() => Some(
            "The processor gave no address, which suggests a wild pointer, as from freed or overwritten memory."
                .to_owned(),
        ),
        Failure::Signal { .. } if crash.pc == Some(0) => Some(
            "The code jumped to address 0: a call through a null pointer, as in a destroyed node's vtable.".to_owned(),
        ),
        Failure::Signal { fault_address: Some(address), .. } if *address < NULL_PAGES => {
            Some("So low an address suggests a null pointer.".to_owned())
        }
        _ => None,
    }
}

/// The assert in `as_Loop()` and its like.
fn wrong_class(message: &str, detail: &str, who: &str) -> Option<String> {
    let found = detail.strip_prefix("invalid node class")?.trim_start_matches([':', ' ']);
    let wanted = message.split_once("(is_")?.1.split_once("()")?.0;
    let article = |class: &str| if class.starts_with(['A', 'E', 'I', 'O', 'U']) { "an" } else { "a" };
    let instead = if found.is_empty() { String::new() } else { format!(": it is {} {found}", article(found)) };
    Some(format!("{who} took a node for {} {wanted} that isn't one{instead}.", article(wanted)))
}
