//! What has been read of one crash so far, and the evidence that it makes in the end.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::backtrace::Trace;
use super::dump::Dump;
use super::flags::Flags;
use super::loop_lines::LoopLines;
use super::memory::Tracking;
use super::native_frames::NativeFrame;
use super::thread_dump::ThreadDumps;
use crate::model::{
    Absence, Caveat, Compilation, Compiler, CompilerThread, CoreDump, Crash, Diagnostics, Evidence, Fact, Failure,
    Frame, InlineSite, Jvm, Origin, Phase, ReplayFile, SitePath, Task, ThreadId, ThreadKind, error_handler_depth,
};

/// The first JDK whose product builds have `-XX:+ReplayCompiles`.
const REPLAY_IN_PRODUCT: u32 = 20;

/// What is printed apart from a crash's own report, before it or in a ticket around it.
#[derive(Default)]
pub struct Loose {
    pub first_line: Option<usize>,
    pub dump: Dump,
    pub loops: LoopLines,
    /// From a `java` command.
    pub flags: Flags,
    /// From `java -version`.
    pub jvm: Option<Jvm>,
    /// A failed check that is quoted without its report.
    pub failure: Option<Failure>,
    pub follows_crash: bool,
}

impl Loose {
    /// Takes over the parts that it lacks.
    pub fn fill_from(&mut self, later: Loose) {
        if self.dump.is_empty() && self.loops.is_empty() {
            (self.dump, self.loops, self.follows_crash) = (later.dump, later.loops, later.follows_crash);
        }
        if self.flags.is_empty() {
            self.flags = later.flags;
        }
        self.jvm = self.jvm.take().or(later.jvm);
        self.failure = self.failure.take().or(later.failure);
    }
}

#[derive(Default)]
pub struct Draft {
    pub first_line: usize,
    pub last_line: usize,
    pub has_banner: bool,
    pub may_be_cut: bool,
    /// The line with the failure, the pid and the tid, by which a second copy of a crash is known.
    pub headline: Option<String>,
    pub failure: Option<Failure>,
    pub pc: Option<u64>,
    pub signal_code: Option<i32>,
    pub sent_by_kill: bool,
    /// The failed check is in one of C2's source files.
    pub in_opto: bool,
    pub jvm: Jvm,
    pub flags: Flags,
    pub core: Option<CoreDump>,
    pub replay: Option<ReplayFile>,
    pub report_file: Option<SitePath>,
    /// The names of hidden classes, by the way in which a replay file refers to them.
    pub hidden_classes: FxHashMap<String, String>,
    /// The console's copy of this crash has been merged in.
    pub is_merged: bool,
    pub thread: Option<ThreadId>,
    pub thread_kind: Option<ThreadKind>,
    /// The kind that other lines imply, where the one about the thread is missing.
    pub implied_kind: Option<ThreadKind>,
    pub compiler: Option<Compiler>,
    pub task: Option<Task>,
    pub phase: Option<(Phase, Option<u32>)>,
    pub inlining: Option<Fact<Vec<InlineSite>>>,
    pub problematic_frame: Option<NativeFrame>,
    pub stack: Vec<NativeFrame>,
    pub stack_is_closed: bool,
    /// A debugger's backtrace of the thread that crashed.
    pub trace: Option<Trace>,
    /// The compiler threads that didn't crash.
    pub threads: Vec<CompilerThread>,
    pub dumps: ThreadDumps,
    pub tracking: Tracking,
    pub diagnostics: Diagnostics,
    pub libjvm: Option<String>,
    /// The VM's description of its own build.
    pub vm_info: Option<String>,
    pub loose: Loose,
}

impl Draft {
    pub fn lines(&self) -> RangeInclusive<usize> {
        self.first_line.max(1)..=self.last_line
    }

    fn has_crashed(&self) -> bool {
        let has_frames = self.problematic_frame.is_some() || !self.stack.is_empty() || self.trace.is_some();
        self.has_banner || self.failure.is_some() || self.thread_kind.is_some() || has_frames
    }

    pub fn is_empty(&self) -> bool {
        let has_graph = !self.loose.dump.is_empty() || !self.loose.loops.is_empty();
        let has_compilation =
            has_graph || self.task.is_some() || self.threads.iter().any(|each| each.compilation.is_some());
        let has_symptom = self.diagnostics.has_symptom() || !self.dumps.is_empty();
        !self.has_crashed() && !has_compilation && !has_symptom && self.loose.failure.is_none()
    }

