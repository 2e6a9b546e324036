//! The VM's table of flags.

use super::{Object, Vm};
use crate::debuginfo::{FieldType, Scalar};
use crate::model::{Fact, Flag, FlagSource};

const MAX_FLAGS: u64 = 10_000;
const MAX_NAME: usize = 128;

/// The flags that have been set and shape a compilation, by name.
pub fn compiler_flags(vm: &Vm) -> Fact<Vec<Flag>> {
    let bits = |name| vm.constant("JVMFlag::Flags", name).or_else(|_| vm.constant("JVMFlag", name));
    let origin = |name| vm.constant("JVMFlagOrigin", name).or_else(|_| bits(name));
    let (origin_mask, default, ergonomic) = (bits("VALUE_ORIGIN_MASK")?, origin("DEFAULT")?, origin("ERGONOMIC")?);
    let compiler_kinds = bits("KIND_C2").unwrap_or(0) | bits("KIND_ARCH").unwrap_or(0);
    let mut flags = Vec::new();
    for entry in table(vm)? {
        let word = entry.int("_flags")?;
        if word & origin_mask != default {
            let source =
                FlagSource { ergonomic: word & origin_mask == ergonomic, of_compiler: word & compiler_kinds != 0 };
            flags.extend(read_flag(entry).filter(|flag| flag.shapes_compilation(source)));
        }
    }
    // A large heap leaves it off without setting it.
    if vm.global(Flag::COMPRESSED_OOPS) == Ok(0) {
        flags.push(Flag::new(Flag::COMPRESSED_OOPS, false));
    }
    flags.sort_by(|a, b| a.name.cmp(&b.name));
    flags.dedup();
    Ok(flags)
}

/// A product build makes a constant of a flag that only debug builds have, and a constant has no global symbol.
pub fn can_replay(vm: &Vm) -> Option<bool> {
    vm.global_address("DumpReplayDataOnError").ok().map(|_| vm.global_address("ReplayCompiles").is_ok())
}

fn table<'v>(vm: &'v Vm) -> Fact<Vec<Object<'v>>> {
    let first = vm.object("JVMFlag", vm.global("JVMFlag::flags")?)?;

    // The last entry only ends the table.
    let count = vm.global("JVMFlag::numFlags")?.min(MAX_FLAGS).saturating_sub(1);
    (0..count).map(|position| first.element(position)).collect()
}

/// `None` for a string flag.
fn read_flag(entry: Object) -> Option<Flag> {
    let (vm, address) = (entry.vm, entry.uint("_addr").ok()?);
    let size = vm.symbol_at(address).map(|symbol| symbol.size as usize).filter(|size| (1..=8).contains(size))?;
    let bits = vm.memory.uint(address, size).ok()?;
    let signed = Scalar::of_type(&FieldType::Integer { size: size as u8, signed: true })?;
    let value = match type_name(entry)?.as_str() {
        "bool" => (bits != 0).to_string(),
        "int" | "intx" => signed.value(bits).to_string(),
        "uint" | "uintx" | "uint64_t" | "size_t" => bits.to_string(),
        "double" => f64::from_bits(bits).to_string(),
        _ => return None,
    };
    Some(Flag { name: vm.memory.string(entry.uint("_name").ok()?, MAX_NAME).ok()?, value })
}

/// `_type` is the type's name in older JDKs, and its number in newer ones.
fn type_name(entry: Object) -> Option<String> {
    let (vm, ty) = (entry.vm, entry.uint("_type").ok()?);
    let numbered = vm.layout("JVMFlag::FlagType").ok().and_then(|types| types.constant_name(ty as i64));
    match numbered {
        Some(name) => name.strip_prefix("TYPE_").map(str::to_owned),
        None => vm.memory.string(ty, MAX_NAME).ok(),
    }
}
