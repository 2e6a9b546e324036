//! Native Memory Tracking, the kernel's OOM killer, and the statistics of compilations' memory.

use super::reader::Reader;
use super::{names, pattern};
use crate::model::{CompilationMemory, MemoryCategory, NativeMemory};

const KEPT_COMPILATIONS: usize = 10;

/// The report that is being read.
#[derive(Default)]
pub struct Tracking {
    report: NativeMemory,
    is_in_compiler: bool,
}

fn bytes(number: &str, unit: &str) -> Option<u64> {
    let power = unit.chars().next().and_then(|letter| "KMG".find(letter.to_ascii_uppercase())).map_or(0, |at| at + 1);
    number.parse::<u64>().ok()?.checked_mul(1 << (10 * power))
}

pub fn tracking(reader: &mut Reader, line: &str) -> bool {
    // `summary.diff` puts the change after each number.
    let amounts = pattern!(r"(?:Total: |([A-Z][A-Za-z ]*) \()reserved=\d+\w*(?: [-+]\d+\w*)?, committed=(\d+)(\w*)");
    let peak = pattern!(r"\(arena=.*\(peak=(\d+)(\w*)");
    let state = &mut reader.draft.tracking;
    if let Some(found) = amounts.captures(line) {
        let (name, Some(bytes)) = (found.get(1).map(|name| name.as_str()), bytes(&found[2], &found[3])) else {
            return false;
        };
        state.is_in_compiler = name == Some("Compiler");
        match name {
            None => state.report = NativeMemory { total: Some(bytes), ..NativeMemory::default() },
            Some("Compiler") => state.report.compiler = Some(bytes),
            Some(name) if state.report.largest.as_ref().is_none_or(|largest| largest.bytes < bytes) => {
                state.report.largest = Some(MemoryCategory { name: name.to_owned(), bytes });
            }
            Some(_) => {}
        }
    } else if let Some(found) = peak.captures(line).filter(|_| state.is_in_compiler) {
        state.report.compiler_peak = bytes(&found[1], &found[2]);
    } else {
        return false;
    }
    let kept = &mut reader.draft.diagnostics.native_memory;
    let has_verdict = state.report.total.is_some() || state.report.compiler.is_some();
    if has_verdict && kept.as_ref().is_none_or(|kept| kept.compiler <= state.report.compiler) {
        *kept = Some(state.report.clone());
    }
    true
}

pub fn oom_killer(reader: &mut Reader, line: &str) -> bool {
    let draft = &mut reader.draft;
    if let Some(found) = pattern!(r"(C[12]) CompilerThre\w* invoked oom-killer").captures(line) {
        draft.diagnostics.oom_kill.get_or_insert_default().asked_by = Some(names::compiler(&found[1]));
    } else if let Some(found) = pattern!(r"Kill(?:ed)? process (\d+) \(java\)(?:.*anon-rss:(\d+)kB)?").captures(line) {
        draft.diagnostics.oom_kill.get_or_insert_default().resident_bytes =
            found.get(2).and_then(|size| bytes(size.as_str(), "K"));
        // The kernel's number for a process in a container is not the JVM's own.
        draft.jvm.pid = draft.jvm.pid.or(found[1].parse().ok().filter(|_| draft.headline.is_none()));
    } else {
        return false;
    }
    true
}

/// A line of `MemStat`, of `MemLimit`, or of the table of `jcmd Compiler.memory`.
pub fn compilation(reader: &mut Reader, line: &str) -> bool {
    let method = pattern!(r"([^ :]+)::([^ (]+)\((\([^ ]*\)[^ ]+)\)").captures(line);
    let compiler = pattern!(r"(?:^| )(c[12]) ").captures(line);
    let in_sentence = pattern!(r"\): (?:Total Usage: |Hit MemLimit.*now: )?(\d+)()");
    // The total is the table's first number.
    let in_table = pattern!(r"(?:^|c[12]|[>|\]]) *(\d+)([KMG]?) .* (?:ok|oom|err) .* 0x[[:xdigit:]]+ ");
    let size = in_sentence.captures(line).or_else(|| in_table.captures(line)).and_then(|it| bytes(&it[1], &it[2]));
    let (Some(method), Some(compiler), Some(bytes)) = (method, compiler, size) else { return false };
    let mut new = CompilationMemory {
        compiler: names::compiler(&compiler[1]),
        method: names::method(&method[1], &method[2], Some(&method[3])),
        bytes,
        hit_limit: pattern!(r"Hit MemLimit|[ (]oom[ )]").is_match(line),
    };
    let kept = &mut reader.draft.diagnostics.compilation_memory;
    if let Some(known) = kept.iter().position(|known| (known.compiler, &known.method) == (new.compiler, &new.method)) {
        let known = kept.remove(known);
        (new.bytes, new.hit_limit) = (new.bytes.max(known.bytes), new.hit_limit || known.hit_limit);
    }
    kept.insert(kept.partition_point(|known| (known.hit_limit, known.bytes) >= (new.hit_limit, new.bytes)), new);
    kept.truncate(KEPT_COMPILATIONS);
    true
}
