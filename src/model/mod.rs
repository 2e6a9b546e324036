//! What is known about a JVM's compilations, as plain owned data. No I/O.
//!
//! Memory, a snapshot and a text report all end up here, so nothing above this module knows which it was given.

mod attributes;
mod caveat;
mod compilation;
mod compilation_ref;
mod compiler;
mod crash;
mod diagnostics;
mod evidence;
mod fact;
mod flag;
mod frame;
mod graph;
mod inlining;
mod instruction;
mod loop_fault;
mod loops;
mod method_names;
mod node;
mod phase;
mod sample;
mod saved_check;
mod schedule;
mod step;
mod text;
mod types;

pub use attributes::*;
pub use caveat::Caveat;
pub use compilation::*;
pub use compilation_ref::*;
pub use compiler::*;
pub use crash::*;
pub use diagnostics::*;
pub use evidence::*;
pub use fact::*;
pub use flag::*;
pub use frame::*;
pub use graph::*;
pub use inlining::*;
pub use instruction::*;
pub use loop_fault::*;
pub use loops::*;
pub use method_names::*;
pub use node::*;
pub use phase::*;
pub use sample::*;
pub use saved_check::*;
pub use schedule::*;
pub use step::{Refusal, Step, StepEnd, Work};
pub use text::*;
pub use types::*;

/// Declares a position in one of the model's tables, as a type of its own.
macro_rules! table_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn at(position: usize) -> Self {
                Self(position as u32)
            }

            pub fn position(self) -> usize {
                self.0 as usize
            }
        }
    };
}
use table_id;
