//! Tables of controllers. This is the only module with `unsafe`, and its API is sound for any safe caller.
//!
//! Nodes with the same list of controller types share a table, so a sibling controller is the same row of another
//! column. The store has two halves. [`Frozen`] holds the slots, rows and column addresses, and changes only through
//! `&mut Store`, which is to say between hooks. [`Mutable`] is what a hook may change through its [`Access`]: gates,
//! and the staging area in which spawned and added values wait for [`Store::flush`].
//!
//! ```text
//!   slots               table 1: [Hero, Health]        staging: the new rows of table 1
//!   0: table 1, row 1   row  owner  Hero  Health       owner  Hero  Health
//!   1: free             0    2      ..    ..           1      ..    ..
//!   2: table 1, row 0   1    0      ..    ..           (`flush` appends them, and writes their slots)
//! ```
//!
//! Every unsafe block rests on these invariants, which [`Store::validate`] checks:
//! 1. Each column of a table is as long as its `owners`.
//! 2. A slot names a row of a table, or else table 0, which has no columns.
//! 3. `bases` has `stride` entries for each kind, one for each table and some spare: the address of the table's
//!    column of that kind, or null. A table's `siblings` hold the same addresses.
//! 4. A column of kind `k` holds values of the type that `types` lists under `k`.
//!
//! A copy passes over the rows that neither side has written to, so whatever hands out a row for writing marks it
//! in the record of writes.
#![allow(unsafe_code, reason = "a look-up by type is free only through raw column addresses")]

mod access;
mod bits;
mod bytes;
mod change_log;
mod changes;
mod classes;
mod classify;
mod column;
mod copying;
mod downcast;
mod flush;
mod gates;
mod holes;
mod loans;
mod pass;
mod reader;
mod rows;
mod slices;
mod staging;
mod stretches;
mod table;
mod watching;
mod written;

pub(crate) use access::{Access, Disjoint, Lent, prefetch};
pub(crate) use change_log::Logged;
pub(crate) use changes::TakeChanges;
pub(crate) use column::{Column, column_of};
pub(crate) use downcast::Downcast;
pub(crate) use gates::{Gates, Walk};
pub(crate) use pass::Cursor;
pub(crate) use reader::Reader;
pub(crate) use slices::{Kinds, Run, RunColumns, Runs, Share};
pub(crate) use staging::Sink;
pub(crate) use stretches::Observer;
pub(crate) use written::{Class, WrittenRows};

use crate::base::{Hasher, Role, TypeIndex, Types, unique};

use change_log::Log;
use gates::TableGates;
use holes::Holes;
use loans::{CallNotes, Loans};
use staging::Staging;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use table::{Frozen, Layouts, Slot};
use written::Writes;

#[derive(Default)]
struct Mutable {
    layouts: Arc<Layouts>,
    /// See [`Reader::numbering`].
    numbering: u64,
    gates: Vec<TableGates>,
    holes: Holes,
    staging: Staging,
    /// Controllers that are borrowed further up the call stack.
    callers: Vec<(u32, TypeIndex)>,
    /// The kinds that other threads may be writing to. See [`Store::share`].
    shared_out: Vec<TypeIndex>,
    writes: Writes,
    loans: Loans,
    /// By kind.
    logs: Vec<Log>,
    /// Whether systems have anything to look at in those.
    unseen: bool,
    /// The table, column and row of each value that [`Store::classify`] has left in the wrong class.
    misplaced: Vec<[usize; 3]>,
    /// Buffers for that function, and for a restore.
    unsorted: Vec<WrittenRows>,
    copied: Vec<Range<usize>>,
}

pub(crate) struct Store {
    frozen: Frozen,
    mutable: Mutable,
    /// For an [`Access`] outside a pass, where nobody reads it.
    call: CallNotes,
}

impl Store {
    /// `blanks` has an empty column for each controller type, in order of kind, after one that stands for no kind.
    pub fn new(types: Arc<Types>, blanks: Arc<[Box<dyn Column>]>) -> Self {
        let elements = blanks.iter().map(|blank| blank.element()).collect();
        let controllers = types.all(Role::Controller).map(|kind| (kind.index(), types[kind].id));
        assert!(
            !blanks.is_empty() && controllers.eq(blanks.iter().map(|blank| blank.element().id).enumerate().skip(1))
        );
        let layouts = Layouts {
            kinds: vec![Arc::new([])],
            stamps: vec![0],
            tables: BTreeMap::new(),
            holding: vec![Vec::new(); blanks.len()],
        };
        let (slots, free, tables, bases, numbers) = Default::default();
        let frozen = Frozen { types, blanks, elements, stride: 0, slots, free, tables, bases, numbers };
        let mutable =
            Mutable { layouts: Arc::new(layouts), numbering: unique(), logs: Log::all(&frozen), ..Mutable::default() };
        let mut store = Self { frozen, mutable, call: CallNotes::default() };
        store.make_tables();
        store
    }

