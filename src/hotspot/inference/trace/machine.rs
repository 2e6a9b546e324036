//! What is known of the registers at one instruction, for any processor.

use super::{Access, Action, Origin, PointerId, Trace};

/// No class of C2 is larger.
const MAX_OFFSET: i64 = 1 << 14;
/// A larger number is a count or a size, and no value of an enum.
const MAX_VALUE: u64 = 1 << 10;
const STACK: PointerId = 0;
/// Stands for every pointer that was computed.
const COMPUTED: PointerId = 1;

/// Registers by their number.
pub struct Convention {
    pub arguments: &'static [usize],
    /// A bit for each register that a call may change.
    pub volatile: u32,
    pub stack_pointer: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Unknown,
    Constant(u64),
    /// Something that was passed, loaded or returned, plus a constant.
    Based(PointerId, i64),
}

impl Value {
    pub fn plus(self, addend: i64) -> Value {
        match self {
            Value::Unknown => Value::Unknown,
            Value::Constant(value) => Value::Constant(value.wrapping_add_signed(addend)),
            Value::Based(id, offset) => Value::Based(id, offset.wrapping_add(addend)),
        }
    }
}

#[derive(Clone)]
pub struct State {
    registers: [Value; 32],
    /// Spilled values, by their offset from the stack pointer on entry.
    stack: Vec<(i64, Value)>,
}

pub struct Machine<'c> {
    constants: &'c dyn Fn(u64) -> Option<u64>,
    convention: &'static Convention,
    pub state: State,
    pub trace: Trace,
}

impl<'c> Machine<'c> {
    pub fn new(convention: &'static Convention, constants: &'c dyn Fn(u64) -> Option<u64>) -> Self {
        let trace = Trace { origins: vec![Origin::Other; 2], ..Trace::default() };
        let mut machine = Machine {
            constants,
            convention,
            state: State { registers: [Value::Unknown; 32], stack: Vec::new() },
            trace,
        };
        machine.set(convention.stack_pointer, Value::Based(STACK, 0));
        for (position, &register) in convention.arguments.iter().enumerate() {
            let argument = machine.new_value(Origin::Argument(position));
            machine.set(register, argument);
        }
        machine
    }

    fn new_value(&mut self, origin: Origin) -> Value {
        self.trace.origins.push(origin);
        Value::Based(self.trace.origins.len() as PointerId - 1, 0)
    }

    fn origin(&self, value: Value) -> Origin {
        if let Value::Based(id, _) = value { self.trace.origins[id as usize] } else { Origin::Other }
    }

    pub fn get(&mut self, register: usize) -> Value {
        let value = self.state.registers[register];
        if let Origin::Argument(position) = self.origin(value) {
            self.trace.used_arguments |= 1 << position;
        }
        value
    }

    pub fn set(&mut self, register: usize, value: Value) {
        self.state.registers[register] = value;
    }

    /// A pointer plus an index still points into the same array.
    pub fn sum(&self, a: Value, b: Value) -> Value {
        let is_index =
            |value| value == Value::Unknown || matches!(self.origin(value), Origin::Loaded { size: ..8, .. });
        match (a, b) {
            (Value::Constant(addend), other) | (other, Value::Constant(addend)) if addend < MAX_OFFSET as u64 => {
                other.plus(addend as i64)
            }
            (Value::Based(id, _), index) if id != STACK && is_index(index) && !is_index(a) => a,
            (index, Value::Based(id, _)) if id != STACK && is_index(index) && !is_index(b) => b,
            _ => Value::Unknown,
        }
    }

    /// `None` for the stack and for globals.
    fn field(address: Value) -> Option<(PointerId, u32)> {
        match address {
            Value::Based(id, offset @ 0..MAX_OFFSET) if id != STACK => Some((id, offset as u32)),
            _ => None,
        }
    }

    /// What to take for a base register of which nothing is known.
    pub fn base(value: Value) -> Value {
        if value == Value::Unknown { Value::Based(COMPUTED, 0) } else { value }
    }

    fn record(&mut self, address: Value, size: u8, action: Action) {
        self.trace.accesses.extend(Self::field(address).map(|(id, offset)| (id, Access { offset, size, action })));
    }

    pub fn load(&mut self, address: Value, size: u8) -> Value {
        if let Value::Based(STACK, offset) = address
            && let Some(&(_, spilled)) = self.state.stack.iter().find(|(at, _)| *at == offset)
        {
            return spilled;
        }
        if let Value::Constant(address) = address
            && let Some(word) = (self.constants)(address)
        {
            return Value::Constant(word);
        }
        self.record(address, size, Action::Read);
        self.new_value(Self::field(address).map_or(Origin::Other, |(from, offset)| Origin::Loaded {
            from,
            offset,
            size,
        }))
    }

    pub fn store(&mut self, address: Value, size: u8, value: Value) {
        self.record(address, size, Action::Write);
        if let (Value::Based(_, 0), Origin::Argument(position)) = (value, self.origin(value)) {
            self.record(address, size, Action::Keep(position as u8));
        }
        match (address, value) {
            (Value::Based(STACK, offset), _) => {
                self.state.stack.retain(|(at, _)| !(offset..offset.saturating_add(size.into())).contains(at));
                self.state.stack.extend((size == 8 && value != Value::Unknown).then_some((offset, value)));
            }
            (_, Value::Constant(number @ ..MAX_VALUE)) => self.record(address, size, Action::Value(number as i64)),
            (Value::Based(id, 0), Value::Constant(word)) if id != COMPUTED => self.trace.first_words.push((id, word)),
            _ => {}
        }
    }

    fn record_on_source(&mut self, value: Value, action: Action) {
        if let Origin::Loaded { from, offset, size } = self.origin(value) {
            self.trace.accesses.push((from, Access { offset, size, action }));
        }
    }

    /// Only a value as it was loaded counts: after a subtraction, compilers differ in the bound that they compare with.
    pub fn compare(&mut self, value: Value, number: u64) {
        if matches!(value, Value::Based(_, 0)) && number < MAX_VALUE {
            self.record_on_source(value, Action::Value(number as i64));
        }
    }

    /// `mask` is the operand of a test, an `and` or an `or` that is `width` bits wide, and begins at the bit `first`.
    pub fn bits(&mut self, value: Value, mask: u64, width: u32, first: u32) {
        let all = u64::MAX >> (64 - width.clamp(1, 64));
        let mask = if 2 * (mask & all).count_ones() > width { !mask & all } else { mask & all };
        if matches!(value, Value::Based(_, 0)) && mask != 0 {
            self.record_on_source(value, Action::Bits(mask << first));
        }
    }

    pub fn call(&mut self) {
        let receiver = self.state.registers[self.convention.arguments[0]];
        if matches!(receiver, Value::Based(_, 1..)) {
            self.record(receiver, 0, Action::Call);
        }
        let volatile = self.convention.volatile;
        (0..32)
            .filter(|register| volatile >> register & 1 == 1)
            .for_each(|register| self.set(register, Value::Unknown));
        // Both processors return a value in their register 0.
        let result = self.new_value(Origin::Other);
        self.set(0, result);
    }

    pub fn return_to_caller(&mut self) {
        self.trace.result = if let Value::Constant(value) = self.state.registers[0] { Some(value) } else { None };
    }
}
