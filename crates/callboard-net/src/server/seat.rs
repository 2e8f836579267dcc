//! One player of a room, who outlasts their connections.

use std::{collections::VecDeque, time::Duration};

use crate::{
    Pass, Reason, acts,
    limits::{Allowance, TICKS_AHEAD, WAITING_BYTES, WAITING_INPUTS},
    wire::{Act, Deed, Happening},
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
    presence: Presence,
    in_world: bool,
    waiting: VecDeque<Act>,
    /// The tick of the last change of input that was accepted.
    last_hold: Option<u64>,
    held: acts::Pushed,
    must_release: bool,
    commands: Allowance,
}

impl Seat {
    pub fn new(pass: Pass) -> Self {
        Self {
            pass,
            presence: Presence::Loading,
            in_world: false,
            waiting: VecDeque::new(),
            last_hold: None,
            held: acts::Pushed::default(),
            must_release: false,
            commands: Allowance::commands(),
        }
    }

    /// A new connection starts with nothing held, and nothing of the old one waiting.
    pub fn take_over(&mut self) {
        self.waiting.clear();
        (self.presence, self.last_hold, self.must_release) = (Presence::Loading, None, true);
    }

    pub fn ready(&mut self) -> Result<(), Reason> {
        let was = std::mem::replace(&mut self.presence, Presence::Playing);
        if was == Presence::Loading { Ok(()) } else { Err(Reason::malformed("it said twice that it is ready")) }
    }

    /// Only a player who was lost is waited for. One who was dropped takes their unplayed inputs along.
    pub fn vacate(&mut self, reason: &Reason, return_by: Duration) {
        match reason {
            Reason::Left => self.presence = Presence::Leaving,
            Reason::Lost | Reason::TooSlow if self.in_world => {
                self.take_over();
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

    /// Whether a tick has still to take this player's last deeds, or to see them go.
    pub fn is_leaving(&self) -> bool {
        self.presence == Presence::Leaving
    }

    pub fn accept(&mut self, act: Act, tick: u64) -> Result<(), Reason> {
        if self.presence != Presence::Playing || !self.in_world {
            return Err(Reason::malformed("input from a player who has not joined"));
        }
        if act.tick > tick + TICKS_AHEAD {
            return Err(Reason::excessive(TICKS_AHEAD, "ticks ahead of the server"));
        }
        if matches!(act.deed, Deed::Hold(..)) && self.last_hold.replace(act.tick) >= Some(act.tick) {
            return Err(Reason::excessive(1, "input for a tick"));
        }
        self.waiting.push_back(act);
        if self.waiting.len() > WAITING_INPUTS {
            return Err(Reason::excessive(WAITING_INPUTS, "inputs and commands at once"));
        }
        if self.waiting.iter().map(|act| act.deed.cost()).sum::<usize>() > WAITING_BYTES {
            return Err(Reason::excessive(WAITING_BYTES, "bytes of commands at once"));
        }
        Ok(())
    }

    /// Gives this player's part in a tick, and says whether the seat is still taken after it.
    pub fn play(&mut self, tick: u64, (now, step): (Duration, Duration), mut happen: impl FnMut(Happening)) -> bool {
        if !self.is_expected(now) && self.waiting.is_empty() {
            self.in_world.then(|| happen(Happening::Leave));
            return false;
        }
        if self.presence == Presence::Playing && !std::mem::replace(&mut self.in_world, true) {
            happen(Happening::Join);
        }
        if std::mem::take(&mut self.must_release) && self.in_world {
            self.held = acts::Pushed::default();
            happen(Happening::Release);
            return true;
        }
        self.commands.refill(step);
        let due = acts::due(&self.waiting, tick, &mut self.held, |cost| self.commands.spend(cost));
        self.waiting.drain(..due).for_each(|act| happen(Happening::Deed(act.deed)));
        true
    }
}
