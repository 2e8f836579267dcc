//! One connection, as the server sees it.

use std::{net::SocketAddr, time::Duration};

use renet::Bytes;

use super::{Member, transport::ServerTransport};
use crate::{
    Pass, Reason,
    limits::{DATAGRAMS_PER_SECOND, RateLimiter},
    wire::{
        Channel, ChannelError, Channels, ClientMessage, MESSAGE_BYTES, Ping, Pong, ServerMessage, decode, encode,
        rejection,
    },
};

/// How long a client is told, again and again, why it was dropped.
const REJECTION_TIME: Duration = Duration::from_millis(500);
/// A client that has been silent for this long is sent to only this often, since repeats would pile up unheard.
const QUIET_TIME: Duration = Duration::from_millis(300);
/// A client whose checksum keeps differing gets a snapshot no more often than this.
const RESYNC_INTERVAL: Duration = Duration::from_secs(2);

pub(super) enum Stage {
    /// The client has not sent its hello.
    AwaitingHello(Pass),
    Member(Member),
    /// The client has been sent its last message, and is kept until it acknowledges that.
    Closing,
    /// The client is sent this reason, and what it sends is ignored.
    Rejected(Reason),
}

pub(super) struct Peer {
    stage: Stage,
    /// Whether it has had its first snapshot, and so is sent its room's ticks.
    pub has_snapshot: bool,
    /// Whether it has said that it has caught up with that snapshot.
    pub is_ready: bool,
    /// How many restarts it has yet to acknowledge. Until it has, its inputs are meant for a world that is gone.
    pub restarts: u32,
    /// The answers to its requests for seats, which must follow the ticks that have run so far.
    pub answers: Vec<ServerMessage>,
    wants_snapshot: bool,
    next_snapshot: Duration,
    /// What is left to send of a compressed snapshot or fingerprint.
    bulk: Bytes,
    channels: Channels,
    datagrams: RateLimiter,
    ping: Option<(Ping, Duration)>,
    overflowed: bool,
    /// When the client entered its stage.
    since: Duration,
    last_received: Option<Duration>,
    last_acknowledged: Duration,
    last_flushed: Duration,
    /// The time that its channels and rate limiter have reached.
    clock: Duration,
}

impl Peer {
    pub fn new(stage: Stage, now: Duration) -> Self {
        Self {
            stage,
            has_snapshot: false,
            is_ready: false,
            restarts: 0,
            answers: Vec::new(),
            wants_snapshot: true,
            next_snapshot: now,
            bulk: Bytes::new(),
            channels: Channels::for_server(),
            datagrams: RateLimiter::datagrams(),
            ping: None,
            overflowed: false,
            since: now,
            last_received: None,
            last_acknowledged: now,
            last_flushed: now,
            clock: now,
        }
    }

    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// Moves to another stage, and returns the previous one.
    pub fn enter(&mut self, stage: Stage, now: Duration) -> Stage {
        self.since = now;
        std::mem::replace(&mut self.stage, stage)
    }

    fn catch_up(&mut self, now: Duration) {
        let elapsed = now - std::mem::replace(&mut self.clock, now);
        if !elapsed.is_zero() {
            self.channels.advance(elapsed);
            self.datagrams.refill(elapsed);
        }
    }

    /// Takes in a datagram, and returns the messages that it completes.
    pub fn receive(&mut self, payload: &[u8], now: Duration) -> Result<Vec<ClientMessage>, Reason> {
        self.last_received = Some(now);
        if matches!(self.stage, Stage::Rejected(_)) {
            return Ok(Vec::new());
        }
        self.catch_up(now);
        if !self.datagrams.spend(1) {
            return Err(Reason::excessive(DATAGRAMS_PER_SECOND, "datagrams a second"));
        }
        let before = self.channels.unacknowledged();
        self.channels.receive(payload).map_err(|error| match error {
            ChannelError::Broken(what) => Reason::malformed(what),
            ChannelError::Rejected(_) => Reason::malformed("a farewell, which only a server sends"),
        })?;
        if before == 0 || self.channels.unacknowledged() < before {
            self.last_acknowledged = now;
        }
        while let Some(bytes) = self.channels.next(Channel::Clock) {
            for ping in decode(&bytes) {
                self.ping = Some((ping.map_err(Reason::malformed)?, now));
            }
        }
        let mut messages = Vec::new();
        while let Some(bytes) = self.channels.next(Channel::Stream) {
            for message in decode(&bytes) {
                messages.push(message.map_err(Reason::malformed)?);
            }
        }
        Ok(messages)
    }

