//! ELF and Mach-O cores, plain or compressed: headers, notes, lists of libraries, and unwind tables.
#![no_main]

use c2scope::debuginfo::{Search, unwind};
use c2scope::session::Session;
use c2scope::target::{LoadedImage, Memory, Registers};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = c2scope_fuzz::as_file(bytes);
    let Ok(Session::Memory { target, .. }) = Session::open(file.path(), Search::default()) else { return };
    let (memory, modules) = (Memory::new(target.as_ref()), target.modules().unwrap_or_default());
    for module in modules.iter().take(8) {
        LoadedImage::read(&memory, module.range.start).map(|image| image.own_name(&memory, module.range.start)).ok();
    }
    for registers in target.threads().into_iter().take(8).flat_map(|thread| target.registers(thread)) {
        Registers::at_signal(&memory, registers.sp().unwrap_or(0)).ok();
        unwind(&memory, &modules, registers, &(0..u64::MAX));
    }
    target.caveats();
});
