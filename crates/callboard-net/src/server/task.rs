//! A room with its clients, as a piece of work for any thread.
//!
//! The network loop gives a task its [`Orders`] and hands it to a worker. The worker reads the clients' datagrams, runs
//! the ticks and sends, and the loop then reads the [`Report`]. So a task is only ever with one thread, and all of a
//! game's code runs within one.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use callboard_core::{App, Inspect, World};

use super::{
    Event, Seated, ServerSettings,
    connection::Outgoing,
    peer::{Peer, Stage},
    room::{AfterTick, Room},
};
use crate::{
    Pass, Reason,
    wire::{ServerMessage, encode},
};

/// Clients are told that the server is behind no more often than this.
const BEHIND_NOTICE_INTERVAL: Duration = Duration::from_secs(10);

/// What all the rooms of a server have in common.
#[derive(Clone)]
pub(super) struct Context {
    pub app: App,
    pub settings: ServerSettings,
    pub after_tick: Option<Arc<AfterTick>>,
}

/// What a room is to do in its next turn.
#[derive(Default)]
pub(super) struct Orders {
    /// The server's time, and how many 256ths of the way to its next tick that is.
    pub now: Duration,
    pub fraction: u8,
    pub arrivals: Vec<(Peer, Pass)>,
    pub ticks: u32,
    /// How many more ticks are due, which later turns will run.
    pub ticks_left: u32,
    /// Whether ticks that were due have been dropped since the last turn, because the server could not keep up.
    pub is_behind: bool,
    pub sends: bool,
    pub stops: bool,
}

/// What a room has done in a turn.
#[derive(Default)]
pub(super) struct Report {
    pub events: Vec<Event>,
    /// The clients who are no longer in it.
    pub departures: Vec<Peer>,
    pub outgoing: Outgoing,
    /// Who has a seat, if that has changed.
    pub seats: Option<Vec<Seated>>,
    pub tick_times: Vec<Duration>,
    /// How long after it was due the turn began, and how long it then took.
    pub lateness: Duration,
    pub took: Duration,
    pub faults: u64,
    pub desyncs: u64,
    pub standing: Standing,
}

/// The figures of an [`Outcome`](super::Outcome), for a room that is still open.
#[derive(Clone, Copy, Default)]
pub(super) struct Standing {
    pub tick: u64,
    pub actors: usize,
    pub faults: u64,
    pub players: u64,
}

pub(super) struct RoomTask {
    pub name: Arc<str>,
    pub report: Report,
    orders: Orders,
    ordered_at: Instant,
    /// `None` before the first turn, and once the room has closed.
    room: Option<Box<Room>>,
    peers: Vec<Peer>,
    last_turn: Duration,
    /// Until when a silent or slow client may be the server's fault.
    stalled_until: Duration,
    behind_until: Duration,
    next_behind_notice: Duration,
}

impl RoomTask {
    pub fn new(name: Arc<str>, now: Duration) -> Self {
        Self {
            name,
            report: Report::default(),
            orders: Orders::default(),
            ordered_at: Instant::now(),
            room: None,
            peers: Vec::new(),

            last_turn: now,
            stalled_until: now,
            behind_until: now,
            next_behind_notice: now,
        }
    }

    pub fn order(&mut self, orders: Orders) {
        (self.orders, self.ordered_at) = (orders, Instant::now());
    }

    pub fn world(&self) -> Option<&World> {
        self.room.as_ref().map(|room| &room.world)
    }

    pub fn is_awake(&self, settings: &ServerSettings) -> bool {
        self.room.as_ref().is_some_and(|room| room.is_awake(settings))
    }

    /// Carries out its orders.
    pub fn run(&mut self, context: &Context) {
        let (began, settings) = (Instant::now(), &context.settings);
        match self.room.take().map_or_else(|| Room::open(&context.app, &self.name, settings).map(Box::new), Ok) {
            Ok(mut room) => {
                self.note_delays(settings);
                self.receive(&mut room, settings);
                self.tick(&mut room, context);
                if self.orders.sends || room.ending.is_some() || room.is_restarting {
                    self.send(&mut room, settings);
                }
                self.conclude(room);
            }
            Err(reason) => {
                for (mut peer, _) in self.orders.arrivals.drain(..) {
                    self.report.events.extend(peer.reject(reason.clone(), self.orders.now));
                    self.report.departures.push(peer);
                }
            }
        }
        let ticks_late = self.orders.ticks_left as f32 + f32::from(self.orders.fraction) / 256.0;
        self.report.lateness = crate::tick_duration(&context.app).mul_f32(ticks_late) + (began - self.ordered_at);
        self.report.took = began.elapsed();
    }

    /// A client that hears nothing gives up, and one that is sent too much at once falls behind. For as long as either
    /// may take to show, the server takes the blame for them.
    fn note_delays(&mut self, settings: &ServerSettings) {
        let now = self.orders.now;
        let gap = now - std::mem::replace(&mut self.last_turn, now);
        if self.orders.is_behind {
            self.behind_until = now + 2 * settings.timeout;
            if gap > settings.timeout / 2 {
                self.stalled_until = self.behind_until;
            }
        }
    }

