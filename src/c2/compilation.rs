//! One `Compile`, as deep as a command needs it.

use super::graph::GraphReader;
use super::{LoopPhase, Scope};
use crate::hotspot::{Object, Stack, VmThread};
use crate::model::{Absence, Compilation, Fact, Phase};

/// What the `Compile` object and the stack say by themselves.
pub fn read_summary(compile: Object, stack: &Fact<Stack>) -> Compilation {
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
        stress_seed: count("_stress_seed"),
        arena_bytes: read_arena_bytes(compile),
        ..Compilation::unknown(&Absence::NotRead)
    }
}

/// Adds the loop tree and, for [`Scope::Everything`], the rest.
pub fn deepen(compilation: &mut Compilation, thread: VmThread, compile: Object, stack: &Fact<Stack>, scope: Scope) {
    let mut graph = GraphReader::new(compile);
    let phase = stack.as_ref().map_err(Clone::clone).and_then(|stack| LoopPhase::find(thread, compile, stack));
    compilation.loops = phase.and_then(|phase| phase.read_tree(&mut graph, scope >= Scope::LoopBodies));
    if scope == Scope::Everything {
        graph.read_all();
    }
    compilation.graph = graph.finish();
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

fn read_arena_bytes(compile: Object) -> Fact<u64> {
    let size = |arena| compile.get(arena)?.uint("_size_in_bytes");
    ["_comp_arena", "_node_arena", "_Compile_types"]
        .into_iter()
        .try_fold(0, |sum: u64, arena| Ok(sum.saturating_add(size(arena)?)))
}
