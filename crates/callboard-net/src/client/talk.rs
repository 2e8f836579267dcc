//! One update of a client, from top to bottom: listen, play, speak.

use std::time::Duration;

use callboard_core::Inspect;

use super::{
    Client,
    confirmed::Confirmed,
    play::{Play, Sources},
};
use crate::{
    Reason,
    wire::{Channel, Up, WireError, decode, encode},
};

/// However fast the frames, datagrams go out no more often than this, which keeps within the server's limit.
const SHORTEST_GAP: Duration = Duration::from_millis(12);
/// For this long after something new, it is repeated as often as may be.
const EAGER_TIME: Duration = Duration::from_millis(40);
/// Otherwise a datagram only acknowledges and pings, and goes out this often.
const IDLE_GAP: Duration = Duration::from_millis(45);
const LONGEST_GOODBYE: Duration = Duration::from_secs(1);
/// A player joins once no more than this many ticks are left to catch up on.
const NEARLY_THERE: u64 = 60;

impl Client {
    pub(super) fn advance(&mut self, elapsed: Duration, smooth: bool) {
        self.now += elapsed;
        self.cues.clear();
        if self.ended.is_some() {
            // A simulated link has the hang-up still to deliver.
            return self.line.socket.advance(elapsed);
        }
        let outcome = self.listen(elapsed).and_then(|()| self.play(smooth)).and_then(|()| self.speak());
        outcome.unwrap_or_else(|reason| self.end(reason));

        let rollback = self.play.as_mut().map_or(0, |play| {
            self.cues.extend(play.cues.take());
            play.rollback
        });
        self.meter.note(self.now, [self.line.sent, self.line.received], rollback);
    }

    fn listen(&mut self, elapsed: Duration) -> Result<(), Reason> {
        self.clocks.pass(elapsed);
        self.wire.advance(elapsed);
        let polled = self.line.poll(elapsed, |payload| {
            self.wire.receive(payload).map_err(|error| match error {
                WireError::Broken(what) => Reason::bad_server(what),
                WireError::Farewell(reason) => reason,
            })
        });

        let had = self.feed.received;
        if self.feed.read(&mut self.wire, &self.app)? {
            self.heard = self.now;
        }
        had.filter(|_| self.feed.received > had).into_iter().for_each(|had| self.clocks.ticks_arrived(had));
        while let Some(message) = self.wire.next(Channel::Clock) {
            decode(&message).try_for_each(|pong| self.clocks.pong(pong?)).map_err(Reason::bad_server)?;
        }
        self.clocks.advance(elapsed, self.wire.loss());

        // Once all of a match is here, the server is no longer needed.
        if self.feed.is_complete() {
            return Ok(());
        }
        match self.leaving_since {
            Some(since) if polled.is_err() || self.now - since > LONGEST_GOODBYE || !self.line.is_connected() => {
                Err(Reason::Left)
            }
            _ if polled.is_ok() && self.now - self.heard > self.settings.timeout => Err(self.line.silence()),
            _ => polled,
        }
    }

    fn play(&mut self, smooth: bool) -> Result<(), Reason> {
        let player = self.player();
        if let Some(snapshot) = self.feed.snapshot.take_if(|_| self.play.is_none()) {
            self.play = Some(Box::new(Play::new(Confirmed::new(&self.app, snapshot)?, player)));
        }
        let Self { play, feed, clocks, hands, notices, settings, .. } = self;
        if let Some(play) = play {
            play.advance(&mut Sources { feed, clocks, hands, notices, settings }, smooth)?;
            let caught_up = feed.received <= Some(play.confirmed.world.tick() + NEARLY_THERE);
            if player.is_none() {
                hands.discard(notices);
            } else if !play.ready && caught_up && clocks.is_set() {
                play.ready = true;
                self.unsaid.push(Up::Ready);
            }
        }
        let played_out = play.is_none() || feed.is_empty();
        feed.end.clone().filter(|_| feed.is_complete() && played_out).map_or(Ok(()), Err)
    }

    pub(super) fn speak(&mut self) -> Result<(), Reason> {
        if std::mem::take(&mut self.feed.wants_snapshot) {
            self.feed.expects_snapshot = true;
            self.unsaid.push(Up::Resync);
        }
        self.unsaid.extend(self.hands.outbox.drain(..).map(Up::Act));
        if !self.line.is_connected() {
            return Ok(());
        }
        if !self.unsaid.is_empty() {
            self.spoke = self.now;
        }
        if !self.unsaid.drain(..).all(|up| self.wire.send(Channel::Stream, encode(&up))) {
            return Err(Reason::Lost);
        }
        let eager = self.now - self.spoke < EAGER_TIME || self.feed.progress().is_some() || !self.clocks.is_set();
        if self.now - self.flushed >= if eager { SHORTEST_GAP } else { IDLE_GAP } {
            self.flushed = self.now;
            self.clocks.ping().into_iter().for_each(|ping| _ = self.wire.send(Channel::Clock, encode(&ping)));
            self.wire.flush(|bundle| self.line.send(bundle));
        }
        Ok(())
    }

    pub(super) fn end(&mut self, reason: Reason) {
        if self.ended.is_none() {
            self.ended = Some(reason);
            self.line.hang_up();
            if let Some(play) = &mut self.play {
                play.confirmed.last_desync().into_iter().for_each(|desync| play.report(desync, &mut self.notices));
            }
        }
    }
}
