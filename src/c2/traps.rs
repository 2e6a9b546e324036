//! Uncommon traps: the calls through which compiled code gives up and returns to the interpreter.

use super::NodeObject;
use crate::hotspot::Vm;
use crate::model::Fact;

/// The packed reason and action that `call` passes, if it is an uncommon trap.
pub fn trap_request(call: NodeObject) -> Fact<Option<i64>> {
    if !call.is("CallStaticJavaNode") || call.string("_name")?.as_deref() != Some("uncommon_trap") {
        return Ok(None);
    }
    let first_argument = call.input(call.vm.constant("TypeFunc", "Parms")? as u64)?;
    Ok(first_argument.map(NodeObject::int_constant).transpose()?.flatten().filter(|&request| request != 0))
}

/// `Reason_predicate`. A request that isn't negative is a constant pool index.
pub fn trap_reason(vm: &Vm, request: i64) -> Fact<&'static str> {
    if request >= 0 {
        return Ok("Reason_unloaded");
    }
    let (shift, bits) =
        (vm.constant("Deoptimization", "_reason_shift")?, vm.constant("Deoptimization", "_reason_bits")?);
    let value = (!request >> shift) & ((1 << bits) - 1);
    Ok(vm.layout("Deoptimization::DeoptReason")?.constant_name(value).unwrap_or("Reason_unknown"))
}
