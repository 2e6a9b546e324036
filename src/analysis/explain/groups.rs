//! Many crashes, sorted by what they have in common.

use regex::regex;
use rustc_hash::FxHashMap;

use super::blame::{Blame, blame};
use super::frames::at_work;
use crate::model::{Crash, Evidence, Failure, Frame};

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
    pub signature: Signature,
    pub release: Option<String>,
    pub method: Option<String>,
}

pub struct Group {
    pub signature: Signature,
    pub members: Vec<Member>,
}

impl Member {
    /// `None` if nothing has crashed.
    pub fn new(file: String, line: Option<usize>, evidence: &Evidence) -> Option<Self> {
        let crash = evidence.crash.as_ref()?;
        let thread = evidence.threads.iter().find(|thread| thread.crashed);
        let signature =
            Signature { failure: failure(&crash.failure), place: place(crash), blame: blame(crash, thread) };
        let method = thread.and_then(|thread| thread.task()?.method.as_ref().ok()).map(ToString::to_string);
        Some(Member { file, line, signature, release: evidence.jvm.release.clone(), method })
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

/// The largest group first.
pub fn group(members: Vec<Member>) -> Vec<Group> {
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

fn failure(failure: &Failure) -> String {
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
    let mut offsets = stack.iter().filter_map(|frame| Some(format!("{}+{:#x}", frame.module.as_ref()?, frame.offset?)));
    match (&crash.failure, named) {
        // Whoever asks last is hit.
        (Failure::OutOfMemory { .. }, _) => None,
        (_, Some(frame)) => frame.function.clone(),
        // Without names, the error handler's frames can't be told from the others.
        (Failure::Check { file, .. }, None) => file.clone(),
        (_, None) => offsets.next(),
    }
}
