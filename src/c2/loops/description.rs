//! The words of a `Loop:` line, in the wording of the JDK at hand. A part that can't be read becomes a fault.

use super::predicates;
use crate::c2::NodeObject;
use crate::c2::node::list_entries;
use crate::hotspot::Object;
use crate::model::{Absence, Fact, Loop, LoopRole};

const ROLES: [(&str, LoopRole, &str); 3] =
    [("Pre", LoopRole::Pre, " pre"), ("Main", LoopRole::Main, " main"), ("Post", LoopRole::Post, " post")];
const TREE_FLAGS: [(&str, &str); 3] =
    [("_has_call", " has_call"), ("_has_sfpt", " has_sfpt"), ("_rce_candidate", " rce")];

pub fn describe(tree: Object, each: &mut Loop) {
    let head = NodeObject::in_field(tree, "_head").ok();
    let loop_head = head.filter(|head| head.is("LoopNode"));
    each.strip_mined = loop_head.is_some_and(|head| head.has_loop_flag("StripMined"));
    each.trailer = word(each.strip_mined, " strip_mined").to_owned();
    let mut parts = vec![("_irreducible", Ok(word(each.irreducible, " IRREDUCIBLE").to_owned()))];
    parts.extend(head.map(|head| ("its predicates", predicates::words(head, each.strip_mined))));
    if let Some(head) = head.filter(|head| head.is("CountedLoopNode")) {
        let role = ROLES.iter().find(|role| head.has_loop_value("PreMainPostFlagsMask", role.0));
        each.role = Some(role.map_or(LoopRole::Normal, |role| role.1));
        parts.push(("counted", Ok(" counted".to_owned())));
        parts.push(("its range", range(head)));
        parts.push(("its trip count", head.float("_profile_trip_cnt").map(|count| format!(" ({count:.0} iters) "))));
        parts.push((
            "its role",
            Ok(role.map_or("", |role| role.2).to_owned() + word(head.has_loop_flag("VectorizedLoop"), " vector")),
        ));
        parts.push(("its range checks", has_range_checks(tree, head).map(|has| word(has, " rc ").to_owned())));
        parts.push((
            "its version",
            Ok(head.multiversion().unwrap_or(word(head.has_loop_flag("IsMultiversioned"), " multi ")).to_owned()),
        ));
    }
    parts.extend(TREE_FLAGS.map(|(field, text)| (field, tree.flag(field).map(|set| word(set, text).to_owned()))));
    parts.extend(
        [("_safepts", "sfpts"), ("_required_safept", "req")]
            .map(|(field, label)| (field, index_list(tree, field, label))),
    );
    for (what, part) in parts {
        match part {
            Ok(text) => each.description.push_str(&text),
            Err(why) => each.faults.push(format!("{what}: {why}")),
        }
    }
}

fn word(present: bool, text: &str) -> &str {
    if present { text } else { "" }
}

/// ` [0,int),+1`, from the shape `CountedLoopEnd(Bool(Cmp(Add(Phi(init), stride), limit)))` on the back edge.
fn range(head: NodeObject) -> Fact<String> {
    let binary = |node: Option<_>| node.filter(|node: &NodeObject| node.req() == Ok(3));
    let end = head.path(&[2, 0])?.filter(|end| end.is("CountedLoopEndNode"));
    let test = binary(follow(end, &[1, 1])?);
    let increment = binary(follow(test, &[1])?);
    let phi = binary(follow(increment, &[1])?).filter(|phi| phi.is("PhiNode"));
    let constant = |node: Option<NodeObject>| node.map_or(Ok(None), NodeObject::int_constant);
    let bound = |node| -> Fact<String> { Ok(constant(node)?.map_or("int".to_owned(), |value| value.to_string())) };
    let stride = match (end, constant(follow(increment, &[2])?)?) {
        (None, _) => "0".to_owned(),
        (_, Some(stride)) => format!("{}{stride}", word(stride > 0, "+")),
        (_, None) => return Err(Absence::invalid("the exit test compares no increment by a constant")),
    };
    Ok(format!(" [{},{}),{stride}", bound(follow(phi, &[1])?)?, bound(follow(test, &[2])?)?))
}

fn follow<'v>(node: Option<NodeObject<'v>>, path: &[u64]) -> Fact<Option<NodeObject<'v>>> {
    node.map_or(Ok(None), |node| node.path(path))
}

/// Newer JDKs keep this in the tree and work it out on first use, as any test in the body.
fn has_range_checks(tree: Object, head: NodeObject) -> Fact<bool> {
    if !tree.has("_has_range_checks") {
        return Ok(head.has_loop_flag("HasRangeChecks"));
    }
    if tree.flag("_has_range_checks")? || tree.flag("_has_range_checks_computed")? {
        return tree.flag("_has_range_checks");
    }
    for address in list_entries(tree.get("_body")?)? {
        let node = NodeObject::at(tree.vm, address)?;
        if node.is_exactly("IfNode") || node.is_exactly("RangeCheckNode") {
            return Ok(true);
        }
    }
    Ok(false)
}

/// ` sfpts={ 12 34 }`, or nothing for an empty list.
fn index_list(tree: Object, field: &'static str, label: &str) -> Fact<String> {
    let entries = tree.optional(field)?.map_or(Ok(Vec::new()), list_entries)?;
    let index = |&address: &u64| -> Fact<String> {
        Ok(NodeObject::at_or_null(tree.vm, address)?
            .map(NodeObject::idx)
            .transpose()?
            .map_or(" null".to_owned(), |idx| format!(" {idx}")))
    };
    let indices: String = entries.iter().map(index).collect::<Fact<_>>()?;
    Ok(if entries.is_empty() { indices } else { format!(" {label}={{{indices} }}") })
}
