//! Files that are read through a mapping.

use std::fs::File;
use std::io;

use memmap2::Mmap;

pub fn map(file: &File) -> io::Result<Mmap> {
    // SAFETY: cores, libraries, debug files and cache entries are written once. New ones replace them under the name,
    // and leave the old contents as they are.
    unsafe { Mmap::map(file) }
}
