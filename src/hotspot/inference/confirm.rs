//! One table's classes as this JVM has them: with the fields and values that its own code confirms.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Description;
use super::code::Code;
use super::offsets::{Comparison, Offsets, Slot};
use super::table::{Accessor, Entry, Table};
use super::trace::Access;
use super::values::{Values, uses_of};
use crate::debuginfo::{ClassDefinition, FieldDefinition, FieldType, Scalar};

/// For a field that its neighbours have placed: less than any that its own uses single out.
const BY_NEIGHBOURS: f32 = 0.0;
/// A whole object that just fills the space between them is more certain.
const OBJECT_BY_NEIGHBOURS: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The offset, and how well the field's uses agree with the table, from 0 to 1.
    At(u32, f32),
    /// As a far table has it, where only a few stores show it. A second table must agree.
    Likely(u32),
    Absent,
    Unconfirmed,
}

/// A class's own fields as the table has them, each with what became of it.
pub type Fields = Arc<[(FieldDefinition, Outcome)]>;

/// Which accessors count. Those that go through a field need that field first, which the direct ones give.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Accessors {
    Direct,
    All,
}

pub struct Confirmer {
    code: Arc<Code>,
    pub table: Arc<Table>,
    description: Arc<Description>,
    /// Whether the table is of another release, or of another kind of build.
    is_far: bool,
    known: Mutex<FxHashMap<(String, Accessors), Fields>>,
}

/// `None` unless it is a scalar.
pub fn slot_of(field: &FieldDefinition) -> Option<Slot> {
    Some((field.offset as u32, Scalar::of_type(&field.ty)?.size() as u8))
}

impl Confirmer {
    pub fn new(code: Arc<Code>, table: Arc<Table>, description: Arc<Description>, is_far: bool) -> Self {
        Confirmer { code, table, description, is_far, known: Mutex::default() }
    }

    pub fn fields(&self, class: &str) -> Fields {
        self.fields_by(class, Accessors::All)
    }

    fn fields_by(&self, class: &str, accessors: Accessors) -> Fields {
        let key = (class.to_owned(), accessors);
        if let Some(known) = self.known.lock().get(&key) {
            return known.clone();
        }
        let fields =
            self.table.entry(class).map_or_else(Fields::default, |entry| self.confirm(class, entry, accessors));
        self.known.lock().insert(key, fields.clone());
        fields
    }

    fn find(&self, class: &str, field: &str, accessors: Accessors) -> Option<(FieldDefinition, u32)> {
        match self.fields_by(class, accessors).iter().find(|(each, _)| each.name == field)? {
            (definition, Outcome::At(offset, _)) => Some((definition.clone(), *offset)),
            _ => None,
        }
    }

    /// `None` if a field on the way to the object is not known.
    fn accesses(&self, Accessor { function, pointer, .. }: &Accessor) -> Option<Vec<Access>> {
        let path = pointer.fields.iter().map(|(class, field)| Some(self.find(class, field, Accessors::Direct)?.1));
        Some(self.code.accesses(function, &pointer.start, &path.collect::<Option<Vec<u32>>>()?))
    }

