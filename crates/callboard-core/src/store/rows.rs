//! Changes to rows and slots, which happen only between hooks.

use super::Store;
use super::column::Column;
use super::gates::Gates;
use super::holes::{DropPanic, Holes};
use super::table::{Columns, NO_SLOT, Slot, Table};
use crate::base::{Actor, Boxed, KEPT_CAPACITY, TypeIndex};

/// It is given each column of a table that has one hole, with that row. If it has taken the value out, it returns true.
type Rescue<'a> = &'a mut dyn FnMut(TypeIndex, &mut dyn Column, usize) -> bool;

impl Store {
    /// Drops one controller of a node.
    pub fn remove(&mut self, actor: Actor, kind: TypeIndex) {
        self.flush();
        if self.reader().has(actor, kind) {
            self.relayout(actor, kind, Vec::new());
        }
    }

    /// Takes a node's row away at once. The controllers that `keep` picks are added to `kept`, and the rest are dropped.
    pub fn take_row(&mut self, actor: Actor, keep: impl Fn(TypeIndex) -> bool, kept: &mut Vec<(TypeIndex, Boxed)>) {
        self.flush();
        self.remove_row(actor, &mut |kind, column, row| {
            kept.extend(keep(kind).then(|| (kind, column.take(row))));
            keep(kind)
        });
    }

    /// Makes one hole and closes it, so that `rescue` can take values out of its row.
    fn remove_row(&mut self, actor: Actor, rescue: Rescue) {
        self.close_holes();
        self.make_hole(actor);
        if let Some(table) = self.mutable.holes.tables.pop() {
            self.close_holes_in(table as usize, rescue);
        }
    }

    /// Lets a vacated node's slot be used again, under another generation.
    #[inline(always)]
    pub fn free(&mut self, actor: Actor) {
        self.flush();
        let held = self.frozen.slot(actor).is_some_and(|slot| slot.table == 0 && slot.row == Slot::HELD);
        // A slot whose generations have run out stays held for good.
        if let Some(generation) = actor.generation.checked_add(1).filter(|_| held) {
            self.frozen.slots[actor.slot as usize] = Slot { generation, table: 0, row: self.frozen.free.len() as u32 };
            self.frozen.free.push(actor.slot);
        }
    }

    /// [`Access::turn_gates`](super::Access::turn_gates), between hooks.
    #[inline(always)]
    pub fn turn_gates(&mut self, node: Actor, open: Gates, close: Gates) {
        if let Some((table, row)) = self.frozen.row_of(node) {
            self.mutable.gates[table].turn(row, open, close);
        }
    }

    /// Lets the nodes that began play since the last call into passes.
    pub fn open_fresh(&mut self) {
        self.mutable.gates.iter_mut().for_each(|gates| gates.open_fresh());
    }

    /// Moves a node to the table that has its controllers without `dropped` and with `added`.
    pub(super) fn relayout(&mut self, actor: Actor, dropped: TypeIndex, mut added: Columns) {
        self.close_holes();
        let Some((from, row)) = self.frozen.row_of(actor) else { return };
        let staying = self.mutable.layouts.kinds[from].iter().copied().filter(|&kind| kind != dropped);
        let kinds: Vec<TypeIndex> = staying.chain(added.iter().map(|(kind, _)| *kind)).collect();
        let to = self.mutable.table_for(&kinds) as usize;
        self.make_tables();

        let new_row = self.frozen.tables[to].owners.len();
        let [old, new] = self.mutable.gates.get_disjoint_mut([from, to]).expect("the layouts differ");
        new.add_rows(new_row..new_row + 1);
        new.set(new_row, old.get(row));
        for kind in old.blocked_for(row).filter(|&kind| kind != dropped) {
            new.set_blocked(new_row, kind, true);
        }

        // Nothing unwinds until the columns are back.
        let mut columns = std::mem::take(&mut self.frozen.tables[to].columns);
        let mut targets = columns.iter_mut().map(|(_, column)| &mut **column);
        self.remove_row(actor, &mut |kind, column, row| {
            if kind != dropped
                && let Some(target) = targets.next()
            {
                column.move_row(row, target);
            }
            kind != dropped
        });
        for ((_, value), target) in added.iter_mut().zip(targets) {
            value.move_row(0, target);
        }
        self.frozen.tables[to].columns = columns;
        self.frozen.tables[to].owners.push(actor.slot);
        self.frozen.refresh_bases(to);
        self.frozen.slots[actor.slot as usize] =
            Slot { generation: actor.generation, table: to as u32, row: new_row as u32 };
        self.mutable.writes.mark_table(to, new_row..new_row + 1);
    }

