//! The lines of an hs_err file about the machine.

use super::reader::Reader;
use super::{hex, pattern};
use crate::model::Host;

/// A debug build puts the machine's name first, and that is not kept.
pub fn summary(reader: &mut Reader, line: &str) -> bool {
    let Some(found) = pattern!(r"Host: (?:[^,]*, )*?([^,]+), (\d{1,6}) cores, (\d+[KMGT]),").captures(line) else {
        return false;
    };
    let cores = found[2].parse().expect("six digits fit");
    let host = Host { processor: found[1].trim().to_owned(), cores, memory: found[3].to_owned(), microcode: None };
    reader.draft.diagnostics.host = Some(host);
    true
}

pub fn microcode(reader: &mut Reader, line: &str) -> bool {
    let version = pattern!(r"stepping \d+ microcode (0x[[:xdigit:]]+),").captures(line).and_then(|it| hex(&it[1]));
    if let Some(host) = &mut reader.draft.diagnostics.host {
        // Windows and hypervisors may report none as 0, 1 or all ones.
        host.microcode = version.filter(|version| (2..0xffff_ffff).contains(version)).map(|version| version as u32);
    }
    true
}
