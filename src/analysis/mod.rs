//! What can be worked out from the model alone.

pub mod categories;
#[cfg(test)]
mod check_tests;
pub mod checks;
pub mod control_flow;
pub mod diff;
pub mod dominance_info;
pub mod dominators;
pub mod dump_order;
pub mod explain;
pub mod in_hand;
pub mod loops;
pub mod monitor;
pub mod node_locations;
pub mod outline;
pub mod placement;
pub mod recording;
pub mod search;
pub mod source;
pub mod structural_constants;
pub mod structure;
#[cfg(test)]
mod structure_tests;
#[cfg(test)]
pub mod test_graphs;
pub mod workaround;
