//! The lines of `-XX:+PrintCompilation`.

use super::reader::Reader;
use super::{names, pattern};
use crate::model::{Absence, Bailout, BailoutKind, Compiler, Method, Task};

const MAX_BAILOUTS: usize = 1000;

/// Parts of the VM's reasons, by what they mean.
const REASONS: [(BailoutKind, &str); 5] = [
    (BailoutKind::CodeCacheFull, "codecache|code cache"),
    (BailoutKind::MemoryLimit, "memory limit|memlimit"),
    (BailoutKind::NodeLimit, "out of nodes|too many nodes|node limit|nodelimit"),
    (
        BailoutKind::Outdated,
        "concurrent class loading|invalidated dependencies|dependency|redefined|call site target|breakpoint",
    ),
    (
        BailoutKind::Fault,
        "schedule failed|unschedulable|bad graph|malformed|sanity check|bad ad file|match failed|non-spillable|\
         split failed|infinite loop in phase|unhandled cfg|new irreducible loop|unreachable loop",
    ),
];

/// `1429 % !  4  a.B::c @ 3 (7400 bytes)`, after the time if there is one.
pub fn task_in(text: &str, has_time: bool) -> Option<(Compiler, Task)> {
    const TASK: &str = r"(?:C[12]: *)?(\d+) +(?:[%s!bn]+ +)*(?:([-0-4]) +)?([^ \d][^ ]*?)::([^(]+?)(?:\([^ ]*\)[^ ]+)?(?: +@ *(\d{1,5}))? *\(\d+ bytes\)";
    let line = if has_time { pattern!(&format!(r"\d +{TASK}")) } else { pattern!(&format!(r"^ *{TASK}")) };
    let found = line.captures(text)?;
    let task = Task {
        compile_id: found[1].parse().map_err(|_| Absence::NotInReport),
        method: Ok(names::method(&found[3], &found[4], None)),
        osr_bci: Ok(found.get(5).and_then(|bci| bci.as_str().parse().ok())),
        inferred: false,
    };
    Some((names::compiler_of_tier(found.get(2).map(|tier| tier.as_str())), task))
}

pub fn bailout(reader: &mut Reader, line: &str) -> bool {
    let Some((start, reason)) = line.split_once("COMPILE SKIPPED:") else { return false };
    let task = task_in(start, true).or_else(|| task_in(start, false));
    let Some((compiler, Task { method: Ok(method), .. })) = task else { return false };
    let reason = pattern!(r" \((?:retry at different tier|not retryable)\).*").replace(reason.trim(), "").into_owned();
    let bailouts = &mut reader.draft.diagnostics.bailouts;
    let is_same = |known: &Bailout| (known.compiler, &known.method, &known.reason) == (compiler, &method, &reason);
    let lower_case = reason.to_lowercase();
    let known = REASONS.iter().find(|(_, parts)| parts.split('|').any(|part| lower_case.contains(part)));
    let kind = known.map_or(BailoutKind::Other, |(kind, _)| *kind);
    match bailouts.iter().position(is_same) {
        Some(known) => bailouts[known].count = bailouts[known].count.saturating_add(1),
        None => {
            bailouts.insert(
                bailouts.partition_point(|known| known.kind <= kind),
                Bailout { compiler, method, reason, kind, count: 1 },
            );
            bailouts.truncate(MAX_BAILOUTS);
        }
    }
    true
}

/// What a JVM printed under `-XX:+ReplayCompiles -XX:+PrintCompilation`. Its exit status tells nothing.
pub struct ReplayOutput {
    /// By C2, and without a bailout.
    pub compiled: Vec<Method>,
    /// The lines of the replay file that it couldn't follow.
    pub errors: usize,
}

pub fn replay_output(text: &str) -> ReplayOutput {
    let mut compiled = Vec::new();
    for line in text.lines() {
        if let Some((Compiler::C2, Task { method: Ok(method), .. })) = task_in(line, true) {
            compiled.retain(|known| *known != method);
            compiled.extend((!line.contains("COMPILE SKIPPED")).then_some(method));
        }
    }
    ReplayOutput { compiled, errors: pattern!("Error while parsing line|Failed on ").find_iter(text).count() }
}
