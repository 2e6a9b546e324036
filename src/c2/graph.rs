//! Walks a compilation's graph, and reads each node once.

use super::details::{Describer, Job, line_style};
use super::edges::{EdgeArray, EdgeFields};
use super::loops::PlacementReader;
use super::presence::Reach;
use super::roster::Roster;

use crate::model::{Absence, Edge, Fact, Graph, NodeId};

pub struct GraphReader<'v> {
    pub roster: Roster<'v>,
    fields: Fact<EdgeFields>,
    describer: Describer<'v>,
    placements: Option<PlacementReader<'v>>,
    reach: Reach,
    /// All nodes before this position have been read.
    read: usize,
    /// The addresses of one list of edges at a time.
    addresses: Vec<u64>,
}

impl<'v> GraphReader<'v> {
    pub fn new(mut roster: Roster<'v>, describer: Describer<'v>, placements: Option<PlacementReader<'v>>) -> Self {
        roster.graph.style = line_style(roster.compile);
        let fields = EdgeFields::new(roster.compile.vm);
        GraphReader { roster, fields, describer, placements, reach: Reach::default(), read: 0, addresses: Vec::new() }
    }

    pub fn finish(mut self) -> Graph {
        self.read_mentioned();
        self.describer.finish(&mut self.roster.graph);
        self.roster.graph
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
        self.read_mentioned();
        self.reach.mark_live(&mut self.roster.graph);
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
        // In the model's own order, so that every pass over it runs straight through memory.
        while self.read < self.roster.graph.nodes.len() {
            self.read_node(NodeId::at(self.read));
            self.read += 1;
        }
    }

    fn read_node(&mut self, id: NodeId) {
        let (object, class) = self.roster.object(id);
        let arrays = self.fields.as_ref().map_err(Clone::clone).and_then(|fields| fields.arrays(*object));
        let [inputs, outputs] =
            arrays.unwrap_or_else(|why| [Err(why.clone()), Err(why)]).map(|array| self.read_edges(array?));
        let is_cfg = self.roster.is_cfg(class).unwrap_or_else(|| object.is_cfg() == Ok(true));
        let node = &mut self.roster.graph.nodes[id.position()];
        node.damage = inputs.as_ref().err().or(outputs.as_ref().err()).cloned();
        ((node.inputs, node.req), (node.outputs, _)) = (inputs.unwrap_or_default(), outputs.unwrap_or_default());
        (node.presence, node.is_cfg) = (self.roster.census.presence(object.address, node.idx), is_cfg);
        self.reach.add(node);
        let is_removed = node.damage.is_none() && node.required().iter().all(|&input| input == Edge::Null);
        let job = Job { id, node: object.handle(), class, idx: node.idx, old: node.old, is_removed };
        self.describer.describe(job, &mut self.roster.graph);
        self.placements.iter().for_each(|placements| placements.fill(&mut self.roster, id));
    }

    /// With the number of those that are required.
    fn read_edges(&mut self, array: EdgeArray) -> Fact<(Vec<Edge>, u32)> {
        array.read_into(self.roster.compile.vm, &mut self.addresses)?;
        Ok((self.addresses.iter().map(|&address| self.roster.mention(address)).collect(), array.required as u32))
    }
}
