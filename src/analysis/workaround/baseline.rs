//! How the command fails without any change, and how often.

use std::time::Duration;

use super::runs::Runs;
use super::{Ending, Run, Search, Tally};
use crate::analysis::explain::draws_random_numbers;
use crate::error::Result;
use crate::model::Method;

const FAILURES_WANTED: u32 = 10;
/// A slow command gets by with these, once they have taken `QUICK`, or half of that if it is deterministic.
const FEW_FAILURES: u32 = 3;
const QUICK: Duration = Duration::from_secs(15);
const RUNS_WITHOUT_FAILURE: u32 = 30;
const MOST_RUNS: u32 = 100;
/// The JVM's own threads ask for a few compilations, sooner in one run than in another.
const COMPILE_ID_SPREAD: u32 = 4;
/// Waiting for every compilation makes a program slower by up to this.
const BATCH_SLOWDOWN: u32 = 10;

#[derive(Default)]
pub struct Baseline {
    pub tally: Tally,
    /// Its first failing run, or its last run if none has failed.
    pub example: Option<Run>,
    pub slowest_failure: Duration,
    /// For each run.
    crashes: Vec<Option<CompilerCrash>>,
}

struct CompilerCrash {
    function: String,
    method: Method,
    compile_id: u32,
    /// A stress flag makes C2 draw random numbers.
    is_random: bool,
}

impl CompilerCrash {
    fn of(run: &Run) -> Option<Self> {
        let Ending::Crashed(evidence) = &run.ending else { return None };
        let thread = evidence.threads.iter().find(|thread| thread.crashed)?;
        Some(CompilerCrash {
            function: evidence.crash.as_ref()?.frames.first()?.name().to_owned(),
            method: thread.task()?.method.clone().ok()?,
            compile_id: thread.compile_id()?,
            is_random: draws_random_numbers(&evidence.jvm),
        })
    }

    fn is_like(&self, other: &Self) -> bool {
        (&self.function, &self.method) == (&other.function, &other.method)
    }
}

impl Baseline {
    /// Of the command as it is. Also that with `-Xbatch`, if it was too slow to measure and then fails every time; the
    /// further `runs` are then made with that flag.
    pub fn measure(options: &Search, runs: &mut Runs) -> Result<(Self, Option<Self>)> {
        let waits = ["-Xbatch", "-Xcomp", "-XX:-BackgroundCompilation"];
        let mut may_try_batch = !options.arguments.iter().any(|word| waits.contains(&word.as_str()));
        let mut own = Baseline::default();
        runs.announce(None);
        while let Some(run) = runs.run(None, options.run_time)? {
            own.add(run, options);
            if own.has_enough(runs.spent, options) {
                break;
            }
            // Often the program just ends before the compiler has got to the method.
            let is_flaky = own.tally.failures < own.tally.runs && runs.spent > QUICK / 2;
            if let Some(crash) = own.example.as_ref().and_then(CompilerCrash::of).filter(|_| is_flaky && may_try_batch)
            {
                let cut_off = options.run_time.unwrap_or(own.slowest_failure * BATCH_SLOWDOWN);
                if let Some(batch) = Self::measure_batch(&crash, cut_off, options, runs)? {
                    return Ok((own, Some(batch)));
                }
                (may_try_batch, runs.is_batch) = (false, false);
                runs.announce(None);
            }
        }
        Ok((own, None))
    }

    /// `None` as soon as a run doesn't crash as `wanted` did.
    fn measure_batch(
        wanted: &CompilerCrash,
        cut_off: Duration,
        options: &Search,
        runs: &mut Runs,
    ) -> Result<Option<Self>> {
        let (mut batch, is_wanted) =
            (Baseline::default(), |run: &Run| CompilerCrash::of(run).is_some_and(|it| it.is_like(wanted)));
        runs.is_batch = true;
        runs.announce(None);
        while let Some(run) = runs.run(None, Some(cut_off))?.filter(is_wanted) {
            batch.add(run, options);
            if batch.tally.failures >= FEW_FAILURES && batch.has_enough(runs.spent, options) {
                return Ok(Some(batch));
            }
        }
        Ok(None)
    }

    fn add(&mut self, run: Run, options: &Search) {
        let has_failed = match run.ending {
            Ending::Exited(0) => false,
            Ending::CutOff => options.must_end,
            _ => true,
        };
        self.slowest_failure = self.slowest_failure.max(if has_failed { run.time } else { Duration::ZERO });
        self.crashes.push(CompilerCrash::of(&run));
        // A crash tells more than a status that the program may always end with.
        let is_crash = |run: &Run| matches!(run.ending, Ending::Crashed(_));
        let (has_crashed, had_crashed) = (is_crash(&run), self.example.as_ref().is_some_and(is_crash));
        if self.tally.failures == 0 || (has_crashed && !had_crashed) {
            (self.tally.failures, self.example) = (0, Some(run));
        }
        let counts = has_failed && (has_crashed || !had_crashed);
        self.tally.add(u32::from(!counts), u32::from(counts));
    }

    fn has_enough(&self, spent: Duration, options: &Search) -> bool {
        match self.tally.failures {
            _ if self.example.as_ref().is_some_and(|run| run.ending == Ending::Refused) => true,
            0 => self.tally.runs >= RUNS_WITHOUT_FAILURE,
            FAILURES_WANTED.. => true,
            FEW_FAILURES.. if spent > QUICK / 2 && self.looks_deterministic() => true,
            FEW_FAILURES.. if spent > QUICK && self.tally.failures == self.tally.runs => true,
            _ => self.tally.runs >= MOST_RUNS || spent > options.time_limit / 4,
        }
    }

    /// Whether a few runs have all crashed in one place, and in the same compilation by its number. That stands in for
    /// the further runs that a slow command has no time for.
    pub fn looks_deterministic(&self) -> bool {
        let Some(Some(first)) = self.crashes.first() else { return false };
        let is_same = |crash: &CompilerCrash| {
            crash.is_like(first) && !crash.is_random && crash.compile_id.abs_diff(first.compile_id) <= COMPILE_ID_SPREAD
        };
        (FEW_FAILURES..FAILURES_WANTED).contains(&self.tally.runs)
            && self.crashes.iter().all(|crash| crash.as_ref().is_some_and(is_same))
    }
}