    /// Whether the report goes on beyond the lines that the console gets too.
    pub fn has_body(&self) -> bool {
        self.thread_kind.is_some() || !self.stack.is_empty()
    }

    /// The console's copy and the file's. A container that is restarted repeats a headline, but in two of a kind.
    pub fn is_same_crash(&self, other: &Draft) -> bool {
        let (short, long) = if self.has_body() { (other, self) } else { (self, other) };
        self.headline.is_some()
            && self.headline == other.headline
            && !short.has_body()
            && long.has_body()
            && !long.is_merged
    }

    pub fn merge(&mut self, mut other: Draft) {
        let lines = (self.first_line, other.last_line);
        if other.has_body() {
            std::mem::swap(self, &mut other);
        }
        (self.first_line, self.last_line) = lines;
        self.is_merged = true;
        self.replay = self.replay.take().or(other.replay);
        self.implied_kind = self.implied_kind.or(other.implied_kind);
        self.trace = self.trace.take().or(other.trace);
        self.diagnostics.fill_from(other.diagnostics);
        self.loose.fill_from(other.loose);
    }

    /// The failing thread's frames, the error handler's included, from the best source that the text has.
    pub fn frames(&self) -> Vec<Frame> {
        let has_names = self.stack.iter().any(|each| each.frame.is_in_libjvm() && each.frame.function.is_some());
        match &self.trace {
            Some(trace) if !has_names => trace.frames.clone(),
            _ if self.stack.is_empty() => self.problematic_frame.iter().map(|each| each.frame.clone()).collect(),
            _ => self.stack.iter().map(|each| each.frame.clone()).collect(),
        }
    }

    pub fn finish(mut self, mut frames: Vec<Frame>, mut caveats: Vec<String>) -> Evidence {
        frames.drain(..error_handler_depth(frames.iter().map(Frame::name)));
        let crash = (self.has_crashed() || self.loose.failure.is_some()).then(|| self.crash(frames.clone()));
        let jvm = self.jvm(&mut caveats);
        caveats.extend(self.may_be_cut.then(|| "the text has no final line break, so its last line may be cut".into()));
        let mut threads = std::mem::take(&mut self.threads);
        let mut diagnostics = std::mem::take(&mut self.diagnostics);
        let (activity, dumped) = std::mem::take(&mut self.dumps).finish();
        if crash.is_none() {
            diagnostics.activity = activity;
            let is_traced = |new: &CompilerThread| new.id.is_some() && threads.iter().any(|known| known.id == new.id);
            threads.extend(dumped.into_iter().filter(|new| !is_traced(new)).collect::<Vec<_>>());
        }
        threads.retain(|other| other.id.is_none() || other.id != self.thread);
        let id = crash.as_ref().map_or(self.thread, |crash| crash.thread);
        threads.splice(..0, self.thread(id, crash.is_some(), frames, &mut diagnostics, &mut caveats));
        Evidence {
            origin: Origin::Report,
            jvm,
            crash,
            threads,
            diagnostics,
            caveats: caveats.into_iter().map(Caveat::Remark).collect(),
        }
    }

    fn crash(&mut self, frames: Vec<Frame>) -> Crash {
        let traced = self.trace.as_ref();
        let failure = self.failure.take().or(traced.and_then(|trace| trace.failure.clone()));
        let failure = failure.or(self.loose.failure.take()).unwrap_or(Failure::Unknown);
        // After a failed check the innermost frame is the check's, or the error handler's.
        let top = self.problematic_frame.as_ref().or(self.stack.first());
        let top = top.filter(|_| matches!(failure, Failure::Signal { .. } | Failure::Unknown));
        Crash {
            thread: self.thread.or(traced.and_then(|trace| trace.thread)),
            frames,
            thread_kind: self.thread_kind.or(self.implied_kind),
            code: top.and_then(|top| top.code),
            compiled_by: top.and_then(|top| top.compiled_by),
            pc: self.pc,
            signal_code: self.signal_code,
            sent_by_kill: self.sent_by_kill,
            report_file: self.report_file.clone().filter(|_| !self.has_body()),
            core: self.core.take(),
            replay: self.replay.take().or(self.flags.replay_file(self.jvm.pid)).unwrap_or(ReplayFile::Default),
            ..Crash::new(failure)
        }
    }

