//! Loops and blocks.

use pyo3::prelude::*;

use super::node::{Node, Pointee};
use super::shared::{SharedCompilation, identified_by_key};
use super::{repr, text};
use crate::error::Result;
use crate::model::{self, BlockName, LoopId, LoopRole, LoopTree};
use crate::render::loops;

#[pyclass(frozen, eq, hash, from_py_object, module = "c2scope")]
#[derive(Clone)]
pub struct Loop {
    pub shared: SharedCompilation,
    pub id: LoopId,
}

identified_by_key!(Loop);

impl Loop {
    /// `id` is of the shared's tree.
    pub fn new(shared: &SharedCompilation, id: LoopId) -> Self {
        Loop { shared: shared.clone(), id }
    }

    fn key(&self) -> impl PartialEq + std::hash::Hash {
        (self.shared.identity(), self.shared.locations().provenance.name(), self.id)
    }

    fn tree(&self) -> &LoopTree {
        self.shared.tree().expect("a loop comes from a tree")
    }

    fn data(&self) -> &model::Loop {
        self.tree().get(self.id)
    }
}

#[pymethods]
impl Loop {
    #[getter]
    fn head(&self) -> Option<Pointee> {
        Pointee::of(&self.shared, self.data().head)
    }

    #[getter]
    fn tail(&self) -> Option<Pointee> {
        Pointee::of(&self.shared, self.data().tail)
    }

    #[getter]
    fn parent(&self) -> Option<Loop> {
        self.data().parent.map(|id| Loop::new(&self.shared, id))
    }

    #[getter]
    fn children(&self) -> Vec<Loop> {
        let children = self.tree().subtree(self.id).filter(|(_, each)| each.parent == Some(self.id));
        children.map(|(id, _)| Loop::new(&self.shared, id)).collect()
    }

    #[getter]
    fn nest(&self) -> u32 {
        self.data().nest
    }

    #[getter]
    fn address(&self) -> Option<u64> {
        self.data().address
    }

    #[getter]
    fn counted(&self) -> bool {
        self.data().counted
    }

    #[getter]
    fn body(&self) -> Vec<Option<Pointee>> {
        Pointee::list(&self.shared, &self.data().body)
    }

    #[getter]
    fn irreducible(&self) -> bool {
        self.data().irreducible
    }

    #[getter]
    fn role(&self) -> Option<&'static str> {
        self.data().role.map(LoopRole::name)
    }

    #[getter]
    fn strip_mined(&self) -> bool {
        self.data().strip_mined
    }

    #[getter]
    fn nodes(&self) -> Vec<Node> {
        let mut ids = self.shared.locations().nodes_in(self.id);
        ids.sort_by_key(|&id| self.shared.graph().node(id).idx);
        Node::list(&self.shared, ids)
    }

    #[getter]
    fn faults(&self) -> Vec<String> {
        loops::faults(self.shared.graph(), self.data())
    }

    fn __contains__(&self, node: &Node) -> bool {
        let innermost = node.id_in(&self.shared).ok().and_then(|id| self.shared.locations().loop_of(id));
        innermost.is_some_and(|innermost| self.tree().enclosing(innermost).any(|id| id == self.id))
    }

    fn __str__(&self) -> String {
        text(loops::line(self.shared.graph(), self.data(), false).trim())
    }

    fn __repr__(&self) -> String {
        repr("Loop", self.data().name(self.shared.graph()))
    }
}

#[pyclass(frozen, eq, hash, module = "c2scope")]
pub struct Block {
    shared: SharedCompilation,
    position: usize,
}

identified_by_key!(Block);

impl Block {
    pub fn new(shared: &SharedCompilation, position: usize) -> Self {
        Block { shared: shared.clone(), position }
    }

    fn key(&self) -> impl PartialEq + std::hash::Hash {
        (self.shared.identity(), self.position)
    }

    fn data(&self) -> &model::Block {
        &self.shared.blocks()[self.position]
    }

    fn whole(&self) -> Result<&model::Block> {
        let block = self.data();
        block.damage.as_ref().map_or(Ok(block), |why| Err(why.blocks(&format!("all of block {}", block.name))))
    }

    fn named(&self, name: &BlockName) -> Option<Block> {
        self.shared.block_named(*name).map(|position| Block::new(&self.shared, position))
    }
}

#[pymethods]
impl Block {
    #[getter]
    fn name(&self) -> String {
        self.data().name.to_string()
    }

    #[getter]
    fn nodes(&self) -> Result<Vec<Option<Pointee>>> {
        Ok(Pointee::list(&self.shared, &self.whole()?.nodes))
    }

    #[getter]
    fn predecessors(&self) -> Result<Vec<Block>> {
        Ok(self.whole()?.predecessors.iter().filter_map(|name| self.named(name)).collect())
    }

    #[getter]
    fn successors(&self) -> Result<Vec<Block>> {
        Ok(self.whole()?.successors.iter().filter_map(|name| self.named(name)).collect())
    }

    #[getter]
    fn idom(&self) -> Option<Block> {
        self.named(self.data().idom.as_ref()?)
    }

    #[getter]
    fn dom_depth(&self) -> u32 {
        self.data().dom_depth
    }

    #[getter(r#loop)]
    fn in_loop(&self) -> Option<u32> {
        self.data().in_loop.map(|each| each.id)
    }

    #[getter]
    fn loop_depth(&self) -> Option<u32> {
        self.data().in_loop.map(|each| each.depth)
    }

    #[getter]
    fn damage(&self) -> Option<String> {
        self.data().damage.as_ref().map(ToString::to_string)
    }

    #[getter]
    fn frequency(&self) -> Option<f64> {
        Some(self.data().frequency).filter(|frequency| !frequency.is_nan())
    }

    fn __repr__(&self) -> String {
        repr("Block", self.data().name)
    }
}
