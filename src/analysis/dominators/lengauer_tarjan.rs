//! Immediate dominators in O(m log n), after Lengauer and Tarjan (1979). petgraph's iterative algorithm is quadratic
//! where one Region merges the exits of a long chain, as the exception paths of many calls do.

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};

/// A vertex's number in depth-first preorder.
type Number = u32;
const NONE: Number = Number::MAX;

/// By vertex. `None` for `entry`, and for what it doesn't lead to.
pub fn immediate_dominators<N>(graph: &DiGraph<N, ()>, entry: NodeIndex) -> Vec<Option<NodeIndex>> {
    let (mut numbers, mut vertices, mut parents) = (vec![NONE; graph.node_count()], Vec::new(), Vec::new());
    let mut pending = vec![(entry, 0)];
    while let Some((vertex, parent)) = pending.pop() {
        if numbers[vertex.index()] == NONE {
            let number = vertices.len() as Number;
            numbers[vertex.index()] = number;
            vertices.push(vertex);
            parents.push(parent);
            pending.extend(graph.neighbors(vertex).map(|next| (next, number)));
        }
    }

    let count = vertices.len();
    let own_numbers = || Vec::from_iter(0..count as Number);
    let mut forest = Forest { semi: own_numbers(), ancestor: vec![NONE; count], best: own_numbers(), path: Vec::new() };
    // The vertices that wait for their semidominator's subtree, as one linked list for each semidominator.
    let (mut first_waiting, mut next_waiting) = (vec![NONE; count], vec![NONE; count]);
    let mut idoms = vec![0; count];
    for number in (1..count).rev() {
        let predecessors = graph.neighbors_directed(vertices[number], Incoming).map(|from| numbers[from.index()]);
        for from in predecessors.filter(|&from| from != NONE) {
            let best = forest.best_above(from);
            forest.semi[number] = forest.semi[number].min(forest.semi[best as usize]);
        }
        next_waiting[number] = std::mem::replace(&mut first_waiting[forest.semi[number] as usize], number as Number);
        let parent = parents[number];
        forest.ancestor[number] = parent;
        let mut waiting = std::mem::replace(&mut first_waiting[parent as usize], NONE);
        while waiting != NONE {
            let best = forest.best_above(waiting);
            idoms[waiting as usize] = if forest.semi[best as usize] < parent { best } else { parent };
            waiting = next_waiting[waiting as usize];
        }
    }

    let mut by_vertex = vec![None; graph.node_count()];
    for number in 1..count {
        if idoms[number] != forest.semi[number] {
            idoms[number] = idoms[idoms[number] as usize];
        }
        by_vertex[vertices[number].index()] = Some(vertices[idoms[number] as usize]);
    }
    by_vertex
}

/// The part of the depth-first tree that has been worked on, with its paths compressed.
struct Forest {
    /// The semidominators.
    semi: Vec<Number>,
    ancestor: Vec<Number>,
    /// The vertex with the least semidominator on the way to `ancestor`.
    best: Vec<Number>,
    path: Vec<Number>,
}

impl Forest {
    /// The vertex with the least semidominator on the way from `start` up to just below the root of its tree.
    fn best_above(&mut self, start: Number) -> Number {
        let mut at = start as usize;
        while self.ancestor[at] != NONE && self.ancestor[self.ancestor[at] as usize] != NONE {
            self.path.push(at as Number);
            at = self.ancestor[at] as usize;
        }
        while let Some(below) = self.path.pop() {
            let (below, above) = (below as usize, self.ancestor[below as usize] as usize);
            if self.semi[self.best[above] as usize] < self.semi[self.best[below] as usize] {
                self.best[below] = self.best[above];
            }
            self.ancestor[below] = self.ancestor[above];
        }
        self.best[start as usize]
    }
}

#[cfg(test)]
mod tests {
    use petgraph::algo::dominators::simple_fast;

    use super::*;

    #[test]
    fn random_graphs_get_petgraphs_dominators() {
        let mut state = 1_u64;
        let mut below = |limit: u32| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 33) as u32 % limit
        };
        for round in 0..2000 {
            let size = 2 + round % 40;
            let edges: Vec<_> = (0..size + below(2 * size)).map(|_| (below(size), below(size))).collect();
            let graph = DiGraph::<(), ()>::from_edges(&edges);
            let expected = simple_fast(&graph, 0.into());
            let expected: Vec<_> = graph.node_indices().map(|vertex| expected.immediate_dominator(vertex)).collect();
            assert_eq!(immediate_dominators(&graph, 0.into()), expected, "{edges:?}");
        }
    }

    #[test]
    fn a_region_may_merge_the_exits_of_a_very_long_chain() {
        const LENGTH: u32 = 300_000;
        let graph = DiGraph::<(), ()>::from_edges((0..LENGTH).flat_map(|at| [(at, at + 1), (at + 1, LENGTH + 1)]));
        let idoms = immediate_dominators(&graph, 0.into());
        assert_eq!(idoms[LENGTH as usize..], [Some((LENGTH - 1).into()), Some(1.into())]);
    }
}
