//! A server on the real clock, with its log.

use std::{
    fmt,
    net::SocketAddr,
    sync::mpsc,
    time::{Duration, Instant},
};

use callboard_net::{Event, Outcome, Reason, Server};

/// How often an idle server looks whether it is to stop.
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(100);
/// How long a server whose rooms have all closed waits for its clients to hear of it.
const LINGER: Duration = Duration::from_secs(3);

/// What is done with each room that closes. It returns whether that went well.
type OnClosed = Box<dyn Fn(&Outcome) -> bool + Send + Sync>;

/// What a service's owner wants of it.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ServiceOrder {
    Serve,
    /// Open no more rooms, and stop once the matches are over.
    Drain,
    Stop,
}

/// Runs a server for `serve`, for `host`, and for a match that is hosted from inside a game.
#[doc(hidden)]
#[non_exhaustive]
pub struct Service {
    pub server: Server,
    /// It runs on a thread of its own, so that writing one room's replay holds up no other.
    pub on_closed: OnClosed,
    /// Whether it stops once a room has closed and no other is open.
    pub is_single_match: bool,
    /// It stops after this long with no room open.
    pub idle_timeout: Option<Duration>,

    /// How many rooms have closed, and how many of those it has cut short.
    pub closed: u64,
    pub cut_short: u64,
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
            cut_short: 0,
            failed: false,
        }
    }

    pub fn address(&self) -> SocketAddr {
        self.server.address()
    }

    /// Serves until it is done or told to stop, and then closes every room. `control` is asked after each update.
    pub fn run(&mut self, control: impl FnMut(&Server) -> ServiceOrder) {
        let on_closed = std::mem::replace(&mut self.on_closed, Box::new(|_| true));
        let (closings, outcomes) = mpsc::channel::<Box<Outcome>>();
        let reporter = std::thread::spawn(move || outcomes.into_iter().filter(|outcome| !on_closed(outcome)).count());
        self.serve(control, &closings);
        drop(closings);
        self.failed |= !reporter.join().is_ok_and(|failures| failures == 0);
    }

    fn serve(&mut self, mut control: impl FnMut(&Server) -> ServiceOrder, closings: &mpsc::Sender<Box<Outcome>>) {
        let mut last = Instant::now();
        let (mut busy, mut is_draining, mut is_stopped) = (last, false, false);
        loop {
            let now = Instant::now();
            let mut has_hung = false;
            for event in self.server.update(now - std::mem::replace(&mut last, now)) {
                has_hung |= matches!(event, Event::Hung(_));
                self.note(event, closings);
            }
            let (order, rooms) = (control(&self.server), self.server.room_count());
            if !is_draining && !is_stopped && (has_hung || order == ServiceOrder::Drain) {
                tracing::info!("draining: no new room opens, and the server exits after the {rooms} that are open");
                self.server.drain();
                is_draining = true;
            }
            if rooms > 0 {
                busy = now;
            }
            let awaits_no_room = is_draining
                || self.idle_timeout.is_some_and(|timeout| now - busy >= timeout)
                || self.is_single_match && self.closed > 0;
            if is_stopped && rooms == 0 && (self.server.connections() == 0 || now - busy > LINGER) {
                return;
            } else if !is_stopped && (order == ServiceOrder::Stop || rooms == 0 && awaits_no_room) {
                self.server.shut_down();
                (is_stopped, busy) = (true, now);
            } else {
                self.server.wait(IDLE_POLL_INTERVAL);
            }
        }
    }

    fn note(&mut self, event: Event, closings: &mpsc::Sender<Box<Outcome>>) {
        match event {
            Event::Entered(member) => tracing::info!("room {}: {member} has entered", member.room),
            Event::Joined(room, player) => tracing::info!("room {room}: {player} has joined the game"),
            Event::Returned(member) => tracing::info!("room {}: {member} is back", member.room),
            Event::Departed(member, Reason::Left | Reason::Removed) => {
                tracing::info!("room {}: {member} has left", member.room)
            }
            Event::Departed(member, why) => tracing::warn!("room {}: {member} was dropped: {why}", member.room),
            Event::Refused(address, why) => tracing::warn!("{address} was refused: {why}"),
            Event::Behind(lag) => tracing::warn!("{lag}"),
            Event::Hung(room) => tracing::error!("room {room} hangs, and its thread is abandoned"),
            Event::Closed(outcome) => {
                match &outcome.reason {
                    Reason::Left => tracing::info!("room {} has closed: nobody is left", outcome.room),
                    why => tracing::info!("room {} has closed: {why}", outcome.room),
                }
                self.closed += 1;
                self.cut_short += u64::from(outcome.reason == Reason::ServerStopped);
                self.failed |= outcome.faults > 0 || !outcome.reason.is_orderly();
                // If the thread has panicked, joining it tells of that.
                _ = closings.send(outcome);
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
