//! What `verify` found.

use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::checks::{Finding, Severity, Verdict};
use crate::model::Graph;

#[derive(Serialize, JsonSchema)]
pub struct VerdictView {
    /// Errors first.
    pub findings: Vec<FindingView>,
    /// The names of the checks that were made in full and found nothing.
    pub passed: Vec<&'static str>,
    /// The checks that couldn't be made, or only in part.
    pub skipped: Vec<SkippedView>,
}

#[derive(Serialize, JsonSchema)]
pub struct FindingView {
    /// The check's stable name.
    pub check: &'static str,
    pub severity: SeverityView,
    /// An error that would be a note, had C2 not crashed at its very nodes.
    pub likely_cause: bool,
    /// For a note, why C2 may have broken the invariant on purpose.
    pub in_flux: Option<String>,
    pub message: String,
    pub expected: &'static str,
    /// The indices of the nodes concerned, the one at fault first.
    pub nodes: Vec<u32>,
    /// For dominance: early, the LCA and the dominator chain.
    pub exhibits: Vec<ExhibitView>,
    /// The command that shows more, without `c2-` or a target.
    pub command: String,
    pub follow_ons: Vec<FindingView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SeverityView {
    Error,
    Note,
}

#[derive(Serialize, JsonSchema)]
pub struct ExhibitView {
    pub label: String,
    pub node: u32,
}

#[derive(Serialize, JsonSchema)]
pub struct SkippedView {
    pub check: &'static str,
    pub reason: String,
}

impl VerdictView {
    pub fn new(graph: &Graph, verdict: &Verdict) -> Self {
        let skipped = verdict.skipped.iter().map(|each| SkippedView { check: each.check, reason: each.reason.clone() });
        VerdictView {
            findings: verdict.findings.iter().map(|finding| FindingView::new(graph, finding)).collect(),
            passed: verdict.passed.clone(),
            skipped: skipped.collect(),
        }
    }
}

impl FindingView {
    pub fn new(graph: &Graph, finding: &Finding) -> Self {
        let (severity, in_flux) = match &finding.severity {
            Severity::Error => (SeverityView::Error, None),
            Severity::InFlux(reason) => (SeverityView::Note, Some(reason.clone())),
        };
        let exhibits = finding.exhibits.iter();
        FindingView {
            check: finding.check,
            severity,
            likely_cause: finding.is_likely_cause,
            in_flux,
            message: finding.message.clone(),
            expected: finding.expected,
            nodes: finding.nodes.iter().map(|&id| graph.node(id).idx).collect(),
            exhibits: exhibits
                .map(|each| ExhibitView { label: each.label.clone(), node: graph.node(each.node).idx })
                .collect(),
            command: finding.command.clone(),
            follow_ons: finding.follow_ons.iter().map(|each| FindingView::new(graph, each)).collect(),
        }
    }
}
