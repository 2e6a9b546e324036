//! One run of C2 over one method.

use super::{Absence, Fact, Graph, InlineSite, LoopTree, Phase, SavedCheck, Schedule, Step};

#[derive(Clone, Debug, PartialEq)]
pub struct Compilation {
    /// In a recording, what led to this graph.
    pub step: Option<Step>,
    pub phase: Fact<Phase>,
    /// The round of loop optimisation, counted from 1, while one is running.
    pub round: Option<u32>,
    /// `Compile::_major_progress`: in the loop optimiser, this round has changed the control flow.
    pub major_progress: Fact<bool>,
    /// Why C2 gave up, if it has.
    pub bailout: Option<String>,
    pub live_nodes: Fact<u32>,
    /// The next index to be handed out (`Compile::_unique`).
    pub unique: Fact<u32>,
    pub arena_bytes: Fact<u64>,
    pub stress_seed: Fact<u32>,
    pub graph: Graph,
    /// The tree that the live `PhaseIdealLoop` holds. Never a recomputed one.
    pub loops: Fact<LoopTree>,
    pub inlining: Fact<Vec<InlineSite>>,
    pub schedule: Fact<Schedule>,
    /// These stand in for running the checks.
    pub saved_checks: Vec<SavedCheck>,
}

impl Compilation {
    /// A compilation of which nothing is known yet, for the given reason.
    pub fn unknown(why: &Absence) -> Self {
        Compilation {
            phase: Err(why.clone()),
            round: None,
            major_progress: Err(why.clone()),
            bailout: None,
            live_nodes: Err(why.clone()),
            unique: Err(why.clone()),
            arena_bytes: Err(why.clone()),
            stress_seed: Err(why.clone()),
            graph: Graph::default(),
            loops: Err(why.clone()),
            inlining: Err(why.clone()),
            schedule: Err(why.clone()),
            step: None,
            saved_checks: Vec::new(),
        }
    }

    /// `loop optimisation, round 2`
    pub fn phase_text(&self) -> String {
        let phase = self.phase.as_ref().map_or("unknown phase", |phase| phase.description());
        self.round.map_or(phase.to_owned(), |round| format!("{phase}, round {round}"))
    }
}
