//! C2's hash table, `Dict`.

use crate::hotspot::{Object, Vm};
use crate::model::{Absence, Fact};

/// Far more than a compilation has types or nodes.
const MAX_ENTRIES: u64 = 1 << 22;

/// The keys and their values.
pub fn dict_entries(dict: Object) -> Fact<Vec<(u64, u64)>> {
    let (count, buckets) = (dict.uint("_cnt")?, dict.uint("_size")?);
    if count == 0 {
        return Ok(Vec::new());
    }
    if count.max(buckets) > MAX_ENTRIES {
        return Err(Absence::invalid(format!("a Dict claims {count} entries in {buckets} buckets")));
    }
    let (memory, first, shape) = (&dict.vm.memory, dict.uint("_bin")?, BucketShape::of(dict.vm)?);
    let miscounted = || Absence::invalid(format!("a Dict doesn't hold the {count} entries that it claims"));
    let mut entries = Vec::new();
    for bucket in (0..buckets).map(|position| first.wrapping_add(position.wrapping_mul(shape.size))) {
        let length = memory.uint(bucket.wrapping_add(shape.count), 4)?;
        if entries.len() as u64 + length > count {
            return Err(miscounted());
        }
        let pairs = memory.words(memory.word(bucket.wrapping_add(shape.pairs))?, 2 * length as usize)?;
        entries.extend(pairs.as_chunks().0.iter().map(|&[key, value]| (key, value)));
    }
    if entries.len() as u64 == count { Ok(entries) } else { Err(miscounted()) }
}

struct BucketShape {
    size: u64,
    count: u64,
    pairs: u64,
}

impl BucketShape {
    fn of(vm: &Vm) -> Fact<Self> {
        let size_of = |class| vm.layout(class)?.known_size();
        if let Ok(bucket) = vm.object("bucket", 0) {
            let (count, pairs) = (bucket.address_of("_cnt")?, bucket.address_of("_keyvals")?);
            return Ok(BucketShape { size: size_of("bucket")?, count, pairs });
        }
        // Where its base has a vtable, GCC only declares the class. It adds a word of counts and a pointer to that
        // base, and the sum of the counts confirms it.
        let base = size_of("ResourceObj")?;
        Ok(BucketShape { size: base + 16, count: base, pairs: base + 8 })
    }
}
