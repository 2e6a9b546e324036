//! What limits every answer about a target.

use std::fmt;

use super::Evidence;

/// None holds a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// With what is missing, in words.
    Truncated(String),
    /// Of the file with this name, which the core was to be read with.
    LacksPages(String),
    /// With what stands in for it, in words.
    NoDwarf {
        build_id: Option<String>,
        instead: String,
    },
    Anonymized,
    ConstantsWithheld,
    CutOff,
    /// One that nothing acts on.
    Remark(String),
}

impl Caveat {
    /// For a line that stands above every answer.
    pub fn briefly(&self) -> String {
        match self {
            Caveat::NoDwarf { build_id: Some(id), .. } => format!("no DWARF (build id {id})"),
            Caveat::NoDwarf { build_id: None, .. } => "no DWARF (no build id)".to_owned(),
            other => other.to_string(),
        }
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Caveat::Truncated(missing) => write!(f, "the core is truncated: {missing}"),
            Caveat::LacksPages(name) => {
                write!(f, "the core lacks pages of {name}, and no file here matches it; see --sysroot")
            }
            Caveat::NoDwarf { instead, .. } => write!(f, "{}: {instead}", self.briefly()),
            Caveat::Anonymized => f.write_str("the names of classes, methods and fields are anonymised"),
            Caveat::ConstantsWithheld => f.write_str("constants and profile counts are withheld"),
            Caveat::CutOff => f.write_str("the file ends inside a step, so it is read up to the last whole one"),
            Caveat::Remark(text) => f.write_str(text),
        }
    }
}

impl Evidence {
    pub fn withholds_constants(&self) -> bool {
        self.caveats.contains(&Caveat::ConstantsWithheld)
    }

    /// Whether memory that doesn't read may just be missing from the target.
    pub fn may_lack_memory(&self) -> bool {
        self.caveats.iter().any(|caveat| matches!(caveat, Caveat::Truncated(_) | Caveat::LacksPages(_)))
    }

    pub fn is_anonymized(&self) -> bool {
        self.caveats.contains(&Caveat::Anonymized)
    }

    pub fn caveat_texts(&self) -> Vec<String> {
        self.caveats.iter().map(Caveat::to_string).collect()
    }
}
