//! Everything that one target tells: the JVM, its compiler threads and its crash.

use std::fmt;

use super::{Caveat, Compilation, Compiler, Crash, Diagnostics, Fact, Flag, Frame, Method};
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    pub origin: Origin,
    pub jvm: Jvm,
    pub crash: Option<Crash>,
    pub threads: Vec<CompilerThread>,
    pub diagnostics: Diagnostics,
    /// What limits every answer, such as a truncated core or inferred layouts.
    pub caveats: Vec<Caveat>,
}

/// What the evidence was first read from. A snapshot keeps the origin of what it stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Core,
    Process,
    Report,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Jvm {
    /// `17.0.15+6-Debian-1deb12u1`
    pub release: Option<String>,
    /// `product`, `fastdebug` or `slowdebug`
    pub debug_level: Option<String>,
    /// `linux-amd64`
    pub platform: Option<String>,
    pub pid: Option<u32>,
    /// The compiler's numeric and Boolean flags that differ from their defaults. Never a string flag.
    pub flags: Vec<Flag>,
    /// False where the target shows only some of them, or none.
    pub has_all_flags: bool,
    /// Whether this build has `-XX:+ReplayCompiles`.
    pub can_replay: Option<bool>,
}

impl Jvm {
    /// 17 for `17.0.15+6`, 8 for `1.8.0_292-b10`.
    pub fn feature_version(&self) -> Option<u32> {
        let release = self.release.as_deref()?;
        release.strip_prefix("1.").unwrap_or(release).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    }

    pub fn is_on_windows(&self) -> bool {
        self.platform.as_deref().is_some_and(|platform| platform.starts_with("windows"))
    }
}

impl fmt::Display for Jvm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "JDK {}", self.release.as_deref().unwrap_or("unknown"))?;
        self.debug_level.iter().try_for_each(|level| write!(f, " ({level})"))
    }
}

/// The operating system's id of a thread, as `hs_err` files and debuggers show it.
pub type ThreadId = u64;

#[derive(Clone, Debug, PartialEq)]
pub struct CompilerThread {
    pub id: Option<ThreadId>,
    pub compiler: Compiler,
    pub crashed: bool,
    /// `Ok(None)` when the thread is idle.
    pub task: Fact<Option<Task>>,
    /// Innermost first. On the thread that crashed they start at the failure, without the error handler's.
    pub frames: Vec<Frame>,
    /// C2's state, from the moment that its `Compile` exists.
    pub compilation: Option<Compilation>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub compile_id: Fact<u32>,
    pub method: Fact<Method>,
    /// `Ok(None)` for a standard compilation.
    pub osr_bci: Fact<Option<i32>>,
    /// The method is taken from the source positions of pasted nodes, which name no package.
    pub inferred: bool,
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.method {
            Ok(method) => write!(f, "{method}")?,
            Err(_) => f.write_str("an unknown method")?,
        }
        self.osr_bci.iter().flatten().try_for_each(|bci| write!(f, " @ {bci} (OSR)"))
    }
}

impl CompilerThread {
    pub fn task(&self) -> Option<&Task> {
        self.task.as_ref().ok()?.as_ref()
    }

    /// What tells its compilation from its next.
    pub fn compile_id(&self) -> Option<u32> {
        self.task()?.compile_id.clone().ok()
    }

    /// `thread 4711: Foo::bar`
    pub fn label(&self) -> String {
        let thread = self.id.map_or("unknown thread".to_owned(), |id| format!("thread {id}"));
        self.task().map_or(thread.clone(), |task| format!("{thread}: {task}"))
    }
}

/// What the user has said, or a debugger has selected, about the thread to look at.
#[derive(Clone, Copy, Debug, Default)]
pub struct ThreadChoice {
    pub given: Option<ThreadId>,
    pub selected: Option<ThreadId>,
}

impl Evidence {
    /// The compilation that the variables in the crash's frames refer to.
    pub fn crashed_compilation(&self) -> Option<&Compilation> {
        self.threads.iter().find(|thread| thread.crashed)?.compilation.as_ref()
    }

    pub fn compilations_mut(&mut self) -> impl Iterator<Item = &mut Compilation> {
        self.threads.iter_mut().filter_map(|thread| thread.compilation.as_mut())
    }

    /// The position of the thread whose compilation a command is about.
    pub fn choose_thread(&self, choice: ThreadChoice) -> Result<usize> {
        let compiling: Vec<usize> =
            (0..self.threads.len()).filter(|&i| self.threads[i].compilation.is_some()).collect();
        let find =
            |wanted: &dyn Fn(&CompilerThread) -> bool| compiling.iter().copied().find(|&i| wanted(&self.threads[i]));
        let with_choices = |error: Error| error.hints(compiling.iter().map(|&i| self.threads[i].label()));
        if let Some(id) = choice.given {
            return find(&|thread| thread.id == Some(id))
                .ok_or_else(|| with_choices(Error::not_found(format!("thread {id} is not running a C2 compilation"))));
        }
        let preferred = find(&|thread| thread.id.is_some() && thread.id == choice.selected);
        match (preferred.or_else(|| find(&|thread| thread.crashed)), compiling.as_slice()) {
            (Some(thread), _) | (None, &[thread]) => Ok(thread),
            (None, []) => Err(self.nothing_compiling()),
            (None, several) => {
                Err(with_choices(Error::usage(format!("{} C2 compilations are running", several.len())))
                    .hint("Choose one with --thread ID."))
            }
        }
    }

    fn nothing_compiling(&self) -> Error {
        let error = match self.threads.iter().find_map(|thread| thread.task.as_ref().err()) {
            Some(absence) => absence.blocks("the state of a compiler thread"),
            None => Error::not_found("no C2 compilation is running")
                .hint("`threads` shows what each compiler thread is doing."),
        };
        error.hints(&self.caveats)
    }
}
