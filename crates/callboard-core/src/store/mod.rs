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
//! 3. `bases` has `stride` entries for each kind, one for each table and some spare: the address of the table's
//!    column of that kind, or null. A table's `siblings` hold the same addresses.
//! 4. A column of kind `k` holds values of the type that `types` lists under `k`.
//!
//! A copy passes over the rows that neither side has written to, so whatever hands out a row for writing marks it.
#![allow(unsafe_code, reason = "a look-up by type is free only through raw column addresses")]

mod access;
mod bytes;
mod classes;
mod column;
mod downcast;
mod gates;
mod holes;
mod pass;
mod reader;
mod rows;
mod shares;
mod slices;
mod staging;

mod writes;

pub(crate) use access::{Access, Lent, Wanted, prefetch};

use column::copy_rows;
pub(crate) use column::{Column, column_of};
pub(crate) use downcast::Downcast;
pub(crate) use gates::{Gates, Walk};
pub(crate) use pass::Cursor;
pub(crate) use reader::Reader;
pub(crate) use shares::{Runs, Share, SharedRun};
pub(crate) use slices::{Run, Sliced};
pub(crate) use staging::Sink;
pub(crate) use writes::{TakeChanges, Written};

use crate::base::{Actor, Hasher, Kind, Places, Role, Stamped, TypeMap, Types, catch, unique};
use std::{collections::BTreeMap, num::NonZeroU32, ops::Range, sync::Arc};

/// Where a handle's data is.
#[derive(Clone, Copy, serde::Serialize)]
struct Slot {
    generation: NonZeroU32,
    table: u32,
    /// In table 0, the slot's place in the free list, or [`Slot::HELD`].
    row: u32,
}

impl Slot {
    /// Without data and not free: pending kill, or retired because its generation ran out.
    const HELD: u32 = u32::MAX;

    #[inline]
    fn held(generation: NonZeroU32) -> Self {
        Self { generation, table: 0, row: Self::HELD }
    }
}

/// The address of a column's first element.
#[derive(Clone, Copy)]
struct Base(*mut u8);

impl Default for Base {
    #[inline(always)]
    fn default() -> Self {
        Self(std::ptr::null_mut())
    }
}

// SAFETY: it points into a column that the same store owns, and columns hold only `Send + Sync` values.
unsafe impl Send for Base {}
// SAFETY: as above. Writes through it need an `Access`, which only `&mut Store` gives.
unsafe impl Sync for Base {}

#[derive(Default)]
struct Table {
    /// The slot of each row.
    owners: Vec<u32>,
    columns: Columns,
    /// Made when a hook first runs here, so that a snapshot has none.
    siblings: Option<TypeMap<Sibling, SIBLING_PLACES>>,
}

/// Enough that a table with a dozen types nearly always has a place for each. One without takes the slow path.
const SIBLING_PLACES: usize = 128;

/// A column as [`Access::get`] finds it.
#[derive(Clone, Copy, Default)]
struct Sibling {
    base: Base,
    kind: Kind,
    watched: bool,
}

type Siblings<'a> = Places<'a, Sibling, SIBLING_PLACES>;

type Columns = Vec<(Kind, Box<dyn Column>)>;

/// The controller types of each table, in the order in which the tables were first needed.
#[derive(Clone)]
struct Layouts {
    kinds: Vec<Arc<[Kind]>>,
    /// Beside `kinds`, a digest of each.
    stamps: Vec<u64>,
    tables: BTreeMap<Arc<[Kind]>, u32>,
    /// For each kind, the tables that have it.
    holding: Vec<Vec<u32>>,
}

/// No field may hold a cell or an atomic inline, or nothing that is read from here is lifted out of a loop.
struct Frozen {
    types: Arc<Types>,
    /// An empty column of each kind, to make more from.
    blanks: Arc<[Box<dyn Column>]>,
    /// Beside `blanks`.
    elements: Arc<[column::Element]>,
    stride: usize,
    slots: Stamped<Slot>,
    /// Taken from the end.
    free: Stamped<u32, 256>,
    tables: Vec<Table>,
    bases: Vec<Base>,
}

