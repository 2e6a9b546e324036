//! Discovers a compilation's nodes and reads each once.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::NodeObject;
use super::details::Details;
use super::edges::EdgeFields;
use super::presence::Census;
use crate::hotspot::Object;
use crate::model::{Absence, ClassId, Edge, Fact, Graph, Node, NodeId, Presence};

/// Far past any `MaxNodeLimit` in use.
const MAX_NODES: usize = 10_000_000;
/// A damaged count must not cost memory.
const MAX_EXPECTED: usize = 100_000;

pub struct GraphReader<'v> {
    compile: Object<'v>,
    census: Census,
    pub graph: Graph,
    /// Beside `graph.nodes`.
    objects: Vec<NodeObject<'v>>,
    /// All nodes before this position have been read.
    read: usize,
    /// Beside `graph.nodes`: whether a node has been read, which may be before its turn.
    is_read: Vec<bool>,
    edges: FxHashMap<u64, Edge>,
    /// Beside `graph.classes`: `is_CFG`, unless it differs from node to node.
    is_control: Vec<Option<bool>>,
    /// The first node met with each vtable stands for its class.
    first_of_class: FxHashMap<u64, NodeObject<'v>>,
    /// By vtable and, for a spill copy, its reason.
    classes: FxHashMap<(u64, Option<&'static str>), ClassId>,
}

impl<'v> GraphReader<'v> {
    pub fn new(compile: Object<'v>, has_matched: bool) -> Self {
        GraphReader {
            compile,
            census: Census::new(compile, has_matched),
            graph: Graph::default(),
            objects: Vec::new(),
            read: 0,
            is_read: Vec::new(),
            is_control: Vec::new(),
            edges: FxHashMap::default(),
            first_of_class: FxHashMap::default(),
            classes: FxHashMap::default(),
        }
    }

    /// Enters the node at `address` into the graph, with its index and class alone.
    pub fn mention(&mut self, address: u64) -> Edge {
        if address == 0 {
            return Edge::Null;
        }
        if let Some(&edge) = self.edges.get(&address) {
            return edge;
        }
        let edge = match self.add(address) {
            Ok(id) => Edge::To(id),
            Err(Absence::Unreadable(_)) => Edge::Unreadable(address),
            Err(_) => Edge::Wild(address),
        };
        self.edges.insert(address, edge);
        edge
    }

    fn add(&mut self, address: u64) -> Fact<NodeId> {
        if self.objects.len() == MAX_NODES {
            return Err(Absence::Unreadable(address));
        }
        let (class, object) = self.identify(address)?;
        self.graph.nodes.push(Node {
            address: Some(address),
            class: Some(class),
            old: self.census.is_old(address),
            ..Node::mentioned(object.idx()?, Absence::NotRead)
        });
        self.objects.push(object);
        self.is_read.push(false);
        Ok(NodeId::at(self.objects.len() - 1))
    }

