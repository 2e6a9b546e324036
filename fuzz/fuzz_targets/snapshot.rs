//! Snapshots. An input that is JSON gets a sound container, since no mutation would get past the checksum.
#![no_main]

use c2scope::fuzzing::SNAPSHOT_VERSION;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if !bytes.starts_with(b"{") {
        return c2scope_fuzz::run_a_command(bytes);
    }
    let frame = zstd::bulk::compress(bytes, 1).unwrap();
    c2scope_fuzz::run_a_command(&[b"\x5c\x2a\x4d\x18\x0c\0\0\0c2scope\0", &SNAPSHOT_VERSION.to_le_bytes()[..], &frame].concat());
});
