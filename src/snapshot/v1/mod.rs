//! Version 1: one piece of evidence, with whole graphs. It is released, so these types never change.

mod migration;
#[cfg(test)]
mod tests;

use serde::Deserialize;

use super::v2::{
    Absence, Arguments, ClassKey, Compiler, Crash, Edge, Fact, Frame, InlineSite, Jvm, JvmState, JvmStateKey,
    LineStyle, LoopKey, LoopRole, NodeKey, Origin, Phase, Placement, Presence, Provenance, Schedule, Task, Text,
    TypeKey,
};

#[derive(Deserialize)]
pub struct Evidence {
    origin: Origin,
    jvm: Jvm,
    crash: Option<Crash>,
    threads: Vec<Thread>,
    caveats: Vec<String>,
}

#[derive(Deserialize)]
struct Thread {
    id: Option<u64>,
    compiler: Compiler,
    crashed: bool,
    task: Fact<Option<Task>>,
    frames: Vec<Frame>,
    compilation: Option<Compilation>,
}

#[derive(Deserialize)]
struct Compilation {
    phase: Fact<Phase>,
    round: Option<u32>,
    major_progress: Fact<bool>,
    bailout: Option<String>,
    live_nodes: Fact<u32>,
    unique: Fact<u32>,
    arena_bytes: Fact<u64>,
    stress_seed: Fact<u32>,
    graph: Graph,
    loops: Fact<LoopTree>,
    inlining: Fact<Vec<InlineSite>>,
    schedule: Fact<Schedule>,
}

/// A key is a position in its table.
#[derive(Deserialize)]
struct Graph {
    nodes: Vec<Node>,
    classes: Vec<Class>,
    types: Vec<Type>,
    jvm_states: Vec<JvmState>,
    style: LineStyle,
    root: Fact<NodeKey>,
    top: Option<NodeKey>,
    worklist: Fact<Vec<NodeKey>>,
}

#[derive(Deserialize)]
struct Node {
    idx: u32,
    address: Option<u64>,
    class: Option<ClassKey>,
    presence: Presence,
    old: bool,
    matched_from: Option<u32>,
    igv_idx: Option<u64>,
    is_cfg: bool,
    inputs: Vec<Edge>,
    req: u32,
    arguments: Option<Arguments>,
    outputs: Vec<Edge>,
    damage: Option<Box<Absence>>,
    spec: Text,
    ty: Fact<TypeKey>,
    gvn_type: Option<TypeKey>,
    orig: Option<String>,
    notes: Option<JvmStateKey>,
    jvms: Option<JvmStateKey>,
    projection: Option<u32>,
    placement: Placement,
}

#[derive(Deserialize)]
struct Class {
    name: String,
    lineage: Vec<String>,
}

#[derive(Deserialize)]
struct Type {
    text: Text,
    kind: TypeKind,
}

#[derive(Deserialize)]
enum TypeKind {
    Top,
    Bottom,
    Control,
    Abio,
    Memory,
    Int { lo: i64, hi: i64 },
    Long { lo: i64, hi: i64 },
    Float,
    Double,
    Pointer,
    NarrowPointer,
    Vector,
    Tuple(Vec<TypeKey>),
    Other,
}

#[derive(Deserialize)]
struct LoopTree {
    provenance: Provenance,
    verify_only: bool,
    loops: Vec<Loop>,
}

#[derive(Deserialize)]
struct Loop {
    address: Option<u64>,
    parent: Option<LoopKey>,
    nest: u32,
    head: Edge,
    tail: Edge,
    irreducible: bool,
    unshaped: bool,
    role: Option<LoopRole>,
    strip_mined: bool,
    description: String,
    trailer: String,
    body: Vec<Edge>,
    faults: Vec<String>,
}
