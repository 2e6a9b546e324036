//! Stops a running JVM when C2 makes a node, changes one, or enters a phase.
//!
//! A tracker says which traps it needs and what a hit means. The board shares the traps and the processor's few
//! watchpoints among the trackers, and tells the debugger to set and clear them.

mod board;
mod compilations;
mod creation;
mod hit;
mod phase;
mod report;
mod watch;

pub use board::{Board, Listed};
pub use creation::Creation;
pub use phase::PhaseEntry;
pub use watch::{Aspect, Watch};

use super::Look;
use crate::error::Result;
use crate::session::Trap;
use hit::Hit;
use report::Report;

/// C2 takes back the index of a node that it discards at once. It never takes back this many in a row.
const RECLAIMABLE: u64 = 32;

pub trait Tracker: Send {
    /// The command that set it.
    fn command(&self) -> &'static str;

    /// What it waits for.
    fn describe(&self) -> String;

    fn needs(&self) -> Needs;

    /// Asked first, at thousands of hits, so it must do without the VM's layouts.
    fn is_concerned(&self, hit: &Hit) -> bool;

    fn on_hit(&mut self, hit: &Hit, look: &Look, report: &mut Report) -> Result<Verdict>;

    /// The process is gone. Returns whether the tracker waits for the next one.
    fn forget_process(&mut self) -> bool;
}

#[derive(Default)]
pub struct Needs {
    pub code: Vec<Trap>,
    /// Hardware watchpoints, the most important first.
    pub words: Vec<Trap>,
    /// Places at which to look for changes, in case that `words` are too many.
    pub checkpoints: Vec<Trap>,
    /// More watchpoints, if any are left when every tracker has its `words`.
    pub spare: Vec<Trap>,
    /// A slower way to the same end, in case that none are left.
    pub detours: Vec<Trap>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Continue,
    Stop,
    /// Stop, and remove the tracker.
    End,
}
