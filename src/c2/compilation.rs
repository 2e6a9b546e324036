//! One `Compile`, as deep as a command needs it.

use super::blocks::read_schedule;
use super::details::Describer;
use super::graph::GraphReader;
use super::gvn::{Gvn, drop_if_outdated};
use super::inline::read_inlining;
use super::live_ranges::add_allocation;
use super::liveness::node_arenas;
use super::loops::PlacementReader;
use super::node_table::NodeTable;
use super::{LoopPhase, Scope, matcher};
use crate::hotspot::{Arena, Object, Stack, VmThread};
use crate::model::{Absence, Compilation, Fact, Graph, Node, Phase, Presence, Schedule};

/// What the `Compile` object and the stack say by themselves.
pub fn read_summary(thread: VmThread, compile: Object, stack: &Fact<Stack>) -> Compilation {
    let count = |field| compile.uint(field).map(|count| count as u32);
    let phase = stack.as_ref().map_err(Clone::clone).and_then(|stack| {
        Phase::of_frames(&stack.to_model()).ok_or(Absence::invalid("no function on the stack names a phase"))
    });
    let phase = phase.or_else(|why| if is_before_init(compile, stack) { Ok(Phase::Setup) } else { Err(why) });
    // Until `Compile::Init` has run, the fields hold what the last compilation left on the stack.
    if phase == Ok(Phase::Setup) {
        let mut compilation = Compilation { phase, ..Compilation::unknown(&Absence::NotInPhase) };
        compilation.graph.root = Err(Absence::NotInPhase);
        return compilation;
    }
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

/// The arenas are new with each `Compile`. Without them, only the constructor's longest call before `Init` is known.
fn is_before_init(compile: Object, stack: &Fact<Stack>) -> bool {
    let has_no_node = node_arenas(compile).and_then(|(new, old)| Ok(Arena::is_empty(new)? && Arena::is_empty(old)?));
    let mut calls =
        stack.iter().flat_map(|stack| stack.frames.windows(2)).map(|it| (it[1].function(), it[0].function()));
    has_no_node.unwrap_or_else(|_| calls.any(|call| call == ("Compile::Compile", "ciMethod::ensure_method_data")))
}

/// Adds the loop tree and, for [`Scope::Everything`] or where C2 holds no tree, the rest.
pub fn read_details(
    compilation: &mut Compilation,
    thread: VmThread,
    compile: Object,
    stack: &Fact<Stack>,
    scope: Scope,
    nodes: &[u64],
) {
    if compilation.phase == Ok(Phase::Setup) {
        return;
    }
    if matches!(scope, Scope::Inlining | Scope::Everything) {
        compilation.inlining = read_inlining(compile);
    }
    let has_matcher = || compile.uint("_matcher").is_ok_and(|matcher| matcher != 0);
    let has_matched =
        compilation.phase.as_ref().map_or_else(|_| has_matcher(), |phase| phase.is_after_matching_began());

    let stack = stack.as_ref().map_err(Clone::clone);
    let loops = stack.clone().and_then(|stack| LoopPhase::find(thread, compile, stack));
    // Every answer's first line says that a phase only verifies, and takes that from the tree.
    if scope == Scope::Inlining && !loops.clone().is_ok_and(LoopPhase::is_verify_only) {
        return;
    }
    let read_tree = |table: &mut NodeTable| loops.clone()?.read_tree(table, scope >= Scope::LoopBodies);
    let mut table = NodeTable::new(compile, has_matched);
    if scope < Scope::Everything
        && let Ok(tree) = read_tree(&mut table)
    {
        (compilation.loops, compilation.graph) = (Ok(tree), table.graph);
        return;
    }
    let phase = loops.clone().ok();
    let gvn = stack.clone().and_then(|stack| Gvn::find(compile, compilation.phase.clone()?, stack, phase));
    table.reserve(compilation.live_nodes.clone().unwrap_or(0) as usize);
    std::thread::scope(|threads| {
        let describer = Describer::new(threads, compile, gvn.as_ref().map(|gvn| gvn.holder).map_err(Clone::clone));
        let mut reader = GraphReader::new(table, describer);
        reader.read_from_root();
        compilation.loops = read_tree(&mut reader.table);
        nodes.iter().for_each(|&address| _ = reader.table.mention(address));
        let worklist = gvn.and_then(|gvn| gvn.worklist());
        reader.table.graph.worklist =
            worklist.map(|list| list.into_iter().filter_map(|at| reader.table.mention(at).node()).collect());
        // Without its tables the tree still stands, and no node has a stored placement.
        let placements = loops.clone().and_then(|phase| PlacementReader::new(phase, compilation.loops.as_ref().ok()));
        reader.table.graph.side_tables.placements = placements.as_ref().map(drop).map_err(Clone::clone);
        reader.placements = placements.ok();
        reader.link_from_root();
        compilation.schedule = if has_matched { read_back_end(&mut reader) } else { Err(Absence::NotInPhase) };
        compilation.graph = reader.finish();
    });
    drop_if_outdated(&mut compilation.graph);
    if let (Ok(phase), Ok(stack)) = (&compilation.phase, stack) {
        add_allocation(&mut compilation.graph, compile, *phase, stack);
    }
    if compilation.phase == Ok(Phase::Matching) && node_arenas(compile).is_err() {
        keep_only_live(&mut compilation.graph);
    }
}

/// The matcher's maps are extras, which not every build and moment has.
fn read_back_end(reader: &mut GraphReader) -> Fact<Schedule> {
    let _ = matcher::mention_new_nodes(&mut reader.table);
    reader.read_mentioned();
    let schedule = read_schedule(reader);
    let _ = matcher::read_origins(&mut reader.table);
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
    let reason = |holder: Object| {
        let (holder, field) =
            holder.get("_failure_reason").map_or((holder, "_failure_reason"), |owned| (owned, "_string"));
        // That there is a reason says that C2 has given up.
        let is_set = holder.uint(field).ok()? != 0;
        is_set.then(|| holder.string(field).ok().flatten().unwrap_or_else(|| "<unreadable>".to_owned()))
    };
    compile.get("_env").ok().and_then(reason).or_else(|| reason(compile))
}

fn read_arena_bytes(thread: VmThread, compile: Object) -> Fact<u64> {
    let (new, old) = node_arenas(compile)?;
    let arenas =
        [new, old, compile.get("_comp_arena")?, compile.get("_Compile_types")?, thread.0.get("_resource_area")?];
    arenas.into_iter().try_fold(0, |sum: u64, arena| Ok(sum.saturating_add(arena.uint("_size_in_bytes")?)))
}
