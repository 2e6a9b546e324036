//! All trackers of this debugger, and the traps that are set for them.

use std::collections::HashMap;
use std::sync::LazyLock;

use parking_lot::{Mutex, MutexGuard};

use super::compilations::COMPILE_METHOD;
use super::{Hit, Report, Tracker, Verdict};
use crate::c2::{Request, Scope, Threads};
use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::live::Look;
use crate::render::Page;
use crate::render::explanation::failure;
use crate::session::{Debugger, Session, Token, Trap};

/// x86 has this many, and so have the common Arm cores.
const HARDWARE_WATCHPOINTS: usize = 4;
/// Null checks, safepoint polls, stack banging, division, mapped files, deoptimisation, and suspending a thread.
const JVM_SIGNALS: [&str; 6] = ["SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL", "SIGPIPE", "SIGUSR2"];
/// Every fatal error gets here, with its record filled in.
const VM_ERROR: Trap = Trap::Function("VMError::report");

static BOARD: LazyLock<Mutex<Board>> = LazyLock::new(Mutex::default);

#[derive(Default)]
pub struct Board {
    entries: Vec<Entry>,
    traps: HashMap<Trap, Token>,
    last_token: Token,
    passes_signals: bool,
    /// The process that the addresses belong to.
    pid: Option<u32>,
    has_failed: bool,
}

struct Entry {
    tracker: Box<dyn Tracker>,
    /// A breakpoint that stands for the tracker in the debugger's list, where the user deletes or disables it.
    handle: Token,
    number: i64,
    is_enabled: bool,
    search: Search,
    traps: Vec<Trap>,
    lacks_watchpoints: bool,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Listed {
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

    fn listed(&self) -> Listed {
        let address =
            |trap: &Trap| if let Trap::Write { address, .. } = trap { Some(format!("{address:#x}")) } else { None };
        Listed {
            number: self.number,
            command: self.tracker.command(),
            waits_for: self.tracker.describe(),
            enabled: self.is_enabled,
            watchpoints: self.traps.iter().filter_map(address).collect(),
        }
    }
}

impl Board {
    /// Fails where something that the board has asked of the debugger leads back to it.
    pub fn get() -> Result<MutexGuard<'static, Board>> {
        BOARD.try_lock().ok_or_else(|| Error::usage("c2scope is busy with a breakpoint"))
    }

    pub fn add(
        &mut self,
        debugger: &dyn Debugger,
        tracker: Box<dyn Tracker>,
        search: Search,
        page: &mut Page,
    ) -> Result<Listed> {
        self.update(debugger, page)?;
        self.pass_signals(debugger, page)?;
        let handle = self.new_token();
        let number = debugger.set_trap(handle, Trap::Function(COMPILE_METHOD), true)?;
        page.context(format_args!("{} {number}: waits for {}", tracker.command(), tracker.describe()));
        let (is_enabled, traps, lacks_watchpoints) = (true, Vec::new(), false);
        self.entries.push(Entry { tracker, handle, number, is_enabled, search, traps, lacks_watchpoints });
        self.arrange(debugger, page)?;
        let added = self.entries.iter().find(|entry| entry.handle == handle);
        added.map(Entry::listed).ok_or_else(|| Error::target("the debugger has dropped the breakpoint"))
    }

    pub fn list(&self) -> Vec<Listed> {
        self.entries.iter().map(Entry::listed).collect()
    }

    pub fn pass_signals(&mut self, debugger: &dyn Debugger, page: &mut Page) -> Result<()> {
        if self.passes_signals {
            return Ok(());
        }
        self.set(debugger, VM_ERROR)?;
        debugger.pass_signals(&JVM_SIGNALS)?;
        self.passes_signals = true;
        page.context(format_args!(
            "The JVM raises {} on purpose, so they are now passed on. A fatal error still stops it.",
            JVM_SIGNALS.join(", ")
        ));
        Ok(())
    }

    /// Catches up with what has happened outside: another process, or a breakpoint that the user has deleted.
    pub fn update(&mut self, debugger: &dyn Debugger, page: &mut Page) -> Result<()> {
        if let Ok(target) = debugger.target() {
            self.enter_process(debugger, target.and_then(|target| target.pid()), page)?;
        }
        self.arrange(debugger, page)
    }

    pub fn forget_process(&mut self, debugger: &dyn Debugger, page: &mut Page) -> Result<()> {
        self.enter_process(debugger, None, page)?;
        self.arrange(debugger, page)
    }

