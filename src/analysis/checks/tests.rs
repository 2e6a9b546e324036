//! The checks of control flow, projections, operands and the back end, and those that need a crash: each stays quiet on
//! a healthy graph, and fires on a broken one.

use super::{Finding, verify};
use crate::analysis::test_graphs::TestGraph;
use crate::model::*;

/// A diamond after matching, whose Phi is returned. Names that begin with a small letter are machine nodes.
const MATCHED: &str = "
    0 Root === 0 20
    1 Con === 3 #top
    3 Start === 3 0
    5 MachProj === 3 #0
    6 MachProj === 3 #5
    8 testI_reg === _ 6
    9 jmpCon === 5 8
    10 IfTrue === 9 #1
    11 IfFalse === 9 #0
    12 Region === 12 10
    13 Region === 13 11
    14 incI_rReg === _ 6
    15 jmpDir === 12
    16 jmpDir === 13
    17 Region === 17 15 16
    18 Phi === 17 14 6
    20 Ret === 17 1 1 1 1 18
";
/// Each block's nodes, and its successors.
const BLOCKS: [(&[u32], &[u32]); 5] = [
    (&[0], &[1]),
    (&[3, 1, 5, 6, 8, 9, 10, 11], &[2, 3]),
    (&[12, 14, 15], &[4]),
    (&[13, 16], &[4]),
    (&[17, 18, 20], &[0]),
];
/// A call with both of its exits, in place of the last Region's Return.
const CALL: &str = "
    50 CallStaticJava === 39 6 7 8 1
    51 Proj === 50 #0
    52 Proj === 50 #1
    53 Proj === 50 #2
    54 Catch === 51 52
    55 CatchProj === 54 #0
    56 CatchProj === 54 #1
    57 Proj === 50 #1
    58 Rethrow === 56 52 53 8 9
    41 Return === 55 57 53 8 9 40
    0 Root === 0 41 58
";

fn ideal(lines: &str) -> TestGraph {
    TestGraph::healthy_but(lines)
}

fn with_call(lines: &str) -> TestGraph {
    ideal(&format!("{CALL}\n{lines}"))
}

fn matched_in(function: &str, lines: &str) -> TestGraph {
    let mut graph = TestGraph::of(&[MATCHED, lines]);
    let is_allocating = function.starts_with("PhaseChaitin");
    let driver = if is_allocating { "PhaseChaitin::Register_Allocate" } else { "PhaseCFG::global_code_motion" };
    graph.stop_in(&[function, driver, "Compile::Code_Gen"]);
    let classes = graph.compilation().graph.classes.iter_mut();
    let is_mach = |class: &&mut Class| class.name.starts_with(char::is_lowercase) || class.name == "Ret";
    classes.filter(is_mach).for_each(|class| class.base_classes.push("Mach".to_owned()));
    graph.node(20).is_cfg = true;
    let name = |number: u32| BlockName { number: number + 1, head: BLOCKS[number as usize].0[0] };
    let block = |(&(nodes, successors), number): (&(&[u32], &[u32]), u32)| Block {
        nodes: nodes.iter().map(|&idx| Edge::To(graph.id(idx))).collect(),
        successors: successors.iter().copied().map(name).collect(),
        ..Block::new(name(number))
    };
    graph.compilation().schedule = Ok(Schedule { blocks: BLOCKS.iter().zip(0..).map(block).collect() });
    graph
}

fn matched(lines: &str) -> TestGraph {
    matched_in("PhaseChaitin::gather_lrg_masks", lines)
}

fn changed(mut graph: TestGraph, change: impl FnOnce(&mut TestGraph)) -> TestGraph {
    change(&mut graph);
    graph
}

fn block(graph: &mut TestGraph, position: usize) -> &mut Block {
    &mut graph.compilation().schedule.as_mut().unwrap().blocks[position]
}

fn attributes(graph: &mut TestGraph, idx: u32) -> &mut Attributes {
    graph.node(idx).attributes.get_or_insert_default()
}

