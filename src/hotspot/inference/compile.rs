//! Infers the way from a compiler thread to its graph, by what the words of each object point to.

use super::{Finding, only};
use crate::hotspot::{Object, Vm, VmThread};
use crate::model::{Absence, Fact};

/// Several times the size of a `Compile`.
const COMPILE_SPAN: u64 = 16 << 10;

/// The offsets and values of an object's words.
fn words(object: Object) -> Fact<impl Iterator<Item = (u64, u64)>> {
    let size = object.layout.known_size()?;
    let words = object.vm.memory.words_in(object.address..object.address.saturating_add(size))?;
    Ok(words.map(move |(address, word)| (address - object.address, word)))
}

fn class_at(vm: &Vm, address: u64) -> Option<&'static str> {
    vm.vtable_class(vm.memory.word(address).ok()?)
}

/// `CompilerThread::_compiler`: the one word that points to a compiler in every such thread.
pub fn compiler_field(threads: &[VmThread]) -> Option<Finding> {
    let first = threads.first()?.0;
    let is_compiler = |address| class_at(first.vm, address).is_some_and(|class| class.ends_with("Compiler"));
    let holds = |offset: &u64| {
        threads.iter().all(|thread| first.vm.memory.word(thread.0.address.wrapping_add(*offset)).is_ok_and(is_compiler))
    };
    let offset = only(words(first).ok()?.map(|(offset, _)| offset).filter(holds))?;
    Some(Finding::pointer("CompilerThread", "_compiler", offset, "AbstractCompiler"))
}

/// Where a thread's graph begins.
pub struct Entrance {
    pub root: u64,
    pub top: u64,
    pub findings: Vec<Finding>,
}

/// The entrance of the thread's compilation; `None` while it has no `Compile`.
pub fn entrance(thread: VmThread) -> Fact<Option<Entrance>> {
    let Some(env) = thread.0.optional("_env")? else { return Ok(None) };
    if env.has("_compiler_data") {
        let Some(compile) = thread.compile()? else { return Ok(None) };
        return Ok(Some(Entrance { root: compile.uint("_root")?, top: compile.uint("_top")?, findings: Vec::new() }));
    }
    // Both are local variables, and the `Compile` is made by a function further in.
    let further_in = thread.stack_range()?.start..env.address;
    let candidates: Vec<(u64, u64)> = words(env)?.filter(|(_, word)| further_in.contains(word)).collect();
    if candidates.is_empty() {
        return Ok(None);
    }
    let entrances = candidates.into_iter().filter_map(|(offset, compile)| {
        let mut entrance = root_and_top(env, compile)?;
        entrance.findings.push(Finding::pointer("ciEnv", "_compiler_data", offset, "Compile"));
        Some(entrance)
    });
    only(entrances).map(Some).ok_or(Absence::invalid("no Compile with a root and a top node was found"))
}

/// A `Compile` points back to its `ciEnv`, and holds `_root` and `_top` side by side.
fn root_and_top(env: Object, compile: u64) -> Option<Entrance> {
    let (vm, span) = (env.vm, compile..env.address.min(compile.saturating_add(COMPILE_SPAN)));
    let words: Vec<u64> = vm.memory.words_in(span).ok()?.map(|(_, word)| word).collect();
    let is_pair = |pair: &[u64]| class_at(vm, pair[0]) == Some("RootNode") && class_at(vm, pair[1]) == Some("ConNode");
    let at = words.windows(2).position(is_pair).filter(|&at| words[..at].contains(&env.address))?;
    let findings = vec![
        Finding::pointer("Compile", "_root", 8 * at as u64, "RootNode"),
        Finding::pointer("Compile", "_top", 8 * at as u64 + 8, "Node"),
    ];
    Some(Entrance { root: words[at], top: words[at + 1], findings })
}
