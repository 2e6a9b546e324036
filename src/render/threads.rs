//! The table of compiler threads.

use super::{Page, context};
use crate::model::{CompilerThread, Evidence};

const HEADINGS: [&str; 7] = ["THREAD", "COMPILER", "STATE", "ID", "NODES", "PHASE", "METHOD"];

fn row(thread: &CompilerThread) -> [String; 7] {
    let state = match &thread.task {
        _ if thread.crashed => "crashed",
        Ok(None) if thread.compilation.is_none() => "idle",
        Ok(_) => "busy",
        Err(_) => "unknown",
    };
    let absent = if thread.task.is_err() { "?" } else { "-" };
    let number = |value: Option<Option<u32>>| {
        value.map_or(absent.to_owned(), |value| value.map_or("?".to_owned(), |value| value.to_string()))
    };
    let compilation = thread.compilation.as_ref();
    [
        thread.id.map_or("?".to_owned(), |id| id.to_string()),
        thread.compiler.to_string(),
        state.to_owned(),
        number(thread.task().map(|task| task.compile_id.clone().ok())),
        number(compilation.map(|compilation| compilation.live_nodes.clone().ok())),
        compilation.map_or(absent.to_owned(), |compilation| compilation.phase_text()),
        thread.task().map_or(absent.to_owned(), ToString::to_string),
    ]
}

pub fn table(page: &mut Page, evidence: &Evidence) {
    page.context(&evidence.jvm);
    context::caveats(page, evidence);
    let rows: Vec<_> = [HEADINGS.map(String::from)].into_iter().chain(evidence.threads.iter().map(row)).collect();
    page.table(&rows);
}
