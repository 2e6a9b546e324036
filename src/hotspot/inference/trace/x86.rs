//! What an x86-64 instruction does to pointers.

use iced_x86::{
    DecoderOptions, FlowControl, Instruction, InstructionInfoFactory, Mnemonic, OpAccess, OpKind, Register,
};

use super::machine::{Convention, Machine, Value};
use super::{Flow, indirect_jump};

const RSP: usize = 4;
pub const CONVENTION: Convention =
    Convention { arguments: &[7, 6, 2, 1, 8, 9], volatile: 0b1111_1100_0111, stack_pointer: RSP };

pub struct Decoder<'c> {
    decoder: iced_x86::Decoder<'c>,
    effects: InstructionInfoFactory,
    start: u64,
}

impl<'c> Decoder<'c> {
    pub fn new(code: &'c [u8], start: u64) -> Self {
        let decoder = iced_x86::Decoder::new(64, code, DecoderOptions::NONE);
        Decoder { decoder, effects: InstructionInfoFactory::new(), start }
    }

    pub fn step(&mut self, machine: &mut Machine, at: usize) -> (usize, Flow) {
        if self.decoder.set_position(at).is_err() {
            return (1, Flow::End);
        }
        self.decoder.set_ip(self.start + at as u64);
        let instruction = self.decoder.decode();
        let mut step = Step { machine, instruction: &instruction };
        let flow = match instruction.flow_control() {
            FlowControl::Next => {
                step.run().unwrap_or_else(|| step.run_any(&mut self.effects));
                Flow::Next
            }
            FlowControl::Call | FlowControl::IndirectCall => {
                step.machine.call();
                Flow::Next
            }
            FlowControl::ConditionalBranch => Flow::Branch(instruction.near_branch_target()),
            FlowControl::UnconditionalBranch => Flow::Jump(instruction.near_branch_target()),
            FlowControl::IndirectBranch => indirect_jump(step.operand(0)),
            FlowControl::Return => {
                step.machine.return_to_caller();
                Flow::End
            }
            _ => Flow::End,
        };
        (instruction.len(), flow)
    }
}

fn number(register: Register) -> Option<usize> {
    register.is_gpr().then(|| register.full_register().number())
}

struct Step<'s, 'c> {
    machine: &'s mut Machine<'c>,
    instruction: &'s Instruction,
}

impl Step<'_, '_> {
    fn register(&mut self, register: Register) -> Value {
        number(register).map_or(Value::Unknown, |number| self.machine.get(number))
    }

    fn memory_size(&self) -> u8 {
        self.instruction.memory_size().size() as u8
    }

    /// The memory operand's base and index, without its displacement.
    fn base_and_index(&mut self) -> Value {
        let (base, index) = (self.instruction.memory_base(), self.instruction.memory_index());
        let (base_value, index_value) = (self.register(base), self.register(index));
        match base {
            Register::RIP => Value::Constant(0),
            _ if index == Register::None => base_value,
            _ if index == base => Value::Unknown,
            _ if self.instruction.memory_index_scale() == 1 => self.machine.sum(base_value, index_value),
            _ => self.machine.sum(base_value, Value::Unknown),
        }
    }

    fn address(&mut self) -> Value {
        Machine::base(self.base_and_index()).plus(self.instruction.memory_displacement64() as i64)
    }

    fn operand(&mut self, position: u32) -> Value {
        match self.instruction.op_kind(position) {
            OpKind::Register => self.register(self.instruction.op_register(position)),
            OpKind::Memory => {
                let address = self.address();
                self.machine.load(address, self.memory_size())
            }
            _ => self.instruction.try_immediate(position).map_or(Value::Unknown, Value::Constant),
        }
    }

    fn set_result(&mut self, value: Value) {
        if self.instruction.op0_kind() == OpKind::Memory {
            let address = self.address();
            self.machine.store(address, self.memory_size(), value);
        } else if let Some(register) = number(self.instruction.op0_register()) {
            self.machine.set(register, value);
        }
    }

