//! A change that was made in play, with what its handles stood for.
//!
//! A handle means nothing once the level has been restarted, edited or played again. What it stood for is noted when
//! the change is made, so that the change can still be kept or made again after any of those.

use std::collections::BTreeMap;

use callboard_2d::Transform;
use callboard_core::{Actor, Inspect, World};
use serde::{Deserialize, Serialize};

use super::{
    change::{Change, TRANSFORM},
    document::Key,
    loaded_level::Placements,
    play::NodeValues,
    state::main_controller,
};

/// Where a node of a played world comes from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Identity {
    /// A node of a level's file, or the one that an actor which was placed in play becomes when it is kept.
    Placed(Key),
    /// A part or child that such a node has from its prefab. Without a name, it is known by its place.
    Inherited { parent: Box<Identity>, name: Option<String>, index: usize },
    /// The game has spawned it from this prefab.
    Spawned(String),
    /// No file that is open describes it.
    Unknown,
}

impl Identity {
    /// The node of the level that it is, or is below.
    pub fn placement(&self) -> Option<Key> {
        match self {
            Self::Placed(key) => Some(*key),
            Self::Inherited { parent, .. } => parent.placement(),
            Self::Spawned(_) | Self::Unknown => None,
        }
    }

    /// Its handle in a world in which `placed` finds the level's nodes, if it is part of the level.
    pub fn find(&self, world: &World, placed: &impl Fn(Key) -> Option<Actor>) -> Option<Actor> {
        match self {
            Self::Placed(key) => placed(*key),
            Self::Inherited { parent, name, index } => {
                let mut children = world.children(parent.find(world, placed)?);
                match name {
                    Some(name) => children.find(|&child| world.name(child) == Some(name)),
                    None => children.nth(*index),
                }
            }
            Self::Spawned(_) | Self::Unknown => None,
        }
    }
}

