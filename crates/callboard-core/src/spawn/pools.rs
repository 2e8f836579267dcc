//! Pools. An idle actor has no handle and no row: all that is left of it is its kept controllers.

use crate::base::{Actor, Boxed, reusing_clone};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use std::collections::VecDeque;
use std::ops;

/// How a prefab is pooled. A file writes it as `pool: (prewarm: 20, cap: 100, at_cap: EndOldest)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Pool {
    pub(crate) prewarm: u32,
    pub(crate) idle_limit: u32,
    pub(crate) cap: Option<u32>,
    pub(crate) at_cap: AtCap,
}

/// What a pool does with a spawn when as many are alive as its cap allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AtCap {
    /// The spawn fails with [`Refusal::PoolFull`](crate::Refusal::PoolFull).
    #[default]
    Refuse,
    /// The one that has lived longest is destroyed.
    EndOldest,
}

impl Default for Pool {
    fn default() -> Self {
        Self::new()
    }
}

impl Pool {
    /// A pool that starts empty, keeps up to 512 idle, and has no cap.
    pub const fn new() -> Self {
        Self { prewarm: 0, idle_limit: 512, cap: None, at_cap: AtCap::Refuse }
    }

    /// Makes this many idle actors, and room for them, when the world is made.
    #[must_use]
    pub const fn prewarm(self, prewarm: u32) -> Self {
        Self { prewarm, ..self }
    }

    /// An actor that ends while this many are idle is collected instead.
    #[must_use]
    pub const fn idle_limit(self, idle_limit: u32) -> Self {
        Self { idle_limit, ..self }
    }

    /// Lets at most this many be alive at once.
    #[must_use]
    pub const fn cap(self, cap: u32, at_cap: AtCap) -> Self {
        Self { cap: Some(cap), at_cap, ..self }
    }
}

/// A node's place in a pooled tree.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct PoolMembership {
    pub pool: u32,
    /// `None` for the root itself, so that all roots of a pool are alike.
    pub root: Option<Actor>,
    /// Its number in the prefab; 0 for the root.
    pub nth: u32,
}

#[derive(Clone, Serialize)]
pub(crate) struct Kept {
    /// The number of its node in the prefab.
    pub nth: u32,
    pub value: Boxed,
    /// False if it was made by prewarming.
    pub awake: bool,
}

pub(crate) type Idle = Vec<Kept>;

#[derive(Serialize)]
pub(crate) struct PoolState {
    pub prefab: SmolStr,
    /// The content's, which is no part of the state.
    #[serde(skip)]
    pub settings: Pool,
    pub idle: Vec<Idle>,
    pub alive: u32,
    /// Oldest first, in a pool that ends its oldest. It may also hold some that have ended.
    pub ages: VecDeque<Actor>,
}

reusing_clone!(PoolState { prefab, settings, idle, alive, ages });

#[derive(Default, Serialize)]
pub(crate) struct Pools {
    pools: Vec<PoolState>,
}

reusing_clone!(Pools { pools });

impl Pools {
    #[inline]
    pub fn named(&self, prefab: &str) -> Option<&PoolState> {
        self.pools.iter().find(|pool| pool.prefab == prefab)
    }

    /// The number of a prefab's pool, which is made on first use.
    #[inline(always)]
    pub fn open(&mut self, prefab: &SmolStr, settings: Pool) -> u32 {
        let found = self.pools.iter().position(|pool| pool.prefab == *prefab);
        found.map_or_else(|| self.add(prefab.clone(), settings), |at| at as u32)
    }

    /// Makes an empty pool, and returns its number.
    #[cold]
    pub fn add(&mut self, prefab: SmolStr, settings: Pool) -> u32 {
        self.pools.push(PoolState { prefab, settings, idle: Vec::new(), alive: 0, ages: VecDeque::new() });
        self.pools.len() as u32 - 1
    }

    /// Has every pool take its settings from new content.
    pub fn follow(&mut self, settings_of: impl Fn(&str) -> Pool) {
        self.pools.iter_mut().for_each(|pool| pool.settings = settings_of(&pool.prefab));
    }

    pub fn all(&self) -> &[PoolState] {
        &self.pools
    }

    pub fn clear(&mut self) {
        self.pools.clear();
    }
}

impl ops::Index<u32> for Pools {
    type Output = PoolState;
    #[inline]
    fn index(&self, pool: u32) -> &PoolState {
        &self.pools[pool as usize]
    }
}

impl ops::IndexMut<u32> for Pools {
    #[inline]
    fn index_mut(&mut self, pool: u32) -> &mut PoolState {
        &mut self.pools[pool as usize]
    }
}
