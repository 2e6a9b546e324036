//! Typed reads from a target, through a cache that lives for one command.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{CachedPart, Target, words};
use crate::model::{Absence, Caveat, Fact, Origin};

const PAGE: u64 = 4096;
/// After this many misses the reader is walking a graph, and whole blocks are cheaper than pages.
const MISSES_BEFORE_READ_AHEAD: u64 = 48;
const BLOCK: u64 = 16 * PAGE;
/// So many blocks of a core are simply kept, which is enough for a graph within C2's own node limit.
const KEPT_BLOCKS: usize = 512;
/// A walk runs nearly straight through a core, a few times. Of further blocks only the last few are kept.
const PASSING_BLOCKS: usize = 64;
/// One that has been read so often is kept after all, so that a walk in no order stays linear.
const MOST_READS: u8 = 3;
/// About one node with its edges. gdb's remote protocol charges for every byte, most of all through a pipe.
const REMOTE_PAGE: u64 = 256;
/// No structure of C2 is longer; a larger length comes from damaged memory.
const MAX_READ: usize = 256 << 20;

/// Has bytes that a core lacks.
pub trait Supplier: Send + Sync {
    /// Fills all of `buffer`, or says that it can't.
    fn supply(&self, target: &dyn Target, address: u64, buffer: &mut [u8]) -> bool;

    /// What it was asked for in vain.
    fn caveats(&self) -> Vec<Caveat>;
}

pub struct Memory<'t> {
    target: &'t dyn Target,
    /// The least that is read at a time.
    page: u64,
    pages: RefCell<Pages>,
    misses: Cell<u32>,
    /// The blocks of a core file that are kept, by their address, so that a twin needn't copy them again.
    shared: Arc<Mutex<FxHashMap<u64, Arc<[u8]>>>>,
    /// Read-only parts of verified files, by their address in the target.
    constant: Vec<(u64, &'static CachedPart)>,
    supplier: Option<Arc<dyn Supplier>>,
}

#[derive(Default)]
struct Pages {
    /// A position in `blocks`, and the offset there; `None` for a page that can't be read.
    index: FxHashMap<u64, Option<(u32, u32)>>,
    blocks: Vec<Arc<[u8]>>,
    /// The addresses and positions of the blocks that will be overwritten, the oldest first.
    passing: VecDeque<(u64, u32)>,
    /// How often each has been, by address.
    passed: FxHashMap<u64, u8>,
    /// The entry of `index` that was used last. The next read is mostly of the same object.
    latest: Cell<Option<(u64, (u32, u32))>>,
}

impl Pages {
    /// Returns the block's position.
    fn add(&mut self, start: u64, page: u64, block: Arc<[u8]>) -> u32 {
        let position = self.blocks.len() as u32;
        for offset in (0..block.len() as u64).step_by(page as usize) {
            self.index.entry(start + offset).or_insert(Some((position, offset as u32)));
        }
        self.blocks.push(block);
        position
    }

    /// The oldest passing block, if there are enough, for its room.
    fn take_passing(&mut self) -> Option<Arc<[u8]>> {
        let is_full = self.passing.len() == PASSING_BLOCKS;
        let (start, position) = self.passing.pop_front_if(|_| is_full)?;
        for page in (0..BLOCK).step_by(PAGE as usize).map(|offset| start + offset) {
            if self.index.get(&page).is_some_and(|place| place.is_some_and(|(block, _)| block == position)) {
                self.index.remove(&page);
            }
        }
        *self.passed.entry(start).or_default() += 1;
        self.latest.take();
        Some(std::mem::take(&mut self.blocks[position as usize]))
    }
}

impl<'t> Memory<'t> {
    pub fn new(target: &'t dyn Target) -> Self {
        let page = if target.is_remote() { REMOTE_PAGE } else { PAGE };
        let (pages, misses, shared, constant, supplier) = Default::default();
        Memory { target, page, pages, misses, shared, constant, supplier }
    }

    /// The same memory with a cache of its own, for another thread.
    pub fn twin(&self) -> Self {
        let (shared, constant, supplier) = (self.shared.clone(), self.constant.clone(), self.supplier.clone());
        Memory { shared, constant, supplier, ..Memory::new(self.target) }
    }

