//! Prefabs and levels once they have been checked: flat lists of nodes with ready values.

use super::pools::Pool;
use crate::actor::Labels;
use crate::base::{Boxed, Refusal, Time, TypeIndex, Value, VarName, unique};
use litemap::LiteMap;
use serde::{Serialize, Serializer};
use smol_str::SmolStr;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Content {
    pub prefabs: LiteMap<SmolStr, Recipe>,
    pub levels: LiteMap<SmolStr, LevelPlan>,
    pub first_level: Option<SmolStr>,
    /// For each [`Blueprint::origin`], the prefab and the node's number in it.
    pub origins: BTreeMap<u32, (SmolStr, u32)>,
    /// The keys of the two maps again, for errors to share.
    pub prefab_names: Arc<Vec<SmolStr>>,
    pub level_names: Arc<Vec<SmolStr>>,
}

impl Content {
    /// The settings of a prefab's pool. If it no longer has one, those that end from now on are collected.
    pub fn pool_of(&self, prefab: &str) -> Pool {
        let pool = self.prefabs.get(prefab).and_then(|recipe| recipe.nodes[0].pool.as_ref());
        pool.map_or(Pool::new().idle_limit(0), |&(_, settings)| settings)
    }

    pub fn prefab(&self, name: &str) -> Result<&Recipe, Refusal> {
        self.prefabs.get(name).ok_or_else(|| Refusal::unknown("prefab", name, &self.prefab_names))
    }

    pub fn level(&self, name: &str) -> Result<&LevelPlan, Refusal> {
        self.levels.get(name).ok_or_else(|| Refusal::unknown("level", name, &self.level_names))
    }
}

/// What every spawn is made from: one tree, or for a level several, with parents before their children.
#[derive(Serialize)]
pub(crate) struct Recipe {
    pub nodes: Cow<'static, [Blueprint]>,
    /// The most ancestors that any node has.
    pub depth: usize,
    /// No other recipe in this process has it.
    #[serde(skip)]
    pub id: u64,
    /// The pools with a cap that its nodes come from.
    #[serde(skip)]
    pub capped: Vec<Capped>,
}

/// A pool with a cap, and the nodes of a recipe that count towards that.
pub(crate) struct Capped {
    pub prefab: SmolStr,
    pub settings: Pool,
    pub cap: u32,
    pub roots: Vec<u32>,
}

impl Recipe {
    pub fn new(nodes: Vec<Blueprint>, depth: usize) -> Self {
        let mut capped: Vec<Capped> = Vec::new();
        for (node, at) in nodes.iter().zip(0..) {
            let Some((prefab, settings @ Pool { cap: Some(cap), .. })) = &node.pool else { continue };
            match capped.iter_mut().find(|pool| (&pool.prefab, &pool.settings) == (prefab, settings)) {
                Some(pool) => pool.roots.push(at),
                None => capped.push(Capped { prefab: prefab.clone(), settings: *settings, cap: *cap, roots: vec![at] }),
            }
        }
        Self { nodes: nodes.into(), depth, id: unique(), capped }
    }

    /// One actor with nothing on it, for a spawn without a prefab. As a constant, it lets the compiler leave out of such
    /// a spawn all that only a prefab needs.
    pub const BARE: &Self = &Self {
        nodes: Cow::Borrowed(&[Blueprint {
            parent: None,
            end: 1,
            part: false,
            persistent: false,
            life_span: None,
            pool: None,
            pool_root: None,
            stamp: 0,
            origin: 0,
            prefab: None,
            id: None,
            labels: None,
            handles: Vec::new(),
            targets: Vec::new(),
            kinds: Vec::new(),
            presets: Vec::new(),
        }]),
        depth: 0,
        id: 0,
        capped: Vec::new(),
    };
}

#[derive(Serialize)]
pub(crate) struct LevelPlan {
    pub recipe: Recipe,
    pub version: u32,
    /// The nodes that a link can name.
    pub placements: BTreeMap<SmolStr, u32>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Blueprint {
    pub parent: Option<u32>,
    /// One past the number of its last descendant.
    pub end: u32,
    pub part: bool,
    pub persistent: bool,
    pub life_span: Option<Time>,
    /// On the root of a pooled tree.
    pub pool: Option<(SmolStr, Pool)>,
    /// The root of the nearest pooled tree that it is in.
    pub pool_root: Option<u32>,
    /// Of the prefab's name, for a node's `spawn_digest`.
    pub stamp: u64,
    /// What a spawn of it remembers, so that it can follow a patch. It is 0 in a level, which lists its own nodes.
    #[serde(skip)]
    pub origin: u32,
    /// The prefab that it is the root of, or that it places.
    pub prefab: Option<SmolStr>,
    pub id: Option<SmolStr>,
    pub labels: Option<Arc<Labels>>,
    /// Variables that hold the handle of another node.
    pub handles: Vec<(VarName, u32)>,
    /// The nodes that its controllers' handles name.
    pub targets: Vec<(String, u32)>,
    pub kinds: Vec<TypeIndex>,
    pub presets: Vec<Arc<Preset>>,
}

/// A controller's value.
#[derive(Serialize)]
pub(crate) struct Preset {
    pub ready: Boxed,
    /// If it has links, `ready` holds stand-ins for them, and this is read again for each spawn.
    pub linked: Option<Linked>,
}

#[derive(Serialize)]
pub(crate) struct Linked {
    #[serde(serialize_with = "as_text")]
    pub value: Value,
    /// The placements that it wants handles to.
    pub handles: Vec<String>,
    /// The level, if given, and the placement of each of its `Link`s.
    pub links: Vec<(Option<String>, String)>,
}

/// Content is serialised only for its fingerprint.
fn as_text<S: Serializer>(value: &Value, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}