struct Loose {
    layouts: Arc<Layouts>,
    /// See [`Reader::numbering`].
    numbering: u64,
    gates: Vec<gates::Planes>,
    holes: holes::Holes,
    staging: staging::Staging,
    /// Controllers that are borrowed further up the call stack.
    callers: Vec<(u32, Kind)>,
    /// The kinds that other threads may be writing to. See [`Store::share`].
    shared_out: Vec<Kind>,
    writes: writes::Writes,
    /// A buffer for [`Store::copy_from`].
    differing: Vec<Range<usize>>,
}

pub(crate) struct Store {
    frozen: Frozen,
    loose: Loose,
    /// For [`Access::stirred`] outside a pass, where nobody reads it.
    stirred: bool,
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
        let writes = writes::Writes::new(&types, &blanks);
        let (slots, free) = Default::default();
        let mut store = Self {
            frozen: Frozen { types, blanks, elements, stride: 0, slots, free, tables: vec![], bases: vec![] },
            loose: Loose {
                layouts: Arc::new(layouts),
                numbering: unique(),
                gates: Vec::new(),
                holes: holes::Holes::default(),
                staging: staging::Staging::default(),
                callers: Vec::new(),
                shared_out: Vec::new(),
                writes,
                differing: Vec::new(),
            },
            stirred: false,
        };
        store.make_tables();
        store
    }

    /// An empty store for the same types.
    pub fn blank(&self) -> Self {
        Self::new(self.frozen.types.clone(), self.frozen.blanks.clone())
    }

    /// Becomes a copy of `from`, by copying what differs. Staged values are not copied, so `from` should be flushed.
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
                    _ = catch(|| drop(broken));
                }
            }
        }
        if !Arc::ptr_eq(&self.frozen.types, &from.frozen.types) {
            *self = from.blank();
        }
        let mut guard = EmptyOnPanic(Some(self));
        if let Some(Self { frozen, loose, .. }) = &mut guard.0 {
            if !Arc::ptr_eq(&loose.layouts, &from.loose.layouts) || !loose.staging.is_empty() {
                let shared = loose.layouts.kinds.iter().zip(&from.loose.layouts.kinds).take_while(|(a, b)| a == b);
                frozen.tables.truncate(shared.count().min(from.frozen.tables.len()));
                frozen.bases.fill(Base::default());
                loose.gates.truncate(frozen.tables.len());
                loose.numbering = unique();
                loose.staging = staging::Staging::default();
                loose.layouts = from.loose.layouts.clone();
            }
            frozen.make_tables(&loose.layouts);
            loose.gates.resize_with(frozen.tables.len(), Default::default);
            loose.holes.clear();
            for (table, source) in from.frozen.tables.iter().enumerate() {
                let (target, rows) = (&mut frozen.tables[table], &mut loose.differing);
                loose.gates[table].copy_from(&from.loose.gates[table], source.owners.len(), rows);
                copy_rows(&mut target.owners, &source.owners, rows);
                target.columns.iter_mut().zip(&source.columns).for_each(|(to, from)| to.1.copy_from(&*from.1, rows));
                frozen.refresh_bases(table);
            }
            frozen.slots.clone_from(&from.frozen.slots);
            frozen.free.clone_from(&from.frozen.free);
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
        let Frozen { slots, free, tables, bases, stride, blanks, .. } = &self.frozen;
        let check = |holds: bool, rule: &str| if holds { Ok(()) } else { Err(format!("store: {rule}")) };
        check(self.loose.staging.is_empty() && self.loose.callers.is_empty(), "nothing is staged or borrowed at rest")?;
        check(tables.len() == self.loose.layouts.kinds.len(), "each layout has its table at rest")?;
        check(self.loose.holes.is_empty(), "no table has a hole at rest")?;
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
        self.frozen.make_tables(&self.loose.layouts);
        self.loose.gates.resize_with(self.frozen.tables.len(), Default::default);
    }
}

