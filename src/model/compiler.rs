//! Which of the VM's compilers is running.

use std::fmt;

use super::{Frame, Phase};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    C1,
    C2,
    Other,
}

/// How the functions begin that only C2 runs, besides those that name a phase.
const C2_FUNCTIONS: &str = "C2Compiler::compile_method Compile:: Node:: Node_Backward_Iterator:: NodeHash:: PhaseIterGVN:: \
    PhaseGVN:: PhaseValues:: PhaseTransform:: PhaseCFG:: PhaseLive:: PhaseIFG:: PhaseConservativeCoalesce:: \
    PhaseAggressiveCoalesce:: PhaseOutput:: PhaseStringOpts:: Matcher:: GraphKit:: LibraryCallKit:: InlineTree:: \
    JVMState:: IndexSet Scheduling:: Type:: TypeInt TypeLong:: TypePtr:: TypeOopPtr:: TypeInstPtr:: TypeAry TypeVect";

const C1_FUNCTIONS: &str =
    "Compiler::compile_method Compilation:: GraphBuilder:: LinearScan LIRGenerator:: LIR_Assembler:: Canonicalizer::";

/// Classes whose names end like those of C2's nodes.
const OTHER_NODES: [&str; 5] = ["BufferNode", "LinkedListNode", "ResolveNode", "SummaryNode", "RBNode"];

impl Compiler {
    /// The compiler whose code is on a stack, by the names of its functions.
    pub fn of_frames(frames: &[Frame]) -> Option<Compiler> {
        let in_vm = frames.iter().filter(|frame| frame.module.is_none() || frame.is_in_libjvm());
        let functions = || in_vm.clone().filter_map(|frame| frame.function.as_deref());
        let any_of = |starts: &str| {
            functions().any(|function| starts.split_whitespace().any(|start| function.starts_with(start)))
        };
        let is_node_class = |class: &str| class.ends_with("Node") && !OTHER_NODES.contains(&class);
        let mut classes = functions().filter_map(|function| Some(function.split_once("::")?.0));
        if any_of(C1_FUNCTIONS) {
            return Some(Compiler::C1);
        }
        // Both compilers install their code through the same function.
        let has_phase = Phase::of_frames(frames).is_some_and(|phase| phase != Phase::Install);
        (has_phase || any_of(C2_FUNCTIONS) || classes.any(is_node_class)).then_some(Compiler::C2)
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Compiler::C1 => "C1",
            Compiler::C2 => "C2",
            Compiler::Other => "other",
        })
    }
}
