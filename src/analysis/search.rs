//! Breadth-first searches of the graph, with the meaning that HotSpot's `dump_bfs` and `dump(depth)` give them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Graph, LineStyle, NodeId, NodeRef, Presence, Type, TypeKind};

/// A set of HotSpot's type categories.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Categories(u8);

impl Categories {
    pub const CONTROL: Self = Self(1);
    pub const DATA: Self = Self(2);
    pub const MEMORY: Self = Self(4);
    pub const OTHER: Self = Self(8);
    pub const MIXED: Self = Self(16);
    pub const ALL: Self = Self(31);

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn of_scalar(ty: &Type) -> Self {
        match ty.kind {
            TypeKind::Control => Self::CONTROL,
            TypeKind::Memory => Self::MEMORY,
            TypeKind::Top | TypeKind::Bottom | TypeKind::Abio => Self::OTHER,
            _ => Self::DATA,
        }
    }

    /// A tuple has those of its fields, and is mixed if they differ.
    pub fn of(graph: &Graph, ty: &Type) -> Self {
        let TypeKind::Tuple(fields) = &ty.kind else { return Self::of_scalar(ty) };
        let all = fields.iter().map(|&field| Self::of_scalar(graph.ty(field))).fold(Self::default(), Self::with);
        if all.0.count_ones() > 1 { all.with(Self::MIXED) } else { all }
    }

    /// Whether the node's type is known, and has one of these categories.
    pub fn describes(self, node: NodeRef) -> bool {
        node.bottom_type().is_some_and(|ty| self.meets(Self::of(node.graph, ty)))
    }

