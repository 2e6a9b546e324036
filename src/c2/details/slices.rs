//! Memory slices: which entry of the compilation's alias table an address belongs to.
//!
//! Many address types share a slice: all elements of all `int` arrays, or one field whatever the subclass. Here each
//! entry of the table and each address is reduced to a `Location`, and they meet where those are equal.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::c2::types::{Bounded, DecodedType, JavaClass, Nullness, Offset, Pointee, Pointer, Shape, Ty, TypeReader};
use crate::hotspot::{ACC_VOLATILE, HeapLayout, Object, Vm, read_ci_flags, read_ci_name};
use crate::model::{Absence, Fact, Text, TypeKind, escape_symbol};

const MAX_SLICES: u64 = 1 << 20;
/// Deeper inheritance is a cycle.
const MAX_SUPERCLASSES: usize = 4096;

pub struct Slice {
    /// `None` for the empty slice.
    pub address: Fact<Option<Ty>>,
    /// `, name=value, idx=5;`
    pub label: Text,
    pub is_volatile: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum Location {
    Everything,
    Raw,
    AnyObject,
    /// In an object that doesn't escape.
    Private(i64, Offset),
    Header(i64),
    ArrayLength,
    Elements(String),
    /// With the `Klass` that declares it.
    Field(u64, i64),
    /// With its class's mirror.
    Static(u64, i64),
    InKlass(i64),
    InObjectArrayKlass(String, Offset),
    Other(String),
}

pub struct Slices<'v> {
    vm: &'v Vm<'v>,
    heap: HeapLayout,
    pub table: Vec<Slice>,
    /// Without alias analysis, as in a runtime stub, all memory is one slice.
    is_undivided: bool,
    /// `None` where two entries look alike.
    by_location: FxHashMap<Location, Option<usize>>,
    /// Each entry keeps its type alive, so that the address stays its own.
    by_type: RefCell<FxHashMap<*const DecodedType, (Ty, Option<usize>)>>,
}

impl<'v> Slices<'v> {
    pub fn read(compile: Object<'v>, types: &TypeReader) -> Fact<Self> {
        let count = compile.uint("_num_alias_types")?;
        if count > MAX_SLICES {
            return Err(Absence::invalid(format!("_num_alias_types is {count}")));
        }
        let mut slices = Slices {
            vm: compile.vm,
            heap: types.heap().ok_or(Absence::not_in_build("layout of Java objects"))?,
            table: Vec::new(),
            is_undivided: !compile.flag(compile.either(&["_do_aliasing", "_AliasLevel"]))?,
            by_location: FxHashMap::default(),
            by_type: RefCell::default(),
        };
        for (index, address) in compile.pointers("_alias_types", count)?.into_iter().enumerate() {
            let slice = read_slice(compile.vm.object("Compile::AliasType", address)?, index, types)?;
            if let Ok(Some(ty)) = &slice.address {
                slices.by_type.get_mut().insert(Rc::as_ptr(ty), (ty.clone(), Some(index)));
                if let Ok(location) = slices.locate(ty) {
                    slices.by_location.entry(location).and_modify(|twin| *twin = None).or_insert(Some(index));
                }
            }
            slices.table.push(slice);
        }
        Ok(slices)
    }

    /// `None` if C2 hasn't made that slice yet.
    pub fn of(&self, address: &Ty) -> Option<&Slice> {
        self.table.get(self.index_of(address)?)
    }

    pub fn index_of(&self, address: &Ty) -> Option<usize> {
        if self.is_undivided {
            return *self.by_location.get(&Location::Everything)?;
        }
        let mut by_type = self.by_type.borrow_mut();
        by_type.entry(Rc::as_ptr(address)).or_insert_with(|| (address.clone(), self.search(address))).1
    }

    fn search(&self, address: &Ty) -> Option<usize> {
        match self.locate(address).ok()? {
            Location::Field(klass, offset) => {
                let parent =
                    |&klass: &u64| self.vm.object("Klass", klass).ok()?.uint("_super").ok().filter(|&it| it != 0);
                let mut classes = std::iter::successors(Some(klass), parent).take(MAX_SUPERCLASSES);
                *classes.find_map(|holder| self.by_location.get(&Location::Field(holder, offset)))?
            }
            location => *self.by_location.get(&location)?,
        }
    }

