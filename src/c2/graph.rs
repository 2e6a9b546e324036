//! Walks a compilation's graph. All about a node is read in one visit, since a second would cost its cache misses again.

use super::details::Details;
use super::edges::EdgeFields;
use super::loops::PlacementReader;
use super::roster::Roster;
use crate::hotspot::Object;
use crate::model::{Absence, Edge, Fact, NodeId, Presence};

pub struct GraphReader<'v> {
    pub roster: Roster<'v>,
    fields: Fact<EdgeFields>,
    details: Details<'v>,
    placements: Option<PlacementReader<'v>>,
    /// By node. One that has only been mentioned may lie past the end.
    is_read: Vec<bool>,
    /// All nodes before this position have been read.
    read: usize,
    /// The addresses of one list of edges at a time.
    addresses: Vec<u64>,
}

impl<'v> GraphReader<'v> {
    /// `gvn` holds the table of types in use.
    pub fn new(roster: Roster<'v>, gvn: Option<Object<'v>>, placements: Option<PlacementReader<'v>>) -> Self {
        let (fields, details) = (EdgeFields::new(roster.compile.vm), Details::new(roster.compile, gvn));
        GraphReader { roster, fields, details, placements, is_read: Vec::new(), read: 0, addresses: Vec::new() }
    }

    /// Reads Root and top, every node that has been mentioned, and all that these lead to.
    pub fn read_all(&mut self) {
        // Without these layouts every node would pass for a wild pointer, or no projection for control.
        let vm = self.roster.compile.vm;
        if vm.build.missing_dwarf.is_some() && !vm.layout("ProjNode").is_ok_and(|class| class.field("_con").is_some()) {
            self.roster.graph.root = Err(Absence::not_in_build("known layout of its nodes"));
            return;
        }
        self.roster.graph.root = self.roster.mention_field("_root");
        self.roster.graph.top = self.roster.mention_field("_top").ok();
        self.read_live();
        self.read_mentioned();
        // A bailout clears `_root`, and leaves the nodes as they were.
        let graph = &mut self.roster.graph;
        if matches!(graph.root, Err(Absence::Null(_)))
            && let Some(root) = graph.top.and_then(|top| graph.node(top).input(0))
            && root.is("Root")
        {
            graph.root = Ok(root.id);
        }
    }

    /// Reads the nodes mentioned since the last time, and all that they lead to through inputs and outputs.
    pub fn read_mentioned(&mut self) {
        // Depth first, because a node's neighbours mostly lie beside it, in the target and so in the model too.
        let mut pending: Vec<usize> = (self.read..self.roster.graph.nodes.len()).collect();
        while let Some(position) = pending.pop() {
            let known = self.roster.graph.nodes.len();
            self.read_once(NodeId::at(position));
            pending.extend(known..self.roster.graph.nodes.len());
        }
        self.read = self.roster.graph.nodes.len();
    }

    /// Reads what Root and top lead to through inputs.
    fn read_live(&mut self) {
        let mut pending: Vec<NodeId> = self.roster.graph.root.iter().copied().chain(self.roster.graph.top).collect();
        while let Some(id) = pending.pop() {
            if !self.read_once(id) {
                continue;
            }
            let node = &mut self.roster.graph.nodes[id.position()];
            if node.presence == Presence::Detached {
                node.presence = Presence::Live;
                pending.extend(node.inputs.iter().filter_map(|edge| edge.node()));
            }
        }
    }

    /// Whether this was the first time.
    fn read_once(&mut self, id: NodeId) -> bool {
        self.is_read.resize(self.roster.graph.nodes.len(), false);
        let is_new = !std::mem::replace(&mut self.is_read[id.position()], true);
        if is_new {
            self.read_node(id);
        }
        is_new
    }

    fn read_node(&mut self, id: NodeId) {
        let object = self.roster.object(id);
        let inputs = self.read_edges(|fields, addresses| fields.inputs(*object, addresses));
        let outputs = self.read_edges(|fields, addresses| fields.outputs(*object, addresses));
        let node = &mut self.roster.graph.nodes[id.position()];
        node.damage = inputs.as_ref().err().or(outputs.as_ref().err()).cloned();
        (node.inputs, node.req) = inputs.unwrap_or_default();
        (node.outputs, ()) = outputs.unwrap_or_default();
        node.presence = self.roster.census.presence(object.address, node.idx);
        self.details.fill(&mut self.roster.graph, id, object);
        self.placements.iter().for_each(|placements| placements.fill(&mut self.roster, id));
    }

    fn read_edges<T>(&mut self, read: impl FnOnce(&EdgeFields, &mut Vec<u64>) -> Fact<T>) -> Fact<(Vec<Edge>, T)> {
        let also = read(self.fields.as_ref().map_err(Clone::clone)?, &mut self.addresses)?;
        Ok((self.addresses.iter().map(|&address| self.roster.mention(address)).collect(), also))
    }
}
