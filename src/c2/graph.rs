//! Walks a compilation's graph in two steps: it reads the nodes, and then turns their pointers into edges.

use super::address_queue::AddressQueue;
use super::details::{Describer, Job, dump_order, line_style};
use super::edges::{EdgeArray, EdgeFields};
use super::liveness::Reachability;
use super::loops::PlacementReader;
use super::node_table::NodeTable;
use crate::model::{Absence, Edge, Fact, Graph, NodeId, NodePart};

pub struct GraphReader<'v> {
    pub table: NodeTable<'v>,
    /// Counts for the nodes that have yet to be linked.
    pub placements: Option<PlacementReader<'v>>,
    fields: Fact<EdgeFields>,
    describer: Describer<'v>,
    queue: AddressQueue,
    reach: Reachability,
    /// The nodes before this position have been read. Until one is linked, each of its pointers counts as wild.
    read: usize,
    linked: usize,
    /// One array of pointers at a time.
    addresses: Vec<u64>,
}

impl<'v> GraphReader<'v> {
    pub fn new(mut table: NodeTable<'v>, describer: Describer<'v>) -> Self {
        (table.graph.style, table.graph.dump_order) = (line_style(table.compile), dump_order(table.compile));
        table.liveness.note_what_was_read(&mut table.graph.side_tables);
        let (fields, (queue, reach, addresses)) = (EdgeFields::new(table.compile.vm), Default::default());
        GraphReader { table, placements: None, fields, describer, queue, reach, read: 0, linked: 0, addresses }
    }

    /// Reads Root and top, and all that they lead to.
    pub fn read_from_root(&mut self) {
        // Without these fields every node would pass for a wild pointer.
        let idx = self.table.compile.vm.object("Node", 0).and_then(|node| node.address_of("_idx"));
        if let Err(why) = self.fields.as_ref().map_err(Clone::clone).and(idx) {
            self.table.graph.root = Err(why);
            return;
        }
        self.table.graph.root = self.table.mention_field("_root");
        self.table.graph.top = self.table.mention_field("_top").ok();
        self.read();
    }

    /// Completes every node so far, and says which of them are live.
    pub fn link_from_root(&mut self) {
        self.read_mentioned();
        let graph = &mut self.table.graph;
        self.reach.mark_live(graph);
        // A bailout clears `_root`, and leaves the nodes as they were.
        if matches!(graph.root, Err(Absence::Null(_)))
            && let Some(root) = graph.top.and_then(|top| graph.node(top).input(0))
            && root.is("Root")
        {
            graph.root = Ok(root.id);
        }
    }

    /// Reads and links the nodes mentioned since the last time, and all that they lead to through inputs and outputs.
    pub fn read_mentioned(&mut self) {
        while self.linked < self.table.graph.nodes.len() {
            if self.linked == self.read {
                self.read();
            }
            self.link(NodeId::at(self.linked));
            self.linked += 1;
        }
    }

    pub fn finish(mut self) -> Graph {
        self.read_mentioned();
        self.describer.finish(&mut self.table.graph);
        self.table.graph
    }

    fn read(&mut self) {
        loop {
            while self.read < self.table.graph.nodes.len() {
                self.read_node(NodeId::at(self.read));
                self.read += 1;
            }
            let Some(address) = self.queue.pop() else { return };
            self.table.mention(address);
        }
    }

    fn read_node(&mut self, id: NodeId) {
        let (object, class) = self.table.object(id);
        let arrays = self.fields.as_ref().map_err(Clone::clone).and_then(|fields| fields.arrays(*object));
        let [inputs, outputs] = arrays.unwrap_or_else(|why| [Err(why.clone()), Err(why)]);
        let (inputs, outputs) = (self.read_pointers(inputs), self.read_pointers(outputs));
        let is_cfg = self.table.is_cfg(class).map_or_else(|| object.is_cfg(), Ok);
        let node = &mut self.table.graph.nodes[id.position()];
        node.damage = inputs.as_ref().err().or(outputs.as_ref().err()).cloned().map(Box::new);
        ((node.inputs, node.req), (node.outputs, _)) = (inputs.unwrap_or_default(), outputs.unwrap_or_default());
        (node.presence, node.is_cfg) = (self.table.liveness.presence(object.address, node.idx), is_cfg == Ok(true));
        is_cfg.err().into_iter().for_each(|why| node.note_unread(NodePart::IsCfg, why));
        let is_removed = node.damage.is_none() && node.required().iter().all(|&input| input == Edge::Null);
        let job = Job { id, node: object.handle(), class, idx: node.idx, old: node.old, is_removed };
        self.describer.describe(job, &mut self.table.graph);
    }

    /// With the number of those that are required.
    fn read_pointers(&mut self, array: Fact<EdgeArray>) -> Fact<(Vec<Edge>, u32)> {
        let array = array?;
        array.read_into(self.table.compile.vm, &mut self.addresses)?;
        self.addresses.iter().for_each(|&address| self.queue.add(address));
        let unlinked = |&address: &u64| if address == 0 { Edge::Null } else { Edge::Wild(address) };
        Ok((self.addresses.iter().map(unlinked).collect(), array.required as u32))
    }

    fn link(&mut self, id: NodeId) {
        let node = &mut self.table.graph.nodes[id.position()];
        let (mut inputs, mut outputs) = (std::mem::take(&mut node.inputs), std::mem::take(&mut node.outputs));
        for edge in inputs.iter_mut().chain(&mut outputs) {
            if let Edge::Wild(address) = *edge {
                *edge = self.table.mention(address);
            }
        }
        let node = &mut self.table.graph.nodes[id.position()];
        (node.inputs, node.outputs) = (inputs, outputs);
        self.reach.add(node);
        self.placements.iter().for_each(|placements| placements.fill(&mut self.table, id));
    }
}
