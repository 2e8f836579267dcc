//! The local player's deeds, from the pad until the server confirms them.

use std::collections::VecDeque;

use callboard_core::{App, Controls, Inputs, Message, Pad, Player, World};

use super::{Notice, Notices};
use crate::{
    Reason, acts,
    limits::{Allowance, COMMAND_BYTES, WAITING_BYTES, WAITING_INPUTS},
    wire::{Act, Deed, Happening},
};

/// Commands that wait for their turn to be sent.
const MOST_UNSENT: usize = 4096;

pub(super) struct Hands {
    pub pad: Pad,
    pub autopilot: bool,
    /// The last tick that was sampled for.
    pub tick: u64,
    /// Acts that the connection has still to take.
    pub outbox: Vec<Act>,
    /// Acts that were confirmed for a later tick than they were meant for.
    pub late: u64,
    controls: Controls,
    unsent: VecDeque<Deed>,
    commands: Allowance,
    /// Sent, and not yet confirmed.
    pending: VecDeque<Act>,
    /// For the first of those, the tick in which the prediction has each.
    guesses: VecDeque<u64>,
    /// What is held as of the confirmed world, and as of the predicted one.
    confirmed_held: acts::Pushed,
    guessed_held: acts::Pushed,
}

impl Hands {
    pub fn new(app: &App) -> Self {
        Self {
            pad: Pad::new(app),
            autopilot: false,
            tick: 0,
            outbox: Vec::new(),
            late: 0,
            controls: Controls::default(),
            unsent: VecDeque::new(),
            commands: Allowance::commands(),
            pending: VecDeque::new(),
            guesses: VecDeque::new(),
            confirmed_held: acts::Pushed::default(),
            guessed_held: acts::Pushed::default(),
        }
    }

    /// Takes the input for the next tick. While too much is unconfirmed, it stays in the pad.
    pub fn sample(&mut self, world: &World, player: Player, notices: &mut Notices) {
        let app = world.app();
        self.tick += 1;
        self.commands.refill(crate::step_of(app));
        if self.pending.len() >= WAITING_INPUTS {
            return;
        }
        let mut inputs = Inputs::new();
        self.pad.sample(player, &mut inputs);
        if let Some(autopilot) = app.autopilot().filter(|_| self.autopilot) {
            let mut pad = Pad::new(app);
            match autopilot(world, player, &mut pad) {
                Ok(()) => pad.sample(player, &mut inputs),
                Err(error) => notices.add(Notice::AutopilotFailed(error.to_string())),
            }
        }
        if let Some(controls) = inputs.held_by(player).filter(|&controls| controls != self.controls) {
            self.controls = controls;
            self.send(Deed::hold(controls));
        }
        for (_, command) in inputs.commands() {
            self.queue(app, command).unwrap_or_else(|why| notices.add(Notice::CommandRefused(why)));
        }
        // Half of the places are left for changes of input, so that commands cannot hold those up.
        while self.pending.len() < WAITING_INPUTS / 2
            && let Some(cost) = self.unsent.front().map(Deed::cost)
            && self.pending.iter().map(|act| act.deed.cost()).sum::<usize>() + cost <= WAITING_BYTES
            && self.commands.spend(cost)
            && let Some(deed) = self.unsent.pop_front()
        {
            self.send(deed);
        }
    }

    /// Empties the pad of a client that has no player.
    pub fn discard(&mut self, notices: &mut Notices) {
        let mut inputs = Inputs::new();
        self.pad.sample(Player::FIRST, &mut inputs);
        inputs.commands().for_each(|_| notices.add(Notice::CommandRefused("a spectator cannot give commands".into())));
    }

    fn queue(&mut self, app: &App, command: &Message) -> Result<(), String> {
        let name = app.command_name(command).map_err(|refusal| refusal.to_string())?;
        if self.unsent.len() >= MOST_UNSENT {
            return Err(format!("`{name}` comes after {MOST_UNSENT} commands that are still waiting"));
        }
        let bytes = app.encode(command).map_err(|error| format!("`{name}`: {error}"))?;
        if bytes.len() > COMMAND_BYTES {
            return Err(format!("`{name}` takes {} bytes, and the limit is {COMMAND_BYTES}", bytes.len()));
        }
        // What the server could not read back would get this client dropped.
        let deed = Deed::Command(bytes);
        deed.apply(app, Player::FIRST, &mut Inputs::new()).map_err(|why| format!("`{name}`: {why}"))?;
        self.unsent.push_back(deed);
        Ok(())
    }

    fn send(&mut self, deed: Deed) {
        let act = Act { tick: self.tick, deed };
        self.outbox.push(act.clone());
        self.pending.push_back(act);
    }

    /// Crosses off what a confirmed tick had of this player's, and says whether the tick was just as predicted.
    pub fn confirm(
        &mut self,
        tick: u64,
        me: Option<Player>,
        happenings: &[(Player, Happening)],
    ) -> Result<bool, Reason> {
        let mut foreseen = true;
        for (player, happening) in happenings {
            let (true, Happening::Deed(deed)) = (Some(*player) == me, happening) else {
                foreseen = false;
                continue;
            };
            let act = self.pending.pop_front().filter(|act| act.deed == *deed);
            let act = act.ok_or_else(|| Reason::bad_server("an input that this player never gave"))?;
            foreseen &= self.guesses.pop_front() == Some(tick);
            self.late += u64::from(act.tick < tick);
            if let Deed::Hold(buttons, axes) = act.deed {
                self.confirmed_held = acts::Pushed::new(buttons, &axes);
            }
        }
        Ok(foreseen && self.guesses.front().is_none_or(|&guess| guess > tick))
    }

    /// The prediction starts again from the confirmed world.
    pub fn forget_guesses(&mut self) {
        self.guesses.clear();
        self.guessed_held = self.confirmed_held;
    }

    /// The inputs that the next predicted tick is expected to have.
    pub fn guess(&mut self, app: &App, tick: u64, player: Player) -> Inputs {
        let (mut inputs, waiting) = (Inputs::new(), self.pending.range(self.guesses.len()..));
        let due = acts::due(waiting.clone(), tick, &mut self.guessed_held, |_| true);
        for act in waiting.take(due) {
            // Each was checked when it was queued.
            _ = act.deed.apply(app, player, &mut inputs);
            self.guesses.push_back(tick);
        }
        inputs
    }
}
