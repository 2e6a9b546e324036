//! The loop optimiser's state: the live `PhaseIdealLoop` and its tree.

mod description;
mod phase;
mod predicates;
mod tables;
mod tree;

pub use phase::LoopPhase;
pub use tables::Entry;
