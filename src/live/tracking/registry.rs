//! All trackers of this debugger, and the breakpoints that are set for them.

use std::collections::HashMap;
use std::sync::LazyLock;

use parking_lot::{Mutex, MutexGuard};

use super::compilations::COMPILE_METHOD;
use super::{Hit, HitAction, HitReport, Recorded, Tracker};
use crate::c2::{Request, Scope, Threads};
use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::live::LiveCompilation;
use crate::render::Page;
use crate::render::explanation::failure;
use crate::session::{Breakpoint, Debugger, Session, Token};

/// x86 has this many, and so have the common Arm cores.
const HARDWARE_WATCHPOINTS: usize = 4;
/// Null checks, safepoint polls, stack banging, division, mapped files, deoptimisation, and suspending a thread.
const JVM_SIGNALS: [&str; 6] = ["SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL", "SIGPIPE", "SIGUSR2"];
/// Every fatal error gets here, with its record filled in.
const VM_ERROR: Breakpoint = Breakpoint::Function("VMError::report");

static REGISTRY: LazyLock<Mutex<TrackerRegistry>> = LazyLock::new(Mutex::default);

#[derive(Default)]
pub struct TrackerRegistry {
    entries: Vec<Entry>,
    breakpoints: HashMap<Breakpoint, Token>,
    last_token: Token,
    passes_signals: bool,
    /// The process that the addresses belong to.
    pid: Option<u32>,
    has_failed: bool,
    /// What has last ended a tracker.
    last_error: Option<Error>,
}

struct Entry {
    tracker: Box<dyn Tracker>,
    /// A breakpoint that stands for the tracker in the debugger's list, where the user deletes or disables it.
    handle: Token,
    number: i64,
    is_enabled: bool,
    search: Search,
    breakpoints: Vec<Breakpoint>,
    lacks_watchpoints: bool,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct TrackerListing {
    /// The debugger's number for the breakpoint that stands for it.
    pub number: i64,
    pub command: &'static str,
    pub waits_for: String,
    pub enabled: bool,
    /// The addresses that its hardware watchpoints are on.
    pub watchpoints: Vec<String>,
}

impl Entry {
    fn name(&self) -> String {
        format!("{} {}", self.tracker.command(), self.number)
    }

    fn listed(&self) -> TrackerListing {
        let address = |breakpoint: &Breakpoint| {
            if let Breakpoint::Write { address, .. } = breakpoint { Some(format!("{address:#x}")) } else { None }
        };
        TrackerListing {
            number: self.number,
            command: self.tracker.command(),
            waits_for: self.tracker.describe(),
            enabled: self.is_enabled,
            watchpoints: self.breakpoints.iter().filter_map(address).collect(),
        }
    }
}

impl TrackerRegistry {
    /// Fails where something that the registry has asked of the debugger leads back to it.
    pub fn get() -> Result<MutexGuard<'static, TrackerRegistry>> {
        REGISTRY.try_lock().ok_or_else(|| Error::usage("c2scope is busy with a breakpoint"))
    }

    pub fn add(
        &mut self,
        debugger: &dyn Debugger,
        tracker: Box<dyn Tracker>,
        search: Search,
        page: &mut Page,
    ) -> Result<TrackerListing> {
        self.update(debugger, page)?;
        self.pass_signals(debugger, page)?;
        let handle = self.new_token();
        let number = debugger.set_breakpoint(handle, Breakpoint::Function(COMPILE_METHOD), true)?;
        page.context(format_args!("{} {number}: waits for {}", tracker.command(), tracker.describe()));
        let (is_enabled, breakpoints, lacks_watchpoints) = (true, Vec::new(), false);
        self.entries.push(Entry { tracker, handle, number, is_enabled, search, breakpoints, lacks_watchpoints });
        self.sync_breakpoints(debugger, page)?;
        let added = self.entries.iter().find(|entry| entry.handle == handle);
        added.map(Entry::listed).ok_or_else(|| Error::target("the debugger has dropped the breakpoint"))
    }

    pub fn list(&self) -> Vec<TrackerListing> {
        self.entries.iter().map(Entry::listed).collect()
    }

    pub fn pass_signals(&mut self, debugger: &dyn Debugger, page: &mut Page) -> Result<()> {
        if self.passes_signals {
            return Ok(());
        }
        self.set(debugger, VM_ERROR)?;
        let left_to_do = debugger.pass_signals(&JVM_SIGNALS)?;
        self.passes_signals = true;
        page.context(format_args!(
            "The JVM raises {} on purpose, so they are now passed on. A fatal error still stops it.",
            JVM_SIGNALS.join(", ")
        ));
        left_to_do.into_iter().for_each(|advice| page.context(advice));
        Ok(())
    }

    /// Catches up with what has happened outside: another process, or a breakpoint that the user has deleted.
    pub fn update(&mut self, debugger: &dyn Debugger, page: &mut Page) -> Result<()> {
        if let Ok(target) = debugger.target() {
            self.enter_process(debugger, target.and_then(|target| target.pid()), page)?;
        }
        self.sync_breakpoints(debugger, page)
    }

