//! A placement or a prefab as its file has it.

mod layers;
mod text;

use std::{
    hash::{BuildHasher, RandomState},
    rc::Rc,
    sync::{
        LazyLock,
        atomic::{AtomicU64, Ordering},
    },
};

use callboard_core::{Prefab, Value};
use serde::{Deserialize, Serialize};

use super::group::Item;
use crate::editor::patch::{self, Name};

/// Where a field is added, whatever the order of the edits. Those that a file already has keep their order.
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

/// Names a node through edits, undoing, reloading and a restart of the editor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Key(u64);

impl Key {
    pub fn fresh() -> Self {
        // Each process counts from a random number, so that keys which an earlier one stored stay unique.
        static NEXT: LazyLock<AtomicU64> = LazyLock::new(|| RandomState::new().hash_one(()).into());
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// What one description says by itself, without what it inherits.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub key: Key,
    pub is_part: bool,
    /// All of its fields but `parts` and `children`.
    fields: Vec<(Name, Value)>,
    /// Its parts and then its children, as the level loads them.
    pub children: Vec<Node>,
    /// The text that it was read from, with its comments. It goes wherever the node goes.
    written: Option<Rc<Item>>,
    /// Its place in the list that it was read from, for as long as it stays in that list.
    index: Option<usize>,
    /// Whether a field has been set or a child taken out since it was read.
    is_edited: bool,
}

impl Node {
    pub fn new() -> Self {
        let (fields, children) = Default::default();
        Self { key: Key::fresh(), is_part: false, fields, children, written: None, index: None, is_edited: false }
    }

    /// A node with only the prefabs and the nesting of a placement that is in no file of ours.
    pub fn outline_of(placement: &Prefab) -> Self {
        let mut node = Self { children: placement.nested().map(Self::outline_of).collect(), ..Self::new() };
        node.set_text("prefab", placement.base().unwrap_or_default());
        node
    }

    /// Its fields but `parts` and `children`, leaving out empty lists and maps.
    pub fn own_value(&self) -> Value {
        let mut fields: Vec<_> = self.fields.iter().filter(|field| !is_empty(&field.1)).cloned().collect();
        fields.sort_by_key(|(name, _)| ORDER.iter().position(|known| known == name));
        if fields.is_empty() { Value::Unit } else { Value::Struct(fields) }
    }

    /// The same tree under new keys.
    pub fn copy(&self) -> Self {
        let mut copy = self.clone();
        copy.set_keys(&mut std::iter::empty());
        copy
    }

    /// Gives it and those below it the next of `keys`, in the order of [`walk`](Self::walk), and then fresh ones.
    pub(super) fn set_keys(&mut self, keys: &mut impl Iterator<Item = Key>) {
        self.key = keys.next().unwrap_or_else(Key::fresh);
        for child in &mut self.children {
            child.set_keys(keys);
        }
    }

    /// Makes it forget its place in the list that it was read from, since it is going into another.
    pub(super) fn detach(&mut self) {
        self.index = None;
    }

    pub fn adopt(&mut self, mut child: Self) {
        child.detach();
        self.children.push(child);
        self.children.sort_by_key(|child| !child.is_part);
    }

    /// Visits this node and all below it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        for child in &self.children {
            child.walk(visit);
        }
    }

    /// Visits this node and all below it, to change them.
    pub fn walk_mut(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        visit(self);
        for child in &mut self.children {
            child.walk_mut(visit);
        }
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
            Some(at) => {
                self.is_edited = true;
                Some(self.children.remove(at))
            }
            None => self.children.iter_mut().find_map(|child| child.take(key)),
        }
    }

    fn field(&self, name: &str) -> Option<&Value> {
        self.fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    fn set(&mut self, name: &'static str, value: Option<Value>) {
        self.is_edited = true;
        self.fields.retain(|field| field.0 != name);
        self.fields.extend(value.map(|value| (name.into(), value)));
    }

    /// Its `prefab`, `extends`, `name` or `id`.
    pub fn text(&self, name: &str) -> Option<&str> {
        if let Some(Value::Text(text)) = self.field(name) { Some(text) } else { None }
    }

    /// Sets a text field. Empty text removes the field.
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
        let mut all = self.list(list).to_vec();
        all.retain(|other| listed || *other != item);
        if listed && !all.contains(&item) {
            all.push(item);
        }
        self.set(list, Some(Value::List(all)));
    }

    /// The fields that it gives a controller, if it names that controller.
    pub fn controller(&self, controller: &str) -> Option<&Value> {
        self.controllers().find(|(name, _)| *name == controller).map(|(_, fields)| fields)
    }

    /// Each controller that it names, with the fields that it gives.
    pub fn controllers(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.list("controllers").iter().filter_map(|entry| match entry {
            Value::Variant(name, fields) => Some((&**name, &**fields)),
            _ => None,
        })
    }

    /// Whether it gives a name and nothing else, and so as an override changes nothing.
    pub fn is_only_a_name(&self) -> bool {
        self.children.is_empty() && self.fields.iter().all(|(name, value)| name == "name" || is_empty(value))
    }

    /// Sets or removes a controller's fields. A controller keeps its place in the list, since that is the order in
    /// which it starts.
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

    pub fn var(&self, name: &str) -> Option<&Value> {
        self.vars().iter().find(|(key, _)| matches!(key, Value::Text(key) if key == name)).map(|(_, value)| value)
    }

    pub fn set_var(&mut self, name: &str, value: Option<Value>) {
        let (mut all, key) = (self.vars().to_vec(), Value::Text(name.into()));
        all.retain(|entry| entry.0 != key);
        all.extend(value.map(|value| (key, value)));
        all.sort_by_cached_key(|entry| entry.0.to_string());
        self.set("vars", Some(Value::Map(all)));
    }

    /// Whether one of its own values is a link to this placement of this level.
    pub fn links_to(&self, level: &str, placement: &str) -> bool {
        self.fields.iter().any(|(_, value)| patch::contains(value, &|it| patch::is_link_to(it, level, placement)))
    }

    /// Points its links to the placement `from` of this level at the placement `to`.
    pub fn relink(&mut self, level: &str, from: &str, to: &str) {
        self.is_edited = true;
        for (_, value) in &mut self.fields {
            patch::visit_mut(value, &mut |value| {
                if patch::is_link_to(value, level, from) {
                    *value = if *value == Value::link(from) { Value::link(to) } else { Value::link_into(level, to) };
                }
            });
        }
    }
}

fn is_empty(value: &Value) -> bool {
    *value == Value::List(Vec::new()) || *value == Value::Map(Vec::new())
}
