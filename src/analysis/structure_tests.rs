//! Dominators, loops and placement on random and on extreme graphs, held against their definitions.

use super::control_flow::ControlFlow;
use super::dominators::{Above, Dominators};
use super::loops::Loops;
use super::placement::{Ctrl, Placements, UsesAt};
use crate::model::{Absence, Class, ClassId, Edge, Graph, Node, NodeId, Presence};

const REGION: ClassId = ClassId(0);
const PHI: ClassId = ClassId(1);
const DATA: ClassId = ClassId(2);

/// Node 0 is Root. Each node is given by its class and its inputs.
fn graph_of(nodes: &[(ClassId, Vec<usize>)]) -> Graph {
    let classes = ["Region", "Phi", "AddI"].map(|name| Class { name: name.into(), base_classes: Vec::new() });
    let mut graph = Graph { classes: classes.into(), root: Ok(NodeId(0)), ..Graph::default() };
    graph.nodes.extend(nodes.iter().enumerate().map(|(idx, (class, inputs))| Node {
        class: Some(*class),
        presence: Presence::Live,
        is_cfg: *class == REGION,
        inputs: inputs.iter().map(|&input| Edge::To(NodeId::at(input))).collect(),
        req: inputs.len() as u32,
        ..Node::mentioned(idx as u32, Absence::NotRead)
    }));
    for (user, (_, inputs)) in nodes.iter().enumerate() {
        inputs.iter().for_each(|&input| graph.nodes[input].outputs.push(Edge::To(NodeId::at(user))));
    }
    graph
}

/// Every node can be reached from the ones before it; further edges go anywhere.
fn random_flow(seed: u64) -> Graph {
    let mut state = seed;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    let count = 2 + below(22);
    let region = |at: usize| {
        let mut inputs = vec![at, at.saturating_sub(1 + below(3))];
        inputs.extend((below(3) == 0).then(|| below(count)));
        (REGION, inputs)
    };
    graph_of(&(0..count).map(region).collect::<Vec<_>>())
}

/// Whether a path leads from `from` to `to` that doesn't pass `avoided`.
fn leads(graph: &Graph, from: NodeId, to: NodeId, avoided: NodeId) -> bool {
    let (mut seen, mut pending) = (vec![avoided], vec![to]);
    while let Some(id) = pending.pop() {
        if !seen.contains(&id) {
            seen.push(id);
            pending.extend(graph.node(id).defs().filter(|_| id != NodeId(0)).map(|def| def.id));
        }
    }
    seen[1..].contains(&from)
}

fn dominates(graph: &Graph, dominator: NodeId, node: NodeId) -> bool {
    !leads(graph, NodeId(0), node, dominator)
}

fn pairs(graph: &Graph) -> impl Iterator<Item = (NodeId, NodeId)> {
    graph.all().flat_map(|a| graph.all().map(move |b| (a.id, b.id)))
}

#[test]
fn dominance_is_lying_on_every_path() {
    for graph in (0..200).map(random_flow) {
        let tree = Dominators::recomputed(&ControlFlow::new(&graph));
        for (a, b) in pairs(&graph) {
            assert_eq!(tree.dominates(a, b), Some(dominates(&graph, a, b)));
            assert_eq!(tree.common(a, b), tree.chain(a).find(|&above| dominates(&graph, above, b)));
        }
    }
}

#[test]
fn a_part_of_a_graph_gives_the_true_answer_or_none() {
    let mut answers = [0, 0];
    for whole in (0..200).map(random_flow) {
        let mut part = whole.clone();
        for node in part.nodes.iter_mut().skip(2).step_by(5) {
            *node = Node::mentioned(node.idx, Absence::NotInReport);
        }
        let tree = Dominators::of(&ControlFlow::new(&part));
        for (a, b) in pairs(&whole) {
            let answer = tree.dominates(a, b);
            assert!(answer.is_none_or(|answer| answer == dominates(&whole, a, b)));
            answers[usize::from(answer.is_some())] += 1;
        }
    }
    assert!(answers.iter().all(|&count| count > 1000), "{answers:?}");
}

