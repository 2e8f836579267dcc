//! The store in a save. Rows and slots are rebuilt from what is read, so no bytes can break the invariants.

use super::{Slot, Store};
use crate::base::wire::{Cursor, Flaw, MOST_PLACES, Reader, Upgrade, Writer, tag};
use crate::base::{Actor, Kind, Limits, Role};
use serde::{Deserialize, Serialize};
use std::num::NonZeroU32;

/// The allocator of handles. A slot that is neither free nor in a table is held.
#[derive(Serialize, Deserialize)]
struct Slots {
    generations: Vec<NonZeroU32>,
    free: Vec<u32>,
}

impl Slots {
    fn handle(&self, slot: u32) -> Result<Actor, Flaw> {
        let generation = self.generations.get(slot as usize).ok_or_else(|| Flaw::new("a row has no slot"))?;
        Ok(Actor { slot, generation: *generation })
    }
}

pub(crate) type Row<'a, 'n> = Vec<(&'a str, Cursor<'a, 'n>)>;
/// A table's controllers, and the slots of its rows.
type Head<'a> = (Vec<&'a str>, Vec<u32>);

/// What a save says about its store, for tools that have no types.
pub(crate) struct SavedStore<'a, 'n> {
    /// By slot: its handle and, if it has a row, each controller's name and value.
    pub nodes: Vec<(Actor, Option<Row<'a, 'n>>)>,
    pub free: Vec<u32>,
    pub tables: Vec<Head<'a>>,
}

/// Reads the start of the next table, up to its first column.
fn next_table<'a>(reader: &mut Reader<'a, '_>) -> Result<Option<Head<'a>>, Flaw> {
    if reader.cursor.accept(tag::END) {
        return reader.cursor.expect_end().map(|()| None);
    }
    reader.read().map(Some)
}

impl<'a, 'n> SavedStore<'a, 'n> {
    pub fn read(reader: &mut Reader<'a, 'n>) -> Result<Self, Flaw> {
        let slots: Slots = reader.read()?;
        let mut places = slots.generations.len();
        Limits::check(places, MOST_PLACES, "values").map_err(Flaw::new)?;
        let handles = (0..slots.generations.len() as u32).map(|slot| Ok((slots.handle(slot)?, None)));
        let (mut nodes, mut tables) = (handles.collect::<Result<Vec<(_, Option<Vec<_>>)>, Flaw>>()?, Vec::new());
        reader.cursor.expect(tag::LIST)?;
        while let Some((names, owners)) = next_table(reader)? {
            places = places.saturating_add((names.len() + 1).saturating_mul(owners.len() + 1));
            Limits::check(places, MOST_PLACES, "values").map_err(Flaw::new)?;
            for &slot in &owners {
                nodes[slots.handle(slot)?.slot as usize].1 = Some(Vec::new());
            }
            for &name in &names {
                reader.cursor.expect(tag::LIST)?;
                for &slot in &owners {
                    nodes[slot as usize].1.get_or_insert_default().push((name, reader.cursor));
                    reader.cursor.skip()?;
                }
                reader.cursor.expect(tag::END)?;
            }
            tables.push((names, owners));
        }
        Ok(Self { nodes, free: slots.free, tables })
    }
}

impl Store {
    /// Writes a flushed store: its slots, and a list in which each table's head is followed by its columns.
    pub fn write(&self, writer: &mut Writer) -> Result<(), Flaw> {
        let generations = self.frozen.slots.iter().map(|slot| slot.generation).collect();
        writer.add(&Slots { generations, free: self.frozen.free.to_vec() })?;
        writer.open(tag::LIST)?;
        for table in &self.frozen.tables[1..] {
            let names: Vec<&str> = table.columns.iter().map(|(kind, _)| self.frozen.types[*kind].name).collect();
            writer.add(&(&names, &table.owners))?;
            for ((_, column), name) in table.columns.iter().zip(names) {
                column.write(writer).map_err(|flaw| flaw.within(name))?;
            }
        }
        writer.close();
        Ok(())
    }

    /// A store of the same types with what [`write`](Self::write) wrote. All its rows have the gate `OFF`.
    pub fn read(&self, reader: &mut Reader, slot_count: usize) -> Result<Self, Flaw> {
        let (mut store, slots) = (self.blank(), reader.read::<Slots>()?);
        if slots.generations.len() != slot_count {
            return Err(Flaw::new("its slots and its records differ in number"));
        }
        store.frozen.slots = slots.generations.iter().copied().map(Slot::held).collect::<Vec<_>>().into();
        for (&slot, place) in slots.free.iter().zip(0..) {
            store.claim(slot, 0, place)?;
        }
        reader.cursor.expect(tag::LIST)?;
        while let Some((names, owners)) = next_table(reader)? {
            let kinds = store.saved_layout(&names, reader.upgrade)?;
            // Without a removed controller, two saved tables can be one.
            let table = store.loose.table_for(&kinds) as usize;
            store.make_tables();
            for &slot in &owners {
                let row = store.frozen.tables[table].owners.len();
                store.claim(slot, table as u32, row as u32)?;
                store.frozen.tables[table].owners.push(slot);
                store.loose.gates[table].add_rows(row..row + 1);
            }
            let mut columns = store.frozen.tables[table].columns.iter_mut();
            for name in names {
                let Some((_, column)) = reader.upgrade.name(name).and_then(|_| columns.next()) else {
                    reader.cursor.skip()?;
                    continue;
                };
                reader.cursor.expect(tag::LIST)?;
                for &slot in &owners {
                    let actor = slots.handle(slot)?;
                    column.push_read(reader, name).map_err(|flaw| Flaw::new(format_args!("actor {actor}: {flaw}")))?;
                }
                reader.cursor.expect(tag::END)?;
            }
            store.frozen.refresh_bases(table);
        }
        store.frozen.free = slots.free.into();
        Ok(store)
    }

    fn saved_layout(&self, names: &[&str], upgrade: Upgrade) -> Result<Vec<Kind>, Flaw> {
        let mut kinds = Vec::new();
        for name in names.iter().filter_map(|name| upgrade.name(name)) {
            let kind = self.frozen.types.named(name, Some(Role::Controller)).map_err(Flaw::new)?;
            if kinds.contains(&kind) {
                return Err(Flaw::new(format_args!("an actor would have `{name}` twice")));
            }
            kinds.push(kind);
        }
        Ok(kinds)
    }

    fn claim(&mut self, slot: u32, table: u32, row: u32) -> Result<(), Flaw> {
        let held = self.frozen.slots.get_mut(slot as usize).filter(|slot| slot.table == 0 && slot.row == Slot::HELD);
        let slot = held.ok_or_else(|| Flaw::new(format_args!("slot {slot} is not there, or is used twice")))?;
        (slot.table, slot.row) = (table, row);
        Ok(())
    }

    pub fn slot_count(&self) -> usize {
        self.frozen.slots.len()
    }

    /// Whether a spawn may take this slot.
    pub fn is_free(&self, slot: u32) -> bool {
        self.frozen.slots.get(slot as usize).is_some_and(|slot| slot.table == 0 && slot.row != Slot::HELD)
    }
}
