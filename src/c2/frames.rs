//! A stack as the source shows it, with the nodes and loops that its frames are working on.

use rustc_hash::FxHashMap;

use crate::debuginfo::{SourceFrame, SourceFrames};
use crate::hotspot::{Stack, StackFrame, Vm};
use crate::model::{Compilation, Evidence, Frame, Subject, Variable};

/// Adds inlined calls, lines and variables to every stack in `evidence`. `stacks` lie beside its threads.
pub fn add_source_frames(vm: &Vm, evidence: &mut Evidence, stacks: &[Option<&Stack>], failing: Option<&Stack>) {
    let all = stacks.iter().chain([&failing]).flatten().flat_map(|stack| &stack.frames);
    let sources = vm.build.source_frames(all.filter_map(|frame| offset_in_libjvm(vm, frame)));
    for (thread, stack) in evidence.threads.iter_mut().zip(stacks) {
        if let Some(stack) = stack {
            thread.frames = source_level(vm, stack, &sources, thread.compilation.as_ref());
        }
    }
    let frames = failing.map(|stack| source_level(vm, stack, &sources, evidence.crashed_compilation()));
    if let Some((crash, frames)) = evidence.crash.as_mut().zip(frames) {
        crash.frames = frames;
    }
}

/// One stack with its inlined calls and lines.
pub fn frames_with_lines(vm: &Vm, stack: &Stack) -> Vec<Frame> {
    let sources = vm.build.source_frames(stack.frames.iter().filter_map(|frame| offset_in_libjvm(vm, frame)));
    source_level(vm, stack, &sources, None)
}

fn offset_in_libjvm(vm: &Vm, frame: &StackFrame) -> Option<u64> {
    vm.symbol_at(frame.native.code).map(|_| frame.native.code - vm.base)
}

/// A variable counts only if it points to a node or loop of `compilation`.
fn source_level(vm: &Vm, stack: &Stack, sources: &SourceFrames, compilation: Option<&Compilation>) -> Vec<Frame> {
    let mut frames = Vec::new();
    let mut values = Vec::new();
    for physical in &stack.frames {
        let here = offset_in_libjvm(vm, physical).and_then(|offset| sources.get(&offset));
        for (frame, source) in SourceFrame::expand(&physical.frame, here.map_or(&[], Vec::as_slice)) {
            for (name, place) in source.iter().flat_map(|source| &source.pointers) {
                values.extend(place.read(&physical.native, &vm.memory).map(|value| (frames.len(), name, value)));
            }
            frames.push(frame);
        }
    }
    let mut subjects: FxHashMap<u64, Option<Subject>> = values.iter().map(|&(.., value)| (value, None)).collect();
    for (address, subject) in compilation.into_iter().flat_map(addressed_subjects) {
        subjects.entry(address).and_modify(|slot| *slot = Some(subject));
    }
    for (position, name, value) in values {
        frames[position].variables.extend(subjects[&value].map(|value| Variable { name: name.clone(), value }));
    }
    frames
}

fn addressed_subjects(compilation: &Compilation) -> impl Iterator<Item = (u64, Subject)> {
    let nodes = compilation.graph.all().filter_map(|node| Some((node.address?, Subject::Node(node.id))));
    let loops = compilation.loops.iter().flat_map(|tree| tree.iter());
    nodes.chain(loops.filter_map(|(id, each)| Some((each.address?, Subject::Loop(id)))))
}
