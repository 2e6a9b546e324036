//! c2scope reads the node graph and loop tree of HotSpot's C2 compiler from memory.
//!
//! Data flows one way: a module uses only those listed above it. `docs/architecture.md` has the tour.

pub mod error;

pub mod model;

pub mod progress;

pub mod target;

pub mod debuginfo;

pub mod hotspot;

pub mod c2;

pub mod report;

pub mod snapshot;

pub mod analysis;

pub mod render;

pub mod session;

pub mod live;

pub mod commands;

mod bindings;
