//! Tables of controllers. This is the only module with `unsafe`, and its API is sound for any safe caller.
//!
//! Nodes with the same list of controller types share a table, so a sibling controller is the same row of another
//! column. The store has two halves. [`Frozen`] holds the slots, rows and column addresses, and changes only through
//! `&mut Store`, which is to say between hooks. [`Loose`] is what a hook may change through its [`Access`]: gates,
//! and the staging area in which spawned and added values wait for [`Store::flush`].
//!
//! Every unsafe block rests on these invariants, which [`Store::validate`] checks:
//! 1. Each column of a table is as long as its `owners`.
//! 2. A slot names a row of a table, or else table 0, which has no columns.
//! 3. `bases` has `stride` entries for each table: the address of its column of that kind, or null.
//! 4. A column of kind `k` holds values of the type that `types` lists under `k`.
#![allow(unsafe_code, reason = "a look-up by type is free only through raw column addresses")]

mod access;
mod bytes;
mod column;
mod gates;
mod pass;
mod reader;
mod rows;
mod slices;
mod staging;
mod writes;

pub(crate) use access::{Access, Wanted};
pub(crate) use bytes::{Row, SavedStore};
pub(crate) use column::{Column, column_of};
pub(crate) use gates::Gates;
pub(crate) use pass::Walk;
pub(crate) use reader::Reader;
pub(crate) use slices::{Run, Sliced};
pub(crate) use staging::Sink;
pub(crate) use writes::TakeChanges;

use crate::base::{Actor, Hasher, Kind, Role, Types};
use std::{collections::BTreeMap, num::NonZeroU32, sync::Arc};

/// Where a handle's data is.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
struct Slot {
    generation: NonZeroU32,
    table: u32,
    /// In table 0, the slot's place in the free list, or [`Slot::HELD`].
    row: u32,
}

impl Slot {
    /// Without data and not free: pending kill, or retired because its generation ran out.
    const HELD: u32 = u32::MAX;
}

/// The address of a column's first element.
#[derive(Clone, Copy)]
struct Base(*mut u8);

// SAFETY: it points into a column that the same store owns, and columns hold only `Send + Sync` values.
unsafe impl Send for Base {}
// SAFETY: as above. Writes through it need an `Access`, which only `&mut Store` gives.
unsafe impl Sync for Base {}

#[derive(Default)]
struct Table {
    /// The slot of each row.
    owners: Vec<u32>,
    columns: Columns,
}

type Columns = Vec<(Kind, Box<dyn Column>)>;

/// The controller types of each table, in the order in which the tables were first needed.
#[derive(Clone)]
struct Layouts {
    kinds: Vec<Arc<[Kind]>>,
    tables: BTreeMap<Arc<[Kind]>, u32>,
    /// For each kind, the tables that have it.
    holding: Vec<Vec<u32>>,
}

struct Frozen {
    types: Arc<Types>,
    /// An empty column of each kind, to make more from.
    blanks: Arc<[Box<dyn Column>]>,
    stride: usize,
    slots: Vec<Slot>,
    /// Taken from the end.
    free: Vec<u32>,
    tables: Vec<Table>,
    bases: Vec<Base>,
}

struct Loose {
    layouts: Arc<Layouts>,
    gates: Vec<gates::Planes>,
    /// A gate changed, so the running pass must look again before its next row.
    stirred: bool,
    staging: staging::Staging,
    /// Controllers that are borrowed further up the call stack.
    callers: Vec<(u32, Kind)>,
    writes: writes::Writes,
}

pub(crate) struct Store {
    frozen: Frozen,
    loose: Loose,
}

impl Store {
    /// `blanks` has an empty column for each controller type, in order of kind, after one that stands for no kind.
    pub fn new(types: Arc<Types>, blanks: Arc<[Box<dyn Column>]>) -> Self {
        let stride = blanks.len();
        let controllers = types.all(Role::Controller).map(|kind| (kind.index(), types[kind].id));
        assert!(stride > 0 && controllers.eq(blanks.iter().map(|blank| blank.element_type()).enumerate().skip(1)));
        let layouts = Layouts { kinds: vec![Arc::new([])], tables: BTreeMap::new(), holding: vec![Vec::new(); stride] };
        let writes = writes::Writes::new(&types, &blanks);
        let mut store = Self {
            frozen: Frozen { types, blanks, stride, slots: vec![], free: vec![], tables: vec![], bases: vec![] },
            loose: Loose {
                layouts: Arc::new(layouts),
                gates: Vec::new(),
                stirred: false,
                staging: staging::Staging::default(),
                callers: Vec::new(),
                writes,
            },
        };
        store.make_tables();
        store
    }

    /// An empty store for the same types.
    pub fn blank(&self) -> Self {
        Self::new(self.frozen.types.clone(), self.frozen.blanks.clone())
    }

