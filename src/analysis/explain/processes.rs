//! Joins the files that one crash leaves behind: its core, its hs_err file, its console log and its replay file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::regex;
use rustc_hash::FxHashMap;

use super::groups::failure_text;
use crate::model::{CompilerThread, Evidence, Failure, Origin, ReplayFile, SitePath, ThreadKind, file_name};

/// In containers every JVM has the same pid. A file is compared with this many of the latest that have its own.
const MAX_WITH_ONE_PID: usize = 2000;

/// What one file holds about one crash.
pub struct Source {
    pub file: PathBuf,
    /// Where it begins, in a text with several crashes.
    pub line: Option<usize>,
    pub evidence: Arc<Evidence>,
}

/// The one that tells most comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Memory,
    ErrorFile,
    Console,
    Replay,
}

/// One crash.
pub struct Process {
    /// The one that tells most first.
    pub sources: Vec<Source>,
}

impl Source {
    /// `file`, or `file:line`.
    pub fn name(&self) -> String {
        self.line.map_or(self.file.display().to_string(), |line| format!("{}:{line}", self.file.display()))
    }

    fn kind(&self) -> Kind {
        match &self.evidence.crash {
            None => Kind::Replay,
            Some(_) if self.evidence.origin != Origin::Report => Kind::Memory,
            Some(crash) if crash.frames.len() > 1 => Kind::ErrorFile,
            Some(crash) if matches!(crash.thread_kind, Some(ThreadKind::Compiler(_))) => Kind::ErrorFile,
            Some(_) => Kind::Console,
        }
    }

    fn file_name(&self) -> String {
        file_name(&self.file.to_string_lossy())
    }

    /// A replay file has it only in its name.
    fn pid(&self) -> Option<u32> {
        let in_name = || regex!(r"^replay_pid([0-9]+)\.log").captures(&self.file_name())?[1].parse().ok();
        self.evidence.jvm.pid.or_else(in_name)
    }

    fn folder(&self) -> Option<&Path> {
        self.file.parent()
    }

    fn may_be_with(&self, other: &Source) -> bool {
        fn agree<T: PartialEq>(facts: [Option<T>; 2]) -> bool {
            !matches!(facts, [Some(a), Some(b)] if a != b)
        }
        let both = [&*self.evidence, &*other.evidence];
        let crashes = both.map(|evidence| evidence.crash.as_ref());
        let tasks = both.map(|evidence| thread_concerned(evidence)?.task());
        // A container that is restarted can write the very same text again.
        let is_repeat = self.file == other.file || (self.kind() == other.kind() && self.kind() != Kind::Memory);
        !is_repeat
            && agree(crashes.map(|crash| crash?.thread))
            && agree(crashes.map(|crash| crash?.pc))
            && agree(tasks.map(|task| task?.compile_id.as_ref().ok()))
            && agree(tasks.map(|task| Some(&task?.method.as_ref().ok()?.name)))
            && agree(both.map(|evidence| evidence.jvm.feature_version()))
            && agree(crashes.map(|crash| Some(&crash?.failure).filter(|it| **it != Failure::Unknown).map(failure_text)))
    }
}

/// The one that crashed, or that of a replay file.
fn thread_concerned(evidence: &Evidence) -> Option<&CompilerThread> {
    evidence.threads.iter().find(|thread| thread.crashed || (evidence.crash.is_none() && thread.id.is_none()))
}

/// The crashes, in the order of their first files, and the sources that belong to none.
pub fn by_process(sources: Vec<Source>) -> (Vec<Process>, Vec<Source>) {
    let mut ordered: Vec<(usize, Source)> = sources.into_iter().enumerate().collect();
    ordered.sort_by_key(|(_, source)| source.kind());
    let (mut processes, mut others): (Vec<(usize, Process)>, _) = (Vec::new(), Vec::new());
    let mut by_pid: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
    let mut by_replay_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for (position, source) in ordered {
        let is_replay = source.kind() == Kind::Replay;
        let named = by_replay_name.get(&source.file_name()).filter(|_| is_replay);
        let near = named.or(source.pid().and_then(|pid| by_pid.get(&pid))).into_iter().flatten().rev();
        let fits = |&&known: &&usize| processes[known].1.sources.iter().all(|other| other.may_be_with(&source));
        let fitting: Vec<usize> = near.take(MAX_WITH_ONE_PID).filter(fits).copied().collect();
        let is_beside = |&&known: &&usize| processes[known].1.sources[0].folder() == source.folder();
        let chosen = fitting.iter().find(is_beside).or(fitting.last().filter(|_| fitting.len() == 1 || !is_replay));
        let known = match chosen {
            Some(&known) if !is_replay || source.evidence.origin == Origin::Report => known,
            _ if is_replay => {
                others.push(source);
                continue;
            }
            _ => {
                source.pid().into_iter().for_each(|pid| by_pid.entry(pid).or_default().push(processes.len()));
                processes.push((position, Process { sources: Vec::new() }));
                processes.len() - 1
            }
        };
        if let Some(ReplayFile::At(SitePath { text: Some(path) })) = source.evidence.crash.as_ref().map(|it| &it.replay)
        {
            let with_name = by_replay_name.entry(file_name(path)).or_default();
            with_name.extend((with_name.last() != Some(&known)).then_some(known));
        }
        let (first, process) = &mut processes[known];
        *first = position.min(*first);
        process.sources.push(source);
    }
    processes.sort_by_key(|(first, _)| *first);
    (processes.into_iter().map(|(_, process)| process).collect(), others)
}

