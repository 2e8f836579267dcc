//! Systems: code that belongs to the world rather than to one actor.

mod code;
mod computed;
mod describe;
mod firing;
mod group;
mod group_pass;
mod membership;
mod parallel_cx;
mod parallel_pass;
mod reactions;
mod rows;
mod state;
mod switching;
mod table;
mod trigger;

pub use code::DescribeSystem;
pub(crate) use code::{DeclaredSystem, ParallelPass, RenderJob};
pub use computed::{Members, Reads};
pub use group::Group;
pub(crate) use parallel_cx::Outbox;
pub use parallel_cx::ParallelCx;
pub use rows::{Columns, Rows};
pub(crate) use state::{Delay, Held, HeldValue, SystemState, SystemWork};
pub(crate) use table::{BuiltSystem, SystemTable, TriggerId, Watched};
pub use trigger::Trigger;
pub(crate) use trigger::{Cause, Op};

use crate::base::{Data, Refusal, Role};
use crate::cx::WorldCx;

/// A rule that belongs to the world rather than to one actor. Its own data is state.
///
/// ```
/// # use callboard_core::*;
/// # use serde::{Deserialize, Serialize};
/// # #[derive(Clone, Serialize, Deserialize)] struct Health(u32);
/// # impl Controller for Health {}
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Reaper;
///
/// impl System for Reaper {
///     fn describe(this: &mut DescribeSystem<Self>) {
///         this.group(Group::of::<Health>().when(|health: &Health| health.0 == 0)).setup(|_, cx| {
///             cx.destroy(cx.me());
///             Ok(())
///         });
///     }
/// }
///
/// let app = App::builder().controller::<Health>("Health").system("Reaper", Reaper).build()?;
/// let mut world = World::new(&app, 0);
/// let mob = world.edit(|cx| cx.spawn(Health(3)))?;
/// world.edit(|cx| cx.of_mut::<Health>(mob).map(|health| health.0 = 0))?;
/// assert!(!world.is_alive(mob));
/// # Ok::<(), Error>(())
/// ```
pub trait System: Data {
    /// Declares what the system does, and when.
    fn describe(this: &mut DescribeSystem<Self>);
}

impl WorldCx<'_> {
    /// Adds a system to the game or removes it, at the next settle point.
    ///
    /// One that comes on is started, and sets up the actors that are in its group already. One that goes off tears its
    /// members down and is stopped, and its timers and subscriptions end. It keeps its data.
    pub fn set_system_on<S: System>(&mut self, on: bool) -> Result<(), Refusal> {
        let (kind, work) = (self.catalog.types.of::<S>(Role::System)?, &mut self.records.pending.systems);
        work.switches.push((kind, on));
        work.switched = true;
        Ok(())
    }

    /// A system's data, to change it. Inside that system's own functions, use `self`.
    pub fn system_mut<S: System>(&mut self) -> Result<&mut S, Refusal> {
        let kind = self.catalog.types.of::<S>(Role::System)?;
        let value = self.records.state.systems.get_mut(&kind).and_then(|system| system.value.as_mut()?.get_mut());
        value.ok_or_else(|| self.catalog.system_in_use(kind))
    }
}
