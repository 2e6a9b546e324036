//! Finds a node by its index without building the model. C2 keeps no table for that.

use std::collections::VecDeque;
use std::iter::successors;
use std::sync::LazyLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::c2::NodeObject;
use crate::hotspot::Object;
use crate::model::Fact;

/// For an index, the way from Root through inputs by which it was last found. Checked anew before every use.
static PATHS: LazyLock<Mutex<FxHashMap<u32, Vec<u64>>>> = LazyLock::new(Mutex::default);

/// The `Compile` and the node at which `c2-break-new` stopped last. No edge need lead to a node that new.
static NEWEST: Mutex<Option<(u64, u64)>> = Mutex::new(None);

pub fn remember_newest(compile: Object, node: NodeObject) {
    *NEWEST.lock() = Some((compile.address, node.address));
}

pub fn has_newest() -> bool {
    NEWEST.lock().is_some()
}

/// The node at which `c2-break-new` stopped, for as long as C2 has made no other.
pub fn newest(compile: Object) -> Option<NodeObject> {
    let (_, address) = NEWEST.lock().filter(|&(holder, _)| holder == compile.address)?;
    let node = NodeObject::at(compile.vm, address).ok()?;
    (u64::from(node.idx().ok()?) + 1 == compile.uint("_unique").ok()?).then_some(node)
}

pub fn by_idx(compile: Object, idx: u32) -> Fact<Option<u64>> {
    let root = compile.uint("_root")?;
    if compile.uint("_unique").is_ok_and(|unique| u64::from(idx) >= unique) {
        return Ok(None);
    }
    if root != 0 {
        NodeObject::at(compile.vm, root)?.input_addresses()?;
    }
    let node = |address| NodeObject::at(compile.vm, address).ok();
    let has_idx = |node: &NodeObject| node.idx() == Ok(idx);
    let leads = |step: &[u64]| {
        node(step[0]).and_then(|from| from.input_addresses().ok()).is_some_and(|inputs| inputs.contains(&step[1]))
    };
    let holds = |path: &&Vec<u64>| path.first() == Some(&root) && path.windows(2).all(leads);
    let remembered = PATHS.lock().get(&idx).filter(holds).and_then(|path| node(*path.last()?));
    if let Some(found) = remembered.filter(has_idx) {
        return Ok(Some(found.address));
    }
    let mut walk = Walk::new(compile, false);
    if let Some(found) = walk.find(has_idx) {
        let mut path: Vec<u64> = successors(Some(found.address), |address| walk.reached_from[address]).collect();
        path.reverse();
        PATHS.lock().insert(idx, path);
        return Ok(Some(found.address));
    }
    Ok(Walk::new(compile, true).chain(newest(compile)).find(has_idx).map(|found| found.address))
}

/// The nodes that Root and top lead to, nearest first. What is damaged is passed over.
pub struct Walk<'v> {
    compile: Object<'v>,
    with_outputs: bool,
    pending: VecDeque<u64>,
    reached_from: FxHashMap<u64, Option<u64>>,
}

impl<'v> Walk<'v> {
    pub fn new(compile: Object<'v>, with_outputs: bool) -> Self {
        let pending: VecDeque<u64> =
            ["_root", "_top"].into_iter().filter_map(|field| compile.uint(field).ok()).collect();
        Walk { compile, with_outputs, reached_from: pending.iter().map(|&start| (start, None)).collect(), pending }
    }
}

impl<'v> Iterator for Walk<'v> {
    type Item = NodeObject<'v>;

    fn next(&mut self) -> Option<Self::Item> {
        let vm = self.compile.vm;
        let node =
            std::iter::from_fn(|| self.pending.pop_front()).find_map(|address| NodeObject::at(vm, address).ok())?;
        let outputs = self.with_outputs.then(|| node.output_addresses().unwrap_or_default());
        for next in node.input_addresses().unwrap_or_default().into_iter().chain(outputs.into_iter().flatten()) {
            if next != 0 && !self.reached_from.contains_key(&next) {
                self.reached_from.insert(next, Some(node.address));
                self.pending.push_back(next);
            }
        }
        Some(node)
    }
}
