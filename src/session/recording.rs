//! A snapshot with every step of one compilation, and the step that questions are about.

use std::sync::Arc;

use once_cell::sync::OnceCell;

use super::{Focus, Reference, Session};
use crate::analysis::recording::{self, BreakingStep, Event, RecordedStep, Traced};
use crate::error::{Error, Result};
use crate::model::{Evidence, Graph};
use crate::render::diff::between_steps;
use crate::snapshot::Snapshot;

#[derive(Clone)]
pub struct Recording {
    snapshot: Arc<Snapshot>,
    /// The step that the user has asked for, counted from 1.
    pub given_step: Option<u32>,
    evidence: OnceCell<Arc<Evidence>>,
}

impl Recording {
    pub fn step_count(&self) -> u32 {
        self.snapshot.step_count() as u32
    }

    /// The one asked for, or else the last.
    pub fn current_step(&self) -> u32 {
        self.given_step.unwrap_or(self.step_count())
    }

    fn position(&self, step: u32) -> Result<usize> {
        match (1..=self.step_count()).contains(&step) {
            true => Ok(step as usize - 1),
            false => {
                Err(Error::not_found(format!("there is no step {step}; the recording has 1 to {}", self.step_count())))
            }
        }
    }

    pub fn at_step(&self, step: u32) -> Result<Recording> {
        self.position(step)?;
        Ok(Recording { snapshot: self.snapshot.clone(), given_step: Some(step), evidence: OnceCell::new() })
    }

    pub fn evidence(&self) -> Result<Arc<Evidence>> {
        let load = || self.steps_from(self.current_step())?.next().expect("it has that step").map(Arc::new);
        self.evidence.get_or_try_init(load).cloned()
    }

    pub fn focus(&self) -> Result<Focus> {
        Ok(Focus { evidence: self.evidence()?, position: 0 })
    }

    /// Each is sure to have one thread, with a compilation that knows its step.
    pub fn steps_from(&self, first: u32) -> Result<impl Iterator<Item = Result<Evidence>>> {
        let checked = |(evidence, number): (Result<Evidence>, u32)| {
            let evidence = evidence?;
            let damaged = || Error::target(format!("the recording is damaged: step {number} is not its own"));
            is_step(&evidence, number).then_some(evidence).ok_or_else(damaged)
        };
        Ok(self.snapshot.steps_from(self.position(first)?).zip(first..).map(checked))
    }

    pub fn steps(&self) -> impl Iterator<Item = Result<Evidence>> {
        self.steps_from(1).expect("a file without a step is refused")
    }

    /// With each step compared to the one before, as `diff` does it.
    pub fn walk(&self) -> impl Iterator<Item = Result<RecordedStep>> {
        recording::walk(self.steps(), between_steps)
    }

    /// The step that brought the error of the current one, or else the last error before it.
    pub fn breaking_step(&self) -> Result<Option<BreakingStep>> {
        let summaries = recording::summarise(self.walk().take(self.current_step() as usize))?;
        let load = |traced: Traced| {
            let recorded = self.walk().nth(traced.number as usize - 1).expect("it has that step")?;
            Ok(BreakingStep::new(recorded, traced))
        };
        recording::trace(&summaries).map(load).transpose()
    }

    /// Of the node that the reference means at the current step, or else the last that it meant before.
    pub fn history(&self, reference: Reference) -> Result<Vec<Event>> {
        let find = |graph: &Graph| reference.node(graph).ok().map(|node| node.id);
        let identity = recording::identity_of(self.walk().take(self.current_step() as usize), find)?;
        let missing = || Error::not_found(format!("no step up to {} has a node {reference}", self.current_step()));
        recording::history(self.walk(), identity.ok_or_else(missing)?)
    }
}

fn is_step(evidence: &Evidence, number: u32) -> bool {
    let [thread] = &evidence.threads[..] else { return false };
    thread.compilation.as_ref().and_then(|it| it.step.as_ref()).is_some_and(|step| step.number == number)
}

impl Session {
    pub(super) fn from_snapshot(snapshot: Snapshot) -> Result<Session> {
        match (snapshot.step_count() == 1).then(|| snapshot.step(0)).transpose()? {
            Some(only) if !is_step(&only, 1) => Ok(Session::Stored(Arc::new(only))),
            only => {
                let evidence = only.map(Arc::new).map_or_else(OnceCell::new, OnceCell::with_value);
                Ok(Session::Recording(Recording { snapshot: Arc::new(snapshot), given_step: None, evidence }))
            }
        }
    }

    pub fn at_step(self, step: Option<u32>) -> Result<Session> {
        match step {
            Some(step) => self.require_recording()?.at_step(step).map(Session::Recording),
            None => Ok(self),
        }
    }

    pub fn recording(&self) -> Option<&Recording> {
        if let Session::Recording(recording) = self { Some(recording) } else { None }
    }

    pub fn require_recording(&self) -> Result<&Recording> {
        self.recording().ok_or_else(|| {
            Error::usage("this needs a recording, and the target shows only one moment")
                .hint("`c2scope record -o run.c2s -- java …` makes one.")
        })
    }
}
