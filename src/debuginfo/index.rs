//! Everything that is extracted from one build of libjvm, in a form that is used straight from the cache file.

use std::collections::HashMap;

use rkyv::rancor;
use rkyv::util::AlignedVec;

use super::definition::ClassDefinition;
use super::symbols::SymbolTable;

#[derive(rkyv::Archive, rkyv::Serialize)]
pub struct Index {
    pub symbols: SymbolTable,
    /// Encoded one by one, because a command uses few of them.
    classes: HashMap<String, Vec<u8>>,
}

impl Index {
    pub fn new(symbols: SymbolTable, classes: HashMap<String, ClassDefinition>) -> Self {
        let encode = |class| postcard::to_stdvec(&class).expect("a definition is plain data");
        Index { symbols, classes: classes.into_iter().map(|(name, class)| (name, encode(class))).collect() }
    }

    pub fn to_bytes(&self) -> AlignedVec {
        rkyv::to_bytes::<rancor::Error>(self).expect("an index is plain data")
    }

    pub fn view(bytes: &[u8]) -> Option<&ArchivedIndex> {
        rkyv::access::<ArchivedIndex, rancor::Failure>(bytes).ok()
    }
}

impl ArchivedIndex {
    pub fn class(&self, name: &str) -> Option<ClassDefinition> {
        postcard::from_bytes(self.classes.get(name)?).ok()
    }
}
