//! Follows inputs through a shape that C2 relies on.

use super::Violation;
use super::context::is_known;
use crate::model::{Edge, NodeRef};

/// `Err(None)`: the shape can't be followed further, because a node is not known, is dying or is another check's concern.
pub type Match<T> = Result<T, Option<Box<Violation>>>;

/// The violation, if the match has found one.
pub fn mismatch<T>(outcome: Match<T>) -> Option<Violation> {
    outcome.err().flatten().map(|violation| *violation)
}

/// The shape around one node, which its violations are about.
#[derive(Clone, Copy)]
pub struct Pattern<'g>(pub NodeRef<'g>);

impl<'g> Pattern<'g> {
    /// `in(position)` of `node`, whatever it is. `role` names it for the subject: `back edge`.
    pub fn any(self, node: NodeRef<'g>, position: usize, role: &str) -> Match<NodeRef<'g>> {
        match node.required().get(position) {
            Some(&Edge::To(id)) if node.graph.top != Some(id) => Ok(node.graph.node(id)),
            None | Some(Edge::Null) if is_known(node) => {
                self.fail(format!("the {role} of {} is missing: in({position}) of {node} is null", self.0), [node])
            }
            _ => Err(None),
        }
    }

    /// The same, which must be of one of these exact classes.
    pub fn input(self, node: NodeRef<'g>, position: usize, role: &str, names: &[&str]) -> Match<NodeRef<'g>> {
        match self.any(node, position, role)? {
            input if !is_known(input) => Err(None),
            input if names.contains(&input.name()) => Ok(input),
            input => self.fail(format!("the {role} of {} is {input}, which is no {}", self.0, names[0]), [input, node]),
        }
    }

    pub fn fail<T>(self, message: String, others: impl IntoIterator<Item = NodeRef<'g>>) -> Match<T> {
        Err(Some(Box::new(
            Violation::at(self.0, message).involving(others).shown_by(format!("node {} --depth=4", self.0.idx)),
        )))
    }
}
