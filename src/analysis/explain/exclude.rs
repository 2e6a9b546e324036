//! The `CompileCommand` that keeps a method from being compiled.

use crate::model::Task;

/// The VM reads this many bytes of a class's or method's name, wildcards included.
const MAX_NAME: usize = 255;

pub struct Exclude {
    /// One word for the JVM, not yet quoted.
    pub flag: String,
    /// Whether it has a wildcard, and so may match more methods.
    pub is_wider: bool,
}

/// `None` if the method is unknown, or if nothing of its name can be written in a pattern.
pub fn exclude(task: &Task, on_windows: bool) -> Option<Exclude> {
    let method = task.method.as_ref().ok()?;
    let holder = method.holder.replace('/', ".");
    let stable = stable_part(&holder);
    let class = pattern(stable, task.inferred, stable.len() < holder.len(), on_windows);
    let name = match method.name.as_str() {
        "<init>" | "<clinit>" => method.name.clone(),
        name => pattern(name, false, false, on_windows),
    };
    let flag = format!("-XX:CompileCommand=exclude,{class}::{name}");
    (class != "*" || name != "*").then(|| Exclude { is_wider: flag.contains('*'), flag })
}

/// The name of a class that the VM spins ends in a number or an address that changes from run to run.
fn stable_part(class: &str) -> &str {
    let lambda = class.find("$$Lambda").map(|at| at + "$$Lambda".len());
    let form =
        class.find("LambdaForm$").and_then(|at| Some(at + class[at..].find(|c: char| "+.0123456789".contains(c))?));
    &class[..lambda.or(form).or(class.rfind("+0x")).unwrap_or(class.len())]
}

/// Whether a character stands for itself in a pattern. The VM keeps one outside the basic plane in another encoding
/// than a command line does, and `?` and U+FFFD are what is left of a letter that a paste has lost.
fn is_literal(c: char, on_windows: bool) -> bool {
    match c {
        _ if c.is_ascii() => c.is_ascii_graphic() && !"()[]<>,:;*?/".contains(c),
        _ => !on_windows && c < '\u{fffd}' && !c.is_control() && !c.is_whitespace(),
    }
}

/// The name, or else its longest literal part between wildcards, which the VM allows only at the ends.
fn pattern(name: &str, open_start: bool, open_end: bool, on_windows: bool) -> String {
    let parts: Vec<&str> = name.split(|c| !is_literal(c, on_windows)).collect();
    let (position, part) = parts.iter().enumerate().rev().max_by_key(|(_, part)| part.len()).unwrap_or((0, &""));
    let kept = &part[..part.floor_char_boundary(MAX_NAME - 2)];
    if kept.is_empty() {
        return "*".to_owned();
    }
    let star = |open: bool| if open { "*" } else { "" };
    let is_cut = position + 1 < parts.len() || kept.len() < part.len();
    format!("{}{kept}{}", star(open_start || position > 0), star(open_end || is_cut))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Method;

    fn pattern_of(holder: &str, name: &str, on_windows: bool) -> Option<String> {
        let method = Ok(Method { holder: holder.into(), name: name.into(), signature: None });
        let task = Task { compile_id: Ok(1), method, osr_bci: Ok(None), inferred: false };
        exclude(&task, on_windows).map(|exclude| exclude.flag.replace("-XX:CompileCommand=exclude,", ""))
    }

    #[test]
    fn what_the_vm_cannot_match_becomes_a_wildcard() {
        for (holder, name, on_windows, expected) in [
            ("a/B$C", "<init>", false, "a.B$C::<init>"),
            ("B", "größe𝛑", false, "B::größe*"),
            ("B", "größenwahn", true, "B::*enwahn"),
            ("B", "adds two, correctly (twice)", false, "B::*correctly*"),
            ("a/B$$Lambda$7+0x0000000800c01000", "run", false, "a.B$$Lambda*::run"),
            ("java/lang/invoke/LambdaForm$MH+0x0800", "invoke", false, "java.lang.invoke.LambdaForm$MH*::invoke"),
        ] {
            assert_eq!(pattern_of(holder, name, on_windows).as_deref(), Some(expected));
        }
        assert_eq!(pattern_of("合", "計", true), None);
    }
}
