//! The registered types: their numbers, their names, and the way from a Rust type to either.

use super::data::{AnyData, Boxed, Data};
use super::probe::Prober;
use super::refusal::Refusal;
use super::suggest::{nearest, printable};
use super::type_map::{Places, TypeMap};
use super::unknown_name::KnownNames;
use super::value::{Links, NoLinks, Value, ValueError};
use litemap::LiteMap;
use serde::{Deserializer, Serialize, Serializer, de, ser};
use std::any::{TypeId, type_name};
use std::cell::RefCell;
use std::ops::Index;
use std::sync::Arc;

/// A registered type's number within one app. Controllers have the lowest, so theirs also number their columns.
///
/// Saves hold the name instead, since a later build may number its types differently.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TypeIndex(pub u16);

impl TypeIndex {
    /// No type; the column that no table has.
    pub const NONE: Self = Self(0);
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl Serialize for TypeIndex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_u16(self.0);
        }
        serializer.serialize_str(Types::current(|types| Ok(types[*self].name)).map_err(ser::Error::custom)?)
    }
}

/// What a type was registered as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Nothing,
    Controller,
    State,
    Event,
    Command,
    Effect,
    Resource,
    System,
}

impl Role {
    /// Also the name of the method that registers one.
    pub fn word(self) -> &'static str {
        match self {
            Self::Nothing => "type",
            Self::Controller => "controller",
            Self::State => "state",
            Self::Event => "event",
            Self::Command => "command",
            Self::Effect => "effect",
            Self::Resource => "resource",
            Self::System => "system",
        }
    }
}

/// Reads one type from any format.
#[derive(Clone, Copy)]
pub(crate) struct Decoder(fn(&mut dyn erased_serde::Deserializer) -> erased_serde::Result<Boxed>);

impl<'de> de::DeserializeSeed<'de> for Decoder {
    type Value = Boxed;
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Boxed, D::Error> {
        self.0(&mut <dyn erased_serde::Deserializer>::erase(deserializer)).map_err(de::Error::custom)
    }
}

/// Reads a tree into a value of one type.
#[derive(Clone, Copy)]
pub(crate) struct Overwrite(pub fn(&Value, &mut dyn AnyData) -> Result<(), ValueError>);

impl Overwrite {
    /// A [`Decoder`] boxes what is larger than two words. This compiles a second reader, so only for plain data of
    /// that size, which it then reads without allocating.
    pub fn of<T: Data>() -> Option<Self> {
        if const { size_of::<T>() > 2 * size_of::<usize>() && !std::mem::needs_drop::<T>() } {
            Some(Self(|tree, target| tree.to::<T>().map(|value| _ = target.assign(&value))))
        } else {
            None
        }
    }
}

#[derive(Clone)]
pub(crate) struct TypeInfo {
    pub id: TypeId,
    pub name: &'static str,
    pub rust_name: &'static str,
    pub role: Role,
    pub decoder: Decoder,
    pub prober: Prober,
    /// For a controller that the decoder would needlessly allocate for.
    pub overwrite: Option<Overwrite>,
    /// For a state, its machine.
    pub machine: Option<TypeId>,
    pub watchers: Watchers,
}

/// Who looks at the writes to a controller type.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Watchers {
    /// A bit for each cache that watches it. The type that stands for nothing has one for every cache.
    pub caches: u64,
    pub systems: bool,
    /// A system compares each value with the one from before the write.
    pub comparing: bool,
    /// The store sorts its rows by their values, as it does a machine's by its state.
    pub classes: bool,
}

impl TypeInfo {
    pub fn new<T: Data>(name: &'static str, role: Role) -> Self {
        Self {
            id: TypeId::of::<T>(),
            name,
            rust_name: type_name::<T>(),
            role,
            decoder: Decoder(|from| erased_serde::deserialize::<T>(from).map(Boxed::new)),
            prober: Prober::of::<T>(),
            overwrite: None,
            machine: None,
            watchers: Watchers::default(),
        }
    }
}

