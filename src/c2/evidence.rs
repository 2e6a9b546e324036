//! One consistent look at a JVM: its compiler threads, its crash, and the compilations that a command asks about.

use super::compilation::{read_details, read_summary};
use super::frames::{add_source_frames, held_addresses};
use crate::error::Result;
use crate::hotspot::{ErrorRecord, Object, Pause, Stack, Vm, VmThread, describe, identify};
use crate::model::{Caveat, Compiler, CompilerThread, Evidence, Fact, ThreadChoice, ThreadId};

/// How much of a compilation to read. Through a remote debugger every page counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Summary,
    Inlining,
    /// Only what the text of the loop tree shows, and so not the JVM's flags.
    Loops,
    LoopBodies,
    Everything,
    /// `Diagnosis` if the JVM has crashed, and else `Everything`.
    Checks,
    /// Also the stacks' inlined calls, lines and variables, which cost a pass over the DWARF when an address is new.
    Diagnosis,
}

#[derive(Clone, Copy, Debug)]
pub enum Threads {
    All,
    /// The one that [`Evidence::choose_thread`] picks, if it picks one.
    Chosen(ThreadChoice),
}

#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub scope: Scope,
    pub threads: Threads,
}

struct ThreadState<'v> {
    thread: VmThread<'v>,
    compile: Option<Object<'v>>,
    stack: Fact<Stack>,
}

pub fn read_evidence(vm: &Vm, request: Request) -> Result<Evidence> {
    read_evidence_with(vm, request, &[])
}

/// Also reads the nodes at these addresses, to which no edge need lead.
pub fn read_evidence_with(vm: &Vm, request: Request, nodes: &[u64]) -> Result<Evidence> {
    let target = vm.memory.target();
    let jvm = if request.scope == Scope::Loops { identify(vm) } else { describe(vm) };
    let pause = Pause::compiler_threads(vm)?;
    let record = ErrorRecord::read(vm);
    let unread_record = match &record {
        Ok(record) => record.iter().flat_map(|record| record.caveats.clone()).collect(),
        Err(why) => vec![format!("whether the JVM has crashed is not known: {why}")],
    };
    let record = record.ok().flatten();
    let crash = record.as_ref().map(ErrorRecord::to_model);
    let crashed = record.as_ref().map(|record| record.thread);
    let failing_stack = record.map(|record| record.stack).filter(|stack| !stack.frames.is_empty());
    let states: Vec<ThreadState> = pause
        .threads
        .iter()
        .map(|&thread| {
            let compile = thread.compile().ok().flatten();
            let stack = match failing_stack.as_ref().filter(|_| thread.id().ok() == crashed) {
                Some(stack) => Ok(stack.clone()),
                None if compile.is_some() => Stack::of(thread),
                None => Ok(Stack::default()),
            };
            ThreadState { thread, compile, stack }
        })
        .collect();
    let threads = states.iter().map(|state| summarise(state, crashed)).collect();
    let mut evidence =
        Evidence { origin: target.origin(), jvm, crash, threads, diagnostics: Default::default(), caveats: Vec::new() };
    let chosen = match request.threads {
        Threads::All => None,
        Threads::Chosen(choice) => Some(evidence.choose_thread(choice).ok()),
    };
    for (position, (state, thread)) in states.iter().zip(&mut evidence.threads).enumerate() {
        let wanted = request.scope > Scope::Summary && chosen.is_none_or(|chosen| chosen == Some(position));
        if let (true, Some(compile), Some(compilation)) = (wanted, state.compile, &mut thread.compilation) {
            let held = state.stack.iter().filter(|_| thread.crashed).flat_map(|stack| held_addresses(compile, stack));
            let nodes: Vec<u64> = nodes.iter().copied().chain(held).collect();
            read_details(
                compilation,
                state.thread,
                compile,
                &state.stack,
                request.scope.min(Scope::Everything),
                &nodes,
            );
        }
    }
    evidence.caveats = [vm.memory.caveats(), vm.caveats.clone()].concat();
    evidence.caveats.extend(unread_record.into_iter().map(Caveat::Remark));
    if request.scope == Scope::Diagnosis || (request.scope == Scope::Checks && crashed.is_some()) {
        let stacks: Vec<Option<&Stack>> = states.iter().map(|state| state.stack.as_ref().ok()).collect();
        stacks.iter().flatten().for_each(|stack| stack.copy_memory(vm));
        drop(pause);
        add_source_frames(vm, &mut evidence, &stacks, failing_stack.as_ref());
    }
    Ok(evidence)
}

fn summarise(state: &ThreadState, crashed: Option<ThreadId>) -> CompilerThread {
    let thread = state.thread;
    let compiler = thread.compiler();
    // A thread whose `Compile` can't be reached must not pass for an idle one.
    let task = if compiler == Compiler::C2 { thread.compile().and_then(|_| thread.task()) } else { thread.task() };
    CompilerThread {
        id: thread.id().ok(),
        compiler,
        crashed: crashed.is_some() && thread.id().ok() == crashed,
        task,
        frames: state.stack.as_ref().map(Stack::to_model).unwrap_or_default(),
        compilation: state.compile.map(|compile| read_summary(thread, compile, &state.stack)),
    }
}
