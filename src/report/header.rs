//! The lines of an hs_err file that tell the failure, the build and where files were written.

use super::reader::{Awaited, Reader};
use super::{hex, names, pattern};
use crate::model::{Absence, Compiler, CoreDump, Failure, Flag, Jvm, Phase, ReplayFile, Task, ThreadKind, file_name};

const INTERNAL_ERROR: &str = "Internal Error";

/// What follows the `#` with which the VM begins these lines.
fn after_hash(line: &str) -> Option<&str> {
    pattern!(r"(?:^|[ >`])\\?#(?: +(.*))?$").captures(line).map(|found| found.get(1).map_or("", |text| text.as_str()))
}

pub fn banner(reader: &mut Reader, line: &str) -> bool {
    // A ticket's title may quote the banner, so only a headline shows that a crash has begun.
    reader.begin_part(|draft| draft.headline.is_some() || (draft.has_banner && !draft.stack.is_empty()));
    reader.draft.has_banner = true;
    if line.contains("insufficient memory") {
        reader.draft.failure = Some(Failure::OutOfMemory { detail: None });
        reader.awaited = Awaited::Message(String::new());
    }
    true
}

pub fn allocation(reader: &mut Reader, line: &str) -> bool {
    let found = pattern!(r"Native memory allocation \(\w+\) failed to \w+ \d+ bytes(?: for |\. Error detail: )?(.*)");
    let Some(found) = found.captures(line) else { return false };
    reader.begin_part(|draft| draft.headline.is_some());
    let detail = Some(found[1].to_owned()).filter(|detail| detail.len() > 1);
    (reader.draft.failure, reader.awaited) = (Some(Failure::OutOfMemory { detail }), Awaited::Nothing);
    true
}

pub fn headline(reader: &mut Reader, line: &str) -> bool {
    let signal = pattern!(r"\b(SIG[A-Z0-9]+|EXCEPTION_[A-Z_]+|Internal Error) \((0x[[:xdigit:]]+)\) at pc=");
    let error = pattern!(r"(Internal|Out of Memory) Error \((?:0x[[:xdigit:]]+|(.+?):(\d+))\)");
    let (found, is_signal) = match (signal.captures(line), error.captures(line)) {
        (Some(found), _) => (found, true),
        (_, Some(found)) => (found, false),
        _ => return false,
    };
    let ids = pattern!(r"pid=(\d+),(?: +tid=(\d{1,9})\b)?").captures(line);
    // Without ids or a `#` it is a ticket's title. In brackets it is a second fault, in the error handler.
    let is_title = ids.is_none() && after_hash(line).is_none() && found.get_match().start() > 0;
    if is_title || line.contains("error occurred during error reporting") {
        return false;
    }
    let id = |group| ids.as_ref().and_then(|ids| ids.get(group)?.as_str().parse::<u32>().ok());
    let (pid, thread) = (id(1), id(2).map(u64::from).filter(|_| !reader.place.is_unfinished));
    let headline = line[found.get_match().start()..].split_whitespace().collect::<Vec<_>>().join(" ");
    reader.begin_part(|draft| draft.headline.is_some() || draft.thread.zip(thread).is_some_and(|(a, b)| a != b));
    let draft = &mut reader.draft;
    (draft.headline, draft.jvm.pid, draft.thread) = (Some(headline), pid, thread.or(draft.thread));
    draft.sent_by_kill = line.contains("(sent by kill)");
    let path = found.get(2).map(|path| path.as_str().replace('\\', "/")).filter(|_| !is_signal);
    // The runtime calls of compiled code live in the same folder.
    draft.in_opto = path.as_ref().is_some_and(|path| path.contains("/opto/") && !path.ends_with("runtime.cpp"));
    draft.failure = Some(match (&found[1], draft.failure.take()) {
        ("Out of Memory", Some(known @ Failure::OutOfMemory { .. })) => known,
        ("Out of Memory", _) => Failure::OutOfMemory { detail: None },
        (name, _) if is_signal && name != INTERNAL_ERROR => Failure::Signal { name: name.into(), fault_address: None },
        _ => {
            reader.awaited = Awaited::Message(String::new());
            let line = found.get(3).and_then(|line| line.as_str().parse().ok());
            Failure::Check { message: INTERNAL_ERROR.into(), detail: None, file: path.as_deref().map(file_name), line }
        }
    });
    true
}

/// `assert(x) failed` and `why`, from `assert(x) failed: why`.
fn split_message(text: &str) -> Option<(String, Option<String>)> {
    let found =
        pattern!(r"^(?:Error: +)?((?:\w*assert|guarantee|precond|postcond)\(.*?\) failed|fatal error)(?:: *(.*))?$");
    if let Some(found) = found.captures(text) {
        let detail = found.get(2).map(|detail| detail.as_str().to_owned()).filter(|detail| !detail.is_empty());
        return Some((found[1].to_owned(), detail));
    }
    text.strip_prefix("Error: ").map(|message| (message.trim().to_owned(), None))
}

