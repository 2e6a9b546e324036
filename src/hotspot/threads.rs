//! The VM's compiler threads and their tasks.

use std::ops::Range;

use super::{Object, Vm, read_method};
use crate::model::{Absence, Compiler, Fact, Task, ThreadId};

const MAX_THREADS: usize = 1 << 20;

/// A `Thread`.
#[derive(Clone, Copy)]
pub struct VmThread<'v>(pub Object<'v>);

pub fn compiler_threads<'v>(vm: &'v Vm) -> Fact<Vec<VmThread<'v>>> {
    let vtable = vm.vtable_of("CompilerThread")?;
    let mut threads = Vec::new();
    for address in java_threads(vm)? {
        if vm.memory.word(address)? == vtable {
            threads.push(VmThread(vm.object("CompilerThread", address)?));
        }
    }
    Ok(threads)
}

fn java_threads(vm: &Vm) -> Fact<Vec<u64>> {
    if vm.has_class("ThreadsList") {
        let list = vm.object("ThreadsList", vm.global("ThreadsSMRSupport::_java_thread_list")?)?;
        return list.pointers("_threads", list.uint("_length")?);
    }
    // JDK 8 has only this linked list, and 11 describes no other without DWARF.
    let mut threads = Vec::new();
    let mut next = vm.global("Threads::_thread_list")?;
    while next != 0 {
        if threads.len() == MAX_THREADS {
            return Err(Absence::invalid("the list of threads has a cycle"));
        }
        threads.push(next);
        next = vm.object("JavaThread", next)?.uint("_next")?;
    }
    Ok(threads)
}

impl<'v> VmThread<'v> {
    pub fn id(self) -> Fact<ThreadId> {
        self.0.get("_osthread")?.uint("_thread_id")
    }

    pub fn stack_range(self) -> Fact<Range<u64>> {
        let base = self.0.uint("_stack_base")?;
        Ok(base.saturating_sub(self.0.uint("_stack_size")?)..base)
    }

    /// `Other` where that can't be read, and then [`VmThread::task`] and [`VmThread::compile`] say why.
    pub fn compiler(self) -> Compiler {
        self.known_compiler().unwrap_or(Compiler::Other)
    }

    fn known_compiler(self) -> Fact<Compiler> {
        // A new thread has none yet.
        let (vm, compiler) = (self.0.vm, self.0.uint("_compiler")?);
        let vtable = (compiler != 0).then(|| vm.memory.word(compiler)).transpose()?;
        Ok(match vtable.and_then(|vtable| vm.vtable_class(vtable)) {
            Some("C2Compiler") => Compiler::C2,
            Some("Compiler") => Compiler::C1,
            _ => Compiler::Other,
        })
    }

    pub fn task(self) -> Fact<Option<Task>> {
        self.known_compiler()?;
        // Without DWARF, only the environment's copy may be known.
        let holder = if self.0.field("_task").is_ok() { Some(self.0) } else { self.0.optional("_env")? };
        let Some(holder) = holder else { return Ok(None) };
        Ok(holder.optional("_task")?.map(|task| Task {
            compile_id: task.uint("_compile_id").map(|id| id as u32),
            method: task.get("_method").and_then(read_method),
            // A standard compilation enters at a negative pseudo-bci.
            osr_bci: task.int("_osr_bci").map(|bci| (bci >= 0).then_some(bci as i32)),
            inferred: false,
        }))
    }

    /// C2's `Compile`, while there is one. C1 keeps its own state in the same field.
    pub fn compile(self) -> Fact<Option<Object<'v>>> {
        let is_c2 = self.known_compiler()? == Compiler::C2;
        let Some(env) = self.0.optional("_env")?.filter(|_| is_c2) else { return Ok(None) };
        match env.uint("_compiler_data")? {
            0 => Ok(None),
            address => self.0.vm.object("Compile", address).map(Some),
        }
    }
}
