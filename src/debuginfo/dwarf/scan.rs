//! Walks a unit's scopes, skipping everything else, and picks out the types that no earlier unit defined.
//!
//! A compiler describes a class in full in some units only, and a nested enum only where it is used, so the scopes of
//! classes that are already known must still be entered.

use std::collections::HashMap;
use std::hash::BuildHasher;

use gimli::DwTag;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::entries::Entry;
use super::unit::{Position, Unit};
use super::{Classes, members};
use crate::debuginfo::definition::ClassDefinition;
use crate::progress::Progress;

/// Parts of HotSpot that define nothing that C2's state refers to.
const UNRELATED: [&str; 9] =
    ["/gc/", "/c1/", "/jfr/", "/jvmci/", "/prims/", "/services/", "/logging/", "/cds/", "/nmt/"];

/// A named or anonymous type, or a namespace.
struct Scope<'a> {
    offset: Position,
    parent: Option<usize>,
    name: &'a [u8],
    /// A hash of the qualified name.
    key: u64,
}

/// The scopes of the units at hand, in the order of their offsets.
#[derive(Default)]
pub struct Scopes<'a>(Vec<Scope<'a>>);

impl Scopes<'_> {
    fn position(&self, offset: Position) -> Option<usize> {
        self.0.binary_search_by_key(&offset, |scope| scope.offset).ok()
    }

    fn name_at(&self, position: Option<usize>) -> String {
        let chain = std::iter::successors(position, |&at| self.0[at].parent);
        let mut names: Vec<_> = chain.map(|at| String::from_utf8_lossy(self.0[at].name)).collect();
        names.reverse();
        // clang writes `GrowableArray<Node *>`, and GCC leaves out the space.
        names.join("::").replace(" *", "*")
    }

    /// The qualified name of the type at `offset`, unless it is anonymous.
    pub fn name(&self, offset: Position) -> Option<String> {
        self.position(offset).filter(|&at| !self.0[at].name.is_empty()).map(|at| self.name_at(Some(at)))
    }
}

enum Found {
    Class(usize),
    Enum(usize),
    Constant { scope: Option<usize>, offset: Position },
}

#[derive(Default)]
pub struct Scanner {
    seen: FxHashSet<u64>,
    classes: HashMap<String, ClassDefinition>,
}

impl Scanner {
    /// A unit that stands by itself.
    pub fn scan(&mut self, unit: &Unit) -> gimli::Result<()> {
        let path = String::from_utf8_lossy(unit.name);
        let path = path.rsplit_once("/hotspot/").map_or("", |(_, inside)| inside);
        if UNRELATED.iter().any(|part| path.contains(part)) && !path.contains("/c2/") {
            return Ok(());
        }
        self.scan_together(std::slice::from_ref(unit))
    }

    /// Units that may refer to one another. None is left out, since any may hold the only copy of a type.
    pub fn scan_together(&mut self, units: &[Unit]) -> gimli::Result<()> {
        let (mut scopes, mut found) = (Scopes::default(), Vec::new());
        let mut progress = Progress::new("Reading libjvm's DWARF", units.len() as u64);
        for unit in units {
            found.append(&mut self.walk(unit, &mut scopes)?);
            progress.advance(1);
        }
        found.into_iter().try_for_each(|found| self.define(units, &scopes, found))
    }

    pub fn finish(self) -> Classes {
        let encode = |class| postcard::to_stdvec(&class).expect("a definition is plain data");
        self.classes.into_iter().map(|(name, class)| (name, encode(class))).collect()
    }

    fn walk<'a>(&mut self, unit: &Unit<'a>, scopes: &mut Scopes<'a>) -> gimli::Result<Vec<Found>> {
        let mut entries = unit.root()?.following()?;
        let (mut open, mut found) = (Vec::<usize>::new(), Vec::new());
        // Of the constants at file scope, only those that the collectors use in C2 are of interest.
        let defines_barriers = unit.name.ends_with(b"BarrierSetC2.cpp");
        while !entries.is_empty() {
            let offset = entries.position();
            let Some(entry) = entries.next()? else {
                open.pop();
                continue;
            };
            let tag = entry.tag();
            if !is_scope(tag) {
                let is_member = matches!(tag, gimli::DW_TAG_variable | gimli::DW_TAG_member);
                let scope = open.last().copied();
                if is_member && (scope.is_some() || defines_barriers) && entry.has(gimli::DW_AT_const_value) {
                    let name = entry.name()?;
                    if self.seen.insert(FxBuildHasher.hash_one((scope.map(|at| scopes.0[at].key), name, "constant"))) {
                        found.push(Found::Constant { scope, offset });
                    }
                }
                entries.skip_children(entry)?;
                continue;
            }
            let declared = entry.reference(gimli::DW_AT_specification)?.and_then(|offset| scopes.position(offset));
            let (parent, name) = match declared {
                Some(at) => (scopes.0[at].parent, scopes.0[at].name),
                None => (open.last().copied(), entry.name()?),
            };
            let is_enum = tag == gimli::DW_TAG_enumeration_type;
            let identity = if is_enum && name.is_empty() { first_child_name(entry)? } else { name };
            let key = FxBuildHasher.hash_one((parent.map(|at| scopes.0[at].key), identity));
            let position = scopes.0.len();
            scopes.0.push(Scope { offset, parent, name, key });
            let is_new = !entry.has(gimli::DW_AT_declaration)
                && !identity.is_empty()
                && tag != gimli::DW_TAG_namespace
                && self.seen.insert(key);
            if is_new {
                found.push(if is_enum { Found::Enum(position) } else { Found::Class(position) });
            }
            if entry.has_children() {
                if is_enum || name == b"std" || (!is_new && name.ends_with(b">")) {
                    entries.skip_children(entry)?;
                } else {
                    open.push(position);
                }
            }
        }
        Ok(found)
    }

    fn define(&mut self, units: &[Unit], scopes: &Scopes, found: Found) -> gimli::Result<()> {
        match found {
            Found::Class(at) => {
                let class = self.classes.entry(scopes.name_at(Some(at))).or_default();
                members::read_class(units, scopes, Entry::at(units, scopes.0[at].offset)?, class)?;
            }
            Found::Enum(at) => {
                let scope = &scopes.0[at];
                let entry = Entry::at(units, scope.offset)?;
                let values = entry.children()?.into_iter().filter_map(|value| members::constant(value).transpose());
                let values = values.collect::<gimli::Result<Vec<_>>>()?;
                if !entry.has(gimli::DW_AT_enum_class) {
                    self.classes.entry(scopes.name_at(scope.parent)).or_default().constants.extend_from_slice(&values);
                }
                if !scope.name.is_empty() {
                    self.classes.entry(scopes.name_at(Some(at))).or_default().constants = values;
                }
            }
            Found::Constant { scope, offset } => {
                let constant = members::constant(Entry::at(units, offset)?)?;
                self.classes.entry(scopes.name_at(scope)).or_default().constants.extend(constant);
            }
        }
        Ok(())
    }
}

fn is_scope(tag: DwTag) -> bool {
    matches!(
        tag,
        gimli::DW_TAG_class_type
            | gimli::DW_TAG_structure_type
            | gimli::DW_TAG_union_type
            | gimli::DW_TAG_enumeration_type
            | gimli::DW_TAG_namespace
    )
}

/// What tells one anonymous enum from another.
fn first_child_name<'a>(entry: Entry<'_, 'a>) -> gimli::Result<&'a [u8]> {
    let first = entry.following()?.next_child(entry)?;
    first.filter(|first| first.tag() == gimli::DW_TAG_enumerator).map_or(Ok(b""), Entry::name)
}
