//! C2's invariants, checked on the model. One check a function; each subject's file lists its own.

mod compiler_state;
mod context;
mod finding;
mod fold;
mod pattern;

mod counted_loops;
mod dominance;
mod edges;
mod loop_tree;
mod shapes;
mod strip_mining;
mod tables;
mod types;

pub use finding::{Finding, LabelledNode, Severity, Skipped, Verdict};

use super::control_flow::ControlFlow;
use super::dominators::Dominators;
use super::placement::{Placements, UsesAt};
use crate::model::CompilationRef;
use compiler_state::Holds;
use context::Context;
use finding::Violation;

/// Causes come before their effects, here and in each list: a finding can only be folded under an earlier one.
const SUBJECTS: &[&[Check]] = &[
    edges::CHECKS,
    shapes::CHECKS,
    types::CHECKS,
    dominance::CHECKS,
    loop_tree::CHECKS,
    counted_loops::CHECKS,
    strip_mining::CHECKS,
    tables::CHECKS,
];

pub struct Check {
    /// Stable: scripts and searches rely on it.
    pub name: &'static str,
    pub expects: &'static str,
    holds: Holds,
    run: fn(&Context) -> Outcome,
}

/// What a check found, or why it can't be made.
type Outcome = Result<Vec<Violation>, String>;

pub fn all() -> impl Iterator<Item = &'static Check> {
    SUBJECTS.iter().copied().flatten()
}

/// Runs every check. The error message, if the VM crashed, plays no part.
pub fn verify(subject: CompilationRef) -> Verdict {
    let flow = ControlFlow::new(subject.graph());
    let dominators = Dominators::of(&flow);
    let placements = Placements::new(&flow, &dominators, UsesAt::Latest);
    let context = Context::new(subject, &flow, &dominators, &placements);
    let mut verdict = Verdict::default();
    for check in all() {
        match (context.require_graph().and_then(|()| (check.run)(&context)), &context.gap) {
            (Err(reason), _) => verdict.skipped.push(Skipped { check: check.name, reason }),
            (Ok(violations), _) if !violations.is_empty() => {
                verdict.findings.extend(violations.into_iter().map(|violation| context.to_finding(check, violation)));
            }
            (Ok(_), Some(gap)) => verdict.skipped.push(Skipped { check: check.name, reason: gap.clone() }),
            (Ok(_), None) => verdict.passed.push(check.name),
        }
    }
    verdict.findings = fold::fold(subject.graph(), verdict.findings);
    verdict
}
