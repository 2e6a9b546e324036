//! The lines of an hs_err file that say where the core and the replay file were written, and announce other lines.

use std::mem::take;

use super::header::after_hash;
use super::pattern;
use super::reader::{Awaited, Reader};
use crate::model::{CoreDump, ReplayFile, ThreadKind};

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
        // The frame may have been joined to this line.
        return !pattern!(r"Problematic frame: +[VCJAjv] ").is_match(line);
    } else if line.contains("replay data") {
        (reader.awaited, reader.draft.implied_kind) = (Awaited::ReplayFile, Some(ThreadKind::SomeCompiler));
    } else if line.contains("An error report file") {
        reader.awaited = Awaited::ReportFile;
    } else {
        // The VM says that a crash was in native code only of a thread that runs Java code.
        reader.draft.implied_kind = Some(ThreadKind::Java);
    }
    if let Some((_, rest)) = line.split_once("saved as: ") {
        announced_file(reader, &format!("# {rest}"));
    }
    true
}

pub fn announced_file(reader: &mut Reader, line: &str) {
    let unmarked = || pattern!(r"[^ ]*(?:replay|hs_err)_pid\d+\.log$").find(line).map(|path| path.as_str());
    let Some(path) = after_hash(line).or_else(unmarked) else { return };
    // One that doesn't end as a file's name does has been wrapped or cut short.
    match take(&mut reader.awaited) {
        _ if !pattern!(r"\.\w{3,}$").is_match(path) => {}
        Awaited::ReplayFile => reader.draft.replay = Some(ReplayFile::At(path.into())),
        _ => reader.draft.report_file = Some(path.into()),
    }
}
