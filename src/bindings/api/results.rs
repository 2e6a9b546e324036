//! What `verify`, `explain` and `diff` find.

use std::collections::BTreeMap;

use pyo3::prelude::*;

use super::node::Node;
use super::shared::SharedCompilation;
use super::structure::Loop;
use super::{repr, text};
use crate::analysis::checks::{self, Severity};
use crate::analysis::diff::{self, NodeChange};
use crate::analysis::explain::explain;
use crate::analysis::recording::BreakingStep;
use crate::error::Result;
use crate::model::{CompilerThread, Evidence, ThreadChoice};
use crate::render::{self, Page, findings, json};

fn page(write: impl FnOnce(&mut Page)) -> String {
    let mut page = Page::default();
    write(&mut page);
    page.take().trim_end().to_owned()
}

#[pyclass(frozen, module = "c2scope")]
pub struct Verdict {
    shared: SharedCompilation,
    verdict: checks::Verdict,
}

impl Verdict {
    pub fn new(shared: &SharedCompilation) -> Self {
        Verdict { verdict: checks::verify(shared.subject()), shared: shared.clone() }
    }
}

#[pymethods]
impl Verdict {
    #[getter]
    fn errors(&self) -> Vec<Finding> {
        self.verdict.errors().map(|finding| Finding::new(&self.shared, finding)).collect()
    }

    #[getter]
    fn notes(&self) -> Vec<Finding> {
        self.verdict.notes().map(|finding| Finding::new(&self.shared, finding)).collect()
    }

    #[getter]
    fn passed(&self) -> Vec<&'static str> {
        self.verdict.passed.clone()
    }

    #[getter]
    fn skipped(&self) -> BTreeMap<&str, &str> {
        self.verdict.skipped.iter().map(|each| (each.check, each.reason.as_str())).collect()
    }

    fn __str__(&self) -> String {
        page(|page| findings::verdict(page, self.shared.graph(), &self.verdict, false))
    }

    fn __repr__(&self) -> String {
        repr("Verdict", findings::tally(&self.verdict))
    }
}

#[pyclass(frozen, get_all, module = "c2scope")]
#[derive(Clone)]
pub struct Finding {
    check: &'static str,
    message: String,
    expected: &'static str,
    likely_cause: bool,
    in_flux: Option<String>,
    nodes: Vec<Node>,
    follow_ons: Vec<Finding>,
}

impl Finding {
    fn new(shared: &SharedCompilation, finding: &checks::Finding) -> Self {
        Finding {
            check: finding.check,
            message: finding.message.clone(),
            expected: finding.expected,
            likely_cause: finding.is_likely_cause,
            in_flux: match &finding.severity {
                Severity::Error => None,
                Severity::InFlux(reason) => Some(reason.clone()),
            },
            nodes: Node::list(shared, finding.nodes.iter().copied()),
            follow_ons: finding.follow_ons.iter().map(|each| Finding::new(shared, each)).collect(),
        }
    }
}

#[pymethods]
impl Finding {
    fn __str__(&self) -> String {
        text(format_args!("{}: {}", self.check, self.message))
    }

    fn __repr__(&self) -> String {
        repr("Finding", self.__str__())
    }
}

#[pyclass(frozen, module = "c2scope")]
pub struct Explanation {
    screen: String,
    json: String,
    nodes: Vec<Node>,
}

impl Explanation {
    /// `compilations` lie beside the threads.
    pub fn new(
        evidence: &Evidence,
        compilations: &[Option<SharedCompilation>],
        broken: Option<BreakingStep>,
        choice: ThreadChoice,
    ) -> Result<Self> {
        let mut explanation = explain(evidence, choice)?;
        explanation.breaking_step = broken;
        let is_explained = |thread: &CompilerThread| explanation.thread.is_some_and(|own| std::ptr::eq(own, thread));
        let shared = evidence.threads.iter().position(is_explained).and_then(|at| compilations[at].as_ref());
        let nodes = explanation.suspects.iter().filter_map(|suspect| suspect.subject.node());
        Ok(Explanation {
            nodes: shared.map(|shared| Node::list(shared, nodes)).unwrap_or_default(),
            screen: page(|page| render::explanation::screen(page, &explanation)),
            json: json::to_line(&json::ExplanationView::new(&explanation)),
        })
    }
}

#[pymethods]
impl Explanation {
    #[getter]
    fn nodes(&self) -> Vec<Node> {
        self.nodes.clone()
    }

    #[getter]
    fn data<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("json")?.call_method1("loads", (&self.json,))
    }

    fn __str__(&self) -> &str {
        &self.screen
    }
}

#[pyclass(frozen, module = "c2scope")]
pub struct Diff {
    before: SharedCompilation,
    after: SharedCompilation,
    diff: diff::Diff,
}

impl Diff {
    pub fn new(before: &SharedCompilation, after: &SharedCompilation) -> Result<Self> {
        Ok(Diff {
            diff: render::diff::compare(before.subject(), after.subject())?,
            before: before.clone(),
            after: after.clone(),
        })
    }

    fn pair(&self, change: &NodeChange) -> (Node, Node) {
        (Node::new(&self.before, change.before), Node::new(&self.after, change.after))
    }
}

#[pymethods]
impl Diff {
    #[getter]
    fn matched_by(&self) -> Option<String> {
        serde_json::json!(self.diff.pairing.basis).as_str().map(str::to_owned)
    }

    #[getter]
    fn added(&self) -> Vec<Node> {
        Node::list(&self.after, self.diff.added.iter().copied())
    }

    #[getter]
    fn removed(&self) -> Vec<Node> {
        Node::list(&self.before, self.diff.removed.iter().copied())
    }

    #[getter]
    fn rewired(&self) -> Vec<(Node, Node)> {
        self.diff.changed.iter().filter(|change| change.is_rewired()).map(|change| self.pair(change)).collect()
    }

    #[getter]
    fn changed(&self) -> Vec<(Node, Node)> {
        self.diff.changed.iter().map(|change| self.pair(change)).collect()
    }

    #[getter]
    fn loops(&self) -> Result<Vec<(Option<Loop>, Option<Loop>)>> {
        let changes = self.diff.loops.as_ref().map_err(|why| why.blocks("one side's loop tree"))?;
        let (before, after) = (self.before.stored(), self.after.stored());
        let pairs = changes
            .iter()
            .map(|each| (each.before.map(|id| Loop::new(&before, id)), each.after.map(|id| Loop::new(&after, id))));
        Ok(pairs.collect())
    }

    fn __bool__(&self) -> bool {
        !self.diff.is_empty()
    }

    fn __str__(&self) -> String {
        page(|page| render::diff::diff(page, self.before.subject(), self.after.subject(), &self.diff))
    }
}
