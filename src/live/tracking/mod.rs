//! Stops a running JVM when C2 makes a node, changes one, or enters a phase.
//!
//! A tracker says which breakpoints it needs and what a hit means. The registry shares the breakpoints and the
//! processor's few watchpoints among the trackers, and tells the debugger to set and clear them.

mod compilations;
mod creation;
mod hit;
mod phase;
mod record;
mod registry;
mod report;
mod watch;

pub use creation::Creation;
pub use phase::PhaseEntry;
pub use record::{Recorded, Recorder, RecordingFile};
pub use registry::{TrackerListing, TrackerRegistry};
pub use watch::{Property, Watch};

use super::LiveCompilation;
use crate::error::Result;
use crate::session::Breakpoint;
use hit::Hit;
use report::HitReport;

/// C2 takes back the index of a node that it discards at once. It never takes back this many in a row.
const RECLAIMABLE: u64 = 32;

pub trait Tracker: Send {
    /// The command that set it.
    fn command(&self) -> &'static str;

    /// What it waits for.
    fn describe(&self) -> String;

    fn wanted(&self) -> WantedBreakpoints;

    /// Asked first, at thousands of hits, so it must do without the VM's layouts.
    fn is_relevant_hit(&self, hit: &Hit) -> bool;

    fn on_hit(&mut self, hit: &Hit, live: &LiveCompilation, report: &mut HitReport) -> Result<HitAction>;

    /// The JVM has begun to report a fatal error.
    fn on_fatal_error(&mut self, _live: &LiveCompilation, _report: &mut HitReport) -> Result<()> {
        Ok(())
    }

    /// All threads have stopped, wherever they were.
    fn on_pause(&mut self, _live: &LiveCompilation, _report: &mut HitReport) -> Result<()> {
        Ok(())
    }

    fn recorded(&self) -> Option<Recorded> {
        None
    }

    /// The process is gone. Returns whether the tracker waits for the next one.
    fn forget_process(&mut self) -> Result<bool>;
}

#[derive(Default)]
pub struct WantedBreakpoints {
    pub code: Vec<Breakpoint>,
    /// Hardware watchpoints, the most important first.
    pub watchpoints: Vec<Breakpoint>,
    /// Places at which to look for changes, in case that `watchpoints` are too many.
    pub checkpoints: Vec<Breakpoint>,
    /// More watchpoints, if any are left when every tracker has its `watchpoints`.
    pub optional_watchpoints: Vec<Breakpoint>,
    /// A slower way to the same end, in case that none are left.
    pub fallbacks: Vec<Breakpoint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HitAction {
    Continue,
    Stop,
    StopAndRemove,
}
