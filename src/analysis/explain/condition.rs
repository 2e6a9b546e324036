//! The values that a failed check's condition names.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{Compilation, Crash, Edge, Failure, Subject, Variable};

/// A name that begins an expression, with the inputs that are taken of it: `n->in(0)->in(1)`.
static EXPRESSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|[^\w>.:])(?<name>[A-Za-z_]\w*)(?<inputs>(?:->in\(\w+\))*)").expect("it is valid")
});

/// In the order in which the condition names them, and then the members behind its getters.
pub fn values(crash: &Crash, compilation: Option<&Compilation>) -> Vec<Variable> {
    let (Failure::Check { message, .. }, Some(frame)) = (&crash.failure, crash.frames.first()) else {
        return Vec::new();
    };
    // An inner block's variable hides an outer one's.
    let variable = |name: &str| frame.variables.iter().rfind(|each| each.name == name).map(|each| each.value);
    let input = |of: Subject, position: &str| {
        let position = position.parse().ok().or_else(|| match variable(position)? {
            Subject::Unsigned(number) => usize::try_from(number).ok(),
            Subject::Integer(number) => usize::try_from(number).ok(),
            _ => None,
        });
        match compilation?.graph.node(of.node()?).inputs.get(position?)? {
            Edge::Null => Some(Subject::Null),
            edge => edge.node().map(Subject::Node),
        }
    };
    let mut found: Vec<Variable> = Vec::new();
    let mut add = |name: &str, value| {
        if found.iter().all(|each| each.name != name) {
            found.push(Variable { name: name.to_owned(), value });
        }
    };
    let condition = message.split_once('(').map_or("", |(_, rest)| rest);
    for expression in EXPRESSION.captures_iter(condition) {
        let (mut name, mut value) = (expression["name"].to_owned(), variable(&expression["name"]));
        value.into_iter().for_each(|value| add(&name, value));
        for position in expression["inputs"].split("->in(").filter_map(|rest| rest.strip_suffix(')')) {
            (name, value) = (format!("{name}->in({position})"), value.and_then(|of| input(of, position)));
            value.into_iter().for_each(|value| add(&name, value));
        }
    }
    let is_member = |variable: &&Variable| variable.name.starts_with('_') || variable.name.contains("->");
    frame.variables.iter().filter(is_member).for_each(|member| add(&member.name, member.value));
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Frame;

    #[test]
    fn only_what_the_condition_names_is_shown_and_in_its_order() {
        let variables = [("limit", 7), ("other", 1), ("trip_count", 9), ("size", 2), ("cl->_stride", 4)];
        let variables = variables.map(|(name, value)| Variable { name: name.into(), value: Subject::Integer(value) });
        let message = "assert(trip_count < limit + list.size() * cl->stride()) failed".to_owned();
        let frames = vec![Frame { variables: variables.to_vec(), ..Frame::default() }];
        let crash = Crash { frames, ..Crash::new(Failure::Check { message, detail: None, file: None, line: None }) };
        let names: Vec<String> = values(&crash, None).into_iter().map(|each| each.name).collect();
        assert_eq!(names, ["trip_count", "limit", "cl->_stride"]);
    }
}
