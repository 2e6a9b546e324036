//! Java methods, and places in them.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{JvmState, Method, SourcePosition};

#[derive(Serialize, JsonSchema)]
pub struct MethodView {
    /// `java.util.Map$Entry`
    pub holder: String,
    pub name: String,
    /// `(I)V`
    pub signature: Option<String>,
}

impl From<&Method> for MethodView {
    fn from(method: &Method) -> Self {
        let Method { holder, name, signature } = method.clone();
        MethodView { holder: holder.replace('/', "."), name, signature }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct PositionView {
    pub method: MethodView,
    pub bci: i32,
    pub line: Option<u32>,
}

impl From<&SourcePosition> for PositionView {
    fn from(position: &SourcePosition) -> Self {
        PositionView { method: (&*position.method).into(), bci: position.bci, line: position.line }
    }
}

impl PositionView {
    /// The innermost inlined method first.
    pub fn chain(state: &JvmState) -> Vec<Self> {
        state.positions.iter().map(Self::from).collect()
    }
}
