//! A thread at a breakpoint, and the places in libjvm where breakpoints go.

use crate::error::{Error, Result};
use crate::hotspot::{Stack, Vm};
use crate::model::ThreadId;
use crate::session::Breakpoint;
use crate::target::{Arch, Target};

pub struct Hit<'t> {
    pub breakpoint: Breakpoint,
    /// By the debugger's id. Trackers know their threads by the stack.
    pub thread: ThreadId,
    pub sp: u64,
    /// All hardware watchpoints that are set.
    pub watched: Vec<Breakpoint>,
    pub has_free_watchpoint: bool,
    pub target: &'t dyn Target,
}

impl Hit<'_> {
    /// On entry to a function; `this` is the first.
    pub fn argument(&self, position: usize) -> Result<u64> {
        let x86 = [gimli::X86_64::RDI, gimli::X86_64::RSI, gimli::X86_64::RDX, gimli::X86_64::RCX];
        self.register(match self.target.arch() {
            Arch::X86_64 => x86[position].0,
            Arch::AArch64 => gimli::AArch64::X0.0 + position as u16,
        })
    }

    /// On return from a function.
    pub fn result(&self) -> Result<u64> {
        self.register(match self.target.arch() {
            Arch::X86_64 => gimli::X86_64::RAX.0,
            Arch::AArch64 => gimli::AArch64::X0.0,
        })
    }

    fn register(&self, number: u16) -> Result<u64> {
        let registers = self.target.registers(self.thread).map_err(|why| why.blocks("a register"))?;
        registers.get(number).ok_or_else(|| Error::unavailable("the debugger can't read a register"))
    }
}

/// The moment at which one call returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Return {
    pub breakpoint: Breakpoint,
    /// Tells this call from those of other threads, and from deeper ones.
    sp: u64,
}

impl Return {
    /// From the frame at `position`, or from the function into which it is inlined.
    pub fn of(stack: &Stack, position: usize) -> Result<Self> {
        let caller = || {
            let sp = stack.frames.get(position)?.native.cfa?;
            let caller = stack.frames[position..].iter().find(|frame| frame.native.cfa != Some(sp))?;
            Some(Return { breakpoint: Breakpoint::Code(caller.native.registers.pc), sp })
        };
        caller().ok_or_else(|| Error::unavailable("the thread's stack can't be unwound"))
    }

    /// From the function at whose first instruction the thread is.
    pub fn on_entry(hit: &Hit, vm: &Vm) -> Result<Self> {
        let (address, sp) = match hit.target.arch() {
            Arch::X86_64 => (vm.memory.word(hit.sp).map_err(|why| why.blocks("the return address"))?, hit.sp + 8),
            Arch::AArch64 => (hit.register(gimli::AArch64::X30.0)?, hit.sp),
        };
        Ok(Return { breakpoint: Breakpoint::Code(address), sp })
    }

    /// Whether the call has returned unnoticed, since the thread is in one of its callers.
    pub fn has_passed(self, hit: &Hit) -> bool {
        hit.sp > self.sp
    }

    pub fn is(self, hit: &Hit) -> bool {
        hit.breakpoint == self.breakpoint && hit.sp == self.sp
    }
}

/// The first instruction of each overload of `Class::method`; none if this build lacks it.
pub fn entries(vm: &Vm, function: &str) -> Vec<Breakpoint> {
    let mut addresses: Vec<u64> = vm.build.symbols.functions(function).map(|symbol| vm.address_of(symbol)).collect();
    addresses.sort_unstable();
    addresses.dedup();
    addresses.into_iter().map(Breakpoint::Code).collect()
}

/// Functions, each with what its entry means to a tracker.
pub struct Sites<Meaning>(Vec<(Breakpoint, Meaning)>);

impl<Meaning: Copy> Sites<Meaning> {
    pub const NONE: Self = Sites(Vec::new());

    pub fn new<'f>(vm: &Vm, functions: impl IntoIterator<Item = (&'f str, Meaning)>) -> Self {
        let sites =
            |(function, meaning)| entries(vm, function).into_iter().map(move |breakpoint| (breakpoint, meaning));
        Sites(functions.into_iter().flat_map(sites).collect())
    }

    pub fn meaning(&self, hit: &Hit) -> Option<Meaning> {
        self.0.iter().find(|(breakpoint, _)| *breakpoint == hit.breakpoint).map(|&(_, meaning)| meaning)
    }

    pub fn breakpoints(&self, is_wanted: impl Fn(Meaning) -> bool) -> impl Iterator<Item = Breakpoint> {
        self.0.iter().filter(move |&&(_, meaning)| is_wanted(meaning)).map(|&(breakpoint, _)| breakpoint)
    }
}
