//! The server: the authority over any number of rooms.
//!
//! ```text
//! the caller's thread: the network loop                      any worker
//! socket ─▶ transport ─▶ a connection's inbox ─────────────▶ task: peers ─▶ room ─▶ peers ─▶ socket
//!               └─▶ lobby ─▶ slot ── orders ──▶ queue ───────┘   │
//!                     ▲        ▲                                 │
//!                     └────────┴─────────── report ◀─────────────┘
//! ```
//!
//! The network loop runs none of a game's code, so no room can hold it up.

pub(crate) mod connection;
mod event;
mod lobby;
mod members;
mod metrics;
mod peer;
mod room;
mod rooms;
mod seat;
mod settings;
mod slot;
mod task;
mod token_check;
pub(crate) mod transport;
mod workers;

use std::{collections::BTreeMap, fmt, net::SocketAddr, sync::Arc, time::Duration};

use callboard_core::{Accumulator, App, Effect, World};
use connection::Outgoing;
pub use event::{Event, Lag, Member, Outcome, Seated};
use lobby::Lobby;
pub use metrics::{Histogram, Metrics};
pub use settings::ServerSettings;
use slot::RoomSlot;
use task::Context;
use transport::ServerTransport;
use workers::Workers;

use crate::{NetError, Socket, socket::DATAGRAM_BYTES};

/// One update reads at most this many datagrams, so that a flood cannot keep the ticks from running.
const MAX_DATAGRAMS_PER_UPDATE: usize = 16 << 10;
/// While a worker has a room, the network loop looks this often whether it has finished, or is slow.
const LOOK_INTERVAL: Duration = Duration::from_millis(1);

/// Runs a world for each room, decides which inputs each tick had, and tells its clients.
///
/// A room opens when its first client enters. The server never waits for anyone: a late input goes into the next tick.
/// Call [`update`](Self::update) and [`wait`](Self::wait) in turn. The rooms run within `update`, unless the settings
/// give them [`threads`](ServerSettings::threads) of their own.
pub struct Server {
    context: Arc<Context>,
    transport: ServerTransport,
    lobby: Lobby,
    rooms: BTreeMap<Arc<str>, RoomSlot>,
    workers: Option<Workers>,
    /// How many rooms the workers have.
    rooms_away: usize,
    events: Vec<Event>,
    /// The counters. The rest is filled in when they are asked for.
    metrics: Metrics,
    is_draining: bool,
    /// The ticks that each room has dropped since that was last reported.
    dropped: BTreeMap<Arc<str>, u64>,
    next_lag_report: Duration,
    now: Duration,
    /// All rooms tick by this one clock.
    time: Accumulator,
    ticks: u64,
    stopped: bool,
}

impl Server {
    /// A server with no rooms yet. It refuses a socket that its [`Access`](crate::Access) does not allow, and will
    /// refuse every token that was issued before now.
    pub fn new(app: &App, socket: impl Socket, settings: ServerSettings) -> Result<Self, NetError> {
        settings.check(crate::tick_duration(app))?;
        settings.access.check(socket.address())?;
        let transport = ServerTransport::new(Box::new(socket), &settings);
        let context = Arc::new(Context { app: app.clone(), settings, after_tick: None });
        let workers = (context.settings.threads > 0).then(|| Workers::new(context.clone())).transpose();
        Ok(Self {
            context,
            transport,
            lobby: Lobby::new(app)?,
            rooms: BTreeMap::new(),
            workers: workers.map_err(|error| NetError::Invalid(format!("cannot start the rooms' threads: {error}")))?,
            rooms_away: 0,
            events: Vec::new(),
            metrics: Metrics::default(),
            is_draining: false,
            dropped: BTreeMap::new(),
            next_lag_report: Duration::ZERO,
            now: Duration::ZERO,
            time: Accumulator::new(app.timestep()),
            ticks: 0,
            stopped: false,
        })
    }

    /// Has a room's name, world and effects shown to `hook` after each of its ticks, on the room's thread. That is the
    /// moment to save it.
    ///
    /// If the hook gives a world, such as a loaded save, the room goes on from that. Its clients keep their seats and
    /// fetch that world, as they did at joining.
    pub fn after_tick(&mut self, hook: impl Fn(&str, &World, &[Effect]) -> Option<World> + Send + Sync + 'static) {
        Arc::make_mut(&mut self.context).after_tick = Some(Arc::new(hook));
        if let Some(workers) = &self.workers {
            workers.set_context(self.context.clone());
        }
    }

    /// The address of its socket.
    pub fn address(&self) -> SocketAddr {
        self.transport.socket.address()
    }

    /// The open rooms and their worlds, by name. With threads, call [`wait_for_rooms`](Self::wait_for_rooms) first, or
    /// those that are running are left out.
    pub fn rooms(&self) -> impl ExactSizeIterator<Item = (&str, &World)> {
        let rooms = self.rooms.keys().filter_map(|name| Some((&**name, self.room(name)?)));
        rooms.collect::<Vec<_>>().into_iter()
    }

