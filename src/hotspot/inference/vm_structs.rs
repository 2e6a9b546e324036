//! The tables in which HotSpot describes a part of itself for its serviceability agent.

use std::collections::HashMap;

use super::Classes;
use crate::debuginfo::{FieldDefinition, FieldType};
use crate::hotspot::Vm;
use crate::model::Fact;

/// The longest table has about a thousand rows.
const MAX_ROWS: u64 = 20_000;
const MAX_NAME: usize = 256;

/// The classes that the tables describe, with the fields and constants that they name.
pub fn read(vm: &Vm) -> Fact<Classes> {
    let mut classes = Classes::new();
    let integers = read_types(vm, &mut classes)?;
    read_fields(vm, &integers, &mut classes)?;
    read_constants(vm, &mut classes)?;
    // The tables list these under `JavaThread`, which only inherits them.
    let mut inherited = classes.get("JavaThread").map(|class| class.fields.clone()).unwrap_or_default();
    inherited.retain(|field| ["_osthread", "_stack_base", "_stack_size"].contains(&field.name.as_str()));
    classes.entry("Thread".to_owned()).or_default().fields.extend(inherited);
    Ok(classes)
}

/// The constants alone.
pub fn exported_constants(vm: &Vm) -> Fact<Classes> {
    let mut classes = Classes::new();
    read_constants(vm, &mut classes).map(|()| classes)
}

/// One row of a table. Each column's offset is in a variable of its own.
#[derive(Clone, Copy)]
struct Row<'v>(&'v Vm<'v>, u64);

impl Row<'_> {
    fn number(self, column: &'static str, size: usize) -> Fact<u64> {
        self.0.memory.uint(self.1.wrapping_add(self.0.global(column)?), size)
    }

    fn text(self, column: &'static str) -> Fact<Option<String>> {
        let address = self.number(column, 8)?;
        (address != 0).then(|| self.0.memory.string(address, MAX_NAME)).transpose()
    }
}

/// The rows with their names. A row without a name ends the table.
fn rows<'v>(vm: &'v Vm, table: &'static str, stride: &'static str, name: &'static str) -> Fact<Vec<(String, Row<'v>)>> {
    let (start, stride) = (vm.global(table)?, vm.global(stride)?);
    let rows = (0..MAX_ROWS).map(|position| Row(vm, start.wrapping_add(position.wrapping_mul(stride))));
    rows.map_while(|row| Some(row.text(name).transpose()?.map(|name| (name, row)))).collect()
}

/// Enters the classes, and returns the integer types.
fn read_types(vm: &Vm, classes: &mut Classes) -> Fact<HashMap<String, FieldType>> {
    let mut integers = HashMap::new();
    for (name, row) in
        rows(vm, "gHotSpotVMTypes", "gHotSpotVMTypeEntryArrayStride", "gHotSpotVMTypeEntryTypeNameOffset")?
    {
        let size = row.number("gHotSpotVMTypeEntrySizeOffset", 8)?;
        if row.number("gHotSpotVMTypeEntryIsIntegerTypeOffset", 4)? != 0 {
            let signed = row.number("gHotSpotVMTypeEntryIsUnsignedOffset", 4)? == 0;
            integers.insert(name, FieldType::Integer { size: size as u8, signed });
            continue;
        }
        let class = classes.entry(name).or_default();
        class.size = Some(size);
        class.bases.extend(row.text("gHotSpotVMTypeEntrySuperclassNameOffset")?.map(|base| (base, 0)));
    }
    Ok(integers)
}

fn read_fields(vm: &Vm, integers: &HashMap<String, FieldType>, classes: &mut Classes) -> Fact<()> {
    let table =
        rows(vm, "gHotSpotVMStructs", "gHotSpotVMStructEntryArrayStride", "gHotSpotVMStructEntryTypeNameOffset");
    for (class, row) in table? {
        let Some(name) = row.text("gHotSpotVMStructEntryFieldNameOffset")? else { continue };
        if row.number("gHotSpotVMStructEntryIsStaticOffset", 4)? == 0 {
            let ty = row.text("gHotSpotVMStructEntryTypeStringOffset")?;
            // A flag's address is listed without its type.
            let ty = parse_type(ty.as_deref().unwrap_or(if name == "_addr" { "address" } else { "void" }), integers);
            let offset = row.number("gHotSpotVMStructEntryOffsetOffset", 8)?;
            // An array stands for its first element, and a word of flags for the object that wraps it.
            let name = name.trim_end_matches("[0]").replace("_flags._flags", "_flags");
            classes.entry(class).or_default().fields.push(FieldDefinition { name, offset, bits: None, ty });
        }
    }
    Ok(())
}

fn read_constants(vm: &Vm, classes: &mut Classes) -> Fact<()> {
    let (stride, name) = ("gHotSpotVMIntConstantEntryArrayStride", "gHotSpotVMIntConstantEntryNameOffset");
    for (qualified, row) in rows(vm, "gHotSpotVMIntConstants", stride, name)? {
        let (scope, name) = qualified.rsplit_once("::").unwrap_or(("", &qualified));
        let value = row.number("gHotSpotVMIntConstantEntryValueOffset", 4)? as i32;
        classes.entry(scope.to_owned()).or_default().constants.push((name.to_owned(), value.into()));
    }
    Ok(())
}

/// A type as it is written in C++: `JavaThread *const *const`.
pub fn parse_type(text: &str, integers: &HashMap<String, FieldType>) -> FieldType {
    let outside_template = text.rsplit('>').next().unwrap_or(text);
    let (named, _) = text
        .split_at(text.len() - outside_template.len() + outside_template.find('*').unwrap_or(outside_template.len()));
    let words: Vec<&str> = named.split_whitespace().filter(|word| !["const", "volatile"].contains(word)).collect();
    let innermost = match words.join(" ").as_str() {
        "bool" => FieldType::Bool,
        "float" | "jfloat" => FieldType::Float { size: 4 },
        "double" | "jdouble" => FieldType::Float { size: 8 },
        "address" => FieldType::Pointer(Box::new(FieldType::Opaque)),
        "void" => FieldType::Opaque,
        name => integers.get(name).cloned().unwrap_or_else(|| FieldType::Class(name.to_owned())),
    };
    outside_template.matches('*').fold(innermost, |ty, _| FieldType::Pointer(Box::new(ty)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_stars_outside_a_template_make_pointers() {
        let pointer = |ty| FieldType::Pointer(Box::new(ty));
        let class = |name: &str| FieldType::Class(name.to_owned());
        let integers = HashMap::from([("uint".to_owned(), FieldType::Integer { size: 4, signed: false })]);
        assert_eq!(parse_type("const uint", &integers), integers["uint"]);
        assert_eq!(parse_type("Thread *const *const", &integers), pointer(pointer(class("Thread"))));
        assert_eq!(parse_type("Array<Klass*>*", &integers), pointer(class("Array<Klass*>")));
        assert_eq!(parse_type("Array<Klass*>", &integers), class("Array<Klass*>"));
    }
}
