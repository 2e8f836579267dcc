//! The levels that are loaded, and the changes to them that wait for the end of the tick.

use crate::base::{Actor, LevelId, reusing_clone};
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Serialize)]
pub(crate) struct Loaded {
    pub id: LevelId,
    pub name: Arc<str>,
    /// What its nodes have in [`Node::level`](super::Node::level).
    #[serde(skip)]
    pub number: u16,
    /// The actor that its placements were put under.
    pub anchor: Option<Actor>,
    /// The handles of the placements that a link can name.
    pub placed: Arc<BTreeMap<Arc<str>, Actor>>,
    /// The handle that each of its nodes was given, to tell which travel on when it leaves.
    pub nodes: Arc<[Option<Actor>]>,
    /// `placed` the other way round, once it has been asked for.
    #[serde(skip)]
    pub names: Arc<OnceLock<BTreeMap<Actor, Arc<str>>>>,
}

impl Loaded {
    /// What a link calls one of its placements.
    pub fn name_of(&self, node: Actor) -> Option<&str> {
        let reversed = || self.placed.iter().map(|(name, &node)| (node, name.clone())).collect();
        self.names.get_or_init(reversed).get(&node).map(|name| &**name)
    }
}

#[derive(Clone, Serialize)]
pub(crate) enum LevelRequest {
    Open(LevelId, Arc<str>),
    Add(LevelId, Arc<str>, Option<Actor>),
    Remove(LevelId),
    Restart(LevelId),
}

#[derive(Default, Serialize)]
pub(crate) struct Levels {
    pub last_id: u64,
    /// In the order of loading. The first is the main level.
    pub loaded: Vec<Loaded>,
    pub requests: Vec<LevelRequest>,
    /// The nodes of persistent placements, by the level's name and the node's number in it.
    pub travellers: BTreeMap<(Arc<str>, u32), Actor>,
}

reusing_clone!(Levels { last_id, loaded, requests, travellers });

impl Levels {
    pub fn get(&self, id: LevelId) -> Option<&Loaded> {
        self.loaded.iter().find(|level| level.id == id)
    }

    pub fn numbered(&self, number: u16) -> Option<&Loaded> {
        self.loaded.iter().find(|level| level.number == number)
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
        let mut used: Vec<u16> = self.loaded.iter().map(|level| level.number).collect();
        used.sort_unstable();
        (1..=u16::MAX).find(|&number| used.get(usize::from(number) - 1) != Some(&number))
    }

    /// Whether the level is loaded, or was asked for.
    pub fn expects(&self, id: LevelId) -> bool {
        let asked = |request: &LevelRequest| matches!(request, LevelRequest::Open(new, _) | LevelRequest::Add(new, ..) if *new == id);
        self.get(id).is_some() || self.requests.iter().any(asked)
    }
}
