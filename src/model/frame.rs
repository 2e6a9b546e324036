//! A frame of a native stack.

use serde::{Deserialize, Serialize};

use super::{LoopId, NodeId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// The parameters and locals that hold a node or loop of this compilation.
    pub variables: Vec<Variable>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub value: Subject,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Subject {
    Node(NodeId),
    Loop(LoopId),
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