/// A node that a change names.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Subject {
    pub handle: Actor,
    pub identity: Identity,
    /// The node's name, or else the controller that says most about it.
    pub label: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Status {
    Pending,
    /// The tuning has been written to the document.
    Kept,
    /// The user has been told that it cannot be kept.
    Refused,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tuning {
    /// Names the tuning, and the node that keeping it adds if it places an actor.
    pub key: Key,
    pub change: Change,
    pub status: Status,
    /// One for each handle in the change, the changed node first.
    pub subjects: Vec<Subject>,
    /// Whether its handles are those of an earlier run.
    #[serde(skip)]
    pub is_from_script: bool,
    /// Whether the next tuning is of the same edit, as in a drag. Start hooks have their say after an edit's last.
    #[serde(skip)]
    pub continues: bool,
    /// Whether its actor would not start with it. Start hooks are then never given it.
    #[serde(skip)]
    pub fails_to_start: bool,
    /// The values that its node had before it, unless a level places that node.
    #[serde(skip)]
    pub before: Option<NodeValues>,
}

impl Tuning {
    pub fn new(change: Change) -> Self {
        let (subjects, before) = (Vec::new(), None);
        let (key, status) = (Key::fresh(), Status::Pending);
        Self { key, change, status, subjects, is_from_script: false, continues: false, fails_to_start: false, before }
    }

    /// The node that it gives other values or controllers, which start hooks may work something out from.
    pub fn configured_node(&self) -> Option<Actor> {
        match self.change {
            // The handle of one that could not be made in this run is of another.
            _ if self.is_from_script || self.fails_to_start => None,
            Change::Fields(node, ..) | Change::Var(node, ..) | Change::Tag(node, ..) => Some(node),
            Change::RemoveController(node, _) => Some(node),
            _ => None,
        }
    }

    /// Its change with the handles that `find` gives for its subjects, or the first subject that it has none for.
    pub fn change_for(&self, find: impl Fn(&Subject) -> Option<Actor>) -> Result<Change, &Subject> {
        let handles = self.subjects.iter().map(|subject| Ok((subject.handle, find(subject).ok_or(subject)?)));
        let handles = handles.collect::<Result<BTreeMap<_, _>, &Subject>>()?;
        let mut change = self.change.clone();
        change.visit_handles(&mut |handle| *handle = handles.get(handle).copied().unwrap_or(*handle));
        Ok(change)
    }
}

/// Makes tunings in a played world, and knows where that world's nodes come from.
#[derive(Default)]
pub(crate) struct Tuner {
    placements: Placements,
    /// The level that is open, if it has no file here. Its nodes then have no keys that last.
    read_only_level: Option<String>,
    /// The actors that were placed in play, each with its tick and its tuning's key.
    placed: BTreeMap<Actor, (u64, Key)>,
}

impl Tuner {
    pub fn new(placements: Placements, read_only_level: Option<String>) -> Self {
        Self { placements, read_only_level, placed: BTreeMap::new() }
    }

    /// Forgets the actors that were placed after a tick, whose handles will be given out again.
    pub fn cut(&mut self, tick: u64) {
        self.placed.retain(|_, (placed_at, _)| *placed_at <= tick);
    }

    /// Makes a tuning, for the first time or again. Returns the actor that it spawned, if any.
    pub fn apply(&mut self, tuning: &mut Tuning, world: &mut World) -> Result<Option<Actor>, String> {
        if tuning.is_from_script || tuning.subjects.is_empty() {
            self.placements.update_handles(world);
            let is_kept = tuning.status == Status::Kept;
            tuning.change = match tuning.change_for(|subject| self.find(subject, world)) {
                // The level itself now has what was placed, and lacks what was deleted.
                Ok(_) if is_kept && self.placements.node(tuning.key).is_some() => return Ok(None),
                Err(_) if is_kept => return Ok(None),
                Err(subject) => return Err(format!("{} is not there", subject.label)),
                Ok(change) => change,
            };
            let mut subjects = Vec::new();
            tuning.change.visit_handles(&mut |&mut handle| {
                subjects.push(Subject { handle, identity: self.identify(handle, world), label: label(world, handle) });
            });
            (tuning.subjects, tuning.is_from_script) = (subjects, false);
        }
        let spawned = tuning.configured_node().filter(|_| !matches!(tuning.subjects[0].identity, Identity::Placed(_)));
        tuning.before = spawned.map(|node| NodeValues::read(world, node));
        let made = world.edit(|cx| {
            let made = tuning.change.make(cx)?;
            // What is put elsewhere was not on its way there, so it must not push, carry or sweep through anything.
            if let Change::Fields(node, controller, fields) = &tuning.change
                && controller == TRANSFORM
                && fields.0.field("position").is_some()
            {
                let transform = cx.of_mut::<Transform>(*node)?;
                transform.teleport(transform.position);
            }
            Ok::<_, callboard_core::Error>(made)
        });
        let made = made.map_err(|error| error.to_string())?;
        self.placed.extend(made.map(|actor| (actor, (world.tick(), tuning.key))));
        Ok(made)
    }

    fn identify(&self, node: Actor, world: &World) -> Identity {
        let is_read_only =
            |(id, name)| world.level_of(node) == Some(id) && Some(name) == self.read_only_level.as_deref();
        let row = self.placements.row(node).filter(|_| !world.levels().any(is_read_only));
        if let Some((_, key)) = self.placed.get(&node).filter(|(tick, _)| *tick <= world.tick()) {
            return Identity::Placed(*key);
        } else if let Some(row) = row.filter(|row| !row.address.is_inherited()) {
            return Identity::Placed(row.address.key);
        } else if let Some(prefab) = world.spawned_from(node) {
            return Identity::Spawned(prefab.into());
        }
        let Some(parent) = world.parent(node) else { return Identity::Unknown };
        let index = world.children(parent).position(|child| child == node).unwrap_or_default();
        match self.identify(parent, world) {
            parent if parent.placement().is_some() => {
                Identity::Inherited { parent: Box::new(parent), name: world.name(node).map(Into::into), index }
            }
            _ => Identity::Unknown,
        }
    }

    /// The handle that a subject of an earlier run has in this one.
    fn find(&self, subject: &Subject, world: &World) -> Option<Actor> {
        if subject.identity.placement().is_some() {
            // Of several copies of a streamed level, it is in the one that has its old handle, if any has.
            if world.is_alive(subject.handle) && self.identify(subject.handle, world) == subject.identity {
                return Some(subject.handle);
            }
            let in_play = |key| self.placed.iter().find(|(_, placed)| placed.1 == key).map(|(&actor, _)| actor);
            return subject.identity.find(world, &|key| self.placements.node(key).or_else(|| in_play(key)));
        }
        // Anything else has its old handle, unless the level has gained or lost nodes. Then it is found only if no
        // other node has its label.
        let is_alike = |&node: &Actor| world.is_alive(node) && label(world, node) == subject.label;
        if is_alike(&subject.handle) {
            return Some(subject.handle);
        }
        let mut alike = world.actors::<()>().filter(is_alike);
        alike.next().filter(|_| alike.next().is_none())
    }
}

fn label(world: &World, node: Actor) -> String {
    world.name(node).or(main_controller(world, node)).unwrap_or("actor").into()
}
