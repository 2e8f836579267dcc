//! Expressions: the part of ECMAScript that charts from other tools use for numbers, booleans and text.

mod eval;
mod lex;
mod parse;
mod scalar;
#[cfg(test)]
mod tests;

pub(crate) use eval::Scope;
pub(crate) use lex::is_identifier;
pub(crate) use parse::{Names, is_reserved, literal, parse};
pub(crate) use scalar::Scalar;

use smol_str::SmolStr;

#[derive(Debug)]
pub(crate) enum Expr {
    Literal(Scalar),
    Variable(SmolStr),
    System(System),
    In(u32),
    Guard(u32),
    Unary(Unary, Box<Expr>),
    /// Operators of one precedence, applied from the left. A list, so that a long sum is not a deep tree.
    Chain(Box<Expr>, Vec<(Binary, Expr)>),
    /// Condition, then, else.
    Choice(Box<[Expr; 3]>),
}

/// The system variables of SCXML that hold plain values.
#[derive(Clone, Copy, Debug)]
pub(crate) enum System {
    EventName,
    SessionId,
    ChartName,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Unary {
    Not,
    Minus,
    Plus,
    TypeOf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Or,
    And,
    Equal,
    NotEqual,
    Same,
    NotSame,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Expr {
    /// Whether `test` holds for this expression or any inside it.
    pub fn contains(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self)
            || match self {
                Self::Unary(_, operand) => operand.contains(test),
                Self::Chain(first, rest) => first.contains(test) || rest.iter().any(|(_, e)| e.contains(test)),
                Self::Choice(parts) => parts.iter().any(|e| e.contains(test)),
                _ => false,
            }
    }
}

/// The expression whose value is this text.
pub(crate) fn text_literal(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}
