//! libjvm's symbol table, by name and by address. Addresses here are offsets from the library's start.

use super::object_file::ObjectFile;

#[derive(rkyv::Archive, rkyv::Serialize)]
pub struct SymbolTable {
    /// All names end to end: one string is validated much faster than 70,000.
    names: String,
    /// In address order.
    entries: Vec<Entry>,
    /// Positions in `entries`, in name order.
    by_name: Vec<u32>,
}

#[derive(rkyv::Archive, rkyv::Serialize)]
pub struct Entry {
    offset: u32,
    size: u32,
    name_start: u32,
    name_end: u32,
}

impl SymbolTable {
    /// From the first file that has a full symbol table.
    pub(super) fn read<'f>(mut files: impl Iterator<Item = &'f ObjectFile>) -> Self {
        let mut symbols = files.find_map(|file| Some(file.symbols()).filter(|all| !all.is_empty())).unwrap_or_default();
        symbols.sort_unstable();
        let mut by_name: Vec<u32> = (0..symbols.len() as u32).collect();
        by_name.sort_unstable_by_key(|&position| symbols[position as usize].2);
        let mut names = String::new();
        let entry = |(offset, size, name): (u32, u32, &str)| {
            let name_start = names.len() as u32;
            names.push_str(name);
            Entry { offset, size, name_start, name_end: names.len() as u32 }
        };
        let entries = symbols.into_iter().map(entry).collect();
        SymbolTable { names, entries, by_name }
    }
}

#[derive(Clone, Copy)]
pub struct Symbols(&'static ArchivedSymbolTable);

#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    /// Mangled.
    pub name: &'static str,
    pub offset: u64,
    pub size: u64,
}

impl Symbols {
    pub(super) fn new(table: &'static ArchivedSymbolTable) -> Self {
        Symbols(table)
    }

    fn symbol(self, entry: &ArchivedEntry) -> Symbol {
        let name = self.0.names.get(entry.name_start.to_native() as usize..entry.name_end.to_native() as usize);
        Symbol {
            name: name.unwrap_or_default(),
            offset: entry.offset.to_native().into(),
            size: entry.size.to_native().into(),
        }
    }

    /// The symbols whose mangled name begins with `prefix`, in name order.
    pub fn with_prefix(self, prefix: &str) -> impl Iterator<Item = Symbol> {
        let at =
            move |position: &rkyv::Archived<u32>| Some(self.symbol(self.0.entries.get(position.to_native() as usize)?));
        let first = self.0.by_name.partition_point(|position| at(position).is_some_and(|symbol| symbol.name < prefix));
        self.0.by_name[first..].iter().map_while(at).take_while(move |symbol| symbol.name.starts_with(prefix))
    }

    pub fn named(self, mangled: &str) -> Option<Symbol> {
        self.with_prefix(mangled).next().filter(|symbol| symbol.name == mangled)
    }

    /// The function that `symbol` is a part of, and then its unlikely paths, which GCC moves to a symbol of their own.
    pub fn parts_of(self, symbol: Symbol) -> Vec<Symbol> {
        let name = symbol.name.split(".cold").next().unwrap_or(symbol.name);
        let own = if name == symbol.name { Some(symbol) } else { self.named(name) };
        own.into_iter().chain(self.with_prefix(&format!("{name}.cold"))).collect()
    }

    /// The symbols that cover `offset`: several where the compiler has merged identical functions.
    pub fn all_at(self, offset: u64) -> impl Iterator<Item = Symbol> {
        let before =
            &self.0.entries[..self.0.entries.partition_point(|entry| u64::from(entry.offset.to_native()) <= offset)];
        let start = before.last().map(|entry| entry.offset);
        let same_start = before.iter().rev().take_while(move |entry| Some(entry.offset) == start);
        same_start.map(move |entry| self.symbol(entry)).filter(move |symbol| offset < symbol.offset + symbol.size)
    }

    pub fn at(self, offset: u64) -> Option<Symbol> {
        self.all_at(offset).next()
    }
}
