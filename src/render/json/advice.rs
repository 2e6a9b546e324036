//! What `explain` tells the user to do.

use schemars::JsonSchema;
use serde::Serialize;

use super::KnownBugsView;
use crate::analysis::explain::{ExcludedFrom, Explanation, OwnSetting, Symptom};
use crate::model::CoreDump;
use crate::render::advice::{NextStep, core_text, next_steps, quoted_words, replay_command};
use crate::render::symptoms;

#[derive(Serialize, JsonSchema)]
pub struct AdviceView {
    /// Null unless C2 has crashed, or may have.
    pub known_bugs: Option<KnownBugsView>,
    /// What thread dumps, memory reports and compile logs show, the gravest first.
    pub symptoms: Vec<SymptomView>,
    /// In the screen's order.
    pub next_steps: Vec<NextStepView>,
    pub exclude: Option<ExcludeView>,
    /// A flag that turns off only the optimisation that failed, and needs no unlocking.
    pub narrower_flag: Option<String>,
    pub replay: Option<ReplayView>,
    /// What a report says about a core.
    pub core: Option<CoreView>,
    /// The hs_err file, where a text has only the console's part of it.
    pub report_file: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SymptomView {
    /// activity, memory, compilation-memory or bailout
    pub kind: &'static str,
    /// One word, such as stuck or node-limit. The manual lists them.
    pub verdict: &'static str,
    /// `a.B::c`, where the text has it.
    pub method: Option<String>,
    pub text: String,
}

impl From<Symptom<'_>> for SymptomView {
    fn from(symptom: Symptom) -> Self {
        let (kind, verdict) = symptoms::names(symptom);
        SymptomView {
            kind,
            verdict,
            method: symptom.method().map(ToString::to_string),
            text: symptoms::verdict(symptom),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct NextStepView {
    pub text: String,
    /// Flags or a command, for a POSIX shell.
    pub paste: Option<String>,
}

impl From<NextStep> for NextStepView {
    fn from(NextStep { text, paste }: NextStep) -> Self {
        NextStepView { text, paste }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ExcludeView {
    /// The first of `flags`, which keeps the method itself from being compiled.
    pub flag: String,
    /// One argument each for the JVM.
    pub flags: Vec<String>,
    /// The same, for a POSIX shell.
    pub quoted: String,
    /// False if they keep C1 from the method too.
    pub is_c2_only: bool,
    /// Whether it has a wildcard, and so may match more methods.
    pub is_wider: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct ReplayView {
    /// For a POSIX shell, with the class path in `$CLASSPATH`.
    pub command: String,
    pub flags: Vec<String>,
    pub file: Option<String>,
    pub needs_debug_build: Option<bool>,
    pub stress_seed: Option<String>,
    /// The JVM may have had flags that the target doesn't show.
    pub may_lack_flags: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct CoreView {
    /// Null if it was handed to a program, which may or may not have kept it.
    pub written: Option<bool>,
    pub location: Option<String>,
    pub advice: String,
}

impl AdviceView {
    pub fn new(explained: &Explanation) -> Self {
        let (advice, crash) = (&explained.advice, explained.crash);
        let narrower_flag = match advice.own_setting {
            Some(OwnSetting::Printer(flag)) => Some(format!("-XX:-{flag}")),
            _ => advice.switches.iter().find(|switch| !switch.is_diagnostic).map(|switch| switch.flag()),
        };
        AdviceView {
            known_bugs: explained.known_bugs.as_ref().map(Into::into),
            symptoms: explained.symptoms.iter().map(|each| each.symptom.into()).collect(),
            next_steps: next_steps(explained).into_iter().map(Into::into).collect(),
            exclude: advice
                .exclusion
                .iter()
                .chain(explained.symptoms.iter().flat_map(|each| &each.exclusion))
                .next()
                .map(|exclusion| ExcludeView {
                    flag: exclusion.flags[0].clone(),
                    flags: exclusion.flags.clone(),
                    quoted: quoted_words(&exclusion.flags),
                    is_c2_only: exclusion.from == ExcludedFrom::C2,
                    is_wider: exclusion.is_wider,
                }),
            narrower_flag,
            replay: advice.replay.as_ref().map(|replay| ReplayView {
                command: replay_command(replay),
                flags: replay.flags.clone(),
                file: replay.file.clone(),
                needs_debug_build: replay.needs_debug_build,
                stress_seed: replay.stress_seed.clone(),
                may_lack_flags: replay.may_lack_flags,
            }),
            core: crash
                .and_then(|crash| crash.core.as_ref())
                .map(|core| CoreView::new(core, explained.evidence.jvm.pid)),
            report_file: crash.and_then(|crash| crash.report_file.as_ref()?.text.clone()),
        }
    }
}

impl CoreView {
    fn new(core: &CoreDump, pid: Option<u32>) -> Self {
        let (written, location) = match core {
            CoreDump::Written { at, .. } => (Some(true), at.text.clone()),
            CoreDump::Piped { .. } => (None, None),
            _ => (Some(false), None),
        };
        CoreView { written, location, advice: core_text(core, pid) }
    }
}
