mod survey;

use std::path::PathBuf;

use super::{Command, Context};
use crate::analysis::explain::explain;
use crate::analysis::recording::BreakingStep;
use crate::c2::{Request, Scope, Threads};
use crate::error::{Error, Result};
use crate::model::{Evidence, ThreadChoice};
use crate::render::json::{ExplainView, ExplanationView};
use crate::render::{explanation, markdown};
use crate::session::{Recording, Session};
use crate::snapshot;
use survey::Survey;

/// Say what happened and what to do now; sort several files, or a folder of them, into groups
#[derive(clap::Args)]
pub struct Explain {
    /// More reports, cores, snapshots or folders of them
    #[arg(value_name = "MORE")]
    more: Vec<PathBuf>,
    /// With several files, also explain each crash in full
    #[arg(long)]
    each: bool,
    /// Write a bug report to paste, without paths, properties or constants
    #[arg(long, conflicts_with_all = ["each", "json"])]
    markdown: bool,
}

impl Command for Explain {
    const NAME: &'static str = "explain";
    const EXAMPLE: &'static str = "";
    type Json = ExplainView;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let (search, thread) = (context.invocation.common.search(), context.invocation.common.thread);
        let target = context.invocation.file.clone();
        let mut survey = Survey::new(self.each, self.markdown, search);
        if !self.more.is_empty() || target.as_ref().is_some_and(|path| path.is_dir()) {
            let (Some(first), None) = (&target, thread) else {
                return Err(Error::usage("several files go neither with a running target nor with --thread"));
            };
            survey.add_files([first].into_iter().chain(&self.more));
            return survey.answer(context);
        }
        let session = context.session()?;
        if let (Session::Several(_), Some(path), None) = (&*session, &target, thread) {
            survey.in_full = true;
            survey.add(path, &session)?;
            return survey.answer(context);
        }
        let choice = session.thread_choice(thread);
        let threads = if let Session::Several(_) = *session { Threads::Chosen(choice) } else { Threads::All };
        let evidence = session.evidence(Request { scope: Scope::Diagnosis, threads })?;
        let broken = session.recording().map(Recording::breaking_step).transpose()?.flatten();
        answer(&evidence, broken, choice, self.markdown, context)
    }
}

fn answer(
    evidence: &Evidence,
    broken: Option<BreakingStep>,
    choice: ThreadChoice,
    in_markdown: bool,
    context: &mut Context<Explain>,
) -> Result<()> {
    // A report for others holds no more than a snapshot does.
    let shareable =
        in_markdown.then(|| snapshot::decode(snapshot::encode(evidence.clone(), Default::default())?.as_slice()));
    let shareable = shareable.transpose()?;
    let mut explained = explain(shareable.as_ref().unwrap_or(evidence), choice)?;
    explained.breaking_step = broken.map(|broken| if in_markdown { broken.with_names_only() } else { broken });
    context.answer(
        |page| {
            if in_markdown {
                page.document(&markdown::report(&explained))
            } else {
                explanation::screen(page, &explained)
            }
        },
        || ExplainView::One(Box::new(ExplanationView::new(&explained))),
    )
}
