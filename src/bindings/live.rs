//! What the adapters ask outside a command: at a breakpoint, in a condition, and to print a value.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::host::Host;
use crate::commands::{self, without_panic};
use crate::error::Result;
use crate::live::tracking::TrackerRegistry;
use crate::live::{self, PlacementKind, functions};
use crate::render::Page;
use crate::session::Token;

fn ask<T>(host: Py<PyAny>, question: impl FnOnce(&Host) -> Result<T>) -> PyResult<T> {
    let host = Host::new(host);
    let answer = without_panic(|| question(&host));
    host.check()?;
    answer.map_err(|error| PyRuntimeError::new_err(error.to_string()))
}

/// A debugger's event has no caller to fail to, so an error joins the text, and gives `None`.
fn on_event<T>(
    host: Py<PyAny>,
    colour: bool,
    work: impl FnOnce(&mut TrackerRegistry, &Host, &mut Page) -> Result<T>,
) -> (String, Option<T>) {
    let mut page = Page::new(colour);
    let outcome = ask(host, |host| work(&mut *TrackerRegistry::get()?, host, &mut page));
    let outcome = outcome.map_err(|cause| page.fault(format_args!("c2scope: {cause}")));
    (page.take(), outcome.ok())
}

/// What to print, and the tokens of the listed breakpoints that stop here. After an error that is the breakpoint itself.
#[pyfunction]
pub fn on_breakpoint_hit(host: Py<PyAny>, token: Token, colour: bool) -> (String, Vec<Token>) {
    let (text, stopping) = on_event(host, colour, |registry, host, page| registry.on_hit(host, token, page));
    (text, stopping.unwrap_or_else(|| vec![token]))
}

#[pyfunction]
pub fn update_breakpoints(host: Py<PyAny>) -> String {
    on_event(host, false, |registry, host, page| registry.update(host, page)).0
}

#[pyfunction]
pub fn forget_process(host: Py<PyAny>) -> String {
    on_event(host, false, |registry, host, page| registry.forget_process(host, page)).0
}

#[pyfunction]
pub fn pass_signals(host: Py<PyAny>) -> String {
    on_event(host, false, |registry, host, page| registry.pass_signals(host, page)).0
}

#[pyfunction]
pub fn record_for_shell(host: Py<PyAny>, settings: &str) -> PyResult<()> {
    ask(host, |host| commands::record_for_shell(host, settings))
}

/// How far the recording has got, as JSON. The process is paused, or else gone.
#[pyfunction]
pub fn recorded(host: Py<PyAny>, is_paused: bool) -> PyResult<String> {
    ask(host, |host| {
        let mut registry = TrackerRegistry::get()?;
        match is_paused {
            true => registry.on_pause(host, &mut Page::default())?,
            false => registry.forget_process(host, &mut Page::default())?,
        }
        Ok(serde_json::to_string(&registry.recorded()?).expect("it is plain data"))
    })
}

/// `question` is `node`, `ctrl`, `idom` or `loop`.
#[pyfunction]
pub fn live_pointer(host: Py<PyAny>, question: &str, node: u64) -> PyResult<(u64, String)> {
    let questions = [("ctrl", PlacementKind::Ctrl), ("idom", PlacementKind::Idom), ("loop", PlacementKind::Loop)];
    let placed = questions.into_iter().find(|&(name, _)| name == question).map(|(_, placed)| placed);
    ask(host, |host| functions::pointer(host, node, placed))
}

#[pyfunction]
pub fn live_compile_id(host: Py<PyAny>) -> PyResult<u32> {
    ask(host, |host| functions::compile_id(host))
}

#[pyfunction]
pub fn live_method_is(host: Py<PyAny>, pattern: &str) -> PyResult<bool> {
    ask(host, |host| functions::method_is(host, &pattern.parse()?))
}

#[pyfunction]
pub fn live_verify(host: Py<PyAny>) -> PyResult<usize> {
    ask(host, |host| functions::error_count(host))
}

#[pyfunction]
pub fn has_summary(class: &str, is_pointer: bool) -> bool {
    live::has_summary(class, is_pointer)
}

#[pyfunction]
pub fn summary(host: Py<PyAny>, class: &str, address: u64) -> PyResult<Option<String>> {
    ask(host, |host| Ok(live::summary(host, class, address)))
}
