//! Where a Java object's header ends, which depends on the VM's flags.

use super::{Vm, feature_release};
use crate::model::Fact;

const WORD: i64 = 8;
const INT: i64 = 4;

#[derive(Clone, Copy)]
pub struct HeapLayout {
    /// The offset by which C2 refers to an object's class.
    pub klass: i64,
    /// Of an object's first field, and of an array's length.
    pub first_field: i64,
    pub reference_size: i64,
    /// Since JDK 23 small elements follow an array's length without padding.
    packs_elements: bool,
}

impl HeapLayout {
    pub fn read(vm: &Vm) -> Fact<Self> {
        let pointer_size = |flag| vm.global(flag).map(|compressed| if compressed == 0 { WORD } else { INT });
        let (klass, first_field) = match vm.global("UseCompactObjectHeaders") {
            Ok(1) => (vm.constant("markWord", "klass_offset_in_bytes")?, WORD),
            Err(why) if why.is_damage() => return Err(why),
            // From JDK 27 on they always are compressed.
            _ if feature_release(vm) >= 27 => (WORD, WORD + INT),
            _ => (WORD, WORD + pointer_size("UseCompressedClassPointers")?),
        };
        let packs_elements = feature_release(vm) >= 23;
        Ok(HeapLayout { klass, first_field, reference_size: pointer_size("UseCompressedOops")?, packs_elements })
    }

    /// The offset of the class, if it is compressed.
    pub fn narrow_klass(self) -> Option<i64> {
        (self.first_field - self.klass == INT).then_some(self.klass)
    }

    pub fn first_element(self, element_size: i64) -> i64 {
        let alignment = if self.packs_elements { element_size.max(INT) } else { WORD };
        (self.first_field + INT + alignment - 1) / alignment * alignment
    }
}
