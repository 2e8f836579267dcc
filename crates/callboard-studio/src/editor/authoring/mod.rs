//! Writes changes to a world into the files that the world came from.

mod links;
mod prefabs;

use std::collections::BTreeSet;

use callboard_2d::{Spatial, Transform, Vec2};
use callboard_core::{Actor, Inspect, Value, World};

use super::{
    change::{Change, TRANSFORM, position_patch},
    document::{ContentFiles, Key, Node},
    loaded_level::{LoadedLevel, NodeAddress, Placements},
    overrides::{Overrides, Setting},
    patch::{self, Name},
    state::EditorState,
};

/// Changes a copy of the document's files. Nothing is checked here but what loading them could not tell.
pub(crate) struct DocumentWriter<'a> {
    pub files: ContentFiles,
    /// The nodes to select afterwards, if any were made.
    pub made: Vec<NodeAddress>,
    /// The values that it has written, for the check against `construct`.
    pub overrides: Overrides,
    state: &'a EditorState,
    /// The edited world that the changes' handles refer to.
    world: &'a World,
    placements: &'a Placements,
}

type Done = Result<(), String>;

const GONE: &str = "this actor is no longer in the level";
const MADE_BY_HOOK: &str = "a hook made this actor, so it is not in the level";

impl<'a> DocumentWriter<'a> {
    pub fn new(state: &'a EditorState, loaded_level: &'a LoadedLevel, files: ContentFiles) -> Self {
        let (made, overrides) = Default::default();
        Self { files, made, overrides, state, world: &loaded_level.world, placements: &loaded_level.placements }
    }

    pub fn writable(&self) -> Done {
        self.state.document.read_only.clone().map_or(Ok(()), Err)
    }

    /// The description of a node: its placement, or an override that is added for it.
    fn key(&mut self, node: Actor) -> Result<Key, String> {
        self.writable()?;
        let row = self.placements.row(node).ok_or(MADE_BY_HOOK)?;
        if !row.address.is_inherited() {
            return Ok(row.address.key);
        }
        let unnamed = "this comes from a prefab; to override it in a level, give it a name in the prefab";
        let (name, parent) = self.world.name(node).zip(self.world.parent(node)).ok_or(unnamed)?;
        let is_part = self.world.is_part(node);
        let parent = self.node(parent)?;
        if let Some(child) = parent.children.iter().find(|child| child.text("name") == Some(name)) {
            return Ok(child.key);
        }
        let mut child = Node::new();
        let key = child.key;
        child.is_part = is_part;
        child.set_text("name", name);
        parent.adopt(child);
        Ok(key)
    }

    fn at(&mut self, key: Key) -> Result<&mut Node, String> {
        self.files.iter_mut().find_map(|file| file.find_mut(key)).ok_or_else(|| GONE.into())
    }

    fn node(&mut self, node: Actor) -> Result<&mut Node, String> {
        let key = self.key(node)?;
        self.at(key)
    }

    /// The description of a node that the level itself puts there.
    fn own_key(&self, node: Actor) -> Result<Key, String> {
        self.writable()?;
        match self.placements.row(node) {
            Some(row) if row.from_prefab => Err("this comes from a prefab, and stays with it".into()),
            Some(row) => Ok(row.address.key),
            None => Err(MADE_BY_HOOK.into()),
        }
    }

    fn names(&self) -> BTreeSet<String> {
        self.files[0].names()
    }

    fn for_file(&mut self, value: &Value) -> Result<Value, String> {
        patch::for_file(value, &mut |target| self.link_to(target))
    }

