//! The lines that `monitor` streams.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::{JvmView, ThreadView};
use crate::analysis::monitor::{Pauses, Symptom};

#[derive(Serialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum MonitorEvent {
    Start {
        jvm: JvmView,
    },
    /// A thread is seen for the first time, or its method, phase or size has changed.
    Sample {
        /// Seconds since the start.
        at: f64,
        thread: ThreadView,
        /// For how many seconds this compilation has been seen.
        seconds: f64,
        /// For how long the thread was stopped. An idle one is not.
        pause_ms: Option<f64>,
    },
    /// A compilation looks stuck.
    Flag {
        at: f64,
        thread: ThreadView,
        symptom: Symptom,
        /// How long the symptom has lasted: processor time, but for `stalled`.
        seconds: f64,
        /// The innermost function that was on the stack in every sample of this phase.
        within: Option<String>,
        message: String,
    },
    /// A flagged compilation is in this snapshot.
    Saved {
        file: String,
    },
    End {
        reason: EndReason,
        flags: usize,
        /// Null if no thread was ever busy.
        pauses: Option<PausesView>,
    },
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EndReason {
    Interrupted,
    JvmExited,
    TimeIsUp,
}

/// Each stop of one thread, from asking it to stop to letting it go.
#[derive(Serialize, JsonSchema)]
pub struct PausesView {
    pub count: usize,
    pub median_ms: f64,
    pub longest_ms: f64,
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

impl From<&Pauses> for PausesView {
    fn from(pauses: &Pauses) -> Self {
        let (median_ms, longest_ms) = (milliseconds(pauses.median), milliseconds(pauses.longest));
        PausesView { count: pauses.count, median_ms, longest_ms }
    }
}