    fn move_stack_pointer(&mut self, by: i64) {
        let moved = self.machine.get(RSP).plus(by);
        self.machine.set(RSP, moved);
    }

    /// `None` for an instruction that neither hands a pointer on nor uses a constant.
    fn run(&mut self) -> Option<()> {
        let instruction = self.instruction;
        let has_two = instruction.op_count() == 2;
        let immediate = has_two.then(|| instruction.try_immediate(1).ok()).flatten();
        let is_twice = has_two
            && instruction.op_kinds().all(|kind| kind == OpKind::Register)
            && instruction.op0_register() == instruction.op1_register();
        let result = match (instruction.mnemonic(), immediate) {
            (Mnemonic::Nop, _) => return Some(()),
            (Mnemonic::Mov | Mnemonic::Movzx | Mnemonic::Movsx | Mnemonic::Movsxd, _) => self.operand(1),
            (Mnemonic::Lea, _) => self.base_and_index().plus(instruction.memory_displacement64() as i64),
            (Mnemonic::Xor, _) if is_twice => Value::Constant(0),
            (Mnemonic::Add, Some(number)) => self.operand(0).plus(number as i64),
            (Mnemonic::Sub, Some(number)) => self.operand(0).plus((number as i64).wrapping_neg()),
            (Mnemonic::Add, None) => {
                let (a, b) = (self.operand(0), self.operand(1));
                self.machine.sum(a, b)
            }
            (Mnemonic::Cmp, Some(_)) | (Mnemonic::Test, None) if is_twice || immediate.is_some() => {
                let value = self.operand(0);
                self.machine.compare(value, immediate.unwrap_or(0));
                return Some(());
            }
            (Mnemonic::Test, Some(mask)) => {
                self.use_bits(mask);
                return Some(());
            }
            (Mnemonic::And | Mnemonic::Or, Some(mask)) => {
                self.use_bits(mask);
                Value::Unknown
            }
            (Mnemonic::Push, _) => {
                // A register that only pads the stack is not in use.
                if instruction.op0_kind() == OpKind::Memory {
                    self.operand(0);
                }
                self.move_stack_pointer(-8);
                return Some(());
            }
            (Mnemonic::Pop, _) => {
                self.move_stack_pointer(8);
                Value::Unknown
            }
            _ => return None,
        };
        self.set_result(result);
        Some(())
    }

    fn use_bits(&mut self, mask: u64) {
        let (value, register) = (self.operand(0), self.instruction.op0_register());
        let size =
            if self.instruction.op0_kind() == OpKind::Memory { self.memory_size().into() } else { register.size() };
        let is_high_byte = [Register::AH, Register::BH, Register::CH, Register::DH].contains(&register);
        self.machine.bits(value, mask, 8 * size as u32, if is_high_byte { 8 } else { 0 });
    }

    fn run_any(&mut self, effects: &mut InstructionInfoFactory) {
        let effects = effects.info(self.instruction);
        let reads = |access| !matches!(access, OpAccess::Write | OpAccess::CondWrite | OpAccess::NoMemAccess);
        let writes = |access| matches!(access, OpAccess::Write | OpAccess::ReadWrite);
        if let Some(position) = self.instruction.op_kinds().position(|kind| kind == OpKind::Memory) {
            let (address, access) = (self.address(), effects.op_access(position as u32));
            if reads(access) {
                self.machine.load(address, self.memory_size());
            }
            if writes(access) {
                self.machine.store(address, self.memory_size(), Value::Unknown);
            }
        }
        for used in effects.used_registers().iter().filter(|used| reads(used.access())) {
            self.register(used.register());
        }
        for used in effects.used_registers().iter().filter(|used| writes(used.access())) {
            number(used.register()).into_iter().for_each(|register| self.machine.set(register, Value::Unknown));
        }
    }
}
