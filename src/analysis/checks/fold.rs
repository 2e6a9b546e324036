//! Puts follow-on findings under their cause, so that one fault reads as one.

use rustc_hash::FxHashMap;

use super::Finding;
use crate::model::{Graph, NodeId};

/// `findings` come with causes first. One that shares a node with an earlier one follows from it.
pub fn fold(graph: &Graph, mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| !finding.is_error());
    // Half the graph touches these, so they link only the findings of one check.
    let is_common = |id: NodeId| ["Root", "Start", "Con", "Parm"].iter().any(|class| graph.node(id).is(class));
    let mut causes: Vec<Finding> = Vec::new();
    let mut cause_of: FxHashMap<(NodeId, Option<&str>), usize> = FxHashMap::default();
    for finding in findings {
        let links = || finding.nodes.iter().map(|&id| (id, is_common(id).then_some(finding.check)));
        let position = links().find_map(|link| cause_of.get(&link).copied()).unwrap_or(causes.len());
        for link in links() {
            cause_of.entry(link).or_insert(position);
        }
        match causes.get_mut(position) {
            Some(cause) => cause.follow_ons.push(finding),
            None => causes.push(finding),
        }
    }
    causes
}
