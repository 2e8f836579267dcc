//! Differences between values, in the form that a placement writes them.

use std::collections::BTreeMap;

use callboard_core::{Actor, Link, Value, Var};

use super::document::PREFAB_LEVEL;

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

/// Whether what a file has, `written`, reads as `value`. A file has several ways to write a number, may put fields and
/// keys in any order, and may leave out `Some` and a newtype's parentheses.
pub(crate) fn equivalent(written: &Value, value: &Value) -> bool {
    let number = |value: &Value| match *value {
        Value::Int(number) => Some(number as f64),
        Value::F32(number) => Some(number.into()),
        Value::F64(number) => Some(number),
        _ => None,
    };
    match (written, value) {
        (Value::Int(a), Value::Int(b)) => a == b,
        (Value::Int(_) | Value::F32(_) | Value::F64(_), Value::Int(_) | Value::F32(_) | Value::F64(_)) => {
            let is_single = matches!(written, Value::F32(_)) || matches!(value, Value::F32(_));
            let rounded = |value| number(value).map(|it| if is_single { f64::from(it as f32) } else { it });
            rounded(written).filter(|it| !it.is_nan()) == rounded(value).filter(|it| !it.is_nan())
        }
        (Value::Option(Some(a)), Value::Option(Some(b))) => equivalent(a, b),
        // A game's own variant of this name is read as an option until its type is known.
        (Value::Option(None), Value::Variant(name, fields)) => name == "None" && **fields == Value::Unit,
        (Value::Option(_), _) => written == value,
        (_, Value::Option(Some(inner))) => !matches!(**inner, Value::Option(_)) && equivalent(written, inner),
        (Value::Variant(a_name, a), Value::Variant(b_name, b)) => a_name == b_name && equivalent(a, b),
        (Value::Variant(_, a), Value::Struct(_)) => equivalent(a, value),
        (Value::List(a) | Value::Tuple(a), Value::List(b) | Value::Tuple(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equivalent(a, b))
        }
        (Value::Struct(a), Value::Struct(b)) => {
            a.len() == b.len() && a.iter().all(|(name, a)| value.field(name).is_some_and(|b| equivalent(a, b)))
        }
        (Value::Map(a), Value::Map(b)) if a.len() == b.len() => {
            let b: BTreeMap<_, _> = b.iter().map(|(key, b)| (key.to_string(), b)).collect();
            a.iter().all(|(key, a)| b.get(&key.to_string()).is_some_and(|b| equivalent(a, b)))
        }
        (_, Value::Tuple(items)) => matches!(&items[..], [only] if equivalent(written, only)),
        _ => written == value,
    }
}

/// The values that a patch gives whole, each with the path of fields that leads to it.
pub(crate) fn leaves(patch: &Value) -> Vec<(Vec<Name>, &Value)> {
    match patch {
        Value::Struct(fields) if as_link(patch).is_none() => {
            let within = |name: &Name, (path, leaf)| ([vec![name.clone()], path].concat(), leaf);
            fields.iter().flat_map(|(name, field)| leaves(field).into_iter().map(move |it| within(name, it))).collect()
        }
        _ => vec![(Vec::new(), patch)],
    }
}

/// The field at the end of `path`.
pub(crate) fn at<'a>(value: &'a Value, path: &[Name]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, name| Some(&fields(value)?.iter().find(|field| field.0 == *name)?.1))
}

/// `Transform.position`, for messages.
pub(crate) fn path_text(controller: &str, path: &[Name]) -> String {
    path.iter().fold(controller.into(), |text, name| format!("{text}.{name}"))
}

/// Whether a value, or any that is inside it, passes a test.
pub(crate) fn contains(value: &Value, test: &impl Fn(&Value) -> bool) -> bool {
    test(value)
        || match value {
            Value::Option(Some(inner)) | Value::Variant(_, inner) => contains(inner, test),
            Value::List(items) | Value::Tuple(items) => items.iter().any(|item| contains(item, test)),
            Value::Struct(fields) => fields.iter().any(|(_, field)| contains(field, test)),
            Value::Map(entries) => entries.iter().any(|(key, item)| contains(key, test) || contains(item, test)),
            _ => false,
        }
}

/// Visits a value and then all that are inside it.
pub(crate) fn visit_mut(value: &mut Value, visit: &mut dyn FnMut(&mut Value)) {
    visit(value);
    match value {
        Value::Option(Some(inner)) | Value::Variant(_, inner) => visit_mut(inner, visit),
        Value::List(items) | Value::Tuple(items) => {
            for item in items.iter_mut() {
                visit_mut(item, visit);
            }
        }
        Value::Struct(fields) => {
            for (_, field) in fields.iter_mut() {
                visit_mut(field, visit);
            }
        }
        Value::Map(entries) => {
            for (key, item) in entries {
                visit_mut(key, visit);
                visit_mut(item, visit);
            }
        }
        _ => {}
    }
}

/// Whether a value of a level's file is a link to this placement of that level.
pub(crate) fn is_link_to(value: &Value, level: &str, placement: &str) -> bool {
    link_target(value, level) == Some(placement)
}

/// The placement that a value of a level's file links to, if it is a link within that level.
pub(crate) fn link_target<'a>(value: &'a Value, level: &str) -> Option<&'a str> {
    let Value::Variant(name, names) = value else { return None };
    match &**names {
        Value::Tuple(names) if name == "Link" => match &names[..] {
            [Value::Text(placement)] => Some(placement),
            [Value::Text(into), Value::Text(placement)] if into == level => Some(placement),
            _ => None,
        },
        _ => None,
    }
}

/// Whether a value is a handle, or a link that names no level, and so means something in one level only.
pub(crate) fn is_local_link(value: &Value) -> bool {
    match value {
        Value::Variant(name, names) if name == "Link" => {
            matches!(&**names, Value::Tuple(names) if matches!(names[..], [Value::Text(_)]))
        }
        _ => matches!(value, Value::Actor(_)),
    }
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

/// The link that a value represents, if it is one.
pub(crate) fn as_link(value: &Value) -> Option<Link> {
    value.field("copy").and_then(|_| value.to().ok())
}

/// A value from a world as a file would have it: handles as links, and whole numbers short.
pub(crate) fn for_file(
    value: &Value,
    name_of: &mut dyn FnMut(Actor) -> Result<String, String>,
) -> Result<Value, String> {
    let mut all = |items: &[Value]| items.iter().map(|item| for_file(item, name_of)).collect::<Result<Vec<_>, _>>();
    // Above these limits, a whole number would show digits that its type does not hold.
    let whole =
        |number: f64, limit: f64| (number.fract() == 0.0 && number.abs() < limit).then_some(Value::Int(number as i128));
    if let Some(link) = as_link(value) {
        return Ok(match link.level() {
            PREFAB_LEVEL => Value::link(link.placement()),
            level => Value::link_into(level, link.placement()),
        });
    }
    Ok(match value {
        Value::Actor(actor) => Value::link(name_of(*actor)?),
        Value::F32(number) => whole(f64::from(*number), 1e7).unwrap_or_else(|| value.clone()),
        Value::F64(number) => whole(*number, 1e15).unwrap_or_else(|| value.clone()),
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

/// A patch of the one field at the end of `path`.
pub(crate) fn of_path(path: &[Name], value: Value) -> Value {
    path.iter().rfold(value, |value, name| Value::Struct(vec![(name.clone(), value)]))
}

/// A vector as a world has it.
pub(crate) fn of_vector(vector: callboard_2d::Vec2) -> Value {
    Value::Tuple(vec![Value::F32(vector.x), Value::F32(vector.y)])
}
