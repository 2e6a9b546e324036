//! The stored form of a graph's parts, its loops and its blocks. Version 1 shares those that it names.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Absence, Fact, Method};
use crate::model;
use crate::snapshot::stored::{Keys, Loaded, Positions, Stored, stored_enums, stored_structs};

/// A node keeps its key from step to step.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NodeKey(pub u32);

impl Stored<model::NodeId> for NodeKey {
    fn store(id: &model::NodeId, keys: &Keys) -> Self {
        NodeKey(keys.nodes[id.position()])
    }

    fn load(&self, positions: &Positions) -> Loaded<model::NodeId> {
        positions.node(self.0).ok_or_else(|| format!("it refers to node {}, which it lacks", self.0))
    }
}

/// Declares a position in a table that only grows.
macro_rules! table_keys {
    ($($name:ident: $id:ident in $table:ident, |$position:ident, $keys:pat_param| $key:expr;)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl Stored<model::$id> for $name {
            fn store(id: &model::$id, $keys: &Keys) -> Self {
                let $position = id.position();
                $name($key)
            }

            fn load(&self, positions: &Positions) -> Loaded<model::$id> {
                let (id, length) = (model::$id(self.0), positions.$table);
                let outside = || format!("it refers to entry {} of {length} {}", self.0, stringify!($table));
                (id.position() < length).then_some(id).ok_or_else(outside)
            }
        }
    )*};
}

