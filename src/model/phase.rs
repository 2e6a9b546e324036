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

struct Row {
    phase: Phase,
    /// On a command line.
    name: &'static str,
    description: &'static str,
    /// The functions through which it is entered. Where a JDK has several, the outermost counts.
    entries: &'static [&'static str],
    /// How the names of the functions begin that run it.
    prefixes: &'static [&'static str],
}

const fn row(phase: Phase, name: &'static str, description: &'static str, entries: &'static [&'static str]) -> Row {
    Row { phase, name, description, entries, prefixes: entries }
}

impl Row {
    const fn run_by(self, prefixes: &'static [&'static str]) -> Row {
        Row { prefixes, ..self }
    }
}

const ROUND: &[&str] = &["PhaseIdealLoop::build_and_optimize"];

const PHASES: &[Row] = &[
    row(Phase::Setup, "setup", "set-up", &["Compile::Init"]),
    row(Phase::Parse, "parse", "parsing", &["ParseGenerator::generate", "LibraryIntrinsic::generate"]).run_by(&[
        "Parse::",
        "ParseGenerator::",
        "LibraryIntrinsic::",
        "ciTypeFlow::",
        "Compile::build_start_state",
        "Compile::return_values",
        "Compile::rethrow_exceptions",
        "GraphKit::gen_stub",
    ]),
    row(
        Phase::RemoveUseless,
        "remove-useless",
        "removal of useless nodes",
        &["PhaseRemoveUseless::PhaseRemoveUseless"],
    ),
    row(Phase::Igvn, "igvn", "IGVN", &["PhaseIterGVN::optimize"]),
    row(Phase::IncrementalInline, "incremental-inline", "incremental inlining", &["Compile::inline_incrementally"])
        .run_by(&["Compile::inline_incrementally", "Compile::inline_boxing_calls", "Compile::inline_string_calls"]),
    row(Phase::Renumber, "renumber", "renumbering", &["PhaseRenumberLive::PhaseRenumberLive"])
        .run_by(&["PhaseRenumberLive::"]),
    row(Phase::EscapeAnalysis, "escape-analysis", "escape analysis", &["ConnectionGraph::do_analysis"])
        .run_by(&["ConnectionGraph::"]),
    row(Phase::VectorBoxes, "vector-boxes", "vector box elimination", &["PhaseVector::optimize_vector_boxes"])
        .run_by(&["PhaseVector::"]),
    row(Phase::LoopOpts, "loop-opts", "loop optimisation", ROUND).run_by(&[
        "PhaseIdealLoop::",
        "IdealLoopTree::",
        "SuperWord::",
    ]),
    row(Phase::LoopVerify, "loop-verify", "loop verification", ROUND).run_by(&["PhaseIdealLoop::verify"]),
    row(Phase::Ccp, "ccp", "conditional constant propagation", &["PhaseCCP::PhaseCCP"]).run_by(&["PhaseCCP::"]),
    row(
        Phase::MacroElimination,
        "macro-elimination",
        "macro elimination",
        &["PhaseMacroExpand::eliminate_macro_nodes"],
    ),
    row(Phase::MacroExpansion, "macro-expansion", "macro expansion", &["PhaseMacroExpand::expand_macro_nodes"])
        .run_by(&["PhaseMacroExpand::"]),
    row(Phase::BarrierExpansion, "barrier-expansion", "barrier expansion", &["ShenandoahBarrierC2Support::expand"]),
    row(Phase::FinalReshape, "final-reshape", "final graph reshaping", &["Compile::final_graph_reshaping"]),
    row(Phase::Optimize, "optimize", "optimisation", &["Compile::Optimize"]),
    row(Phase::Matching, "matching", "matching", &["Matcher::match"]).run_by(&[
        "Matcher::match",
        "Matcher::xform",
        "Matcher::find_shared",
    ]),
    row(Phase::Scheduling, "scheduling", "global code motion", &["PhaseCFG::PhaseCFG"]).run_by(&[
        "PhaseCFG::PhaseCFG",
        "PhaseCFG::do_global_code_motion",
        "PhaseCFG::global_code_motion",
    ]),
    row(Phase::RegisterAllocation, "register-allocation", "register allocation", &["PhaseChaitin::Register_Allocate"])
        .run_by(&["PhaseChaitin::"]),
    row(Phase::BlockLayout, "block-layout", "block layout", &["PhaseCFG::remove_empty_blocks"]).run_by(&[
        "PhaseBlockLayout::",
        "PhaseCFG::remove_empty_blocks",
        "PhaseCFG::fixup_flow",
    ]),
    row(Phase::Peephole, "peephole", "peephole optimisation", &["PhasePeephole::do_transform"])
        .run_by(&["PhasePeephole::"]),
    row(Phase::Output, "output", "code emission", &["PhaseOutput::Output", "Compile::Output"]).run_by(&[
        "PhaseOutput::Output",
        "PhaseOutput::fill_buffer",
        "Compile::Output",
        "Compile::fill_buffer",
    ]),
    row(Phase::CodeGen, "code-gen", "code generation", &["Compile::Code_Gen"]),
    row(Phase::Install, "install", "code installation", &["PhaseOutput::install", "ciEnv::register_method"]),
];

impl Phase {
    pub fn all() -> impl Iterator<Item = Phase> {
        PHASES.iter().map(|row| row.phase)
    }

    fn row(self) -> &'static Row {
        &PHASES[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn description(self) -> &'static str {
        self.row().description
    }

    pub fn entry_functions(self) -> &'static [&'static str] {
        self.row().entries
    }

    /// The phase that `function` belongs to; the longest matching prefix decides.
    fn of_function(function: &str) -> Option<Phase> {
        let prefixes = PHASES.iter().flat_map(|row| row.prefixes.iter().map(|prefix| (row.phase, prefix)));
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
