//! The merge of one value, as trees.

use crate::base::{Added, Gather, Name, TypeIndex, Value, Var};
use crate::catalog::Catalog;
use std::collections::{BTreeMap, BTreeSet};

/// The way to a field. It passes through newtypes, options and a machine's state without a step.
pub(super) type Path = Vec<Name>;

/// Stands for the name, tags, variables and persistence of a node, which merge as one more controller would.
pub(super) const LABELS: TypeIndex = TypeIndex::NONE;
pub(super) const NAME: &str = "name";
pub(super) const PERSISTENT: &str = "persistent";
/// The start of the name of a field that stands for one tag, or for one variable.
pub(super) const TAG: &str = "tags.";
pub(super) const VAR: &str = "vars.";

pub(super) fn labels_tree<'a>(
    name: Option<&str>,
    persistent: bool,
    tags: impl Iterator<Item = &'a str>,
    vars: impl Iterator<Item = (&'a str, &'a Var)>,
) -> Value {
    let mut fields: Vec<(Name, Value)> = Vec::new();
    fields.extend(name.map(|name| (NAME.into(), Value::Text(name.into()))));
    fields.extend(persistent.then_some((PERSISTENT.into(), Value::Bool(true))));
    fields.extend(tags.map(|tag| (format!("{TAG}{tag}").into(), Value::Bool(true))));
    fields.extend(vars.filter_map(|(name, var)| Some((format!("{VAR}{name}").into(), Value::of(var).ok()?))));
    Value::Struct(fields)
}

fn has_fields(value: &Value, names: &[&str]) -> bool {
    matches!(value, Value::Struct(fields) if fields.iter().map(|field| &*field.0).eq(names.iter().copied()))
}

pub(super) fn is_link(value: &Value) -> bool {
    has_fields(value, &["level", "placement", "copy"])
}

pub(super) fn is_timer(value: &Value) -> bool {
    has_fields(value, &["serial", "index"])
}

/// Whether it is a handle or a link, whose meaning depends on the instance that it is in.
pub(super) fn is_reference(value: &Value) -> bool {
    matches!(value, Value::Actor(_)) || is_link(value)
}

/// Whether it is a vector or a colour: a tuple of numbers, or a game's own struct of them with the usual names.
pub(super) fn is_vector(value: &Value) -> bool {
    const NAMES: [&[&str]; 5] =
        [&["x", "y"], &["x", "y", "z"], &["x", "y", "z", "w"], &["r", "g", "b"], &["r", "g", "b", "a"]];
    let is_number = |value: &Value| matches!(value, Value::Int(_) | Value::F32(_) | Value::F64(_));
    match value {
        Value::Tuple(items) => items.len() > 1 && items.iter().all(is_number),
        _ => NAMES.iter().any(|names| has_fields(value, names)),
    }
}

/// Whether `test` holds for the value or for any inside it.
pub(super) fn contains(value: &Value, test: &impl Fn(&Value) -> bool) -> bool {
    test(value)
        || match value {
            Value::Option(Some(inner)) | Value::Variant(_, inner) => contains(inner, test),
            Value::List(items) | Value::Tuple(items) => items.iter().any(|item| contains(item, test)),
            Value::Struct(fields) => fields.iter().any(|field| contains(&field.1, test)),
            Value::Map(entries) => entries.iter().any(|entry| contains(&entry.0, test) || contains(&entry.1, test)),
            _ => false,
        }
}

/// Calls `change` on the value, and then on each inside it.
pub(super) fn visit(value: &mut Value, change: &impl Fn(&mut Value)) {
    change(value);
    match value {
        Value::Option(Some(inner)) | Value::Variant(_, inner) => visit(inner, change),
        Value::List(items) | Value::Tuple(items) => items.iter_mut().for_each(|item| visit(item, change)),
        Value::Struct(fields) => fields.iter_mut().for_each(|field| visit(&mut field.1, change)),
        Value::Map(entries) => {
            for (key, value) in entries {
                visit(key, change);
                visit(value, change);
            }
        }
        _ => {}
    }
}

/// Has each link forget which copy of its level it was loaded with, as that is no part of what a file says.
pub(super) fn forget_copies(value: &mut Value) {
    visit(value, &|value| {
        if is_link(value) {
            set(value, &["copy".into()], Some(Value::Option(None)));
        }
    });
}

/// The fields of a value that merges field by field. Vectors, enums, collections, links and timers merge whole.
pub(super) fn fields_of(value: &Value, is_nested: bool) -> Option<&[(Name, Value)]> {
    match value {
        Value::Tuple(only) if only.len() == 1 => fields_of(&only[0], true),
        _ if is_link(value) || is_timer(value) || is_nested && is_vector(value) => None,
        Value::Struct(fields) => Some(fields),
        _ => None,
    }
}

pub(super) fn get<'a>(value: &'a Value, path: &[Name]) -> Option<&'a Value> {
    let Some((first, rest)) = path.split_first() else { return Some(value) };
    match value {
        Value::Option(Some(inner)) | Value::Variant(_, inner) => get(inner, path),
        Value::Tuple(only) if only.len() == 1 => get(&only[0], path),
        _ => get(value.field(first)?, rest),
    }
}