    /// Takes away the row of a node that has the gate `NOT_PLAYING`, and holds its slot until [`free`](Self::free). Its
    /// controllers are dropped by [`close_holes`](Self::close_holes), or before any other row moves.
    #[inline(always)]
    pub fn vacate(&mut self, actor: Actor) {
        self.flush();
        self.make_hole(actor);
    }

    /// Every row that leaves a table goes this way.
    #[inline(always)]
    fn make_hole(&mut self, actor: Actor) {
        let Some(&Slot { table, row, .. }) = self.frozen.slot(actor).filter(|slot| slot.table != 0) else { return };
        self.frozen.slots[actor.slot as usize] = Slot::held(actor.generation);
        self.frozen.tables[table as usize].owners[row as usize] = NO_SLOT;
        let Holes { tables, rows, .. } = &mut self.mutable.holes;
        if rows.len() <= table as usize {
            rows.resize_with(table as usize + 1, Vec::new);
        }
        let rows = &mut rows[table as usize];
        if rows.is_empty() {
            tables.push(table);
        }
        rows.push((row, actor));
    }

    /// Drops the controllers of the rows that were vacated.
    #[inline]
    pub fn close_holes(&mut self) {
        while let Some(table) = self.mutable.holes.tables.pop() {
            self.close_holes_in(table as usize, &mut |_, _, _| false);
        }
    }

    /// The drops that have panicked since the last call.
    #[inline]
    pub fn take_drop_panics(&mut self) -> Vec<DropPanic> {
        std::mem::take(&mut self.mutable.holes.panics)
    }

    fn close_holes_in(&mut self, table: usize, rescue: Rescue) {
        let (Table { owners, columns, .. }, gates) = (&mut self.frozen.tables[table], &mut self.mutable.gates[table]);
        let Holes { rows, order, panics, .. } = &mut self.mutable.holes;
        let holes = &mut rows[table];
        for &(row, _) in &*holes {
            // A hole is never moved, so each goes from the row in which it was made.
            while owners.last() == Some(&NO_SLOT) {
                owners.pop();
                gates.swap_remove(owners.len(), owners.len());
                order.push(owners.len() as u32);
            }
            if (row as usize) < owners.len()
                && let Some(moved) = owners.pop()
            {
                owners[row as usize] = moved;
                self.frozen.slots[moved as usize].row = row;
                gates.swap_remove(row as usize, owners.len());
                order.push(row);
            }
        }
        let (mut sorted, writes) = (false, &mut self.mutable.writes);
        writes.mark_table(table, owners.len()..owners.len() + order.len());
        for (number, (kind, column)) in columns.iter_mut().enumerate() {
            writes.mark_each(table, number, order);
            if !rescue(*kind, &mut **column, order[0] as usize) {
                column.discard_rows(order, &mut |row, message| {
                    if !std::mem::replace(&mut sorted, true) {
                        holes.sort_unstable();
                    }
                    panics.push((holes[holes.partition_point(|hole| hole.0 < row)].1, *kind, message));
                });
            }
        }
        holes.clear();
        holes.shrink_to(KEPT_CAPACITY);
        order.clear();
        order.shrink_to(KEPT_CAPACITY);
    }
}
