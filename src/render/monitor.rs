//! The lines of `monitor`. They stream, so the columns have fixed widths.

use std::time::Duration;

use super::Page;
use super::json::milliseconds;
use crate::analysis::monitor::{Alarm, Pauses, Size, Symptom};
use crate::model::{Compilation, Sample};

fn row(page: &mut Page, [at, thread, compiler, id, time, nodes, arenas, phase, method]: [&str; 9]) {
    let line = format!(
        "{at:>7}  {thread:>7} {compiler:<2}  {id:>6}  {time:>6}  {nodes:>6}  {arenas:>9}  {phase:<28}  {method}"
    );
    page.line(line.trim_end());
}

pub fn headings(page: &mut Page) {
    row(page, ["AT", "THREAD", "", "ID", "TIME", "NODES", "ARENAS", "PHASE", "METHOD"]);
}

fn seconds(duration: Duration) -> String {
    format!("{:.1}s", duration.as_secs_f64())
}

fn cells(size: Size) -> [String; 2] {
    let nodes = size.live_nodes.map(|count| count.to_string());
    let arenas = size.arena_bytes.map(|bytes| format!("{:.1} MB", bytes as f64 / f64::from(1 << 20)));
    [nodes, arenas].map(|cell| cell.unwrap_or("-".to_owned()))
}

pub fn sample(page: &mut Page, sample: &Sample, now: Duration, age: Duration) {
    let thread = &sample.thread;
    let (at, id, compiler) = (seconds(now), sample.id.to_string(), thread.compiler.to_string());
    let method = match &thread.task {
        Ok(None) => return row(page, [&at, &id, &compiler, "-", "-", "-", "-", "idle", ""]),
        Ok(Some(task)) => task.to_string(),
        Err(why) => format!("unknown: {why}"),
    };
    let compile_id = sample.thread.compile_id().map_or("?".to_owned(), |id| id.to_string());
    let [nodes, arenas] = cells(Size::of(sample));
    let phase = thread.compilation.as_ref().map_or("-".to_owned(), Compilation::phase_text);
    row(page, [&at, &id, &compiler, &compile_id, &seconds(age), &nodes, &arenas, &phase, &method]);
}

/// `spins: thread 4711: Foo::bar has stayed in …`
pub fn alarm_text(sample: &Sample, alarm: &Alarm) -> String {
    let phase = sample.thread.compilation.as_ref().map(Compilation::phase_text);
    let place = match (phase, &alarm.within) {
        (Some(phase), Some(function)) => format!("{phase} ({function})"),
        (phase, function) => phase.or(function.clone()).unwrap_or("one compilation".to_owned()),
    };
    let (label, time) = (sample.thread.label(), seconds(alarm.duration));
    let stay = format!("{label} has stayed in {place} for {time} of processor time");
    let ([old_nodes, old_arenas], [nodes, arenas]) = (cells(alarm.before), cells(alarm.now));
    let change = format!("from {old_nodes} nodes and {old_arenas} to {nodes} nodes and {arenas}");
    match alarm.symptom {
        Symptom::Spins if alarm.now == Size::default() => format!("spins: {stay}"),
        Symptom::Spins => format!("spins: {stay}, level at {nodes} nodes and {arenas}"),
        Symptom::Grows => format!("grows: {stay}, and has only grown, {change}"),
        Symptom::Lingers => format!("lingers: {stay}, and has gone {change}"),
        Symptom::Stalled => format!("stalled: {label} is in {place} and hasn't run for {time}: it waits or is stopped"),
    }
}

pub fn end(page: &mut Page, reason: &str, alarms: usize, pauses: Option<&Pauses>) {
    let cost = pauses.map_or("no thread was paused".to_owned(), |&Pauses { count, median, longest }| {
        format!("pauses: {count}, median {:.2} ms, longest {:.2} ms", milliseconds(median), milliseconds(longest))
    });
    let plural = if alarms == 1 { "" } else { "s" };
    page.context(format_args!("{reason}; {alarms} alarm{plural}; {cost}"));
}
