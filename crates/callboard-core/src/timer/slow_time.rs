//! Asking for hit-stops and slow motion, and applying them.

use super::slowdowns::{Slowdown, slowest};
use crate::base::{Actor, Limits, Refusal, Scale, Time};
use crate::cx::WorldCx;

impl WorldCx<'_> {
    /// Slows the whole world for a while, from the next tick on: slow motion, or with a factor of 0 a hit-stop.
    ///
    /// It ends by itself after `length` of unscaled time, whatever becomes of the caller. Where several overlap, the
    /// slowest holds, and that multiplies the world's own scale. In a pause it neither applies nor runs out.
    pub fn slow_time(&mut self, factor: f32, length: Time) -> Result<(), Refusal> {
        self.add_slowdown(None, factor, length)
    }

    /// Like [`slow_time`](Self::slow_time), for one actor and what is below it.
    pub fn slow_time_of(&mut self, actor: Actor, factor: f32, length: Time) -> Result<(), Refusal> {
        self.read().living_actor(actor)?;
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
        slowdowns.retain(|slowdown| slowdown.actor.is_none_or(|actor| self.read().is_alive(actor)));
        slowdowns.sort_unstable_by_key(|slowdown| (slowdown.actor, slowdown.scale, slowdown.left));
        for overlapping in slowdowns.chunk_by(|a, b| a.actor == b.actor) {
            let scale = if paused { Scale::ONE } else { slowest(overlapping) };
            match overlapping[0].actor {
                None => world = scale,
                Some(actor) if self.records.state.nodes.details(actor).slowed != scale => {
                    self.records.state.nodes.details_mut(actor).slowed = scale;
                    self.pass_down(actor);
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
}
