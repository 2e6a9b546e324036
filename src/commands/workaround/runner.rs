//! Runs the user's command in the user's folder, and keeps all that a crash would leave there elsewhere.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use regex::regex;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::analysis::workaround::{Change, Ending, Run, Runner};
use crate::commands::Console;
use crate::commands::java_options;
use crate::error::{Error, Result};
use crate::model::Evidence;
use crate::render::{Page, workaround};
use crate::report;

const NAP: Duration = Duration::from_millis(10);
/// For a JVM to write its report, or to run its shutdown hooks.
const GRACE: Duration = Duration::from_secs(3);
const MOST_OUTPUT_READ: u64 = 16 << 20;

pub struct ProcessRunner<'a> {
    command: &'a [OsString],
    deadline: Instant,
    interrupted: Arc<AtomicBool>,
    console: &'a mut dyn Console,
}

fn failed(cause: std::io::Error) -> Error {
    Error::target(format!("a trial can't be made: {cause}"))
}

/// Linux writes no core under a limit of one byte, and unlike under 0 hands none to a program either.
fn forbid_cores() -> std::io::Result<()> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls get a pointer to a whole `rlimit`.
    let status = unsafe {
        libc::getrlimit(libc::RLIMIT_CORE, &mut limit);
        let least = limit.rlim_max.min(cfg!(target_os = "linux").into());
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: least, rlim_max: least })
    };
    if status == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
}

fn reports_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths =
        folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, _>>());
    Ok(paths.map_err(failed)?.into_iter().filter(|path| path.extension() == Some("log".as_ref())).collect())
}

fn crash_in(text: impl Read) -> Option<Arc<Evidence>> {
    // A program's output is usually no report at all.
    let reports = report::read(text, &Default::default()).ok()?;
    reports.into_iter().map(|report| report.evidence).find(|it| it.crash.is_some() && it.jvm.pid.is_some())
}

impl<'a> ProcessRunner<'a> {
    pub fn new(command: &'a [OsString], time_limit: Duration, console: &'a mut dyn Console) -> Result<Self> {
        forbid_cores().map_err(failed)?;
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register(signal, interrupted.clone()).map_err(failed)?;
        }
        Ok(ProcessRunner { command, deadline: Instant::now() + time_limit, interrupted, console })
    }

    fn is_replay(&self) -> bool {
        self.command.iter().any(|word| word == "-XX:+ReplayCompiles")
    }

    fn must_stop(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed) || Instant::now() >= self.deadline
    }

    fn flags(&self, change: Option<&Change>, is_batch: bool, folder: &Path) -> Vec<String> {
        let mut flags = vec![format!("-XX:ErrorFile={}/hs_err_pid%p.log", folder.display())];
        flags.extend(["-XX:-DumpReplayDataOnError", "-XX:-ShowMessageBoxOnError"].map(String::from));
        flags.extend(self.is_replay().then(|| "-XX:+PrintCompilation".to_owned()));
        flags.extend(is_batch.then(|| "-Xbatch".to_owned()));
        flags.extend(change.map(Change::flags).unwrap_or_default());
        flags
    }

    fn start(&self, change: Option<&Change>, flags: &[String], output: &File) -> Result<Child> {
        let program = if let Some(Change::OtherJava(java)) = change { java.as_os_str() } else { &self.command[0] };
        let is_dropped = |word: &&OsString| matches!(change, Some(Change::Drop(flag)) if *word == flag.as_str());
        Command::new(program)
            .args(self.command[1..].iter().filter(|word| !is_dropped(word)))
            .envs([java_options::with(flags)])
            .stdin(Stdio::null())
            .stdout(output.try_clone().map_err(failed)?)
            .stderr(output.try_clone().map_err(failed)?)
            .process_group(0)
            .spawn()
            .map_err(|cause| Error::file(Path::new(program), cause))
    }

    /// `None` if it had to be stopped.
    fn wait(&self, child: &mut Child, cut_off: Option<Duration>, folder: &Path) -> Result<Option<ExitStatus>> {
        let start = Instant::now();
        let status = wait_until(child, || self.must_stop() || cut_off.is_some_and(|time| start.elapsed() >= time))?;
        if status.is_some() {
            return Ok(status);
        }
        let group = Pid::from_raw(child.id() as i32);
        // An error means that the group has just ended.
        if reports_in(folder)?.is_empty() {
            let _ = killpg(group, Signal::SIGTERM);
        }
        let asked = Instant::now();
        wait_until(child, || asked.elapsed() >= GRACE)?;
        let _ = killpg(group, Signal::SIGKILL);
        child.wait().map_err(failed)?;
        Ok(None)
    }
}

fn wait_until(child: &mut Child, is_over: impl Fn() -> bool) -> Result<Option<ExitStatus>> {
    loop {
        match child.try_wait().map_err(failed)? {
            None if !is_over() => std::thread::sleep(NAP),
            status => return Ok(status),
        }
    }
}

impl Runner for ProcessRunner<'_> {
    fn run(&mut self, change: Option<&Change>, is_batch: bool, cut_off: Option<Duration>) -> Result<Option<Run>> {
        if self.must_stop() {
            return Ok(None);
        }
        let folder = tempfile::tempdir().map_err(failed)?;
        let (log, start) = (folder.path().join("output"), Instant::now());
        let mut child =
            self.start(change, &self.flags(change, is_batch, folder.path()), &File::create(&log).map_err(failed)?)?;
        let status = self.wait(&mut child, cut_off, folder.path())?;
        let time = start.elapsed();
        if status.is_none() && self.must_stop() {
            return Ok(None);
        }
        let mut output = Vec::new();
        File::open(&log).and_then(|file| file.take(MOST_OUTPUT_READ).read_to_end(&mut output)).map_err(failed)?;
        let output = String::from_utf8_lossy(&output);
        let report = reports_in(folder.path())?.first().map(File::open).transpose().map_err(failed)?;
        let has_report = report.is_some();
        let crash = report.and_then(crash_in).or_else(|| crash_in(output.as_bytes()));
        let refusal = regex!(
            r"Could not create the Java Virtual Machine|Error occurred during initialization of|Could not find or load main class|Unable to access jarfile"
        );
        let ending = match (crash, status) {
            (Some(evidence), _) => Ending::Crashed(evidence),
            _ if has_report => Ending::Killed(libc::SIGABRT),
            (None, None) => Ending::CutOff,
            (None, Some(status)) if !status.success() && refusal.is_match(&output) => Ending::Refused,
            (None, Some(status)) => {
                status.code().map_or_else(|| Ending::Killed(status.signal().unwrap_or(0)), Ending::Exited)
            }
        };
        let mut lines = output.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("Picked up "));
        // The JVM gives its reason first.
        let line = if ending == Ending::Refused { lines.next() } else { lines.rfind(|line| !line.starts_with('\t')) };
        let replay = self.is_replay().then(|| report::replay_output(&output)).map(|it| (it.compiled, it.errors));
        Ok(Some(Run { ending, time, last_line: line.map(|line| line.chars().take(300).collect()), replay }))
    }

    fn announce(&mut self, change: Option<&Change>, is_batch: bool) {
        let unchanged = if is_batch { "the command with -Xbatch" } else { "the command as it is" };
        let mut page = Page::default();
        page.line(format_args!("trying {}", change.map_or(unchanged.to_owned(), workaround::label)));
        self.console.print_stderr(&page.take());
    }
}
