//! What a function is given in its argument registers, from its symbol.

use crate::debuginfo::function_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// A pointer to a node of any class.
    Node,
    Integer,
    Other,
}

/// `this` comes first. `None` for a clone that the C++ compiler may have given other parameters.
///
/// A symbol doesn't tell a static method from the others, so a caller must check that a `Node` is one.
pub fn parameters(symbol: &str) -> Option<Vec<Parameter>> {
    let whole = cpp_demangle::Symbol::new(symbol).ok().filter(|_| !symbol.contains('.'))?.demangle().ok()?;
    let list = whole.split_once('(')?.1.rsplit_once(')')?.0;
    let of_class = |class: &str| if class.ends_with("Node") { Parameter::Node } else { Parameter::Other };
    let this = function_name(symbol).rsplit_once("::").map(|(class, _)| of_class(class));
    // A floating-point number goes into a register of another kind.
    let general = list.split(", ").filter(|parameter| !["", "float", "double"].contains(parameter));
    let declared = general.map(|parameter| match parameter.strip_suffix('*') {
        Some(class) => of_class(class.trim_end_matches(" const")),
        None if matches!(parameter, "int" | "unsigned int") => Parameter::Integer,
        None => Parameter::Other,
    });
    Some(this.into_iter().chain(declared).collect())
}

#[cfg(test)]
mod tests {
    use super::Parameter::*;
    use super::*;

    #[test]
    fn this_comes_before_the_declared_parameters() {
        assert_eq!(parameters("_ZNK9MultiNode16proj_out_or_nullEj"), Some(vec![Node, Integer]));
        assert_eq!(parameters("_ZN14PhaseIdealLoop8get_ctrlEPK4Node"), Some(vec![Other, Node]));
        assert_eq!(parameters("_ZN14PhaseIdealLoop8get_ctrlEP4Node.isra.0"), None);
    }
}
