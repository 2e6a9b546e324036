//! Reads C2's memory into the model.

mod address_queue;
mod blocks;
mod compilation;
mod counted_loop;
mod dead_list;
mod details;
mod dict;
mod edges;
mod evidence;
mod fault;
mod frames;
mod graph;
mod gvn;
mod inline;
mod liveness;
mod locals;
mod loops;
mod machine;
mod matcher;
mod node;
mod node_table;
mod sample;
mod specs;
mod subjects;
mod traps;
mod types;
mod variables;
mod words;

pub use dead_list::DeadList;
pub use details::type_text;
pub use evidence::{Request, Scope, Threads, read_evidence, read_evidence_with};
pub use frames::frames_with_lines;
pub use gvn::Gvn;
pub use loops::{Entry, LoopPhase};
pub use node::{NodeObject, list_entries};
pub use sample::sample_threads;
