//! Where spawned nodes and added controllers wait while tables are frozen.

use super::column::Element;
use super::{Access, Columns, Frozen, Slot, Store, Table};
use crate::base::{Actor, AnyData, Boxed, Data, Kind};
use std::{any::TypeId, collections::BTreeMap, num::NonZeroU32};

/// Staging buffers that grew past this many nodes are freed at the flush, so one large load costs no lasting memory.
pub(super) const KEPT_CAPACITY: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Born {
    pub actor: Actor,
    pub table: u32,
    /// Its row in the table's nursery.
    pub row: u32,
}

/// The id of a template, and the type of the bundle that is laid over its root.
pub(crate) type Recipe = (u64, TypeId);

#[derive(Default)]
pub(super) struct Staging {
    /// In the order of spawning. They take the free slots, from the end of that list, and then new ones.
    pub born: Vec<Born>,
    /// For each table that has been spawned into, a twin that holds its new rows.
    pub nurseries: Vec<Option<Table>>,
    /// By slot. Each column holds one value.
    pub added: BTreeMap<u32, Columns>,
    /// The last answer of `table_for`, as spawns come in runs.
    pub last_table: u32,
    /// The table of the root of each recipe that has been spawned.
    roots: BTreeMap<Recipe, u32>,
    /// By table, the row at which its nursery was last appended.
    firsts: Vec<u32>,
}

impl Staging {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.born.is_empty() && self.added.is_empty()
    }

    /// The staged node in this slot.
    #[inline]
    pub fn born_in(&self, frozen: &Frozen, slot: u32) -> Option<&Born> {
        let nth = match frozen.slots.get(slot as usize) {
            None => frozen.free.len() + (slot as usize - frozen.slots.len()),
            Some(Slot { table: 0, row, .. }) if *row != Slot::HELD => frozen.free.len() - 1 - *row as usize,
            Some(_) => return None,
        };
        self.born.get(nth)
    }
}

/// Takes the values of one new node, one for each of its kinds.
pub(crate) struct Sink<'a> {
    nursery: &'a mut Table,
    elements: &'a [Element],
    /// How many columns have their value. None can take a second.
    filled: usize,
}

impl Sink<'_> {
    #[inline(never)]
    fn column_of(&self, id: TypeId) -> usize {
        let mut kinds = self.nursery.columns.iter().map(|(kind, _)| kind.index());
        kinds.position(|kind| self.elements[kind].id == id).expect("the table has the type")
    }

    /// Fills the column of `T`, which is quickest to find if it is the next.
    #[inline(always)]
    pub fn put<T: Data>(&mut self, value: T) {
        let at = match self.nursery.columns.get(self.filled) {
            Some((kind, _)) if self.elements[kind.index()].id == TypeId::of::<T>() => self.filled,
            _ => self.column_of(TypeId::of::<T>()),
        };
        // SAFETY: a column whose kind has that type is a `Vec<T>` (4).
        let column = unsafe { &mut *std::ptr::from_mut(&mut *self.nursery.columns[at].1).cast::<Vec<T>>() };
        assert!(column.len() == self.nursery.owners.len());
        column.push(value);
        self.filled += 1;
    }

    /// Whether the column at this place in the table's layout has its value.
    #[inline]
    pub fn is_filled(&self, column: usize) -> bool {
        self.nursery.columns[column].1.len() > self.nursery.owners.len()
    }

    pub fn put_clone(&mut self, column: usize, value: &dyn AnyData) {
        assert!(!self.is_filled(column));
        self.nursery.columns[column].1.push_clone(value);
        self.filled += 1;
    }

    pub fn put_boxed(&mut self, column: usize, value: Boxed) {
        assert!(!self.is_filled(column));
        self.nursery.columns[column].1.push_boxed(value);
        self.filled += 1;
    }
}

/// Takes back a row that a panic left unfinished.
impl Drop for Sink<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        fn take_back(Table { owners, columns, .. }: &mut Table) {
            for (_, column) in columns.iter_mut().filter(|(_, column)| column.len() > owners.len()) {
                column.discard(owners.len());
            }
        }
        if self.filled != 0 {
            take_back(self.nursery);
        }
    }
}

