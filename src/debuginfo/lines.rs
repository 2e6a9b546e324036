//! The source frames at addresses of one build. Each address is looked up in the DWARF once, and then cached.

use std::collections::BTreeSet;

use super::dwarf::{CodeSections, FrameFinder};
use super::{Libjvm, SourceFrames, cache};
use crate::error::Result;

const CACHE_KIND: &str = "source-frames";
/// Past this the cached addresses are dropped, so that loading them stays quick.
const MAX_CACHED: usize = 5000;

#[derive(Default)]
pub(super) struct Lines {
    known: Option<SourceFrames>,
    has_searched: bool,
    /// All of the DWARF, kept once a process has come back for more, as a debugger does at every stop.
    whole: Option<FrameFinder<'static>>,
}

impl Lines {
    /// An address is left out if the DWARF can't be read.
    pub fn at(&mut self, libjvm: &Libjvm, offsets: BTreeSet<u64>) -> SourceFrames {
        let cached = || postcard::from_bytes(cache::load(&libjvm.key, CACHE_KIND)?).ok();
        let mut known = self.known.take().or_else(cached).unwrap_or_default();
        let new: Vec<u64> = offsets.iter().copied().filter(|offset| !known.contains_key(offset)).collect();
        if let Some(found) = (!new.is_empty()).then(|| self.search(libjvm, &new).ok()).flatten() {
            if known.len() > MAX_CACHED {
                known.retain(|offset, _| offsets.contains(offset));
            }
            known.extend(found);
            let _ = cache::store(&libjvm.key, CACHE_KIND, &postcard::to_stdvec(&known).expect("frames are plain data"));
        }
        let wanted = offsets.iter().filter_map(|offset| Some((*offset, known.get(offset)?.clone()))).collect();
        self.known = Some(known);
        wanted
    }

    fn search(&mut self, libjvm: &Libjvm, offsets: &[u64]) -> Result<SourceFrames> {
        if !std::mem::replace(&mut self.has_searched, true) {
            return Ok(CodeSections::read(&libjvm.debug_file()?, Some(offsets))?.finder()?.all_at(offsets));
        }
        if self.whole.is_none() {
            self.whole = Some(Box::leak(Box::new(CodeSections::read(&libjvm.debug_file()?, None)?)).finder()?);
        }
        Ok(self.whole.iter().flat_map(|finder| finder.all_at(offsets)).collect())
    }
}
