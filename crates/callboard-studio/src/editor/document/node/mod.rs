//! A placement or a prefab as its file has it.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::editor::patch::Name;
use callboard_core::{Prefab, Value};

use crate::editor::patch;

/// The order in which fields are written, whatever the order of the edits.
const ORDER: [&str; 13] = [
    "prefab",
    "extends",
    "name",
    "id",
    "tags",
    "persistent",
    "life_span",
    "pool",
    "vars",
    "without",
    "controllers",
    "parts",
    "children",
];

/// Names a node for as long as the editor runs, through edits and undoing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(u64);

impl Key {
    fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// What one description says by itself, without what it inherits.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub key: Key,
    pub is_part: bool,
    /// All but `parts` and `children`.
    fields: Vec<(Name, Value)>,
    /// Parts first, as the level loads them.
    pub children: Vec<Node>,
}

impl Node {
    pub fn new() -> Self {
        Self { key: Key::fresh(), is_part: false, fields: Vec::new(), children: Vec::new() }
    }

    /// Only the prefabs and the nesting of a placement that is in no file of ours.
    pub fn sketch(placement: &Prefab) -> Self {
        let mut node = Self { children: placement.nested().map(Self::sketch).collect(), ..Self::new() };
        node.set_text("prefab", placement.base().unwrap_or_default());
        node
    }

    pub fn from_value(value: &Value) -> Result<Self, String> {
        let mut node = Self::new();
        if *value == Value::Unit {
            return Ok(node);
        }
        for (name, field) in patch::fields(value).ok_or("expected an actor's fields in parentheses")? {
            match (&**name, field) {
                ("parts" | "children", Value::List(items)) => {
                    for item in items {
                        node.adopt(Self { is_part: name == "parts", ..Self::from_value(item)? });
                    }
                }
                _ => node.fields.push((name.clone(), field.clone())),
            }
        }
        Ok(node)
    }

    pub fn to_value(&self) -> Value {
        let mut fields = self.fields.clone();
        for (name, is_part) in [("parts", true), ("children", false)] {
            let children = self.children.iter().filter(|child| child.is_part == is_part);
            fields.push((name.into(), Value::List(children.map(Self::to_value).collect())));
        }
        fields.retain(|(_, field)| *field != Value::List(Vec::new()) && *field != Value::Map(Vec::new()));
        fields.sort_by_key(|(name, _)| ORDER.iter().position(|known| known == name));
        if fields.is_empty() { Value::Unit } else { Value::Struct(fields) }
    }

    /// The same tree under new keys.
    pub fn copy(&self) -> Self {
        let children = self.children.iter().map(Self::copy).collect();
        Self { key: Key::fresh(), is_part: self.is_part, fields: self.fields.clone(), children }
    }

    pub fn adopt(&mut self, child: Self) {
        self.children.push(child);
        self.children.sort_by_key(|child| !child.is_part);
    }

    /// Itself and all below it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.children.iter().for_each(|child| child.walk(visit));
    }

    pub fn find(&self, key: Key) -> Option<&Self> {
        if self.key == key { Some(self) } else { self.children.iter().find_map(|child| child.find(key)) }
    }

    pub fn find_mut(&mut self, key: Key) -> Option<&mut Self> {
        if self.key == key { Some(self) } else { self.children.iter_mut().find_map(|child| child.find_mut(key)) }
    }

    /// Takes out a node that is below this one.
    pub fn take(&mut self, key: Key) -> Option<Self> {
        match self.children.iter().position(|child| child.key == key) {
            Some(at) => Some(self.children.remove(at)),
            None => self.children.iter_mut().find_map(|child| child.take(key)),
        }
    }

    fn field(&self, name: &str) -> Option<&Value> {
        self.fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    fn set(&mut self, name: &'static str, value: Option<Value>) {
        self.fields.retain(|field| field.0 != name);
        self.fields.extend(value.map(|value| (name.into(), value)));
    }

    /// Its `prefab`, `extends`, `name` or `id`.
    pub fn text(&self, name: &str) -> Option<&str> {
        if let Some(Value::Text(text)) = self.field(name) { Some(text) } else { None }
    }

    /// Empty text takes the field away.
    pub fn set_text(&mut self, name: &'static str, text: &str) {
        self.set(name, (!text.is_empty()).then(|| Value::Text(text.into())));
    }

    pub fn prefab(&self) -> Option<&str> {
        self.text("prefab").or(self.text("extends"))
    }

    fn list(&self, name: &str) -> &[Value] {
        if let Some(Value::List(items) | Value::Tuple(items)) = self.field(name) { items } else { &[] }
    }

    /// Whether its `tags` or its `without` have this.
    pub fn lists(&self, list: &str, item: &str) -> bool {
        self.list(list).contains(&Value::Text(item.into()))
    }

    pub fn set_listed(&mut self, list: &'static str, item: &str, listed: bool) {
        let item = Value::Text(item.into());
        let others = self.list(list).iter().filter(|other| **other != item).cloned();
        self.set(list, Some(Value::List(others.chain(listed.then(|| item.clone())).collect())));
    }

    /// The fields that it gives a controller, if it names that controller.
    pub fn controller(&self, controller: &str) -> Option<&Value> {
        self.list("controllers").iter().find_map(|entry| match entry {
            Value::Variant(name, fields) if name == controller => Some(&**fields),
            _ => None,
        })
    }

    /// A controller keeps its place in the list, since that is the order in which it starts.
    pub fn set_controller(&mut self, controller: &str, fields: Option<Value>) {
        let mut all = self.list("controllers").to_vec();
        let at = all.iter().position(|entry| matches!(entry, Value::Variant(name, _) if name == controller));
        let entry = fields.map(|fields| Value::Variant(controller.to_owned().into(), Box::new(fields)));
        all.splice(at.map_or(all.len()..all.len(), |at| at..at + 1), entry);
        self.set("controllers", Some(Value::List(all)));
    }

    /// Adds to what it says of a controller.
    pub fn patch_controller(&mut self, controller: &str, change: &Value) {
        let mut fields = self.controller(controller).cloned().unwrap_or_default();
        patch::overlay(&mut fields, change);
        self.set_controller(controller, Some(fields));
    }

    fn vars(&self) -> &[(Value, Value)] {
        if let Some(Value::Map(entries)) = self.field("vars") { entries } else { &[] }
    }

    pub fn has_var(&self, name: &str) -> bool {
        self.vars().iter().any(|(key, _)| matches!(key, Value::Text(key) if key == name))
    }

    pub fn set_var(&mut self, name: &str, value: Option<Value>) {
        let (mut all, key) = (self.vars().to_vec(), Value::Text(name.into()));
        all.retain(|entry| entry.0 != key);
        all.extend(value.map(|value| (key, value)));
        all.sort_by_cached_key(|entry| entry.0.to_string());
        self.set("vars", Some(Value::Map(all)));
    }
}
