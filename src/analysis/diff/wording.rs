//! Compares HotSpot's text for two things, apart from what differs although nothing has changed.

use regex::regex;

use crate::model::Text;

#[derive(Clone, Copy)]
pub struct Wording {
    /// Each anonymised snapshot has aliases of its own.
    pub ignores_names: bool,
}

impl Wording {
    pub fn essence(self, text: &Text) -> String {
        let masked = self.ignores_names.then(|| text.map_names(|_| String::new()));
        // Other nodes' indices, addresses and the serial numbers of ci objects.
        regex!(r"(?-u)\bN\d+\b|0x[0-9a-f]{8,}|\bident=\d+|\s+")
            .replace_all(masked.as_ref().unwrap_or(text).as_str(), "")
            .into_owned()
    }

    pub fn differs(self, before: &Text, after: &Text) -> bool {
        before.as_str() != after.as_str() && self.essence(before) != self.essence(after)
    }
}
