//! Where spawned nodes and added controllers wait while tables are frozen.

use super::column::Element;
use super::table::{Columns, Frozen, Slot};
use crate::base::{Actor, AnyData, Boxed, Data};
use std::any::TypeId;
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub(super) struct StagedNode {
    pub actor: Actor,
    pub table: u32,
    /// Its row in the table's staged rows.
    pub row: u32,
}

/// The new rows of one table.
pub(super) struct StagedRows {
    pub owners: Vec<u32>,
    pub columns: Columns,
}

/// The id of a recipe, and the type of the bundle that is laid over its root.
pub(crate) type RecipeKey = (u64, TypeId);

#[derive(Default)]
pub(super) struct Staging {
    /// Whether a flush has anything to do. A spawn that panicked may have left a new layout, and nothing staged.
    pub is_pending: bool,
    /// In the order of spawning. They take the free slots, from the end of that list, and then new ones.
    pub staged_nodes: Vec<StagedNode>,
    /// By table, for those that have been spawned into.
    pub staged_tables: Vec<Option<StagedRows>>,
    /// By slot. Each column holds one value.
    pub added: BTreeMap<u32, Columns>,
    /// The last answer of `table_for`, as spawns come in runs.
    pub last_table: u32,
    /// The table of the root of each recipe that has been spawned.
    pub(super) roots: BTreeMap<RecipeKey, u32>,
    /// The last of those that was asked for, as spawns come in runs.
    pub(super) last_root: Option<(RecipeKey, u32)>,
    /// By table, the row at which its staged rows was last appended.
    pub(super) firsts: Vec<u32>,
}

impl Staging {
    /// The staged node in this slot.
    #[inline]
    pub fn staged_in(&self, frozen: &Frozen, slot: u32) -> Option<&StagedNode> {
        let nth = match frozen.slots.get(slot as usize) {
            None => frozen.free.len() + (slot as usize - frozen.slots.len()),
            Some(Slot { table: 0, row, .. }) if *row != Slot::HELD => frozen.free.len() - 1 - *row as usize,
            Some(_) => return None,
        };
        self.staged_nodes.get(nth)
    }
}

/// Takes the values of one new node, one for each of its kinds.
pub(crate) struct Sink<'a> {
    pub(super) staged_rows: &'a mut StagedRows,
    pub(super) elements: &'a [Element],
    /// How many columns have their value. None can take a second.
    pub(super) filled: usize,
}

impl Sink<'_> {
    #[inline(never)]
    fn column_of(&self, id: TypeId) -> usize {
        let mut kinds = self.staged_rows.columns.iter().map(|(kind, _)| kind.index());
        kinds.position(|kind| self.elements[kind].id == id).expect("the table has the type")
    }

    /// Fills the column of `T`, which is quickest to find if it is the next.
    #[inline(always)]
    pub fn put<T: Data>(&mut self, value: T) {
        let at = match self.staged_rows.columns.get(self.filled) {
            Some((kind, _)) if self.elements[kind.index()].id == TypeId::of::<T>() => self.filled,
            _ => self.column_of(TypeId::of::<T>()),
        };
        // SAFETY: a column whose kind has that type is a `Vec<T>` (4).
        let column = unsafe { &mut *std::ptr::from_mut(&mut *self.staged_rows.columns[at].1).cast::<Vec<T>>() };
        assert!(column.len() == self.staged_rows.owners.len());
        column.push(value);
        self.filled += 1;
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.filled == self.staged_rows.columns.len()
    }

    /// Whether the column at this place in the table's layout has its value.
    #[inline]
    pub fn is_filled(&self, column: usize) -> bool {
        self.staged_rows.columns[column].1.len() > self.staged_rows.owners.len()
    }

    pub fn put_clone(&mut self, column: usize, value: &dyn AnyData) {
        assert!(!self.is_filled(column));
        self.staged_rows.columns[column].1.push_clone(value);
        self.filled += 1;
    }

    pub fn put_boxed(&mut self, column: usize, value: Boxed) {
        assert!(!self.is_filled(column));
        self.staged_rows.columns[column].1.push_boxed(value);
        self.filled += 1;
    }
}

/// Takes back a row that a panic left unfinished.
impl Drop for Sink<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        fn take_back(StagedRows { owners, columns }: &mut StagedRows) {
            for (_, column) in columns.iter_mut().filter(|(_, column)| column.len() > owners.len()) {
                column.discard(owners.len());
            }
        }
        if self.filled != 0 {
            take_back(self.staged_rows);
        }
    }
}
