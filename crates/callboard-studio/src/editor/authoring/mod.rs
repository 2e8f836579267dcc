//! Writes changes to a world into the files that the world came from.

mod copies;
mod links;
mod new_prefabs;
mod parts;
mod prefabs;
mod unpack;

use std::collections::BTreeSet;

use callboard_2d::{Spatial, Transform, Vec2};
use callboard_core::{Actor, Inspect, Value, World};

pub(crate) use self::new_prefabs::NewPrefab;
use super::{
    Done,
    change::{Change, TRANSFORM, position_patch},
    document::{ContentFiles, Key, Layer, Node},
    loaded_level::{LoadedLevel, NodeAddress, Placements},
    overrides::{Overrides, Setting},
    patch::{self, Name},
    state::{EditorState, lineage},
};

/// Changes a copy of the document's files. Nothing is checked here but what loading them could not tell.
pub(crate) struct DocumentWriter<'a> {
    pub files: ContentFiles,
    /// The nodes to select afterwards, if any were made.
    pub made: Vec<NodeAddress>,
    /// The values that it has written, for the check against `construct`.
    pub overrides: Overrides,
    /// What the status bar is to say of the edit.
    pub notice: Option<String>,
    /// The index of the file that is shown, and the root of the open prefab if there is one.
    file: usize,
    root: Option<Key>,
    state: &'a EditorState,
    /// The edited world that the changes' handles refer to.
    world: &'a World,
    placements: &'a Placements,
}

const GONE: &str = "this actor is no longer in the level";
const MADE_BY_HOOK: &str = "a hook made this actor, so it is not in the level";

impl<'a> DocumentWriter<'a> {
    pub fn new(state: &'a EditorState, loaded_level: &'a LoadedLevel, files: ContentFiles) -> Self {
        let (made, overrides, notice) = Default::default();
        let (world, placements) = (&loaded_level.world, &loaded_level.placements);
        let (file, root) = state.document.open_prefab(&files).unzip();
        Self { files, made, overrides, notice, file: file.unwrap_or(0), root, state, world, placements }
    }

    pub fn writable(&self) -> Done {
        self.state.document.why_read_only().map_or(Ok(()), |why| Err(why.into()))
    }

