//! What a loop's head says of itself. It is read from the node's text, since that is all that a pasted dump has.

use super::{LoopRole, NodeRef};

/// Ends a node's text where a field couldn't be read.
pub const UNREADABLE: &str = " <unreadable>";

impl NodeRef<'_> {
    /// Of a CountedLoop whose text tells, with the index of the main loop that it names: `pre of N363`.
    pub fn loop_role(self) -> Option<(LoopRole, Option<u32>)> {
        let text = self.data().spec.as_str();
        let named = |role: LoopRole| {
            let (_, rest) = text.split_once(&format!("{} of N", role.name()))?;
            Some((role, rest.split(' ').next().and_then(|main| main.parse().ok())))
        };
        LoopRole::SPLIT.into_iter().find_map(named).or(text.contains("stride:").then_some((LoopRole::Normal, None)))
    }

    /// `None` if its flags are not known.
    pub fn is_marked_strip_mined(self) -> Option<bool> {
        let text = self.data().spec.as_str();
        let shows_flags = !text.is_empty() && !text.ends_with(UNREADABLE);
        if text.contains("strip mined") { Some(true) } else { shows_flags.then_some(false) }
    }
}
