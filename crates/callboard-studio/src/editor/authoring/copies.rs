//! Copies descriptions, and gives the copies names of their own.

use std::collections::BTreeSet;

use callboard_2d::{Rect, Transform, Vec2};
use callboard_core::{Actor, Inspect};

use super::{DocumentWriter, Done, GONE, unused_name};
use crate::editor::{arrange::bounding_box, change::TRANSFORM, document::Node, loaded_level::NodeAddress, patch};

impl DocumentWriter<'_> {
    /// The description of a node as it would stand at the top of a level.
    pub fn copy_for_clipboard(&mut self, node: Actor) -> Result<Node, String> {
        let mut copy = self.files[self.file].find(self.movable_key(node)?).ok_or(GONE)?.copy();
        self.keep_in_place(node, &mut copy, None)?;
        Ok(copy)
    }

    /// Adds copies beside the originals, `offset` away.
    pub fn duplicate(&mut self, nodes: &[Actor], offset: Vec2) -> Done {
        let (mut copies, mut parents) = (Vec::new(), Vec::new());
        for &node in nodes {
            let mut copy = self.files[self.file].find(self.movable_key(node)?).ok_or(GONE)?.copy();
            copy.drop_outer_comments();
            if let Ok(transform) = self.world.of::<Transform>(node) {
                self.set_position(&mut copy, transform.position + offset)?;
            }
            parents.push(self.world.parent(node).map(|parent| self.key(parent)).transpose()?);
            copies.push(copy);
        }
        make_unique(&mut copies, &mut self.names(), true);
        for (copy, parent) in copies.into_iter().zip(parents) {
            self.made.push(NodeAddress::of(copy.key));
            self.files[self.file].add(copy, parent);
        }
        Ok(())
    }

    /// Adds nodes from the clipboard. `offset_for` gets the box around their positions, and says how far to move them.
    pub fn paste(&mut self, mut nodes: Vec<Node>, offset_for: impl FnOnce(Rect, &[Vec2]) -> Vec2) -> Done {
        self.writable()?;
        let positions: Vec<_> = nodes.iter().map(|node| self.position_of(node)).collect();
        let placed: Vec<_> = positions.iter().flatten().copied().collect();
        let offset = bounding_box(placed.iter().copied()).map_or(Vec2::ZERO, |bounds| offset_for(bounds, &placed));
        make_unique(&mut nodes, &mut self.names(), true);
        for (mut node, position) in nodes.into_iter().zip(positions) {
            let moved = position.map(|at| self.position_in(self.top(), at + offset));
            if let Some(moved) = moved.filter(|_| moved != position) {
                self.set_position(&mut node, moved)?;
            }
            self.made.push(NodeAddress::of(node.key));
            self.files[self.file].add(node, self.root);
        }
        Ok(())
    }

    /// The position that a description would be loaded with, if it has a `Transform`.
    fn position_of(&self, node: &Node) -> Option<Vec2> {
        let inherited = node.prefab().filter(|_| !node.lists("without", TRANSFORM));
        let inherited = inherited.and_then(|prefab| self.world.app().prefab_controllers(prefab)).unwrap_or_default();
        let inherited = inherited.iter().find(|(name, _)| *name == TRANSFORM).map(|(_, value)| value);
        let transforms = || node.controller(TRANSFORM).into_iter().chain(inherited);
        let position = transforms().find_map(|fields| patch::at(fields, &["position".into()])?.to().ok());
        position.or(transforms().next().map(|_| Vec2::ZERO))
    }
}

/// Renames what would clash with `names`, and adds the new names to those. No id may repeat at any depth. With
/// `by_name` the topmost nodes' names may not either, since a second node of one name would make the links to the first
/// ambiguous. Links among the nodes follow.
pub(super) fn make_unique(nodes: &mut [Node], names: &mut BTreeSet<String>, by_name: bool) {
    let mut renames = Vec::new();
    let mut rename = |node: &mut Node, field, names: &mut BTreeSet<String>| {
        if let Some(old) = node.text(field).filter(|name| !names.insert((*name).into())).map(String::from) {
            let new = unused_name(&old, names);
            node.set_text(field, &new);
            // Links do not go by the name of a node that has an id.
            if field == "id" || node.text("id").is_none() {
                renames.push((old, new));
            }
        }
    };
    for node in nodes.iter_mut() {
        if by_name {
            rename(node, "name", names);
        }
        node.walk_mut(&mut |node| rename(node, "id", names));
    }
    // A later rename can start from a name that an earlier one has given out, so it is followed first.
    for (old, new) in renames.iter().rev() {
        for node in nodes.iter_mut() {
            node.walk_mut(&mut |node| {
                if node.links_to("", old) {
                    node.relink("", old, new);
                }
            });
        }
    }
}
