use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

use super::driver::OutputFile;
use super::{Availability, Command, Context};
use crate::analysis::monitor::{self, Observation};
use crate::c2::{Scope, sample_threads};
use crate::error::{Error, Result};
use crate::hotspot::{Vm, describe};
use crate::model::Sample;
use crate::render::json::{EndReason, MonitorEvent, milliseconds};
use crate::render::{self, Page};
use crate::session::Session;
use crate::snapshot;

/// A thread list that is being replaced, or another reader's pause, spoils a sample. This many in a row are no chance.
const MAX_FAILURES: u32 = 10;
/// How soon an interrupt is noticed.
const POLL: Duration = Duration::from_millis(50);

/// Watch a running JVM's compilations, and flag one that is stuck or only grows
#[derive(clap::Args)]
pub struct Monitor {
    /// The JVM to watch
    #[arg(long, value_name = "N")]
    pid: u32,
    /// Keep a snapshot of each flagged compilation, in this folder or under this name
    #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = ".")]
    save: Option<PathBuf>,
    /// The time between two samples
    #[arg(long, value_name = "SECONDS", default_value = "0.5", value_parser = seconds)]
    interval: Duration,
    /// How long a compilation may stay in one place before it is flagged
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    patience: Duration,
    /// End after this time, and not only on Ctrl-C or when the JVM exits
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    duration: Option<Duration>,
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds, at least 0.001")
}

impl Command for Monitor {
    const NAME: &'static str = "monitor";
    const EXAMPLE: &'static str = "--pid 4711 --save";
    const AVAILABILITY: Availability = Availability::ShellWithoutTarget;
    type Json = MonitorEvent;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        self.save.as_deref().map_or(Ok(()), check_destination)?;
        let session = context.session()?;
        let vm = session.vm()?;
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, interrupted.clone())
                .map_err(|cause| Error::unavailable(format!("signals can't be caught: {cause}")))?;
        }
        let mut run = MonitorRun { options: &self, context, session: &session, alarms: 0, saved: Vec::new() };
        let jvm = describe(&vm);
        let start = |page: &mut Page| {
            page.context(&jvm);
            render::monitor::headings(page);
        };
        run.context.answer(start, || MonitorEvent::Start { jvm: (&jvm).into() })?;
        let mut monitor = monitor::Monitor::new(self.patience);
        let reason = run.sample_until_end(&vm, &mut monitor, &interrupted)?;
        let (flags, pauses) = (run.alarms, monitor.pauses());
        let words = match reason {
            EndReason::Interrupted => "interrupted",
            EndReason::JvmExited => "the JVM has exited",
            EndReason::TimeIsUp => "the time is up",
        };
        context.answer(
            |page| render::monitor::end(page, words, flags, pauses.as_ref()),
            || MonitorEvent::End { reason, flags, pauses: pauses.as_ref().map(Into::into) },
        )
    }
}

/// Better now than after hours of waiting for the one compilation.
fn check_destination(path: &Path) -> Result<()> {
    let names_folder = path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
    let folder = if names_folder { path } else { path.parent().unwrap_or(path) };
    tempfile::tempfile_in(Path::new(".").join(folder))
        .map_err(|cause| Error::file(path, format_args!("can't be written: {}", cause.kind())))?;
    OutputFile::new(path, None).map(drop)
}

struct MonitorRun<'w, 'i, 'a> {
    options: &'w Monitor,
    context: &'w mut Context<'i, 'a, Monitor>,
    session: &'w Session,
    alarms: usize,
    /// Compile ids.
    saved: Vec<u32>,
}