#[test]
fn a_reducible_loop_is_all_that_leads_back_to_its_head() {
    let mut checked = 0;
    for graph in (0..400).map(random_flow) {
        let flow = ControlFlow::new(&graph);
        let loops = Loops::recompute(&flow, &Dominators::recomputed(&flow)).expect("it has a Root");
        if loops.tree.loops.iter().any(|each| each.irreducible) {
            continue;
        }
        for (head, node) in pairs(&graph).filter(|&(head, _)| head != NodeId(0)) {
            let mut tails = flow.predecessors(head).filter(|&tail| dominates(&graph, head, tail));
            let expected = tails.any(|tail| node == head || leads(&graph, node, tail, head));
            let mut around = loops.tree.enclosing(loops.of(node).expect("Root leads to it"));
            assert_eq!(around.any(|id| loops.tree.get(id).head == Edge::To(head)), expected);
            checked += usize::from(expected);
        }
    }
    assert!(checked > 200, "{checked}");
}

#[test]
fn a_cycle_of_stored_dominators_is_cut_and_named() {
    let mut graph = graph_of(&(0..4).map(|at| (REGION, vec![at])).collect::<Vec<_>>());
    for (node, idom) in [(1, 2), (2, 3), (3, 2)] {
        graph.nodes[node].placement.idom = Some(Edge::To(NodeId(idom)));
    }
    let tree = Dominators::stored(&graph);
    assert_eq!(tree.chain(NodeId(1)).collect::<Vec<_>>(), [1, 2, 3].map(NodeId));
    assert_eq!(tree.above(NodeId(3)), Some(Above::Cycle(NodeId(2))));
    assert_eq!(tree.dominates(NodeId(0), NodeId(1)), None);
}

#[test]
fn a_phi_uses_a_value_on_its_own_path_and_a_circle_has_no_place() {
    let diamond = [vec![0], vec![1, 0], vec![2, 1], vec![3, 1], vec![4, 2, 3]].map(|inputs| (REGION, inputs));
    let data = [(DATA, vec![0]), (DATA, vec![1, 5]), (PHI, vec![4, 6, 5]), (DATA, vec![5, 9]), (DATA, vec![8])];
    let graph = graph_of(&[diamond, data].concat());
    let flow = ControlFlow::new(&graph);
    let tree = Dominators::recomputed(&flow);
    let placements = Placements::new(&flow, &tree, UsesAt::Latest);
    let window = |id| (placements.early(NodeId(id)), placements.lca(NodeId(id)));
    assert_eq!(window(6), (Ctrl::At(NodeId(1)), Ctrl::At(NodeId(2))));
    assert_eq!(window(5), (Ctrl::At(NodeId(0)), Ctrl::At(NodeId(1))));
    assert_eq!(window(7), (Ctrl::At(NodeId(4)), Ctrl::Nowhere));
    assert_eq!(placements.early(NodeId(8)), Ctrl::Unknown);
}

#[test]
fn long_chains_need_no_stack() {
    const LENGTH: usize = 50_000;
    let control =
        (0..LENGTH).map(|at| (REGION, if at == 1 { vec![1, 0, LENGTH - 1] } else { vec![at, at.max(1) - 1] }));
    let graph = graph_of(&control.chain((LENGTH..2 * LENGTH).map(|at| (DATA, vec![at - 1]))).collect::<Vec<_>>());
    let (flow, last) = (ControlFlow::new(&graph), NodeId::at(LENGTH - 1));
    let tree = Dominators::recomputed(&flow);
    assert_eq!(tree.depth(last), Some(LENGTH as u32));
    assert_eq!(Loops::recompute(&flow, &tree).expect("it has a Root").tree.loops[1].body.len(), LENGTH - 1);
    assert_eq!(Placements::new(&flow, &tree, UsesAt::Latest).early(NodeId::at(2 * LENGTH - 1)), Ctrl::At(last));
}