/// It has failed in these functions, the innermost first, which has the nodes in its variables.
fn failed(mut graph: TestGraph, failure: Failure, functions: &[&str], variables: &[(&str, u32)]) -> TestGraph {
    graph.stop_in(&[functions, &["PhaseIdealLoop::build_and_optimize", "Compile::Optimize"]].concat());
    let variable = |&(name, idx): &(&str, u32)| Variable { name: name.to_owned(), value: Subject::Node(graph.id(idx)) };
    let variables = variables.iter().map(variable).collect();
    let thread = &mut graph.0.threads[0];
    (thread.crashed, thread.frames[0].variables) = (true, variables);
    graph.0.crash = Some(Crash { frames: thread.frames.clone(), ..Crash::new(failure) });
    graph
}

fn signal() -> Failure {
    Failure::Signal { name: "SIGSEGV".to_owned(), fault_address: Some(0) }
}

fn assert_failure() -> Failure {
    Failure::Check { message: "assert(false) failed".to_owned(), detail: None, file: None, line: None }
}

fn crashed_at(graph: TestGraph, idx: u32) -> TestGraph {
    failed(graph, signal(), &["PhaseIdealLoop::do_unroll"], &[("n", idx)])
}

/// The failing instruction has followed a null pointer that it took from this node.
fn followed(graph: TestGraph, idx: u32, source: PointerSource) -> TestGraph {
    changed(failed(graph, signal(), &["AddNode::Ideal"], &[]), |graph| {
        let origin = Some(PointerOrigin { node: graph.id(idx), source });
        let access = Some(BadAccess { kind: AccessKind::Read, pointer: 0, offset: 8, node_field: None, origin });
        let instruction = FailingInstruction { text: String::new(), access, last_read: Vec::new() };
        graph.0.crash.as_mut().unwrap().frames[0].instruction = Some(Box::new(instruction));
    })
}

/// Each error's check, and the node at fault.
fn errors(graph: &TestGraph) -> Vec<(&'static str, u32)> {
    let findings = verify(graph.subject()).findings;
    let errors = findings.iter().flat_map(Finding::with_follow_ons).filter(|finding| finding.is_error());
    errors.map(|finding| (finding.check, graph.indices(&finding.nodes)[0])).collect()
}

#[track_caller]
fn tells(check: &str, quiet: TestGraph, broken: TestGraph, node: u32) {
    let verdict = verify(quiet.subject());
    assert!(verdict.passed.contains(&check) && verdict.errors().next().is_none(), "{verdict:#?}");
    assert!(errors(&broken).contains(&(check, node)), "{:#?}", verify(broken.subject()));
}

#[test]
fn old_input() {
    let broken = changed(matched("30 DecodeN === _ 6\n31 leaP === _ 30 6"), |graph| {
        (graph.node(30).old, graph.node(30).presence, graph.node(31).presence) =
            (true, Presence::Detached, Presence::Detached);
    });
    tells("old-input", matched(""), broken, 31);
}

#[test]
fn unused_node() {
    let scheduling = |lines| matched_in("PhaseCFG::schedule_late", lines);
    let broken = changed(scheduling("31 leaP === _ 6"), |graph| graph.node(31).presence = Presence::Detached);
    tells("unused-node", scheduling(""), broken, 31);
}

#[test]
fn precedence_edge() {
    let broken = ideal("30 AddI === _ 23 22 | 60\n60 LoadI === _ _ _");
    tells("precedence-edge", ideal("30 AddI === _ 23 22 | 18"), broken, 30);
}

#[test]
fn top_node() {
    tells("top-node", matched(""), matched("1 Con === 0 #top"), 1);
    tells("top-node", ideal(""), changed(ideal(""), |graph| graph.node(1).inputs[0] = Edge::Null), 1);
}

#[test]
fn control_successor() {
    tells("control-successor", ideal(""), ideal("39 Region === 39 16 35"), 16);
    tells("control-successor", matched(""), matched("16 jmpDir === 12"), 12);
}

#[test]
fn unreachable_control() {
    tells("unreachable-control", ideal(""), ideal("15 If === 1 14"), 15);
    let dead_loop = "60 Region === 60 1 62\n61 If === 60 14\n62 IfTrue === 61\n63 IfFalse === 61\n64 Halt === 63\n0 Root === 0 41 64";
    let late = |lines| changed(ideal(lines), |graph| graph.stop_in(&["Node::dump", "Compile::Optimize"]));
    let late = |lines| changed(late(lines), |graph| graph.compilation().phase = Ok(Phase::FinalReshape));
    tells("unreachable-control", late(""), late(dead_loop), 60);
    assert_eq!(errors(&ideal(dead_loop)), []);
}

