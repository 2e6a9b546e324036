//! The functions of C2 at which a step begins or ends.

use rustc_hash::FxHashMap;

use crate::hotspot::Vm;
use crate::model::{Phase, Work};
use crate::session::Breakpoint;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    /// C2 starts over, as it does without escape analysis if that has failed.
    Init,
    Work(Call),
    /// Called by this transformation only once it is sure to change the loop, or of which kind the change is.
    Confirms {
        of: &'static str,
        now_named: &'static str,
    },
    /// Makes one conditional move. Its caller is asked about every Region, which would be too many stops.
    ConditionalMove,
    CloneLoop,
    /// A part of the vectoriser that may decline.
    Condition(Answer),
    Bailout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub name: Name,
    pub counts: Counts,
    /// Which argument is the `IdealLoopTree`.
    pub tree: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    Phase(Phase),
    Transformation(&'static str),
}

/// When a call makes a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counts {
    Always,
    IfTrue,
    IfChanged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Bool,
    /// A `VStatus`, which is null or the reason.
    Status,
}

impl From<Name> for Work {
    fn from(name: Name) -> Work {
        match name {
            Name::Phase(phase) => Work::Phase(phase),
            Name::Transformation(name) => Work::Transformation(name.to_owned()),
        }
    }
}

pub const COUNTED: &str = "Counted";
pub const PRE_MAIN_POST: &str = "PreMainPost";
/// With its fourth argument, `peel_only`.
pub const PEEL_MAIN_POST: &str = "PeelMainPost";
pub const VECTORISER: &str = "SuperWord";
pub const CONDITIONAL_MOVE: (&str, Call) = (
    "PhaseIdealLoop::conditional_move",
    Call { name: Name::Transformation("CMOV"), counts: Counts::Always, tree: None },
);
const PREDICATE: &str = "Predicate IC";
const PARTIAL_PEEL: &str = "PartialPeel";

/// A name, when it counts, which argument is the loop, and the functions that do it in one release or another.
const TRANSFORMATIONS: &[(&str, Counts, Option<usize>, &[&str])] = {
    use Counts::*;
    &[
        ("StringOpts", IfChanged, None, &["PhaseStringOpts::PhaseStringOpts"]),
        ("BeautifyLoops", IfChanged, None, &["IdealLoopTree::beautify_loops"]),
        (COUNTED, IfTrue, Some(2), &["PhaseIdealLoop::is_counted_loop", "PhaseIdealLoop::try_convert_to_counted_loop"]),
        ("Parallel IV", IfChanged, Some(1), &["PhaseIdealLoop::replace_parallel_iv"]),
        // The round has its tree, its dominators and every node's control.
        ("LoopTree", Always, None, &["PhaseIdealLoop::build_loop_late"]),
        ("Reassociate", IfChanged, Some(0), &["IdealLoopTree::reassociate_invariants"]),
        ("SplitIfWithBlocks", IfChanged, None, &["PhaseIdealLoop::split_if_with_blocks"]),
        ("SplitIf", Always, None, &["PhaseIdealLoop::do_split_if"]),
        ("Predication", IfChanged, Some(1), &["PhaseIdealLoop::loop_predication_impl"]),
        (PREDICATE, IfTrue, Some(1), &["PhaseIdealLoop::loop_predication_impl_helper"]),
        ("ArrayFill", IfTrue, Some(1), &["PhaseIdealLoop::intrinsify_fill"]),
        (
            "OneIteration",
            IfTrue,
            Some(0),
            &["IdealLoopTree::do_one_iteration_loop", "IdealLoopTree::policy_do_one_iteration_loop"],
        ),
        (
            "Empty",
            IfTrue,
            Some(0),
            &["IdealLoopTree::do_remove_empty_loop", "IdealLoopTree::policy_do_remove_empty_loop"],
        ),
        (PARTIAL_PEEL, IfTrue, Some(1), &["PhaseIdealLoop::partial_peel"]),
        ("Peel", Always, Some(1), &["PhaseIdealLoop::do_peeling"]),
        ("Unswitch", Always, Some(1), &["PhaseIdealLoop::do_unswitching"]),
        ("DuplicateBackedge", IfTrue, Some(1), &["PhaseIdealLoop::duplicate_loop_backedge"]),
        (
            "LoopNest",
            IfTrue,
            Some(1),
            &["PhaseIdealLoop::create_loop_nest", "PhaseIdealLoop::transform_long_counted_loop"],
        ),
        ("MaxUnroll", Always, Some(1), &["PhaseIdealLoop::do_maximally_unroll"]),
        ("Multiversion", Always, Some(1), &["PhaseIdealLoop::do_multiversioning"]),
        (PRE_MAIN_POST, Always, Some(1), &["PhaseIdealLoop::insert_pre_post_loops"]),
        ("RangeCheck", Always, Some(1), &["PhaseIdealLoop::do_range_check"]),
        ("PostScalarRce", IfChanged, Some(1), &["PhaseIdealLoop::insert_scalar_rced_post_loop"]),
        ("PostMultiVersion", IfTrue, Some(1), &["PhaseIdealLoop::multi_version_post_loops"]),
        ("PostVector", IfChanged, Some(1), &["PhaseIdealLoop::insert_vector_post_loop"]),
        ("Unroll", Always, Some(1), &["PhaseIdealLoop::do_unroll"]),
        (
            "PredicatesOff",
            Always,
            None,
            &[
                "Compile::cleanup_loop_predicates",
                "Compile::cleanup_parse_predicates",
                "Compile::mark_parse_predicate_nodes_useless",
            ],
        ),
        (VECTORISER, IfChanged, Some(1), &["PhaseIdealLoop::auto_vectorize", "SuperWord::transform_loop"]),
        ("SuperWord::output", IfChanged, None, &["SuperWord::output"]),
        ("VTransform::apply", Always, None, &["VTransform::apply"]),
        ("MoveReduction", IfChanged, Some(1), &["PhaseIdealLoop::move_unordered_reduction_out_of_loop"]),
        ("BuildCFG", Always, None, &["PhaseCFG::PhaseCFG"]),
        ("StripMined", IfChanged, None, &["OuterStripMinedLoopNode::adjust_strip_mined_loop"]),
    ]
};

