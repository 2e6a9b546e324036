//! Puts follow-on findings under their cause, so that one fault reads as one.

use rustc_hash::FxHashMap;

use super::Finding;
use crate::model::{Graph, NodeId};

/// `findings` come with causes first. One that shares a node with an earlier one follows from it.
pub fn fold(graph: &Graph, mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| !finding.is_error());
    // Half the graph touches these, so they link nothing.
    let is_specific = |&&id: &&NodeId| !["Root", "Con", "Parm"].iter().any(|class| graph.node(id).is(class));
    let mut causes: Vec<Finding> = Vec::new();
    let mut cause_of: FxHashMap<NodeId, usize> = FxHashMap::default();
    for finding in findings {
        let linking = || finding.nodes.first().into_iter().chain(finding.nodes.iter().filter(is_specific));
        let position = linking().find_map(|id| cause_of.get(id).copied()).unwrap_or(causes.len());
        for &id in linking() {
            cause_of.entry(id).or_insert(position);
        }
        match causes.get_mut(position) {
            Some(cause) => cause.follow_ons.push(finding),
            None => causes.push(finding),
        }
    }
    causes
}
