//! The runner for the players of one machine.

use crate::accumulator::Accumulator;
use crate::app::RemovePlayer;
use crate::base::{Player, Refusal};
use crate::input::{Controls, Inputs};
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
    /// By seat. There is always a first.
    seats: Vec<Seat>,
    inputs: Inputs,
    effects: Vec<Effect>,
    time: Accumulator,
    clock: f64,
    speed: f32,
    paused: bool,
    single_steps: u32,
    autopilot: bool,
    recording: Option<Recording>,
    /// Whether a tick has begun and not ended.
    is_in_tick: bool,
}

#[derive(Debug)]
struct Seat {
    pad: Pad,
    is_taken: bool,
    /// Whether the next tick must take its player out.
    is_leaving: bool,
}

impl LocalRunner {
    /// A runner whose player, [`Player::FIRST`], joins in its first tick.
    pub fn new(world: World) -> Self {
        Self {
            seats: vec![Seat { pad: Pad::new(world.app()), is_taken: true, is_leaving: false }],
            time: Accumulator::new(world.ticks(1)),
            world,
            inputs: Inputs::new(),
            effects: Vec::new(),

            clock: 0.0,
            speed: 1.0,
            paused: false,
            single_steps: 0,
            autopilot: false,
            recording: None,
            is_in_tick: false,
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

    /// Where the first player's keys and commands go.
    pub fn pad(&mut self) -> &mut Pad {
        let first = self.players().next().unwrap_or(Player::FIRST);
        self.pad_of(first)
    }

    /// The same for any player. Ticks read it while that player has [joined](Self::join).
    pub fn pad_of(&mut self, player: Player) -> &mut Pad {
        &mut self.seat(player).pad
    }

    /// The players whose input comes from this runner, by seat.
    pub fn players(&self) -> impl Iterator<Item = Player> {
        (0..=u8::MAX).zip(&self.seats).filter(|(_, seat)| seat.is_taken).map(|(number, _)| Player::new(number))
    }

    /// Has a player join in the next tick, and again whenever the world is without them.
    pub fn join(&mut self, player: Player) {
        self.seat(player).is_taken = true;
    }

    /// Has a player leave in the next tick, as the effect [`RemovePlayer`] does.
    pub fn leave(&mut self, player: Player) {
        *self.seat(player) = Seat { pad: Pad::new(self.world.app()), is_taken: false, is_leaving: true };
    }

    /// Takes back each [`leave`](Self::leave) that no tick has had, for players who have joined again since.
    #[doc(hidden)]
    pub fn forget_departures(&mut self) {
        self.seats.iter_mut().for_each(|seat| seat.is_leaving &= !seat.is_taken);
    }

    fn seat(&mut self, player: Player) -> &mut Seat {
        let (index, app) = (usize::from(player.seat()), self.world.app());
        let empty = || Seat { pad: Pad::new(app), is_taken: false, is_leaving: false };
        self.seats.resize_with(self.seats.len().max(index + 1), empty);
        &mut self.seats[index]
    }

    /// Has the app's autopilot hold every player's buttons instead of their pad. The pads' commands still count.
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

    /// A copy of the recording, which includes a tick that a panic has cut short where it could not be caught.
    #[doc(hidden)]
    pub fn recording_so_far(&self) -> Option<Recording> {
        let mut recording = self.recording.clone()?;
        if self.is_in_tick {
            recording.push_unchecked(&self.inputs);
        }
        Some(recording)
    }

    /// The recording, to change its settings.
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
    ///
    /// If that takes the world to another tick, as a load does, the frame runs no more ticks. So a host can give the new
    /// world its commands before it plays on.
    pub fn frame_with(
        &mut self,
        elapsed: Duration,
        mut after_tick: impl FnMut(&mut World, &Inputs, &[Effect]),
    ) -> &[Effect] {
        let due = if self.paused { 0 } else { self.time.advance(elapsed, self.speed) };
        self.effects.clear();
        for _ in 0..due + std::mem::take(&mut self.single_steps) {
            if self.world.is_playing() {
                let earlier = self.effects.len();
                self.run_tick();
                self.take_effects();
                let tick = self.world.tick();
                after_tick(&mut self.world, &self.inputs, &self.effects[earlier..]);
                if self.world.tick() != tick {
                    break;
                }
            }
        }
        self.take_effects();

        self.clock += elapsed.as_secs_f64();
        let alpha = if self.paused { 1.0 } else { self.time.fraction() };
        let first = self.players().next();
        let frame = Frame::new(self.clock, elapsed.as_secs_f32()).alpha(alpha).player(first);
        self.world.render(frame.effects(&self.effects));
        let pad = &mut self.seats[usize::from(first.unwrap_or(Player::FIRST).seat())].pad;
        self.world.take_commands().for_each(|command| pad.command(command));
        &self.effects
    }

    /// Runs one tick at once without rendering, and returns its effects.
    pub fn tick(&mut self) -> &[Effect] {
        self.run_tick();
        self.effects.clear();
        self.take_effects();
        &self.effects
    }

    /// What the last tick was given.
    pub fn last_inputs(&self) -> &Inputs {
        &self.inputs
    }

    fn take_effects(&mut self) {
        let earlier = self.effects.len();
        self.effects.extend(self.world.take_effects());
        for index in earlier..self.effects.len() {
            if let Some(&RemovePlayer { player }) = self.effects[index].get() {
                self.leave(player);
            }
        }
    }

    fn run_tick(&mut self) {
        if !self.world.is_playing() {
            return;
        }
        self.inputs.clear();
        for (player, seat) in (0..=u8::MAX).map(Player::new).zip(&mut self.seats) {
            let leaves = std::mem::take(&mut seat.is_leaving);
            if leaves {
                self.inputs.leave(player);
            }
            if !seat.is_taken {
                continue;
            }
            if leaves || !self.world.players().any(|other| other == player) {
                self.inputs.join(player);
            }
            seat.pad.sample(player, &mut self.inputs);
            if let Some(autopilot) = self.world.app().autopilot().filter(|_| self.autopilot) {
                let mut pad = Pad::new(self.world.app());
                match autopilot(&self.world, player, &mut pad) {
                    Ok(()) => pad.sample(player, &mut self.inputs),
                    Err(error) => self.world.report("autopilot", error),
                }
            }
        }
        // A loaded world may have players for whom nobody sits here. They stay, for somebody to take their seats.
        for (player, held) in self.world.held_by_players() {
            let has_seat = self.seats.get(usize::from(player.seat())).is_some_and(|seat| seat.is_taken);
            if !has_seat && held != Controls::default() && !self.inputs.leaves.contains(&player) {
                self.inputs.hold(player, Controls::default());
            }
        }
        self.is_in_tick = true;
        // Nothing in a tick reads it, so the write might otherwise be left out.
        std::hint::black_box(&self.is_in_tick);
        match &mut self.recording {
            Some(recording) => recording.step(&mut self.world, &self.inputs),
            None => self.world.step(&self.inputs),
        }
        self.is_in_tick = false;
    }
}