    /// The world of one of those rooms.
    pub fn room(&self, name: &str) -> Option<&World> {
        self.rooms.get(name)?.task.as_ref()?.world()
    }

    /// How many rooms are open.
    pub fn room_count(&self) -> usize {
        self.rooms.len()
    }

    /// Who has a seat in any room, with the lost players whose seats are kept.
    pub fn players(&self) -> impl Iterator<Item = &Seated> {
        self.rooms.values().flat_map(|slot| &slot.seats)
    }

    /// How many clients are connected, with those who are still being told that their room has closed.
    pub fn connections(&self) -> usize {
        self.transport.connections()
    }

    /// Its figures as they stand.
    pub fn metrics(&self) -> Metrics {
        Metrics {
            rooms: self.room_count(),
            players: self.players().count(),
            connections: self.connections(),
            heartbeats: self.workers.as_ref().map_or(self.metrics.heartbeats, Workers::heartbeats),
            is_draining: self.is_draining,
            ..self.metrics.clone()
        }
    }

    /// Reads what has arrived, runs or starts the ticks that are due, and returns what has happened.
    ///
    /// Like a local runner, it catches up by at most [`Accumulator::MAX_STEPS`] ticks, and drops the rest of the time.
    pub fn update(&mut self, elapsed: Duration) -> Vec<Event> {
        // A room that wakes now does not catch up on the time that the server slept.
        let step = crate::tick_duration(&self.context.app);
        let owed = if self.is_idle() { elapsed.min(step) } else { elapsed };
        let missed = owed.saturating_sub(step * Accumulator::MAX_STEPS).div_duration_f64(step) as u64;
        let first = self.ticks;
        self.ticks += u64::from(self.time.advance(owed, 1.0));
        self.now += elapsed;
        self.metrics.heartbeats += 1;
        self.transport.advance(elapsed);

        let has_returns = self.end_turns();
        self.receive();
        if self.ticks > first {
            self.add_ticks(first, missed);
        }
        if self.ticks > first || has_returns {
            self.begin_turns();
        }
        let send_every = u64::from(self.context.settings.send_every);
        if first / send_every != self.ticks / send_every {
            let (timeout, mut outgoing) = (self.context.settings.timeout, Outgoing::default());
            self.lobby.send(self.now, timeout, &mut self.transport, &mut outgoing, &mut self.events);
            self.finish_sending(&mut outgoing);
        }
        self.report_lag();
        std::mem::take(&mut self.events)
    }

    /// Sleeps until a tick is due or a datagram arrives, but no longer than this. An idle server sleeps all of it.
    pub fn wait(&mut self, longest: Duration) {
        let due = if self.is_idle() { longest } else { self.time.until_due() };
        let look = if self.rooms_away > 0 { LOOK_INTERVAL } else { longest };
        self.transport.socket.wait(longest.min(due).min(look));
    }

    /// Blocks until every room has run the ticks that are due, or has hung. The next update tells what they did.
    ///
    /// It is for a test or a benchmark on virtual time. If it follows each update, no result depends on how many threads
    /// there are.
    pub fn wait_for_rooms(&mut self) {
        while let Some(workers) = self.workers.as_ref().filter(|_| self.rooms_away > 0) {
            workers.wait();
            if self.end_turns() {
                self.begin_turns();
            }
        }
    }

    /// Whether no client is connected and no room is ticking.
    pub fn is_idle(&self) -> bool {
        self.connections() == 0 && !self.rooms.values().any(|slot| slot.is_awake)
    }

    /// Opens no more rooms. Those that are open play on, and still let players in.
    pub fn drain(&mut self) {
        self.is_draining = true;
    }

    /// Closes every room, ending its actors with the quit reason, and lets nobody else in.
    ///
    /// The rooms' outcomes come from the next [`update`](Self::update)s. Go on updating until there are no rooms and no
    /// [`connections`](Self::connections), so that the clients hear of it.
    pub fn shut_down(&mut self) {
        self.drain();
        self.stopped = true;
        self.begin_turns();
    }

    fn receive(&mut self) {
        let mut buffer = [0; DATAGRAM_BYTES];
        for _ in 0..MAX_DATAGRAMS_PER_UPDATE {
            let Some((length, from)) = self.transport.socket.receive(&mut buffer) else { break };
            self.metrics.received_datagrams += 1;
            self.metrics.received_bytes += length as u64;
            if let Some((connection, pass)) = self.transport.receive(from, &mut buffer[..length], self.now) {
                self.lobby.greet(connection, pass, self.now, &mut self.events);
            }
        }
        for (peer, pass) in self.lobby.receive(self.now, &mut self.events) {
            self.send_to_room(peer, pass);
        }
    }

    fn finish_sending(&mut self, outgoing: &mut Outgoing) {
        self.transport.send_queued(outgoing);
        self.metrics.sent_datagrams += std::mem::take(&mut outgoing.datagrams);
        self.metrics.sent_bytes += std::mem::take(&mut outgoing.bytes);
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Server")
            .field("address", &self.address())
            .field("rooms", &self.rooms.len())
            .finish_non_exhaustive()
    }
}