#[test]
fn loop_paths() {
    tells("loop-paths", ideal(""), ideal("21 CountedLoop === 21 28 20"), 21);
}

#[test]
fn region_path() {
    let failing_at = |idx| {
        let graph = ideal("60 Region === 60 21\n27 CountedLoopEnd === 60 26").with_loop_tree();
        failed(graph, assert_failure(), &["PhaseIdealLoop::partial_peel"], &[("n", idx)])
    };
    tells("region-path", failing_at(39), failing_at(60), 60);
}

#[test]
fn projection_source() {
    tells("projection-source", with_call(""), with_call("53 Proj === 40 #2"), 53);
    tells("projection-source", with_call(""), with_call("54 Catch === 39 52"), 54);
}

#[test]
fn call_projections() {
    let crashed_at = |graph, idx| failed(graph, signal(), &["CallGenerator::do_late_inline_helper"], &[("call", idx)]);
    let without_memory = "53\n58 Rethrow === 56 52 7 8 9\n41 Return === 55 57 7 8 9 40";
    tells("call-projections", crashed_at(with_call(""), 50), crashed_at(with_call(without_memory), 50), 50);
    let without_io = "57\n41 Return === 55 6 53 8 9 40";
    tells("call-projections", with_call(without_io), crashed_at(with_call(without_io), 50), 50);
}

#[test]
fn type_contradiction() {
    tells("type-contradiction", ideal("30 AddI === _ 18 12 #int:5..9"), ideal("30 AddI === _ 18 12 #int:200..300"), 30);
}

#[test]
fn dead_data_names_the_test_that_should_have_folded() {
    let graph = ideal("40 Phi === 39 1 30 #int");
    let verdict = verify(graph.subject());
    assert!(verdict.findings[0].message.contains("15 If is the nearest test"), "{verdict:#?}");
}

#[test]
fn merged_condition() {
    tells("merged-condition", ideal(""), ideal("40 Phi === 39 14 26"), 40);
}

#[test]
fn operand_kind() {
    tells("operand-kind", ideal(""), ideal("60 ConL === 0 #long:1\n30 AddI === _ 23 60 #int"), 30);
}

#[test]
fn address_base() {
    let address = |base| crashed_at(ideal(&format!("60 AddP === _ 8 8 12\n61 AddP === _ {base} 60 12")), 61);
    let untyped = |base| changed(address(base), |graph| graph.node(12).ty = Err(Absence::NotRead));
    tells("address-base", untyped(8), untyped(9), 61);
}

#[test]
fn memory_slice() {
    let merging = |slice| {
        let graph =
            crashed_at(ideal("60 StoreI === 39 7 8 40\n61 MergeMem === _ 1 7 1 60\n41 Return === 39 6 61 8 9 40"), 61);
        changed(graph, |graph| attributes(graph, 60).alias_index = Some(slice))
    };
    tells("memory-slice", merging(4), merging(5), 61);
}

#[test]
fn anti_dependence() {
    let load =
        |memory| crashed_at(with_call(&format!("60 LoadI === 55 {memory} 8\n41 Return === 55 57 53 8 9 60")), 60);
    tells("anti-dependence", load(53), load(7), 60);
}

#[test]
fn jvm_state() {
    let state = |monitors, end| {
        let offsets = JvmsOffsets { locals: 5, stack: monitors, monitors, scalars: end, end, sp: 0 };
        changed(ideal("32 SafePoint === 29 1 7 1 1 30 10"), |graph| attributes(graph, 32).jvms_offsets = vec![offsets])
    };
    tells("jvm-state", state(7, 7), state(8, 8), 32);
    tells("jvm-state", state(7, 7), state(5, 7), 32);
}

#[test]
fn zero_trip_guard() {
    let guard = |operands| {
        let graph = crashed_at(ideal(&format!("60 Opaque1 === _ 10\n13 CmpI === _ {operands}")), 21);
        changed(graph, |graph| attributes(graph, 21).role = Some(LoopRole::Main))
    };
    tells("zero-trip-guard", guard("11 60"), guard("60 11"), 13);
}

