//! Changes to rows and slots, which happen only between hooks.

use super::{Columns, Gates, Slot, Store};
use crate::base::{Actor, Boxed, Kind};

impl Store {
    /// Drops one controller of a node.
    pub fn remove(&mut self, actor: Actor, kind: Kind) {
        self.flush();
        if self.reader().has(actor, kind) {
            self.relayout(actor.slot, kind, Vec::new());
        }
    }

    /// Like [`vacate`](Self::vacate), but at once: the controllers that `keep` picks are added to `kept`, and the
    /// rest are dropped.
    pub fn strip(&mut self, actor: Actor, keep: impl Fn(Kind) -> bool, kept: &mut Vec<(Kind, Boxed)>) {
        self.flush();
        self.close_holes();
        let Some(&Slot { table, row, .. }) = self.frozen.slot(actor).filter(|slot| slot.table != 0) else { return };
        for (kind, column) in &mut self.frozen.tables[table as usize].columns {
            if keep(*kind) {
                kept.push((*kind, column.take(row as usize)));
            } else if let Some(message) = column.discard(row as usize) {
                self.loose.holes.panics.push((actor, *kind, message));
            }
        }
        self.close_gap(table as usize, row as usize);
        self.frozen.slots[actor.slot as usize] = Slot::held(actor.generation);
    }

    /// Lets a stripped node's slot be used again, under another generation.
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
        if let Some(slot) = self.frozen.slot(node).filter(|slot| slot.table != 0) {
            self.loose.gates[slot.table as usize].turn(slot.row as usize, open, close);
        }
    }

    /// Lets the nodes that began play since the last call into passes.
    pub fn open_fresh(&mut self) {
        self.loose.gates.iter_mut().for_each(|planes| planes.open_fresh());
    }

    /// Moves a node to the table that has its controllers without `dropped` and with `added`.
    pub(super) fn relayout(&mut self, slot: u32, dropped: Kind, mut added: Columns) {
        self.close_holes();
        let Slot { table: from, row, generation } = self.frozen.slots[slot as usize];
        let (from, row) = (from as usize, row as usize);
        let staying = self.loose.layouts.kinds[from].iter().copied().filter(|&kind| kind != dropped);
        let kinds: Vec<Kind> = staying.chain(added.iter().map(|(kind, _)| *kind)).collect();
        let to = self.loose.table_for(&kinds) as usize;
        self.make_tables();
        let [source, target] = self.frozen.tables.get_disjoint_mut([from, to]).expect("the layouts differ");
        let mut targets = target.columns.iter_mut();
        for (kind, column) in &mut source.columns {
            if *kind == dropped {
                self.loose
                    .holes
                    .panics
                    .extend(column.discard(row).map(|text| (Actor { slot, generation }, dropped, text)));
            } else if let Some((_, into)) = targets.next() {
                column.move_row(row, &mut **into);
            }
        }
        added.iter_mut().zip(targets).for_each(|(value, into)| value.1.move_row(0, &mut *into.1));
        let new_row = target.owners.len();
        target.owners.push(slot);
        let [old, new] = self.loose.gates.get_disjoint_mut([from, to]).expect("the layouts differ");
        new.add_rows(new_row..new_row + 1);
        new.set(new_row, old.get(row));
        old.shut_for(row).filter(|&kind| kind != dropped).for_each(|kind| new.set_shut(new_row, kind, true));
        self.frozen.refresh_bases(to);
        self.close_gap(from, row);
        self.frozen.slots[slot as usize] = Slot { generation, table: to as u32, row: new_row as u32 };
    }

    /// Follows the columns, which have each moved their last row to `row`.
    #[inline]
    fn close_gap(&mut self, table: usize, row: usize) {
        let owners = &mut self.frozen.tables[table].owners;
        owners.swap_remove(row);
        if let Some(&moved) = owners.get(row) {
            self.frozen.slots[moved as usize].row = row as u32;
        }
        self.loose.gates[table].swap_remove(row, owners.len());
    }
}
