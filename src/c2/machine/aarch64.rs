//! AArch64 instructions, as yaxpeax decodes them.

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{self, InstDecoder, Opcode, Operand, ShiftStyle, SizeCode};

use super::instruction::{Access, Effect, Expression, Flow, Instruction, Operator};
use crate::model::AccessKind;

/// The stack pointer or the zero register, by the operand's kind.
const LAST: u16 = 31;

pub fn decode(code: &[u8], start: u64) -> Vec<Instruction> {
    let words = code.chunks_exact(4).zip((0..).map(|position| start.wrapping_add(4 * position)));
    words.map(|(word, address)| lower(decode_one(word), address)).collect()
}

pub fn text(code: &[u8]) -> Option<String> {
    decode_one(code).map(|instruction| instruction.to_string())
}

fn decode_one(code: &[u8]) -> Option<a64::Instruction> {
    InstDecoder::default().decode(&mut U8Reader::new(code)).ok()
}

fn bytes(size: SizeCode) -> u8 {
    if size == SizeCode::X { 8 } else { 4 }
}

fn width(operand: Operand) -> u8 {
    match operand {
        Operand::Register(size, _) | Operand::RegisterOrSP(size, _) => bytes(size),
        _ => 16,
    }
}

fn shifted(value: Expression, size: u8, style: ShiftStyle, amount: u8) -> Expression {
    let amount = Expression::Constant(amount.into());
    let extended = match style {
        ShiftStyle::LSL | ShiftStyle::UXTX | ShiftStyle::SXTX => value,
        ShiftStyle::LSR => return value.with(Operator::ShiftRight, amount),
        ShiftStyle::UXTW => value.truncated(4),
        ShiftStyle::SXTW => value.sign_extended(4),
        ShiftStyle::UXTB | ShiftStyle::UXTH => value.truncated(if style == ShiftStyle::UXTB { 1 } else { 2 }.min(size)),
        _ => Expression::Unknown,
    };
    extended.with(Operator::ShiftLeft, amount)
}

fn value(operand: Operand, address: u64) -> Expression {
    match operand {
        Operand::Register(_, LAST) => Expression::Constant(0),
        Operand::Register(size, number) | Operand::RegisterOrSP(size, number) => {
            Expression::Register(number).truncated(bytes(size))
        }
        Operand::RegShift(style, amount, size, number) => {
            shifted(value(Operand::Register(size, number), address), bytes(size), style, amount)
        }
        Operand::Immediate(constant) => Expression::Constant(constant.into()),
        Operand::Imm16(constant) => Expression::Constant(constant.into()),
        Operand::Imm64(constant) => Expression::Constant(constant),
        Operand::ImmShift(constant, amount) => Expression::Constant(u64::from(constant).wrapping_shl(amount.into())),
        Operand::PCOffset(offset) => Expression::Constant(address.wrapping_add_signed(offset)),
        _ => Expression::Unknown,
    }
}

fn set(operand: Operand, value: Expression) -> Option<Effect> {
    match operand {
        Operand::Register(_, LAST) => None,
        Operand::Register(size, number) | Operand::RegisterOrSP(size, number) => {
            Some(Effect::Set(number, value.truncated(bytes(size))))
        }
        _ => None,
    }
}

fn condition(code: u8) -> Expression {
    Expression::Flags(match code {
        0 => Operator::Equal,
        1 => Operator::NotEqual,
        2 => Operator::AboveOrEqual,
        3 => Operator::Below,
        8 => Operator::Above,
        9 => Operator::BelowOrEqual,
        10 => Operator::GreaterOrEqual,
        11 => Operator::Less,
        12 => Operator::Greater,
        13 => Operator::LessOrEqual,
        _ => return Expression::Unknown,
    })
}

/// The base register, the address, and what is written back to the base.
fn memory_operand(operand: Operand) -> Option<(u16, Expression, Option<Expression>)> {
    Some(match operand {
        Operand::RegPreIndex(base, offset, writes_back) => {
            let address = Expression::Register(base).plus(offset.into());
            (base, address.clone(), writes_back.then_some(address))
        }
        Operand::RegPostIndex(base, offset) => {
            (base, Expression::Register(base), Some(Expression::Register(base).plus(offset.into())))
        }
        Operand::RegPostIndexReg(base, _) => (base, Expression::Register(base), Some(Expression::Unknown)),
        Operand::RegRegOffset(base, index, size, style, amount) => {
            let index = value(Operand::RegShift(style, amount, size, index), 0);
            (base, Expression::Register(base).with(Operator::Add, index), None)
        }
        _ => return None,
    })
}

/// A load or a store, of one register or of a pair.
fn transfer(instruction: a64::Instruction) -> Option<(Access, Vec<Effect>)> {
    use Opcode::*;
    let position = instruction.operands.iter().position(|&operand| memory_operand(operand).is_some())?;
    let (base, address, written_back) = memory_operand(instruction.operands[position])?;
    let own = width(instruction.operands[0]);
    let (kind, size, is_signed) = match instruction.opcode {
        LDR | LDUR | LDAR | LDP => (Some(AccessKind::Read), own, false),
        LDRB | LDURB | LDARB => (Some(AccessKind::Read), 1, false),
        LDRH | LDURH | LDARH => (Some(AccessKind::Read), 2, false),
        LDRSB | LDURSB => (Some(AccessKind::Read), 1, true),
        LDRSH | LDURSH => (Some(AccessKind::Read), 2, true),
        LDRSW | LDURSW | LDPSW => (Some(AccessKind::Read), 4, true),
        STR | STUR | STLR | STP | STRW => (Some(AccessKind::Write), own, false),
        STRB | STURB | STLRB => (Some(AccessKind::Write), 1, false),
        STRH | STURH | STLRH => (Some(AccessKind::Write), 2, false),
        _ => (None, own, false),
    };
    let registers = instruction.operands[..position].iter().zip(0..).filter_map(|(&register, nth)| {
        let address = address.clone().plus(nth * i64::from(size));
        match kind {
            Some(AccessKind::Write) => Some(Effect::Store { address, size, value: value(register, 0).truncated(size) }),
            Some(_) if is_signed => set(register, address.load(size).sign_extended(size)),
            Some(_) => set(register, address.load(size)),
            None => set(register, Expression::Unknown),
        }
    });
    let effects = registers.chain(written_back.map(|value| Effect::Set(base, value))).collect();
    Some((Access { kind: kind.unwrap_or(AccessKind::Read), base: Some(base), address, size }, effects))
}

