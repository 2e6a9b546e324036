use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use super::{Command, Context};
use crate::analysis::explain::{Member, explain, group};
use crate::c2::{Request, Scope, Threads};
use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::model::{Evidence, ThreadChoice};
use crate::progress::Progress;
use crate::render::json::{ExplainView, ExplanationView, SurveyView};
use crate::render::{explanation, survey};
use crate::session::Session;

/// Say what happened and what to do now; sort several files, or a folder of them, into groups
#[derive(clap::Args)]
pub struct Explain {
    /// More reports, cores, snapshots or folders of them
    #[arg(value_name = "MORE")]
    more: Vec<PathBuf>,
    /// With several files, also explain each crash in full
    #[arg(long)]
    each: bool,
}

impl Command for Explain {
    const NAME: &'static str = "explain";
    const EXAMPLE: &'static str = "";
    type Json = ExplainView;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let (search, thread) = (context.invocation.common.search(), context.invocation.common.thread);
        let target = context.invocation.file.clone();
        let mut survey = Survey { in_full: self.each, ..Survey::default() };
        if !self.more.is_empty() || target.as_ref().is_some_and(|path| path.is_dir()) {
            let (Some(first), None) = (&target, thread) else {
                return Err(Error::usage("several files go neither with a running target nor with --thread"));
            };
            survey.add_files([first].into_iter().chain(&self.more).flat_map(|path| files_at(path)).collect(), &search);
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
        let explained = explain(&evidence, choice)?;
        context.answer(
            |page| explanation::screen(page, &explained),
            || ExplainView::One(Box::new(ExplanationView::new(&explained))),
        )
    }
}

/// The crashes in many files.
#[derive(Default)]
struct Survey {
    in_full: bool,
    members: Vec<Member>,
    /// Each crash's source and evidence, if it is to be explained in full.
    kept: Vec<(String, Arc<Evidence>)>,
    /// Why a file was left out. Each names its file.
    skipped: Vec<Error>,
}

/// The file itself, or those in a folder and below it.
fn files_at(path: &Path) -> Vec<Result<PathBuf>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let entries = WalkDir::new(path).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.map(DirEntry::into_path).map_err(|cause| Error::target(cause.to_string())));
    // A pipe or a device in a folder would never end.
    paths.filter(|path| path.as_ref().map_or(true, |path| path.is_file())).collect()
}

impl Survey {
    fn add_files(&mut self, files: Vec<Result<PathBuf>>, search: &Search) {
        let mut progress = Progress::new("Reading crashes", files.len() as u64);
        for file in files {
            let outcome = file.and_then(|file| self.add(&file, &Session::open(&file, search.clone())?));
            self.skipped.extend(outcome.err());
            progress.advance(1);
        }
    }

    fn add(&mut self, path: &Path, session: &Session) -> Result<()> {
        let about_file = |error: Error| error.about(path.display());
        let scope = if self.in_full { Scope::Diagnosis } else { Scope::Summary };
        let found = match session {
            Session::Several(all) => {
                all.iter().map(|each| (Some(*each.lines.start()), each.evidence.clone())).collect()
            }
            _ => vec![(None, session.evidence(Request { scope, threads: Threads::All }).map_err(about_file)?)],
        };
        let before = self.members.len();
        for (line, evidence) in found {
            let Some(member) = Member::new(path.display().to_string(), line, &evidence) else { continue };
            self.kept.extend(self.in_full.then(|| (member.source(), evidence)));
            self.members.push(member);
        }
        if self.members.len() == before { Err(Error::file(path, "it holds no crash")) } else { Ok(()) }
    }

    fn answer(self, context: &mut Context<Explain>) -> Result<()> {
        if self.members.is_empty() {
            let reasons = self.skipped.into_iter().take(survey::FEW).map(|error| error.message);
            return Err(Error::not_found("no crash was found").hints(reasons));
        }
        let each = self
            .kept
            .iter()
            .map(|(source, evidence)| Ok((source.as_str(), explain(evidence, ThreadChoice::default())?)));
        let each = each.collect::<Result<Vec<_>>>()?;
        let groups = group(self.members);
        context.answer(
            |page| survey::table(page, &groups, &self.skipped, &each),
            || ExplainView::Many(SurveyView::new(&groups, &self.skipped, &each)),
        )
    }
}
