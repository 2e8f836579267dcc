//! One player of a room, who outlasts their connections.

use std::{collections::VecDeque, net::SocketAddr, time::Duration};

use crate::{
    Pass, Reason, input_rules,
    limits::{RateLimiter, TICKS_AHEAD, WAITING_BYTES, WAITING_INPUTS},
    wire::{InputChange, TickInput, TimedInput},
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    /// Connected, and fetching the world.
    Loading,
    Playing,
    /// Lost, and expected back until this time.
    Away(Duration),
    /// Leaves once all that they sent has been taken.
    Leaving,
}

pub(super) struct Seat {
    pub pass: Pass,
    /// Its number among the seats of its client.
    pub local: u8,
    /// Who speaks for it now.
    pub connection: Option<SocketAddr>,
    presence: Presence,
    in_world: bool,
    waiting: VecDeque<TimedInput>,
    /// The tick of the last change of input that was accepted.
    last_controls_tick: Option<u64>,
    held: input_rules::HeldInputs,
    must_release: bool,
    commands: RateLimiter,
}

impl Seat {
    /// A world that was loaded may have the seat's player in it already.
    pub fn new(pass: Pass, local: u8, in_world: bool) -> Self {
        Self {
            pass,
            local,
            connection: None,
            presence: Presence::Loading,
            in_world,
            waiting: VecDeque::new(),
            last_controls_tick: None,
            held: input_rules::HeldInputs::default(),
            must_release: in_world,
            commands: RateLimiter::commands(),
        }
    }

    /// A new connection starts with nothing held, and nothing of the old one waiting.
    pub fn reconnect(&mut self) {
        self.waiting.clear();
        (self.presence, self.last_controls_tick, self.must_release) = (Presence::Loading, None, true);
    }

    pub fn ready(&mut self) {
        self.presence = Presence::Playing;
    }

    /// The room has loaded another world, which the client has to fetch.
    pub fn restart(&mut self, in_world: bool) {
        let presence = if self.presence == Presence::Playing { Presence::Loading } else { self.presence };
        self.reconnect();
        (self.presence, self.in_world) = (presence, in_world);
    }

    /// Handles the end of the player's connection. The seat is kept only for a player who may come back. One who leaves
    /// has their waiting inputs played first, and one who is rejected does not.
    pub fn vacate(&mut self, reason: &Reason, return_by: Duration) {
        self.connection = None;
        match reason {
            Reason::Left => self.presence = Presence::Leaving,
            Reason::Lost | Reason::TooSlow | Reason::ServerBehind | Reason::Replaced if self.in_world => {
                self.reconnect();
                self.presence = Presence::Away(return_by);
            }
            _ => {
                self.waiting.clear();
                self.presence = Presence::Leaving;
            }
        }
    }

    pub fn is_expected(&self, now: Duration) -> bool {
        match self.presence {
            Presence::Loading | Presence::Playing => true,
            Presence::Away(until) => now < until,
            Presence::Leaving => false,
        }
    }

    /// Whether a tick has still to take this player's last inputs, or to remove the player.
    pub fn is_leaving(&self) -> bool {
        self.presence == Presence::Leaving
    }

    pub fn accept(&mut self, input: TimedInput, tick: u64) -> Result<(), Reason> {
        if self.presence != Presence::Playing || !self.in_world {
            return Err(Reason::malformed("input from a player who has not joined"));
        }
        if input.tick > tick + TICKS_AHEAD {
            return Err(Reason::excessive(TICKS_AHEAD, "ticks ahead of the server"));
        }
        if matches!(input.change, InputChange::Controls(..))
            && self.last_controls_tick.replace(input.tick) >= Some(input.tick)
        {
            return Err(Reason::excessive(1, "input for a tick"));
        }
        self.waiting.push_back(input);
        if self.waiting.len() > WAITING_INPUTS {
            return Err(Reason::excessive(WAITING_INPUTS, "inputs and commands at once"));
        }
        if self.waiting.iter().map(|input| input.change.cost()).sum::<usize>() > WAITING_BYTES {
            return Err(Reason::excessive(WAITING_BYTES, "bytes of commands at once"));
        }
        Ok(())
    }

    /// Emits this player's inputs for a tick. Returns whether the seat is still taken after that tick.
    pub fn emit_tick_inputs(
        &mut self,
        tick: u64,
        now: Duration,
        step: Duration,
        mut emit: impl FnMut(TickInput),
    ) -> bool {
        if !self.is_expected(now) && self.waiting.is_empty() {
            if self.in_world {
                emit(TickInput::Leave);
            }
            return false;
        }
        if self.presence == Presence::Playing && !std::mem::replace(&mut self.in_world, true) {
            emit(TickInput::Join);
        }
        if std::mem::take(&mut self.must_release) && self.in_world {
            self.held = input_rules::HeldInputs::default();
            emit(TickInput::Release);
            return true;
        }
        self.commands.refill(step);
        let due = input_rules::count_due(&self.waiting, tick, &mut self.held, |cost| self.commands.spend(cost));
        for input in self.waiting.drain(..due) {
            emit(TickInput::Change(input.change));
        }
        true
    }
}
