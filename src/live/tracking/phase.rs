//! `c2-break-phase`: stops on entry to a phase.

use super::compilations::Compilations;
use super::hit::{Hit, Sites};
use super::{Needs, Report, Tracker, Verdict};
use crate::c2::LoopPhase;
use crate::error::{Error, Result};
use crate::live::{Look, MethodPattern};
use crate::model::Phase;

pub struct PhaseEntry {
    phase: Phase,
    round: Option<u32>,
    /// How often each has entered the phase; unknown for one that had begun already.
    compilations: Compilations<Option<u32>>,
    sites: Sites<()>,
}

/// The functions through which a phase is entered. Where a JDK has several, the outermost counts.
fn doors(phase: Phase) -> &'static [&'static str] {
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
    /// `look` is `None` before the JVM has started.
    pub fn new(phase: Phase, method: Option<MethodPattern>, round: Option<u32>, look: Option<&Look>) -> Result<Self> {
        let mut tracker = PhaseEntry { phase, round, compilations: Compilations::new(method), sites: Sites::NONE };
        if let Some(look) = look {
            tracker.find_doors(look)?;
            tracker.compilations.adopt(look, || None)?;
        }
        Ok(tracker)
    }

    fn find_doors(&mut self, look: &Look) -> Result<()> {
        self.sites = Sites::new(look.vm, doors(self.phase).iter().map(|&door| (door, ())));
        let missing = || Error::not_found(format!("this JVM has no {}", doors(self.phase)[0]));
        self.sites.traps(|()| true).next().map(drop).ok_or_else(missing)
    }

    /// Phases borrow each other's code, and some recurse.
    fn is_entered(&self, hit: &Hit, look: &Look) -> Result<bool> {
        let stack = look.stack()?;
        let is_nested = stack.frames[1..].iter().any(|frame| doors(self.phase).contains(&frame.function()));
        let phase = match Phase::of_frames(&stack.to_model()) {
            Some(Phase::LoopOpts | Phase::LoopVerify) if doors(self.phase) == doors(Phase::LoopOpts) => {
                let this = hit.argument(0)?;
                let verifies = look.vm.object("PhaseIdealLoop", this).is_ok_and(|it| LoopPhase(it).is_verify_only());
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

    fn needs(&self) -> Needs {
        Needs { code: self.compilations.traps(self.sites.traps(|()| true)), ..Needs::default() }
    }

    fn is_concerned(&self, hit: &Hit) -> bool {
        self.compilations.is_boundary(hit)
            || (self.compilations.get(hit).is_some() && self.sites.meaning(hit).is_some())
    }

    fn on_hit(&mut self, hit: &Hit, look: &Look, report: &mut Report) -> Result<Verdict> {
        if self.compilations.is_boundary(hit) {
            self.find_doors(look)?;
            return self.compilations.cross_boundary(hit, look, Some(0)).map(|()| Verdict::Continue);
        }
        if !self.is_entered(hit, look)? {
            return Ok(Verdict::Continue);
        }
        let entries = self.compilations.get_mut(hit).and_then(Option::as_mut).map(|count| {
            *count += 1;
            *count
        });
        let focus = look.summary()?;
        // C2 counts the rounds of loop optimisation itself, and every other answer shows that number. An older
        // JDK keeps its count in a local variable.
        let round = focus.compilation().round.filter(|_| self.phase == Phase::LoopOpts).or(entries);
        if self.round.is_some_and(|wanted| round != Some(wanted)) {
            return Ok(Verdict::Continue);
        }
        report.open(&focus);
        report.say(format_args!("{} begins", focus.compilation().phase_text()));
        Ok(Verdict::Stop)
    }

    fn forget_process(&mut self) -> bool {
        self.compilations.forget();
        true
    }
}
