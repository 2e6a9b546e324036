//! Names, inlined callers and lines for a report's frames, from a libjvm that is shown to be the report's.
//!
//! An hs_err file has no build id, so the proof is the VM's description of its build, or the frames themselves.

use std::path::Path;

use memchr::memmem;

use super::draft::Draft;
use crate::debuginfo::{Build, Libjvm, Search, SourceFrame};
use crate::error::{Error, Result};
use crate::model::Frame;

const MAX_BANNER: usize = 512;
const BY_RELEASE: &str = "the frames' names are a guess: only the release ties the library to this report";
const REFUSED: &str = "the libjvm at the report's path is of another build, and is not used";

enum Match {
    Proven,
    /// Vendors build the same release differently.
    SameRelease,
}

/// The draft's frames. A file that the user names and that doesn't match is an error; one that is found is passed over.
pub fn frames(draft: &Draft, search: &Search, caveats: &mut Vec<String>) -> Result<Vec<Frame>> {
    let frames = draft.frames();
    let placed = || frames.iter().filter(|frame| offset(frame).is_some());
    let is_named = search.libjvm.is_some() || search.debug_file.is_some();
    let is_asked_for = is_named || search.sysroot.is_some() || !search.debug_dirs.is_empty();
    if placed().next().is_none() || (!is_asked_for && placed().all(|frame| frame.function.is_some())) {
        return Ok(frames);
    }
    if is_named {
        let build = Build::of(Libjvm::of_files(search)?)?;
        let found = check(build, draft, &frames).map_err(|why| {
            Error::debug_info(format!("{} doesn't belong to this report: {why}", build.libjvm.path.display()))
        })?;
        caveats.extend(matches!(found, Match::SameRelease).then(|| BY_RELEASE.to_owned()));
        return Ok(describe(build, &frames, caveats));
    }
    let places = draft.libjvm.iter().flat_map(|path| search.places(Path::new(path)));
    let open = |path| Build::of(Libjvm::of_files(&Search { libjvm: Some(path), ..search.clone() }).ok()?).ok();
    let builds: Vec<&Build> = places.filter_map(open).collect();
    match builds.iter().find(|build| matches!(check(build, draft, &frames), Ok(Match::Proven))) {
        Some(build) => Ok(describe(build, &frames, caveats)),
        None => {
            caveats.extend(builds.first().map(|_| REFUSED.to_owned()));
            Ok(frames)
        }
    }
}

/// In a libjvm whose symbols c2scope can read: Windows' is not one.
fn offset(frame: &Frame) -> Option<u64> {
    frame.offset.filter(|_| frame.module.as_deref().is_some_and(|name| name.starts_with("libjvm.")))
}

/// A caller's address is the one after its call, which may be the next function's first.
fn code_offset((position, frame): (usize, &Frame)) -> Option<u64> {
    offset(frame)?.checked_sub(u64::from(position > 0))
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What the library prints as `vm_info`. A debug file doesn't hold it.
fn banner(build: &Build) -> Option<String> {
    build.read_only.iter().rev().find_map(|(_, segment)| {
        let bytes = &segment.part.to_vec().ok()?;
        let middle = memmem::find(bytes, b"), built on ")?;
        let start = memchr::memrchr(0, &bytes[..middle]).map_or(0, |at| at + 1).max(middle.saturating_sub(MAX_BANNER));
        let end = middle + memchr::memchr(0, &bytes[middle..])?;
        Some(words(&String::from_utf8_lossy(&bytes[start..end])))
    })
}

fn check(build: &Build, draft: &Draft, frames: &[Frame]) -> Result<Match, String> {
    let own = banner(build);
    match (&own, draft.vm_info.as_deref().map(words), &draft.jvm.release) {
        (Some(own), Some(reported), _) if *own == reported => return Ok(Match::Proven),
        (Some(own), Some(reported), _) if !own.starts_with(&reported) => {
            return Err(format!("it is \"{own}\", and the report's is \"{reported}\""));
        }
        (Some(own), _, Some(release)) if !own.contains(&format!("{release})")) => {
            return Err(format!("it is \"{own}\", and the report is of {release}"));
        }
        _ => {}
    }
    let begins_at = |start: u64, name: &str| {
        build.symbols.all_at(start).any(|symbol| symbol.offset == start && symbol.function_name() == name)
    };
    let named = frames
        .iter()
        .filter_map(|frame| Some((offset(frame)?.checked_sub(frame.function_offset?)?, frame.function.as_deref()?)));
    // Two demanglers may spell a template differently, so one name that agrees outweighs others that don't.
    let (agreeing, others): (Vec<_>, Vec<_>) = named.partition(|&(start, name)| begins_at(start, name));
    let is_moved = |(start, _): &&(u64, &str)| build.symbols.at(*start).is_none_or(|symbol| symbol.offset != *start);
    if let Some((start, name)) = others.iter().find(is_moved).or(others.first().filter(|_| agreeing.is_empty())) {
        return Err(format!("the report has {name} at {start:#x}, and it doesn't"));
    }
    if !agreeing.is_empty() || begins_a_thread(build, frames) {
        return Ok(Match::Proven);
    }
    let has_platform =
        |own: &String| draft.jvm.platform.as_ref().is_some_and(|name| own.contains(&format!(" for {name} ")));
    let in_libjvm = frames.iter().filter(|frame| offset(frame).is_some()).count();
    // A whole stack leaves libjvm for the thread library.
    let is_whole = in_libjvm > 2
        && frames.last().and_then(|last| last.module.as_deref()).is_some_and(|name| name.contains("pthread"));
    match own.filter(has_platform) {
        _ if is_whole => Err("in it, the report's outermost frames are not those that start a thread".to_owned()),
        Some(_) if draft.jvm.release.is_some() => Ok(Match::SameRelease),
        _ => {
            Err("nothing shows that it does; that takes the library and the vm_info line, or the whole stack"
                .to_owned())
        }
    }
}

/// Whether the two outermost frames in libjvm fall in the two small functions, far apart, with which its threads begin.
fn begins_a_thread(build: &Build, frames: &[Frame]) -> bool {
    let mut names =
        frames.iter().enumerate().rev().filter_map(code_offset).map(|at| name_at(build, at).unwrap_or_default());
    let (entry, next) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
    matches!(entry.as_str(), "thread_native_entry" | "java_start")
        && (next == "Thread::call_run" || next.ends_with("::run"))
}

fn name_at(build: &Build, offset: u64) -> Option<String> {
    build.symbols.at(offset).map(|symbol| symbol.function_name())
}

fn describe(build: &Build, frames: &[Frame], caveats: &mut Vec<String>) -> Vec<Frame> {
    let sources = build.source_frames(frames.iter().enumerate().filter_map(code_offset));
    let sources = sources.map_err(|error| caveats.push(error.message)).unwrap_or_default();
    let mut described = Vec::new();
    for (position, frame) in frames.iter().enumerate() {
        let at = code_offset((position, frame));
        let Some((at, symbol)) = at.and_then(|at| Some((at, build.symbols.at(at)?))) else {
            described.push(frame.clone());
            continue;
        };
        let function_offset = frame.offset.and_then(|offset| offset.checked_sub(symbol.offset));
        let physical = Frame { function: Some(symbol.function_name()), function_offset, ..frame.clone() };
        let inlined = SourceFrame::expand(&physical, sources.get(&at).map_or(&[], Vec::as_slice));
        described.extend(inlined.into_iter().map(|(frame, _)| frame));
    }
    described
}
