//! Culling, pause, time scales and possession.

use super::WorldCx;
use crate::base::{Actor, Limits, Player, Refusal, Scale, Time};
use crate::records::{Cull, Extra, Slowdown, slowest};

fn scale(factor: f32) -> Result<Scale, Refusal> {
    Scale::new(factor).ok_or_else(|| Refusal::Invalid(format!("a time scale is from 0 to 1000, not {factor}")))
}

fn with_bit(bits: u8, cull: Cull, on: bool) -> u8 {
    if on { bits | cull.bit() } else { bits & !cull.bit() }
}

impl WorldCx<'_> {
    fn switch(&mut self, actor: Actor, change: impl FnOnce(&mut Extra)) -> Result<(), Refusal> {
        self.look().living_actor(actor)?;
        change(self.records.state.nodes.extra_mut(actor));
        self.each_below(actor, Self::inherit);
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
        self.switch(actor, |extra| extra.own.culled = with_bit(extra.own.culled, cull, culled))
    }

    /// Whether a nested actor takes this culling switch from its parent, as it does at first.
    pub fn set_inherits_culling(&mut self, actor: Actor, cull: Cull, inherits: bool) -> Result<(), Refusal> {
        self.check_pairs_open()?;
        self.switch(actor, |extra| extra.opted_out = with_bit(extra.opted_out, cull, !inherits))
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
        self.switch(actor, |extra| extra.own.while_paused = runs)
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
        self.switch(actor, |extra| extra.own.scale = scale)
    }

    /// Slows the whole world for a while, from the next tick on: slow motion, or with a factor of 0 a hit-stop.
    ///
    /// It ends by itself after `length` of unscaled time, whatever becomes of the caller. Where several overlap, the
    /// slowest holds, and that multiplies the world's own scale. In a pause it neither applies nor runs out.
    pub fn slow_time(&mut self, factor: f32, length: Time) -> Result<(), Refusal> {
        self.add_slowdown(None, factor, length)
    }

    /// Like [`slow_time`](Self::slow_time), for one actor and what is below it.
    pub fn slow_time_of(&mut self, actor: Actor, factor: f32, length: Time) -> Result<(), Refusal> {
        self.look().living_actor(actor)?;
        self.add_slowdown(Some(actor), factor, length)
    }

    fn add_slowdown(&mut self, actor: Option<Actor>, factor: f32, length: Time) -> Result<(), Refusal> {
        let scale = Scale::new(factor).filter(|&scale| scale <= Scale::ONE);
        let scale =
            scale.ok_or_else(|| Refusal::Invalid(format!("time slows by a factor from 0 to 1, not {factor}")))?;
        let slowdowns = &mut self.records.state.slowdowns;
        Limits::check(slowdowns.len() + 1, self.catalog.limits.events, "slowdowns")?;
        slowdowns.push(Slowdown { actor, scale, left: length });
        Ok(())
    }

    /// Applies the slowdowns to the tick that is about to begin, and returns the scale of the world's.
    pub(crate) fn advance_slowdowns(&mut self) -> Scale {
        let (mut slowdowns, mut world) = (std::mem::take(&mut self.records.state.slowdowns), Scale::ONE);
        let (step, paused) = (self.records.state.clock.step, self.records.state.clock.paused);
        slowdowns.retain(|slowdown| slowdown.actor.is_none_or(|actor| self.look().is_alive(actor)));
        slowdowns.sort_unstable_by_key(|slowdown| (slowdown.actor, slowdown.scale, slowdown.left));
        for overlapping in slowdowns.chunk_by(|a, b| a.actor == b.actor) {
            let scale = if paused { Scale::ONE } else { slowest(overlapping) };
            match overlapping[0].actor {
                None => world = scale,
                Some(actor) if self.records.state.nodes.extra(actor).slowed != scale => {
                    self.records.state.nodes.extra_mut(actor).slowed = scale;
                    self.each_below(actor, Self::inherit);
                }
                Some(_) => {}
            }
        }
        // One that has run out has stayed for this tick, so that its actor got its time back above.
        slowdowns.retain(|slowdown| slowdown.left > Time::ZERO);
        if !paused {
            slowdowns.iter_mut().for_each(|slowdown| slowdown.left -= step);
        }
        self.records.state.slowdowns = slowdowns;
        world
    }

    /// Gives an actor a player's input and authority, taking it from any other player. A player may possess several.
    pub fn possess(&mut self, player: Player, actor: Actor) -> Result<(), Refusal> {
        self.look().living_actor(actor)?;
        if !self.records.state.players.contains_key(&player) {
            return Err(Refusal::NoSuchPlayer(player));
        }
        if self.records.state.nodes.extra(actor).own.authority == Some(player) {
            return Ok(());
        }
        self.unpossess(actor);
        self.records.state.players.entry(player).or_default().possessed.push(actor);
        self.switch(actor, |extra| extra.own.authority = Some(player))
    }

    /// Ends the possession of an actor, and says whose it was.
    pub fn unpossess(&mut self, actor: Actor) -> Option<Player> {
        let player = self.look().extra(actor)?.own.authority?;
        self.records.state.players.get_mut(&player)?.possessed.retain(|&other| other != actor);
        self.records.state.nodes.extra_mut(actor).own.authority = None;
        self.each_below(actor, Self::inherit);
        Some(player)
    }
}
