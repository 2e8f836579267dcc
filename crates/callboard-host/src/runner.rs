//! What a host drives.

use std::{any::Any, time::Duration};

use callboard_core::{Cue, Effect, EndReason, LocalRunner, Pad, Player, World};

/// Turns time and input into ticks and frames: a [`LocalRunner`], a network client, or netcode of your own.
pub trait Runner: Any + Send + Sync {
    /// The world that is shown, once there is one.
    fn world(&self) -> Option<&World>;

    /// The same, to change it.
    fn world_mut(&mut self) -> Option<&mut World>;

    /// Where the first player's keys and commands go.
    fn pad(&mut self) -> &mut Pad;

    /// Runs the ticks that are due, [renders](World::render) the world, and says which effects to play or cancel.
    fn frame(&mut self, elapsed: Duration) -> Vec<Cue>;

    /// The pad of a seat at this machine. By default there is only seat 0, which is always taken.
    fn pad_in(&mut self, seat: usize) -> Option<&mut Pad> {
        (seat == 0).then(|| self.pad())
    }

    /// Who sits in a seat, as the world knows them.
    fn player_in(&self, seat: usize) -> Option<Player> {
        (seat == 0).then_some(Player::FIRST)
    }

    /// Whether a seat has a player, or is about to.
    fn is_seat_taken(&self, seat: usize) -> bool {
        self.player_in(seat).is_some()
    }

    /// Has a player join in a seat, or leave it.
    fn set_seat_taken(&mut self, seat: usize, taken: bool) {
        _ = (seat, taken);
    }

    /// Whether it must keep time with other machines, and so cannot follow an engine's pause and speed.
    fn needs_real_time(&self) -> bool {
        false
    }

    /// Ends every actor because the program quits, and returns their last effects.
    fn shut_down(&mut self) -> Vec<Effect> {
        let Some(world) = self.world_mut() else { return Vec::new() };
        world.shut_down(EndReason::Quit);
        world.take_effects().collect()
    }
}

impl Runner for LocalRunner {
    fn world(&self) -> Option<&World> {
        Some(self.world())
    }

    fn world_mut(&mut self) -> Option<&mut World> {
        Some(self.world_mut())
    }

    fn pad(&mut self) -> &mut Pad {
        self.pad()
    }

    fn frame(&mut self, elapsed: Duration) -> Vec<Cue> {
        self.frame(elapsed).iter().cloned().map(Cue::Play).collect()
    }

    fn pad_in(&mut self, seat: usize) -> Option<&mut Pad> {
        Some(self.pad_of(Player::new(seat.try_into().ok()?)))
    }

    fn player_in(&self, seat: usize) -> Option<Player> {
        self.players().find(|player| usize::from(player.seat()) == seat)
    }

    fn set_seat_taken(&mut self, seat: usize, taken: bool) {
        match seat.try_into().map(Player::new) {
            Ok(player) if taken => self.join(player),
            Ok(player) => self.leave(player),
            Err(_) => {}
        }
    }
}

#[cfg(feature = "net")]
impl Runner for callboard_net::Client {
    fn world(&self) -> Option<&World> {
        self.world()
    }

    fn world_mut(&mut self) -> Option<&mut World> {
        self.world_mut()
    }

    fn pad(&mut self) -> &mut Pad {
        self.pad()
    }

    fn frame(&mut self, elapsed: Duration) -> Vec<Cue> {
        self.frame(elapsed).to_vec()
    }

    fn pad_in(&mut self, seat: usize) -> Option<&mut Pad> {
        self.pad_in(seat)
    }

    fn player_in(&self, seat: usize) -> Option<Player> {
        self.player_in(seat)
    }

    fn is_seat_taken(&self, seat: usize) -> bool {
        self.is_seat_taken(seat)
    }

    fn set_seat_taken(&mut self, seat: usize, taken: bool) {
        if taken { self.take_seat(seat) } else { self.give_up_seat(seat) }
    }

    fn needs_real_time(&self) -> bool {
        true
    }

    fn shut_down(&mut self) -> Vec<Effect> {
        self.leave();
        self.shut_down()
    }
}
