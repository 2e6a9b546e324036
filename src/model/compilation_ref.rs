//! One compilation together with its thread and the rest of the evidence.

use super::{Compilation, CompilerThread, Evidence, Graph, Origin};

#[derive(Clone, Copy)]
pub struct CompilationRef<'e> {
    pub evidence: &'e Evidence,
    pub thread: &'e CompilerThread,
    pub compilation: &'e Compilation,
}

impl<'e> CompilationRef<'e> {
    /// `None` if the thread runs none.
    pub fn of(evidence: &'e Evidence, thread: &'e CompilerThread) -> Option<Self> {
        Some(CompilationRef { evidence, thread, compilation: thread.compilation.as_ref()? })
    }

    pub fn graph(self) -> &'e Graph {
        &self.compilation.graph
    }

    /// Whether a node may exist although the graph doesn't show it.
    pub fn is_partial(self) -> bool {
        let graph = self.graph();
        self.evidence.origin == Origin::Report
            || graph.is_partial()
            || graph.nodes.iter().any(|node| node.damage.is_some())
    }
}
