//! A node's line, as HotSpot's `Node::dump` prints it.

use std::fmt::{self, Display, Formatter};

use crate::model::{ArgumentKind, Edge, Graph, LineStyle, NodeId, NodeRef};

/// How a node is named among another's edges.
#[derive(Clone, Copy)]
struct Label {
    idx: u32,
    old: bool,
}

impl Label {
    fn of(node: NodeRef) -> Self {
        Label { idx: node.idx, old: node.old }
    }
}

/// Every node's label in one small table. In a long listing, visiting each neighbour would cost most of the time.
#[derive(Default)]
pub struct Labels(Vec<Label>);

impl Labels {
    pub fn of(graph: &Graph) -> Self {
        Labels(graph.all().map(Label::of).collect())
    }

    fn get(&self, graph: &Graph, id: NodeId) -> Label {
        self.0.get(id.position()).copied().unwrap_or_else(|| Label::of(graph.node(id)))
    }
}

impl Display for Label {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.old { write!(f, "o{}", self.idx) } else { write!(f, "{}", self.idx) }
    }
}

/// An edge among a node's inputs or outputs: an index, `_` for null, or a bad pointer.
pub fn edge(graph: &Graph, edge: Edge) -> impl Display {
    fmt::from_fn(move |f| match edge {
        Edge::Null => f.write_str("_"),
        Edge::To(id) => Label::of(graph.node(id)).fmt(f),
        Edge::Wild(address) | Edge::Unreadable(address) => write!(f, "?{address:#x}"),
    })
}

/// The whole line, in the style of the JDK that the graph comes from.
pub fn line(node: NodeRef) -> impl Display {
    fmt::from_fn(move |f| line_with(node, &Labels::default()).fmt(f))
}

pub fn line_with(node: NodeRef, labels: &Labels) -> impl Display {
    fmt::from_fn(move |f| {
        write_head(f, node)?;
        write_required(f, node, labels)?;
        if !node.precedence().is_empty() {
            f.write_str(" |")?;
            write_edges(f, node.graph, labels, node.precedence())?;
        }
        f.write_str(if node.graph.style.pads_edges() { " [[" } else { " [[ " })?;
        write_edges(f, node.graph, labels, &node.outputs)?;
        write!(f, "]] {}", node.spec)?;
        node.orig.iter().try_for_each(|orig| write!(f, " !orig={orig}"))?;
        node.notes.iter().try_for_each(|&notes| write!(f, " !jvms:{}", node.graph.jvm_state(notes).text))
    })
}

fn write_head(f: &mut Formatter, node: NodeRef) -> fmt::Result {
    let (idx, name, age) = (node.idx, node.name(), if node.old { 'o' } else { ' ' });
    match node.graph.style {
        LineStyle::Tabbed => write!(f, "{age}{idx}\t{name}\t=== "),
        LineStyle::Spaced => write!(f, "{age}{idx}  {name}  === "),
        LineStyle::Aligned { width } => {
            let used = idx.checked_ilog10().unwrap_or(0) as usize + 1 + usize::from(node.old);
            let padding = usize::from(width).saturating_sub(used);
            write!(f, "{:padding$}{}  {name}  === ", "", edge(node.graph, Edge::To(node.id)))
        }
    }
}

fn write_required(f: &mut Formatter, node: NodeRef, labels: &Labels) -> fmt::Result {
    let (graph, required) = (node.graph, node.required());
    let Some(arguments) = node.arguments else { return write_edges(f, graph, labels, required) };
    let (fixed, passed) = required.split_at(required.len().min(arguments.first as usize));
    let gap = if graph.style.pads_edges() { "" } else { " " };
    write_edges(f, graph, labels, fixed)?;
    match arguments.kind {
        _ if passed.is_empty() => {}
        ArgumentKind::Call => f.write_str("(")?,
        ArgumentKind::Returns => write!(f, "returns{gap}")?,
        ArgumentKind::Exception => write!(f, "exception{gap}")?,
    }
    write_edges(f, graph, labels, passed)?;
    f.write_str(if arguments.kind == ArgumentKind::Call { ")" } else { "" })
}

fn write_edges(f: &mut Formatter, graph: &Graph, labels: &Labels, edges: &[Edge]) -> fmt::Result {
    for &each in edges {
        match each.node().map(|id| labels.get(graph, id)) {
            Some(label) if graph.style.pads_edges() && !label.old => write!(f, " {}", label.idx)?,
            Some(label) => label.fmt(f)?,
            None => edge(graph, each).fmt(f)?,
        }
        f.write_str(" ")?;
    }
    Ok(())
}
