//! What a loaded image's own header says about it.

use std::fmt;

use object::read::elf::{FileHeader, NoteIterator, ProgramHeader};
use object::{LittleEndian as LE, elf};

use super::Memory;
use crate::model::{Absence, Fact};

/// An ELF build id or a Mach-O UUID.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BuildId(pub Vec<u8>);

impl fmt::Display for BuildId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

#[derive(Clone, Debug, Default)]
pub struct LoadedImage {
    pub build_id: Option<BuildId>,
    /// The address of `.eh_frame_hdr`.
    pub unwind_index: Option<u64>,
}

/// Program headers lie in the first page, which every core holds.
const HEADER_PAGE: usize = 4096;

impl LoadedImage {
    pub fn read(memory: &Memory, base: u64) -> Fact<Self> {
        let page = memory.bytes(base, HEADER_PAGE)?;
        let headers = elf::FileHeader64::<LE>::parse(&*page).and_then(|header| header.program_headers(LE, &*page));
        let headers = headers.map_err(|_| Absence::invalid(format!("there is no ELF header at {base:#x}")))?;
        let first = headers.iter().find(|header| header.p_type(LE) == elf::PT_LOAD);
        let bias = base.wrapping_sub(first.map_or(0, |header| header.p_vaddr(LE)));
        let mut image = LoadedImage::default();
        for header in headers {
            let address = bias.wrapping_add(header.p_vaddr(LE));
            match header.p_type(LE) {
                elf::PT_GNU_EH_FRAME => image.unwind_index = Some(address),
                elf::PT_NOTE if image.build_id.is_none() => {
                    let notes = memory.bytes(address, (header.p_filesz(LE) as usize).min(HEADER_PAGE))?;
                    image.build_id = build_id_in(&notes, header.p_align(LE));
                }
                _ => {}
            }
        }
        Ok(image)
    }
}

fn build_id_in(notes: &[u8], align: u64) -> Option<BuildId> {
    let notes = NoteIterator::<elf::FileHeader64<LE>>::new(LE, align, notes).ok()?;
    let mut notes = notes.map_while(Result::ok);
    let note = notes.find(|note| note.name() == elf::ELF_NOTE_GNU && note.n_type(LE) == elf::NT_GNU_BUILD_ID)?;
    Some(BuildId(note.desc().to_vec()))
}
