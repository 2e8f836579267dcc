//! Differences between values, in the form that a placement writes them.

use callboard_core::{Actor, Link, Value, Var};

/// What a [`Value`] calls a field or a variant.
pub(super) type Name = std::borrow::Cow<'static, str>;

/// A struct's fields. RON lets its name be written in front.
pub(crate) fn fields(value: &Value) -> Option<&[(Name, Value)]> {
    match value {
        Value::Struct(fields) => Some(fields),
        Value::Variant(_, inner) => fields(inner),
        _ => None,
    }
}

/// Equality under which a NaN is itself.
pub(crate) fn same(a: &Value, b: &Value) -> bool {
    a == b || a.to_string() == b.to_string()
}

/// The patch that makes `new` of `old`. It names single fields of structs, and gives anything else whole.
pub(crate) fn between(old: &Value, new: &Value) -> Option<Value> {
    match (old, new) {
        (Value::Struct(_), Value::Struct(fields)) if as_link(new).is_none() => {
            let change = |(name, field): &(Name, Value)| {
                let change = old.field(name).map_or_else(|| Some(field.clone()), |old| between(old, field));
                Some((name.clone(), change?))
            };
            let changes: Vec<_> = fields.iter().filter_map(change).collect();
            (!changes.is_empty()).then_some(Value::Struct(changes))
        }
        _ => (!same(old, new)).then(|| new.clone()),
    }
}

/// Adds one patch to another. New fields go by name, so that the order of the edits does not show in the file.
pub(crate) fn overlay(patch: &mut Value, change: &Value) {
    match (&mut *patch, change) {
        (Value::Struct(fields), Value::Struct(changes)) => {
            for (name, change) in changes {
                match fields.iter_mut().find(|field| field.0 == *name) {
                    Some(field) => overlay(&mut field.1, change),
                    None => {
                        let at = fields.iter().position(|field| field.0 > *name).unwrap_or(fields.len());
                        fields.insert(at, (name.clone(), change.clone()));
                    }
                }
            }
        }
        (Value::Variant(_, named), Value::Struct(_)) if matches!(**named, Value::Struct(_)) => overlay(named, change),
        (_, Value::Unit) => {}
        _ => patch.clone_from(change),
    }
}

/// Whether a patch says anything about the field at the end of `path`.
pub(crate) fn touches(patch: &Value, path: &[Name]) -> bool {
    match (path, fields(patch)) {
        ([first, rest @ ..], Some(fields)) => fields.iter().any(|it| it.0 == *first && touches(&it.1, rest)),
        _ => *patch != Value::Unit,
    }
}

/// The patch without the field at the end of `path`; `()` if that leaves nothing.
pub(crate) fn without(patch: &Value, path: &[Name]) -> Value {
    let ([first, rest @ ..], Some(fields)) = (path, fields(patch)) else { return Value::Unit };
    let kept = |(name, field): &(Name, Value)| match name == first {
        true => Some((name.clone(), without(field, rest))).filter(|it| it.1 != Value::Unit),
        false => Some((name.clone(), field.clone())),
    };
    let fields: Vec<_> = fields.iter().filter_map(kept).collect();
    if fields.is_empty() { Value::Unit } else { Value::Struct(fields) }
}

/// The link that a value is the tree of.
pub(crate) fn as_link(value: &Value) -> Option<Link> {
    value.field("copy").and_then(|_| value.to().ok())
}

/// A value from a world as a file would have it: handles as links, and whole numbers short.
pub(crate) fn for_file(
    value: &Value,
    name_of: &mut dyn FnMut(Actor) -> Result<String, String>,
) -> Result<Value, String> {
    let mut all = |items: &[Value]| items.iter().map(|item| for_file(item, name_of)).collect::<Result<Vec<_>, _>>();
    let whole = |number: f64| (number.fract() == 0.0 && number.abs() < 1e15).then_some(Value::Int(number as i128));
    if let Some(link) = as_link(value) {
        return Ok(Value::link_into(link.level(), link.placement()));
    }
    Ok(match value {
        Value::Actor(actor) => Value::link(name_of(*actor)?),
        Value::F32(number) => whole(f64::from(*number)).unwrap_or_else(|| value.clone()),
        Value::F64(number) => whole(*number).unwrap_or_else(|| value.clone()),
        Value::Option(Some(inner)) => Value::Option(Some(Box::new(for_file(inner, name_of)?))),
        Value::Variant(name, inner) => Value::Variant(name.clone(), Box::new(for_file(inner, name_of)?)),
        Value::List(items) => Value::List(all(items)?),
        Value::Tuple(items) => Value::Tuple(all(items)?),
        Value::Struct(fields) => {
            let fields = fields.iter().map(|(name, field)| Ok((name.clone(), for_file(field, name_of)?)));
            Value::Struct(fields.collect::<Result<_, String>>()?)
        }
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, item)| Ok((for_file(key, name_of)?, for_file(item, name_of)?)));
            Value::Map(entries.collect::<Result<_, String>>()?)
        }
        _ => value.clone(),
    })
}

/// What a file writes in parentheses after a controller's name.
pub(crate) fn arguments(value: Value) -> Value {
    match value {
        Value::Unit | Value::Struct(_) | Value::Tuple(_) => value,
        other => Value::Tuple(vec![other]),
    }
}

pub(crate) fn of_var(var: &Var) -> Value {
    match var {
        Var::Bool(value) => Value::Bool(*value),
        Var::Number(value) => Value::F64(*value),
        Var::Text(value) => Value::Text(value.clone()),
        Var::Actor(value) => Value::Actor(*value),
        Var::Link(value) => Value::of(value).unwrap_or_default(),
        _ => Value::Unit,
    }
}

pub(crate) fn to_var(value: &Value) -> Result<Var, String> {
    match value {
        Value::Bool(value) => Ok(Var::Bool(*value)),
        Value::Text(value) => Ok(Var::Text(value.clone())),
        Value::Actor(value) => Ok(Var::Actor(*value)),
        _ => (value.to().map(Var::Number).or_else(|_| value.to().map(Var::Link)))
            .map_err(|_| format!("a variable is a bool, a number, text or a link, not {value}")),
    }
}

/// A patch of one field.
pub(crate) fn of_field(name: &'static str, value: Value) -> Value {
    Value::Struct(vec![(name.into(), value)])
}
