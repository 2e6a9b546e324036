//! What can be worked out from the model alone.

pub mod checks;
pub mod diff;
pub mod monitor;
pub mod vigil;
