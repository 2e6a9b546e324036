//! The lines that tell which build of the JVM a text is from.

use super::reader::{Awaited, Reader};
use super::{names, pattern};
use crate::model::{Absence, Compiler, Flag, Jvm, Phase, Task};

fn debug_level(word: Option<regex::Match>) -> Option<String> {
    Some(word.map_or("product", |word| word.as_str().trim()).to_owned())
}

pub fn version(reader: &mut Reader, line: &str) -> bool {
    let jre = pattern!(r"JRE version:.*\(((?:fast|slow)?debug )?build ([^ )]+)\)");
    let vm = pattern!(
        r"Java VM:.* \(((?:fast|slow)?debug )?([^ ,()]+),? [^()]*mode[^()]*?\b((?:linux|bsd|windows|aix|solaris)-\w+)\b[^()]*\)"
    );
    let info = pattern!(r"vm_info: +(.* \(((?:fast|slow)?debug )?[^ ()]+\) for ([\w-]+) JRE \(([^ )]+)\).*)");
    // From `java -version`, or from the top of a thread dump.
    let launcher = pattern!(r"VM.* \(((?:fast|slow)?debug )?(?:build )?(\d[^ ,]*),? [^()]*mode");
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
        implied_flags(line, draft.jvm.feature_version()).into_iter().for_each(|flag| draft.flags.imply(flag));
    } else if let Some(found) = info.captures(line) {
        draft.vm_info = Some(found[1].to_owned());
        draft.jvm.release.get_or_insert(found[4].to_owned());
        draft.jvm.debug_level = draft.jvm.debug_level.take().or(debug_level(found.get(2)));
        draft.jvm.platform.get_or_insert(found[3].to_owned());
    } else if let Some(found) = launcher.captures(line).filter(|_| !line.contains("Java VM:")) {
        let release = jdk_release(&found[2], &Jvm::default());
        reader.loose().jvm = Some(Jvm { release, debug_level: debug_level(found.get(1)), ..Jvm::default() });
    } else {
        return false;
    }
    true
}

/// The word in the `Java VM:` line, the flag, and the first JDK in which that is not experimental.
const FEATURES: [(&str, &str, u32); 8] = [
    (" serial gc,", "UseSerialGC", 0),
    (" parallel gc,", "UseParallelGC", 0),
    (" concurrent mark sweep gc,", "UseConcMarkSweepGC", 0),
    (" g1 gc,", "UseG1GC", 0),
    (" z gc,", "UseZGC", 15),
    (" shenandoah gc,", "UseShenandoahGC", 15),
    (" epsilon gc,", "UseEpsilonGC", u32::MAX),
    (" compact obj headers,", "UseCompactObjectHeaders", 25),
];

fn implied_flags(line: &str, version: Option<u32>) -> Vec<Flag> {
    let mut flags = Vec::new();
    for (_, name, stable_in) in FEATURES.into_iter().filter(|feature| line.contains(feature.0)) {
        flags.push(Flag::new(name, true));
        let is_experimental = stable_in > version.unwrap_or(0);
        flags.extend(is_experimental.then(|| Flag::new("UnlockExperimentalVMOptions", true)));
    }
    if line.contains("64-Bit") && !line.contains("compressed oops") {
        flags.push(Flag::new(Flag::COMPRESSED_OOPS, false));
    }
    // Only the JDKs that name their collector here also say whether they have tiers.
    if line.contains(" gc,")
        && line.contains("Server VM")
        && !pattern!("tiered|interpreted|emulated-client").is_match(line)
    {
        flags.push(Flag::new(Flag::TIERED, false));
    }
    flags
}

/// Up to JDK 8 the VM had a number of its own: 25.292-b10 is that of 1.8.0_292-b10.
fn jdk_release(vm_release: &str, known: &Jvm) -> Option<String> {
    match pattern!(r"^(\d\d)\.(\d+)-(b\d+)").captures(vm_release) {
        Some(old) if known.release.is_none() && &old[1] == "25" => Some(format!("1.8.0_{}-{}", &old[2], &old[3])),
        Some(_) => None,
        None => Some(vm_release.to_owned()),
    }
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
