//! What a loaded image's own header says about it.

use std::fmt;
use std::ops::Range;

use object::read::elf::{FileHeader, NoteIterator, ProgramHeader};
use object::read::macho::{MachHeader, Section, Segment};
use object::{LittleEndian as LE, elf, macho};

use super::{MAX_PATH, Memory};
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
    /// Behind all its code.
    pub end: u64,
    /// The address of ELF's `.eh_frame_hdr`.
    pub unwind_index: Option<u64>,
    /// The address of Mach-O's `__unwind_info`.
    pub compact_unwind: Option<u64>,
    /// In dyld, the address of `dyld_all_image_infos`.
    pub dyld_image_list: Option<u64>,
    dynamic_section: Range<u64>,
    install_name: Option<String>,
}

/// Program headers lie in the first page, which a core holds even if it leaves out the rest.
const HEADER_PAGE: usize = 4096;
const MAX_LOAD_COMMANDS: usize = 256 << 10;
const MAX_DYNAMIC_WORDS: u64 = 1024;

impl LoadedImage {
    pub fn read(memory: &Memory, base: u64) -> Fact<Self> {
        let page = memory.bytes(base, HEADER_PAGE)?;
        let image = match macho::MachHeader64::<LE>::parse(&*page, 0) {
            Ok(header) => {
                let length = size_of_val(header) + (header.sizeofcmds(LE) as usize).min(MAX_LOAD_COMMANDS);
                Self::of_macho(header, &memory.bytes(base, length)?, base)
            }
            Err(_) => Self::of_elf(memory, &page, base),
        };
        image.ok_or_else(|| Absence::invalid(format!("there is no library's header at {base:#x}")))
    }

    fn of_elf(memory: &Memory, page: &[u8], base: u64) -> Option<Self> {
        let headers = elf::FileHeader64::<LE>::parse(page).ok()?.program_headers(LE, page).ok()?;
        let first = headers.iter().find(|header| header.p_type(LE) == elf::PT_LOAD)?;
        let bias = base.wrapping_sub(first.p_vaddr(LE));
        let mut image = LoadedImage::default();
        for header in headers {
            let address = bias.wrapping_add(header.p_vaddr(LE));
            let end = address.saturating_add(header.p_memsz(LE));
            match header.p_type(LE) {
                elf::PT_LOAD => image.end = image.end.max(end),
                elf::PT_DYNAMIC => image.dynamic_section = address..end,
                elf::PT_GNU_EH_FRAME => image.unwind_index = Some(address),
                elf::PT_NOTE if image.build_id.is_none() => {
                    let notes = memory.bytes(address, (header.p_filesz(LE) as usize).min(HEADER_PAGE));
                    image.build_id = notes.ok().and_then(|notes| build_id_in(&notes, header.p_align(LE)));
                }
                _ => {}
            }
        }
        Some(image)
    }

    fn of_macho(header: &macho::MachHeader64<LE>, bytes: &[u8], base: u64) -> Option<Self> {
        let mut image = LoadedImage::default();
        let mut slide = 0;
        for command in header.load_commands(LE, bytes, 0).ok()?.map_while(Result::ok) {
            if let Some((segment, sections)) = command.segment_64().ok()? {
                if segment.name() == b"__TEXT" {
                    slide = base.wrapping_sub(segment.vmaddr(LE));
                    image.end = base.saturating_add(segment.vmsize(LE));
                }
                for section in segment.sections(LE, sections).ok()? {
                    let address = Some(section.addr(LE).wrapping_add(slide));
                    match section.name() {
                        b"__unwind_info" => image.compact_unwind = address,
                        b"__all_image_info" => image.dyld_image_list = address,
                        _ => {}
                    }
                }
            } else if let Some(uuid) = command.uuid().ok()? {
                image.build_id = Some(BuildId(uuid.uuid.to_vec()));
            } else if command.cmd() == macho::LC_ID_DYLIB {
                let name = command.string(LE, command.data::<macho::DylibCommand<LE>>().ok()?.dylib.name).ok()?;
                image.install_name = Some(String::from_utf8_lossy(name).into_owned());
            }
        }
        Some(image)
    }

    /// A library's soname or install name.
    pub fn own_name(&self, memory: &Memory, base: u64) -> Option<String> {
        if self.install_name.is_some() {
            return self.install_name.clone();
        }
        let Range { start, end } = self.dynamic_section;
        let entries = memory.words(start, ((end - start) / 8).min(MAX_DYNAMIC_WORDS) as usize).ok()?;
        let value = |tag: elf::DynamicTag| Some(entries.chunks_exact(2).find(|entry| entry[0] == tag.0 as u64)?[1]);
        // glibc turns this offset into an address, and musl leaves it.
        let strings = value(elf::DT_STRTAB).map(|at| if at < base { base.wrapping_add(at) } else { at })?;
        memory.string(strings.wrapping_add(value(elf::DT_SONAME)?), MAX_PATH).ok()
    }
}

fn build_id_in(notes: &[u8], align: u64) -> Option<BuildId> {
    let notes = NoteIterator::<elf::FileHeader64<LE>>::new(LE, align, notes).ok()?;
    let mut notes = notes.map_while(Result::ok);
    let note = notes.find(|note| note.name() == elf::ELF_NOTE_GNU && note.n_type(LE) == elf::NT_GNU_BUILD_ID)?;
    Some(BuildId(note.desc().to_vec())).filter(|id| !id.0.is_empty())
}
