//! Finds the libraries of a core whose notes don't list them: qemu's, a Mac kernel's, or a gcore that lost its end.

use object::LittleEndian as LE;
use object::macho::{self, MachHeader64};
use object::read::macho::MachHeader;
use rustc_hash::FxHashSet;

use super::{Contents, dyld};
use crate::target::{LoadedImage, MAX_MODULES, MAX_PATH, Memory, Module, Os};

/// The dynamic linker's code and data span less than this.
const LOADER_SPAN: u64 = 1 << 20;
const PAGE: usize = 4096;
/// 16 GB of code, several times macOS's shared cache.
const MAX_PAGES: usize = 4 << 20;
const MAX_DYLDS: usize = 8;

pub fn search(memory: &Memory, contents: &Contents) -> Vec<Module> {
    let images = || images_at_segment_starts(memory, contents);
    let listed = match contents.os {
        Os::Linux => find_link_map(memory, contents).map(|first| linked_libraries(memory, contents, first)),
        Os::MacOs => {
            let at_starts = images().map(|(_, image)| image);
            let dylds = at_starts.chain(dylds_inside_segments(memory, contents));
            let mut lists = dylds.filter_map(|image| dyld::images(memory, image.dyld_image_list?));
            lists.find(|modules| modules.iter().any(Module::is_libjvm))
        }
    };
    // An image that no list names still knows its own name, though not its folder.
    listed.filter(|modules| modules.iter().any(Module::is_libjvm)).unwrap_or_else(|| {
        let module = |(start, image): (u64, LoadedImage)| {
            Some(Module { path: image.own_name(memory, start)?.into(), range: start..image.end, build_id: None })
        };
        images().filter_map(module).collect()
    })
}

fn images_at_segment_starts<'a>(
    memory: &'a Memory,
    contents: &'a Contents,
) -> impl Iterator<Item = (u64, LoadedImage)> + 'a {
    let starts = contents.segments.iter().filter(|segment| !segment.writable).map(|segment| segment.range.start);
    // Past the cache, which would keep a block for each segment.
    let has_header = |&start: &u64| {
        let mut magic = [0; 4];
        memory.target().read(start, &mut magic).is_ok() && super::Core::is_announced_by(&magic)
    };
    starts
        .filter(has_header)
        .take(MAX_MODULES)
        .filter_map(|start| Some((start, LoadedImage::read(memory, start).ok()?)))
}

/// From macOS 13 on, dyld runs from inside the shared cache, where only its header on some page gives it away.
fn dylds_inside_segments<'a>(memory: &'a Memory, contents: &'a Contents) -> impl Iterator<Item = LoadedImage> + 'a {
    let held = contents.segments.iter().filter(|segment| segment.executable && !segment.writable);
    let pages = held.flat_map(|it| (it.range.start..it.range.start.saturating_add(it.stored)).step_by(PAGE).skip(1));
    let is_dyld = |&page: &u64| {
        let mut header = [0; size_of::<MachHeader64<LE>>()];
        memory.target().read(page, &mut header).is_ok()
            && MachHeader64::<LE>::parse(&header[..], 0).is_ok_and(|it| it.filetype(LE) == macho::MH_DYLINKER)
    };
    pages.take(MAX_PAGES).filter(is_dyld).take(MAX_DYLDS).filter_map(|page| LoadedImage::read(memory, page).ok())
}

/// The program's headers, which lead to `r_debug`, may be left out. But it lies in the dynamic linker's data, and is
/// known by its fields: a version, the first `link_map`, a function of the linker, a state, and the linker's address.
fn find_link_map(memory: &Memory, contents: &Contents) -> Option<u64> {
    let loader = contents.loader.map(|base| base..base.saturating_add(LOADER_SPAN))?;
    let is_r_debug =
        |fields: &&[u64]| matches!(fields[0] as u32, 1 | 2) && loader.contains(&fields[2]) && fields[4] == loader.start;
    let data = contents.segments.iter().filter(|segment| segment.writable && loader.contains(&segment.range.start));
    data.take(8).find_map(|segment| {
        let words = memory.words(segment.range.start, (segment.stored.min(LOADER_SPAN) / 8) as usize).ok()?;
        words.windows(5).find(is_r_debug).map(|fields| fields[1])
    })
}

/// A `link_map` begins with a library's address, its path, its dynamic section, and the next `link_map`.
fn linked_libraries(memory: &Memory, contents: &Contents, mut next: u64) -> Vec<Module> {
    let (mut modules, mut seen) = (Vec::new(), FxHashSet::default());
    while next != 0 && seen.len() < MAX_MODULES && seen.insert(next) {
        let Ok(&[start, path, dynamic, following]) = memory.words(next, 4).as_deref() else { break };
        next = following;
        // The dynamic section lies behind all code.
        let end = contents.segment_at(dynamic).map_or(dynamic, |segment| segment.range.end);
        let path = memory.string(path, MAX_PATH).ok().filter(|path| !path.is_empty());
        modules.extend(path.map(|path| Module { path: path.into(), range: start..end, build_id: None }));
    }
    modules
}
