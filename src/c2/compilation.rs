//! One `Compile`, as deep as a command needs it.

use super::blocks::read_schedule;
use super::graph::GraphReader;
use super::gvn::{Gvn, drop_if_outdated};
use super::inline::read_inlining;
use super::presence::node_arenas;
use super::{LoopPhase, Scope, matcher};
use crate::hotspot::{Object, Stack, VmThread};
use crate::model::{Absence, Compilation, Fact, Graph, Node, Phase, Presence, Schedule};

/// What the `Compile` object and the stack say by themselves.
pub fn read_summary(thread: VmThread, compile: Object, stack: &Fact<Stack>) -> Compilation {
    let count = |field| compile.uint(field).map(|count| count as u32);
    let phase = stack.as_ref().map_err(Clone::clone).and_then(|stack| {
        Phase::of_frames(&stack.to_model()).ok_or(Absence::invalid("no function on the stack names a phase"))
    });
    Compilation {
        round: read_round(compile).filter(|_| phase == Ok(Phase::LoopOpts)),
        phase,
        major_progress: compile.flag("_major_progress"),
        bailout: read_bailout(compile),
        unique: count("_unique"),
        live_nodes: count("_unique").and_then(|unique| Ok(unique.saturating_sub(count("_dead_node_count")?))),
        stress_seed: read_stress_seed(compile),
        arena_bytes: read_arena_bytes(thread, compile),
        ..Compilation::unknown(&Absence::NotRead)
    }
}

/// Adds the loop tree and, for [`Scope::Everything`] or where C2 holds no tree, the rest.
pub fn deepen(
    compilation: &mut Compilation,
    thread: VmThread,
    compile: Object,
    stack: &Fact<Stack>,
    scope: Scope,
    nodes: &[u64],
) {
    // Until `Compile::Init` has run, the fields hold what the last compilation left on the stack.
    if compilation.phase == Ok(Phase::Setup) {
        (compilation.loops, compilation.graph.root) = (Err(Absence::NotInPhase), Err(Absence::NotInPhase));
        (compilation.inlining, compilation.schedule) = (Err(Absence::NotInPhase), Err(Absence::NotInPhase));
        return;
    }
    if matches!(scope, Scope::Inlining | Scope::Everything) {
        compilation.inlining = read_inlining(compile);
    }
    let has_matcher = || compile.uint("_matcher").is_ok_and(|matcher| matcher != 0);
    let has_matched =
        compilation.phase.as_ref().map_or_else(|_| has_matcher(), |phase| phase.is_after_matching_began());
    let mut reader = GraphReader::new(compile, has_matched);
    let stack = stack.as_ref().map_err(Clone::clone);
    let loops = stack.clone().and_then(|stack| LoopPhase::find(thread, compile, stack));
    // Every answer's first line says that a phase only verifies, and takes that from the tree.
    if scope == Scope::Inlining && !loops.clone().is_ok_and(LoopPhase::is_verify_only) {
        return;
    }
    compilation.loops = loops.clone().and_then(|loops| loops.read_tree(&mut reader, scope >= Scope::LoopBodies));
    if scope == Scope::Everything || compilation.loops.is_err() {
        let gvn = stack.and_then(|stack| Gvn::find(compile, compilation.phase.clone()?, stack, loops.clone().ok()));
        nodes.iter().for_each(|&address| _ = reader.mention(address));
        let worklist = gvn.as_ref().map_err(Clone::clone).and_then(Gvn::worklist);
        reader.graph.worklist =
            worklist.map(|list| list.into_iter().filter_map(|at| reader.mention(at).node()).collect());
        reader.read_all(compilation.live_nodes.clone().unwrap_or(0) as usize);
        if let Ok(loops) = loops {
            // Without its tables the tree still stands, and no node has a stored placement.
            let _ = loops.read_placements(&mut reader, compilation.loops.as_ref().ok());
        }
        compilation.schedule = if has_matched { read_back_end(compile, &mut reader) } else { Err(Absence::NotInPhase) };
        reader.read_mentioned();
        reader.describe_all(gvn.ok().map(|gvn| gvn.holder));
        drop_if_outdated(&mut reader.graph);
        if compilation.phase == Ok(Phase::Matching) && node_arenas(compile).is_err() {
            keep_only_live(&mut reader.graph);
        }
    }
    compilation.graph = reader.graph;
}

/// The matcher's maps are extras, which not every build and moment has.
fn read_back_end(compile: Object, reader: &mut GraphReader) -> Fact<Schedule> {
    let _ = matcher::mention_new_nodes(compile, reader);
    reader.read_mentioned();
    let schedule = read_schedule(compile, reader);
    let _ = matcher::read_origins(compile, reader);
    schedule
}

/// `_stress_seed` is the generator's running state. The first stressed compilation leaves its seed in the flag.
fn read_stress_seed(compile: Object) -> Fact<u32> {
    match compile.uint("_stress_seed")? {
        0 => Err(Absence::NotInPhase),
        _ => Ok(compile.vm.global("StressSeed")? as u32),
    }
}

/// Only the arenas tell the matcher's old nodes from its new ones. Without them, the other kind would pass for uses.
fn keep_only_live(graph: &mut Graph) {
    for node in graph.nodes.iter_mut().filter(|node| node.presence == Presence::Detached) {
        *node = Node { address: node.address, class: node.class, ..Node::mentioned(node.idx, Absence::NotRead) };
    }
}

/// C2 counts the rounds that it has left.
fn read_round(compile: Object) -> Option<u32> {
    let spent = compile.vm.global("LoopOptsCount").ok()?.checked_sub(compile.uint("_loop_opts_cnt").ok()?)?;
    u32::try_from(spent + 1).ok()
}

fn read_bailout(compile: Object) -> Option<String> {
    let reason = |holder: Object| match holder.get("_failure_reason") {
        Ok(owned) => owned.string("_string").ok()?,
        Err(_) => holder.string("_failure_reason").ok()?,
    };
    compile.get("_env").ok().and_then(reason).or_else(|| reason(compile))
}

fn read_arena_bytes(thread: VmThread, compile: Object) -> Fact<u64> {
    let (new, old) = node_arenas(compile)?;
    let arenas =
        [new, old, compile.get("_comp_arena")?, compile.get("_Compile_types")?, thread.0.get("_resource_area")?];
    arenas.into_iter().try_fold(0, |sum: u64, arena| Ok(sum.saturating_add(arena.uint("_size_in_bytes")?)))
}