    pub fn apply(&mut self, change: &Change) -> Done {
        match change {
            Change::Fields(node, controller, fields) => {
                let (key, is_new) = (self.key(*node)?, self.world.controllers(*node).all(|held| held != controller));
                self.set_fields(key, controller, &fields.0, is_new)?;
            }
            Change::RemoveController(node, controller) => {
                let inherited = self.inherits(*node, controller);
                let node = self.node(*node)?;
                node.set_controller(controller, None);
                node.set_listed("without", controller, inherited);
            }
            Change::Var(node, name, value) => {
                let key = self.key(self.world.actor_of(*node).ok_or(GONE)?)?;
                self.set_var(key, name, value.as_ref().map(|value| &value.0))?;
            }
            Change::Name(node, name) => self.rename(*node, name)?,
            Change::Tag(node, tag, tagged) => {
                let key = self.key(*node)?;
                self.set_tag(key, tag, *tagged)?;
            }
            Change::Resource(..) => return Err("a resource's first value is in the game's code".into()),
            Change::Destroy(node) => {
                let key = self.own_key(*node)?;
                self.files[0].take(key);
            }
            Change::Reparent(node, parent) => self.reparent(*node, *parent)?,
            Change::Place(prefab, at) => self.place(prefab.as_deref(), *at, Key::fresh())?,
        }
        Ok(())
    }

    /// Overrides fields of a controller, or with `is_new` adds the controller.
    fn set_fields(&mut self, key: Key, controller: &str, fields: &Value, is_new: bool) -> Done {
        let written = patch::arguments(self.for_file(fields)?);
        let node = self.at(key)?;
        if node.lists("without", controller) && node.controller(controller).is_none() {
            node.set_listed("without", controller, false);
        } else {
            node.patch_controller(controller, &written);
        }
        // A new controller may need all of its fields in order to load, whatever becomes of them.
        for (path, value) in patch::leaves(fields).into_iter().filter(|_| !is_new) {
            self.overrides.insert((key, Setting::Field(controller.into(), path)), value.clone());
        }
        Ok(())
    }

    fn set_var(&mut self, key: Key, name: &str, value: Option<&Value>) -> Done {
        let written = value.map(|value| self.for_file(value)).transpose()?;
        let node = self.at(key)?;
        if written.is_none() && node.var(name).is_none() {
            return Err(format!("the variable `{name}` comes from the prefab"));
        }
        node.set_var(name, written);
        self.overrides.extend(value.map(|value| ((key, Setting::Var(name.into())), value.clone())));
        Ok(())
    }

    fn set_tag(&mut self, key: Key, tag: &str, tagged: bool) -> Done {
        let node = self.at(key)?;
        if !tagged && !node.lists("tags", tag) {
            return Err(format!("the tag `{tag}` comes from the prefab"));
        }
        node.set_listed("tags", tag, tagged);
        Ok(())
    }

    fn inherits(&self, node: Actor, controller: &str) -> bool {
        let Some(row) = self.placements.row(node) else { return false };
        let own = self.files[0].find(row.address.key).filter(|_| !row.address.is_inherited());
        match &row.prefab {
            Some(prefab) => self.prefab_has(prefab, controller),
            None => row.from_prefab && own.is_none_or(|own| own.controller(controller).is_none()),
        }
    }

    fn prefab_has(&self, prefab: &str, controller: &str) -> bool {
        self.world.app().prefab_controllers(prefab).into_iter().flatten().any(|(name, _)| name == controller)
    }

    /// Adds a placement under this key.
    pub fn place(&mut self, prefab: Option<&str>, at: Vec2, key: Key) -> Done {
        self.writable()?;
        let mut node = Node::new();
        node.key = key;
        node.set_text("prefab", prefab.unwrap_or_default());
        let is_2d = self.world.app().controllers().any(|name| name == TRANSFORM);
        if prefab.map_or(is_2d, |prefab| self.prefab_has(prefab, TRANSFORM)) {
            node.patch_controller(TRANSFORM, &self.for_file(&position_patch(at))?);
        }
        self.made.push(NodeAddress::of(node.key));
        self.files[0].add(node, None);
        Ok(())
    }

    fn reparent(&mut self, node: Actor, parent: Option<Actor>) -> Done {
        let (key, world) = (self.own_key(node)?, self.world);
        if std::iter::successors(parent, |&above| world.parent(above)).any(|above| above == node) {
            return Err("an actor cannot go below itself".into());
        }
        let siblings = parent.into_iter().flat_map(|parent| world.children(parent));
        let mut inherited = siblings.filter(|&it| self.placements.row(it).is_some_and(|row| row.from_prefab));
        if let Some(name) = world.name(node).filter(|name| inherited.any(|it| world.name(it) == Some(name))) {
            return Err(format!("it would override the prefab's own `{name}`; rename it first"));
        }
        let new_parent = parent.map(|parent| self.key(parent)).transpose()?;
        let mut moved = self.files[0].take(key).ok_or(GONE)?;
        if let Ok(before) = world.value_of(node, TRANSFORM) {
            let mut candidate = world.clone();
            Change::Reparent(node, parent).apply(&mut candidate)?;
            let after = candidate.value_of(node, TRANSFORM).map_err(|error| error.to_string())?;
            if let Some(change) = patch::between(&before, &after) {
                moved.patch_controller(TRANSFORM, &self.for_file(&change)?);
            }
        }
        self.files[0].add(moved, new_parent);
        Ok(())
    }

