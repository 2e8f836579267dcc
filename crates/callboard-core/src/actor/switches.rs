//! Culling, the pause and time scales.

use super::node::{Cull, NodeDetails};
use crate::base::{Actor, Refusal, Scale};
use crate::cx::WorldCx;

pub(crate) fn scale(factor: f32) -> Result<Scale, Refusal> {
    Scale::new(factor).ok_or_else(|| Refusal::Invalid(format!("a time scale is from 0 to 1000, not {factor}")))
}

fn with_bit(bits: u8, cull: Cull, on: bool) -> u8 {
    if on { bits | cull.bit() } else { bits & !cull.bit() }
}

impl WorldCx<'_> {
    pub(crate) fn switch(&mut self, actor: Actor, change: impl FnOnce(&mut NodeDetails)) -> Result<(), Refusal> {
        self.read().living_actor(actor)?;
        change(self.records.state.nodes.details_mut(actor));
        self.pass_down(actor);
        Ok(())
    }

    /// Culls an actor and what is below it, or lets it resume. It hears [`Culled`](crate::Culled) and
    /// [`Resumed`](crate::Resumed). Timers, events, starting and ending go on.
    ///
    /// [`Cull::Rendering`] is refused: the host sets it, with [`World::set_render_culled`](crate::World::set_render_culled).
    pub fn set_culled(&mut self, actor: Actor, cull: Cull, culled: bool) -> Result<(), Refusal> {
        if cull == Cull::Rendering {
            return Err(Refusal::Invalid("only the host and render hooks cull rendering alone".into()));
        }
        self.check_pairs_open()?;
        self.switch(actor, |details| details.own.culled = with_bit(details.own.culled, cull, culled))
    }

    /// Whether a nested actor takes this culling switch from its parent, as it does at first.
    pub fn set_inherits_culling(&mut self, actor: Actor, cull: Cull, inherits: bool) -> Result<(), Refusal> {
        self.check_pairs_open()?;
        self.switch(actor, |details| details.opted_out = with_bit(details.opted_out, cull, !inherits))
    }

    /// Pauses or resumes the game, from the next phase on.
    ///
    /// In a pause, only what is marked to run while paused gets input, phase hooks and time. Events, starting, ending
    /// and rendering go on for all.
    pub fn set_paused(&mut self, paused: bool) {
        self.records.state.clock.paused = paused;
    }

    /// Lets an actor and what is below it run while the game is paused.
    pub fn set_runs_while_paused(&mut self, actor: Actor, runs: bool) -> Result<(), Refusal> {
        self.switch(actor, |details| details.own.while_paused = runs)
    }

    /// Slows or speeds the whole world, from the next tick on, until it is set again. 0 stops its time, while hooks go
    /// on. For a moment only, use [`slow_time`](Self::slow_time).
    pub fn set_world_time_scale(&mut self, factor: f32) -> Result<(), Refusal> {
        self.records.state.clock.scale = scale(factor)?;
        Ok(())
    }

    /// Slows or speeds an actor and what is below it. Scales multiply down the hierarchy, up to 1000.
    pub fn set_time_scale(&mut self, actor: Actor, factor: f32) -> Result<(), Refusal> {
        let scale = scale(factor)?;
        self.switch(actor, |details| details.own.scale = scale)
    }
}