    pub fn forget_process(&mut self, debugger: &dyn Debugger, page: &mut Page) -> Result<()> {
        self.enter_process(debugger, None, page)?;
        self.sync_breakpoints(debugger, page)
    }

    fn enter_process(&mut self, debugger: &dyn Debugger, pid: Option<u32>, page: &mut Page) -> Result<()> {
        if std::mem::replace(&mut self.pid, pid).is_none_or(|earlier| Some(earlier) == pid) {
            return Ok(());
        }
        self.has_failed = false;
        for entry in &mut self.entries {
            entry.breakpoints.retain(|breakpoint| matches!(breakpoint, Breakpoint::Function(_)));
            if !entry.tracker.forget_process()? {
                page.context(format_args!("{}: ends, because the process is gone", entry.name()));
                debugger.clear_breakpoint(entry.handle)?;
            }
        }
        Ok(())
    }

    /// Returns the handles of the trackers that stop here.
    pub fn on_hit(&mut self, debugger: &dyn Debugger, token: Token, page: &mut Page) -> Result<Vec<Token>> {
        let Some(target) = debugger.target()? else { return Ok(Vec::new()) };
        if self.pid != target.pid() {
            self.update(debugger, page)?;
        }
        let breakpoint = self.breakpoints.iter().find(|(_, each)| **each == token).map(|(breakpoint, _)| *breakpoint);
        let (Some(breakpoint), Some(selection)) = (breakpoint, target.selection()) else {
            return self.sync_breakpoints(debugger, page).map(|()| Vec::new());
        };
        if breakpoint == VM_ERROR {
            return Ok(Vec::from_iter(self.report_failure(debugger, page)?.then_some(token)));
        }
        let watched = self
            .breakpoints
            .keys()
            .copied()
            .filter(|breakpoint| matches!(breakpoint, Breakpoint::Write { .. }))
            .collect();
        let mut hit = Hit {
            breakpoint,
            watched,
            has_free_watchpoint: false,
            thread: selection.thread,
            sp: selection.sp,
            target: target.as_ref(),
        };
        let is_relevant_hit =
            |entry: &Entry, hit: &Hit| entry.breakpoints.contains(&breakpoint) && entry.tracker.is_relevant_hit(hit);
        if !self.entries.iter().any(|entry| is_relevant_hit(entry, &hit)) {
            return Ok(Vec::new());
        }
        hit.has_free_watchpoint = self.drop_deleted(debugger)? > hit.watched.len();
        let (mut stopping, mut ended) = (Vec::new(), Vec::new());
        for entry in self.entries.iter_mut().filter(|entry| is_relevant_hit(entry, &hit)) {
            let mut report = HitReport { name: entry.name(), page: Page::new(page.has_colour()) };
            let action = Session::in_debugger(debugger, entry.search.clone()).and_then(|session| {
                entry.tracker.on_hit(
                    &hit,
                    &LiveCompilation::new(&session, &session.vm()?, session.selected_thread()),
                    &mut report,
                )
            });
            let action = action.unwrap_or_else(|error| {
                // Another thread has ended the process meanwhile.
                if target.read(hit.sp, &mut [0]).is_err() {
                    return HitAction::Continue;
                }
                report.page.fault(format_args!("{}: ends, because {}", report.name, error.message));
                self.last_error = Some(error);
                HitAction::StopAndRemove
            });
            if entry.is_enabled || action == HitAction::StopAndRemove {
                page.document(&report.page.take());
            }
            stopping.extend((entry.is_enabled && action != HitAction::Continue).then_some(entry.handle));
            ended.extend((action == HitAction::StopAndRemove).then_some(entry.handle));
        }
        ended.into_iter().try_for_each(|handle| debugger.clear_breakpoint(handle))?;
        self.sync_breakpoints(debugger, page).map(|()| stopping)
    }

    /// The error handler reports in several steps, and only the first is shown.
    fn report_failure(&mut self, debugger: &dyn Debugger, page: &mut Page) -> Result<bool> {
        if std::mem::replace(&mut self.has_failed, true) {
            return Ok(false);
        }
        let search = self.entries.first().map(|entry| entry.search.clone()).unwrap_or_default();
        let request = Request { scope: Scope::Summary, threads: Threads::All };
        let evidence = Session::in_debugger(debugger, search).and_then(|session| session.evidence(request));
        let cause =
            evidence.ok().and_then(|evidence| Some(format!(": {}", failure(&evidence.crash.as_ref()?.failure))));
        page.fault(format_args!("the JVM has a fatal error{}", cause.unwrap_or_default()));
        page.context("`c2-explain` says more, and `continue` lets it write its hs_err file.");
        let told = self.tell_recorders(debugger, page, |tracker, live, report| tracker.on_fatal_error(live, report));
        told.inspect_err(|error| self.last_error = Some(error.clone())).map(|()| true)
    }

    /// The debugger has stopped all threads, for no reason of a tracker's.
    pub fn on_pause(&mut self, debugger: &dyn Debugger, page: &mut Page) -> Result<()> {
        self.tell_recorders(debugger, page, |tracker, live, report| tracker.on_pause(live, report))
    }

