//! The backtraces that gdb and lldb print.

use std::mem::take;

use super::draft::compilation_of;
use super::reader::Reader;
use super::{hex, names, pattern};
use crate::model::{Absence, Compiler, CompilerThread, Failure, Frame, Task, ThreadId, error_handler_depth, file_name};
use crate::target::Os;

const MAX_FRAMES: usize = 10_000;
const MAX_THREADS: usize = 1000;
/// Of one frame with all its arguments.
const MAX_TEXT: usize = 1 << 14;

/// The backtrace that is being read, and what the debugger has said ahead of it.
#[derive(Default)]
pub struct Backtraces {
    frames: Vec<Printed>,
    /// Named by the heading above it.
    thread: Option<ThreadId>,
    /// The one that the debugger has selected, and the signal that stopped it.
    current: Option<ThreadId>,
    signal: Option<Signal>,
    has_heading: bool,
}

struct Signal {
    failure: Failure,
    /// `None` until the debugger names the thread that got it.
    thread: Option<ThreadId>,
    /// The debugger has caught it before the JVM's handler, which takes most of them for its own purposes.
    is_intercepted: bool,
}

struct Printed {
    number: usize,
    has_address: bool,
    is_gdbs: bool,
    text: String,
    /// How many more lines may still belong to it.
    open_for: usize,
}

pub struct Trace {
    pub thread: Option<ThreadId>,
    pub frames: Vec<Frame>,
    pub failure: Option<Failure>,
    pub osr_bci: Option<Option<i32>>,
    /// The JVM had not yet handled the signal, and may have lived on.
    is_intercepted: bool,
}

pub fn gdb_frame(reader: &mut Reader, line: &str) -> bool {
    let frame = pattern!(r"(?:^|[ >])#(\d{1,6}) +(0x[[:xdigit:]]+ +in(?: +|$))?(.*)");
    let looks_like_one = |found: &regex::Captures| {
        found.get(2).is_some()
            || pattern!(r"^(?:<[a-z ]+>|[^ ]+(?:[ ,]+[^ ]*[>)][^ ]*)* \((?:\)|\w+=|$))").is_match(&found[3])
    };
    // Docker's builder numbers its lines in the same way.
    let mut numbered = line
        .match_indices('#')
        .take(2)
        .filter_map(|(at, _)| frame.captures_at(line, line.floor_char_boundary(at.saturating_sub(1))));
    let Some(found) = numbered.find(looks_like_one) else { return false };
    push(reader, &found[1], found.get(2).is_some(), true, &found[3])
}

pub fn lldb_frame(reader: &mut Reader, line: &str) -> bool {
    let Some(found) = pattern!(r"frame #(\d{1,6}): +(?:0x[[:xdigit:]]+ *)?(.*)").captures(line) else { return false };
    push(reader, &found[1], true, false, &found[2])
}

fn push(reader: &mut Reader, number: &str, has_address: bool, is_gdbs: bool, text: &str) -> bool {
    let number = number.parse().unwrap_or(0);
    if reader.backtraces.frames.last().is_some_and(|last| last.number >= number) {
        close(reader);
    }
    if reader.backtraces.frames.len() < MAX_FRAMES {
        let text = text[..text.floor_char_boundary(MAX_TEXT)].to_owned();
        reader.backtraces.frames.push(Printed { number, has_address, is_gdbs, text, open_for: 12 });
    }
    true
}

