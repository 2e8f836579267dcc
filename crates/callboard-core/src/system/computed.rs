//! Values that follow from a group.

use crate::actor::Actors;
use crate::base::Actor;
use crate::controller::{Controller, TypeRef};
use crate::spawn::Bundle;
use crate::store::{Store, TakeChanges};
use crate::world_ref::WorldRef;
use std::marker::PhantomData;

/// The members of a group with their controllers, for [`AppBuilder::computed`](crate::AppBuilder::computed).
///
/// It is all that the computation can read, so the result cannot depend on something that is not watched.
pub struct Members<'a, R = ()> {
    /// `None` for the value that a world starts with.
    pub(super) world: Option<(WorldRef<'a>, Actors)>,
    pub(super) reads: PhantomData<fn() -> R>,
}

impl<'a, R: Reads> Iterator for Members<'a, R> {
    type Item = (Actor, R::Refs<'a>);
    fn next(&mut self) -> Option<Self::Item> {
        let node = self.world.as_mut()?.1.next()?;
        Some((node, R::read(self, node)?))
    }
}

/// What a computed value reads of each member: a controller that is `PartialEq`, a tuple of up to four, or `()`.
#[diagnostic::on_unimplemented(
    message = "a computed value cannot read `{Self}`",
    note = "it reads controllers that derive `PartialEq`, which tells it when they have changed"
)]
#[expect(private_bounds, reason = "the trait is sealed")]
pub trait Reads: Bundle + Inputs {
    /// A reference to the controller, or a tuple of them.
    type Refs<'a>;
    #[doc(hidden)]
    fn read<'a, R>(members: &Members<'a, R>, node: Actor) -> Option<Self::Refs<'a>>;
}

pub(crate) trait Inputs {
    fn list(inputs: &mut Vec<(TypeRef, TakeChanges)>);
}

#[diagnostic::do_not_recommend]
impl<T: Controller + PartialEq> Reads for T {
    type Refs<'a> = &'a T;
    fn read<'a, R>(members: &Members<'a, R>, node: Actor) -> Option<&'a T> {
        members.world.as_ref()?.0.store.of(node).ok()
    }
}

impl<T: Controller + PartialEq> Inputs for T {
    fn list(inputs: &mut Vec<(TypeRef, TakeChanges)>) {
        inputs.push((TypeRef::of::<T>(), Store::take_changes::<T>));
    }
}

macro_rules! reads {
    ($($($type:ident)*;)*) => {$(
        #[allow(unused_variables, reason = "the tuple may be empty")]
        impl<$($type: Reads),*> Reads for ($($type,)*) {
            type Refs<'a> = ($($type::Refs<'a>,)*);
            fn read<'a, R>(members: &Members<'a, R>, node: Actor) -> Option<Self::Refs<'a>> {
                Some(($($type::read(members, node)?,)*))
            }
        }

        #[allow(unused_variables, reason = "the tuple may be empty")]
        impl<$($type: Reads),*> Inputs for ($($type,)*) {
            fn list(inputs: &mut Vec<(TypeRef, TakeChanges)>) {
                $($type::list(inputs);)*
            }
        }
    )*};
}

reads!(; A B; A B C; A B C D;);
