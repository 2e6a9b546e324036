//! Holds a running JVM's compiler threads still. Only they touch a compilation, so the rest of the JVM runs on.

use super::{Vm, VmThread, compiler_threads};
use crate::error::Result;
use crate::model::ThreadId;

/// The threads run again when this is dropped.
pub struct Pause<'v> {
    vm: &'v Vm<'v>,
    pub threads: Vec<VmThread<'v>>,
}

impl<'v> Pause<'v> {
    pub fn compiler_threads(vm: &'v Vm) -> Result<Self> {
        let target = vm.memory.target();
        let list =
            || compiler_threads(vm).map_err(|why| why.blocks("the JVM's list of threads").hints(vm.memory.caveats()));
        if !target.is_running() {
            return Ok(Pause { vm, threads: list()? });
        }
        // The list may be replaced under our hands until the threads are still.
        let threads = (0..3).find_map(|_| list().inspect_err(|_| vm.memory.forget()).ok()).map_or_else(list, Ok)?;
        let paused: Vec<(u64, ThreadId)> =
            threads.iter().filter_map(|thread| Some((thread.0.address, thread.id().ok()?))).collect();
        let mut pause = Pause { vm, threads };
        paused.iter().try_for_each(|&(_, id)| target.pause(id))?;
        vm.memory.forget();
        pause.threads.retain(|thread| {
            thread.id().is_ok_and(|id| paused.contains(&(thread.0.address, id)) && target.registers(id).is_ok())
        });
        Ok(pause)
    }
}

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        self.vm.memory.target().resume();
    }
}
