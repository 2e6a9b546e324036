//! Reads C2's memory into the model.

mod compilation;
mod evidence;
mod graph;
mod loops;
mod node;
mod sample;
mod traps;

pub use evidence::{Request, Scope, Threads, read_evidence};
pub use loops::LoopPhase;
pub use node::NodeObject;
pub use sample::sample_threads;
