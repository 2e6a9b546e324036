//! What a machine instruction does to the general registers and to memory, in the same terms for every processor.

use crate::model::AccessKind;

#[derive(Clone, Debug)]
pub struct Instruction {
    pub address: u64,
    pub length: u8,
    /// All of them see the state before the instruction.
    pub effects: Vec<Effect>,
    pub flow: Flow,
    pub access: Option<Access>,
}

impl Instruction {
    pub fn end(&self) -> u64 {
        self.address.wrapping_add(self.length.into())
    }
}

/// The memory operand.
#[derive(Clone, Debug)]
pub struct Access {
    pub kind: AccessKind,
    /// `None` for an absolute address.
    pub base: Option<u16>,
    pub address: Expression,
    pub size: u8,
}

#[derive(Clone, Debug)]
pub enum Effect {
    /// Registers go by their DWARF numbers.
    Set(u16, Expression),
    Store {
        address: Expression,
        size: u8,
        value: Expression,
    },
    /// Sets the flags. Both sides have their sign extended, which keeps the unsigned order too.
    Compare(Expression, Expression),
}

#[derive(Clone, Debug)]
pub enum Flow {
    Next,
    Jump(u64),
    /// Jumps if the condition is not 0.
    Branch(u64, Expression),
    Call(Expression),
    /// A return, a trap, or a jump to a computed address.
    Leave,
}

#[derive(Clone, Debug)]
pub enum Expression {
    Unknown,
    Constant(u64),
    Register(u16),
    /// Extended with zeros.
    Load(Box<Expression>, u8),
    Binary(Operator, Box<Expression>, Box<Expression>),
    /// The operator applied to what was last compared.
    Flags(Operator),
    /// A condition, the value if it is not 0, and the value if it is.
    Select(Box<[Expression; 3]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    /// From as many bytes as the right side says.
    ExtendSign,
    Equal,
    NotEqual,
    Below,
    BelowOrEqual,
    Above,
    AboveOrEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Operator {
    pub fn apply(self, left: u64, right: u64) -> u64 {
        match self {
            Operator::Add => left.wrapping_add(right),
            Operator::Subtract => left.wrapping_sub(right),
            Operator::Multiply => left.wrapping_mul(right),
            Operator::And => left & right,
            Operator::Or => left | right,
            Operator::Xor => left ^ right,
            Operator::ShiftLeft => left.wrapping_shl(right as u32),
            Operator::ShiftRight => left.wrapping_shr(right as u32),
            Operator::ExtendSign => {
                let unused = 64_u32.wrapping_sub((right as u32).wrapping_mul(8));
                (left.wrapping_shl(unused) as i64).wrapping_shr(unused) as u64
            }
            Operator::Equal => (left == right).into(),
            Operator::NotEqual => (left != right).into(),
            Operator::Below => (left < right).into(),
            Operator::BelowOrEqual => (left <= right).into(),
            Operator::Above => (left > right).into(),
            Operator::AboveOrEqual => (left >= right).into(),
            Operator::Less => ((left as i64) < right as i64).into(),
            Operator::LessOrEqual => (left as i64 <= right as i64).into(),
            Operator::Greater => (left as i64 > right as i64).into(),
            Operator::GreaterOrEqual => (left as i64 >= right as i64).into(),
        }
    }
}

impl Expression {
    pub fn with(self, operator: Operator, right: Expression) -> Self {
        Expression::Binary(operator, Box::new(self), Box::new(right))
    }

    pub fn plus(self, offset: i64) -> Self {
        self.with(Operator::Add, Expression::Constant(offset as u64))
    }

    pub fn load(self, size: u8) -> Self {
        if (1..=8).contains(&size) { Expression::Load(Box::new(self), size) } else { Expression::Unknown }
    }

    /// Its low `size` bytes.
    pub fn truncated(self, size: u8) -> Self {
        if size >= 8 { self } else { self.with(Operator::And, Expression::Constant((1 << (8 * size)) - 1)) }
    }

    pub fn sign_extended(self, size: u8) -> Self {
        if size >= 8 { self } else { self.with(Operator::ExtendSign, Expression::Constant(size.into())) }
    }
}
