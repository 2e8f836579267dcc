//! Slots, tables and column addresses: the half of the store that stands still while a hook runs.

use crate::base::{Actor, Places, Stamped, TypeIndex, TypeMap, Types};
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use super::column::{Column, Element};

/// The slot of a context that belongs to no node, and the owner of a hole.
pub(super) const NO_SLOT: u32 = u32::MAX;

/// It is set with the [loan bit](Frozen::loan_bit) of each column whose writes have readers besides snapshots.
pub(super) const READ: u8 = 1 << 7;

/// Where a handle's data is.
#[derive(Clone, Copy, serde::Serialize)]
pub(super) struct Slot {
    pub(super) generation: NonZeroU32,
    pub(super) table: u32,
    /// In table 0, the slot's place in the free list, or [`Slot::HELD`].
    pub(super) row: u32,
}

impl Slot {
    /// Without data and not free: pending kill, or retired because its generation ran out.
    pub(super) const HELD: u32 = u32::MAX;

    #[inline]
    pub(super) fn held(generation: NonZeroU32) -> Self {
        Self { generation, table: 0, row: Self::HELD }
    }
}

/// The address of a column's first element.
#[derive(Clone, Copy)]
pub(super) struct Base(pub *mut u8);

impl Default for Base {
    #[inline(always)]
    fn default() -> Self {
        Self(std::ptr::null_mut())
    }
}

#[derive(Default)]
pub(super) struct Table {
    /// The slot of each row.
    pub(super) owners: Stamped<u32>,
    pub(super) columns: Columns,
    /// Made when a hook first runs here, so that a snapshot has none.
    pub(super) siblings: Option<TypeMap<Sibling, SIBLING_PLACES>>,
}

/// Enough that a table with a dozen types nearly always has a place for each. One without takes the slow path.
const SIBLING_PLACES: usize = 128;

/// A column as [`Access::get`] finds it.
#[derive(Clone, Copy, Default)]
pub(super) struct Sibling {
    pub(super) base: Base,
    pub(super) kind: TypeIndex,
    /// Whether writes to it are logged for systems.
    pub(super) logged: bool,
    /// Its place in the table.
    pub(super) column: u16,
    /// See [`loan_bit`](Frozen::loan_bit).
    pub(super) loan: u8,
}

pub(super) type Siblings<'a> = Places<'a, Sibling, SIBLING_PLACES>;

pub(super) type Columns = Vec<(TypeIndex, Box<dyn Column>)>;

/// The controller types of each table, in the order in which the tables were first needed.
#[derive(Clone, Default)]
pub(super) struct Layouts {
    pub(super) kinds: Vec<Arc<[TypeIndex]>>,
    /// Beside `kinds`, a digest of each.
    pub(super) stamps: Vec<u64>,
    pub(super) tables: BTreeMap<Arc<[TypeIndex]>, u32>,
    /// For each kind, the tables that have it.
    pub(super) holding: Vec<Vec<u32>>,
}

/// No field may hold a cell or an atomic inline, or nothing that is read from here is lifted out of a loop.
pub(super) struct Frozen {
    pub(super) types: Arc<Types>,
    /// An empty column of each kind, to make more from.
    pub(super) blanks: Arc<[Box<dyn Column>]>,
    /// Beside `blanks`.
    pub(super) elements: Arc<[Element]>,
    pub(super) stride: usize,
    pub(super) slots: Stamped<Slot>,
    /// Taken from the end.
    pub(super) free: Stamped<u32>,
    pub(super) tables: Vec<Table>,
    pub(super) bases: Vec<Base>,
    /// Beside `bases`, each column's place in its table.
    pub(super) numbers: Vec<u16>,
}

impl Frozen {
    /// Makes a table for each layout that has none yet.
    pub(super) fn make_tables(&mut self, layouts: &Layouts) {
        for kinds in &layouts.kinds[self.tables.len()..] {
            self.tables.push(Table { columns: self.blank_columns(kinds), ..Table::default() });
            if self.tables.len() > self.stride {
                self.stride = self.tables.len().next_power_of_two();
                self.bases = vec![Base::default(); self.blanks.len() * self.stride];
                self.numbers = vec![0; self.bases.len()];
                (0..self.tables.len()).for_each(|table| self.refresh_bases(table));
            }
            self.refresh_bases(self.tables.len() - 1);
        }
    }

