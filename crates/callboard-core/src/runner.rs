//! The runner for one player on one machine.

use crate::base::{Player, Refusal, Time};
use crate::input::Inputs;
use crate::inspect::Inspect;
use crate::replay::Recording;
use crate::report::Effect;
use crate::view::Frame;
use crate::world::{Pad, World};
use std::time::Duration;

/// Drives a world from a host's frames: elapsed time and keys go in, and ticks, rendering and effects come out.
///
/// Its pause, single step and speed change only when ticks run. They are not state.
///
/// ```
/// # use callboard_core::*;
/// # let app = App::builder().build()?;
/// let mut runner = LocalRunner::new(World::new(&app, 7));
/// runner.pad().key("Space", true);
/// for effect in runner.frame(std::time::Duration::from_millis(50)) {
///     println!("{}", effect.name());
/// }
/// assert_eq!(runner.world().tick(), 3);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct LocalRunner {
    world: World,
    pad: Pad,
    inputs: Inputs,
    effects: Vec<Effect>,
    /// Time that has passed and that no tick has used.
    owed: Time,
    clock: f64,
    speed: f32,
    paused: bool,
    single_steps: u32,
    autopilot: bool,
    recording: Option<Recording>,
}

impl LocalRunner {
    /// A long frame catches up by at most this many steps, at normal speed. The rest of its time is dropped.
    pub const MAX_STEPS: u32 = 8;

    /// A runner whose player, [`Player::FIRST`], joins in its first tick.
    pub fn new(world: World) -> Self {
        Self {
            pad: Pad::new(world.app()),
            world,
            inputs: Inputs::new(),
            effects: Vec::new(),
            owed: Time::ZERO,
            clock: 0.0,
            speed: 1.0,
            paused: false,
            single_steps: 0,
            autopilot: false,
            recording: None,
        }
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to edit, restore or shut down.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Gives the world back.
    #[doc(hidden)]
    pub fn into_world(self) -> World {
        self.world
    }

    /// Where the player's keys and commands go.
    pub fn pad(&mut self) -> &mut Pad {
        &mut self.pad
    }

    /// Has the app's autopilot hold the buttons instead of the pad. The pad's commands still count.
    pub fn set_autopilot(&mut self, on: bool) -> Result<(), Refusal> {
        if on && self.world.app().autopilot().is_none() {
            return Err(Refusal::Invalid("this game has no autopilot; `AppBuilder::autopilot` gives it one".into()));
        }
        self.autopilot = on;
        Ok(())
    }

    /// Has each tick from now on added to this recording, or to none. It returns the one from before.
    pub fn set_recording(&mut self, recording: Option<Recording>) -> Option<Recording> {
        std::mem::replace(&mut self.recording, recording)
    }

    /// The recording that ticks are added to.
    pub fn recording(&self) -> Option<&Recording> {
        self.recording.as_ref()
    }

    /// The same, to change its settings.
    #[doc(hidden)]
    pub fn recording_mut(&mut self) -> Option<&mut Recording> {
        self.recording.as_mut()
    }

    /// Stops or resumes ticks. Rendering goes on.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// Whether the host has stopped ticks.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Pauses, and runs one tick in the next frame.
    pub fn single_step(&mut self) {
        (self.paused, self.single_steps) = (true, self.single_steps.saturating_add(1));
    }

    /// How many seconds of play a second of frames is worth, from 0 to 100.
    pub fn set_speed(&mut self, speed: f32) -> Result<(), Refusal> {
        if !(0.0..=100.0).contains(&speed) {
            return Err(Refusal::Invalid(format!("a speed is from 0 to 100, not {speed}")));
        }
        self.speed = speed;
        Ok(())
    }

    /// Runs the ticks that are due, renders, and returns the effects of those ticks.
    pub fn frame(&mut self, elapsed: Duration) -> &[Effect] {
        self.frame_with(elapsed, |_, _, _| {})
    }

    /// Like [`frame`](Self::frame), and calls `after_tick` with each tick's inputs and effects, before rendering.
    pub fn frame_with(
        &mut self,
        elapsed: Duration,
        mut after_tick: impl FnMut(&mut World, &Inputs, &[Effect]),
    ) -> &[Effect] {
        let step = self.world.ticks(1);
        let most = step * Self::MAX_STEPS * (self.speed.ceil() as u32).max(1);
        if !self.paused {
            self.owed += Time::from_secs_exactly(elapsed.as_secs_f64() * f64::from(self.speed)).min(most);
        }
        let due = (self.owed.0 / step.0) as u32;
        self.owed -= step * due;
        self.effects.clear();
        for _ in 0..due + std::mem::take(&mut self.single_steps) {
            if self.world.is_playing() {
                let earlier = self.effects.len();
                self.run_tick();
                self.effects.extend(self.world.take_effects());
                after_tick(&mut self.world, &self.inputs, &self.effects[earlier..]);
            }
        }
        self.effects.extend(self.world.take_effects());

        self.clock += elapsed.as_secs_f64();
        let alpha = if self.paused { 1.0 } else { self.owed.as_secs_f32() / step.as_secs_f32() };
        self.world.render(Frame::new(self.clock, elapsed.as_secs_f32()).alpha(alpha).effects(&self.effects));
        self.world.take_commands().for_each(|command| self.pad.command(command));
        &self.effects
    }

    /// Runs one tick at once without rendering, and returns its effects.
    pub fn tick(&mut self) -> &[Effect] {
        self.run_tick();
        self.effects.clear();
        self.effects.extend(self.world.take_effects());
        &self.effects
    }

    /// What the last tick was given.
    pub fn last_inputs(&self) -> &Inputs {
        &self.inputs
    }

    fn run_tick(&mut self) {
        if !self.world.is_playing() {
            return;
        }
        self.inputs.clear();
        if !self.world.players().any(|player| player == Player::FIRST) {
            self.inputs.join(Player::FIRST);
        }
        self.pad.sample(Player::FIRST, &mut self.inputs);
        if let Some(autopilot) = self.world.app().autopilot().filter(|_| self.autopilot) {
            let mut pad = Pad::new(self.world.app());
            match autopilot(&self.world, Player::FIRST, &mut pad) {
                Ok(()) => pad.sample(Player::FIRST, &mut self.inputs),
                Err(error) => self.world.report("autopilot", error),
            }
        }
        match &mut self.recording {
            Some(recording) => recording.step(&mut self.world, &self.inputs),
            None => self.world.step(&self.inputs),
        }
    }
}
