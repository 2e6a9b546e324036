//! A frame of a native stack.

use super::{BlockName, FailingInstruction, LoopId, NodeId, TypeId};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// The library's file name, without its folder.
    pub module: Option<String>,
    /// Of the program counter in that library.
    pub offset: Option<u64>,
    /// Qualified, without parameters: `IdealLoopTree::iteration_split`.
    pub function: Option<String>,
    /// Of the program counter in the function's own code.
    pub function_offset: Option<u64>,
    /// The source file's name, without its folder.
    pub file: Option<String>,
    pub line: Option<u32>,
    /// Inlined into the next frame.
    pub inlined: bool,
    /// The parameters and locals whose values are known, and then the members of `this` that a failed check names.
    pub variables: Vec<Variable>,
    pub pc: Option<u64>,
    /// Those whose values here are known. An inlined frame has none of its own, here and in the rest.
    pub registers: Vec<Register>,
    /// What the frame's own part of the stack points to, in the innermost few. An earlier call may have left it there.
    pub on_stack: Vec<Subject>,
    /// In the innermost frame of libjvm after a crash.
    pub instruction: Option<Box<FailingInstruction>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Register {
    pub name: String,
    /// `None` in a snapshot, unless it is an address of the compiler's: a register may hold the application's data.
    pub value: Option<u64>,
    pub holds: Option<Subject>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub value: Subject,
}

/// What a variable, a register or a word of the stack holds. A pointer counts only if it leads into this compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Node(NodeId),
    Loop(LoopId),
    Block(BlockName),
    Type(TypeId),
    Null,
    Integer(i64),
    Unsigned(u64),
    Boolean(bool),
}

impl Subject {
    pub fn node(self) -> Option<NodeId> {
        match self {
            Subject::Node(id) => Some(id),
            _ => None,
        }
    }
}

impl Frame {
    /// Empty for a frame that has none.
    pub fn name(&self) -> &str {
        self.function.as_deref().unwrap_or_default()
    }

    pub fn is_in_libjvm(&self) -> bool {
        self.module.as_deref().is_some_and(|name| name.starts_with("libjvm.") || name.eq_ignore_ascii_case("jvm.dll"))
    }
}

/// A path's last part, whichever system it is from.
pub fn file_name(path: &str) -> String {
    path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned()
}