/// The rest of a frame that the debugger, or a mail program, has wrapped.
pub fn continuation(reader: &mut Reader, line: &str) {
    let Some(last) = reader.backtraces.frames.last_mut().filter(|last| last.open_for > 0) else { return };
    last.open_for -= 1;
    let has_ended = pattern!(r"(?: at +[^ ]+:\d+(?::\d+)?(?: \[\w+\])*| from +[^ ]+| \+ \d+|>)$").is_match(&last.text);
    let is_open = last.text.is_empty() || last.text.ends_with(" at") || last.text.ends_with(" from");
    let rest = pattern!(r#"(?:^| )((?:at|from) +[^ ]+$|\(?\w+=.*|\(\).*|".*)"#).captures(line);
    let rest = if is_open {
        Some(line.trim_start_matches(['>', ' ']))
    } else {
        rest.and_then(|rest| Some(rest.get(1)?.as_str()))
    };
    if let (false, Some(rest)) = (has_ended || last.text.len() + line.len() > MAX_TEXT, rest) {
        last.text = format!("{} {rest}", last.text);
    }
}

pub fn thread_or_signal(reader: &mut Reader, line: &str) -> bool {
    let heading = pattern!(r"\bThread \d+ \((?:Thread|LWP|process) .*:$|\bthread #\d+[,:]").is_match(line);
    let selection = pattern!(r"\[(?:Switching to|Current thread is) ").is_match(line);
    let signal =
        pattern!(r"(?:received|terminated with|stop reason =) (?:signal )?(SIG(?:SEGV|BUS|ILL|FPE|ABRT)|EXC_BAD_\w+)");
    let signal = signal.captures(line);
    if !heading && !selection && signal.is_none() {
        return false;
    }
    close(reader);
    let id = pattern!(r"(?:LWP |tid = )(0x[[:xdigit:]]+|\d+)").captures(line);
    let id = id.and_then(|id| if id[1].starts_with("0x") { hex(&id[1]) } else { id[1].parse().ok() });
    let state = &mut reader.backtraces;
    let is_lldbs_stop = heading && signal.is_some();
    (state.thread, state.has_heading) = if heading { (id, !is_lldbs_stop) } else { (None, false) };
    // The user's `thread N` is answered in lower case.
    let is_users_choice = line.contains("[Switching to thread ");
    if let Some(signal) = state.signal.as_mut().filter(|signal| selection && signal.thread.is_none()) {
        signal.thread = if is_users_choice { state.current.or(Some(ThreadId::MAX)) } else { id };
    }
    if selection || is_lldbs_stop {
        state.current = id;
    }
    if let Some(signal) = signal {
        let address = pattern!(r"address[=:] *(0x[[:xdigit:]]+)").captures(line).and_then(|found| hex(&found[1]));
        let failure = Failure::Signal { name: signal[1].to_owned(), fault_address: address };
        let is_intercepted = !line.contains("terminated with") && &signal[1] != "SIGABRT";
        state.signal = Some(Signal { failure, thread: id.filter(|_| is_lldbs_stop), is_intercepted });
    }
    true
}

/// What shows that the process has run on since the last signal.
pub fn progress(reader: &mut Reader, line: &str) -> bool {
    let resumes = pattern!(
        r"Continuing\.|Process \d+ resuming|\(gdb\) +(?:c|cont|continue|r|run|n|next|s|step|fin|finish|signal .*)$"
    );
    let lives_on =
        pattern!(r"(?:hit|^) ?(?:Temporary b|B)reakpoint \d+(?:\.\d+)?, |reason = breakpoint|exited (?:normally|with)");
    let has_lived_on = lives_on.is_match(line);
    if has_lived_on || resumes.is_match(line) {
        close(reader);
        reader.backtraces.signal = None;
    }
    if has_lived_on {
        reader.draft.trace.take_if(|trace| trace.is_intercepted);
    }
    // The same line may also name a thread.
    false
}

/// Files the backtrace that has been read: as the crash, as a compiler thread's, or not at all.
pub fn close(reader: &mut Reader) {
    let state = &mut reader.backtraces;
    let printed = take(&mut state.frames);
    if printed.is_empty() {
        return;
    }
    let has_heading = take(&mut state.has_heading);
    let is_current = !has_heading || (state.thread.is_some() && state.thread == state.current);
    let thread = state.thread.take().or(state.current.filter(|_| is_current));
    let frames = to_frames(&printed);
    let depth = handler_depth(&frames);
    let compiler = Compiler::of_frames(&frames);
    let is_jvms = compiler.is_some() || frames.iter().any(Frame::is_in_libjvm);
    let signal = state.signal.as_ref().filter(|signal| signal.thread.is_none() || signal.thread == thread);
    let is_intercepted = depth == 0 && signal.is_some_and(|signal| signal.is_intercepted);
    // Null checks and safepoints in Java code are such signals.
    let is_in_java = compiler.is_none() && frames[0].function.is_none() && frames[0].module.is_none();
    let signal = signal.filter(|_| is_current && is_jvms && !(is_intercepted && is_in_java));
    let signal = signal.map(|signal| signal.failure.clone());
    let osr_bci = osr_bci(&printed);
    if depth > 0 || signal.is_some() {
        // The abort is how the VM ends after any failure.
        let signal = signal.filter(|signal| !matches!(signal, Failure::Signal { name, .. } if name == "SIGABRT"));
        let failure = failure(&printed[..depth]).or(signal);
        file_crash(reader, Trace { thread, frames, failure, osr_bci, is_intercepted });
    } else if let Some(compiler) = compiler {
        let unknown = || Absence::NotInReport;
        let task = Task {
            compile_id: Err(unknown()),
            method: Err(unknown()),
            osr_bci: osr_bci.ok_or_else(unknown),
            inferred: false,
        };
        let compilation = (compiler == Compiler::C2).then(|| compilation_of(&frames));
        let new = CompilerThread { id: thread, compiler, crashed: false, task: Ok(Some(task)), frames, compilation };
        // `up` and `frame` print one frame of the same thread again.
        let threads = &mut reader.draft.threads;
        match threads.iter().position(|known| known.id == new.id && (new.id.is_some() || !has_heading)) {
            Some(known) if threads[known].frames.len() <= new.frames.len() => threads[known] = new,
            None if threads.len() < MAX_THREADS => threads.push(new),
            _ => {}
        }
    }
}

fn handler_depth(frames: &[Frame]) -> usize {
    let names = || frames.iter().map(Frame::name);
    // Any program has signal handlers.
    let is_jvms =
        names().any(|name| ["VMError::", "report_vm_", "JVM_handle_"].iter().any(|start| name.starts_with(start)));
    if is_jvms { error_handler_depth(names()) } else { 0 }
}

fn file_crash(reader: &mut Reader, trace: Trace) {
    let is_whole = |trace: &Trace| trace.frames.len() > 1;
    match &reader.draft.trace {
        Some(known) if !is_whole(&trace) || known.frames == trace.frames => return,
        Some(known) if is_whole(known) && handler_depth(&known.frames) > 0 && handler_depth(&trace.frames) > 0 => {
            reader.next_crash();
        }
        _ => {}
    }
    reader.draft.loose.fill_from(take(&mut reader.loose));
    reader.draft.trace = Some(trace);
}

fn to_frames(printed: &[Printed]) -> Vec<Frame> {
    let mut frames: Vec<Frame> = printed.iter().map(to_frame).collect();
    // gdb gives no address to a frame into which the one before it was inlined.
    for (frame, next) in frames.iter_mut().zip(printed.iter().skip(1)) {
        frame.inlined |= next.is_gdbs && !next.has_address && !next.text.starts_with('<');
    }
    frames
}

fn to_frame(printed: &Printed) -> Frame {
    let text = printed.text.trim();
    let mut frame = Frame { inlined: text.contains("[inlined]"), ..Frame::default() };
    if let Some(source) = pattern!(r" at +([^ ]+?):(\d+)(?::\d+)?(?: \[\w+\])*$").captures(text) {
        (frame.file, frame.line) = (Some(file_name(&source[1])), source[2].parse().ok());
    }
    if printed.is_gdbs {
        frame.module = pattern!(r"\) +from +(.+)$").captures(text).map(|library| file_name(&library[1]));
        let whole = Some(text).filter(|text| text.contains('('));
        frame.function = if text.starts_with('<') { Some(text.to_owned()) } else { whole.and_then(names::function) };
    } else if let Some((module, rest)) = text.split_once('`') {
        // Older lldbs put the outer function first.
        let own = rest
            .split_once(" [inlined] ")
            .map_or(rest, |(outer, inner)| if inner.starts_with('[') { outer } else { inner });
        let own = own.split(" at ").next().filter(|name| !name.starts_with("___lldb_unnamed"));
        (frame.module, frame.function) = (Some(module.to_owned()), own.and_then(names::function));
    }
    frame
}

/// The value of the first of these arguments that a frame shows: a string's text, or a number.
fn argument(frames: &[Printed], wanted: &[&str]) -> Option<String> {
    let any = pattern!(
        r#"\b(\w+)(?:@entry)?=(?:\w+@entry=)?(?:(?:0x[[:xdigit:]]+ +(?:<[^>]*> +)?)?"((?:[^"\\]|\\.)*)"|(-?\d+)[,)])"#
    );
    let mut arguments = frames.iter().flat_map(|frame| any.captures_iter(&frame.text));
    let found = arguments.find(|found| wanted.contains(&&found[1]))?;
    Some(found.get(2).or(found.get(3))?.as_str().replace("\\\"", "\""))
}

/// From the arguments of the error handler's frames.
fn failure(handler: &[Printed]) -> Option<Failure> {
    let is_in = |function: &str| handler.iter().any(|frame| frame.text.contains(function));
    // The arguments of the format are out of reach.
    let detail = argument(handler, &["detail_fmt", "detail_msg"]).map(|format| match format.split_once('%') {
        Some((before, _)) if before.is_empty() || before.ends_with(": ") => before.trim_end_matches(": ").to_owned(),
        Some((before, _)) => format!("{before}…"),
        None => format,
    });
    let detail = detail.filter(|detail| !detail.is_empty());
    if is_in("out_of_memory") && !is_in("report_java_out_of_memory") {
        return Some(Failure::OutOfMemory { detail });
    }
    if is_in("JVM_handle_") || is_in("ignal handler") || is_in("ignalHandler") || is_in("_sigtramp") {
        // `raise` has such an argument too, and it holds the abort's.
        let own =
            handler.iter().position(|frame| frame.text.contains("VMError::") || frame.text.contains("JVM_handle_"));
        let number = argument(&handler[own?..], &["sig"])?.parse().ok()?;
        let os = if is_in("_bsd_") || is_in("_sigtramp") { Os::MacOs } else { Os::Linux };
        return Some(Failure::Signal { name: os.signal_name(number), fault_address: None });
    }
    let unnamed = if is_in("report_fatal") { "fatal error" } else { "Internal Error" };
    let message =
        argument(handler, &["message", "error_msg"]).or_else(|| is_in("report_").then(|| unnamed.to_owned()))?;
    let file = argument(handler, &["filename", "file"]).as_deref().map(file_name);
    let line = argument(handler, &["lineno", "line"]).and_then(|line| line.parse().ok());
    Some(Failure::Check { message, detail, file, line })
}

/// A debugger can show a wrong value in an optimised frame, so the two frames that hold it must not differ.
fn osr_bci(printed: &[Printed]) -> Option<Option<i32>> {
    let [own, callers] = ["osr_bci", "entry_bci"].map(|name| argument(printed, &[name])?.parse::<i32>().ok());
    let bci = own.or(callers).filter(|bci| callers.is_none_or(|other| other == *bci) && (-1..=0xffff).contains(bci))?;
    Some((bci >= 0).then_some(bci))
}
