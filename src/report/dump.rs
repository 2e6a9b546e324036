//! Node lines and dominator chains, and the partial graph that they make.

use rustc_hash::FxHashMap;
use std::sync::Arc;

use super::loop_lines::LoopLines;
use super::node_line::{Key, NodeLine, Slot, positions};
use super::reader::Reader;
use super::{attributes, classes, pattern};
use crate::error::{Error, Result};
use crate::model::{
    Absence, BadGraph, ClassId, Compilation, DumpOrder, Edge, Graph, JvmState, JvmStateId, Method, Node, NodeId,
    Presence, SideTables, TypeId,
};

/// C2's own limit is 80,000 unless it is raised.
const MAX_NODES: usize = 2_000_000;
const LAST_PRINTED: usize = 3;
/// `Compile::top` is the first node to be made after Root.
const TOP: Key = Key { idx: 1, old: false };

#[derive(Default)]
pub struct Dump {
    lines: Vec<NodeLine>,
    positions: FxHashMap<Key, usize>,
    /// The names of nodes that only a dominator chain shows.
    names: FxHashMap<Key, String>,
    idoms: FxHashMap<Key, Key>,
    /// `get_ctrl`, where a report of a bad graph shows it.
    ctrls: FxHashMap<Key, Key>,
    /// The last link of the chain that is being read.
    link: Option<(i64, Key)>,
    /// The last labelled line of such a report: `n->in(1)`.
    labelled: Option<(String, Key)>,
    pub is_bad_graph: bool,
    /// What such a report calls `n`, its early control, and the LCA of its uses.
    roles: [Option<u32>; 3],
    has_dropped_some: bool,
}

pub fn bad_graph(reader: &mut Reader, line: &str) -> bool {
    // The assert that follows the report has the same words.
    if line.contains("failed: ") {
        return false;
    }
    reader.loose().dump = Dump { is_bad_graph: true, ..Dump::default() };
    true
}

pub fn node(reader: &mut Reader, line: &str) -> bool {
    let Some((node, before)) = NodeLine::parse(line) else { return false };
    let (dump, key) = (&mut reader.loose().dump, node.key);
    dump.add(node);
    if let Some(found) = pattern!(r"(?:^|[ >])(?:(n)|(early\(n\))|(LCA\(n\))): *$").captures(before) {
        let role = (0..3).find(|role| found.get(role + 1).is_some()).expect("one of the groups has matched");
        dump.roles[role].get_or_insert(key.idx);
    }
    if let Some(found) = pattern!(r"idom\[(\d+)\]:? *$").captures(before) {
        // With whole lines, the chain runs up from the node.
        if let Some(below) = dump.follow(found[1].parse().unwrap_or(-2), key, 1) {
            dump.idoms.insert(below, key);
        }
    } else if let Some(found) = pattern!(r"\b(?:(?:early|later)\((n|n->.+)\)|(n|n->.+)): *$").captures(before) {
        match (found.get(1), dump.labelled.take()) {
            (Some(of), Some((label, data))) if of.as_str() == label => drop(dump.ctrls.insert(data, key)),
            _ => dump.labelled = found.get(2).map(|label| (label.as_str().to_owned(), key)),
        }
    }
    true
}

/// `idoms of early "401 IfFalse":`, which an abridged report may have without the nodes' own lines.
pub fn bad_graph_heading(reader: &mut Reader, line: &str) -> bool {
    for found in pattern!(r#"(?:(early)|LCA) ["“](\d{1,9}) (\w+)["”]"#).captures_iter(line) {
        let (dump, Some(key)) = (&mut reader.loose().dump, Key::parse(&found[2])) else { continue };
        dump.roles[if found.get(1).is_some() { 1 } else { 2 }] = Some(key.idx);
        dump.names.insert(key, found[3].to_owned());
        dump.is_bad_graph = true;
    }
    true
}

/// `idom[2]:  613  If`. In this form the chain runs down, and ends with `n:  647  Region`.
pub fn dominator(reader: &mut Reader, line: &str) -> bool {
    let Some(found) = pattern!(r"(?:idom\[(\d+)\]|\bn): +(\d+) +([A-Z]\w*)$").captures(line) else { return false };
    let number = found.get(1).map_or(Some(-1), |number| number.as_str().parse().ok());
    let (Some(number), Some(key)) = (number, Key::parse(&found[2])) else { return false };
    if number < 0 && reader.loose.dump.link.is_none() {
        return false;
    }
    let dump = &mut reader.loose().dump;
    dump.names.insert(key, found[3].to_owned());
    if let Some(above) = dump.follow(number, key, -1) {
        dump.idoms.insert(key, above);
    }
    true
}

