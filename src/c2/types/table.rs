//! Enters decoded types into the model, each once and after its parts.

use rustc_hash::FxHashMap;

use super::{Nullness, Pointee, Pointer, Shape, Ty};
use crate::model::{PointerTarget, PointerType, Text, Type, TypeId, TypeKind};

#[derive(Default)]
pub struct TypeTable {
    /// A type that was worked out here and its twin in C2's memory share one entry.
    known: FxHashMap<(TypeKind, Text), TypeId>,
}

impl TypeTable {
    /// For adding to types that have been entered already.
    pub fn of(types: &[Type]) -> Self {
        TypeTable { known: types.iter().map(|ty| (ty.kind.clone(), ty.text.clone())).zip((0..).map(TypeId)).collect() }
    }

    pub fn enter(&mut self, types: &mut Vec<Type>, ty: &Ty) -> TypeId {
        if let Some(id) = ty.id.get() {
            return id;
        }
        let kind = match &ty.shape {
            Shape::Plain(kind) => kind.clone(),
            Shape::Tuple(fields) => TypeKind::Tuple(fields.iter().map(|field| self.enter(types, field)).collect()),
            Shape::Narrow(pointer) => TypeKind::NarrowPointer(Some(self.enter(types, pointer))),
            Shape::Pointer(pointer) => TypeKind::Pointer(Some(Box::new(self.pointer(types, pointer)))),
            Shape::Array { .. } | Shape::Function { .. } => TypeKind::Other,
        };
        let id = *self.known.entry((kind, ty.text())).or_insert_with_key(|(kind, text)| {
            types.push(Type { text: text.clone(), kind: kind.clone() });
            TypeId::at(types.len() - 1)
        });
        ty.id.set(Some(id));
        id
    }

    fn pointer(&mut self, types: &mut Vec<Type>, pointer: &Pointer) -> PointerType {
        let (target, element, length) = match &pointer.pointee {
            Pointee::Anything => (PointerTarget::Anything, None, None),
            Pointee::Raw => (PointerTarget::Raw, None, None),
            Pointee::Object => (PointerTarget::Object, None, None),
            Pointee::Instance => (PointerTarget::Instance, None, None),
            Pointee::Array { contents, .. } => match &contents.shape {
                Shape::Array { element, length, .. } => (PointerTarget::Array, Some(element), Some(length)),
                _ => (PointerTarget::Array, None, None),
            },
            Pointee::Metadata => (PointerTarget::Metadata, None, None),
            Pointee::Klass => (PointerTarget::Klass, None, None),
            Pointee::ArrayKlass { element } => (PointerTarget::Klass, Some(element), None),
        };
        let mut enter = |part: Option<&Ty>| part.map(|part| self.enter(types, part));
        PointerType {
            target,
            nullness: pointer.nullness,
            offset: Some(pointer.offset),
            // C2 fills in an array's class only when it first needs it, so its element stands for it.
            class: pointer.class.as_ref().filter(|_| element.is_none()).map(|class| class.name.clone()),
            interfaces: pointer.interfaces.iter().map(|interface| interface.name.clone()).collect(),
            is_exact: pointer.is_exact,
            constant: Some(pointer.constant).filter(|&address| address != 0 && pointer.nullness == Nullness::Constant),
            instance_id: pointer.instance,
            speculative: enter(pointer.speculative.as_ref()),
            element: enter(element),
            length: enter(length),
        }
    }
}