#[test]
fn predicate_trap() {
    let predicate = "60 Opaque1 === _ 12\n14 Conv2B === _ 60\n13";
    let trap = "61 CallStaticJava === 17 6 7 8 9\n62 Proj === 61 #0\n39 Region === 39 62 35";
    tells(
        "predicate-trap",
        crashed_at(ideal(&format!("{predicate}\n{trap}")), 15),
        crashed_at(ideal(predicate), 15),
        15,
    );
}

#[test]
fn block_nodes() {
    let twice = changed(matched(""), |graph| {
        let node = Edge::To(graph.id(14));
        block(graph, 3).nodes.insert(1, node);
    });
    tells("block-nodes", matched(""), twice, 14);
}

/// The increment, which the Phi takes from the third block, lies in the fourth.
fn misplace(graph: &mut TestGraph) {
    let node = block(graph, 2).nodes.remove(1);
    block(graph, 3).nodes.insert(1, node);
}

#[test]
fn schedule_order() {
    tells("schedule-order", matched(""), changed(matched(""), misplace), 14);
    tells("schedule-order", matched(""), changed(matched(""), |graph| block(graph, 1).nodes.swap(3, 4)), 6);
}

#[test]
fn live_range() {
    let with_ranges = || {
        let ranges = [(6, 1), (14, 2), (18, 3)];
        changed(matched(""), |graph| {
            ranges.into_iter().for_each(|(idx, it)| attributes(graph, idx).live_range = Some(it))
        })
    };
    tells("live-range", with_ranges(), changed(with_ranges(), misplace), 14);
    let splitting = |failure| {
        let graph = changed(with_ranges(), |graph| graph.node(18).inputs[2] = Edge::Null);
        let graph = failed(graph, failure, &["PhaseChaitin::Split"], &[("phi", 18)]);
        changed(graph, |graph| graph.compilation().phase = Ok(Phase::RegisterAllocation))
    };
    assert!(errors(&splitting(assert_failure())).contains(&("live-range", 18)));
    assert!(!errors(&splitting(signal())).contains(&("live-range", 18)));
}

#[test]
fn eliminated_allocation() {
    let eliminating = |user| {
        let graph = ideal(&format!("60 CastP2X === _ 8\n61 {user}"));
        failed(graph, signal(), &["PhaseMacroExpand::process_users_of_allocation"], &[("use", 60)])
    };
    tells("eliminated-allocation", eliminating("URShiftL === _ 60 12"), eliminating("ConvL2I === _ 60"), 60);
}

#[test]
fn node_growth() {
    let failing_in = |function| {
        let lines: Vec<String> = (60..99).map(|idx| format!("{idx} SubI === _ 10 12")).collect();
        let graph = ideal(&format!("{}\n99 Node === 99", lines.join("\n")));
        let graph = failed(graph, assert_failure(), &[function], &[("this", 99)]);
        changed(graph, |graph| (60..100).for_each(|idx| graph.node(idx).presence = Presence::Detached))
    };
    tells("node-growth", failing_in("Node::Node"), failing_in("Node::verify_construction"), 98);
    let overused = failed(ideal(""), assert_failure(), &["Node::Node"], &[("this", 24)]);
    let overused = changed(overused, |graph| graph.node(12).damage = Some(Absence::TooManyOutputs(1 << 25).into()));
    tells("node-growth", ideal(""), overused, 12);
}

#[test]
fn dead_user() {
    let verifying = |presence| {
        let graph =
            failed(ideal("60 AddI === _ 10 12"), assert_failure(), &["Compile::check_no_dead_use"], &[("u", 60)]);
        changed(graph, |graph| graph.node(60).presence = presence)
    };
    tells("dead-user", verifying(Presence::Live), verifying(Presence::Detached), 60);
    let cloning = |name| {
        let graph =
            failed(ideal("60 AddI === _ 10 12"), assert_failure(), &["PhaseIdealLoop::clone_loop"], &[(name, 60)]);
        changed(graph, |graph| graph.node(60).presence = Presence::Detached)
    };
    tells("dead-user", cloning("clone"), cloning("use"), 60);
}

