//! hs_err files, console logs and pasted dumps.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| c2scope_fuzz::run_a_command(bytes));
