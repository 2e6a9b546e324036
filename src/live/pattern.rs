//! Patterns for Java methods, as in `-XX:CompileCommand`.

use std::fmt;
use std::str::FromStr;

use wildmatch::WildMatch;

use crate::error::Error;
use crate::model::Method;

/// `Foo::bar`, `java.util.*::get*`, `java/lang/String.charAt(I)C`, or a method's name alone.
#[derive(Clone, Debug)]
pub struct MethodPattern {
    text: String,
    holder: WildMatch,
    name: WildMatch,
    signature: String,
}

impl FromStr for MethodPattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (names, signature) = text.split_at(text.find('(').unwrap_or(text.len()));
        let (holder, name) = names.rsplit_once("::").or(names.rsplit_once('.')).unwrap_or(("*", names));
        if holder.is_empty() || name.is_empty() {
            return Err(Error::usage(format!("`{text}` is no pattern such as Foo::bar or java.util.*::get*")));
        }
        Ok(MethodPattern {
            text: text.to_owned(),
            holder: WildMatch::new(&holder.replace('.', "/")),
            name: WildMatch::new(name),
            signature: signature.replace('.', "/"),
        })
    }
}

impl MethodPattern {
    /// Matches that method in another run too, where a hidden class has another number and address in its name.
    pub fn of(method: &Method) -> Self {
        let stable = method.stable_holder();
        let holder = if stable == method.holder { stable.to_owned() } else { format!("{stable}*") };
        MethodPattern {
            text: format!("{}::{}", holder.replace('/', "."), method.name),
            holder: WildMatch::new(&holder),
            name: WildMatch::new(&method.name),
            signature: method.signature.clone().unwrap_or_default(),
        }
    }

    /// A class matches with its package or without.
    pub fn matches(&self, method: &Method) -> bool {
        let holders = [&method.holder, method.holder.rsplit('/').next().unwrap_or_default()];
        holders.into_iter().any(|holder| self.holder.matches(holder))
            && self.name.matches(&method.name)
            && method.signature.as_deref().unwrap_or_default().starts_with(&self.signature)
    }
}

impl fmt::Display for MethodPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_spellings_of_compile_command_match() {
        let method =
            Method { holder: "java/lang/String".into(), name: "charAt".into(), signature: Some("(I)C".into()) };
        let matches = |text: &str| text.parse::<MethodPattern>().unwrap().matches(&method);
        let hits = ["java.lang.String::charAt", "java/lang/String.charAt(I)C", "String::char*", "java.*::*", "charAt"];
        assert!(hits.into_iter().all(matches));
        assert!(!["String::char", "tring::charAt", "util.String::*", "charAt(J)"].into_iter().any(matches));
    }
}
