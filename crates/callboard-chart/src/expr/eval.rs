//! Evaluates an expression.

use std::cmp::Ordering;

use smol_str::SmolStr;

use super::{Binary, Expr, Scalar, System, Unary};
use crate::limits;

/// Where an expression's names get their values.
pub(crate) trait Scope {
    fn variable(&self, name: &str) -> Scalar;
    fn system(&self, which: System) -> Scalar;
    fn is_in(&self, state: u32) -> bool;
    fn guard(&self, guard: u32) -> Result<bool, Box<str>>;
}

impl Expr {
    /// Whether the value counts as true. Most conditions are one guard, which needs no value built.
    #[inline]
    pub fn holds(&self, scope: &impl Scope) -> Result<bool, Box<str>> {
        match self {
            Self::Guard(guard) => scope.guard(*guard),
            _ => Ok(self.value(scope)?.is_truthy()),
        }
    }

    pub fn value(&self, scope: &impl Scope) -> Result<Scalar, Box<str>> {
        Ok(match self {
            Self::Literal(value) => value.clone(),
            Self::Variable(name) => scope.variable(name),
            Self::System(which) => scope.system(*which),
            Self::In(state) => Scalar::Bool(scope.is_in(*state)),
            Self::Guard(guard) => Scalar::Bool(scope.guard(*guard)?),
            Self::Unary(Unary::Not, operand) => Scalar::Bool(!operand.holds(scope)?),
            Self::Unary(Unary::Minus, operand) => Scalar::from_number(-operand.value(scope)?.to_number()),
            Self::Unary(Unary::Plus, operand) => Scalar::from_number(operand.value(scope)?.to_number()),
            Self::Unary(Unary::TypeOf, operand) => Scalar::Text(SmolStr::new_static(operand.value(scope)?.type_name())),
            Self::Choice(parts) => parts[if parts[0].holds(scope)? { 1 } else { 2 }].value(scope)?,
            Self::Chain(first, rest) => {
                let mut left = first.value(scope)?;
                for (operator, right) in rest {
                    match operator {
                        Binary::And if !left.is_truthy() => break,
                        Binary::Or if left.is_truthy() => break,
                        _ => left = apply(*operator, &left, right.value(scope)?)?,
                    }
                }
                left
            }
        })
    }
}

fn apply(operator: Binary, left: &Scalar, right: Scalar) -> Result<Scalar, Box<str>> {
    let ordered = |test: fn(Ordering) -> bool| Scalar::Bool(left.compare(&right).is_some_and(test));
    let numeric = |combine: fn(f64, f64) -> f64| Scalar::from_number(combine(left.to_number(), right.to_number()));
    Ok(match operator {
        Binary::And | Binary::Or => right,
        Binary::Equal => Scalar::Bool(left.loosely_equals(&right)),
        Binary::NotEqual => Scalar::Bool(!left.loosely_equals(&right)),
        Binary::Same => Scalar::Bool(*left == right),
        Binary::NotSame => Scalar::Bool(*left != right),
        Binary::Less => ordered(Ordering::is_lt),
        Binary::AtMost => ordered(Ordering::is_le),
        Binary::Greater => ordered(Ordering::is_gt),
        Binary::AtLeast => ordered(Ordering::is_ge),
        Binary::Add if matches!(left, Scalar::Text(_)) || matches!(right, Scalar::Text(_)) => {
            let joined = format!("{left}{right}");
            if joined.len() > limits::TEXT {
                return Err(format!("a text grew past the limit of {} bytes", limits::TEXT).into());
            }
            Scalar::Text(SmolStr::new(&joined))
        }
        Binary::Add => numeric(|a, b| a + b),
        Binary::Subtract => numeric(|a, b| a - b),
        Binary::Multiply => numeric(|a, b| a * b),
        Binary::Divide => numeric(|a, b| a / b),
        Binary::Remainder => numeric(libm::fmod),
    })
}