table_keys! {
    ClassKey: ClassId in classes, |position, keys| keys.classes[position];
    TypeKey: TypeId in types, |position, keys| keys.types[position];
    JvmStateKey: JvmStateId in jvm_states, |position, keys| keys.jvm_states[position];
    LoopKey: LoopId in loops, |position, _| position as u32;
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Text {
    pub text: String,
    /// In bytes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<Range<u32>>,
}

impl Stored<model::Text> for Text {
    fn store(text: &model::Text, _: &Keys) -> Self {
        Text { text: text.to_string(), names: text.names().to_vec() }
    }

    fn load(&self, _: &Positions) -> Loaded<model::Text> {
        model::Text::with_names(self.text.clone(), self.names.clone()).ok_or("a name lies outside its text".to_owned())
    }
}

stored_structs! {
    Class { name: String, base_classes: Vec<String> };
    Arguments { first: u32, kind: ArgumentKind };
    #[derive(Default)]
    Placement {} optional {
        ctrl: Option<Edge>,
        ctrl_is_forwarded: bool,
        in_loop: Option<LoopKey>,
        idom: Option<Edge>,
        dom_depth: Option<u32>,
    };
    Attributes {} optional {
        role: Option<LoopRole>,
        main_idx: Option<u32>,
        strip_mined: Option<bool>,
        test: Option<BoolTest>,
        dependency: Option<Dependency>,
        alias_index: Option<u32>,
        target: Option<Box<Method>>,
        stub: Option<String>,
        trap_reason: Option<String>,
        jvms_offsets: Vec<JvmsOffsets>,
        jvms_map: Option<u64>,
        live_range: Option<u32>,
        register: Option<String>,
        unread: Vec<(NodePart, Absence)>,
    };
    JvmsOffsets { locals: u32, stack: u32, monitors: u32, scalars: u32, end: u32, sp: u32 };
    JvmState { positions: Vec<SourcePosition>, text: Text };
    SourcePosition { method: Box<Method>, bci: i32, line: Option<u32> };
    SideTables {
        arenas: Fact<()>,
        dead_list: Fact<()>,
        gvn_types: Fact<()>,
        notes: Fact<()>,
        placements: Fact<()>,
    };

    Type { text: Text, kind: TypeKind };
    IntegerType { lo: i64, hi: i64 } optional { widen: Option<u8>, unsigned: Option<UnsignedFacts> };
    UnsignedFacts { lo: u64, hi: u64, zeros: u64, ones: u64 };
    PointerType { target: PointerTarget, nullness: Nullness } optional {
        offset: Option<Offset>,
        class: Option<String>,
        interfaces: Vec<String>,
        is_exact: bool,
        constant: Option<u64>,
        instance_id: Option<Bounded>,
        speculative: Option<TypeKey>,
        element: Option<TypeKey>,
        length: Option<TypeKey>,
    };
    VectorType { length: u32, element: Option<char>, is_mask: bool };

    LoopTree { provenance: Provenance, verify_only: bool, loops: Vec<Loop> };
    Loop { nest: u32, head: Edge, tail: Edge } optional {
        address: Option<u64>,
        parent: Option<LoopKey>,
        irreducible: bool,
        unshaped: bool,
        counted: bool,
        role: Option<LoopRole>,
        strip_mined: bool,
        text: Option<LoopText>,
        body: Vec<Edge>,
        faults: Vec<LoopFault>,
    };
    LoopText { description: String, trailer: String } optional { fences: String };
    BadLink { link: LoopLink, value: u64, flaw: LinkFlaw };

    Schedule { blocks: Vec<Block> };
    BlockName { number: u32, head: u32 };
    BlockLoop { id: u32, depth: u32 };
    Block { name: BlockName, frequency: String } optional {
        predecessors: Vec<BlockName>,
        successors: Vec<BlockName>,
        back_edge: Option<BlockName>,
        aligned: bool,
        idom: Option<BlockName>,
        dom_depth: u32,
        in_loop: Option<BlockLoop>,
        nodes: Vec<Edge>,
        unordered: Vec<Edge>,
        damage: Option<Absence>,
    };

    SavedCheck { check: String, outcome: Result<Vec<SavedViolation>, String> };
    SavedViolation { message: String, nodes: Vec<NodeKey>, command: String } optional {
        exhibits: Vec<(String, NodeKey)>,
        transient_reason: Option<String>,
    };
}

stored_enums! {
    Edge { Null, To(node: NodeKey), Wild(address: u64), Unreadable(address: u64) };
    Presence { Live, Detached, Dead, Foreign, Mentioned };
    LineStyle { Tabbed, Spaced, Aligned { width: u8 } };
    DumpOrder { Nodes, Bfs };
    ArgumentKind { Call, Returns, Exception };
    BoolTest { Eq, Ne, Lt, Le, Gt, Ge, Overflow, NoOverflow, Never };
    Dependency { Regular, Strong, Unconditional, NonNarrowing };
    NodePart { Spec, GvnType, Jvms, Notes, Placement, IsCfg, LiveRange };

    TypeKind {
        Top,
        Bottom,
        Control,
        Abio,
        Memory,
        Int(range: Option<IntegerType>),
        Long(range: Option<IntegerType>),
        HalfFloat(value: Option<FloatType>),
        Float(value: Option<FloatType>),
        Double(value: Option<FloatType>),
        Pointer(pointer: Option<Box<PointerType>>),
        NarrowPointer(pointer: Option<TypeKey>),
        Vector(vector: Option<VectorType>),
        Tuple(fields: Vec<TypeKey>),
        Half,
        ReturnAddress,
        Other,
    };
    FloatType { Top, Constant(bits: u64), Any };
    PointerTarget { Anything, Raw, Object, Instance, Array, Metadata, Klass };
    Nullness { TopPtr, AnyNull, Constant, Null, NotNull, BotPtr };
    Offset { Top, Bytes(bytes: i64), Any };
    Bounded { Top, Value(value: i64) };

    #[serde(rename_all = "snake_case")]
    Provenance { Stored, Recomputed, Inferred };
    LoopRole { Normal, Pre, Main, Post };
    LoopFault { Link(link: BadLink), Unread { part: String, why: Absence } };
    LoopLink { Root, Parent, Child, Next, Head, Tail, Phase };
    LinkFlaw { Null, NotANode, NotALoop, Cycle, Expected(address: u64), Unreadable(address: Option<u64>) };
}
