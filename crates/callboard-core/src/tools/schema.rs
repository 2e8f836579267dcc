//! Working out the [`Schema`] of a registered type.

use crate::app::App;
use crate::base::probe::{Asked, Finding, Prober};
use crate::base::{FieldHint, Refusal, Role, Schema};

/// Nesting past this is [`Schema::Any`].
const DEEPEST: usize = 12;

impl App {
    /// The shape of the type that has this registered name. It is worked out at each call, so keep it.
    pub fn schema(&self, name: &str) -> Result<Schema, Refusal> {
        let types = &self.0.catalog.types;
        let kind = types.named(name, None)?;
        if self.0.catalog[kind].machine {
            let states = self.states(name).map(|state| Ok((state, Schema::Tuple(vec![self.schema(state)?]))));
            return states.collect::<Result<_, _>>().map(Schema::Enum);
        }
        Ok(types.scope(|| Explorer { prober: types[kind].prober, way: Vec::new(), open: Vec::new() }.explore()))
    }

    /// The [hints](crate::Describe::hint) of the controller that has this registered name, each with its field.
    pub fn field_hints(&self, controller: &str) -> &[(&'static str, FieldHint)] {
        let kind = self.0.catalog.types.named(controller, Some(Role::Controller));
        kind.map_or(&[], |kind| &self.0.hook_table.controller(kind).declared.hints)
    }
}

impl Schema {
    /// The shape of any type. It is worked out at each call, so keep it.
    pub fn of<T: serde::de::DeserializeOwned>() -> Self {
        Explorer { prober: Prober::of::<T>(), way: Vec::new(), open: Vec::new() }.explore()
    }
}

/// Asks about each place in a type by itself, so that a field which refuses a blank does not hide those after it.
struct Explorer {
    prober: Prober,
    way: Vec<usize>,
    /// The names of the structs and enums on the way.
    open: Vec<&'static str>,
}

impl Explorer {
    fn explore(&mut self) -> Schema {
        let Some(Finding { asked, name: type_name, .. }) = self.prober.probe(&self.way) else { return Schema::Any };
        if self.way.len() == DEEPEST || type_name.is_some_and(|name| self.open.contains(&name)) {
            return Schema::Any;
        }
        self.open.extend(type_name);
        let schema = match asked {
            Asked::Leaf(schema) => schema,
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
