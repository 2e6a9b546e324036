//! A C++ object in the target, read field by field through its layout.

use super::Vm;
use crate::debuginfo::{Field, FieldType, Layout};
use crate::model::{Absence, Fact};

const MAX_STRING: usize = 4096;
const MAX_ELEMENTS: u64 = 16 << 20;

#[derive(Clone, Copy)]
pub struct Object<'v> {
    pub vm: &'v Vm<'v>,
    pub layout: &'static Layout,
    pub address: u64,
}

/// An object without its `Vm`, which can't pass from one thread to another.
#[derive(Clone, Copy)]
pub struct Handle {
    layout: &'static Layout,
    address: u64,
}

impl Handle {
    pub fn in_vm<'v>(self, vm: &'v Vm) -> Object<'v> {
        Object { vm, layout: self.layout, address: self.address }
    }
}

impl<'v> Object<'v> {
    pub fn handle(self) -> Handle {
        Handle { layout: self.layout, address: self.address }
    }

    /// Whether its class is `class` or derives from it.
    pub fn is(self, class: &str) -> bool {
        self.layout.is(class)
    }

    /// Also true of a field that can't be found without DWARF, so that it doesn't pass for one that the build lacks.
    pub fn has(self, field: &str) -> bool {
        self.layout.may_have(field)
    }

    /// The first of `names` that this build has, for a field that JDKs name differently.
    pub fn either(self, names: &[&'static str]) -> &'static str {
        let first = |test: &dyn Fn(&str) -> bool| names.iter().copied().find(|name| test(name));
        first(&|name| self.layout.field(name).is_some()).or_else(|| first(&|name| self.has(name))).unwrap_or(names[0])
    }

    /// The same object as another class, unchecked.
    pub fn cast(self, class: &str) -> Fact<Object<'v>> {
        self.vm.object(class, self.address)
    }

    /// Another object of the C++ array that begins with this one.
    pub fn element(self, position: u64) -> Fact<Object<'v>> {
        Ok(Object { address: self.address.wrapping_add(self.layout.known_size()?.wrapping_mul(position)), ..self })
    }

    /// The same object as the class that its vtable names, which must derive from the declared one.
    pub fn real(self) -> Fact<Object<'v>> {
        match self.vm.polymorphic(self.address)? {
            real if real.is(&self.layout.name) => Ok(real),
            other => Err(Absence::invalid(format!(
                "{:#x} is a {}, not a {}",
                self.address, other.layout.name, self.layout.name
            ))),
        }
    }

    pub fn field(self, name: &'static str) -> Fact<&'static Field> {
        self.layout.field(name).ok_or_else(|| self.layout.absence(name))
    }

    pub fn address_of(self, name: &'static str) -> Fact<u64> {
        Ok(self.address.wrapping_add(self.field(name)?.definition.offset))
    }

    /// An integer, enum, Boolean or pointer field, with its sign if it has one.
    pub fn int(self, name: &'static str) -> Fact<i64> {
        self.scalar(self.field(name)?)
    }

    #[inline]
    pub fn scalar(self, field: &Field) -> Fact<i64> {
        let scalar = field.scalar.ok_or_else(|| Absence::not_in_build(format!("scalar {}", field.definition.name)))?;
        self.vm.scalar(scalar, self.address.wrapping_add(field.definition.offset))
    }

    /// An unsigned or pointer field.
    pub fn uint(self, name: &'static str) -> Fact<u64> {
        Ok(self.int(name)? as u64)
    }

    pub fn flag(self, name: &'static str) -> Fact<bool> {
        Ok(self.int(name)? != 0)
    }

    pub fn float(self, name: &'static str) -> Fact<f64> {
        let bits = self.uint(name)?;
        Ok(match self.field(name)?.definition.ty {
            FieldType::Float { size: 4 } => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        })
    }

    /// The name of an enum field's value: `Reason_predicate`.
    pub fn enum_name(self, name: &'static str) -> Fact<&'static str> {
        let value = self.int(name)?;
        let values = self.class_of(name)?;
        values.constant_name(value).ok_or_else(|| match values.unconfirmed.first() {
            Some(unconfirmed) => values.absence(unconfirmed),
            None => Absence::invalid(format!("{name} holds the unknown value {value}")),
        })
    }

    /// A `const char*` field.
    pub fn string(self, name: &'static str) -> Fact<Option<String>> {
        match self.uint(name)? {
            0 => Ok(None),
            address => self.vm.memory.string(address, MAX_STRING).map(Some),
        }
    }

    fn class_of(self, name: &'static str) -> Fact<&'static Layout> {
        let class = self.vm.build.layouts.class_of(self.field(name)?);
        class.ok_or_else(|| Absence::not_in_build(format!("layout of {}::{name}", self.layout.name)))
    }

    /// The object that a field holds or points to, as its declared class; `None` for a null pointer.
    pub fn optional(self, name: &'static str) -> Fact<Option<Object<'v>>> {
        let address = match self.field(name)?.definition.ty {
            FieldType::Pointer(_) => self.uint(name)?,
            _ => self.address_of(name)?,
        };
        if address == 0 {
            return Ok(None);
        }
        Ok(Some(Object { vm: self.vm, layout: self.class_of(name)?, address }))
    }

    /// Like [`Object::optional`], for a pointer that must not be null.
    pub fn get(self, name: &'static str) -> Fact<Object<'v>> {
        self.optional(name)?.ok_or(Absence::Null(name.into()))
    }

    /// `count` pointers from the array that a field points to.
    pub fn pointers(self, name: &'static str, count: u64) -> Fact<Vec<u64>> {
        if count > MAX_ELEMENTS {
            return Err(Absence::invalid(format!("{name} claims {count} elements")));
        }
        self.vm.memory.words(self.uint(name)?, count as usize)
    }

    /// The elements of this `GrowableArray` of pointers.
    pub fn growable_pointers(self) -> Fact<Vec<u64>> {
        self.pointers("_data", self.uint("_len")?)
    }
}
