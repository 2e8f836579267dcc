//! The server: the authority over any number of rooms.

mod event;
pub(crate) mod gate;
mod hearing;
mod peer;
mod room;
mod seat;
mod settings;

use std::{collections::BTreeMap, fmt, net::SocketAddr, sync::Arc, time::Duration};

use callboard_core::{App, Inspect, LocalRunner, World};
pub use event::{Event, Member, Outcome};
use gate::Gate;
use peer::{Peer, Stage};
use renet::Bytes;
use room::Room;
pub use settings::ServerSettings;

use crate::{
    NetError, Reason, Socket,
    socket::DATAGRAM_BYTES,
    wire::{Build, pack},
};

/// A flood of datagrams cannot keep the ticks from running.
const MOST_DATAGRAMS: usize = 16 << 10;

/// Runs a world for each room, decides which inputs each tick had, and tells its clients.
///
/// A room opens when its first client enters. The server never waits for anyone: a late input goes into the next tick.
/// It uses one thread, the caller's, which calls [`update`](Self::update) and [`wait`](Self::wait) in turn.
pub struct Server {
    app: App,
    settings: ServerSettings,
    build: Build,
    /// Packed, for a client whose own differs.
    fingerprint: Bytes,
    gate: Gate,
    peers: BTreeMap<SocketAddr, Peer>,
    rooms: BTreeMap<Arc<str>, Room>,
    events: Vec<Event>,
    step: Duration,
    now: Duration,
    /// Time that has passed and that no beat has used. All rooms tick on the same beat.
    owed: Duration,
    beats: u64,
    rooms_opened: u64,
    stopped: bool,
}

impl Server {
    /// A server with no rooms yet. It refuses a socket that its [`Access`](crate::Access) does not allow.
    pub fn new(app: &App, socket: impl Socket, settings: ServerSettings) -> Result<Self, NetError> {
        settings.check(crate::step_of(app))?;
        settings.access.check(socket.address())?;
        let fingerprint =
            app.encode(app.fingerprint()).map_err(|error| error.to_string()).and_then(|bytes| pack(&bytes));
        Ok(Self {
            app: app.clone(),
            build: Build::of(app)?,
            fingerprint: fingerprint.map_err(NetError::Invalid)?,
            gate: Gate::new(Box::new(socket), &settings),
            settings,
            peers: BTreeMap::new(),
            rooms: BTreeMap::new(),
            events: Vec::new(),
            step: crate::step_of(app),
            now: Duration::ZERO,
            owed: Duration::ZERO,
            beats: 0,
            rooms_opened: 0,
            stopped: false,
        })
    }

    /// The address of its socket.
    pub fn address(&self) -> SocketAddr {
        self.gate.socket.address()
    }

    /// The open rooms and their worlds, by name.
    pub fn rooms(&self) -> impl ExactSizeIterator<Item = (&str, &World)> {
        self.rooms.iter().map(|(name, room)| (&**name, &room.world))
    }

    /// The world of an open room.
    pub fn room(&self, name: &str) -> Option<&World> {
        self.rooms.get(name).map(|room| &room.world)
    }

    /// How many clients are connected, with those who are still being told that their room has closed.
    pub fn connections(&self) -> usize {
        self.peers.len()
    }

    /// Reads what has arrived, runs the ticks that are due, sends, and returns what happened.
    ///
    /// Like a local runner, it catches up by at most [`LocalRunner::MAX_STEPS`] ticks, and drops the rest of the time.
    pub fn update(&mut self, elapsed: Duration) -> Vec<Event> {
        // Time spent asleep is not owed to a room that wakes now.
        let most = if self.is_idle() { self.step } else { self.step * LocalRunner::MAX_STEPS };
        self.now += elapsed;
        self.owed += elapsed.min(most);
        self.gate.advance(elapsed);

        let mut buffer = [0; DATAGRAM_BYTES];
        for _ in 0..MOST_DATAGRAMS {
            let Some((length, from)) = self.gate.socket.receive(&mut buffer) else { break };
            self.hear(from, &mut buffer[..length]);
        }

        let first = self.beats;
        while self.owed >= self.step {
            (self.owed, self.beats) = (self.owed - self.step, self.beats + 1);
            self.rooms.values_mut().for_each(|room| room.beat((self.now, self.step), &self.settings, &mut self.events));
        }
        if self.beats > first {
            self.send(first);
        }
        std::mem::take(&mut self.events)
    }

