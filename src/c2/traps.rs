//! Uncommon traps: the calls through which compiled code gives up and returns to the interpreter.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::NodeObject;
use super::words::table_word;
use crate::hotspot::Vm;
use crate::model::Fact;

/// The name of the stub that a trap calls.
pub const UNCOMMON_TRAP: &str = "uncommon_trap";

/// The packed reason and action that `call` passes, if it is an uncommon trap.
pub fn trap_request(call: NodeObject) -> Fact<Option<i64>> {
    if !call.is("CallStaticJavaNode") || call.string("_name")?.as_deref() != Some(UNCOMMON_TRAP) {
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
    let reason = unpack(vm, request, "_reason_shift", "_reason_bits")?;
    Ok(vm.layout("Deoptimization::DeoptReason")?.constant_name(reason).unwrap_or("Reason_unknown"))
}

fn unpack(vm: &Vm, request: i64, shift: &'static str, bits: &'static str) -> Fact<i64> {
    let amount = |name| vm.constant("Deoptimization", name).map(|amount| amount.clamp(0, 32));
    Ok((!request >> amount(shift)?) & ((1 << amount(bits)?) - 1))
}

pub struct Trap {
    /// `null_check`
    pub reason: Arc<str>,
    /// `reason='null_check' action='maybe_recompile'`
    pub text: String,
}

/// By request.
#[derive(Default)]
pub struct Traps(RefCell<FxHashMap<i64, Fact<Rc<Trap>>>>);

impl Traps {
    pub fn of(&self, vm: &Vm, request: i64) -> Fact<Rc<Trap>> {
        self.0.borrow_mut().entry(request).or_insert_with(|| describe(vm, request).map(Rc::new)).clone()
    }
}

fn describe(vm: &Vm, request: i64) -> Fact<Trap> {
    let (reason, action, index) = match request {
        0.. => (
            vm.constant("Deoptimization", "Reason_unloaded")?,
            vm.global("Deoptimization::_unloaded_action")? as i64,
            format!(" index='{request}'"),
        ),
        _ => (
            unpack(vm, request, "_reason_shift", "_reason_bits")?,
            unpack(vm, request, "_action_shift", "_action_bits")?,
            String::new(),
        ),
    };
    let word = |table, value| table_word(vm, table, value).unwrap_or_else(|| "?".to_owned());
    let (reason, action) =
        (word("Deoptimization::_trap_reason_name", reason), word("Deoptimization::_trap_action_name", action));
    let debug_id = match request {
        _ if vm.global_address("EnableJVMCI").is_err() => String::new(),
        0.. => " debug_id='0'".to_owned(),
        _ => format!(" debug_id='{}'", unpack(vm, request, "_debug_id_shift", "_debug_id_bits")?),
    };
    Ok(Trap { text: format!("reason='{reason}' action='{action}'{index}{debug_id}"), reason: reason.into() })
}
