//! Turns samples of a JVM's compiler threads into changes and alarms.

mod stall_detector;

use std::time::Duration;

use rustc_hash::FxHashMap;

use self::stall_detector::StallDetector;
pub use self::stall_detector::{Alarm, Size, Symptom};
use crate::model::{Sample, ThreadId};

pub struct Monitor {
    patience: Duration,

    threads: FxHashMap<ThreadId, Watched>,
    pauses: Vec<Duration>,
}

struct Watched {
    last: Sample,
    first_seen: Duration,
    detector: Option<StallDetector>,
}

/// What a sample adds to the earlier ones.
pub struct Observation {
    pub has_changed: bool,
    /// For how long the compilation has been seen.
    pub age: Duration,
    pub alarm: Option<Alarm>,
}

/// What watching has cost the JVM.
pub struct Pauses {
    pub count: usize,
    pub median: Duration,
    pub longest: Duration,
}

impl Monitor {
    pub fn new(patience: Duration) -> Self {
        Monitor { patience, threads: FxHashMap::default(), pauses: Vec::new() }
    }

    pub fn observe(&mut self, sample: &Sample, now: Duration) -> Observation {
        self.pauses.extend(sample.pause);
        let same = self
            .threads
            .get_mut(&sample.id)
            .filter(|watched| watched.last.thread.compile_id() == sample.thread.compile_id());
        let Some(watched) = same else {
            let watched = Watched { last: sample.clone(), first_seen: now, detector: StallDetector::new(sample, now) };
            self.threads.insert(sample.id, watched);
            return Observation { has_changed: true, age: Duration::ZERO, alarm: None };
        };
        let shown = |sample: &Sample| (Size::of(sample), sample.thread.compilation.as_ref().map(|c| c.phase_text()));
        let has_changed = shown(&watched.last) != shown(sample);
        watched.last = sample.clone();
        let alarm =
            sample.thread.compile_id().and_then(|_| watched.detector.as_mut()?.observe(sample, now, self.patience));
        Observation { has_changed, age: now.saturating_sub(watched.first_seen), alarm }
    }

    pub fn pauses(mut self) -> Option<Pauses> {
        self.pauses.sort_unstable();
        let count = self.pauses.len();
        Some(Pauses { count, longest: *self.pauses.last()?, median: self.pauses[count / 2] })
    }
}
