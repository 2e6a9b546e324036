//! The instruction at which a thread failed, and where the pointer that it followed came from.

use super::{Crash, NodeId};

/// No system maps anything this low.
pub const NULL_PAGES: u64 = 1 << 16;

#[derive(Clone, Debug, PartialEq)]
pub struct FailingInstruction {
    /// `mov eax, [rdi+0x28]`
    pub text: String,
    /// `None` unless this instruction's own access is what raised the signal.
    pub access: Option<BadAccess>,
    /// The nodes that the code read on every way here, the latest first.
    pub last_read: Vec<NodeId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BadAccess {
    pub kind: AccessKind,
    pub pointer: u64,
    pub offset: i64,
    /// The field that a `Node` has at this offset and of this size: `_outcnt`.
    pub node_field: Option<String>,
    pub origin: Option<PointerOrigin>,
}

impl BadAccess {
    pub fn is_through_null(&self) -> bool {
        self.pointer < NULL_PAGES
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    Call,
}

/// Where the code took a bad pointer from.
#[derive(Clone, Debug, PartialEq)]
pub struct PointerOrigin {
    pub node: NodeId,
    pub source: PointerSource,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PointerSource {
    /// The position may lie past the node's last.
    Input(u32),
    Output(u32),
    /// Another of the node's fields, with its name if that is known.
    Field {
        offset: u32,
        name: Option<String>,
    },
    /// The node's entry in a table that goes by index. The table is named as far as is known: `PhaseIdealLoop::_idom`.
    TableEntry {
        table: Option<String>,
    },
    /// The result of a function that was given the node, and perhaps a number after it.
    Returned {
        function: String,
        number: Option<u32>,
    },
    /// A cast that yields null, because the node is not of the class that was tested for.
    FailedCast,
}

impl Crash {
    pub fn instruction(&self) -> Option<&FailingInstruction> {
        self.frames.iter().find_map(|frame| frame.instruction.as_deref())
    }
}
