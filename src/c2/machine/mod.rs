//! Reads machine code backwards from where a thread stands, to tell where the values in its registers came from.

mod aarch64;
mod function;
mod history;
mod instruction;
#[cfg(test)]
mod tests;
mod x86;

pub use function::Function;
pub use history::{History, Read, Term, Value};
pub use instruction::{Access, Expression, Flow, Instruction, Operator};

use std::collections::VecDeque;

use crate::target::{Arch, Registers};
use history::Step;

/// A history is followed back at least so many instructions, and at most so many.
const LENGTHS: std::ops::Range<usize> = 40..400;
/// How many histories are tried.
const TRIALS: usize = 400;

/// Where a frame stands: at the failing instruction, or at a call.
pub struct Stop {
    pub function: Function,
    pub position: usize,
    pub registers: Registers,
}

impl Stop {
    pub fn instruction(&self) -> &Instruction {
        &self.function.instructions[self.position]
    }
}

/// Instructions by their frame and their position in its function, the latest first.
type Path = Vec<(usize, usize)>;

/// The instruction at the start of `code`, in the assembler's words.
pub fn text(arch: Arch, code: &[u8], address: u64) -> Option<String> {
    match arch {
        Arch::X86_64 => x86::text(code, address),
        Arch::AArch64 => aarch64::text(code),
    }
}

/// The histories that may have led to `stops`, which are innermost first. Each is followed back until `is_enough`.
pub fn histories(stops: &[Stop], read: Read, is_enough: impl Fn(&mut History) -> bool) -> Vec<History> {
    let Some(innermost) = stops.first() else { return Vec::new() };
    let run = |path: Path| {
        let step = |(nth, &(frame, position)): (usize, &(usize, usize))| Step {
            instruction: &stops[frame].function.instructions[position],
            registers: (nth == 0 || path[nth - 1].0 != frame).then_some(&stops[frame].registers),
        };
        let steps: Vec<Step> = path.iter().enumerate().rev().map(step).collect();
        Some((History::of(innermost.registers.arch, &steps, read)?, path))
    };
    let mut pending: VecDeque<_> = run(vec![(0, innermost.position)]).into_iter().collect();
    let (mut finished, mut last_refuted, mut trials) = (Vec::new(), None, 0);
    while let Some((mut history, path)) = pending.pop_front() {
        let is_done = path.len() >= LENGTHS.end || (path.len() >= LENGTHS.start && is_enough(&mut history));
        let longer = if is_done || trials >= TRIALS { Vec::new() } else { extended(stops, &path) };
        if longer.is_empty() {
            finished.push(history);
            continue;
        }
        trials += longer.len();
        let before = pending.len();
        pending.extend(longer.into_iter().filter_map(run));
        if pending.len() == before {
            last_refuted = Some(history);
        }
    }
    // Something that can't be seen, such as a store through another pointer, has changed what the true history read.
    if finished.is_empty() { last_refuted.into_iter().collect() } else { finished }
}

fn before(stops: &[Stop], (frame, position): (usize, usize)) -> Vec<(usize, usize)> {
    let function = &stops[frame].function;
    let caller = stops.get(frame + 1).filter(|_| function.instructions[position].address == function.entry);
    let own = function.predecessors(position).into_iter().map(|position| (frame, position));
    own.chain(caller.map(|caller| (frame + 1, caller.position))).collect()
}

/// `path` with each basic block that can come before it.
fn extended(stops: &[Stop], path: &Path) -> Vec<Path> {
    let with_block = |mut last: (usize, usize)| {
        let mut path = path.clone();
        loop {
            path.push(last);
            match before(stops, last)[..] {
                [only] if only.0 == last.0 && path.len() < LENGTHS.end && falls_through(stops, only) => last = only,
                _ => return path,
            }
        }
    };
    path.last().map_or(Vec::new(), |&first| before(stops, first).into_iter().map(with_block).collect())
}

fn falls_through(stops: &[Stop], (frame, position): (usize, usize)) -> bool {
    matches!(stops[frame].function.instructions[position].flow, Flow::Next | Flow::Jump(_))
}
