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

pub use counted_loops::Counter;
pub use finding::{Finding, LabelledNode, Severity, Skipped, Verdict};

use super::control_flow::ControlFlow;
use super::dominators::Dominators;
use super::placement::{Placements, UsesAt};
use crate::model::{CompilationRef, SavedCheck};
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

fn with_context<T>(subject: CompilationRef, work: impl FnOnce(&Context) -> T) -> T {
    let flow = ControlFlow::new(subject.graph());
    let dominators = Dominators::of(&flow);
    let placements = Placements::new(&flow, &dominators, UsesAt::Latest);
    work(&Context::new(subject, &flow, &dominators, &placements))
}

impl Check {
    fn outcome(&self, context: &Context) -> Outcome {
        if let Some(saved) = context.compilation.saved_checks.iter().find(|saved| saved.check == self.name) {
            return Ok(saved.outcome.clone()?.into_iter().map(Violation::from).collect());
        }
        context.require_graph()?;
        match ((self.run)(context)?, &context.gap) {
            (violations, Some(gap)) if violations.is_empty() => Err(gap.clone()),
            (violations, _) => Ok(violations),
        }
    }
}

/// What each check finds, for a snapshot to keep.
pub fn outcomes(subject: CompilationRef) -> Vec<SavedCheck> {
    with_context(subject, |context| {
        let outcome = |check: &Check| Ok(check.outcome(context)?.into_iter().map(Into::into).collect());
        all().map(|check| SavedCheck { check: check.name.to_owned(), outcome: outcome(check) }).collect()
    })
}

/// Runs every check. The error message, if the VM crashed, plays no part.
pub fn verify(subject: CompilationRef) -> Verdict {
    let mut verdict = Verdict::default();
    with_context(subject, |context| {
        for check in all() {
            match check.outcome(context) {
                Err(reason) => verdict.skipped.push(Skipped { check: check.name, reason }),
                Ok(violations) if violations.is_empty() => verdict.passed.push(check.name),
                Ok(violations) => {
                    verdict.findings.extend(violations.into_iter().map(|it| context.to_finding(check, it)))
                }
            }
        }
    });
    verdict.findings = fold::fold(subject.graph(), verdict.findings);
    verdict
}
