//! One way in which a thread may have come to where it is: each value on the way as a term, and what it must have been.
//!
//! The values are worked out from the registers and the memory as they are now. A history that contradicts them, or
//! that takes a branch which they rule out, didn't happen.

use rustc_hash::FxHashMap;

use super::instruction::{Effect, Expression, Flow, Instruction, Operator};
use crate::target::{Arch, Registers};

/// A term plus a constant, or the constant alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub term: Option<usize>,
    pub offset: u64,
}

impl Value {
    fn constant(offset: u64) -> Self {
        Value { term: None, offset }
    }

    fn plus(self, offset: u64) -> Self {
        Value { offset: self.offset.wrapping_add(offset), ..self }
    }

    pub fn base(self) -> Self {
        Value { offset: 0, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Term {
    Unknown,
    /// A register was cleared, when this many of the branches had been passed.
    Zero {
        branches: usize,
    },
    Returned {
        callee: Value,
        arguments: [Value; 4],
    },
    Load {
        address: Value,
        size: u8,
    },
    Binary(Operator, Value, Value),
    Select([Value; 3]),
}

#[derive(Clone, Copy)]
struct Known {
    value: u64,
    /// False if it rests on memory that a call may have changed since.
    is_certain: bool,
}

/// One instruction of a history.
#[derive(Clone, Copy)]
pub struct Step<'f> {
    pub instruction: &'f Instruction,
    /// For the instruction at which a frame stands, the registers that it had there.
    pub registers: Option<&'f Registers>,
}

/// Reads so many bytes at an address.
pub type Read<'m> = &'m dyn Fn(u64, u8) -> Option<u64>;

pub struct History {
    arch: Arch,
    /// Each after those that it is made of.
    terms: Vec<Term>,
    known: Vec<Option<Known>>,
    registers: [Value; 32],
    /// The stack pointer and the frame pointer at the start.
    stack_bases: [Value; 2],
    compared: Option<(Value, Value)>,
    /// What was last stored at an address or loaded from it, with its size.
    slots: FxHashMap<Value, (u8, Value)>,
    /// The loads whose memory has been written since.
    overwritten: Vec<usize>,
    /// The terms before this one are older than the last call.
    last_call: usize,
    observed: Vec<(Value, u64)>,
    /// Each condition, and whether it held.
    pub branches: Vec<(Value, bool)>,
}

impl History {
    /// `None` if it didn't happen. The last step has yet to run.
    pub fn of(arch: Arch, steps: &[Step], read: Read) -> Option<Self> {
        let registers: [Value; 32] = std::array::from_fn(|number| Value { term: Some(number), offset: 0 });
        let mut history = History {
            arch,
            terms: vec![Term::Unknown; registers.len()],
            known: Vec::new(),
            registers,
            stack_bases: [arch.stack_pointer(), arch.frame_pointer()].map(|number| registers[usize::from(number)]),
            compared: None,
            slots: FxHashMap::default(),
            overwritten: Vec::new(),
            last_call: 0,
            observed: Vec::new(),
            branches: Vec::new(),
        };
        for (position, step) in steps.iter().enumerate() {
            let held = (0..32).filter_map(|number| Some((history.register(number), step.registers?.get(number)?)));
            let held: Vec<_> = held.collect();
            history.observed.extend(held);
            if let Some(next) = steps.get(position + 1) {
                history.run(step, next.instruction.address);
            }
        }
        history.solve(read).then_some(history)
    }

    pub fn register(&self, number: u16) -> Value {
        self.registers[usize::from(number)]
    }

    pub fn term(&self, value: Value) -> Option<Term> {
        value.term.map(|term| self.terms[term])
    }

    pub fn number(&self, value: Value) -> Option<u64> {
        self.known(value).map(|known| known.value)
    }

    /// The numbers through which memory was read, the latest first.
    pub fn followed(&self) -> impl Iterator<Item = u64> {
        self.terms.iter().rev().filter_map(|term| match term {
            Term::Load { address, .. } => self.number(address.base()),
            _ => None,
        })
    }

    /// `value` and the values that it is computed from, down to the loads and the calls' results.
    pub fn parts(&self, value: Value) -> Vec<Value> {
        /// An address or a condition has only a few.
        const MOST: usize = 24;
        let mut parts = vec![value];
        for next in 0..MOST {
            match parts.get(next).and_then(|&part| self.term(part)) {
                Some(Term::Binary(_, left, right)) => parts.extend([left, right]),
                Some(Term::Select(choice)) => parts.extend(choice),
                _ => {}
            }
        }
        parts
    }

    /// What an expression of the last step stands for.
    pub fn evaluate(&mut self, expression: &Expression, read: Read) -> Value {
        let value = self.value(expression);
        self.solve(read);
        value
    }

    fn add(&mut self, term: Term) -> Value {
        self.terms.push(term);
        Value { term: Some(self.terms.len() - 1), offset: 0 }
    }

    fn value(&mut self, expression: &Expression) -> Value {
        match expression {
            Expression::Unknown => self.add(Term::Unknown),
            Expression::Constant(constant) => Value::constant(*constant),
            Expression::Register(number) => self.register(*number),
            Expression::Load(address, size) => {
                let address = self.value(address);
                self.load(address, *size)
            }
            Expression::Binary(operator, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                self.binary(*operator, left, right)
            }
            Expression::Flags(operator) => match self.compared {
                Some((left, right)) => self.binary(*operator, left, right),
                None => self.add(Term::Unknown),
            },
            Expression::Select(choice) => {
                let choice = choice.each_ref().map(|part| self.value(part));
                self.add(Term::Select(choice))
            }
        }
    }

    fn load(&mut self, address: Value, size: u8) -> Value {
        match self.slots.get(&address) {
            Some(&(stored, value)) if stored == size => value,
            _ => {
                let value = self.add(Term::Load { address, size });
                self.slots.entry(address).or_insert((size, value));
                value
            }
        }
    }

    fn binary(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        let fits_mask = |size: u8| right.offset.trailing_ones() >= 8 * u32::from(size) && left.offset == 0;
        match (operator, left.term, right.term) {
            (_, None, None) => Value::constant(operator.apply(left.offset, right.offset)),
            (Operator::Add, _, None) => left.plus(right.offset),
            (Operator::Add, None, _) => right.plus(left.offset),
            (Operator::Subtract, _, None) => left.plus(right.offset.wrapping_neg()),
            (Operator::Or, None, _) if left.offset == 0 => right,
            (Operator::ShiftLeft, _, None) if right.offset == 0 => left,
            (Operator::Multiply, _, None) if right.offset == 1 => left,
            (Operator::And, _, None) if matches!(self.term(left), Some(Term::Load { size, .. }) if fits_mask(size)) => {
                left
            }
            _ => self.add(Term::Binary(operator, left, right)),
        }
    }

    fn is_on_stack(&self, address: Value) -> bool {
        self.stack_bases.contains(&address.base())
    }

    fn run(&mut self, step: &Step, next: u64) {
        let mut results = Vec::new();
        for effect in &step.instruction.effects {
            match effect {
                Effect::Set(number, value) => {
                    let value = self.value(value);
                    let zero = Term::Zero { branches: self.branches.len() };
                    results.push((*number, if value == Value::constant(0) { self.add(zero) } else { value }));
                }
                Effect::Store { address, size, value } => {
                    let (address, value) = (self.value(address), self.value(value));
                    let loaded_from =
                        |term: &Term| matches!(term, Term::Load { address: from, .. } if *from == address);
                    self.overwritten.extend((0..self.terms.len()).filter(|&term| loaded_from(&self.terms[term])));
                    self.slots.insert(address, (*size, value));
                }
                Effect::Compare(left, right) => self.compared = Some((self.value(left), self.value(right))),
            }
        }
        results.into_iter().for_each(|(number, value)| self.registers[usize::from(number)] = value);
        match &step.instruction.flow {
            Flow::Branch(target, condition) if *target != step.instruction.end() => {
                let condition = self.value(condition);
                self.branches.push((condition, *target == next));
            }
            // The frame is still in this call.
            Flow::Call(callee) if step.registers.is_some() => {
                let callee = self.value(callee);
                self.observed.push((callee, next));
                let pushed = if self.arch == Arch::X86_64 { 8_u64 } else { 0 };
                let stack = usize::from(self.arch.stack_pointer());
                self.registers[stack] = self.registers[stack].plus(pushed.wrapping_neg());
                if self.arch == Arch::AArch64 {
                    self.registers[usize::from(gimli::AArch64::X30.0)] = Value::constant(step.instruction.end());
                }
            }
            Flow::Call(callee) => self.call(callee),
            _ => {}
        }
    }

    fn call(&mut self, callee: &Expression) {
        let arguments = match self.arch {
            Arch::X86_64 => [gimli::X86_64::RDI, gimli::X86_64::RSI, gimli::X86_64::RDX, gimli::X86_64::RCX],
            Arch::AArch64 => [gimli::AArch64::X0, gimli::AArch64::X1, gimli::AArch64::X2, gimli::AArch64::X3],
        };
        let result =
            Term::Returned { callee: self.value(callee), arguments: arguments.map(|each| self.register(each.0)) };
        for number in 1..32 {
            if number != self.arch.stack_pointer() && !self.arch.callee_saved().contains(&number) {
                self.registers[usize::from(number)] = self.add(Term::Unknown);
            }
        }
        // Both processors return a value in their register 0.
        self.registers[0] = self.add(result);
        let bases = self.stack_bases;
        self.slots.retain(|address, _| bases.contains(&address.base()));
        (self.compared, self.last_call) = (None, self.terms.len());
    }

    fn known(&self, value: Value) -> Option<Known> {
        let base = value.term.map_or(Some(Known { value: 0, is_certain: true }), |term| *self.known.get(term)?)?;
        Some(Known { value: base.value.wrapping_add(value.offset), ..base })
    }

    /// Works out all that can be known, and tells whether it agrees with what was observed.
    fn solve(&mut self, read: Read) -> bool {
        let mut given = vec![None; self.terms.len()];
        let solution = |value: Value, number: u64| Some((value.term?, number.wrapping_sub(value.offset)));
        for (term, number) in self.observed.iter().filter_map(|&(value, number)| solution(value, number)) {
            given[term] = Some(number);
        }
        self.compute(&given, read);
        // What a function has saved or spilled still lies in its frame.
        let top = self.number(self.register(self.arch.stack_pointer())).unwrap_or(u64::MAX);
        for (&address, &(size, value)) in self.slots.iter().filter(|(address, _)| self.is_on_stack(**address)) {
            let saved = self.number(address).filter(|&at| at >= top && size == 8).and_then(|at| read(at, size));
            if let Some((term, number)) = saved.and_then(|number| solution(value, number))
                && self.known[term].is_none()
            {
                given[term] = Some(number);
            }
        }
        let differs = |history: &Self, value, is_right: &dyn Fn(u64) -> bool| {
            history.known(value).is_some_and(|known| known.is_certain && !is_right(known.value))
        };
        self.compute(&given, read)
            && !self.observed.iter().any(|&(value, number)| differs(self, value, &|found| found == number))
            && !self.branches.iter().any(|&(condition, held)| differs(self, condition, &|found| (found != 0) == held))
    }

    fn compute(&mut self, given: &[Option<u64>], read: Read) -> bool {
        let mut agrees = true;
        self.known.clear();
        for (position, &given) in given.iter().enumerate() {
            let computed = self.compute_one(position, read);
            agrees &= computed.zip(given).is_none_or(|(known, given)| !known.is_certain || known.value == given);
            self.known.push(given.map(|value| Known { value, is_certain: true }).or(computed));
        }
        agrees
    }

    fn compute_one(&self, position: usize, read: Read) -> Option<Known> {
        match self.terms[position] {
            Term::Unknown | Term::Returned { .. } => None,
            Term::Zero { .. } => Some(Known { value: 0, is_certain: true }),
            Term::Load { .. } if self.overwritten.contains(&position) => None,
            Term::Load { address, size } => {
                let is_fresh = position >= self.last_call || self.is_on_stack(address);
                let address = self.known(address)?;
                Some(Known { value: read(address.value, size)?, is_certain: address.is_certain && is_fresh })
            }
            Term::Binary(operator, left, right) => {
                let (left, right) = (self.known(left)?, self.known(right)?);
                let is_certain = left.is_certain && right.is_certain;
                Some(Known { value: operator.apply(left.value, right.value), is_certain })
            }
            Term::Select([condition, if_true, if_false]) => {
                let condition = self.known(condition)?;
                let chosen = self.known(if condition.value != 0 { if_true } else { if_false })?;
                Some(Known { is_certain: condition.is_certain && chosen.is_certain, ..chosen })
            }
        }
    }
}
