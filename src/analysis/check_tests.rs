//! Each check of edges, shapes, types, dominance and loops stays quiet on a healthy graph, and fires on a broken one.

use super::checks::{Finding, verify};
use super::test_graphs::TestGraph;
use crate::model::{Absence, BadLink, Edge, LinkFlaw, LoopFault, LoopLink, Presence};

fn healthy() -> TestGraph {
    TestGraph::healthy_but("").with_loop_tree()
}

/// The node at fault in each error of this check.
fn errors(graph: &TestGraph, check: &str) -> Vec<u32> {
    let findings = verify(graph.subject()).findings;
    let own = findings.iter().flat_map(Finding::with_follow_ons).filter(|it| it.check == check && it.is_error());
    own.map(|finding| graph.indices(&finding.nodes)[0]).collect()
}

#[track_caller]
fn tells(check: &str, quiet: &TestGraph, broken: &TestGraph, node: u32) {
    let verdict = verify(quiet.subject());
    assert!(verdict.passed.contains(&check), "{verdict:#?}");
    assert_eq!(errors(broken, check), [node]);
}

/// `lines` take the place of the healthy graph's own.
#[track_caller]
fn finds(check: &str, lines: &str, node: u32) {
    tells(check, &healthy(), &TestGraph::healthy_but(lines), node);
}

#[track_caller]
fn finds_after(check: &str, damage: impl FnOnce(&mut TestGraph), node: u32) {
    let mut broken = healthy();
    damage(&mut broken);
    tells(check, &healthy(), &broken, node);
}

#[test]
fn damaged_node() {
    finds_after("damaged-node", |graph| graph.node(30).damage = Some(Absence::invalid("_cnt is 99").into()), 30);
}

#[test]
fn wild_edge() {
    finds("wild-edge", "30 AddI === _ 23 ?0xbad0", 30);
}

#[test]
fn foreign_input() {
    finds_after("foreign-input", |graph| graph.node(18).presence = Presence::Foreign, 25);
}

#[test]
fn dead_input() {
    finds_after("dead-input", |graph| graph.node(12).presence = Presence::Dead, 24);
}

#[test]
fn a_check_whose_table_could_not_be_read_does_not_pass() {
    let mut graph = healthy();
    let tables = &mut graph.compilation().graph.side_tables;
    (tables.arenas, tables.dead_list) = (Err(Absence::Unreadable(8)), Err(Absence::Unreadable(8)));
    let passed = verify(graph.subject()).passed;
    assert!(passed.contains(&"wild-edge") && !passed.contains(&"foreign-input") && !passed.contains(&"dead-input"));
}

#[test]
fn edge_mirror() {
    finds("edge-mirror", "12 ConI === 0 [[ ]] #int:1", 24);
    finds("edge-mirror", "12 ConI === 0 [[ 24 30 ]] #int:1", 30);
}

#[test]
fn node_index() {
    finds_after("node-index", |graph| graph.node(30).idx = 24, 24);
    finds_after("node-index", |graph| graph.compilation().unique = Ok(41), 41);
}

#[test]
fn phi_region() {
    finds("phi-region", "40 Phi === 39 11 #int", 40);
    finds("phi-region", "40 Phi === 15 11 30 #int", 40);
}

#[test]
fn control_input() {
    finds("control-input", "39 Region === 39 13 35", 39);
}

#[test]
fn missing_input() {
    for class in ["AddI", "MulI", "MulD", "AndL", "MaxI", "LShiftI"] {
        finds("missing-input", &format!("30 {class} === _ 23 _"), 30);
    }
}

#[test]
fn if_projections() {
    finds("if-projections", "17 IfTrue === 15 #1", 15);
}

#[test]
fn data_cycle() {
    finds("data-cycle", "30 AddI === _ 23 31\n31 AddI === _ 30 22", 30);
}

#[test]
fn empty_range() {
    finds("empty-range", "18 CastII === 16 10 #int:5..3", 18);
    finds("empty-range", "18 CastII === 16 11 #int:1..100", 18);
}

#[test]
fn dead_data() {
    finds("dead-data", "30 AddI === _ 23 1", 30);
}

#[test]
fn phi_kind() {
    finds("phi-kind", "40 Phi === 39 42 30 #int\n42 ConL === 0 #long:0", 40);
}

#[test]
fn def_dominates_use() {
    finds("def-dominates-use", "40 Phi === 39 18 30 #int", 18);
}