pub(crate) struct Types {
    infos: Vec<TypeInfo>,
    by_name: LiteMap<&'static str, TypeIndex>,
    by_id: TypeMap<Found, PLACES>,
    /// Those for which that map had no room. There is hardly ever one.
    overflow: Vec<(TypeId, Found)>,
}

impl KnownNames for Types {
    fn candidates<'a>(&'a self, what: &str, _: &'a str) -> Vec<&'a str> {
        let fits = |kind: TypeIndex| what == Role::Nothing.word() || what == self[kind].role.word();
        self.by_name.iter().filter(|(_, kind)| fits(**kind)).map(|(name, _)| *name).collect()
    }
}

thread_local! {
    /// Serde gives a type no context, so names reach it this way. Nothing but encoding and decoding reads it.
    static CURRENT: RefCell<Option<Arc<Types>>> = const { RefCell::new(None) };
}

impl Types {
    pub const MOST: usize = PLACES / 2 - 1;

    /// Numbers `infos` from 1. Controllers come first, and no type or name appears twice. An app has up to 63 caches.
    pub fn new(mut infos: Vec<TypeInfo>, caches: usize) -> Self {
        struct Nothing;
        let watchers = Watchers { caches: (1 << caches) - 1, ..Watchers::default() };
        infos.insert(0, TypeInfo { id: TypeId::of::<Nothing>(), watchers, ..TypeInfo::new::<()>("", Role::Nothing) });
        let (mut by_name, mut by_id, mut overflow) = (LiteMap::new(), TypeMap::new(), Vec::new());
        for (info, kind) in infos.iter().zip((0..).map(TypeIndex)).skip(1) {
            let column = if info.role == Role::Controller { kind } else { TypeIndex::NONE };
            let watched = if info.watchers.systems { column } else { TypeIndex::NONE };
            by_name.insert(info.name, kind);
            overflow.extend(by_id.insert(info.id, Found { kind, column, watched }));
        }
        Self { infos, by_name, by_id, overflow }
    }

    pub fn len(&self) -> usize {
        self.infos.len()
    }

    pub fn same_as(&self, other: &Self) -> bool {
        let key = |info: &TypeInfo| (info.id, info.name, info.watchers);
        self.infos.iter().map(key).eq(other.infos.iter().map(key))
    }

    pub fn all(&self, role: Role) -> impl Iterator<Item = TypeIndex> {
        self.infos.iter().zip(0..).filter(move |(info, _)| info.role == role).map(|(_, kind)| TypeIndex(kind))
    }

