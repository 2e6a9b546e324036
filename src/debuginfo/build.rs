//! One build of libjvm as a target has it: its files, symbols and layouts, kept for the life of the process.

use parking_lot::Mutex;

use super::index::Index;
use super::layout::Layouts;
use super::libjvm::Libjvm;
use super::object_file::ObjectFile;
use super::search::Search;
use super::source_frame::SourceFrames;
use super::symbols::Symbols;
use crate::error::{Error, Result};
use crate::target::{CachedPart, Module, Target};

/// DWARF that describes neither of these was compiled with `-g1`, though a library that is linked in may have more.
const HOTSPOT_CLASSES: [&str; 2] = ["JavaThread", "Node"];

static LOADED: Mutex<Vec<&Build>> = Mutex::new(Vec::new());

pub struct Build {
    pub libjvm: &'static Libjvm,
    pub symbols: Symbols,
    pub layouts: Layouts,
    /// The library's code and constants by their offset, if the matching file was found.
    pub read_only: Vec<(u64, &'static CachedPart)>,
    /// Where DWARF was looked for, if none with classes was found. The layouts are then whatever could be inferred.
    pub missing_dwarf: Option<Error>,
    index: &'static Index,
}

impl Build {
    /// The build that `libjvm` was loaded from.
    pub fn load(target: &dyn Target, libjvm: &Module, search: &Search) -> Result<&'static Build> {
        let build = Libjvm::of_target(target, libjvm, search).and_then(Self::of);
        build.map_err(|error| error.hints(target.caveats()))
    }

    /// The files are looked for anew each time, so that no earlier target's bear on this one.
    pub fn of(libjvm: Libjvm) -> Result<&'static Build> {
        let (index, missing_dwarf) = find_index(&libjvm)?;
        let is_same = |known: &&Build| std::ptr::eq(known.index, index) && known.libjvm.has_same_files(&libjvm);
        if let Some(build) = LOADED.lock().iter().copied().find(is_same) {
            return Ok(build);
        }
        let (libjvm, has_classes): (&Libjvm, _) = (Box::leak(Box::new(libjvm)), missing_dwarf.is_none());
        let build = Box::leak(Box::new(Build {
            libjvm,
            symbols: index.symbols(),
            layouts: Layouts::new(move |name| index.class(name).filter(|_| has_classes)),
            read_only: libjvm
                .library
                .iter()
                .flat_map(ObjectFile::read_only_segments)
                .map(|(at, part)| (*at, part))
                .collect(),
            missing_dwarf,
            index,
        }));
        LOADED.lock().push(build);
        Ok(build)
    }

    /// The same build with layouts from another source.
    pub fn with_layouts(&self, layouts: Layouts) -> &'static Build {
        let (read_only, missing_dwarf) = (self.read_only.clone(), self.missing_dwarf.clone());
        Box::leak(Box::new(Build { layouts, read_only, missing_dwarf, ..*self }))
    }

    /// The inlined calls and lines at offsets in libjvm. For a return address, ask for the offset before it.
    pub fn source_frames(&self, offsets: impl IntoIterator<Item = u64>) -> Result<SourceFrames> {
        let frames = self.index.source_frames(self.libjvm, &Vec::from_iter(offsets));
        frames.map_err(|error| error.about("source lines and inlined calls are left out"))
    }
}

/// With the reason why it has no classes, if so.
fn find_index(libjvm: &Libjvm) -> Result<(&'static Index, Option<Error>)> {
    let is_described = |index: &Index, class| index.class(class).is_some_and(|class| class.size.is_some());
    let (index, missing) = match Index::of_dwarf(libjvm)? {
        Ok(index) if HOTSPOT_CLASSES.into_iter().any(|class| is_described(index, class)) => return Ok((index, None)),
        Ok(index) => {
            let cause = format!("the DWARF of {} has lines and no classes, as with -g1", libjvm.path.display());
            (Some(index), Error::debug_info(cause))
        }
        Err(missing) if libjvm.names_dwarf() => return Err(missing),
        Err(missing) => (Index::of_symbols(libjvm)?, missing),
    };
    match (index.filter(|index| index.has_vtables()), &libjvm.library) {
        (Some(index), _) => Ok((index, Some(missing))),
        (None, Ok(_)) => {
            Err(missing.hint("The library's symbol table, which could stand in for it, has been stripped."))
        }
        (None, Err(no_library)) => Err(missing.hint(&no_library.message).hints(&no_library.hints)),
    }
}
