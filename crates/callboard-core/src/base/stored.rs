//! The form in which a snapshot holds a part of a world, and the trait that copies to and from it.

use litemap::LiteMap;
use std::any::Any;
use std::sync::Arc;

/// One part of a world in a snapshot. Only the [`Versioned`] that saved it knows its type. A clone shares it.
#[derive(Clone, Default)]
pub(crate) struct Stored(Option<Arc<dyn Any + Send + Sync>>);

impl Stored {
    pub const NOTHING: &Self = &Self(None);

    pub fn get<T: 'static>(&self) -> Option<&T> {
        self.0.as_ref()?.downcast_ref()
    }

    /// The `T` that this holds, to overwrite. It is replaced by `first` if it is shared or of another type.
    pub fn reuse<T: Send + Sync + 'static>(&mut self, first: impl FnOnce() -> T) -> &mut T {
        if !self.0.as_ref().is_some_and(|held| Arc::strong_count(held) == 1 && held.is::<T>()) {
            self.0 = Some(Arc::new(first()));
        }
        self.0.as_mut().and_then(Arc::get_mut).and_then(|held| held.downcast_mut()).expect("it is an unshared `T`")
    }

    /// Holds a whole copy of a value.
    pub fn set<T: Clone + Send + Sync + 'static>(&mut self, value: &T) {
        let mut is_new = false;
        let held = self.reuse(|| {
            is_new = true;
            value.clone()
        });
        if !is_new {
            held.clone_from(value);
        }
    }

    pub fn part(&self, nth: usize) -> &Self {
        self.get::<Vec<Self>>().and_then(|parts| parts.get(nth)).unwrap_or(Self::NOTHING)
    }

    /// Makes this a list of so many parts.
    pub fn parts_mut(&mut self, count: usize) -> &mut [Self] {
        let parts = self.reuse(Vec::new);
        parts.resize_with(count, Self::default);
        parts
    }
}

/// What a part of a world is copied from: the same part of another world, or of a snapshot.
#[derive(Clone, Copy)]
pub(crate) enum Original<'a, L> {
    Live(L),
    Stored(&'a Stored),
}

impl<'a, L> Original<'a, L> {
    pub fn map<P>(self, live: impl FnOnce(L) -> P) -> Original<'a, P> {
        match self {
            Self::Live(whole) => Original::Live(live(whole)),
            Self::Stored(whole) => Original::Stored(whole),
        }
    }

    /// The part that `live` picks, which was saved as the `nth`.
    pub fn part<P>(self, nth: usize, live: impl FnOnce(L) -> P) -> Original<'a, P> {
        match self {
            Self::Live(whole) => Original::Live(live(whole)),
            Self::Stored(whole) => Original::Stored(whole.part(nth)),
        }
    }
}

impl<'a, T: 'static> Original<'a, &'a T> {
    /// A value that was saved with [`Stored::set`].
    pub fn value(self) -> &'a T {
        match self {
            Self::Live(value) => value,
            Self::Stored(stored) => stored.get().expect("a snapshot is restored as it was saved"),
        }
    }
}

/// A part of a world that is copied at the cost of what has changed. If a `Clone` panics in either method, what was
/// being written to is fit only to be dropped.
pub(crate) trait Versioned {
    /// Overwrites `into`. What is the same as in `last`, an earlier snapshot, is shared with that.
    fn save(&self, into: &mut Stored, last: &Stored);
    fn restore(&mut self, from: Original<&Self>);
}

impl<T: Versioned, const N: usize> Versioned for [T; N] {
    fn save(&self, into: &mut Stored, last: &Stored) {
        for (nth, part) in into.parts_mut(N).iter_mut().enumerate() {
            self[nth].save(part, last.part(nth));
        }
    }

    fn restore(&mut self, from: Original<&Self>) {
        for (nth, item) in self.iter_mut().enumerate() {
            item.restore(from.part(nth, |all| &all[nth]));
        }
    }
}

/// Both sides must have the same keys.
impl<K, V: Versioned> Versioned for LiteMap<K, V> {
    fn save(&self, into: &mut Stored, last: &Stored) {
        for (nth, (value, part)) in self.values().zip(into.parts_mut(self.len())).enumerate() {
            value.save(part, last.part(nth));
        }
    }

    fn restore(&mut self, from: Original<&Self>) {
        for (nth, (_, value)) in self.iter_mut().enumerate() {
            value.restore(from.part(nth, |map| &map.as_slice()[nth].1));
        }
    }
}

/// Implements [`Versioned`] for a struct. The fields under `cloned` are copied whole, so each must be small or cheap to
/// clone. Those under `versioned` have the trait themselves. One under `local` is not copied.
macro_rules! versioned {
    ($name:ident { cloned: $($cloned:ident),*; versioned: $($nested:ident),*; $(local: $local:ident;)? }) => {
        const _: () = {
            use $crate::base::{Original, Stored, Versioned};
            #[allow(non_camel_case_types, reason = "it numbers the fields")]
            enum Part { $($cloned,)* $($nested,)* Count }
            impl Versioned for $name {
                fn save(&self, into: &mut Stored, last: &Stored) {
                    let (Self { $($cloned,)* $($nested,)* $($local: _)? }, parts) = (self, into.parts_mut(Part::Count as usize));
                    $(parts[Part::$cloned as usize].set($cloned);)*
                    $($nested.save(&mut parts[Part::$nested as usize], last.part(Part::$nested as usize));)*
                }
                fn restore(&mut self, from: Original<&Self>) {
                    $(self.$cloned.clone_from(from.part(Part::$cloned as usize, |it| &it.$cloned).value());)*
                    $(self.$nested.restore(from.part(Part::$nested as usize, |it| &it.$nested));)*
                }
            }
        };
    };
}
pub(crate) use versioned;
