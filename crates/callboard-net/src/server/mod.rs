//! The server: the authority over any number of rooms.

mod event;
mod peer;
mod receive;
mod room;
mod seat;
mod settings;
pub(crate) mod transport;

use std::{collections::BTreeMap, fmt, net::SocketAddr, sync::Arc, time::Duration};

use callboard_core::{Accumulator, App, Effect, Inspect, World};
pub use event::{Event, Member, Outcome};
use peer::{Peer, Stage};
use renet::Bytes;
use room::Room;
pub use settings::ServerSettings;
use transport::ServerTransport;

use crate::{
    NetError, Reason, Socket,
    socket::DATAGRAM_BYTES,
    wire::{Build, ServerMessage, pack},
};

/// One update reads at most this many datagrams, so that a flood cannot keep the ticks from running.
const MAX_DATAGRAMS_PER_UPDATE: usize = 16 << 10;

/// Runs a world for each room, decides which inputs each tick had, and tells its clients.
///
/// A room opens when its first client enters. The server never waits for anyone: a late input goes into the next tick.
/// It uses one thread, the caller's, which calls [`update`](Self::update) and [`wait`](Self::wait) in turn.
pub struct Server {
    app: App,
    settings: ServerSettings,
    build: Build,
    /// The app's fingerprint, compressed, to send to a client whose own differs.
    fingerprint: Bytes,
    transport: ServerTransport,
    peers: BTreeMap<SocketAddr, Peer>,
    rooms: BTreeMap<Arc<str>, Room>,
    events: Vec<Event>,
    step: Duration,
    now: Duration,
    /// All rooms tick together.
    time: Accumulator,
    ticks_run: u64,
    rooms_opened: u64,
    stopped: bool,
}

impl Server {
    /// A server with no rooms yet. It refuses a socket that its [`Access`](crate::Access) does not allow.
    pub fn new(app: &App, socket: impl Socket, settings: ServerSettings) -> Result<Self, NetError> {
        settings.check(crate::tick_duration(app))?;
        settings.access.check(socket.address())?;
        let fingerprint =
            app.encode(app.fingerprint()).map_err(|error| error.to_string()).and_then(|bytes| pack(&bytes));
        Ok(Self {
            app: app.clone(),
            build: Build::of(app)?,
            fingerprint: fingerprint.map_err(NetError::Invalid)?,
            transport: ServerTransport::new(Box::new(socket), &settings),
            settings,
            peers: BTreeMap::new(),
            rooms: BTreeMap::new(),
            events: Vec::new(),
            step: crate::tick_duration(app),
            now: Duration::ZERO,
            time: Accumulator::new(app.timestep()),
            ticks_run: 0,
            rooms_opened: 0,
            stopped: false,
        })
    }