    /// Adds everything that is state. Gates are left out, as they follow from the records.
    pub fn hash(&self, hasher: &mut Hasher) {
        hasher.add(&(&self.frozen.slots, &self.frozen.free, &self.mutable.layouts.kinds));
        // The slots already say which row each node has, so `owners` adds nothing.
        self.frozen.tables.iter().flat_map(|table| &table.columns).for_each(|(_, column)| column.hash(hasher));
    }

    /// Checks the module's invariants on a flushed store.
    pub fn validate(&self) -> Result<(), String> {
        let Frozen { slots, free, tables, bases, stride, blanks, .. } = &self.frozen;
        let check = |holds: bool, rule: &str| if holds { Ok(()) } else { Err(format!("store: {rule}")) };
        let Mutable { staging, callers, .. } = &self.mutable;
        check(staging.staged_nodes.is_empty() && staging.added.is_empty(), "nothing is staged at rest")?;
        check(callers.is_empty(), "nothing is borrowed at rest")?;
        check(tables.len() == self.mutable.layouts.kinds.len(), "each layout has its table at rest")?;
        check(self.mutable.holes.is_empty(), "no table has a hole at rest")?;
        check(bases.len() == blanks.len() * stride && tables.len() <= *stride, "each table has its bases")?;
        let columns: usize = tables.iter().map(|table| table.columns.len()).sum();
        let set = bases.iter().filter(|base| !base.0.is_null()).count();
        check(set == columns && tables[0].columns.is_empty(), "only a column has a base")?;
        for (number, table) in tables.iter().enumerate() {
            for (kind, column) in &table.columns {
                check(column.len() == table.owners.len(), "a column is as long as its table")?;
                let sibling = table.siblings.as_ref().map(|all| all.places().get(column.element().id, |it| it.base.0));
                let mut known =
                    sibling.filter(|base| !base.is_null()).into_iter().chain([self.frozen.base(number, *kind)]);
                check(known.all(|base| base.cast_const() == column.start()), "a base is current")?;
            }
            for (row, &owner) in table.owners.iter().enumerate() {
                let slot = slots.get(owner as usize).map(|slot| (slot.table as usize, slot.row as usize));
                check(slot == Some((number, row)), "a row's owner names that row")?;
            }
        }
        let in_tables = slots.iter().filter(|slot| slot.table != 0).count();
        check(in_tables == tables.iter().map(|table| table.owners.len()).sum(), "each slot in a table has a row")?;
        let unused = slots.iter().filter(|slot| slot.table == 0 && slot.row != Slot::HELD).count();
        let listed = |(place, &slot): (usize, &u32)| {
            slots.get(slot as usize).is_some_and(|slot| slot.table == 0 && slot.row as usize == place)
        };
        check(unused == free.len() && free.iter().enumerate().all(listed), "the free list is the free slots")
    }

    fn make_tables(&mut self) {
        self.frozen.make_tables(&self.mutable.layouts);
        self.mutable.gates.resize_with(self.frozen.tables.len(), Default::default);
        self.mutable.writes.make_tables(&self.frozen);
    }
}

impl Mutable {
    /// The table for this list of controller types, which comes to exist at the next flush if it is new.
    fn table_for(&mut self, kinds: &[TypeIndex]) -> u32 {
        let last = self.staging.last_table;
        if last != 0 && *self.layouts.kinds[last as usize] == *kinds {
            return last;
        }
        let table = self.layouts.tables.get(kinds).copied().unwrap_or_else(|| {
            let known = 1..self.layouts.holding.len();
            assert!(
                kinds.iter().enumerate().all(|(at, kind)| known.contains(&kind.index()) && !kinds[..at].contains(kind))
            );
            let layouts = Arc::make_mut(&mut self.layouts);
            let (table, kinds) = (layouts.kinds.len() as u32, Arc::<[TypeIndex]>::from(kinds));
            kinds.iter().for_each(|kind| layouts.holding[kind.index()].push(table));
            layouts.tables.insert(kinds.clone(), table);
            layouts.stamps.push(kinds.iter().fold(0, |stamp, kind| stamp.rotate_left(11) ^ u64::from(kind.0)));
            layouts.kinds.push(kinds);
            self.staging.is_pending = true;
            table
        });
        self.staging.last_table = table;
        table
    }
}
