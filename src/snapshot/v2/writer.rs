//! Turns one piece of evidence after another into records, each with what has changed since the last.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::*;
use crate::model;
use crate::snapshot::stored::{Keys, Stored};

#[derive(Default)]
pub struct Writer {
    /// By position among a step's compilations.
    graphs: Vec<Written>,
    /// Its rows move into `graphs` only when there is another step, so that a snapshot of one copies none.
    last: Option<Record>,
}

/// What the file holds of one graph so far.
#[derive(Default)]
struct Written {
    classes: FxHashMap<Class, u32>,
    types: FxHashMap<Type, u32>,
    jvm_states: FxHashMap<JvmState, u32>,
    /// These three are by key. A node that is removed has no row.
    nodes: Vec<Option<NodeRow>>,
    edges: Vec<Option<EdgeRow>>,
    placements: Vec<Option<Placement>>,
    /// A node never moves.
    by_address: FxHashMap<u64, u32>,
}

impl Writer {
    pub fn record(&mut self, evidence: model::Evidence) -> &Record {
        let written = self.last.take().into_iter().flat_map(|last| last.threads).filter_map(|it| it.compilation);
        self.graphs.iter_mut().zip(written).for_each(|(graph, compilation)| graph.keep(compilation.graph));
        let model::Evidence { origin, jvm, crash, threads, diagnostics, caveats } = evidence;
        let compilations = threads.iter().filter(|thread| thread.compilation.is_some()).count();
        self.graphs.resize_with(compilations, Written::default);
        let (mut graphs, mut crashed) = (self.graphs.iter_mut(), None);
        let thread = |thread: model::CompilerThread| {
            let model::CompilerThread { id, compiler, crashed: has_crashed, task, frames, compilation } = thread;
            let stored = compilation.and_then(|it| Some(graphs.next()?.compilation(it)));
            let (compilation, keys) = stored.unzip();
            let keys = keys.unwrap_or_default();
            let thread = Thread {
                id,
                compiler: Stored::store(&compiler, &keys),
                crashed: has_crashed,
                task: Stored::store(&task, &keys),
                frames: Stored::store(&frames, &keys),
                compilation,
            };
            if has_crashed {
                crashed.get_or_insert(keys);
            }
            thread
        };
        let threads = threads.into_iter().map(thread).collect();
        let keys = &crashed.unwrap_or_default();
        self.last.insert(Record {
            origin: Stored::store(&origin, keys),
            jvm: Stored::store(&jvm, keys),
            crash: Stored::store(&crash, keys),
            threads,
            diagnostics: Stored::store(&diagnostics, keys),
            caveats: Stored::store(&caveats, keys),
        })
    }
}

impl Written {
    fn keep(&mut self, change: GraphChange) {
        set(&mut self.nodes, change.nodes);
        set(&mut self.edges, change.edges);
        set(&mut self.placements, change.placements);
    }

    fn compilation(&mut self, from: model::Compilation) -> (Compilation, Keys) {
        let (graph, keys) = self.graph(from.graph);
        let compilation = Compilation {
            step: Stored::store(&from.step, &keys),
            phase: Stored::store(&from.phase, &keys),
            round: from.round,
            major_progress: Stored::store(&from.major_progress, &keys),
            bailout: from.bailout,
            live_nodes: Stored::store(&from.live_nodes, &keys),
            unique: Stored::store(&from.unique, &keys),
            arena_bytes: Stored::store(&from.arena_bytes, &keys),
            stress_seed: Stored::store(&from.stress_seed, &keys),
            graph,
            loops: Stored::store(&from.loops, &keys),
            inlining: Stored::store(&from.inlining, &keys),
            schedule: Stored::store(&from.schedule, &keys),
            saved_checks: Stored::store(&from.saved_checks, &keys),
        };
        (compilation, keys)
    }

