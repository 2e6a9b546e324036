//! libjvm's symbol table, by name and by address. Addresses here are offsets from the library's start.

use super::mangling;
use super::signature::Signature;

/// An object's vtable pointer skips two words of its vtable: the offset to the top, and the type information.
const VTABLE_HEADER: u64 = 16;

#[derive(Default, rkyv::Archive, rkyv::Serialize)]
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
    /// From the offset, size and mangled name of each.
    pub(super) fn new(mut symbols: Vec<(u32, u32, &str)>) -> Self {
        symbols.sort_unstable();
        let mut by_name: Vec<u32> = (0..symbols.len() as u32).collect();
        by_name.sort_unstable_by_key(|&position| symbols[position as usize].2);
        let mut names = String::with_capacity(symbols.iter().map(|(.., name)| name.len()).sum());
        let entry = |(offset, size, name): (u32, u32, &str)| {
            let name_start = names.len() as u32;
            names.push_str(name);
            Entry { offset, size, name_start, name_end: names.len() as u32 }
        };
        let entries = symbols.into_iter().map(entry).collect();
        SymbolTable { names, entries, by_name }
    }

    #[cfg(fuzzing)]
    pub(super) fn offsets(&self) -> impl Iterator<Item = u32> {
        self.entries.iter().map(|entry| entry.offset)
    }
}

#[derive(Clone, Copy)]
pub struct Symbols(&'static ArchivedSymbolTable);

#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    /// Mangled.
    pub(super) name: &'static str,
    pub offset: u64,
    pub size: u64,
}

impl Symbol {
    /// The class of a method.
    pub fn class(self) -> Option<&'static str> {
        mangling::class_of_method(self.name)
    }

    /// The class and name of a `const` method.
    pub fn const_method(self) -> Option<(&'static str, &'static str)> {
        mangling::const_method(self.name)
    }

    /// `PhaseIdealLoop::do_peeling`
    pub fn function_name(self) -> String {
        mangling::function_name(self.name)
    }

    pub fn signature(self) -> Option<Signature> {
        Signature::of(self.name)
    }

    /// A part or a variant that the compiler has split off, such as `.cold`, may take other arguments.
    pub fn is_clone(self) -> bool {
        self.name.contains('.')
    }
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
    pub(super) fn with_prefix(self, prefix: &str) -> impl Iterator<Item = Symbol> {
        let at =
            move |position: &rkyv::Archived<u32>| Some(self.symbol(self.0.entries.get(position.to_native() as usize)?));
        let first = self.0.by_name.partition_point(|position| at(position).is_some_and(|symbol| symbol.name < prefix));
        self.0.by_name[first..].iter().map_while(at).take_while(move |symbol| symbol.name.starts_with(prefix))
    }

    fn named(self, mangled: &str) -> Option<Symbol> {
        self.with_prefix(mangled).next().filter(|symbol| symbol.name == mangled)
    }

    /// The function that `symbol` is a part of, and then its unlikely paths, which GCC moves to a symbol of their own.
    pub fn parts_of(self, symbol: Symbol) -> Vec<Symbol> {
        let name = symbol.name.split(".cold").next().unwrap_or(symbol.name);
        let own = if name == symbol.name { Some(symbol) } else { self.named(name) };
        own.into_iter().chain(self.with_prefix(&format!("{name}.cold"))).collect()
    }

    /// A global or a static member: `VMError::_id`.
    pub fn variable(self, qualified: &str) -> Option<Symbol> {
        self.named(&mangling::symbol(qualified))
    }

    /// The entries of all overloads of a function: `Node::set_req`.
    pub fn functions(self, qualified: &str) -> impl Iterator<Item = Symbol> + use<> {
        self.callable_parts(qualified).filter(|symbol| !symbol.is_clone())
    }

    /// Also the variants and parts that callers may call in its place, when the rest has been inlined.
    pub fn callable_parts(self, qualified: &str) -> impl Iterator<Item = Symbol> + use<> {
        let prefixes = mangling::overloads(qualified);
        let all: Vec<Symbol> = prefixes.iter().flat_map(|prefix| self.with_prefix(prefix)).collect();
        all.into_iter().filter(|symbol| !symbol.name.contains(".cold") && mangling::is_function(symbol.name))
    }

    /// With the bodies that GCC has split off from a first test, so that it can inline the test.
    pub fn functions_and_bodies(self, qualified: &str) -> impl Iterator<Item = Symbol> + use<> {
        let is_body = |name: &str| name.split('.').skip(1).step_by(2).all(|kind| kind == "part");
        self.callable_parts(qualified).filter(move |symbol| is_body(symbol.name))
    }

    /// Once for each overload, and without templates, operators and destructors.
    pub fn function_names(self) -> impl Iterator<Item = String> {
        let names = self.with_prefix("_Z").filter(|it| mangling::is_function(it.name)).map(Symbol::function_name);
        names.filter(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_:".contains(&byte)))
    }

    /// Each class that has a vtable, with it.
    pub fn vtables(self) -> impl Iterator<Item = (&'static str, Symbol)> {
        self.with_prefix(mangling::VTABLE).filter_map(|symbol| Some((mangling::class_of_vtable(symbol.name)?, symbol)))
    }

    /// What the objects of `class` begin with.
    pub fn vtable_pointer(self, class: &str) -> Option<u64> {
        Some(self.named(&mangling::vtable(class))?.offset + VTABLE_HEADER)
    }

    /// The class whose objects begin with `pointer`.
    pub fn vtable_class(self, pointer: u64) -> Option<&'static str> {
        mangling::class_of_vtable(self.at(pointer).filter(|symbol| symbol.offset + VTABLE_HEADER == pointer)?.name)
    }

    /// Whether a class has a vtable, a method or a static member.
    pub fn has_class(self, class: &str) -> bool {
        self.vtable_pointer(class).is_some()
            || mangling::members(class).iter().any(|prefix| self.with_prefix(prefix).next().is_some())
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