/// Writes a field, or with `None` leaves it out. Nothing happens if the way to it is not there.
pub(super) fn set(value: &mut Value, path: &[Name], to: Option<Value>) {
    let Some((first, rest)) = path.split_first() else { return *value = to.unwrap_or_default() };
    match value {
        Value::Option(Some(inner)) | Value::Variant(_, inner) => set(inner, path, to),
        Value::Tuple(only) if only.len() == 1 => set(&mut only[0], path, to),
        Value::Unit if rest.is_empty() => {
            *value = Value::Struct(to.map(|to| (first.clone(), to)).into_iter().collect())
        }
        Value::Struct(fields) => match (fields.iter().position(|field| field.0 == *first), to) {
            (Some(at), None) if rest.is_empty() => _ = fields.remove(at),
            (Some(at), to) => set(&mut fields[at].1, rest, to),
            (None, Some(to)) if rest.is_empty() => fields.push((first.clone(), to)),
            (None, _) => {}
        },
        _ => {}
    }
}

pub(super) fn is_same(left: Option<&Value>, right: Option<&Value>) -> bool {
    match (left, right) {
        (Some(left), Some(right)) => left.is_same(right),
        _ => left.is_none() && right.is_none(),
    }
}

/// A stored tree as this build's type would write it: widened, wrapped, and with any names followed.
pub(super) fn normalized(catalog: &Catalog, kind: TypeIndex, tree: &Value) -> Option<Value> {
    catalog.types.scope(|| {
        let decoded = Added::default().retry(|added| tree.decode_saved(catalog.types[kind].decoder, Some(added)));
        Value::of(&*decoded.ok()?).ok()
    })
}

/// The fields that a fresh value has and a stored one lacks because its type has gained them.
pub(super) fn added_fields(catalog: &Catalog, kind: TypeIndex, stored: &Value, fresh: &Value) -> Vec<Path> {
    let mut added = Vec::new();
    list_missing(stored, fresh, &mut Path::new(), &mut added);
    // A type may leave a field out while it is empty, and then does so again.
    if let Some(again) = (!added.is_empty()).then(|| normalized(catalog, kind, stored)).flatten() {
        added.retain(|path| get(&again, path).is_some());
    }
    added
}

fn list_missing(stored: &Value, fresh: &Value, path: &mut Path, missing: &mut Vec<Path>) {
    match (stored, fresh) {
        (Value::Option(Some(stored)), Value::Option(Some(fresh))) => list_missing(stored, fresh, path, missing),
        (Value::Variant(name, stored), Value::Variant(other, fresh)) if name == other => {
            list_missing(stored, fresh, path, missing);
        }
        (Value::Tuple(stored), Value::Tuple(fresh)) if (stored.len(), fresh.len()) == (1, 1) => {
            list_missing(&stored[0], &fresh[0], path, missing);
        }
        (Value::Struct(_) | Value::Unit, Value::Struct(fields)) => {
            for (name, fresh) in fields {
                path.push(name.clone());
                match stored.field(name) {
                    Some(stored) => list_missing(stored, fresh, path, missing),
                    None => missing.push(path.clone()),
                }
                path.pop();
            }
        }
        _ => {}
    }
}

/// One value on each side of a merge. A field that its type leaves out is `None`.
#[derive(Clone, Copy)]
pub(super) struct Sides<'a> {
    /// The baselines' values after their start hooks.
    pub old: Option<&'a Value>,
    pub new: Option<&'a Value>,
    /// The same as they are written.
    pub old_written: Option<&'a Value>,
    pub new_written: Option<&'a Value>,
    pub live: Option<&'a Value>,
}

/// A field that is to follow the patch.
pub(super) struct Follow {
    pub path: Path,
    pub to: Option<Value>,
    /// Whether start hooks had a hand in its old value or its new one.
    pub is_derived: bool,
}

impl<'a> Sides<'a> {
    pub fn map(self, inner: impl Fn(&'a Value) -> Option<&'a Value>) -> Self {
        let [old, new, old_written, new_written, live] = self.all().map(|side| side.and_then(&inner));
        Self { old, new, old_written, new_written, live }
    }

    fn all(self) -> [Option<&'a Value>; 5] {
        [self.old, self.new, self.old_written, self.new_written, self.live]
    }

    /// Lists the fields that the patch has changed and play has not. `progress` has the paths that never follow.
    pub fn merge(self, path: &mut Path, progress: &[String], follows: &mut Vec<Follow>) {
        if is_same(self.old, self.new) {
            return;
        }
        let here = path.join(".");
        if progress.contains(&here) {
            return;
        }
        let fields = self.all().map(|side| {
            let fields = fields_of(side?, !path.is_empty())?;
            Some(fields.iter().map(|(name, value)| (name, value)).gather::<BTreeMap<_, _>>())
        });
        if let [Some(old), Some(new), .., Some(_)] = &fields {
            for name in old.keys().chain(new.keys()).copied().gather::<BTreeSet<_>>() {
                let [old, new, old_written, new_written, live] =
                    fields.each_ref().map(|side| side.as_ref()?.get(name).copied());
                path.push(name.clone());
                Self { old, new, old_written, new_written, live }.merge(path, progress, follows);
                path.pop();
            }
            return;
        }
        let is_inside =
            |field: &String| here.is_empty() || field.strip_prefix(&here).is_some_and(|it| it.starts_with('.'));
        if is_same(self.live, self.old) && !progress.iter().any(is_inside) {
            let is_derived = !is_same(self.old, self.old_written) || !is_same(self.new, self.new_written);
            follows.push(Follow { path: path.clone(), to: self.new.cloned(), is_derived });
        }
    }
}

/// Whether a value holds nothing, as `None` and an empty list do.
pub(super) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Option(inner) => inner.is_none(),
        Value::List(items) => items.is_empty(),
        Value::Map(entries) => entries.is_empty(),
        Value::Tuple(items) => items.iter().all(is_empty),
        _ => false,
    }
}
