use clap::builder::{PossibleValue, PossibleValuesParser};

use super::{Availability, Command, Context};
use crate::error::{Error, Result};
use crate::live::MethodPattern;
use crate::live::tracking::{PhaseEntry, TrackerListing};
use crate::model::Phase;

/// Stop when a compilation enters a phase; also before the JVM has started
#[derive(clap::Args)]
pub struct BreakPhase {
    #[arg(value_name = "PHASE", value_parser = phase_names(), ignore_case = true)]
    phase: String,
    /// Only in compilations of such methods: Foo::bar, java.util.*::get*
    #[arg(long, value_name = "PATTERN")]
    method: Option<MethodPattern>,
    /// Only in this round of loop optimisation, or at this entry to another phase, counted from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    round: Option<u32>,
}

/// With the names that C2's own logs use.
fn name_of(phase: Phase) -> PossibleValue {
    let aliases: &[&str] = match phase {
        Phase::LoopOpts => &["loop", "loops", "loopopts", "idealLoop", "PhaseIdealLoop"],
        Phase::EscapeAnalysis => &["ea", "escapeAnalysis"],
        Phase::Igvn => &["iterGVN"],
        Phase::MacroExpansion => &["macroExpand"],
        Phase::Matching => &["matcher"],
        Phase::RegisterAllocation => &["regalloc"],
        _ => &[],
    };
    PossibleValue::new(phase.name()).aliases(aliases.iter().copied())
}

fn phase_names() -> PossibleValuesParser {
    PossibleValuesParser::new(Phase::all().map(name_of))
}

impl Command for BreakPhase {
    const NAME: &'static str = "break-phase";
    const EXAMPLE: &'static str = "loop-opts --method Foo::bar --round 3";
    const AVAILABILITY: Availability = Availability::Debugger;
    type Json = Vec<TrackerListing>;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let phase = Phase::all().find(|&phase| name_of(phase).matches(&self.phase, true));
        let phase = phase.ok_or_else(|| Error::usage(format!("there is no phase {}", self.phase)))?;
        context.track_from_start(|live| PhaseEntry::new(phase, self.method, self.round, live))
    }
}
