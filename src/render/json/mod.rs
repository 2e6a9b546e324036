//! The JSON form of answers. These types are a public format, kept apart from the model so that it can change.

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Error, ErrorKind};

pub const VERSION: u32 = 1;

#[derive(Serialize, JsonSchema)]
pub struct Answer<T> {
    pub version: u32,
    pub command: &'static str,
    pub result: T,
}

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

/// One line of JSON.
pub fn to_line(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("a view is plain data");
    // Outside strings there is nothing to escape, and inside them the escapes are JSON's own.
    super::printable(&json).into_owned() + "\n"
}
