//! One update of a client, from top to bottom: receive, simulate, send.

use std::time::Duration;

use callboard_core::Inspect;

use super::{
    Client, Notice,
    confirmed::ConfirmedWorld,
    worlds::{AfterTick, ClientParts, Worlds},
};
use crate::{
    Reason,
    wire::{Channel, ChannelError, ClientMessage, decode, encode},
};

/// However fast the frames, datagrams go out no more often than this, which keeps within the server's limit.
const MIN_SEND_INTERVAL: Duration = Duration::from_millis(12);
/// For this long after a new message, datagrams repeat it at the highest rate.
const EAGER_TIME: Duration = Duration::from_millis(40);
/// With no new message, a datagram only acknowledges and pings, and goes out this often.
const IDLE_SEND_INTERVAL: Duration = Duration::from_millis(45);
const LEAVE_TIMEOUT: Duration = Duration::from_secs(1);
/// A player joins once no more than this many ticks are left to catch up on.
const CATCH_UP_MARGIN: u64 = 60;

impl Client {
    pub(super) fn advance(&mut self, elapsed: Duration, smooth: bool, after_tick: &mut AfterTick) {
        self.now += elapsed;
        self.cues.clear();
        if self.ended.is_some() {
            // A simulated link has the disconnect packet still to deliver.
            return self.transport.socket.advance(elapsed);
        }
        let outcome = self.receive(elapsed).and_then(|()| self.simulate(smooth, after_tick)).and_then(|()| self.send());
        if let Err(reason) = outcome {
            self.end(reason);
        }

        let rollback = self.worlds.as_mut().map_or(0, |worlds| {
            self.cues.extend(worlds.cues.take());
            worlds.rollback
        });
        self.meter.note(self.now, [self.transport.sent, self.transport.received], rollback);
    }

    fn receive(&mut self, elapsed: Duration) -> Result<(), Reason> {
        self.clocks.begin_frame(elapsed);
        self.channels.advance(elapsed);
        let polled = self.transport.poll(elapsed, |payload| {
            self.channels.receive(payload).map_err(|error| match error {
                ChannelError::Broken(what) => Reason::bad_server(what),
                ChannelError::Rejected(reason) => reason,
            })
        });

        let (previous_tick, was_welcome) = (self.inbox.received, self.inbox.welcome.is_some());
        if self.inbox.read(&mut self.channels, &self.app)? {
            self.last_received = self.now;
        }
        if std::mem::take(&mut self.inbox.server_is_behind) {
            self.notices.add(Notice::ServerBehind);
        }
        if let Some(player) = self.inbox.welcome.filter(|_| !was_welcome) {
            self.players.answer(0, player)?;
        }
        if let Some(previous_tick) = previous_tick
            && self.inbox.received > Some(previous_tick)
        {
            self.clocks.ticks_arrived(previous_tick);
        }
        while let Some(message) = self.channels.next(Channel::Clock) {
            decode(&message).try_for_each(|pong| self.clocks.pong(pong?)).map_err(Reason::bad_server)?;
        }
        self.clocks.advance(elapsed, self.channels.loss());

        // Once all of a match is here, the server is no longer needed.
        if self.inbox.is_complete() {
            return Ok(());
        }
        match self.leaving_since {
            Some(since) if polled.is_err() || self.now - since > LEAVE_TIMEOUT || !self.transport.is_connected() => {
                Err(Reason::Left)
            }
            _ if polled.is_ok() && self.now - self.last_received > self.settings.timeout => {
                Err(self.transport.timeout_reason())
            }
            _ => polled,
        }
    }

    fn simulate(&mut self, smooth: bool, mut after_tick: &mut AfterTick) -> Result<(), Reason> {
        let is_spectator = self.inbox.welcome == Some(None);
        let has_no_world = self.awaits_world();
        if let Some(snapshot) = self.inbox.snapshot.take_if(|_| has_no_world) {
            let confirmed = ConfirmedWorld::new(&self.app, snapshot)?;
            match &mut self.worlds {
                Some(worlds) => worlds.restart(confirmed),
                None => self.worlds = Some(Box::new(Worlds::new(confirmed))),
            }
        }
        let Self { worlds, inbox, clocks, players, notices, settings, cues, .. } = self;
        let mut current = worlds.as_mut().filter(|worlds| !worlds.is_outdated);
        if let Some(worlds) = &mut current {
            worlds.advance(
                &mut ClientParts { inbox, clocks, players, notices, settings, cues, after_tick: &mut after_tick },
                smooth,
            )?;
            let caught_up = inbox.received <= Some(worlds.confirmed.world.tick() + CATCH_UP_MARGIN);
            if is_spectator {
                players.discard(notices);
            } else if !worlds.ready && caught_up && clocks.is_synchronised() {
                worlds.ready = true;
                players.outbox.push(ClientMessage::Ready);
            }
        }
        let played_out = current.is_none() || inbox.is_empty();
        if inbox.must_restart && played_out {
            if let Some(worlds) = current {
                worlds.is_outdated = true;
            }
            inbox.restart();
            clocks.restart();
            players.restart();
            players.outbox.push(ClientMessage::Restarted);
        }
        match &inbox.end {
            Some(reason) if inbox.is_complete() && played_out => Err(reason.clone()),
            _ => Ok(()),
        }
    }

    pub(super) fn send(&mut self) -> Result<(), Reason> {
        self.outbox.append(&mut self.players.outbox);
        if std::mem::take(&mut self.inbox.wants_snapshot) {
            self.inbox.expects_snapshot = true;
            self.outbox.push(ClientMessage::Resync);
        }
        if !self.transport.is_connected() {
            return Ok(());
        }
        if !self.outbox.is_empty() {
            self.last_message_sent = self.now;
        }
        if !self.outbox.drain(..).all(|message| self.channels.send(Channel::Stream, encode(&message))) {
            return Err(Reason::Lost);
        }
        let eager = self.now - self.last_message_sent < EAGER_TIME
            || self.inbox.progress().is_some()
            || !self.clocks.is_synchronised();
        if self.now - self.last_flushed >= if eager { MIN_SEND_INTERVAL } else { IDLE_SEND_INTERVAL } {
            self.last_flushed = self.now;
            if let Some(ping) = self.clocks.ping() {
                self.channels.send(Channel::Clock, encode(&ping));
            }
            self.channels.flush(|bundle| self.transport.send(bundle));
        }
        Ok(())
    }

    pub(super) fn end(&mut self, reason: Reason) {
        if self.ended.is_none() {
            self.ended = Some(reason);
            self.transport.disconnect();
            if let Some(worlds) = &mut self.worlds
                && let Some(desync) = worlds.confirmed.last_desync()
            {
                worlds.report(desync, &mut self.notices);
            }
        }
    }
}
