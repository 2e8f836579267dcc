//! Reading the game's own values out of a save, as this build's types.

use super::schema::Payload;
use crate::app::App;
use crate::base::wire::{Document, Flaw, Position, Reader, Upgrade};
use crate::base::{Actor, Added, Boxed, Role, SaveError, TypeIndex, Value};
use crate::catalog::Catalog;

/// Whose a saved value is.
#[derive(Clone, Copy)]
pub(crate) enum Holder<'a> {
    Node(Actor),
    /// An idle actor of the pool of this prefab, and the number that the node had in it.
    Idle(&'a str, u32),
    /// It is a resource or a system.
    World,
}

/// Gives a saved value the fields that its type has gained, from the value that a fresh one would have. It is handed a
/// way to read the value, and returns `None` if there is nothing to add.
pub(crate) type Complete<'a> = &'a dyn Fn(Holder, TypeIndex, &dyn Fn() -> Option<Value>) -> Option<Value>;

/// Decodes a value outside a world, such as a recorded command. It is `None` if its type was removed.
pub(crate) fn decode(
    app: &App,
    document: &Document,
    version: u32,
    (payload, role): (Payload, Role),
) -> Result<Option<Boxed>, SaveError> {
    let (upgrade, catalog) = (app.0.recipe.save_changes.upgrade_from(version), &app.0.catalog);
    let decoded = Added::retrying(|added| {
        app.with_types(|| Values { catalog, document, upgrade, added, complete: None }.get(payload, Some(role)))
    });
    decoded.map_err(|flaw| SaveError::Changed(flaw.to_string()))
}

/// Reads the game's own values and the names of its types, through the changes that it has declared.
#[derive(Clone, Copy)]
pub(super) struct Values<'a> {
    pub catalog: &'a Catalog,
    pub document: &'a Document<'a>,
    pub upgrade: Upgrade<'a>,
    pub added: &'a Added,
    pub complete: Option<Complete<'a>>,
}

impl<'a> Values<'a> {
    pub fn reader(self, position: Position) -> Reader<'a, 'a> {
        let mut reader = Reader::new(self.document.at(position));
        (reader.upgrade, reader.added) = (self.upgrade, Some(self.added));
        reader
    }

    /// `None` if the type was removed.
    pub fn get(self, payload: Payload, role: Option<Role>) -> Result<Option<Boxed>, Flaw> {
        let position = match payload {
            Payload::Live(value) => return Ok(Some(value.boxed())),
            Payload::Stored(position) => position,
        };
        let mut reader = self.reader(position);
        self.kind(reader.cursor.type_name()?, role)?.map(|_| reader.read()).transpose()
    }

    /// Like [`get`](Self::get), with the fields that the type has gained.
    pub fn completed(self, holder: Holder, payload: Payload, role: Role) -> Result<Option<Boxed>, Flaw> {
        let (Payload::Stored(position), Some(complete)) = (payload, self.complete) else {
            return self.get(payload, Some(role));
        };
        let mut reader = self.reader(position);
        let Some(kind) = self.kind(reader.cursor.type_name()?, Some(role))? else { return Ok(None) };
        if let Some(tree) = complete(holder, kind, &|| self.document.at(position).typed_value(self.upgrade).ok()) {
            reader.substitute(tree);
        }
        reader.read().map(Some)
    }

    /// `None` if the type was removed.
    pub fn kind(self, saved: &str, role: Option<Role>) -> Result<Option<TypeIndex>, Flaw> {
        self.upgrade.name(saved).map(|name| self.catalog.types.saved(name, role).map_err(Flaw::new)).transpose()
    }

    /// Like [`kind`](Self::kind), where an empty name stands for no type.
    pub fn owner(self, saved: &str) -> Result<Option<TypeIndex>, Flaw> {
        if saved.is_empty() { Ok(Some(TypeIndex::NONE)) } else { self.kind(saved, None) }
    }

    pub fn kind_of(self, value: &Boxed) -> TypeIndex {
        self.catalog.types.kind_of(value.id())
    }
}
