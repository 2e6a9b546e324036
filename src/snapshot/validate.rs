//! What the rest of c2scope assumes of a model: positions lie in their tables, and trees are trees.
//!
//! A broken *graph* is evidence, and passes.

use crate::model::{
    Compilation, Edge, Evidence, Frame, Graph, InlineSite, LoopId, LoopTree, Node, NodeId, Subject, Text, TypeId,
    TypeKind,
};

type Check = Result<(), String>;

pub fn validate(evidence: &Evidence) -> Check {
    for thread in &evidence.threads {
        thread.compilation.iter().try_for_each(|compilation| Tables::of(compilation).compilation(compilation))?;
        frames(&thread.frames, thread.compilation.as_ref())?;
    }
    evidence.crash.iter().try_for_each(|crash| frames(&crash.frames, evidence.crashed_compilation()))
}

fn frames(frames: &[Frame], compilation: Option<&Compilation>) -> Check {
    let tables = compilation.map(Tables::of).unwrap_or_default();
    frames.iter().flat_map(|frame| &frame.variables).try_for_each(|variable| match variable.value {
        Subject::Node(id) => tables.node_id(id),
        Subject::Loop(id) => tables.loop_id(id),
        Subject::Type(id) => tables.type_id(id),
        _ => Ok(()),
    })
}

fn require(holds: bool, flaw: &str) -> Check {
    if holds { Ok(()) } else { Err(flaw.to_owned()) }
}

fn within(position: usize, length: usize, what: &str) -> Check {
    if position < length { Ok(()) } else { Err(format!("it refers to {what} {position} of {length}")) }
}

fn text(text: &Text) -> Check {
    require(text.is_well_formed(), "a name lies outside its text")
}

/// The length of each table of a compilation.
#[derive(Default)]
struct Tables {
    nodes: usize,
    classes: usize,
    types: usize,
    jvm_states: usize,
    loops: usize,
}

impl Tables {
    fn of(compilation: &Compilation) -> Self {
        let graph = &compilation.graph;
        Tables {
            nodes: graph.nodes.len(),
            classes: graph.classes.len(),
            types: graph.types.len(),
            jvm_states: graph.jvm_states.len(),
            loops: compilation.loops.as_ref().map_or(0, |tree| tree.loops.len()),
        }
    }

    fn node_id(&self, id: NodeId) -> Check {
        within(id.position(), self.nodes, "node")
    }

    fn loop_id(&self, id: LoopId) -> Check {
        within(id.position(), self.loops, "loop")
    }

    fn type_id(&self, id: TypeId) -> Check {
        within(id.position(), self.types, "type")
    }

    fn edges<'e>(&self, edges: impl IntoIterator<Item = &'e Edge>) -> Check {
        edges.into_iter().filter_map(|edge| edge.node()).try_for_each(|id| self.node_id(id))
    }

    fn compilation(&self, compilation: &Compilation) -> Check {
        self.graph(&compilation.graph)?;
        compilation.loops.iter().try_for_each(|tree| self.loop_tree(tree))?;
        compilation.inlining.iter().try_for_each(|sites| inline_tree(sites))?;
        self.edges(
            compilation
                .schedule
                .iter()
                .flat_map(|schedule| &schedule.blocks)
                .flat_map(|block| block.nodes.iter().chain(&block.unordered)),
        )
    }

    fn graph(&self, graph: &Graph) -> Check {
        graph.nodes.iter().try_for_each(|node| self.node(node))?;
        let mut named = graph.root.iter().chain(&graph.top).chain(graph.worklist.iter().flatten());
        named.try_for_each(|&id| self.node_id(id))?;
        for ty in &graph.types {
            text(&ty.text)?;
            if let TypeKind::Tuple(fields) = &ty.kind {
                fields.iter().try_for_each(|&field| self.type_id(field))?;
            }
        }
        graph.jvm_states.iter().try_for_each(|state| text(&state.text))
    }

    fn node(&self, node: &Node) -> Check {
        let placement = &node.placement;
        self.edges(node.inputs.iter().chain(&node.outputs).chain(&placement.ctrl).chain(&placement.idom))?;
        placement.in_loop.iter().try_for_each(|&id| self.loop_id(id))?;
        node.class.iter().try_for_each(|id| within(id.position(), self.classes, "class"))?;
        node.ty.iter().chain(&node.gvn_type).try_for_each(|&id| self.type_id(id))?;
        node.notes.iter().chain(&node.jvms).try_for_each(|id| within(id.position(), self.jvm_states, "JVM state"))?;
        text(&node.spec)
    }

    fn loop_tree(&self, tree: &LoopTree) -> Check {
        tree.iter().try_for_each(|(id, each)| {
            require(each.parent.is_none_or(|parent| parent < id), "a loop precedes its parent")?;
            self.edges([&each.head, &each.tail].into_iter().chain(&each.body))
        })
    }
}

fn inline_tree(sites: &[InlineSite]) -> Check {
    require(sites.iter().all(|site| site.depth as usize <= sites.len()), "an inlined method has no caller")
}
