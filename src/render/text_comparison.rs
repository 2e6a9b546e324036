//! Compares HotSpot's text for two things, apart from what differs although nothing has changed.

use std::borrow::Cow;

use regex::regex;

use crate::analysis::diff::{Ignored, Printed};
use crate::model::{Loop, NodeRef, Text, Type};
use crate::snapshot::numbers;

pub struct TextComparison(pub Ignored);

impl TextComparison {
    fn without_constants<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.0.constants { numbers::withhold(text, |_, _, _| false) } else { text.into() }
    }

    fn essence(&self, text: &Text) -> String {
        let name = |name: &str| if self.0.names { String::new() } else { name.to_owned() };
        let text = text.map_parts(|part| self.without_constants(part).into_owned(), name);
        // Other nodes' indices, addresses and the serial numbers of ci objects.
        regex!(r"(?-u)\bN\d+\b|0x[0-9a-f]{8,}|\bident=\d+|\s+").replace_all(text.as_str(), "").into_owned()
    }

    fn differs(&self, before: &Text, after: &Text) -> bool {
        before.as_str() != after.as_str() && self.essence(before) != self.essence(after)
    }
}

impl Printed for TextComparison {
    fn nodes_differ(&self, before: NodeRef, after: NodeRef) -> bool {
        self.differs(&before.spec, &after.spec)
    }

    fn types_differ(&self, before: &Type, after: &Type) -> bool {
        self.differs(&before.text, &after.text)
    }

    fn loops_differ(&self, before: &Loop, after: &Loop) -> bool {
        let [before, after] =
            [before, after].map(|it| it.text.as_ref().map(|it| self.without_constants(&it.description)));
        before != after
    }
}
