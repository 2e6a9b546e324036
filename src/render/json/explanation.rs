//! What `explain` says, of one crash and of many.

use schemars::JsonSchema;
use serde::Serialize;

use super::{CrashView, ErrorView, JvmView, PositionView, SubjectView, ThreadView, VerdictView};
use crate::analysis::explain::{Explanation, Group, Member};
use crate::error::Error;
use crate::model::{CoreDump, Provenance};
use crate::render::advice::{core_text, quoted, replay_command};
use crate::render::explanation::summary;

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum ExplainView {
    One(Box<ExplanationView>),
    /// For several files, a folder, or a text with several crashes.
    Many(SurveyView),
}

#[derive(Serialize, JsonSchema)]
pub struct ExplanationView {
    pub jvm: JvmView,
    /// Null if the JVM hasn't crashed.
    pub crash: Option<CrashView>,
    /// c2, c2-out-of-memory, c1, other-compiler, some-compiler, between-compilations, collector, native-code, compiled-java,
    /// interpreter, generated-code, runtime, out-of-memory, sent-by-kill or unknown
    pub blame: Option<&'static str>,
    pub summary: String,
    /// The compiler thread concerned.
    pub thread: Option<ThreadView>,
    /// The method is taken from pasted nodes' source positions, which name no package.
    pub method_is_inferred: bool,
    /// What the failure means, where that is known.
    pub reading: Option<String>,
    /// The VM's own printer, if the failure was reached from one.
    pub printer: Option<PrinterView>,
    /// What the failing frames were working on, nearest first.
    pub suspects: Vec<SuspectView>,
    /// Null where there is no graph.
    pub verdict: Option<VerdictView>,
    pub exclude: Option<ExcludeView>,
    /// A flag that turns off only the optimisation that failed.
    pub narrower_flag: Option<String>,
    pub replay: Option<ReplayView>,
    /// What a report says about a core.
    pub core: Option<CoreView>,
    pub caveats: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct PrinterView {
    pub what: &'static str,
    /// The flag that runs it, without `-XX:+`.
    pub flag: Option<&'static str>,
    /// The command that shows the same safely.
    pub command: &'static str,
}

#[derive(Serialize, JsonSchema)]
pub struct SuspectView {
    pub variable: String,
    pub function: Option<String>,
    #[serde(flatten)]
    pub value: SubjectView,
    /// Where it comes from, the innermost inlined method first.
    pub source: Vec<PositionView>,
    pub source_provenance: Option<Provenance>,
}

#[derive(Serialize, JsonSchema)]
pub struct ExcludeView {
    /// One argument for the JVM.
    pub flag: String,
    /// The same, for a POSIX shell.
    pub quoted: String,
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
}

#[derive(Serialize, JsonSchema)]
pub struct CoreView {
    /// Null if it was handed to a program, which may or may not have kept it.
    pub written: Option<bool>,
    pub location: Option<String>,
    pub advice: String,
}

impl ExplanationView {
    pub fn new(explained: &Explanation) -> Self {
        let (evidence, advice, compilation) = (explained.evidence, &explained.advice, explained.compilation());
        let suspects = explained.suspects.iter().filter_map(|suspect| {
            let value = SubjectView::new(compilation, suspect.subject)?;
            Some(SuspectView {
                variable: suspect.variable.to_owned(),
                function: suspect.frame.function.clone(),
                value,
                source: suspect.source.map(|(state, _)| PositionView::chain(state)).unwrap_or_default(),
                source_provenance: suspect.source.map(|(_, provenance)| provenance),
            })
        });
        let verdict = explained.verdict.as_ref().zip(compilation);
        ExplanationView {
            jvm: (&evidence.jvm).into(),
            crash: explained.crash.map(|crash| CrashView::new(evidence, crash)),
            blame: explained.blame.map(|blame| blame.name()),
            summary: summary(explained),
            thread: explained.thread.map(ThreadView::from),
            method_is_inferred: explained.thread.and_then(|thread| thread.task()).is_some_and(|task| task.inferred),
            reading: explained.reading.clone(),
            printer: explained.printer.map(|each| PrinterView {
                what: each.what,
                flag: each.flag,
                command: each.command,
            }),
            suspects: suspects.collect(),
            verdict: verdict.map(|(verdict, compilation)| VerdictView::new(&compilation.graph, verdict)),
            exclude: advice.exclude.as_ref().map(|exclude| ExcludeView {
                flag: exclude.flag.clone(),
                quoted: quoted(&exclude.flag).into_owned(),
                is_wider: exclude.is_wider,
            }),
            narrower_flag: advice.narrower.as_ref().map(|narrower| narrower.flag.clone()),
            replay: advice.replay.as_ref().map(|replay| ReplayView {
                command: replay_command(replay),
                flags: replay.flags.clone(),
                file: replay.file.clone(),
                needs_debug_build: replay.needs_debug_build,
                stress_seed: replay.stress_seed.clone(),
            }),
            core: explained
                .crash
                .and_then(|crash| crash.core.as_ref())
                .map(|core| CoreView::new(core, evidence.jvm.pid)),
            caveats: evidence.caveats.clone(),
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

#[derive(Serialize, JsonSchema)]
pub struct SurveyView {
    /// The largest first.
    pub groups: Vec<GroupView>,
    /// Why files were left out. Each message names its file.
    pub left_out: Vec<ErrorView>,
    /// With `--each`, and for one text with several crashes.
    pub each: Vec<SourcedView>,
}

#[derive(Serialize, JsonSchema)]
pub struct GroupView {
    pub count: usize,
    pub blame: &'static str,
    pub failure: String,
    /// The innermost function that is more than a helper; without names, a source file or an offset in a library.
    pub place: Option<String>,
    /// The commonest first, here and in `methods`.
    pub versions: Vec<String>,
    pub methods: Vec<String>,
    pub crashes: Vec<MemberView>,
}

#[derive(Serialize, JsonSchema)]
pub struct MemberView {
    pub file: String,
    /// Where it begins, in a text with several crashes.
    pub line: Option<usize>,
    pub release: Option<String>,
    pub method: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SourcedView {
    /// The file, and in a text with several crashes a colon and the line.
    pub source: String,
    pub explanation: ExplanationView,
}

impl SurveyView {
    pub fn new(groups: &[Group], left_out: &[Error], each: &[(&str, Explanation)]) -> Self {
        let sourced = |(source, explained): &(&str, Explanation)| SourcedView {
            source: (*source).to_owned(),
            explanation: ExplanationView::new(explained),
        };
        SurveyView {
            groups: groups.iter().map(GroupView::from).collect(),
            left_out: left_out.iter().map(ErrorView::from).collect(),
            each: each.iter().map(sourced).collect(),
        }
    }
}

impl From<&Group> for GroupView {
    fn from(group: &Group) -> Self {
        let member = |member: &Member| MemberView {
            file: member.file.clone(),
            line: member.line,
            release: member.release.clone(),
            method: member.method.clone(),
        };
        GroupView {
            count: group.members.len(),
            blame: group.signature.blame.name(),
            failure: group.signature.failure.clone(),
            place: group.signature.place.clone(),
            versions: group.versions().into_iter().map(str::to_owned).collect(),
            methods: group.methods().into_iter().map(str::to_owned).collect(),
            crashes: group.members.iter().map(member).collect(),
        }
    }
}
