//! What [`WorldCx::spawn`] takes.

use super::request::{Overrides, Request};
use crate::base::{Actor, Boxed, Refusal, Role, TypeIndex, Types};
use crate::controller::Controller;
use crate::cx::WorldCx;
use crate::store::Sink;
use std::any::TypeId;

/// A controller, or a tuple of up to twelve bundles.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a controller, or a tuple of them",
    note = "each type needs `impl Controller for ..`; a prefab is spawned with `Spawn::prefab(name)`"
)]
#[expect(private_bounds, reason = "the trait is sealed")]
pub trait Bundle: Values {}

pub(crate) trait Values: 'static {
    fn kinds(types: &Types, visit: &mut dyn FnMut(TypeIndex)) -> Result<(), Refusal>;

    fn fill(self, sink: &mut Sink);
    fn boxed(self, out: &mut impl FnMut(Boxed));
}

#[diagnostic::do_not_recommend]
impl<T: Controller> Bundle for T {}

impl<T: Controller> Values for T {
    #[inline]
    fn kinds(types: &Types, visit: &mut dyn FnMut(TypeIndex)) -> Result<(), Refusal> {
        types.of::<T>(Role::Controller).map(visit)
    }
    #[inline(always)]
    fn fill(self, sink: &mut Sink) {
        sink.put(self);
    }

    #[inline]
    fn boxed(self, out: &mut impl FnMut(Boxed)) {
        out(Boxed::new(self));
    }
}

macro_rules! tuples {
    ($($type:ident)*) => {
        impl<$($type: Bundle),*> Bundle for ($($type,)*) {}

        #[allow(non_snake_case, unused_variables, reason = "the macro names values after types, and there may be none")]
        impl<$($type: Bundle),*> Values for ($($type,)*) {
            #[inline]
            fn kinds(types: &Types, visit: &mut dyn FnMut(TypeIndex)) -> Result<(), Refusal> {
                $($type::kinds(types, visit)?;)*
                Ok(())
            }
            #[inline(always)]
            fn fill(self, sink: &mut Sink) {
                let ($($type,)*) = self;
                $($type.fill(sink);)*
            }

            #[inline]
            fn boxed(self, out: &mut impl FnMut(Boxed)) {
                let ($($type,)*) = self;
                $($type.boxed(out);)*
            }
        }
        tuples!(@shorter $($type)*);
    };
    (@shorter) => {};
    (@shorter $first:ident $($rest:ident)*) => { tuples!($($rest)*); };
}

tuples!(A B C D E F G H I J K L);

/// A spawn with more to it than a list of controllers.
///
/// ```
/// # use callboard_core::*;
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Speed(f32);
/// # impl Controller for Speed {}
/// # fn shoot(cx: &mut Cx) -> Result {
/// let arrow = cx.spawn(Spawn::prefab("arrow").with(Speed(9.0)).parent(cx.me()))?;
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "pass it to `spawn`"]
pub struct Spawn<'a, B = ()> {
    request: Request<'a>,
    controllers: B,
}

impl<'a> Spawn<'a> {
    /// The prefab of this name.
    pub fn prefab(name: &'a str) -> Self {
        Self { request: Request { prefab: Some(name), ..Request::default() }, controllers: () }
    }
}

impl<'a, B: Bundle> Spawn<'a, B> {
    /// An actor with these controllers.
    pub fn new(controllers: B) -> Self {
        Self { request: Request::default(), controllers }
    }

    /// Adds controllers. One of a type that the prefab has replaces the prefab's.
    pub fn with<More: Bundle>(self, more: More) -> Spawn<'a, (B, More)> {
        Spawn { request: self.request, controllers: (self.controllers, more) }
    }

    /// Makes it a nested actor, which ticks by itself and ends with its parent.
    pub fn parent(mut self, parent: Actor) -> Self {
        (self.request.parent, self.request.part) = (Some(parent), false);
        self
    }

    /// Makes it a part: its controllers belong to the nearest actor at or above `parent`.
    pub fn part_of(mut self, parent: Actor) -> Self {
        (self.request.parent, self.request.part) = (Some(parent), true);
        self
    }

    /// Names it.
    pub fn named(mut self, name: &'a str) -> Self {
        self.request.name = Some(name);
        self
    }

    /// Stops it after `created`, with its descendants, until [`init`](WorldCx::init) is asked for. It ends if the
    /// actor that spawns it ends first.
    pub fn deferred(mut self) -> Self {
        self.request.deferred = true;
        self
    }
}

/// A [`Bundle`] or a [`Spawn`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be spawned",
    note = "pass a controller, a tuple of controllers, or a `Spawn`, such as `Spawn::prefab(name)`",
    note = "each type in a tuple needs `impl Controller for ..`"
)]
#[expect(private_bounds, reason = "the trait is sealed")]
pub trait Spawnable: Spawns {}

pub(crate) trait Spawns {
    fn spawn(self, cx: &mut WorldCx) -> Result<Actor, Refusal>;
}

#[diagnostic::do_not_recommend]
impl<B: Bundle> Spawnable for B {}
impl<B: Bundle> Spawnable for Spawn<'_, B> {}

impl<B: Bundle> Spawns for B {
    #[inline]
    fn spawn(self, cx: &mut WorldCx) -> Result<Actor, Refusal> {
        Spawn::new(self).spawn(cx)
    }
}

impl<B: Bundle> Spawns for Spawn<'_, B> {
    #[inline]
    fn spawn(self, cx: &mut WorldCx) -> Result<Actor, Refusal> {
        let mut controllers = Some(self.controllers);
        let fill = &mut |sink: &mut Sink| {
            if let Some(controllers) = controllers.take() {
                controllers.fill(sink);
            }
        };
        cx.spawn_tree(&self.request, Overrides { bundle: TypeId::of::<B>(), kinds: B::kinds, fill })
    }
}

impl WorldCx<'_> {
    /// Makes an actor, and returns its handle at once.
    ///
    /// It can at once be read, written, parented and subscribed to. It starts at the next settle point, and first
    /// simulates in the next tick. It belongs to its parent's level, or else to its spawner's.
    #[inline]
    pub fn spawn(&mut self, what: impl Spawnable) -> Result<Actor, Refusal> {
        what.spawn(&mut self.reborrow())
    }
}
