//! One glance at a compiler thread of a running JVM.

use std::time::Duration;

use super::{CompilerThread, ThreadId};

#[derive(Clone, Debug)]
pub struct Sample {
    pub id: ThreadId,
    /// Its compilation, if it has one, is a summary without a graph.
    pub thread: CompilerThread,
    /// The processor time that the thread has had since it started.
    pub cpu_time: Option<Duration>,
    /// From asking the thread to stop to letting it go. An idle thread is not stopped.
    pub pause: Option<Duration>,
}
