//! Loops that pick the rows of one table for themselves.

use super::{Access, Frozen, Loose, Reader, Siblings, Store, Walk, prefetch};
use crate::base::{Actor, AnyData, Data, Kind, QuickIndex};
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

/// One table, from which an [`Access`] can be made for any row at no cost.
pub(crate) struct Visit<'a> {
    index: QuickIndex<'a>,
    siblings: Siblings<'a>,
    owners: &'a [u32],
    frozen: &'a Frozen,
    loose: &'a mut Loose,
    table: u32,
}

impl Store {
    /// Gives `work` a table, and passes `lent` and `extra` on. As in a [`pass`](Self::pass), the look-ups by type of
    /// whatever is inlined into it are lifted out of its loop.
    #[inline(always)]
    pub fn visit<L, X, R>(
        &mut self,
        table: u32,
        lent: &mut L,
        extra: &mut X,
        work: impl FnOnce(Visit, &mut L, &mut X) -> R,
    ) -> R {
        let (frozen, siblings) = self.frozen.lend(table as usize);
        let (index, owners) = (frozen.types.index.quick(), &frozen.tables[table as usize].owners);
        unaliased(index, siblings, owners, frozen, &mut self.loose, table, lent, extra, work)
    }
}

#[inline(never)]
#[expect(clippy::too_many_arguments, reason = "only arguments can be marked as unaliased")]
fn unaliased<L, X, R>(
    index: QuickIndex,
    siblings: Siblings,
    owners: &[u32],
    frozen: &Frozen,
    loose: &mut Loose,
    table: u32,
    lent: &mut L,
    extra: &mut X,
    work: impl FnOnce(Visit, &mut L, &mut X) -> R,
) -> R {
    work(Visit { index, siblings, owners, frozen, loose, table }, lent, extra)
}

impl<'a> Visit<'a> {
    #[inline(always)]
    pub fn reader(&self) -> Reader<'_> {
        Reader { frozen: self.frozen, loose: self.loose, running: (super::reader::NO_SLOT, Kind::NONE) }
    }

    /// Whether [`Store::flush`] has anything to do.
    #[inline(always)]
    pub fn has_staged(&self) -> bool {
        !self.loose.staging.is_empty()
    }

    /// Access on behalf of a row's node, with nothing running. `stirred` is set when a gate changes.
    #[inline(always)]
    fn access<'b>(&'b mut self, row: usize, stirred: &'b mut bool) -> Access<'b> {
        Access {
            index: self.index,
            frozen: self.frozen,
            loose: self.loose,
            stirred,
            siblings: self.siblings,
            row,
            slot: self.owners[row],
            running: Kind::NONE,
            lent: ptr::null(),
            fast: true,
        }
    }

    /// # Panics
    /// If the table has no column of `T`.
    #[inline(always)]
    pub fn lending<T: Data>(self) -> Lending<'a, T> {
        let kind = self.frozen.types.index.find(std::any::TypeId::of::<T>()).column;
        let items = self.frozen.base(self.table as usize, kind).cast::<T>();
        assert!(!items.is_null(), "a column is lent by a table that has it");
        Lending { table: self, items, kind }
    }
}

/// A [`Visit`] that lends out the values of one column. Writes to them are not logged.
pub(crate) struct Lending<'a, T> {
    table: Visit<'a>,
    items: *mut T,
    kind: Kind,
}

impl<'a, T: Data> Lending<'a, T> {
    /// A node's row, if that is in this table. It is marked as written.
    #[inline(always)]
    pub fn pick(&mut self, node: Actor) -> Option<usize> {
        let Visit { frozen, loose, table, .. } = &mut self.table;
        let row = frozen.slot(node).filter(|slot| slot.table == *table)?.row as usize;
        loose.mark(*table as usize, row);
        Some(row)
    }

    /// Starts to fetch what [`pick`](Self::pick) and [`prefetch`](Self::prefetch) will read for a node.
    #[inline(always)]
    pub fn prefetch_slot(&self, node: Actor) {
        prefetch(self.table.frozen.slots.as_ptr().wrapping_add(node.slot as usize));
    }

