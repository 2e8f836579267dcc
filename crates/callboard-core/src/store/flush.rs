//! Staging new nodes and controllers, and moving them into the tables.

use super::Store;
use super::access::Access;
use super::staging::{RecipeKey, Sink, StagedNode, StagedRows, Staging};
use super::table::{Frozen, Slot};
use crate::base::{Actor, Boxed, KEPT_CAPACITY, TypeIndex};
use std::num::NonZeroU32;

impl Access<'_> {
    /// The handle that a spawn will get after `ahead` others.
    #[inline]
    pub fn upcoming(&self, ahead: usize) -> Actor {
        let (Frozen { slots, free, .. }, nth) = (self.frozen, self.mutable.staging.staged_nodes.len() + ahead);
        match free.len().checked_sub(nth + 1) {
            Some(place) => Actor { slot: free[place], generation: slots[free[place] as usize].generation },
            None => {
                let slot = u32::try_from(slots.len() + (nth - free.len())).ok().filter(|&slot| slot != u32::MAX);
                Actor { slot: slot.expect("the limit on actors comes before this"), generation: NonZeroU32::MIN }
            }
        }
    }

    /// The table for these distinct controller types. It is remembered for the recipe, if one is given.
    pub fn table_for(&mut self, kinds: &[TypeIndex], recipe: Option<RecipeKey>) -> u32 {
        let table = self.mutable.table_for(kinds);
        self.mutable.staging.roots.extend(recipe.map(|recipe| (recipe, table)));
        table
    }

    /// The table that was remembered for a recipe, unless a restore has made the store forget it.
    #[inline(always)]
    pub fn table_of(&mut self, recipe: RecipeKey) -> Option<u32> {
        let Staging { roots, last_root, .. } = &mut self.mutable.staging;
        if last_root.is_none_or(|(last, _)| last != recipe) {
            *last_root = Some((recipe, *roots.get(&recipe)?));
        }
        last_root.map(|(_, table)| table)
    }

    /// Stages a node. `fill` gives a value for each of the table's kinds.
    #[inline(always)]
    pub fn spawn(&mut self, table: u32, fill: impl FnOnce(&mut Sink)) -> Actor {
        assert!(table != 0);
        let (actor, kinds) = (self.upcoming(0), &*self.mutable.layouts.kinds[table as usize]);
        let Staging { staged_nodes, staged_tables, is_pending, .. } = &mut self.mutable.staging;
        *is_pending = true;
        if staged_tables.len() <= table as usize {
            staged_tables.resize_with(table as usize + 1, || None);
        }
        let staged_rows = staged_tables[table as usize]
            .get_or_insert_with(|| StagedRows { owners: Vec::new(), columns: self.frozen.blank_columns(kinds) });
        let mut sink = Sink { staged_rows, elements: &self.frozen.elements, filled: 0 };
        fill(&mut sink);
        assert_eq!(sink.filled, kinds.len(), "a spawn gives a value for each of its kinds");
        sink.filled = 0;
        staged_nodes.push(StagedNode { actor, table, row: sink.staged_rows.owners.len() as u32 });
        sink.staged_rows.owners.push(actor.slot);
        actor
    }

    /// Stages one more controller for a node that has data and no controller of this kind.
    pub fn add(&mut self, actor: Actor, kind: TypeIndex, value: Boxed) {
        assert!(kind != TypeIndex::NONE && self.reader().has_data(actor) && !self.reader().has(actor, kind));
        let mut column = self.frozen.blanks[kind.index()].blank();
        column.push_boxed(value);
        self.mutable.staging.is_pending = true;
        self.mutable.staging.added.entry(actor.slot).or_default().push((kind, column));
    }
}

impl Store {
    /// Moves what is staged into the tables. New nodes have the gate `NOT_PLAYING`.
    #[inline]
    pub fn flush(&mut self) {
        if self.mutable.staging.is_pending {
            self.flush_staged();
        }
    }

    fn flush_staged(&mut self) {
        self.mutable.staging.is_pending = false;
        self.make_tables();
        let (frozen, Staging { staged_nodes, staged_tables, firsts, .. }) =
            (&mut self.frozen, &mut self.mutable.staging);
        frozen.free.truncate(frozen.free.len().saturating_sub(staged_nodes.len()));
        firsts.resize(frozen.tables.len(), 0);
        for &StagedNode { actor, table, row } in &*staged_nodes {
            let number = table as usize;
            // A table's first staged row brings all the others.
            if let (0, Some(staged_rows)) = (row, &mut staged_tables[number]) {
                let target = &mut frozen.tables[number];
                let first = target.owners.len();
                target.owners.append(&mut staged_rows.owners);
                for (to, from) in target.columns.iter_mut().zip(&mut staged_rows.columns) {
                    to.1.append(&mut *from.1);
                }
                self.mutable.gates[number].add_rows(first..target.owners.len());
                self.mutable.writes.mark_table(number, first..target.owners.len());
                firsts[number] = first as u32;
                if staged_rows.owners.capacity() > KEPT_CAPACITY {
                    staged_tables[number] = None;
                }
                frozen.refresh_bases(number);
            }
            let row = firsts[number] + row;
            frozen.slots.put(actor.slot as usize, Slot { generation: actor.generation, table, row });
        }
        staged_nodes.clear();
        staged_nodes.shrink_to(KEPT_CAPACITY);
        while let Some((slot, added)) = self.mutable.staging.added.pop_first() {
            self.relayout(self.frozen.handle(slot), TypeIndex::NONE, added);
        }
    }

    /// Makes room for `more` nodes of these kinds.
    pub fn reserve(&mut self, kinds: &[TypeIndex], more: usize) {
        let table = self.mutable.table_for(kinds) as usize;
        self.make_tables();
        self.frozen.tables[table].owners.reserve(more);
        for column in 0..kinds.len() {
            self.frozen.tables[table].columns[column].1.reserve(more);
            self.frozen.refresh_bases(table);
        }
    }
}
