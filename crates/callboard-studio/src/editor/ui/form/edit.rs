//! One place in the values of all the selected actors, and what can be done to it.

use callboard_2d::{Layer, Mask, Rect, Shape, Vec2, vec2};
use callboard_core::{Value, tools::Schema};

use crate::editor::{
    field_path::{self, Segment},
    patch::{self, Name},
    ui::number::NumberEdit,
};

static ANY: Schema = Schema::Any;

#[derive(Clone)]
pub(super) struct Field<'v> {
    /// The value of each actor that has this place. The first is the one that is shown.
    pub values: Vec<&'v Value>,
    /// Whether some actor lacks it, as one with another variant or a shorter list does.
    is_partial: bool,
    pub schema: &'v Schema,
    pub path: Vec<Segment>,
}

impl<'v> Field<'v> {
    pub fn new(values: &'v [Value], schema: &'v Schema) -> Self {
        Self { values: values.iter().collect(), is_partial: false, schema, path: Vec::new() }
    }

    pub fn value(&self) -> &'v Value {
        self.values[0]
    }

    /// A place within it, which the value that is shown must have.
    pub fn inside(&self, segment: Segment) -> Self {
        let values: Vec<_> = self.values.iter().filter_map(|value| segment.get(value)).collect();
        let (is_partial, schema) = (self.is_partial || values.len() < self.values.len(), self.schema_of(&segment));
        Self { values, is_partial, schema, path: [&self.path[..], &[segment]].concat() }
    }

    pub fn schema_of(&self, segment: &Segment) -> &'v Schema {
        match (self.schema, segment) {
            (Schema::Struct(all), Segment::Field(name)) | (Schema::Enum(all), Segment::Variant(name)) => {
                all.iter().find(|it| it.0 == name).map_or(&ANY, |it| &it.1)
            }
            (Schema::Option(inner), Segment::Some) | (Schema::List(inner), Segment::Item(_)) => inner,
            (Schema::Tuple(items), Segment::Item(at)) => items.get(*at).unwrap_or(&ANY),
            (Schema::Map(entry), Segment::Key(_)) => &entry.1,
            _ => &ANY,
        }
    }

    pub fn is_mixed(&self) -> bool {
        self.is_partial || self.values[1..].iter().any(|other| !patch::same(self.value(), other))
    }

    /// Whether the actors differ in one thing about it.
    pub fn differs_in<T: PartialEq>(&self, aspect: impl Fn(&'v Value) -> T) -> bool {
        let shown = aspect(self.value());
        self.is_partial || self.values[1..].iter().any(|other| aspect(other) != shown)
    }
}

pub(super) enum Operation {
    Set(Value),
    Number(NumberEdit),
    /// Sets an option that is not set, or the reverse. One that is already so keeps its value.
    Switch(Option<Value>),
    /// Changes to another variant with these fields. A value that is of that variant keeps its own.
    Variant(Name, Value),
    Push(Value),
    Remove(usize),
    /// Adds a layer to a mask, or takes it out.
    Layer(Layer, bool),
}

pub(crate) struct FieldEdit {
    pub(super) path: Vec<Segment>,
    pub(super) operation: Operation,
}

impl FieldEdit {
    /// Makes it in one actor's value. One that has no such place stays as it is.
    pub fn apply(&self, whole: &mut Value) -> Result<(), String> {
        let Some(value) = field_path::get_mut(whole, &self.path) else { return Ok(()) };
        match (&self.operation, &mut *value) {
            (Operation::Set(new), _) => value.clone_from(new),
            (Operation::Number(edit), _) => *value = edit.apply(value)?,
            (Operation::Switch(new), Value::Option(held)) if new.is_some() != held.is_some() => {
                *held = new.clone().map(Box::new);
            }
            (Operation::Variant(name, fields), Value::Variant(old, _)) if name != old => {
                *value =
                    reshaped(value, name).unwrap_or_else(|| Value::Variant(name.clone(), Box::new(fields.clone())));
            }
            (Operation::Push(item), Value::List(items)) => items.push(item.clone()),
            (Operation::Remove(at), Value::List(items)) if *at < items.len() => _ = items.remove(*at),
            (&Operation::Layer(layer, is_in), _) => {
                let mask: Mask = value.to().map_err(|error| error.to_string())?;
                let kept = layers().filter(|&other| if other == layer { is_in } else { mask.contains(other) });
                *value = Value::of(&Mask::only(&kept.collect::<Vec<_>>())).map_err(|error| error.to_string())?;
            }
            _ => {}
        }
        Ok(())
    }
}

pub(super) fn layers() -> impl Iterator<Item = Layer> {
    (0..32).map(Layer::new)
}

/// A shape of another kind that is as large as this one, if it is a shape. A blank one would have no size to see.
fn reshaped(old: &Value, kind: &str) -> Option<Value> {
    let size = match old.to().ok()? {
        Shape::Box(size) => size,
        Shape::Circle(radius) => Vec2::splat(radius * 2.0),
        Shape::Triangle(a, b, c) => Rect { min: a.min(b).min(c), max: a.max(b).max(c) }.size(),
        _ => return None,
    };
    let half = size / 2.0;
    let shape = match kind {
        "Box" => Shape::Box(size),
        "Circle" => Shape::Circle(half.min_element()),
        "Triangle" => Shape::Triangle(vec2(-half.x, half.y), half, vec2(0.0, -half.y)),
        _ => return None,
    };
    Value::of(&shape).ok()
}