const OTHERS: &[(&str, Site)] = &[
    ("Compile::Init", Site::Init),
    ("ciEnv::record_method_not_compilable", Site::Bailout),
    ("PhaseIdealLoop::clone_loop", Site::CloneLoop),
    ("CMoveNode::make", Site::ConditionalMove),
    ("PhaseIdealLoop::rc_predicate", Site::Confirms { of: PREDICATE, now_named: "Predicate RC" }),
    ("PhaseIdealLoop::scheduled_nodelist", Site::Confirms { of: PARTIAL_PEEL, now_named: PARTIAL_PEEL }),
    ("VLoop::check_preconditions", Site::Condition(Answer::Bool)),
    ("VLoop::check_preconditions_helper", Site::Condition(Answer::Status)),
    ("VLoopAnalyzer::setup_submodules", Site::Condition(Answer::Bool)),
    ("VLoopAnalyzer::setup_submodules_helper", Site::Condition(Answer::Status)),
    ("VLoopBody::construct", Site::Condition(Answer::Status)),
    ("SuperWord::construct_bb", Site::Condition(Answer::Bool)),
];

/// The functions in which a phase changes the graph, and whether it is a step even if it changes nothing.
fn phase_work(phase: Phase) -> Option<(&'static [&'static str], Counts)> {
    Some(match phase {
        // Parsing recurses for every inlined method, so its step is made when the next phase begins.
        Phase::Setup | Phase::Parse | Phase::LoopVerify | Phase::Optimize | Phase::CodeGen | Phase::Install => {
            return None;
        }
        Phase::LoopOpts | Phase::MacroElimination => (phase.entry_functions(), Counts::IfChanged),
        Phase::Ccp => (&["PhaseCCP::do_transform"], Counts::Always),
        Phase::Scheduling => (&["PhaseCFG::do_global_code_motion"], Counts::Always),
        _ => (phase.entry_functions(), Counts::Always),
    })
}

/// By the first instruction of each function, with its name.
pub fn find(vm: &Vm) -> FxHashMap<Breakpoint, (&'static str, Site)> {
    let calls = |functions: &'static [&'static str], call| functions.iter().map(move |&it| (it, Site::Work(call)));
    let phases = Phase::all().filter_map(|phase| Some((phase, phase_work(phase)?)));
    let phases =
        phases.flat_map(|(phase, (all, counts))| calls(all, Call { name: Name::Phase(phase), counts, tree: None }));
    let transformations = TRANSFORMATIONS
        .iter()
        .flat_map(|&(name, counts, tree, all)| calls(all, Call { name: Name::Transformation(name), counts, tree }));
    let entries = |site: (&'static str, Site)| {
        vm.build.symbols.callable_parts(site.0).map(move |symbol| (Breakpoint::Code(vm.address_of(symbol)), site))
    };
    // Where the two smallest transformations are inlined, their caller at least tells the loop.
    let is_inlined = |name| {
        TRANSFORMATIONS
            .iter()
            .any(|row| row.0 == name && !row.3.iter().any(|it| vm.build.symbols.functions(it).next().is_some()))
    };
    let call = Call { name: Name::Transformation("IterationSplit"), counts: Counts::IfChanged, tree: Some(0) };
    let caller = calls(&["IdealLoopTree::iteration_split_impl"], call)
        .filter(|_| is_inlined("OneIteration") || is_inlined("Empty"));
    phases.chain(transformations).chain(caller).chain(OTHERS.iter().copied()).flat_map(entries).collect()
}
