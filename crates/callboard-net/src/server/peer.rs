//! One connection, as the server sees it.

use std::{net::SocketAddr, time::Duration};

use renet::Bytes;

use super::{Member, gate::Gate};
use crate::{
    Pass, Reason,
    limits::{Allowance, DATAGRAMS_PER_SECOND},
    wire::{Channel, Down, MESSAGE_BYTES, Ping, Pong, Up, Wire, WireError, decode, encode, farewell},
};

/// How long a client is told, again and again, why it was dropped.
const FAREWELL_TIME: Duration = Duration::from_millis(500);
/// A client that has been silent for this long is sent to only this often, since repeats would pile up unheard.
const QUIET_TIME: Duration = Duration::from_millis(300);
/// A client whose checksum keeps differing gets a snapshot no more often than this.
const RESYNC_GAP: Duration = Duration::from_secs(2);

pub(super) enum Stage {
    /// It has not said hello.
    Greeting(Pass),
    Member(Member),
    /// It has been sent all that it will get, and is kept until it has that.
    Closing,
    /// It is told why, and no longer listened to.
    Dismissed(Reason),
}

pub(super) struct Peer {
    stage: Stage,
    /// Whether it has had its first snapshot, and so is sent the news.
    pub follows: bool,
    wants_snapshot: bool,
    next_snapshot: Duration,
    /// What is left to send of a parcel.
    parcel: Bytes,
    wire: Wire,
    datagrams: Allowance,
    ping: Option<(Ping, Duration)>,
    overflowed: bool,
    /// When it entered its stage, was last heard, last acknowledged something, and was last sent to.
    since: Duration,
    heard: Option<Duration>,
    acknowledged: Duration,
    flushed: Duration,
    /// The time that its wire and allowance have reached.
    clock: Duration,
}

impl Peer {
    pub fn new(stage: Stage, now: Duration) -> Self {
        Self {
            stage,
            follows: false,
            wants_snapshot: true,
            next_snapshot: now,
            parcel: Bytes::new(),
            wire: Wire::of_server(),
            datagrams: Allowance::datagrams(),
            ping: None,
            overflowed: false,
            since: now,
            heard: None,
            acknowledged: now,
            flushed: now,
            clock: now,
        }
    }

    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// Returns the stage that it was in.
    pub fn enter(&mut self, stage: Stage, now: Duration) -> Stage {
        self.since = now;
        std::mem::replace(&mut self.stage, stage)
    }

    fn catch_up(&mut self, now: Duration) {
        let elapsed = now - std::mem::replace(&mut self.clock, now);
        if !elapsed.is_zero() {
            self.wire.advance(elapsed);
            self.datagrams.refill(elapsed);
        }
    }

    /// Takes in a datagram, and returns the messages that it completes.
    pub fn receive(&mut self, payload: &[u8], now: Duration) -> Result<Vec<Up>, Reason> {
        self.heard = Some(now);
        if matches!(self.stage, Stage::Dismissed(_)) {
            return Ok(Vec::new());
        }
        self.catch_up(now);
        if !self.datagrams.spend(1) {
            return Err(Reason::excessive(DATAGRAMS_PER_SECOND, "datagrams a second"));
        }
        let before = self.wire.unacknowledged();
        self.wire.receive(payload).map_err(|error| match error {
            WireError::Broken(what) => Reason::malformed(what),
            WireError::Farewell(_) => Reason::malformed("a farewell, which only a server sends"),
        })?;
        if before == 0 || self.wire.unacknowledged() < before {
            self.acknowledged = now;
        }
        while let Some(message) = self.wire.next(Channel::Clock) {
            for ping in decode(&message) {
                self.ping = Some((ping.map_err(Reason::malformed)?, now));
            }
        }
        let mut messages = Vec::new();
        while let Some(message) = self.wire.next(Channel::Stream) {
            for up in decode(&message) {
                messages.push(up.map_err(Reason::malformed)?);
            }
        }
        Ok(messages)
    }

    pub fn tell(&mut self, down: &Down) {
        self.forward(encode(down).into());
    }

    pub fn forward(&mut self, message: Bytes) {
        // Once one message is missing, none may follow.
        self.overflowed = self.overflowed || !self.wire.send(Channel::Stream, message);
    }

    pub fn ask_for_snapshot(&mut self) -> Result<(), Reason> {
        if std::mem::replace(&mut self.wants_snapshot, true) || !self.parcel.is_empty() {
            return Err(Reason::excessive(1, "request for a snapshot at once"));
        }
        Ok(())
    }

    /// At a room's end there is no later time to wait for.
    pub fn is_due_a_snapshot(&self, now: Duration, last_chance: bool) -> bool {
        self.wants_snapshot && (last_chance || now >= self.next_snapshot)
    }

    pub fn send_snapshot(&mut self, tick: u64, parcel: Bytes, now: Duration) {
        self.tell(&Down::Snapshot { tick, bytes: parcel.len() as u32 });
        let gap = if self.follows { RESYNC_GAP } else { Duration::ZERO };
        (self.parcel, self.follows, self.wants_snapshot, self.next_snapshot) = (parcel, true, false, now + gap);
    }

    pub fn send_fingerprint(&mut self, parcel: Bytes) {
        self.tell(&Down::OtherContent(parcel.len() as u32));
        self.parcel = parcel;
    }

    /// Why it should be dropped, or, if it is in no room any more, forgotten.
    pub fn failing(&self, now: Duration, timeout: Duration) -> Option<Reason> {
        let silent = now - self.heard.unwrap_or(self.since) > timeout;
        match &self.stage {
            Stage::Dismissed(reason) => (now - self.since > FAREWELL_TIME).then(|| reason.clone()),
            Stage::Greeting(_) => (now - self.since > timeout).then_some(Reason::Lost),
            Stage::Closing if self.parcel.is_empty() && self.wire.unacknowledged() == 0 => Some(Reason::Finished),
            _ if silent => Some(Reason::Lost),
            _ => (self.overflowed || now - self.acknowledged > 2 * timeout).then_some(Reason::TooSlow),
        }
    }

    /// Answers its last ping with where its room stands.
    pub fn pong(&mut self, (tick, fraction): (u64, u8), now: Duration) {
        if let Some((ping, arrived)) = self.ping.take() {
            let held = (now - arrived).as_millis() as u32;
            self.wire.send(Channel::Clock, encode(&Pong { ping, held, tick, fraction }));
        }
    }

    pub fn flush(&mut self, address: SocketAddr, gate: &mut Gate, now: Duration) {
        let Some(heard) = self.heard else { return gate.remind(address) };
        if let Stage::Dismissed(reason) = &self.stage {
            return gate.send(address, &farewell(reason));
        }
        if now - heard > QUIET_TIME && now - self.flushed < QUIET_TIME {
            return;
        }
        self.flushed = now;
        self.catch_up(now);
        while !self.parcel.is_empty() {
            let length = self.parcel.len().min(MESSAGE_BYTES);
            if !self.wire.send(Channel::Bulk, self.parcel.slice(..length)) {
                break;
            }
            self.parcel = self.parcel.slice(length..);
        }
        self.wire.flush(|bundle| gate.send(address, bundle));
    }
}
