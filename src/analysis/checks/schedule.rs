//! The blocks agree with their nodes, and every value is defined before it is used.

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::is_known;
use super::{Check, Context, Holds, Outcome, Violation};
use crate::model::{Absence, Block, BlockName, Edge, NodeId, NodePart, NodeRef, Phase, Presence};

pub const CHECKS: &[Check] = &[
    Check {
        name: "block-nodes",
        expects: "each node is in one block, a Phi in its Region's, and each successor of a block is a block",
        holds: Holds::BetweenTransformations,
        run: block_nodes,
    },
    Check {
        name: "schedule-order",
        expects: "an input is scheduled earlier in its user's block, or in a block that dominates it",
        holds: Holds::BetweenTransformations,
        run: schedule_order,
    },
    Check {
        name: "live-range",
        expects: "every path to a use of a live range passes a definition of it",
        holds: Holds::BetweenEdits,
        run: live_range,
    },
];

/// A message lists so many uses.
const LISTED: usize = 4;

/// A block's position, and a node's in it.
type Place = (usize, usize);

struct Blocks<'e> {
    all: &'e [Block],
    /// A node that is listed twice has its first place.
    places: FxHashMap<NodeId, Place>,
    /// Its vertices are the blocks' positions. Root's block is the first.
    flow: DiGraph<(), ()>,
}

impl<'e> Blocks<'e> {
    /// `None` except in register allocation: before, the nodes are not yet in order, and the layout drops blocks.
    fn of(context: &Context<'e>) -> Result<Option<Self>, String> {
        let all = match &context.compilation.schedule {
            _ if !context.phase_is(|phase| phase == Phase::RegisterAllocation) => return Ok(None),
            Ok(schedule) if schedule.blocks.iter().all(|block| block.damage.is_none()) => &schedule.blocks,
            Ok(_) => return Err("a part of the blocks can't be read".to_owned()),
            Err(Absence::NotInPhase) => return Ok(None),
            Err(why) => return Err(format!("the blocks are not available: {why}")),
        };
        let positions: FxHashMap<BlockName, usize> = all.iter().map(|block| block.name).zip(0..).collect();
        let (mut places, mut flow) = (FxHashMap::default(), DiGraph::new());
        all.iter().for_each(|_| _ = flow.add_node(()));
        for (position, block) in all.iter().enumerate() {
            for (nth, id) in block.nodes.iter().enumerate().filter_map(|(nth, edge)| Some((nth, edge.node()?))) {
                places.entry(id).or_insert((position, nth));
            }
            for &next in block.successors.iter().filter_map(|name| positions.get(name)).filter(|&&next| next != 0) {
                flow.add_edge(NodeIndex::new(position), NodeIndex::new(next), ());
            }
        }
        Ok(Some(Blocks { all, places, flow }))
    }

    /// Each scheduled node's inputs, with the place by which each must be ready.
    fn uses(&self, context: &Context<'e>) -> impl Iterator<Item = (NodeRef<'e>, NodeRef<'e>, Place)> {
        let users = context.all().filter(|&user| is_known(user) && !user.is("Region") && !user.is("Start"));
        let users = users.filter_map(|user| Some((user, *self.places.get(&user.id)?)));
        users.flat_map(move |(user, own)| {
            let region = user.input(0).filter(|_| user.is("Phi"));
            user.required_inputs().filter(|&(position, def)| position > 0 && !def.is_top()).filter_map(
                move |(position, def)| {
                    let end_of_path =
                        |region: NodeRef| Some((self.places.get(&region.input(position)?.id)?.0, usize::MAX));
                    Some((user, def, region.map_or(Some(own), end_of_path)?))
                },
            )
        })
    }
}

fn block_nodes(context: &Context) -> Outcome {
    let Some(blocks) = Blocks::of(context)? else { return Ok(Vec::new()) };
    let mut violations = Vec::new();
    let names: FxHashSet<BlockName> = blocks.all.iter().map(|block| block.name).collect();
    for (position, block) in blocks.all.iter().enumerate() {
        let nodes = block.nodes.iter().enumerate().filter_map(|(nth, &edge)| Some((nth, context.graph.follow(edge)?)));
        for (nth, node) in nodes {
            let region = node.input(0).filter(|_| node.is("Phi"));
            let home = region.and_then(|region| blocks.places.get(&region.id)).filter(|home| home.0 != position);
            let stray = block.successors.iter().find(|name| nth == 0 && !names.contains(name));
            let message = match (blocks.places[&node.id], region.zip(home), stray) {
                (first, ..) if first != (position, nth) => {
                    format!("{node} is in {}, and again in {}", blocks.all[first.0].name, block.name)
                }
                (_, Some((region, home)), _) => {
                    format!("{node} is in {}, but {region} is in {}", block.name, blocks.all[home.0].name)
                }
                (.., Some(stray)) => {
                    format!("{}, the block of {node}, leads to {stray}, which is not listed", block.name)
                }
                _ => continue,
            };
            violations.push(Violation::at(node, message).shown_by("blocks".to_owned()));
        }
    }
    Ok(violations)
}