    fn enter_process(&mut self, debugger: &dyn Debugger, pid: Option<u32>, page: &mut Page) -> Result<()> {
        if std::mem::replace(&mut self.pid, pid).is_none_or(|earlier| Some(earlier) == pid) {
            return Ok(());
        }
        self.has_failed = false;
        for entry in &mut self.entries {
            entry.traps.retain(|trap| matches!(trap, Trap::Function(_)));
            if !entry.tracker.forget_process() {
                page.context(format_args!("{}: ends, because the process is gone", entry.name()));
                debugger.clear_trap(entry.handle)?;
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
        let trap = self.traps.iter().find(|(_, each)| **each == token).map(|(trap, _)| *trap);
        let (Some(trap), Some(selection)) = (trap, target.selection()) else {
            return self.arrange(debugger, page).map(|()| Vec::new());
        };
        if trap == VM_ERROR {
            return Ok(Vec::from_iter(self.report_failure(debugger, page).then_some(token)));
        }
        let watched = self.traps.keys().copied().filter(|trap| matches!(trap, Trap::Write { .. })).collect();
        let mut hit = Hit {
            trap,
            watched,
            has_free_watchpoint: false,
            thread: selection.thread,
            sp: selection.sp,
            target: target.as_ref(),
        };
        let is_concerned = |entry: &Entry, hit: &Hit| entry.traps.contains(&trap) && entry.tracker.is_concerned(hit);
        if !self.entries.iter().any(|entry| is_concerned(entry, &hit)) {
            return Ok(Vec::new());
        }
        hit.has_free_watchpoint = self.drop_deleted(debugger)? > hit.watched.len();
        let (mut stopping, mut ended) = (Vec::new(), Vec::new());
        for entry in self.entries.iter_mut().filter(|entry| is_concerned(entry, &hit)) {
            let mut report = Report { name: entry.name(), page: Page::new(page.has_colour()) };
            let verdict = Session::in_debugger(debugger, entry.search.clone()).and_then(|session| {
                entry.tracker.on_hit(&hit, &Look::new(&session, &session.vm()?, session.selected_thread()), &mut report)
            });
            let verdict = verdict.unwrap_or_else(|error| {
                report.page.fault(format_args!("{}: ends, because {}", report.name, error.message));
                Verdict::End
            });
            if entry.is_enabled || verdict == Verdict::End {
                page.document(&report.page.take());
            }
            stopping.extend((entry.is_enabled && verdict != Verdict::Continue).then_some(entry.handle));
            ended.extend((verdict == Verdict::End).then_some(entry.handle));
        }
        ended.into_iter().try_for_each(|handle| debugger.clear_trap(handle))?;
        self.arrange(debugger, page).map(|()| stopping)
    }

    /// The error handler reports in several steps, and only the first is news.
    fn report_failure(&mut self, debugger: &dyn Debugger, page: &mut Page) -> bool {
        if std::mem::replace(&mut self.has_failed, true) {
            return false;
        }
        let search = self.entries.first().map(|entry| entry.search.clone()).unwrap_or_default();
        let request = Request { scope: Scope::Summary, threads: Threads::All };
        let evidence = Session::in_debugger(debugger, search).and_then(|session| session.evidence(request));
        let cause =
            evidence.ok().and_then(|evidence| Some(format!(": {}", failure(&evidence.crash.as_ref()?.failure))));
        page.fault(format_args!("the JVM has a fatal error{}", cause.unwrap_or_default()));
        page.context("`c2-explain` says more, and `continue` lets it write its hs_err file.");
        true
    }

    fn new_token(&mut self) -> Token {
        self.last_token += 1;
        self.last_token
    }

    fn set(&mut self, debugger: &dyn Debugger, trap: Trap) -> Result<()> {
        if !self.traps.contains_key(&trap) {
            let token = self.new_token();
            debugger.set_trap(token, trap, false)?;
            self.traps.insert(trap, token);
        }
        Ok(())
    }

    /// A tracker goes with its handle, or with any of its traps. Returns how many watchpoints are ours to use.
    fn drop_deleted(&mut self, debugger: &dyn Debugger) -> Result<usize> {
        let states = debugger.trap_states()?;
        self.traps.retain(|_, token| states.enabled.contains_key(token));
        for entry in std::mem::take(&mut self.entries) {
            let is_whole = entry.traps.iter().all(|trap| self.traps.contains_key(trap));
            match states.enabled.get(&entry.handle).filter(|_| is_whole) {
                Some(&is_enabled) => self.entries.push(Entry { is_enabled, ..entry }),
                None => debugger.clear_trap(entry.handle)?,
            }
        }
        Ok(HARDWARE_WATCHPOINTS.saturating_sub(states.users_watchpoints))
    }

    /// Sets the traps that the trackers need now, and clears the others.
    fn arrange(&mut self, debugger: &dyn Debugger, page: &mut Page) -> Result<()> {
        let watchpoints = self.drop_deleted(debugger)?;
        let needs: Vec<_> = self.entries.iter().map(|entry| entry.tracker.needs()).collect();
        let mut words: Vec<Trap> = Vec::new();
        for &word in needs.iter().flat_map(|needs| &needs.words).chain(needs.iter().flat_map(|needs| &needs.spare)) {
            if words.len() < watchpoints && !words.contains(&word) {
                words.push(word);
            }
        }
        self.clear_unless(debugger, |trap| !matches!(trap, Trap::Write { .. }) || words.contains(trap))?;
        words.retain(|&word| self.set(debugger, word).is_ok());
        let mut wanted = vec![VM_ERROR];
        for (entry, needs) in self.entries.iter_mut().zip(needs) {
            let lacks = !needs.words.iter().all(|word| words.contains(word));
            if !std::mem::replace(&mut entry.lacks_watchpoints, lacks) && lacks {
                page.context(format_args!(
                    "{}: needs {} hardware watchpoints and gets fewer, so it is slower, and says so if it notices a change late",
                    entry.name(),
                    needs.words.len()
                ));
            }
            let has_spare = needs.spare.iter().all(|word| words.contains(word));
            entry.traps = needs.code;
            entry.traps.extend(needs.checkpoints.into_iter().filter(|_| lacks));
            entry.traps.extend(needs.detours.into_iter().filter(|_| !has_spare));
            let granted = needs.words.into_iter().chain(needs.spare).filter(|word| words.contains(word));
            entry.traps.extend(granted);
            wanted.extend(&entry.traps);
        }
        self.clear_unless(debugger, |trap| wanted.contains(trap))?;
        wanted[1..].iter().try_for_each(|&trap| self.set(debugger, trap))
    }

    fn clear_unless(&mut self, debugger: &dyn Debugger, is_kept: impl Fn(&Trap) -> bool) -> Result<()> {
        self.traps.extract_if(|trap, _| !is_kept(trap)).try_for_each(|(_, token)| debugger.clear_trap(token))
    }
}
