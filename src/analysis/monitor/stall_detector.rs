//! Tells a compilation that is stuck from one that is slow, by a series of samples of its thread.
//!
//! Time is the thread's processor time, so that a busy machine makes nothing look stuck.

use std::time::Duration;

use crate::model::{Phase, Sample};

/// Arenas give back their scratch space, so growth may dip by this part of the peak and still be growth.
const DIP: f64 = 0.1;
/// Growth counts from this part of the size at its start, or from `MUCH_MEMORY`.
const RISE: f64 = 0.25;
const MUCH_MEMORY: u64 = 32 << 20;
/// Growth by this much can't wait for patience to run out: the process may not live that long.
const RUNAWAY_MEMORY: u64 = 512 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Symptom {
    /// It runs, but its phase, its live nodes and its arenas stay as they are.
    Spins,
    /// It stays in one phase, and its live nodes or its arenas only grow.
    Grows,
    /// It stays in one phase for four times the patience, while its size goes up and down.
    Lingers,
    /// Its thread doesn't run at all.
    Stalled,
}

#[derive(Clone, Debug)]
pub struct Alarm {
    pub symptom: Symptom,
    /// How long it has lasted: processor time, but for `Stalled`.
    pub duration: Duration,
    /// The innermost function that was on the stack in every sample of this phase.
    pub within: Option<String>,
    pub before: Size,
    pub now: Size,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub live_nodes: Option<u32>,
    pub arena_bytes: Option<u64>,
}

impl Size {
    pub fn of(sample: &Sample) -> Self {
        sample.thread.compilation.as_ref().map_or_else(Size::default, |compilation| Size {
            live_nodes: compilation.live_nodes.clone().ok(),
            arena_bytes: compilation.arena_bytes.clone().ok(),
        })
    }

    /// With what is unknown here taken from `other`, so that it counts as no change.
    fn or(self, other: Size) -> Size {
        Size { live_nodes: self.live_nodes.or(other.live_nodes), arena_bytes: self.arena_bytes.or(other.arena_bytes) }
    }

    fn bytes_above(self, before: Size) -> Option<u64> {
        Some(self.arena_bytes?.saturating_sub(before.arena_bytes?))
    }

    /// The relative change of each measure that is known both times.
    fn changes_from(self, before: Size) -> impl Iterator<Item = f64> {
        let measures = |size: Size| [size.live_nodes.map(f64::from), size.arena_bytes.map(|bytes| bytes as f64)];
        let pairs = measures(self).into_iter().zip(measures(before));
        pairs.filter_map(|(now, before)| Some((now? - before?) / before?.max(1.0)))
    }

    /// An endless rewriting makes a few nodes and removes as many.
    fn is_level_with(self, before: Size) -> bool {
        self.live_nodes.zip(before.live_nodes).is_none_or(|(now, before)| now.abs_diff(before) <= 16)
            && self.arena_bytes.zip(before.arena_bytes).is_none_or(|(now, before)| now.abs_diff(before) <= 256 << 10)
    }
}

#[derive(Clone, Copy)]
struct Measurement {
    cpu_time: Duration,
    size: Size,
}

/// Follows one compilation, for as long as it stays in one phase and round.
pub struct StallDetector {
    phase_and_round: Option<(Phase, Option<u32>)>,
    /// Outermost first.
    common_frames: Vec<String>,
    entered: Measurement,
    level_since: Measurement,
    rising_since: Measurement,
    peak: Size,
    /// The thread's processor time at the last sample, and when that last went up.
    last_ran: (Duration, Duration),
    raised: Vec<Symptom>,
}

fn phase_and_round(sample: &Sample) -> Option<(Phase, Option<u32>)> {
    let compilation = sample.thread.compilation.as_ref()?;
    Some((compilation.phase.clone().ok()?, compilation.round))
}

fn functions(sample: &Sample) -> impl Iterator<Item = &String> {
    sample.thread.frames.iter().rev().filter_map(|frame| frame.function.as_ref())
}

fn measurement(sample: &Sample) -> Option<Measurement> {
    Some(Measurement { cpu_time: sample.cpu_time?, size: Size::of(sample) })
}

impl StallDetector {
    /// `now` is by any clock that goes on while the thread stands still. `None` without a processor time.
    pub fn new(sample: &Sample, now: Duration) -> Option<Self> {
        let measurement = measurement(sample)?;
        Some(StallDetector {
            phase_and_round: phase_and_round(sample),
            common_frames: functions(sample).cloned().collect(),
            entered: measurement,
            level_since: measurement,
            rising_since: measurement,
            peak: measurement.size,
            last_ran: (measurement.cpu_time, now),
            raised: Vec::new(),
        })
    }

    /// Takes the next sample of the same compilation. Each symptom is reported once in a phase.
    pub fn observe(&mut self, sample: &Sample, now: Duration, patience: Duration) -> Option<Alarm> {
        // A stack that names no phase is no sign of progress.
        if phase_and_round(sample).is_some_and(|phase_and_round| Some(phase_and_round) != self.phase_and_round) {
            *self = StallDetector::new(sample, now)?;
        }
        let measurement = measurement(sample)?;
        self.note(sample, measurement, now);
        let (symptom, since, duration) = self.diagnose(measurement, now, patience)?;
        let is_new = !self.raised.contains(&symptom) && (symptom != Symptom::Lingers || self.raised.is_empty());
        is_new.then(|| {
            self.raised.push(symptom);
            Alarm {
                symptom,
                duration,
                within: self.common_frames.last().cloned(),
                before: since.size,
                now: measurement.size,
            }
        })
    }

