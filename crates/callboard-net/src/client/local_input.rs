//! One local player's inputs, from the pad until the server confirms them.

use std::collections::VecDeque;

use callboard_core::{App, Controls, Inputs, Message, Pad, Player, World};

use super::{Notice, Notices};
use crate::{
    Reason, input_rules,
    limits::{COMMAND_BYTES, RateLimiter, WAITING_BYTES, WAITING_INPUTS},
    wire::{InputChange, TimedInput},
};

/// The most commands that may wait for their turn to be sent.
const MAX_UNSENT: usize = 4096;

pub(super) struct LocalInput {
    pub pad: Pad,
    controls: Controls,
    unsent: VecDeque<InputChange>,
    commands: RateLimiter,
    /// Inputs that have been sent, and not yet confirmed.
    pending: VecDeque<TimedInput>,
    /// The tick in which the prediction applied each of the oldest `pending` inputs.
    predicted_ticks: VecDeque<u64>,
    /// What is held as of the confirmed world, and as of the predicted one.
    confirmed_held: input_rules::HeldInputs,
    predicted_held: input_rules::HeldInputs,
}

/// When an input was expected to count.
pub(super) struct Confirmed {
    pub meant_for: u64,
    pub predicted_in: Option<u64>,
}

impl LocalInput {
    pub fn new(app: &App) -> Self {
        Self {
            pad: Pad::new(app),
            controls: Controls::default(),
            unsent: VecDeque::new(),
            commands: RateLimiter::commands(),
            pending: VecDeque::new(),
            predicted_ticks: VecDeque::new(),
            confirmed_held: input_rules::HeldInputs::default(),
            predicted_held: input_rules::HeldInputs::default(),
        }
    }

    /// Forgets all that was sent or was about to be. The pad stays as it is.
    pub fn forget(&mut self) {
        *self = Self { pad: self.pad.clone(), ..Self::new(self.pad.app()) };
    }

    /// Samples the input for a tick, and returns what to send. While too much is unconfirmed, the input stays in the pad.
    pub fn sample(
        &mut self,
        world: &World,
        player: Player,
        tick: u64,
        autopilot: bool,
        notices: &mut Notices,
    ) -> impl Iterator<Item = &TimedInput> {
        let (app, sent) = (world.app(), self.pending.len());
        self.commands.refill(crate::tick_duration(app));
        if sent >= WAITING_INPUTS {
            return self.pending.range(sent..);
        }
        let mut inputs = Inputs::new();
        self.pad.sample(player, &mut inputs);
        if let Some(autopilot) = app.autopilot().filter(|_| autopilot) {
            let mut pad = Pad::new(app);
            match autopilot(world, player, &mut pad) {
                Ok(()) => pad.sample(player, &mut inputs),
                Err(error) => notices.add(Notice::AutopilotFailed(error.to_string())),
            }
        }
        if let Some(controls) = inputs.held_by(player).filter(|&controls| controls != self.controls) {
            self.controls = controls;
            self.pending.push_back(TimedInput { tick, change: InputChange::from_controls(controls) });
        }
        for (_, command) in inputs.commands() {
            if let Err(why) = self.queue(app, command) {
                notices.add(Notice::CommandRefused(why));
            }
        }
        // Half of the places are left for changes of input, so that commands cannot hold those up.
        while self.pending.len() < WAITING_INPUTS / 2
            && let Some(cost) = self.unsent.front().map(InputChange::cost)
            && self.pending.iter().map(|input| input.change.cost()).sum::<usize>() + cost <= WAITING_BYTES
            && self.commands.spend(cost)
            && let Some(change) = self.unsent.pop_front()
        {
            self.pending.push_back(TimedInput { tick, change });
        }
        self.pending.range(sent..)
    }

    /// Empties the pad of a client that has no player.
    pub fn discard(&mut self, notices: &mut Notices) {
        let mut inputs = Inputs::new();
        self.pad.sample(Player::FIRST, &mut inputs);
        for _ in inputs.commands() {
            notices.add(Notice::CommandRefused("a spectator cannot give commands".into()));
        }
    }

    fn queue(&mut self, app: &App, command: &Message) -> Result<(), String> {
        let name = app.command_name(command).map_err(|refusal| refusal.to_string())?;
        if self.unsent.len() >= MAX_UNSENT {
            return Err(format!("`{name}` comes after {MAX_UNSENT} commands that are still waiting"));
        }
        let bytes = app.encode(command).map_err(|error| format!("`{name}`: {error}"))?;
        if bytes.len() > COMMAND_BYTES {
            return Err(format!("`{name}` takes {} bytes, and the limit is {COMMAND_BYTES}", bytes.len()));
        }
        // What the server could not read back would get this client dropped.
        let change = InputChange::Command(bytes);
        change.apply(app, Player::FIRST, &mut Inputs::new()).map_err(|why| format!("`{name}`: {why}"))?;
        self.unsent.push_back(change);
        Ok(())
    }

    /// Takes the oldest pending input, which a confirmed tick has had.
    pub fn confirm(&mut self, change: &InputChange) -> Result<Confirmed, Reason> {
        let input = self.pending.pop_front().filter(|input| input.change == *change);
        let input = input.ok_or_else(|| Reason::bad_server("an input that this player never gave"))?;
        if let InputChange::Controls(buttons, axes, _) = input.change {
            self.confirmed_held = input_rules::HeldInputs::new(buttons, &axes);
        }
        Ok(Confirmed { meant_for: input.tick, predicted_in: self.predicted_ticks.pop_front() })
    }

    /// The tick in which the prediction applied the oldest pending input.
    pub fn next_predicted(&self) -> Option<u64> {
        self.predicted_ticks.front().copied()
    }

    /// Forgets which inputs were predicted, when the prediction starts again from the confirmed world.
    pub fn reset_prediction(&mut self) {
        self.predicted_ticks.clear();
        self.predicted_held = self.confirmed_held;
    }

    /// Adds the inputs that the next predicted tick is expected to have.
    pub fn predict(&mut self, app: &App, tick: u64, player: Player, inputs: &mut Inputs) {
        let waiting = self.pending.range(self.predicted_ticks.len()..);
        let due = input_rules::count_due(waiting.clone(), tick, &mut self.predicted_held, |_| true);
        for input in waiting.take(due) {
            // Each was checked when it was queued.
            _ = input.change.apply(app, player, inputs);
            self.predicted_ticks.push_back(tick);
        }
    }
}
