//! The RON formats of prefab files and level files.

use super::{CONTENT_NODES, Entry, Level, Origin, Prefab, Setting};
use crate::base::{ContentError, Field, Limits, Link, Name, Source, Value, ValueError, Var, unknown};
use serde::de::DeserializeOwned;

/// The newest version of both formats.
const FORMAT: u32 = 1;

const NODE_FIELDS: [&str; 13] = [
    "prefab",
    "extends",
    "name",
    "id",
    "tags",
    "vars",
    "controllers",
    "without",
    "parts",
    "children",
    "life_span",
    "persistent",
    "pool",
];

impl Level {
    /// Reads a level file. Its types, prefabs and links are checked when the app is built.
    pub fn from_ron(source: &Source) -> Result<Self, ContentError> {
        Self::read(source, &Limits::default())
    }

    pub(crate) fn read(source: &Source, limits: &Limits) -> Result<Self, ContentError> {
        let mut level = Self::new();
        for (name, field) in open(source, limits, "level", &["format", "version", "actors"])? {
            match &*name {
                "version" => level.version = field.read()?,
                "actors" => level.placements = field.items()?.map(Item::node).collect::<Result<_, _>>()?,
                _ => {}
            }
        }
        Ok(level)
    }
}

pub(crate) fn read_prefabs(source: &Source, limits: &Limits) -> Result<Vec<(String, Prefab)>, ContentError> {
    let fields =
        open(source, limits, "prefab", &["format", "prefabs"])?.into_iter().filter(|(name, _)| name == "prefabs");
    let mut prefabs = Vec::new();
    for (_, field) in fields {
        for (name, item) in field.entries()? {
            prefabs.push((name, item.node()?));
        }
    }
    Ok(prefabs)
}

/// The fields of a file whose format this build can read.
fn open<'a>(
    source: &'a Source,
    limits: &Limits,
    what: &str,
    known: &[&str],
) -> Result<Vec<(Name, Item<'a>)>, ContentError> {
    let file = Item { value: Value::from_ron_within(source, limits)?, source, path: Vec::new() }.unnamed();
    // The format is read first, since a newer one may have fields that this build does not know.
    let Some(format) = file.value.field("format").cloned() else {
        return Err(file.error(format!("a {what} file begins with `(format: {FORMAT}, ..`")));
    };
    let format = file.inside(Field::Named("format".into()), format);
    match format.read::<u32>()? {
        1..=FORMAT => match Limits::check(nodes_in(&file.value), limits.content, CONTENT_NODES) {
            Ok(()) => file.fields(known),
            Err(limit) => Err(ContentError::new(limit.to_string()).in_file(source.path())),
        },
        other => Err(format.error(format!("this build reads {what} files up to format {FORMAT}, not format {other}"))),
    }
}

/// How many nodes a file or a node describes below itself. They are counted first, as each takes many times the
/// memory of its text once it is read.
fn nodes_in(value: &Value) -> usize {
    let within = |(name, field): &(Name, Value)| match (&**name, field) {
        ("actors" | "parts" | "children", Value::List(nodes)) => nodes.iter().map(|node| 1 + nodes_in(node)).sum(),
        ("prefabs", Value::Map(prefabs)) => prefabs.iter().map(|(_, node)| 1 + nodes_in(node)).sum(),
        _ => 0,
    };
    match value {
        Value::Struct(fields) => fields.iter().map(within).sum(),
        Value::Variant(_, fields) => nodes_in(fields),
        _ => 0,
    }
}

/// A value in a file, and the way to it.
struct Item<'a> {
    value: Value,
    source: &'a Source,
    path: Vec<Field>,
}

impl<'a> Item<'a> {
    fn inside(&self, field: Field, value: Value) -> Self {
        Self { value, source: self.source, path: self.path.iter().cloned().chain([field]).collect() }
    }

    fn locate(&self, error: ValueError) -> ContentError {
        ValueError { path: self.path.iter().cloned().chain(error.path).collect(), ..error }.locate(self.source)
    }

    fn error(&self, message: String) -> ContentError {
        self.locate(ValueError::new(message))
    }

    fn read<T: DeserializeOwned>(&self) -> Result<T, ContentError> {
        self.value.to().map_err(|error| self.locate(error))
    }

    /// RON lets a struct be written with a name in front.
    fn unnamed(mut self) -> Self {
        if let Value::Variant(_, fields) = &mut self.value
            && matches!(**fields, Value::Struct(_))
        {
            self.value = std::mem::take(fields);
        }
        self
    }

