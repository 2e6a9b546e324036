//! `diff` by facts alone: here nothing counts as printed differently.

use super::*;
use crate::analysis::test_graphs::{HEALTHY, TestGraph};
use crate::model::{FloatType, Loop, NodeRef, Type, TypeKind};

struct PrintedAlike;

impl Printed for PrintedAlike {
    fn nodes_differ(&self, _: NodeRef, _: NodeRef) -> bool {
        false
    }

    fn types_differ(&self, _: &Type, _: &Type) -> bool {
        false
    }

    fn loops_differ(&self, _: &Loop, _: &Loop) -> bool {
        false
    }
}

fn diff(before: &TestGraph, after: &TestGraph) -> Diff {
    compare(before.subject(), after.subject(), &PrintedAlike).unwrap()
}

fn changes(before: &TestGraph, after: &TestGraph) -> Vec<(u32, Vec<Change>)> {
    diff(before, after).changed.into_iter().map(|each| (after.indices(&[each.after])[0], each.changes)).collect()
}

#[test]
fn a_graph_does_not_differ_from_itself() {
    let graph = || TestGraph::healthy_but("").with_loop_tree();
    assert!(diff(&graph(), &graph()).is_empty());
}

#[test]
fn nodes_are_added_removed_and_rewired() {
    let (before, after) =
        (TestGraph::healthy_but(""), TestGraph::healthy_but("18\n42 AddI === _ 10 12\n25 CmpI === _ 24 42"));
    let found = diff(&before, &after);
    assert_eq!((after.indices(&found.added), before.indices(&found.removed)), (vec![42], vec![18]));
    let [was, is] = [before.id(18), after.id(42)].map(|id| Some(crate::model::Edge::To(id)));
    assert_eq!(changes(&before, &after), [(25, vec![Change::Input(2, was, is)])]);
}

#[test]
fn another_range_or_test_is_a_change() {
    let after = TestGraph::healthy_but("18 CastII === 16 10 #int:1..50\n26 Bool === _ 25 [le]");
    let found = changes(&TestGraph::healthy_but(""), &after);
    assert!(
        matches!(&found[..], [(18, cast), (26, test)] if matches!(cast[..], [Change::Type(..)]) && test == &[Change::Spec])
    );
}

#[test]
fn floats_that_print_alike_differ() {
    let with = |value: f32| {
        let mut graph = TestGraph::healthy_but("42 ConF === 0 #float\n32 SafePoint === 29 1 7 1 1 42");
        let id = graph.node(42).ty.clone().unwrap();
        let kind = TypeKind::Float(Some(FloatType::Constant(value.to_bits().into())));
        graph.compilation().graph.types[id.position()] = Type { text: "ftcon:0.000000".into(), kind };
        graph
    };
    assert!(matches!(&changes(&with(0.0), &with(1e-7))[..], [(42, only)] if matches!(only[..], [Change::Type(..)])));
    assert!(changes(&with(1e-7), &with(1e-7)).is_empty());
}

#[test]
fn a_renumbering_is_matched_by_structure_and_is_no_change() {
    let (before, mut after) = (TestGraph::of(&[HEALTHY]), TestGraph::of(&[HEALTHY]));
    after.compilation().graph.nodes.iter_mut().for_each(|node| node.idx = 41 - node.idx);
    let found = diff(&before, &after);
    assert!(found.pairing.basis == Basis::Structure && found.is_empty() && found.renumbered > 30);
}

#[test]
fn a_loop_that_becomes_a_main_loop_has_changed() {
    let after = TestGraph::healthy_but("21 CountedLoop === 21 20 28 inner stride: 1 main of N21 strip mined");
    let found = diff(&TestGraph::healthy_but("").with_loop_tree(), &after.with_loop_tree()).loops.unwrap();
    assert!(matches!(found[..], [LoopChange { before: Some(_), after: Some(_) }]));
}