    /// The description of a node: its placement, or an override that is added for it.
    fn key(&mut self, node: Actor) -> Result<Key, String> {
        self.writable()?;
        let row = self.placements.row(node).ok_or(MADE_BY_HOOK)?;
        if !row.address.is_inherited() {
            return Ok(row.address.key);
        }
        let (name, is_part) = (self.name_to_override_by(node)?, self.world.is_part(node));
        let parent = self.node(self.world.parent(node).ok_or(GONE)?)?;
        if let Some(child) = parent.children.iter().find(|child| child.text("name") == Some(&name)) {
            return Ok(child.key);
        }
        let mut child = Node::new();
        let key = child.key;
        child.is_part = is_part;
        child.set_text("name", &name);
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

    /// The description of a node that the level or the open prefab itself puts there.
    fn own_key(&self, node: Actor) -> Result<Key, String> {
        self.writable()?;
        match self.placements.row(node) {
            Some(row) if row.from_prefab => {
                Err("this comes from a prefab, and stays with it; open the prefab, or unpack this copy".into())
            }
            Some(row) => Ok(row.address.key),
            None => Err(MADE_BY_HOOK.into()),
        }
    }

    /// The same, for a node that is to be taken from its place or copied.
    fn movable_key(&self, node: Actor) -> Result<Key, String> {
        let key = self.own_key(node)?;
        if Some(key) == self.root { Err("this is the root of the open prefab, and stays so".into()) } else { Ok(key) }
    }

    /// The descriptions of the level, or of the open prefab.
    fn nodes(&self) -> Vec<&Node> {
        let Some(root) = self.root.and_then(|key| self.files[self.file].find(key)) else {
            return self.files[0].nodes();
        };
        let mut nodes = Vec::new();
        root.walk(&mut |node| nodes.push(node));
        nodes
    }

    /// Every name and id that they give.
    fn names(&self) -> BTreeSet<String> {
        names_of(self.nodes())
    }

    /// What a node with no other parent goes below: nothing in a level, and the root in a prefab.
    fn top(&self) -> Option<Actor> {
        self.placements.node(self.root?)
    }

    /// A position in the world as a child of `parent` has it.
    fn position_in(&self, parent: Option<Actor>, at: Vec2) -> Vec2 {
        parent.and_then(|parent| self.world.world_pose(parent).ok()).map_or(at, |pose| pose.to_local(at))
    }

    fn set_position(&mut self, node: &mut Node, position: Vec2) -> Done {
        node.patch_controller(TRANSFORM, &self.for_file(&position_patch(position))?);
        Ok(())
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
                let (is_inherited, key) = (self.inherits(*node, controller), self.key(*node)?);
                self.remove_controller(key, controller, is_inherited)?;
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
                let key = self.movable_key(*node)?;
                for gone in self.overrides_of(key).into_iter().chain([key]) {
                    self.files.iter_mut().find_map(|file| file.take(gone));
                }
            }
            Change::Reparent(node, parent) => self.reparent(*node, *parent)?,
            Change::Place(prefab, at) => self.place(prefab.as_deref(), *at, Key::fresh())?,
        }
        Ok(())
    }

    /// Overrides fields of a controller, or with `is_new` adds the controller.
    fn set_fields(&mut self, key: Key, controller: &str, fields: &Value, is_new: bool) -> Done {
        let written = patch::arguments(self.for_file(fields)?);
        self.at(key)?.keeping_comments(|node| {
            // A controller that was left out comes back as its prefab has it, with these fields on top.
            let comes_back = node.lists("without", controller) && node.controller(controller).is_none();
            if comes_back {
                node.set_listed("without", controller, false);
            }
            if !comes_back || written != Value::Unit {
                node.patch_controller(controller, &written);
            }
        });
        // A new controller may need all of its fields in order to load, whatever becomes of them.
        for (path, value) in patch::leaves(fields).into_iter().filter(|_| !is_new) {
            self.overrides.insert((key, Setting::Field(controller.into(), path)), value.clone());
        }
        Ok(())
    }

    fn remove_controller(&mut self, key: Key, controller: &str, is_inherited: bool) -> Done {
        self.at(key)?.keeping_comments(|node| {
            node.set_controller(controller, None);
            node.set_listed("without", controller, is_inherited);
        });
        Ok(())
    }

    fn set_var(&mut self, key: Key, name: &str, value: Option<&Value>) -> Done {
        let written = value.map(|value| self.for_file(value)).transpose()?;
        let node = self.at(key)?;
        if written.is_none() && node.var(name).is_none() {
            return Err(format!("the variable `{name}` comes from the prefab"));
        }
        node.keeping_comments(|node| node.set_var(name, written));
        self.overrides.extend(value.map(|value| ((key, Setting::Var(name.into())), value.clone())));
        Ok(())
    }

    fn set_tag(&mut self, key: Key, tag: &str, tagged: bool) -> Done {
        let node = self.at(key)?;
        if !tagged && !node.lists("tags", tag) {
            return Err(format!("the tag `{tag}` comes from the prefab"));
        }
        node.keeping_comments(|node| node.set_listed("tags", tag, tagged));
        Ok(())
    }

    /// Whether a node would have a controller if its own description did not name it.
    fn inherits(&self, node: Actor, controller: &str) -> bool {
        let Some(row) = self.placements.row(node) else { return false };
        if let Some(prefab) = &row.prefab {
            return self.prefab_has(prefab, controller);
        }
        let Some(resolved) = self.resolved(node).filter(|_| row.from_prefab) else { return false };
        let (own, inherited): (Vec<_>, Vec<_>) = resolved.layers.iter().partition(|layer| self.is_own(layer.node.key));
        // What a prefab in code gives its parts is not known here, but a controller that no file names is from there.
        let is_unnamed = own.iter().all(|layer: &Layer| layer.node.controller(controller).is_none());
        self.gives(&inherited, controller).unwrap_or(is_unnamed)
    }

    fn is_own(&self, key: Key) -> bool {
        self.files[self.file].root_of(key).is_some_and(|root| self.root.is_none_or(|open| open == root.key))
    }

    /// Whether these layers give a node a controller. It is `None` if none of them mentions it.
    fn gives(&self, layers: &[Layer], controller: &str) -> Option<bool> {
        layers.iter().rev().find_map(|Layer { node, .. }| match node.prefab() {
            _ if node.controller(controller).is_some() => Some(true),
            _ if node.lists("without", controller) => Some(false),
            prefab => Some(self.prefab_has(prefab?, controller)),
        })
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
        if prefab.map_or(self.is_2d(), |prefab| self.prefab_has(prefab, TRANSFORM)) {
            self.set_position(&mut node, self.position_in(self.top(), at))?;
        }
        self.made.push(NodeAddress::of(node.key));
        self.files[self.file].add(node, self.root);
        Ok(())
    }

    fn reparent(&mut self, node: Actor, parent: Option<Actor>) -> Done {
        let (key, world, parent) = (self.movable_key(node)?, self.world, parent.or(self.top()));
        if parent.is_some_and(|parent| lineage(world, parent).any(|above| above == node)) {
            return Err("an actor cannot go below itself".into());
        }
        let siblings = parent.into_iter().flat_map(|parent| world.children(parent));
        let mut inherited = siblings.filter(|&it| self.placements.row(it).is_some_and(|row| row.from_prefab));
        if let Some(name) = world.name(node).filter(|name| inherited.any(|it| world.name(it) == Some(name))) {
            return Err(format!("it would override the prefab's own `{name}`; rename it first"));
        }
        let new_parent = parent.map(|parent| self.key(parent)).transpose()?;
        let mut moved = self.files[self.file].take(key).ok_or(GONE)?;
        self.keep_in_place(node, &mut moved, parent)?;
        self.files[self.file].add(moved, new_parent);
        Ok(())
    }

    /// Gives a node's description the transform with which it stays where it is below another parent.
    fn keep_in_place(&mut self, node: Actor, description: &mut Node, parent: Option<Actor>) -> Done {
        if let Ok(before) = self.world.value_of(node, TRANSFORM)
            && self.world.parent(node) != parent
        {
            let mut candidate = self.world.clone();
            Change::Reparent(node, parent).apply(&mut candidate)?;
            let after = candidate.value_of(node, TRANSFORM).map_err(|error| error.to_string())?;
            if let Some(change) = patch::between(&before, &after) {
                description.patch_controller(TRANSFORM, &self.for_file(&change)?);
            }
        }
        Ok(())
    }

    /// Puts nodes below a new actor at this position in the world, where they stay as they are. Returns its key.
    pub fn group(&mut self, nodes: &[Actor], name: &str, at: Vec2) -> Result<Key, String> {
        let (world, mut nodes, mut group) = (self.world, nodes.to_vec(), Node::new());
        nodes.sort_by_key(|&node| self.placements.index_of(node));
        let shared = nodes.first().and_then(|&first| world.parent(first));
        let parent = shared.filter(|_| nodes.iter().all(|&node| world.parent(node) == shared)).or(self.top());
        let (key, at, is_2d) = (group.key, self.position_in(parent, at), self.is_2d());
        // Parts stay parts of their actor only if all that is between them is a part too.
        group.is_part = parent == shared && nodes.iter().any(|&node| world.is_part(node));
        group.set_text("name", name);
        if is_2d {
            self.set_position(&mut group, at)?;
        }
        for node in nodes {
            let key = self.movable_key(node)?;
            let mut member = self.files[self.file].take(key).ok_or(GONE)?;
            self.keep_in_place(node, &mut member, parent)?;
            if let Ok(position) = world.world_position(node) {
                let own = world.of::<Transform>(node).ok().filter(|_| world.parent(node) == parent);
                let position = own.map_or_else(|| self.position_in(parent, position), |own| own.position);
                self.set_position(&mut member, position - at)?;
            } else if is_2d && world.children(node).next().is_some() {
                self.set_position(&mut member, -at)?;
            }
            group.adopt(member);
        }
        let parent = parent.map(|parent| self.key(parent)).transpose()?;
        self.files[self.file].add(group, parent);
        self.made = vec![NodeAddress::of(key)];
        Ok(key)
    }

    /// A name that no description of the level or the open prefab has: this one if it is free.
    pub fn free_name(&self, name: &str) -> String {
        let mut names = self.names();
        if names.contains(name) { unused_name(name, &mut names) } else { name.into() }
    }

    fn is_2d(&self) -> bool {
        self.world.app().controllers().any(|name| name == TRANSFORM)
    }

    /// Gives a field, or with an empty path the whole controller, the value that it inherits.
    pub fn revert(&mut self, node: Actor, controller: &str, path: &[Name]) -> Done {
        let Some(row) = self.placements.row(node).filter(|row| !row.address.is_inherited()) else { return Ok(()) };
        let (inherited, key) = (self.inherits(node, controller), self.key(node)?);
        self.at(key)?.keeping_comments(|node| {
            let rest = node.controller(controller).map(|fields| patch::without(fields, path));
            node.set_controller(controller, rest.filter(|rest| *rest != Value::Unit || !inherited));
        });
        if row.from_prefab {
            self.drop_if_empty(key);
        }
        Ok(())
    }

    /// Takes out an override that no longer says anything.
    fn drop_if_empty(&mut self, key: Key) {
        if self.files[self.file].find(key).is_some_and(|node| node.is_only_a_name() && !node.has_comments()) {
            self.files[self.file].take(key);
        }
    }
}

fn names_of<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> BTreeSet<String> {
    nodes.into_iter().flat_map(|node| [node.text("name"), node.text("id")]).flatten().map(Into::into).collect()
}

/// A numbered name that is not in `names`, and is added to them: `door 2` for `door`, and `door 3` for `door 2`.
fn unused_name(name: &str, names: &mut BTreeSet<String>) -> String {
    let stem = name.rsplit_once(' ').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |it| it.0);
    let first = if names.contains(name) { 2 } else { 1 };
    (first..).map(|number| format!("{stem} {number}")).find(|name| names.insert(name.clone())).unwrap_or_default()
}
