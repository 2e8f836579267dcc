//! One connection, as the server sees it.

use std::{collections::VecDeque, net::SocketAddr, sync::Arc, time::Duration};

use renet::Bytes;

use super::{
    Event, Member,
    connection::{Connection, Outgoing, Received},
};
use crate::{
    Pass, Reason,
    limits::{DATAGRAMS_PER_SECOND, RateLimiter},
    socket::DATAGRAM_BYTES,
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
    pub connection: Arc<Connection>,
    stage: Stage,
    /// Whether it has had its first snapshot, and so is sent its room's ticks.
    pub has_snapshot: bool,
    /// Whether it has said that it has caught up with that snapshot.
    pub is_ready: bool,
    /// Whether it has said that it leaves. It is still sent the ticks that take its last inputs, and its players out.
    pub is_leaving: bool,
    /// How many restarts it has yet to acknowledge. Until it has, its inputs are meant for a world that is gone.
    pub restarts: u32,
    /// The answers to its requests for seats, which must follow the ticks that have run so far.
    pub answers: Vec<ServerMessage>,
    wants_snapshot: bool,
    next_snapshot: Duration,
    /// What is left to send of a compressed snapshot or fingerprint.
    bulk: Bytes,
    channels: Channels,
    /// The messages that have been decoded and not yet taken.
    messages: VecDeque<ClientMessage>,
    datagrams: RateLimiter,
    ping: Option<(Ping, Duration)>,
    overflowed: bool,
    /// Whether the client has said that it is gone.
    has_disconnected: bool,
    /// When the client entered its stage.
    since: Duration,
    last_received: Option<Duration>,
    last_acknowledged: Duration,
    last_flushed: Duration,
    /// The time that its channels and rate limiter have reached.
    clock: Duration,
}

impl Peer {
    pub fn new(connection: Arc<Connection>, stage: Stage, now: Duration) -> Self {
        Self {
            connection,
            stage,
            has_snapshot: false,
            is_ready: false,
            is_leaving: false,
            restarts: 0,
            answers: Vec::new(),
            wants_snapshot: true,
            next_snapshot: now,
            bulk: Bytes::new(),
            channels: Channels::for_server(),
            messages: VecDeque::new(),
            datagrams: RateLimiter::datagrams(),
            ping: None,
            overflowed: false,
            has_disconnected: false,
            since: now,
            last_received: None,
            last_acknowledged: now,
            last_flushed: now,
            clock: now,
        }
    }

    /// A client whose room has hung, and kept all else that was known of it.
    pub fn stranded(connection: Arc<Connection>, reason: Reason, now: Duration) -> Self {
        Self { last_received: Some(now), ..Self::new(connection, Stage::Rejected(reason), now) }
    }

    pub fn address(&self) -> SocketAddr {
        self.connection.address
    }

    pub fn is_member(&self) -> bool {
        matches!(self.stage, Stage::Member(_))
    }

    pub fn has_been_heard(&self) -> bool {
        self.last_received.is_some()
    }

    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// Moves to another stage, and returns the previous one.
    pub fn enter(&mut self, stage: Stage, now: Duration) -> Stage {
        self.since = now;
        std::mem::replace(&mut self.stage, stage)
    }

    /// Has the client told why it must go. Returns the event that this is, unless it was on its way out already.
    pub fn reject(&mut self, reason: Reason, now: Duration) -> Option<Event> {
        self.messages.clear();
        match self.enter(Stage::Rejected(reason.clone()), now) {
            Stage::AwaitingHello(_) => Some(Event::Refused(self.address(), reason)),
            Stage::Member(member) => Some(Event::Departed(member, reason)),
            Stage::Closing | Stage::Rejected(_) => None,
        }
    }

    fn catch_up(&mut self, now: Duration) {
        let elapsed = now.saturating_sub(self.clock);
        if !elapsed.is_zero() {
            self.clock = now;
            self.channels.advance(elapsed);
            self.datagrams.refill(elapsed);
        }
    }

    /// The next message of those that had arrived by `now`. An error is the reason to end the connection.
    pub fn next_message(&mut self, now: Duration) -> Result<Option<ClientMessage>, Reason> {
        let mut buffer = [0; DATAGRAM_BYTES];
        while self.messages.is_empty()
            && let Some((arrived, length)) = self.connection.take(now, &mut buffer)
        {
            match self.connection.decrypt(&mut buffer[..length]) {
                Some(Received::Payload(payload)) => self.receive(payload, arrived)?,
                Some(Received::Disconnected) => {
                    self.has_disconnected = true;
                    return Err(Reason::Lost);
                }
                None => {}
            }
        }
        Ok(self.messages.pop_front())
    }

    /// Takes in a datagram that arrived at this time, and decodes the messages that it completes.
    fn receive(&mut self, payload: &[u8], now: Duration) -> Result<(), Reason> {
        self.last_received = Some(now);
        if matches!(self.stage, Stage::Rejected(_)) {
            return Ok(());
        }
        self.catch_up(now);
        if !self.datagrams.spend(1) {
            return Err(Reason::excessive(DATAGRAMS_PER_SECOND, "datagrams a second"));
        }

        self.channels.receive(payload).map_err(|error| match error {
            ChannelError::Broken(what) => Reason::malformed(what),
            ChannelError::Rejected(_) => Reason::malformed("a farewell, which only a server sends"),
        })?;

        while let Some(bytes) = self.channels.next(Channel::Clock) {
            for ping in decode(&bytes) {
                self.ping = Some((ping.map_err(Reason::malformed)?, now));
            }
        }

        while let Some(bytes) = self.channels.next(Channel::Stream) {
            for message in decode(&bytes) {
                self.messages.push_back(message.map_err(Reason::malformed)?);
            }
        }
        Ok(())
    }

    pub fn send(&mut self, message: &ServerMessage) {
        self.send_encoded(encode(message).into());
    }

    fn send_encoded(&mut self, message: Bytes) {
        // Once one message is missing, none may follow.
        if !self.overflowed {
            self.overflowed = !self.channels.send(Channel::Stream, message);
        }
    }

    /// Passes on what its room has done since the last send, if it has a world to do the same in.
    pub fn send_ticks(&mut self, outbox: &[Bytes], is_restarting: bool, now: Duration) {
        if self.has_snapshot {
            for message in outbox {
                self.send_encoded(message.clone());
            }
            for answer in std::mem::take(&mut self.answers) {
                self.send(&answer);
            }
            if is_restarting {
                self.restart(now);
            }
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
    fn restart(&mut self, now: Duration) {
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
            _ if self.has_disconnected => Some(Reason::Lost),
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

    pub fn flush(&mut self, now: Duration, outgoing: &mut Outgoing) {
        if let Stage::Rejected(reason) = &self.stage {
            return self.connection.send(&rejection(reason), outgoing);
        }
        if now - self.last_received.unwrap_or(now) > QUIET_TIME && now - self.last_flushed < QUIET_TIME {
            return;
        }
        self.last_flushed = now;
        self.catch_up(now);
        if self.channels.has_made_progress() {
            self.last_acknowledged = now;
        }
        while !self.bulk.is_empty() {
            let length = self.bulk.len().min(MESSAGE_BYTES);
            if !self.channels.send(Channel::Bulk, self.bulk.slice(..length)) {
                break;
            }
            self.bulk = self.bulk.slice(length..);
        }
        self.channels.flush(|bundle| self.connection.send(bundle, outgoing));
    }
}
