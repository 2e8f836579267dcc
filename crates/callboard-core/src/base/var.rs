//! Variables: the named values that levels, charts and code share.

use super::actor::Actor;
use super::link::Link;
use super::suggest::printable;
use super::unknown_name::UnknownName;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The name of a variable. Other names are `SmolStr`s, but [`VarChanged`](crate::VarChanged) hands this one to games, and
/// converting it would allocate for each event.
pub(crate) type VarName = Arc<str>;

/// The value of a variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Var {
    /// True or false.
    Bool(bool),
    /// Any number.
    Number(f64),
    /// Any text.
    Text(String),
    /// A handle.
    Actor(Actor),
    /// A placement in another level.
    Link(Link),
}

impl Var {
    fn description(&self) -> String {
        match self {
            Self::Bool(value) => format!("the bool {value}"),
            Self::Number(value) => format!("the number {value}"),
            Self::Text(value) => format!("the text {value:?}"),
            Self::Actor(value) => format!("the handle {value}"),
            Self::Link(value) => format!("a link to {:?}", value.placement()),
        }
    }

    /// The value as a `T`; `name` is for the error.
    pub(crate) fn read<T: FromVar>(&self, name: &str) -> Result<T, VarError> {
        T::from_var(self).ok_or_else(|| VarError::WrongType {
            name: name.into(),
            wanted: T::WANTED,
            found: self.description(),
        })
    }
}

/// Why a variable could not be read.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum VarError {
    /// The actor has been torn down, or never existed.
    #[error("actor {0} is gone, and its variables with it")]
    Gone(Actor),
    /// There is no variable of that name. The message suggests the nearest.
    #[error(transparent)]
    Missing(UnknownName),
    /// It holds another type, or a number that does not fit.
    #[error("variable `{}` holds {found}, not {wanted}", printable(.name))]
    #[non_exhaustive]
    WrongType {
        /// The variable.
        name: String,
        /// What was asked for.
        wanted: &'static str,
        /// What it holds.
        found: String,
    },
}

mod sealed {
    pub trait Sealed: Sized {
        const WANTED: &str;
        fn from_var(var: &super::Var) -> Option<Self>;
    }
}

/// A type that a variable can be read as. An integer type takes only a whole number that it can hold.
pub trait FromVar: sealed::Sealed {}

macro_rules! readable {
    ($($type:ty, $wanted:literal, $pattern:pat $(if $fits:expr)? => $value:expr;)*) => {$(
        impl FromVar for $type {}
        impl sealed::Sealed for $type {
            const WANTED: &str = $wanted;
            fn from_var(var: &Var) -> Option<Self> {
                if let $pattern = var $(&& $fits)? { Some($value) } else { None }
            }
        }
    )*};
}

readable! {
    bool, "a bool", Var::Bool(value) => *value;
    f64, "a number", Var::Number(value) => *value;
    f32, "a number", Var::Number(value) => *value as f32;
    i32, "an i32", Var::Number(value) if f64::from(*value as i32) == *value => *value as i32;
    u32, "a u32", Var::Number(value) if f64::from(*value as u32) == *value => *value as u32;
    String, "text", Var::Text(value) => value.clone();
    Actor, "a handle", Var::Actor(value) => *value;
    Link, "a link", Var::Link(value) => value.clone();
}

impl FromVar for Var {}
impl sealed::Sealed for Var {
    const WANTED: &str = "a value";
    fn from_var(var: &Var) -> Option<Self> {
        Some(var.clone())
    }
}

macro_rules! writable {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Var {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

writable!(bool => Bool, f64 => Number, f32 => Number, i32 => Number, u32 => Number);
writable!(String => Text, &str => Text, Actor => Actor, Link => Link);