impl Frozen {
    /// Makes a table for each layout that has none yet.
    fn make_tables(&mut self, layouts: &Layouts) {
        for kinds in &layouts.kinds[self.tables.len()..] {
            self.tables.push(self.blank_table(kinds));
            if self.tables.len() > self.stride {
                self.stride = self.tables.len().next_power_of_two();
                self.bases = vec![Base::default(); self.blanks.len() * self.stride];
                (0..self.tables.len()).for_each(|table| self.refresh_bases(table));
            }
            self.refresh_bases(self.tables.len() - 1);
        }
    }

    fn blank_table(&self, kinds: &[Kind]) -> Table {
        let columns = kinds.iter().map(|&kind| (kind, self.blanks[kind.index()].blank())).collect();
        Table { columns, ..Table::default() }
    }

    /// Must follow anything that may have moved a column of this table.
    fn refresh_bases(&mut self, table: usize) {
        let Table { columns, siblings, .. } = &mut self.tables[table];
        for (kind, column) in columns {
            let base = Base(column.start_mut());
            self.bases[kind.index() * self.stride + table] = base;
            if let Some(sibling) = siblings.as_mut().and_then(|siblings| siblings.get_mut(self.types[*kind].id)) {
                sibling.base = base;
            }
        }
    }

    #[inline]
    fn base(&self, table: usize, kind: Kind) -> *mut u8 {
        self.bases[kind.index() * self.stride..][..self.stride][table].0
    }

    /// This half of the store, to share with a hook that runs in a table, and that table's columns by type.
    #[inline(always)]
    fn lend(&mut self, table: usize) -> (&Self, Siblings<'_>) {
        if self.tables[table].siblings.is_none() {
            self.list_siblings(table);
        }
        (self, self.tables[table].siblings.as_ref().expect("they were just listed").places())
    }

    #[cold]
    fn list_siblings(&mut self, table: usize) {
        let mut siblings = TypeMap::new();
        for &(kind, _) in &self.tables[table].columns {
            let (info, base) = (&self.types[kind], Base(self.base(table, kind)));
            siblings.insert(info.id, Sibling { base, kind, watched: info.watchers.any() });
        }
        self.tables[table].siblings = Some(siblings);
    }

    #[inline(always)]
    fn slot(&self, actor: Actor) -> Option<&Slot> {
        self.slots.get(actor.slot as usize).filter(|slot| slot.generation == actor.generation)
    }

    /// The address of a node's controller, if that is in a table. `column` must be `T`'s kind or no kind.
    #[inline(always)]
    fn cell<T>(&self, actor: Actor, column: Kind) -> Option<*mut T> {
        let slot = self.slot(actor)?;
        // SAFETY: the slot names a table (2), and every column (`new`) has a base for each table (3).
        let base =
            unsafe { *self.bases.as_ptr().add(column.index().unchecked_mul(self.stride)).add(slot.table as usize) }.0;
        // SAFETY: a base that is not null is of a column of `T` (3, 4) that has the slot's row (1, 2).
        (!base.is_null()).then(|| unsafe { base.cast::<T>().add(slot.row as usize) })
    }
}

impl Loose {
    /// Notes that a row may be written to.
    #[inline(always)]
    fn mark(&mut self, table: usize, row: usize) {
        self.gates.get_mut(table).into_iter().for_each(|planes| planes.written.mark(row));
    }

    #[inline(always)]
    fn mark_node(&mut self, frozen: &Frozen, node: Actor) {
        frozen.slot(node).into_iter().for_each(|slot| self.mark(slot.table as usize, slot.row as usize));
    }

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
            layouts.stamps.push(kinds.iter().fold(0, |stamp, kind| stamp.rotate_left(11) ^ u64::from(kind.0)));
            layouts.kinds.push(kinds);
            table
        });
        self.staging.last_table = table;
        table
    }
}