/// `ubfm` and `sbfm`, which stand behind the shifts and the extensions.
fn bit_field(instruction: a64::Instruction) -> Expression {
    let [target, source, Operand::Immediate(rotation), Operand::Immediate(top)] = instruction.operands else {
        return Expression::Unknown;
    };
    let field = match (instruction.opcode, top) {
        (Opcode::UBFM, _) => value(source, 0).with(Operator::And, Expression::Constant(u64::MAX >> (63 - top.min(63)))),
        (_, 7 | 15 | 31) if rotation == 0 || rotation > top => value(source, 0).sign_extended((top as u8 + 1) / 8),
        _ => return Expression::Unknown,
    };
    if rotation <= top {
        field.with(Operator::ShiftRight, Expression::Constant(rotation.into()))
    } else {
        field.with(
            Operator::ShiftLeft,
            Expression::Constant((8 * u64::from(width(target))).wrapping_sub(rotation.into())),
        )
    }
}

fn arithmetic(instruction: a64::Instruction, address: u64) -> Vec<Effect> {
    use Opcode::*;
    let get = |position: usize| value(instruction.operands[position], address);
    let binary = |operator| get(1).with(operator, get(2));
    let result = match (instruction.opcode, instruction.operands) {
        (ADD | ADDS, _) => binary(Operator::Add),
        (SUB | SUBS, _) => binary(Operator::Subtract),
        (AND | ANDS, _) => binary(Operator::And),
        (ORR, _) => binary(Operator::Or),
        (EOR, _) => binary(Operator::Xor),
        (MOVZ | ADR, _) => get(1),
        (MOVN, _) => get(1).with(Operator::Xor, Expression::Constant(u64::MAX)),
        (ADRP, [_, offset, ..]) => value(offset, address & !0xfff),
        (UBFM | SBFM, _) => bit_field(instruction),
        (CSEL, [.., Operand::ConditionCode(code)]) => Expression::Select(Box::new([condition(code), get(1), get(2)])),
        (CCMP | CCMN, _) => return vec![Effect::Compare(Expression::Unknown, Expression::Unknown)],
        _ => Expression::Unknown,
    };
    let size = width(instruction.operands[0]);
    let compared = match instruction.opcode {
        SUBS => Some((get(1).sign_extended(size), get(2).sign_extended(size))),
        ANDS => Some((result.clone().sign_extended(size), Expression::Constant(0))),
        ADDS | ADCS | SBCS | BICS | FCMP | FCMPE | FCCMP | FCCMPE => Some((Expression::Unknown, Expression::Unknown)),
        _ => None,
    };
    let compare = compared.map(|(left, right)| Effect::Compare(left, right));
    set(instruction.operands[0], result).into_iter().chain(compare).collect()
}

fn flow(instruction: a64::Instruction, address: u64) -> Option<Flow> {
    use Opcode::*;
    let get = |position: usize| value(instruction.operands[position], address);
    let target = instruction.operands.iter().find_map(|&operand| match operand {
        Operand::PCOffset(offset) => Some(address.wrapping_add_signed(offset)),
        _ => None,
    });
    let is_zero = if matches!(instruction.opcode, CBZ | TBZ) { Operator::Equal } else { Operator::NotEqual };
    Some(match instruction.opcode {
        B => Flow::Jump(target?),
        Bcc(code) => Flow::Branch(target?, condition(code)),
        CBZ | CBNZ => Flow::Branch(target?, get(0).with(is_zero, Expression::Constant(0))),
        TBZ | TBNZ => {
            let bit = get(0).with(Operator::And, Expression::Constant(1).with(Operator::ShiftLeft, get(1)));
            Flow::Branch(target?, bit.with(is_zero, Expression::Constant(0)))
        }
        BL | BLR => Flow::Call(get(0)),
        BLRAA | BLRAAZ | BLRAB | BLRABZ => Flow::Call(Expression::Unknown),
        RET | RETAA | RETAB | BR | BRAA | BRAAZ | BRAB | BRABZ | BRK | UDF => Flow::Leave,
        _ => return None,
    })
}

fn lower(instruction: Option<a64::Instruction>, address: u64) -> Instruction {
    let (flow, access, effects) = match instruction.map(|each| (each, flow(each, address), transfer(each))) {
        None => (Flow::Leave, None, Vec::new()),
        Some((_, Some(flow), _)) => (flow, None, Vec::new()),
        Some((_, _, Some((access, effects)))) => (Flow::Next, Some(access), effects),
        Some((instruction, ..)) => (Flow::Next, None, arithmetic(instruction, address)),
    };
    Instruction { address, length: 4, effects, flow, access }
}
