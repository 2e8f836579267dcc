//! Running a system over its group, table by table.

use super::Director;
use super::systems::Wired;
use super::triggers::Occasion;
use crate::base::{AnyData, Delta, Kind};
use crate::store::Walk;
use crate::system::GroupPass;
use std::ops::Range;

/// See [`Director::each_stretch`].
type RunStretch<'t, D> = &'t mut dyn FnMut(&mut D, &mut Walk, Delta);

impl Director<'_> {
    pub(super) fn run_group(&mut self, wired: &Wired, system: &mut dyn AnyData, pass: &GroupPass, when: Occasion) {
        let (pass, by_row) = match pass {
            GroupPass::Members(pass) => (pass, true),
            GroupPass::Rows(pass) => (pass, false),
            GroupPass::Parallel(pass) => return self.run_in_parallel(wired, system, pass, when),
        };
        self.walk_group(wired, when, &mut |this, walk, delta| {
            this.set_site(wired.kind, "group");
            this.run_walk(walk, by_row, |this, walk| pass(system, this.store, walk, this.records, this.catalog, delta));
        });
    }

    /// Gives `run` the members that may run, in ascending tables and rows, for as long as the system is on.
    pub(super) fn walk_group(&mut self, wired: &Wired, when: Occasion, run: RunStretch<Self>) {
        let (mut tables, store) = (std::mem::take(&mut self.scratch.tables), self.store.reader());
        let fits = |&table: &u32| wired.admits(store.layout(table));
        tables.clear();
        tables.extend(store.tables_with(wired.required.first().copied().unwrap_or_default()).filter(fits));
        let blank = self.walk_for(wired.kind, when.unless);
        for &table in &tables {
            let mut rest = 0..self.store.reader().rows(table);
            while !rest.is_empty() {
                let members = self.next_members(wired.kind, table, rest.clone());
                self.each_stretch(
                    Walk { table, row: members.start, end: members.end, ..blank },
                    |this, walk, delta| {
                        if this.is_running(wired.kind) {
                            run(this, walk, (delta.time * when.ticks).into());
                        } else {
                            walk.row = walk.end;
                        }
                    },
                );
                rest.start = members.end;
            }
        }
        self.scratch.tables = tables;
    }

    /// The first neighbouring members among some rows.
    fn next_members(&self, system: Kind, table: u32, Range { start, end }: Range<usize>) -> Range<usize> {
        let Some(system) = self.records.state.systems.get(&system) else { return end..end };
        let slots = &self.store.reader().slots_in(table)[..end];
        let first = |from: usize, member: bool| {
            slots[from..].iter().position(|&slot| system.members.contains(slot) == member).map_or(end, |at| from + at)
        };
        let start = first(start, true);
        start..first(start, false)
    }
}
