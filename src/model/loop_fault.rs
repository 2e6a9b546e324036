//! What can be wrong with a loop of C2's tree. `render/loops.rs` has the sentences.

use super::Absence;

#[derive(Clone, Debug, PartialEq)]
pub enum LoopFault {
    Link(BadLink),
    /// A part of the loop's line that can't be read, such as `its range`.
    Unread {
        part: String,
        why: Absence,
    },
}

/// One of the pointers that make the tree, and the wrong value that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BadLink {
    pub link: LoopLink,
    pub value: u64,
    pub flaw: LinkFlaw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopLink {
    Root,
    Parent,
    Child,
    Next,
    Head,
    Tail,
    Phase,
}

impl LoopLink {
    pub fn field(self) -> &'static str {
        match self {
            LoopLink::Root => "_ltree_root",
            LoopLink::Parent => "_parent",
            LoopLink::Child => "_child",
            LoopLink::Next => "_next",
            LoopLink::Head => "_head",
            LoopLink::Tail => "_tail",
            LoopLink::Phase => "_phase",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkFlaw {
    Null,
    NotANode,
    NotALoop,
    /// It leads back to a loop that is listed already.
    Cycle,
    /// It should hold this address.
    Expected(u64),
    /// With the first address that the target lacks, if that lies inside the object.
    Unreadable(Option<u64>),
}