    /// The address of its socket.
    pub fn address(&self) -> SocketAddr {
        self.transport.socket.address()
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
    /// Like a local runner, it catches up by at most [`Accumulator::MAX_STEPS`] ticks, and drops the rest of the time.
    pub fn update(&mut self, elapsed: Duration) -> Vec<Event> {
        self.update_with(elapsed, |_, _, _| None)
    }

    /// Like [`update`](Self::update), and calls `after_tick` with a room's name, world and effects after each of its
    /// ticks. That is the moment to save it.
    ///
    /// If the call gives a world, such as a loaded save, the room goes on from that. Its clients keep their seats and
    /// fetch that world, as they did at joining.
    pub fn update_with(
        &mut self,
        elapsed: Duration,
        mut after_tick: impl FnMut(&str, &World, &[Effect]) -> Option<World>,
    ) -> Vec<Event> {
        // A room that wakes now does not catch up on the time that the server slept.
        let due = self.time.advance(if self.is_idle() { elapsed.min(self.step) } else { elapsed }, 1.0);
        self.now += elapsed;
        self.transport.advance(elapsed);

        let mut buffer = [0; DATAGRAM_BYTES];
        for _ in 0..MAX_DATAGRAMS_PER_UPDATE {
            let Some((length, from)) = self.transport.socket.receive(&mut buffer) else { break };
            self.receive_datagram(from, &mut buffer[..length]);
        }

        let first = self.ticks_run;
        for _ in 0..due {
            self.ticks_run += 1;
            for room in self.rooms.values_mut() {
                room.advance(self.now, &self.settings, &mut self.events, &mut after_tick);
            }
        }
        if self.ticks_run > first {
            self.send(first);
        }
        std::mem::take(&mut self.events)
    }

    /// Sleeps until a tick is due or a datagram arrives, but no longer than this. An idle server sleeps all of it.
    pub fn wait(&mut self, longest: Duration) {
        let due = if self.is_idle() { longest } else { self.time.until_due() };
        self.transport.socket.wait(longest.min(due));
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
        for room in self.rooms.values_mut() {
            room.ending.get_or_insert(Reason::ServerStopped);
        }
        self.send(self.ticks_run);
    }

    /// Sends to the members of each room whose turn has come since `ticks_run` was `first`.
    fn send(&mut self, first: u64) {
        let (now, every) = (self.now, u64::from(self.settings.send_every));
        let has_turn = |phase: u64| (self.ticks_run + phase) / every != (first + phase) / every;
        let fraction = (self.time.fraction() * 256.0) as u8;

        for room in
            self.rooms.values_mut().filter(|room| room.ending.is_some() || room.is_restarting || has_turn(room.phase))
        {
            let (outbox, tick, mut snapshot) = (room.encode_outbox(), room.world.tick(), None);
            let (mut members, is_restarting) =
                (std::mem::take(&mut room.members), std::mem::take(&mut room.is_restarting));
            let mut removed = Vec::new();
            for (address, pass) in &members {
                let Some(peer) = self.peers.get_mut(address) else { continue };
                if matches!(room.ending, Some(Reason::RoomFailed(_))) {
                    break;
                }
                if peer.has_snapshot {
                    for message in &outbox {
                        peer.send_encoded(message.clone());
                    }
                    for answer in std::mem::take(&mut peer.answers) {
                        peer.send(&answer);
                    }
                    if is_restarting {
                        peer.restart(now);
                    }
                }
                if !pass.spectator && room.seats_of(*address).next().is_none() {
                    peer.send(&ServerMessage::End(Reason::Removed));
                    if let Stage::Member(member) = peer.enter(Stage::Closing, now) {
                        self.events.push(Event::Departed(member, Reason::Removed));
                    }
                    removed.push(*address);
                } else if peer.is_snapshot_due(now, room.ending.is_some())
                    && let Some(bulk) = snapshot.get_or_insert_with(|| room.snapshot(now))
                {
                    peer.send_snapshot(tick, bulk.clone(), now);
                }
                peer.pong((tick, fraction), now);
                peer.flush(*address, &mut self.transport, now);
            }
            members.retain(|address, _| !removed.contains(address));
            room.members = members;
        }

        let outsiders_turn = has_turn(0);
        self.close_ended_rooms();
        if outsiders_turn {
            self.maintain_connections();
        }
    }

    fn close_ended_rooms(&mut self) {
        for (_, mut room) in self.rooms.extract_if(.., |_, room| room.ending.is_some()) {
            let (members, reason) = (std::mem::take(&mut room.members), room.ending.take().unwrap_or(Reason::Finished));
            let failed = matches!(reason, Reason::RoomFailed(_)).then(|| reason.clone());
            let final_messages = room.close(reason, &mut self.events);
            for address in members.keys() {
                let Some(peer) = self.peers.get_mut(address) else { continue };
                for message in &final_messages {
                    peer.send(message);
                }
                peer.enter(failed.clone().map_or(Stage::Closing, Stage::Rejected), self.now);
            }
        }
    }

    /// Drops the connections that have failed or finished, and sends to the clients that are in no room.
    fn maintain_connections(&mut self) {
        let mut dropped = Vec::new();
        for (&address, peer) in &mut self.peers {
            match (peer.drop_reason(self.now, self.settings.timeout), peer.stage()) {
                (Some(reason), _) => dropped.push((address, reason)),
                (None, Stage::Member(_)) => {}
                (None, _) => peer.flush(address, &mut self.transport, self.now),
            }
        }
        for (address, reason) in dropped {
            let is_member = self.peers.get(&address).is_some_and(|peer| matches!(peer.stage(), Stage::Member(_)));
            self.reject(address, reason);
            if !is_member {
                self.peers.remove(&address);
                self.transport.disconnect(address);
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
