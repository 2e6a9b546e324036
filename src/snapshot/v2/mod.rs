//! Version 2: a sequence of steps, each of which holds its graphs as their difference from the step before.

mod diagnostics;
mod evidence;
mod graph;
mod reader;
mod records;
mod writer;

pub use diagnostics::*;
pub use evidence::*;
pub use graph::*;
pub use reader::Reader;
pub use records::*;
pub use writer::Writer;
