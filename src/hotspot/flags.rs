//! The VM's table of flags.

use super::{Object, Vm};
use crate::debuginfo::{FieldType, Scalar};
use crate::model::{Absence, Fact, Flag, FlagSource};

const MAX_FLAGS: u64 = 10_000;
const MAX_NAME: usize = 128;
/// Product flags that every release has: of the VM in general, of C2, and of each processor.
const GENERAL_FLAG: &str = "Inline";
const COMPILER_FLAGS: [&str; 3] = ["MaxNodeLimit", "UseXmmI2D", "UseCRC32"];

/// The flags that have been set and shape a compilation, by name.
pub fn compiler_flags(vm: &Vm) -> Fact<Vec<Flag>> {
    let bits = |name| {
        let [first, others @ ..] = ["JVMFlag::Flags", "JVMFlag", "Flag::Flags"].map(|scope| vm.constant(scope, name));
        others.into_iter().find(Result::is_ok).unwrap_or(first)
    };
    let origin = |name| vm.constant("JVMFlagOrigin", name).or_else(|_| bits(name));
    let (origin_mask, default, ergonomic) = (bits("VALUE_ORIGIN_MASK")?, origin("DEFAULT")?, origin("ERGONOMIC")?);
    let (table, mut flags) = (table(vm)?, Vec::new());
    let compiler_kinds = compiler_kinds(vm, &table, origin_mask)?;
    for entry in table {
        let word = entry.int("_flags")?;
        if word & origin_mask != default {
            let source =
                FlagSource { ergonomic: word & origin_mask == ergonomic, of_compiler: word & compiler_kinds != 0 };
            flags.extend(read_flag(entry)?.filter(|flag| flag.shapes_compilation(source)));
        }
    }
    // A large heap leaves it off without setting it.
    if vm.global(Flag::COMPRESSED_OOPS)? == 0 {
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

/// The bits that mark C2's flags and the processor's. Releases number them differently, so known flags show them.
fn compiler_kinds(vm: &Vm, table: &[Object], origin_mask: i64) -> Fact<i64> {
    let word = |name| {
        let address = vm.global_address(name)?;
        let entry = table.iter().find(|entry| entry.uint("_addr") == Ok(address));
        entry.ok_or_else(|| Absence::invalid(format!("the VM's table of flags lacks {name}")))?.int("_flags")
    };
    let common = word(GENERAL_FLAG)? | origin_mask;
    // A higher bit may say that it was set on the command line.
    let kind = |name| word(name).map(|word| word & !common).map(|own| own & own.wrapping_neg());
    COMPILER_FLAGS
        .into_iter()
        .filter(|name| vm.global_address(name).is_ok())
        .try_fold(0, |all, name| Ok(all | kind(name)?))
}

fn table<'v>(vm: &'v Vm) -> Fact<Vec<Object<'v>>> {
    // JDK 8 calls the class `Flag`.
    let first = vm.global("JVMFlag::flags").or_else(|why| vm.global("Flag::flags").map_err(|_| why))?;
    let count = vm.global("JVMFlag::numFlags").or_else(|why| vm.global("Flag::numFlags").map_err(|_| why))?;
    let first = vm.object("JVMFlag", first).or_else(|why| vm.object("Flag", first).map_err(|_| why))?;
    // The last entry only ends the table.
    (0..count.min(MAX_FLAGS).saturating_sub(1)).map(|position| first.element(position)).collect()
}

/// `None` for a string flag.
fn read_flag(entry: Object) -> Fact<Option<Flag>> {
    let (vm, address, name) = (entry.vm, entry.uint("_addr")?, entry.vm.memory.string(entry.uint("_name")?, MAX_NAME)?);
    let size = vm.symbol_at(address).map(|symbol| symbol.size as u8);
    let signed = size.and_then(|size| Scalar::of_type(&FieldType::Integer { size, signed: true }));
    let signed = signed.ok_or_else(|| Absence::invalid(format!("the flag {name} has no variable")))?;
    let bits = vm.memory.uint(address, signed.size())?;
    let value = match type_name(entry)?.as_str() {
        "bool" => (bits != 0).to_string(),
        "int" | "intx" => signed.value(bits).to_string(),
        "uint" | "uintx" | "uint64_t" | "size_t" => bits.to_string(),
        "double" => f64::from_bits(bits).to_string(),
        _ => return Ok(None),
    };
    Ok(Some(Flag { name, value }))
}

/// `_type` is the type's name in older JDKs, and its number in newer ones.
fn type_name(entry: Object) -> Fact<String> {
    let (vm, ty) = (entry.vm, entry.uint("_type")?);
    if ty >= vm.base {
        return vm.memory.string(ty, MAX_NAME);
    }
    let name = vm.layout("JVMFlag::FlagType")?.constant_name(ty as i64).and_then(|name| name.strip_prefix("TYPE_"));
    name.map(str::to_owned).ok_or_else(|| Absence::invalid(format!("a flag has the unknown type {ty}")))
}