    fn confirm(&self, class: &str, entry: &Entry, accessors: Accessors) -> Fields {
        let is_direct = |accessor: &Accessor| accessor.pointer.fields.is_empty();
        let comparisons = entry.accessors.iter().filter(|it| accessors == Accessors::All || is_direct(it));
        let comparisons = comparisons.filter_map(|accessor| {
            let actual: Vec<Access> = self.accesses(accessor)?.into_iter().filter(|access| access.is_plain()).collect();
            (!actual.is_empty()).then_some(Comparison { reference: &accessor.accesses, actual })
        });
        let fields = &entry.definition.fields;
        if fields.is_empty() {
            return Fields::default();
        }
        let exported = self.description.exported.get(class).map_or(&[][..], |class| &class.fields);
        let exported = |field: &FieldDefinition| exported.iter().find(|it| it.name == field.name);
        let stated: Vec<_> = fields.iter().filter_map(|it| Some([slot_of(it)?, slot_of(exported(it)?)?])).collect();
        let inherited: Vec<_> =
            entry.definition.bases.iter().flat_map(|(base, _)| self.scalars(base, accessors)).collect();
        let offsets =
            Offsets::new(comparisons.collect(), fields.iter().filter_map(slot_of).collect(), &inherited, &stated);
        let confirm = |field: &FieldDefinition| {
            let mut field = field.clone();
            if let Some(stated) = exported(&field) {
                match (slot_of(&field), slot_of(stated)) {
                    (Some((_, size)), Some((_, its_size))) if size != its_size => field.ty = stated.ty.clone(),
                    (None, Some(_)) => field.ty = stated.ty.clone(),
                    // An object in one release may be a pointer to it in another.
                    (Some(_), None) if matches!(field.ty, FieldType::Pointer(_)) => return (field, Outcome::Absent),
                    _ => {}
                }
                return (field, Outcome::At(stated.offset as u32, 1.0));
            }
            let outcome = match (slot_of(&field), &mut field.ty) {
                // A wrapper is its one field.
                (Some((offset, size)), _) if entry.is_only_held || entry.definition.size == Some(size.into()) => {
                    Outcome::At(offset, BY_NEIGHBOURS)
                }
                (Some(slot), ty) => match self.scalar(&offsets, slot) {
                    Outcome::Unconfirmed => self.resized_or_absent(&offsets, class, slot, ty),
                    outcome => outcome,
                },
                (_, FieldType::Class(inner)) => self.embedded(&offsets, field.offset as u32, inner, accessors),
                _ => Outcome::Unconfirmed,
            };
            (field, outcome)
        };
        fields.iter().map(confirm).collect()
    }

    fn resized_or_absent(&self, offsets: &Offsets, class: &str, slot: Slot, ty: &mut FieldType) -> Outcome {
        if let FieldType::Integer { size, .. } = ty
            && let Some(resized) = offsets.resized(slot)
        {
            *size = resized.1;
            return Outcome::At(resized.0, BY_NEIGHBOURS);
        }
        if self.is_absent(offsets, class, slot) { Outcome::Absent } else { Outcome::Unconfirmed }
    }

    fn is_absent(&self, offsets: &Offsets, class: &str, slot: Slot) -> bool {
        let own_size = self.code.size_of(class);
        // A class of node that adds no field inherits its `size_of`.
        let mut bases =
            std::iter::successors(Some(class), |it| Some(&self.table.entry(it)?.definition.bases.first()?.0));
        let size = bases.find_map(|class| self.code.size_of(class));
        offsets.is_absent(slot, size) || (own_size.is_none() && size.is_some_and(|size| u64::from(slot.0) >= size))
    }

    fn scalar(&self, offsets: &Offsets, (offset, size): Slot) -> Outcome {
        let range = offset..offset + u32::from(size);
        match offsets.paired(offset).or_else(|| Some((offsets.between_neighbours(range.clone())?, BY_NEIGHBOURS))) {
            Some((at, _)) if self.is_far && !offsets.is_well_attested(range, at) => Outcome::Likely(at),
            Some((at, similarity)) => Outcome::At(at, similarity),
            None => Outcome::Unconfirmed,
        }
    }

