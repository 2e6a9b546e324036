//! One node of the graph.

use std::sync::{Arc, LazyLock};

use super::{Absence, Attributes, Fact, JvmStateId, LoopId, NodePart, Text, TypeId, table_id};

table_id! {
    /// A position in `Graph::nodes`. Not C2's `_idx`.
    NodeId
}

table_id! {
    /// A position in `Graph::classes`.
    ClassId
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    /// As HotSpot prints it: `CountedLoop`, `addI_rReg`.
    pub name: String,
    /// The C++ class and its bases, nearest first, each without `Node`: `CountedLoop`, `Loop`, `Region`.
    pub base_classes: Vec<String>,
}

impl Class {
    pub fn is(&self, name: &str) -> bool {
        self.name == name || self.base_classes.iter().any(|class| class == name)
    }
}

/// What a slot that should hold a `Node*` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    Null,
    To(NodeId),
    /// Points to readable memory that holds no node.
    Wild(u64),
    /// Points to memory that the target lacks.
    Unreadable(u64),
}

impl Edge {
    pub fn node(self) -> Option<NodeId> {
        match self {
            Edge::To(id) => Some(id),
            _ => None,
        }
    }

    /// The address of a bad pointer, and what is wrong with it.
    pub fn fault(self) -> Option<(u64, &'static str)> {
        match self {
            Edge::Null | Edge::To(_) => None,
            Edge::Wild(address) => Some((address, "not a node")),
            Edge::Unreadable(address) => Some((address, "unreadable memory")),
        }
    }
}

/// How a node relates to the graph, from most to least current.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// Root leads to it through inputs, or a report prints its line.
    Live,
    /// Reachable only through outputs, a worklist or a table: under construction, or not yet removed.
    Detached,
    /// In `Compile::_dead_node_list`.
    Dead,
    /// A node, but not in this compilation's arenas.
    Foreign,
    /// Only its index is known, and perhaps its class: a report names it, or the command didn't need more.
    Mentioned,
}

impl Presence {
    pub fn name(self) -> &'static str {
        match self {
            Presence::Live => "live",
            Presence::Detached => "detached",
            Presence::Dead => "dead",
            Presence::Foreign => "foreign",
            Presence::Mentioned => "mentioned",
        }
    }
}

/// How a JDK spaces a node's line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineStyle {
    /// JDK 11: like `Spaced`, with tabs around the name.
    Tabbed,
    /// JDK 17: ` 12  AddI  === _  10  11  [[ 13 ]] `
    #[default]
    Spaced,
    /// JDK 21 and later, with the index right-aligned: `  12  AddI  === _ 10 11  [[ 13 ]] `
    Aligned { width: u8 },
}

impl LineStyle {
    /// Whether each edge has a column for the `o` of an old node.
    pub fn pads_edges(self) -> bool {
        !matches!(self, LineStyle::Aligned { .. })
    }
}

/// The required inputs that a node's line sets apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arguments {
    /// `TypeFunc::Parms`. It may lie past the last input.
    pub first: u32,
    pub kind: ArgumentKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    /// In parentheses.
    Call,
    /// After `returns`.
    Returns,
    /// After `exception`.
    Exception,
}

/// What every pass over a large graph reads comes first, so that it shares a cache line.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Node {
    pub class: Option<ClassId>,
    pub presence: Presence,
    /// An ideal node that matching has left behind in the old arena; HotSpot prints it as `o12`.
    pub old: bool,
    /// `Node::is_CFG`
    pub is_cfg: bool,
    /// How many of `inputs` are required.
    pub req: u32,
    /// The required inputs, then the precedence edges.
    pub inputs: Vec<Edge>,
    pub idx: u32,
    /// A projection's `_con`.
    pub projection: Option<u32>,
    /// Why `inputs` or `outputs` is incomplete.
    pub damage: Option<Box<Absence>>,
    pub outputs: Vec<Edge>,
    /// `Node::bottom_type`
    pub ty: Fact<TypeId>,
    /// The type that the running (I)GVN holds for it.
    pub gvn_type: Option<TypeId>,
    /// A safepoint's or call's own state.
    pub jvms: Option<JvmStateId>,
    pub address: Option<u64>,
    /// What the live `PhaseIdealLoop` stores for it.
    pub placement: Placement,
    /// See [`super::NodeRef::attributes`].
    pub attributes: Option<Box<Attributes>>,
    /// For display only. What HotSpot prints between `]] ` and `!orig=`: the class's own text, and perhaps the type.
    /// Many nodes have the same.
    pub spec: Arc<Text>,
    /// The `!jvms:` of its node notes.
    pub notes: Option<JvmStateId>,
    pub arguments: Option<Arguments>,
    /// In debug builds, the index of the ideal node that this one was matched from.
    pub matched_from: Option<u32>,
    /// Debug builds' `_igv_idx`, which survives renumbering.
    pub igv_idx: Option<u64>,
    /// The `!orig=` chain, as HotSpot prints it after the `=`.
    pub orig: Option<String>,
}

impl Node {
    /// A node of which only the index is known, for the given reason.
    pub fn mentioned(idx: u32, why: Absence) -> Self {
        static NO_SPEC: LazyLock<Arc<Text>> = LazyLock::new(Arc::default);
        Node {
            idx,
            address: None,
            class: None,
            presence: Presence::Mentioned,
            old: false,
            matched_from: None,
            igv_idx: None,
            is_cfg: false,
            inputs: Vec::new(),
            req: 0,
            arguments: None,
            outputs: Vec::new(),
            damage: None,
            spec: NO_SPEC.clone(),
            ty: Err(why),
            gvn_type: None,
            orig: None,
            notes: None,
            jvms: None,
            projection: None,
            attributes: None,
            placement: Placement::default(),
        }
    }

    pub fn note_unread(&mut self, part: NodePart, why: Absence) {
        self.attributes.get_or_insert_default().unread.push((part, why));
    }

    pub fn required(&self) -> &[Edge] {
        &self.inputs[..self.inputs.len().min(self.req as usize)]
    }

    pub fn precedence(&self) -> &[Edge] {
        &self.inputs[self.required().len()..]
    }
}

/// Stored facts only, with the forwarding of dead control nodes followed as C2 follows it. `None`: nothing is stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    /// `get_ctrl`, for a data node.
    pub ctrl: Option<Edge>,
    /// The table still names a dead control node, which `ctrl` has replaced.
    pub ctrl_is_forwarded: bool,
    /// `get_loop`, for a control node.
    pub in_loop: Option<LoopId>,
    pub idom: Option<Edge>,
    pub dom_depth: Option<u32>,
}
