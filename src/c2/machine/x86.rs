//! x86-64 instructions, as iced decodes them.

use iced_x86::{
    ConditionCode, Decoder, DecoderOptions, FlowControl, Formatter, InstructionInfoFactory, IntelFormatter,
    MemorySizeOptions, Mnemonic, OpAccess, OpKind, Register,
};

use super::instruction::{Access, Effect, Expression, Flow, Instruction, Operator};
use crate::model::AccessKind;

/// The DWARF numbers of the registers in the processor's own order.
const NUMBERS: [u16; 16] = [0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15];
const RAX: u16 = 0;
const RBP: u16 = 6;
const RSP: u16 = 7;

pub fn decode(code: &[u8], start: u64) -> Vec<Instruction> {
    let mut factory = InstructionInfoFactory::new();
    Decoder::with_ip(64, code, start, DecoderOptions::NONE).into_iter().map(|each| lower(&each, &mut factory)).collect()
}

pub fn text(code: &[u8], start: u64) -> Option<String> {
    let instruction = Decoder::with_ip(64, code, start, DecoderOptions::NONE).decode();
    let (mut formatter, mut text) = (IntelFormatter::new(), String::new());
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_space_after_operand_separator(true);
    options.set_memory_size_options(MemorySizeOptions::Minimal);
    formatter.format(&instruction, &mut text);
    (!instruction.is_invalid()).then_some(text)
}

fn number(register: Register) -> Option<u16> {
    register.is_gpr().then(|| NUMBERS[register.full_register().number()])
}

fn register(register: Register) -> Expression {
    let is_high_byte = matches!(register, Register::AH | Register::BH | Register::CH | Register::DH);
    let whole = number(register).filter(|_| !is_high_byte).map_or(Expression::Unknown, Expression::Register);
    whole.truncated(register.size() as u8)
}

fn is_written(access: OpAccess) -> bool {
    matches!(access, OpAccess::Write | OpAccess::CondWrite | OpAccess::ReadWrite | OpAccess::ReadCondWrite)
}

struct Operands<'i>(&'i iced_x86::Instruction);

