//! The shape of a type, as its `Deserialize` shows it.

use super::value::{Name, Value};

/// What [`Value`]s a type takes, so that a tool can offer an enum's other variants or a list's first item.
///
/// ```
/// # use callboard_core::*;
/// #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// struct Loot { coins: u8, curse: Option<String> }
/// impl Controller for Loot {}
///
/// let schema = App::builder().controller::<Loot>("Loot").build()?.schema("Loot")?;
/// assert_eq!(schema.blank().to_string(), "(coins: 0, curse: None)");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Schema {
    /// It is not known: the type decides by what it is given, or it is within itself.
    #[default]
    Any,
    /// Nothing.
    Unit,
    /// `true` or `false`.
    Bool,
    /// An integer from the first to the second.
    Int(i128, i128),
    /// Any number.
    Float,
    /// A string or a character.
    Text,
    /// An [`Actor`](crate::Actor).
    Handle,
    /// A [`Link`](crate::Link).
    Link,
    /// This, or `None`.
    Option(Box<Schema>),
    /// Any number of these.
    List(Box<Schema>),
    /// Keys and values.
    Map(Box<(Schema, Schema)>),
    /// Fields with no names.
    Tuple(Vec<Schema>),
    /// Fields with names. An alias is listed as a field of its own.
    Struct(Vec<(&'static str, Schema)>),
    /// Variants, each a `Unit`, a `Tuple` or a `Struct`. A machine's are its states.
    Enum(Vec<(&'static str, Schema)>),
}

impl Schema {
    /// The plainest value of this shape: zeros, empty lists and first variants. The type may still refuse it, and
    /// there is none for a handle or a link, which become `()`.
    pub fn blank(&self) -> Value {
        match self {
            Self::Any | Self::Unit | Self::Handle | Self::Link => Value::Unit,
            Self::Bool => Value::Bool(false),
            Self::Int(..) => Value::Int(0),
            Self::Float => Value::F64(0.0),
            Self::Text => Value::Text(String::new()),
            Self::Option(_) => Value::Option(None),
            Self::List(_) => Value::List(Vec::new()),
            Self::Map(_) => Value::Map(Vec::new()),
            Self::Tuple(items) => Value::Tuple(items.iter().map(Self::blank).collect()),
            Self::Struct(fields) => {
                Value::Struct(fields.iter().map(|(name, field)| (Name::from(*name), field.blank())).collect())
            }
            Self::Enum(variants) => {
                variants.first().map_or(Value::Unit, |(name, it)| Value::Variant((*name).into(), Box::new(it.blank())))
            }
        }
    }
}
