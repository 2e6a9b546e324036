mod runner;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use super::monitor::seconds;
use super::{Availability, Command, Context, Status};
use crate::analysis::workaround::{Ending, Search, TrialResult, search};
use crate::error::{Error, Result};
use crate::render::json::WorkaroundView;
use crate::render::{counted, workaround};
use runner::ProcessRunner;

const TIME_LIMIT: Duration = Duration::from_secs(600);

/// Run a command that crashes again and again, and print the flags that avoid the crash
#[derive(clap::Args)]
pub struct Workaround {
    /// Also try this JDK's `java`, or its home folder (may be repeated)
    #[arg(long, value_name = "JAVA")]
    also: Vec<PathBuf>,
    /// Search for up to this time [default: 600, or about 45 if by then something works that leaves C2 on]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Stop each run after this time [default: a few times as long as the crash takes]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    run_time: Option<Duration>,
    /// Count a run that has to be stopped as failed, for a command that hangs
    #[arg(long, requires = "run_time")]
    must_end: bool,
    /// The command: `java` and its arguments, or a script that starts it
    #[arg(value_name = "COMMAND", last = true, required = true)]
    command: Vec<OsString>,
}

impl Command for Workaround {
    const NAME: &'static str = "workaround";
    const EXAMPLE: &'static str = "-- java -jar app.jar";
    const AVAILABILITY: Availability = Availability::ShellWithoutTarget;
    type Json = WorkaroundView;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let other_javas = self.other_javas()?;
        let arguments: Vec<String> = self.command[1..].iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let Workaround { run_time, must_end, .. } = self;
        let (time_limit, is_thorough) = (self.time_limit.unwrap_or(TIME_LIMIT), self.time_limit.is_some());
        let options =
            Search { arguments: &arguments, other_javas: &other_javas, time_limit, is_thorough, run_time, must_end };
        let found = search(&options, &mut ProcessRunner::new(&self.command, time_limit, context.invocation.console)?)?;
        match &found.example {
            None => {
                let error = Error::not_found("the command had neither failed nor ended when the time was up");
                return Err(error.hint("Give it more with --time-limit. If it hangs, use --run-time with --must-end."));
            }
            Some(run) if run.ending == Ending::Refused => {
                return Err(Error::usage("the JVM doesn't start with this command").hints(&run.last_line));
            }
            Some(run) if found.baseline.failures == 0 => {
                let runs = counted(found.baseline.runs as usize, "run");
                let is_idle_replay = run.replay.as_ref().is_some_and(|(compiled, _)| compiled.is_empty());
                let hint =
                    "The replay compiled nothing. It needs the same JDK release and the application's class path.";
                return Err(Error::not_found(format!("the command didn't fail in {runs}"))
                    .hints(is_idle_replay.then_some(hint)));
            }
            Some(_) => {}
        }
        if !found.trials.iter().any(|trial| trial.result == TrialResult::Works) {
            context.invocation.status = Status::Violations;
        }
        context.answer(|page| workaround::findings(page, &found), || WorkaroundView::new(&found))
    }
}

impl Workaround {
    fn other_javas(&self) -> Result<Vec<PathBuf>> {
        if !self.also.is_empty() && PathBuf::from(&self.command[0]).file_name() != Some("java".as_ref()) {
            return Err(Error::usage("--also needs a command that begins with `java`"));
        }
        let program = |path: &PathBuf| match if path.is_dir() { path.join("bin/java") } else { path.clone() } {
            java if java.is_file() => std::path::absolute(&java).map_err(|cause| Error::file(&java, cause)),
            java => Err(Error::file(&java, "there is no such program")),
        };
        self.also.iter().map(program).collect()
    }
}
