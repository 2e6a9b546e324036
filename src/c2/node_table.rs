//! Gives each node that is met its place in the model, with its index and class alone.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::NodeObject;
use super::liveness::NodeLiveness;
use crate::debuginfo::{Field, Layout};
use crate::hotspot::{Getter, Object, Slot};
use crate::model::{Absence, ClassId, Edge, Fact, Graph, Node, NodeId};

/// Far past any `MaxNodeLimit` in use.
const MAX_NODES: usize = 10_000_000;
/// A damaged count must not cost memory.
const MAX_EXPECTED: usize = 1_000_000;

pub struct NodeTable<'v> {
    pub compile: Object<'v>,
    pub liveness: NodeLiveness,
    pub graph: Graph,
    ids: HashMap<u64, NodeId, BuildHasherDefault<NeighbourHasher>>,
    by_vtable: FxHashMap<u64, Kind>,
    /// By vtable and, for a spill copy, its reason.
    classes: FxHashMap<(u64, Option<&'static str>), ClassId>,
    /// Beside `graph.classes`.
    class_infos: Vec<ClassInfo>,
}

/// What all nodes with one vtable share.
#[derive(Clone, Copy)]
struct Kind {
    layout: &'static Layout,
    idx: &'static Field,
    /// `None` for spill copies.
    class: Option<ClassId>,
}

struct ClassInfo {
    layout: &'static Layout,
    /// `None` for projections.
    is_cfg: Option<bool>,
}

impl<'v> NodeTable<'v> {
    pub fn new(compile: Object<'v>, has_matched: bool) -> Self {
        let (graph, ids, by_vtable, classes, class_infos) = Default::default();
        NodeTable {
            compile,
            liveness: NodeLiveness::new(compile, has_matched),
            graph,
            ids,
            by_vtable,
            classes,
            class_infos,
        }
    }

    pub fn reserve(&mut self, nodes: usize) {
        // Nodes that C2 counts as dead may be mentioned too.
        self.graph.nodes.reserve(2 * nodes.min(MAX_EXPECTED));
        self.ids.reserve(2 * nodes.min(MAX_EXPECTED));
    }

    pub fn mention(&mut self, address: u64) -> Edge {
        if address == 0 {
            return Edge::Null;
        }
        match self.ids.get(&address).map(|&id| Ok(id)).unwrap_or_else(|| self.add(address)) {
            Ok(id) => Edge::To(id),
            Err(Absence::Unreadable(_)) => Edge::Unreadable(address),
            Err(_) => Edge::Wild(address),
        }
    }

    /// The node at `address`, if it has been read and has an `in(0)`.
    pub fn with_control(&self, address: u64) -> Option<Edge> {
        let id = *self.ids.get(&address)?;
        (*self.graph.nodes[id.position()].inputs.first()? != Edge::Null).then_some(Edge::To(id))
    }

    /// The node in a field of the `Compile`.
    pub fn mention_field(&mut self, field: &'static str) -> Fact<NodeId> {
        match self.mention(self.compile.uint(field)?) {
            Edge::To(id) => Ok(id),
            Edge::Null => Err(Absence::Null(field.into())),
            Edge::Wild(address) => Err(Absence::invalid(format!("{field} is {address:#x}: not a node"))),
            Edge::Unreadable(address) => Err(Absence::Unreadable(address)),
        }
    }

    pub fn object(&self, id: NodeId) -> (NodeObject<'v>, ClassId) {
        let node = &self.graph.nodes[id.position()];
        let (address, class) = node.address.zip(node.class).expect("the table gives every node both");
        (NodeObject(Object { vm: self.compile.vm, layout: self.class_infos[class.position()].layout, address }), class)
    }

    /// `None` where it differs from node to node.
    pub fn is_cfg(&self, class: ClassId) -> Option<bool> {
        self.class_infos[class.position()].is_cfg
    }

    fn add(&mut self, address: u64) -> Fact<NodeId> {
        let (vm, id) = (self.compile.vm, NodeId::at(self.graph.nodes.len()));
        if id.position() == MAX_NODES {
            return Err(Absence::Unreadable(address));
        }
        let vtable = vm.memory.word(address)?;
        let kind =
            self.by_vtable.get(&vtable).map(|&kind| Ok(kind)).unwrap_or_else(|| self.add_kind(vtable, address))?;
        let object = NodeObject(Object { vm, layout: kind.layout, address });
        let class = kind.class.map_or_else(|| self.class_of(vtable, object), Ok)?;
        let node = Node::mentioned(object.scalar(kind.idx)? as u32, Absence::NotRead);
        self.graph.nodes.push(Node {
            address: Some(address),
            class: Some(class),
            old: self.liveness.is_old(address),
            ..node
        });
        self.ids.insert(address, id);
        Ok(id)
    }

    fn add_kind(&mut self, vtable: u64, address: u64) -> Fact<Kind> {
        let object = NodeObject::at(self.compile.vm, address)?;
        let class = (!object.is_spill_copy()).then(|| self.class_of(vtable, object)).transpose()?;
        let kind = Kind { layout: object.layout, idx: object.own_field("_idx")?, class };
        self.by_vtable.insert(vtable, kind);
        Ok(kind)
    }

    fn class_of(&mut self, vtable: u64, object: NodeObject) -> Fact<ClassId> {
        Ok(match self.classes.entry((vtable, object.spill_reason())) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                self.graph.classes.push(object.class()?);
                let is_cfg = (!object.is("ProjNode")).then(|| class_is_cfg(object));
                self.class_infos.push(ClassInfo { layout: object.layout, is_cfg });
                *place.insert(ClassId::at(self.class_infos.len() - 1))
            }
        })
    }
}

/// Keeps the nodes of one page together in the table. They are mostly met together, and so cost few cache misses.
#[derive(Default)]
struct NeighbourHasher(u64);

impl Hasher for NeighbourHasher {
    fn write_u64(&mut self, address: u64) {
        // The table takes the low bits for the position, and the high ones to tell entries apart.
        const HIGH: u64 = 0xff << 56;
        self.0 = FxBuildHasher.hash_one(address >> 12).wrapping_add((address & 0xfff) >> 7)
            ^ (FxBuildHasher.hash_one(address) & HIGH);
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("the keys are addresses");
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// The method's own code also answers for a class that is newer than c2scope.
fn class_is_cfg(node: NodeObject) -> bool {
    let by_code = || {
        let method = Slot::find(node.vm, "ProjNode", "is_CFG").and_then(|slot| slot.of(node.vm, node.address)).ok()?;
        method.getter(node.vm).filter(Getter::is_fixed)?.value(node.vm, 0).ok()
    };
    node.is_cfg() == Ok(true) || by_code() == Some(1)
}