    pub(super) fn blank_columns(&self, kinds: &[TypeIndex]) -> Columns {
        kinds.iter().map(|&kind| (kind, self.blanks[kind.index()].blank())).collect()
    }

    /// Must follow anything that may have moved a column of this table.
    pub(super) fn refresh_bases(&mut self, table: usize) {
        let Table { columns, siblings, .. } = &mut self.tables[table];
        for ((kind, column), number) in columns.iter_mut().zip(0..) {
            let base = Base(column.start_mut());
            self.bases[kind.index() * self.stride + table] = base;
            self.numbers[kind.index() * self.stride + table] = number;
            if let Some(sibling) = siblings.as_mut().and_then(|siblings| siblings.get_mut(self.types[*kind].id)) {
                sibling.base = base;
            }
        }
    }

    #[inline]
    pub(super) fn base(&self, table: usize, kind: TypeIndex) -> *mut u8 {
        self.bases[kind.index() * self.stride..][..self.stride][table].0
    }

    /// The place of a column that the table has.
    #[inline(always)]
    pub(super) fn column(&self, table: usize, kind: TypeIndex) -> usize {
        self.numbers[kind.index() * self.stride + table].into()
    }

    /// What stands for a column among a pass's loans. A table's seventh and later share a bit, so those with readers
    /// are counted first.
    pub(super) fn loan_bit(&self, table: &Table, kind: TypeIndex) -> u8 {
        let is_read = |kind: TypeIndex| self.types[kind].watchers.caches != 0 || self.types[kind].watchers.classes;
        let earlier = table.columns.iter().filter(|(other, _)| (!is_read(*other), *other) < (!is_read(kind), kind));
        1 << earlier.count().min(6) | if is_read(kind) { READ } else { 0 }
    }

    /// This half of the store, to share with a hook that runs in a table, and that table's columns by type.
    #[inline(always)]
    pub(super) fn lend(&mut self, table: usize) -> (&Self, Siblings<'_>) {
        if self.tables[table].siblings.is_none() {
            self.list_siblings(table);
        }
        (self, self.tables[table].siblings.as_ref().expect("they were just listed").places())
    }

    #[cold]
    fn list_siblings(&mut self, table: usize) {
        let mut siblings = TypeMap::new();
        for (&(kind, _), column) in self.tables[table].columns.iter().zip(0..) {
            let (info, base) = (&self.types[kind], Base(self.base(table, kind)));
            let loan = self.loan_bit(&self.tables[table], kind);
            siblings.insert(info.id, Sibling { base, kind, logged: info.watchers.systems, column, loan });
        }
        self.tables[table].siblings = Some(siblings);
    }

    #[inline(always)]
    pub(super) fn slot(&self, actor: Actor) -> Option<&Slot> {
        self.slots.get(actor.slot as usize).filter(|slot| slot.generation == actor.generation)
    }

    /// The table and row of a node that is in a table.
    #[inline(always)]
    pub(super) fn row_of(&self, actor: Actor) -> Option<(usize, usize)> {
        self.slot(actor).filter(|slot| slot.table != 0).map(|slot| (slot.table as usize, slot.row as usize))
    }

    /// The node in a slot that has been issued.
    #[inline(always)]
    pub(super) fn handle(&self, slot: u32) -> Actor {
        Actor { slot, generation: self.slots[slot as usize].generation }
    }

    /// The address of a node's controller, if that is in a table. `column` must be `T`'s kind or no kind.
    #[inline(always)]
    pub(super) fn cell<T>(&self, actor: Actor, column: TypeIndex) -> Option<*mut T> {
        let slot = self.slot(actor)?;
        // SAFETY: the slot names a table (2), and every column (`new`) has a base for each table (3).
        let base =
            unsafe { *self.bases.as_ptr().add(column.index().unchecked_mul(self.stride)).add(slot.table as usize) }.0;
        // SAFETY: a base that is not null is of a column of `T` (3, 4) that has the slot's row (1, 2).
        (!base.is_null()).then(|| unsafe { base.cast::<T>().add(slot.row as usize) })
    }
}

// SAFETY: it points into a column that the same store owns, and columns hold only `Send + Sync` values.
unsafe impl Send for Base {}
// SAFETY: as above. Writes through it need an `Access`, which only `&mut Store` gives.
unsafe impl Sync for Base {}