    fn graph(&mut self, graph: model::Graph) -> (GraphChange, Keys) {
        let (mut keys, removed) = self.node_keys(&graph);
        let classes = add(&mut self.classes, graph.classes, &mut keys, |keys| &mut keys.classes);
        let types = add(&mut self.types, graph.types, &mut keys, |keys| &mut keys.types);
        let jvm_states =
            add(&mut self.jvm_states, graph.jvm_states.into_iter().map(Arc::unwrap_or_clone), &mut keys, |keys| {
                &mut keys.jvm_states
            });
        let new = graph.nodes.len().saturating_sub(self.nodes.len());
        let (mut edges, mut placements) = (Vec::with_capacity(new), Vec::with_capacity(new));
        // Between two rounds no node has a placement, and in the next most have the same again.
        let has_placements = graph.side_tables.placements != Err(model::Absence::NotInPhase);
        let changed_row = |(position, node): (usize, model::Node)| {
            let key = keys.nodes[position];
            let ((row, edge_row, placement), before) = (rows(&node, &keys), get(&self.nodes, key));
            edges.extend((get(&self.edges, key) != Some(&edge_row)).then_some((NodeKey(key), edge_row)));
            let has_moved = get(&self.placements, key).unwrap_or(&Placement::default()) != &placement;
            placements.extend((has_moved && (has_placements || before.is_none())).then_some((NodeKey(key), placement)));
            (before != Some(&row)).then_some((NodeKey(key), row))
        };
        // Collected like this, the rows take the nodes' own memory.
        let nodes = graph.nodes.into_iter().enumerate().filter_map(changed_row).collect();
        let change = GraphChange {
            classes,
            types,
            jvm_states,
            removed,
            nodes,
            edges,
            placements,
            style: Stored::store(&graph.style, &keys),
            dump_order: Stored::store(&graph.dump_order, &keys),
            root: Stored::store(&graph.root, &keys),
            top: Stored::store(&graph.top, &keys),
            worklist: Stored::store(&graph.worklist, &keys),
            side_tables: Stored::store(&graph.side_tables, &keys),
        };
        (change, keys)
    }

    /// With the keys of the nodes that are gone.
    fn node_keys(&mut self, graph: &model::Graph) -> (Keys, Vec<NodeKey>) {
        let mut before = std::mem::take(&mut self.by_address);
        let mut is_kept = vec![false; self.nodes.len()];
        let (mut keys, mut unused) = (Keys::default(), self.nodes.len() as u32..);
        for node in &graph.nodes {
            let known = node.address.and_then(|address| before.remove(&address));
            known.iter().for_each(|&key| is_kept[key as usize] = true);
            let key = known.or_else(|| unused.next()).expect("the range has no end");
            self.by_address.extend(node.address.map(|address| (address, key)));
            keys.nodes.push(key);
        }
        let gone = self.nodes.iter_mut().zip(is_kept).zip(0..).filter(|((_, is_kept), _)| !is_kept);
        let gone: Vec<NodeKey> = gone.filter_map(|((slot, _), key)| slot.take().map(|_| NodeKey(key))).collect();
        gone.iter().for_each(|key| self.edges[key.0 as usize] = None);
        (keys, gone)
    }
}

fn get<Row>(table: &[Option<Row>], key: u32) -> Option<&Row> {
    table.get(key as usize)?.as_ref()
}

fn set<Row>(table: &mut Vec<Option<Row>>, rows: Vec<(NodeKey, Row)>) {
    for (NodeKey(key), row) in rows {
        table.resize_with(table.len().max(key as usize + 1), || None);
        table[key as usize] = Some(row);
    }
}

/// Gives each of `entries` its key, and returns those that are new to the file.
fn add<M, S: Stored<M> + Clone + Eq + Hash>(
    known: &mut FxHashMap<S, u32>,
    entries: impl IntoIterator<Item = M>,
    keys: &mut Keys,
    table: fn(&mut Keys) -> &mut Vec<u32>,
) -> Vec<S> {
    let mut new = Vec::new();
    for entry in entries {
        let next = known.len() as u32;
        let key = *known.entry(S::store(&entry, keys)).or_insert_with_key(|stored| {
            new.push(stored.clone());
            next
        });
        table(keys).push(key);
    }
    new
}

fn rows(node: &model::Node, keys: &Keys) -> (NodeRow, EdgeRow, Placement) {
    let row = NodeRow {
        address: node.address,
        class: Stored::store(&node.class, keys),
        ty: Stored::store(&node.ty, keys),
        old: node.old,
        matched_from: node.matched_from,
        igv_idx: node.igv_idx,
        is_cfg: node.is_cfg,
        arguments: Stored::store(&node.arguments, keys),
        spec: Stored::store(&*node.spec, keys),
        gvn_type: Stored::store(&node.gvn_type, keys),
        orig: node.orig.clone(),
        notes: Stored::store(&node.notes, keys),
        jvms: Stored::store(&node.jvms, keys),
        projection: node.projection,
        attributes: Stored::store(&node.attributes, keys),
    };
    let edges = EdgeRow {
        idx: node.idx,
        presence: Stored::store(&node.presence, keys),
        req: node.req,
        inputs: Stored::store(&node.inputs, keys),
        outputs: Stored::store(&node.outputs, keys),
        damage: Stored::store(&node.damage, keys),
    };
    (row, edges, Stored::store(&node.placement, keys))
}