    fn note(&mut self, sample: &Sample, measurement: Measurement, now: Duration) {
        let common = self.common_frames.iter().zip(functions(sample)).take_while(|(old, new)| old == new).count();
        if common > 0 {
            self.common_frames.truncate(common);
        }
        for earlier in [&mut self.level_since, &mut self.rising_since] {
            earlier.size = earlier.size.or(measurement.size);
        }
        if !measurement.size.is_level_with(self.level_since.size) {
            self.level_since = measurement;
        }
        if measurement.size.changes_from(self.peak).any(|change| change < -DIP) {
            (self.rising_since, self.peak) = (measurement, measurement.size);
        }
        self.peak.live_nodes = self.peak.live_nodes.max(measurement.size.live_nodes);
        self.peak.arena_bytes = self.peak.arena_bytes.max(measurement.size.arena_bytes);
        if measurement.cpu_time != self.last_ran.0 {
            self.last_ran = (measurement.cpu_time, now);
        }
    }

    fn diagnose(
        &self,
        measurement: Measurement,
        now: Duration,
        patience: Duration,
    ) -> Option<(Symptom, Measurement, Duration)> {
        let since = |earlier: Measurement| measurement.cpu_time.saturating_sub(earlier.cpu_time);
        let (rising, standing) = (self.rising_since, now.saturating_sub(self.last_ran.1));
        let gained = measurement.size.bytes_above(rising.size);
        let has_risen =
            gained >= Some(MUCH_MEMORY) || measurement.size.changes_from(rising.size).any(|change| change >= RISE);
        if standing >= patience {
            Some((Symptom::Stalled, measurement, standing))
        } else if since(self.level_since) >= patience {
            Some((Symptom::Spins, self.level_since, since(self.level_since)))
        } else if gained >= Some(RUNAWAY_MEMORY) || (has_risen && since(rising) >= 2 * patience) {
            Some((Symptom::Grows, rising, since(rising)))
        } else if since(self.entered) >= 4 * patience {
            Some((Symptom::Lingers, self.entered, since(self.entered)))
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Absence, Compilation, Compiler, CompilerThread};

    /// The symptoms in a minute of samples, each with its second. `at` gives the processor's seconds, the phase, the
    /// live nodes and the megabytes, or 0 if they are unknown.
    fn symptoms(at: impl Fn(u64) -> (u64, Phase, u64, u64)) -> Vec<(u64, Symptom)> {
        let sample = |second| {
            let (cpu, phase, nodes, megabytes) = at(second);
            let compilation = Compilation {
                phase: Ok(phase),
                live_nodes: Ok(nodes as u32),
                arena_bytes: Some(megabytes << 20).filter(|&bytes| bytes != 0).ok_or(Absence::NotRead),
                ..Compilation::unknown(&Absence::NotRead)
            };
            let (compiler, frames, compilation) = (Compiler::C2, Vec::new(), Some(compilation));
            let thread = CompilerThread { id: None, compiler, crashed: false, task: Ok(None), frames, compilation };
            Sample { id: 1, thread, cpu_time: Some(Duration::from_secs(cpu)), pause: None }
        };
        let mut detector = StallDetector::new(&sample(0), Duration::ZERO).unwrap();
        let observe = |second| {
            let alarm = detector.observe(&sample(second), Duration::from_secs(second), Duration::from_secs(5))?;
            Some((second, alarm.symptom))
        };
        (1..60).filter_map(observe).collect()
    }

    #[test]
    fn each_symptom_is_raised_once() {
        assert_eq!(symptoms(|t| (t, Phase::Igvn, 900 + t % 3, 4)), [(5, Symptom::Spins)]);
        assert_eq!(symptoms(|t| (t, Phase::Igvn, 900, 4 + t)), [(10, Symptom::Grows)]);
        assert_eq!(symptoms(|t| (t, Phase::Igvn, 900, 4 + 300 * t)), [(2, Symptom::Grows)]);
        assert_eq!(symptoms(|t| (t, Phase::Igvn, 900 + t % 2 * 500, 4)), [(20, Symptom::Lingers)]);
        assert_eq!(symptoms(|_| (7, Phase::Igvn, 900, 4)), [(5, Symptom::Stalled)]);
    }

    #[test]
    fn a_slow_compilation_that_moves_on_is_not_flagged() {
        let phases = [Phase::Parse, Phase::Igvn, Phase::LoopOpts, Phase::Ccp, Phase::Matching];
        assert_eq!(symptoms(|t| (t, phases[(t / 8 % 5) as usize], 900 + 100 * t, 4 + t)), []);
    }

    #[test]
    fn a_size_that_was_unknown_has_not_grown() {
        assert_eq!(symptoms(|t| (t, Phase::Igvn, 900, if t == 0 { 0 } else { 600 })), [(5, Symptom::Spins)]);
    }

    #[test]
    fn a_starved_thread_is_judged_by_the_time_that_it_got() {
        assert_eq!(symptoms(|t| (t / 4, Phase::Igvn, 900, 4)), [(20, Symptom::Spins)]);
    }
}
