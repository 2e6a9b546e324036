//! Small graphs for unit tests, written as dumps and read as if they came from a stopped JVM.
//!
//! A line is HotSpot's, but may leave out its outputs, which then mirror the inputs: `12 Phi === 10 5 7 #int:0..5`.
//! The first `#int…`, `#long…`, `#float`, `#memory` or `#top` is the node's type.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::structure::Structure;
use crate::model::*;
use crate::report;

/// A strip-mined loop that sums up to a limit, under a zero-trip test.
pub const HEALTHY: &str = "
    0 Root === 0 41
    1 Con === 0 #top
    3 Start === 3 0
    5 Parm === 3 Control
    6 Parm === 3 I_O
    7 Parm === 3 Memory
    8 Parm === 3 FramePtr
    9 Parm === 3 ReturnAdr
    10 Parm === 3 Parm0: #int
    11 ConI === 0 #int:0
    12 ConI === 0 #int:1
    13 CmpI === _ 10 11
    14 Bool === _ 13 [gt]
    15 If === 5 14
    16 IfTrue === 15 #1
    17 IfFalse === 15 #0
    18 CastII === 16 10 #int:1..100
    20 OuterStripMinedLoop === 20 16 34
    21 CountedLoop === 21 20 28 inner stride: 1 strip mined
    22 Phi === 21 11 24 #int
    23 Phi === 21 11 30 #int
    24 AddI === _ 22 12 #int
    25 CmpI === _ 24 18
    26 Bool === _ 25 [lt]
    27 CountedLoopEnd === 21 26 [lt]
    28 IfTrue === 27 #1
    29 IfFalse === 27 #0
    30 AddI === _ 23 22 #int
    32 SafePoint === 29 1 7 1 1 30
    33 OuterStripMinedLoopEnd === 32 11
    34 IfTrue === 33 #1
    35 IfFalse === 33 #0
    39 Region === 39 17 35
    40 Phi === 39 11 30 #int
    41 Return === 39 6 7 8 9 40
";

pub struct TestGraph(pub Evidence);

impl TestGraph {
    /// Of several lines with one index the last counts, and an index alone takes the node out.
    pub fn of(dumps: &[&str]) -> Self {
        let mut lines: BTreeMap<u32, &str> = BTreeMap::new();
        for line in dumps.iter().flat_map(|dump| dump.lines()).map(str::trim).filter(|line| !line.is_empty()) {
            let idx = line.split(' ').next().unwrap().parse().unwrap();
            _ = if line.contains("===") { lines.insert(idx, line) } else { lines.remove(&idx) };
        }
        let text: String = lines.iter().map(|(&idx, line)| with_outputs(idx, line, &lines)).collect();
        let report = report::read(text.as_bytes(), &Default::default()).unwrap().remove(0);
        let mut graph = TestGraph(Arc::unwrap_or_clone(report.evidence));
        graph.0.origin = Origin::Core;
        graph.stop_in(&["PhaseIdealLoop::build_loop_late", "PhaseIdealLoop::build_and_optimize", "Compile::Optimize"]);
        let compilation = graph.compilation();
        (compilation.major_progress, compilation.unique) = (Ok(false), Ok(1000));
        compilation.loops = Err(Absence::NotInPhase);
        let model = &mut compilation.graph;
        let [arenas, dead_list, gvn_types, notes, placements] = [const { Ok(()) }; 5];
        (model.worklist, model.side_tables) =
            (Ok(Vec::new()), SideTables { arenas, dead_list, gvn_types, notes, placements });
        for node in &mut model.nodes {
            if let Some(ty) = type_in(node.spec.as_str()) {
                node.ty = Ok(TypeId::at(model.types.len()));
                model.types.push(ty);
            }
        }
        graph
    }

    /// The healthy graph with these lines in place of its own.
    pub fn healthy_but(changes: &str) -> Self {
        Self::of(&[HEALTHY, changes])
    }

    /// The innermost function first.
    pub fn stop_in(&mut self, functions: &[&str]) {
        let frame = |&name: &&str| Frame { function: Some(name.to_owned()), ..Frame::default() };
        self.0.threads[0].frames = functions.iter().map(frame).collect();
        self.compilation().phase = Phase::of_frames(&self.0.threads[0].frames).ok_or(Absence::NotRead);
    }

