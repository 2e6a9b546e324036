//! What one step of a file holds.

use serde::{Deserialize, Serialize};

use super::*;
use crate::snapshot::stored::is_default;

/// The whole evidence, but of each graph only what has changed.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub origin: Origin,
    pub jvm: Jvm,
    pub crash: Option<Crash>,
    pub threads: Vec<Thread>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub diagnostics: Diagnostics,
    pub caveats: Vec<Caveat>,
}

#[derive(Serialize, Deserialize)]
pub struct Thread {
    pub id: Option<u64>,
    pub compiler: Compiler,
    pub crashed: bool,
    pub task: Fact<Option<Task>>,
    pub frames: Vec<Frame>,
    pub compilation: Option<Compilation>,
}

#[derive(Serialize, Deserialize)]
pub struct Compilation {
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: Option<Step>,
    pub phase: Fact<Phase>,
    pub round: Option<u32>,
    pub major_progress: Fact<bool>,
    pub bailout: Option<String>,
    pub live_nodes: Fact<u32>,
    pub unique: Fact<u32>,
    pub arena_bytes: Fact<u64>,
    pub stress_seed: Fact<u32>,
    /// Against that of the compilation at the same position among those of the step before.
    pub graph: GraphChange,
    pub loops: Fact<LoopTree>,
    pub inlining: Fact<Vec<InlineSite>>,
    pub schedule: Fact<Schedule>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub saved_checks: Vec<SavedCheck>,
}

/// A node is stored in three rows, which change at different times.
#[derive(Serialize, Deserialize)]
pub struct GraphChange {
    /// These three are added to their tables.
    pub classes: Vec<Class>,
    pub types: Vec<Type>,
    pub jvm_states: Vec<JvmState>,
    pub removed: Vec<NodeKey>,
    pub nodes: Vec<(NodeKey, NodeRow)>,
    pub edges: Vec<(NodeKey, EdgeRow)>,
    pub placements: Vec<(NodeKey, Placement)>,
    pub style: LineStyle,
    pub dump_order: DumpOrder,
    pub root: Fact<NodeKey>,
    pub top: Option<NodeKey>,
    pub worklist: Fact<Vec<NodeKey>>,
    pub side_tables: SideTables,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct NodeRow {
    pub address: Option<u64>,
    pub class: Option<ClassKey>,
    pub ty: Fact<TypeKey>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub old: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub matched_from: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub igv_idx: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_cfg: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub arguments: Option<Arguments>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub spec: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    pub gvn_type: Option<TypeKey>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub orig: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: Option<JvmStateKey>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub jvms: Option<JvmStateKey>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub projection: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub attributes: Option<Box<Attributes>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct EdgeRow {
    pub idx: u32,
    pub presence: Presence,
    pub req: u32,
    pub inputs: Vec<Edge>,
    pub outputs: Vec<Edge>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub damage: Option<Box<Absence>>,
}
