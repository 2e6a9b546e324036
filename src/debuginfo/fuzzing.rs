//! The fuzzer's way in, past the cache and past the tables that are kept for the life of the process.

use super::cache::Writer;
use super::code_table::CodeTable;
use super::{Libjvm, dwarf};
use crate::error::Result;

pub fn read_everything(libjvm: &Libjvm) -> Result<()> {
    let file = libjvm.debug_file()?;
    let addresses: Vec<u64> =
        file.symbols().unwrap_or_default().offsets().take(8).map(|offset| u64::from(offset) + 12).collect();
    let mut writer = Writer::temporary("");
    dwarf::extract(&file, &mut writer)?.code?;
    writer.add(b"the head");
    CodeTable::new(writer.finish().expect("it can be written")).frames_at(&addresses);
    Ok(())
}
