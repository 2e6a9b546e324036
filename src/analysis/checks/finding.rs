//! What the checks report.

use crate::model::{NodeId, NodeRef, SavedViolation};

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// Errors first, and after a crash the nearest to it first. Follow-on findings are folded under their cause.
    pub findings: Vec<Finding>,
    pub passed: Vec<&'static str>,
    /// Checks that couldn't be made, or only in part. They haven't passed.
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug)]
pub struct Skipped {
    pub check: &'static str,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    /// C2 may have broken the invariant on purpose, for this reason.
    InFlux(String),
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// The check's stable name.
    pub check: &'static str,
    pub severity: Severity,
    /// It would be a note, but C2 has crashed at its very nodes. That makes it an error.
    pub is_likely_cause: bool,
    /// What was found: `591 CastII is pinned at …`.
    pub message: String,
    pub expected: &'static str,
    /// The node at fault first.
    pub nodes: Vec<NodeId>,

    /// Nodes whose lines show the fault: early, the LCA, the dominator chain.
    pub exhibits: Vec<LabelledNode>,
    /// The command that shows more, without `c2-` or a target: `idom 626 647`.
    pub command: String,
    /// These have no follow-ons of their own.
    pub follow_ons: Vec<Finding>,
}

#[derive(Clone, Debug)]
pub struct LabelledNode {
    /// `early`, `idom[2]`
    pub label: String,
    pub node: NodeId,
}

impl Verdict {
    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_error())
    }

    pub fn notes(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !finding.is_error())
    }
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// This finding, then those folded under it.
    pub fn with_follow_ons(&self) -> impl Iterator<Item = &Finding> {
        std::iter::once(self).chain(&self.follow_ons)
    }
}

/// What a check's function returns: a finding that has yet to be judged broken or in flux.
#[derive(Default)]
pub(super) struct Violation {
    pub message: String,
    pub nodes: Vec<NodeId>,

    pub exhibits: Vec<LabelledNode>,
    pub command: String,
    /// Why C2 may leave this one behind even between transformations.
    pub transient_reason: Option<String>,
}

impl Violation {
    pub fn at(node: NodeRef, message: String) -> Self {
        Violation { message, nodes: vec![node.id], command: format!("node {} --depth=1", node.idx), ..Self::default() }
    }

    pub fn involving<'g>(mut self, others: impl IntoIterator<Item = NodeRef<'g>>) -> Self {
        for other in others {
            if !self.nodes.contains(&other.id) {
                self.nodes.push(other.id);
            }
        }
        self
    }

    pub fn shown_by(self, command: String) -> Self {
        Violation { command, ..self }
    }

    pub fn unless(self, transient_reason: Option<String>) -> Self {
        Violation { transient_reason: self.transient_reason.or(transient_reason), ..self }
    }
}

impl From<SavedViolation> for Violation {
    fn from(SavedViolation { message, nodes, exhibits, command, transient_reason }: SavedViolation) -> Self {
        let exhibits = exhibits.into_iter().map(|(label, node)| LabelledNode { label, node }).collect();
        Violation { message, nodes, exhibits, command, transient_reason }
    }
}

impl From<Violation> for SavedViolation {
    fn from(Violation { message, nodes, exhibits, command, transient_reason }: Violation) -> Self {
        let exhibits = exhibits.into_iter().map(|each| (each.label, each.node)).collect();
        SavedViolation { message, nodes, exhibits, command, transient_reason }
    }
}