    /// Starts to fetch what [`lend`](Self::lend) will read for a node, should that be in this table.
    #[inline(always)]
    pub fn prefetch(&self, node: Actor) {
        if let Some(slot) = self.table.frozen.slots.get(node.slot as usize) {
            let item = self.items.wrapping_add(slot.row as usize);
            prefetch(item);
            prefetch(item.wrapping_add(1).wrapping_byte_sub(1));
            prefetch(self.table.owners.as_ptr().wrapping_add(slot.row as usize));
        }
    }

    /// See [`Planes::rows_in_class`](super::gates::Planes::rows_in_class).
    #[inline(always)]
    pub fn pick_class(&mut self, walk: &Walk, class: usize, words: &mut [u64]) -> usize {
        self.table.loose.gates[self.table.table as usize].rows_in_class(walk, self.kind, class, words)
    }

    /// The value of a row that was picked, and access to all else.
    #[inline(always)]
    pub fn lend<'b>(&'b mut self, row: usize, stirred: &'b mut bool) -> (&'b mut T, Access<'b>) {
        let (item, access) = (self.items.wrapping_add(row), self.table.access(row, stirred));
        // SAFETY: the column holds `T` (4) and has the row, which `access` checked (1). The access never hands this
        // value out, and any other borrow of it is tied to `self`.
        (unsafe { &mut *item }, Access { running: self.kind, lent: item.cast(), ..access })
    }

    /// A row's value.
    #[inline(always)]
    pub fn get(&self, row: usize) -> &T {
        assert!(row < self.table.owners.len());
        // SAFETY: as in `lend`.
        unsafe { &*self.items.add(row) }
    }

    /// Tells caches and systems of a write to a row's value, which no system compares with an earlier one.
    pub fn tell_watchers(&mut self, row: usize) {
        let node = self.reader().handle(self.table.owners[row]);
        self.table.loose.writes.tell_watchers(node, self.kind);
    }

    #[inline(always)]
    pub fn access<'b>(&'b mut self, row: usize, stirred: &'b mut bool) -> Access<'b> {
        self.table.access(row, stirred)
    }

    #[inline(always)]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    #[inline(always)]
    pub fn change_class(&mut self, row: usize, from: usize, to: usize) {
        self.table.loose.gates[self.table.table as usize].classes.change(row, self.kind, from, to);
    }
}

impl<'a, T> std::ops::Deref for Lending<'a, T> {
    type Target = Visit<'a>;
    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.table
    }
}

/// Downcasts many values to one type. Only the first costs a call: the rest are known by its vtable.
pub(crate) struct Downcast<T>(Option<NonNull<dyn AnyData>>, PhantomData<T>);

impl<T: 'static> Downcast<T> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(None, PhantomData)
    }

    #[inline(always)]
    pub fn is(&mut self, value: &dyn AnyData) -> bool {
        let pointer = NonNull::from(value);
        if self.0.is_some_and(|seen| ptr::eq(seen.with_addr(pointer.addr()).as_ptr(), pointer.as_ptr())) {
            return true;
        }
        self.0 = is_a::<T>(value).then_some(pointer);
        self.0.is_some()
    }

    #[inline(always)]
    pub fn get<'v>(&mut self, value: &'v dyn AnyData) -> Option<&'v T> {
        // SAFETY: it has the vtable of a `T`. No other type shares that, as it leads to the type's id.
        self.is(value).then(|| unsafe { NonNull::from(value).cast().as_ref() })
    }

    #[inline(always)]
    pub fn get_mut<'v>(&mut self, value: &'v mut dyn AnyData) -> Option<&'v mut T> {
        // SAFETY: as in `get`.
        self.is(value).then(|| unsafe { NonNull::from(value).cast().as_mut() })
    }

    /// For a value that the caller knows to be a `T`. If that has no size, only the first is read at all.
    #[inline(always)]
    pub fn known_mut<'v>(&mut self, value: impl FnOnce() -> &'v mut dyn AnyData) -> Option<&'v mut T> {
        if size_of::<T>() == 0 && self.0.is_some() && !cfg!(debug_assertions) {
            // SAFETY: a `T` has been seen, so the type has a value, and that takes no memory.
            return Some(unsafe { NonNull::dangling().as_mut() });
        }
        self.get_mut(value())
    }
}

#[cold]
#[inline(never)]
fn is_a<T: 'static>(value: &dyn AnyData) -> bool {
    value.get::<T>().is_some()
}
