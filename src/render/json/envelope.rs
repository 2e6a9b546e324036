//! What surrounds every answer, and the schema of them all.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;

use super::AboutView;
use crate::error::{Error, ErrorKind};

/// Rises when a field goes or changes its meaning, not when one is added.
pub const VERSION: u32 = 1;

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Answer<T> {
    pub version: u32,
    pub command: &'static str,
    /// Present when the answer is about one compilation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<AboutView>,
    pub result: T,
}

/// What any command prints when it has no answer.
#[derive(Serialize, JsonSchema)]
pub struct Failure {
    pub version: u32,
    pub error: ErrorView,
}

#[derive(Serialize, JsonSchema)]
pub struct ErrorView {
    pub kind: ErrorKind,
    pub message: String,
    pub hints: Vec<String>,
}

impl From<&Error> for ErrorView {
    fn from(error: &Error) -> Self {
        ErrorView { kind: error.kind, message: error.message.clone(), hints: error.hints.clone() }
    }
}

/// A command's name, and what makes the schema of its [`Answer`].
pub type CommandSchema = (&'static str, fn(&mut SchemaGenerator) -> Schema);

/// The schema that each line printed by one of `commands` meets.
pub fn schema(commands: impl Iterator<Item = CommandSchema>) -> Schema {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let mut lines = vec![generator.subschema_for::<Failure>()];
    lines.extend(commands.map(|(name, answer)| {
        json_schema!({"title": name, "properties": {"command": {"const": name}}, "allOf": [answer(&mut generator)]})
    }));
    json_schema!({
        "$schema": generator.settings().meta_schema,
        "title": "A line of c2scope's JSON output",
        "properties": {"version": {"const": VERSION}},
        "oneOf": lines,
        "$defs": generator.definitions(),
    })
}
