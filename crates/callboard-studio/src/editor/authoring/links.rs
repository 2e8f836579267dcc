//! Names the targets of links, and keeps links on their targets when those are renamed.

use callboard_core::{Actor, Inspect};

use super::{DocumentWriter, Done, unused_name};

impl DocumentWriter<'_> {
    /// The name by which a link refers to a node. A node with no unique name is given an id.
    pub(super) fn link_to(&mut self, target: Actor) -> Result<String, String> {
        let row = self.placements.row(target).ok_or("a file can only link to what its level places")?;
        let only = self.world.name(target).filter(|name| self.world.named(name).count() == 1);
        let id = self.files[self.file]
            .find(row.address.key)
            .filter(|_| !row.address.is_inherited())
            .and_then(|it| it.text("id"));
        if let Some(name) = id.or(only.filter(|_| !row.from_prefab)) {
            return Ok(name.into());
        }
        // Another copy of the prefab would bring a second node of this name, and an id then tells which is meant.
        if let Some(name) = only.filter(|name| self.nodes().iter().all(|other| other.text("id") != Some(name))) {
            self.node(target)?.set_text("id", name);
            return Ok(name.into());
        }
        let id = unused_name(self.world.name(target).or(row.prefab.as_deref()).unwrap_or("actor"), &mut self.names());
        self.node(target)?.set_text("id", &id);
        Ok(id)
    }

    /// Renames a node, and leaves every link leading where it did.
    ///
    /// The level's own links take the new name. If that is not enough, because another file links to the node or the
    /// name would be ambiguous, the node gets its old name as its `id`, which links look for in the place of a name.
    pub(super) fn rename(&mut self, node: Actor, name: &str) -> Done {
        let (key, world, level) = (self.own_key(node)?, self.world, self.state.document.level.as_str());
        let overrides = self.overrides_of(key);
        let own = self.at(key)?;
        let inherited = own.prefab().and_then(|prefab| world.app().prefab_nodes(prefab).next()?.name);
        let old = own.text("name").or(inherited).map(String::from);
        let has_inherited_id = world.link_to(node).is_some_and(|link| Some(link.placement()) != world.name(node));
        let has_id = own.text("id").is_some() || has_inherited_id;
        own.keeping_comments(|own| own.set_text("name", name));
        for key in overrides.into_iter().filter(|_| !name.is_empty()) {
            self.at(key)?.set_text("name", name);
        }
        if has_id || old.as_deref() == Some(name) {
            return Ok(());
        }
        let is_shared = |name: &str| {
            let mut others = self.nodes().into_iter().filter(|other| other.key != key);
            world.named(name).any(|other| other != node)
                || others.any(|other| [other.text("name"), other.text("id")].contains(&Some(name)))
        };
        let is_linked = |name: &str| self.files.iter().flat_map(|it| it.nodes()).any(|it| it.links_to(level, name));
        let is_plain = !name.is_empty() && !is_shared(name) && !old.as_deref().is_some_and(is_shared);
        if is_plain || !is_linked(name) && !old.as_deref().is_some_and(is_linked) {
            let mut files = self.files.clone();
            if let Some(old) = &old {
                for holder in self.nodes().into_iter().filter(|it| it.links_to(level, old)) {
                    if let Some(holder) = files[self.file].find_mut(holder.key) {
                        holder.relink(level, old, name);
                    }
                }
            }
            // Only the loader knows of the links in other levels, and in prefabs that are made in code.
            if self.state.document.build(&self.state.base, files.clone()).is_ok() {
                self.files = files;
                return Ok(());
            }
        }
        let id = old.unwrap_or_else(|| unused_name(name, &mut self.names()));
        self.at(key)?.set_text("id", &id);
        Ok(())
    }
}
