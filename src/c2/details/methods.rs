//! Java methods, as node lines name them.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::hotspot::{LineNumbers, Object, read_ci_method};
use crate::model::{Fact, Method, Text};

pub struct JavaMethod {
    pub names: Arc<Method>,
    /// Empty where the class has none, or the target lacks them.
    pub lines: LineNumbers,
    /// ` java.lang.String::hashCode`, as a call names its target.
    pub qualified: Text,
    /// ` String::hashCode`, as a JVM state has it.
    pub brief: Text,
}

/// By the address of their `ciMethod`.
#[derive(Default)]
pub struct JavaMethods(RefCell<FxHashMap<u64, Rc<JavaMethod>>>);

impl JavaMethods {
    pub fn read(&self, method: Object) -> Fact<Rc<JavaMethod>> {
        if let Some(known) = self.0.borrow().get(&method.address) {
            return Ok(known.clone());
        }
        let (names, loaded) = (read_ci_method(method)?, method.optional("_metadata")?);
        let known = Rc::new(JavaMethod {
            lines: loaded.and_then(|loaded| LineNumbers::read(loaded.cast("Method").ok()?).ok()).unwrap_or_default(),
            qualified: if loaded.is_some() { names.short_name() } else { names.unloaded_name() },
            brief: names.brief_name(),
            names: names.into(),
        });
        self.0.borrow_mut().insert(method.address, known.clone());
        Ok(known)
    }
}
