//! The shape of a registered type, as its `Deserialize` shows it.

use super::probe::{Asked, probe};
use crate::app::App;
use crate::base::{Decoder, Name, Refusal, Value};

/// Nesting past this is [`Schema::Any`].
const DEEPEST: usize = 12;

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

impl App {
    /// The shape of the type that has this registered name. It is worked out at each call, so keep it.
    pub fn schema(&self, name: &str) -> Result<Schema, Refusal> {
        let types = &self.0.catalog.types;
        let kind = types.named(name, None).map_err(Refusal::UnknownName)?;
        if self.0.catalog[kind].machine {
            let states = self.states(name).map(|state| Ok((state, Schema::Tuple(vec![self.schema(state)?]))));
            return states.collect::<Result<_, _>>().map(Schema::Enum);
        }
        Ok(types.scope(|| Explorer { decoder: types[kind].decoder, way: Vec::new(), open: Vec::new() }.explore()))
    }
}

/// Asks about each place in a type by itself, so that a field which refuses a blank does not hide those after it.
struct Explorer {
    decoder: Decoder,
    way: Vec<usize>,
    /// The names of the structs and enums on the way.
    open: Vec<&'static str>,
}

impl Explorer {
    fn explore(&mut self) -> Schema {
        let Some((asked, type_name)) = probe(self.decoder, &self.way) else { return Schema::Any };
        if self.way.len() == DEEPEST || type_name.is_some_and(|name| self.open.contains(&name)) {
            return Schema::Any;
        }
        self.open.extend(type_name);
        let schema = match asked {
            Asked::Plain(schema) => schema,
            Asked::Option => Schema::Option(Box::new(self.inside(0))),
            Asked::List => Schema::List(Box::new(self.inside(0))),
            Asked::Map => Schema::Map(Box::new((self.inside(0), self.inside(1)))),
            Asked::Tuple(length) => Schema::Tuple((0..length).map(|at| self.inside(at)).collect()),
            Asked::Struct(fields) => Schema::Struct(self.named(fields)),
            Asked::Enum([]) => Schema::Any,
            Asked::Enum(variants) => Schema::Enum(self.named(variants)),
        };
        self.open.truncate(self.open.len() - usize::from(type_name.is_some()));
        schema
    }

    fn named(&mut self, names: &[&'static str]) -> Vec<(&'static str, Schema)> {
        names.iter().enumerate().map(|(at, name)| (*name, self.inside(at))).collect()
    }

    fn inside(&mut self, at: usize) -> Schema {
        self.way.push(at);
        let schema = self.explore();
        self.way.pop();
        schema
    }
}
