//! Libraries and debug files: ELF, Mach-O, universal and zipped; their symbols, classes and frames.
#![no_main]

use c2scope::debuginfo::{Libjvm, Search, read_everything};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = c2scope_fuzz::as_file(bytes);
    let search = Search { debug_file: Some(file.path().into()), offline: true, ..Search::default() };
    Libjvm::of_files(&search).and_then(|libjvm| read_everything(&libjvm)).ok();
});
