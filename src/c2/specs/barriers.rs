//! The barriers that a collector will add to an instruction when its code is emitted.

use super::DescribedNode;
use crate::model::{Fact, Text};

/// The names of the bits, less the collector's prefix, and their words.
type Bits = &'static [(&'static str, &'static str)];

const G1: Bits = &[("Pre", "pre "), ("Post", "post "), ("PostNotNull", "notnull ")];
const Z: Bits = &[
    ("Strong", "strong "),
    ("Weak", "weak "),
    ("Phantom", "phantom "),
    ("NoKeepalive", "nokeepalive "),
    ("Native", "native "),
    ("Elided", "elided "),
];

/// Writes ` barrier(pre post )` and returns true, if the instruction has any.
pub fn write(node: DescribedNode, text: &mut Text) -> Fact<bool> {
    let (vm, data) = (node.vm, node.int("_barrier")?);
    let (prefix, bits) = match data {
        0 => return Ok(false),
        _ if vm.global("UseG1GC") == Ok(1) => ("G1C2Barrier", G1),
        _ if vm.global("UseZGC") != Ok(1) => return Ok(false),
        _ if vm.global("ZGenerational") == Ok(0) => ("XLoadBarrier", Z),
        _ => ("ZBarrier", Z),
    };
    let constants = &vm.layout("")?.constants;
    let (mut words, mut named) = (String::new(), 0);
    for (bit, word) in bits {
        let mask =
            constants.iter().find(|(name, _)| name.strip_prefix(prefix) == Some(bit)).map_or(0, |(_, mask)| *mask);
        if data & mask != 0 {
            words.push_str(word);
            named |= mask;
        }
    }
    write!(text, " barrier({words}{})", if named == data { "" } else { "? " });
    Ok(true)
}
