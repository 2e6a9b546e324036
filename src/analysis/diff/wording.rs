//! Compares HotSpot's text for two things, apart from what differs although nothing has changed.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::Text;

/// Other nodes' indices, addresses and the serial numbers of ci objects.
static INCIDENTAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\bN\d+\b|0x[0-9a-f]{8,}|\bident=\d+|\s+").expect("the pattern is valid"));

#[derive(Clone, Copy)]
pub struct Wording {
    /// Each anonymised snapshot has aliases of its own.
    pub ignores_names: bool,
}

impl Wording {
    pub fn essence(self, text: &Text) -> String {
        let masked = self.ignores_names.then(|| text.map_names(|_| String::new()));
        INCIDENTAL.replace_all(masked.as_ref().unwrap_or(text).as_str(), "").into_owned()
    }

    pub fn differs(self, before: &Text, after: &Text) -> bool {
        before.as_str() != after.as_str() && self.essence(before) != self.essence(after)
    }
}
