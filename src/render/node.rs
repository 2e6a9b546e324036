//! A node's line, as HotSpot's `Node::dump` prints it.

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

    /// `young` stands where an old node has its `o`.
    fn write(self, line: &mut String, young: &str) {
        line.push_str(if self.old { "o" } else { young });
        line.push_str(itoa::Buffer::new().format(self.idx));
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

/// An edge among a node's inputs or outputs: an index, `_` for null, or a bad pointer.
pub fn edge(graph: &Graph, edge: Edge) -> String {
    let mut text = String::new();
    LineWriter { line: &mut text, graph, labels: &Labels::default() }.edge(edge, "");
    text
}

/// The whole line, in the style of the JDK that the graph comes from.
pub fn line(node: NodeRef) -> String {
    let mut line = String::new();
    write_line(&mut line, node, &Labels::default());
    line
}

pub fn write_line(line: &mut String, node: NodeRef, labels: &Labels) {
    let mut writer = LineWriter { line, graph: node.graph, labels };
    writer.head(node);
    writer.required(node);
    if !node.precedence().is_empty() {
        writer.line.push_str(" |");
        writer.edges(node.precedence());
    }
    writer.line.push_str(if node.graph.style.pads_edges() { " [[" } else { " [[ " });
    writer.edges(&node.outputs);
    line.extend(["]] ", node.spec.as_str()]);
    node.orig.iter().for_each(|orig| line.extend([" !orig=", orig]));
    node.notes.iter().for_each(|&notes| line.extend([" !jvms:", node.graph.jvm_state(notes).text.as_str()]));
}

/// It goes without `write!`, which would take most of the time of a long listing.
struct LineWriter<'a> {
    line: &'a mut String,
    graph: &'a Graph,
    labels: &'a Labels,
}

impl LineWriter<'_> {
    fn head(&mut self, node: NodeRef) {
        if let LineStyle::Aligned { width } = self.graph.style {
            let used = node.idx.checked_ilog10().unwrap_or(0) as usize + 1 + usize::from(node.old);
            self.line.extend((used..width.into()).map(|_| ' '));
        }
        Label::of(node).write(self.line, self.young());
        let gap = if self.graph.style == LineStyle::Tabbed { "\t" } else { "  " };
        self.line.extend([gap, node.name(), gap, "=== "]);
    }

    fn young(&self) -> &'static str {
        if self.graph.style.pads_edges() { " " } else { "" }
    }

    fn required(&mut self, node: NodeRef) {
        let required = node.required();
        let Some(arguments) = node.arguments else { return self.edges(required) };
        let (fixed, passed) = required.split_at(required.len().min(arguments.first as usize));
        let gap = if self.graph.style.pads_edges() { "" } else { " " };
        self.edges(fixed);
        match arguments.kind {
            _ if passed.is_empty() => {}
            ArgumentKind::Call => self.line.push('('),
            ArgumentKind::Returns => self.line.extend(["returns", gap]),
            ArgumentKind::Exception => self.line.extend(["exception", gap]),
        }
        self.edges(passed);
        self.line.push_str(if arguments.kind == ArgumentKind::Call { ")" } else { "" });
    }

    fn edges(&mut self, edges: &[Edge]) {
        for &edge in edges {
            self.edge(edge, self.young());
            self.line.push(' ');
        }
    }

    fn edge(&mut self, edge: Edge, young: &str) {
        match edge {
            Edge::Null => self.line.push('_'),
            Edge::To(id) => self.labels.get(self.graph, id).write(self.line, young),
            Edge::Wild(address) | Edge::Unreadable(address) => self.line.push_str(&format!("?{address:#x}")),
        }
    }
}
