//! The VM's flags, as far as they shape a compilation.

use std::fmt;

use super::Jvm;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flag {
    pub name: String,
    /// `true`, `false` or a number.
    pub value: String,
}

/// How a flag came by its value, and what the VM files it under.
#[derive(Clone, Copy)]
pub struct FlagSource {
    /// The VM chose the value itself.
    pub ergonomic: bool,
    /// Declared among C2's or the processor's flags. A command line doesn't tell.
    pub of_compiler: bool,
}

/// Parts of the names of flags that change what C2 does.
const STEMS: &str = "Loop Inlin Unroll Vector SuperWord Stress Escape Eliminate Opto Optimize NodeLimit SplitIf Peel \
    Predicate RangeCheck Intrinsic TypeProfile TieredCompilation Trap CMov ConditionalMove IterativeGVN VerifyGraph \
    PrintIdeal UseAVX UseSSE UseSVE UseCompressed CompactStrings CompactObjectHeaders ObjectAlignment BiasedLocking \
    Reassociate ReduceAllocation ReduceFieldZeroing ReduceBulkZeroing ReduceInitialCardMarks MergeStores CondCardMark \
    DebugNonSafepoints RepeatCompilation ZGenerational UnlockExperimental IgnoreUnrecognizedVMOptions \
    AbortVMOnCompilationFailure";

/// Each brings its own barriers.
const COLLECTORS: [&str; 7] =
    ["UseSerialGC", "UseParallelGC", "UseConcMarkSweepGC", "UseG1GC", "UseZGC", "UseShenandoahGC", "UseEpsilonGC"];

impl Flag {
    pub const STRESS_SEED: &str = "StressSeed";
    pub const COMPRESSED_OOPS: &str = "UseCompressedOops";
    pub const TIERED: &str = "TieredCompilation";
    pub const ABORT_ON_BAILOUT: &str = "AbortVMOnCompilationFailure";

    pub fn new(name: &str, value: impl ToString) -> Self {
        Flag { name: name.to_owned(), value: value.to_string() }
    }

    pub fn is_collector(&self) -> bool {
        COLLECTORS.contains(&self.name.as_str())
    }

    /// Whether the VM may choose this value itself, so that a command line needn't show it.
    pub fn is_chosen_by_vm(&self) -> bool {
        self.name == Flag::COMPRESSED_OOPS || self.is_collector()
    }

    /// Whether a replay needs this flag, given that it has been set.
    pub fn shapes_compilation(&self, source: FlagSource) -> bool {
        match self.name.as_str() {
            Flag::COMPRESSED_OOPS => self.value == "false",
            Flag::STRESS_SEED => true,
            _ if self.is_collector() => self.value == "true",
            // The replaying VM chooses these again, to suit its own machine.
            _ if source.ergonomic => false,
            name => source.of_compiler || STEMS.split_whitespace().any(|stem| name.contains(stem)),
        }
    }
}

impl Jvm {
    /// The value of a flag that has been set.
    pub fn flag(&self, name: &str) -> Option<&str> {
        self.flags.iter().find(|flag| flag.name == name).map(|flag| flag.value.as_str())
    }

    /// The flag that has chosen it: `UseG1GC`.
    pub fn collector(&self) -> Option<&'static str> {
        COLLECTORS.into_iter().find(|name| self.flag(name) == Some("true"))
    }
}

/// As on a command line.
impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value.as_str() {
            "true" => write!(f, "-XX:+{}", self.name),
            "false" => write!(f, "-XX:-{}", self.name),
            value => write!(f, "-XX:{}={value}", self.name),
        }
    }
}
