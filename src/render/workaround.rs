//! What `workaround` has found.

use super::advice::{quoted, quoted_words};
use super::{Page, counted, explanation, summary};
use crate::analysis::explain::{ExcludedFrom, explain};
use crate::analysis::workaround::{Change, Ending, Findings, Run, Trial, TrialResult};
use crate::model::ThreadChoice;

/// Short, for a list.
pub fn label(change: &Change) -> String {
    match change {
        Change::Drop(flag) => format!("without {}", quoted(flag)),
        Change::OtherJava(java) => java.display().to_string(),
        Change::Switch(switch) => switch.flag(),
        Change::Exclude(_) => format!("to {}", description(change)),
        Change::WithoutCompiler(_, flags) => flags.join(" "),
    }
}

pub fn description(change: &Change) -> String {
    match change {
        Change::Drop(flag) => format!("leave out {}", quoted(flag)),
        Change::OtherJava(java) => format!("use {}", java.display()),
        Change::Switch(switch) => format!("turn off {}", switch.turns_off),
        Change::Exclude(methods) => {
            let names = methods.iter().map(|(method, _)| method.to_string()).collect::<Vec<_>>().join(", ");
            let is_c2_only = methods.iter().all(|(_, exclusion)| exclusion.from == ExcludedFrom::C2);
            format!("keep {} from {names}", if is_c2_only { "C2" } else { "both compilers" })
        }
        Change::WithoutCompiler(compiler, _) => format!("turn {compiler} off"),
    }
}

pub fn failure(run: &Run) -> String {
    let last_line = run.last_line.as_ref().map(|line| format!(", after: {line}")).unwrap_or_default();
    match &run.ending {
        Ending::Crashed(evidence) => {
            let what = evidence.crash.iter().map(|crash| explanation::failure(&crash.failure));
            let whose = explain(evidence, ThreadChoice::default()).map(|explained| summary::summary(&explained));
            what.chain(whose).collect::<Vec<_>>().join(". ")
        }
        Ending::Exited(status) => format!("it ends with status {status}{last_line}"),
        Ending::Killed(signal) => format!("it dies of signal {signal}{last_line}"),
        Ending::Refused => format!("the JVM doesn't start{last_line}"),
        Ending::CutOff => "it doesn't end".to_owned(),
    }
}

fn evidence(trial: &Trial) -> String {
    let mut text = format!("{} without the failure", counted(trial.passes as usize, "run"));
    text.extend(trial.cut_off.map(|time| format!(", stopped after at most {:.0} s", time.as_secs_f64())));
    text.extend(
        (trial.status != 0).then(|| format!(", ending with status {} as it does without the compiler", trial.status)),
    );
    text
}

pub fn findings(page: &mut Page, found: &Findings) {
    let (failures, runs) = (found.baseline.failures, counted(found.baseline.runs as usize, "run"));
    found
        .example
        .iter()
        .for_each(|run| page.context(format_args!("The command fails in {failures} of {runs}: {}", failure(run))));
    if let Some(batch) = found.batch {
        let (failures, runs) = (batch.failures, batch.runs);
        page.context(format_args!(
            "With -Xbatch it fails like that in {failures} of {runs}, so all trials have that flag."
        ));
    }
    let with = |result| found.trials.iter().filter(move |trial| trial.result == result);
    if with(TrialResult::Works).next().is_some() {
        page.context("Each of these avoids it, the cheapest first. Put flags after the command's own -XX: flags.");
    } else {
        page.fault("Nothing that was tried is known to avoid it.");
    }
    for (number, trial) in (1..).zip(with(TrialResult::Works)) {
        page.context(format_args!("{number}. {} ({})", description(&trial.change), evidence(trial)));
        let flags = trial.change.flags();
        if !flags.is_empty() {
            page.line(format_args!("  {}", quoted_words(&flags)));
        }
    }
    for (result, heading) in [
        (TrialResult::Undecided, "Too few runs to tell"),
        (TrialResult::NotReplayed, "No fix, since the replay didn't compile the method as before"),
        (TrialResult::Fails, "No help"),
        (TrialResult::Refused, "The JVM doesn't start"),
    ] {
        let labels: Vec<String> = with(result).map(|trial| label(&trial.change)).collect();
        if !labels.is_empty() {
            page.context(format_args!("{heading}: {}", labels.join("; ")));
        }
    }
    let example = found.example.as_ref();
    if example.is_some_and(|run| run.replay.is_some()) {
        page.context("A replay can't test keeping C2 from the method; `explain` has those flags.");
    } else if with(TrialResult::Fails).any(|trial| matches!(trial.change, Change::WithoutCompiler(..))) {
        page.context("It also fails without that compiler, so the cause lies elsewhere.");
    }
    if found.is_cut_short {
        page.context("Not everything was tried: it was interrupted, or needs a longer --time-limit.");
    }
}
