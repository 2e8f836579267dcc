//! Caches: data that follows from the state, such as a spatial grid.

use crate::base::{Actor, Refusal, TypeIndex};
use crate::catalog::Catalog;
use crate::controller::Controller;
use crate::cx::WorldCx;
use crate::inspect::Inspect;
use crate::state::{CacheSlot, Staleness};
use crate::store::{Reader, WrittenRows};
use crate::view::FrameCx;
use crate::world_ref::WorldRef;
use std::any::{TypeId, type_name};
use std::marker::PhantomData;

/// What a cache must catch up on since it was last used. It may list more than what really changed, in any order.
///
/// After a restore it lists all that differs, and all that changed in the restored tick or later.
#[derive(Clone, Copy)]
pub struct CacheChanges<'a> {
    staleness: Staleness,
    /// By kind, table and word.
    rows: &'a [WrittenRows],
}

impl<'a> CacheChanges<'a> {
    /// Whether the cache must be built afresh, as when it is new. Its buffers can be reused.
    #[inline]
    pub fn is_everything(self) -> bool {
        self.staleness == Staleness::Everything
    }

    /// Whether the world has been restored.
    #[inline]
    pub fn is_after_restore(self) -> bool {
        self.staleness == Staleness::Restored
    }

    /// Whether the cache is up to date as it is.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.staleness == Staleness::Written && self.rows.is_empty()
    }

    /// The nodes that were spawned, began play, ended or moved in the hierarchy, or had a controller added, removed,
    /// enabled or disabled, or were written to before their first settle point; and those whose culling, time scale or
    /// running in a pause has changed.
    ///
    /// Each [`Actor::index`] appears once, with the handle that it has now. That may be a handle to nothing.
    #[inline]
    pub fn nodes(self, world: &impl Inspect) -> impl Iterator<Item = Actor> {
        let store = world.world_ref().store;
        self.of_kind(TypeIndex::NONE).iter().flat_map(move |&rows| store.changed_nodes(rows))
    }

    /// The controllers of a watched type that were borrowed for writing. One whose hook is running is listed later.
    #[inline]
    pub fn written<T: Controller>(self, world: &impl Inspect) -> impl Iterator<Item = Written<'_, T>> {
        self.runs(world).flat_map(|run| run.rows())
    }

    /// The same, in runs of nodes that have the same controllers.
    #[inline]
    pub fn runs<T: Controller>(self, world: &impl Inspect) -> impl Iterator<Item = WrittenRun<'_, T>> {
        let WorldRef { store, catalog, .. } = world.world_ref();
        self.of_kind(catalog.types.find::<T>()).iter().map(move |&rows| WrittenRun { store, rows, of: PhantomData })
    }

    /// The node with this [`Actor::index`], if it is among the [`written`](Self::written).
    #[inline]
    pub fn written_at<T: Controller>(self, world: &impl Inspect, index: u32) -> Option<Actor> {
        let (store, rows) = (world.world_ref().store, self.of_kind(world.world_ref().catalog.types.find::<T>()));
        let node = store.handle(index);
        let (table, row) = store.position(node)?;
        let at = rows.binary_search_by_key(&(table as u32, row as u32 / 64), |rows| (rows.table, rows.word)).ok()?;
        (rows[at].bits >> (row % 64) & 1 != 0).then_some(node)
    }

    /// About how much it lists, as a number of runs of up to 64.
    #[inline]
    pub fn len_hint(self) -> usize {
        self.rows.len()
    }

    #[inline]
    fn of_kind(self, kind: TypeIndex) -> &'a [WrittenRows] {
        let later = &self.rows[self.rows.partition_point(|rows| rows.kind < kind)..];
        &later[..later.partition_point(|rows| rows.kind == kind)]
    }
}

/// Some controllers that were written to, whose nodes have the same controllers.
pub struct WrittenRun<'a, T> {
    store: Reader<'a>,
    rows: WrittenRows,
    of: PhantomData<&'a T>,
}

impl<'a, T: Controller> WrittenRun<'a, T> {
    /// Whether their nodes have a `U`.
    #[inline]
    pub fn has<U: Controller>(&self) -> bool {
        self.store.table_has::<U>(self.rows.table)
    }

    /// The controllers.
    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = Written<'a, T>> + use<'a, T> {
        let store = self.store;
        store.written(self.rows).map(move |(index, value)| Written { store, index, value })
    }
}

/// A controller that was written to.
pub struct Written<'a, T> {
    store: Reader<'a>,
    index: u32,
    value: &'a T,
}

impl<'a, T> Written<'a, T> {
    /// The node that it is on.
    #[inline]
    pub fn node(&self) -> Actor {
        self.store.handle(self.index)
    }

    /// That node's [`Actor::index`], which is quicker to learn.
    #[inline]
    pub fn index(&self) -> u32 {
        self.index
    }

    /// Its value now.
    #[inline]
    pub fn value(&self) -> &'a T {
        self.value
    }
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
        let at = number_of::<C>(self.catalog, false)?;
        self.store.take_written(at, &mut self.records.local.caches[at].rows);
        Ok(lend(self, |cx| &mut cx.records.local.caches[at], work))
    }
}

impl FrameCx<'_> {
    /// [`WorldCx::cache`], for a cache that [is for render hooks](crate::CacheWatch::for_rendering).
    pub fn cache<C: Default + Send + Sync + 'static, R>(
        &mut self,
        work: impl FnOnce(&mut C, CacheChanges, &mut FrameCx) -> R,
    ) -> Result<R, Refusal> {
        let at = number_of::<C>(self.world.catalog, true)?;
        if self.host.caches.is_empty() {
            return Err(Refusal::Invalid(
                "a cache can be used in a frame, but not by a view resolver in a tick".into(),
            ));
        }
        Ok(lend(self, |cx| &mut cx.host.caches[at], work))
    }
}

#[inline]
fn number_of<C: 'static>(catalog: &Catalog, for_rendering: bool) -> Result<usize, Refusal> {
    let at = catalog.caches.iter().position(|&cache| cache == (TypeId::of::<C>(), for_rendering));
    at.ok_or_else(|| Refusal::Unregistered { type_name: type_name::<C>(), role: "cache" })
}

#[inline]
fn lend<X, C: Default + Send + Sync + 'static, R>(
    cx: &mut X,
    slot: impl Fn(&mut X) -> &mut CacheSlot,
    work: impl FnOnce(&mut C, CacheChanges, &mut X) -> R,
) -> R {
    let CacheSlot { value, mut staleness, mut rows } = std::mem::take(slot(cx));
    let mut cache = value.and_then(|cache| cache.downcast::<C>().ok()).unwrap_or_else(|| {
        staleness = Staleness::Everything;
        Box::default()
    });
    sort(&mut rows);
    let answer = work(&mut cache, CacheChanges { staleness, rows: &rows }, cx);
    rows.clear();
    // If `work` used this cache again, that inner one has taken the changes since, and is the one to keep.
    if slot(cx).value.is_none() {
        *slot(cx) = CacheSlot { value: Some(cache), staleness: Staleness::Written, rows };
    }
    answer
}

/// It is apart from [`lend`] so that it is compiled once, and not for each use of a cache.
#[inline(never)]
fn sort(rows: &mut [WrittenRows]) {
    rows.sort_unstable_by_key(|rows| (rows.kind, rows.table, rows.word));
}