#[test]
fn allocation_result() {
    let allocation =
        |user| crashed_at(with_call(&format!("50 Allocate === 39 6 7 8 1\n60 Proj === 50 #5\n{user}")), 50);
    tells("allocation-result", allocation("61 CheckCastPP === 55 60"), allocation("61 Phi === 39 60 8"), 50);
}

#[test]
fn macro_node() {
    let matching =
        |lines| changed(ideal(lines), |graph| graph.stop_in(&["Node::dump", "Matcher::match", "Compile::Code_Gen"]));
    let expanded = "33 If === 32 14";
    let matching = |lines| changed(matching(lines), |graph| graph.0.threads[0].crashed = true);
    tells("macro-node", matching(expanded), matching("33 If === 32 60\n60 Opaque4 === _ 14 12"), 60);
}

#[test]
fn strip_mined_outer() {
    tells("strip-mined-outer", ideal(""), ideal("60 CastII === 20 10 #int\n30 AddI === _ 23 60 #int"), 60);
}

#[test]
fn missing_ctrl() {
    let looking_up =
        || failed(ideal("").with_loop_tree(), assert_failure(), &["PhaseIdealLoop::get_ctrl"], &[("i", 30)]);
    tells(
        "missing-ctrl",
        looking_up(),
        changed(looking_up(), |graph| graph.node(30).placement = Placement::default()),
        30,
    );
}

#[test]
fn wrong_class() {
    let casting =
        |idx| failed(ideal(""), assert_failure(), &["Node::as_Loop", "IdealLoopTree::tail"], &[("this", idx)]);
    tells("wrong-class", casting(21), casting(39), 39);
    let casting_type = |function| {
        changed(failed(ideal(""), assert_failure(), &[function, "CmpINode::sub"], &[("n", 25)]), |graph| {
            let value = Subject::Type(graph.node(18).ty.clone().unwrap());
            graph.0.crash.as_mut().unwrap().frames[0].variables.push(Variable { name: "this".into(), value });
        })
    };
    tells("wrong-class", casting_type("Type::meet"), casting_type("Type::is_long"), 25);
}

#[test]
fn bad_pointer() {
    let input = |position| followed(ideal(""), 30, PointerSource::Input(position));
    tells("bad-pointer", input(1), input(0), 30);
    tells("bad-pointer", ideal(""), input(3), 30);
}

#[test]
fn a_note_is_the_likely_cause_only_near_the_nodes_in_hand() {
    let crashed = |idx| crashed_at(ideal("30 AddI === _ 23 _"), idx);
    assert_eq!(errors(&crashed(30)), [("missing-input", 30)]);
    assert!(verify(crashed(30).subject()).findings[0].is_likely_cause);
    assert_eq!(errors(&crashed(14)), []);
}

#[test]
fn of_two_notes_the_one_at_the_nearest_node_is_the_likely_cause() {
    let graph = ideal("24 AddI === _ 22 _\n30 AddI === _ 30 22");
    let graph = failed(graph, assert_failure(), &["PhaseGVN::dead_loop_check"], &[("n", 30), ("in", 24)]);
    assert_eq!(errors(&graph), [("data-cycle", 30)]);
}

#[test]
fn a_note_about_the_bad_pointers_node_says_more_than_the_pointer() {
    let graph = followed(ideal("30 AddI === _ 23 _"), 30, PointerSource::Input(2));
    assert_eq!(errors(&graph), [("missing-input", 30)]);
}

#[test]
fn what_a_function_breaks_on_purpose_is_not_the_cause_of_its_crash() {
    let cloning = failed(ideal("40 Phi === 39 18 30 #int"), signal(), &["PhaseIdealLoop::clone_loop"], &[("n", 18)]);
    assert_eq!(errors(&cloning), []);
}

#[test]
fn assertion_predicate() {
    let template = "60 OpaqueTemplateAssertionPredicate === _ 14\n15 If === 5 60";
    let with_loop_between = format!("{template}\n61 Loop === 61 16 35\n20 OuterStripMinedLoop === 20 61 34");
    tells("assertion-predicate", crashed_at(ideal(template), 60), crashed_at(ideal(&with_loop_between), 60), 60);
}