fn schedule_order(context: &Context) -> Outcome {
    let Some(blocks) = Blocks::of(context)? else { return Ok(Vec::new()) };
    let tree = simple_fast(&blocks.flow, NodeIndex::new(0));
    // A block's number in preorder, and the first past those that it dominates.
    let (mut children, mut spans) = (vec![Vec::new(); blocks.all.len()], vec![None; blocks.all.len()]);
    for block in blocks.flow.node_indices() {
        tree.immediate_dominator(block).into_iter().for_each(|idom| children[idom.index()].push(block.index()));
    }
    let (mut pending, mut number) = (vec![(0, None)], 0);
    while let Some((block, start)) = pending.pop() {
        spans[block] = start.map(|start| start..number);
        if start.is_none() {
            pending.push((block, Some(number)));
            pending.extend(children[block].iter().map(|&child| (child, None)));
            number += 1;
        }
    }
    let mut reported = FxHashSet::default();
    let violation = |(user, def, (block, nth)): (NodeRef, NodeRef, Place)| {
        let (name, own) = (blocks.all[block].name, spans[block].as_ref()?.start);
        let message = match blocks.places.get(&def.id) {
            // Debug information goes on naming a BoxLock or a constant that has been copied to its other uses.
            None if def.presence == Presence::Live && (def.is("Mach") || def.is("Phi")) => {
                format!("{def} is in no block, but {user} needs it in {name}")
            }
            Some(&(home, at)) if home == block && at >= nth => format!("{def} comes after its user {user} in {name}"),
            Some(&(home, _)) if !spans[home].as_ref().is_some_and(|span| span.contains(&own)) => {
                format!("{def} is in {}, which doesn't dominate {name}, where {user} needs it", blocks.all[home].name)
            }
            _ => return None,
        };
        reported.insert(def.id).then(|| Violation::at(def, message).involving([user]).shown_by("blocks".to_owned()))
    };
    Ok(blocks.uses(context).filter_map(violation).collect())
}

fn live_range(context: &Context) -> Outcome {
    let Some(blocks) = Blocks::of(context)? else { return Ok(Vec::new()) };
    let range = |node: NodeRef| node.attributes().live_range;
    let has_none = context.live().all(|node| range(node).is_none());
    if let Some(why) = context.live().find_map(|node| node.unread(NodePart::LiveRange)).filter(|_| has_none) {
        return Err(format!("the live ranges are not available: {why}"));
    }
    // By range and block, its first definition there.
    let mut definitions = FxHashMap::<(u32, usize), usize>::default();
    for (&id, &(block, nth)) in &blocks.places {
        if let Some(range) = range(context.graph.node(id)) {
            definitions.entry((range, block)).and_modify(|first| *first = nth.min(*first)).or_insert(nth);
        }
    }
    let mut uses: Vec<_> =
        blocks.uses(context).filter_map(|(user, def, place)| Some((range(def)?, user, def, place))).collect();
    uses.sort_by_key(|each| each.0);
    let violation = |uses: &[(u32, NodeRef, NodeRef, Place)]| {
        let range = uses[0].0;
        let mut live_in = FxHashSet::default();
        let mut is_live_into_root = |(block, nth): Place| {
            let is_defined = definitions.get(&(range, block)).is_some_and(|&first| first < nth);
            let mut pending = if is_defined { Vec::new() } else { vec![block] };
            while let Some(block) = pending.pop() {
                if live_in.insert(block) {
                    let before = blocks.flow.neighbors_directed(NodeIndex::new(block), petgraph::Incoming);
                    pending.extend(before.map(NodeIndex::index).filter(|&it| !definitions.contains_key(&(range, it))));
                }
            }
            live_in.contains(&0)
        };
        let &(_, user, def, (block, _)) = uses.iter().find(|each| is_live_into_root(each.3))?;
        let fault =
            if blocks.places.contains_key(&def.id) { "is live into Root" } else { "has no definition in a block" };
        let (block, users) = (blocks.all[block].name, listed(uses.iter().map(|each| each.1)));
        let message = format!(
            "live range L{range} of {def} {fault}: a path reaches {user} in {block} without defining it; {users}"
        );
        Some(Violation::at(def, message).involving([user]).shown_by("blocks".to_owned()))
    };
    let found = uses.chunk_by(|a, b| a.0 == b.0).filter_map(violation);
    Ok(found.chain(unfilled_phi(context, &blocks)).collect())
}

/// Splitting fills in a Phi's inputs in their order, and fails at the first path that brings no definition.
fn unfilled_phi(context: &Context, blocks: &Blocks) -> Option<Violation> {
    let frames = context.failing_frames();
    let is_splitting = frames.iter().find(|frame| !frame.name().starts_with("Node::"))?.name() == "PhaseChaitin::Split";
    let phi = context.in_hand().find(|node| node.is("Phi"))?;
    let position = phi.required().iter().position(|&edge| edge == Edge::Null)?;
    let &(block, _) = blocks.places.get(&phi.input(0)?.input(position)?.id)?;
    let (range, block, users) = (phi.attributes().live_range?, blocks.all[block].name, listed(phi.uses()));
    let message =
        format!("live range L{range} of {phi} has no definition on the path from {block}, in({position}); {users}");
    let has_failed_for_it = is_splitting && (context.has_followed_null() || context.failed_check().is_some());
    has_failed_for_it.then(|| Violation::at(phi, message).involving(phi.uses()).shown_by("blocks".to_owned()))
}

fn listed<'g>(users: impl Iterator<Item = NodeRef<'g>>) -> String {
    let all: Vec<String> = users.map(|user| user.to_string()).collect();
    let more = if all.len() > LISTED { format!(" and {} more", all.len() - LISTED) } else { String::new() };
    format!("it is used by {}{more}", all[..all.len().min(LISTED)].join(", "))
}
