//! `c2-record`: keeps a compilation's graph at every step.
//!
//! Without a method it only watches for a compilation that fails, and records that method in the next run.

mod file;
mod origins;
mod sites;
mod steps;

use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

pub use file::RecordingFile;

use super::compilations::Compilations;
use super::hit::Hit;
use super::{HitAction, HitReport, Tracker, WantedBreakpoints};
use crate::error::Result;
use crate::hotspot::ErrorRecord;
use crate::live::{LiveCompilation, MethodPattern};
use crate::model::{Evidence, StepEnd};
use crate::session::Breakpoint;
use file::{Contents, Keeper};
use sites::Site;
use steps::StepRecorder;

/// A compilation that has been at one step for this long when the JVM exits may be why the user has ended it.
const SUSPICIOUSLY_LONG: Duration = Duration::from_secs(2);

pub struct Recorder {
    compilations: Compilations<StepRecorder>,
    /// No method is known yet, so no steps are made.
    is_searching: bool,
    /// The method to record in the next run.
    found: Option<MethodPattern>,
    patience: Duration,
    stop_after: Option<u32>,
    sites: FxHashMap<Breakpoint, (&'static str, Site)>,
    /// They stay set, since making a breakpoint costs more than a needless hit.
    returns: FxHashSet<Breakpoint>,
    keeper: Keeper,
    state: Recorded,
}

/// How far a recording has got.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Recorded {
    /// Null until a step has been made.
    pub contents: Option<Contents>,
    /// How many times C2 has begun to compile any method.
    pub compilations: u32,
    /// A compilation of this run has crashed or hung, so nothing more is to be learnt from the run.
    pub is_over: bool,
    pub has_hung: bool,
    /// The JVM has exited in the middle of a compilation that was being recorded.
    pub was_cut_short: bool,
    /// The seed with which the compilation that failed ran its stress options.
    pub stress_seed: Option<u32>,
}

impl Recorder {
    /// `live` is `None` before the JVM has started.
    pub fn new(
        method: Option<MethodPattern>,
        patience: Duration,
        stop_after: Option<u32>,
        file: Box<dyn RecordingFile>,
        live: Option<&LiveCompilation>,
    ) -> Result<Self> {
        let mut recorder = Recorder {
            is_searching: method.is_none(),
            compilations: Compilations::new(method),
            found: None,
            patience,
            stop_after,
            sites: FxHashMap::default(),
            returns: FxHashSet::default(),
            keeper: Keeper::new(file),
            state: Recorded::default(),
        };
        if let Some(live) = live {
            recorder.find_sites(live);
            recorder.compilations.adopt(live, StepRecorder::new)?;
            recorder.state.compilations = recorder.compilations.states().count() as u32;
        }
        Ok(recorder)
    }

    fn find_sites(&mut self, live: &LiveCompilation) {
        if self.sites.is_empty() {
            self.sites = sites::find(live.vm);
            self.sites.retain(|_, &mut (_, site)| !self.is_searching || site == Site::Bailout);
        }
    }

    /// Ends the first compilation that `has_failed`.
    fn fail(
        &mut self,
        end: StepEnd,
        has_failed: impl Fn(&StepRecorder) -> bool,
        live: &LiveCompilation,
        report: &mut HitReport,
    ) -> Result<()> {
        let Some(steps) = self.compilations.states_mut().find(|steps| has_failed(steps)) else { return Ok(()) };
        let evidence = steps.fail(end, None, live)?;
        (self.state.is_over, self.state.has_hung) = (true, end == StepEnd::Hung);
        if self.keeper.offer(steps, self.is_searching)? {
            self.note_failure(&evidence, report);
        }
        Ok(())
    }

    fn note_failure(&mut self, evidence: &Evidence, report: &mut HitReport) {
        let thread = evidence.threads.first();
        let method = thread.and_then(|thread| thread.task()?.method.as_ref().ok());
        self.state.stress_seed = thread.and_then(|thread| thread.compilation.as_ref()?.stress_seed.clone().ok());
        match (method.filter(|_| self.is_searching), &self.keeper.contents) {
            (Some(method), _) => {
                report.say(format_args!("C2 has failed in {method}; run the program again to record its steps"));
                self.found = Some(MethodPattern::of(method));
            }
            (None, Some(contents)) => {
                report.say(format_args!("{} steps of {} are recorded", contents.steps, contents.method))
            }
            (None, None) => {}
        }
    }
}