    pub fn send(&mut self, message: &ServerMessage) {
        self.send_encoded(encode(message).into());
    }

    pub fn send_encoded(&mut self, message: Bytes) {
        // Once one message is missing, none may follow.
        if !self.overflowed {
            self.overflowed = !self.channels.send(Channel::Stream, message);
        }
    }

    pub fn ask_for_snapshot(&mut self) -> Result<(), Reason> {
        if std::mem::replace(&mut self.wants_snapshot, true) || !self.bulk.is_empty() {
            return Err(Reason::excessive(1, "request for a snapshot at once"));
        }
        Ok(())
    }

    /// Whether to send a snapshot now. `last_chance` skips the wait, for a room that is about to close.
    pub fn is_snapshot_due(&self, now: Duration, last_chance: bool) -> bool {
        self.wants_snapshot && self.bulk.is_empty() && (last_chance || now >= self.next_snapshot)
    }

    pub fn send_snapshot(&mut self, tick: u64, bulk: Bytes, now: Duration) {
        self.send(&ServerMessage::Snapshot { tick, bytes: bulk.len() as u32 });
        let gap = if self.has_snapshot { RESYNC_INTERVAL } else { Duration::ZERO };
        (self.bulk, self.has_snapshot, self.wants_snapshot, self.next_snapshot) = (bulk, true, false, now + gap);
    }

    /// Its room has loaded another world, so it begins again as it did at joining.
    pub fn restart(&mut self, now: Duration) {
        self.send(&ServerMessage::Restart);
        (self.has_snapshot, self.is_ready, self.wants_snapshot, self.next_snapshot) = (false, false, true, now);
        self.restarts += 1;
    }

    pub fn send_fingerprint(&mut self, bulk: Bytes) {
        self.send(&ServerMessage::OtherContent(bulk.len() as u32));
        self.bulk = bulk;
    }

    /// The reason to drop this client now, if there is one. A client that is in no room is then forgotten.
    pub fn drop_reason(&self, now: Duration, timeout: Duration) -> Option<Reason> {
        let silent = now - self.last_received.unwrap_or(self.since) > timeout;
        match &self.stage {
            Stage::Rejected(reason) => (now - self.since > REJECTION_TIME).then(|| reason.clone()),
            Stage::AwaitingHello(_) => (now - self.since > timeout).then_some(Reason::Lost),
            Stage::Closing if self.bulk.is_empty() && self.channels.unacknowledged() == 0 => Some(Reason::Finished),
            _ if silent => Some(Reason::Lost),
            _ => (self.overflowed || now - self.last_acknowledged > 2 * timeout).then_some(Reason::TooSlow),
        }
    }

    /// Answers its last ping with where its room stands.
    pub fn pong(&mut self, (tick, fraction): (u64, u8), now: Duration) {
        if let Some((ping, arrived)) = self.ping.take() {
            let held = (now - arrived).as_millis() as u32;
            self.channels.send(Channel::Clock, encode(&Pong { ping, held, tick, fraction }));
        }
    }

    pub fn flush(&mut self, address: SocketAddr, transport: &mut ServerTransport, now: Duration) {
        let Some(last_received) = self.last_received else { return transport.resend_handshake(address) };
        if let Stage::Rejected(reason) = &self.stage {
            return transport.send(address, &rejection(reason));
        }
        if now - last_received > QUIET_TIME && now - self.last_flushed < QUIET_TIME {
            return;
        }
        self.last_flushed = now;
        self.catch_up(now);
        while !self.bulk.is_empty() {
            let length = self.bulk.len().min(MESSAGE_BYTES);
            if !self.channels.send(Channel::Bulk, self.bulk.slice(..length)) {
                break;
            }
            self.bulk = self.bulk.slice(length..);
        }
        self.channels.flush(|bundle| transport.send(address, bundle));
    }
}
