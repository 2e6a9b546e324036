//! Where the code cache lies, and the compiled Java method at an address in it.

use std::ops::Range;

use super::{Object, Vm, read_method};
use crate::model::{Absence, Compiler, Fact, Method};

/// In a heap's map, a segment that no block has.
const FREE: u64 = 0xff;
const C2_LEVEL: u64 = 4;

/// JDK 8 has one heap, and later ones a list.
fn single_heap(vm: &Vm) -> Option<u64> {
    vm.global("CodeCache::_heap").ok()
}

pub fn bounds(vm: &Vm) -> Fact<Range<u64>> {
    if let Some(heap) = single_heap(vm) {
        let space = vm.object("CodeHeap", heap)?.get("_memory")?;
        return Ok(space.uint("_low_boundary")?..space.uint("_high_boundary")?);
    }
    Ok(vm.global("CodeCache::_low_bound")?..vm.global("CodeCache::_high_bound")?)
}

/// `None` for a stub, an adapter or a native method's wrapper.
pub fn compiled_method_at(vm: &Vm, pc: u64) -> Fact<Option<(Method, Compiler)>> {
    let blob = vm.object("CodeBlob", block_at(vm, pc)?.element(1)?.address)?;
    if blob.string("_name")?.as_deref() != Some("nmethod") {
        return Ok(None);
    }
    let code = blob.cast("nmethod")?;
    let compiler = match code.uint("_comp_level")? {
        ..C2_LEVEL => Compiler::C1,
        _ if vm.global("UseJVMCICompiler") == Ok(1) => Compiler::Other,
        _ => Compiler::C2,
    };
    Ok(Some((read_method(code.get("_method")?)?, compiler)))
}

fn block_at<'v>(vm: &'v Vm, pc: u64) -> Fact<Object<'v>> {
    let heaps = match single_heap(vm) {
        Some(heap) => vec![heap],
        None => vm.object("GrowableArray<CodeHeap*>", vm.global("CodeCache::_heaps")?)?.growable_pointers()?,
    };
    for heap in heaps {
        let heap = vm.object("CodeHeap", heap)?;
        let (space, shift) = (heap.get("_memory")?, heap.uint("_log2_segment_size")? % u64::from(u64::BITS));
        let start = space.uint("_low")?;
        if !(start..space.uint("_high")?).contains(&pc) {
            continue;
        }
        // Each byte of the map says how many segments to go back, and is 0 for a block's first.
        let (map, mut segment) = (heap.get("_segmap")?.uint("_low")?, (pc - start) >> shift);
        loop {
            match vm.memory.uint(map.wrapping_add(segment), 1)? {
                0 => return vm.object("HeapBlock", start + (segment << shift)),
                back if back != FREE && back <= segment => segment -= back,
                _ => break,
            }
        }
    }
    Err(Absence::invalid(format!("no block of the code cache holds {pc:#x}")))
}
