//! What `workaround` has found.

use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::workaround::{Change, Findings, Trial, TrialResult};
use crate::render::workaround::{description, failure};

#[derive(Serialize, JsonSchema)]
pub struct WorkaroundView {
    /// Of the command as it was given.
    pub runs: u32,
    pub failures: u32,
    /// With -Xbatch it failed every time, so the trials were run with that.
    pub is_batch: bool,
    /// How it fails.
    pub failure: Option<String>,
    /// The cheapest first.
    pub trials: Vec<TrialView>,
    /// The time ran out, or the user interrupted, before all was tried.
    pub is_cut_short: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct TrialView {
    pub description: String,
    /// works, fails, undecided, refused or not-replayed
    pub result: &'static str,
    /// Added after the command's own, one argument each.
    pub flags: Vec<String>,
    /// The command's own flag that was left out.
    pub dropped: Option<String>,
    /// The program that was run in place of the command's.
    pub java: Option<String>,
    /// The runs without the failure.
    pub passes: u32,
    /// The longest time after which one of those was stopped; null if all ended by themselves.
    pub stopped_after_seconds: Option<f64>,
}

impl WorkaroundView {
    pub fn new(found: &Findings) -> Self {
        WorkaroundView {
            runs: found.baseline.runs,
            failures: found.baseline.failures,
            is_batch: found.batch.is_some(),
            failure: found.example.as_ref().map(failure),
            trials: found.trials.iter().map(TrialView::from).collect(),
            is_cut_short: found.is_cut_short,
        }
    }
}

impl From<&Trial> for TrialView {
    fn from(trial: &Trial) -> Self {
        TrialView {
            description: description(&trial.change),
            result: match trial.result {
                TrialResult::Works => "works",
                TrialResult::Fails => "fails",
                TrialResult::Undecided => "undecided",
                TrialResult::Refused => "refused",
                TrialResult::NotReplayed => "not-replayed",
            },
            flags: trial.change.flags(),
            dropped: if let Change::Drop(flag) = &trial.change { Some(flag.clone()) } else { None },
            java: if let Change::OtherJava(java) = &trial.change { Some(java.display().to_string()) } else { None },
            passes: trial.passes,
            stopped_after_seconds: trial.cut_off.map(|time| time.as_secs_f64()),
        }
    }
}
