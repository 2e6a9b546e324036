//! Puts each class together: from what the VM says of itself, and from the tables as far as its code confirms them.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::code::Code;
use super::confirm::{Confirmer, Outcome};
use super::table::{BIT_FIELDS, Entry, Table, VARIANTS};
use super::vm_structs::parse_type;
use super::{Description, machine, merge};
use crate::debuginfo::{Build, ClassDefinition, FieldDefinition, FieldType};
use crate::target::Arch;

/// The VM describes one instance of the template, and its base. All have that layout.
const GROWABLE_ARRAY: [&str; 3] = ["GenericGrowableArray", "GrowableArrayBase", "GrowableArray<int>"];
/// The VM lists its values among the constants of the class around it.
const DEOPT_REASON: &str = "Deoptimization::DeoptReason";

pub struct InferredClasses {
    code: Arc<Code>,
    description: Arc<Description>,
    /// The table of this release, or else those of the releases before and after it.
    nearest: Vec<Confirmer>,
    variants: Confirmer,
    /// The nearest tables, and one more on each side. A constant that none of them changes is taken to hold.
    around: Vec<Arc<Table>>,
    known: Mutex<FxHashMap<String, Option<ClassDefinition>>>,
}

impl InferredClasses {
    /// `tables` are in the order of their releases.
    pub fn new(
        build: &'static Build,
        arch: Arch,
        description: Arc<Description>,
        tables: &[(u64, &'static str)],
    ) -> Self {
        let code = Arc::new(Code::new(build, arch));
        let before = tables.iter().rposition(|(release, _)| *release <= description.release).unwrap_or(0);
        let after = tables.iter().position(|(release, _)| *release >= description.release).unwrap_or(before);
        // A debug build has more fields, and other code, than a product build of any release.
        let is_debug = build.symbols.functions("ProjNode::dump_spec").next().is_some();
        let (mut nearest, mut around) = (Vec::new(), Vec::new());
        for (position, &(release, text)) in tables.iter().enumerate().take(after + 2).skip(before.saturating_sub(1)) {
            let table = Arc::new(Table::new(text));
            if (before..=after).contains(&position) {
                nearest.push(Confirmer::new(
                    code.clone(),
                    table.clone(),
                    description.clone(),
                    is_debug || release != description.release,
                ));
            }
            around.push(table);
        }
        let variants = Confirmer::new(code.clone(), Arc::new(Table::new(VARIANTS)), description.clone(), true);
        InferredClasses { code, description, nearest, variants, around, known: Mutex::default() }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.nearest.iter().flat_map(|confirmer| confirmer.table.names())
    }

    fn exists(&self, name: &str, entry: &Entry) -> bool {
        !entry.has_symbols || self.code.build.symbols.has_class(name)
    }

    pub fn definition(&self, name: &str) -> Option<ClassDefinition> {
        if let Some(known) = self.known.lock().get(name) {
            return known.clone();
        }
        let definition = self.define(name);
        self.known.lock().entry(name.to_owned()).or_insert(definition).clone()
    }

    fn define(&self, name: &str) -> Option<ClassDefinition> {
        let entries = self.nearest.iter().filter_map(|confirmer| Some((confirmer, confirmer.table.entry(name)?)));
        let mut entries: Vec<(&Confirmer, &Entry)> = entries.filter(|(_, entry)| self.exists(name, entry)).collect();
        if let Some(array) = self.growable_array(name) {
            return Some(array);
        }
        if name == DEOPT_REASON {
            let mut constants = self.description.exported.get("Deoptimization")?.constants.clone();
            constants.retain(|(name, _)| name.starts_with("Reason_"));
            return Some(ClassDefinition { constants, ..ClassDefinition::default() });
        }
        if entries.is_empty() {
            entries.extend(
                self.variants.table.entry(name).filter(|it| self.exists(name, it)).map(|it| (&self.variants, it)),
            );
        }
        let (exported, shown) = (self.description.exported.get(name), self.description.base_classes.get(name));
        if entries.is_empty() && exported.is_none() && shown.is_none() {
            return None;
        }
        let mut class = exported.cloned().unwrap_or_default();
        self.set_bases(&mut class, name, &entries);
        self.add_fields(&mut class, name, &entries);
        self.split_bit_fields(&mut class, name);
        if name.ends_with("Oper") && class.fields.is_empty() {
            machine::add_constant(&self.code, name, &mut class);
        }
        self.add_constants(&mut class, name, &entries);
        class.size = class
            .size
            .or_else(|| self.code.size_of(name))
            .or_else(|| entries.iter().filter_map(|it| it.0.size(name)).max());
        Some(class)
    }

    fn growable_array(&self, name: &str) -> Option<ClassDefinition> {
        let (_, element) = name.strip_prefix("GrowableArray")?.strip_suffix('>')?.split_once('<')?;
        let element = parse_type(element, &Default::default());
        let parts = GROWABLE_ARRAY.iter().filter_map(|part| self.description.exported.get(*part));
        let mut fields: Vec<FieldDefinition> = parts.flat_map(|part| part.fields.clone()).collect();
        fields.iter_mut().find(|field| field.name == "_data")?.ty = FieldType::Pointer(Box::new(element));
        Some(ClassDefinition { fields, ..ClassDefinition::default() })
    }

    /// A table also knows the bases that leave no trace in a vtable, but the vtables must agree with it.
    fn set_bases(&self, class: &mut ClassDefinition, name: &str, entries: &[(&Confirmer, &Entry)]) {
        let shown = self.description.base_classes.get(name);
        let agrees = |chain: &Vec<String>| shown.into_iter().flatten().all(|base| chain.contains(base));
        let chains = entries.iter().map(|(confirmer, _)| self.chain_of_bases(&confirmer.table, name));
        match (chains.filter(agrees).max_by_key(Vec::len), shown) {
            (Some(chain), _) => class.bases = chain.into_iter().take(1).map(|base| (base, 0)).collect(),
            (None, Some(shown)) => {
                let candidates = shown.iter().map(String::as_str).chain(machine::traceless_base(&self.code, name));
                class.bases =
                    Vec::from_iter(candidates.max_by_key(|base| self.depth(base)).map(|base| (base.to_owned(), 0)));
            }
            (None, None) => {}
        }
    }

    fn depth(&self, name: &str) -> usize {
        let base = self.definition(name).and_then(|class| class.bases.into_iter().next());
        base.map_or(0, |(base, _)| 1 + self.depth(&base))
    }

    /// Nearest first, without those that this build lacks.
    fn chain_of_bases(&self, table: &Table, name: &str) -> Vec<String> {
        let base = |name: &String| table.entry(name)?.definition.bases.first().map(|it| it.0.clone());
        let chain = std::iter::successors(Some(name.to_owned()), base).skip(1);
        chain.filter(|name| table.entry(name).is_none_or(|entry| self.exists(name, entry))).collect()
    }

    fn add_fields(&self, class: &mut ClassDefinition, name: &str, entries: &[(&Confirmer, &Entry)]) {
        let (mut fields, mut unconfirmed) = merge::fields(&Vec::from_iter(entries.iter().map(|it| it.0.fields(name))));
        for (field, outcome) in self.variants.fields(name).iter() {
            let is_taken =
                |offset: u32| fields.iter().any(|it| it.name == field.name || it.offset == u64::from(offset));
            if let Outcome::At(offset, _) = *outcome
                && !is_taken(offset)
            {
                fields.push(FieldDefinition { offset: offset.into(), ..field.clone() });
            }
        }
        // A field may move into a base between two releases, and the other table then sees a part of it.
        if entries.len() > 1 {
            let inherited = self.inherited(class);
            // A name that both tables have may well hide a base's, as a call's `_cnt` does.
            let is_in_all = |field: &FieldDefinition| {
                entries.iter().all(|(_, it)| it.definition.fields.iter().any(|it| it.name == field.name))
            };
            fields.retain(|field| {
                inherited.iter().all(|it| it.offset < field.offset && (it.name != field.name || is_in_all(field)))
            });
        }
        // The tables' types are the better ones for what the VM describes, since it knows no enums.
        let stated = std::mem::take(&mut class.fields);
        fields.retain(|field| stated.iter().all(|it| (it.name == field.name) == (it.offset == field.offset)));
        class.fields.extend(stated.into_iter().filter(|it| fields.iter().all(|field| field.name != it.name)));
        class.fields.append(&mut fields);
        class.fields.sort_by_key(|field| field.offset);
        unconfirmed.retain(|name| class.fields.iter().all(|field| field.name != *name));
        class.unconfirmed = unconfirmed;
    }

    fn inherited(&self, class: &ClassDefinition) -> Vec<FieldDefinition> {
        let base = class.bases.first().and_then(|(base, _)| self.definition(base));
        base.map_or_else(Vec::new, |base| [self.inherited(&base), base.fields].concat())
    }

    fn split_bit_fields(&self, class: &mut ClassDefinition, name: &str) {
        let bits_of = |byte: &str| self.definition(&format!("{name}::{byte}")).unwrap_or_default();
        for byte in class.unconfirmed.extract_if(.., |it| it.ends_with(BIT_FIELDS)).collect::<Vec<_>>() {
            let bits = bits_of(&byte);
            class.unconfirmed.extend(bits.constants.into_iter().map(|(name, _)| name).chain(bits.unconfirmed));
        }
        for byte in class.fields.extract_if(.., |it| it.name.ends_with(BIT_FIELDS)).collect::<Vec<_>>() {
            let bits = bits_of(&byte.name);
            let field = |(name, mask): (String, i64)| FieldDefinition {
                name,
                bits: Some((mask.trailing_zeros() as u8, 1)),
                ..byte.clone()
            };
            class.fields.extend(bits.constants.into_iter().map(field));
            class.unconfirmed.extend(bits.unconfirmed);
        }
    }

    fn add_constants(&self, class: &mut ClassDefinition, scope: &str, entries: &[(&Confirmer, &Entry)]) {
        let by_table: Vec<_> =
            entries.iter().map(|(confirmer, entry)| self.constants(scope, confirmer, entry)).collect();
        let (constants, unconfirmed) = merge::constants(&by_table);
        class.constants.extend(constants);
        class.unconfirmed.extend(unconfirmed);
        for name in entries.iter().flat_map(|(_, entry)| &entry.enums).collect::<BTreeSet<_>>() {
            let inner = self.definition(name).unwrap_or_default();
            class.constants.extend(inner.constants);
            class.unconfirmed.extend(inner.unconfirmed);
        }
    }

    /// Without those that this build is seen to lack.
    fn constants<'e>(&self, scope: &str, confirmer: &Confirmer, entry: &'e Entry) -> Vec<(&'e str, Option<i64>)> {
        if entry.definition.constants.is_empty() {
            return Vec::new();
        }
        let (values, owner) = (confirmer.values(entry), scope.rsplit_once("::").map_or(scope, |(owner, _)| owner));
        let exported = [scope, owner].map(|scope| self.description.exported.get(scope));
        let confirm = |(name, value): &'e (String, i64)| {
            let in_class = |class: &ClassDefinition| class.constants.iter().find(|it| it.0 == *name).map(|it| it.1);
            // A value that a build lacks never turns up, but a bit that it lacks may hold anything.
            let is_same = |other: &Entry| in_class(&other.definition).map_or(!entry.is_bit_set, |it| it == *value);
            let has_never_changed = self.around.iter().filter_map(|table| table.entry(scope)).all(is_same);
            let value = match exported.into_iter().flatten().find_map(in_class) {
                None if values.is_absent(*value) => return None,
                stated => stated.or_else(|| values.confirm(*value, has_never_changed)),
            };
            Some((name.as_str(), value))
        };
        entry.definition.constants.iter().filter_map(confirm).collect()
    }
}
