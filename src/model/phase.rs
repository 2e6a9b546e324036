//! C2's phases, and the functions on a stack that tell them apart.

use super::Frame;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Setup,
    Parse,
    RemoveUseless,
    Igvn,
    IncrementalInline,
    Renumber,
    EscapeAnalysis,
    VectorBoxes,
    LoopOpts,
    LoopVerify,
    Ccp,
    MacroElimination,
    MacroExpansion,
    BarrierExpansion,
    FinalReshape,
    Optimize,
    Matching,
    Scheduling,
    RegisterAllocation,
    BlockLayout,
    Peephole,
    Output,
    CodeGen,
    Install,
}

/// A phase, its name on a command line, its description, and how the functions that run it begin.
type Row = (Phase, &'static str, &'static str, &'static [&'static str]);

const PHASES: &[Row] = &[
    (Phase::Setup, "setup", "set-up", &["Compile::Init"]),
    (
        Phase::Parse,
        "parse",
        "parsing",
        &[
            "Parse::",
            "ParseGenerator::",
            "LibraryIntrinsic::",
            "ciTypeFlow::",
            "Compile::build_start_state",
            "Compile::return_values",
            "Compile::rethrow_exceptions",
            "GraphKit::gen_stub",
        ],
    ),
    (Phase::RemoveUseless, "remove-useless", "removal of useless nodes", &["PhaseRemoveUseless::"]),
    (Phase::Igvn, "igvn", "IGVN", &["PhaseIterGVN::optimize"]),
    (
        Phase::IncrementalInline,
        "incremental-inline",
        "incremental inlining",
        &["Compile::inline_incrementally", "Compile::inline_boxing_calls", "Compile::inline_string_calls"],
    ),
    (Phase::Renumber, "renumber", "renumbering", &["PhaseRenumberLive::"]),
    (Phase::EscapeAnalysis, "escape-analysis", "escape analysis", &["ConnectionGraph::"]),
    (Phase::VectorBoxes, "vector-boxes", "vector box elimination", &["PhaseVector::"]),
    (Phase::LoopOpts, "loop-opts", "loop optimisation", &["PhaseIdealLoop::", "IdealLoopTree::", "SuperWord::"]),
    (Phase::LoopVerify, "loop-verify", "loop verification", &["PhaseIdealLoop::verify"]),
    (Phase::Ccp, "ccp", "conditional constant propagation", &["PhaseCCP::"]),
    (Phase::MacroElimination, "macro-elimination", "macro elimination", &["PhaseMacroExpand::eliminate_macro_nodes"]),
    (Phase::MacroExpansion, "macro-expansion", "macro expansion", &["PhaseMacroExpand::"]),
    (Phase::BarrierExpansion, "barrier-expansion", "barrier expansion", &["ShenandoahBarrierC2Support::expand"]),
    (Phase::FinalReshape, "final-reshape", "final graph reshaping", &["Compile::final_graph_reshaping"]),
    (Phase::Optimize, "optimize", "optimisation", &["Compile::Optimize"]),
    (Phase::Matching, "matching", "matching", &["Matcher::match", "Matcher::xform", "Matcher::find_shared"]),
    (
        Phase::Scheduling,
        "scheduling",
        "global code motion",
        &["PhaseCFG::PhaseCFG", "PhaseCFG::do_global_code_motion", "PhaseCFG::global_code_motion"],
    ),
    (Phase::RegisterAllocation, "register-allocation", "register allocation", &["PhaseChaitin::"]),
    (
        Phase::BlockLayout,
        "block-layout",
        "block layout",
        &["PhaseBlockLayout::", "PhaseCFG::remove_empty_blocks", "PhaseCFG::fixup_flow"],
    ),
    (Phase::Peephole, "peephole", "peephole optimisation", &["PhasePeephole::"]),
    (
        Phase::Output,
        "output",
        "code emission",
        &["PhaseOutput::Output", "PhaseOutput::fill_buffer", "Compile::Output", "Compile::fill_buffer"],
    ),
    (Phase::CodeGen, "code-gen", "code generation", &["Compile::Code_Gen"]),
    (Phase::Install, "install", "code installation", &["PhaseOutput::install", "ciEnv::register_method"]),
];

impl Phase {
    pub fn all() -> impl Iterator<Item = Phase> {
        PHASES.iter().map(|row| row.0)
    }

    fn row(self) -> &'static Row {
        &PHASES[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.row().1
    }

    pub fn description(self) -> &'static str {
        self.row().2
    }

    /// The phase that `function` belongs to; the longest matching prefix decides.
    fn of_function(function: &str) -> Option<Phase> {
        let prefixes = PHASES.iter().flat_map(|row| row.3.iter().map(|prefix| (row.0, prefix)));
        prefixes
            .filter(|(_, prefix)| function.starts_with(**prefix))
            .max_by_key(|(_, prefix)| prefix.len())
            .map(|found| found.0)
    }

    /// The phase of a stack, innermost frame first. Phases borrow each other's code, so the outermost one counts,
    /// unless it only drives others.
    pub fn of_frames(frames: &[Frame]) -> Option<Phase> {
        let mut driver = None;
        for phase in frames.iter().rev().filter_map(|frame| Phase::of_function(frame.function.as_deref()?)) {
            match phase {
                Phase::Optimize | Phase::CodeGen => driver = Some(phase),
                _ => return Some(phase),
            }
        }
        driver
    }

    /// Whether the graph consists of Mach nodes, at least in part.
    pub fn is_after_matching_began(self) -> bool {
        self as usize >= Phase::Matching as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn phase_of(functions: &[&str]) -> Option<Phase> {
        let frames: Vec<_> =
            functions.iter().map(|&name| Frame { function: Some(name.into()), ..Frame::default() }).collect();
        Phase::of_frames(&frames)
    }

    #[test]
    fn rows_are_in_the_order_of_the_enum() {
        assert!(Phase::all().enumerate().all(|(position, phase)| phase as usize == position));
    }

    #[test]
    fn a_phase_keeps_the_code_that_it_borrows() {
        let stack = ["PhaseIterGVN::optimize", "PhaseMacroExpand::expand_macro_nodes", "Compile::Optimize"];
        assert_eq!(phase_of(&stack), Some(Phase::MacroExpansion));
        assert_eq!(phase_of(&["Node::hash", "Compile::Optimize"]), Some(Phase::Optimize));
        assert_eq!(phase_of(&["LinearScan::allocate_registers"]), None);
    }
}