    /// Becomes a copy of `from`, reusing its own buffers. Staged values are not copied, so `from` should be flushed.
    ///
    /// If a controller's `Clone` or `Drop` panics, this store is left empty.
    pub fn copy_from(&mut self, from: &Self) {
        struct EmptyOnPanic<'a>(Option<&'a mut Store>);
        impl Drop for EmptyOnPanic<'_> {
            fn drop(&mut self) {
                if let Some(store) = self.0.take() {
                    let blank = store.blank();
                    let broken = std::mem::replace(store, blank);
                    // A second panic from a destructor would abort the process.
                    _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(broken)));
                }
            }
        }
        if !Arc::ptr_eq(&self.frozen.types, &from.frozen.types) {
            *self = from.blank();
        }
        let mut guard = EmptyOnPanic(Some(self));
        if let Some(Self { frozen, loose }) = &mut guard.0 {
            if !Arc::ptr_eq(&loose.layouts, &from.loose.layouts) || !loose.staging.is_empty() {
                let shared = loose.layouts.kinds.iter().zip(&from.loose.layouts.kinds).take_while(|(a, b)| a == b);
                frozen.tables.truncate(shared.count().min(from.frozen.tables.len()));
                frozen.bases.truncate(frozen.tables.len() * frozen.stride);
                loose.staging = staging::Staging::default();
                loose.layouts = from.loose.layouts.clone();
            }
            frozen.make_tables(&loose.layouts);
            for (table, source) in from.frozen.tables.iter().enumerate() {
                let target = &mut frozen.tables[table];
                target.owners.clone_from(&source.owners);
                target.columns.iter_mut().zip(&source.columns).for_each(|(to, from)| to.1.copy_from(&*from.1));
                frozen.refresh_bases(table);
            }
            frozen.slots.clone_from(&from.frozen.slots);
            frozen.free.clone_from(&from.frozen.free);
            loose.gates.clone_from(&from.loose.gates);
            loose.gates.resize_with(frozen.tables.len(), Default::default);
            loose.writes.clear();
        }
        guard.0 = None;
    }

    /// Adds everything that is state. Gates are left out, as they follow from the records.
    pub fn hash(&self, hasher: &mut Hasher) {
        hasher.add(&(&self.frozen.slots, &self.frozen.free, &self.loose.layouts.kinds));
        // The slots already say which row each node has, so `owners` adds nothing.
        self.frozen.tables.iter().flat_map(|table| &table.columns).for_each(|(_, column)| column.hash(hasher));
    }

    /// Checks the module's invariants on a flushed store.
    pub fn validate(&self) -> Result<(), String> {
        let Frozen { slots, free, tables, bases, stride, .. } = &self.frozen;
        let check = |holds: bool, rule: &str| if holds { Ok(()) } else { Err(format!("store: {rule}")) };
        check(self.loose.staging.is_empty() && self.loose.callers.is_empty(), "nothing is staged or borrowed at rest")?;
        check(bases.len() == tables.len() * stride && tables[0].columns.is_empty(), "each table has its bases")?;
        for (number, table) in tables.iter().enumerate() {
            for (kind, column) in &table.columns {
                check(column.len() == table.owners.len(), "a column is as long as its table")?;
                check(bases[number * stride + kind.index()].0.cast_const() == column.start(), "a base is current")?;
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
        self.frozen.make_tables(&self.loose.layouts);
        self.loose.gates.resize_with(self.frozen.tables.len(), Default::default);
    }
}

impl Frozen {
    /// Makes a table for each layout that has none yet.
    fn make_tables(&mut self, layouts: &Layouts) {
        for kinds in &layouts.kinds[self.tables.len()..] {
            self.tables.push(self.blank_table(kinds));
            self.bases.resize(self.tables.len() * self.stride, Base(std::ptr::null_mut()));
            self.refresh_bases(self.tables.len() - 1);
        }
    }

    fn blank_table(&self, kinds: &[Kind]) -> Table {
        let columns = kinds.iter().map(|&kind| (kind, self.blanks[kind.index()].blank())).collect();
        Table { owners: Vec::new(), columns }
    }

    /// Must follow anything that may have moved a column of this table.
    fn refresh_bases(&mut self, table: usize) {
        for (kind, column) in &mut self.tables[table].columns {
            self.bases[table * self.stride + kind.index()] = Base(column.start_mut());
        }
    }

    #[inline(always)]
    fn slot(&self, actor: Actor) -> Option<&Slot> {
        self.slots.get(actor.slot as usize).filter(|slot| slot.generation == actor.generation)
    }

    /// The address of a node's controller, if that is in a table. `column` must be `T`'s kind or no kind.
    #[inline(always)]
    fn cell<T>(&self, actor: Actor, column: Kind) -> Option<*mut T> {
        let slot = self.slot(actor)?;
        // SAFETY: the slot names a table (2), which has `stride` bases (3), and columns are below `stride` (`new`).
        let base = unsafe { self.bases.get_unchecked(slot.table as usize * self.stride + column.index()) }.0;
        // SAFETY: a base that is not null is of a column of `T` (3, 4) that has the slot's row (1, 2).
        (!base.is_null()).then(|| unsafe { base.cast::<T>().add(slot.row as usize) })
    }
}

impl Loose {
    /// The table for this list of controller types, which comes to exist at the next flush if it is new.
    fn table_for(&mut self, kinds: &[Kind]) -> u32 {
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
            let (table, kinds) = (layouts.kinds.len() as u32, Arc::<[Kind]>::from(kinds));
            kinds.iter().for_each(|kind| layouts.holding[kind.index()].push(table));
            layouts.tables.insert(kinds.clone(), table);
            layouts.kinds.push(kinds);
            table
        });
        self.staging.last_table = table;
        table
    }
}
