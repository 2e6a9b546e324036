//! Java methods, and the places in them that nodes and calls come from.

use std::fmt;
use std::sync::Arc;

use super::{Text, table_id};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Method {
    /// In internal form: `java/util/Map$Entry`.
    pub holder: String,
    pub name: String,
    /// `(I)V`
    pub signature: Option<String>,
}

impl Method {
    /// Without the number or address, new in each run, that ends the name of a class that the VM spins.
    pub fn stable_holder(&self) -> &str {
        let class = &self.holder;
        let lambda = class.find("$$Lambda").map(|at| at + "$$Lambda".len());
        let form =
            class.find("LambdaForm$").and_then(|at| Some(at + class[at..].find(|c: char| "+.0123456789".contains(c))?));
        &class[..lambda.or(form).or(class.rfind("+0x")).unwrap_or(class.len())]
    }
}

/// `java.util.Map$Entry::getKey`, as compile logs have it.
impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.external_holder(), self.name)
    }
}

table_id! {
    /// A position in `Graph::jvm_states`.
    JvmStateId
}

#[derive(Clone, Debug, PartialEq)]
pub struct JvmState {
    /// The innermost inlined method first, the compiled method last.
    pub positions: Vec<SourcePosition>,
    /// The chain as HotSpot prints it after `!jvms:`, with its leading blank.
    pub text: Text,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SourcePosition {
    pub method: Arc<Method>,
    pub bci: i32,
    pub line: Option<u32>,
}

/// `Foo::bar @ bci:12 (line 5)`
impl fmt::Display for SourcePosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} @ bci:{}", self.method, self.bci)?;
        self.line.iter().try_for_each(|line| write!(f, " (line {line})"))
    }
}

/// One method of the inline tree, which is listed in preorder.
#[derive(Clone, Debug, PartialEq)]
pub struct InlineSite {
    /// 0 for the compiled method.
    pub depth: u32,
    /// Of the call in the caller; -1 for the compiled method.
    pub caller_bci: i32,
    pub method: Method,
}
