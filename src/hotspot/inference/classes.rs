//! Puts each class together: from what the VM says of itself, and from the tables as far as its code confirms them.

use std::sync::Arc;

use super::Description;
use super::code::Code;
use super::confirm::{Confirmer, Outcome};
use super::table::{BIT_FIELDS, Entry, Table, VARIANTS};
use super::vm_structs::parse_type;
use crate::debuginfo::{Build, ClassDefinition, FieldDefinition, FieldType};
use crate::target::Arch;

/// The VM describes one instance of the template, and its base. All have that layout.
const GROWABLE_ARRAY: [&str; 3] = ["GenericGrowableArray", "GrowableArrayBase", "GrowableArray<int>"];
/// The VM lists its values among the constants of the class around it.
const DEOPT_REASON: &str = "Deoptimization::DeoptReason";

/// An operand with one of these methods holds a constant.
const CONSTANT_GETTERS: [&str; 3] = ["constant", "constantL", "constantD"];

pub struct InferredClasses {
    code: Arc<Code>,
    description: Arc<Description>,
    /// The table of this release, or else those of the releases before and after it.
    nearest: Vec<Confirmer>,
    variants: Confirmer,
    /// The nearest tables, and one more on each side. A constant that none of them changes is taken to hold.
    around: Vec<Arc<Table>>,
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
        let all: Vec<Arc<Table>> = tables.iter().map(|(_, text)| Arc::new(Table::new(text))).collect();
        let before = tables.iter().rposition(|(release, _)| *release <= description.release);
        let after =
            tables.iter().position(|(release, _)| *release >= description.release).filter(|&it| Some(it) != before);
        let nearest = before
            .into_iter()
            .chain(after)
            .map(|at| Confirmer::new(code.clone(), all[at].clone(), tables[at].0 != description.release))
            .collect();
        let (first, last) = (before.or(after).unwrap_or(0), after.or(before).unwrap_or(0));
        let around = all.iter().take(last + 2).skip(first.saturating_sub(1)).cloned().collect();
        let variants = Confirmer::new(code.clone(), Arc::new(Table::new(VARIANTS)), true);
        InferredClasses { code, description, nearest, variants, around }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.nearest.iter().flat_map(|confirmer| confirmer.table.names())
    }

    fn exists(&self, name: &str, entry: &Entry) -> bool {
        !entry.has_symbols || self.code.build.symbols.has_class(name)
    }

    pub fn definition(&self, name: &str) -> Option<ClassDefinition> {
        let entries = self.nearest.iter().filter_map(|confirmer| Some((confirmer, confirmer.table.entry(name)?)));
        let mut entries: Vec<(&Confirmer, Entry)> = entries.filter(|(_, entry)| self.exists(name, entry)).collect();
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
        self.add_variants(&mut class, name);
        self.split_bit_fields(&mut class, name);
        // The operands of another processor.
        if entries.is_empty()
            && name.ends_with("Oper")
            && CONSTANT_GETTERS.iter().any(|it| !self.code.overloads(&format!("{name}::{it}")).is_empty())
        {
            class.unconfirmed.push("_c0".to_owned());
        }
        for (confirmer, entry) in &entries {
            self.add_constants(&mut class, name, confirmer, entry);
            for name in &entry.enums {
                let inner = self.definition(name).unwrap_or_default();
                class.constants.extend(inner.constants);
                class.unconfirmed.extend(inner.unconfirmed);
            }
        }
        class.size = class.size.or_else(|| self.size(name, &entries));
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
    fn set_bases(&self, class: &mut ClassDefinition, name: &str, entries: &[(&Confirmer, Entry)]) {
        let shown = self.description.base_classes.get(name);
        let agrees = |chain: &Vec<String>| shown.into_iter().flatten().all(|base| chain.contains(base));
        let chains = entries.iter().map(|(confirmer, _)| self.chain_of_bases(&confirmer.table, name));
        match (chains.filter(agrees).max_by_key(Vec::len), shown) {
            (Some(chain), _) => class.bases = chain.into_iter().take(1).map(|base| (base, 0)).collect(),
            (None, Some(shown)) => class.bases = shown.iter().map(|base| (base.clone(), 0)).collect(),
            (None, None) => {}
        }
    }

    /// Nearest first, without those that this build lacks.
    fn chain_of_bases(&self, table: &Table, name: &str) -> Vec<String> {
        let base = |name: &String| table.entry(name)?.definition.bases.into_iter().next().map(|it| it.0);
        let chain = std::iter::successors(Some(name.to_owned()), base).skip(1);
        chain.filter(|name| table.entry(name).is_none_or(|entry| self.exists(name, &entry))).collect()
    }

    fn add_fields(&self, class: &mut ClassDefinition, name: &str, entries: &[(&Confirmer, Entry)]) {
        let by_table: Vec<_> = entries.iter().map(|(confirmer, _)| confirmer.fields(name)).collect();
        let all = || by_table.iter().flat_map(|fields| fields.iter());
        let exported = class.fields.len();
        for (field, outcome) in all() {
            if let Some(known) = class.fields.iter_mut().find(|known| known.name == field.name) {
                // The VM's tables have no enums, and name classes as the source does.
                match (&known.ty, &field.ty) {
                    (FieldType::Integer { size, .. }, FieldType::Enum { size: its_size, .. }) if size != its_size => {}
                    (FieldType::Integer { .. }, FieldType::Enum { .. })
                    | (FieldType::Class(_) | FieldType::Opaque, FieldType::Class(_) | FieldType::Enum { .. }) => {
                        known.ty = field.ty.clone();
                    }
                    _ => {}
                }
                continue;
            }
            let outcomes = || all().filter(|(other, _)| other.name == field.name).map(|&(_, outcome)| outcome);
            // Two tables may see two different fields in one place.
            let is_contradicted = |offset: u32, similarity: f32| {
                let is_better = |(other, outcome): &(FieldDefinition, Outcome)| match *outcome {
                    Outcome::At(at, _) if other.name == field.name => at != offset,
                    Outcome::At(at, theirs) => at == offset && theirs > similarity,
                    _ => false,
                };
                all().any(is_better) || class.fields[..exported].iter().any(|other| other.offset == u64::from(offset))
            };
            match *outcome {
                Outcome::At(offset, similarity) if !is_contradicted(offset, similarity) => {
                    class.fields.push(FieldDefinition { offset: offset.into(), ..field.clone() });
                }
                Outcome::Likely(offset) if by_table.len() > 1 && outcomes().filter(|it| it == outcome).count() > 1 => {
                    class.fields.push(FieldDefinition { offset: offset.into(), ..field.clone() });
                }
                // A field that only one of two releases has, and that the code doesn't show, is the other's.
                _ if outcomes().filter(|&it| it != Outcome::Absent).count() == by_table.len() => {
                    class.unconfirmed.push(field.name.clone());
                }
                _ => {}
            }
        }
        class.unconfirmed.retain(|name| class.fields.iter().all(|field| field.name != *name));
        class.fields.sort_by_key(|field| field.offset);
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

    fn add_variants(&self, class: &mut ClassDefinition, name: &str) {
        for (field, outcome) in self.variants.fields(name).iter() {
            if let (Outcome::At(offset, _), true) = (*outcome, class.unconfirmed.contains(&field.name)) {
                class.unconfirmed.retain(|name| *name != field.name);
                class.fields.push(FieldDefinition { offset: offset.into(), ..field.clone() });
            }
        }
    }

    fn add_constants(&self, class: &mut ClassDefinition, scope: &str, confirmer: &Confirmer, entry: &Entry) {
        if entry.definition.constants.is_empty() {
            return;
        }
        let everywhere: Vec<Entry> = self.around.iter().filter_map(|table| table.entry(scope)).collect();
        let (values, owner) = (confirmer.values(entry), scope.rsplit_once("::").map_or(scope, |(owner, _)| owner));
        let exported = [scope, owner].map(|scope| self.description.exported.get(scope));
        for (name, value) in &entry.definition.constants {
            let in_class = |class: &ClassDefinition| class.constants.iter().find(|it| it.0 == *name).map(|it| it.1);
            let has_never_changed = everywhere.iter().filter_map(|it| in_class(&it.definition)).all(|it| it == *value);
            let stated = exported.into_iter().flatten().find_map(in_class);
            match stated.or_else(|| values.confirm(*value, has_never_changed)) {
                _ if in_class(class).is_some() => {}
                Some(value) => class.constants.push((name.clone(), value)),
                None => class.unconfirmed.push(name.clone()),
            }
        }
    }

    /// The table's, if every field lies where the table has it.
    fn size(&self, name: &str, entries: &[(&Confirmer, Entry)]) -> Option<u64> {
        let is_unchanged = |(confirmer, _): &&(&Confirmer, Entry)| {
            let stays = |(field, outcome): &(FieldDefinition, Outcome)| matches!(*outcome, Outcome::At(at, _) if field.offset == u64::from(at));
            confirmer.fields(name).iter().all(stays)
        };
        self.code.size_of(name).or_else(|| entries.iter().find(is_unchanged)?.1.definition.size)
    }
}
