//! Notices a text whose newest line comes first, as log viewers export it, and keeps it to be read backwards.

use super::pattern;
use crate::error::{Error, Result};

/// Of a longer text, no line is kept.
const MAX_KEPT: usize = 16 << 20;

/// In the VM's order. A thread dump's lines come last, and are never near the others.
const LANDMARKS: [&str; 15] = [
    "fatal error has been detected",
    ", tid=",
    "JRE version:",
    "Java VM:",
    "Problematic frame:",
    "ore dump w",
    "An error report file",
    "Compiler replay data",
    "Current thread (",
    "Native frames:",
    "thread_native_entry(",
    "Full thread dump",
    " daemon prio=",
    "Compiling: ",
    "No compile task",
];

#[derive(Default)]
pub struct Order {
    /// Every line, each with a line break.
    kept: String,
    numbers: Vec<usize>,
    is_too_long: bool,
    last_landmark: Option<usize>,
    last_frame: Option<usize>,
    forward_steps: usize,
    backward_steps: usize,
}

impl Order {
    pub fn keep(&mut self, number: usize, line: &str) {
        self.is_too_long |= self.kept.len() + line.len() >= MAX_KEPT;
        if !self.is_too_long {
            self.kept.extend([line, "\n"]);
            self.numbers.push(number);
        }
    }

    /// For a line that the reader has a rule for.
    pub fn note(&mut self, line: &str) {
        let frame = || pattern!(r"#(\d{1,6}):? +0x").captures(line)?[1].parse().ok();
        let (last, now) = match LANDMARKS.iter().position(|landmark| line.contains(landmark)) {
            Some(landmark) => (self.last_landmark.replace(landmark), landmark),
            None => {
                let Some(number) = frame() else { return };
                (self.last_frame.replace(number), number)
            }
        };
        self.forward_steps += usize::from(last.is_some_and(|last| last < now));
        self.backward_steps += usize::from(last.is_some_and(|last| last > now));
    }

    /// The numbers and lines from the last to the first, if that is the order in which they were written.
    pub fn reversed(&self) -> Result<Option<impl Iterator<Item = (usize, &str)>>> {
        // A ticket may quote a few parts in any order.
        let is_reversed = self.backward_steps >= 3 && self.backward_steps * 2 > self.forward_steps * 3;
        if is_reversed && self.is_too_long {
            let message = format!("its newest line comes first, and it is longer than {} MB", MAX_KEPT >> 20);
            return Err(Error::target(message).hint("Turn it round with tac."));
        }
        Ok(is_reversed.then(|| self.numbers.iter().copied().rev().zip(self.kept.lines().rev())))
    }
}
