//! The steps of a recording.

use std::sync::Arc;

use pyo3::prelude::*;

use super::compilation::Compilation;
use super::memory::Memory;
use super::repr;
use super::shared::SharedCompilation;
use crate::analysis::recording::{StepSummary, summarise};
use crate::error::Result;
use crate::render::json::StepSummaryView;
use crate::session::Recording;

#[pyclass(frozen, module = "c2scope")]
pub struct Step {
    #[pyo3(get)]
    number: u32,
    #[pyo3(get)]
    name: String,
    #[pyo3(get)]
    is_phase: bool,
    #[pyo3(get)]
    continued: bool,
    #[pyo3(get)]
    end: &'static str,
    #[pyo3(get)]
    loop_head: Option<u32>,
    #[pyo3(get)]
    round: Option<u32>,
    #[pyo3(get)]
    live_nodes: usize,
    #[pyo3(get)]
    added: usize,
    #[pyo3(get)]
    removed: usize,
    #[pyo3(get)]
    rewired: usize,
    /// The check and the message.
    #[pyo3(get)]
    new_findings: Vec<(&'static str, String)>,
    /// The transformation, the loop's head, the function and the reason.
    #[pyo3(get)]
    refusals: Vec<(String, u32, String, Option<String>)>,
    text: String,
    recording: Recording,
    memory: Arc<Memory>,
}

impl Step {
    pub fn all(recording: &Recording, memory: &Arc<Memory>) -> Result<Vec<Step>> {
        let step = |summary: &StepSummary| {
            let StepSummaryView { step, live_nodes, added, removed, rewired, new_findings } =
                StepSummaryView::from(summary);
            Step {
                number: step.number,
                name: step.name,
                is_phase: step.is_phase,
                continued: step.continued,
                end: step.end,
                loop_head: step.loop_head,
                round: step.round,
                live_nodes,
                added,
                removed,
                rewired,
                new_findings: new_findings.into_iter().map(|it| (it.check, it.message)).collect(),
                refusals: step
                    .refusals
                    .into_iter()
                    .map(|it| (it.transformation, it.loop_head, it.function, it.reason))
                    .collect(),
                text: summary.step.to_string(),
                recording: recording.clone(),
                memory: memory.clone(),
            }
        };
        Ok(summarise(recording.walk())?.iter().map(step).collect())
    }
}

#[pymethods]
impl Step {
    /// Read anew at each call, so that a script holds only the graphs that it keeps.
    fn compilation(&self, py: Python) -> Result<Compilation> {
        let evidence = py.detach(|| self.recording.at_step(self.number)?.evidence())?;
        Ok(Compilation(SharedCompilation::new(&evidence, &self.memory, 0, None)))
    }

    fn __str__(&self) -> &str {
        &self.text
    }

    fn __repr__(&self) -> String {
        repr("Step", &self.text)
    }
}
