//! The loop optimiser's state: the live `PhaseIdealLoop` and its tree.

mod description;
mod phase;
mod placements;
mod predicates;
mod tables;
mod tree;

pub use phase::LoopPhase;
pub use placements::PlacementReader;
pub use tables::Entry;
