//! The way to a value within a controller, and what the controller has said of it.

use callboard_core::{FieldHint, Value};

use super::patch::{self, Name};

pub(crate) type Hints = [(&'static str, FieldHint)];

/// One step into a value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Segment {
    Field(Name),
    /// Into the fields of a variant, if it is this one.
    Variant(Name),
    /// An item of a list or a tuple.
    Item(usize),
    /// Into an option that is set.
    Some,
    /// The entry of a map under this key.
    Key(Value),
}

impl Segment {
    pub fn get<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        match (self, value) {
            (Self::Field(name), _) => value.field(name),
            (Self::Variant(name), Value::Variant(other, inner)) if name == other => Some(inner),
            (Self::Item(at), Value::List(items) | Value::Tuple(items)) => items.get(*at),
            (Self::Some, Value::Option(inner)) => inner.as_deref(),
            (Self::Key(key), Value::Map(entries)) => entries.iter().find(|it| it.0 == *key).map(|it| &it.1),
            _ => None,
        }
    }

    fn get_mut<'a>(&self, value: &'a mut Value) -> Option<&'a mut Value> {
        match (self, value) {
            (Self::Field(name), Value::Struct(fields)) => {
                fields.iter_mut().find(|it| it.0 == *name).map(|it| &mut it.1)
            }
            (Self::Variant(name), Value::Variant(other, inner)) => (name == other).then_some(inner),
            (Self::Item(at), Value::List(items) | Value::Tuple(items)) => items.get_mut(*at),
            (Self::Some, Value::Option(inner)) => inner.as_deref_mut(),
            (Self::Key(key), Value::Map(entries)) => entries.iter_mut().find(|it| it.0 == *key).map(|it| &mut it.1),
            _ => None,
        }
    }
}

pub(crate) fn get_mut<'a>(value: &'a mut Value, path: &[Segment]) -> Option<&'a mut Value> {
    path.iter().try_fold(value, |value, segment| segment.get_mut(value))
}

/// The fields of structs that a path begins with. An override can go no deeper than those.
pub(crate) fn leading_fields(path: &[Segment]) -> Vec<Name> {
    path.iter().map_while(|it| if let Segment::Field(name) = it { Some(name.clone()) } else { None }).collect()
}

/// The patch that makes a change at the end of `path` in `value`.
pub(crate) fn patch_for(mut value: Value, path: &[Segment], change: impl FnOnce(&mut Value)) -> Option<Value> {
    change(get_mut(&mut value, path)?);
    let fields = leading_fields(path);
    Some(patch::of_path(&fields, patch::at(&value, &fields)?.clone()))
}

/// The hint for the value at the end of a path.
pub(crate) fn hint_at(hints: &Hints, path: &[Segment]) -> Option<FieldHint> {
    let names = path.iter().filter_map(|segment| match segment {
        Segment::Field(name) | Segment::Variant(name) => Some(&**name),
        _ => None,
    });
    hints.iter().find(|(field, _)| field.split_terminator('.').eq(names.clone())).map(|(_, hint)| *hint)
}

/// Visits a value and those within it, each with its path and its hint, but for the fields that are internal. It looks
/// no further into a value for which `visit` returns `true`.
pub(crate) fn walk(
    value: &Value,
    hints: &Hints,
    visit: &mut impl FnMut(&[Segment], &Value, Option<FieldHint>) -> bool,
) {
    let mut waiting = vec![(Vec::new(), value)];
    while let Some((path, value)) = waiting.pop() {
        let hint = hint_at(hints, &path);
        if hint == Some(FieldHint::Internal) || visit(&path, value, hint) {
            continue;
        }
        let inside: Vec<(Segment, &Value)> = match value {
            Value::Struct(fields) => fields.iter().map(|(name, it)| (Segment::Field(name.clone()), it)).collect(),
            Value::Variant(name, inner) => vec![(Segment::Variant(name.clone()), inner)],
            Value::List(items) | Value::Tuple(items) => (0..).map(Segment::Item).zip(items).collect(),
            Value::Option(Some(inner)) => vec![(Segment::Some, inner)],
            Value::Map(entries) => entries.iter().map(|(key, it)| (Segment::Key(key.clone()), it)).collect(),
            _ => Vec::new(),
        };
        waiting.extend(inside.into_iter().rev().map(|(segment, it)| ([&path[..], &[segment]].concat(), it)));
    }
}

/// `Patrol.stops.2`, for people.
pub(crate) fn describe(controller: &str, path: &[Segment]) -> String {
    path.iter().fold(controller.into(), |text, segment| match segment {
        Segment::Field(name) => format!("{text}.{name}"),
        Segment::Item(at) => format!("{text}.{at}"),
        Segment::Key(key) => format!("{text}.{key}"),
        Segment::Variant(_) | Segment::Some => text,
    })
}

/// A controller's value without its internal fields, wherever an override can leave those out.
pub(crate) fn without_internal(value: &Value, hints: &Hints) -> Value {
    let internal = hints.iter().filter(|(field, hint)| *hint == FieldHint::Internal && !field.is_empty());
    internal.fold(value.clone(), |value, (field, _)| {
        let path: Vec<Name> = field.split('.').map(Into::into).collect();
        let is_there = path.iter().try_fold(&value, |value, name| value.field(name)).is_some();
        if is_there { patch::without(&value, &path) } else { value }
    })
}
