//! The VM around the compiler: its objects, threads, methods, flags and error record.

mod arena;
mod ci;
mod code_cache;
mod error_record;
mod flags;
mod getter;
mod heap_layout;
mod inference;
mod libraries;
mod line_numbers;
mod methods;
mod object;
mod pause;
mod stack;
mod threads;
mod version;
mod virtuals;
mod vm;

pub use arena::Arena;
pub use ci::{ACC_INTERFACE, ACC_VOLATILE, read_ci_flags, read_ci_method, read_ci_name};
pub use error_record::ErrorRecord;
pub use getter::Getter;
pub use heap_layout::HeapLayout;
#[cfg(fuzzing)]
pub use inference::trace;
pub use inference::{confirmed_classes, generate_table};
pub use libraries::Libraries;
pub use line_numbers::LineNumbers;
pub use methods::{read_method, read_symbol};
pub use object::{Handle, Object};
pub use pause::Pause;
pub use stack::{Stack, StackFrame};
pub use threads::{VmThread, compiler_threads};
pub use version::{describe, feature_release, identify, update_release};
pub use virtuals::Slot;
pub use vm::Vm;
