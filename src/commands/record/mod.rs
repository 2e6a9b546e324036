mod debugger;
mod program;

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use super::driver::OutputFile;
use super::monitor::seconds;
use super::{Availability, Command, Context, Status};
use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::live::MethodPattern;
use crate::live::tracking::{Recorded, Recorder, RecordingFile, TrackerListing, TrackerRegistry};
use crate::render::{Page, counted};
use crate::session::Debugger;
use debugger::DebuggerProcess;
use program::Program;

/// Run a JVM, and keep the graph at every step of the compilation that fails
#[derive(clap::Args)]
pub struct Record {
    /// The recording to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Record this method, whether or not it fails: Foo::bar. Without it, a first run finds the method
    #[arg(long, value_name = "PATTERN")]
    method: Option<MethodPattern>,
    /// A compilation that gets no further for this long has hung, and the JVM is ended
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    patience: Duration,
    /// The gdb or lldb to use [default: gdb, or else lldb]
    #[arg(long, value_name = "PROGRAM")]
    debugger: Option<PathBuf>,
    /// In a debugger, stop the JVM when this step has been recorded
    #[arg(long, value_name = "N", requires = "method", conflicts_with = "command")]
    stop_after: Option<u32>,
    /// In a shell, the command that starts the JVM
    #[arg(value_name = "JAVA", last = true)]
    command: Vec<OsString>,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub enum RecordJson {
    Written {
        file: String,
        #[serde(flatten)]
        recorded: Recorded,
    },
    /// In a debugger.
    Waiting(Vec<TrackerListing>),
}

impl From<Vec<TrackerListing>> for RecordJson {
    fn from(added: Vec<TrackerListing>) -> Self {
        RecordJson::Waiting(added)
    }
}

/// What the shell's command hands to its debugger.
#[derive(serde::Serialize, serde::Deserialize)]
struct Settings {
    output: OsString,
    method: Option<String>,
    patience: Duration,
    debug_dirs: Vec<OsString>,
    debug_file: Option<OsString>,
}

const CONSTANTS: &str = "A recording keeps names and constants. `c2scope save` makes one that is safe to send.";

impl Command for Record {
    const NAME: &'static str = "record";
    const EXAMPLE: &'static str = "-o run.c2s";
    const AVAILABILITY: Availability = Availability::DebuggerAndShellWithoutTarget;
    type Json = RecordJson;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        if self.output == std::path::Path::new("-") || self.output.metadata().is_ok_and(|file| !file.is_file()) {
            return Err(Error::usage("a recording is written again and again, and so needs a plain file"));
        }
        OutputFile::new(&self.output, None)?.require_writable()?;
        let output = std::path::absolute(&self.output).map_err(|cause| Error::file(&self.output, cause))?;
        match (context.invocation.debugger, self.command.is_empty()) {
            (Some(_), true) => {
                context.invocation.console.print_stderr(&format!("# {CONSTANTS}\n"));
                context.track_from_start(|live| {
                    Recorder::new(self.method, self.patience, self.stop_after, Box::new(output), live)
                })
            }
            (Some(_), false) => Err(Error::usage("c2-record takes no command; start the JVM with `run`")),
            (None, true) => {
                Err(Error::usage("name the command that starts the JVM").hint("c2scope record -o run.c2s -- java …"))
            }
            (None, false) => self.run_in_shell(output, context),
        }
    }
}

