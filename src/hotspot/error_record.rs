//! What `VMError` recorded about the fatal error. The core's own signal is only the abort that followed.

use super::{Stack, Vm, VmThread};
use crate::model::{Crash, Fact, Failure, ThreadId};
use crate::target::Registers;

/// `VMError::_detail_msg` has this size.
const MAX_MESSAGE: usize = 1024;
/// How the functions between a failed check and the error handler begin.
const REPORTERS: [&str; 4] = ["VMError::report_and_die", "report_vm_", "report_fatal", "report_should_not_"];

pub struct ErrorRecord {
    pub thread: ThreadId,
    failure: Failure,
    /// From the failure on.
    pub stack: Stack,
}

impl ErrorRecord {
    /// `None` while the VM is healthy.
    pub fn read(vm: &Vm) -> Fact<Option<Self>> {
        let thread = vm.global("VMError::_first_error_tid").or_else(|_| vm.global("VMError::first_error_tid"))?;
        if thread as i64 == -1 {
            return Ok(None);
        }
        let failure = read_failure(vm).unwrap_or(Failure::Unknown);
        let stack = failing_stack(vm, thread, &failure).unwrap_or_default();
        Ok(Some(ErrorRecord { thread, failure, stack }))
    }

    pub fn to_model(&self) -> Crash {
        Crash { failure: self.failure.clone(), thread: Some(self.thread), frames: self.stack.to_model() }
    }
}

fn read_failure(vm: &Vm) -> Fact<Failure> {
    let text = |address| vm.memory.string(address, MAX_MESSAGE).ok().filter(|text| address != 0 && !text.is_empty());
    let detail = text(vm.global_address("VMError::_detail_msg")?);
    let signal_info = vm.global("VMError::_siginfo")?;
    let id = vm.global("VMError::_id")?;
    if signal_info != 0 {
        let os = vm.memory.target().os();
        let name = os.signal_name(id);
        let is_fault = ["SIGSEGV", "SIGBUS"].contains(&name.as_str());
        let fault_address =
            vm.memory.word(signal_info.wrapping_add(os.fault_address_offset())).ok().filter(|_| is_fault);
        return Ok(Failure::Signal { name, fault_address });
    }
    let kind = vm.layout("VMErrorType").ok().and_then(|kinds| kinds.constant_name(id as i64));
    if kind.is_some_and(|kind| kind.starts_with("OOM_")) {
        return Ok(Failure::OutOfMemory { detail });
    }
    let file = text(vm.global("VMError::_filename")?);
    Ok(Failure::Check {
        message: text(vm.global("VMError::_message")?).unwrap_or_else(|| "Internal Error".to_owned()),
        detail,
        file: file.and_then(|path| Some(path.rsplit('/').next()?.to_owned())),
        line: Some(vm.global("VMError::_lineno")? as u32).filter(|&line| line != 0),
    })
}

fn failing_stack(vm: &Vm, id: ThreadId, failure: &Failure) -> Fact<Stack> {
    let target = vm.memory.target();
    let range = match vm.global("VMError::_thread")? {
        0 => 0..u64::MAX,
        thread => VmThread(vm.object("Thread", thread)?).stack_range()?,
    };
    if let Failure::Signal { .. } = failure {
        let registers = Registers::at_signal(&vm.memory, vm.global("VMError::_context")?)?;
        return Ok(Stack::from_registers(vm, registers, &range));
    }
    let mut stack = Stack::from_registers(vm, target.registers_on(id, &range)?, &range);
    let last_reporter =
        stack.frames.iter().rposition(|frame| REPORTERS.iter().any(|name| frame.function().starts_with(name)));
    stack.frames.drain(..last_reporter.map_or(0, |position| position + 1));
    Ok(stack)
}
