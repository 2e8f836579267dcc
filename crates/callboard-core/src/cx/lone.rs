//! Spawning a prefab that is one actor with no link, as bullets and most other frequent spawns are.
//!
//! It ends as `place` would, but takes the values that override the prefab's without boxing them, and checks a
//! prefab with a given bundle only once.

use super::WorldCx;
use super::spawning::{ListKinds, Request};
use crate::base::{Actor, Refusal};
use crate::records::{AtCap, Blueprint, PoolSeat, Template};
use std::any::TypeId;

impl WorldCx<'_> {
    /// Checks a spawn of a prefab under the bundle whose controllers `list` gives, and returns its table. With `None`
    /// it must go the general way.
    pub(crate) fn admit_lone(
        &mut self,
        request: &Request,
        template: &Template,
        bundle: TypeId,
        list: ListKinds,
    ) -> Result<Option<u32>, Refusal> {
        let Some(key) = template.lone.filter(|_| !request.part && self.records.local.spawns.is_none()) else {
            return Ok(None);
        };
        if let Some((prefab, settings)) = &template.nodes[0].pool {
            let Some(pool) = self.records.state.pools.named(prefab) else { return Ok(None) };
            let full = settings.at_cap == AtCap::Refuse && settings.cap.is_some_and(|cap| pool.alive >= cap);
            if full || pool.idle.last().is_some_and(|kept| !kept.is_empty()) {
                return Ok(None);
            }
        }
        self.check_room(1, 0, request.parent)?;
        match self.store.table_of_variant((key, bundle)) {
            Some(table) => Ok(Some(table)),
            None => self.check_variant(request, template, (key, bundle), list).map(Some),
        }
    }

    #[cold]
    fn check_variant(
        &mut self,
        request: &Request,
        template: &Template,
        variant: (u64, TypeId),
        list: ListKinds,
    ) -> Result<u32, Refusal> {
        let mut changed = std::mem::take(&mut self.records.local.spawn_kinds);
        changed.clear();
        let checked = list(&self.catalog.types, &mut changed);
        let checked = checked.and_then(|()| self.check_prefab(template, request, &changed));
        self.records.local.spawn_kinds = changed;
        checked.map(|()| self.store.table_for_variant(&self.records.local.kinds, variant))
    }

    /// Takes an idle actor from the prefab's pool, if it has one. That comes before any of the game's `Clone`s, as in `place`.
    pub(crate) fn seat_lone(&mut self, node: &Blueprint) -> Option<PoolSeat> {
        let (prefab, settings) = node.pool.as_ref()?;
        let pool = self.records.state.pools.open(prefab, *settings);
        self.records.state.pools[pool].idle.pop();
        Some(PoolSeat { pool, root: self.store.upcoming(0), nth: 0 })
    }

    /// Records one that the store has just staged.
    pub(crate) fn enter_lone(&mut self, actor: Actor, node: &Blueprint, seat: Option<PoolSeat>, request: &Request) {
        let level = self.level_for(request.parent);
        self.enter(actor, node.stamp.to_bits(), request.parent, false, level, self.spawn_path());
        self.dress(actor, node, seat);
        node.pool.iter().for_each(|(prefab, pool)| self.end_oldest(prefab, *pool));
        if request.name.is_some() || request.deferred {
            self.finish_request(actor, request);
        }
    }
}