    /// Sleeps until a tick is due or a datagram arrives, but no longer than this. An idle server sleeps all of it.
    pub fn wait(&mut self, longest: Duration) {
        let due = if self.is_idle() { longest } else { self.step.saturating_sub(self.owed) };
        self.gate.socket.wait(longest.min(due));
    }

    /// Whether no client is connected and no room is ticking.
    pub fn is_idle(&self) -> bool {
        self.peers.is_empty() && !self.rooms.values().any(|room| room.is_awake(&self.settings))
    }

    /// Closes every room, ending its actors with the quit reason, and lets nobody else in.
    ///
    /// The rooms' outcomes come from the next [`update`](Self::update). Go on updating until there are no
    /// [`connections`](Self::connections), so that the clients hear of it.
    pub fn shut_down(&mut self) {
        self.stopped = true;
        self.rooms.values_mut().for_each(|room| _ = room.ending.get_or_insert(Reason::ServerStopped));
        self.send(self.beats);
    }

    /// Sends for the rooms whose turn came in a beat after `first`.
    fn send(&mut self, first: u64) {
        let (now, every) = (self.now, u64::from(self.settings.send_every));
        let has_turn = |phase: u64| (self.beats + phase) / every != (first + phase) / every;
        let fraction = (self.owed.div_duration_f32(self.step) * 256.0) as u8;

        for room in self.rooms.values_mut().filter(|room| room.ending.is_some() || has_turn(room.phase)) {
            let (news, tick, mut snapshot) = (room.take_news(), room.world.tick(), None);
            let members = std::mem::take(&mut room.members);
            for address in members.keys() {
                let Some(peer) = self.peers.get_mut(address) else { continue };
                if matches!(room.ending, Some(Reason::RoomFailed(_))) {
                    break;
                }
                if peer.follows {
                    news.iter().for_each(|message| peer.forward(message.clone()));
                }
                if peer.is_due_a_snapshot(now, room.ending.is_some())
                    && let Some(parcel) = snapshot.get_or_insert_with(|| room.snapshot(now))
                {
                    peer.send_snapshot(tick, parcel.clone(), now);
                }
                peer.pong((tick, fraction), now);
                peer.flush(*address, &mut self.gate, now);
            }
            room.members = members;
        }

        let outsiders_turn = has_turn(0);
        self.close_ended_rooms();
        if outsiders_turn {
            self.mind_connections();
        }
    }

    fn close_ended_rooms(&mut self) {
        for (_, mut room) in self.rooms.extract_if(.., |_, room| room.ending.is_some()) {
            let (members, reason) = (std::mem::take(&mut room.members), room.ending.take().unwrap_or(Reason::Finished));
            let failed = matches!(reason, Reason::RoomFailed(_)).then(|| reason.clone());
            let last_words = room.close(reason, &mut self.events);
            for address in members.keys() {
                let Some(peer) = self.peers.get_mut(address) else { continue };
                last_words.iter().for_each(|down| peer.tell(down));
                peer.enter(failed.clone().map_or(Stage::Closing, Stage::Dismissed), self.now);
            }
        }
    }

    /// Drops who has failed, and sends to those who are in no room.
    fn mind_connections(&mut self) {
        let mut failing = Vec::new();
        for (&address, peer) in &mut self.peers {
            match (peer.failing(self.now, self.settings.timeout), peer.stage()) {
                (Some(reason), stage) => failing.push((address, reason, matches!(stage, Stage::Member(_)))),
                (None, Stage::Member(_)) => {}
                (None, _) => peer.flush(address, &mut self.gate, self.now),
            }
        }
        for (address, reason, is_member) in failing {
            self.dismiss(address, reason);
            if !is_member {
                self.peers.remove(&address);
                self.gate.hang_up(address);
            }
        }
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
