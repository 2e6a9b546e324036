//! Enters decoded types into the model, each once.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;

use super::{Shape, Ty};
use crate::model::{Text, Type, TypeId, TypeKind};

#[derive(Default)]
pub struct TypeTable {
    /// A type that was worked out here and its twin in C2's memory share one entry.
    known: FxHashMap<(Text, Discriminant<TypeKind>), TypeId>,
}

impl TypeTable {
    pub fn enter(&mut self, types: &mut Vec<Type>, ty: &Ty) -> TypeId {
        if let Some(id) = ty.id.get() {
            return id;
        }
        let kind = match &ty.shape {
            Shape::Plain(kind) => kind.clone(),
            Shape::Tuple(fields) => TypeKind::Tuple(fields.iter().map(|field| self.enter(types, field)).collect()),
            Shape::Pointer(_) => TypeKind::Pointer,
            Shape::Array { .. } | Shape::Function { .. } => TypeKind::Other,
        };
        let id = *self.known.entry((ty.text(), discriminant(&kind))).or_insert_with_key(|(text, _)| {
            types.push(Type { text: text.clone(), kind });
            TypeId::at(types.len() - 1)
        });
        ty.id.set(Some(id));
        id
    }
}
