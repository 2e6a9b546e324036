//! `c2-break-phase`: stops on entry to a phase.

use super::compilations::Compilations;
use super::hit::{Hit, Sites};
use super::{HitAction, HitReport, Tracker, WantedBreakpoints};
use crate::c2::LoopPhase;
use crate::error::{Error, Result};
use crate::live::{LiveCompilation, MethodPattern};
use crate::model::Phase;

pub struct PhaseEntry {
    phase: Phase,
    round: Option<u32>,
    /// How often each has entered the phase; unknown for one that had begun already.
    compilations: Compilations<Option<u32>>,
    sites: Sites<()>,
}

impl PhaseEntry {
    /// `live` is `None` before the JVM has started.
    pub fn new(
        phase: Phase,
        method: Option<MethodPattern>,
        round: Option<u32>,
        live: Option<&LiveCompilation>,
    ) -> Result<Self> {
        let mut tracker = PhaseEntry { phase, round, compilations: Compilations::new(method), sites: Sites::NONE };
        if let Some(live) = live {
            tracker.find_entry_functions(live)?;
            tracker.compilations.adopt(live, |_| Ok(None))?;
        }
        Ok(tracker)
    }

    fn find_entry_functions(&mut self, live: &LiveCompilation) -> Result<()> {
        self.sites = Sites::new(live.vm, self.phase.entry_functions().iter().map(|&function| (function, ())));
        let missing = || Error::not_found(format!("this JVM has no {}", self.phase.entry_functions()[0]));
        self.sites.breakpoints(|()| true).next().map(drop).ok_or_else(missing)
    }

    /// Phases borrow each other's code, and some recurse.
    fn is_entered(&self, hit: &Hit, live: &LiveCompilation) -> Result<bool> {
        let stack = live.stack()?;
        let is_nested = stack.frames[1..].iter().any(|frame| self.phase.entry_functions().contains(&frame.function()));
        let phase = match Phase::of_frames(&stack.to_model()) {
            Some(Phase::LoopOpts | Phase::LoopVerify)
                if self.phase.entry_functions() == Phase::LoopOpts.entry_functions() =>
            {
                let this = hit.argument(0)?;
                let verifies = live.vm.object("PhaseIdealLoop", this).is_ok_and(|it| LoopPhase(it).is_verify_only());
                return Ok(verifies == (self.phase == Phase::LoopVerify));
            }
            phase => phase,
        };
        Ok(phase == Some(self.phase) && !is_nested)
    }
}

impl Tracker for PhaseEntry {
    fn command(&self) -> &'static str {
        "c2-break-phase"
    }

    fn describe(&self) -> String {
        let round = self.round.map(|round| format!(", round {round},")).unwrap_or_default();
        format!("the start of {}{round} in {}", self.phase.description(), self.compilations.describe())
    }

    fn wanted(&self) -> WantedBreakpoints {
        WantedBreakpoints {
            code: self.compilations.breakpoints(self.sites.breakpoints(|()| true)),
            ..WantedBreakpoints::default()
        }
    }

    fn is_relevant_hit(&self, hit: &Hit) -> bool {
        self.compilations.is_boundary(hit)
            || (self.compilations.get(hit).is_some() && self.sites.meaning(hit).is_some())
    }

    fn on_hit(&mut self, hit: &Hit, live: &LiveCompilation, report: &mut HitReport) -> Result<HitAction> {
        if self.compilations.is_boundary(hit) {
            self.find_entry_functions(live)?;
            return self.compilations.cross_boundary(hit, live, |_| Ok(Some(0))).map(|()| HitAction::Continue);
        }
        if !self.is_entered(hit, live)? {
            return Ok(HitAction::Continue);
        }
        let entries = self.compilations.get_mut(hit).and_then(Option::as_mut).map(|count| {
            *count += 1;
            *count
        });
        let focus = live.summary()?;
        // C2 counts the rounds of loop optimisation itself, and every other answer shows that number. An older
        // JDK keeps its count in a local variable.
        let round = focus.compilation().round.filter(|_| self.phase == Phase::LoopOpts).or(entries);
        if self.round.is_some_and(|wanted| round != Some(wanted)) {
            return Ok(HitAction::Continue);
        }
        report.open(&focus);
        report.say(format_args!("{} begins", focus.compilation().phase_text()));
        Ok(HitAction::Stop)
    }

    fn forget_process(&mut self) -> Result<bool> {
        self.compilations.forget();
        Ok(true)
    }
}
