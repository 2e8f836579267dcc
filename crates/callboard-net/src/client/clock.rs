//! Keeps a client's ticks in step with the server's.
//!
//! There are two clocks, both counted in ticks. The input clock runs ahead of the server by as much as an input needs
//! to arrive in time. The playout clock runs behind it by as much as confirmed ticks need to arrive evenly.

use std::{collections::VecDeque, time::Duration};

use crate::wire::{Ping, Pong};

/// Pings go out this often: quickly at first, until there are enough answers to judge by.
const PING_INTERVALS: [Duration; 2] = [Duration::from_millis(30), Duration::from_millis(100)];
const MIN_SAMPLES: usize = 5;
const MAX_SAMPLES: usize = 48;
/// A clock that is further off than this many ticks jumps forward, or nearly stands, instead of drifting.
const MAX_DRIFT: f64 = 10.0;

pub(super) struct Clocks {
    step: Duration,
    now: Duration,
    next_ping: Duration,
    /// When the room last went to another world. The answer to an earlier ping may be about the old one.
    restarted: Option<Duration>,
    /// The input clock. A sample is the server's time when a ping arrived, minus our time when it was sent.
    input: DriftingClock,
    /// The playout clock. A sample is the last tick that we had when more arrived, minus our time then.
    playout: DriftingClock,
    /// The usual length of a frame, in ticks.
    frame: f64,
    pub round_trip: Option<Duration>,
}

/// A clock that runs at the local rate, and drifts towards the offset that recent samples ask for.
struct DriftingClock {
    samples: VecDeque<f64>,
    /// The quantile of the samples that becomes the offset: 0 for the lowest, 1 for the highest.
    quantile: f64,
    offset: Option<f64>,
    position: Option<f64>,
}

impl DriftingClock {
    fn new(quantile: f64) -> Self {
        Self { samples: VecDeque::new(), quantile, offset: None, position: None }
    }

    fn add(&mut self, sample: f64) {
        self.samples.drain(..self.samples.len().saturating_sub(MAX_SAMPLES - 1));
        self.samples.push_back(sample);
        let mut sorted = Vec::from(self.samples.clone());
        let at = ((sorted.len() - 1) as f64 * self.quantile).round() as usize;
        self.offset = Some(*sorted.select_nth_unstable_by(at, f64::total_cmp).1);
    }

    /// Moves the clock towards `local` plus the offset. The clock never runs backwards.
    fn advance(&mut self, local: f64, elapsed: f64) {
        let Some(target) = self.offset.map(|offset| local + offset) else { return };
        let position = self.position.unwrap_or(target - elapsed);
        let error = target - (position + elapsed);
        self.position = Some(match error {
            _ if error > MAX_DRIFT => target,
            _ if error < -MAX_DRIFT => position + elapsed * 0.25,
            _ => {
                position
                    + elapsed
                    + (error * 0.04 * elapsed).clamp(-error.abs(), error.abs()).clamp(-0.1 * elapsed, 0.1 * elapsed)
            }
        });
    }
}

impl Clocks {
    pub fn new(step: Duration) -> Self {
        let (input, playout) = (DriftingClock::new(0.9), DriftingClock::new(0.1));
        Self {
            step,
            now: Duration::ZERO,
            next_ping: Duration::ZERO,
            restarted: None,
            input,
            playout,
            frame: 1.0,
            round_trip: None,
        }
    }

    /// Forgets the server's ticks, which now count in another world.
    pub fn restart(&mut self) {
        *self = Self { now: self.now, restarted: Some(self.now), round_trip: self.round_trip, ..Self::new(self.step) };
    }

    fn ticks(&self, time: Duration) -> f64 {
        time.div_duration_f64(self.step)
    }

    /// Advances the local time. Call it before recording this frame's pongs and ticks.
    pub fn begin_frame(&mut self, elapsed: Duration) {
        self.now += elapsed;
    }

    /// Advances both clocks. Call it after recording this frame's pongs and ticks.
    pub fn advance(&mut self, elapsed: Duration, loss: f64) {
        let (local, elapsed) = (self.ticks(self.now), self.ticks(elapsed));
        self.frame += (elapsed.clamp(0.0, 4.0) - self.frame) * 0.05;
        // An input waits for the end of its frame, and on a lossy link for a repeat or two.
        let margin = 0.5 + self.frame + (loss * 20.0).clamp(0.0, 2.0) * self.frame.clamp(1.0, 4.0);
        self.input.advance(local + margin, elapsed);
        self.playout.advance(local, elapsed);
    }

    pub fn ping(&mut self) -> Option<Ping> {
        (self.now >= self.next_ping).then(|| {
            self.next_ping = self.now + PING_INTERVALS[usize::from(self.is_synchronised())];
            Ping::at(self.now)
        })
    }

    pub fn pong(&mut self, pong: Pong) -> Result<(), &'static str> {
        let (sent, held) = (Duration::from_millis(pong.ping.0), Duration::from_millis(pong.held.into()));
        let trip = self.now.checked_sub(sent).ok_or("the answer to a ping that was not sent")?.saturating_sub(held);
        self.round_trip = Some(self.round_trip.map_or(trip, |usual| usual * 7 / 8 + trip / 8));
        if Some(sent) <= self.restarted {
            return Ok(());
        }
        let arrival = pong.tick as f64 + f64::from(pong.fraction) / 256.0 - self.ticks(held);
        self.input.add(arrival - self.ticks(sent));
        Ok(())
    }

    /// Records that the ticks after `previous_tick` have just arrived.
    pub fn ticks_arrived(&mut self, previous_tick: u64) {
        self.playout.add(previous_tick as f64 - self.ticks(self.now));
    }

    pub fn is_synchronised(&self) -> bool {
        self.input.samples.len() >= MIN_SAMPLES
    }

    /// The last tick whose input should have been sent, and how far the next one is.
    pub fn input(&self) -> Option<(u64, f32)> {
        self.input.position.map(|position| (position as u64, position.fract().abs() as f32))
    }

    /// The confirmed tick to draw towards, and how far. It waits at the last one received.
    pub fn playout(&mut self, received: u64) -> (u64, f32) {
        let Some(position) = &mut self.playout.position else { return (0, 1.0) };
        *position = position.clamp(0.0, received as f64);
        (position.ceil() as u64, (1.0 - (position.ceil() - *position)) as f32)
    }
}
