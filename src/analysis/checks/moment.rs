//! Tells from the stack whether C2 is between two transformations or in the middle of one.

use crate::model::{Compilation, CompilerThread, Evidence, Origin};

/// When C2 means an invariant to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    /// But for the few instructions that it takes to change one edge.
    BetweenEdits,
    BetweenTransformations,
}

/// Functions that call one transformation after another, and leave the graph whole in between.
const DRIVERS: &[&str] = &[
    "Compile::Compile",
    "Compile::Optimize",
    "Compile::optimize_loops",
    "PhaseIdealLoop::optimize",
    "PhaseIdealLoop::verify",
    "PhaseIdealLoop::PhaseIdealLoop",
    "PhaseIdealLoop::build_and_optimize",
    "IdealLoopTree::iteration_split",
    "IdealLoopTree::iteration_split_impl",
];

/// How the names of functions begin that leave the edges alone, as does all that they call.
const READERS: &[&str] = &["PhaseIdealLoop::build_loop_late", "IdealLoopTree::dump", "IdealLoopTree::compute_"];

pub struct Moment {
    /// Why the graph may be half changed.
    transforming: Option<String>,
}

impl Moment {
    pub fn of(evidence: &Evidence, thread: &CompilerThread, _: &Compilation) -> Self {
        let functions = thread.frames.iter().rev().filter_map(|frame| frame.function.as_deref());
        let mut inside = functions.skip_while(|function| !DRIVERS.contains(function)).peekable();
        let transforming = if inside.peek().is_none() {
            (evidence.origin != Origin::Report).then(|| "the stack doesn't show what C2 is doing".to_owned())
        } else {
            let callee = inside.find(|function| !DRIVERS.contains(function));
            let writer = callee.filter(|function| !READERS.iter().any(|reader| function.starts_with(reader)));
            writer.map(|function| format!("{function} is at work"))
        };
        Moment { transforming }
    }

    /// Why an invariant need not hold just now.
    pub fn excuse(&self, _: Holds) -> Option<String> {
        self.transforming.clone()
    }
}
