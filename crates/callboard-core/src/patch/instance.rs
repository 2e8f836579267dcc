//! One loaded level, one level's travellers, or one spawn of a prefab.

use super::baseline::{BaseNode, Baseline, Sample};
use super::matching::Pairing;
use super::trees;
use crate::base::{Actor, LevelId, NameKind, Value};
use crate::catalog::Catalog;
use crate::spawn::Recipe;
use crate::world_ref::WorldRef;
use smol_str::SmolStr;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Level(LevelId),
    /// The nodes of a level that live on without it. Some may be in a loaded copy of it too.
    Travellers,
    Spawn,
    /// A spawn in a save of format 1 that several prefabs could have made. It takes only what it cannot do without.
    DoubtfulSpawn,
}

pub(super) struct Instance {
    pub source: Source,
    /// What this build calls its level or prefab.
    pub name: SmolStr,
    pub pairing: Rc<Pairing>,
    /// The handles that its nodes were given, alive or not, by their old numbers.
    pub members: BTreeMap<usize, Actor>,
    /// The same by their new numbers, with those of the added nodes once they are placed.
    pub handles: Vec<Option<Actor>>,
}

/// A node that is in both baselines.
#[derive(Clone, Copy)]
pub(super) struct Matched<'a> {
    pub handle: Actor,
    pub old: &'a BaseNode,
    pub new: &'a BaseNode,
}

impl Instance {
    pub fn new(source: Source, name: SmolStr, pairing: Rc<Pairing>, members: BTreeMap<usize, Actor>) -> Self {
        let mut handles = vec![None; pairing.new.nodes.len()];
        for (&old, &handle) in &members {
            if let Some(new) = pairing.new_of[old] {
                handles[new] = Some(handle);
            }
        }
        Self { source, name, pairing, members, handles }
    }

    pub fn is_of_level(&self) -> bool {
        matches!(self.source, Source::Level(_) | Source::Travellers)
    }

    /// Such as ``level `cave` ``.
    pub fn label(&self) -> String {
        if self.is_of_level() { NameKind::Level } else { NameKind::Prefab }.label(&self.name)
    }

    pub fn recipe<'a>(&self, catalog: &'a Catalog) -> &'a Recipe {
        let content = &catalog.content;
        let level = || content.levels.get(&self.name).map(|level| &level.recipe);
        if self.is_of_level() { level() } else { content.prefabs.get(&self.name) }.expect("it has a new baseline")
    }

    pub fn matched(&self, old: usize) -> Option<Matched<'_>> {
        let (pairing, handle) = (&self.pairing, *self.members.get(&old)?);
        Some(Matched { handle, old: &pairing.old.nodes[old], new: &pairing.new.nodes[pairing.new_of[old]?] })
    }

    /// An old value of one of its nodes, with the world's handles.
    pub fn old_value<'a>(&self, world: WorldRef, node: Actor, sample: &'a Sample) -> Cow<'a, Value> {
        self.localized(world, node, sample, &self.pairing.old, |at| self.members.get(&at).copied())
    }

    /// Likewise a new one. A node that is yet to be added has a stand-in, which [`resolve`](Self::resolve) replaces.
    pub fn new_value<'a>(&self, world: WorldRef, node: Actor, sample: &'a Sample) -> Cow<'a, Value> {
        let stand_in =
            |at: usize| self.pairing.added[at].then_some(Actor { slot: at as u32, generation: NonZeroU32::MAX });
        self.localized(world, node, sample, &self.pairing.new, |at| self.handles[at].or(stand_in(at)))
    }

    /// Returns a whole new value that is ready to be written. The added nodes must have been placed.
    pub fn resolved_value(&self, world: WorldRef, node: Actor, sample: &Sample) -> Value {
        let mut tree = self.new_value(world, node, sample).into_owned();
        self.resolve(world, node, &mut tree);
        tree
    }

    fn localized<'a>(
        &self,
        world: WorldRef,
        node: Actor,
        sample: &'a Sample,
        baseline: &Baseline,
        handle_of: impl Fn(usize) -> Option<Actor>,
    ) -> Cow<'a, Value> {
        let mut tree = Cow::Borrowed(&sample.tree);
        if sample.has_references {
            let level = self.level_of(world, node).map_or("", |(_, name)| name);
            trees::visit(tree.to_mut(), &|value| {
                if let Value::Actor(actor) = value {
                    *actor = baseline.numbers.get(actor).and_then(|&at| handle_of(at)).unwrap_or(Actor::NOBODY);
                } else if trees::is_link(value) && value.field("level") == Some(&Value::Text(String::new())) {
                    trees::set(value, &["level".into()], Some(Value::Text(level.into())));
                }
            });
        }
        tree
    }

    /// Makes a new value fit to be written: it gets the added nodes' handles, and its links their level's copy.
    pub fn resolve(&self, world: WorldRef, node: Actor, tree: &mut Value) {
        let level = self.level_of(world, node);
        trees::visit(tree, &|value| match (&mut *value, level) {
            (Value::Actor(actor), _) if actor.generation == NonZeroU32::MAX => {
                *actor = self.handles.get(actor.slot as usize).copied().flatten().unwrap_or(Actor::NOBODY);
            }
            (link, Some((id, name)))
                if trees::is_link(link) && link.field("level") == Some(&Value::Text(name.into())) =>
            {
                trees::set(link, &["copy".into()], Value::of(&Some(id)).ok());
            }
            _ => {}
        });
    }

    /// The level that a link without one means.
    fn level_of<'a>(&self, world: WorldRef<'a>, node: Actor) -> Option<(LevelId, &'a str)> {
        let levels = &world.records.state.levels;
        let level = match self.source {
            Source::Level(id) => levels.get(id),
            Source::Travellers => None,
            Source::Spawn | Source::DoubtfulSpawn => levels.numbered(world.nodes()[node].level),
        };
        level.map(|level| (level.id, &*level.name))
    }
}
