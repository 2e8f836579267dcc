//! The verbs that name a controller's type.

use super::Controller;
use crate::base::{Actor, Boxed, LookupError, Refusal, Role, TypeIndex};
use crate::cx::{Cx, WorldCx};
use crate::spawn::Bundle;
use crate::store::Disjoint;
use crate::system::ParallelCx;
use crate::view::{FrameCx, RenderCx, Uncorrected};
use crate::world_ref::WorldRef;

impl Cx<'_> {
    /// Another controller of this node.
    #[inline(always)]
    pub fn get<T: Controller>(&self) -> Result<&T, LookupError> {
        self.store.get()
    }

    /// Another controller of this node, to change it.
    #[inline(always)]
    pub fn get_mut<T: Controller>(&mut self) -> Result<&mut T, LookupError> {
        self.store.get_mut()
    }
}

impl<S> ParallelCx<'_, S> {
    /// One of the member's controllers, of a type that the pass does not write to.
    #[inline]
    pub fn get<T: Controller>(&self) -> Result<&T, LookupError> {
        self.world.store.of(self.me())
    }
}

/// A tuple of two to six controller types, for [`WorldCx::several_mut`].
pub trait Several: Bundle {
    /// An array with a handle for each.
    type Nodes;
    /// A tuple with a `&mut` to each.
    type Mut<'a>;
    #[doc(hidden)]
    fn borrow_all<'a>(cx: &'a mut WorldCx, nodes: Self::Nodes) -> Result<Self::Mut<'a>, LookupError>;
}

macro_rules! several {
    ($($count:literal: $($type:ident)*;)*) => {$(
        impl<$($type: Controller),*> Several for ($($type,)*) {
            type Nodes = [Actor; $count];
            type Mut<'a> = ($(&'a mut $type,)*);
            #[inline]
            fn borrow_all<'a>(cx: &'a mut WorldCx, nodes: [Actor; $count]) -> Result<Self::Mut<'a>, LookupError> {
                #[allow(non_snake_case, reason = "each node is named after its type")]
                let ([$($type),*], mut store) = (nodes, Disjoint::new(cx.store.reborrow()));
                Ok(($(store.take::<$type>($type)?,)*))
            }
        }
    )*};
}

several!(2: A B; 3: A B C; 4: A B C D; 5: A B C D E; 6: A B C D E F;);

