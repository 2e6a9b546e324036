//! Tells from the stack, the phase and the worklist which invariants C2 means to hold just now.

use crate::model::{Compilation, CompilerThread, Evidence, Frame, Origin, Phase, Work};

/// When C2 means an invariant to hold. Each moment is also one of all the kinds before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holds {
    /// But for the instant in which an edge array moves.
    Always,
    /// But for the few instructions that it takes to change one edge.
    BetweenEdits,
    BetweenTransformations,
    /// Between transformations, and with no dead code half removed: IGVN has finished, as it has before each round of
    /// loop optimisation.
    AfterCleanup,
    /// Also before the round has changed the control flow, after which C2 keeps its tables only roughly right.
    BeforeMajorProgress,
    /// Much of C2 relies on it, though nothing ensures it. A violation counts only as the likely cause of a crash.
    Usually,
}

/// Functions that call one transformation after another, and leave the graph whole in between.
const DRIVERS: &[&str] = &[
    "Compile::Optimize",
    "Compile::Code_Gen",
    "Compile::optimize_loops",
    "PhaseIdealLoop::optimize",
    "PhaseIdealLoop::verify",
    "PhaseIdealLoop::PhaseIdealLoop",
    "PhaseCFG::do_global_code_motion",
    "PhaseCFG::global_code_motion",
    "PhaseChaitin::Register_Allocate",
    IGVN,
];
const IGVN: &str = "PhaseIterGVN::optimize";
/// The drivers within a round of loop optimisation.
const LOOP_DRIVERS: &[&str] = &[
    "PhaseIdealLoop::build_and_optimize",
    "IdealLoopTree::loop_predication",
    "IdealLoopTree::iteration_split",
    "IdealLoopTree::iteration_split_impl",
];

/// How the names of functions begin that leave the graph whole, as does all that they call.
const READERS: &[&str] = &[
    "PhaseIdealLoop::build_loop_late",
    "PhaseIdealLoop::compute_lca_of_uses",
    "PhaseIdealLoop::get_late_ctrl",
    "PhaseIdealLoop::verify_dominance",
    "PhaseIdealLoop::dump",
    "IdealLoopTree::check_safepts",
    "IdealLoopTree::compute_",
    "IdealLoopTree::dump",
    "IdealLoopTree::est",
    "IdealLoopTree::policy_",
    "LoopNode::verify_strip_mined",
    "PhaseCFG::build_dominator_tree",
    "PhaseCFG::estimate_block_frequency",
    "PhaseCFG::schedule_",
    "PhaseCFG::compute_latencies",
    "PhaseCFG::verify",
    "PhaseLive::",
    "PhaseIFG::",
    "PhaseCoalesce::coalesce_driver",
    "PhaseChaitin::de_ssa",
    "PhaseChaitin::gather_lrg_masks",
    "PhaseChaitin::build_ifg_virtual",
    "PhaseChaitin::cache_lrg_info",
    "PhaseChaitin::Simplify",
    "PhaseChaitin::Select",
    "PhaseChaitin::verify",
    "Node::as_",
    "Node::dump",
    "Node::is_",
];

/// The classes whose functions are whole transformations. A helper of another class may be called by a transformation
/// that the C++ compiler has inlined into its driver.
const TRANSFORMERS: &[&str] =
    &["Phase", "IdealLoopTree::", "Compile::", "ConnectionGraph::", "Matcher::", "SuperWord::"];
const NODE: &str = "Node::";
const ARRAY_MOVERS: &[&str] = &["Node::grow", "Node::out_grow"];
/// A function whose program counter is this near to its start has only stored its arguments.
const PROLOGUE_BYTES: u64 = 64;

pub struct CompilerState<'t> {
    stack: Stack<'t>,
    has_crashed: bool,
    /// The first kind of moment that this one is not, and why not.
    first_unmet: Option<(Holds, String)>,
}

impl<'t> CompilerState<'t> {
    pub fn of(evidence: &Evidence, thread: &'t CompilerThread, compilation: &Compilation) -> Self {
        let stack = Stack::of(thread);
        let is_text = evidence.origin == Origin::Report;
        let is_between_steps = compilation.step.as_ref().is_some_and(|step| !step.end.is_failure());
        let short_of = |holds, why: Option<String>| Some((holds, why?));
        let first_unmet =
            short_of(Holds::Always, stack.find(|function| ARRAY_MOVERS.contains(&function)).map(is_running))
                .or_else(|| {
                    short_of(Holds::BetweenEdits, editing(&stack, thread).filter(|_| !is_text && !is_between_steps))
                })
                .or_else(|| short_of(Holds::BetweenTransformations, transforming(&stack, compilation, is_text)))
                .or_else(|| short_of(Holds::AfterCleanup, cleaning(&stack, compilation, is_text)))
                .or_else(|| short_of(Holds::BeforeMajorProgress, progressed(compilation)));
        CompilerState { stack, has_crashed: thread.crashed, first_unmet }
    }

    /// Why an invariant need not hold just now.
    pub fn transient_reason(&self, holds: Holds) -> Option<String> {
        self.first_unmet.as_ref().filter(|(first, _)| *first <= holds).map(|(_, why)| why.clone())
    }

    /// Whether the thread has crashed in `function`, or is in something that it has called.
    pub fn is_below(&self, function: &str) -> bool {
        self.stack.functions.iter().skip(usize::from(!self.has_crashed)).any(|&caller| caller == function)
    }

