//! One number of a tween.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};
use smallvec::SmallVec;

/// What a tween moves. A vector or a colour needs no allocation.
pub(crate) type Amounts = SmallVec<[Amount; 4]>;

/// A number at which a tween can begin or end exactly. It is saved as a plain number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Amount {
    Float(f64),
    /// This is used only for an integer that an `f64` may not hold.
    Integer(i128),
}

impl Amount {
    pub fn from_integer(integer: i128) -> Self {
        let is_exact = integer.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS;
        if is_exact { Self::Float(integer as f64) } else { Self::Integer(integer) }
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Float(number) => number,
            Self::Integer(integer) => integer as f64,
        }
    }

    pub fn rounded(self) -> i128 {
        match self {
            Self::Float(number) => number.round() as i128,
            Self::Integer(integer) => integer,
        }
    }

    /// The sum, which for two integers is exact.
    pub fn plus(self, other: Self) -> Self {
        let is_integer = |amount: Self| amount.rounded() as f64 == amount.to_f64();
        match self.rounded().checked_add(other.rounded()) {
            Some(sum) if is_integer(self) && is_integer(other) => Self::from_integer(sum),
            _ => Self::Float(self.to_f64() + other.to_f64()),
        }
    }

    /// The nearest amount that is not beyond either of two ends.
    pub fn within(self, one: Self, other: Self) -> Self {
        let (low, high) = if one.to_f64() <= other.to_f64() { (one, other) } else { (other, one) };
        match self.to_f64() {
            number if number <= low.to_f64() => low,
            number if number >= high.to_f64() => high,
            _ => self,
        }
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Number;
        impl de::Visitor<'_> for Number {
            type Value = Amount;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a number")
            }
            fn visit_f64<E>(self, number: f64) -> Result<Amount, E> {
                Ok(Amount::Float(number))
            }
            fn visit_i64<E>(self, integer: i64) -> Result<Amount, E> {
                Ok(Amount::from_integer(integer.into()))
            }
            fn visit_u64<E>(self, integer: u64) -> Result<Amount, E> {
                Ok(Amount::from_integer(integer.into()))
            }
            fn visit_i128<E>(self, integer: i128) -> Result<Amount, E> {
                Ok(Amount::from_integer(integer))
            }
            fn visit_u128<E: de::Error>(self, integer: u128) -> Result<Amount, E> {
                integer.try_into().map(Amount::from_integer).map_err(E::custom)
            }
        }
        deserializer.deserialize_any(Number)
    }
}