impl Dump {
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.idoms.is_empty()
    }

    pub fn check_size(&self) -> Result<()> {
        if self.lines.len() + self.names.len() > MAX_NODES {
            return Err(Error::target(format!("it holds a dump of more than {MAX_NODES} nodes")));
        }
        Ok(())
    }

    fn add(&mut self, line: NodeLine) {
        match self.positions.get(&line.key) {
            Some(&known) if self.lines[known].agrees_with(&line) => return,
            // The graph has changed, so whatever was printed before is out of date.
            Some(_) => *self = Dump { has_dropped_some: true, ..Dump::default() },
            None => {}
        }
        self.positions.insert(line.key, self.lines.len());
        self.lines.push(line);
    }

    /// Makes this the chain's last link, and returns the one before if its number is `step` away.
    fn follow(&mut self, number: i64, key: Key, step: i64) -> Option<Key> {
        let (before, neighbour) = self.link.replace((number, key))?;
        (before.checked_add(step) == Some(number)).then_some(neighbour)
    }

    pub fn finding(&self) -> Option<BadGraph> {
        let [node, early, lca] = self.roles.map(|role| role.filter(|_| self.is_bad_graph));
        Some(BadGraph { node: node?, early: early?, lca: lca? })
    }

    /// A dump of a node's inputs ends with the node. Of the whole graph, or of a bad one, the end tells nothing.
    pub fn last_printed(&self) -> Vec<u32> {
        let is_telling = !self.is_bad_graph && self.lines.iter().all(|line| line.name != "Root");
        let last = self.lines.iter().skip(self.lines.len().saturating_sub(LAST_PRINTED));
        last.filter(|_| is_telling).map(|line| line.key.idx).collect()
    }

    pub fn caveat(&self) -> Option<String> {
        self.has_dropped_some.then(|| "the text shows nodes at several moments, and only the last is used".to_owned())
    }

    /// The compiled method, if the nodes' source positions agree on one.
    pub fn method(&self) -> Option<Method> {
        let notes = self.lines.iter().filter_map(|line| line.notes.as_deref());
        // A line that was cut short ends in an inlined method, so the most frequent one must be nearly alone.
        let outermost = notes.take(200).filter_map(|notes| positions(notes).pop());
        let outermost: Vec<Method> = outermost.map(|position| Method::clone(&position.method)).collect();
        let count = |method: &&Method| outermost.iter().filter(|other| other == method).count();
        outermost.iter().max_by_key(count).filter(|best| count(best) * 10 >= outermost.len() * 9).cloned()
    }

    pub fn fill(self, compilation: &mut Compilation, loops: LoopLines) {
        compilation.graph.style = self.lines.iter().find_map(|line| line.style).unwrap_or_default();
        compilation.graph.dump_order =
            if compilation.graph.style.pads_edges() { DumpOrder::Nodes } else { DumpOrder::Bfs };
        compilation.graph.side_tables = SideTables::unknown(&Absence::NotInReport);
        let mut builder =
            Builder { graph: &mut compilation.graph, ids: FxHashMap::default(), classes: FxHashMap::default() };
        // Nodes with a line come first, in the text's order.
        for line in &self.lines {
            builder.id(line.key);
        }
        let mut states: FxHashMap<&str, JvmStateId> = FxHashMap::default();
        for line in &self.lines {
            let notes = line.notes.as_deref().map(|text| {
                *states.entry(text).or_insert_with(|| {
                    builder.graph.jvm_states.push(JvmState { positions: positions(text), text: text.into() }.into());
                    JvmStateId::at(builder.graph.jvm_states.len() - 1)
                })
            });
            builder.describe(line, notes);
        }
        for (key, idom) in sorted(&self.idoms) {
            let idom = builder.id(idom);
            builder.graph.nodes[idom.position()].is_cfg = true;
            let node = builder.node(key);
            (node.placement.idom, node.is_cfg) = (Some(Edge::To(idom)), true);
        }
        for (key, ctrl) in sorted(&self.ctrls) {
            builder.node(key).placement.ctrl = Some(Edge::To(builder.id(ctrl)));
        }
        for (key, name) in sorted(&self.names).into_iter().filter(|(key, _)| !self.positions.contains_key(key)) {
            builder.node(key).class = Some(builder.class(&name));
        }
        compilation.loops = loops.into_tree(|idx| Edge::To(builder.id(Key { idx, old: false })));
        let top = builder.ids.get(&TOP).copied();
        // `PrintIdeal` leaves top out where only Root knows of it, and it is the same in every graph.
        let root = self.lines.iter().find(|line| line.name == "Root" && !line.key.old);
        let lacks_only_top =
            top.is_some() && !self.positions.contains_key(&TOP) && builder.ids.len() == self.lines.len() + 1;
        if let (Some(root), true) = (root, lacks_only_top) {
            let (line, _) =
                NodeLine::parse(&format!(" 1  Con  === {}  [[ ]]  #top", root.key.idx)).expect("it is a node's line");
            builder.describe(&line, None);
        }
        finish(&mut compilation.graph, top);
    }
}

