//! ELF and Mach-O cores, plain or compressed: headers, notes, lists of libraries, and unwind tables.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| c2scope::fuzzing::read_core(c2scope_fuzz::as_file(bytes).path()));