impl Process {
    /// What the best source tells, with its gaps filled from the others.
    pub fn evidence(&self) -> Arc<Evidence> {
        let mut joined = self.sources[0].evidence.clone();
        self.sources[1..].iter().for_each(|source| fill(Arc::make_mut(&mut joined), source));
        joined
    }
}

fn fill(joined: &mut Evidence, source: &Source) {
    let other = &*source.evidence;
    let (jvm, theirs) = (&mut joined.jvm, &other.jvm);
    if jvm.release.is_none() {
        (jvm.release, jvm.debug_level) = (theirs.release.clone(), theirs.debug_level.clone());
    }
    jvm.platform = jvm.platform.take().or(theirs.platform.clone());
    jvm.can_replay = jvm.can_replay.or(theirs.can_replay);
    if !jvm.has_all_flags && (theirs.has_all_flags || theirs.flags.len() > jvm.flags.len()) {
        (jvm.flags, jvm.has_all_flags) = (theirs.flags.clone(), theirs.has_all_flags);
    }
    joined.diagnostics.fill_from(other.diagnostics.clone());
    let Some(crash) = &mut joined.crash else { return };
    match &other.crash {
        None => crash.replay = ReplayFile::At(source.file.to_string_lossy().as_ref().into()),
        Some(theirs) => {
            if crash.failure == Failure::Unknown {
                crash.failure = theirs.failure.clone();
            }
            if crash.frames.iter().all(|frame| frame.function.is_none()) && theirs.frames.len() > 1 {
                crash.frames = theirs.frames.clone();
            }
            if theirs.compiled_by.is_some() {
                (crash.code, crash.compiled_by, crash.frames) =
                    (theirs.code, theirs.compiled_by, theirs.frames.clone());
            }
            if crash.replay == ReplayFile::Default {
                crash.replay = theirs.replay.clone();
            }
            crash.thread_kind = crash.thread_kind.or(theirs.thread_kind);
        }
    }
    let Some(theirs) = thread_concerned(other) else { return };
    match joined.threads.iter_mut().find(|thread| thread.crashed) {
        Some(thread) => fill_thread(thread, theirs),
        None if matches!(crash.thread_kind, None | Some(ThreadKind::Compiler(_) | ThreadKind::SomeCompiler)) => {
            joined.threads.retain(|thread| thread.id != crash.thread);
            joined.threads.insert(0, CompilerThread { id: crash.thread, crashed: true, ..theirs.clone() });
        }
        None => {}
    }
}

fn fill_thread(thread: &mut CompilerThread, other: &CompilerThread) {
    let is_named = |thread: &CompilerThread| thread.task().is_some_and(|task| task.method.is_ok() && !task.inferred);
    if !is_named(thread) && is_named(other) {
        thread.task = other.task.clone();
    }
    let (Some(own), Some(theirs)) = (&mut thread.compilation, &other.compilation) else { return };
    if own.inlining.is_err() && theirs.inlining.is_ok() {
        own.inlining = theirs.inlining.clone();
    }
    // The VM prints a bad graph on the console only.
    if own.graph.nodes.is_empty() && !theirs.graph.nodes.is_empty() {
        (own.graph, own.loops) = (theirs.graph.clone(), theirs.loops.clone());
    }
}

/// Texts without a crash, such as thread dumps in a file each, as one. They are taken to be in order.
pub fn with_symptoms(sources: &[Source]) -> Option<Evidence> {
    let texts = sources.iter().map(|source| &*source.evidence).filter(|evidence| evidence.diagnostics.has_symptom());
    texts.cloned().reduce(|earlier, mut later| {
        for thread in &mut later.diagnostics.activity {
            let before = earlier.diagnostics.activity.iter().find(|before| before.name == thread.name);
            before.into_iter().for_each(|before| thread.follow(before));
        }
        later.diagnostics.fill_from(earlier.diagnostics);
        if later.jvm.release.is_none() {
            later.jvm = earlier.jvm;
        }
        later
    })
}
