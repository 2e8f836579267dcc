//! Values that follow from a group.

use super::{DeclaredSystem, Group};
use crate::base::{Actor, AnyData, Data, Kind};
use crate::controller::{Bundle, Controller, TypeRef};
use crate::cx::{Actors, Peek};
use crate::store::{Store, TakeChanges};
use std::{marker::PhantomData, sync::Arc};

/// The members of a group with their controllers, for [`AppBuilder::computed`](crate::AppBuilder::computed).
///
/// It is all that the computation can read, so the result cannot depend on something that is not watched.
pub struct Members<'a, R = ()> {
    /// `None` for the value that a world starts with.
    world: Option<(Peek<'a>, Actors)>,
    reads: PhantomData<fn() -> R>,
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

type Compute = Arc<dyn Fn(&mut dyn AnyData, Peek, Kind) + Send + Sync>;

/// A computed value is kept as a system whose data is that value.
#[derive(Clone)]
pub(crate) struct Computation {
    pub inputs: Vec<(TypeRef, TakeChanges)>,
    pub run: Compute,
}

impl DeclaredSystem {
    /// The system, and its value over no members.
    pub fn computing<V: Data, R: Reads>(
        mut group: Group,
        compute: impl Fn(Members<R>) -> V + Send + Sync + 'static,
    ) -> (Self, V) {
        let (first, mut inputs) = (compute(Members { world: None, reads: PhantomData }), Vec::new());
        R::list(&mut inputs);
        group.required.extend(Group::of::<R>().required);
        let run: Compute = Arc::new(move |value, look, kind| {
            if let Some(value) = value.get_mut() {
                *value = compute(Members { world: Some((look, look.members(kind))), reads: PhantomData });
            }
        });
        (Self { group: Some(group), computation: Some(Computation { inputs, run }), ..Self::default() }, first)
    }
}