impl Record {
    fn run_in_shell(self, output: PathBuf, context: &mut Context<Self>) -> Result<()> {
        let Search { debug_dirs, debug_file, .. } = context.invocation.common.search();
        let settings = Settings {
            output: output.into(),
            method: self.method.as_ref().map(ToString::to_string),
            patience: self.patience,
            debug_dirs: debug_dirs.into_iter().map(Into::into).collect(),
            debug_file: debug_file.map(Into::into),
        };
        let package = context.invocation.console.package_folder()?;
        let mut debugger = DebuggerProcess::start(self.debugger.as_deref(), &package, &settings)?;
        // Standard output is the program's.
        context.invocation.answers_on_stderr = true;
        let (status, mut recorded) = Program::shown(&self.command).run(&mut debugger)?;
        let mut say = |text: String| {
            let mut page = Page::default();
            page.context(text);
            context.invocation.console.print_stderr(&page.take());
        };
        if recorded.has_hung {
            say("The compilation got no further, so the JVM was ended.".to_owned());
        }
        // Recording slows the compiler and not the program, which may then end first unless it is told to wait.
        for waits_for_compiler in [false, true] {
            let why = match recorded.contents.as_ref().map(|it| (it, it.failure.as_ref())) {
                _ if program::was_interrupted() => break,
                Some((first, Some(failure))) if first.is_last_step_only && !waits_for_compiler => {
                    format!("C2 {failure} in {}. Running the command again, unseen, to record its steps.", first.method)
                }
                Some((first, Some(_))) if first.is_last_step_only => {
                    "It didn't fail. Once more, with -Xbatch.".to_owned()
                }
                None | Some((_, None)) if recorded.was_cut_short && waits_for_compiler => {
                    "The program ended before the compilation did. Running it again, unseen, with -Xbatch.".to_owned()
                }
                _ => continue,
            };
            say(why);
            let seed = recorded.stress_seed.map(|seed| format!("-XX:+UnlockDiagnosticVMOptions -XX:StressSeed={seed}"));
            let options: Vec<String> =
                seed.into_iter().chain(waits_for_compiler.then(|| "-Xbatch".to_owned())).collect();
            (_, recorded) = Program::hidden(&self.command, &options).run(&mut debugger)?;
        }
        context.invocation.status = Status::OfProgram(status);
        context.answer(
            |page| self.describe(page, &recorded),
            || RecordJson::Written { file: self.output.display().to_string(), recorded: recorded.clone() },
        )
    }

    fn describe(&self, page: &mut Page, recorded: &Recorded) {
        let Some(contents) = &recorded.contents else {
            page.context(match (&self.method, recorded.compilations) {
                (_, 0) => {
                    "Nothing was recorded: C2 compiled nothing in this process. A script must start java with `exec`."
                        .to_owned()
                }
                (Some(method), _) => format!("Nothing was recorded: C2 compiled no method that matches {method}."),
                (None, count) => format!(
                    "Nothing was recorded: none of {} crashed, hung or bailed out. --method records a healthy one.",
                    counted(count as usize, "C2 compilation")
                ),
            });
            return;
        };
        let (file, steps) = (self.output.display(), counted(contents.steps as usize, "step"));
        let failure = contents.failure.as_ref().map(|failure| format!(", which {failure}")).unwrap_or_default();
        page.context(format_args!(
            "{file}: {steps} of {}{failure}; {} KB",
            contents.method,
            contents.bytes.div_ceil(1000)
        ));
        if contents.is_last_step_only {
            page.context(
                "It holds only the failure, since no later run failed too. --method records in the first run.",
            );
        }
        page.context(CONSTANTS);
        let name = self.output.to_string_lossy();
        let next = if contents.failure.is_some() { "explain" } else { "steps" };
        shlex::try_quote(&name).iter().for_each(|name| page.context(format_args!("Next: c2scope {next} {name}")));
    }
}

impl RecordingFile for PathBuf {
    fn replace(&mut self, bytes: &[u8]) -> Result<()> {
        OutputFile::new(self, None)?.write(bytes)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let written = File::options().append(true).open(&self).and_then(|mut file| file.write_all(bytes));
        written.map_err(|cause| Error::file(self, format_args!("can't be written: {cause}")))
    }
}

/// Inside the debugger that the shell's command has started.
pub fn record_for_shell(debugger: &dyn Debugger, settings: &str) -> Result<()> {
    let settings: Settings = serde_json::from_str(settings).map_err(|cause| Error::usage(cause.to_string()))?;
    let method = settings.method.as_deref().map(str::parse).transpose()?;
    let recorder = Recorder::new(method, settings.patience, None, Box::new(PathBuf::from(settings.output)), None)?;
    let debug_dirs = settings.debug_dirs.into_iter().map(Into::into).collect();
    let search = Search { debug_dirs, debug_file: settings.debug_file.map(Into::into), ..Search::default() };
    TrackerRegistry::get()?.add(debugger, Box::new(recorder), search, &mut Page::default()).map(drop)
}
