//! What can be worked out from the model alone.

pub mod categories;
pub mod checks;
pub mod control_flow;
pub mod diff;
pub mod dominators;
pub mod explain;
pub mod loops;
pub mod monitor;
pub mod outline;
pub mod placement;
pub mod places;
pub mod search;
pub mod source;
pub mod standing;
pub mod structure;
#[cfg(test)]
mod structure_tests;
pub mod surroundings;
