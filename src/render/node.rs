//! A node's line, as HotSpot's `Node::dump` prints it.

use std::fmt::{self, Display};

use crate::model::{Edge, Graph, NodeRef};

/// An edge among a node's inputs or outputs: an index, `_` for null, or a bad pointer.
pub fn edge(graph: &Graph, edge: Edge) -> impl Display {
    fmt::from_fn(move |f| match edge {
        Edge::Null => f.write_str("_"),
        Edge::To(id) => write!(f, "{}{}", if graph.node(id).old { "o" } else { "" }, graph.node(id).idx),
        Edge::Wild(address) | Edge::Unreadable(address) => write!(f, "?{address:#x}"),
    })
}

pub fn line(node: NodeRef) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, " {}  {}  === ", node.idx, node.name())?;
        node.required().iter().try_for_each(|&input| write!(f, "{} ", edge(node.graph, input)))?;
        f.write_str(" [[ ")?;
        node.outputs.iter().try_for_each(|&output| write!(f, "{} ", edge(node.graph, output)))?;
        write!(f, "]] {}", node.spec)
    })
}
