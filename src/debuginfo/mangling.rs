//! C++ names as the Itanium ABI spells them in symbols.

/// What the symbol of every vtable begins with.
pub const VTABLE: &str = "_ZTV";

/// The symbol of a variable (`VMError::_id`, `UseLoopPredicate`), or what those of a function's overloads begin with.
pub fn symbol(qualified: &str) -> String {
    if !qualified.contains("::") {
        return qualified.to_owned();
    }
    let parts: String = qualified.split("::").map(|part| format!("{}{part}", part.len())).collect();
    format!("_ZN{parts}E")
}

/// What the symbols of the overloads of `Class::method` begin with: the `const` ones, and the others.
pub fn overloads(qualified: &str) -> [String; 2] {
    let prefix = match qualified.split_once("::") {
        Some((class, method)) if class == method => format!("_ZN{}{class}C", class.len()),
        Some(_) => symbol(qualified),
        None => return ["_Z", "_ZL"].map(|linkage| format!("{linkage}{}{qualified}", qualified.len())),
    };
    [prefix.replacen("_ZN", "_ZNK", 1), prefix]
}

/// What the symbols of a class's members begin with.
pub fn members(class: &str) -> [String; 2] {
    let parts: String = class.split("::").map(|part| format!("{}{part}", part.len())).collect();
    [format!("_ZNK{parts}"), format!("_ZN{parts}")]
}

/// A function's symbol goes on after its name, with its parameters.
pub fn is_function(symbol: &str) -> bool {
    let Some(mut rest) = symbol.strip_prefix("_Z") else { return false };
    let is_nested = rest.starts_with('N');
    rest = rest.trim_start_matches(['N', 'K', 'L']);
    let mut parts = 0;
    while let Some((_, after)) = split_name(rest).filter(|_| is_nested || parts == 0) {
        (rest, parts) = (after, parts + 1);
    }
    parts > 0 && !["", "E"].contains(&rest)
}

pub fn vtable(class: &str) -> String {
    format!("{VTABLE}{}{class}", class.len())
}

/// `Node` for `_ZTV4Node`. A nested class or a template stays mangled.
pub fn class_of_vtable(symbol: &str) -> Option<&str> {
    symbol.strip_prefix(VTABLE)?.trim_start_matches(|c: char| c.is_ascii_digit()).split('.').next()
}

/// `Node` for `_ZNK4Node6OpcodeEv`, and for `_ZN4NodeD0Ev`.
pub fn class_of_method(symbol: &str) -> Option<&str> {
    Some(split_name(symbol.strip_prefix("_ZN")?.trim_start_matches('K'))?.0)
}

/// `Node` and `Opcode` for `_ZNK4Node6OpcodeEv`.
pub fn const_method(symbol: &str) -> Option<(&str, &str)> {
    let (class, rest) = split_name(symbol.strip_prefix("_ZNK")?)?;
    Some((class, split_name(rest)?.0))
}

fn split_name(mangled: &str) -> Option<(&str, &str)> {
    let (length, rest) = mangled.split_at(mangled.find(|c: char| !c.is_ascii_digit())?);
    rest.split_at_checked(length.parse().ok()?)
}

/// `PhaseIdealLoop::do_peeling`: without parameters, and without the suffix of a clone such as `.cold`.
pub fn function_name(mangled: &str) -> String {
    let mangled = mangled.split('.').next().unwrap_or(mangled);
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let demangled =
        cpp_demangle::Symbol::new(mangled).ok().and_then(|symbol| symbol.demangle_with_options(&options).ok());
    demangled.unwrap_or_else(|| mangled.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_follow_the_itanium_abi() {
        assert_eq!(symbol("VMError::_id"), "_ZN7VMError3_idE");
        assert_eq!(function_name("_ZN7Compile8OptimizeEv.cold"), "Compile::Optimize");
        assert_eq!(function_name("abort"), "abort");
    }

    #[test]
    fn a_variable_is_no_function() {
        assert!(is_function("_ZN7TypeInt4makeEi") && !is_function("_ZN7TypeInt3INTE"));
    }
}
