//! A table of one release's classes: their layouts, and the functions whose code shows them. The form is in
//! `docs/without-dwarf.md`.

use std::fmt::{self, Display};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::trace::{Access, Action};
use crate::debuginfo::{ClassDefinition, FieldDefinition, FieldType};

/// By feature release.
pub const TABLES: [(u64, &str); 7] = [
    (8, include_str!("tables/8.txt")),
    (11, include_str!("tables/11.txt")),
    (17, include_str!("tables/17.txt")),
    (21, include_str!("tables/21.txt")),
    (25, include_str!("tables/25.txt")),
    (26, include_str!("tables/26.txt")),
    (27, include_str!("tables/27.txt")),
];

/// Written by hand, for fields that a JVM's nearest tables don't find.
pub const VARIANTS: &str = include_str!("tables/variants.txt");

/// A byte of one-bit fields is listed as one field, named after the first with this ending, and its bits as an enum.
pub const BIT_FIELDS: &str = "-bits";

/// Each entry's text by its name. A command needs few of them.
pub struct Table(FxHashMap<&'static str, (&'static str, OnceLock<Entry>)>);

/// A class or an enum.
#[derive(Default)]
pub struct Entry {
    pub definition: ClassDefinition,
    /// Whether libjvm has symbols of it, so that a build without any lacks it.
    pub has_symbols: bool,
    /// No function works on it alone, so it is confirmed, as a whole, in each object that holds one.
    pub is_only_held: bool,
    /// The enums whose values count as its own constants.
    pub enums: Vec<String>,
    /// For an enum, the class and field that hold its values.
    pub holder: Option<(String, String)>,
    /// Whether those values are bits to be combined.
    pub is_bit_set: bool,
    pub accessors: Vec<Accessor>,
}

/// A function that works on objects of a class, and what it does to them.
#[derive(Clone, Debug, PartialEq)]
pub struct Accessor {
    pub function: String,
    pub pointer: Pointer,
    pub accesses: Vec<Access>,
}

/// How a function comes by an object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pointer {
    pub start: Start,
    /// The classes and fields through which it goes on from there.
    pub fields: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Start {
    This,
    /// Each parameter that points to this class.
    Parameter(String),
    /// Each object that gets this class's vtable.
    New(String),
    /// Every pointer. After a downcast, only the offset says what is meant.
    Any,
}

impl Table {
    pub fn new(text: &'static str) -> Self {
        let entries = text.split("\n\n").map(|entry| entry.split_once('\n').unwrap_or((entry, "")));
        Table(entries.map(|(name, text)| (name, (text, OnceLock::new()))).collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied().filter(|name| !name.starts_with('#'))
    }

    pub fn entry(&self, name: &str) -> Option<&Entry> {
        let (text, entry) = self.0.get(name)?;
        Some(entry.get_or_init(|| {
            let mut entry = Entry::default();
            for line in text.lines() {
                entry.add_line(line.trim_start()).unwrap_or_else(|| panic!("a table has the line `{line}`"));
            }
            entry
        }))
    }
}

impl Entry {
    fn add_line(&mut self, line: &str) -> Option<()> {
        let (key, rest) = line.split_once(' ').unwrap_or((line, ""));
        let (first, others) = rest.split_once(' ').unwrap_or((rest, ""));
        match key {
            "size" => self.definition.size = Some(rest.parse().ok()?),
            "symbols" => self.has_symbols = true,
            "only-held" => self.is_only_held = true,
            "base" => self.definition.bases.push((others.to_owned(), first.parse().ok()?)),
            "field" => {
                let (name, ty) = others.split_once(' ')?;
                let (name, offset, ty) = (name.to_owned(), first.parse().ok()?, parse_type(ty)?);
                self.definition.fields.push(FieldDefinition { name, offset, bits: None, ty });
            }
            "constant" => self.definition.constants.push((others.to_owned(), first.parse().ok()?)),
            "enum" => self.enums.push(rest.to_owned()),
            "values-of" | "bits-of" => {
                (self.holder, self.is_bit_set) = (Some((first.to_owned(), others.to_owned())), key == "bits-of");
            }
            "code" => {
                let mut words = others.split(' ');
                let pointer = parse_pointer(words.next()?)?;
                let accesses = words.map(parse_access).collect::<Option<_>>()?;
                self.accessors.push(Accessor { function: first.to_owned(), pointer, accesses });
            }
            _ => return None,
        }
        Some(())
    }
}

impl Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ClassDefinition { size, bases, fields, constants, .. } = &self.definition;
        size.iter().try_for_each(|size| writeln!(f, " size {size}"))?;
        f.write_str(if self.has_symbols { " symbols\n" } else { "" })?;
        f.write_str(if self.is_only_held { " only-held\n" } else { "" })?;
        bases.iter().try_for_each(|(name, offset)| writeln!(f, " base {offset} {name}"))?;
        fields.iter().try_for_each(|it| writeln!(f, " field {} {} {}", it.offset, it.name, type_text(&it.ty)))?;
        constants.iter().try_for_each(|(name, value)| writeln!(f, " constant {value} {name}"))?;
        self.enums.iter().try_for_each(|name| writeln!(f, " enum {name}"))?;
        let key = if self.is_bit_set { "bits-of" } else { "values-of" };
        self.holder.iter().try_for_each(|(class, field)| writeln!(f, " {key} {class} {field}"))?;
        for Accessor { function, pointer, accesses } in &self.accessors {
            let accesses: String = accesses.iter().map(access_text).collect();
            writeln!(f, " code {function} {}{accesses}", pointer_text(pointer))?;
        }
        Ok(())
    }
}

