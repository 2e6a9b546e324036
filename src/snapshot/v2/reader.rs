//! Applies one record after another, and turns what stands after any of them into the model.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::*;
use crate::snapshot::stored::{Loaded, Positions, Stored};
use crate::{model, parallel};

#[derive(Default)]
pub struct Reader<'r> {
    /// By position among a step's compilations.
    graphs: Vec<Tables<'r>>,
}

#[derive(Default)]
struct Tables<'r> {
    classes: Vec<&'r Class>,
    types: Vec<&'r Type>,
    jvm_states: Vec<&'r JvmState>,
    /// By key.
    nodes: Vec<Option<Rows<'r>>>,
}

#[derive(Default)]
struct Rows<'r> {
    node: Option<&'r NodeRow>,
    edges: Option<&'r EdgeRow>,
    placement: Option<&'r Placement>,
}

fn compilations(record: &Record) -> impl Iterator<Item = &Compilation> {
    record.threads.iter().filter_map(|thread| thread.compilation.as_ref())
}

impl<'r> Reader<'r> {
    pub fn apply(&mut self, record: &'r Record) -> Loaded<()> {
        self.graphs.resize_with(compilations(record).count(), Tables::default);
        for (tables, Compilation { graph, .. }) in self.graphs.iter_mut().zip(compilations(record)) {
            tables.classes.extend(&graph.classes);
            tables.types.extend(&graph.types);
            tables.jvm_states.extend(&graph.jvm_states);
            // Keys are handed out in order, and each new one has a row.
            tables.nodes.resize_with(tables.nodes.len() + graph.nodes.len(), || None);
            graph.removed.iter().for_each(|key| _ = tables.nodes.get_mut(key.0 as usize).map(Option::take));
            graph.nodes.iter().try_for_each(|(key, row)| tables.rows(*key).map(|rows| rows.node = Some(row)))?;
            graph.edges.iter().try_for_each(|(key, row)| tables.rows(*key).map(|rows| rows.edges = Some(row)))?;
            graph.placements.iter().try_for_each(|(key, row)| tables.rows(*key).map(|it| it.placement = Some(row)))?;
        }
        Ok(())
    }

    /// `record` is the last that was applied.
    pub fn evidence(&self, record: &Record) -> Loaded<model::Evidence> {
        let (mut graphs, mut crashed, mut threads) = (self.graphs.iter(), None, Vec::new());
        for thread in &record.threads {
            let loaded = thread.compilation.as_ref().and_then(|it| Some(graphs.next()?.compilation(it)));
            let (compilation, positions) = loaded.transpose()?.unzip();
            let positions = positions.unwrap_or_default();
            threads.push(model::CompilerThread {
                id: thread.id,
                compiler: thread.compiler.load(&positions)?,
                crashed: thread.crashed,
                task: thread.task.load(&positions)?,
                frames: thread.frames.load(&positions)?,
                compilation,
            });
            if thread.crashed {
                crashed.get_or_insert(positions);
            }
        }
        let positions = &crashed.unwrap_or_default();
        Ok(model::Evidence {
            origin: record.origin.load(positions)?,
            jvm: record.jvm.load(positions)?,
            crash: record.crash.load(positions)?,
            threads,
            diagnostics: record.diagnostics.load(positions)?,
            caveats: record.caveats.load(positions)?,
        })
    }
}

