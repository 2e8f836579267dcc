//! What may be part of a world, and a box for such a value whose type is known only at run time.

use super::suggest::short_name;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smallbox::space::{S4, S16};
use smallbox::{SmallBox, smallbox};
use std::any::{Any, TypeId, type_name};
use std::{fmt, ops};

/// A value that can be part of a world: it is cloned for snapshots, and written out for saves and checksums.
///
/// Every type that derives `Clone`, `Serialize` and `Deserialize`, and can cross threads, has it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a world's state",
    label = "this must be `Clone + Serialize + Deserialize + Send + Sync + 'static`",
    note = "add `#[derive(Clone, Serialize, Deserialize)]`, and refer to other actors by their `Actor` handle",
    note = "a texture, a file or a socket belongs in a view or a service, and derived data in a cache"
)]
pub trait Data: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Data for T {}

/// [`Data`] behind a pointer.
pub(crate) trait AnyData: Any + erased_serde::Serialize + Send + Sync {
    fn boxed(&self) -> Boxed;
    fn rust_name(&self) -> &'static str;
    /// Overwrites `self`, keeping its buffers, if `from` is of the same type.
    fn assign(&mut self, from: &dyn AnyData) -> bool;
}

impl<T: Data> AnyData for T {
    fn boxed(&self) -> Boxed {
        Boxed::new(self.clone())
    }
    fn rust_name(&self) -> &'static str {
        type_name::<T>()
    }
    fn assign(&mut self, from: &dyn AnyData) -> bool {
        from.get().map(|from| self.clone_from(from)).is_some()
    }
}

erased_serde::serialize_trait_object!(AnyData);

impl dyn AnyData {
    #[inline]
    pub fn id(&self) -> TypeId {
        (self as &dyn Any).type_id()
    }
    #[inline]
    pub fn get<T: 'static>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }
    #[inline]
    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        (self as &mut dyn Any).downcast_mut()
    }
}

/// A value of any registered type. One that fits its room, which is four words, needs no allocation.
///
/// It is written as a variant that bears the type's registered name, so only inside [`Types::scope`].
pub(crate) struct Boxed<Room = S4>(SmallBox<dyn AnyData, Room>);

/// An effect has room for sixteen words, since effects are few, and carry names and positions.
pub(crate) type BoxedEffect = Boxed<S16>;

impl BoxedEffect {
    /// Wraps a value, or what a [`Message`] holds.
    #[inline]
    pub fn of<T: Data>(value: T) -> Self {
        match (&value as &dyn Any).downcast_ref::<Message>() {
            Some(message) => Self(message.0.clone().0.resize()),
            None => Self(smallbox!(value)),
        }
    }
}

impl Boxed {
    /// The name by which a save's writer recognises one.
    pub const MARK: &str = "callboard.Message";

    #[inline]
    pub fn new<T: Data>(value: T) -> Self {
        Self(smallbox!(value))
    }

    pub fn take<T: Data>(self) -> Option<T> {
        (SmallBox::into_box(self.0) as Box<dyn Any>).downcast().ok().map(|value| *value)
    }
}

impl<Room> ops::Deref for Boxed<Room> {
    type Target = dyn AnyData;
    #[inline]
    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl<Room> ops::DerefMut for Boxed<Room> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.0
    }
}

impl Clone for Boxed {
    fn clone(&self) -> Self {
        (**self).boxed()
    }
    fn clone_from(&mut self, from: &Self) {
        if !(**self).assign(&**from) {
            *self = from.clone();
        }
    }
}

impl Clone for BoxedEffect {
    fn clone(&self) -> Self {
        Self((**self).boxed().0.resize())
    }
}

impl<Room> fmt::Debug for Boxed<Room> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&short_name((**self).rust_name()))
    }
}

/// An event of any registered type, as data: a controller can store one and send it later.
///
/// In a RON file it is written as the event's registered name with its fields, such as `Explode(radius: 3.0)`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Message(pub(crate) Boxed);

impl Message {
    /// Wraps a value. A `Message` is returned as it is, so every verb that takes an event also takes one of these.
    #[inline]
    pub fn new<T: Data>(value: T) -> Self {
        match (&value as &dyn Any).downcast_ref::<Self>() {
            Some(message) => message.clone(),
            None => Self(Boxed::new(value)),
        }
    }

    /// The value, if it is a `T`.
    pub fn get<T: Data>(&self) -> Option<&T> {
        self.0.get()
    }
}

/// Implements `Clone` for a struct so that `clone_from` keeps each field's buffers, which a derive does not.
macro_rules! reusing_clone {
    ($name:ident { $($field:ident),* $(,)? }) => {
        impl Clone for $name {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field)),* }
            }
            fn clone_from(&mut self, from: &Self) {
                $(Clone::clone_from(&mut self.$field, &from.$field);)*
            }
        }
    };
}
pub(crate) use reusing_clone;
