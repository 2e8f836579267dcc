//! The levels that are loaded, and the changes to them that wait for the end of the tick.

use crate::base::{Actor, Gather, LevelId, reusing_clone};
use serde::Serialize;
use smol_str::SmolStr;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Serialize)]
pub(crate) struct Loaded {
    pub id: LevelId,
    pub name: SmolStr,
    /// What its nodes have in [`Node::level`](super::Node::level).
    #[serde(skip)]
    pub number: u16,
    /// The actor that its placements were put under.
    pub anchor: Option<Actor>,
    /// The handles of the placements that a link can name.
    pub placed: Arc<BTreeMap<SmolStr, Actor>>,
    /// The handle that each of its nodes was given, to tell which travel on when it leaves.
    pub nodes: Arc<[Option<Actor>]>,
    /// `placed` the other way round, once it has been asked for.
    #[serde(skip)]
    pub names: Arc<OnceLock<BTreeMap<Actor, SmolStr>>>,
}

impl Loaded {
    /// What a link calls one of its placements.
    pub fn name_of(&self, node: Actor) -> Option<&str> {
        let reversed = || self.placed.iter().map(|(name, &node)| (node, name.clone())).gather();
        self.names.get_or_init(reversed).get(&node).map(|name| &**name)
    }
}

/// A list of levels that finds one by its number at once, since that is asked for each node.
#[derive(Default, Serialize)]
pub(crate) struct LoadedLevels {
    levels: Vec<Loaded>,
    /// By number, where each is in `levels`.
    #[serde(skip)]
    places: Vec<Option<u16>>,
}

reusing_clone!(LoadedLevels { levels, places });

impl LoadedLevels {
    pub fn push(&mut self, level: Loaded) {
        let number = usize::from(level.number);
        self.places.resize(self.places.len().max(number + 1), None);
        self.places[number] = Some(self.levels.len() as u16);
        self.levels.push(level);
    }

    pub fn retain(&mut self, stays: impl Fn(&Loaded) -> bool) {
        self.levels.retain(stays);
        self.places.fill(None);
        for (place, level) in self.levels.iter().enumerate() {
            self.places[usize::from(level.number)] = Some(place as u16);
        }
    }

    pub fn clear(&mut self) {
        self.retain(|_| false);
    }

    /// A level's number must stay as it is.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Loaded> {
        self.levels.iter_mut()
    }
}

impl Deref for LoadedLevels {
    type Target = [Loaded];
    #[inline]
    fn deref(&self) -> &[Loaded] {
        &self.levels
    }
}

#[derive(Clone, Serialize)]
pub(crate) enum LevelRequest {
    Open(LevelId, SmolStr),
    Add(LevelId, SmolStr, Option<Actor>),
    Remove(LevelId),
    Restart(LevelId),
}

#[derive(Default, Serialize)]
pub(crate) struct Levels {
    pub last_id: u64,
    /// In the order of loading. The first is the main level.
    pub loaded: LoadedLevels,
    pub requests: Vec<LevelRequest>,
    /// The nodes of persistent placements, by the level's name and the node's number in it.
    pub travellers: BTreeMap<(SmolStr, u32), Actor>,
}

reusing_clone!(Levels { last_id, loaded, requests, travellers });

impl Levels {
    pub fn get(&self, id: LevelId) -> Option<&Loaded> {
        self.loaded.iter().find(|level| level.id == id)
    }

    pub fn numbered(&self, number: u16) -> Option<&Loaded> {
        self.loaded.places.get(usize::from(number))?.map(|place| &self.loaded[usize::from(place)])
    }

    /// The id of the level of each number, or 0.
    pub fn ids_by_number(&self) -> Vec<u64> {
        let mut ids = vec![0; self.loaded.iter().map(|level| usize::from(level.number)).max().unwrap_or(0) + 1];
        self.loaded.iter().for_each(|level| ids[usize::from(level.number)] = level.id.0);
        ids
    }

    /// The number of the main level, or 0.
    #[inline]
    pub fn main(&self) -> u16 {
        self.loaded.first().map_or(0, |level| level.number)
    }

    pub fn unused_number(&self) -> Option<u16> {
        (1..=u16::MAX).find(|&number| self.numbered(number).is_none())
    }

    /// Whether the level is loaded, or was asked for.
    pub fn expects(&self, id: LevelId) -> bool {
        let asked = |request: &LevelRequest| matches!(request, LevelRequest::Open(new, _) | LevelRequest::Add(new, ..) if *new == id);
        self.get(id).is_some() || self.requests.iter().any(asked)
    }
}
