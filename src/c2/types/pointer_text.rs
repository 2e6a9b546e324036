//! HotSpot's text for a pointer type.

use super::{Bounded, Nullness, Offset, Pointee, Pointer, Shape};
use crate::hotspot::HeapLayout;
use crate::model::{Text, TypeKind};

/// What differs between builds in a pointer's text.
pub struct PointerStyle {
    /// `NULL` in older releases.
    pub null: String,
    /// `klass `, until classes of arrays got a type of their own.
    pub klass_prefix: &'static str,
    /// From JDK 26 on, each kind of pointer begins with its name, and leaves nothing unsaid.
    pub has_prefixes: bool,
    pub heap: Option<HeapLayout>,
}

impl PointerStyle {
    pub fn text(&self, pointer: &Pointer) -> Text {
        let mut text = Text::default();
        if self.has_prefixes {
            self.write_with_prefix(&mut text, pointer)
        } else {
            self.write_plain(&mut text, pointer)
        }
        write_refinements(&mut text, pointer, self.has_prefixes);
        text
    }

    fn write_with_prefix(&self, text: &mut Text, pointer: &Pointer) {
        text.push(match pointer.pointee {
            Pointee::Anything => "ptr",
            Pointee::Raw => "rawptr",
            Pointee::Object => "oopptr",
            Pointee::Metadata => "metadataptr",
            Pointee::Instance => "instptr:",
            Pointee::Array { .. } => "aryptr:",
            Pointee::Klass => "instklassptr:",
            Pointee::ArrayKlass { .. } => "aryklassptr:[",
        });
        match &pointer.pointee {
            Pointee::Instance | Pointee::Klass => pointer.class.iter().for_each(|class| class.write(text)),
            Pointee::Array { contents: inner, .. } | Pointee::ArrayKlass { element: inner } => text.append(&inner.bare),
            _ => {}
        }
        if !matches!(pointer.pointee, Pointee::Object) {
            write_interfaces(text, pointer);
        }
        if let Pointee::Array { constant, .. } = &pointer.pointee {
            text.append(constant);
        }
        write!(text, ":{}{}", self.nullness(pointer), if pointer.is_object() { exactness(pointer) } else { "" });
        if pointer.constant != 0 && matches!(pointer.pointee, Pointee::Raw | Pointee::Object | Pointee::Metadata) {
            write!(text, ":{:#018x}", pointer.constant);
        }
        match (&pointer.pointee, pointer.offset) {
            (Pointee::Raw, _) => {}
            (Pointee::Array { .. }, _) => self.write_array_offset(text, pointer),
            (_, Offset::Bytes(0)) => text.push("+0"),
            (_, offset) => write_offset(text, offset, "+top", "+bot"),
        }
    }

    fn write_plain(&self, text: &mut Text, pointer: &Pointer) {
        let nullness = self.nullness(pointer);
        match &pointer.pointee {
            Pointee::Raw if pointer.nullness == Nullness::Constant => write!(text, "{:#018x}", pointer.constant),
            Pointee::Raw => write!(text, "rawptr:{nullness}"),
            Pointee::Anything => {
                write!(text, "{nullness}{}", if pointer.nullness == Nullness::Null { "" } else { " *" });
                write_offset(text, pointer.offset, "+top", "+bot");
            }
            Pointee::Object | Pointee::Metadata => {
                let kind = if pointer.is_object() { "oopptr" } else { "metadataptr" };
                write!(text, "{kind}:{nullness}{}", exactness(pointer));
                if pointer.constant != 0 {
                    write!(text, "{:#018x}", pointer.constant);
                }
                write_offset(text, pointer.offset, "+top", "+any");
            }
            Pointee::Instance => {
                pointer.class.iter().for_each(|class| class.write(text));
                write_interfaces(text, pointer);
                self.write_certainty(text, pointer);
                write_offset(text, pointer.offset, "+unknown", "+any");
                text.push(" *");
            }
            Pointee::Array { contents, constant } => {
                text.append(&contents.bare);
                write_interfaces(text, pointer);
                match pointer.nullness {
                    Nullness::Constant => text.append(constant),
                    _ => self.write_certainty(text, pointer),
                }
                self.write_array_offset(text, pointer);
                text.push(" *");
            }
            Pointee::Klass | Pointee::ArrayKlass { .. } => self.write_klass(text, pointer),
        }
    }

