//! Glances at the compiler threads of a running JVM, and stops each only for as long as it takes to copy its stack.

use std::time::Instant;

use super::compilation::read_summary;
use crate::error::Result;
use crate::hotspot::{Stack, Vm, VmThread, compiler_threads};
use crate::model::{CompilerThread, Fact, Sample, ThreadId};
use crate::target::Registers;

/// A thread that ends meanwhile is left out.
pub fn sample_threads(vm: &Vm, only: Option<ThreadId>) -> Result<Vec<Sample>> {
    vm.memory.forget();
    let threads = compiler_threads(vm).map_err(|why| why.blocks("the JVM's list of threads"))?;
    let wanted = threads.into_iter().filter_map(|thread| Some((thread, thread.id().ok()?)));
    let wanted: Vec<_> = wanted.filter(|&(_, id)| only.is_none_or(|only| only == id)).collect();
    wanted.into_iter().filter_map(|(thread, id)| sample(thread, id).transpose()).collect()
}

fn sample(thread: VmThread, id: ThreadId) -> Result<Option<Sample>> {
    let (vm, target) = (thread.0.vm, thread.0.vm.memory.target());
    // Reading these while the thread runs also loads the layouts that are needed while it stands still.
    let (task, _, Ok(stack_range)) = (thread.task(), thread.compile(), thread.stack_range()) else { return Ok(None) };
    let compiler = thread.compiler();
    let idle = CompilerThread {
        id: Some(id),
        compiler,
        crashed: false,
        task: Ok(None),
        frames: Vec::new(),
        compilation: None,
    };
    let mut sample = Sample { id, thread: idle, cpu_time: target.cpu_time(id), pause: None };
    if task == Ok(None) {
        return Ok(Some(sample));
    }

    vm.memory.forget();
    let start = Instant::now();
    target.pause(id)?;
    let (registers, task, compile) = (copy_stack(thread, id), thread.task(), thread.compile());
    target.resume();
    sample.pause = Some(start.elapsed());

    // The frames and the `Compile`, a local variable, now come from the copy.
    let Ok(registers) = registers else { return Ok(None) };
    let stack = Stack::from_registers(vm, registers, &stack_range);
    sample.thread.frames = stack.to_model();
    sample.thread.compilation = compile.ok().flatten().map(|compile| read_summary(thread, compile, &Ok(stack)));
    sample.thread.task = task;
    Ok(Some(sample))
}

/// Memory keeps what it has read until it is told to forget.
fn copy_stack(thread: VmThread, id: ThreadId) -> Fact<Registers> {
    let memory = &thread.0.vm.memory;
    let (registers, stack) = (memory.target().registers(id)?, thread.stack_range()?);
    if let Some(sp) = registers.sp().filter(|sp| stack.contains(sp)) {
        memory.bytes(sp, (stack.end - sp) as usize)?;
    }
    Ok(registers)
}