    fn identify(&mut self, address: u64) -> Fact<(ClassId, NodeObject<'v>)> {
        let vtable = self.compile.vm.memory.word(address)?;
        let first = match self.first_of_class.entry(vtable) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => *place.insert(NodeObject::at(self.compile.vm, address)?),
        };
        let object = NodeObject(Object { address, ..first.0 });
        let class = match self.classes.entry((vtable, object.spill_reason())) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                self.graph.classes.push(object.class()?);
                self.is_control.push((!object.is("ProjNode")).then(|| object.is_cfg() == Ok(true)));
                *place.insert(ClassId::at(self.graph.classes.len() - 1))
            }
        };
        Ok((class, object))
    }

    fn mention_field(&mut self, field: &'static str) -> Fact<NodeId> {
        match self.mention(self.compile.uint(field)?) {
            Edge::To(id) => Ok(id),
            Edge::Null => Err(Absence::Null(field.into())),
            Edge::Wild(address) => Err(Absence::invalid(format!("{field} is {address:#x}: not a node"))),
            Edge::Unreadable(address) => Err(Absence::Unreadable(address)),
        }
    }

    /// Reads Root and top, every node that has been mentioned, and all that these lead to.
    pub fn read_all(&mut self, expected: usize) {
        // Without these layouts every node would pass for a wild pointer, or no projection for control.
        let vm = self.compile.vm;
        if vm.build.missing_dwarf.is_some() && !vm.layout("ProjNode").is_ok_and(|class| class.field("_con").is_some()) {
            self.graph.root = Err(Absence::not_in_build("known layout of its nodes"));
            return;
        }
        let expected = expected.min(MAX_EXPECTED);
        self.graph.nodes.reserve(expected);
        self.edges.reserve(expected);
        self.graph.root = self.mention_field("_root");
        self.graph.top = self.mention_field("_top").ok();
        self.read_live();
        self.read_mentioned();
        // A bailout clears `_root`, and leaves the nodes as they were.
        if matches!(self.graph.root, Err(Absence::Null(_)))
            && let Some(root) = self.graph.top.and_then(|top| self.graph.node(top).input(0))
            && root.is("Root")
        {
            self.graph.root = Ok(root.id);
        }
    }

    /// Reads the nodes mentioned since the last time, and all that they lead to through inputs and outputs.
    pub fn read_mentioned(&mut self) {
        let fields = EdgeFields::new(self.compile.vm);
        // Depth first, because a node's neighbours mostly lie beside it, in the target and so in the model too.
        let mut pending: Vec<usize> = (self.read..self.objects.len()).collect();
        while let Some(position) = pending.pop() {
            let known = self.objects.len();
            self.read_node(position, &fields);
            pending.extend(known..self.objects.len());
        }
        self.read = self.objects.len();
    }

    /// Whether this was the first time.
    fn read_node(&mut self, position: usize, fields: &Fact<EdgeFields>) -> bool {
        if std::mem::replace(&mut self.is_read[position], true) {
            return false;
        }
        let object = self.objects[position];
        let inputs = fields.clone().and_then(|fields| fields.inputs(object.0));
        let outputs = fields.clone().and_then(|fields| fields.outputs(object.0));
        let damage = inputs.as_ref().err().or(outputs.as_ref().err()).cloned();
        let (inputs, req) = inputs.unwrap_or_default();
        let mut edges = |addresses: &[u64]| addresses.iter().map(|&address| self.mention(address)).collect();
        let (inputs, outputs) = (edges(&inputs), edges(&outputs.unwrap_or_default()));
        let node = &mut self.graph.nodes[position];
        (node.inputs, node.req, node.outputs, node.damage) = (inputs, req, outputs, damage);
        node.presence = self.census.presence(object.address, node.idx);
        let by_class = node.class.and_then(|class| self.is_control[class.position()]);
        node.is_cfg = by_class.unwrap_or_else(|| object.is_cfg() == Ok(true));
        true
    }

    /// Reads what Root and top lead to through inputs.
    fn read_live(&mut self) {
        let fields = EdgeFields::new(self.compile.vm);
        let mut pending: Vec<NodeId> = self.graph.root.iter().copied().chain(self.graph.top).collect();
        while let Some(id) = pending.pop() {
            let is_new = self.read_node(id.position(), &fields);
            let node = &mut self.graph.nodes[id.position()];
            if is_new && node.presence == Presence::Detached {
                node.presence = Presence::Live;
                pending.extend(node.inputs.iter().filter_map(|edge| edge.node()));
            }
        }
    }

    /// Adds what is particular to each node's class. `gvn` holds the table of types in use.
    pub fn describe_all(&mut self, gvn: Option<Object<'v>>) {
        let mut details = Details::new(self.compile, gvn);
        for (position, &object) in self.objects[..self.read].iter().enumerate() {
            details.fill(&mut self.graph, NodeId::at(position), object);
        }
    }
}
