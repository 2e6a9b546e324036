//! The fatal error that the VM was reporting.

use serde::{Deserialize, Serialize};

use super::{Frame, ThreadId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crash {
    pub failure: Failure,
    pub thread: Option<ThreadId>,
    /// The failing thread's frames, innermost first, from the failure on: the error handler's are left out.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Failure {
    /// An assert, a guarantee or a `fatal`.
    Check {
        /// `assert(is_Loop()) failed`
        message: String,
        /// `invalid node class`
        detail: Option<String>,
        /// The source file's name, without its folder.
        file: Option<String>,
        line: Option<u32>,
    },
    Signal {
        /// `SIGSEGV`, `EXCEPTION_ACCESS_VIOLATION`
        name: String,
        fault_address: Option<u64>,
    },
    OutOfMemory {
        detail: Option<String>,
    },
    Unknown,
}
