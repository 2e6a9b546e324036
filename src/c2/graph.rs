//! Discovers a compilation's nodes and reads each once.

use rustc_hash::FxHashMap;

use super::NodeObject;
use crate::hotspot::{Object, Vm};
use crate::model::{Absence, ClassId, Edge, Fact, Graph, Node, NodeId, Presence};

/// Far past any `MaxNodeLimit` in use.
const MAX_NODES: usize = 10_000_000;

pub struct GraphReader<'v> {
    vm: &'v Vm<'v>,
    compile: Object<'v>,
    graph: Graph,
    /// Beside `graph.nodes`.
    objects: Vec<NodeObject<'v>>,
    edges: FxHashMap<u64, Edge>,
    /// By vtable.
    classes: FxHashMap<u64, ClassId>,
}

impl<'v> GraphReader<'v> {
    pub fn new(compile: Object<'v>) -> Self {
        let (graph, objects) = (Graph::default(), Vec::new());
        GraphReader {
            vm: compile.vm,
            compile,
            graph,
            objects,
            edges: FxHashMap::default(),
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
        let object = NodeObject::at(self.vm, address)?;
        let class = Some(self.class_of(object)?);
        self.graph.nodes.push(Node {
            address: Some(address),
            class,
            ..Node::mentioned(object.idx()?, Absence::NotRead)
        });
        self.objects.push(object);
        Ok(NodeId::at(self.objects.len() - 1))
    }

    fn class_of(&mut self, object: NodeObject) -> Fact<ClassId> {
        let vtable = self.vm.memory.word(object.address)?;
        if let Some(&class) = self.classes.get(&vtable) {
            return Ok(class);
        }
        let class = ClassId::at(self.graph.classes.len());
        self.graph.classes.push(object.class()?);
        self.classes.insert(vtable, class);
        Ok(class)
    }

    fn mention_field(&mut self, field: &'static str) -> Fact<NodeId> {
        let address = NodeObject::in_field(self.compile, field)?.address;
        self.mention(address).node().ok_or(Absence::Unreadable(address))
    }

    /// Reads every node that has been mentioned, and all that they lead to through inputs and outputs.
    pub fn read_all(&mut self) {
        self.graph.root = self.mention_field("_root");
        self.graph.top = self.mention_field("_top").ok();
        let mut next = 0;
        while next < self.objects.len() {
            self.read_node(next);
            next += 1;
        }
        self.mark_live();
    }

    fn read_node(&mut self, position: usize) {
        let object = self.objects[position];
        let mut damage = None;
        let mut edges = |addresses: Fact<Vec<u64>>| -> Vec<Edge> {
            let addresses = addresses.map_err(|why| damage = Some(why)).unwrap_or_default();
            addresses.into_iter().map(|address| self.mention(address)).collect()
        };
        let (inputs, outputs) = (edges(object.input_addresses()), edges(object.output_addresses()));
        let node = &mut self.graph.nodes[position];
        node.req = object.req().map_or(0, |req| req.min(inputs.len() as u64) as u32);
        (node.inputs, node.outputs, node.damage) = (inputs, outputs, damage);
        node.presence = Presence::Detached;
        node.is_cfg = object.is_cfg().unwrap_or(false);
        node.igv_idx = object.uint("_igv_idx").ok();
        node.projection = object.is("ProjNode").then(|| object.uint("_con").ok()).flatten().map(|con| con as u32);
    }

    fn mark_live(&mut self) {
        let mut pending: Vec<NodeId> = self.graph.root.iter().copied().chain(self.graph.top).collect();
        while let Some(id) = pending.pop() {
            let node = &mut self.graph.nodes[id.position()];
            if node.presence == Presence::Detached {
                node.presence = Presence::Live;
                pending.extend(node.inputs.iter().filter_map(|edge| edge.node()));
            }
        }
    }

    pub fn finish(self) -> Graph {
        self.graph
    }
}
