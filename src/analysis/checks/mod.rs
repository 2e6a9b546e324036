//! C2's invariants, checked on the model. One check a function; each subject's file lists its own.

mod compiler_state;
mod context;
mod finding;
mod fold;
mod likely_cause;
mod pattern;

mod contradictions;
mod control;
mod counted_loops;
mod dominance;
mod edges;
mod failure;
mod jvm_states;
mod loop_guards;
mod loop_tree;
mod matching;
mod memory;
mod operands;
mod projections;
mod schedule;
mod shapes;
mod strip_mining;
mod tables;
#[cfg(test)]
mod tests;
mod types;

pub use counted_loops::Counter;
pub use finding::{Finding, LabelledNode, Severity, Skipped, Verdict};

use super::control_flow::ControlFlow;
use super::dominators::Dominators;
use super::placement::{Placements, UsesAt};
use crate::model::{CompilationRef, SavedCheck};
use crate::parallel;
use compiler_state::Holds;
use context::Context;
use finding::Violation;

/// Causes come before their effects, here and in each list: a finding can only be folded under an earlier one.
const SUBJECTS: &[&[Check]] = &[
    edges::CHECKS,
    matching::CHECKS,
    shapes::CHECKS,
    control::CHECKS,
    projections::CHECKS,
    types::CHECKS,
    contradictions::CHECKS,
    operands::CHECKS,
    memory::CHECKS,
    jvm_states::CHECKS,
    dominance::CHECKS,
    loop_tree::CHECKS,
    counted_loops::CHECKS,
    loop_guards::CHECKS,
    strip_mining::CHECKS,
    tables::CHECKS,
    schedule::CHECKS,
    failure::CHECKS,
];

/// These read no type and no constant, and take most of the time.
const STRUCTURAL: &[&[Check]] = &[edges::CHECKS, dominance::CHECKS, tables::CHECKS];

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
        let is_moot = self.holds == Holds::Usually && context.failing_frames().is_empty();
        match (if is_moot { Vec::new() } else { (self.run)(context)? }, &context.gap) {
            (violations, Some(gap)) if violations.is_empty() => Err(gap.clone()),
            (violations, _) => Ok(violations),
        }
    }
}

/// What each check that may read a constant finds, for a snapshot to keep.
pub fn outcomes(subject: CompilationRef) -> Vec<SavedCheck> {
    with_context(subject, |context| {
        let outcome = |check: &Check| Ok(check.outcome(context)?.into_iter().map(Into::into).collect());
        let is_structural = |check: &Check| STRUCTURAL.iter().copied().flatten().any(|it| it.name == check.name);
        let checks: Vec<_> = all().filter(|check| !is_structural(check)).collect();
        parallel::map(&checks, |check| SavedCheck { check: check.name.to_owned(), outcome: outcome(check) })
    })
}

/// Runs every check. The error message, if the VM crashed, plays no part.
pub fn verify(subject: CompilationRef) -> Verdict {
    with_context(subject, |context| {
        let (mut findings, mut skipped) = (Vec::new(), Vec::new());
        for (check, outcome) in parallel::map(&Vec::from_iter(all()), |&check| (check, check.outcome(context))) {
            match outcome {
                Err(reason) => skipped.push(Skipped { check: check.name, reason }),
                Ok(violations) => findings.extend(violations.into_iter().map(|it| context.to_finding(check, it))),
            }
        }
        likely_cause::choose(context, &mut findings);
        let is_usual = |finding: &Finding| all().any(|it| it.name == finding.check && it.holds == Holds::Usually);
        findings.retain(|finding| finding.is_error() || !is_usual(finding));
        let has_failed = |name| findings.iter().any(|it| it.check == name) || skipped.iter().any(|it| it.check == name);
        let passed = all().map(|check| check.name).filter(|&name| !has_failed(name)).collect();
        let mut findings = fold::fold(subject.graph(), findings);
        findings.sort_by_cached_key(|finding| {
            let nodes = finding.with_follow_ons().flat_map(|each| &each.nodes);
            (!finding.is_error(), nodes.map(|&id| context.distance_from_failure(id)).min().unwrap_or(u32::MAX))
        });
        Verdict { findings, passed, skipped }
    })
}
