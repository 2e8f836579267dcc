//! Reading a save without the game that wrote it.

use crate::base::wire::{Flaw, MOST_PLACES, Position, tag};
use crate::base::{Actor, Checksum, Limits, Name, SaveError, Value, printable};
use crate::save::{Details, Opened, Row};
use serde::Serialize;

use super::World;
use super::diff::{Difference, Differences};
use std::collections::BTreeMap;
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
    /// Its lists of actors and rows have been taken out, into `actors`.
    save: Opened<'a>,
    actors: BTreeMap<Actor, SavedActor<'a>>,
    /// The handles in each table, which is the order in which they tick.
    order: Vec<Vec<Actor>>,
}

/// An actor's values are unfolded only while they are looked at.
struct SavedActor<'a> {
    controllers: Vec<(&'a str, Position)>,
    level: u64,
    details: Option<Box<Details<'a>>>,
}

type Fields = Vec<(Name, Value)>;

impl<'a> SavedWorld<'a> {
    /// Opens what [`World::to_bytes`](crate::World::to_bytes) wrote, in this callboard or an earlier one.
    pub fn read(bytes: &'a [u8]) -> Result<Self, SaveError> {
        Self::index(Opened::read(bytes, |_| Ok(()))?).map_err(SaveError::damaged)
    }

    fn index(mut save: Opened<'a>) -> Result<Self, Flaw> {
        // It is content, which tells nothing of how the world stands.
        save.world.made_from = None;
        let (mut actors, mut order, mut places) = (BTreeMap::new(), Vec::new(), 0_usize);
        for (table, columns) in std::mem::take(&mut save.world.tables).into_iter().zip(&save.columns) {
            places = places.saturating_add((columns.len() + 1).saturating_mul(table.rows.len()));
            Limits::check(places, MOST_PLACES, "values").map_err(Flaw::new)?;
            let mut cursors: Vec<_> = columns.iter().map(|&position| save.document.at(position)).collect();
            cursors.iter_mut().try_for_each(|cursor| cursor.expect(tag::LIST))?;
            for &Row(handle, level, _) in &table.rows {
                let values = table.controllers.iter().zip(&mut cursors).map(|(&name, it)| Ok((name, it.step_over()?)));
                let controllers = values.collect::<Result<_, Flaw>>()?;
                actors.insert(handle, SavedActor { controllers, level, details: None });
            }
            order.push(table.rows.iter().map(|row| row.0).collect());
        }
        for details in std::mem::take(&mut save.world.actors) {
            let actor = actors.get_mut(&details.handle).ok_or_else(|| Flaw::new("an actor is in no table"))?;
            actor.details = Some(Box::new(details));
        }
        Ok(Self { save, actors, order })
    }

    /// The name of the game that wrote it.
    pub fn game(&self) -> &str {
        &self.save.header.game
    }

    /// The checksum that the world had.
    pub fn checksum(&self) -> Checksum {
        self.save.header.checksum
    }

    /// All of it, for people: each actor with its controllers, and then what belongs to the world.
    #[doc(hidden)]
    pub fn to_text(&self) -> Result<String, SaveError> {
        let mut text = String::new();
        self.print(&mut text).map(|()| text).map_err(SaveError::damaged)
    }

    fn print(&self, out: &mut String) -> Result<(), Flaw> {
        let mut line = |indent: &str, text: fmt::Arguments| {
            text.to_string().lines().for_each(|line| _ = writeln!(out, "{indent}{line}"));
            Limits::check(out.len(), 2 * Limits::FILE_BYTES, "bytes of text").map_err(Flaw::new)
        };
        let (header, format) = (&self.save.header, self.save.format);
        let (game, version, checksum) = (&header.game, header.version, header.checksum);
        line("", format_args!("game: {game:?}\nversion: {version}\nformat: {format}\nchecksum: {checksum}"))?;
        for (handle, actor) in &self.actors {
            let name = actor.name().map(|name| format!(" {name:?}")).unwrap_or_default();
            line("", format_args!("\nactor {handle}{name}"))?;
            let details = self.details(actor)?.into_iter().filter(|(field, _)| field != "name");
            for (field, value) in self.controllers(actor)?.into_iter().chain(details) {
                line("    ", format_args!("{}: {value:#}", printable(&field)))?;
            }
        }
        line("", format_args!("\n"))?;
        let is_empty = |value: &Value| matches!(value, Value::List(items) if items.is_empty());
        let mut rest = self.rest()?.into_iter().filter(|(_, value)| !is_empty(value));
        rest.try_for_each(|(field, value)| line("", format_args!("{field}: {value:#}")))
    }

