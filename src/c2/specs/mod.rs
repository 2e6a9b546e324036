//! Each class of node's own text, which HotSpot calls its `dump_spec`. One file a family.
//!
//! To give a class a text, add it to the `WRITERS` of its family. Its subclasses inherit it. A writer says only what it
//! has read: where a field is missing from a build it stops, or leaves that part out.

mod barriers;
mod calls;
mod control;
mod loops;
mod machine;
mod memory;
mod predicates;
mod projections;
mod values;
mod vectors;

use std::ops::Deref;

use super::NodeObject;
use super::details::Context;
use super::words::word_for;
use crate::model::{Fact, Text};

pub type Writer = fn(DescribedNode, &mut Text) -> Fact<()>;
type Family = &'static [(&'static str, Writer)];

const FAMILIES: [Family; 9] = [
    calls::WRITERS,
    control::WRITERS,
    loops::WRITERS,
    machine::WRITERS,
    memory::WRITERS,
    predicates::WRITERS,
    projections::WRITERS,
    values::WRITERS,
    vectors::WRITERS,
];

/// The writer of the nearest class that has one, from the class whose `dump_spec` a debug build would call.
pub fn writer(base_classes: &[String], overrider: Option<&str>) -> Option<Writer> {
    let nearest = base_classes.iter().position(|class| Some(class.as_str()) == overrider).unwrap_or(0);
    let of_class = |class: &String| FAMILIES.into_iter().flatten().find(|(name, _)| name == class);
    base_classes[nearest..].iter().find_map(of_class).map(|&(_, writer)| writer)
}

/// The node that is being described.
#[derive(Clone, Copy)]
pub struct DescribedNode<'a, 'v> {
    pub node: NodeObject<'v>,
    pub context: &'a Context<'v>,
}

impl DescribedNode<'_, '_> {
    /// Writes `prefix` and the type in a field.
    fn write_type(self, text: &mut Text, prefix: &str, field: &'static str) -> Fact<()> {
        let ty = self.context.types.reader.in_field(*self.node, field)?;
        text.push(prefix);
        ty.write(text);
        Ok(())
    }

    /// Writes `word` if this build has the field and it is set.
    fn write_flag(self, text: &mut Text, field: &'static str, word: &str) -> Fact<()> {
        if self.has(field) && self.flag(field)? {
            text.push(word);
        }
        Ok(())
    }

    /// Writes the word for an enum's value, if this build has the field and the value has a word.
    fn write_choice(self, text: &mut Text, field: &'static str, words: &[(&'static str, &'static str)]) -> Fact<()> {
        if self.has(field) {
            text.push(word_for(*self.node, field, words)?.unwrap_or_default());
        }
        Ok(())
    }
}

impl<'v> Deref for DescribedNode<'_, 'v> {
    type Target = NodeObject<'v>;

    fn deref(&self) -> &NodeObject<'v> {
        &self.node
    }
}

/// For a class that is silent although its base is not.
fn nothing(_: DescribedNode, _: &mut Text) -> Fact<()> {
    Ok(())
}
