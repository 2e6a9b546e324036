//! What libjvm's files say: layouts, symbols, and how to unwind its frames.

mod build;
mod cache;
mod code_table;
mod compact_unwind;
mod debuginfod;
mod definition;
mod dwarf;
#[cfg(fuzzing)]
mod fuzzing;
mod identity;
mod index;
mod layout;
mod libjvm;
mod mangling;
mod object_file;
mod omitted;
mod package;
mod scalar;
mod search;
mod signature;
mod source_frame;
mod symbols;
mod unwind;

pub use build::Build;
pub use definition::{ClassDefinition, FieldDefinition, FieldType};
#[cfg(fuzzing)]
pub use fuzzing::read_everything;
pub use layout::{Field, Layout, Layouts};
pub use libjvm::Libjvm;
pub use mangling::function_name;
pub use omitted::OmittedPages;
pub use scalar::Scalar;
pub use search::Search;
pub use signature::Parameter;
pub use source_frame::{SourceFrame, SourceFrames, SourceVariable, VariableKind};
pub use symbols::Symbol;
pub use unwind::{NativeFrame, unwind};
