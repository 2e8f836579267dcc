//! Where spawned nodes and added controllers wait while tables are frozen.

use super::column::Element;
use super::{Access, Column, Columns, Frozen, Slot, Store, Table};
use crate::base::{Actor, AnyData, Boxed, Data, Kind, TypeMap};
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

/// The key of a prefab, and a bundle.
type Variant = (u64, TypeId);

const VARIANT_PLACES: usize = 256;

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
    /// The tables of the bundles that have been spawned. One that finds no place here is looked up each time.
    bundles: Option<TypeMap<u32, 512>>,
    /// The same for prefabs with a bundle laid over them. A prefab's key decides its one place.
    variants: Vec<Option<(Variant, u32)>>,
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
    /// Fills the next column.
    #[inline]
    fn fill(&mut self, push: impl FnOnce(&mut dyn Column)) {
        let column = &mut *self.nursery.columns[self.filled].1;
        assert!(column.len() == self.nursery.owners.len());
        push(column);
        self.filled += 1;
    }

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

    /// Fills the first columns, but for those that have their value.
    #[inline]
    pub fn clone_rest<'v>(&mut self, values: impl Iterator<Item = &'v dyn AnyData>) {
        let Table { owners, columns, .. } = self.nursery;
        let count = if self.filled == columns.len() { 0 } else { usize::MAX };
        for ((_, column), value) in columns.iter_mut().zip(values).take(count) {
            if column.len() == owners.len() {
                column.push_clone(value);
                self.filled += 1;
            }
        }
    }

    pub fn push_clone(&mut self, value: &dyn AnyData) {
        self.fill(|column| column.push_clone(value));
    }

    pub fn push_boxed(&mut self, value: Boxed) {
        self.fill(|column| column.push_boxed(value));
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

    /// The table for these distinct controller types. It is remembered as that of `bundle`, if one is named.
    pub fn table_for(&mut self, kinds: &[Kind], bundle: Option<TypeId>) -> u32 {
        let table = self.loose.table_for(kinds);
        if let Some(bundle) = bundle.filter(|&bundle| self.table_of(bundle).is_none()) {
            self.loose.staging.bundles.get_or_insert_with(TypeMap::new).insert(bundle, table);
        }
        table
    }

    /// The table that was remembered for a bundle, unless it has been forgotten.
    #[inline(always)]
    pub fn table_of(&self, bundle: TypeId) -> Option<u32> {
        Some(self.loose.staging.bundles.as_ref()?.places().get(bundle, |table| *table)).filter(|&table| table != 0)
    }

    /// The table for these distinct controller types, which is remembered as that of `variant`.
    pub fn table_for_variant(&mut self, kinds: &[Kind], variant: Variant) -> u32 {
        let (table, variants) = (self.loose.table_for(kinds), &mut self.loose.staging.variants);
        variants.resize(VARIANT_PLACES, None);
        variants[variant.0 as usize % VARIANT_PLACES] = Some((variant, table));
        table
    }

    /// The table that was remembered for a variant, unless it has been forgotten.
    #[inline]
    pub fn table_of_variant(&self, variant: Variant) -> Option<u32> {
        let (known, table) = (*self.loose.staging.variants.get(variant.0 as usize % VARIANT_PLACES)?)?;
        (known == variant).then_some(table)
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
