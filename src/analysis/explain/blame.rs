//! Whose crash it is.

use crate::model::{CodeKind, Compiler, CompilerThread, Crash, ThreadKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blame {
    C2,
    /// An allocation of C2's failed. It may have used the memory up, or only have asked last.
    C2OutOfMemory,
    /// C2 gave up on a method, and `-XX:+AbortVMOnCompilationFailure` made that fatal.
    C2Bailout,
    C1,
    OtherCompiler,
    /// The text shows that it was a compiler, but not which.
    SomeCompiler,
    /// On one of C2's threads, but in none of its code.
    BetweenCompilations,
    Collector,
    NativeCode,
    CompiledJava,
    Interpreter,
    GeneratedCode,
    Runtime,
    OutOfMemory,
    SentByKill,
    Unknown,
}

impl Blame {
    pub fn may_be_c2(self) -> bool {
        matches!(self, Blame::C2 | Blame::C2OutOfMemory | Blame::C2Bailout)
    }

    /// Stable, for scripts.
    pub fn name(self) -> &'static str {
        match self {
            Blame::C2 => "c2",
            Blame::C2OutOfMemory => "c2-out-of-memory",
            Blame::C2Bailout => "c2-bailout",
            Blame::C1 => "c1",
            Blame::OtherCompiler => "other-compiler",
            Blame::SomeCompiler => "some-compiler",
            Blame::BetweenCompilations => "between-compilations",
            Blame::Collector => "collector",
            Blame::NativeCode => "native-code",
            Blame::CompiledJava => "compiled-java",
            Blame::Interpreter => "interpreter",
            Blame::GeneratedCode => "generated-code",
            Blame::Runtime => "runtime",
            Blame::OutOfMemory => "out-of-memory",
            Blame::SentByKill => "sent-by-kill",
            Blame::Unknown => "unknown",
        }
    }
}

/// How the functions begin that run a collection, on whichever thread.
const COLLECTING: [&str; 14] = [
    "VM_GenCollect",
    "VM_SerialCollect",
    "VM_SerialGC",
    "VM_ParallelGC",
    "VM_ParallelCollect",
    "VM_G1",
    "VM_CMS",
    "VM_Shenandoah",
    "VM_Z",
    "GenCollectedHeap::do_collection",
    "PSScavenge::invoke",
    "PSParallelCompact::invoke",
    "GangWorker::",
    "GCTaskThread::",
];

/// `thread` is the compiler thread that crashed, if one did.
pub fn blame(crash: &Crash, thread: Option<&CompilerThread>) -> Blame {
    let functions = || crash.frames.iter().filter_map(|frame| frame.function.as_deref());
    let is_in = |start: &str| functions().any(|function| function.starts_with(start));
    let compiler = thread.map(|thread| thread.compiler).or(match crash.thread_kind {
        Some(ThreadKind::Compiler(compiler)) => Some(compiler),
        _ => None,
    });
    let is_idle = thread.is_some_and(|thread| thread.task == Ok(None));
    let shows_no_c2 =
        is_in("CompileBroker::compiler_thread_loop") && Compiler::of_frames(&crash.frames) != Some(Compiler::C2);
    let in_c2 = compiler == Some(Compiler::C2) && !is_idle && !shows_no_c2;
    if crash.sent_by_kill {
        return Blame::SentByKill;
    }
    if crash.failure.is_out_of_memory() {
        return if in_c2 { Blame::C2OutOfMemory } else { Blame::OutOfMemory };
    }
    match (compiler, crash.thread_kind, crash.code) {
        (Some(Compiler::C2), ..) if crash.failure.bailout_reason().is_some() => Blame::C2Bailout,
        _ if in_c2 => Blame::C2,
        (Some(Compiler::C2), ..) => Blame::BetweenCompilations,
        (Some(Compiler::C1), ..) => Blame::C1,
        (Some(Compiler::Other), ..) => Blame::OtherCompiler,
        (_, Some(ThreadKind::SomeCompiler), _) => Blame::SomeCompiler,
        // Compiled code calls this at a Halt node.
        _ if is_in("MacroAssembler::debug") => Blame::GeneratedCode,
        (_, Some(ThreadKind::Collector), _) => Blame::Collector,
        _ if COLLECTING.iter().any(|start| is_in(start)) => Blame::Collector,
        (.., Some(CodeKind::CompiledJava)) => Blame::CompiledJava,
        (.., Some(CodeKind::Interpreter)) => Blame::Interpreter,
        (.., Some(CodeKind::Generated)) => Blame::GeneratedCode,
        (_, Some(ThreadKind::Vm), Some(CodeKind::Native)) if in_c_library(crash) => Blame::Runtime,
        (_, Some(_), Some(CodeKind::Native)) | (_, Some(ThreadKind::Native), _) => Blame::NativeCode,
        (None, None, Some(CodeKind::Native)) if !in_c_library(crash) => Blame::NativeCode,
        (_, Some(_), _) => Blame::Runtime,
        _ if is_in("JavaCalls::") || is_in("VMThread::") => Blame::Runtime,
        _ => Blame::Unknown,
    }
}

/// C2 calls these too, so a frame in one says nothing about the thread.
fn in_c_library(crash: &Crash) -> bool {
    let module = crash.frames.first().and_then(|frame| frame.module.as_deref()).unwrap_or_default().to_lowercase();
    ["libc.", "libc-", "libm.", "ld-musl", "libpthread", "libsystem_", "ntdll", "ucrtbase", "msvcr", "vcruntime"]
        .iter()
        .any(|start| module.starts_with(start))
}
