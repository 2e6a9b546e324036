//! One consistent look at a JVM: its compiler threads, its crash, and the compilations that a command asks about.

use super::compilation::{deepen, read_summary};
use crate::error::Result;
use crate::hotspot::{ErrorRecord, Object, Stack, Vm, VmThread, compiler_threads, describe};
use crate::model::{Compiler, CompilerThread, Evidence, Fact, ThreadChoice, ThreadId};

/// How much of a compilation to read. Through a remote debugger every page counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Summary,
    Inlining,
    Loops,
    LoopBodies,
    Everything,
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

/// Lets a live target run again, on every way out.
struct Pause<'v>(&'v Vm<'v>);

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        self.0.memory.target().resume();
    }
}

struct Reading<'v> {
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
    let jvm = describe(vm);
    let _pause = Pause(vm);
    let threads = pause_compiler_threads(vm)?;
    let record = ErrorRecord::read(vm).ok().flatten();
    let crash = record.as_ref().map(ErrorRecord::to_model);
    let crashed = record.as_ref().map(|record| record.thread);
    let mut failing_stack = record.map(|record| record.stack).filter(|stack| !stack.frames.is_empty());
    let readings: Vec<Reading> = threads
        .into_iter()
        .map(|thread| {
            let compile = thread.compile().ok().flatten();
            let stack = match failing_stack.take_if(|_| thread.id().ok() == crashed) {
                Some(stack) => Ok(stack),
                None if compile.is_some() => Stack::of(thread),
                None => Ok(Stack::default()),
            };
            Reading { thread, compile, stack }
        })
        .collect();
    let threads = readings.iter().map(|reading| summarise(reading, crashed)).collect();
    let mut evidence = Evidence { origin: target.origin(), jvm, crash, threads, caveats: Vec::new() };
    let chosen = match request.threads {
        Threads::All => None,
        Threads::Chosen(choice) => Some(evidence.choose_thread(choice).ok()),
    };
    for (position, (reading, thread)) in readings.iter().zip(&mut evidence.threads).enumerate() {
        let wanted = request.scope > Scope::Summary && chosen.is_none_or(|chosen| chosen == Some(position));
        if let (true, Some(compile), Some(compilation)) = (wanted, reading.compile, &mut thread.compilation) {
            deepen(compilation, reading.thread, compile, &reading.stack, request.scope, nodes);
        }
    }
    evidence.caveats = vm.memory.caveats();
    Ok(evidence)
}

/// Only compiler threads touch a compilation, so the rest of the JVM runs on.
fn pause_compiler_threads<'v>(vm: &'v Vm) -> Result<Vec<VmThread<'v>>> {
    let target = vm.memory.target();
    let list = || {
        compiler_threads(vm).map_err(|why| {
            target.caveats().into_iter().fold(why.blocks("the JVM's list of threads"), crate::error::Error::hint)
        })
    };
    if !target.is_running() {
        return list();
    }
    // The list may be replaced under our hands until the threads are still.
    let before = (0..3).find_map(|_| list().inspect_err(|_| vm.memory.forget()).ok()).map_or_else(list, Ok)?;
    let paused: Vec<(u64, ThreadId)> =
        before.iter().filter_map(|thread| Some((thread.0.address, thread.id().ok()?))).collect();
    paused.iter().try_for_each(|&(_, id)| target.pause(id))?;
    vm.memory.forget();
    let is_paused = |thread: &VmThread| {
        thread.id().is_ok_and(|id| paused.contains(&(thread.0.address, id)) && target.registers(id).is_ok())
    };
    Ok(before.into_iter().filter(is_paused).collect())
}

fn summarise(reading: &Reading, crashed: Option<ThreadId>) -> CompilerThread {
    let thread = reading.thread;
    let compiler = thread.compiler();
    // A thread whose `Compile` can't be reached must not pass for an idle one.
    let task = if compiler == Compiler::C2 { thread.compile().and_then(|_| thread.task()) } else { thread.task() };
    CompilerThread {
        id: thread.id().ok(),
        compiler,
        crashed: crashed.is_some() && thread.id().ok() == crashed,
        task,
        frames: reading.stack.as_ref().map(Stack::to_model).unwrap_or_default(),
        compilation: reading.compile.map(|compile| read_summary(thread, compile, &reading.stack)),
    }
}
