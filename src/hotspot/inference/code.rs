//! What the functions of one libjvm do to the objects that they are given or make.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::table::Start;
use super::trace::{Access, Origin, PointerId, Trace, trace};
use crate::debuginfo::{Build, Parameter, Symbol};
use crate::target::Arch;

pub struct Code {
    pub build: &'static Build,
    arch: Arch,
    /// By qualified name.
    overloads: Mutex<FxHashMap<String, Arc<[Function]>>>,
}

pub struct Function {
    pub trace: Trace,
    /// The pointers of known class that it starts from.
    pub starts: Vec<(Start, PointerId)>,
}

impl Code {
    pub fn new(build: &'static Build, arch: Arch) -> Self {
        Code { build, arch, overloads: Mutex::default() }
    }

    pub fn overloads(&self, name: &str) -> Arc<[Function]> {
        let read = || {
            let mut symbols: Vec<Symbol> = self.build.symbols.functions_and_bodies(name).collect();
            symbols.dedup_by_key(|symbol| symbol.offset);
            symbols.into_iter().filter_map(|symbol| self.function(symbol)).collect()
        };
        self.overloads.lock().entry(name.to_owned()).or_insert_with(read).clone()
    }

    fn function(&self, symbol: Symbol) -> Option<Function> {
        let mut bytes = vec![0; symbol.size as usize];
        self.build
            .read_only
            .iter()
            .find_map(|(start, part)| part.read_at(symbol.offset.checked_sub(*start)?, &mut bytes))?;
        let entry = |offset| self.build.libjvm.library.as_ref().ok()?.offset_table_entry(offset);
        let (trace, signature) = (trace(self.arch, &bytes, symbol.offset, &entry), symbol.signature()?);
        let argument = |position| trace.origins.iter().position(|&origin| origin == Origin::Argument(position));
        // A symbol doesn't say that a method is static, but only one that isn't uses an argument more than it declares.
        let uses_one_more = trace.used_arguments.unbounded_shr(signature.parameters.len() as u32) != 0;
        let mut starts = Vec::new();
        if !signature.may_be_static || uses_one_more {
            let this = signature.class.map(|_| Some(Start::This));
            let start = |parameter| match parameter {
                Parameter::Pointer(class) if !symbol.is_clone() => Some(Start::Parameter(class)),
                _ => None,
            };
            let parameters = signature.parameters.into_iter().map(start);
            let arguments = this.into_iter().chain(parameters).enumerate();
            starts.extend(arguments.filter_map(|(position, start)| Some((start?, argument(position)? as PointerId))));
        }
        let class =
            |&(id, word): &(PointerId, u64)| Some((Start::New(self.build.symbols.vtable_class(word)?.into()), id));
        starts.extend(trace.first_words.iter().filter_map(class));
        Some(Function { trace, starts })
    }

    /// What the overloads of a function do to the objects that they reach through the pointer fields at `path`.
    pub fn accesses(&self, function: &str, start: &Start, path: &[u32]) -> Vec<Access> {
        let mut accesses: Vec<Access> =
            self.overloads(function).iter().flat_map(|function| function.accesses(start, path)).collect();
        accesses.sort_unstable();
        accesses.dedup();
        accesses
    }

    /// What a class's own `size_of` returns, as those of nodes with fields have one.
    pub fn size_of(&self, class: &str) -> Option<u64> {
        self.overloads(&format!("{class}::size_of")).first()?.trace.result
    }
}

impl Function {
    fn accesses(&self, start: &Start, path: &[u32]) -> impl Iterator<Item = Access> {
        let all = self.trace.accesses.iter();
        all.filter(move |(id, _)| *start == Start::Any || self.leads_to(*id, start, path)).map(|&(_, access)| access)
    }

    fn leads_to(&self, id: PointerId, start: &Start, path: &[u32]) -> bool {
        match (path.split_last(), self.trace.origins[id as usize]) {
            (None, _) => self.starts.iter().any(|(each, its_id)| *its_id == id && each == start),
            (Some((&last, before)), Origin::Loaded { from, offset, size: 8 }) => {
                offset == last && self.leads_to(from, start, before)
            }
            _ => false,
        }
    }
}