    fn blame(&self, reason: Reason) -> Reason {
        match reason {
            Reason::Lost if self.orders.now < self.stalled_until => Reason::ServerBehind,
            Reason::TooSlow if self.orders.now < self.behind_until => Reason::ServerBehind,
            reason => reason,
        }
    }

    fn receive(&mut self, room: &mut Room, settings: &ServerSettings) {
        let now = self.orders.now;
        // The members come first, so that one who has left makes way for one who arrives.
        let mut peers = std::mem::take(&mut self.peers);
        for peer in &mut peers {
            let mut read = || {
                while let Some(message) = peer.next_message(now)? {
                    room.handle_message(peer, message, now, settings)?;
                }
                Ok(())
            };
            if let Err(reason) = read() {
                let reason = self.blame(reason);
                self.report.events.extend(room.dismiss(peer, reason, now, settings));
            }
        }
        for (mut peer, pass) in self.orders.arrivals.drain(..) {
            if let Err(reason) = room.admit(&mut peer, pass, &mut peers, now, settings, &mut self.report.events) {
                self.report.events.extend(peer.reject(reason, now));
            }
            peers.push(peer);
        }
        self.peers = peers;
    }

    fn tick(&mut self, room: &mut Room, context: &Context) {
        for _ in 0..self.orders.ticks {
            let began = Instant::now();
            if room.advance(self.orders.now, &context.settings, &mut self.report.events, context.after_tick.as_deref())
            {
                self.report.tick_times.push(began.elapsed());
            }
        }
        if self.orders.stops {
            room.ending.get_or_insert(Reason::ServerStopped);
        }
    }

    fn send(&mut self, room: &mut Room, settings: &ServerSettings) {
        let Orders { now, fraction, .. } = self.orders;
        let (mut outbox, tick, mut snapshot) = (room.encode_outbox(), room.world.tick(), None);
        if self.orders.is_behind && now >= self.next_behind_notice {
            self.next_behind_notice = now + BEHIND_NOTICE_INTERVAL;
            outbox.push(encode(&ServerMessage::Behind).into());
        }
        let is_restarting = std::mem::take(&mut room.is_restarting);
        let mut peers = std::mem::take(&mut self.peers);
        for peer in peers.iter_mut().filter(|peer| peer.is_member()) {
            if matches!(room.ending, Some(Reason::RoomFailed(_))) {
                break;
            }
            if let Some(reason) = peer.drop_reason(now, settings.timeout) {
                let reason = self.blame(reason);
                self.report.events.extend(room.dismiss(peer, reason, now, settings));
                continue;
            }
            peer.send_ticks(&outbox, is_restarting, now);
            if room.has_lost_its_seats(peer.address()) {
                room.members.remove(&peer.address());
                let reason = if peer.is_leaving { Reason::Left } else { Reason::Removed };
                peer.send(&ServerMessage::End(reason.clone()));
                if let Stage::Member(member) = peer.enter(Stage::Closing, now) {
                    self.report.events.push(Event::Departed(member, reason));
                }
            } else if peer.is_snapshot_due(now, room.ending.is_some())
                && let Some(bulk) = snapshot.get_or_insert_with(|| room.snapshot(now))
            {
                peer.send_snapshot(tick, bulk.clone(), now);
            }
            peer.pong((tick, fraction), now);
            peer.flush(now, &mut self.report.outgoing);
        }
        self.peers = peers;
    }

    /// Completes the report, and closes the room if it is over.
    fn conclude(&mut self, mut room: Box<Room>) {
        let report = &mut self.report;
        report.desyncs = std::mem::take(&mut room.desyncs);
        report.seats = room.take_changed_seats();
        let (world, earlier_faults) = (&room.world, report.standing.faults);
        report.standing = Standing {
            tick: world.tick(),
            actors: world.actor_count(),
            faults: world.fault_count(),
            players: room.joined,
        };
        if let Some(reason) = room.ending.take() {
            let has_failed = matches!(reason, Reason::RoomFailed(_));
            let outcome = room.close(reason.clone(), &mut report.events);
            for peer in self.peers.iter_mut().filter(|peer| peer.is_member()) {
                if let Some(checksum) = outcome.checksum {
                    peer.send(&ServerMessage::Check(checksum));
                }
                peer.send(&ServerMessage::End(outcome.reason.clone()));
                peer.enter(if has_failed { Stage::Rejected(reason.clone()) } else { Stage::Closing }, self.orders.now);
            }
            report.standing.faults = outcome.faults;
            report.events.push(Event::Closed(Box::new(outcome)));
        } else {
            self.room = Some(room);
        }
        report.faults = report.standing.faults.saturating_sub(earlier_faults);
        report.departures.extend(self.peers.extract_if(.., |peer| !peer.is_member()));
    }
}
