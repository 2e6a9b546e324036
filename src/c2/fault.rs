//! The failing instruction: what it accessed, and which node its pointer was taken from.

use super::NodeObject;
use super::machine::{self, Flow, Function, History, Operator, Read, Stop, Term, Value};
use super::subjects::Subjects;
use crate::debuginfo::{FieldType, Parameter, Symbol};
use crate::hotspot::{Object, Stack, StackFrame, Vm};
use crate::model::{
    AccessKind, BadAccess, FailingInstruction, Failure, NULL_PAGES, NodeId, PointerOrigin, PointerSource,
};

/// How many frames a pointer is followed back through.
const FRAMES: usize = 4;
/// No function of the VM is longer.
const MAX_FUNCTION: u64 = 1 << 20;
/// No node is larger, nor has one more edges.
const NODE_BYTES: u64 = 512;
const MAX_EDGES: u64 = 1 << 16;

/// The instruction of the innermost frame in libjvm, with that frame's position.
pub fn read_instruction(
    vm: &Vm,
    stack: &Stack,
    failure: &Failure,
    subjects: &Subjects,
) -> Option<(usize, FailingInstruction)> {
    let first = stack.frames.iter().position(|frame| vm.symbol_at(frame.native.code).is_some())?;
    let mut stops: Vec<Stop> = stack.frames[first..].iter().take(FRAMES).map_while(|frame| stop(vm, frame)).collect();
    let instruction = stops.first()?.instruction().clone();
    let fault_address = if let Failure::Signal { fault_address, .. } = failure { *fault_address } else { None };
    let innermost = &stack.frames[0].native.registers;
    let has_called_nowhere = first == 1 && fault_address == Some(innermost.pc);
    if has_called_nowhere {
        // Nothing has run since the call, so every register is as it was.
        let sp = stops[0].registers.sp();
        stops[0].registers = innermost.clone();
        stops[0].registers.set(innermost.arch.stack_pointer(), sp);
        stops[0].registers.set(gimli::AArch64::X30.0, None);
    }
    let read = |address, size: u8| vm.memory.uint(address, size.into()).ok();
    let reader = FaultReader { vm, subjects, read: &read };
    let access_in = |history: &mut History| match &instruction.flow {
        Flow::Call(callee) if has_called_nowhere => reader.bad_call(history, callee, innermost.pc),
        _ if first == 0 => reader.bad_access(history, instruction.access.as_ref()?, fault_address?),
        _ => None,
    };
    let is_enough = |history: &mut History| access_in(history).is_none_or(|access| access.origin.is_some());
    let mut histories = machine::histories(&stops, &read, is_enough);
    let accesses: Vec<BadAccess> = histories.iter_mut().filter_map(access_in).collect();
    let mut origins = accesses.iter().filter_map(|access| access.origin.as_ref());
    let origin = origins.next().filter(|&first| origins.all(|other| other == first)).cloned();
    // These work on other objects than nodes.
    let is_elsewhere = ["ci", "Type", "Block"].iter().any(|class| stack.frames[first].function().starts_with(class));
    let access = accesses.first().cloned().map(|access| BadAccess {
        origin,
        node_field: access.node_field.filter(|_| !is_elsewhere),
        ..access
    });
    let code = vm.memory.bytes(instruction.address, instruction.length.into()).ok()?;
    let found = FailingInstruction {
        text: machine::text(innermost.arch, &code, instruction.address)?,
        access,
        last_read: reader.last_read(&histories),
    };
    Some((first, found))
}

fn stop(vm: &Vm, frame: &StackFrame) -> Option<Stop> {
    let parts: Vec<Symbol> = vm.build.symbols.parts_of(vm.symbol_at(frame.native.code)?);
    let code = |&part: &Symbol| {
        let address = vm.address_of(part);
        Some((address, vm.memory.bytes(address, part.size.min(MAX_FUNCTION) as usize).ok()?))
    };
    let code: Vec<(u64, Vec<u8>)> = parts.iter().map(code).collect::<Option<_>>()?;
    let function = Function::decode(frame.native.registers.arch, code.first()?.0, &code);
    Some(Stop { position: function.position(frame.native.code)?, function, registers: frame.native.registers.clone() })
}

struct FaultReader<'r> {
    vm: &'r Vm<'r>,
    subjects: &'r Subjects<'r>,
    read: Read<'r>,
}