    fn nullness(&self, pointer: &Pointer) -> &str {
        match pointer.nullness {
            Nullness::TopPtr => "TopPTR",
            Nullness::AnyNull => "AnyNull",
            Nullness::Constant => "Constant",
            Nullness::Null => &self.null,
            Nullness::NotNull => "NotNull",
            Nullness::BotPtr => "BotPTR",
        }
    }

    /// `:NotNull:exact`. That an object may be null, or is a constant, goes unsaid.
    fn write_certainty(&self, text: &mut Text, pointer: &Pointer) {
        if !matches!(pointer.nullness, Nullness::BotPtr | Nullness::Constant) {
            write!(text, ":{}", self.nullness(pointer));
        }
        text.push(exactness(pointer));
    }

    /// An offset past the header is an index, for which HotSpot takes every small integer for an `int`.
    fn write_array_offset(&self, text: &mut Text, pointer: &Pointer) {
        let (Offset::Bytes(offset), Some(heap), Some((element, _))) = (pointer.offset, self.heap, pointer.element())
        else {
            return write_offset(text, pointer.offset, "+undefined", "+any");
        };
        let size = match element.shape {
            Shape::Plain(TypeKind::Int(_) | TypeKind::Float(_)) | Shape::Narrow(_) => Some(4),
            Shape::Plain(TypeKind::Long(_) | TypeKind::Double(_)) => Some(8),
            Shape::Pointer(_) => Some(heap.reference_size),
            _ => None,
        };
        match (offset - heap.first_element(size.unwrap_or(1)), size) {
            (..0, _) => write_offset(text, pointer.offset, "", ""),
            (past_header, Some(size)) => write!(text, "[{}]", past_header / size),
            (_, None) => text.push("+any"),
        }
    }

    fn write_klass(&self, text: &mut Text, pointer: &Pointer) {
        if pointer.nullness == Nullness::Constant {
            text.push("precise ");
        }
        if matches!(pointer.nullness, Nullness::Constant | Nullness::NotNull) {
            if let Pointee::ArrayKlass { element } = &pointer.pointee {
                text.push("[");
                text.append(&element.bare);
                write_interfaces(text, pointer);
                text.push(": ");
            } else if let Some(class) = &pointer.class {
                text.push(self.klass_prefix);
                text.push_name(&class.name);
                write!(text, ": {:#018x}", class.address);
                write_interfaces(text, pointer);
            }
        }
        if pointer.is_exact || matches!(pointer.nullness, Nullness::TopPtr | Nullness::AnyNull) {
            write!(text, ":{}{}", self.nullness(pointer), exactness(pointer));
        }
        write_offset(text, pointer.offset, "+unknown", "+any");
        text.push(" *");
    }
}

fn exactness(pointer: &Pointer) -> &'static str {
    if pointer.is_exact { ":exact" } else { "" }
}

fn write_offset(text: &mut Text, offset: Offset, top: &str, any: &str) {
    match offset {
        Offset::Bytes(0) => {}
        Offset::Bytes(bytes) => write!(text, "+{bytes}"),
        Offset::Top => text.push(top),
        Offset::Any => text.push(any),
    }
}

fn write_interfaces(text: &mut Text, pointer: &Pointer) {
    for (position, interface) in pointer.interfaces.iter().enumerate() {
        text.push(if position == 0 { " (" } else { "," });
        interface.write(text);
    }
    if !pointer.interfaces.is_empty() {
        text.push(")");
    }
}

/// What escape analysis and profiling have added.
fn write_refinements(text: &mut Text, pointer: &Pointer, names_any_instance: bool) {
    match pointer.instance {
        Some(Bounded::Top) => text.push(",iid=top"),
        Some(Bounded::Value(instance)) => write!(text, ",iid={instance}"),
        None if names_any_instance && pointer.is_object() => text.push(",iid=bot"),
        None => {}
    }
    match pointer.inline_depth {
        Some(Bounded::Top) => text.push(" (inline_depth=InlineDepthTop)"),
        Some(Bounded::Value(depth)) => write!(text, " (inline_depth={depth})"),
        None => {}
    }
    if let Some(speculative) = &pointer.speculative {
        text.push(" (speculative=");
        speculative.write(text);
        text.push(")");
    }
}
