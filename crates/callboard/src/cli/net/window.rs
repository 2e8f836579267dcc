//! A client in the game's window.

use std::{ops::ControlFlow, time::Duration};

use callboard_core::{Error, Result, World};
use callboard_net::{Client, Status};
use callboard_studio::{Session, WindowError};

use super::overlay;
use crate::cli::interrupt::Interrupt;

const STATS_KEY: &str = "F3";
/// How long the window stays, to say why the match has ended.
const CLOSE_DELAY: Duration = Duration::from_secs(3);
/// After this long without a datagram, the player is told why the game stands still.
const SILENCE_WARNING_TIME: Duration = Duration::from_secs(1);

/// Shows a client in a window until the match ends or the window is closed. The client must have a world.
pub(super) fn show(client: &mut Client, stats: bool, interrupt: &Interrupt) -> Result {
    let (silence, ended) = Default::default();
    callboard_studio::play(&mut NetGame { client, stats, interrupt, silence, ended }).map_err(advise)
}

pub(super) fn advise(error: WindowError) -> Error {
    match error {
        WindowError::Unavailable(_) => Error::msg(format!("{error}\nTo play without a window, give `--headless`.")),
        _ => error.into(),
    }
}

struct NetGame<'a> {
    client: &'a mut Client,
    stats: bool,
    interrupt: &'a Interrupt,
    /// How long nothing has arrived, and how long ago the connection ended.
    silence: Duration,
    ended: Duration,
}

impl Session for NetGame<'_> {
    fn world(&mut self) -> &mut World {
        self.client.world_mut().expect("the window opens once there is a world")
    }

    fn key(&mut self, name: &str, down: bool) {
        let is_the_games = self.client.pad().key(name, down);
        self.stats ^= down && name == STATS_KEY && !is_the_games;
    }

    fn tilt(&mut self, name: &str, tilt: f32) {
        self.client.pad().tilt(name, tilt);
    }

    fn own_keys(&self) -> &'static [&'static str] {
        &[STATS_KEY]
    }

    fn frame(&mut self, elapsed: Duration) -> ControlFlow<()> {
        let received = self.client.stats().received;
        self.client.frame(elapsed);
        let stats = self.client.stats();
        self.silence = if stats.received == received { self.silence + elapsed } else { Duration::ZERO };

        if self.stats {
            overlay::stats(self.world(), &stats);
        }
        if let Status::Ended(reason) = self.client.status() {
            self.ended += elapsed;
            overlay::banner(self.world(), format!("Disconnected: {reason}"));
        } else if self.silence > SILENCE_WARNING_TIME {
            overlay::banner(self.world(), "Waiting for the server".into());
        }
        if self.ended > CLOSE_DELAY || self.interrupt.is_raised() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}
