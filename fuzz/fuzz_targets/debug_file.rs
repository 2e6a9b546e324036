//! Libraries and debug files: ELF, Mach-O, universal and zipped; their symbols, classes and frames.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| c2scope::fuzzing::read_debug_file(c2scope_fuzz::as_file(bytes).path()));
