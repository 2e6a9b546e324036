//! A thread's native frames, named from libjvm's symbols.

use super::VmThread;
use crate::debuginfo::{NativeFrame, Symbol, unwind};
use crate::model::{Fact, Frame};
use crate::target::Registers;

/// Innermost first.
#[derive(Clone, Default)]
pub struct Stack {
    pub frames: Vec<StackFrame>,
}

#[derive(Clone)]
pub struct StackFrame {
    pub native: NativeFrame,
    pub frame: Frame,
}

impl StackFrame {
    pub fn function(&self) -> &str {
        self.frame.name()
    }
}

impl Stack {
    pub fn of(thread: VmThread) -> Fact<Self> {
        let range = thread.stack_range()?;
        Ok(Self::from_registers(thread.0.vm, thread.0.vm.memory.target().registers_on(thread.id()?, &range)?, &range))
    }

    pub fn from_registers(vm: &super::Vm, registers: Registers, range: &std::ops::Range<u64>) -> Self {
        let name = |native: NativeFrame| {
            let module = vm.modules.iter().find(|module| module.range.contains(&native.code));
            let frame = Frame {
                module: module.map(|module| module.file_name()),
                offset: module.map(|module| native.registers.pc - module.range.start),
                function: vm.symbol_at(native.code).map(Symbol::function_name),
                function_offset: vm.symbol_at(native.code).map(|symbol| native.registers.pc - vm.address_of(symbol)),
                ..Frame::default()
            };
            StackFrame { native, frame }
        };
        Stack { frames: unwind(&vm.memory, &vm.modules, registers, range).into_iter().map(name).collect() }
    }

    /// Reads the frames' memory, so that it stays as it is now when the thread runs on.
    pub fn copy_memory(&self, vm: &super::Vm) {
        let ranges = self.frames.iter().filter_map(|frame| frame.native.registers.sp().zip(frame.native.cfa));
        ranges.for_each(|(start, end)| drop(vm.memory.words_in(start..end)));
    }

    pub fn to_model(&self) -> Vec<Frame> {
        self.frames.iter().map(|each| each.frame.clone()).collect()
    }
}
