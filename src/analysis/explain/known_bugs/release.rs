//! A JDK release, as far as it decides which fixes it has.

use std::fmt;

use regex::regex;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Release {
    pub feature: u32,
    /// -1 for a build from before the feature release.
    update: i32,
}

impl Release {
    /// From `17.0.3+7`, `1.8.0_412-b08`, `8u412` or `26-ea+3`.
    pub fn parse(text: &str) -> Option<Release> {
        let found = regex!(r"^(?:1\.)?([0-9]+)(?:(?:\.0[._]|u)([0-9]+))?(-(?:ea|beta|internal))?").captures(text)?;
        let update = match (found.get(2), found.get(3)) {
            (Some(update), _) => update.as_str().parse().ok()?,
            (None, early) => -i32::from(early.is_some()),
        };
        Some(Release { feature: found[1].parse().ok()?, update })
    }

    /// Whether the two have the same number, though one may be an early build.
    pub fn is_like(self, other: Release) -> bool {
        (self.feature, self.update.max(0)) == (other.feature, other.update.max(0))
    }
}

impl TryFrom<String> for Release {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Release::parse(&text).ok_or(format!("{text} is no release"))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Release { feature, update: ..=0 } => write!(f, "{feature}"),
            Release { feature: feature @ ..=8, update } => write!(f, "{feature}u{update}"),
            Release { feature, update } => write!(f, "{feature}.0.{update}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_are_in_order_and_keep_their_names() {
        let texts = ["1.8.0_92-b14", "8u412", "11.0.9.1+1", "17.0.3-internal+0", "17.0.10+7", "21-ea+3", "21+35"];
        let releases = texts.map(|text| Release::parse(text).unwrap());
        assert!(releases.is_sorted_by(|a, b| a < b));
        assert_eq!(releases.map(|it| it.to_string()), ["8u92", "8u412", "11.0.9", "17.0.3", "17.0.10", "21", "21"]);
    }
}
