//! Running a system over its group, table by table.

use super::code::GroupPass;
use super::firing::Occasion;
use super::table::BuiltSystem;
use crate::base::{AnyData, Delta, TypeIndex};
use crate::dispatcher::Dispatcher;
use crate::store::Walk;
use std::ops::Range;

/// Locating and sorting one member takes about as long as reading this many rows.
const ROWS_PER_MEMBER: usize = 32;

/// See [`Dispatcher::each_stretch`].
type RunStretch<'t, D> = &'t mut dyn FnMut(&mut D, &mut Walk, Delta);

impl Dispatcher<'_> {
    pub fn run_group(&mut self, built: &BuiltSystem, system: &mut dyn AnyData, pass: &GroupPass, when: Occasion) {
        let (pass, by_row) = match pass {
            GroupPass::Members(pass) => (pass, true),
            GroupPass::Rows(pass) => (pass, false),
            GroupPass::Parallel(pass) => return self.run_in_parallel(built, system, pass, when),
        };
        self.walk_group(built, when, &mut |this, walk, delta| {
            this.set_site(built.kind, "group");
            this.run_walk(walk, by_row, |this, walk| pass(system, this.store, walk, this.records, this.catalog, delta));
        });
    }

    /// Gives `run` the members that may run, in ascending tables and rows, for as long as the system is on.
    pub fn walk_group(&mut self, built: &BuiltSystem, when: Occasion, run: RunStretch<Self>) {
        let (mut tables, store) = (std::mem::take(&mut self.scratch.tables), self.store.reader());
        let fits = |&table: &u32| built.admits(store.layout(table));
        tables.clear();
        tables.extend(store.tables_with(built.required.first().copied().unwrap_or_default()).filter(fits));
        let mut located = std::mem::take(&mut self.scratch.member_rows);
        let (system, rows) =
            (&self.records.state.systems[&built.kind], tables.iter().map(|&table| store.rows(table)).sum());
        // A member may have left these tables only by gaining a controller that the group excludes.
        let is_full = system.member_count() == rows && built.excluded.is_empty();
        let is_sparse = system.member_count() < rows / ROWS_PER_MEMBER;
        if is_sparse {
            located.clear();
            located.extend(system.member_slots().filter_map(|slot| store.position(store.handle(slot))));
            located.sort_unstable();
        }
        let blank = self.walk_for(built.kind, when.unless);
        for &table in &tables {
            let mut rest = 0..self.store.reader().rows(table);
            while !rest.is_empty() {
                let members = if is_full {
                    rest.clone()
                } else if is_sparse {
                    next_located(&located, table as usize, rest.clone())
                } else {
                    self.next_members(built.kind, table, rest.clone())
                };
                let walk = Walk { table, row: members.start, end: members.end, ..blank };
                self.each_stretch(walk, |this, walk, delta| {
                    if this.is_running(built.kind) {
                        run(this, walk, (delta.time * when.ticks).into());
                    } else {
                        walk.row = walk.end;
                    }
                });
                rest.start = members.end;
            }
        }
        (self.scratch.tables, self.scratch.member_rows) = (tables, located);
    }

    /// The first neighbouring members among some rows.
    fn next_members(&self, system: TypeIndex, table: u32, Range { start, end }: Range<usize>) -> Range<usize> {
        let (system, slots) = (&self.records.state.systems[&system], &self.store.reader().slots_in(table)[..end]);
        let first = |from: usize, member: bool| {
            slots[from..].iter().position(|&slot| system.has_member(slot) == member).map_or(end, |at| from + at)
        };
        let start = first(start, true);
        start..first(start, false)
    }
}

/// What [`Dispatcher::next_members`] gives, from a sorted list of the members' tables and rows.
fn next_located(located: &[(usize, usize)], table: usize, Range { start, end }: Range<usize>) -> Range<usize> {
    let rest = &located[located.partition_point(|&place| place < (table, start))..];
    let Some(&(_, first)) = rest.first().filter(|&&place| place < (table, end)) else { return end..end };
    first..first + rest.iter().zip(first..end).take_while(|&(&place, row)| place == (table, row)).count()
}