    pub fn target(&self) -> &'t dyn Target {
        self.target
    }

    /// Serves a part of a file at `address`. Only for memory that the target can't have written.
    pub fn add_constant(&mut self, address: u64, part: &'static CachedPart) {
        self.constant.push((address, part));
    }

    pub fn set_supplier(&mut self, supplier: impl Supplier + 'static) {
        self.supplier = Some(Arc::new(supplier));
    }

    /// What limits the answers from all that has been read so far.
    pub fn caveats(&self) -> Vec<Caveat> {
        self.target.caveats().into_iter().chain(self.supplier.iter().flat_map(|supplier| supplier.caveats())).collect()
    }

    /// Drops what was read, because the target has run since.
    pub fn forget(&self) {
        self.pages.take();
        self.misses.set(0);
    }

    pub fn read(&self, address: u64, buffer: &mut [u8]) -> Fact<()> {
        if self.constant.iter().any(|&(start, part)| part.read_at(address.wrapping_sub(start), buffer).is_some()) {
            return Ok(());
        }
        let mut pages = self.pages.borrow_mut();
        let mut done = 0;
        while done < buffer.len() {
            let at = address.checked_add(done as u64).ok_or(Absence::Unreadable(address))?;
            let within = (at & (self.page - 1)) as usize;
            let count = (buffer.len() - done).min(self.page as usize - within);
            let page = at - within as u64;
            let place = match pages.index.get(&page) {
                Some(&place) => place,
                None => self.load(&mut pages, page, within + buffer.len() - done),
            };
            let part = &mut buffer[done..][..count];
            if let Some((block, offset)) = place {
                part.copy_from_slice(&pages.blocks[block as usize][offset as usize + within..][..count]);
            } else if !self.read_from_broken_page(at, part) {
                return Err(Absence::Unreadable(at));
            }
            done += count;
        }
        Ok(())
    }

    /// A core may hold a part of a page: lldb's begin each stack at its stack pointer.
    fn read_from_broken_page(&self, address: u64, buffer: &mut [u8]) -> bool {
        let is_in_core = self.target.origin() == Origin::Core && self.target.read(address, buffer).is_ok();
        is_in_core || self.supplier.as_ref().is_some_and(|supplier| supplier.supply(self.target, address, buffer))
    }

    /// `wanted` bytes from the start of `page` on are about to be read.
    fn load(&self, pages: &mut Pages, page: u64, wanted: usize) -> Option<(u32, u32)> {
        crate::interrupt::poll();
        self.misses.set(self.misses.get().saturating_add(1));
        let read_ahead = u64::from(self.misses.get()) * self.page > MISSES_BEFORE_READ_AHEAD * PAGE;
        let is_missing = |offset: &u64| page.checked_add(*offset).is_some_and(|at| !pages.index.contains_key(&at));
        let missing = (0..BLOCK.min(wanted as u64)).step_by(self.page as usize).take_while(is_missing).count() as u64;
        let is_loaded = (read_ahead && self.load_block(pages, page - page % BLOCK, BLOCK))
            || (missing > 1 && self.load_block(pages, page, missing * self.page))
            || self.load_block(pages, page, self.page);
        if !is_loaded {
            pages.index.insert(page, None);
        }
        pages.index[&page]
    }

    fn load_block(&self, pages: &mut Pages, start: u64, length: u64) -> bool {
        let is_of_core = length == BLOCK && self.target.can_be_shared();
        if let Some(known) = is_of_core.then(|| self.shared.lock().get(&start).cloned()).flatten() {
            pages.add(start, self.page, known);
            return true;
        }
        let is_passing = is_of_core
            && self.shared.lock().len() >= KEPT_BLOCKS
            && pages.passed.get(&start).is_none_or(|&reads| reads < MOST_READS);
        let room = is_passing.then(|| pages.take_passing()).flatten();
        let mut block = room.unwrap_or_else(|| std::iter::repeat_n(0, length as usize).collect());
        if self.target.read(start, Arc::get_mut(&mut block).expect("no passing block is shared")).is_err() {
            return false;
        }
        self.shared.lock().extend((is_of_core && !is_passing).then(|| (start, block.clone())));
        let position = pages.add(start, self.page, block);
        pages.passing.extend(is_passing.then_some((start, position)));
        true
    }

    pub fn bytes(&self, address: u64, length: usize) -> Fact<Vec<u8>> {
        if length > MAX_READ {
            return Err(Absence::invalid(format!("a length of {length} bytes at {address:#x} is past the limit")));
        }
        // Grows as it goes, so that a wild length costs no more than the memory that is really there.
        let mut bytes = Vec::new();
        while bytes.len() < length {
            let done = bytes.len();
            bytes.resize(length.min(done + BLOCK as usize), 0);
            self.read(address.wrapping_add(done as u64), &mut bytes[done..])?;
        }
        Ok(bytes)
    }

    /// A little-endian integer of up to eight bytes.
    #[inline]
    pub fn uint(&self, address: u64, size: usize) -> Fact<u64> {
        if let Some(word) = self.in_loaded_page(address, 8, |bytes| words(bytes).next()).flatten() {
            return Ok(word & u64::MAX.unbounded_shr(64 - 8 * size.min(8) as u32));
        }
        self.uint_afresh(address, size)
    }

    #[cold]
    fn uint_afresh(&self, address: u64, size: usize) -> Fact<u64> {
        let mut word = [0; 8];
        self.read(address, &mut word[..size.min(8)])?;
        Ok(u64::from_le_bytes(word))
    }

    pub fn word(&self, address: u64) -> Fact<u64> {
        self.uint(address, 8)
    }

    pub fn words(&self, address: u64, count: usize) -> Fact<Vec<u64>> {
        let mut words = Vec::new();
        self.words_into(address, count, &mut words).map(|()| words)
    }

    /// Replaces what `list` holds.
    pub fn words_into(&self, address: u64, count: usize, list: &mut Vec<u64>) -> Fact<()> {
        let length = count.saturating_mul(8);
        list.clear();
        if self.in_loaded_page(address, length, |bytes| list.extend(words(bytes))).is_none() {
            list.extend(words(&self.bytes(address, length)?));
        }
        Ok(())
    }

    /// Hands `length` bytes to `decode`, mostly without a copy.
    #[inline]
    pub fn view<T>(&self, address: u64, length: usize, decode: impl Fn(&[u8]) -> T) -> Fact<T> {
        self.in_loaded_page(address, length, &decode).map_or_else(|| Ok(decode(&self.bytes(address, length)?)), Ok)
    }

    /// For a few bytes far from all others, where reading and keeping their page would be a waste.
    pub fn read_uncached(&self, address: u64, buffer: &mut [u8]) -> Fact<()> {
        self.in_loaded_page(address, buffer.len(), |bytes| buffer.copy_from_slice(bytes))
            .map_or_else(|| self.target.read(address, buffer), Ok)
    }

    /// The short way, without a copy, that nearly all reads of a walk take.
    #[inline(always)]
    fn in_loaded_page<T>(&self, address: u64, length: usize, decode: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let (pages, within) = (self.pages.borrow(), address & (self.page - 1));
        let (block, offset) = match pages.latest.get() {
            Some((page, place)) if page == address - within => place,
            _ => {
                let place = (*pages.index.get(&(address - within))?)?;
                pages.latest.set(Some((address - within, place)));
                place
            }
        };
        let start = offset as usize + within as usize;
        (length as u64 <= self.page - within).then(|| decode(&pages.blocks[block as usize][start..start + length]))
    }

    /// The aligned words of `range`, each with its address.
    pub fn words_in(&self, range: Range<u64>) -> Fact<impl Iterator<Item = (u64, u64)>> {
        let start = range.start & !7;
        let words = self.words(start, (range.end.saturating_sub(start) / 8) as usize)?;
        Ok((start..=u64::MAX).step_by(8).zip(words))
    }

    /// A C string, cut at `limit` bytes.
    pub fn string(&self, address: u64, limit: usize) -> Fact<String> {
        let mut bytes = Vec::new();
        while bytes.len() < limit {
            match self.uint(address.wrapping_add(bytes.len() as u64), 1)? as u8 {
                0 => break,
                byte => bytes.push(byte),
            }
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use super::*;
    use crate::error::Result;
    use crate::model::ThreadId;
    use crate::target::{Arch, Module, Registers};

    /// A core in which each page begins with its own address.
    #[derive(Default)]
    struct Counting {
        bytes_read: AtomicU64,
    }

    impl Target for Counting {
        fn origin(&self) -> Origin {
            Origin::Core
        }

        fn arch(&self) -> Arch {
            Arch::X86_64
        }

        fn pid(&self) -> Option<u32> {
            None
        }

        fn read(&self, address: u64, buffer: &mut [u8]) -> Fact<()> {
            self.bytes_read.fetch_add(buffer.len() as u64, Ordering::Relaxed);
            let pages = buffer.chunks_mut(PAGE as usize).zip((address..).step_by(PAGE as usize));
            pages.for_each(|(page, address)| page[..8].copy_from_slice(&address.to_le_bytes()));
            Ok(())
        }

        fn can_be_shared(&self) -> bool {
            true
        }

        fn modules(&self) -> Result<Vec<Module>> {
            Ok(Vec::new())
        }

        fn registers(&self, _: ThreadId) -> Fact<Registers> {
            Err(Absence::NotRead)
        }
    }

    #[test]
    fn a_large_core_is_not_all_kept_and_is_read_only_a_few_times() {
        const LENGTH: u64 = 1000 * BLOCK;
        let target = Counting::default();
        let memory = Memory::new(&target);
        let walk = || (0..LENGTH).step_by(PAGE as usize).for_each(|page| assert_eq!(memory.word(page), Ok(page)));
        walk();
        let kept: usize = memory.pages.borrow().blocks.iter().map(|block| block.len()).sum();
        assert!((kept as u64) < LENGTH * 2 / 3, "{kept}");
        (0..20).for_each(|_| walk());
        assert!(target.bytes_read.load(Ordering::Relaxed) < 3 * LENGTH);
    }
}
