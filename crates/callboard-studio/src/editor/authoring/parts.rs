//! Reaches the nodes that come from a prefab, and keeps their overrides on them when that prefab is edited.

use callboard_core::{Actor, Inspect};

use super::{DocumentWriter, Done, GONE, names_of, unused_name};
use crate::editor::document::{ContentFile, Key, Resolved, Resolver};

impl DocumentWriter<'_> {
    /// A node with the descriptions that make it up.
    pub(super) fn resolved(&self, node: Actor) -> Option<Resolved<'_>> {
        let address = self.placements.row(node)?.address;
        let tree = Resolver::new(self.world.app(), &self.files).resolve(self.files[self.file].root_of(address.key)?);
        let nodes = tree.nodes();
        let at = nodes.iter().position(|node| node.layers.iter().any(|layer| layer.node.key == address.key))?;
        nodes.get(at + address.offset).map(|&node| node.clone())
    }

    /// The name by which an override refers to an inherited node. If its prefab gives it none of its own, it gets one.
    pub(super) fn name_to_override_by(&mut self, node: Actor) -> Result<String, String> {
        let resolved = self.resolved(node).ok_or(GONE)?;
        if let Some(name) = resolved.name.filter(|_| resolved.is_reachable) {
            return Ok(name.into());
        }
        let unnamed = "this comes from a prefab in the game's code; to override it, give it a name of its own there";
        let key = resolved.layers.last().ok_or(unnamed)?.node.key;
        // A child of this name that any level adds to the prefab would turn into an override.
        let all = self.files.iter().flat_map(ContentFile::nodes);
        let name = unused_name(&self.state.label(node).to_lowercase(), &mut names_of(all));
        self.at(key)?.set_text("name", &name);
        let file = self.files.iter().position(|file| file.find(key).is_some()).unwrap_or_default();
        let file = self.state.document.name_of(file);
        self.notice = Some(format!("An override goes by name, so this is now called \"{name}\" in {file}."));
        Ok(name)
    }

    /// The descriptions in any file that override one of the open prefab's own.
    pub(super) fn overrides_of(&self, key: Key) -> Vec<Key> {
        if self.root.is_none_or(|root| root == key) {
            return Vec::new();
        }
        let (mut resolver, mut found) = (Resolver::new(self.world.app(), &self.files), Vec::new());
        for root in self.files.iter().flat_map(ContentFile::roots).filter(|root| !root.children.is_empty()) {
            for node in resolver.resolve(root).nodes() {
                found.extend(node.layers.iter().map(|layer| layer.node.key).skip_while(|&it| it != key).skip(1));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Refuses to cut nodes that a description elsewhere overrides. Deleting takes those overrides out, and pasting
    /// would not bring them back.
    pub fn check_not_overridden(&self, nodes: &[Actor]) -> Done {
        for &node in nodes {
            let overrides = self.overrides_of(self.movable_key(node)?);
            if let Some(at) = self.files.iter().position(|file| overrides.iter().any(|&key| file.find(key).is_some())) {
                return Err(self.would_lose_hold(at, self.state.label(node)));
            }
        }
        Ok(())
    }

    fn would_lose_hold(&self, file: usize, name: &str) -> String {
        format!(
            "{} overrides `{name}`, and would lose hold of it; revert that first",
            self.state.document.name_of(file)
        )
    }

    /// Makes a nested actor a part of the actor above it, or the reverse.
    pub fn set_part(&mut self, node: Actor, is_part: bool) -> Done {
        let key = self.movable_key(node)?;
        self.world.parent(node).ok_or("only what is below an actor can be a part")?;
        for key in self.overrides_of(key).into_iter().chain([key]) {
            for file in &mut self.files {
                let mut nodes = file.root_of(key).map(|_| file.nodes()).unwrap_or_default().into_iter();
                let parent = nodes.find(|node| node.children.iter().any(|child| child.key == key)).map(|node| node.key);
                if let Some(mut moved) = parent.and_then(|_| file.take(key)) {
                    moved.is_part = is_part;
                    file.add(moved, parent);
                }
            }
        }
        Ok(())
    }

    /// Refuses an edit of the open prefab after which a description elsewhere would override something else, or nothing.
    /// The loader would accept that, and quietly add or lose an actor.
    pub fn check_overrides_hold(&self) -> Done {
        let (document, app) = (&self.state.document, self.world.app());
        let Some(root) = self.root else { return Ok(()) };
        let versions = [&document.files, &self.files];
        let [before, after] =
            versions.map(|files| files[self.file].find(root).map(|root| Resolver::new(app, files).resolve(root)));
        if after.is_none() || before.as_ref().map(Resolved::outline) == after.as_ref().map(Resolved::outline) {
            return Ok(());
        }
        let [before, after] = versions.map(|files| Resolver::new(app, files).overrides_in(files));
        for (at, file) in self.files.iter().enumerate() {
            let mut nodes = file.nodes().into_iter();
            if let Some(node) = nodes.find(|it| before.get(&it.key) != after.get(&it.key) && !self.is_own(it.key)) {
                let (name, place) = (node.text("name").unwrap_or_default(), document.name_of(at));
                return Err(match before.contains_key(&node.key) {
                    true => self.would_lose_hold(at, name),
                    false => format!("{place} adds a `{name}` of its own to this prefab; choose another name"),
                });
            }
        }
        Ok(())
    }
}
