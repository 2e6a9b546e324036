//! c2scope reads the node graph and loop tree of HotSpot's C2 compiler from memory.
//!
//! Data flows one way: a module uses only those listed above it. `docs/architecture.md` has the tour.

mod error;

mod interrupt;

mod parallel;

mod model;

mod progress;

mod target;

mod debuginfo;

mod hotspot;

mod c2;

mod report;

mod analysis;

mod snapshot;

mod render;

mod session;

mod live;

mod commands;

mod bindings;

#[cfg(fuzzing)]
pub mod fuzzing;
