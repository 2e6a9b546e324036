//! The caveats that analyses act on. A snapshot stores a caveat as text, so these words are part of its format.

use super::Evidence;

pub const TRUNCATED: &str = "the core is truncated";
pub const LACKS_PAGES: &str = "the core lacks pages";
pub const NO_DWARF: &str = "no DWARF";
pub const ANONYMIZED: &str = "the names of classes, methods and fields are anonymised";

pub const CONSTANTS_WITHHELD: &str = "constants and profile counts are withheld";
pub const CUT_OFF: &str = "the file ends inside a step, so it is read up to the last whole one";

impl Evidence {
    pub fn withholds_constants(&self) -> bool {
        self.has_caveat(CONSTANTS_WITHHELD)
    }

    /// Whether memory that doesn't read may just be missing from the target.
    pub fn may_lack_memory(&self) -> bool {
        self.has_caveat(TRUNCATED) || self.has_caveat(LACKS_PAGES)
    }

    pub fn is_anonymized(&self) -> bool {
        self.has_caveat(ANONYMIZED)
    }

    fn has_caveat(&self, start: &str) -> bool {
        self.caveats.iter().any(|caveat| caveat.starts_with(start))
    }
}
