//! Reading a save without the game that wrote it.

use super::bytes::Header;
use super::diff::{Difference, Differences};
use crate::base::wire::{Cursor, Document, Flaw, Reader, Upgrade};
use crate::base::{Actor, Checksum, Envelope, Field, Name, SaveError, Value, printable};
use crate::store::{Row, SavedStore};
use std::fmt::{self, Write};

/// A save as a tool sees it: names and values, with none of the game's code. It prints as text.
///
/// ```
/// # use callboard_core::*;
/// # let app = App::builder().name("Yard").build()?;
/// let bytes = World::new(&app, 7).to_bytes()?;
/// let saved = SavedWorld::read(&bytes)?;
/// assert_eq!(saved.game(), "Yard");
/// assert!(saved.to_text()?.contains("seed: 7"));
/// # Ok::<(), Error>(())
/// ```
pub struct SavedWorld<'a> {
    header: Header,
    document: Document<'a>,
}

impl<'a> SavedWorld<'a> {
    /// Opens what [`World::to_bytes`](crate::World::to_bytes) wrote.
    pub fn read(bytes: &'a [u8]) -> Result<Self, SaveError> {
        let document = Envelope::WORLD.open(bytes)?;
        let header = Reader::new(document.start()).read().map_err(SaveError::damaged)?;
        Ok(Self { header, document })
    }

    /// The name of the game that wrote it.
    pub fn game(&self) -> &str {
        &self.header.game
    }

    /// The checksum that the world had.
    pub fn checksum(&self) -> Checksum {
        self.header.checksum
    }

    /// All of it, for people: each actor with its controllers, and then the world's own records.
    pub fn to_text(&self) -> Result<String, SaveError> {
        let mut text = String::new();
        self.print(&mut text).map(|()| text).map_err(SaveError::damaged)
    }

    fn print(&self, out: &mut String) -> Result<(), Flaw> {
        let (outline, Header { game, version, checksum, .. }) = (self.outline()?, &self.header);
        let mut line = |indent: &str, text: fmt::Arguments| {
            text.to_string().lines().for_each(|line| _ = writeln!(out, "{indent}{line}"));
            let limit = crate::base::Limits::check(out.len(), 2 * crate::base::Limits::FILE_BYTES, "bytes of text");
            limit.map_err(Flaw::new)
        };
        line("", format_args!("game: {game:?}\nversion: {version}\nchecksum: {checksum}"))?;
        for (slot, (actor, row)) in outline.store.nodes.iter().enumerate() {
            let Some(row) = row else { continue };
            let record = outline.record(slot)?;
            let name = name_in(&record).map(|name| format!(" {name:?}")).unwrap_or_default();
            line("", format_args!("\nactor {actor}{name}"))?;
            for (name, value) in controllers(row)? {
                line("    ", format_args!("{}: {value:#}", printable(&name)))?;
            }
            line("    ", format_args!("{RECORD}: {:#}", without(record, &outline.blank)))?;
        }
        line("", format_args!("\n"))?;
        outline.rest()?.iter().try_for_each(|(name, value)| line("", format_args!("{}: {value:#}", printable(name))))
    }

    /// Where two saves differ: controllers and resources first, then the runtime's own records. It stops at
    /// [`Difference::MAX_LISTED`].
    pub fn diff(&self, other: &SavedWorld) -> Result<Vec<Difference>, SaveError> {
        self.compare(other).map_err(SaveError::damaged)
    }

    fn compare(&self, other: &SavedWorld) -> Result<Vec<Difference>, Flaw> {
        let (sides, mut found) = ([self.outline()?, other.outline()?], Differences::default());
        let slots = 0..sides[0].store.nodes.len().max(sides[1].store.nodes.len());
        let living = |side: usize, slot: usize| {
            sides[side].store.nodes.get(slot).and_then(|(actor, row)| Some((*actor, row.as_ref()?)))
        };
        for slot in slots.clone() {
            let [left, right] = [0, 1].map(|side| living(side, slot));
            let paired = left.map(|node| node.0) == right.map(|node| node.0);
            for (side, node) in [left, right].into_iter().enumerate().take(if paired { 1 } else { 2 }) {
                let Some((actor, row)) = node.filter(|_| !found.is_full()) else { continue };
                let (ours, before) = (Value::Struct(controllers(row)?), found.len());
                match right.filter(|_| paired) {
                    Some((_, theirs)) => found.compare(&ours, &Value::Struct(controllers(theirs)?)),
                    None if side == 0 => found.note(Some(&ours), None),
                    None => found.note(None, Some(&ours)),
                }
                if found.len() > before {
                    found.blame(before, actor, name_in(&sides[side].record(slot)?));
                }
            }
        }
        let [mut left, mut right] = [sides[0].rest()?, sides[1].rest()?];
        let own = |rest: &mut Vec<(Name, Value)>| {
            Value::Struct(rest.extract_if(.., |field| matches!(&*field.0, "resources" | "systems")).collect())
        };
        found.compare(&own(&mut left), &own(&mut right));
        for slot in slots {
            let [ours, theirs] = [0, 1].map(|side| living(side, slot).map(|node| node.0));
            let Some(actor) = ours.filter(|_| ours == theirs && !found.is_full()) else { continue };
            let (record, before) = (sides[0].record(slot)?, found.len());
            found.within(Field::Named(RECORD.into()), |found| {
                sides[1].record(slot).map(|it| found.compare(&record, &it))
            })?;
            found.blame(before, actor, name_in(&record));
        }
        found.compare(&Value::Struct(left), &Value::Struct(right));
        let identity = |Header { game, version, .. }: &Header| {
            Value::Struct(vec![
                ("game".into(), Value::Text(game.clone())),
                ("version".into(), Value::Int((*version).into())),
            ])
        };
        found.compare(&identity(&self.header), &identity(&other.header));
        Ok(found.into_list())
    }

