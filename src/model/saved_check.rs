//! What a check found before a snapshot withheld the constants that it needs.

use super::NodeId;

#[derive(Clone, Debug, PartialEq)]
pub struct SavedCheck {
    pub check: String,
    /// Or why it couldn't be made.
    pub outcome: Result<Vec<SavedViolation>, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SavedViolation {
    pub message: String,
    pub nodes: Vec<NodeId>,
    /// Each with its label.
    pub exhibits: Vec<(String, NodeId)>,
    pub command: String,
    pub transient_reason: Option<String>,
}