    /// Gives it the tree, dominators and controls that the loop optimiser would hold for it as it is now.
    pub fn with_loop_tree(mut self) -> Self {
        let compilation = self.compilation().clone();
        let structure = Structure::recomputed(&compilation);
        let (placements, mut tree) = (structure.placements(), structure.tree.clone().unwrap().into_owned());
        tree.provenance = Provenance::Stored;
        tree.loops.iter_mut().for_each(|each| each.unshaped = false);
        self.compilation().loops = Ok(tree);
        for (node, id) in self.compilation().graph.nodes.iter_mut().zip((0..).map(NodeId)) {
            node.placement = Placement {
                ctrl: placements.early(id).node().filter(|_| !node.is_cfg).map(Edge::To),
                ctrl_is_forwarded: false,
                in_loop: structure.loop_of(id),
                idom: structure.dominators.idom(id).map(Edge::To),
                dom_depth: structure.dominators.depth(id),
            };
        }
        self
    }

    pub fn compilation(&mut self) -> &mut Compilation {
        self.0.threads[0].compilation.as_mut().unwrap()
    }

    pub fn subject(&self) -> CompilationRef<'_> {
        CompilationRef::of(&self.0, &self.0.threads[0]).unwrap()
    }

    pub fn id(&self, idx: u32) -> NodeId {
        self.subject().graph().by_idx(idx).unwrap().id
    }

    pub fn node(&mut self, idx: u32) -> &mut Node {
        let id = self.id(idx);
        &mut self.compilation().graph.nodes[id.position()]
    }

    /// The loop with this head.
    pub fn loop_at(&mut self, head: u32) -> &mut Loop {
        let head = Edge::To(self.id(head));
        self.compilation().loops.as_mut().unwrap().loops.iter_mut().find(|each| each.head == head).unwrap()
    }

    pub fn indices(&self, ids: &[NodeId]) -> Vec<u32> {
        ids.iter().map(|&id| self.subject().graph().node(id).idx).collect()
    }
}

/// A line's head, its inputs, and the rest.
fn split(line: &str) -> (&str, Vec<&str>, String) {
    let (head, rest) = line.split_once(" === ").unwrap();
    let is_edge = |word: &&str| ["_", "|"].contains(word) || word.starts_with("?0x") || word.parse::<u32>().is_ok();
    let inputs: Vec<&str> = rest.split(' ').take_while(is_edge).collect();
    let rest = rest.split(' ').skip(inputs.len()).collect::<Vec<_>>().join(" ");
    (head, inputs, rest)
}

fn with_outputs(idx: u32, line: &str, lines: &BTreeMap<u32, &str>) -> String {
    let (head, inputs, rest) = split(line);
    let uses = lines.iter().filter(|_| !rest.contains("#top") || !head.ends_with("Con")).flat_map(|(user, line)| {
        split(line).1.into_iter().filter(move |input| input.parse() == Ok(idx)).map(move |_| format!("{user} "))
    });
    let outputs = if rest.starts_with("[[") { String::new() } else { format!("[[ {}]] ", String::from_iter(uses)) };
    format!("{head} === {} {outputs}{rest}\n", inputs.join(" "))
}

fn type_in(spec: &str) -> Option<Type> {
    let text = spec.split(' ').filter_map(|word| word.strip_prefix('#')).next()?;
    let (kind, bounds) = text.split_once(':').unwrap_or((text, ""));
    let range = |lo: i64, hi: i64| {
        let (own_lo, own_hi) = bounds.split_once("..").unwrap_or((bounds, bounds));
        let range = IntegerType::range(own_lo.parse().unwrap_or(lo), own_hi.parse().unwrap_or(hi));
        Some(IntegerType { widen: Some(0), ..range })
    };
    let kind = match kind {
        "int" => TypeKind::Int(range(i32::MIN.into(), i32::MAX.into())),
        "long" => TypeKind::Long(range(i64::MIN, i64::MAX)),
        "float" => TypeKind::Float(Some(FloatType::Any)),
        "memory" => TypeKind::Memory,
        "top" => TypeKind::Top,
        _ => return None,
    };
    Some(Type { text: text.into(), kind })
}
