//! What an AArch64 instruction does to pointers.

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Opcode, Operand, SIMDSizeCode, SizeCode};

use super::machine::{Convention, Machine, Value};
use super::{Flow, indirect_jump};

/// The stack pointer in an address, and else the zero register.
const SP: u16 = 31;
pub const CONVENTION: Convention =
    Convention { arguments: &[0, 1, 2, 3, 4, 5, 6, 7], volatile: 0x4007_ffff, stack_pointer: SP as usize };

pub fn step(machine: &mut Machine, code: &[u8], pc: u64) -> Flow {
    let Ok(Instruction { opcode, operands }) = InstDecoder::default().decode(&mut U8Reader::new(code)) else {
        return Flow::Next;
    };
    let relative = operands.iter().find_map(|operand| match operand {
        Operand::PCOffset(offset) => Some(*offset),
        _ => None,
    });
    let target = pc.wrapping_add_signed(relative.unwrap_or(0));
    let [first, second, ..] = operands;
    match opcode {
        Opcode::B => return Flow::Jump(target),
        Opcode::Bcc(_) => return Flow::Branch(target),
        Opcode::BR => return indirect_jump(value(machine, first)),
        Opcode::BL | Opcode::BLR => machine.call(),
        Opcode::RET | Opcode::RETAA | Opcode::RETAB => {
            machine.return_to_caller();
            return Flow::End;
        }
        Opcode::BRK | Opcode::UDF => return Flow::End,
        Opcode::CBZ | Opcode::CBNZ | Opcode::TBZ | Opcode::TBNZ => {
            match (value(machine, first), value(machine, second)) {
                (tested, Value::Constant(bit)) => machine.bits(tested, 1 << (bit & 63), 64, 0),
                (tested, _) => machine.compare(tested, 0),
            }
            return Flow::Branch(target);
        }
        Opcode::ADR => set(machine, first, Value::Constant(target)),
        Opcode::ADRP => set(machine, first, Value::Constant(target & !0xfff)),
        _ => transfer(machine, opcode, operands).unwrap_or_else(|| compute(machine, opcode, operands)),
    }
    Flow::Next
}

fn value(machine: &mut Machine, operand: Operand) -> Value {
    match operand {
        Operand::Register(_, SP) | Operand::RegShift(_, _, _, SP) => Value::Constant(0),
        Operand::Register(_, number) | Operand::RegisterOrSP(_, number) | Operand::RegShift(_, 0, _, number) => {
            machine.get(number.into())
        }
        Operand::RegShift(_, _, _, number) => {
            machine.get(number.into());
            Value::Unknown
        }
        Operand::Immediate(number) => Value::Constant(number.into()),
        Operand::Imm16(number) => Value::Constant(number.into()),
        Operand::Imm64(number) => Value::Constant(number),
        Operand::ImmShift(number, shift) => Value::Constant(u64::from(number).wrapping_shl(shift.into())),
        _ => Value::Unknown,
    }
}

fn set(machine: &mut Machine, operand: Operand, value: Value) {
    if let Operand::Register(_, number @ ..SP) | Operand::RegisterOrSP(_, number) = operand {
        machine.set(number.into(), value);
    }
}

fn size(register: Operand) -> u8 {
    match register {
        Operand::SIMDRegister(SIMDSizeCode::B, _) => 1,
        Operand::SIMDRegister(SIMDSizeCode::H, _) => 2,
        Operand::Register(SizeCode::W, _) | Operand::RegisterOrSP(SizeCode::W, _) => 4,
        Operand::SIMDRegister(SIMDSizeCode::S, _) => 4,
        Operand::SIMDRegister(SIMDSizeCode::Q, _) => 16,
        _ => 8,
    }
}

/// `None` unless it is a plain load or store of one or two registers.
fn transfer(machine: &mut Machine, opcode: Opcode, operands: [Operand; 4]) -> Option<()> {
    use Opcode::*;
    let (loads, size) = match opcode {
        LDRB | LDRSB | LDURB | LDURSB | LDARB => (true, 1),
        LDRH | LDRSH | LDURH | LDURSH | LDARH => (true, 2),
        LDRSW | LDURSW | LDPSW => (true, 4),
        LDR | LDUR | LDAR | LDP => (true, size(operands[0])),
        STRB | STURB | STLRB => (false, 1),
        STRH | STURH | STLRH => (false, 2),
        STR | STRW | STUR | STLR | STP => (false, size(operands[0])),
        _ => return None,
    };
    let count = if matches!(opcode, LDP | LDPSW | STP) { 2 } else { 1 };
    let (base, offset, advance) = match operands[count] {
        Operand::RegPreIndex(base, offset, writes_back) => (base, Some(offset), if writes_back { offset } else { 0 }),
        Operand::RegPostIndex(base, advance) => (base, Some(0), advance),
        Operand::RegRegOffset(base, ..) => (base, None, 0),
        _ => return None,
    };
    let pointer = machine.get(base.into());
    let address = match (offset, operands[count]) {
        (None, Operand::RegRegOffset(_, index, code, style, shift)) => {
            let index = value(machine, Operand::RegShift(style, shift, code, index));
            Machine::base(machine.sum(pointer, index))
        }
        _ => Machine::base(pointer).plus(offset?.into()),
    };
    machine.set(base.into(), pointer.plus(advance.into()));
    for (&register, address) in operands[..count].iter().zip([address, address.plus(size.into())]) {
        if loads {
            let loaded = machine.load(address, size);
            set(machine, register, loaded);
        } else {
            let stored = value(machine, register);
            machine.store(address, size, stored);
        }
    }
    Some(())
}

fn compute(machine: &mut Machine, opcode: Opcode, [result, a, b, c]: [Operand; 4]) {
    let [left, right, third] = [a, b, c].map(|operand| value(machine, operand));
    let is_immediate = !matches!(b, Operand::Register(..) | Operand::RegShift(..));
    let computed = match (opcode, left, right) {
        (Opcode::MOVZ, ..) => left,
        (Opcode::ORR, Value::Constant(0), _) => right,
        (Opcode::ADD, _, Value::Constant(number)) if is_immediate => left.plus(number as i64),
        (Opcode::SUB, _, Value::Constant(number)) => left.plus((number as i64).wrapping_neg()),
        (Opcode::ADD, ..) => machine.sum(left, right),
        (Opcode::MADD | Opcode::UMADDL | Opcode::SMADDL, ..) => match third {
            Value::Based(..) => third,
            _ => Value::Unknown,
        },
        (Opcode::CSEL, ..) => left,
        (Opcode::SUBS, _, Value::Constant(number)) => {
            machine.compare(left, number);
            Value::Unknown
        }
        (Opcode::CCMP | Opcode::CCMN, ..) => {
            value(machine, result);
            return;
        }
        (Opcode::AND | Opcode::ANDS | Opcode::ORR, _, Value::Constant(mask)) => {
            machine.bits(left, mask, 8 * u32::from(size(result)), 0);
            Value::Unknown
        }
        _ => Value::Unknown,
    };
    set(machine, result, computed);
}
