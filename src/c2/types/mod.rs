//! C2's type lattice: each `Type` is decoded once, into HotSpot's text and the shape that other readers need.

mod classes;
mod compression;
mod integers;
mod pointer;
mod pointer_text;
mod reader;
mod table;

use std::cell::Cell;
use std::rc::Rc;

pub use crate::model::{Bounded, Nullness, Offset};
pub use classes::JavaClass;
pub use pointer::{Pointee, Pointer};
pub use reader::TypeReader;
pub use table::TypeTable;

use crate::model::{Text, TypeId, TypeKind};

pub type Ty = Rc<DecodedType>;

pub struct DecodedType {
    pub shape: Shape,
    /// As it is printed inside another type.
    pub bare: Text,
    /// ` [narrow]`, for a pointer to a compressed field.
    compression: &'static str,
    /// Its place in the model, once a node has needed it.
    id: Cell<Option<TypeId>>,
}

pub enum Shape {
    /// Without parts.
    Plain(TypeKind),
    Tuple(Vec<Ty>),
    /// With the pointer that it compresses.
    Narrow(Ty),
    /// The contents of an array, with the address of the element's `Type`.
    Array {
        element: Ty,
        element_address: u64,
        length: Ty,
    },
    Pointer(Box<Pointer>),
    Function {
        results: Ty,
    },
}

impl DecodedType {
    fn new(shape: Shape, bare: Text, compression: &'static str) -> Ty {
        Rc::new(DecodedType { shape, bare, compression, id: Cell::new(None) })
    }

    fn plain(kind: TypeKind, text: Text) -> Ty {
        Self::new(Shape::Plain(kind), text, "")
    }

    /// As it is printed on its own.
    pub fn write(&self, text: &mut Text) {
        text.append(&self.bare);
        text.push(self.compression);
    }

    pub fn text(&self) -> Text {
        let mut text = Text::default();
        self.write(&mut text);
        text
    }

    pub fn is(&self, kind: &TypeKind) -> bool {
        matches!(&self.shape, Shape::Plain(own) if own == kind)
    }

    pub fn pointer(&self) -> Option<&Pointer> {
        match &self.shape {
            Shape::Pointer(pointer) => Some(pointer),
            _ => None,
        }
    }

    /// The value of an `int` or `long` constant.
    pub fn integer(&self) -> Option<i64> {
        match &self.shape {
            Shape::Plain(kind) => kind.constant(),
            _ => None,
        }
    }
}
