//! Finding nodes by a name or by a tag.

use crate::base::{Actor, Gather, KnownNames, SharedMap, neighbours};
use smol_str::SmolStr;

/// The nodes that have each label. A label that no node has is not in it.
#[derive(Clone, Default)]
pub(crate) struct Directory(SharedMap<SmolStr, SharedMap<Actor, ()>>);

impl Directory {
    /// In the order of their handles.
    pub fn nodes(&self, label: &str) -> impl Iterator<Item = Actor> + use<'_> {
        let mut nodes = self.0.get(label).map(SharedMap::iter);
        std::iter::from_fn(move || Some(*nodes.as_mut()?.next()?.0))
    }

    pub fn contains(&self, label: &str, node: Actor) -> bool {
        self.0.get(label).is_some_and(|nodes| nodes.get(&node).is_some())
    }

    /// Lists a node under a label, or takes it off.
    pub fn set(&mut self, label: &SmolStr, node: Actor, listed: bool) {
        match (self.0.get_mut(label), listed) {
            (Some(nodes), true) => _ = nodes.insert(node, ()),
            (None, true) => _ = self.0.insert(label.clone(), [(node, ())].into_iter().gather()),
            (Some(nodes), false) => {
                nodes.remove(&node);
                if nodes.is_empty() {
                    self.0.remove(label);
                }
            }
            (None, false) => {}
        }
    }
}

impl KnownNames for Directory {
    fn candidates<'a>(&'a self, _: &str, name: &'a str) -> Vec<&'a str> {
        neighbours(&self.0, name)
    }
}
