//! The presses that render hooks see: those since the last frame, however many ticks that was.

use super::actions::{Changes, PlayerState};
use crate::base::Player;

/// What each player has done since the last frame. It is not state.
#[derive(Default)]
pub(crate) struct FramePresses {
    pub is_rendering: bool,
    /// The tick that the last frame showed. One that a rollback runs again has been seen already.
    shown_tick: u64,
    players: Vec<SinceFrame>,
}

struct SinceFrame {
    player: Player,
    /// The buttons that were down in the last frame.
    held: u64,
    changes: Changes,
}

impl FramePresses {
    pub fn note_tick(&mut self, tick: u64, player: Player, state: &PlayerState) {
        if tick <= self.shown_tick {
            return;
        }
        let changes = state.changes();
        match self.players.iter_mut().find(|since| since.player == player) {
            Some(since) => {
                since.changes.pressed |= changes.pressed;
                since.changes.released |= changes.released;
            }
            None => self.players.push(SinceFrame { player, held: state.before.held, changes }),
        }
    }

    /// The buttons that went down and came up between the last frame and now, when the player holds `now`.
    ///
    /// A world that is copied from another has run no tick, so the two frames are compared too. A press that a
    /// correction has only put off has no release before it, and so is not counted again.
    pub fn changes(&self, player: Player, now: u64) -> Changes {
        let Some(&SinceFrame { held, changes, .. }) = self.players.iter().find(|since| since.player == player) else {
            return Changes::default();
        };
        let both = changes.pressed & changes.released;
        Changes { pressed: both | now & !held, released: both | held & !now }
    }

    pub fn end_frame(&mut self, tick: u64, held: impl Iterator<Item = (Player, u64)>) {
        (self.is_rendering, self.shown_tick) = (false, tick);
        self.players.clear();
        self.players.extend(held.map(|(player, held)| SinceFrame { player, held, changes: Changes::default() }));
    }
}
