//! Where the model holds text that comes from the application, or may quote it. `Graph::texts_mut` has the rest.

use std::sync::Arc;

use crate::model::{Diagnostics, Evidence, Failure, Frame, Method, Origin, TypeKind};

/// The compiled methods come first.
pub fn methods(evidence: &mut Evidence) -> impl Iterator<Item = &mut Method> {
    let parts = evidence.threads.iter_mut().map(|thread| (&mut thread.task, &mut thread.compilation));
    let (tasks, compilations): (Vec<_>, Vec<_>) = parts.unzip();
    let Diagnostics { activity, compilation_memory, bailouts, .. } = &mut evidence.diagnostics;
    let tasks = tasks.into_iter().chain(activity.iter_mut().map(|thread| &mut thread.task));
    let compiled = tasks.filter_map(|task| task.as_mut().ok()?.as_mut()?.method.as_mut().ok());
    let measured = compilation_memory.iter_mut().map(|each| &mut each.method);
    let given_up = bailouts.iter_mut().map(|each| &mut each.method);
    compiled.chain(measured).chain(given_up).chain(compilations.into_iter().flatten().flat_map(|compilation| {
        let inlined = compilation.inlining.iter_mut().flatten().map(|site| &mut site.method);
        let positions = compilation.graph.jvm_states.iter_mut().flat_map(|state| &mut Arc::make_mut(state).positions);
        let attributes = compilation.graph.nodes.iter_mut().flat_map(|node| &mut node.attributes);
        let targets = attributes.flat_map(|attributes| &mut attributes.target).map(Arc::make_mut);
        inlined.chain(positions.map(|position| Arc::make_mut(&mut position.method))).chain(targets)
    }))
}

pub fn frames(evidence: &mut Evidence) -> impl Iterator<Item = &mut Frame> {
    let of_threads = evidence.threads.iter_mut().flat_map(|thread| &mut thread.frames);
    of_threads.chain(evidence.crash.iter_mut().flat_map(|crash| &mut crash.frames))
}

/// What the VM has formatted at run time: the failure's detail, and why C2 gave up.
pub fn sentences(evidence: &mut Evidence) -> impl Iterator<Item = &mut String> {
    let of_failure = evidence.crash.iter_mut().flat_map(|crash| match &mut crash.failure {
        // A condition is the VM's source code, and any other message may be formatted.
        Failure::Check { message, detail, .. } => [Some(message).filter(|it| !is_fixed(it)), detail.as_mut()],
        Failure::OutOfMemory { detail } => [None, detail.as_mut()],
        Failure::Signal { .. } | Failure::Unknown => [None, None],
    });
    let bailouts = evidence.threads.iter_mut().map(|thread| thread.compilation.as_mut()?.bailout.as_mut());
    of_failure.chain(bailouts).flatten().chain(evidence.diagnostics.bailouts.iter_mut().map(|each| &mut each.reason))
}

fn is_fixed(message: &str) -> bool {
    message.ends_with(") failed") || message.ends_with("()") || message == "Internal Error"
}

/// From memory these are indices and C2's own words. In a report, anything may follow on the same line.
pub fn ends_of_pasted_lines(evidence: &mut Evidence) -> impl Iterator<Item = &mut String> {
    let is_pasted = evidence.origin == Origin::Report;
    evidence.compilations_mut().filter(move |_| is_pasted).flat_map(|compilation| {
        let loops = compilation.loops.iter_mut().flat_map(|tree| &mut tree.loops);
        let origins = compilation.graph.nodes.iter_mut().filter_map(|node| node.orig.as_mut());
        origins.chain(loops.flat_map(|each| &mut each.text).flat_map(|text| [&mut text.description, &mut text.trailer]))
    })
}

/// Those in the facts of pointer types.
pub fn class_names(evidence: &mut Evidence) -> impl Iterator<Item = &mut String> {
    let types = evidence.compilations_mut().flat_map(|compilation| &mut compilation.graph.types);
    let pointers = types
        .filter_map(|ty| if let TypeKind::Pointer(pointer) = &mut ty.kind { pointer.as_deref_mut() } else { None });
    pointers.flat_map(|pointer| pointer.class.iter_mut().chain(&mut pointer.interfaces))
}

/// They may quote types.
pub fn saved_messages(evidence: &mut Evidence) -> impl Iterator<Item = &mut String> {
    let checks = evidence.compilations_mut().flat_map(|compilation| &mut compilation.saved_checks);
    checks.flat_map(|check| check.outcome.iter_mut().flatten()).map(|violation| &mut violation.message)
}

/// From memory, the names of the VM's own routines.
pub fn stub_names(evidence: &mut Evidence) -> impl Iterator<Item = &mut Arc<str>> {
    let nodes = evidence.compilations_mut().flat_map(|compilation| &mut compilation.graph.nodes);
    nodes.flat_map(|node| &mut node.attributes).flat_map(|attributes| &mut attributes.stub)
}