/// So that the same text always gives the same model.
fn sorted<V: Clone>(map: &FxHashMap<Key, V>) -> Vec<(Key, V)> {
    let mut entries: Vec<_> = map.iter().map(|(key, value)| (*key, value.clone())).collect();
    entries.sort_by_key(|(key, _)| (key.old, key.idx));
    entries
}

struct Builder<'g> {
    graph: &'g mut Graph,
    ids: FxHashMap<Key, NodeId>,
    classes: FxHashMap<String, ClassId>,
}

impl Builder<'_> {
    fn id(&mut self, key: Key) -> NodeId {
        *self.ids.entry(key).or_insert_with(|| {
            self.graph.nodes.push(Node { old: key.old, ..Node::mentioned(key.idx, Absence::NotInReport) });
            NodeId::at(self.graph.nodes.len() - 1)
        })
    }

    fn node(&mut self, key: Key) -> &mut Node {
        let id = self.id(key);
        &mut self.graph.nodes[id.position()]
    }

    fn class(&mut self, name: &str) -> ClassId {
        *self.classes.entry(name.to_owned()).or_insert_with(|| {
            self.graph.classes.push(classes::named(name));
            ClassId::at(self.graph.classes.len() - 1)
        })
    }

    fn edges(&mut self, slots: &[Slot]) -> Vec<Edge> {
        let edge = |slot: &Slot| match *slot {
            Slot::Null => Edge::Null,
            Slot::To(key) => Edge::To(self.id(key)),
            Slot::Wild(address) => Edge::Wild(address),
        };
        slots.iter().map(edge).collect()
    }

    fn describe(&mut self, line: &NodeLine, notes: Option<JvmStateId>) {
        let (inputs, outputs, class) = (self.edges(&line.inputs), self.edges(&line.outputs), self.class(&line.name));
        let own = &self.graph.classes[class.position()];
        let (is_cfg, projection) = (classes::is_control(own), own.is("Proj").then(|| projection(line)).flatten());
        let (attributes, constant) = (attributes(own, &line.spec).boxed(), attributes::constant_type(own, &line.spec));
        let ty = constant.as_ref().map(|_| TypeId::at(self.graph.types.len())).ok_or(Absence::NotInReport);
        self.graph.types.extend(constant);
        let node = self.node(line.key);
        (node.attributes, node.ty) = (attributes, ty);
        (node.class, node.presence, node.is_cfg, node.projection) = (Some(class), Presence::Live, is_cfg, projection);
        (node.inputs, node.req, node.outputs) = (inputs, line.req as u32, outputs);
        (node.spec, node.orig, node.notes) = (Arc::new(line.spec.as_str().into()), line.orig.clone(), notes);
        node.arguments = line.arguments;
        node.damage = line.is_damaged.then(|| Absence::invalid("the VM found no node at one of them").into());
    }
}

fn projection(line: &NodeLine) -> Option<u32> {
    if line.name != "Parm" {
        return pattern!(r"^ *#(\d+)").captures(&line.spec)?[1].parse().ok();
    }
    const FIXED: [&str; 5] = ["Control", "I_O", "Memory", "FramePtr", "ReturnAdr"];
    let spec = line.spec.trim_start();
    let argument = || pattern!(r"^Parm(\d+)").captures(spec)?[1].parse::<u32>().ok()?.checked_add(FIXED.len() as u32);
    FIXED.iter().position(|name| spec.starts_with(name)).map(|position| position as u32).or_else(argument)
}

/// What shows only once all nodes are there.
fn finish(graph: &mut Graph, index_of_top: Option<NodeId>) {
    let is_control_projection = |node: crate::model::NodeRef| {
        let source_is_control = node.input(0).is_some_and(|source| source.is_cfg);
        let controls = node.uses().any(|user| user.input(0) == Some(node));
        node.projection == Some(0) && (source_is_control || controls || node.is("Parm"))
    };
    let projections: Vec<NodeId> =
        graph.all().filter(|&node| is_control_projection(node)).map(|node| node.id).collect();
    projections.into_iter().for_each(|id| graph.nodes[id.position()].is_cfg = true);
    let root = graph.known().filter(|node| node.name() == "Root").min_by_key(|node| node.old).map(|node| node.id);
    graph.root = root.ok_or(Absence::NotInReport);
    let printed = graph.known().find(|node| node.name() == "Con" && node.spec.as_str().trim() == "#top");
    let mentioned = index_of_top.filter(|&id| graph.node(id).class.is_none());
    graph.top = printed.map(|node| node.id).or(mentioned);
}
