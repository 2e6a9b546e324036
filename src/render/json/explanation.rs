//! What `explain` says, of one crash.

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    AdviceView, CrashView, JvmView, PositionView, SubjectView, SurveyView, ThreadView, VariableView, VerdictView,
};
use crate::analysis::explain::Explanation;
use crate::analysis::in_hand::Holder;
use crate::model::Provenance;
use crate::render::summary::summary;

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
    /// c2, c2-out-of-memory, c2-bailout, c1, other-compiler, some-compiler, between-compilations, collector, native-code,
    /// compiled-java, interpreter, generated-code, runtime, out-of-memory, sent-by-kill or unknown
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
    /// What a failed check's condition names.
    pub condition: Vec<VariableView>,
    /// The nodes of the first error and of the condition, and then what the failing frames were working on.
    pub suspects: Vec<SuspectView>,
    /// Null where there is no graph.
    pub verdict: Option<VerdictView>,
    /// In a recording, the step that is explained.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<super::StepView>,
    /// In a recording, the step that broke the graph.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub breaking_step: Option<super::BreakingStepView>,
    #[serde(flatten)]
    pub advice: AdviceView,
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
    /// variable, register, stack, code (the last instructions read it) or bad_pointer (that was taken from it). Null if
    /// only an error or the failed condition names it.
    pub holder: Option<&'static str>,
    /// The name of the variable or the register; else empty.
    pub variable: String,
    pub function: Option<String>,
    #[serde(flatten)]
    pub value: SubjectView,
    /// Where it comes from, the innermost inlined method first.
    pub source: Vec<PositionView>,
    pub source_provenance: Option<Provenance>,
}

impl ExplanationView {
    pub fn new(explained: &Explanation) -> Self {
        let (evidence, compilation) = (explained.evidence, explained.compilation());
        let suspects = explained.suspects.iter().filter_map(|suspect| {
            let value = SubjectView::new(compilation, suspect.subject)?;
            let holder = suspect.held.map(|held| match held.holder {
                Holder::Variable(name) => ("variable", name),
                Holder::Register(name) => ("register", name),
                Holder::Stack => ("stack", ""),
                Holder::Code => ("code", ""),
                Holder::BadPointer => ("bad_pointer", ""),
            });
            Some(SuspectView {
                holder: holder.map(|(kind, _)| kind),
                variable: holder.map_or("", |(_, name)| name).to_owned(),
                function: suspect.held.and_then(|held| held.frame.function.clone()),
                value,
                source: suspect.source.map(|(state, _)| PositionView::chain(state)).unwrap_or_default(),
                source_provenance: suspect.source.map(|(_, provenance)| provenance),
            })
        });
        let verdict = explained.verdict.as_ref().zip(compilation);
        ExplanationView {
            step: compilation.and_then(|compilation| compilation.step.as_ref()).map(Into::into),
            breaking_step: explained.breaking_step.as_ref().map(Into::into),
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
            condition: explained.condition.iter().filter_map(|each| VariableView::new(compilation, each)).collect(),
            suspects: suspects.collect(),
            verdict: verdict.map(|(verdict, compilation)| VerdictView::new(&compilation.graph, verdict)),
            advice: AdviceView::new(explained),
            caveats: evidence.caveat_texts(),
        }
    }
}
