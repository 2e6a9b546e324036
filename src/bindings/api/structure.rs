//! Loops and blocks.

use pyo3::prelude::*;

use super::moment::{Moment, identified_by_key};
use super::node::{Node, Pointee};
use super::{repr, text};
use crate::error::Result;
use crate::model::{self, BlockName, LoopId, LoopRole, LoopTree};
use crate::render::loops;

#[pyclass(frozen, eq, hash, from_py_object, module = "c2scope")]
#[derive(Clone)]
pub struct Loop {
    pub moment: Moment,
    pub id: LoopId,
}

identified_by_key!(Loop);

impl Loop {
    /// `id` is of the moment's tree.
    pub fn new(moment: &Moment, id: LoopId) -> Self {
        Loop { moment: moment.clone(), id }
    }

    fn key(&self) -> impl PartialEq + std::hash::Hash {
        (self.moment.identity(), self.moment.places().provenance.name(), self.id)
    }

    fn tree(&self) -> &LoopTree {
        self.moment.tree().expect("a loop comes from a tree")
    }

    fn data(&self) -> &model::Loop {
        self.tree().get(self.id)
    }
}

#[pymethods]
impl Loop {
    #[getter]
    fn head(&self) -> Option<Pointee> {
        Pointee::of(&self.moment, self.data().head)
    }

    #[getter]
    fn tail(&self) -> Option<Pointee> {
        Pointee::of(&self.moment, self.data().tail)
    }

    #[getter]
    fn parent(&self) -> Option<Loop> {
        self.data().parent.map(|id| Loop::new(&self.moment, id))
    }

    #[getter]
    fn children(&self) -> Vec<Loop> {
        let children = self.tree().subtree(self.id).filter(|(_, each)| each.parent == Some(self.id));
        children.map(|(id, _)| Loop::new(&self.moment, id)).collect()
    }

    #[getter]
    fn nest(&self) -> u32 {
        self.data().nest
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
        let mut ids = self.moment.places().nodes_in(self.id);
        ids.sort_by_key(|&id| self.moment.graph().node(id).idx);
        Node::list(&self.moment, ids)
    }

    #[getter]
    fn faults(&self) -> Vec<String> {
        loops::faults(self.moment.graph(), self.data())
    }

    fn __contains__(&self, node: &Node) -> bool {
        let innermost = node.id_in(&self.moment).ok().and_then(|id| self.moment.places().loop_of(id));
        innermost.is_some_and(|innermost| self.tree().enclosing(innermost).any(|id| id == self.id))
    }

    fn __str__(&self) -> String {
        text(loops::line(self.moment.graph(), self.data(), false).trim())
    }

    fn __repr__(&self) -> String {
        repr("Loop", self.data().name(self.moment.graph()))
    }
}

#[pyclass(frozen, eq, hash, module = "c2scope")]
pub struct Block {
    moment: Moment,
    position: usize,
}

identified_by_key!(Block);

impl Block {
    pub fn new(moment: &Moment, position: usize) -> Self {
        Block { moment: moment.clone(), position }
    }

    fn key(&self) -> impl PartialEq + std::hash::Hash {
        (self.moment.identity(), self.position)
    }

    fn data(&self) -> &model::Block {
        &self.moment.blocks()[self.position]
    }

    fn whole(&self) -> Result<&model::Block> {
        let block = self.data();
        block.damage.as_ref().map_or(Ok(block), |why| Err(why.blocks(&format!("all of block {}", block.name))))
    }

    fn named(&self, name: &BlockName) -> Option<Block> {
        self.moment.block_named(*name).map(|position| Block::new(&self.moment, position))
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
        Ok(Pointee::list(&self.moment, &self.whole()?.nodes))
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
    fn frequency(&self) -> Option<f64> {
        Some(self.data().frequency).filter(|frequency| !frequency.is_nan())
    }

    fn __repr__(&self) -> String {
        repr("Block", self.data().name)
    }
}