#[test]
fn loop_links() {
    let fault = LoopFault::Link(BadLink { link: LoopLink::Next, value: 8, flaw: LinkFlaw::Cycle });
    finds_after("loop-links", |graph| graph.loop_at(21).faults.push(fault), 21);
    let mut unread = healthy();
    unread.loop_at(21).faults.push(LoopFault::Unread { part: "its range".into(), why: Absence::Unreadable(8) });
    assert!(errors(&unread, "loop-links").is_empty());
}

#[test]
fn loop_head() {
    tells("loop-head", &healthy(), &TestGraph::healthy_but("20 Region === 20 16 34").with_loop_tree(), 20);
}

#[test]
fn loop_tail() {
    finds_after("loop-tail", |graph| graph.loop_at(21).tail = Edge::To(graph.id(17)), 21);
}

#[test]
fn loop_nesting() {
    finds_after("loop-nesting", |graph| graph.loop_at(21).nest = 5, 21);
}

#[test]
fn counted_loop() {
    finds("counted-loop", "24 AddI === _ 22 11", 21);
    finds("counted-loop", "22 Phi === 21 11 30 #int", 21);
    finds("counted-loop", "25 CmpI === _ 24 22", 21);
}

#[test]
fn pre_main_post() {
    let second_loop = |role: &str| {
        let lines = format!(
            "21 CountedLoop === 21 20 28 inner stride: 1 main of N21 strip mined
            50 CountedLoop === 50 35 56 inner stride: 1 {role} of N21
            51 Phi === 50 24 52 #int
            52 AddI === _ 51 12
            53 CmpI === _ 52 18
            54 Bool === _ 53 [lt]
            55 CountedLoopEnd === 50 54 [lt]
            56 IfTrue === 55 #1
            57 IfFalse === 55 #0
            39 Region === 39 17 57"
        );
        TestGraph::healthy_but(&lines)
    };
    tells("pre-main-post", &second_loop("post"), &second_loop("pre"), 50);
}

#[test]
fn strip_mined_nest() {
    finds("strip-mined-nest", "32\n33 OuterStripMinedLoopEnd === 29 11", 20);
    finds("strip-mined-nest", "21 CountedLoop === 21 20 28 inner stride: 1", 20);
}

#[test]
fn an_inner_loop_without_its_outer_loop_is_a_note() {
    let graph = TestGraph::healthy_but(
        "50 CountedLoop === 50 35 56 inner stride: 1 strip mined
        55 CountedLoopEnd === 50 26 [lt]
        56 IfTrue === 55 #1
        57 IfFalse === 55 #0
        39 Region === 39 17 57",
    );
    let findings = verify(graph.subject()).findings;
    let note = findings.iter().flat_map(Finding::with_follow_ons).find(|it| it.check == "strip-mined-nest").unwrap();
    assert_eq!((graph.indices(&note.nodes), note.is_error()), (vec![50, 35], false));
}

#[test]
fn strip_mined_pinned() {
    let pinned = "42 CastII === 29 30 #int\n40 Phi === 39 11 42 #int";
    let feeding = TestGraph::healthy_but(&format!("{pinned}\n32 SafePoint === 29 1 7 1 1 42"));
    tells("strip-mined-pinned", &feeding, &TestGraph::healthy_but(pinned), 42);
}

#[test]
fn stored_idom() {
    finds_after("stored-idom", |graph| graph.node(39).placement.idom = Some(Edge::To(graph.id(17))), 39);
}

#[test]
fn stored_depth() {
    finds_after("stored-depth", |graph| graph.node(41).placement.dom_depth = Some(2), 41);
}

#[test]
fn stored_ctrl() {
    finds_after("stored-ctrl", |graph| graph.node(30).placement.ctrl = Some(Edge::To(graph.id(5))), 30);
}

#[test]
fn a_violation_inside_a_transformation_is_only_a_note() {
    let mut graph = TestGraph::healthy_but("40 Phi === 39 18 30 #int");
    graph.stop_in(&["PhaseIdealLoop::clone_loop", "PhaseIdealLoop::do_peeling", "PhaseIdealLoop::build_and_optimize"]);
    let verdict = verify(graph.subject());
    assert!(verdict.errors().next().is_none() && verdict.notes().any(|note| note.check == "def-dominates-use"));
}

#[test]
fn every_check_has_a_test() {
    let tests = [include_str!("check_tests.rs"), include_str!("checks/tests.rs")].concat();
    let untested = super::checks::all().map(|check| check.name).filter(|name| !tests.contains(&format!("\"{name}\"")));
    assert_eq!(untested.collect::<Vec<_>>(), [""; 0]);
}
