//! Read-only look-ups, from a hook or from outside.

use super::column::Column;
use super::gates::{Gates, Walk};
use super::table::{Frozen, NO_SLOT};
use super::{Mutable, Store};
use crate::base::{Actor, AnyData, LookupError, Missing, TypeIndex};
use std::any::{TypeId, type_name};

/// The slot and kind of a controller whose hook is running.
pub(crate) type Running = (u32, TypeIndex);

pub(super) type Lookup<T> = Result<T, Missing>;

/// A shared borrow of every controller but those that are running.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub(super) frozen: &'a Frozen,
    pub(super) mutable: &'a Mutable,
    pub(super) running: Running,
}

/// Where one controller is: the number of its column, and its row in that.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Table { table: usize, column: usize, row: usize },
    Staged { table: usize, column: usize, row: usize },
    Added { column: usize },
}

impl Store {
    #[inline]
    pub fn reader(&self) -> Reader<'_> {
        Reader { frozen: &self.frozen, mutable: &self.mutable, running: (NO_SLOT, TypeIndex::NONE) }
    }
}

impl<'a> Reader<'a> {
    /// The node's table and row, and whether that row is still in the table's staged rows.
    #[inline]
    fn row(self, actor: Actor) -> Option<(usize, usize, bool)> {
        if let Some((table, row)) = self.frozen.row_of(actor) {
            return Some((table, row, false));
        }
        let staged = self.mutable.staging.staged_in(self.frozen, actor.slot).filter(|staged| staged.actor == actor)?;
        Some((staged.table as usize, staged.row as usize, true))
    }

    /// The node's table and row, which is the order in which passes come to it.
    #[inline]
    pub fn position(self, actor: Actor) -> Option<(usize, usize)> {
        self.row(actor).map(|(table, row, _)| (table, row))
    }

    /// The handle that a slot has now, or will next be issued with.
    #[inline]
    pub fn handle(self, slot: u32) -> Actor {
        let generation = self.frozen.slots.get(slot as usize).map_or(std::num::NonZeroU32::MIN, |slot| slot.generation);
        Actor { slot, generation }
    }

    /// The slot and kind of the controller whose context this is.
    #[inline(always)]
    pub fn running(self) -> Running {
        self.running
    }

    /// The slot and kind of the controller that the runtime called, whatever that has called into since.
    #[inline]
    pub fn outermost(self) -> Running {
        self.mutable.callers.first().copied().unwrap_or(self.running)
    }

    /// Whether the node was spawned and has not been vacated.
    #[inline]
    pub fn has_data(self, actor: Actor) -> bool {
        self.row(actor).is_some()
    }

    /// The node's table, staged or not. Added controllers count only once they are flushed.
    #[inline]
    pub fn table(self, actor: Actor) -> Option<u32> {
        self.row(actor).map(|(table, ..)| table as u32)
    }