impl Tracker for Recorder {
    fn command(&self) -> &'static str {
        "c2-record"
    }

    fn describe(&self) -> String {
        match self.is_searching {
            true => "a compilation that fails".to_owned(),
            false => format!("every step of {}", self.compilations.describe()),
        }
    }

    fn wanted(&self) -> WantedBreakpoints {
        let inside = self.sites.keys().chain(&self.returns).copied();
        let mut code = self.compilations.breakpoints(inside.clone());
        // So few stay set between compilations.
        code.extend(inside.filter(|_| self.is_searching));
        WantedBreakpoints { code, ..WantedBreakpoints::default() }
    }

    fn is_relevant_hit(&self, hit: &Hit) -> bool {
        let is_followed = |steps: &StepRecorder| {
            steps.failure.is_none() && (self.sites.contains_key(&hit.breakpoint) || steps.awaits(hit))
        };
        self.compilations.is_boundary(hit) || self.compilations.get(hit).is_some_and(is_followed)
    }

    fn on_hit(&mut self, hit: &Hit, live: &LiveCompilation, report: &mut HitReport) -> Result<HitAction> {
        if let Some(steps) = self.compilations.take_ended(hit) {
            if !self.is_searching && steps.failure.is_none() && self.keeper.offer(&steps, false)? {
                report.say(format_args!("{} steps of {} are recorded", steps.steps, steps.method));
            }
        } else if self.compilations.is_boundary(hit) {
            self.state.compilations += 1;
            self.find_sites(live);
            self.compilations.cross_boundary(hit, live, StepRecorder::new)?;
        } else if let Some(steps) = self.compilations.get_mut(hit) {
            let steps_before = steps.steps;
            match self.sites.get(&hit.breakpoint) {
                Some(&(_, Site::Bailout)) => {
                    let evidence = steps.bail_out(hit, live)?;
                    if self.keeper.offer(steps, self.is_searching)? {
                        self.note_failure(&evidence, report);
                    }
                    return Ok(HitAction::Continue);
                }
                Some(&(function, site)) => steps.enter(function, site, hit, live)?,
                None => steps.leave(hit, live)?,
            }
            self.returns.extend(steps.returns().map(|returns| returns.breakpoint));
            self.keeper.follow(steps)?;
            steps.last_progress = Instant::now();
            if self.stop_after.is_some_and(|last| steps_before < last && last <= steps.steps) {
                report.open(&live.summary()?);
                report.say(format_args!("step {} is recorded", steps.steps));
                return Ok(HitAction::Stop);
            }
        }
        Ok(HitAction::Continue)
    }

    fn on_fatal_error(&mut self, live: &LiveCompilation, report: &mut HitReport) -> Result<()> {
        let record = ErrorRecord::read(live.vm).map_err(|why| why.blocks("the record of the error"))?;
        let crashed = record.map(|record| record.thread);
        self.fail(StepEnd::Crashed, |steps| Some(steps.thread) == crashed, live, report)
    }

    fn on_pause(&mut self, live: &LiveCompilation, report: &mut HitReport) -> Result<()> {
        let patience = self.patience;
        let is_stuck = |steps: &StepRecorder| steps.failure.is_none() && steps.last_progress.elapsed() >= patience;
        if self.state.is_over { Ok(()) } else { self.fail(StepEnd::Hung, is_stuck, live, report) }
    }

    fn recorded(&self) -> Option<Recorded> {
        Some(Recorded { contents: self.keeper.contents.clone(), ..self.state.clone() })
    }

    fn forget_process(&mut self) -> Result<bool> {
        let is_stuck =
            |steps: &&StepRecorder| steps.failure.is_none() && steps.last_progress.elapsed() >= SUSPICIOUSLY_LONG;
        match self.compilations.states().find(is_stuck) {
            Some(steps) => self.keeper.offer(steps, false).map(drop)?,
            None => self.keeper.restore_best()?,
        }
        self.state.was_cut_short =
            !self.is_searching && self.compilations.states().any(|steps| steps.failure.is_none());
        self.compilations.forget();
        if let Some(method) = self.found.take() {
            (self.compilations, self.is_searching) = (Compilations::new(Some(method)), false);
        }
        (self.sites, self.returns) = Default::default();
        (self.state.is_over, self.state.has_hung) = (false, false);
        Ok(true)
    }
}