/// The line after an `Internal Error`, or after the banner about memory.
pub fn message(reader: &mut Reader, line: &str) {
    let Awaited::Message(begun) = &mut reader.awaited else { return };
    let unmarked = pattern!(r"(?:^| )((?:assert|guarantee)\(.*|fatal error: .*|Error: (?:Should|Unimpl).*)");
    let text = match (after_hash(line), unmarked.captures(line)) {
        (Some(""), _) => return reader.awaited = Awaited::Nothing,
        (Some(text), _) if begun.is_empty() => text.to_owned(),
        (_, Some(found)) => found[1].to_owned(),
        _ if !begun.is_empty() => format!("{begun} {}", line.trim_start_matches(['>', ' '])),
        _ => return,
    };
    match (split_message(&text), &mut reader.draft.failure) {
        (Some(parts), Some(Failure::Check { message, detail, .. })) => {
            (*message, *detail) = parts;
            reader.reads_to_the_end();
            reader.awaited = Awaited::Nothing;
        }
        (_, Some(Failure::OutOfMemory { detail })) => {
            *detail =
                Some(text).filter(|text| !text.starts_with("Possible reasons") && !text.starts_with("An error report"));
            reader.awaited = Awaited::Nothing;
        }
        // A condition that a mail program has wrapped.
        _ if text.contains('(') && text.len() < 1024 => *begun = text,
        (_, Some(Failure::Check { detail, .. })) => {
            *detail = Some(text);
            reader.awaited = Awaited::Nothing;
        }
        _ => reader.awaited = Awaited::Nothing,
    }
}

pub fn loose_check(reader: &mut Reader, line: &str) -> bool {
    let text = after_hash(line).unwrap_or(line.trim_start_matches(['>', ' ']));
    let parts = split_message(text).filter(|_| !matches!(reader.awaited, Awaited::Message(_)));
    let Some((message, detail)) = parts else { return false };
    reader.loose().failure.get_or_insert(Failure::Check { message, detail, file: None, line: None });
    true
}

fn debug_level(word: Option<regex::Match>) -> Option<String> {
    Some(word.map_or("product", |word| word.as_str().trim()).to_owned())
}

pub fn version(reader: &mut Reader, line: &str) -> bool {
    let jre = pattern!(r"JRE version:.*\(((?:fast|slow)?debug )?build ([^ )]+)\)");
    let vm = pattern!(
        r"Java VM:.* \(((?:fast|slow)?debug )?([^ ,()]+),? [^()]*mode[^()]*?\b((?:linux|bsd|windows|aix|solaris)-\w+)\b[^()]*\)"
    );
    let info = pattern!(r"vm_info: +(.* \(((?:fast|slow)?debug )?[^ ()]+\) for ([\w-]+) JRE \(([^ )]+)\).*)");
    let launcher = pattern!(r"VM.* \(((?:fast|slow)?debug )?build ([^ ,]+), [^()]*mode");
    if matches!(reader.awaited, Awaited::Message(_)) && line.contains("JRE version:") {
        reader.awaited = Awaited::Nothing;
    }
    let draft = &mut reader.draft;
    if let Some(found) = jre.captures(line) {
        (draft.jvm.release, draft.jvm.debug_level) = (Some(found[2].to_owned()), debug_level(found.get(1)));
    } else if let Some(found) = vm.captures(line) {
        // A debug libjvm may sit in a product JDK, so this line has the last word.
        if let Some(release) = jdk_release(&found[2], &draft.jvm) {
            draft.jvm.release = Some(release);
        }
        let suffix = pattern!(r"-((?:fast|slow)?debug)\b").captures(&found[2]).and_then(|level| level.get(1));
        draft.jvm.debug_level = debug_level(found.get(1).or(suffix));
        draft.jvm.platform = Some(found[3].to_owned());
        if line.contains("64-Bit") && !line.contains("compressed oops") {
            draft.flags.imply(Flag::new(Flag::COMPRESSED_OOPS, false));
        }
    } else if let Some(found) = info.captures(line) {
        draft.vm_info = Some(found[1].to_owned());
        draft.jvm.release.get_or_insert(found[4].to_owned());
        draft.jvm.debug_level = draft.jvm.debug_level.take().or(debug_level(found.get(2)));
        draft.jvm.platform.get_or_insert(found[3].to_owned());
    } else if let Some(found) = launcher.captures(line) {
        let release = jdk_release(&found[2], &Jvm::default());
        reader.loose().jvm = Some(Jvm { release, debug_level: debug_level(found.get(1)), ..Jvm::default() });
    } else {
        return false;
    }
    true
}

