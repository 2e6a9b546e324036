//! Which compilation the file holds. It follows the newest while that runs, and ends up with the one that matters most.

use super::steps::StepRecorder;
use crate::error::Result;
use crate::model::{StepEnd, ThreadId};

pub trait RecordingFile: Send {
    fn replace(&mut self, bytes: &[u8]) -> Result<()>;

    fn append(&mut self, bytes: &[u8]) -> Result<()>;
}

/// What the file holds, in words.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Contents {
    pub method: String,
    pub steps: u32,
    pub bytes: usize,
    /// `crashed`, `hung` or `bailed out`.
    pub failure: Option<String>,
    /// It holds only the failure, from the run that found the method.
    pub is_last_step_only: bool,
}

pub struct Keeper {
    file: Box<dyn RecordingFile>,
    /// The running compilation that the file follows, and how many of its bytes it has.
    followed: Option<(ThreadId, usize)>,
    /// The best of those that have ended, with its rank.
    best: Option<(u8, Vec<u8>, Contents)>,
    pub contents: Option<Contents>,
}

fn contents(steps: &StepRecorder, is_last_step_only: bool) -> Contents {
    let failure = steps.failure.map(|end| end.name().to_owned());
    Contents { method: steps.method.clone(), steps: steps.steps, bytes: steps.bytes.len(), failure, is_last_step_only }
}

impl Keeper {
    pub fn new(file: Box<dyn RecordingFile>) -> Self {
        Keeper { file, followed: None, best: None, contents: None }
    }

    /// Of two compilations that run at once, the first has the file until it ends.
    pub fn follow(&mut self, steps: &StepRecorder) -> Result<()> {
        match self.followed {
            Some((thread, _)) if thread != steps.thread => return Ok(()),
            _ if steps.bytes.is_empty() => {
                self.followed = None;
                return Ok(());
            }
            Some((_, written)) if written == steps.bytes.len() => return Ok(()),
            Some((_, written)) => self.file.append(&steps.bytes[written..])?,
            None => self.file.replace(&steps.bytes)?,
        }
        (self.followed, self.contents) = (Some((steps.thread, steps.bytes.len())), Some(contents(steps, false)));
        Ok(())
    }

    /// A compilation has ended or failed. Returns whether it is the one that the file now holds.
    pub fn offer(&mut self, steps: &StepRecorder, is_last_step_only: bool) -> Result<bool> {
        let rank = match steps.failure {
            Some(StepEnd::Crashed) => 3,
            Some(StepEnd::Hung) => 2,
            Some(_) => 1,
            None => 0,
        };
        let is_best = !steps.bytes.is_empty() && self.best.as_ref().is_none_or(|best| rank >= best.0);
        if is_best {
            self.best = Some((rank, steps.bytes.clone(), contents(steps, is_last_step_only)));
        }
        self.restore_best().map(|()| is_best)
    }

    pub fn restore_best(&mut self) -> Result<()> {
        self.followed = None;
        let Some((_, bytes, contents)) = &self.best else { return Ok(()) };
        self.contents = Some(contents.clone());
        self.file.replace(bytes)
    }
}
