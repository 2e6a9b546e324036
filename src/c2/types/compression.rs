//! Whether a pointer leads to a compressed field.
//!
//! A stored type says so itself. For a type that is worked out here, such as an `AddP`'s, the answer would need the
//! Java class's fields, but C2 has made a type for the same place, and keeps it in its dictionary.

use rustc_hash::FxHashMap;

use super::{Offset, Pointer, TypeReader};
use crate::c2::dict::dict_entries;
use crate::hotspot::{HeapLayout, Object};
use crate::model::Fact;

/// The class or element type, the constant for a static field, and the offset.
type Place = (u64, u64, Offset);

#[derive(Default)]
pub struct CompressedPlaces(FxHashMap<Place, &'static str>);

pub fn stored_compression(ty: Object) -> Fact<&'static str> {
    Ok(match ty.has("_is_ptr_to_narrowoop") {
        true if ty.flag("_is_ptr_to_narrowoop")? => " [narrow]",
        true if leads_to_narrow_klass(ty)? => " [narrowklass]",
        _ => "",
    })
}

/// Only a constructor uses C2's own flag for this, so without DWARF its place may be unknown.
fn leads_to_narrow_klass(ty: Object) -> Fact<bool> {
    const CLASS_OFFSETS: [i64; 2] = [4, 8];
    let offset = ty.int("_offset")?;
    Ok(CLASS_OFFSETS.contains(&offset) && HeapLayout::read(ty.vm)?.narrow_klass() == Some(offset))
}

impl CompressedPlaces {
    pub fn read(types: &TypeReader, compile: Object) -> Fact<Self> {
        let mut places = FxHashMap::default();
        for (address, _) in dict_entries(compile.get("_type_dict")?)? {
            let is_inside_object = |ty: Object| ty.has("_is_ptr_to_narrowoop") && ty.int("_offset") != Ok(0);
            if compile.vm.polymorphic(address).is_ok_and(is_inside_object)
                && let Ok(ty) = types.at(address)
                && let Some(place) = ty.pointer().and_then(place)
            {
                let known = places.entry(place).or_insert(ty.compression);
                if *known != ty.compression {
                    *known = "";
                }
            }
        }
        Ok(CompressedPlaces(places))
    }

    pub fn compression(&self, pointer: &Pointer) -> &'static str {
        place(pointer).and_then(|place| self.0.get(&place)).copied().unwrap_or("")
    }
}

fn place(pointer: &Pointer) -> Option<Place> {
    if let Some((_, element)) = pointer.element() {
        return Some((element, 0, pointer.offset));
    }
    let class = pointer.class.as_ref().filter(|_| pointer.is_object())?;
    Some((class.address, if class.is_mirror() { pointer.constant } else { 0 }, pointer.offset))
}