    #[inline]
    pub fn layout(self, table: u32) -> &'a [TypeIndex] {
        &self.mutable.layouts.kinds[table as usize]
    }

    #[inline]
    pub fn layout_count(self) -> usize {
        self.mutable.layouts.kinds.len()
    }

    /// A digest of a table's layout.
    #[inline]
    pub fn stamp(self, table: u32) -> u64 {
        self.mutable.layouts.stamps[table as usize]
    }

    /// While this stays the same, so does the layout that each table's number stands for.
    #[inline]
    pub fn numbering(self) -> u64 {
        self.mutable.numbering
    }

    /// The node's controllers in order; none if it has no data.
    #[inline]
    pub fn kinds(self, actor: Actor) -> impl DoubleEndedIterator<Item = TypeIndex> + Clone + use<'a> {
        let table = self.table(actor);
        let added = table.and_then(|_| self.mutable.staging.added.get(&actor.slot)).map_or(&[][..], Vec::as_slice);
        self.layout(table.unwrap_or(0)).iter().copied().chain(added.iter().map(|(kind, _)| *kind))
    }

    #[inline]
    pub fn has(self, actor: Actor, kind: TypeIndex) -> bool {
        match self.frozen.row_of(actor).filter(|_| self.mutable.staging.added.is_empty()) {
            Some((table, _)) => kind.index() < self.frozen.blanks.len() && !self.frozen.base(table, kind).is_null(),
            None => self.has_staged(actor, kind),
        }
    }

    #[inline(never)]
    fn has_staged(self, actor: Actor, kind: TypeIndex) -> bool {
        self.kinds(actor).any(|held| held == kind)
    }

    /// The tables that have this kind, or all of them for no kind. Some may have no rows yet.
    pub fn tables_with(self, kind: TypeIndex) -> impl Iterator<Item = u32> + use<'a> {
        let all = if kind == TypeIndex::NONE { 1..self.mutable.layouts.kinds.len() as u32 } else { 0..0 };
        all.chain(self.mutable.layouts.holding[kind.index()].iter().copied())
    }

    /// The `nth` of [`tables_with`](Self::tables_with), for a loop that cannot hold a borrow.
    #[inline]
    pub fn table_with(self, kind: TypeIndex, nth: usize) -> Option<u32> {
        self.mutable.layouts.holding[kind.index()].get(nth).copied()
    }

    /// How many rows the table has, not counting those that are staged.
    #[inline]
    pub fn rows(self, table: u32) -> usize {
        self.frozen.tables.get(table as usize).map_or(0, |table| table.owners.len())
    }

    #[inline]
    pub fn owner(self, table: u32, row: usize) -> Actor {
        self.handle(self.frozen.tables[table as usize].owners[row])
    }

    /// The nodes of a table, without those that are staged.
    pub fn slots_in(self, table: u32) -> &'a [u32] {
        self.frozen.tables.get(table as usize).map_or(&[], |table| &table.owners)
    }

    pub fn nodes_in(self, table: u32) -> impl Iterator<Item = Actor> + use<'a> {
        self.slots_in(table).iter().filter(|&&slot| slot != NO_SLOT).map(move |&slot| self.handle(slot))
    }

    /// Visits each node that has all of `kinds`, staged or not.
    pub fn each_with(self, kinds: &[TypeIndex], mut visit: impl FnMut(Actor)) {
        let staging = &self.mutable.staging;
        let fits = |table: u32| kinds.iter().all(|kind| self.layout(table).contains(kind));
        for table in self.tables_with(kinds.first().copied().unwrap_or_default()).filter(|&table| fits(table)) {
            let staged_rows = staging.staged_tables.get(table as usize).and_then(Option::as_ref);
            let staged =
                staged_rows.into_iter().flat_map(|staged_rows| &staged_rows.owners).map(|&slot| self.handle(slot));
            self.nodes_in(table).chain(staged).for_each(&mut visit);
        }
        for actor in staging.added.keys().map(|&slot| self.handle(slot)) {
            if !self.table(actor).is_some_and(fits) && kinds.iter().all(|&kind| self.has(actor, kind)) {
                visit(actor);
            }
        }
    }

    /// A staged node is [`Gates::NOT_PLAYING`].
    #[inline]
    pub fn gates(self, actor: Actor) -> Gates {
        self.frozen.row_of(actor).map_or(Gates::NOT_PLAYING, |(table, row)| self.mutable.gates[table].get(row))
    }

    #[inline]
    pub fn gates_at(self, table: u32, row: usize) -> Gates {
        self.mutable.gates[table as usize].get(row)
    }

    /// Whether passes leave out this one controller of a node.
    pub fn is_blocked(self, actor: Actor, kind: TypeIndex) -> bool {
        let row = self.frozen.row_of(actor);
        row.is_some_and(|(table, row)| self.mutable.gates[table].blocked_for(row).any(|blocked| blocked == kind))
    }

    /// The next row that a walk does not pass over, or its end.
    #[inline]
    pub fn next_open(self, walk: &Walk) -> usize {
        self.mutable.gates.get(walk.table as usize).map_or(walk.end, |gates| gates.next_open(walk))
    }

    #[inline(always)]
    pub(super) fn is_shared_out(self, kind: TypeIndex) -> bool {
        self.mutable.shared_out.contains(&kind)
    }

    /// Finds a controller that is not running.
    #[inline]
    pub(super) fn place(self, actor: Actor, kind: TypeIndex) -> Lookup<Place> {
        if kind == TypeIndex::NONE {
            return Err(Missing::Unregistered);
        }
        let (table, row, staged) = self.row(actor).ok_or(Missing::Gone)?;
        if self.running == (actor.slot, kind)
            || self.mutable.callers.contains(&(actor.slot, kind))
            || self.is_shared_out(kind)
        {
            return Err(Missing::Running);
        }
        match self.layout(table as u32).iter().position(|&held| held == kind) {
            Some(column) if staged => Ok(Place::Staged { table, column, row }),
            Some(column) => Ok(Place::Table { table, column, row }),
            None => {
                let added = self.mutable.staging.added.get(&actor.slot).ok_or(Missing::NoController)?;
                let column = added.iter().position(|(held, _)| *held == kind).ok_or(Missing::NoController)?;
                Ok(Place::Added { column })
            }
        }
    }

    /// Any controller, by its kind.
    #[inline]
    pub fn erased(self, actor: Actor, kind: TypeIndex) -> Lookup<&'a dyn AnyData> {
        let staging = &self.mutable.staging;
        let (column, row): (&dyn Column, usize) = match self.place(actor, kind)? {
            Place::Table { table, column, row } => (&*self.frozen.tables[table].columns[column].1, row),
            Place::Staged { table, column, row } => {
                (&*staging.staged_tables[table].as_ref().ok_or(Missing::Gone)?.columns[column].1, row)
            }
            Place::Added { column } => (&*staging.added[&actor.slot][column].1, 0),
        };
        // SAFETY: `cell` checked the row, and `place` that the value is not running. Any other write needs
        // `&mut Mutable`, which this reader's borrow rules out.
        Ok(unsafe { &*column.cell(column.start().cast_mut(), row) })
    }

    /// Any controller, by its type.
    #[inline(always)]
    pub fn of<T: 'static>(self, actor: Actor) -> Result<&'a T, LookupError> {
        let column = self.frozen.types.column_of(TypeId::of::<T>());
        let free =
            self.running != (actor.slot, column) && self.mutable.callers.is_empty() && !self.is_shared_out(column);
        let cell = match self.frozen.cell::<T>(actor, column) {
            Some(cell) if free => cell.cast_const(),
            _ => find(self.frozen, self.mutable, self.running, actor, TypeId::of::<T>())
                .map_err(failed::<T>(actor))?
                .cast(),
        };
        // SAFETY: it is a `T` (4), and otherwise as in `erased`.
        Ok(unsafe { &*cell })
    }
}

/// The slow path of typed look-ups for reading, in one copy for all types.
#[cold]
#[inline(never)]
pub(super) fn find(frozen: &Frozen, mutable: &Mutable, running: Running, node: Actor, id: TypeId) -> Lookup<*const u8> {
    let value = Reader { frozen, mutable, running }.erased(node, frozen.types.column_of(id))?;
    Ok(std::ptr::from_ref(value).cast())
}

#[inline(always)]
pub(super) fn failed<T>(actor: Actor) -> impl FnOnce(Missing) -> LookupError {
    move |why| LookupError { actor, type_name: type_name::<T>(), why }
}
