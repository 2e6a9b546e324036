//! Many crashes, sorted by what they have in common.

use regex::regex;
use rustc_hash::FxHashMap;

use super::blame::{Blame, blame};
use super::frames::at_work;
use super::processes::{Process, Source};
use crate::model::{Crash, Evidence, Failure, Frame, Host};

/// What stays the same from one occurrence of a fault to the next: no address, id or line number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub failure: String,
    /// The innermost function that is more than a helper; without names, a source file or an offset in a library.
    pub place: Option<String>,
    pub blame: Blame,
}

/// One crash among many. It holds no graph, so that thousands fit in memory.
pub struct Member {
    pub file: String,
    /// Where it begins, in a text with several crashes.
    pub line: Option<usize>,
    /// The other files of the same process.
    pub other_files: Vec<String>,
    pub signature: Signature,
    pub release: Option<String>,
    pub method: Option<String>,
    /// The machine, if the crash is a signal that one of its instructions raised.
    pub faulted_on: Option<Host>,
    /// What the console shows of the stack: the innermost frame, and a check's source file.
    top_frame: Option<String>,
    source_file: Option<String>,
    has_stack: bool,
}

pub struct Group {
    pub signature: Signature,
    pub members: Vec<Member>,
}

impl Member {
    /// `None` if nothing has crashed.
    pub fn new(process: &Process, evidence: &Evidence) -> Option<Self> {
        let (crash, (best, others)) = (evidence.crash.as_ref()?, process.sources.split_first()?);
        let thread = evidence.threads.iter().find(|thread| thread.crashed);
        let is_fault = matches!(crash.failure, Failure::Signal { .. }) && !crash.sent_by_kill;
        let top = crash.frames.iter().find(|frame| !frame.inlined);
        Some(Member {
            file: best.file.display().to_string(),
            line: best.line,
            other_files: others.iter().map(Source::name).collect(),
            signature: Signature {
                failure: failure_text(&crash.failure),
                place: place(crash),
                blame: blame(crash, thread),
            },
            release: evidence.jvm.release.clone(),
            method: thread.and_then(|thread| thread.task()?.method.as_ref().ok()).map(ToString::to_string),
            faulted_on: evidence.diagnostics.host.clone().filter(|_| is_fault),
            top_frame: top.and_then(|frame| frame.function.clone().or(offset_text(frame))),
            source_file: if let Failure::Check { file, .. } = &crash.failure { file.clone() } else { None },
            has_stack: crash.frames.len() > 1,
        })
    }

    /// `file`, or `file:line`.
    pub fn source(&self) -> String {
        self.line.map_or(self.file.clone(), |line| format!("{}:{line}", self.file))
    }
}

impl Group {
    pub fn versions(&self) -> Vec<&str> {
        commonest_first(self.members.iter().filter_map(|member| member.release.as_deref()))
    }

    pub fn methods(&self) -> Vec<&str> {
        commonest_first(self.members.iter().filter_map(|member| member.method.as_deref()))
    }
}

fn commonest_first<'m>(values: impl Iterator<Item = &'m str>) -> Vec<&'m str> {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let mut distinct: Vec<&str> = counts.keys().copied().collect();
    distinct.sort_by_key(|value| (std::cmp::Reverse(counts[value]), *value));
    distinct
}

/// Gives a crash without a stack the signature of those with one that begin in the same way, if they all have the same.
fn complete_signatures(members: &mut [Member]) {
    let mut by_start: FxHashMap<(String, Option<String>), Option<Signature>> = FxHashMap::default();
    for member in members.iter().filter(|member| member.has_stack) {
        for start in [Some(member.top_frame.clone()), member.source_file.clone().map(Some)].into_iter().flatten() {
            let key = (member.signature.failure.clone(), start);
            by_start.entry(key).or_insert(Some(member.signature.clone())).take_if(|known| *known != member.signature);
        }
    }
    for member in members.iter_mut().filter(|member| !member.has_stack) {
        let key = (member.signature.failure.clone(), member.top_frame.clone().or(member.source_file.clone()));
        let own = member.signature.blame;
        let is_compatible = |known: &Signature| match own {
            Blame::Unknown => key.1.is_some(),
            Blame::SomeCompiler => matches!(known.blame, Blame::C1 | Blame::C2 | Blame::OtherCompiler),
            _ => known.blame == own,
        };
        if let Some(known) = by_start.get(&key).cloned().flatten().filter(is_compatible) {
            member.signature = known;
        }
    }
}

/// The largest group first.
pub fn group(mut members: Vec<Member>) -> Vec<Group> {
    complete_signatures(&mut members);
    let mut positions: FxHashMap<Signature, usize> = FxHashMap::default();
    let mut groups: Vec<Group> = Vec::new();
    for member in members {
        let position = *positions.entry(member.signature.clone()).or_insert_with(|| {
            groups.push(Group { signature: member.signature.clone(), members: Vec::new() });
            groups.len() - 1
        });
        groups[position].members.push(member);
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.members.len()));
    groups
}

pub fn failure_text(failure: &Failure) -> String {
    match failure {
        // Where the condition says nothing, the detail does. Elsewhere its wording varies between JDKs.
        Failure::Check { message, detail: Some(detail), .. }
            if !message.ends_with(") failed") || message.contains("(false)") || message.contains("(0)") =>
        {
            // A number, an address or a Java method.
            let particular = regex!(r"\b0x[0-9a-fA-F]+|\b[0-9]+|\S*[./]\S*::\S+");
            format!("{message}: {}", particular.replace_all(detail.lines().next().unwrap_or_default(), "…"))
        }
        Failure::Check { message, .. } => message.clone(),
        Failure::Signal { name, .. } => name.clone(),
        Failure::OutOfMemory { .. } => "out of memory".to_owned(),
        Failure::Unknown => "unknown".to_owned(),
    }
}

fn place(crash: &Crash) -> Option<String> {
    // Only a core and DWARF show inlined frames, and both must end up in one group with a bare report.
    let stack: Vec<Frame> = crash.frames.iter().filter(|frame| !frame.inlined).cloned().collect();
    let named = at_work(&stack).next().or(stack.first().filter(|frame| frame.function.is_some()));
    let mut offsets = stack.iter().filter_map(offset_text);
    match (&crash.failure, named) {
        // Whoever asks last is hit.
        (Failure::OutOfMemory { .. }, _) => None,
        (_, Some(frame)) => frame.function.clone(),
        // Without names, the error handler's frames can't be told from the others.
        (Failure::Check { file, .. }, None) => file.clone(),
        (_, None) => offsets.next(),
    }
}

fn offset_text(frame: &Frame) -> Option<String> {
    Some(format!("{}+{:#x}", frame.module.as_ref()?, frame.offset?))
}