impl Operands<'_> {
    fn address(&self) -> Expression {
        if matches!(self.0.segment_prefix(), Register::FS | Register::GS) {
            return Expression::Unknown;
        }
        // iced has already added the instruction's address to a displacement from it.
        let mut address = Expression::Constant(self.0.memory_displacement64());
        if self.0.memory_base().is_gpr() {
            address = register(self.0.memory_base()).with(Operator::Add, address);
        }
        if self.0.memory_index() != Register::None {
            let scale = Expression::Constant(self.0.memory_index_scale().into());
            address = address.with(Operator::Add, register(self.0.memory_index()).with(Operator::Multiply, scale));
        }
        address
    }

    fn size(&self, position: u32) -> u8 {
        match self.0.op_kind(position) {
            OpKind::Register => self.0.op_register(position).size() as u8,
            _ => self.0.memory_size().size() as u8,
        }
    }

    fn get(&self, position: u32) -> Expression {
        match self.0.op_kind(position) {
            OpKind::Register => register(self.0.op_register(position)),
            OpKind::Memory => self.address().load(self.size(position)),
            OpKind::NearBranch64 => Expression::Constant(self.0.near_branch_target()),
            _ => self.0.try_immediate(position).map_or(Expression::Unknown, Expression::Constant),
        }
    }

    /// Writes the first operand. `None` for one that is neither memory nor a general register.
    fn set(&self, value: Expression) -> Option<Effect> {
        let size = self.size(0);
        if self.0.op0_kind() == OpKind::Memory {
            return Some(Effect::Store { address: self.address(), size, value: value.truncated(size) });
        }
        // A write of one or two bytes keeps the others.
        let value = if size < 4 { Expression::Unknown } else { value.truncated(size) };
        Some(Effect::Set(number(self.0.op0_register())?, value))
    }

    fn condition(&self) -> Expression {
        Expression::Flags(match self.0.condition_code() {
            ConditionCode::e => Operator::Equal,
            ConditionCode::ne => Operator::NotEqual,
            ConditionCode::b => Operator::Below,
            ConditionCode::be => Operator::BelowOrEqual,
            ConditionCode::a => Operator::Above,
            ConditionCode::ae => Operator::AboveOrEqual,
            ConditionCode::l => Operator::Less,
            ConditionCode::le => Operator::LessOrEqual,
            ConditionCode::g => Operator::Greater,
            ConditionCode::ge => Operator::GreaterOrEqual,
            _ => return Expression::Unknown,
        })
    }

    /// `None` for an instruction of which only the places that it writes are known.
    fn effects(&self) -> Option<Vec<Effect>> {
        let set = |value| Some(vec![self.set(value)?]);
        let binary = |operator| set(self.get(0).with(operator, self.get(1)));
        let compare = |left: Expression, right: Expression| {
            Some(vec![Effect::Compare(left.sign_extended(self.size(0)), right.sign_extended(self.size(0)))])
        };
        let (stack, frame) = (Expression::Register(RSP), Expression::Register(RBP));
        let is_same = self.0.op0_register() != Register::None && self.0.op0_register() == self.0.op1_register();
        match self.0.mnemonic() {
            Mnemonic::Mov | Mnemonic::Movzx => set(self.get(1)),
            Mnemonic::Movsx | Mnemonic::Movsxd => set(self.get(1).sign_extended(self.size(1))),
            Mnemonic::Cdqe => Some(vec![Effect::Set(RAX, Expression::Register(RAX).sign_extended(4))]),
            Mnemonic::Lea => set(self.address()),
            Mnemonic::Xor if is_same => set(Expression::Constant(0)),
            Mnemonic::Xor => binary(Operator::Xor),
            Mnemonic::Add => binary(Operator::Add),
            Mnemonic::Sub => binary(Operator::Subtract),
            Mnemonic::And => binary(Operator::And),
            Mnemonic::Or => binary(Operator::Or),
            Mnemonic::Shl if self.0.op1_kind() != OpKind::Register => binary(Operator::ShiftLeft),
            Mnemonic::Shr if self.0.op1_kind() != OpKind::Register => binary(Operator::ShiftRight),
            Mnemonic::Inc => set(self.get(0).plus(1)),
            Mnemonic::Dec => set(self.get(0).plus(-1)),
            Mnemonic::Imul if self.0.op_count() == 3 => set(self.get(1).with(Operator::Multiply, self.get(2))),
            Mnemonic::Cmp => compare(self.get(0), self.get(1)),
            Mnemonic::Test if is_same => compare(self.get(0), Expression::Constant(0)),
            Mnemonic::Test => compare(self.get(0).with(Operator::And, self.get(1)), Expression::Constant(0)),
            Mnemonic::Push => Some(vec![
                Effect::Store { address: stack.clone().plus(-8), size: 8, value: self.get(0) },
                Effect::Set(RSP, stack.plus(-8)),
            ]),
            Mnemonic::Pop => Some(vec![Effect::Set(RSP, stack.clone().plus(8)), self.set(stack.load(8))?]),
            Mnemonic::Leave => Some(vec![Effect::Set(RSP, frame.clone().plus(8)), Effect::Set(RBP, frame.load(8))]),
            Mnemonic::Call => Some(Vec::new()),
            // A conditional move.
            _ if self.0.condition_code() != ConditionCode::None && self.0.op_count() == 2 => {
                set(Expression::Select(Box::new([self.condition(), self.get(1), self.get(0)])))
            }
            _ => None,
        }
    }
}

fn lower(instruction: &iced_x86::Instruction, factory: &mut InstructionInfoFactory) -> Instruction {
    let (operands, info) = (Operands(instruction), factory.info(instruction));
    let memory = (0..instruction.op_count()).find(|&position| instruction.op_kind(position) == OpKind::Memory);
    let memory = memory.filter(|&position| !matches!(info.op_access(position), OpAccess::NoMemAccess | OpAccess::None));
    let access = memory.map(|position| Access {
        kind: if info.op_access(position) == OpAccess::Write { AccessKind::Write } else { AccessKind::Read },
        base: number(instruction.memory_base()),
        address: operands.address(),
        size: operands.size(position),
    });
    let mut effects =
        operands.effects().unwrap_or_else(|| {
            let written = info.used_registers().iter().filter(|used| is_written(used.access()));
            let registers = written.filter_map(|used| Some(Effect::Set(number(used.register())?, Expression::Unknown)));
            let stored = memory.filter(|&position| is_written(info.op_access(position))).map(|position| {
                Effect::Store { address: operands.address(), size: operands.size(position), value: Expression::Unknown }
            });
            registers.chain(stored).collect()
        });
    if instruction.rflags_modified() != 0 && !matches!(effects[..], [Effect::Compare(..)]) {
        effects.push(Effect::Compare(Expression::Unknown, Expression::Unknown));
    }
    let flow = match instruction.flow_control() {
        FlowControl::Next => Flow::Next,
        FlowControl::UnconditionalBranch => Flow::Jump(instruction.near_branch_target()),
        FlowControl::ConditionalBranch => Flow::Branch(instruction.near_branch_target(), operands.condition()),
        FlowControl::Call | FlowControl::IndirectCall => Flow::Call(operands.get(0)),
        _ => Flow::Leave,
    };
    Instruction { address: instruction.ip(), length: instruction.len() as u8, effects, flow, access }
}
