//! C2's hash table, `Dict`.

use crate::hotspot::Object;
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
    let first = dict.get("_bin")?;
    let mut entries = Vec::new();
    for position in 0..buckets {
        let bucket = element(first, position)?;
        let length = bucket.uint("_cnt")?;
        if entries.len() as u64 + length > count {
            return Err(Absence::invalid(format!("a Dict holds more than its {count} entries")));
        }
        entries.extend(bucket.pointers("_keyvals", 2 * length)?.as_chunks().0.iter().map(|&[key, value]| (key, value)));
    }
    Ok(entries)
}

/// Another object of the C++ array that begins with `first`.
pub fn element(first: Object, position: u64) -> Fact<Object> {
    let size = first.layout.size.ok_or_else(|| Absence::not_in_build(format!("size of {}", first.layout.name)))?;
    Ok(Object { address: first.address.wrapping_add(size.wrapping_mul(position)), ..first })
}
