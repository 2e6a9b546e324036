//! The lines of an hs_err file about threads and their tasks.

use super::reader::{Awaited, Reader};
use super::{hex, names, pattern};
use crate::model::{Absence, Compiler, CompilerThread, Crash, Failure, Task, ThreadKind};

const MAX_LISTED: usize = 1000;
/// A terminal that breaks lines in the middle of a word does so no earlier.
const TERMINAL_WIDTH: usize = 79;

fn compiler_of_thread(line: &str) -> Option<Compiler> {
    Some(names::compiler(&pattern!(r#"JavaThread +["“]([\w-]+) +CompilerThread\d*["”]"#).captures(line)?[1]))
}

fn id(line: &str) -> Option<u64> {
    pattern!(r"\bid=(\d+)[,\]]").captures(line)?[1].parse().ok()
}

pub fn current(reader: &mut Reader, line: &str) -> bool {
    let class = pattern!(r#"Current thread \(0x[[:xdigit:]]+\): +(\w+) +(?:(["“].*["”])|[\["“])"#).captures(line);
    // A Java thread whose name has been cut off may be a compiler's.
    let class = class.filter(|found| &found[1] != "JavaThread" || found.get(2).is_some());
    let class = class.and_then(|found| Some(found.get(1)?.as_str()));
    let kind = match (compiler_of_thread(line), class) {
        (Some(compiler), _) => ThreadKind::Compiler(compiler),
        (None, Some("Thread")) if line.contains("\"GC ") || line.contains("\"G1 ") => ThreadKind::Collector,
        (None, Some(class)) => ThreadKind::of_class(class),
        (None, None) if line.contains("is native thread") => ThreadKind::Native,
        (None, None) => return false,
    };
    let thread = id(line);
    let is_other = |known: Option<u64>| known.zip(thread).is_some_and(|(a, b)| a != b);
    // A ticket may quote this line ahead of the whole report.
    reader.begin_part(|draft| draft.thread_kind.is_some() && (!draft.stack.is_empty() || is_other(draft.thread)));
    reader.draft.thread_kind = Some(kind);
    reader.draft.thread = thread.or(reader.draft.thread);
    true
}

pub fn task(reader: &mut Reader, line: &str) -> bool {
    if line.contains("Current CompileTask:") {
        reader.awaited = Awaited::Task(String::new());
    }
    let Some(start) = pattern!(r"\b(C1|C2|JVMCI[\w-]*): *\d").captures(line) else { return true };
    let at = start.get_match().start();
    // -XX:+PrintCompilation can print much the same, but after a time.
    let stands_alone = line[..at].trim_matches(['>', ' ']).is_empty() && reader.draft.task.is_none();
    if !matches!(reader.awaited, Awaited::Task(_)) && !stands_alone {
        return false;
    }
    let compile_id = pattern!(r": *\d+ +(\d+) ").captures(&line[at..]).and_then(|id| id[1].parse().ok());
    let is_other = |task: &Task| task.compile_id.as_ref().is_ok_and(|known| Some(*known) != compile_id);
    reader.begin_part(|draft| draft.task.as_ref().is_some_and(is_other));
    reader.draft.compiler = Some(names::compiler(&start[1]));
    reader.draft.thread_kind.get_or_insert(ThreadKind::Compiler(names::compiler(&start[1])));
    complete(reader, line[at..].to_owned());
    true
}

pub fn rest_of_task(reader: &mut Reader, line: &str) {
    let Awaited::Task(begun) = &reader.awaited else { return };
    let rest = line.trim_start_matches(['>', ' ']);
    if begun.is_empty() {
        return;
    }
    let is_mid_word = begun.len() >= TERMINAL_WIDTH && !rest.starts_with(['@', '(']) && rest.len() == line.len();
    let joined = format!("{begun}{}{rest}", if is_mid_word { "" } else { " " });
    if joined.len() > 4096 { reader.awaited = Awaited::Nothing } else { complete(reader, joined) }
}

/// The size at the end shows that the name before it is whole.
fn complete(reader: &mut Reader, text: String) {
    let line = pattern!(
        r"^[\w-]+: *\d+ +(?:\d+ +\d+ +)??(\d+) +(?:[%s!bn]+ +)*(?:[-0-4] +)?([^ \d].*?)::([^(]+?)(\([^ ]*\)[^ ]+)?(?: +@ *(\d+))? *\((?:\d+ *bytes|native)\)"
    );
    let Some(found) = line.captures(&text) else { return reader.awaited = Awaited::Task(text) };
    let method = names::method(&found[2], &found[3], found.get(4).map(|signature| signature.as_str()));
    // A replay file in the same text knows the signature too.
    let known = reader.draft.task.take().and_then(|task| task.method.ok());
    let known = known.filter(|known| (&known.holder, &known.name) == (&method.holder, &method.name));
    if known.is_none() {
        reader.draft.inlining = None;
    }
    reader.draft.task = Some(Task {
        compile_id: found[1].parse().map_err(|_| Absence::NotInReport),
        method: Ok(known.unwrap_or(method)),
        osr_bci: found.get(5).map(|bci| bci.as_str().parse()).transpose().map_err(|_| Absence::NotInReport),
        inferred: false,
    });
    reader.awaited = Awaited::Nothing;
}

/// A compiler thread in the list of all threads.
pub fn listed(reader: &mut Reader, line: &str) -> bool {
    let (Some(compiler), id @ Some(_)) = (compiler_of_thread(line), id(line)) else { return false };
    let threads = &mut reader.draft.threads;
    if threads.len() < MAX_LISTED && threads.iter().all(|thread| thread.id != id) {
        let task = Err(Absence::NotInReport);
        threads.push(CompilerThread { id, compiler, crashed: false, task, frames: Vec::new(), compilation: None });
    }
    true
}

pub fn signal_info(reader: &mut Reader, line: &str) -> bool {
    let draft = &mut reader.draft;
    let name = pattern!(r"siginfo: *(?:si_signo[:=] *(?:\d+ \()?)?(SIG[A-Z]+|EXCEPTION_[A-Z_]+)\b").captures(line);
    if let (None, Some(name)) = (&draft.failure, name) {
        draft.failure = Some(Failure::Signal { name: name[1].to_owned(), fault_address: None });
    }
    draft.sent_by_kill |= pattern!(r"\(SI_(?:USER|TKILL|QUEUE)\)").is_match(line);
    draft.signal_code = pattern!(r"si_code[:=] *(-?\d+)[ ,]").captures(line).and_then(|code| code[1].parse().ok());
    if let Some(Failure::Signal { name, fault_address: address }) = &mut draft.failure {
        let is_fault = matches!(name.as_str(), "SIGSEGV" | "SIGBUS") || name.starts_with("EXCEPTION_");
        *address = fault_address(line).filter(|_| is_fault && draft.signal_code.is_none_or(Crash::code_has_address));
    }
    draft.stack_is_closed |= !draft.stack.is_empty();
    true
}

/// The address in `si_addr: 0x…`, or in Windows' `reading address 0x…`.
fn fault_address(line: &str) -> Option<u64> {
    hex(&pattern!(r"(?:si_addr[:=] *|(?:reading|writing) address +)(0x(?:[[:xdigit:]]{8}){1,2})\b").captures(line)?[1])
}
