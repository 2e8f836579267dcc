//! Finding nodes by a name or by a tag.

use crate::base::{Actor, KnownNames, SharedMap, neighbours};
use std::sync::Arc;

/// The nodes that have each label. A label that no node has is not in it.
#[derive(Clone, Default)]
pub(crate) struct Directory(SharedMap<Arc<str>, SharedMap<Actor, ()>>);

impl Directory {
    /// In the order of their handles.
    pub fn nodes(&self, label: &str) -> impl Iterator<Item = Actor> + use<'_> {
        let mut nodes = self.0.get(label).map(SharedMap::keys);
        std::iter::from_fn(move || nodes.as_mut()?.next().copied())
    }

    pub fn contains(&self, label: &str, node: Actor) -> bool {
        self.0.get(label).is_some_and(|nodes| nodes.contains_key(&node))
    }

    /// Follows a change of a node's labels from `old` to `new`.
    pub fn relist(&mut self, node: Actor, old: &[Arc<str>], new: &[Arc<str>]) {
        let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        for label in &old[same..] {
            self.remove(label, node);
        }
        for label in &new[same..] {
            self.insert(label, node);
        }
    }

    fn insert(&mut self, label: &Arc<str>, node: Actor) {
        if let Some(nodes) = self.0.get_mut(label) {
            nodes.insert(node, ());
        } else {
            self.0.insert(label.clone(), [(node, ())].into_iter().collect());
        }
    }

    fn remove(&mut self, label: &Arc<str>, node: Actor) {
        let Some(nodes) = self.0.get_mut(label) else { return };
        nodes.remove(&node);
        if nodes.is_empty() {
            self.0.remove(label);
        }
    }
}

impl KnownNames for Directory {
    fn candidates<'a>(&'a self, _: &str, name: &'a str) -> Vec<&'a str> {
        neighbours(&self.0, name)
    }
}
