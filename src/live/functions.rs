//! The answers behind `$c2_node` and its kin.

use super::MethodPattern;
use super::compilation::LiveCompilation;
use super::placement::PlacementKind;
use crate::analysis::checks;
use crate::c2::NodeObject;
use crate::debuginfo::Search;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Compiler, Task, ThreadId};
use crate::session::{Debugger, Reference, Session};

/// In a breakpoint's condition, only the thread that has hit it counts.
fn ask<T>(
    debugger: &dyn Debugger,
    question: impl FnOnce(&LiveCompilation, Option<ThreadId>) -> Result<T>,
) -> Result<T> {
    let session = Session::in_debugger(debugger, Search::default())?;
    let thread = debugger.is_at_event()?.then(|| session.selected_thread()).flatten();
    question(&LiveCompilation::new(&session, &session.vm()?, thread), thread)
}

/// An address, or 0 for nothing, and the class there: of the node itself, or of what is `placed` for it.
pub fn pointer(debugger: &dyn Debugger, node: u64, placed: Option<PlacementKind>) -> Result<(u64, String)> {
    ask(debugger, |live, _| {
        let address = match (live.node(Reference::of_number(node))?, placed) {
            (None, _) => 0,
            (Some(node), None) => node.address,
            (Some(node), Some(placed)) => placed.of(live.loop_phase()?, node).map_err(|why| why.blocks("the entry"))?,
        };
        let class = match placed {
            Some(PlacementKind::Loop) => "IdealLoopTree",
            _ => NodeObject::at(live.vm, address).map_or("Node", |node| &node.0.layout.name),
        };
        Ok((address, class.to_owned()))
    })
}

fn task(debugger: &dyn Debugger) -> Result<Option<Task>> {
    ask(debugger, |live, at_event| {
        let thread = match at_event.or_else(|| live.session.selected_thread()) {
            Some(id) => live.compiler_thread(id)?.filter(|thread| thread.compiler() == Compiler::C2),
            None => None,
        };
        let own = thread.map(|thread| thread.task()).transpose().map_err(|why| why.blocks("the task"))?.flatten();
        if own.is_some() || at_event.is_some() {
            return Ok(own);
        }
        match live.thread() {
            Err(Error { kind: ErrorKind::NotFound, .. }) => Ok(None),
            chosen => chosen?.task().map_err(|why| why.blocks("the task")),
        }
    })
}

/// 0 if C2 is not compiling.
pub fn compile_id(debugger: &dyn Debugger) -> Result<u32> {
    task(debugger)?.map_or(Ok(0), |task| task.compile_id.map_err(|why| why.blocks("the compile id")))
}

pub fn method_is(debugger: &dyn Debugger, pattern: &MethodPattern) -> Result<bool> {
    let Some(task) = task(debugger)? else { return Ok(false) };
    Ok(pattern.matches(&task.method.map_err(|why| why.blocks("the method"))?))
}

pub fn error_count(debugger: &dyn Debugger) -> Result<usize> {
    ask(debugger, |live, _| {
        let focus = live.model(&[])?;
        Ok(checks::verify(focus.subject()).errors().count())
    })
}