    /// `None` if the answer depends on a type that isn't known.
    fn accepts(self, node: NodeRef) -> Option<bool> {
        if self == Self::ALL || (self.meets(Self::CONTROL) && node.is_cfg) {
            return Some(true);
        }
        if self.is_empty() {
            return Some(false);
        }
        node.ty.is_ok().then(|| self.describes(node))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Search {
    pub depth: u32,
    pub inputs: bool,
    pub outputs: bool,
    /// The nodes to pass through.
    pub visit: Categories,
    /// The nodes to list without passing through them.
    pub boundary: Categories,
    /// Lists only a shortest path to this node.
    pub target: Option<NodeId>,
    /// Lists all paths to the target that are no longer than `depth`.
    pub all_paths: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reached {
    pub id: NodeId,
    pub distance: u32,
    /// The steps from here to the target, when all paths were asked for.
    pub remaining: u32,
}

#[derive(Default)]
pub struct Outcome {
    /// Definitions before their uses, if the search went one way.
    pub nodes: Vec<Reached>,
    /// How many nodes were left out because their category isn't known.
    pub untyped: usize,
}

impl Search {
    pub fn run(&self, start: NodeRef) -> Outcome {
        let mut nodes = vec![Reached { id: start.id, distance: 0, remaining: 0 }];
        let mut positions = FxHashMap::from_iter([(start.id, 0)]);
        let mut sources: Vec<Vec<usize>> = vec![Vec::new()];
        let mut untyped = FxHashSet::default();
        for at in 0.. {
            let Some(&Reached { id, distance, .. }) = nodes.get(at).filter(|at| at.distance < self.depth) else {
                break;
            };
            let node = start.graph.node(id);
            if at > 0 && (self.visit.accepts(node) != Some(true) || node.is("Root")) {
                continue;
            }
            let inputs = node.required_inputs().map(|(_, input)| input).filter(|_| self.inputs);
            for next in inputs.chain(node.uses().filter(|_| self.outputs)).filter(|&next| next != node) {
                match self.visit.with(self.boundary).accepts(next) {
                    _ if next == start => {}
                    Some(true) => {}
                    Some(false) => continue,
                    None => {
                        untyped.insert(next.id);
                        continue;
                    }
                }
                let position = *positions.entry(next.id).or_insert_with(|| {
                    nodes.push(Reached { id: next.id, distance: distance + 1, remaining: 0 });
                    sources.push(Vec::new());
                    nodes.len() - 1
                });
                sources[position].push(at);
            }
        }
        if let Some(target) = self.target {
            let mut on_path = vec![false; nodes.len()];
            positions.get(&target).inspect(|&&target| self.trace_back(target, &mut nodes, &sources, &mut on_path));
            nodes =
                nodes.into_iter().zip(on_path).filter_map(|(node, is_on_path)| is_on_path.then_some(node)).collect();
        }
        if !self.outputs {
            nodes.reverse();
        }
        Outcome { nodes, untyped: untyped.len() }
    }

    fn trace_back(&self, target: usize, nodes: &mut [Reached], sources: &[Vec<usize>], on_path: &mut [bool]) {
        on_path[target] = true;
        let mut queue = std::collections::VecDeque::from([target]);
        while let Some(at) = queue.pop_front() {
            // A node's first source is the one that found it, and so lies on a shortest path.
            let wanted = if self.all_paths { usize::MAX } else { usize::from(at > 0) };
            let remaining = nodes[at].remaining + 1;
            for &source in sources[at].iter().take(wanted) {
                if !on_path[source] && nodes[source].distance + remaining <= self.depth {
                    (on_path[source], nodes[source].remaining) = (true, remaining);
                    queue.push_back(source);
                }
            }
        }
    }
}

/// What `Node::dump(depth)` or `dump_ctrl(depth)` lists: inputs for a positive depth, outputs for a negative one.
pub fn surroundings(start: NodeRef, depth: i64, only_control: bool) -> Vec<NodeId> {
    let steps = u32::try_from(depth.unsigned_abs()).unwrap_or(u32::MAX);
    if !matches!(start.graph.style, LineStyle::Aligned { .. }) {
        return surroundings_before_bfs(start, steps, depth > 0, only_control);
    }
    let visit = if only_control { Categories::CONTROL } else { Categories::ALL };
    let search = Search { depth: steps, inputs: depth > 0, outputs: depth < 0, visit, ..Search::default() };
    search.run(start).nodes.into_iter().map(|reached| reached.id).collect()
}

/// JDKs without `dump_bfs` follow precedence edges too, leave out Root and top, and go by `is_CFG` alone.
fn surroundings_before_bfs(start: NodeRef, steps: u32, upward: bool, only_control: bool) -> Vec<NodeId> {
    let mut nodes = vec![(start.id, 0)];
    let mut seen = FxHashSet::from_iter([start.id]);
    for at in 0.. {
        let Some(&(id, distance)) = nodes.get(at).filter(|&&(_, distance)| distance < steps) else { break };
        let node = start.graph.node(id).data();
        let edges = if upward { &node.inputs } else { &node.outputs };
        let next = edges.iter().filter_map(|&edge| start.graph.follow(edge)).filter(|next| seen.insert(next.id));
        let listed = next.filter(|next| (next.is_cfg || !only_control) && !next.is_top() && !next.is("Root"));
        nodes.extend(listed.map(|next| (next.id, distance + 1)));
    }
    if upward {
        nodes.reverse();
    }
    nodes.into_iter().map(|(id, _)| id).collect()
}

/// Every known node. The live ones come first, in the order of `root->dump(9999)`, then the others by their kind.
pub fn everything(graph: &Graph) -> Vec<NodeId> {
    let dumped = graph.root().map(|root| surroundings(root, i64::MAX, false)).unwrap_or_default();
    let mut rank = vec![0; graph.nodes.len()];
    dumped.iter().enumerate().for_each(|(at, id)| rank[id.position()] = at + 1);
    let mut nodes: Vec<NodeRef> = graph.known().collect();
    let rank = |node: &NodeRef| if node.presence == Presence::Live { rank[node.id.position()] } else { 0 };
    nodes.sort_by_cached_key(|node| (node.presence, rank(node), node.old, node.idx));
    nodes.into_iter().map(|node| node.id).collect()
}

/// The known nodes that pass the test, by index, with old ones last.
pub fn find(graph: &Graph, mut test: impl FnMut(NodeRef) -> bool) -> Vec<NodeId> {
    let mut nodes: Vec<NodeRef> = graph.known().filter(|&node| test(node)).collect();
    nodes.sort_by_key(|node| (node.old, node.idx));
    nodes.into_iter().map(|node| node.id).collect()
}
