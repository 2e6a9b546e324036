//! Compares the facts of two graphs' types and nodes, apart from what differs although nothing has changed.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::model::{Attributes, Bounded, CompilationRef, Graph, Loop, NodeRef, PointerTarget, Type, TypeId, TypeKind};

/// Whether two things are printed differently. That also shows changes of what the model has no fact for.
pub trait Printed {
    fn nodes_differ(&self, before: NodeRef, after: NodeRef) -> bool;
    fn types_differ(&self, before: &Type, after: &Type) -> bool;
    fn loops_differ(&self, before: &Loop, after: &Loop) -> bool;
}

/// What one side or the other doesn't hold.
#[derive(Clone, Copy)]
pub struct Ignored {
    /// Each anonymised snapshot has aliases of its own.
    pub names: bool,
    pub constants: bool,
}

impl Ignored {
    pub fn between(before: CompilationRef, after: CompilationRef) -> Self {
        let sides = [before.evidence, after.evidence];
        Ignored {
            names: sides.iter().any(|side| side.is_anonymized()),
            constants: sides.iter().any(|side| side.withholds_constants()),
        }
    }
}

pub struct Facts<'p> {
    pub printed: &'p dyn Printed,
    ignored: Ignored,
    /// For each side, a hash of each type's facts; `None` where some are not known.
    hashes: [Vec<Option<u64>>; 2],
    /// A text, for one, knows the types of its int and long constants only.
    are_all_known: bool,
}

impl<'p> Facts<'p> {
    pub fn new(before: CompilationRef, after: CompilationRef, printed: &'p dyn Printed) -> Self {
        let ignored = Ignored::between(before, after);
        let hashes = [before, after].map(|side| type_hashes(side.graph(), ignored));
        let are_all_known = hashes.iter().all(|side| !side.is_empty() && !side.contains(&None));
        Facts { printed, ignored, hashes, are_all_known }
    }

    pub fn types_differ(&self, (old, was): (&Graph, TypeId), (new, is): (&Graph, TypeId)) -> bool {
        if let Some((was, is)) = self.hashes[0][was.position()].zip(self.hashes[1][is.position()]) {
            return was != is;
        }
        let (was, is) = (old.ty(was), new.ty(is));
        was.kind.range().zip(is.kind.range()).is_some_and(|(was, is)| was != is) || self.printed.types_differ(was, is)
    }

    pub fn attributes_differ(&self, before: &Attributes, after: &Attributes) -> bool {
        fn differ<T: PartialEq>(before: &Option<T>, after: &Option<T>) -> bool {
            before.as_ref().zip(after.as_ref()).is_some_and(|(before, after)| before != after)
        }
        differ(&before.role, &after.role)
            || differ(&before.strip_mined, &after.strip_mined)
            || differ(&before.test, &after.test)
            || differ(&before.dependency, &after.dependency)
            || differ(&before.trap_reason, &after.trap_reason)
    }

    /// What tells a constant of this side from the others, and is the same for it on the other side.
    pub fn constant(&self, side: usize, node: NodeRef) -> Option<u64> {
        let id = node.ty.as_ref().ok().filter(|_| node.is("Con") && !self.ignored.constants)?;
        let value = node.graph.ty(*id).kind.constant().map(|value| value as u64);

        value.or(self.hashes[side][id.position()].filter(|_| self.are_all_known))
    }
}

fn type_hashes(graph: &Graph, ignored: Ignored) -> Vec<Option<u64>> {
    let mut hashes: Vec<Option<u64>> = Vec::with_capacity(graph.types.len());
    for ty in &graph.types {
        let mut kind = ty.kind.clone();
        let parts = kind.parts_mut().into_iter().map(|id| hashes[std::mem::replace(id, TypeId(0)).position()]);
        let parts: Option<Vec<u64>> = parts.collect();
        hashes.push(parts.zip(comparable(kind, ignored)).map(|facts| FxBuildHasher.hash_one(facts)));
    }
    hashes
}

/// Without addresses and indices. `None` if its facts are not all known.
fn comparable(mut kind: TypeKind, ignored: Ignored) -> Option<TypeKind> {
    match &mut kind {
        TypeKind::Int(integer) | TypeKind::Long(integer) => {
            let integer = integer.as_mut().filter(|integer| integer.widen.is_some())?;
            // They follow from a constant's value, and a withholding snapshot drops them.
            integer.unsigned = integer.unsigned.filter(|_| integer.lo != integer.hi && !ignored.constants);
        }
        TypeKind::HalfFloat(None) | TypeKind::Float(None) | TypeKind::Double(None) => return None,
        TypeKind::NarrowPointer(None) | TypeKind::Vector(None) | TypeKind::Other => return None,
        TypeKind::Pointer(pointer) => {
            let pointer = pointer.as_mut().filter(|pointer| pointer.offset.is_some())?;
            pointer.constant = pointer.constant.filter(|_| pointer.target == PointerTarget::Raw && !ignored.constants);
            pointer.instance_id = pointer.instance_id.map(|_| Bounded::Top);
            if ignored.names {
                (pointer.class, pointer.interfaces) = (None, Vec::new());
            }
        }
        _ => {}
    }
    Some(kind)
}
