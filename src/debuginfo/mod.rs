//! What libjvm's files say: layouts, symbols, and how to unwind its frames.

mod build;
mod cache;
mod definition;
mod dwarf;
mod index;
mod layout;
mod object_file;
mod search;
mod symbols;
mod unwind;

pub use build::Build;
pub use definition::{ClassDefinition, FieldDefinition, FieldType};
pub use layout::{Field, Layout, Layouts};
pub use search::Search;
pub use symbols::{Symbol, Symbols, function_name, mangle};
pub use unwind::{NativeFrame, unwind};
