//! A node, and what an edge can hold.

use std::collections::BTreeMap;

use pyo3::prelude::*;

use super::compilation::Compilation;
use super::records::{Method, Position};
use super::shared::{SharedCompilation, identified_by_key};
use super::structure::{Block, Loop};
use super::types::Type;
use super::{repr, text};
use crate::error::{Error, Result};
use crate::model::{Edge, JvmStateId, NodeId, NodeRef, Presence, Provenance, TypeId};
use crate::render::json::{AttributesView, TypeView};
use crate::render::pictures;

#[pyclass(frozen, eq, ord, hash, from_py_object, module = "c2scope")]
#[derive(Clone)]
pub struct Node {
    shared: SharedCompilation,
    id: NodeId,
}

identified_by_key!(Node);

impl PartialOrd for Node {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.key().cmp(&other.key()))
    }
}

#[pyclass(frozen, eq, hash, get_all, module = "c2scope")]
#[derive(PartialEq, Hash)]
pub struct BadPointer {
    address: u64,
    readable: bool,
}

#[pymethods]
impl BadPointer {
    fn __repr__(&self) -> String {
        repr("BadPointer", format_args!("{:#x}", self.address))
    }
}

/// What a `Node*` that isn't null holds.
#[derive(IntoPyObject)]
pub enum Pointee {
    Node(Node),
    Bad(BadPointer),
}

impl Pointee {
    pub fn of(shared: &SharedCompilation, edge: Edge) -> Option<Self> {
        match edge {
            Edge::Null => None,
            Edge::To(id) => Some(Pointee::Node(Node::new(shared, id))),
            Edge::Wild(address) => Some(Pointee::Bad(BadPointer { address, readable: true })),
            Edge::Unreadable(address) => Some(Pointee::Bad(BadPointer { address, readable: false })),
        }
    }

    pub fn list(shared: &SharedCompilation, edges: &[Edge]) -> Vec<Option<Self>> {
        edges.iter().map(|&edge| Pointee::of(shared, edge)).collect()
    }
}

impl Node {
    pub fn new(shared: &SharedCompilation, id: NodeId) -> Self {
        Node { shared: shared.clone(), id }
    }

    pub fn list(shared: &SharedCompilation, ids: impl IntoIterator<Item = NodeId>) -> Vec<Self> {
        ids.into_iter().map(|id| Node::new(shared, id)).collect()
    }

    pub fn id_in(&self, shared: &SharedCompilation) -> Result<NodeId> {
        match self.shared.identity() == shared.identity() {
            true => Ok(self.id),
            false => Err(Error::usage(format!("{} belongs to another compilation, or another moment", self.get()))),
        }
    }

    pub fn is_of_class(node: NodeRef, name: &str) -> bool {
        node.is(name) || name.strip_suffix("Node").is_some_and(|short| short.is_empty() || node.is(short))
    }

    fn get(&self) -> NodeRef<'_> {
        self.shared.graph().node(self.id)
    }

    fn key(&self) -> impl Ord + std::hash::Hash {
        (self.get().old, self.get().idx, self.shared.identity(), self.id)
    }

    fn edges(&self, edges: &[Edge]) -> Result<Vec<Option<Pointee>>> {
        let node = self.get();
        match node.damage.as_deref() {
            Some(why) => Err(why.blocks(&format!("a list of {node}'s edges"))),
            None if node.presence == Presence::Mentioned => {
                Err(Error::unavailable(format!("{node} is only mentioned, so its edges are not known")))
            }
            None => Ok(Pointee::list(&self.shared, edges)),
        }
    }

    fn positions(&self, state: Option<JvmStateId>) -> Option<Vec<Position>> {
        Some(self.shared.graph().jvm_state(state?).positions.iter().map(Position::from).collect())
    }

    fn attributes(&self) -> AttributesView {
        self.get().into()
    }

    fn type_at(&self, id: Option<TypeId>) -> Option<Type> {
        Some(Type(TypeView::new(self.shared.graph(), id?)))
    }

    fn control(&self) -> Option<NodeId> {
        self.shared.locations().control(self.id)
    }
}

#[pymethods]
impl Node {
    #[getter]
    fn compilation(&self) -> Compilation {
        Compilation(self.shared.clone())
    }

    #[getter]
    fn idx(&self) -> u32 {
        self.get().idx
    }

    #[getter]
    fn name(&self) -> Option<&str> {
        self.get().class().map(|class| class.name.as_str())
    }

    #[getter]
    fn classes(&self) -> Vec<String> {
        self.get().class().map(|class| class.base_classes.clone()).unwrap_or_default()
    }

    #[getter]
    fn address(&self) -> Option<u64> {
        self.get().address
    }

    #[getter]
    fn igv_idx(&self) -> Option<u64> {
        self.get().igv_idx
    }

