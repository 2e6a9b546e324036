//! Classes by name, with their inherited fields. The one interface through which memory gets its meaning.

use std::sync::OnceLock;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::definition::{ClassDefinition, FieldDefinition, FieldType};
use super::scalar::Scalar;
use crate::model::{Absence, Fact};

/// Deeper inheritance than this is a cycle in damaged debug information.
const MAX_DEPTH: usize = 24;

type Source = dyn Fn(&str) -> Option<ClassDefinition> + Send + Sync;

pub struct Layouts {
    source: Box<Source>,
    known: RwLock<FxHashMap<String, Option<&'static Layout>>>,
}

#[derive(Debug)]
pub struct Layout {
    /// Qualified: `Compile::AliasType`.
    pub name: String,
    pub size: Option<u64>,
    /// The class and its bases, nearest first.
    pub base_classes: Vec<String>,
    /// Those of the bases first.
    pub fields: Vec<Field>,
    /// Its own first, then those of the bases.
    pub constants: Vec<(&'static str, i64)>,
    /// Fields and constants that it may have, but that can't be found without DWARF.
    pub unconfirmed: Vec<String>,
    field_by_name: FxHashMap<String, usize>,
    constant_by_name: FxHashMap<&'static str, i64>,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// The class that declares it.
    pub owner: String,
    /// With the offset counted from the start of the whole object.
    pub definition: FieldDefinition,
    /// `None` unless it is an integer, an enum, a Boolean, a float or a pointer.
    pub scalar: Option<Scalar>,
    class: OnceLock<Option<&'static Layout>>,
}

impl Layouts {
    pub fn new(source: impl Fn(&str) -> Option<ClassDefinition> + Send + Sync + 'static) -> Self {
        Layouts { source: Box::new(source), known: RwLock::default() }
    }

    /// A class or an enum; `""` holds the values of the enums at file scope.
    pub fn find(&self, name: &str) -> Option<&'static Layout> {
        self.find_at_depth(name, 0)
    }

    /// As its source has it: without what it inherits.
    pub fn definition(&self, name: &str) -> Option<ClassDefinition> {
        (self.source)(name)
    }

    fn find_at_depth(&self, name: &str, depth: usize) -> Option<&'static Layout> {
        if let Some(&layout) = self.known.read().get(name) {
            return layout;
        }
        let definition = (self.source)(name).filter(|_| depth < MAX_DEPTH);
        let layout = definition.map(|definition| &*Box::leak(Box::new(self.flatten(name, definition, depth))));
        self.known.write().insert(name.to_owned(), layout);
        layout
    }

    fn flatten(&self, name: &str, definition: ClassDefinition, depth: usize) -> Layout {
        let (mut base_classes, mut fields) = (vec![name.to_owned()], Vec::new());
        // A layout is never freed, and each class of node inherits some hundred names.
        let mut constants: Vec<_> =
            definition.constants.into_iter().map(|(name, value)| (&*name.leak(), value)).collect();
        let mut unconfirmed = definition.unconfirmed;
        for (base_name, base_offset) in definition.bases {
            let Some(base) = self.find_at_depth(&base_name, depth + 1) else {
                base_classes.push(base_name);
                continue;
            };
            base_classes.extend_from_slice(&base.base_classes);
            constants.extend_from_slice(&base.constants);
            unconfirmed.extend_from_slice(&base.unconfirmed);
            fields.extend(base.fields.iter().cloned().map(|mut field| {
                field.definition.offset = field.definition.offset.wrapping_add(base_offset);
                field
            }));
        }
        // A source may list indirect bases too.
        let all = base_classes.clone();
        let mut position = 0..;
        base_classes.retain(|class| position.next().is_some_and(|at| !all[at + 1..].contains(class)));
        let own = |definition| Field {
            owner: name.to_owned(),
            scalar: Scalar::of(&definition),
            definition,
            class: OnceLock::new(),
        };
        fields.extend(definition.fields.into_iter().map(own));
        // In both tables the derived class's name hides the base's.
        let is_hidden = |field: &Field| unconfirmed.contains(&field.definition.name) && field.owner != name;
        let visible = fields.iter().enumerate().filter(|(_, field)| !is_hidden(field));
        let field_by_name = visible.map(|(at, field)| (field.definition.name.clone(), at)).collect();
        let constant_by_name = constants.iter().rev().copied().collect();
        Layout {
            name: name.to_owned(),
            size: definition.size,
            base_classes,
            fields,
            constants,
            unconfirmed,
            field_by_name,
            constant_by_name,
        }
    }

    /// The class that a field holds, points to, or is an array of; for an enum field, the enum.
    pub fn class_of(&self, field: &Field) -> Option<&'static Layout> {
        *field.class.get_or_init(|| {
            let mut ty = &field.definition.ty;
            loop {
                match ty {
                    FieldType::Pointer(inner) | FieldType::Array { element: inner, .. } => ty = inner,
                    FieldType::Class(name) | FieldType::Enum { name, .. } => return self.find(name),
                    _ => return None,
                }
            }
        })
    }
}

impl Layout {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.field_by_name.get(name).map(|&position| &self.fields[position])
    }

    /// Whether it has the field or constant, or may have it for all that can be told without DWARF.
    pub fn may_have(&self, name: &str) -> bool {
        self.field_by_name.contains_key(name) || self.constant_by_name.contains_key(name) || self.is_unconfirmed(name)
    }

    fn is_unconfirmed(&self, name: &str) -> bool {
        self.unconfirmed.iter().any(|each| each == name)
    }

    /// Why it has no field or constant of this name.
    #[cold]
    pub fn absence(&self, name: &'static str) -> Absence {
        match self.is_unconfirmed(name) {
            true => Absence::NeedsDwarf(format!("{}::{name}", self.name).into()),
            false => Absence::not_in_build(name),
        }
    }

    pub fn known_size(&self) -> Fact<u64> {
        self.size.ok_or_else(|| match self.unconfirmed.is_empty() {
            true => Absence::not_in_build(format!("size of {}", self.name)),
            false => Absence::NeedsDwarf(format!("the size of {}", self.name).into()),
        })
    }

    pub fn is(&self, class: &str) -> bool {
        self.base_classes.iter().any(|name| name == class)
    }

    pub fn constant(&self, name: &'static str) -> Fact<i64> {
        self.constant_by_name.get(name).copied().ok_or_else(|| self.absence(name))
    }

    /// The first name of an enum's value.
    pub fn constant_name(&self, value: i64) -> Option<&str> {
        self.constants.iter().find(|(_, each)| *each == value).map(|&(name, _)| name)
    }
}
