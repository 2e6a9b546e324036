//! The VM around the compiler: its objects, threads, methods, flags and error record.

mod arena;
mod ci;
mod error_record;
mod methods;
mod object;
mod stack;
mod threads;
mod version;
mod vm;

pub use arena::Arena;
pub use ci::{read_ci_method, read_ci_name};
pub use error_record::ErrorRecord;
pub use methods::{read_method, read_symbol};
pub use object::Object;
pub use stack::{Stack, StackFrame};
pub use threads::{VmThread, compiler_threads};
pub use version::describe;
pub use vm::Vm;
