//! Adds prefabs to a prefab file, and takes them out.

use std::collections::BTreeSet;

use callboard_2d::Vec2;
use callboard_core::{Actor, Value};

use super::{DocumentWriter, Done, GONE, names_of, unused_name};
use crate::editor::{
    change::TRANSFORM,
    document::{Key, Node, Resolver},
    loaded_level::NodeAddress,
    patch,
};

/// Where a new prefab goes.
#[derive(Clone, Copy)]
pub(crate) struct NewPrefab<'a> {
    pub name: &'a str,
    /// The index of its file.
    pub file: usize,
}

impl DocumentWriter<'_> {
    fn check_new(&self, new: NewPrefab) -> Done {
        if self.state.document.prefab_files().all(|file| file != new.file) {
            Err("this game has no prefab file; add `content/prefabs.ron` with `(format: 1)` in it, and rebuild".into())
        } else if new.name.is_empty() {
            Err("give the prefab a name".into())
        } else if self.world.app().prefabs().any(|other| other == new.name) {
            Err(format!("there is a prefab `{}` already", new.name))
        } else {
            Ok(())
        }
    }

    /// Adds a prefab that extends another, and as yet changes nothing of it.
    pub fn make_variant(&mut self, base: &str, new: NewPrefab) -> Done {
        self.check_new(new)?;
        let mut variant = Node::new();
        variant.set_text("extends", base);
        self.files[new.file].add_prefab(new.name, variant);
        Ok(())
    }

    pub fn delete_prefab(&mut self, name: &str) -> Done {
        let key = self.prefab_key(name)?;
        self.files.iter_mut().find_map(|file| file.take(key));
        Ok(())
    }

    /// Moves nodes into a new prefab, and places that where they were. Several get a new root at `center`.
    pub fn make_prefab(&mut self, nodes: &[Actor], center: Vec2, new: NewPrefab) -> Done {
        self.check_new(new)?;
        let key = match nodes {
            &[only] => self.movable_key(only)?,
            _ => self.group(nodes, "", center)?,
        };
        let before = self.files.clone();
        self.move_to_prefab(key, new, false)?;
        // A controller may not load without its link, and then has to stay with the placement altogether.
        if self.state.document.build(&self.state.base, self.files.clone()).is_err() {
            self.files = before;
            self.move_to_prefab(key, new, true)?;
        }
        self.made = vec![NodeAddress::of(key)];
        self.notice = Some(format!("Made the prefab {} in {}.", new.name, self.state.document.name_of(new.file)));
        Ok(())
    }

    /// The placement keeps what belongs to one actor: its name, its id, its position and its links to the outside.
    fn move_to_prefab(&mut self, key: Key, new: NewPrefab, takes_whole_controllers: bool) -> Done {
        let original = self.files[self.file].find(key).ok_or(GONE)?;
        let tree = Resolver::new(self.world.app(), &self.files).resolve(original);
        let mut inside = names_of(tree.nodes().into_iter().flat_map(|node| &node.layers).map(|layer| layer.node));
        inside.extend(tree.nodes().into_iter().filter_map(|node| node.name).map(String::from));
        let (level, mut prefab, mut names) = (&self.state.document.level, original.copy(), self.names());
        // A link that names its level would tie every copy of the prefab to this one.
        let is_outward = |value: &Value| {
            patch::link_target(value, level).is_some_and(|to| !patch::is_local_link(value) || !inside.contains(to))
        };
        prefab.drop_outer_comments();
        let (within, without): (Vec<_>, Vec<_>) =
            self.nodes().into_iter().partition(|it| original.find(it.key).is_some());
        // The next copy of the prefab must not make a link from outside ambiguous, so its target gets an id here. An id
        // that the prefab's own links use has to stay in it.
        let id_for = |node: &Node| {
            let key = node.text("id").or(node.text("name"))?;
            let is_linked = |holders: &[&Node]| holders.iter().any(|holder| holder.links_to(level, key));
            (is_linked(&without) && (node.text("id").is_none() || !is_linked(&within))).then(|| key.to_owned())
        };
        let mut placement = split_tree(&mut prefab, &is_outward, &id_for, takes_whole_controllers, &mut names);
        placement.set_text("prefab", new.name);
        for field in ["name", "id"] {
            placement.set_text(field, original.text(field).unwrap_or_default());
        }
        // The prefab's own links to its root need an id, since each placement gives the root another name.
        let mut root_id = original.text("id").or(original.text("name"));
        let mut is_linked = false;
        prefab.walk(&mut |node| is_linked |= root_id.is_some_and(|id| node.links_to("", id)));
        root_id = root_id.filter(|_| is_linked);
        let path = ["position".into()];
        prefab.keeping_comments(|prefab| {
            prefab.set_text("name", "");
            prefab.set_text("id", root_id.unwrap_or_default());
            prefab.set_text("prefab", "");
            prefab.set_text("extends", original.prefab().unwrap_or_default());
            let Some(fields) = original.controller(TRANSFORM) else { return };
            if let Some(position) = patch::at(fields, &path) {
                placement.patch_controller(TRANSFORM, &patch::of_path(&path, position.clone()));
                let rest = Some(patch::without(fields, &path));
                let is_inherited = original.prefab().is_some_and(|base| self.prefab_has(base, TRANSFORM))
                    && !original.lists("without", TRANSFORM);
                prefab.set_controller(TRANSFORM, rest.filter(|rest| *rest != Value::Unit || !is_inherited));
            }
        });
        self.at(key)?.replace_content(placement);
        self.files[new.file].add_prefab(new.name, prefab);
        Ok(())
    }
}

/// Takes the values that pass `test` out of a tree, and returns the overrides that put them back. A node for which
/// `id_for` gives an id has that in its override alone.
fn split_tree(
    node: &mut Node,
    test: &impl Fn(&Value) -> bool,
    id_for: &impl Fn(&Node) -> Option<String>,
    whole: bool,
    names: &mut BTreeSet<String>,
) -> Node {
    let (mut taken, mut seen) = (node.keeping_comments(|node| node.split_off(test, whole)), BTreeSet::new());
    for child in &mut node.children {
        let name = child.text("name").map(String::from).filter(|name| seen.insert(name.clone()));
        let mut inner = split_tree(child, test, id_for, whole, names);
        if let Some(id) = id_for(child) {
            child.keeping_comments(|child| child.set_text("id", ""));
            inner.set_text("id", &id);
        }
        if !inner.is_only_a_name() {
            let stem = child.text("name").or(child.prefab()).unwrap_or("part");
            let name = name.unwrap_or_else(|| unused_name(stem, names));
            child.set_text("name", &name);
            inner.set_text("name", &name);
            taken.adopt(inner);
        }
    }
    taken
}