impl Access<'_> {
    /// The handle that a spawn will get after `ahead` others.
    #[inline]
    pub fn upcoming(&self, ahead: usize) -> Actor {
        let (Frozen { slots, free, .. }, nth) = (self.frozen, self.loose.staging.born.len() + ahead);
        match free.len().checked_sub(nth + 1) {
            Some(place) => Actor { slot: free[place], generation: slots[free[place] as usize].generation },
            None => {
                let slot = u32::try_from(slots.len() + (nth - free.len())).ok().filter(|&slot| slot != u32::MAX);
                Actor { slot: slot.expect("the limit on actors comes before this"), generation: NonZeroU32::MIN }
            }
        }
    }

    /// The table for these distinct controller types. It is remembered for the recipe, if one is given.
    pub fn table_for(&mut self, kinds: &[Kind], recipe: Option<Recipe>) -> u32 {
        let table = self.loose.table_for(kinds);
        self.loose.staging.roots.extend(recipe.map(|recipe| (recipe, table)));
        table
    }

    /// The table that was remembered for a recipe, unless a restore has made the store forget it.
    #[inline(always)]
    pub fn table_of(&self, recipe: Recipe) -> Option<u32> {
        self.loose.staging.roots.get(&recipe).copied()
    }

    /// Stages a node. `fill` gives a value for each of the table's kinds.
    #[inline]
    pub fn spawn(&mut self, table: u32, fill: impl FnOnce(&mut Sink)) -> Actor {
        assert!(table != 0);
        let (actor, kinds) = (self.upcoming(0), &*self.loose.layouts.kinds[table as usize]);
        let Staging { born, nurseries, .. } = &mut self.loose.staging;
        if nurseries.len() <= table as usize {
            nurseries.resize_with(table as usize + 1, || None);
        }
        let nursery = nurseries[table as usize].get_or_insert_with(|| self.frozen.blank_table(kinds));
        let mut sink = Sink { nursery, elements: &self.frozen.elements, filled: 0 };
        fill(&mut sink);
        assert_eq!(sink.filled, kinds.len(), "a spawn gives a value for each of its kinds");
        sink.filled = 0;
        born.push(Born { actor, table, row: sink.nursery.owners.len() as u32 });
        sink.nursery.owners.push(actor.slot);
        actor
    }

    /// Stages one more controller for a node that has data and no controller of this kind.
    pub fn add(&mut self, actor: Actor, kind: Kind, value: Boxed) {
        assert!(kind != Kind::NONE && self.reader().has_data(actor) && !self.reader().has(actor, kind));
        let mut column = self.frozen.blanks[kind.index()].blank();
        column.push_boxed(value);
        self.loose.staging.added.entry(actor.slot).or_default().push((kind, column));
    }
}

impl Store {
    /// Moves what is staged into the tables. New nodes have the gate `OFF`.
    #[inline]
    pub fn flush(&mut self) {
        // A spawn that panicked may have left a new layout, and nothing staged.
        if !self.loose.staging.is_empty() || self.loose.layouts.kinds.len() != self.frozen.tables.len() {
            self.flush_staged();
        }
    }

    fn flush_staged(&mut self) {
        self.make_tables();
        let (frozen, Staging { born, nurseries, firsts, .. }) = (&mut self.frozen, &mut self.loose.staging);
        frozen.free.truncate(frozen.free.len().saturating_sub(born.len()));
        firsts.resize(frozen.tables.len(), 0);
        for &Born { actor, table, row } in &*born {
            let number = table as usize;
            // A nursery's first row brings all its rows.
            if let (0, Some(nursery)) = (row, &mut nurseries[number]) {
                let target = &mut frozen.tables[number];
                let first = target.owners.len();
                target.owners.append(&mut nursery.owners);
                target.columns.iter_mut().zip(&mut nursery.columns).for_each(|(to, from)| to.1.append(&mut *from.1));
                self.loose.gates[number].add_rows(first..target.owners.len());
                firsts[number] = first as u32;
                if nursery.owners.capacity() > KEPT_CAPACITY {
                    nurseries[number] = None;
                }
                frozen.refresh_bases(number);
            }
            frozen
                .slots
                .put(actor.slot as usize, Slot { generation: actor.generation, table, row: firsts[number] + row });
        }
        born.clear();
        born.shrink_to(KEPT_CAPACITY);
        while let Some((slot, added)) = self.loose.staging.added.pop_first() {
            self.relayout(slot, Kind::NONE, added);
        }
    }

    /// Makes room for `more` nodes of these kinds.
    pub fn reserve(&mut self, kinds: &[Kind], more: usize) {
        let table = self.loose.table_for(kinds) as usize;
        self.make_tables();
        self.frozen.tables[table].owners.reserve(more);
        for column in 0..kinds.len() {
            self.frozen.tables[table].columns[column].1.reserve(more);
            self.frozen.refresh_bases(table);
        }
    }
}
