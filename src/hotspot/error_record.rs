//! What `VMError` recorded about the fatal error. The core's own signal is only the abort that followed.

use super::code_cache::{self, compiled_method_at};
use super::{Stack, Vm, VmThread, feature_release};
use crate::model::{
    Absence, CodeKind, Crash, Fact, Failure, ReplayFile, SitePath, ThreadId, ThreadKind, error_handler_depth, file_name,
};
use crate::target::{Arch, Os, Registers};

/// `VMError::_detail_msg` has this size.
const MAX_MESSAGE: usize = 1024;
const FIRST_ERROR: &str = "VMError::first_error";
/// The offset of `si_code` in `siginfo_t`.
const SIGNAL_CODE: u64 = 8;
/// macOS's `SI_USER` and `SI_QUEUE`.
const SENT_ON_MACOS: [i32; 2] = [0x10001, 0x10002];

pub struct ErrorRecord {
    pub thread: ThreadId,
    /// Without its frames.
    crash: Crash,
    /// From the failure on.
    pub stack: Stack,
    /// For each part that couldn't be read, why not.
    pub caveats: Vec<String>,
}

impl ErrorRecord {
    /// `None` while the VM is healthy.
    pub fn read(vm: &Vm) -> Fact<Option<Self>> {
        let thread = vm.global("VMError::_first_error_tid").or_else(|_| vm.global("VMError::first_error_tid"))?;
        if thread as i64 == -1 {
            return Ok(None);
        }
        // JDK 8 records the thread's `pthread_t`, and not the id that the kernel knows it by.
        let thread = match recorded(vm, "VMError::_thread") {
            Ok(address @ 1..) if feature_release(vm) == 8 => VmThread(vm.object("Thread", address)?).id()?,
            _ => thread,
        };
        let signal_code = signal_code(vm).ok();
        let mut caveats = Vec::new();
        let mut note = |what, why: &Absence| caveats.push(format!("{what} is not known: {why}"));
        let failure = read_failure(vm, signal_code).inspect_err(|why| note("the kind of failure", why));
        let failure = failure.unwrap_or(Failure::Unknown);
        let is_signal = matches!(failure, Failure::Signal { .. });
        let mut stack =
            failing_stack(vm, thread, &failure).inspect_err(|why| note("the failing stack", why)).unwrap_or_default();
        let mut crash = Crash {
            thread: Some(thread),
            thread_kind: thread_kind(vm),
            code: is_signal.then(|| code_kind(vm)).flatten(),
            pc: recorded(vm, "VMError::_pc").ok().filter(|_| is_signal),
            signal_code,
            sent_by_kill: signal_code.is_some_and(|code| is_sent_by_kill(vm, code)),
            replay: replay_file(vm),
            ..Crash::new(failure)
        };
        if let (Some(CodeKind::Generated), Some(pc), Some(top)) = (crash.code, crash.pc, stack.frames.first_mut()) {
            let found = compiled_method_at(vm, pc).inspect_err(|why| note("the failing Java method", why));
            if let Ok(Some((method, compiler))) = found {
                top.frame.function = Some(format!("{}.{}", method.holder.replace('/', "."), method.name));
                (crash.code, crash.compiled_by) = (Some(CodeKind::CompiledJava), Some(compiler));
            }
        }
        Ok(Some(ErrorRecord { thread, crash, stack, caveats }))
    }

    pub fn to_model(&self) -> Crash {
        Crash { frames: self.stack.to_model(), ..self.crash.clone() }
    }
}

/// A static of `VMError`. JDK 8 has a field instead, in the object of the first error.
fn recorded(vm: &Vm, name: &'static str) -> Fact<u64> {
    match vm.global_address(FIRST_ERROR) {
        Ok(_) => vm.object("VMError", vm.global(FIRST_ERROR)?)?.uint(name.trim_start_matches("VMError::")),
        Err(_) => vm.global(name),
    }
}

/// The address of the text, which is an array from JDK 9 on.
fn detail_message(vm: &Vm) -> Fact<u64> {
    vm.global_address("VMError::_detail_msg").or_else(|_| recorded(vm, "VMError::_detail_msg"))
}

/// `None` for a null pointer or an empty string.
fn text(vm: &Vm, address: u64) -> Fact<Option<String>> {
    Ok((address != 0).then(|| vm.memory.string(address, MAX_MESSAGE)).transpose()?.filter(|text| !text.is_empty()))
}

