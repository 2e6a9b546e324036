//! How like a known signature a crash is.

use super::Release;
use super::table::Signature;
use crate::analysis::explain::frames::{ENTRIES, is_helper};
use crate::analysis::explain::groups::failure_text;
use crate::model::{Crash, Failure};

/// The frames further out differ little from one bug to the next.
const FRAMES_COMPARED: usize = 6;
const NULL_PC: &str = "0x0";
const MEMORY_FAULTS: [&str; 4] = ["SIGSEGV", "SIGBUS", "EXCEPTION_ACCESS_VIOLATION", "EXC_BAD_ACCESS"];

/// What is compared of a crash.
pub struct Traits<'e> {
    failure: String,
    is_check: bool,
    /// An excerpt may have the stack alone.
    is_unknown: bool,
    pub frames: Vec<&'e str>,
    fault_address: Option<u64>,
    pub invariants: Vec<&'static str>,
    pub method: Option<String>,
    pub release: Option<Release>,
}

pub struct Likeness {
    pub score: u32,
    /// All the frames that both have are the same, and they are more than two.
    pub is_whole: bool,
}

/// The first function that is more than a helper.
pub fn place<S: AsRef<str>>(frames: &[S]) -> Option<&str> {
    frames.iter().map(AsRef::as_ref).find(|name| *name != NULL_PC && !is_helper(name))
}

/// The VM's sources have changed their spelling of null over the years.
fn plain(failure: &str) -> String {
    let failure = if MEMORY_FAULTS.contains(&failure) { MEMORY_FAULTS[0] } else { failure };
    failure.replace("nullptr", "NULL").replace("__null", "NULL")
}

/// The length of the longest sequence that both have.
fn in_common(a: &[&str], b: &[String]) -> usize {
    let mut row = vec![0; b.len() + 1];
    for name in a {
        let above = row.clone();
        for (at, other) in b.iter().enumerate() {
            row[at + 1] = if name == other { above[at] + 1 } else { row[at].max(above[at + 1]) };
        }
    }
    row[b.len()]
}

impl<'e> Traits<'e> {
    pub fn of(crash: &'e Crash) -> Self {
        // Which calls are inlined shows only with DWARF.
        let physical = crash.frames.iter().filter(|frame| !frame.inlined);
        let named = physical.take_while(|frame| frame.function.is_some() || !frame.is_in_libjvm());
        let in_vm = named.filter(|frame| frame.module.is_none() || frame.is_in_libjvm());
        let names = in_vm.filter_map(|frame| frame.function.as_deref());
        let names = names.take_while(|name| !ENTRIES.iter().any(|start| name.starts_with(start)));
        let mut frames: Vec<&str> = (crash.pc == Some(0)).then_some(NULL_PC).into_iter().chain(names).collect();
        frames.dedup();
        frames.truncate(FRAMES_COMPARED);
        Traits {
            failure: failure_text(&crash.failure),
            is_check: matches!(crash.failure, Failure::Check { .. }),
            is_unknown: crash.failure == Failure::Unknown,
            frames,
            fault_address: if let Failure::Signal { fault_address, .. } = crash.failure { fault_address } else { None },
            invariants: Vec::new(),
            method: None,
            release: None,
        }
    }

    pub fn failure(&self) -> &str {
        &self.failure
    }

    /// `None` if they are not alike.
    pub fn likeness(&self, known: &Signature) -> Option<Likeness> {
        let same_top = self.frames.first().is_some_and(|top| known.frames.first().is_some_and(|other| top == other));
        let places = place(&self.frames).zip(place(&known.frames));
        let same_place = places.is_some_and(|(own, other)| own == other);
        let (common, fewer) = (in_common(&self.frames, &known.frames), self.frames.len().min(known.frames.len()));
        // Another C++ compiler may have inlined one into the other.
        let is_near = places.is_none_or(|(own, other)| {
            known.frames.iter().take(3).any(|name| name == own) || self.frames.iter().take(3).any(|name| *name == other)
        });
        let is_alike = same_place || (is_near && (same_top || self.is_check));
        let same_failure = plain(&self.failure) == plain(&known.failure);
        if !is_alike || !(same_failure || self.is_unknown) {
            return None;
        }
        let is_seen = |is_it: &dyn Fn(Release, Release) -> bool| {
            self.release.is_some_and(|own| known.seen_in.iter().any(|&seen| is_it(own, seen)))
        };
        let points = [
            (self.method.is_some() && self.method == known.method, 10),
            (same_place, 4),
            (same_top, 4),
            // Most reports are of product builds, which have no asserts.
            (known.failure.starts_with("SIG"), 3),
            (self.invariants.iter().any(|check| known.invariants.iter().any(|other| other == check)), 3),
            (self.fault_address.is_some() && self.fault_address == known.fault_address, 3),
            (is_seen(&|own, seen| own.feature == seen.feature), 3),
            (is_seen(&Release::is_like), 2),
        ];
        let earned: u32 = points.iter().filter(|(has, _)| *has).map(|(_, points)| points).sum();
        let is_whole = same_failure && same_top && same_place && common == fewer && common > 2;
        Some(Likeness { score: earned + (8 * common / fewer.max(1)) as u32, is_whole })
    }
}