    /// Where two saves differ: controllers and resources first, and then all else. It stops at
    /// [`Difference::MAX_LISTED`].
    pub fn diff(&self, other: &SavedWorld) -> Result<Vec<Difference>, SaveError> {
        self.compare(other).map_err(SaveError::damaged)
    }

    fn compare(&self, other: &SavedWorld) -> Result<Vec<Difference>, Flaw> {
        let mut found = Differences::default();
        let mut handles: Vec<Actor> = self.actors.keys().chain(other.actors.keys()).copied().collect();
        handles.sort_unstable();
        handles.dedup();
        for &handle in &handles {
            if found.is_full() {
                break;
            }
            let (ours, theirs, before) = (self.actors.get(&handle), other.actors.get(&handle), found.len());
            let left = ours.map(|actor| self.controllers(actor).map(Value::Struct)).transpose()?;
            let right = theirs.map(|actor| other.controllers(actor).map(Value::Struct)).transpose()?;
            found.either(left.as_ref(), right.as_ref());
            found.blame(before, handle, ours.and_then(SavedActor::name).or(theirs.and_then(SavedActor::name)));
        }

        let [mut left, mut right] = [self.rest()?, other.rest()?];
        let own = |rest: &mut Fields| {
            Value::Struct(rest.extract_if(.., |field| matches!(&*field.0, "resources" | "systems")).collect())
        };
        found.compare(&own(&mut left), &own(&mut right));
        for (&handle, ours) in &self.actors {
            let Some(theirs) = other.actors.get(&handle).filter(|_| !found.is_full()) else { continue };
            let before = found.len();
            found.compare(&Value::Struct(self.details(ours)?), &Value::Struct(other.details(theirs)?));
            found.blame(before, handle, ours.name());
        }
        for (fields, header) in [(&mut left, &self.save.header), (&mut right, &other.save.header)] {
            fields.push(("game".into(), Value::Text(header.game.clone())));
            fields.push(("version".into(), Value::Int(header.version.into())));
        }
        found.compare(&Value::Struct(left), &Value::Struct(right));
        Ok(found.into_list())
    }

    fn controllers(&self, actor: &SavedActor) -> Result<Fields, Flaw> {
        let unfold =
            |&(name, position): &(&str, _)| Ok((name.to_owned().into(), self.save.document.value_at(position)?));
        actor.controllers.iter().map(unfold).collect()
    }

    /// All about an actor besides its controllers' values.
    fn details(&self, actor: &SavedActor) -> Result<Fields, Flaw> {
        let mut fields = actor.details.as_ref().map(|details| self.fields(details)).transpose()?.unwrap_or_default();
        fields.retain(|(field, _)| field != "handle");
        if actor.level != 0 {
            fields.insert(0, ("level".into(), Value::Int(actor.level.into())));
        }
        Ok(fields)
    }

    /// All that belongs to no living actor. Resources and systems are listed by name.
    fn rest(&self) -> Result<Fields, Flaw> {
        let mut fields = self.fields(&self.save.world)?;
        fields.retain(|(field, _)| field != "made_from");
        for (field, value) in &mut fields {
            let Value::List(items) = value else { continue };
            if matches!(&**field, "resources" | "systems") {
                *value = Value::Struct(items.drain(..).map(by_type_name).collect());
            }
        }
        fields.push(("order".into(), Value::of(&self.order)?));
        Ok(fields)
    }

    fn fields(&self, record: &impl Serialize) -> Result<Fields, Flaw> {
        let mut tree = Value::of(record)?;
        self.save.document.unfold_positions(&mut tree)?;
        Ok(if let Value::Struct(fields) = tree { fields } else { Vec::new() })
    }
}

impl<'a> SavedActor<'a> {
    fn name(&self) -> Option<&'a str> {
        self.details.as_ref()?.name
    }
}

/// Takes a type's name off a resource, or off the value in a system's record, which is that record's first field.
fn by_type_name(mut item: Value) -> (Name, Value) {
    let typed = match &mut item {
        Value::Struct(fields) if !fields.is_empty() => &mut fields[0].1,
        resource => resource,
    };
    let Value::Variant(name, inner) = typed else { return (Name::default(), item) };
    let name = std::mem::take(name);
    *typed = match std::mem::take(&mut **inner) {
        Value::Tuple(mut one) if one.len() == 1 => one.swap_remove(0),
        other => other,
    };
    (name, item)
}

impl World {
    /// Where two worlds differ: controllers and resources first, then the runtime's own records. It is empty if they
    /// are the same, and stops at [`Difference::MAX_LISTED`]. Compare checksums first, as this is many times slower.
    pub fn diff(&self, other: &Self) -> Result<Vec<Difference>, SaveError> {
        SavedWorld::read(&self.to_bytes()?)?.diff(&SavedWorld::read(&other.to_bytes()?)?)
    }
}
