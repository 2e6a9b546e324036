//! Follows the compilations of the methods that match a pattern, from their start to their end.

use std::ops::Range;

use super::hit::{Hit, Return};
use crate::error::Result;
use crate::hotspot::{Stack, VmThread, compiler_threads};
use crate::live::{LiveCompilation, MethodPattern};
use crate::model::Compiler;
use crate::session::Breakpoint;

/// Virtual, and so never inlined. C2's own stubs don't pass through it.
pub const COMPILE_METHOD: &str = "C2Compiler::compile_method";

pub struct Compilations<State> {
    pattern: Option<MethodPattern>,
    running: Vec<Running<State>>,
}

struct Running<State> {
    stack: Range<u64>,
    end: Return,
    state: State,
}

impl<State> Compilations<State> {
    pub fn new(pattern: Option<MethodPattern>) -> Self {
        Compilations { pattern, running: Vec::new() }
    }

    /// Takes in those that have begun already.
    pub fn adopt(&mut self, live: &LiveCompilation, mut state: impl FnMut(VmThread) -> Result<State>) -> Result<()> {
        // A JVM that is only starting has no list yet.
        for thread in compiler_threads(live.vm).unwrap_or_default() {
            if thread.compiler() == Compiler::C2 {
                self.begin(thread, &mut state)?;
            }
        }
        Ok(())
    }

    fn begin(&mut self, thread: VmThread, state: impl FnOnce(VmThread) -> Result<State>) -> Result<()> {
        // Otherwise the wanted compilation could pass by unnoticed.
        let Some(task) = thread.task().map_err(|why| why.blocks("the task"))? else { return Ok(()) };
        if let Some(pattern) = &self.pattern
            && !pattern.matches(&task.method.map_err(|why| why.blocks("the method"))?)
        {
            return Ok(());
        }
        let stack = thread.stack_range().and_then(|range| Ok((range, Stack::of(thread)?)));
        let (range, stack) = stack.map_err(|why| why.blocks("the thread's stack"))?;
        let position = stack.frames.iter().position(|frame| frame.function() == COMPILE_METHOD);
        if let Some(position) = position.filter(|_| self.running.iter().all(|running| running.stack != range)) {
            self.running.push(Running { stack: range, end: Return::of(&stack, position)?, state: state(thread)? });
        }
        Ok(())
    }

    /// Whether a compilation begins here, or one that is followed ends.
    pub fn is_boundary(&self, hit: &Hit) -> bool {
        hit.breakpoint == Breakpoint::Function(COMPILE_METHOD) || self.running.iter().any(|running| running.end.is(hit))
    }

    /// `state` is for a compilation that begins.
    pub fn cross_boundary(
        &mut self,
        hit: &Hit,
        live: &LiveCompilation,
        state: impl FnOnce(VmThread) -> Result<State>,
    ) -> Result<()> {
        if hit.breakpoint != Breakpoint::Function(COMPILE_METHOD) {
            self.take_ended(hit);
            return Ok(());
        }
        let thread = live.session.selected_thread().map(|id| live.compiler_thread(id)).transpose()?;
        thread.flatten().map_or(Ok(()), |thread| self.begin(thread, state))
    }

    /// Stops following the compilation that ends here, if one does.
    pub fn take_ended(&mut self, hit: &Hit) -> Option<State> {
        self.running.extract_if(.., |running| running.end.is(hit)).next().map(|running| running.state)
    }

    pub fn get(&self, hit: &Hit) -> Option<&State> {
        self.running.iter().find(|running| running.stack.contains(&hit.sp)).map(|running| &running.state)
    }

    pub fn get_mut(&mut self, hit: &Hit) -> Option<&mut State> {
        self.running.iter_mut().find(|running| running.stack.contains(&hit.sp)).map(|running| &mut running.state)
    }

    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.running.iter().map(|running| &running.state)
    }

    pub fn states_mut(&mut self) -> impl Iterator<Item = &mut State> {
        self.running.iter_mut().map(|running| &mut running.state)
    }

    /// The boundaries, and `inside` for as long as there is a compilation to follow.
    pub fn breakpoints(&self, inside: impl Iterator<Item = Breakpoint>) -> Vec<Breakpoint> {
        let ends = self.running.iter().map(|running| running.end.breakpoint);
        ends.chain([Breakpoint::Function(COMPILE_METHOD)]).chain(inside.filter(|_| !self.running.is_empty())).collect()
    }

    pub fn forget(&mut self) {
        self.running.clear();
    }

    /// `any method`, `Foo::*`
    pub fn describe(&self) -> String {
        self.pattern.as_ref().map_or("any method".to_owned(), MethodPattern::to_string)
    }
}