    fn locate(&self, ty: &Ty) -> Fact<Location> {
        let pointer = ty.pointer().ok_or(Absence::invalid("an address is no pointer"))?;
        let itself = || Location::Other(ty.bare.to_string());
        Ok(match (&pointer.pointee, &pointer.class) {
            (Pointee::Anything, _) => Location::Everything,
            (Pointee::Raw, _) => Location::Raw,
            (Pointee::Object, _) if pointer.offset == Offset::Any && pointer.nullness == Nullness::BotPtr => {
                Location::AnyObject
            }
            (Pointee::Instance, Some(class)) if class.metadata != 0 => self.in_instance(pointer, class),
            (Pointee::Array { .. }, _) => self.in_array(pointer).unwrap_or_else(itself),
            (Pointee::Klass | Pointee::ArrayKlass { .. }, _) => self.in_klass(pointer)?.unwrap_or_else(itself),
            _ => itself(),
        })
    }

    fn in_instance(&self, pointer: &Pointer, class: &JavaClass) -> Location {
        let Offset::Bytes(offset @ 0..) = pointer.offset else { return Location::AnyObject };
        let is_past_fields = offset >= class.instance_size;
        match pointer.instance {
            _ if is_past_fields && !class.is_mirror() => Location::AnyObject,
            Some(Bounded::Value(instance)) => Location::Private(instance, pointer.offset),
            _ if offset < self.heap.first_field => Location::Header(offset),
            _ if is_past_fields && pointer.constant != 0 => Location::Static(pointer.constant, offset),
            _ => Location::Field(class.metadata, offset),
        }
    }

    fn in_array(&self, pointer: &Pointer) -> Option<Location> {
        let (length, is_constant) = (self.heap.first_field, pointer.constant != 0);
        Some(match (pointer.instance, pointer.offset) {
            (Some(Bounded::Value(instance)), Offset::Bytes(offset)) if offset > length => {
                Location::Private(instance, Offset::Any)
            }
            (Some(Bounded::Value(instance)), offset) => Location::Private(instance, offset),
            (_, Offset::Bytes(offset)) if !is_constant && offset == length => Location::ArrayLength,
            (_, Offset::Bytes(offset)) if !is_constant && [0, self.heap.klass].contains(&offset) => {
                Location::Header(offset)
            }
            _ => {
                let (element, _) = pointer.element()?;
                Location::Elements(match element.shape {
                    Shape::Narrow(_) => "narrow reference".to_owned(),
                    Shape::Pointer(_) => "reference".to_owned(),
                    // The same bytecodes serve both.
                    Shape::Plain(ref kind @ TypeKind::Int(_)) if kind.range() == Some((0, 1)) => "byte".to_owned(),
                    _ => element.bare.to_string(),
                })
            }
        })
    }

    /// The fields of `Klass` are one slice each for all classes, and all that a subtype check reads is one.
    fn in_klass(&self, pointer: &Pointer) -> Fact<Option<Location>> {
        let klass = self.vm.object("Klass", 0)?;
        let (cache, supers) = (klass.address_of("_secondary_super_cache")?, klass.address_of("_primary_supers")?);
        let supers = supers..supers + 8 * klass.layout.constant("_primary_super_limit")? as u64;
        let of_object_array = |element: &str| Some(Location::InObjectArrayKlass(element.to_owned(), pointer.offset));
        Ok(match (pointer.offset, &pointer.pointee, &pointer.class) {
            (Offset::Any, ..) => Some(Location::InKlass(cache as i64)),
            (Offset::Bytes(offset), ..) if supers.contains(&(offset as u64)) => Some(Location::InKlass(cache as i64)),
            (Offset::Bytes(offset), ..) if Some(offset as u64) < klass.layout.size => Some(Location::InKlass(offset)),
            (_, Pointee::ArrayKlass { element }, _) if element.pointer().is_some() => {
                of_object_array(element.bare.as_str())
            }
            (_, Pointee::Klass, Some(class)) if class.name.starts_with("[L") || class.name.starts_with("[[") => {
                of_object_array("")
            }
            _ => None,
        })
    }
}

fn read_slice(entry: Object, index: usize, types: &TypeReader) -> Fact<Slice> {
    let (address, field) = (types.optional(entry, "_adr_type"), entry.optional("_field")?);
    let mut label = Text::default();
    if let Some(Ok(name)) = field.map(read_ci_name) {
        label.push(", name=");
        label.push_name(&escape_symbol(&name));
    }
    match address.as_ref().ok().and_then(Option::as_ref).and_then(|ty| ty.pointer()).map(|pointer| &pointer.pointee) {
        Some(Pointee::Anything) => label.push(", idx=Bot;"),
        Some(Pointee::Raw) => label.push(", idx=Raw;"),
        _ => write!(label, ", idx={index};"),
    }
    let is_volatile = field.map_or(Ok(0), read_ci_flags)? & ACC_VOLATILE != 0;
    Ok(Slice { address, label, is_volatile })
}