    /// Whether a function whose name begins with one of these is on the stack.
    pub fn is_below_any(&self, starts: &[&str]) -> bool {
        self.stack.find(|function| starts.iter().any(|start| function.starts_with(start))).is_some()
    }
}

/// libjvm's functions, innermost first. Inlined ones are left out, because not every target tells of them.
struct Stack<'t> {
    functions: Vec<&'t str>,
    /// The innermost has been called, and has yet to do anything.
    has_just_called: bool,
    /// The program counter is outside libjvm: the innermost has called the C library, or a bad pointer.
    is_calling_out: bool,
}

impl<'t> Stack<'t> {
    fn of(thread: &'t CompilerThread) -> Self {
        let is_in_libjvm = |frame: &&Frame| match &frame.module {
            Some(module) => module.contains("jvm"),
            None => frame.function.is_some(),
        };
        let real = || thread.frames.iter().filter(|frame| !frame.inlined);
        let functions = real().filter(is_in_libjvm).map(|frame| frame.function.as_deref().unwrap_or("unnamed code"));
        let innermost = real().next().filter(is_in_libjvm);
        Stack {
            functions: functions.collect(),
            has_just_called: innermost.and_then(|frame| frame.function_offset).is_some_and(|at| at <= PROLOGUE_BYTES),
            is_calling_out: innermost.is_none(),
        }
    }

    fn find(&self, wanted: impl Fn(&str) -> bool) -> Option<&'t str> {
        self.functions.iter().copied().find(|function| wanted(function))
    }

    /// The position of the innermost driver.
    fn driver(&self) -> Option<usize> {
        self.functions.iter().position(|function| DRIVERS.contains(function) || LOOP_DRIVERS.contains(function))
    }

    /// Whether the innermost driver, or else whatever the stack begins with, has called a reader.
    fn is_reading(&self) -> bool {
        match self.driver() {
            Some(driver) => self.functions[..driver].last().is_some_and(|callee| is_reader(callee)),
            // A report may name only the innermost function, and any transformation may call one of Node's.
            None => self.functions.last().is_some_and(|outermost| is_reader(outermost) && !outermost.starts_with(NODE)),
        }
    }
}

fn is_reader(function: &str) -> bool {
    READERS.iter().any(|reader| function.starts_with(reader))
}

fn is_running(function: &str) -> String {
    format!("{function} is running")
}

fn editing(stack: &Stack, thread: &CompilerThread) -> Option<String> {
    // A crash may have been caused by a bad edge, but can't have caught C2 between the two ends of a good one.
    if thread.crashed && stack.find(|function| function == "Node::add_out").is_none() {
        return None;
    }
    let Some(&innermost) = stack.functions.first() else { return Some(NO_STACK.to_owned()) };
    let may_have_inlined_an_edit = !stack.has_just_called && !stack.is_calling_out && !stack.is_reading();
    let editor = stack
        .find(|function| function.starts_with(NODE) && !is_reader(function))
        .or(may_have_inlined_an_edit.then_some(innermost));
    editor.map(is_running)
}

const NO_STACK: &str = "the stack doesn't show what C2 is doing";

fn transforming(stack: &Stack, compilation: &Compilation, is_text: bool) -> Option<String> {
    if stack.is_reading() {
        return None;
    }
    if compilation.bailout.is_some() {
        return Some("C2 has given up, and left the graph as it was".to_owned());
    }
    let phase_is_running =
        || compilation.phase.as_ref().ok().map(|phase| format!("{} is under way", phase.description()));
    let is_transformer = |function: &str| TRANSFORMERS.iter().any(|class| function.starts_with(class));
    match stack.driver() {
        Some(0) => None,
        Some(1) if stack.has_just_called && is_transformer(stack.functions[0]) => None,
        Some(driver) => Some(is_running(stack.functions[driver - 1])),
        // Whoever pastes a dump by itself means it to be judged.
        None if is_text && stack.functions.is_empty() => phase_is_running(),
        None => phase_is_running().or(stack.functions.first().copied().map(is_running)).or(Some(NO_STACK.to_owned())),
    }
}

fn cleaning(stack: &Stack, compilation: &Compilation, is_text: bool) -> Option<String> {
    if let Some(step) = compilation.step.as_ref().filter(|step| step.round.is_some() && !step.end.is_failure())
        && step.work != Work::Phase(Phase::Igvn)
    {
        return Some(format!("IGVN has yet to clean up after {}", step.work.name()));
    }
    let driver = stack.driver().map(|driver| stack.functions[driver]);
    if driver.map_or(stack.is_reading(), |driver| LOOP_DRIVERS.contains(&driver)) {
        return None;
    }
    let is_past_igvn = |phase: &Phase| *phase == Phase::FinalReshape || phase.is_after_matching_began();
    match &compilation.graph.worklist {
        _ if compilation.phase.as_ref().is_ok_and(is_past_igvn) => None,
        Ok(worklist) if !worklist.is_empty() => Some(format!("IGVN has {} nodes yet to visit", worklist.len())),
        _ if driver == Some(IGVN) => Some(is_running(IGVN)),
        Err(_) if !is_text || driver.is_some() => Some("IGVN may have nodes yet to visit".to_owned()),
        _ => None,
    }
}

fn progressed(compilation: &Compilation) -> Option<String> {
    match compilation.major_progress {
        Ok(false) => None,
        Ok(true) => Some("this round has changed the control flow, and the next will rebuild the tables".to_owned()),
        Err(_) => Some("this round may have changed the control flow".to_owned()),
    }
}
