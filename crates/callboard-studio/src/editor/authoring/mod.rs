//! Writes changes to a world into the files that the world came from.

use std::collections::BTreeSet;

use crate::editor::patch::Name;
use callboard_2d::{Spatial, Transform, Vec2};
use callboard_core::{Actor, Inspect, Value, World};

use super::{
    change::{Change, TRANSFORM, position_patch},
    document::{Key, Node, Sheets},
    patch,
    stage::{Placements, Spot},
};

/// Changes a copy of the document's sheets. Nothing is checked here but what loading them could not tell.
pub(crate) struct Author<'a> {
    pub sheets: Sheets,
    /// The nodes to select afterwards, if any were made.
    pub made: Vec<Spot>,
    world: &'a World,
    placements: &'a Placements,
    read_only: Option<&'a str>,
}

type Done = Result<(), String>;

const GONE: &str = "this actor is no longer in the level";

impl<'a> Author<'a> {
    pub fn new(sheets: Sheets, world: &'a World, placements: &'a Placements, read_only: Option<&'a str>) -> Self {
        Self { sheets, made: Vec::new(), world, placements, read_only }
    }

    fn writable(&self) -> Done {
        self.read_only.map_or(Ok(()), |why| Err(why.into()))
    }

    /// The description of a node: its placement, an override that is added for it, or the prefab it was spawned from.
    fn key(&mut self, node: Actor) -> Result<Key, String> {
        let Some(row) = self.placements.row(node) else {
            let Some(prefab) = self.world.spawned_from(node) else {
                return Err(self.read_only.unwrap_or("no level or prefab file describes this actor").into());
            };
            return self.prefab_key(prefab);
        };
        self.writable()?;
        if !row.spot.is_inherited() {
            return Ok(row.spot.key);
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

    fn prefab_key(&self, prefab: &str) -> Result<Key, String> {
        let key = self.sheets.iter().find_map(|sheet| sheet.prefab(prefab));
        key.ok_or_else(|| format!("the prefab `{prefab}` is made in code"))
    }

    fn at(&mut self, key: Key) -> Result<&mut Node, String> {
        self.sheets.iter_mut().find_map(|sheet| sheet.find_mut(key)).ok_or_else(|| GONE.into())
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
            Some(row) => Ok(row.spot.key),
            None => Err("a hook made this actor, so it is not in the level".into()),
        }
    }

    /// What a link calls a node. One that nothing names alone gets an id.
    fn link_to(&mut self, target: Actor) -> Result<String, String> {
        let row = self.placements.row(target).ok_or("a file can only link to what its level places")?;
        let only = self.world.name(target).filter(|name| self.world.named(name).count() == 1);
        let id = self.sheets[0].find(row.spot.key).filter(|_| !row.spot.is_inherited()).and_then(|it| it.text("id"));
        if let Some(name) = id.or(only) {
            return Ok(name.into());
        }
        let id = unused(self.world.name(target).or(row.prefab.as_deref()).unwrap_or("actor"), &mut self.names());
        self.node(target)?.set_text("id", &id);
        Ok(id)
    }

    fn names(&self) -> BTreeSet<String> {
        self.sheets[0].names()
    }

    fn for_file(&mut self, value: &Value) -> Result<Value, String> {
        patch::for_file(value, &mut |target| self.link_to(target))
    }

    pub fn apply(&mut self, change: &Change) -> Done {
        match change {
            Change::Fields(node, controller, fields) => {
                let fields = patch::arguments(self.for_file(&fields.0)?);
                let node = self.node(*node)?;
                if node.lists("without", controller) && node.controller(controller).is_none() {
                    node.set_listed("without", controller, false);
                } else {
                    node.patch_controller(controller, &fields);
                }
            }
            Change::RemoveController(node, controller) => {
                let inherited = self.inherits(*node, controller);
                let node = self.node(*node)?;
                node.set_controller(controller, None);
                node.set_listed("without", controller, inherited);
            }
            Change::Var(node, name, value) => {
                let value = value.as_ref().map(|value| self.for_file(&value.0)).transpose()?;
                let node = self.node(self.world.actor_of(*node).ok_or(GONE)?)?;
                if value.is_none() && !node.has_var(name) {
                    return Err(format!("the variable `{name}` comes from the prefab"));
                }
                node.set_var(name, value);
            }
            Change::Name(node, name) => {
                let key = self.own_key(*node)?;
                self.at(key)?.set_text("name", name);
            }
            Change::Tag(node, tag, tagged) => {
                let node = self.node(*node)?;
                if !tagged && !node.lists("tags", tag) {
                    return Err(format!("the tag `{tag}` comes from the prefab"));
                }
                node.set_listed("tags", tag, *tagged);
            }
            Change::Resource(..) => return Err("a resource's first value is in the game's code".into()),
            Change::Destroy(node) => {
                let key = self.own_key(*node)?;
                self.sheets[0].take(key);
            }
            Change::Reparent(node, parent) => self.reparent(*node, *parent)?,
            Change::Place(prefab, at) => self.place(prefab.as_deref(), *at)?,
        }
        Ok(())
    }

    fn inherits(&self, node: Actor, controller: &str) -> bool {
        let Some(row) = self.placements.row(node) else { return false };
        let own = self.sheets[0].find(row.spot.key).filter(|_| !row.spot.is_inherited());
        match &row.prefab {
            Some(prefab) => self.prefab_has(prefab, controller),
            None => row.from_prefab && own.is_none_or(|own| own.controller(controller).is_none()),
        }
    }

    fn prefab_has(&self, prefab: &str, controller: &str) -> bool {
        self.world.app().prefab_controllers(prefab).into_iter().flatten().any(|(name, _)| name == controller)
    }

    fn place(&mut self, prefab: Option<&str>, at: Vec2) -> Done {
        self.writable()?;
        let mut node = Node::new();
        node.set_text("prefab", prefab.unwrap_or_default());
        let is_2d = self.world.app().controllers().any(|name| name == TRANSFORM);
        if prefab.map_or(is_2d, |prefab| self.prefab_has(prefab, TRANSFORM)) {
            node.patch_controller(TRANSFORM, &self.for_file(&position_patch(at))?);
        }
        self.made.push(Spot::of(node.key));
        self.sheets[0].add(node, None);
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
        let mut moved = self.sheets[0].take(key).ok_or(GONE)?;
        if let Ok(before) = world.value_of(node, TRANSFORM) {
            let mut trial = world.clone();
            Change::Reparent(node, parent).apply(&mut trial)?;
            let after = trial.value_of(node, TRANSFORM).map_err(|error| error.to_string())?;
            if let Some(change) = patch::between(&before, &after) {
                moved.patch_controller(TRANSFORM, &self.for_file(&change)?);
            }
        }
        self.sheets[0].add(moved, new_parent);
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

    /// Moves what a placement says of a controller into its prefab.
    pub fn apply_to_prefab(&mut self, node: Actor, controller: &str) -> Done {
        let own = self.node(node)?;
        let prefab = own.prefab().ok_or("this actor has no prefab")?.to_owned();
        let fields = own.controller(controller).cloned().unwrap_or_default();
        own.set_controller(controller, None);
        let key = self.prefab_key(&prefab)?;
        self.at(key)?.patch_controller(controller, &fields);
        Ok(())
    }

    /// The description of a node as it would stand at the top of a level.
    pub fn lift(&mut self, node: Actor) -> Result<Node, String> {
        let mut copy = self.sheets[0].find(self.own_key(node)?).ok_or(GONE)?.copy();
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
            let mut copy = self.sheets[0].find(self.own_key(node)?).ok_or(GONE)?.copy();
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
        self.writable().map(|()| nodes.into_iter().for_each(|node| self.add_copy(node, None, &mut names)))
    }

    /// A second of one name would make the links to the first ambiguous.
    fn add_copy(&mut self, mut node: Node, parent: Option<Key>, names: &mut BTreeSet<String>) {
        for field in ["name", "id"] {
            if let Some(name) = node.text(field).filter(|name| !names.insert((*name).into())) {
                node.set_text(field, &unused(name, names));
            }
        }
        self.made.push(Spot::of(node.key));
        self.sheets[0].add(node, parent);
    }
}

/// `door 2` for `door`, and `door 3` for that.
fn unused(name: &str, names: &mut BTreeSet<String>) -> String {
    let stem = name.rsplit_once(' ').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |it| it.0);
    let first = if names.contains(name) { 2 } else { 1 };
    (first..).map(|number| format!("{stem} {number}")).find(|name| names.insert(name.clone())).unwrap_or_default()
}
