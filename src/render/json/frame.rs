//! A frame of a native stack, and what it holds.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Address, EdgeView, Int64};
use crate::model::{AccessKind, BadAccess, Compilation, FailingInstruction, Frame, PointerSource, Subject, Variable};

/// A frame of a native stack.
#[derive(Serialize, JsonSchema)]
pub struct FrameView {
    pub module: Option<String>,
    /// Of the program counter in that library.
    pub offset: Option<Address>,
    pub pc: Option<Address>,
    pub function: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// Inlined into the next frame.
    pub inlined: bool,
    /// The parameters and locals that hold a node or a loop.
    pub variables: Vec<VariableView>,
    /// Those that hold a number, a null pointer, a block or a type.
    pub values: Vec<VariableView>,
    /// Those whose values in this frame are known. An inlined frame has none of its own.
    pub registers: Vec<RegisterView>,
    /// In the innermost frame of libjvm after a crash.
    pub instruction: Option<InstructionView>,
}

#[derive(Serialize, JsonSchema)]
pub struct VariableView {
    pub name: String,
    #[serde(flatten)]
    pub value: SubjectView,
}

#[derive(Serialize, JsonSchema)]
pub struct RegisterView {
    pub name: String,
    /// Null in a snapshot, unless it holds something.
    pub value: Option<Address>,
    pub holds: Option<SubjectView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SubjectView {
    Node(EdgeView),
    /// By its head.
    Loop(EdgeView),
    /// `B12`
    Block(String),
    /// As HotSpot prints it.
    Type(String),
    /// A null pointer; always true.
    Null(bool),
    Integer(Int64),
    Boolean(bool),
}

#[derive(Serialize, JsonSchema)]
pub struct InstructionView {
    pub text: String,
    /// Null unless this instruction's own access raised the signal.
    pub access: Option<AccessView>,
    /// The nodes that the code read on every way here, the latest first.
    pub last_read: Vec<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct AccessView {
    /// read, write or call
    pub kind: &'static str,
    pub pointer: Address,
    pub offset: Int64,
    /// The field that a `Node` has at this offset.
    pub node_field: Option<String>,
    /// Where the pointer was taken from.
    pub origin: Option<OriginView>,
}

#[derive(Serialize, JsonSchema)]
pub struct OriginView {
    pub node: u32,
    #[serde(flatten)]
    pub source: SourceView,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum SourceView {
    Input { position: u32 },
    Output { position: u32 },
    Field { offset: u32, name: Option<String> },
    TableEntry { table: Option<String> },
    Returned { function: String, number: Option<u32> },
    FailedCast,
}

impl SubjectView {
    /// `None` for a part of a compilation that is not at hand.
    pub fn new(compilation: Option<&Compilation>, subject: Subject) -> Option<Self> {
        let graph = compilation.map(|compilation| &compilation.graph);
        Some(match subject {
            Subject::Node(id) => SubjectView::Node(graph?.node(id).into()),
            Subject::Loop(id) => {
                SubjectView::Loop(EdgeView::new(graph?, compilation?.loops.as_ref().ok()?.get(id).head))
            }
            Subject::Block(name) => SubjectView::Block(name.to_string()),
            Subject::Type(id) => SubjectView::Type(graph?.ty(id).text.to_string()),
            Subject::Null => SubjectView::Null(true),
            Subject::Integer(value) => SubjectView::Integer(value.into()),
            Subject::Unsigned(value) => SubjectView::Integer(value.into()),
            Subject::Boolean(value) => SubjectView::Boolean(value),
        })
    }
}

impl VariableView {
    pub fn new(compilation: Option<&Compilation>, variable: &Variable) -> Option<Self> {
        Some(VariableView { name: variable.name.clone(), value: SubjectView::new(compilation, variable.value)? })
    }
}

impl FrameView {
    /// `compilation` is that of the frame's thread.
    pub fn new(frame: &Frame, compilation: Option<&Compilation>) -> Self {
        let variables = frame.variables.iter().filter_map(|variable| VariableView::new(compilation, variable));
        let (variables, values) =
            variables.partition(|variable| matches!(variable.value, SubjectView::Node(_) | SubjectView::Loop(_)));
        let registers = frame.registers.iter().map(|register| RegisterView {
            name: register.name.clone(),
            value: register.value.map(Address::from),
            holds: register.holds.and_then(|subject| SubjectView::new(compilation, subject)),
        });
        FrameView {
            module: frame.module.clone(),
            offset: frame.offset.map(Address::from),
            pc: frame.pc.map(Address::from),
            function: frame.function.clone(),
            file: frame.file.clone(),
            line: frame.line,
            inlined: frame.inlined,
            variables,
            values,
            registers: registers.collect(),
            instruction: frame.instruction.as_ref().map(|instruction| InstructionView::new(instruction, compilation)),
        }
    }
}

impl InstructionView {
    fn new(instruction: &FailingInstruction, compilation: Option<&Compilation>) -> Self {
        let last_read = instruction.last_read.iter().filter_map(|&id| Some(compilation?.graph.node(id).idx));
        InstructionView {
            text: instruction.text.clone(),
            access: instruction.access.as_ref().map(|access| AccessView::new(access, compilation)),
            last_read: last_read.collect(),
        }
    }
}

impl AccessView {
    fn new(access: &BadAccess, compilation: Option<&Compilation>) -> Self {
        let origin = access.origin.clone().zip(compilation).map(|(origin, compilation)| OriginView {
            node: compilation.graph.node(origin.node).idx,
            source: match origin.source {
                PointerSource::Input(position) => SourceView::Input { position },
                PointerSource::Output(position) => SourceView::Output { position },
                PointerSource::Field { offset, name } => SourceView::Field { offset, name },
                PointerSource::TableEntry { table } => SourceView::TableEntry { table },
                PointerSource::Returned { function, number } => SourceView::Returned { function, number },
                PointerSource::FailedCast => SourceView::FailedCast,
            },
        });
        AccessView {
            kind: match access.kind {
                AccessKind::Read => "read",
                AccessKind::Write => "write",
                AccessKind::Call => "call",
            },
            pointer: access.pointer.into(),
            offset: access.offset.into(),
            node_field: access.node_field.clone(),
            origin,
        }
    }
}
