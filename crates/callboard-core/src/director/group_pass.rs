//! Running a system over its group, table by table.

use super::Director;
use super::systems::Wired;
use super::triggers::Occasion;
use crate::base::{AnyData, Kind};
use crate::store::{Gates, Walk};
use crate::system::Pass;

impl Director<'_> {
    /// The pass comes with whether it takes whole slices.
    pub(super) fn run_group(&mut self, wired: &Wired, system: &mut dyn AnyData, pass: (&Pass, bool), when: Occasion) {
        let (mut tables, store) = (std::mem::take(&mut self.scratch.tables), self.store.reader());
        let fits = |&table: &u32| wired.admits(store.layout(table));
        tables.clear();
        tables.extend(store.tables_with(wired.required.first().copied().unwrap_or_default()).filter(fits));
        // In a phase every member is in one of these tables, so if the counts agree, no row needs a look of its own.
        let members = self.records.state.systems.get(&wired.kind).map_or(0, |system| system.members.len());
        let whole = self.records.pending.round == 0 && members == tables.iter().map(|&table| store.rows(table)).sum();
        for &table in &tables {
            let (end, mut from) = (self.store.reader().rows(table), 0);
            while from < end {
                let (row, end) = if whole { (0, end) } else { self.next_members(wired.kind, table, from, end) };
                let walk = Walk { table, row, end, skip: when.skip, stop: Gates::OWN_TIME };
                self.run_members(wired.kind, system, pass, walk, when);
                from = end;
            }
        }
        self.scratch.tables = tables;
    }

    /// The bounds of the first stretch of members in `from..end`.
    fn next_members(&self, system: Kind, table: u32, from: usize, end: usize) -> (usize, usize) {
        let Some(system) = self.records.state.systems.get(&system) else { return (end, end) };
        let is_member = |&row: &usize| system.members.contains(self.store.reader().owner(table, row).slot);
        let start = (from..end).find(is_member).unwrap_or(end);
        (start, (start..end).find(|row| !is_member(row)).unwrap_or(end))
    }

    fn run_members(
        &mut self,
        kind: Kind,
        system: &mut dyn AnyData,
        (pass, sliced): (&Pass, bool),
        whole: Walk,
        when: Occasion,
    ) {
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
            let own_time = self.store.reader().gates_at(table, row).meets(Gates::OWN_TIME);
            let alone = own_time || self.records.is_tracing() && !sliced;
            let mut walk =
                if alone { Walk { row, end: row + 1, stop: Gates::OPEN, ..whole } } else { Walk { row, ..whole } };
            let delta = (self.look().delta_of(node) * when.ticks).into();
            self.set_site(kind, "group");
            self.records.trace(self.catalog, (!sliced).then_some(node), || None);
            self.run_walk(kind, &mut walk, !sliced, |this, walk| {
                pass(system, this.store, walk, this.records, this.catalog, delta)
            });
            row = walk.row;
        }
    }
}