    #[getter]
    fn presence(&self) -> &'static str {
        self.get().presence.name()
    }

    #[getter]
    fn old(&self) -> bool {
        self.get().old
    }

    #[getter]
    fn is_cfg(&self) -> Option<bool> {
        (self.get().presence != Presence::Mentioned).then_some(self.get().is_cfg)
    }

    #[getter]
    fn damage(&self) -> Option<String> {
        self.get().damage.as_ref().map(ToString::to_string)
    }

    #[getter]
    fn inputs(&self) -> Result<Vec<Option<Pointee>>> {
        self.edges(self.get().required())
    }

    #[getter]
    fn precedence(&self) -> Result<Vec<Option<Pointee>>> {
        self.edges(self.get().precedence())
    }

    #[getter]
    fn outputs(&self) -> Result<Vec<Option<Pointee>>> {
        self.edges(&self.get().outputs)
    }

    #[getter]
    fn spec(&self) -> &str {
        self.get().data().spec.as_str().trim()
    }

    #[getter]
    fn projection(&self) -> Option<u32> {
        self.get().projection
    }

    #[getter]
    fn role(&self) -> Option<&'static str> {
        self.attributes().role
    }

    #[getter]
    fn main_idx(&self) -> Option<u32> {
        self.attributes().main_idx
    }

    #[getter]
    fn strip_mined(&self) -> Option<bool> {
        self.attributes().strip_mined
    }

    #[getter]
    fn test(&self) -> Option<&'static str> {
        self.attributes().test
    }

    #[getter]
    fn dependency(&self) -> Option<&'static str> {
        self.attributes().dependency
    }

    #[getter]
    fn alias_index(&self) -> Option<u32> {
        self.attributes().alias_index
    }

    #[getter]
    fn live_range(&self) -> Option<u32> {
        self.attributes().live_range
    }

    #[getter]
    fn register(&self) -> Option<String> {
        self.attributes().register
    }

    #[getter]
    fn stub(&self) -> Option<String> {
        self.attributes().stub
    }

    #[getter]
    fn trap_reason(&self) -> Option<String> {
        self.attributes().trap_reason
    }

    #[getter]
    fn jvms_offsets(&self) -> Option<Vec<BTreeMap<&'static str, u32>>> {
        self.attributes().jvms_offsets
    }

    #[getter]
    fn unread(&self) -> BTreeMap<&'static str, String> {
        self.attributes().unread
    }

    #[getter]
    fn target(&self) -> Option<Method> {
        self.get().attributes().target.as_deref().cloned().map(Method)
    }

    #[getter]
    fn jvms_map(&self) -> Option<u64> {
        self.get().attributes().jvms_map
    }

    #[getter]
    fn dom_depth(&self) -> Option<u32> {
        let recomputed = || self.shared.locations().dominators.depth(self.id);
        if self.shared.locations().provenance == Provenance::Stored {
            self.get().placement.dom_depth
        } else {
            recomputed()
        }
    }

    fn fields(&self) -> PyResult<BTreeMap<String, Option<String>>> {
        let fields = self.shared.memory.fields(&self.shared, self.get())?.into_iter();
        Ok(fields.map(|field| (format!("{}::{}", field.owner, field.name), field.value)).collect())
    }

    fn history<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("json")?.call_method1("loads", (self.shared.memory.history(&self.shared, self.get())?,))
    }

    #[getter(r#type)]
    fn bottom_type(&self) -> Option<Type> {
        self.type_at(self.get().ty.clone().ok())
    }

    #[getter]
    fn gvn_type(&self) -> Option<Type> {
        self.type_at(self.get().gvn_type)
    }

    #[getter]
    fn jvms(&self) -> Option<Vec<Position>> {
        self.positions(self.get().jvms)
    }

    #[getter]
    fn notes(&self) -> Option<Vec<Position>> {
        self.positions(self.get().notes)
    }

    #[getter]
    fn ctrl(&self) -> Option<Node> {
        self.control().map(|id| Node::new(&self.shared, id))
    }

    #[getter]
    fn idom(&self) -> Option<Node> {
        self.shared.locations().dominators.idom(self.id).map(|id| Node::new(&self.shared, id))
    }

    #[getter]
    fn dominators(&self) -> Vec<Node> {
        Node::list(&self.shared, self.control().into_iter().flat_map(|id| self.shared.locations().dominators.chain(id)))
    }

    #[getter(r#loop)]
    fn innermost_loop(&self) -> Option<Loop> {
        self.shared.locations().loop_of(self.id).map(|id| Loop::new(&self.shared, id))
    }

    #[getter]
    fn block(&self) -> Option<Block> {
        self.shared.block_of(self.id).map(|position| Block::new(&self.shared, position))
    }

    fn is_a(&self, name: &str) -> bool {
        Node::is_of_class(self.get(), name)
    }

    fn dominates(&self, other: &Node) -> Result<bool> {
        let locations = self.shared.locations();
        let controls = self.control().zip(locations.control(other.id_in(&self.shared)?));
        let answer = controls.and_then(|(own, others)| locations.dominators.dominates(own, others));
        answer.ok_or_else(|| {
            Error::unavailable(format!("it is not known whether {} dominates {}", self.get(), other.get()))
        })
    }

    pub fn __str__(&self) -> String {
        text(pictures::line(self.get(), &Default::default()))
    }

    fn __repr__(&self) -> String {
        repr("Node", self.get())
    }
}
