//! What the network loop knows of a room, also while a worker has its task.

use std::{sync::Arc, time::Duration};

use callboard_core::Accumulator;

use super::{
    Outcome, Seated, ServerSettings,
    connection::Connection,
    peer::Peer,
    task::{Orders, RoomTask, Standing},
};
use crate::{Pass, Reason};

pub(super) struct RoomSlot {
    /// `None` while a worker has it.
    pub task: Option<Box<RoomTask>>,
    /// The clients who wait for its next turn to enter.
    pub arrivals: Vec<(Peer, Pass)>,
    /// The connections that its task has, by which those clients can be told if it hangs.
    pub connections: Vec<Arc<Connection>>,
    pub seats: Vec<Seated>,
    pub is_awake: bool,
    /// Spreads the rooms' sending over the ticks.
    phase: u64,
    /// The ticks that are due.
    due: u32,
    must_send: bool,
    is_behind: bool,
    /// How it stood after its last turn.
    standing: Standing,
}

impl RoomSlot {
    pub fn new(name: Arc<str>, phase: u64, now: Duration) -> Self {
        Self {
            task: Some(Box::new(RoomTask::new(name, now))),
            arrivals: Vec::new(),
            connections: Vec::new(),
            seats: Vec::new(),
            is_awake: true,
            phase,
            due: 0,
            must_send: false,
            is_behind: false,
            standing: Standing::default(),
        }
    }

    /// The server's count of ticks has gone from `first` to `last`, and its loop has `missed` others. Returns how many
    /// this room drops, since it catches up by only so many.
    pub fn add_ticks(&mut self, [first, last]: [u64; 2], missed: u64, send_every: u32) -> u64 {
        let turn = |ticks: u64| (ticks + self.phase) / u64::from(send_every);
        self.must_send |= turn(first) != turn(last);
        let due = self.due + (last - first) as u32;
        self.due = due.min(Accumulator::MAX_STEPS + send_every);
        let dropped = if self.is_awake { missed + u64::from(due - self.due) } else { 0 };
        self.is_behind |= dropped > 0;
        dropped
    }

    /// Gives up the task with its orders, if it has something to do.
    ///
    /// On a worker, a room runs the ticks between two sends in one turn. Its clients hear of them no later, and its
    /// memory is fetched into the processor's caches that much less often. A turn runs no more than those, so that even a
    /// slow room goes on sending.
    pub fn begin_turn(
        &mut self,
        (now, fraction): (Duration, u8),
        stops: bool,
        settings: &ServerSettings,
    ) -> Option<Box<RoomTask>> {
        let (ticks, sends) = match settings.threads {
            0 => (self.due, self.must_send),
            _ if self.must_send || self.due >= settings.send_every => (self.due.min(settings.send_every), true),
            _ => (0, false),
        };
        let mut task = self.task.take_if(|_| ticks > 0 || stops)?;
        (self.due, self.must_send) = (self.due - ticks, false);
        self.connections.extend(self.arrivals.iter().map(|(peer, _)| peer.connection.clone()));
        let arrivals = std::mem::take(&mut self.arrivals);
        let is_behind = self.is_behind && sends;
        self.is_behind &= !sends;
        task.order(Orders { now, fraction, arrivals, ticks, ticks_left: self.due, is_behind, sends, stops });
        Some(task)
    }

    /// Takes back the task of a room that is still open.
    pub fn end_turn(&mut self, task: Box<RoomTask>, settings: &ServerSettings) {
        self.is_awake = task.is_awake(settings);
        self.standing = task.report.standing;
        self.task = Some(task);
    }

    /// What can be said of a room whose task will never come back.
    pub fn outcome_of_hang(&self, room: Arc<str>, reason: Reason) -> Outcome {
        let Standing { tick, actors, faults, players } = self.standing;
        Outcome { room, reason, tick, checksum: None, actors, faults, players, recording: None }
    }
}
