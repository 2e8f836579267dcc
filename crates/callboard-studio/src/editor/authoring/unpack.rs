//! Replaces a placed prefab by all that it is made of.

use callboard_core::{Actor, Inspect, Value, World};

use super::{DocumentWriter, Done, GONE, copies::make_unique, names_of};
use crate::editor::{
    change::{Change, Ron},
    document::{Key, Node, Resolved, Resolver},
    patch,
};

impl DocumentWriter<'_> {
    /// Writes out the prefab that each node places, and those that it extends. The prefabs within stay prefabs.
    pub fn unpack(&mut self, nodes: &[Actor]) -> Done {
        let mut unpacked = Vec::new();
        for &node in nodes {
            let key = self.own_key(node)?;
            let placement = self.files[self.file].find(key).ok_or(GONE)?;
            self.prefab_key(placement.prefab().ok_or("this actor has no prefab")?)?;
            let tree = Resolver::new(self.world.app(), &self.files).resolve(placement);
            let mut plain = [self.flatten(&tree, true).ok_or(GONE)?];
            // Two copies of a prefab may have the same ids, and two descriptions may not.
            let others = self.nodes().into_iter().filter(|other| placement.find(other.key).is_none());
            make_unique(&mut plain, &mut names_of(others.filter(|other| other.text("id").is_some())), false);
            [*self.at(key)?] = plain;
            unpacked.push((node, key));
        }
        self.restore_values(&unpacked)
    }

    /// One description for the layers of scope 0, or `None` if the node has none of those.
    fn flatten(&self, tree: &Resolved, is_root: bool) -> Option<Node> {
        let (kept, joined) = tree.layers.split_at(tree.layers.iter().position(|layer| layer.scope == 0)?);
        let (last, bases) = joined.split_last()?;
        // A description of our own keeps its key and its text.
        let mut node = if self.is_own(last.node.key) { last.node.clone() } else { last.node.copy() };
        let children = tree.children.iter().filter_map(|child| self.flatten(child, false)).collect();
        node.keeping_comments(|node| {
            for base in bases.iter().rev() {
                node.absorb(base.node);
            }
            let (base, is_override) = (node.prefab().map(String::from), !is_root && tree.added_in != Some(0));
            node.retain_without(|controller| match &base {
                Some(base) => self.prefab_has(base, controller),
                None => is_override && self.gives(kept, controller).unwrap_or(kept.is_empty()),
            });
            node.set_children(children);
        });
        Some(node)
    }

    /// Writes in the values that joining has lost. An override of one field of a struct takes the other fields from the
    /// value that it overrides, whereas alone it takes them from that struct's own default.
    fn restore_values(&mut self, unpacked: &[(Actor, Key)]) -> Done {
        let candidate = self.state.try_load(self.files.clone())?;
        let (before, loaded) = (self.world, &candidate.loaded_level);
        let mut writer = DocumentWriter::new(self.state, loaded, self.files.clone());
        let mut pairs: Vec<_> =
            unpacked.iter().filter_map(|&(old, key)| Some((old, loaded.placements.node(key)?))).collect();
        while let Some((old, new)) = pairs.pop() {
            pairs.extend(children_in_order(before, old).into_iter().zip(children_in_order(&loaded.world, new)));
            for name in before.controllers(old).filter(|_| loaded.placements.row(new).is_some()) {
                let (Ok(was), Ok(is)) = (before.value_of(old, name), loaded.world.value_of(new, name)) else {
                    continue;
                };
                let lost = patch::between(&is, &was).unwrap_or_default();
                // The two worlds may have given out other handles.
                let has_handle = |value: &Value| matches!(value, Value::Actor(_)) || patch::as_link(value).is_some();
                for (path, value) in patch::leaves(&lost) {
                    if *value != Value::Unit && !patch::contains(value, &has_handle) {
                        writer.apply(&Change::Fields(new, name.into(), Ron(patch::of_path(&path, value.clone()))))?;
                    }
                }
            }
        }
        self.files = writer.files;
        Ok(())
    }
}

/// A node's parts and then its children, which is the order of one description's.
fn children_in_order(world: &World, node: Actor) -> Vec<Actor> {
    let mut children: Vec<_> = world.children(node).collect();
    children.sort_by_key(|&child| !world.is_part(child));
    children
}