fn read_failure(vm: &Vm, signal_code: Option<i32>) -> Fact<Failure> {
    let detail = text(vm, detail_message(vm)?)?;
    let signal_info = recorded(vm, "VMError::_siginfo")?;
    let id = recorded(vm, "VMError::_id")?;
    if signal_info != 0 {
        let os = vm.memory.target().os();
        let name = os.signal_name(id);
        let is_fault =
            signal_code.is_some_and(Crash::code_has_address) && ["SIGSEGV", "SIGBUS"].contains(&name.as_str());
        let fault_address =
            vm.memory.word(signal_info.wrapping_add(os.fault_address_offset())).ok().filter(|_| is_fault);
        return Ok(Failure::Signal { name, fault_address });
    }
    // Only a failed allocation records a size. Its kind has a name only where there is DWARF.
    let kind = vm.layout("VMErrorType").ok().and_then(|kinds| kinds.constant_name(id as i64));
    let is_allocation = matches!(kind, Some("OOM_MALLOC_ERROR" | "OOM_MMAP_ERROR" | "OOM_MPROTECT_ERROR"));
    if is_allocation || recorded(vm, "VMError::_size").is_ok_and(|size| size != 0) {
        return Ok(Failure::OutOfMemory { detail });
    }
    // These two are in libjvm's read-only data, which a core may lack.
    let file = text(vm, recorded(vm, "VMError::_filename")?).unwrap_or_else(|_| Some("an unreadable file".to_owned()));
    let message =
        text(vm, recorded(vm, "VMError::_message")?).unwrap_or_else(|_| Some("An unreadable check".to_owned()));
    Ok(Failure::Check {
        message: message.unwrap_or_else(|| "Internal Error".to_owned()),
        detail,
        file: file.as_deref().map(file_name),
        line: Some(recorded(vm, "VMError::_lineno")? as u32).filter(|&line| line != 0),
    })
}

fn signal_code(vm: &Vm) -> Fact<i32> {
    match recorded(vm, "VMError::_siginfo")? {
        0 => Err(Absence::Null("VMError::_siginfo".into())),
        signal_info => Ok(vm.memory.uint(signal_info.wrapping_add(SIGNAL_CODE), 4)? as i32),
    }
}

fn is_sent_by_kill(vm: &Vm, signal_code: i32) -> bool {
    match vm.memory.target().os() {
        Os::Linux => signal_code <= 0,
        Os::MacOs => SENT_ON_MACOS.contains(&signal_code),
    }
}

fn thread_kind(vm: &Vm) -> Option<ThreadKind> {
    let address = recorded(vm, "VMError::_thread").ok()?;
    if address == 0 {
        return Some(ThreadKind::Native);
    }
    Some(match vm.vtable_class(vm.memory.word(address).ok()?)? {
        "CompilerThread" => ThreadKind::Compiler(VmThread(vm.object("CompilerThread", address).ok()?).compiler()),
        class if vm.layout(class).is_ok_and(|layout| layout.is("JavaThread")) => ThreadKind::Java,
        class => ThreadKind::of_class(class),
    })
}

fn code_kind(vm: &Vm) -> Option<CodeKind> {
    let pc = recorded(vm, "VMError::_pc").ok()?;
    let in_interpreter = || -> Fact<bool> {
        let queue = vm.object("StubQueue", vm.global("AbstractInterpreter::_code")?)?;
        Ok(pc.wrapping_sub(queue.uint("_stub_buffer")?) < queue.uint("_buffer_limit")?)
    };
    if code_cache::bounds(vm).ok()?.contains(&pc) {
        return Some(if in_interpreter().ok()? { CodeKind::Interpreter } else { CodeKind::Generated });
    }
    let module = vm.modules.iter().find(|module| module.range.contains(&pc))?;
    Some(if module.is_libjvm() { CodeKind::Vm } else { CodeKind::Native })
}

fn replay_file(vm: &Vm) -> ReplayFile {
    if vm.global("DumpReplayDataOnError") == Ok(0) {
        return ReplayFile::TurnedOff;
    }
    match vm.global("ReplayDataFile").and_then(|address| text(vm, address)) {
        Ok(Some(pattern)) => ReplayFile::named(&pattern, vm.memory.target().pid()),
        Ok(None) => ReplayFile::Default,
        Err(_) => ReplayFile::At(SitePath { text: None }),
    }
}

fn failing_stack(vm: &Vm, id: ThreadId, failure: &Failure) -> Fact<Stack> {
    let target = vm.memory.target();
    let range = match recorded(vm, "VMError::_thread")? {
        0 => 0..u64::MAX,
        thread => VmThread(vm.object("Thread", thread)?).stack_range()?,
    };
    if let Failure::Signal { .. } = failure {
        let registers = Registers::at_signal(&vm.memory, recorded(vm, "VMError::_context")?)?;
        return Ok(Stack::from_registers(vm, registers, &range));
    }
    let mut stack = Stack::from_registers(vm, target.registers_on(id, &range)?, &range);
    while let Some(interrupted) = interrupted_by_signal(vm, &stack) {
        stack = Stack::from_registers(vm, interrupted?, &range);
    }
    stack.frames.drain(..error_handler_depth(stack.frames.iter().map(|frame| frame.function())));
    Ok(stack)
}

/// The error handler often crashes too, as on a broken compilation's replay data, and the walk then ends at that signal.
fn interrupted_by_signal(vm: &Vm, stack: &Stack) -> Option<Fact<Registers>> {
    /// AArch64's Linux puts the `siginfo_t` before the context.
    const SIGNAL_INFO_SIZE: u64 = 128;
    let outermost = stack.frames.iter().rfind(|each| each.frame.is_in_libjvm())?;
    let target = vm.memory.target();
    let signal_frame =
        outermost.native.cfa.filter(|_| outermost.function() == "crash_handler" && target.os() == Os::Linux)?;
    let context = signal_frame.checked_add(if target.arch() == Arch::AArch64 { SIGNAL_INFO_SIZE } else { 0 })?;
    // Each step leads further out, which ends every cycle.
    Some(Registers::at_signal(&vm.memory, context)).filter(|found| found.iter().all(|it| it.sp() > Some(context)))
}