impl<'r> Tables<'r> {
    fn rows(&mut self, NodeKey(key): NodeKey) -> Loaded<&mut Rows<'r>> {
        let slot = self.nodes.get_mut(key as usize).ok_or_else(|| format!("node {key} comes before its turn"))?;
        Ok(slot.get_or_insert_default())
    }

    fn compilation(&self, from: &Compilation) -> Loaded<(model::Compilation, Positions)> {
        let mut positions = Positions {
            nodes: self.nodes.iter().zip(0..).filter_map(|(rows, key)| rows.as_ref().map(|_| key)).collect(),
            classes: self.classes.len(),
            types: 0,
            jvm_states: self.jvm_states.len(),
            loops: from.loops.as_ref().map_or(0, |tree| tree.loops.len()),
        };
        // A type can only be made of earlier ones, so none contains itself.
        let mut types = Vec::new();
        for ty in &self.types {
            types.push(ty.load(&positions)?);
            positions.types += 1;
        }
        let at = &positions;
        let has_placements = from.graph.side_tables.placements != Err(Absence::NotInPhase);
        let (mut nodes, mut specs) = (Vec::with_capacity(at.nodes.len()), Specs::default());
        let (jvm_states, loaded) = parallel::both(
            || self.jvm_states.iter().map(|state| state.load(at).map(Arc::new)).collect::<Loaded<_>>(),
            || {
                self.nodes
                    .iter()
                    .flatten()
                    .try_for_each(|rows| rows.load(at, has_placements, &mut specs).map(|node| nodes.push(node)))
            },
        );
        let graph = model::Graph {
            nodes: loaded.map(|()| nodes)?,
            classes: self.classes.iter().map(|class| class.load(at)).collect::<Loaded<_>>()?,
            types,
            jvm_states: jvm_states?,
            style: from.graph.style.load(at)?,
            dump_order: from.graph.dump_order.load(at)?,
            root: from.graph.root.load(at)?,
            top: from.graph.top.load(at)?,
            worklist: from.graph.worklist.load(at)?,
            side_tables: from.graph.side_tables.load(at)?,
        };
        let compilation = model::Compilation {
            step: from.step.load(at)?,
            phase: from.phase.load(at)?,
            round: from.round,
            major_progress: from.major_progress.load(at)?,
            bailout: from.bailout.clone(),
            live_nodes: from.live_nodes.load(at)?,
            unique: from.unique.load(at)?,
            arena_bytes: from.arena_bytes.load(at)?,
            stress_seed: from.stress_seed.load(at)?,
            graph,
            loops: from.loops.load(at)?,
            inlining: from.inlining.load(at)?,
            schedule: from.schedule.load(at)?,
            saved_checks: from.saved_checks.load(at)?,
        };
        check_trees(&compilation)?;
        Ok((compilation, positions))
    }
}

/// A broken graph is evidence, and passes. But the rest of c2scope takes these two for trees.
fn check_trees(compilation: &model::Compilation) -> Loaded<()> {
    let mut loops = compilation.loops.iter().flat_map(model::LoopTree::iter);
    if loops.any(|(id, each)| each.parent.is_some_and(|parent| parent >= id)) {
        return Err("a loop precedes its parent".to_owned());
    }
    match &compilation.inlining {
        Ok(sites) if sites.iter().any(|site| site.depth as usize > sites.len()) => {
            Err("an inlined method has no caller".to_owned())
        }
        _ => Ok(()),
    }
}

type Specs<'r> = FxHashMap<&'r Text, Loaded<Arc<model::Text>>>;

impl<'r> Rows<'r> {
    fn load(&self, at: &Positions, has_placements: bool, specs: &mut Specs<'r>) -> Loaded<model::Node> {
        let (row, edges) = self.node.zip(self.edges).ok_or("it holds only a part of a node")?;
        Ok(model::Node {
            idx: edges.idx,
            address: row.address,
            class: row.class.load(at)?,
            presence: edges.presence.load(at)?,
            old: row.old,
            matched_from: row.matched_from,
            igv_idx: row.igv_idx,
            is_cfg: row.is_cfg,
            inputs: edges.inputs.load(at)?,
            req: edges.req,
            arguments: row.arguments.load(at)?,
            outputs: edges.outputs.load(at)?,
            damage: edges.damage.load(at)?,
            spec: specs.entry(&row.spec).or_insert_with(|| row.spec.load(at).map(Arc::new)).clone()?,
            ty: row.ty.load(at)?,
            gvn_type: row.gvn_type.load(at)?,
            orig: row.orig.clone(),
            notes: row.notes.load(at)?,
            jvms: row.jvms.load(at)?,
            projection: row.projection,
            attributes: row.attributes.load(at)?,
            placement: self
                .placement
                .filter(|_| has_placements)
                .map(|row| row.load(at))
                .transpose()?
                .unwrap_or_default(),
        })
    }
}
