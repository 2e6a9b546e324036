//! Ways around a crash, and the way to repeat it.

use super::exclude::{Exclude, exclude};
use super::frames::Printer;
use crate::model::{CompilerThread, Crash, Evidence, Flag, Frame, Jvm, ReplayFile};

#[derive(Default)]
pub struct Advice {
    pub exclude: Option<Exclude>,
    pub narrower: Option<Narrower>,
    pub replay: Option<Replay>,
}

/// A flag that turns off only the optimisation that failed.
pub struct Narrower {
    pub flag: String,
    pub turns_off: &'static str,
}

pub struct Replay {
    /// The JVM's flags, not yet quoted. It also needs the application's class path.
    pub flags: Vec<String>,
    /// `None` where its name is not known; the flags then hold `REPLAY_FILE` in its place.
    pub file: Option<String>,
    pub needs_debug_build: Option<bool>,
    pub stress_seed: Option<String>,
    /// Stress flags were on, but the target doesn't hold their seed.
    pub lacks_seed: bool,
}

/// How the functions of an optimisation begin, the product flag that turns it off, and its name.
const SWITCHES: &[(&str, &str, &str)] = &[
    (
        "SuperWord:: VLoop VTransform VPointer:: SWPointer:: PhaseIdealLoop::auto_vectorize",
        "-UseSuperWord",
        "auto-vectorisation",
    ),
    ("PhaseIdealLoop::loop_predication IdealLoopTree::loop_predication", "-UseLoopPredicate", "loop predication"),
    ("PhaseIdealLoop::do_unswitching IdealLoopTree::policy_unswitching", "-LoopUnswitching", "loop unswitching"),
    ("PhaseIdealLoop::partial_peel", "-PartialPeelLoop", "partial peeling"),
    ("PhaseIdealLoop::conditional_move", "ConditionalMoveLimit=0", "conditional moves"),
    ("PhaseIdealLoop::split_if_with_blocks PhaseIdealLoop::do_split_if", "-SplitIfBlocks", "split-if"),
    ("PhaseIdealLoop::do_range_check", "-RangeCheckElimination", "range check elimination"),
    ("PhaseIdealLoop::do_unroll PhaseIdealLoop::do_maximally_unroll", "LoopUnrollLimit=0", "loop unrolling"),
    ("IdealLoopTree::reassociate", "-ReassociateInvariants", "the reassociation of invariants"),
    ("PhaseIdealLoop::do_intrinsify_fill PhaseIdealLoop::intrinsify_fill", "-OptimizeFill", "array fill intrinsics"),
    (
        "LoopNode::verify_strip_mined OuterStripMinedLoopNode::adjust PhaseIdealLoop::create_outer_strip_mined_loop",
        "-UseCountedLoopSafepoints",
        "loop strip mining",
    ),
    ("ConnectionGraph::", "-DoEscapeAnalysis", "escape analysis"),
    ("PhaseMacroExpand::eliminate_allocate_node", "-EliminateAllocations", "scalar replacement"),
    ("PhaseMacroExpand::eliminate_locking_node", "-EliminateLocks", "lock elimination"),
    ("Compile::inline_boxing_calls PhaseMacroExpand::eliminate_boxing_node", "-EliminateAutoBox", "box elimination"),
    ("PhaseStringOpts:: StringConcat::", "-OptimizeStringConcat", "the merging of string concatenations"),
    ("PhaseBlockLayout::", "-BlockLayoutByFrequency", "block layout by frequency"),
    ("Scheduling::DoScheduling", "-OptoScheduling", "instruction scheduling"),
];

pub fn advise(
    evidence: &Evidence,
    crash: Option<&Crash>,
    thread: &CompilerThread,
    stack: &[Frame],
    printer: Option<Printer>,
) -> Advice {
    let in_dll = stack.iter().any(|frame| frame.module.as_deref() == Some("jvm.dll"));
    let on_windows = in_dll || evidence.jvm.is_on_windows();
    let printing = printer.and_then(|printer| printer.flag);
    let not_printing = printing.map(|flag| Narrower { flag: format!("-XX:-{flag}"), turns_off: "that printer" });
    Advice {
        exclude: thread.task().and_then(|task| exclude(task, on_windows)),
        narrower: not_printing.or_else(|| narrower(stack)),
        replay: crash.and_then(|crash| replay(&evidence.jvm, crash)),
    }
}

/// That of the innermost optimisation.
fn narrower(stack: &[Frame]) -> Option<Narrower> {
    stack.iter().find_map(|frame| {
        let runs = |starts: &str| starts.split(' ').any(|start| frame.name().starts_with(start));
        let &(_, flag, turns_off) = SWITCHES.iter().find(|row| runs(row.0))?;
        Some(Narrower { flag: format!("-XX:{flag}"), turns_off })
    })
}

/// The flags that make C2 draw random numbers.
const RANDOMISED: &str = "StressLCM StressGCM StressIGVN StressCCP StressIncrementalInlining StressMacroExpansion \
    StressUnstableIfTraps StressBailout StressLoopPeeling";

fn replay(jvm: &Jvm, crash: &Crash) -> Option<Replay> {
    let file = match &crash.replay {
        ReplayFile::TurnedOff => return None,
        ReplayFile::At(path) => path.text.clone(),
        ReplayFile::Default => jvm.pid.map(|pid| format!("replay_pid{pid}.log")),
    };
    // An unlocking flag must come before those that it unlocks.
    let (unlocking, others): (Vec<&Flag>, Vec<&Flag>) =
        jvm.flags.iter().partition(|flag| flag.name.starts_with("Unlock"));
    let mut flags = vec!["-XX:+UnlockDiagnosticVMOptions".to_owned()];
    flags.extend(unlocking.iter().chain(&others).map(ToString::to_string));
    flags.extend(["-XX:+ReplayCompiles", "-XX:+ReplayIgnoreInitErrors"].map(String::from));
    flags.push(format!("-XX:ReplayDataFile={}", file.as_deref().unwrap_or("REPLAY_FILE")));
    let stress_seed = jvm.flags.iter().find(|flag| flag.name == Flag::STRESS_SEED).map(|flag| flag.value.clone());
    let is_random = |flag: &Flag| flag.value == "true" && RANDOMISED.split_whitespace().any(|name| name == flag.name);
    Some(Replay {
        flags,
        file,
        needs_debug_build: jvm.can_replay.map(|can| !can),
        lacks_seed: stress_seed.is_none() && jvm.flags.iter().any(is_random),
        stress_seed,
    })
}
