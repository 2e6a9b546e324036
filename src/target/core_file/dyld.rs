//! The images of a macOS process, from the list that dyld keeps for debuggers.

use crate::target::{LoadedImage, MAX_MODULES, MAX_PATH, Memory, Module};

/// Offsets in `dyld_all_image_infos`.
const IMAGE_COUNT: u64 = 4;
const IMAGE_ARRAY: u64 = 8;

/// `list` is the address of `dyld_all_image_infos`.
pub fn images(memory: &Memory, list: u64) -> Option<Vec<Module>> {
    let count = (memory.uint(list.checked_add(IMAGE_COUNT)?, 4).ok()? as usize).min(MAX_MODULES);
    // Each entry is a header's address, a path and a time.
    let entries = memory.words(memory.word(list.checked_add(IMAGE_ARRAY)?).ok()?, 3 * count).ok()?;
    let module = |&[header, path, _]: &[u64; 3]| {
        let end = LoadedImage::read(memory, header).ok()?.end;
        Some(Module { path: memory.string(path, MAX_PATH).ok()?.into(), range: header..end, build_id: None })
    };
    Some(entries.as_chunks().0.iter().filter_map(module).collect())
}