impl WorldCx<'_> {
    /// A controller of any actor or part, to change it. [`of`](crate::Inspect::of) reads one.
    #[inline(always)]
    pub fn of_mut<T: Controller>(&mut self, node: Actor) -> Result<&mut T, LookupError> {
        self.store.of_mut(node)
    }

    /// Several controllers at once, one from each node. Asking twice for the same one is an error.
    ///
    /// ```
    /// # use callboard_core::*;
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Gold(u32);
    /// # impl Controller for Gold {}
    /// # fn rob(cx: &mut Cx, thief: Actor, victim: Actor) -> Result {
    /// let (loot, purse) = cx.several_mut::<(Gold, Gold)>([thief, victim])?;
    /// loot.0 += std::mem::take(&mut purse.0);
    /// # Ok(()) }
    /// ```
    #[inline]
    pub fn several_mut<T: Several>(&mut self, nodes: T::Nodes) -> Result<T::Mut<'_>, LookupError> {
        T::borrow_all(self, nodes)
    }

    /// Calls into a controller of any node, with a context of that node. Until the call returns, a look-up of the
    /// caller or the callee fails as running.
    pub fn call<T: Controller, R>(
        &mut self,
        node: Actor,
        call: impl FnOnce(&mut T, &mut Cx) -> R,
    ) -> Result<R, Refusal> {
        self.check_call_depth()?;
        let (records, catalog) = (&mut *self.records, self.catalog);
        Ok(self.store.call(node, |value, store| {
            let delta = WorldRef { store: store.reader(), records, catalog }.delta_of(node);
            call(value, &mut Cx(WorldCx::new(store, records, catalog, delta)))
        })?)
    }

    /// Gives a node this controller unless it has one of the type, and returns the one that it has.
    ///
    /// No hook runs now. The controller gets the start hooks that it missed in its actor's `init` pass if that is
    /// still to come, and otherwise at the next settle point. An actor that is ending refuses.
    pub fn add<T: Controller>(&mut self, node: Actor, controller: T) -> Result<&mut T, Refusal> {
        let kind = self.kind_of::<T>()?;
        self.add_kind(node, kind, Boxed::new(controller))?;
        match self.records.pending.replacements.get_mut(&(node, kind)).and_then(|waiting| waiting.get_mut()) {
            Some(waiting) => Ok(waiting),
            None => Ok(self.store.of_mut(node)?),
        }
    }

    /// Takes a controller away, and says whether it was there. It gets no further phase hook or event, and is ended
    /// and cleared at the next settle point. It is refused if another controller requires this one.
    pub fn remove<T: Controller>(&mut self, node: Actor) -> Result<bool, Refusal> {
        self.remove_kind(node, self.kind_of::<T>()?)
    }

    /// A disabled controller gets only its lifecycle hooks.
    pub fn set_enabled<T: Controller>(&mut self, node: Actor, enabled: bool) -> Result<(), Refusal> {
        self.held_kind::<T>(node).map(|kind| self.set_flags(node, kind, |flags| flags.disabled = !enabled))
    }

    /// A controller that is not ticking gets no `before_simulate`, `simulate` or `after_simulate`, and costs nothing
    /// in those phases. Its events, timers, input and rendering go on.
    pub fn set_ticking<T: Controller>(&mut self, node: Actor, ticking: bool) -> Result<(), Refusal> {
        self.held_kind::<T>(node).map(|kind| self.set_flags(node, kind, |flags| flags.not_ticking = !ticking))
    }

    /// Has one controller tick every `steps`-th step, whatever its type declares with [`every`](crate::Describe::every).
    pub fn set_interval<T: Controller>(&mut self, node: Actor, steps: u32) -> Result<(), Refusal> {
        if steps == 0 {
            return Err(Refusal::Invalid("an interval is at least one step".into()));
        }
        self.held_kind::<T>(node).map(|kind| self.set_interval_of(node, kind, steps))
    }

    fn kind_of<T: Controller>(&self) -> Result<TypeIndex, Refusal> {
        self.catalog.types.of::<T>(Role::Controller)
    }

    fn held_kind<T: Controller>(&self, node: Actor) -> Result<TypeIndex, Refusal> {
        let kind = self.kind_of::<T>()?;
        self.check_has(node, kind).map(|()| kind)
    }
}

impl<'a> FrameCx<'a> {
    /// A controller of any node. The reference outlasts the borrow of this context, so views can be written meanwhile.
    #[inline]
    pub fn of<T: Controller>(&self, node: Actor) -> Result<&'a T, LookupError> {
        self.world.store.of(node)
    }

    /// In the first frame after a rollback, the value that a predicted node's controller would have had without it.
    /// A view can fade the difference out instead of jumping.
    pub fn uncorrected<T: Controller>(&self, node: Actor) -> Option<&'a T> {
        let Uncorrected(before) = self.frame.uncorrected?;
        let spawn_digest = |world: WorldRef| world.details(node).map(|_| world.nodes()[node].spawn_digest);
        let comparable = spawn_digest(before) == spawn_digest(self.world) && !self.is_proxy(node);
        before.store.of(node).ok().filter(|_| comparable)
    }
}

impl<'a> RenderCx<'a> {
    /// A controller of this node. The reference outlasts the borrow of this context.
    #[inline]
    pub fn get<T: Controller>(&self) -> Result<&'a T, LookupError> {
        self.cx.of(self.me)
    }

    /// A controller of any node. The reference outlasts the borrow of this context.
    #[inline]
    pub fn of<T: Controller>(&self, node: Actor) -> Result<&'a T, LookupError> {
        self.cx.of(node)
    }
}
