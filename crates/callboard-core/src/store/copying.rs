//! The store in a snapshot.

use super::Store;
use super::staging::Staging;
use super::table::Base;
use super::written::Class;
use crate::base::{Original, Stored, Versioned, catch, unique};
use scopeguard::{ScopeGuard, guard};
use std::sync::Arc;

/// The parts of a store that come before its tables, and those of a table that come before its columns.
const BEFORE_TABLES: usize = 4;
const BEFORE_COLUMNS: usize = 2;

/// Staged values are not copied, so the original should be flushed. It must be of the same types.
impl Versioned for Store {
    fn save(&self, into: &mut Stored, last: &Stored) {
        // If a controller's `Clone` panics, nothing is left that could be restored.
        let (mut stored, Self { frozen, mutable, .. }) = (std::mem::take(into), self);
        let (parts, tables) = stored.parts_mut(BEFORE_TABLES + frozen.tables.len()).split_at_mut(BEFORE_TABLES);
        parts[0].set(&mutable.layouts);
        frozen.slots.save(&mut parts[1], last.part(1));
        frozen.free.save(&mut parts[2], last.part(2));
        mutable.writes.tables[0][0].stamps.save(&mutable.writes.slots, &mut parts[3], last.part(3));
        for (number, (table, into)) in frozen.tables.iter().zip(tables).enumerate() {
            let (parts, last) =
                (into.parts_mut(BEFORE_COLUMNS + table.columns.len()), last.part(BEFORE_TABLES + number));
            table.owners.save(&mut parts[0], last.part(0));
            mutable.gates[number].save(&mut parts[1], last.part(1));
            for (((_, column), writes), nth) in
                table.columns.iter().zip(&mutable.writes.tables[number]).zip(BEFORE_COLUMNS..)
            {
                column.save(&writes.stamps, &mut parts[nth], last.part(nth));
            }
        }
        *into = stored;
    }

    /// If a controller's `Clone` or `Drop` panics, this store is left empty.
    fn restore(&mut self, from: Original<&Self>) {
        let mut store = guard(self, |store| {
            let blank = Store::new(store.frozen.types.clone(), store.frozen.blanks.clone());
            let broken = std::mem::replace(store, blank);
            // A second panic from a destructor would abort the process.
            _ = catch(|| drop(broken));
        });
        store.copy(from);
        ScopeGuard::into_inner(store);
    }
}

impl Store {
    fn copy(&mut self, from: Original<&Self>) {
        let (Self { frozen, mutable, .. }, layouts) = (&mut *self, from.part(0, |it| &it.mutable.layouts).value());
        if !Arc::ptr_eq(&mutable.layouts, layouts) || mutable.staging.is_pending {
            let shared = mutable.layouts.kinds.iter().zip(&layouts.kinds).take_while(|(a, b)| a == b).count();
            frozen.tables.truncate(shared);
            frozen.bases.fill(Base::default());
            mutable.gates.truncate(shared);
            mutable.writes.truncate(shared);
            (mutable.numbering, mutable.staging, mutable.layouts) = (unique(), Staging::default(), layouts.clone());
        }
        self.make_tables();
        let Self { frozen, mutable, .. } = self;
        let (writes, copied) = (&mut mutable.writes, &mut mutable.copied);
        mutable.holes.clear();
        frozen.slots.restore(from.part(1, |it| &it.frozen.slots));
        frozen.free.restore(from.part(2, |it| &it.frozen.free));

        let (slots, before) = (from.part(3, |it| &it.mutable.writes), writes.slots.len());
        let slots = slots.map(|it| (&it.slots[..], &it.tables[0][0].stamps));
        writes.tables[0][0].stamps.restore(&mut writes.slots, slots, &mut |slots| copied.push(slots));
        copied.push(writes.slots.len().min(before)..before);
        for slots in copied.drain(..) {
            writes.tell_of_rows(0, 0, slots, Class::Kept);
        }

        for number in 0..frozen.tables.len() {
            let (table, from) = (&mut frozen.tables[number], from.part(BEFORE_TABLES + number, |it| it));
            table.owners.restore(from.part(0, |it| &it.frozen.tables[number].owners));
            mutable.gates[number].restore(from.part(1, |it| &it.mutable.gates[number]));
            for (nth, (_, column)) in table.columns.iter_mut().enumerate() {
                let from = from.part(BEFORE_COLUMNS + nth, |it| {
                    (&*it.frozen.tables[number].columns[nth].1, &it.mutable.writes.tables[number][nth].stamps)
                });
                let entry = &mut writes.tables[number][nth];
                let has_readers = entry.has_readers();
                column.restore(&mut entry.stamps, from, &mut |rows| copied.extend(has_readers.then_some(rows)));
                assert_eq!(column.len(), table.owners.len(), "a column is as long as its table");
                for rows in copied.drain(..) {
                    writes.tell_of_rows(number, nth, rows, Class::Unknown);
                }
            }
            frozen.refresh_bases(number);
        }
    }
}
