//! How the network loop opens rooms, gives them their turns, and takes in what they report.

use std::{sync::Arc, time::Duration};

use super::{Event, Lag, Server, peer::Peer, slot::RoomSlot, task::RoomTask};
use crate::{Pass, Reason};

/// A server says that it is behind this long after it began to be, and then no more often than this.
const FIRST_LAG_REPORT_DELAY: Duration = Duration::from_secs(1);
const LAG_REPORT_INTERVAL: Duration = Duration::from_secs(10);

impl Server {
    /// Has a client wait for its room's next turn. If need be, that turn opens the room.
    pub(super) fn send_to_room(&mut self, mut peer: Peer, pass: Pass) {
        let refusal = match self.rooms.get_mut(&*pass.room) {
            _ if self.stopped => Reason::ServerStopped,
            Some(slot) => return slot.arrivals.push((peer, pass)),
            None if self.is_draining => Reason::Draining,
            None => {
                if self.rooms.len() < self.context.settings.rooms {
                    self.metrics.rooms_opened += 1;
                    let name = Arc::<str>::from(&*pass.room);
                    let slot = RoomSlot::new(name.clone(), self.metrics.rooms_opened, self.now);
                    return self.rooms.entry(name).or_insert(slot).arrivals.push((peer, pass));
                }
                Reason::ServerFull
            }
        };
        self.events.extend(peer.reject(refusal, self.now));
        self.lobby.add(peer);
    }

    /// Makes the ticks since `first` due in every room.
    pub(super) fn add_ticks(&mut self, first: u64, missed: u64) {
        for (name, slot) in &mut self.rooms {
            let dropped = slot.add_ticks([first, self.ticks], missed, self.context.settings.send_every);
            if dropped > 0 {
                self.metrics.dropped_ticks += dropped;
                *self.dropped.entry(name.clone()).or_default() += dropped;
            }
        }
    }

    pub(super) fn report_lag(&mut self) {
        let Some((worst, _)) = self.dropped.iter().max_by_key(|(_, dropped)| **dropped) else {
            self.next_lag_report = self.next_lag_report.max(self.now + FIRST_LAG_REPORT_DELAY);
            return;
        };
        if self.now >= self.next_lag_report {
            let lag =
                Lag { dropped_ticks: self.dropped.values().sum(), rooms: self.dropped.len(), worst: worst.clone() };
            self.events.push(Event::Behind(lag));
            self.dropped.clear();
            self.next_lag_report = self.now + LAG_REPORT_INTERVAL;
        }
    }

    /// Hands each room that has something to do to the workers. Without workers it runs them here.
    pub(super) fn begin_turns(&mut self) {
        let time = (self.now, (self.time.fraction() * 256.0) as u8);
        let slots = self.rooms.values_mut();
        let tasks: Vec<_> =
            slots.filter_map(|slot| slot.begin_turn(time, self.stopped, &self.context.settings)).collect();
        self.rooms_away += tasks.len();
        match &self.workers {
            Some(workers) => workers.start(tasks),
            None => {
                for mut task in tasks {
                    task.run(&self.context);
                    self.end_turn(task);
                }
            }
        }
    }

    /// Takes back the rooms that the workers have run, and gives up those that hang. Returns whether any came back.
    pub(super) fn end_turns(&mut self) -> bool {
        let Some(workers) = &mut self.workers else { return false };
        let (finished, hung) = workers.look(self.context.settings.hang_time);
        let has_returns = !finished.is_empty();
        for task in finished {
            self.end_turn(task);
        }
        for name in hung {
            self.abandon(name);
        }
        has_returns
    }

    fn end_turn(&mut self, mut task: Box<RoomTask>) {
        self.rooms_away -= 1;
        let report = &mut task.report;
        self.finish_sending(&mut report.outgoing);
        self.events.append(&mut report.events);
        self.metrics.faults += std::mem::take(&mut report.faults);
        self.metrics.desyncs += std::mem::take(&mut report.desyncs);
        if !report.tick_times.is_empty() {
            self.metrics.lateness.add(report.lateness);
        }
        for time in report.tick_times.drain(..) {
            self.metrics.tick_times.add(time);
        }

        let Some(slot) = self.rooms.get_mut(&task.name) else { return };
        if let Some(seats) = report.seats.take() {
            slot.seats = seats;
        }
        for peer in report.departures.drain(..) {
            slot.connections.retain(|connection| !Arc::ptr_eq(connection, &peer.connection));
            self.lobby.add(peer);
        }
        match task.world() {
            Some(_) => slot.end_turn(task, &self.context.settings),
            None => self.forget_room(&task.name),
        }
    }

    /// Closes a room whose turn does not end, and has its clients told. The thread keeps its core and the room's memory
    /// for as long as the process lives, so the server drains.
    fn abandon(&mut self, name: Arc<str>) {
        self.rooms_away -= 1;
        self.metrics.rooms_hung += 1;
        self.drain();
        let Some(slot) = self.rooms.get_mut(&name) else { return };
        let reason = Reason::RoomFailed(format!("it has hung for {:?}", self.context.settings.hang_time));
        for connection in slot.connections.drain(..) {
            self.lobby.add(Peer::stranded(connection, reason.clone(), self.now));
        }
        self.events.push(Event::Hung(name.clone()));
        self.events.push(Event::Closed(Box::new(slot.outcome_of_hang(name.clone(), reason))));
        self.forget_room(&name);
    }

    /// Whoever was waiting to enter a room that has closed asks for a new one of its name.
    fn forget_room(&mut self, name: &str) {
        for (peer, pass) in self.rooms.remove(name).map(|slot| slot.arrivals).unwrap_or_default() {
            self.send_to_room(peer, pass);
        }
    }
}
