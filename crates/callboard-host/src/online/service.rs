//! A server on the real clock, with its log.

use std::{
    fmt,
    net::SocketAddr,
    time::{Duration, Instant},
};

use callboard_core::{Effect, World};
use callboard_net::{Event, Outcome, Reason, Server};

/// How often an idle server looks whether it is to stop.
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(200);
/// How long a server that is stopping waits for its clients to hear of it.
const LINGER: Duration = Duration::from_secs(3);

/// What is done with each room that closes. It returns whether that went well.
type OnClosed = Box<dyn FnMut(&Outcome) -> bool + Send + Sync>;

/// Runs a server for `serve`, for `host`, and for a match that is hosted from inside a game.
#[doc(hidden)]
#[non_exhaustive]
pub struct Service {
    server: Server,
    pub on_closed: OnClosed,
    /// Whether it stops once a room has closed and no other is open.
    pub is_single_match: bool,
    /// It stops after this long with no room open.
    pub idle_timeout: Option<Duration>,
    /// How many rooms have closed.
    pub closed: u64,
    /// Whether a room had a fault, or `on_closed` failed.
    pub failed: bool,
}

impl Service {
    pub fn new(server: Server) -> Self {
        tracing::info!("listening on {}", server.address());
        Self {
            server,
            on_closed: Box::new(|_| true),
            is_single_match: false,
            idle_timeout: None,
            closed: 0,
            failed: false,
        }
    }

    pub fn address(&self) -> SocketAddr {
        self.server.address()
    }

    /// Serves until it is done or told to stop, and then closes every room. `after_tick` is as for [`Server::update_with`].
    pub fn run(
        &mut self,
        stop: impl Fn() -> bool,
        mut after_tick: impl FnMut(&str, &World, &[Effect]) -> Option<World>,
    ) {
        let (mut last, mut stopped) = (Instant::now(), None);
        let mut busy = last;
        loop {
            let now = Instant::now();
            for event in self.server.update_with(now - std::mem::replace(&mut last, now), &mut after_tick) {
                self.note(event);
            }
            let empty = self.server.rooms().len() == 0;
            busy = if empty { busy } else { now };
            let waited_enough = self.idle_timeout.is_some_and(|idle_timeout| now - busy >= idle_timeout);
            match stopped {
                Some(since) if self.server.connections() == 0 || now - since > LINGER => return,
                None if stop() || empty && (waited_enough || self.is_single_match && self.closed > 0) => {
                    self.server.shut_down();
                    stopped = Some(Instant::now());
                }
                _ => self.server.wait(IDLE_POLL_INTERVAL),
            }
        }
    }

    fn note(&mut self, event: Event) {
        match event {
            Event::Entered(member) => tracing::info!("room {}: {member} has entered", member.room),
            Event::Joined(room, player) => tracing::info!("room {room}: {player} has joined the game"),
            Event::Returned(member) => tracing::info!("room {}: {member} is back", member.room),
            Event::Departed(member, Reason::Left | Reason::Removed) => {
                tracing::info!("room {}: {member} has left", member.room)
            }
            Event::Departed(member, why) => tracing::warn!("room {}: {member} was dropped: {why}", member.room),
            Event::Refused(address, why) => tracing::warn!("{address} was refused: {why}"),
            Event::Closed(outcome) => {
                self.closed += 1;
                match &outcome.reason {
                    Reason::Left => tracing::info!("room {} has closed: nobody is left", outcome.room),
                    why => tracing::info!("room {} has closed: {why}", outcome.room),
                }
                self.failed |= !(self.on_closed)(&outcome) || outcome.faults > 0 || !outcome.reason.is_orderly();
            }
            _ => {}
        }
    }
}

impl fmt::Debug for Service {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Service").field("server", &self.server).finish_non_exhaustive()
    }
}
