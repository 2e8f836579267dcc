//! A server's figures, and their text for Prometheus.

use std::{fmt, time::Duration};

/// What a server holds now, and what it has done since it started. It prints in Prometheus's text format.
///
/// Nothing in it is a name, an address or a secret.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Metrics {
    /// Rooms that are open.
    pub rooms: usize,
    /// Seats that are taken, with those that are kept for a lost player.
    pub players: usize,
    /// Clients that are connected.
    pub connections: usize,
    /// Whether the server takes no new room.
    pub is_draining: bool,
    /// Rooms that have opened.
    pub rooms_opened: u64,
    /// Rooms that have hung.
    pub rooms_hung: u64,
    /// How long each tick of each room took.
    pub tick_times: Histogram,
    /// How long after they were due the rooms began their ticks.
    pub lateness: Histogram,
    /// Ticks that rooms never ran, because the server was too far behind.
    pub dropped_ticks: u64,
    /// Datagrams that have arrived.
    pub received_datagrams: u64,
    /// Their bytes, without the headers of UDP and IP.
    pub received_bytes: u64,
    /// Datagrams sent to connected clients.
    pub sent_datagrams: u64,
    /// Their bytes, likewise.
    pub sent_bytes: u64,
    /// How often a client has found that its world differs.
    pub desyncs: u64,
    /// Faults in the rooms' worlds.
    pub faults: u64,
    /// It rises several times a second for as long as a thread is ready to run rooms, whether or not there are any.
    pub heartbeats: u64,
}

/// The upper bounds of a histogram's buckets, in microseconds.
const BOUNDS: [u64; 12] = [100, 250, 500, 1000, 2500, 5000, 10_000, 25_000, 50_000, 100_000, 250_000, 1_000_000];

/// Times, counted by their size.
#[derive(Clone, Debug, Default)]
pub struct Histogram {
    /// The last is for the times above every bound.
    buckets: [u64; BOUNDS.len() + 1],
    sum: Duration,
}

impl Histogram {
    /// How many times it has counted.
    pub fn count(&self) -> u64 {
        self.buckets.iter().sum()
    }

    /// All those times together.
    pub fn sum(&self) -> Duration {
        self.sum
    }

    pub(super) fn add(&mut self, time: Duration) {
        self.buckets[BOUNDS.partition_point(|&bound| Duration::from_micros(bound) < time)] += 1;
        self.sum += time;
    }
}

impl fmt::Display for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let numbers = [
            ("rooms", "Rooms that are open", self.rooms as u64),
            ("players", "Seats that are taken or kept", self.players as u64),
            ("connections", "Clients that are connected", self.connections as u64),
            ("draining", "Whether the server takes no new room", self.is_draining.into()),
            ("rooms_opened_total", "Rooms that have opened", self.rooms_opened),
            ("rooms_hung_total", "Rooms that have hung", self.rooms_hung),
            ("dropped_ticks_total", "Ticks that rooms never ran, being too far behind", self.dropped_ticks),
            ("received_datagrams_total", "Datagrams that have arrived", self.received_datagrams),
            ("received_bytes_total", "Bytes that have arrived", self.received_bytes),
            ("sent_datagrams_total", "Datagrams sent to clients", self.sent_datagrams),
            ("sent_bytes_total", "Bytes sent to clients", self.sent_bytes),
            ("desyncs_total", "Times that a client's world has differed", self.desyncs),
            ("faults_total", "Faults in the rooms' worlds", self.faults),
        ];
        for (name, help, value) in numbers {
            describe(f, name, help, if name.ends_with("_total") { "counter" } else { "gauge" })?;
            writeln!(f, "callboard_{name} {value}")?;
        }
        let histograms = [
            ("tick_seconds", "How long a tick of a room took", &self.tick_times),
            ("lateness_seconds", "How long after they were due a room began its ticks", &self.lateness),
        ];
        for (name, help, histogram) in histograms {
            describe(f, name, help, "histogram")?;
            let mut count = 0;
            for (&bound, bucket) in BOUNDS.iter().zip(histogram.buckets) {
                count += bucket;
                writeln!(f, "callboard_{name}_bucket{{le=\"{}\"}} {count}", bound as f64 / 1e6)?;
            }
            writeln!(f, "callboard_{name}_bucket{{le=\"+Inf\"}} {}", histogram.count())?;
            writeln!(f, "callboard_{name}_sum {}", histogram.sum.as_secs_f64())?;
            writeln!(f, "callboard_{name}_count {}", histogram.count())?;
        }
        Ok(())
    }
}

fn describe(f: &mut fmt::Formatter, name: &str, help: &str, kind: &str) -> fmt::Result {
    writeln!(f, "# HELP callboard_{name} {help}.\n# TYPE callboard_{name} {kind}")
}
