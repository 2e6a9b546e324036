//! What a function is given in its integer registers, from its symbol.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// Or a reference. With the class that it points to.
    Pointer(String),
    Integer,
    Other,
}

#[derive(Debug, PartialEq)]
pub struct Signature {
    /// The class of a method.
    pub class: Option<String>,
    /// A symbol doesn't tell a static method from the others, unless it is `const` or a constructor.
    pub may_be_static: bool,
    /// Without `this`. A clone that the C++ compiler has made may have others.
    pub parameters: Vec<Parameter>,
}

impl Signature {
    pub(super) fn of(symbol: &str) -> Option<Self> {
        let text = cpp_demangle::Symbol::new(symbol).ok()?.demangle().ok()?;
        let (name, list) = text.split_once('(')?;
        let mut depth = 0;
        let ends_parameter = |letter| {
            depth += i32::from("<(".contains(letter)) - i32::from(">)".contains(letter));
            letter == ',' && depth == 0
        };
        let declared = list.rsplit_once(')')?.0.split(ends_parameter).map(str::trim);
        // A floating-point number goes into a register of another kind.
        let parameters =
            declared.filter(|ty| !["", "float", "double"].contains(ty)).map(|ty| match ty.strip_suffix(['*', '&']) {
                Some(class) => Parameter::Pointer(class.trim_end_matches(" const").to_owned()),
                None if matches!(ty, "int" | "unsigned int") => Parameter::Integer,
                None => Parameter::Other,
            });
        let method = name.rsplit_once("::");
        Some(Signature {
            class: method.map(|(class, _)| class.to_owned()),
            may_be_static: !symbol.starts_with("_ZNK") && method.is_some_and(|(class, method)| class != method),
            parameters: parameters.collect(),
        })
    }

    /// With `this` first, for any method.
    pub fn arguments(self) -> impl Iterator<Item = Parameter> {
        self.class.map(Parameter::Pointer).into_iter().chain(self.parameters)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_comes_before_the_parameters_that_integer_registers_hold() {
        let arguments = |symbol| Vec::from_iter(Signature::of(symbol).unwrap().arguments());
        let pointer = |class: &str| Parameter::Pointer(class.to_owned());
        assert_eq!(arguments("_ZNK9MultiNode16proj_out_or_nullEj"), [pointer("MultiNode"), Parameter::Integer]);
        assert_eq!(arguments("_ZN6IfNodeC1EP4NodeS1_ff"), ["IfNode", "Node", "Node"].map(pointer));
    }

    #[test]
    fn only_a_plain_method_may_be_static() {
        let symbols = ["_ZN7TypeInt4makeEi", "_ZNK7TypeInt4hashEv", "_ZN6IfNodeC1EP4NodeS1_ff", "_Z3fooi"];
        assert_eq!(symbols.map(|symbol| Signature::of(symbol).unwrap().may_be_static), [true, false, false, false]);
    }
}
