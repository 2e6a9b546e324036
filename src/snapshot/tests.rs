//! Sequences of steps, made from the kept files of real JVMs.

use super::*;
use crate::model::{Edge, Graph, NodeId};

const KEEP: Privacy = Privacy { anonymize: false, keep_constants: true };

fn kept(name: &str) -> Evidence {
    let path = format!("{}/tests/snapshots/v1/{name}.c2s", env!("CARGO_MANIFEST_DIR"));
    decode(std::fs::File::open(path).unwrap()).unwrap()
}

fn graph(evidence: &mut Evidence) -> &mut Graph {
    &mut evidence.compilations_mut().next().unwrap().graph
}

/// All that each node says, in an order that doesn't depend on the tables.
fn lines(mut evidence: Evidence) -> Vec<String> {
    let graph = &*graph(&mut evidence);
    let edges = |edges: &[Edge]| edges.iter().map(|&edge| graph.index_text(edge)).collect::<Vec<_>>();
    let line = |node: crate::model::NodeRef| {
        let (ty, idom) = (node.bottom_type().map(|ty| &ty.text), node.placement.idom.map(|it| graph.index_text(it)));
        format!("{node} {:?} {:?} {} {ty:?} {idom:?}", edges(&node.inputs), edges(&node.outputs), node.spec)
    };
    let mut lines: Vec<String> = graph.all().map(line).collect();
    lines.sort();
    lines
}

/// The steps, and the bytes of each.
fn sequence() -> (Vec<Evidence>, Vec<Vec<u8>>) {
    let mut rewired = kept("loops");
    graph(&mut rewired).nodes[20].inputs = vec![Edge::Null, Edge::To(NodeId(3))];
    let steps = vec![kept("loops"), rewired, kept("blocks"), kept("assert")];
    let mut encoder = Encoder::new(KEEP);
    let bytes = steps.iter().map(|step| encoder.step(step.clone()).unwrap()).collect();
    (steps, bytes)
}

#[test]
fn one_step_comes_back_as_it_was() {
    for name in ["assert", "loops", "report", "signal"] {
        let bytes = Encoder::new(KEEP).step(kept(name)).unwrap();
        assert!(decode(bytes.as_slice()).unwrap() == kept(name), "{name}");
    }
}

#[test]
fn a_frame_of_any_size_states_it_and_unpacks_by_itself() {
    for count in [10, 89_000, 90_000, 500_000] {
        let numbers: Vec<u32> = (0..count).collect();
        let (frame, length) = file::pack(&numbers).unwrap();
        let json = serde_json::to_string(&numbers).unwrap() + "\n";
        assert!(zstd::decode_all(frame.as_slice()).unwrap() == json.as_bytes());
        assert_eq!(zstd::zstd_safe::get_frame_content_size(&frame).unwrap(), Some(json.len() as u64));
        assert_eq!(length, json.len());
    }
}

#[test]
fn every_step_of_a_sequence_comes_back_and_a_small_change_takes_little_room() {
    let (steps, bytes) = sequence();
    let snapshot = Snapshot::read(bytes.concat().as_slice()).unwrap();
    for first in 0..steps.len() {
        let read = snapshot.steps_from(first).map(|step| lines(step.unwrap()));
        assert!(read.eq(steps[first..].iter().cloned().map(lines)));
    }
    assert!(bytes[1].len() * 5 < bytes[0].len(), "{} and {}", bytes[0].len(), bytes[1].len());
}

#[test]
fn a_sequence_that_is_cut_off_opens_up_to_its_last_whole_step() {
    let (steps, bytes) = sequence();
    let (whole, two_steps) = (bytes.concat(), bytes[0].len() + bytes[1].len());
    for into_third in [1, 3, 4, 9, bytes[2].len() / 2, bytes[2].len() - 1] {
        let last = decode(&whole[..two_steps + into_third]).unwrap();
        assert_eq!(last.caveats, [Caveat::CutOff]);
        assert_eq!(lines(last), lines(steps[1].clone()));
    }
    assert!(decode(&whole[..bytes[0].len() - 1]).is_err());
}