    fn jvm(&mut self, caveats: &mut Vec<String>) -> Jvm {
        let mut jvm = std::mem::take(&mut self.jvm);
        if let (None, Some(quoted)) = (&jvm.release, self.loose.jvm.take()) {
            (jvm.release, jvm.debug_level) = (quoted.release, quoted.debug_level);
        }
        jvm.has_all_flags = self.flags.are_complete();
        if !jvm.has_all_flags && !self.loose.flags.to_model().is_empty() {
            caveats.push("the flags are those of a java command that the text quotes".to_owned());
            self.flags.fill_from(std::mem::take(&mut self.loose.flags));
        }
        jvm.flags = self.flags.to_model();
        let in_dll = |each: &NativeFrame| each.frame.module.as_deref() == Some("jvm.dll");
        if jvm.platform.is_none() && self.stack.iter().chain(&self.problematic_frame).any(in_dll) {
            jvm.platform = Some("windows".to_owned());
        }
        jvm.can_replay = match jvm.debug_level.as_deref() {
            Some("fastdebug" | "slowdebug" | "debug") => Some(true),
            Some("product") => jvm.feature_version().map(|version| version >= REPLAY_IN_PRODUCT),
            _ => None,
        };
        jvm
    }

    /// The thread that the text is about, if it is a compiler's.
    fn thread(
        mut self,
        id: Option<ThreadId>,
        crashed: bool,
        mut frames: Vec<Frame>,
        diagnostics: &mut Diagnostics,
        caveats: &mut Vec<String>,
    ) -> Option<CompilerThread> {
        let mut loose = std::mem::take(&mut self.loose);
        let named = self.task.as_ref().and_then(|task| task.method.as_ref().ok());
        if named.zip(loose.dump.method()).is_some_and(|(named, dumped)| named.name != dumped.name) {
            caveats.push("the text's nodes are of another method's compilation, and are left out".to_owned());
            loose = Loose::default();
        }
        let has_graph = !loose.dump.is_empty() || !loose.loops.is_empty();
        let shows_c2 = self.in_opto || loose.dump.is_bad_graph || (has_graph && !crashed);
        let compiler = match self.thread_kind.or(self.implied_kind.filter(|kind| *kind == ThreadKind::Java)) {
            Some(ThreadKind::Compiler(compiler)) => self.compiler.unwrap_or(compiler),
            Some(_) => return None,
            None => self.compiler.or(Compiler::of_frames(&frames)).or(shows_c2.then_some(Compiler::C2))?,
        };
        // C2 was checking the graph, so frames without names must not pass for a transformation at work.
        if loose.dump.is_bad_graph && frames.iter().all(|frame| frame.function.is_none()) {
            frames.clear();
        }
        let osr_bci = self.trace.as_ref().and_then(|trace| trace.osr_bci).ok_or(Absence::NotInReport);
        let task = self.task.unwrap_or_else(|| {
            let method = loose.dump.method().ok_or(Absence::NotInReport);
            Task { compile_id: Err(Absence::NotInReport), inferred: method.is_ok(), method, osr_bci }
        });
        let compilation = (compiler == Compiler::C2).then(|| {
            let mut compilation = compilation_of(&frames);
            if let Some((phase, round)) = self.phase {
                (compilation.phase, compilation.round) = (Ok(phase), round);
            }
            compilation.inlining = self.inlining.unwrap_or(Err(Absence::NotInReport));
            if has_graph && loose.follows_crash {
                caveats.push("the nodes and loops stand after the crash in the text, and may be of another run".into());
            } else if crashed && !loose.loops.is_empty() {
                caveats.push("the loop tree is the last one printed: C2 may have changed it since".to_owned());
            }
            caveats.extend(loose.dump.caveat());
            diagnostics.bad_graph = loose.dump.finding();
            if crashed && !loose.follows_crash {
                diagnostics.last_printed = loose.dump.last_printed();
            }
            loose.dump.fill(&mut compilation, loose.loops);
            compilation
        });
        Some(CompilerThread { id, compiler, crashed, task: Ok(Some(task)), frames, compilation })
    }
}

/// All that a stack says about a compilation.
pub fn compilation_of(frames: &[Frame]) -> Compilation {
    let mut compilation = Compilation::unknown(&Absence::NotInReport);
    compilation.phase = Phase::of_frames(frames).ok_or(Absence::NotInReport);
    (compilation.graph.root, compilation.graph.worklist) = (Err(Absence::NotInReport), Err(Absence::NotInReport));
    compilation
}