    fn tell_recorders(
        &mut self,
        debugger: &dyn Debugger,
        page: &mut Page,
        tell: impl Fn(&mut dyn Tracker, &LiveCompilation, &mut HitReport) -> Result<()>,
    ) -> Result<()> {
        let has_seen_c2 = |entry: &&mut Entry| entry.tracker.recorded().is_some_and(|it| it.compilations > 0);
        for entry in self.entries.iter_mut().filter(has_seen_c2) {
            let mut report = HitReport { name: entry.name(), page: Page::new(page.has_colour()) };
            let session = Session::in_debugger(debugger, entry.search.clone())?;
            tell(entry.tracker.as_mut(), &LiveCompilation::new(&session, &session.vm()?, None), &mut report)?;
            page.document(&report.page.take());
        }
        Ok(())
    }

    pub fn recorded(&mut self) -> Result<Recorded> {
        let recorded = self.entries.iter().find_map(|entry| entry.tracker.recorded());
        let lost = || Error::target("the debugger has dropped the recording's breakpoints");
        self.last_error.take().map_or_else(|| recorded.ok_or_else(lost), Err)
    }

    fn new_token(&mut self) -> Token {
        self.last_token += 1;
        self.last_token
    }

    fn set(&mut self, debugger: &dyn Debugger, breakpoint: Breakpoint) -> Result<()> {
        if !self.breakpoints.contains_key(&breakpoint) {
            let token = self.new_token();
            debugger.set_breakpoint(token, breakpoint, false)?;
            self.breakpoints.insert(breakpoint, token);
        }
        Ok(())
    }

    /// A tracker goes with its handle, or with any of its breakpoints. Returns how many watchpoints are ours to use.
    fn drop_deleted(&mut self, debugger: &dyn Debugger) -> Result<usize> {
        let states = debugger.breakpoint_states()?;
        self.breakpoints.retain(|_, token| states.enabled.contains_key(token));
        for entry in std::mem::take(&mut self.entries) {
            let is_whole = entry.breakpoints.iter().all(|breakpoint| self.breakpoints.contains_key(breakpoint));
            match states.enabled.get(&entry.handle).filter(|_| is_whole) {
                Some(&is_enabled) => self.entries.push(Entry { is_enabled, ..entry }),
                None => debugger.clear_breakpoint(entry.handle)?,
            }
        }
        Ok(HARDWARE_WATCHPOINTS.saturating_sub(states.users_watchpoints))
    }

    /// Sets the breakpoints that the trackers need now, and clears the others.
    fn sync_breakpoints(&mut self, debugger: &dyn Debugger, page: &mut Page) -> Result<()> {
        let available = self.drop_deleted(debugger)?;
        let wanted: Vec<_> = self.entries.iter().map(|entry| entry.tracker.wanted()).collect();
        let mut watchpoints: Vec<Breakpoint> = Vec::new();
        for &word in wanted
            .iter()
            .flat_map(|wanted| &wanted.watchpoints)
            .chain(wanted.iter().flat_map(|wanted| &wanted.optional_watchpoints))
        {
            if watchpoints.len() < available && !watchpoints.contains(&word) {
                watchpoints.push(word);
            }
        }
        self.clear_unless(debugger, |breakpoint| {
            !matches!(breakpoint, Breakpoint::Write { .. }) || watchpoints.contains(breakpoint)
        })?;
        watchpoints.retain(|&word| self.set(debugger, word).is_ok());
        let mut kept = vec![VM_ERROR];
        for (entry, wanted) in self.entries.iter_mut().zip(wanted) {
            let lacks = !wanted.watchpoints.iter().all(|word| watchpoints.contains(word));
            if !std::mem::replace(&mut entry.lacks_watchpoints, lacks) && lacks {
                page.context(format_args!(
                    "{}: needs {} hardware watchpoints and gets fewer, so it is slower, and says so if it notices a change late",
                    entry.name(),
                    wanted.watchpoints.len()
                ));
            }
            let has_optional = wanted.optional_watchpoints.iter().all(|word| watchpoints.contains(word));
            entry.breakpoints = wanted.code;
            entry.breakpoints.extend(wanted.checkpoints.into_iter().filter(|_| lacks));
            entry.breakpoints.extend(wanted.fallbacks.into_iter().filter(|_| !has_optional));
            let granted = wanted
                .watchpoints
                .into_iter()
                .chain(wanted.optional_watchpoints)
                .filter(|word| watchpoints.contains(word));
            entry.breakpoints.extend(granted);
            kept.extend(&entry.breakpoints);
        }
        self.clear_unless(debugger, |breakpoint| kept.contains(breakpoint))?;
        kept[1..].iter().try_for_each(|&breakpoint| self.set(debugger, breakpoint))
    }

    fn clear_unless(&mut self, debugger: &dyn Debugger, is_kept: impl Fn(&Breakpoint) -> bool) -> Result<()> {
        self.breakpoints
            .extract_if(|breakpoint, _| !is_kept(breakpoint))
            .try_for_each(|(_, token)| debugger.clear_breakpoint(token))
    }
}
