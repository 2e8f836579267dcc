//! The methods with which a controller type describes itself.

use super::Controller;
use super::describe::{Declared, Describe, TypeRef, handler};
use crate::base::{Data, FieldHint, Result};
use crate::cx::{Cx, WorldCx};
use crate::services::ContentCheck;
use crate::view::LateRendering;
use std::marker::PhantomData;
use std::sync::Arc;

impl<T: Controller> Describe<T> {
    pub(crate) fn new() -> Self {
        Self(Declared::default(), PhantomData)
    }

    /// The same node must have an `R`, or, if `R` is a script, the actor must. A spawn, a prefab or a removal that
    /// would break this is refused.
    pub fn requires<R: Controller>(&mut self) -> &mut Self {
        self.0.requires.push((TypeRef::of::<R>(), R::script_hooks().is_some()));
        self
    }

    /// Like [`requires`](Self::requires), but on a part it is the part's actor that must have the `R`.
    pub fn requires_on_actor<R: Controller>(&mut self) -> &mut Self {
        self.0.requires.push((TypeRef::of::<R>(), true));
        self
    }

    /// Has each value that a prefab or a level gives this controller checked when the app is built, such as for a name
    /// that must be in a table.
    pub fn check(&mut self, check: fn(&T, &mut ContentCheck)) -> &mut Self {
        self.0.checks.push(Arc::new(move |value, content| {
            if let Some(value) = value.get() {
                check(value, content);
            }
        }));
        self
    }

    /// Tells the editor what a field means. A field that the type does not have fails the build.
    ///
    /// Dots lead into structs and variants, through any lists and options: `"waves.prefab"`, `"goal.Point"`. The empty
    /// name is the whole controller.
    pub fn hint(&mut self, field: &'static str, hint: FieldHint) -> &mut Self {
        self.0.hints.push((field, hint));
        self
    }

    /// See [`LateRendering`].
    #[doc(hidden)]
    pub fn render_late(&mut self, late: LateRendering) -> &mut Self {
        self.0.late_rendering = Some(late);
        self
    }

    /// Handles the `E`s that are sent to this actor, sent to the world, or emitted by an actor that it subscribed to.
    pub fn on<E: Data>(&mut self, handle: fn(&mut T, &E, &mut Cx) -> Result) -> &mut Self {
        self.0.handlers.push((TypeRef::of::<E>(), handler(handle)));
        self
    }

    /// Handles every event by its registered name, for a controller that is driven by data. It runs after any
    /// typed handler. Optional events reach it only when they are sent to its actor.
    ///
    /// `has_use` says whether any of that data names an event. It is asked when the first is sent that has no typed
    /// handler, so that one which nothing handles is still reported.
    #[doc(hidden)]
    pub fn on_any(
        &mut self,
        has_use: fn(&WorldCx, &str) -> bool,
        handle: fn(&mut T, &'static str, &mut Cx) -> Result,
    ) -> &mut Self {
        self.0.any_use = Some(has_use);
        self.0.any_handler = Some(Arc::new(move |value, event, cx| {
            let name = cx.catalog.name(cx.catalog.types.of_value(event)?);
            value.get_mut().map_or(Ok(()), |value| handle(value, name, cx))
        }));
        self
    }

    /// For a controller that is a state machine of its own kind: its current states, which the fault of a runaway
    /// cascade shows.
    #[doc(hidden)]
    pub fn state_names(&mut self, names: fn(&T) -> String) -> &mut Self {
        self.0.state_names = Some(Arc::new(move |value| value.get().map(names)));
        self
    }

    /// Within a phase, types run by ascending order, and then by registration. The default is 0.
    pub fn order(&mut self, order: i32) -> &mut Self {
        self.0.order = order;
        self
    }

    /// A player's input reaches controllers by descending priority. The default is 0.
    pub fn priority(&mut self, priority: i32) -> &mut Self {
        self.0.priority = priority;
        self
    }

    /// Ticks only every `steps`-th step, with the time since its last turn as `dt`.
    pub fn every(&mut self, steps: u32) -> &mut Self {
        self.0.interval = steps;
        self
    }

    /// Gets input, phase hooks and time while the game is paused.
    pub fn while_paused(&mut self) -> &mut Self {
        self.0.while_paused = true;
        self
    }

    /// Keeps its value from one life of a pooled actor to the next, and skips `awake` in the later ones.
    pub fn kept(&mut self) -> &mut Self {
        self.0.kept = true;
        self
    }
}
