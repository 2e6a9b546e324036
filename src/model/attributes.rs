//! The facts that only some classes of node have.

use std::sync::Arc;

use super::{Absence, LoopRole, Method, NodeRef};

/// `None` means that the class has no such thing, or that the target doesn't tell.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    /// Of a CountedLoop.
    pub role: Option<LoopRole>,
    /// The index that a pre, main or post loop has noted for its main loop. It goes stale when that is unrolled.
    pub main_idx: Option<u32>,
    /// Of a CountedLoop.
    pub strip_mined: Option<bool>,
    /// Of a Bool.
    pub test: Option<BoolTest>,
    /// Of a cast.
    pub dependency: Option<Dependency>,
    /// The memory slice of a load, a store or a node that gives memory.
    pub alias_index: Option<u32>,
    /// The Java method that a call goes to.
    pub target: Option<Arc<Method>>,
    /// The routine of the VM that a call goes to: `uncommon_trap`.
    pub stub: Option<Arc<str>>,
    /// Of an uncommon trap: `null_check`.
    pub trap_reason: Option<Arc<str>>,
    /// Of a safepoint or a call, beside the positions of its JVM state: the innermost inlined method first.
    pub jvms_offsets: Vec<JvmsOffsets>,
    /// The address of the node that the innermost JVM state names as its map; 0 for none.
    pub jvms_map: Option<u64>,
    /// In register allocation, after any coalescing.
    pub live_range: Option<u32>,
    /// From the end of colouring on: `RAX`, or `stack`.
    pub register: Option<Arc<str>>,
    /// What the node has, but couldn't be read.
    pub unread: Vec<(NodePart, Absence)>,
}

static NONE: Attributes = Attributes {
    role: None,
    main_idx: None,
    strip_mined: None,
    test: None,
    dependency: None,
    alias_index: None,
    target: None,
    stub: None,
    trap_reason: None,
    jvms_offsets: Vec::new(),
    jvms_map: None,
    live_range: None,
    register: None,
    unread: Vec::new(),
};

impl Attributes {
    /// Most nodes have none, and so pay one word.
    pub fn boxed(self) -> Option<Box<Self>> {
        (self != NONE).then(|| Box::new(self))
    }
}

impl<'g> NodeRef<'g> {
    pub fn attributes(self) -> &'g Attributes {
        self.data().attributes.as_deref().unwrap_or(&NONE)
    }

    /// Why a part is missing that the node may have.
    pub fn unread(self, part: NodePart) -> Option<&'g Absence> {
        self.attributes().unread.iter().find(|(each, _)| *each == part).map(|(_, why)| why)
    }
}

/// Where the parts of one frame of a JVM state begin among the inputs of its map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct JvmsOffsets {
    pub locals: u32,
    pub stack: u32,
    pub monitors: u32,
    pub scalars: u32,
    pub end: u32,
    /// How many slots of the stack are in use.
    pub sp: u32,
}

/// Declares an enum whose variants have a name in JSON and in Python.
macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant,)* }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $($name::$variant => $word,)* }
            }
        }
    };
}

named_enum! {
    /// `BoolTest::mask`, named as HotSpot prints it.
    BoolTest {
        Eq = "eq", Ne = "ne", Lt = "lt", Le = "le", Gt = "gt", Ge = "ge", Overflow = "of", NoOverflow = "nof",
        Never = "never",
    }
}

impl BoolTest {
    pub fn named(word: &str) -> Option<Self> {
        use BoolTest::*;
        [Eq, Ne, Lt, Le, Gt, Ge, Overflow, NoOverflow, Never].into_iter().find(|test| test.name() == word)
    }
}

named_enum! {
    /// What keeps a cast in its place. JDK 11's `_carry_dependency` is `Strong`. `NonNarrowing`, from JDK 26 on, is
    /// a cast that may float but must not be removed for its type.
    Dependency { Regular = "regular", Strong = "strong", Unconditional = "unconditional", NonNarrowing = "non_narrowing", }
}

named_enum! {
    NodePart {
        Spec = "spec", GvnType = "gvn_type", Jvms = "jvms", Notes = "notes", Placement = "stored", IsCfg = "is_cfg",
        LiveRange = "live_range",
    }
}
