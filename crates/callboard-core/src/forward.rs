//! Repeats the verbs of `WorldCx` on `Cx`, and those of `FrameCx` on `RenderCx`.
//!
//! `Deref` alone reaches them, but through it the borrow checker refuses `cx.destroy(cx.me())`. Every verb that takes
//! `&mut self` and an argument belongs here. They are documented where they are defined.

use crate::actor::Cull;
use crate::base::{Actor, Data, Error, LevelId, LookupError, Player, Refusal, Time, Value, Var, Wait};
use crate::controller::{Controller, Several};
use crate::cx::Cx;
use crate::machine::{State, StateChange};
use crate::spawn::Spawnable;
use crate::system::System;
use crate::timer::Timer;
use crate::view::RenderCx;

macro_rules! forward {
    ($type:ident.$inner:tt: $(fn $name:ident $([$($generics:tt)*] [$($names:tt)*])? ($($arg:ident: $kind:ty),*) $(-> $answer:ty)?;)*) => {
        #[doc(hidden)]
        impl $type<'_> {$(
            #[inline(always)]
            pub fn $name $(<$($generics)*>)? (&mut self, $($arg: $kind),*) $(-> $answer)? {
                self.$inner.$name $(::<$($names)*>)? ($($arg),*)
            }
        )*}
    };
}

type Done = Result<(), Refusal>;

forward! { Cx.0:
    fn spawn(what: impl Spawnable) -> Result<Actor, Refusal>;
    fn init(actor: Actor) -> bool;
    fn destroy(node: Actor) -> bool;
    fn set_parent(child: Actor, parent: impl Into<Option<Actor>>) -> Done;
    fn set_persistent(actor: Actor, persistent: bool) -> Done;
    fn set_life_span_of(actor: Actor, span: impl Into<Option<Time>>);

    fn of_mut[T: Controller][T](node: Actor) -> Result<&mut T, LookupError>;
    fn several_mut[T: Several][T](nodes: T::Nodes) -> Result<T::Mut<'_>, LookupError>;
    fn call[T: Controller, R][T, R](node: Actor, call: impl FnOnce(&mut T, &mut Cx) -> R) -> Result<R, Refusal>;
    fn as_actor[R][R](node: Actor, work: impl FnOnce(&mut Cx) -> R) -> Result<R, Refusal>;
    fn add[T: Controller][T](node: Actor, controller: T) -> Result<&mut T, Refusal>;
    fn remove[T: Controller][T](node: Actor) -> Result<bool, Refusal>;
    fn remove_controller(node: Actor, controller: &str) -> Result<bool, Refusal>;
    fn patch(node: Actor, controller: &str, patch: &Value) -> Done;
    fn rewrite[R][R](node: Actor, controller: &str, change: impl FnOnce(&mut Value) -> R) -> Result<R, Refusal>;
    fn patch_resource(resource: &str, patch: &Value) -> Done;
    fn set_enabled[T: Controller][T](node: Actor, enabled: bool) -> Done;
    fn set_ticking[T: Controller][T](node: Actor, ticking: bool) -> Done;
    fn set_interval[T: Controller][T](node: Actor, steps: u32) -> Done;
    fn change_state[S: State][S](node: Actor, state: S) -> Result<StateChange, Refusal>;
    fn reenter_state[S: State][S](node: Actor, state: S) -> Result<StateChange, Refusal>;

    fn set_name(node: Actor, name: &str) -> Done;
    fn set_tag(node: Actor, tag: &str, tagged: bool) -> Done;
    fn set_var(node: Actor, name: &str, value: impl Into<Var>) -> Done;
    fn remove_var(node: Actor, name: &str) -> Option<Var>;

    fn send[E: Data][E](to: Actor, event: E);
    fn broadcast[E: Data][E](event: E);
    fn subscribe[E: Data][E](source: Actor) -> Done;
    fn unsubscribe[E: Data][E](source: Actor) -> bool;
    fn effect[E: Data][E](effect: E);
    fn after[E: Data][E](wait: impl Into<Wait>, event: E) -> Result<Timer, Refusal>;
    fn every[E: Data][E](period: impl Into<Wait>, event: E) -> Result<Timer, Refusal>;
    fn cancel(timer: Timer) -> bool;
    fn set_timer_paused(timer: Timer, paused: bool) -> bool;

    fn set_culled(actor: Actor, cull: Cull, culled: bool) -> Done;
    fn set_inherits_culling(actor: Actor, cull: Cull, inherits: bool) -> Done;
    fn set_paused(paused: bool);
    fn set_runs_while_paused(actor: Actor, runs: bool) -> Done;
    fn set_world_time_scale(factor: f32) -> Done;
    fn set_time_scale(actor: Actor, factor: f32) -> Done;
    fn slow_time(factor: f32, length: Time) -> Done;
    fn slow_time_of(actor: Actor, factor: f32, length: Time) -> Done;
    fn possess(player: Player, actor: Actor) -> Done;
    fn unpossess(actor: Actor) -> Option<Player>;

    fn set_system_on[S: System][S](on: bool) -> Done;

    fn open_level(name: &str) -> Result<LevelId, Refusal>;
    fn add_level(name: &str) -> Result<LevelId, Refusal>;
    fn add_level_under(name: &str, anchor: Actor) -> Result<LevelId, Refusal>;
    fn remove_level(level: LevelId) -> Done;
    fn restart_level(level: LevelId) -> Done;

    fn report(error: impl Into<Error>);
    fn trace(what: &'static str, detail: impl FnOnce() -> String);
}

forward! { RenderCx.cx:
    fn view_of[V: Default + Send + Sync + 'static][V](node: Actor) -> Option<&mut V>;
    fn find_view[V: 'static][V](node: Actor) -> Option<&mut V>;
    fn set_render_culled(actor: Actor, culled: bool) -> Done;
    fn command[C: Data][C](command: C) -> Done;
    fn report(error: impl Into<Error>);
}