fn type_text(ty: &FieldType) -> String {
    match ty {
        FieldType::Bool => "bool".to_owned(),
        FieldType::Integer { size, signed } => format!("{} {size}", if *signed { "int" } else { "uint" }),
        FieldType::Float { size } => format!("float {size}"),
        FieldType::Enum { name, size, signed } => format!("{} {size} {name}", if *signed { "enum" } else { "uenum" }),
        FieldType::Class(name) => format!("class {name}"),
        FieldType::Pointer(inner) => format!("* {}", type_text(inner)),
        FieldType::Array { element, length } => format!("array {length} {}", type_text(element)),
        FieldType::Opaque => "void".to_owned(),
    }
}

fn parse_type(text: &str) -> Option<FieldType> {
    let (kind, rest) = text.split_once(' ').unwrap_or((text, ""));
    let (number, last) = rest.split_once(' ').unwrap_or((rest, ""));
    Some(match kind {
        "bool" => FieldType::Bool,
        "int" | "uint" => FieldType::Integer { size: number.parse().ok()?, signed: kind == "int" },
        "float" => FieldType::Float { size: number.parse().ok()? },
        "enum" | "uenum" => {
            FieldType::Enum { name: last.to_owned(), size: number.parse().ok()?, signed: kind == "enum" }
        }
        "class" => FieldType::Class(rest.to_owned()),
        "*" => FieldType::Pointer(Box::new(parse_type(rest)?)),
        "array" => FieldType::Array { element: Box::new(parse_type(last)?), length: number.parse().ok()? },
        "void" => FieldType::Opaque,
        _ => return None,
    })
}

fn pointer_text(pointer: &Pointer) -> String {
    let start = match &pointer.start {
        Start::This => "this".to_owned(),
        Start::Parameter(class) => format!("arg={class}"),
        Start::New(class) => format!("new={class}"),
        Start::Any => "any".to_owned(),
    };
    pointer.fields.iter().fold(start, |text, (class, field)| format!("{text}>{class}.{field}"))
}

fn parse_pointer(text: &str) -> Option<Pointer> {
    let mut parts = text.split('>');
    let start = parts.next()?;
    let start = match start.split_once('=').unwrap_or((start, "")) {
        ("this", _) => Start::This,
        ("arg", class) => Start::Parameter(class.to_owned()),
        ("new", class) => Start::New(class.to_owned()),
        ("any", _) => Start::Any,
        _ => return None,
    };
    let fields = parts.map(|part| part.split_once('.').map(|(class, field)| (class.to_owned(), field.to_owned())));
    Some(Pointer { start, fields: fields.collect::<Option<_>>()? })
}

fn access_text(&Access { offset, size, action }: &Access) -> String {
    match action {
        Action::Read => format!(" {offset}r{size}"),
        Action::Write => format!(" {offset}w{size}"),
        Action::Keep(position) => format!(" {offset}k{size}:{position}"),
        Action::Call => format!(" {offset}c"),
        Action::Value(value) => format!(" ={value}"),
        Action::Bits(mask) => format!(" &{mask}"),
    }
}

fn parse_access(text: &str) -> Option<Access> {
    let at = text.find(|letter: char| !letter.is_ascii_digit())?;
    let (offset, letter, rest) = (&text[..at], text.get(at..=at)?, text.get(at + 1..)?);
    let (offset, size, action) = match letter {
        "r" => (offset, rest, Action::Read),
        "w" => (offset, rest, Action::Write),
        "k" => rest.split_once(':').and_then(|(size, at)| Some((offset, size, Action::Keep(at.parse().ok()?))))?,
        "c" => (offset, "0", Action::Call),
        "=" => ("0", "0", Action::Value(rest.parse().ok()?)),
        "&" => ("0", "0", Action::Bits(rest.parse().ok()?)),
        _ => return None,
    };
    Some(Access { offset: offset.parse().ok()?, size: size.parse().ok()?, action })
}
