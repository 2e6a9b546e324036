//! How a user names a node or a loop.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Focus, Session};
use crate::c2::{Request, Scope, Threads, read_evidence_with};
use crate::error::{Error, Result};
use crate::model::{Graph, LoopId, LoopTree, NodeId, NodeRef, ThreadId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reference {
    Index(u32),
    /// `o12`: a node that matching has left behind.
    OldIndex(u32),
    Address(u64),
}

impl Reference {
    /// `591`, `N591`, `o591`, or `0x7f…`.
    pub fn parse(text: &str) -> Result<Self> {
        let address =
            text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok()).map(Reference::Address);
        let index = text.strip_prefix('N').unwrap_or(text).parse().ok().map(Reference::Index);
        let old = text.strip_prefix('o').and_then(|digits| digits.parse().ok()).map(Reference::OldIndex);
        address.or(index).or(old).ok_or_else(|| {
            Error::usage(format!("`{text}` is neither an index (591, N591) nor an address (0x…)"))
                .hint("Expressions work inside gdb and lldb.")
        })
    }

    /// No 64-bit JVM keeps C2's arenas in the first four gigabytes.
    pub fn of_number(number: u64) -> Self {
        u32::try_from(number).map_or(Reference::Address(number), Reference::Index)
    }

    pub fn node(self, graph: &Graph) -> Result<NodeRef<'_>> {
        let found = match self {
            Reference::Index(idx) => graph.by_idx(idx),
            Reference::OldIndex(idx) => graph.all().find(|node| node.old && node.idx == idx),
            Reference::Address(address) => graph.by_address(address),
        };
        found.ok_or_else(|| match self {
            _ if graph.is_partial() || graph.nodes.iter().all(|node| node.address.is_none()) => {
                Error::not_found(format!("the target doesn't hold node {self}"))
            }
            Reference::Address(0) => Error::not_found("that is a null pointer, not a node"),
            Reference::Address(_) => Error::not_found(format!("there is no node at {self}")),
            _ => Error::not_found(format!("this compilation has no node {self}"))
                .hint("A node that has lost all its edges can be named only by its address."),
        })
    }

    /// The same for a list, which may be as long as the graph.
    pub fn nodes(references: &[Self], graph: &Graph) -> Result<Vec<NodeId>> {
        match references {
            [] | [_] | [_, _] => references.iter().map(|each| Ok(each.node(graph)?.id)).collect(),
            _ => {
                let directory = Directory::of(graph);
                references.iter().map(|&each| directory.find(each, graph)).collect()
            }
        }
    }

    /// A loop by its head, or by its own address.
    pub fn in_tree(self, graph: &Graph, tree: &LoopTree) -> Result<LoopId> {
        let found = tree.iter().find(|(_, each)| {
            let head = graph.follow(each.head);
            match self {
                Reference::Index(idx) | Reference::OldIndex(idx) => head.is_some_and(|head| head.idx == idx),
                Reference::Address(address) => {
                    each.address == Some(address) || head.is_some_and(|head| head.address == Some(address))
                }
            }
        });
        let missing = || {
            Error::not_found(format!("{self} is neither a loop nor the head of one"))
                .hint("`dump-loop` alone lists all loops.")
        };
        found.map(|(id, _)| id).ok_or_else(missing)
    }
}

/// Finds a node in constant time.
pub struct Directory(FxHashMap<Reference, NodeId>);

impl Directory {
    pub fn of(graph: &Graph) -> Self {
        // Of several with one index the most current comes last, and so stays.
        let mut nodes: Vec<_> = graph.all().rev().collect();
        nodes.sort_by_cached_key(|node| std::cmp::Reverse((node.old, node.presence)));
        let names = nodes.into_iter().flat_map(|node| {
            let old = node.old.then_some(Reference::OldIndex(node.idx));
            let all = [Some(Reference::Index(node.idx)), old, node.address.map(Reference::Address)];
            all.into_iter().flatten().map(move |name| (name, node.id))
        });
        Directory(names.collect())
    }

    pub fn find(&self, reference: Reference, graph: &Graph) -> Result<NodeId> {
        self.0.get(&reference).map_or_else(|| Ok(reference.node(graph)?.id), |&id| Ok(id))
    }
}

impl Session {
    /// A compilation's whole graph, with `nodes` in it even if no edge leads to them. Fails if there is no graph.
    pub fn focus_on(&self, thread: Option<ThreadId>, nodes: &[Reference]) -> Result<Focus> {
        self.focus_in(Scope::Everything, thread, nodes)
    }

    /// The same, for a scope that may hold more than the graph.
    pub fn focus_in(&self, scope: Scope, thread: Option<ThreadId>, nodes: &[Reference]) -> Result<Focus> {
        let address = |reference: &Reference| match *reference {
            Reference::Address(address) => Some(address),
            _ => None,
        };
        let choice = self.thread_choice(thread);
        let request = Request { scope, threads: Threads::Chosen(choice) };
        let addresses: Vec<u64> = nodes.iter().filter_map(address).collect();
        let evidence = match self {
            Session::Memory(_) => Arc::new(read_evidence_with(&self.vm()?, request, &addresses)?),
            _ => self.evidence(request)?,
        };
        let focus = Focus { position: evidence.choose_thread(choice)?, evidence };
        focus.require_graph()?;
        Ok(focus)
    }
}

impl std::fmt::Display for Reference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Reference::Index(idx) => write!(f, "{idx}"),
            Reference::OldIndex(idx) => write!(f, "o{idx}"),
            Reference::Address(address) => write!(f, "{address:#x}"),
        }
    }
}
