//! Keeps our `GameServer`'s state, its counter `rooms` and its list `players` true.
//!
//! Each round reads what Agones has, compares that with the server, and sends the difference. Nothing is queued, so a
//! call that fails, or an SDK server that restarts, is made good by the next round.

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use super::sdk::{Counter, GameServer, Sdk};
use crate::cli::net::status::Status;

const COUNTER: &str = "rooms";
const LIST: &str = "players";

pub(super) struct Ledger {
    sdk: Sdk,
    max_rooms: usize,
    /// How long an allocation waits for its players.
    join_time: Duration,
    has_said_ready: bool,
    /// The count after our last change. Whatever it has risen by since was allocated.
    count: usize,
    rooms_opened: u64,
    /// When each room that has been allocated and not yet opened is given up.
    reservations: VecDeque<Instant>,
    /// When each value of the list is to go unless it is a player's. An allocation may list those who are yet to come.
    listed: BTreeMap<String, Instant>,
    /// When the server was last in use, or waiting for an allocation.
    last_wanted: Instant,
}

impl Ledger {
    pub fn new(sdk: Sdk, max_rooms: usize, join_time: Duration) -> Self {
        Self {
            sdk,
            max_rooms,
            join_time,
            has_said_ready: false,
            count: 0,
            rooms_opened: 0,
            reservations: VecDeque::new(),
            listed: BTreeMap::new(),
            last_wanted: Instant::now(),
        }
    }

    /// Runs one round, and returns what failed. The status must have been read before the call, so that the allocation
    /// of each room in it is in what Agones answers.
    pub fn update(&mut self, status: &Status) -> Vec<String> {
        let now = Instant::now();
        let server = match self.sdk.game_server() {
            Ok(server) => server,
            Err(error) => return vec![error],
        };
        let counted = self.count_rooms(status, now);
        let results = [counted, self.set_state(&server, status, now), self.list_players(&server, status, now)];
        results.into_iter().filter_map(Result::err).collect()
    }

    fn count_rooms(&mut self, status: &Status, now: Instant) -> Result<(), String> {
        let (counter, metrics) = (self.sdk.counter(COUNTER)?, &status.metrics);
        let allocated = counter.count.saturating_sub(std::mem::replace(&mut self.count, counter.count));
        self.reservations.extend(std::iter::repeat_n(now + self.join_time, allocated.min(self.max_rooms)));
        let opened = metrics.rooms_opened - std::mem::replace(&mut self.rooms_opened, metrics.rooms_opened);
        self.reservations.drain(..self.reservations.len().min(opened as usize));
        self.reservations.retain(|&deadline| now < deadline && !metrics.is_draining);

        // With no capacity to spare, a server gets no more allocations.
        let capacity = counter.capacity.min(if metrics.is_draining { metrics.rooms } else { self.max_rooms });
        let wanted = Counter { count: capacity.min(metrics.rooms + self.reservations.len()), capacity };
        self.sdk.change_counter(COUNTER, &counter, &wanted)?;
        self.count = wanted.count;
        Ok(())
    }

    /// Agones may scale down or update a server that is `Ready`, and leaves one alone that is `Allocated`.
    fn set_state(&mut self, server: &GameServer, status: &Status, now: Instant) -> Result<(), String> {
        if status.metrics.rooms > 0 || !self.reservations.is_empty() || server.state != "Allocated" {
            self.last_wanted = now;
        }
        let is_ready = match &*server.state {
            _ if status.metrics.is_draining => return Ok(()),
            _ if !self.has_said_ready => true,
            "Starting" | "Scheduled" => true,
            "Allocated" => now - self.last_wanted >= self.join_time,
            "Ready" if status.metrics.rooms > 0 => return self.sdk.say("allocate"),
            _ => false,
        };
        if is_ready {
            self.sdk.say("ready")?;
            if !std::mem::replace(&mut self.has_said_ready, true) {
                tracing::info!("Agones has been told that this server is ready");
            }
            self.last_wanted = now;
        }
        Ok(())
    }

    fn list_players(&mut self, server: &GameServer, status: &Status, now: Instant) -> Result<(), String> {
        let list = server.lists.as_ref().and_then(|lists| lists.get(LIST));
        let list = list.ok_or_else(|| format!("the GameServer has no list `{LIST}`"))?;
        let mut deadlines = BTreeMap::new();
        for value in list.values.iter().flatten() {
            deadlines.insert(value.clone(), self.listed.get(value).copied().unwrap_or(now + self.join_time));
        }
        let missing: Vec<_> = status.players.iter().filter(|&player| !deadlines.contains_key(player)).collect();
        let mut length = deadlines.len();
        deadlines.extend(status.players.iter().map(|player| (player.clone(), now)));
        self.listed = deadlines;

        for (value, _) in
            self.listed.iter().filter(|&(value, &deadline)| now >= deadline && !status.players.contains(value))
        {
            self.sdk.set_listed(LIST, value, false)?;
            length -= 1;
        }
        for player in missing {
            if length >= list.capacity {
                return Err(format!("the list `{LIST}` is full, at {}", list.capacity));
            }
            self.sdk.set_listed(LIST, player, true)?;
            length += 1;
        }
        Ok(())
    }
}
