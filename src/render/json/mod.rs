//! The JSON form of answers. These types are a public format, kept apart from the model so that it can change.
//!
//! Their doc comments become the descriptions in the JSON Schema.

mod advice;
mod blocks;
mod diff;
mod envelope;
mod evidence;
mod explanation;
mod fact;
mod findings;
mod frame;
mod idom;
mod inlining;
mod java;
mod known_bugs;
mod line;
mod listing;
mod loops;
mod monitor;
mod node;
mod outline;
mod recording;
mod survey;
mod types;
mod workaround;

pub use advice::*;
pub use blocks::*;
pub use diff::*;
pub use envelope::*;
pub use evidence::*;
pub use explanation::*;
pub use fact::*;
pub use findings::*;
pub use frame::*;
pub use idom::*;
pub use inlining::*;
pub use java::*;
pub use known_bugs::*;
pub use line::*;
pub use listing::*;
pub use loops::*;
pub use monitor::*;
pub use node::*;
pub use outline::*;
pub use recording::*;
pub use survey::*;
pub use types::*;
pub use workaround::*;
