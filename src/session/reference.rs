//! How a user names a node or a loop.

use super::Debugger;
use crate::error::{Error, Result};
use crate::model::{Graph, LoopId, LoopTree, NodeRef};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference {
    Index(u32),
    /// `o12`: a node that matching has left behind.
    OldIndex(u32),
    Address(u64),
}

impl Reference {
    /// `591`, `N591`, `o591`, `0x7f…`, or inside a debugger any expression.
    pub fn parse(text: &str, debugger: Option<&dyn Debugger>) -> Result<Self> {
        let address =
            text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok()).map(Reference::Address);
        let index = text.strip_prefix('N').unwrap_or(text).parse().ok().map(Reference::Index);
        let old = text.strip_prefix('o').and_then(|digits| digits.parse().ok()).map(Reference::OldIndex);
        match (address.or(index).or(old), debugger) {
            (Some(reference), _) => Ok(reference),
            (None, Some(debugger)) => debugger.evaluate(text),
            (None, None) => Err(Error::usage(format!("`{text}` is neither an index (591, N591) nor an address (0x…)"))
                .hint("Expressions work inside gdb and lldb.")),
        }
    }

    pub fn node(self, graph: &Graph) -> Result<NodeRef<'_>> {
        let found = match self {
            Reference::Index(idx) => graph.by_idx(idx),
            Reference::OldIndex(idx) => graph.all().find(|node| node.old && node.idx == idx),
            Reference::Address(address) => graph.by_address(address),
        };
        found.ok_or_else(|| Error::not_found(format!("this compilation has no node {self}")))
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

impl std::fmt::Display for Reference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Reference::Index(idx) => write!(f, "{idx}"),
            Reference::OldIndex(idx) => write!(f, "o{idx}"),
            Reference::Address(address) => write!(f, "{address:#x}"),
        }
    }
}