/// Up to JDK 8 the VM had a number of its own: 25.292-b10 is that of 1.8.0_292-b10.
fn jdk_release(vm_release: &str, known: &Jvm) -> Option<String> {
    match pattern!(r"^(\d\d)\.(\d+)-(b\d+)").captures(vm_release) {
        Some(old) if known.release.is_none() && &old[1] == "25" => Some(format!("1.8.0_{}-{}", &old[2], &old[3])),
        Some(_) => None,
        None => Some(vm_release.to_owned()),
    }
}

pub fn core_dump(reader: &mut Reader, line: &str) -> bool {
    let written = pattern!(r"Core dump (?:will be )?written\. Default location: +(.+?)( \(max size .*)?$");
    let piped = pattern!(r#"(?:may be processed with|Determined by the following:) +"([^"]*)"#);
    let unwritten = pattern!(r"(?:No core dump will be written|Failed to write core dump)\. *(.*)");
    let core = if let Some(found) = written.captures(line) {
        match piped.captures(line) {
            Some(program) => CoreDump::Piped { to: program[1].trim().into() },
            None => CoreDump::Written { at: found[1].into(), limited: found.get(2).is_some() },
        }
    } else if let Some(found) = unwritten.captures(line) {
        match &found[1] {
            reason if reason.starts_with("Core dumps have") => CoreDump::NoLimit,
            reason if reason.starts_with("Minidumps are not") => CoreDump::NoMinidumps,
            reason if reason.contains("disabled from") => CoreDump::TurnedOff,
            reason => CoreDump::Failed { reason: reason.into() },
        }
    } else if line.contains("CreateCoredumpOnCrash turned off") {
        CoreDump::TurnedOff
    } else {
        return false;
    };
    reader.reads_to_the_end();
    reader.draft.core = Some(core);
    true
}

pub fn announcement(reader: &mut Reader, line: &str) -> bool {
    if line.contains("Problematic frame:") {
        reader.awaited = Awaited::ProblematicFrame;
    } else if line.contains("replay data") {
        (reader.awaited, reader.draft.implied_kind) = (Awaited::ReplayFile, Some(ThreadKind::SomeCompiler));
    } else {
        // The VM says that a crash was in native code only of a thread that runs Java code.
        reader.draft.implied_kind = Some(ThreadKind::Java);
    }
    true
}

pub fn replay_file(reader: &mut Reader, line: &str) {
    let unmarked = || pattern!(r"[^ ]*replay_pid\d+\.log$").find(line).map(|path| path.as_str());
    let Some(path) = after_hash(line).or_else(unmarked) else { return };
    // One that doesn't end as a file's name does has been wrapped or cut short.
    if pattern!(r"\.\w{3,}$").is_match(path) {
        reader.draft.replay = Some(ReplayFile::At(path.into()));
    }
    reader.awaited = Awaited::Nothing;
}

/// A line of the list of mapped files.
pub fn library(reader: &mut Reader, line: &str) -> bool {
    let mapping =
        pattern!(r"(?:[-r][-w][-x][ps] [[:xdigit:]]+ [^ ]+ \d+|0x[[:xdigit:]]+) +(/.*/libjvm\.(?:so|dylib))$");
    mapping.captures(line).map(|found| reader.draft.libjvm.get_or_insert(found[1].to_owned())).is_some()
}

/// The line with which c2scope begins a dump of its own.
pub fn own_context(reader: &mut Reader, line: &str) -> bool {
    let context = pattern!(
        r"# JDK ([^ ,]+)(?: \((\w+)\))?, (?:unknown thread|thread (\d+))(?:: (?:an unknown method|(.+?)::(.+?))(?: @ (\d+) \(OSR\))?)?, ([^,(]+?)(?:, round (\d+))?(?: \(.*)?$"
    );
    let Some(found) = context.captures(line) else { return false };
    let text = |group| found.get(group).map(|text| text.as_str());
    let draft = &mut reader.draft;
    draft.jvm.release = text(1).filter(|release| *release != "unknown").map(str::to_owned);
    draft.jvm.debug_level = text(2).map(str::to_owned);
    draft.thread = text(3).and_then(|id| id.parse().ok());
    draft.compiler = Some(Compiler::C2);
    draft.task = text(4).zip(text(5)).map(|(holder, name)| Task {
        compile_id: Err(Absence::NotInReport),
        method: Ok(names::method(holder, name, None)),
        osr_bci: Ok(text(6).and_then(|bci| bci.parse().ok())),
        inferred: false,
    });
    let phase = Phase::all().find(|phase| phase.description() == &found[7]);
    draft.phase = phase.map(|phase| (phase, text(8).and_then(|round| round.parse().ok())));
    true
}

/// The address in `si_addr: 0x…`, or in Windows' `reading address 0x…`.
pub fn fault_address(line: &str) -> Option<u64> {
    hex(&pattern!(r"(?:si_addr[:=] *|(?:reading|writing) address +)(0x(?:[[:xdigit:]]{8}){1,2})\b").captures(line)?[1])
}
