//! The fatal error that the VM was reporting.

use super::{Compiler, Frame, Method, ThreadId};

/// Linux's `si_code` for a fault whose address the processor doesn't report.
const SI_KERNEL: i32 = 0x80;

#[derive(Clone, Debug, PartialEq)]
pub struct Crash {
    pub failure: Failure,
    pub thread: Option<ThreadId>,
    /// The failing thread's frames, innermost first, from the failure on: the error handler's are left out.
    pub frames: Vec<Frame>,
    pub thread_kind: Option<ThreadKind>,
    /// What the failing instruction belongs to.
    pub code: Option<CodeKind>,
    /// Which compiler made that code, if it is a compiled Java method's.
    pub compiled_by: Option<Compiler>,
    /// Of the instruction that raised the signal.
    pub pc: Option<u64>,
    /// The signal's `si_code`.
    pub signal_code: Option<i32>,
    /// The signal came from `kill`, not from an instruction.
    pub sent_by_kill: bool,
    /// What a report says about a core.
    pub core: Option<CoreDump>,
    pub replay: ReplayFile,
    /// The hs_err file, where a text has only the console's part of it.
    pub report_file: Option<SitePath>,
}

impl Crash {
    pub fn new(failure: Failure) -> Self {
        Crash {
            failure,
            thread: None,
            frames: Vec::new(),
            thread_kind: None,
            code: None,
            compiled_by: None,
            pc: None,
            signal_code: None,
            sent_by_kill: false,
            core: None,
            replay: ReplayFile::Default,
            report_file: None,
        }
    }

    /// Whether `si_addr` holds an address, for a SIGSEGV or SIGBUS with this `si_code`. Otherwise it is just 0.
    pub fn code_has_address(signal_code: i32) -> bool {
        (1..SI_KERNEL).contains(&signal_code)
    }

    /// On x86-64 that is an access through a pointer that no mapping could hold. Windows reports it as address -1.
    pub fn is_general_protection_fault(&self) -> bool {
        let is_minus_one = matches!(self.failure, Failure::Signal { fault_address: Some(u64::MAX), .. });
        self.signal_code == Some(SI_KERNEL) || (is_minus_one && self.signal_code.is_none())
    }

    /// The Java method whose compiled code has crashed.
    pub fn compiled_method(&self) -> Option<Method> {
        let frame = self.frames.first().filter(|_| self.code == Some(CodeKind::CompiledJava))?;
        let (holder, name) = frame.name().rsplit_once('.')?;
        Some(Method { holder: holder.replace("/0x", "+0x").replace('.', "/"), name: name.into(), signature: None })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// An assert, a guarantee or a `fatal`.
    Check {
        /// `assert(is_Loop()) failed`
        message: String,
        /// `invalid node class`
        detail: Option<String>,
        /// The source file's name, without its folder.
        file: Option<String>,
        line: Option<u32>,
    },
    Signal {
        /// `SIGSEGV`, `EXCEPTION_ACCESS_VIOLATION`
        name: String,
        fault_address: Option<u64>,
    },
    OutOfMemory {
        detail: Option<String>,
    },
    Unknown,
}

impl Failure {
    fn detail(&self) -> Option<&str> {
        let Failure::Check { detail, .. } = self else { return None };
        detail.as_deref()
    }

    /// Why a compiler gave up, if the VM has aborted for that under `-XX:+AbortVMOnCompilationFailure`.
    pub fn bailout_reason(&self) -> Option<&str> {
        let (start, reason) = self.detail()?.split_once(": ")?;
        (start.starts_with("Not compilable at ") || start == "Never compilable").then_some(reason)
    }

    /// Under `-XX:CompileCommand=MemLimit` with `~crash`, which debug builds have by default.
    pub fn is_memory_limit(&self) -> bool {
        self.detail().is_some_and(|detail| detail.contains("Hit MemLimit"))
    }

    pub fn is_out_of_memory(&self) -> bool {
        // The second is under -XX:+CrashOnOutOfMemoryError.
        matches!(self, Failure::OutOfMemory { .. })
            || self.detail().is_some_and(|detail| detail.starts_with("OutOfMemory encountered"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadKind {
    Compiler(Compiler),
    /// A text shows no more than that.
    SomeCompiler,
    Java,
    Collector,
    /// Any other thread of the VM's own.
    Vm,
    /// Not attached to the VM.
    Native,
}

impl ThreadKind {
    /// For a thread that is no compiler's, from the name of its C++ class.
    pub fn of_class(class: &str) -> Self {
        const COLLECTORS: [&str; 8] = ["GC", "Gang", "Worker", "Concurrent", "G1", "Z", "X", "Shenandoah"];
        match class {
            "JavaThread" => ThreadKind::Java,
            _ if COLLECTORS.iter().any(|start| class.starts_with(start)) => ThreadKind::Collector,
            _ => ThreadKind::Vm,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeKind {
    Vm,
    Native,
    CompiledJava,
    Interpreter,
    /// In the code cache: a stub, or compiled Java code that can't be told from one.
    Generated,
}

/// A path, or a program's command line, on the JVM's machine. It has no stored form, so no snapshot can hold one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SitePath {
    pub text: Option<String>,
}

impl From<&str> for SitePath {
    fn from(text: &str) -> Self {
        SitePath { text: Some(text.to_owned()) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CoreDump {
    /// `limited`: by `ulimit -c`, so that it may be cut short.
    Written {
        at: SitePath,
        limited: bool,
    },
    /// The kernel hands cores to a program, such as systemd-coredump.
    Piped {
        to: SitePath,
    },
    /// `ulimit -c` was 0.
    NoLimit,
    /// By `-XX:-CreateCoredumpOnCrash`.
    TurnedOff,
    /// Windows' default, except on a server.
    NoMinidumps,
    Failed {
        reason: SitePath,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReplayFile {
    /// `replay_pidN.log` in the JVM's working folder, unless something is said otherwise.
    Default,
    At(SitePath),
    /// By `-XX:-DumpReplayDataOnError`.
    TurnedOff,
}

impl ReplayFile {
    /// From the value of `-XX:ReplayDataFile`, in which `%p` stands for the process id.
    pub fn named(pattern: &str, pid: Option<u32>) -> Self {
        let path = pid.map_or(pattern.to_owned(), |pid| pattern.replace("%p", &pid.to_string()));
        ReplayFile::At(path.as_str().into())
    }
}

/// How the functions between a failure and the abort begin.
const ERROR_HANDLERS: [&str; 16] = [
    "VMError::report",
    "report_vm_",
    "report_fatal",
    "report_should_not_",
    "report_unimplemented",
    "report_untested",
    "report_java_out_of_memory",
    "report_insufficient_",
    "vm_exit_out_of_memory",
    // What follows report_vm_error in the library, and so lends it its name in a stack.
    "print_error_for_unit_test",
    "JVM_handle_",
    "signalHandler",
    "javaSignalHandler",
    "crash_handler",
    "_sigtramp",
    "<signal handler called>",
];

/// How many of the innermost of these functions belong to the error handler, and not to the failure.
pub fn error_handler_depth<'f>(functions: impl Iterator<Item = &'f str>) -> usize {
    let is_handler = |function: &str| ERROR_HANDLERS.iter().any(|start| function.starts_with(start));
    functions.enumerate().filter(|(_, function)| is_handler(function)).last().map_or(0, |(position, _)| position + 1)
}