    /// An object inside another lies where its own confirmed fields are used.
    fn embedded(&self, offsets: &Offsets, offset: u32, class: &str, accessors: Accessors) -> Outcome {
        let Some(entry) = self.table.entry(class) else { return Outcome::Unconfirmed };
        let start_by = |&[(inner, size), (actual, _)]: &[Slot; 2]| match self.scalar(offsets, (offset + inner, size)) {
            // Its neighbours can't place a field that has moved inside its own object.
            Outcome::At(outer, similarity) if similarity > BY_NEIGHBOURS || inner == actual => {
                Some((outer.checked_sub(actual)?, similarity))
            }
            _ => None,
        };
        let scalars = self.scalars(class, accessors);
        let mut starts: Vec<(u32, f32)> = scalars.iter().filter_map(start_by).collect();
        if entry.is_only_held && starts.len() < scalars.len() {
            return Outcome::Unconfirmed;
        }
        // What their own uses single out counts for more than what their neighbours place.
        if !entry.is_only_held && starts.iter().any(|&(_, similarity)| similarity > BY_NEIGHBOURS) {
            starts.retain(|&(_, similarity)| similarity > BY_NEIGHBOURS);
        }
        let range = offset..offset + entry.definition.size.unwrap_or(0) as u32;
        match (starts.first(), offsets.between_neighbours(range.clone())) {
            (Some(&(start, similarity)), whole) if starts.iter().all(|other| other.0 == start) => {
                Outcome::At(start, if whole == Some(start) { similarity.max(OBJECT_BY_NEIGHBOURS) } else { similarity })
            }
            (None, Some(start)) => {
                let is_certain = !self.is_far || offsets.is_well_attested(range, start);
                if is_certain { Outcome::At(start, OBJECT_BY_NEIGHBOURS) } else { Outcome::Likely(start) }
            }
            _ => Outcome::Unconfirmed,
        }
    }

    /// All confirmed scalars in an object of the class: their slots in the table, and here.
    fn scalars(&self, class: &str, accessors: Accessors) -> Vec<[Slot; 2]> {
        let Some(ClassDefinition { bases, fields, .. }) = self.table.entry(class).map(|it| &it.definition) else {
            return Vec::new();
        };
        let mut scalars: Vec<[Slot; 2]> = bases.iter().flat_map(|(base, _)| self.scalars(base, accessors)).collect();
        for (original, (field, outcome)) in fields.iter().zip(self.fields_by(class, accessors).iter()) {
            let Outcome::At(actual, _) = *outcome else { continue };
            if let FieldType::Class(inner) = &field.ty {
                let moved =
                    |[ours, theirs]: [Slot; 2]| [(field.offset as u32 + ours.0, ours.1), (actual + theirs.0, theirs.1)];
                scalars.extend(self.scalars(inner, accessors).into_iter().map(moved));
            }
            scalars.extend(slot_of(original).zip(slot_of(field)).map(|(ours, (_, size))| [ours, (actual, size)]));
        }
        scalars
    }

    /// Known if the table's last field is the last here too: it is confirmed, and no function reaches further.
    pub fn size(&self, class: &str) -> Option<u64> {
        let (entry, fields) = (self.table.entry(class)?, self.fields(class));
        let (last, Outcome::At(offset, _)) = fields.last()? else { return None };
        let size = entry.definition.size?;
        let alignment = 1 << size.trailing_zeros().min(3);
        let moved = (size + u64::from(*offset)).checked_sub(last.offset).filter(|moved| moved % alignment == 0)?;
        let fits = |accesses: &[Access], size| accesses.iter().all(|access| u64::from(access.end()) <= size);
        let mut accessors = entry.accessors.iter().filter(|accessor| fits(&accessor.accesses, size));
        accessors.all(|accessor| self.accesses(accessor).is_none_or(|actual| fits(&actual, moved))).then_some(moved)
    }

    /// For an enum, how this JVM numbers its values.
    pub fn values(&self, entry: &Entry) -> Values {
        let holder = entry.holder.as_ref().and_then(|(class, field)| self.find(class, field, Accessors::All));
        let slot = holder.and_then(|(field, offset)| Some((offset, self.size_of(&field)?)));
        let compare = |accessor: &Accessor| {
            let actual = uses_of(&self.accesses(accessor)?, slot?, entry.is_bit_set);
            (!actual.is_empty()).then(|| [accessor.accesses.clone(), actual])
        };
        Values::new(&entry.accessors.iter().filter_map(compare).collect::<Vec<_>>(), entry.is_bit_set)
    }

    /// Of a scalar, or of a wrapper around one.
    fn size_of(&self, field: &FieldDefinition) -> Option<u8> {
        match &field.ty {
            FieldType::Class(wrapper) => self.table.entry(wrapper)?.definition.size?.try_into().ok(),
            _ => slot_of(field).map(|(_, size)| size),
        }
    }
}
