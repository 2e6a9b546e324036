//! The node graph, and the handle through which it is walked.

use std::ops::Deref;
use std::sync::Arc;

use super::{Absence, Class, Edge, Fact, JvmState, JvmStateId, LineStyle, Node, NodeId, Presence, Text, Type, TypeId};

#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    /// In no order that means anything. An index (`_idx`) need not be unique: matching keeps old nodes beside new ones.
    pub nodes: Vec<Node>,
    pub classes: Vec<Class>,
    pub types: Vec<Type>,
    pub jvm_states: Vec<Arc<JvmState>>,
    pub style: LineStyle,
    pub dump_order: DumpOrder,
    /// `Compile::_root`; after a bailout, the Root that other nodes still lead to.
    pub root: Fact<NodeId>,
    pub top: Option<NodeId>,
    /// The nodes that IGVN has yet to visit.
    pub worklist: Fact<Vec<NodeId>>,
    pub side_tables: SideTables,
}

/// Whether the tables were read that tell more about every node. Without one, no node has that fact.
#[derive(Clone, Debug, PartialEq)]
pub struct SideTables {
    /// They tell foreign and old nodes.
    pub arenas: Fact<()>,
    pub dead_list: Fact<()>,
    pub gvn_types: Fact<()>,
    pub notes: Fact<()>,
    /// The loop optimiser's controls, loops and dominators.
    pub placements: Fact<()>,
}

impl SideTables {
    pub fn unknown(why: &Absence) -> Self {
        let [arenas, dead_list, gvn_types, notes, placements] = std::array::from_fn(|_| Err(why.clone()));
        SideTables { arenas, dead_list, gvn_types, notes, placements }
    }
}

/// How the JDK's `Node::dump(depth)` walks the graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DumpOrder {
    /// `dump_nodes` also follows precedence edges, leaves out Root and top, and tells control by `is_CFG` alone.
    #[default]
    Nodes,
    /// As `dump_bfs` does.
    Bfs,
}

impl Default for Graph {
    fn default() -> Self {
        Graph {
            nodes: Vec::new(),
            classes: Vec::new(),
            types: Vec::new(),
            jvm_states: Vec::new(),
            style: LineStyle::default(),
            root: Err(Absence::NotRead),
            top: None,
            worklist: Err(Absence::NotRead),
            dump_order: DumpOrder::default(),
            side_tables: SideTables::unknown(&Absence::NotRead),
        }
    }
}

impl Graph {
    pub fn node(&self, id: NodeId) -> NodeRef<'_> {
        NodeRef { graph: self, id }
    }

    pub fn follow(&self, edge: Edge) -> Option<NodeRef<'_>> {
        edge.node().map(|id| self.node(id))
    }

    /// `?` where the edge leads to no node.
    pub fn index_text(&self, edge: Edge) -> String {
        self.follow(edge).map_or("?".to_owned(), |node| node.idx.to_string())
    }

    /// Every node, those that are only mentioned included.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = NodeRef<'_>> + Clone {
        (0..self.nodes.len()).map(|position| self.node(NodeId::at(position)))
    }

    /// The nodes whose own facts are known.
    pub fn known(&self) -> impl DoubleEndedIterator<Item = NodeRef<'_>> + Clone {
        self.all().filter(|node| node.presence != Presence::Mentioned)
    }

    /// Whether some node is only mentioned, so that a walk may end early.
    pub fn is_partial(&self) -> bool {
        self.nodes.iter().any(|node| node.presence == Presence::Mentioned)
    }

    pub fn root(&self) -> Option<NodeRef<'_>> {
        self.root.as_ref().ok().map(|&id| self.node(id))
    }

    /// The node with this index. Of several, the current one wins over an old, dead or detached one.
    pub fn by_idx(&self, idx: u32) -> Option<NodeRef<'_>> {
        self.all().filter(|node| node.idx == idx).min_by_key(|node| (node.old, node.presence))
    }

    pub fn by_address(&self, address: u64) -> Option<NodeRef<'_>> {
        self.all().find(|node| node.address == Some(address))
    }

    /// Every text that can hold a name of the application's.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut Text> {
        let specs = self.nodes.iter_mut().map(|node| Arc::make_mut(&mut node.spec));
        let types = self.types.iter_mut().map(|ty| &mut ty.text);
        specs.chain(types).chain(self.jvm_states.iter_mut().map(|state| &mut Arc::make_mut(state).text))
    }

    pub fn ty(&self, id: TypeId) -> &Type {
        &self.types[id.position()]
    }

    pub fn jvm_state(&self, id: JvmStateId) -> &JvmState {
        &self.jvm_states[id.position()]
    }
}

/// A node together with its graph. It dereferences to the node's own facts.
#[derive(Clone, Copy)]
pub struct NodeRef<'g> {
    pub graph: &'g Graph,
    pub id: NodeId,
}

impl<'g> NodeRef<'g> {
    pub fn data(self) -> &'g Node {
        &self.graph.nodes[self.id.position()]
    }

    pub fn class(self) -> Option<&'g Class> {
        self.data().class.map(|class| &self.graph.classes[class.position()])
    }

    /// `CountedLoop`, or `?` for a node that is only mentioned.
    pub fn name(self) -> &'g str {
        self.class().map_or("?", |class| &class.name)
    }

    /// Whether the node's class is `class` or derives from it. The name goes without `Node`: `is("Loop")`.
    pub fn is(self, class: &str) -> bool {
        self.class().is_some_and(|own| own.is(class))
    }

    /// The matcher makes a new top first, and the old graph still has its own.
    pub fn is_top(self) -> bool {
        self.graph.top == Some(self.id) || (self.old && self.name() == "Con")
    }

    /// False for a new node while the matcher is still wiring it up, and for an old node afterwards.
    pub fn is_of_roots_generation(self) -> bool {
        self.graph.root().is_none_or(|root| root.old == self.old)
    }

    /// `Node::is_block_start`
    pub fn starts_block(self) -> bool {
        self.is("Start") || (self.is("Region") && self.input(0) == Some(self))
    }

    /// `in(position)`, if there is a node there.
    pub fn input(self, position: usize) -> Option<NodeRef<'g>> {
        self.graph.follow(*self.data().inputs.get(position)?)
    }

    /// The required inputs that are nodes, with their positions.
    pub fn required_inputs(self) -> impl Iterator<Item = (usize, NodeRef<'g>)> {
        (0..self.data().required().len()).filter_map(move |position| Some((position, self.input(position)?)))
    }

    /// All inputs that are nodes, precedence edges included.
    pub fn defs(self) -> impl DoubleEndedIterator<Item = NodeRef<'g>> {
        self.data().inputs.iter().filter_map(move |&edge| self.graph.follow(edge))
    }

    pub fn uses(self) -> impl DoubleEndedIterator<Item = NodeRef<'g>> {
        self.data().outputs.iter().filter_map(move |&edge| self.graph.follow(edge))
    }

    pub fn bottom_type(self) -> Option<&'g Type> {
        self.data().ty.as_ref().ok().map(|&id| self.graph.ty(id))
    }
}

impl Deref for NodeRef<'_> {
    type Target = Node;

    fn deref(&self) -> &Node {
        self.data()
    }
}

impl PartialEq for NodeRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// `591 CastII`
impl std::fmt::Display for NodeRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", if self.old { "o" } else { "" }, self.idx)?;
        self.class().iter().try_for_each(|class| write!(f, " {}", class.name))
    }
}
