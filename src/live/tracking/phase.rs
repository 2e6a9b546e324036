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

/// The functions through which a phase is entered. Where a JDK has several, the outermost counts.
fn entry_functions(phase: Phase) -> &'static [&'static str] {
    match phase {
        Phase::Setup => &["Compile::Init"],
        Phase::Parse => &["ParseGenerator::generate", "LibraryIntrinsic::generate"],
        Phase::RemoveUseless => &["PhaseRemoveUseless::PhaseRemoveUseless"],
        Phase::Igvn => &["PhaseIterGVN::optimize"],
        Phase::IncrementalInline => &["Compile::inline_incrementally"],
        Phase::Renumber => &["PhaseRenumberLive::PhaseRenumberLive"],
        Phase::EscapeAnalysis => &["ConnectionGraph::do_analysis"],
        Phase::VectorBoxes => &["PhaseVector::optimize_vector_boxes"],
        Phase::LoopOpts | Phase::LoopVerify => &["PhaseIdealLoop::build_and_optimize"],
        Phase::Ccp => &["PhaseCCP::PhaseCCP"],
        Phase::MacroElimination => &["PhaseMacroExpand::eliminate_macro_nodes"],
        Phase::MacroExpansion => &["PhaseMacroExpand::expand_macro_nodes"],
        Phase::BarrierExpansion => &["ShenandoahBarrierC2Support::expand"],
        Phase::FinalReshape => &["Compile::final_graph_reshaping"],
        Phase::Optimize => &["Compile::Optimize"],
        Phase::Matching => &["Matcher::match"],
        Phase::Scheduling => &["PhaseCFG::PhaseCFG"],
        Phase::RegisterAllocation => &["PhaseChaitin::Register_Allocate"],
        Phase::BlockLayout => &["PhaseCFG::remove_empty_blocks"],
        Phase::Peephole => &["PhasePeephole::do_transform"],
        Phase::Output => &["PhaseOutput::Output", "Compile::Output"],
        Phase::CodeGen => &["Compile::Code_Gen"],
        Phase::Install => &["PhaseOutput::install", "ciEnv::register_method"],
    }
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
            tracker.compilations.adopt(live, || None)?;
        }
        Ok(tracker)
    }

    fn find_entry_functions(&mut self, live: &LiveCompilation) -> Result<()> {
        self.sites = Sites::new(live.vm, entry_functions(self.phase).iter().map(|&function| (function, ())));
        let missing = || Error::not_found(format!("this JVM has no {}", entry_functions(self.phase)[0]));
        self.sites.breakpoints(|()| true).next().map(drop).ok_or_else(missing)
    }

    /// Phases borrow each other's code, and some recurse.
    fn is_entered(&self, hit: &Hit, live: &LiveCompilation) -> Result<bool> {
        let stack = live.stack()?;
        let is_nested = stack.frames[1..].iter().any(|frame| entry_functions(self.phase).contains(&frame.function()));
        let phase = match Phase::of_frames(&stack.to_model()) {
            Some(Phase::LoopOpts | Phase::LoopVerify)
                if entry_functions(self.phase) == entry_functions(Phase::LoopOpts) =>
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
            return self.compilations.cross_boundary(hit, live, Some(0)).map(|()| HitAction::Continue);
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

    fn forget_process(&mut self) -> bool {
        self.compilations.forget();
        true
    }
}