impl FaultReader<'_> {
    fn last_read(&self, histories: &[History]) -> Vec<NodeId> {
        let nodes_of =
            |history: &History| history.followed().filter_map(|at| self.subjects.node(at)).collect::<Vec<_>>();
        let all: Vec<Vec<NodeId>> = histories.iter().map(nodes_of).collect();
        let mut common = Vec::new();
        for &node in all.first().into_iter().flatten() {
            if !common.contains(&node) && all.iter().all(|nodes| nodes.contains(&node)) {
                common.push(node);
            }
        }
        common
    }

    fn bad_access(&self, history: &mut History, access: &machine::Access, fault_address: u64) -> Option<BadAccess> {
        let address = history.evaluate(&access.address, self.read);
        let address = history.number(address)?;
        // For an address that no process can have, x86 tells the kernel none.
        let is_impossible = fault_address == 0 && address >> 47 != 0;
        if !is_impossible && fault_address.wrapping_sub(address) >= access.size.max(8).into() {
            return None;
        }
        let base = access.base.map(|number| history.register(number));
        let pointer = base.map_or(Some(0), |base| history.number(base))?;
        let origin = match base {
            // The C++ compiler knew that the pointer is null here, from the test just before.
            None => self.cause_of_null(history, history.branches.last().copied()),
            Some(base) if (self.read)(pointer, 1).is_none() => {
                self.origin(history, base.base()).or_else(|| self.earlier_overrun(history, base.base()))
            }
            Some(_) => None,
        };
        let offset = address.wrapping_sub(pointer);
        let is_field = |field: &&crate::debuginfo::Field| {
            field.definition.offset == offset && field.scalar.is_some_and(|scalar| scalar.size() >= access.size.into())
        };
        let field = self.vm.layout("Node").ok().and_then(|node| node.fields.iter().find(is_field));
        let node_field = field.map(|field| field.definition.name.clone());
        Some(BadAccess { kind: access.kind, pointer, offset: offset as i64, node_field, origin })
    }

    fn bad_call(&self, history: &mut History, callee: &machine::Expression, pc: u64) -> Option<BadAccess> {
        let callee = history.evaluate(callee, self.read);
        let access = BadAccess { kind: AccessKind::Call, pointer: pc, offset: 0, node_field: None, origin: None };
        (history.number(callee)? == pc).then_some(access)
    }

    fn node(&self, history: &History, value: Value) -> Option<(NodeId, NodeObject<'_>)> {
        let address = history.number(value)?;
        Some((self.subjects.node(address)?, NodeObject::at(self.vm, address).ok()?))
    }

    /// The node that `value` was loaded from, and the offset there.
    fn loaded_from_node(&self, history: &History, value: Value) -> Option<(NodeId, NodeObject<'_>, u64)> {
        let Term::Load { address, .. } = history.term(value)? else { return None };
        let (id, node) = self.node(history, address.base()).filter(|_| address.offset < NODE_BYTES)?;
        Some((id, node, address.offset))
    }

    /// The node whose `field` is among what `value` is computed from.
    fn with_field(&self, history: &History, value: Value, field: &'static str) -> Option<(NodeId, NodeObject<'_>)> {
        history.parts(value).into_iter().find_map(|part| {
            let (id, node, offset) = self.loaded_from_node(history, part)?;
            (node.own_field(field).ok()?.definition.offset == offset).then_some((id, node))
        })
    }

    fn origin(&self, history: &History, pointer: Value) -> Option<PointerOrigin> {
        match history.term(pointer)? {
            Term::Load { address, size: 8 } => {
                let at = history.number(address)?;
                let is_still_there = history.number(pointer).is_none_or(|value| (self.read)(at, 8) == Some(value));
                is_still_there.then(|| self.slot(history, pointer, address, at))?
            }
            Term::Returned { callee, arguments } => self.returned(history, callee, arguments),
            Term::Select([condition, if_true, if_false]) => {
                let holds = history.number(condition)? != 0;
                let chosen = if holds { if_true } else { if_false };
                match history.term(chosen) {
                    None | Some(Term::Zero { .. }) => self.cause_of_null(history, Some((condition, holds))),
                    _ => self.origin(history, chosen),
                }
            }
            Term::Zero { branches } => self.cause_of_null(history, history.branches[..branches].last().copied()),
            _ => None,
        }
    }

    /// A read past a node's last input may yield a pointer that goes wrong only some loads later.
    fn earlier_overrun(&self, history: &History, pointer: Value) -> Option<PointerOrigin> {
        let holder = |&value: &Value| match history.term(value)? {
            Term::Load { address, .. } => Some(address.base()),
            _ => None,
        };
        std::iter::successors(holder(&pointer), holder).find_map(|value| {
            let origin = self.origin(history, value)?;
            let (_, node) = self.with_field(history, holder(&value)?, "_in")?;
            let inputs = node.req().ok()?;
            matches!(origin.source, PointerSource::Input(position) if u64::from(position) >= inputs).then_some(origin)
        })
    }

    /// What the word at `at`, from which `pointer` was loaded, belongs to.
    fn slot(&self, history: &History, pointer: Value, address: Value, at: u64) -> Option<PointerOrigin> {
        let edge = |array: &'static str, source: fn(u32) -> PointerSource| {
            let (node, object) = self.with_field(history, address, array)?;
            let position = at.wrapping_sub(object.own(array).ok()?) / 8;
            (position < MAX_EDGES).then(|| PointerOrigin { node, source: source(position as u32) })
        };
        let field = || {
            let (node, object, offset) = self.loaded_from_node(history, pointer)?;
            let name = field_at(*object, offset).map(str::to_owned);
            Some(PointerOrigin { node, source: PointerSource::Field { offset: offset as u32, name } })
        };
        let edges = edge("_in", PointerSource::Input).or_else(|| edge("_out", PointerSource::Output));
        edges.or_else(|| self.table_entry(history, address)).or_else(field)
    }

    /// `value` is an entry's address, or the test of an index against the table's length.
    fn table_entry(&self, history: &History, value: Value) -> Option<PointerOrigin> {
        // The index may have outlived the pointer to its node.
        let offset = self.vm.layout("Node").ok()?.field("_idx")?.definition.offset;
        let by_index = |part: Value| match history.term(part)? {
            Term::Load { address, size: 4 } if address.offset == offset && history.number(address).is_none() => {
                self.subjects.node_with_index(history.number(part)?)
            }
            _ => None,
        };
        let node = self.with_field(history, value, "_idx").map(|(node, _)| node);
        let node = node.or_else(|| history.parts(value).into_iter().find_map(by_index))?;
        let name = |part: Value| {
            let Term::Load { address, .. } = history.term(part)? else { return None };
            let holder = history.number(address.base())?;
            let class = self.vm.vtable_class((self.read)(holder, 8)?).filter(|class| class.starts_with("Phase"))?;
            let field = self.vm.object(class, holder).ok().and_then(|holder| field_at(holder, address.offset));
            Some(field.map_or(class.to_owned(), |field| format!("{class}::{field}")))
        };
        let table = history.parts(value).into_iter().find_map(name);
        Some(PointerOrigin { node, source: PointerSource::TableEntry { table } })
    }

    fn returned(&self, history: &History, callee: Value, arguments: [Value; 4]) -> Option<PointerOrigin> {
        let symbol = self.vm.symbol_at(history.number(callee)?)?;
        let (function, signature) = (symbol.function_name(), symbol.signature().filter(|_| !symbol.is_clone())?);
        // The method may be static, so `this` counts only if it is a node.
        let is_node = |parameter| matches!(parameter, Parameter::Pointer(class) if class.ends_with("Node"));
        let mut passed = signature.arguments().zip(arguments);
        let node = passed.find_map(|(parameter, value)| self.node(history, value).filter(|_| is_node(parameter)))?;
        let number = passed.next().filter(|(parameter, _)| *parameter == Parameter::Integer);
        let number = number.and_then(|(_, value)| history.number(value)).map(|number| number as u32);
        let source = match (function.as_str(), number) {
            ("Node::in", Some(position)) => PointerSource::Input(position),
            _ => PointerSource::Returned { function, number },
        };
        Some(PointerOrigin { node: node.0, source })
    }

    /// What a test tells about the null pointer that the code chose on its outcome.
    fn cause_of_null(&self, history: &History, test: Option<(Value, bool)>) -> Option<PointerOrigin> {
        let (condition, held) = test?;
        let Term::Binary(operator, left, right) = history.term(condition)? else { return None };
        let is_equal = operator == if held { Operator::Equal } else { Operator::NotEqual };
        if is_equal && history.number(right) == Some(0) && history.number(left).is_none_or(|value| value < NULL_PAGES) {
            return self.origin(history, left);
        }
        let failed_cast = || {
            let (node, _) = self.with_field(history, condition, "_class_id").filter(|_| !is_equal)?;
            Some(PointerOrigin { node, source: PointerSource::FailedCast })
        };
        let is_order = !matches!(operator, Operator::Equal | Operator::NotEqual);
        if is_order { self.table_entry(history, condition) } else { failed_cast() }
    }
}

/// The field of `object` that `offset` lies in.
fn field_at(object: Object, offset: u64) -> Option<&'static str> {
    let covers = |field: &&crate::debuginfo::Field| {
        let size = match (&field.definition.ty, field.scalar) {
            (_, Some(scalar)) => Some(scalar.size() as u64),
            (FieldType::Class(class), _) => object.vm.layout(class).ok().and_then(|layout| layout.size),
            _ => None,
        };
        size.is_some_and(|size| offset.wrapping_sub(field.definition.offset) < size)
    };
    object.layout.fields.iter().find(covers).map(|field| field.definition.name.as_str())
}
