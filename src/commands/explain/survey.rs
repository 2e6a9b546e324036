//! `explain` on many files.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{Context, Explain};
use crate::analysis::explain::{Member, Process, Source, by_process, explain, group, with_symptoms};
use crate::c2::{Request, Scope, Threads};
use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::model::{Caveat, Origin, ThreadChoice};
use crate::progress::Progress;
use crate::render::json::{ExplainView, SurveyView};
use crate::render::{counted, survey};
use crate::session::Session;

pub struct Survey {
    pub in_full: bool,
    in_markdown: bool,
    search: Search,
    sources: Vec<Source>,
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

fn sources_in(path: &Path, session: &Session, scope: Scope) -> Result<Vec<Source>> {
    let source = |line, evidence| Source { file: path.to_owned(), line, evidence };
    if let Session::Several(all) = session {
        return Ok(all.iter().map(|each| source(Some(*each.lines.start()), each.evidence.clone())).collect());
    }
    let evidence = session.evidence(Request { scope, threads: Threads::All });
    Ok(vec![source(None, evidence.map_err(|error| error.about(path.display()))?)])
}

impl Survey {
    pub fn new(in_full: bool, in_markdown: bool, search: Search) -> Self {
        Survey { in_full, in_markdown, search, sources: Vec::new(), skipped: Vec::new() }
    }

    pub fn add_files<'p>(&mut self, paths: impl Iterator<Item = &'p PathBuf>) {
        let mut files: Vec<Result<PathBuf>> = paths.flat_map(|path| files_at(path)).collect();
        // A file may be named twice, or linked to, or lie in a folder that is named too.
        let mut seen = rustc_hash::FxHashSet::default();
        files.retain(|file| {
            file.as_ref().ok().and_then(|file| file.canonicalize().ok()).is_none_or(|it| seen.insert(it))
        });
        let mut progress = Progress::new("Reading crashes", files.len() as u64);
        for file in files {
            let outcome = file.and_then(|file| self.add(&file, &Session::open(&file, self.search.clone())?));
            self.skipped.extend(outcome.err());
            progress.advance(1);
        }
    }

    pub fn add(&mut self, path: &Path, session: &Session) -> Result<()> {
        // Only a file can be read again.
        let scope = if self.in_full || !path.is_file() { Scope::Diagnosis } else { Scope::Summary };
        self.sources.extend(sources_in(path, session, scope)?);
        Ok(())
    }

    /// A crash that turns out to be alone is explained in full, which takes its core's graph.
    fn read_graph(&self, process: &mut Process) -> Result<()> {
        let best = &mut process.sources[0];
        if best.evidence.origin != Origin::Report && best.file.is_file() {
            *best =
                sources_in(&best.file, &Session::open(&best.file, self.search.clone())?, Scope::Diagnosis)?.remove(0);
        }
        Ok(())
    }

    pub fn answer(mut self, context: &mut Context<Explain>) -> Result<()> {
        let (mut processes, others) = by_process(std::mem::take(&mut self.sources));
        if let Some(mut evidence) = with_symptoms(&others).filter(|_| processes.is_empty()) {
            let unread = self.skipped.len() + others.iter().filter(|it| !it.evidence.diagnostics.has_symptom()).count();
            evidence.caveats.extend(
                (unread > 0)
                    .then(|| format!("left out: {} of another kind", counted(unread, "file")))
                    .map(Caveat::Remark),
            );
            return super::answer(&evidence, None, ThreadChoice::default(), self.in_markdown, context);
        }
        self.skipped.extend(others.iter().map(|source| Error::file(&source.file, "it holds no crash")));
        if processes.is_empty() {
            let reasons = self.skipped.into_iter().take(survey::FEW).map(|error| error.message);
            return Err(Error::not_found("no crash was found").hints(reasons));
        }
        if let (false, [only]) = (self.in_full, processes.as_mut_slice()) {
            self.read_graph(only)?;
            self.in_full = true;
        }
        match processes.as_slice() {
            [only] if self.in_markdown => {
                return super::answer(&only.evidence(), None, ThreadChoice::default(), true, context);
            }
            several if self.in_markdown => {
                let error = Error::usage(format!("a bug report is about one crash, and there are {}", several.len()));
                return Err(error.hint("Name the files of one, or in a text choose one with --thread ID."));
            }
            _ => {}
        }
        let joined: Vec<_> = processes.iter().map(|process| (process, process.evidence())).collect();
        let in_full = joined.iter().filter(|_| self.in_full);
        let each = in_full
            .map(|(process, evidence)| Ok((process.sources[0].name(), explain(evidence, ThreadChoice::default())?)));
        let each = each.collect::<Result<Vec<_>>>()?;
        let groups = group(joined.iter().filter_map(|(process, evidence)| Member::new(process, evidence)).collect());
        context.answer(
            |page| survey::table(page, &groups, &self.skipped, &each),
            || ExplainView::Many(SurveyView::new(&groups, &self.skipped, &each)),
        )
    }
}
