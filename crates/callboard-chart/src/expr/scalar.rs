//! The values of expressions, and ECMAScript's conversions between them.

use std::{cmp::Ordering, fmt};

use callboard_core::Var;
use smol_str::SmolStr;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Scalar {
    /// What a variable that was declared without a value holds.
    Undefined,
    Bool(bool),
    Number(f64),
    Text(SmolStr),
    /// A handle or a link, which can only be compared and copied.
    Reference(Box<Var>),
}

impl Scalar {
    /// Makes every NaN the same one. The payload of a computed NaN differs between processors, and would reach the
    /// checksum.
    pub fn from_number(number: f64) -> Self {
        Self::Number(if number.is_nan() { f64::NAN } else { number })
    }

    pub fn from_var(var: Var) -> Self {
        match var {
            Var::Bool(value) => Self::Bool(value),
            Var::Number(value) => Self::Number(value),
            Var::Text(text) => Self::Text(SmolStr::new(&text)),
            other => Self::Reference(Box::new(other)),
        }
    }

    pub fn into_var(self) -> Option<Var> {
        Some(match self {
            Self::Undefined => return None,
            Self::Bool(value) => Var::Bool(value),
            Self::Number(value) => Var::Number(value),
            Self::Text(text) => Var::Text((*text).to_owned()),
            Self::Reference(var) => *var,
        })
    }

    pub fn is_truthy(&self) -> bool {
        match self {
            Self::Undefined => false,
            Self::Bool(value) => *value,
            Self::Number(value) => *value != 0.0 && !value.is_nan(),
            Self::Text(text) => !text.is_empty(),
            Self::Reference(_) => true,
        }
    }

    pub fn to_number(&self) -> f64 {
        match self {
            Self::Undefined | Self::Reference(_) => f64::NAN,
            Self::Bool(value) => f64::from(u8::from(*value)),
            Self::Number(value) => *value,
            Self::Text(text) => match text.trim() {
                "" => 0.0,
                "Infinity" | "+Infinity" => f64::INFINITY,
                "-Infinity" => f64::NEG_INFINITY,
                text => read_number(text).unwrap_or(f64::NAN),
            },
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Undefined => "undefined",
            Self::Bool(_) => "boolean",
            Self::Number(_) => "number",
            Self::Text(_) => "string",
            Self::Reference(_) => "object",
        }
    }

    /// `==`, which compares values of different types as numbers. `===` is `PartialEq`.
    pub fn loosely_equals(&self, other: &Self) -> bool {
        if self.type_name() == other.type_name() { self == other } else { self.to_number() == other.to_number() }
    }

    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => Some(a.encode_utf16().cmp(b.encode_utf16())),
            _ => self.to_number().partial_cmp(&other.to_number()),
        }
    }
}

/// A decimal or hexadecimal number. Rust would also read `inf` and `nan`, which are names here.
pub(super) fn read_number(text: &str) -> Option<f64> {
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some("") => None,
        Some(digits) => digits.chars().try_fold(0.0, |n, c| Some(n * 16.0 + f64::from(c.to_digit(16)?))),
        None if text.bytes().all(|b| b.is_ascii_digit() || b"+-.eE".contains(&b)) => text.parse().ok(),
        None => None,
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Undefined => f.write_str("undefined"),
            Self::Bool(value) => value.fmt(f),
            Self::Number(0.0) => f.write_str("0"),
            Self::Number(n) if n.is_infinite() => f.write_str(if n > 0.0 { "Infinity" } else { "-Infinity" }),
            Self::Number(n) if n.abs() >= 1e21 => f.write_str(&format!("{n:e}").replace('e', "e+")),
            Self::Number(n) if n.abs() < 1e-6 => write!(f, "{n:e}"),
            Self::Number(n) => n.fmt(f),
            Self::Text(ref text) => f.write_str(text),
            Self::Reference(ref var) => match &**var {
                Var::Actor(actor) => actor.fmt(f),
                other => write!(f, "{other:?}"),
            },
        }
    }
}