    fn fields(mut self, known: &[&str]) -> Result<Vec<(Name, Self)>, ContentError> {
        let fields = match std::mem::take(&mut self.value) {
            Value::Struct(fields) => fields,
            Value::Unit => Vec::new(),
            _ => return Err(self.error(format!("expected fields in parentheses, such as `({}: ..)`", known[0]))),
        };
        let read = |(name, value): (Name, Value)| {
            let field = self.inside(Field::Named(name.clone()), value);
            if known.contains(&&*name) {
                Ok((name, field))
            } else {
                Err(field.error(unknown("field", &name, known.iter().copied())))
            }
        };
        fields.into_iter().map(read).collect()
    }

    fn items(mut self) -> Result<impl Iterator<Item = Self>, ContentError> {
        let Value::List(items) = std::mem::take(&mut self.value) else {
            return Err(self.error("expected a list in square brackets".into()));
        };
        Ok(items.into_iter().enumerate().map(move |(at, value)| self.inside(Field::Index(at), value)))
    }

    fn entries(mut self) -> Result<Vec<(String, Self)>, ContentError> {
        let expected = "expected names in quotes, in braces, such as `{\"name\": ..}`";
        let Value::Map(entries) = std::mem::take(&mut self.value) else { return Err(self.error(expected.into())) };
        let mut seen = std::collections::BTreeSet::new();
        let read = |(at, (key, value))| match key {
            Value::Text(name) if seen.insert(name.clone()) => {
                Ok((name.clone(), self.inside(Field::Named(name.into()), value)))
            }
            Value::Text(name) => Err(self.inside(Field::Index(at), value).error(format!("`{name}` is given twice"))),
            _ => Err(self.inside(Field::Index(at), value).error(expected.into())),
        };
        entries.into_iter().enumerate().map(read).collect()
    }

    fn node(self) -> Result<Prefab, ContentError> {
        let mut node = Prefab { origin: Origin::Ron(self.source.clone(), self.path[..].into()), ..Prefab::default() };
        for (name, field) in self.unnamed().fields(&NODE_FIELDS)? {
            match &*name {
                "prefab" | "extends" if node.base.is_some() => {
                    return Err(field.error("`prefab` and `extends` mean the same; give one".into()));
                }
                "prefab" | "extends" => (node.base, node.says_extends) = (Some(field.read()?), name == "extends"),
                "name" => node.name = Some(field.read()?),
                "id" => node.id = Some(field.read()?),
                "tags" => node.tags = field.read()?,
                "without" => node.without = field.read()?,
                "life_span" => node.life_span = Some(field.read()?),
                "persistent" => node.persistent = Some(field.read()?),
                "pool" => node.pool = Some(field.read()?),
                "vars" => {
                    let vars = field.entries()?.into_iter().map(|(name, item)| Ok((name, item.setting()?)));
                    node.vars = vars.collect::<Result<_, ContentError>>()?;
                }
                "controllers" => node.controllers = field.controllers()?,
                // Parts come before children, in whichever order the two fields are.
                "parts" => drop(node.children.splice(..0, field.children(true)?)),
                _ => node.children.extend(field.children(false)?),
            }
        }
        Ok(node)
    }

    fn children(self, are_parts: bool) -> Result<Vec<(bool, Prefab)>, ContentError> {
        self.items()?.map(|child| Ok((are_parts, child.node()?))).collect()
    }

    fn controllers(self) -> Result<Vec<Entry>, ContentError> {
        let mut entries = Vec::new();
        for mut item in self.items()? {
            let Value::Variant(name, fields) = std::mem::take(&mut item.value) else {
                return Err(item.error("expected a controller's name and fields, such as `Health(points: 3)`".into()));
            };
            if entries.iter().any(|entry| matches!(entry, Entry::Patch(earlier, _) if *earlier == name)) {
                return Err(item.error(format!("`{name}` is given twice; put the second on a part")));
            }
            entries.push(Entry::Patch(name.into(), *fields));
        }
        Ok(entries)
    }

    fn setting(self) -> Result<Setting, ContentError> {
        Ok(Setting::Value(match (&self.value, self.value.as_link()) {
            (_, Some((None, placement))) => return Ok(Setting::Handle(placement.into())),
            (_, Some((Some(level), placement))) => Var::Link(Link::new(level, placement)),
            (Value::Bool(value), _) => Var::Bool(*value),
            (Value::Int(value), _) if *value as f64 as i128 == *value => Var::Number(*value as f64),
            (Value::F64(value), _) => Var::Number(*value),
            (Value::Text(value), _) => Var::Text(value.clone()),
            (Value::Int(value), _) => return Err(self.error(format!("a variable cannot hold {value} exactly"))),
            (other, _) => {
                return Err(self.error(format!("a variable is a bool, a number, text or a link, not {other}")));
            }
        }))
    }
}
