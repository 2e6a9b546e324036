//! Everything that is extracted from one build of libjvm, and the way to it through the cache.

use std::collections::HashMap;
use std::io;
use std::sync::LazyLock;

use parking_lot::Mutex;
use rkyv::rancor;
use rkyv::util::AlignedVec;

use super::cache::{Entry, Writer};
use super::code_table::CodeTable;
use super::definition::ClassDefinition;
use super::object_file::ObjectFile;
use super::symbols::{SymbolTable, Symbols};
use super::{Libjvm, SourceFrames, dwarf, mangling};
use crate::error::{Error, Result};

const OF_DWARF: &str = "dwarf";

/// By the build's key and the kind of file that they are from.
static LOADED: LazyLock<Mutex<HashMap<(String, &str), &Index>>> = LazyLock::new(Mutex::default);

/// A cache entry's last record, which is used as it is stored. The others are the code table's.
#[derive(rkyv::Archive, rkyv::Serialize)]
struct Head {
    symbols: SymbolTable,
    classes: dwarf::Classes,
    dwarf_length: Option<u64>,
}

pub struct Index {
    head: &'static ArchivedHead,
    /// `None` without DWARF.
    code: Option<Mutex<Result<CodeTable>>>,
}

impl Index {
    /// The outer error is damage. The inner one says where DWARF was looked for in vain.
    pub fn of_dwarf(libjvm: &Libjvm) -> Result<Result<&'static Index>> {
        // dsymutil's options decide what a dSYM holds, and leave its UUID the same.
        let dsym = libjvm.is_macho().then(|| libjvm.debug_file().ok()).flatten();
        let is_current = |index: &&Index| {
            let length = index.head.dwarf_length.as_ref().map(|length| length.to_native());
            dsym.as_ref().is_none_or(|file| file.dwarf_length() == length)
        };
        if let Some(index) = Self::known(libjvm, OF_DWARF).filter(is_current) {
            return Ok(Ok(index));
        }
        match dsym.map_or_else(|| libjvm.debug_file(), Ok) {
            Ok(file) => {
                let (head, code) = extract(libjvm, &file)?;
                Ok(Ok(Self::keep(libjvm, OF_DWARF, head, Some(code)).expect("it has just been written")))
            }
            Err(missing) => Ok(Err(missing)),
        }
    }

    /// From the library's symbol table, or else from that of a debug file without DWARF.
    pub fn of_symbols(libjvm: &Libjvm) -> Result<Option<&'static Index>> {
        let read = |kind, file: &ObjectFile| -> Result<_> {
            if let Some(index) = Self::known(libjvm, kind) {
                return Ok(Some(index));
            }
            let head = Head { symbols: file.symbols()?, classes: HashMap::new(), dwarf_length: None }.to_bytes();
            if let Some(mut writer) = Writer::in_cache(&libjvm.key, kind) {
                writer.add(&head);
                // A failure only costs the next run time.
                writer.finish().ok();
            }
            Ok(Self::keep(libjvm, kind, head, None))
        };
        let library = libjvm.library.as_ref().ok().filter(|library| library.has_symbols());
        match library.map(|library| read("symbols", library)).transpose()?.flatten() {
            Some(index) if index.has_vtables() => Ok(Some(index)),
            _ => Ok(libjvm.symbol_file().map(|file| read("debug-symbols", &file)).transpose()?.flatten()),
        }
    }

    fn known(libjvm: &Libjvm, kind: &'static str) -> Option<&'static Index> {
        let loaded = LOADED.lock().get(&(libjvm.key.clone(), kind)).copied();
        loaded.or_else(|| {
            let entry = Entry::open(&libjvm.key, kind)?;
            let head = entry.record_from_end(0)?;
            Self::keep(libjvm, kind, head, (kind == OF_DWARF).then(|| Ok(CodeTable::new(entry))))
        })
    }

    fn keep(
        libjvm: &Libjvm,
        kind: &'static str,
        head: AlignedVec,
        code: Option<Result<CodeTable>>,
    ) -> Option<&'static Index> {
        let head = rkyv::access::<ArchivedHead, rancor::Failure>(Box::leak(Box::new(head))).ok()?;
        let index = &*Box::leak(Box::new(Index { head, code: code.map(Mutex::new) }));
        LOADED.lock().insert((libjvm.key.clone(), kind), index);
        Some(index)
    }

    pub fn symbols(&self) -> Symbols {
        Symbols::new(&self.head.symbols)
    }

    pub fn has_vtables(&self) -> bool {
        self.symbols().with_prefix(mangling::VTABLE).next().is_some()
    }

    pub fn class(&self, name: &str) -> Option<ClassDefinition> {
        postcard::from_bytes(self.head.classes.get(name)?).ok()
    }

    /// None without DWARF. A cache entry that turns out to be damaged is made anew.
    pub fn source_frames(&self, libjvm: &Libjvm, offsets: &[u64]) -> Result<SourceFrames> {
        let Some(mut code) = self.code.as_ref().map(Mutex::lock) else { return Ok(SourceFrames::new()) };
        if let Some(frames) = code.as_mut().map_err(|error| error.clone())?.frames_at(offsets) {
            return Ok(frames);
        }
        let file = libjvm.debug_file().map_err(|missing| missing.about("the cache is damaged"))?;
        *code = extract(libjvm, &file)?.1;
        let frames = code.as_mut().map_err(|error| error.clone())?.frames_at(offsets);
        frames.ok_or_else(|| Error::debug_info("the table of source lines can't be decoded"))
    }
}

impl Head {
    fn to_bytes(&self) -> AlignedVec {
        rkyv::to_bytes::<rancor::Error>(self).expect("it is plain data")
    }
}

/// Layouts can be had from a file whose lines are damaged, but such a result isn't cached.
fn extract(libjvm: &Libjvm, file: &ObjectFile) -> Result<(AlignedVec, Result<CodeTable>)> {
    let cached =
        Writer::in_cache(&libjvm.key, OF_DWARF).map(|writer| extract_into(libjvm, file, writer)).transpose()?;
    let (head, code) = match cached {
        Some((_, Ok(Err(_)))) | None => extract_into(libjvm, file, Writer::temporary(&libjvm.key))?,
        Some(cached) => cached,
    };
    let unwritten = |cause| Error::debug_info(format!("neither the cache nor a temporary file takes them: {cause}"));
    Ok((head, code.and_then(|entry| entry.map(CodeTable::new).map_err(unwritten))))
}

fn extract_into(
    libjvm: &Libjvm,
    file: &ObjectFile,
    mut writer: Writer,
) -> Result<(AlignedVec, Result<io::Result<Entry>>)> {
    let with_symbols = [file].into_iter().chain(&libjvm.library).find(|file| file.has_symbols());
    let read = || with_symbols.map_or(Ok(SymbolTable::default()), ObjectFile::symbols);
    let (symbols, extract) = crate::parallel::both(read, || dwarf::extract(file, &mut writer));
    let (dwarf::Extract { classes, code }, symbols) = (extract?, symbols?);
    let head = Head { symbols, classes, dwarf_length: file.dwarf_length() }.to_bytes();
    writer.add(&head);
    Ok((head, code.map(|()| writer.finish())))
}
