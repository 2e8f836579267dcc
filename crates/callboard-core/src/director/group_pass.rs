//! Running a system over its group, table by table.

use super::Director;
use super::systems::Wired;
use super::triggers::Occasion;
use crate::base::{AnyData, Kind};
use crate::cx::Delta;
use crate::store::{Gates, Walk};
use crate::system::GroupPass;

/// Takes at least the first row of a walk, whose rows have this time, and moves the walk past what it took.
type Take<'t, D> = &'t mut dyn FnMut(&mut D, &mut Walk, Delta);

impl Director<'_> {
    pub(super) fn run_group(&mut self, wired: &Wired, system: &mut dyn AnyData, pass: &GroupPass, when: Occasion) {
        let (pass, by_row) = match pass {
            GroupPass::Members(pass) => (pass, true),
            GroupPass::Rows(pass) => (pass, false),
            GroupPass::Parallel(pass) => return self.run_in_parallel(wired, system, pass, when),
        };
        self.walk_group(wired, when, by_row && self.records.is_tracing(), &mut |this, walk, delta| {
            let node = by_row.then(|| this.store.reader().owner(walk.table, walk.row));
            this.set_site(wired.kind, "group");
            this.records.trace(this.catalog, node, || None);
            this.run_walk(wired.kind, walk, by_row, |this, walk| {
                pass(system, this.store, walk, this.records, this.catalog, delta)
            });
        });
    }

    /// Offers the members that have a turn, in ascending tables and rows, for as long as the system runs.
    pub(super) fn walk_group(&mut self, wired: &Wired, when: Occasion, singly: bool, take: Take<Self>) {
        let (mut tables, store) = (std::mem::take(&mut self.scratch.tables), self.store.reader());
        let fits = |&table: &u32| wired.admits(store.layout(table));
        tables.clear();
        tables.extend(store.tables_with(wired.required.first().copied().unwrap_or_default()).filter(fits));
        for &table in &tables {
            let (end, mut from) = (self.store.reader().rows(table), 0);
            while from < end {
                let (row, end) = self.next_members(wired.kind, table, from, end);
                let walk = Walk { table, row, end, skip: when.skip, stop: Gates::OWN_TIME };
                self.walk_members(wired.kind, walk, when, singly, take);
                from = end;
            }
        }
        self.scratch.tables = tables;
    }

    /// The bounds of the first stretch of members in `from..end`.
    fn next_members(&self, system: Kind, table: u32, from: usize, end: usize) -> (usize, usize) {
        let Some(system) = self.records.state.systems.get(&system) else { return (end, end) };
        let slots = &self.store.reader().slots_in(table)[..end];
        let first = |from: usize, member: bool| {
            slots[from..].iter().position(|&slot| system.members.contains(slot) == member).map_or(end, |at| from + at)
        };
        let start = first(from, true);
        (start, first(start, false))
    }

    fn walk_members(&mut self, kind: Kind, whole: Walk, when: Occasion, singly: bool, take: Take<Self>) {
        let Walk { table, mut row, end, skip, .. } = whole;
        loop {
            row = self.store.reader().next_open(table, row, end, skip, Kind::NONE);
            if row == end || !self.is_running(kind) {
                return;
            }
            let node = self.store.reader().owner(table, row);
            if when.frozen && !self.records.state.nodes.extra(node).effective.while_paused {
                row += 1;
                continue;
            }
            let alone = singly || self.store.reader().gates_at(table, row).meets(Gates::OWN_TIME);
            let mut walk =
                if alone { Walk { row, end: row + 1, stop: Gates::OPEN, ..whole } } else { Walk { row, ..whole } };
            let delta = (self.look().delta_of(node) * when.ticks).into();
            take(self, &mut walk, delta);
            row = walk.row;
        }
    }
}
