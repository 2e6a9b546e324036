//! What keeps the page small: a text stands in it once, and a step holds only the rows that it changes.

use rustc_hash::FxHashMap;

use crate::analysis::recording::Side;
use crate::model::{Graph, NodeId};

/// Names a node in all steps of the page.
pub type Identity = u32;

/// By the nodes of one step's graph.
#[derive(Default)]
pub struct Identities(Vec<Identity>);

impl Identities {
    pub fn of_one(graph: &Graph) -> Self {
        Identities(graph.all().map(|node| node.id.0).collect())
    }

    pub fn of_step(side: &Side) -> Self {
        Identities(side.graph().all().map(|node| side.identity(node.id).0).collect())
    }

    pub fn of(&self, id: NodeId) -> Identity {
        self.0[id.position()]
    }

    pub fn all(&self, nodes: &[NodeId]) -> Vec<Identity> {
        nodes.iter().map(|&id| self.of(id)).collect()
    }
}

/// A position in the page's list of texts.
pub type TextId = usize;

#[derive(Default)]
pub struct Texts(FxHashMap<String, TextId>);

impl Texts {
    pub fn add(&mut self, text: &str) -> TextId {
        let next = self.0.len();
        *self.0.entry(super::plain(text)).or_insert(next)
    }

    pub fn into_list(self) -> Vec<String> {
        let mut list = vec![String::new(); self.0.len()];
        self.0.into_iter().for_each(|(text, id)| list[id] = text);
        list
    }
}

/// The new rows. `None` deletes one.
pub type Changes<Row> = Vec<(Identity, Option<Row>)>;

/// A row for each node of the latest step.
pub struct Table<Row>(FxHashMap<Identity, Row>);

impl<Row> Default for Table<Row> {
    fn default() -> Self {
        Table(FxHashMap::default())
    }
}

impl<Row: Clone + PartialEq> Table<Row> {
    pub fn replace(&mut self, rows: FxHashMap<Identity, Row>) -> Changes<Row> {
        let deleted = self.0.keys().filter(|id| !rows.contains_key(id)).map(|&id| (id, None));
        let written = rows.iter().filter(|&(id, row)| self.0.get(id) != Some(row));
        let mut changes: Changes<Row> = deleted.chain(written.map(|(&id, row)| (id, Some(row.clone())))).collect();
        changes.sort_by_key(|&(id, _)| id);
        self.0 = rows;
        changes
    }
}