    fn outline(&self) -> Result<Outline<'a, '_>, Flaw> {
        let mut reader = Reader::new(self.document.start());
        let (mut nodes, mut extras, mut life_spans, mut fields) = Default::default();
        let note = |name, cursor: &mut Cursor<'a, '_>, fields: &mut Vec<_>| {
            fields.push((name, cursor.value(Upgrade::NONE)?));
            crate::base::Limits::check(fields.len(), 256, "records").map_err(Flaw::new)
        };
        reader.cursor.skip()?;
        reader.cursor.fields(|name, cursor| match name {
            "nodes" => cursor.fields(|name, cursor| match name {
                "nodes" => cursor.items().map(|items| nodes = items),
                "extras" => cursor.items().map(|items| extras = items),
                _ => note(name, cursor, &mut fields),
            }),
            "timers" => {
                let mut rest = Vec::new();
                cursor.fields(|name, cursor| match name {
                    "life_spans" => cursor.items().map(|items| life_spans = items),
                    _ => note(name, cursor, &mut rest),
                })?;
                let rest = rest.into_iter().map(|(name, value)| (name.to_owned().into(), value));
                fields.push((name, Value::Struct(rest.collect())));
                crate::base::Limits::check(fields.len(), 256, "records").map_err(Flaw::new)
            }
            _ => note(name, cursor, &mut fields),
        })?;
        let store = SavedStore::read(&mut reader)?;
        let mut outline = Outline { store, nodes, extras, life_spans, fields, blank: Value::Unit };
        outline.blank = outline.extra(0)?;
        Ok(outline)
    }
}

impl fmt::Debug for SavedWorld<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("SavedWorld").field("game", &self.game()).finish_non_exhaustive()
    }
}

/// What the runtime knows about a node is shown beside its controllers, under a name that none of them can have.
const RECORD: &str = "(node)";

/// Where things are in a save. An actor's values are unfolded only while they are looked at.
struct Outline<'a, 'n> {
    store: SavedStore<'a, 'n>,
    nodes: Vec<Cursor<'a, 'n>>,
    extras: Vec<Cursor<'a, 'n>>,
    life_spans: Vec<Cursor<'a, 'n>>,
    fields: Vec<(&'a str, Value)>,
    /// The extra of a node that needs none.
    blank: Value,
}

fn unfold(places: &[Cursor], at: usize) -> Result<Value, Flaw> {
    places.get(at).copied().ok_or_else(|| Flaw::new("a node's record is missing"))?.value(Upgrade::NONE)
}

impl Outline<'_, '_> {
    fn extra(&self, at: usize) -> Result<Value, Flaw> {
        unfold(&self.extras, at)
    }

    /// A node, its extra and its life span, as one struct.
    fn record(&self, slot: usize) -> Result<Value, Flaw> {
        let mut record = unfold(&self.nodes, slot)?;
        let extra = record.field("extra").map_or(Ok(0), Value::to)?;
        record.merge(&self.extra(extra)?);
        let span = if slot < self.life_spans.len() { unfold(&self.life_spans, slot)? } else { Value::Option(None) };
        record.merge(&Value::Struct(vec![("life_span".into(), span)]));
        Ok(record)
    }

    /// All that belongs to no living node.
    fn rest(&self) -> Result<Vec<(Name, Value)>, Flaw> {
        let dead = self.store.nodes.iter().filter(|(_, row)| row.is_none()).map(|(actor, _)| *actor);
        let mut rest: Vec<(Name, _)> =
            self.fields.iter().map(|(name, value)| (name.to_string().into(), value.clone())).collect();
        rest.push(("vacant_slots".into(), Value::of(&dead.collect::<Vec<Actor>>())?));
        rest.push(("free_slots".into(), Value::of(&self.store.free)?));
        rest.push(("tables".into(), Value::of(&self.store.tables)?));
        Ok(rest)
    }
}

fn controllers(row: &Row) -> Result<Vec<(Name, Value)>, Flaw> {
    row.iter().map(|&(name, mut place)| Ok((name.to_owned().into(), place.value(Upgrade::NONE)?))).collect()
}

fn name_in(record: &Value) -> Option<String> {
    let Value::Option(Some(labels)) = record.field("labels")? else { return None };
    labels.field("name")?.to().ok()?
}

/// Leaves out the fields that say nothing.
fn without(mut record: Value, blank: &Value) -> Value {
    if let Value::Struct(fields) = &mut record {
        fields.retain(|(name, value)| blank.field(name) != Some(value) && *value != Value::Option(None));
    }
    record
}
