//! Caches: data that follows from the state, such as a spatial grid.

use crate::base::{Actor, Refusal};
use crate::cx::WorldCx;
use std::any::{TypeId, type_name};

/// What a cache must catch up on. Building it afresh is right for every variant.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum CacheChanges<'a> {
    /// The cache is new, or the world was restored. Nothing that it holds is valid, but its buffers can be reused.
    Everything,
    /// Since the cache was last used, these nodes had a watched controller written to, or were spawned, began play,
    /// ended, moved in the hierarchy, or had a controller added, removed, enabled or disabled.
    ///
    /// Each [`Actor::index`] appears once, with its latest handle. The list may hold more than what really changed,
    /// and its order means nothing.
    Nodes(&'a [Actor]),
}

impl WorldCx<'_> {
    /// Lends out a cache that was registered with [`AppBuilder::cache`](crate::AppBuilder::cache), and says what
    /// it must catch up on.
    ///
    /// A cache is in no snapshot and may be dropped at any time, so its answers must not depend on its history.
    pub fn cache<C: Default + Send + Sync + 'static, R>(
        &mut self,
        work: impl FnOnce(&mut C, CacheChanges, &mut WorldCx) -> R,
    ) -> Result<R, Refusal> {
        let at = self.catalog.caches.iter().position(|(id, _)| *id == TypeId::of::<C>());
        let at = at.ok_or(Refusal::Unregistered { type_name: type_name::<C>(), role: "cache" })?;
        self.collect_writes();
        let slot = &mut self.records.local.caches[at];
        let held = slot.value.take().and_then(|cache| cache.downcast::<C>().ok());
        let mut changed = std::mem::replace(&mut slot.changed, std::mem::take(&mut slot.spare));
        let is_current = std::mem::replace(&mut slot.built, true) && held.is_some();
        let changes = if is_current { CacheChanges::Nodes(changed.members()) } else { CacheChanges::Everything };
        let mut cache = held.unwrap_or_default();
        let answer = work(&mut cache, changes, self);
        changed.clear();
        let slot = &mut self.records.local.caches[at];
        slot.spare = changed;
        // If `work` used this cache again, that inner one has taken the changes since, and is the one to keep.
        slot.value.get_or_insert(cache);
        Ok(answer)
    }

    /// Passes the store's log of writes on to those who watch each type.
    pub(crate) fn collect_writes(&mut self) {
        for &kind in &self.catalog.watched {
            self.store.take_written(kind, |nodes| {
                let caches = self.records.local.caches.iter_mut().zip(&self.catalog.caches);
                let mut watching = caches.filter(|(cache, (_, watched))| cache.built && watched.contains(&kind));
                let Some((first, _)) = watching.next() else { return };
                for (cache, _) in watching {
                    nodes.members().iter().for_each(|&node| _ = cache.changed.insert(node));
                }
                first.changed.absorb(nodes);
            });
        }
    }
}