    #[inline(always)]
    pub fn quick(&self) -> QuickIndex<'_> {
        self.by_id.places()
    }

    #[inline(always)]
    fn look_up(&self, id: TypeId) -> Found {
        let found = self.quick().get(id, |found| *found);
        if found.kind == TypeIndex::NONE { self.look_in_overflow(id) } else { found }
    }

    #[cold]
    fn look_in_overflow(&self, id: TypeId) -> Found {
        self.overflow.iter().find(|(other, _)| *other == id).map(|(_, found)| *found).unwrap_or_default()
    }

    /// A type's number, or [`TypeIndex::NONE`] if it is not registered.
    #[inline(always)]
    pub fn kind_of(&self, id: TypeId) -> TypeIndex {
        self.look_up(id).kind
    }

    /// The same, but only for a controller.
    #[inline(always)]
    pub fn column_of(&self, id: TypeId) -> TypeIndex {
        self.look_up(id).column
    }

    #[inline(always)]
    pub fn find<T: 'static>(&self) -> TypeIndex {
        self.kind_of(TypeId::of::<T>())
    }

    /// The number of `T`, if it was registered in that role.
    #[inline]
    pub fn of<T: 'static>(&self, role: Role) -> Result<TypeIndex, Refusal> {
        self.in_role(self.find::<T>(), role, type_name::<T>())
    }

    pub fn of_value(&self, value: &dyn AnyData) -> Result<TypeIndex, Refusal> {
        match self.kind_of(value.id()) {
            TypeIndex::NONE => Err(Refusal::Unregistered { type_name: value.rust_name(), role: "event" }),
            kind => Ok(kind),
        }
    }

    #[inline]
    pub fn of_value_in(&self, value: &dyn AnyData, role: Role) -> Result<TypeIndex, Refusal> {
        let kind = self.kind_of(value.id());
        if self[kind].role == role { Ok(kind) } else { self.in_role(kind, role, value.rust_name()) }
    }

    #[inline]
    pub fn in_role(&self, kind: TypeIndex, role: Role, type_name: &'static str) -> Result<TypeIndex, Refusal> {
        if self[kind].role == role { Ok(kind) } else { Err(Refusal::Unregistered { type_name, role: role.word() }) }
    }

    /// The type of this name, if it has this role.
    pub fn named(self: &Arc<Self>, name: &str, role: Option<Role>) -> Result<TypeIndex, Refusal> {
        let found = self.by_name.get(name).filter(|&&kind| role.is_none_or(|role| self[kind].role == role));
        found.copied().ok_or_else(|| Refusal::unknown(role.unwrap_or(Role::Nothing).word(), name, self))
    }

    /// Like [`named`](Self::named), for a name in a save. The message gives the declarations that would mend it.
    pub fn saved(&self, name: &str, role: Option<Role>) -> Result<TypeIndex, String> {
        let fits = |kind: TypeIndex| role.is_none_or(|role| self[kind].role == role);
        match self.by_name.get(name) {
            Some(&kind) if fits(kind) => Ok(kind),
            Some(&kind) => {
                Err(format!("`{name}` is now registered by `.{}`, and was not then", self[kind].role.word()))
            }
            None => {
                let near = nearest(name, self.by_name.iter().filter(|(_, kind)| fits(**kind)).map(|(name, _)| *name));
                let guess = near.map_or(".".into(), |near| format!("; did you mean `{near}`?"));
                let new = near.map_or("..".into(), |near| format!("{near:?}"));
                let mends = format!("`.renamed_type({name:?}, {new})`, or `.removed_type({name:?})`");
                Err(format!("unknown type `{}`{guess} Declare {mends}", printable(name)))
            }
        }
    }

    /// Runs `work` with these types known to everything that is encoded or decoded on this thread.
    pub fn scope<R>(self: &Arc<Self>, work: impl FnOnce() -> R) -> R {
        let _restore = scopeguard::guard(CURRENT.replace(Some(self.clone())), |outer| CURRENT.set(outer));
        work()
    }

    /// Reads a tree as a value of this kind.
    pub fn decode(self: &Arc<Self>, kind: TypeIndex, tree: &Value, links: &dyn Links) -> Result<Boxed, ValueError> {
        self.scope(|| tree.decode(self[kind].decoder, links))
    }

    /// The same for a tool's or a file's value, whose refusal names the type.
    pub fn decode_named(self: &Arc<Self>, kind: TypeIndex, tree: &Value) -> Result<Boxed, Refusal> {
        self.decode(kind, tree, &NoLinks).map_err(|error| Refusal::Invalid(format!("`{}`: {error}", self[kind].name)))
    }

    pub fn current<R>(read: impl FnOnce(&Arc<Self>) -> Result<R, String>) -> Result<R, String> {
        CURRENT.with_borrow(|types| {
            read(types.as_ref().ok_or("a value that names registered types must go through `App::with_types`")?)
        })
    }
}

impl Index<TypeIndex> for Types {
    type Output = TypeInfo;
    #[inline]
    fn index(&self, kind: TypeIndex) -> &TypeInfo {
        &self.infos[kind.index()]
    }
}

/// Twice as many as there may be types.
const PLACES: usize = 8192;

/// What a look-up by type finds. All are [`TypeIndex::NONE`] for an unregistered type.
#[derive(Clone, Copy, Default)]
pub(crate) struct Found {
    pub kind: TypeIndex,
    /// The kind, if it is a controller.
    pub column: TypeIndex,
    /// The column, if writes to it are logged for systems.
    pub watched: TypeIndex,
}

/// Finds nearly every type, for the fast half of a look-up.
pub(crate) type QuickIndex<'a> = Places<'a, Found, PLACES>;