impl MonitorRun<'_, '_, '_> {
    fn sample_until_end(
        &mut self,
        vm: &Vm,
        monitor: &mut monitor::Monitor,
        interrupted: &AtomicBool,
    ) -> Result<EndReason> {
        let (start, only) = (Instant::now(), self.context.invocation.common.thread);
        let (mut failures, mut has_seen_a_thread, mut due) = (0, false, Duration::ZERO);
        loop {
            let now = start.elapsed();
            if interrupted.load(Ordering::Relaxed) || self.context.invocation.reader_has_left {
                return Ok(EndReason::Interrupted);
            } else if vm.memory.target().read(vm.base, &mut [0]).is_err() {
                return Ok(EndReason::JvmExited);
            } else if self.options.duration.is_some_and(|duration| now >= duration) {
                return Ok(EndReason::TimeIsUp);
            } else if now < due {
                std::thread::sleep(POLL.min(due - now));
                continue;
            }
            due = now + self.options.interval;
            let samples = match sample_threads(vm, only) {
                Ok(samples) => samples,
                Err(error) if failures == MAX_FAILURES => return Err(error),
                Err(_) => {
                    (failures, due) = (failures + 1, now + 4 * POLL);
                    continue;
                }
            };
            (failures, has_seen_a_thread) = (0, has_seen_a_thread || !samples.is_empty());
            if let Some(id) = only.filter(|_| !has_seen_a_thread) {
                return Err(Error::not_found(format!("thread {id} is not a compiler thread")));
            }
            samples.iter().try_for_each(|sample| self.print_sample(sample, monitor.observe(sample, now), now))?;
        }
    }

    fn print_sample(&mut self, sample: &Sample, observation: Observation, now: Duration) -> Result<()> {
        let (at, thread) = (now.as_secs_f64(), || (&sample.thread).into());
        if observation.has_changed {
            let (seconds, pause_ms) = (observation.age.as_secs_f64(), sample.pause.map(milliseconds));
            self.context.answer(
                |page| render::monitor::sample(page, sample, now, observation.age),
                || MonitorEvent::Sample { at, thread: thread(), seconds, pause_ms },
            )?;
        }
        let Some(alarm) = observation.alarm else { return Ok(()) };
        self.alarms += 1;
        let (message, seconds) = (render::monitor::alarm_text(sample, &alarm), alarm.duration.as_secs_f64());
        let (symptom, within) = (alarm.symptom, alarm.within);
        self.context.answer(
            |page| page.fault(&message),
            || MonitorEvent::Flag { at, thread: thread(), symptom, seconds, within, message: message.clone() },
        )?;
        match self.save(sample) {
            Ok(None) => Ok(()),
            Ok(Some(file)) => self.context.answer(
                |page| page.context(format_args!("saved {file}")),
                || MonitorEvent::Saved { file: file.clone() },
            ),
            Err(error) => {
                let mut page = Page::default();
                page.line(format_args!("c2scope: no snapshot was saved: {}", error.message));
                self.context.invocation.console.print_stderr(&page.take());
                Ok(())
            }
        }
    }

    /// The file's name, unless no snapshot is wanted or this compilation has one.
    fn save(&mut self, sample: &Sample) -> Result<Option<String>> {
        let id =
            sample.thread.compile_id().filter(|id| sample.thread.compilation.is_some() && !self.saved.contains(id));
        let (Some(path), Some(id)) = (&self.options.save, id) else { return Ok(None) };
        let focus = self.session.focus(Some(sample.id), Scope::Everything)?;
        if focus.thread().task().is_none_or(|task| task.compile_id != Ok(id)) {
            return Err(Error::not_found(format!("compilation {id} has just ended")));
        }
        let mut evidence = Arc::unwrap_or_clone(focus.evidence);
        evidence.threads.retain(|thread| thread.id == Some(sample.id));
        let file = if path.is_dir() {
            path.join(format!("c2-{}-{id}.c2s", self.options.pid))
        } else if self.saved.is_empty() {
            path.clone()
        } else {
            path.with_extension(format!("{id}.c2s"))
        };
        OutputFile::new(&file, None)?.write(&snapshot::encode(evidence, snapshot::Privacy::default())?)?;
        self.saved.push(id);
        Ok(Some(file.display().to_string()))
    }
}