    /// Gives a field, or with an empty path the whole controller, the value that it inherits.
    pub fn revert(&mut self, node: Actor, controller: &str, path: &[Name]) -> Done {
        let inherited = self.inherits(node, controller) || self.placements.row(node).is_some_and(|it| it.from_prefab);
        let node = self.node(node)?;
        let rest = node.controller(controller).map(|fields| patch::without(fields, path));
        node.set_controller(controller, rest.filter(|rest| *rest != Value::Unit || !inherited));
        Ok(())
    }

    /// The description of a node as it would stand at the top of a level.
    pub fn copy_for_clipboard(&mut self, node: Actor) -> Result<Node, String> {
        let mut copy = self.files[0].find(self.own_key(node)?).ok_or(GONE)?.copy();
        if let Ok(at) = self.world.world_position(node)
            && self.world.parent(node).is_some()
        {
            copy.patch_controller(TRANSFORM, &self.for_file(&position_patch(at))?);
        }
        Ok(copy)
    }

    /// Adds copies beside the originals, `offset` away.
    pub fn duplicate(&mut self, nodes: &[Actor], offset: Vec2) -> Done {
        let mut names = self.names();
        for &node in nodes {
            let mut copy = self.files[0].find(self.own_key(node)?).ok_or(GONE)?.copy();
            copy.drop_outer_comments();
            if let Ok(transform) = self.world.of::<Transform>(node) {
                copy.patch_controller(TRANSFORM, &self.for_file(&position_patch(transform.position + offset))?);
            }
            let parent = self.world.parent(node).map(|parent| self.key(parent)).transpose()?;
            self.add_copy(copy, parent, &mut names);
        }
        Ok(())
    }

    pub fn paste(&mut self, nodes: Vec<Node>) -> Done {
        let mut names = self.names();
        self.writable()?;
        for node in nodes {
            self.add_copy(node, None, &mut names);
        }
        Ok(())
    }

    /// Adds a copy, and renames it if its name is taken: a second node of one name would make the links to the first
    /// ambiguous. No id may repeat either, also below it. Links within the copy follow both.
    fn add_copy(&mut self, mut node: Node, parent: Option<Key>, names: &mut BTreeSet<String>) {
        let mut renames = Vec::new();
        let mut make_unique = |node: &mut Node, field| {
            if let Some(old) = node.text(field).filter(|name| !names.insert((*name).into())).map(String::from) {
                let new = unused_name(&old, names);
                node.set_text(field, &new);
                renames.push((old, new));
            }
        };
        make_unique(&mut node, "name");
        each_node(&mut node, &mut |node| make_unique(node, "id"));
        // An id comes first, as it does when a link is followed.
        for (old, new) in renames.iter().rev() {
            each_node(&mut node, &mut |node| {
                if node.links_to("", old) {
                    node.relink("", old, new);
                }
            });
        }
        self.made.push(NodeAddress::of(node.key));
        self.files[0].add(node, parent);
    }
}

/// Visits a node and all below it.
fn each_node(node: &mut Node, visit: &mut dyn FnMut(&mut Node)) {
    visit(node);
    for child in &mut node.children {
        each_node(child, visit);
    }
}

/// A numbered name that is not in `names`, and is added to them: `door 2` for `door`, and `door 3` for `door 2`.
fn unused_name(name: &str, names: &mut BTreeSet<String>) -> String {
    let stem = name.rsplit_once(' ').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |it| it.0);
    let first = if names.contains(name) { 2 } else { 1 };
    (first..).map(|number| format!("{stem} {number}")).find(|name| names.insert(name.clone())).unwrap_or_default()
}
