//! What `explain` tells the user to do. Commands to paste stand on lines of their own, without a `# `.

use std::borrow::Cow;

use super::Page;
use crate::analysis::explain::{Blame, Explanation, Replay};
use crate::model::{CoreDump, Crash, Origin, ReplayFile, SitePath};

/// One word for a POSIX shell.
pub fn quoted(word: &str) -> Cow<'_, str> {
    // Most flags need nothing, though shlex would quote their `=` for fear of an assignment.
    let is_plain = word.starts_with('-') && word.chars().all(|c| c.is_ascii_alphanumeric() || "-+=:,._/".contains(c));
    if is_plain { word.into() } else { shlex::try_quote(word).unwrap_or_default() }
}

pub fn replay_command(replay: &Replay) -> String {
    let flags: Vec<_> = replay.flags.iter().map(|flag| quoted(flag)).collect();
    format!("java {} -cp \"$CLASSPATH\"", flags.join(" "))
}

pub fn what_to_do(page: &mut Page, explained: &Explanation) {
    let advice = &explained.advice;
    if let Some(exclude) = &advice.exclude {
        let goal = match explained.blame {
            Some(Blame::C2) => "To avoid the crash, keep this method from being compiled",
            Some(_) => "If it is always this method, keep it from being compiled",
            None => "To keep this method from being compiled",
        };
        page.context(format_args!("{goal}{}:", if exclude.is_wider { " (the * may match others too)" } else { "" }));
        page.line(format_args!("  {}", quoted(&exclude.flag)));
    }
    if let Some(narrower) = &advice.narrower {
        let start = if advice.exclude.is_some() { "Or try" } else { "Try" };
        page.context(format_args!("{start} turning off only {}; the fault may lie earlier:", narrower.turns_off));
        page.line(format_args!("  {}", narrower.flag));
    }
    if let Some(replay) = &advice.replay {
        let build = match replay.needs_debug_build {
            Some(true) => "in a debug build of this JDK, since its product build can't",
            Some(false) => "in this same build",
            None => "in the same JDK, a debug build of it before 20",
        };
        let lacks_flags = explained.evidence.origin == Origin::Report && explained.evidence.jvm.flags.is_empty();
        let flags = if lacks_flags { " and -XX: flags" } else { "" };
        page.context(format_args!("To replay the compilation {build}, with the application's class path{flags}:"));
        page.line(format_args!("  {}", replay_command(replay)));
        if replay.lacks_seed {
            page.context("The stress seed is not known, so a replay may take another course; -XX:RepeatCompilation=N tries N more.");
        }
    } else if explained.blame.is_some_and(Blame::may_be_c2)
        && explained.crash.is_some_and(|crash| crash.replay == ReplayFile::TurnedOff)
    {
        page.context("No replay file was written, because of -XX:-DumpReplayDataOnError.");
    }
}

/// What became of the core, and what to do about it.
pub fn core_text(core: &CoreDump, pid: Option<u32>) -> String {
    let shown = |path: &SitePath, otherwise: &str| path.text.clone().unwrap_or(otherwise.to_owned());
    match core {
        CoreDump::Written { at, limited } => {
            let limit = if *limited { " It may be cut short: next time run `ulimit -c unlimited` first." } else { "" };
            format!("The core should be at {}{limit}", shown(at, "a place that a snapshot doesn't keep."))
        }
        CoreDump::Piped { to } => {
            let program = shown(to, "a program");
            let pid = pid.map_or("PID".to_owned(), |pid| pid.to_string());
            let way = match &program {
                name if name.contains("systemd-coredump") => format!("`coredumpctl dump {pid} -o core` fetches it"),
                name if name.contains("apport") => "look in /var/lib/apport/coredump and /var/crash".to_owned(),
                name if name.contains("abrt") => "`abrt-cli list` shows where it is".to_owned(),
                _ => "`sysctl kernel.core_pattern=core` gets a plain file next time".to_owned(),
            };
            format!("The core was handed to {}; {way}.", program.split(' ').next().unwrap_or_default())
        }
        CoreDump::NoLimit => "No core was written: core dumps were disabled. Next time run `ulimit -c unlimited` \
            before starting Java (Docker: `--ulimit core=-1`; systemd: `LimitCORE=infinity`)."
            .to_owned(),
        CoreDump::TurnedOff => {
            "No core was written, because of -XX:-CreateCoredumpOnCrash. Next time leave that flag out.".to_owned()
        }
        CoreDump::NoMinidumps => "No core was written: Windows needs -XX:+CreateCoredumpOnCrash for one (JDK 8: \
            -XX:+CreateMinidumpOnCrash)."
            .to_owned(),
        CoreDump::Failed { reason } => match reason.text.as_deref().filter(|reason| !reason.is_empty()) {
            Some(reason) => format!("No core could be written: {reason}"),
            None => "No core could be written.".to_owned(),
        },
    }
}

pub fn files(page: &mut Page, explained: &Explanation, crash: &Crash) {
    let jvm = &explained.evidence.jvm;
    crash.core.iter().for_each(|core| page.context(core_text(core, jvm.pid)));
    if let (ReplayFile::At(SitePath { text: Some(path) }), Some(_)) = (&crash.replay, explained.thread) {
        page.context(format_args!("The replay file should be at {path}"));
    }
    if explained.evidence.origin == Origin::Report && explained.blame == Some(Blame::C2) {
        let which = if jvm.is_on_windows() { "A core from Linux or macOS" } else { "A core" };
        page.context(format_args!(
            "{which} would add the whole graph, the loop tree and the nodes that the frames held."
        ));
    }
}
