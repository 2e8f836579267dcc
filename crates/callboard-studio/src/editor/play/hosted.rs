//! A play in the host that a player's game has too, which gives it seats, bindings and settings.

use std::{
    ops::{Deref, DerefMut},
    time::Duration,
};

use callboard_2d::Viewport;
use callboard_core::{Cue, Pad, Player, World};
use callboard_host::{Host, Runner};

use super::{Breakpoints, Halt, Play, Source, WatchOptions};

/// What the editor wants of the next frame.
#[derive(Default)]
pub(crate) struct FrameOrders {
    /// Whether ticks and seeks may go on. They wait while a dialog is open.
    pub advances: bool,
    pub speed: f32,
    pub breakpoints: Breakpoints,
    pub watch_options: WatchOptions,
    pub viewport: Viewport,
    /// Whether to render even if no tick runs.
    pub is_stale: bool,
}

/// It derefs to the [`Play`]. Its settings last until it is stopped, and it has no slots.
pub(crate) struct HostedPlay {
    pub host: Host,
}

impl HostedPlay {
    pub fn new(play: Play) -> Result<Self, String> {
        Ok(Self { host: Host::of_runner(play).map_err(|error| error.to_string())? })
    }

    /// Runs a frame. Returns why it has paused, if it just has, and whether it has rendered.
    pub fn frame(&mut self, elapsed: Duration, orders: FrameOrders) -> (Option<Halt>, bool) {
        self.orders = orders;
        self.host.frame(elapsed);
        (self.halt.take(), self.orders.is_stale)
    }
}

impl Deref for HostedPlay {
    type Target = Play;
    fn deref(&self) -> &Play {
        self.host.runner().expect("this host runs nothing else")
    }
}

impl DerefMut for HostedPlay {
    fn deref_mut(&mut self) -> &mut Play {
        self.host.runner_mut().expect("this host runs nothing else")
    }
}

impl Runner for Play {
    fn world(&self) -> Option<&World> {
        Some(self.world())
    }

    fn world_mut(&mut self) -> Option<&mut World> {
        Some(self.world_mut())
    }

    fn pad(&mut self) -> &mut Pad {
        match &mut self.source {
            Source::Live(runner, _) => runner.pad(),
            Source::Replay(_) => &mut self.unread_pad,
        }
    }

    fn pad_in(&mut self, seat: usize) -> Option<&mut Pad> {
        if let Source::Live(runner, _) = &mut self.source { runner.pad_in(seat) } else { None }
    }

    fn player_in(&self, seat: usize) -> Option<Player> {
        if let Source::Live(runner, _) = &self.source { runner.player_in(seat) } else { None }
    }

    fn set_seat_taken(&mut self, seat: usize, taken: bool) {
        if let Source::Live(runner, _) = &mut self.source {
            runner.set_seat_taken(seat, taken);
        }
    }

    /// It gives the host no effect, since a game that quits only pauses here.
    fn frame(&mut self, elapsed: Duration) -> Vec<Cue> {
        let (orders, before, was_running) = (std::mem::take(&mut self.orders), self.position(), !self.paused);
        if orders.advances {
            self.halt = self.advance(elapsed, &orders);
        }

        self.orders.is_stale = orders.is_stale || was_running || before != self.position();
        if self.orders.is_stale {
            // In a pause the render clock moves only with the ticks, so that animations stand still too.
            let unseen = self.rendered_at.abs_diff(self.position()).min(60);
            self.rendered_at = self.position();
            let dt = if was_running {
                elapsed.as_secs_f32()
            } else {
                unseen as f32 * self.world().app().timestep().as_secs_f32()
            };
            *self.world_mut().local() = orders.viewport;
            self.render(dt, orders.watch_options);
        }
        Vec::new()
    }
}
