//! The link simulator.

use std::{collections::BTreeMap, net::SocketAddr, time::Duration};

use callboard_core::Rng;

use super::{DATAGRAM_BYTES, Socket};
use crate::{NetError, error::check_range};

/// A link holds no more datagrams than this each way, and loses the rest as a full router would.
const MAX_IN_FLIGHT: usize = 1 << 16;
/// A reordered datagram is held back by up to this long.
const MAX_REORDER_DELAY: Duration = Duration::from_millis(60);

/// How bad a [`SimulatedLink`] is. The default is a perfect one. Chances are from 0 to 1, and apply each way.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Conditions {
    /// Added to each round trip, half on the way out and half on the way back.
    pub round_trip: Duration,
    /// Each way takes up to this much more or less. Jitter alone keeps datagrams in order.
    pub jitter: Duration,
    /// The chance that a datagram is lost.
    pub loss: f32,
    /// The chance that it arrives twice.
    pub duplication: f32,
    /// The chance that it is held back, so that later ones overtake it.
    pub reordering: f32,
}

/// A socket with a bad connection: delay, jitter, loss, duplication and reordering, in both directions.
///
/// Its time is its owner's, so it works on virtual time too, and the same seed gives the same losses and delays.
#[derive(Debug)]
pub struct SimulatedLink<S> {
    socket: S,
    conditions: Conditions,
    rng: Rng,
    now: Duration,
    outward: DelayQueue,
    inward: DelayQueue,
}

#[derive(Debug, Default)]
struct DelayQueue {
    /// The datagrams in flight, in the order of their due time and then of their arrival.
    datagrams: BTreeMap<(Duration, u64), (SocketAddr, Vec<u8>)>,
    count: u64,
    last_due: Duration,
}

impl<S: Socket> SimulatedLink<S> {
    /// Wraps a socket. It refuses a chance outside 0 to 1, and a time of more than a minute.
    pub fn new(socket: S, conditions: Conditions, seed: u64) -> Result<Self, NetError> {
        let Conditions { round_trip, jitter, loss, duplication, reordering } = conditions;
        for (what, time) in [("the round trip", round_trip), ("the jitter", jitter)] {
            check_range(what, time, Duration::ZERO, Duration::from_secs(60))?;
        }
        for (what, chance) in [("loss", loss), ("duplication", duplication), ("reordering", reordering)] {
            check_range(&format!("the chance of {what}"), chance, 0.0, 1.0)?;
        }
        let (outward, inward) = Default::default();
        Ok(Self { socket, conditions, rng: Rng::new(seed, 0), now: Duration::ZERO, outward, inward })
    }

    fn send_due(&mut self) {
        while let Some((to, datagram)) = self.outward.take(self.now) {
            self.socket.send(to, &datagram);
        }
    }
}

impl DelayQueue {
    fn put(&mut self, now: Duration, conditions: &Conditions, rng: &mut Rng, address: SocketAddr, datagram: &[u8]) {
        if rng.chance(conditions.loss) || self.datagrams.len() >= MAX_IN_FLIGHT {
            return;
        }
        for _ in 0..=u8::from(rng.chance(conditions.duplication)) {
            let latest = conditions.round_trip / 2 + conditions.jitter;
            let delay = latest.saturating_sub(conditions.jitter.mul_f32(2.0 * rng.unit()));
            self.last_due = self.last_due.max(now + delay);
            let held_back = if rng.chance(conditions.reordering) { rng.unit() } else { 0.0 };
            self.count += 1;
            let due = self.last_due + MAX_REORDER_DELAY.mul_f32(held_back);
            self.datagrams.insert((due, self.count), (address, datagram.to_vec()));
        }
    }

    fn next_due(&self) -> Option<Duration> {
        self.datagrams.first_key_value().map(|((due, _), _)| *due)
    }

    fn take(&mut self, now: Duration) -> Option<(SocketAddr, Vec<u8>)> {
        self.datagrams.first_entry().filter(|first| first.key().0 <= now).map(|first| first.remove())
    }
}

impl<S: Socket> Socket for SimulatedLink<S> {
    fn address(&self) -> SocketAddr {
        self.socket.address()
    }

    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        self.outward.put(self.now, &self.conditions, &mut self.rng, to, datagram);
        self.send_due();
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let (from, datagram) = self.inward.take(self.now)?;
        Some((super::copy_truncated(&datagram, buffer), from))
    }

    fn set_connected(&mut self, address: SocketAddr, is_connected: bool) {
        self.socket.set_connected(address, is_connected);
    }

    fn advance(&mut self, elapsed: Duration) {
        self.now = self.now.saturating_add(elapsed);
        self.socket.advance(elapsed);
        self.send_due();
        // These came at some time since the last look. Counting from now would add half a frame to the delay.
        let (mut buffer, came) = ([0; DATAGRAM_BYTES], self.now - elapsed / 2);
        for _ in 0..MAX_IN_FLIGHT {
            let Some((length, from)) = self.socket.receive(&mut buffer) else { break };
            self.inward.put(came, &self.conditions, &mut self.rng, from, &buffer[..length]);
        }
    }

    fn wait(&mut self, longest: Duration) {
        let dues = self.outward.next_due().into_iter().chain(self.inward.next_due());
        self.socket.wait(dues.map(|due| due.saturating_sub(self.now)).fold(longest, Duration::min));
    }
}
