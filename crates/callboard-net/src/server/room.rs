//! One world, and its players. A room knows nothing of any other, or of the network.

use std::{
    collections::BTreeMap,
    net::SocketAddr,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use callboard_core::{App, EndReason, Inputs, Inspect, Player, Quit, Recording, World};
use renet::Bytes;

use super::{Event, Outcome, ServerSettings, seat::Seat};
use crate::{
    Pass, Reason,
    reason::truncated,
    wire::{MESSAGE_BYTES, ServerMessage, TickInput, encode, pack},
};

/// However many clients come and go, a room spends time on a snapshot no more often than this.
const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Room {
    pub name: Arc<str>,
    pub world: World,
    pub seats: BTreeMap<Player, Seat>,
    /// Who is connected, and in which seat.
    pub members: BTreeMap<SocketAddr, Option<Player>>,
    /// Why it is about to close.
    pub ending: Option<Reason>,
    /// Spreads the rooms' sending over the ticks.
    pub phase: u64,
    /// The messages that the members have not been sent.
    outbox: Vec<ServerMessage>,
    inputs: Inputs,
    recording: Option<Recording>,
    joined: u64,
    next_snapshot: Duration,
    /// Puts the room's name on the faults that its world logs.
    span: tracing::Span,
}

/// Turns an error or a panic into the room's failure. The world catches its hooks' panics, but not those of a game's
/// `Clone`, `Serialize` or `Drop`.
fn catch_panic<R>(span: &tracing::Span, work: impl FnOnce() -> Result<R, String>) -> Result<R, Reason> {
    let result = span.in_scope(|| catch_unwind(AssertUnwindSafe(work))).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("a panic: {}", text.unwrap_or("no message")))
    });
    result.map_err(|error| Reason::RoomFailed(truncated(error)))
}

impl Room {
    pub fn open(app: &App, name: &str, settings: &ServerSettings, phase: u64) -> Result<Self, Reason> {
        let span = tracing::error_span!("room", name);
        let seed = settings.seed.unwrap_or_else(|| u64::from_le_bytes(renetcode::generate_random_bytes()));
        let (world, recording) = catch_panic(&span, || {
            let world = World::new(app, seed);
            let mut recording = settings.recorded_ticks.map(|ticks| Recording::rolling(&world, ticks));
            if let Some(recording) = &mut recording {
                recording.set_checksum_interval(settings.check_every);
            }
            Ok((world, recording))
        })?;
        Ok(Self {
            name: name.into(),
            world,
            seats: BTreeMap::new(),
            members: BTreeMap::new(),
            ending: None,
            phase,
            outbox: Vec::new(),
            inputs: Inputs::new(),
            recording,
            joined: 0,
            next_snapshot: Duration::ZERO,
            span,
        })
    }

    /// Finds the seat for a pass, or `None` for a spectator. Also returns whether the player had that seat already.
    pub fn assign_seat(&mut self, pass: &Pass, settings: &ServerSettings) -> Result<(Option<Player>, bool), Reason> {
        if pass.spectator {
            let watching = self.members.values().filter(|player| player.is_none()).count();
            return if watching < settings.spectators { Ok((None, false)) } else { Err(Reason::RoomFull) };
        }
        if let Some((&player, seat)) = self.seats.iter_mut().find(|(_, seat)| seat.pass.is_same_player(pass)) {
            seat.reconnect();
            return Ok((Some(player), true));
        }
        if !pass.name.is_empty() && self.seats.values().any(|seat| seat.pass.name == pass.name) {
            return Err(Reason::NameTaken);
        }
        let free = (0..settings.seats as u8).map(Player::new).find(|player| !self.seats.contains_key(player));
        let player = free.ok_or(Reason::RoomFull)?;
        self.seats.insert(player, Seat::new(pass.clone()));
        Ok((Some(player), false))
    }

    /// With nobody connected, a room stands still until somebody returns.
    pub fn is_awake(&self, settings: &ServerSettings) -> bool {
        !self.members.is_empty() || settings.ticks.is_some() || self.seats.values().any(Seat::is_leaving)
    }

    /// Runs a tick if it is awake, and decides whether it is over.
    pub fn advance(&mut self, now: Duration, step: Duration, settings: &ServerSettings, events: &mut Vec<Event>) {
        let is_finished = |room: &Self| settings.ticks.is_some_and(|ticks| room.world.tick() >= ticks);
        if self.ending.is_some() {
            return;
        }
        if !self.is_awake(settings) {
            self.ending = self.seats.values().all(|seat| !seat.is_expected(now)).then_some(Reason::Left);
            return;
        }
        if !is_finished(self) {
            self.ending = catch_panic(&self.span.clone(), || self.tick(now, step, settings, events)).err();
        }
        if self.forward_effects(events) || is_finished(self) {
            self.ending.get_or_insert(Reason::Finished);
        }
    }

    fn tick(
        &mut self,
        now: Duration,
        step: Duration,
        settings: &ServerSettings,
        events: &mut Vec<Event>,
    ) -> Result<(), String> {
        let (tick, known) = (self.world.tick() + 1, self.outbox.len());
        let outbox = &mut self.outbox;
        self.seats.retain(|&player, seat| {
            seat.emit_tick_inputs(tick, now, step, |tick_input| {
                outbox.push(ServerMessage::TickInput(player, tick_input))
            })
        });

        // The inputs are read back from the outbox, so that the server runs exactly what its clients will.
        self.inputs.clear();
        for message in &self.outbox[known..] {
            if let ServerMessage::TickInput(player, tick_input) = message {
                tick_input.apply(self.world.app(), *player, &mut self.inputs)?;
                if *tick_input == TickInput::Join {
                    self.joined += 1;
                    events.push(Event::Joined(self.name.clone(), *player));
                }
            }
        }
        match &mut self.recording {
            Some(recording) => recording.step(&mut self.world, &self.inputs),
            None => self.world.step(&self.inputs),
        }
        match self.outbox.last_mut() {
            Some(ServerMessage::Ticks(more)) if *more < u8::MAX => *more += 1,
            _ => self.outbox.push(ServerMessage::Ticks(0)),
        }
        if tick.is_multiple_of(settings.check_every.into()) {
            self.outbox.push(ServerMessage::Check(self.world.checksum()));
        }
        Ok(())
    }

    /// Turns the world's effects into events. Returns whether one of them was [`Quit`].
    fn forward_effects(&mut self, events: &mut Vec<Event>) -> bool {
        let mut quit = false;
        for effect in self.world.take_effects() {
            quit |= effect.get::<Quit>().is_some();
            events.push(Event::Effect(self.name.clone(), effect));
        }
        quit
    }

    /// Empties the outbox, and encodes it once for all members.
    pub fn encode_outbox(&mut self) -> Vec<Bytes> {
        let mut messages: Vec<Vec<u8>> = Vec::new();
        for item in self.outbox.drain(..).map(|message| encode(&message)) {
            match messages.last_mut() {
                Some(message) if message.len() + item.len() <= MESSAGE_BYTES => message.extend(item),
                _ => messages.push(item),
            }
        }
        messages.into_iter().map(Bytes::from).collect()
    }

    /// The world as it stands, unless it is too soon for another. A world that cannot be written ends the room.
    pub fn snapshot(&mut self, now: Duration) -> Option<Bytes> {
        if now < self.next_snapshot && self.ending.is_none() {
            return None;
        }
        self.next_snapshot = now + SNAPSHOT_INTERVAL;
        let packed = catch_panic(&self.span, || pack(&self.world.to_bytes().map_err(|error| error.to_string())?));
        packed.map_err(|reason| self.ending = Some(reason)).ok()
    }

    /// Ends every actor. Returns what is left to tell the members.
    pub fn close(mut self, mut reason: Reason, events: &mut Vec<Event>) -> Vec<ServerMessage> {
        let (tick, actors) = (self.world.tick(), self.world.actor_count());
        let checksum = match reason {
            Reason::RoomFailed(_) => None,
            _ => catch_panic(&self.span, || Ok(self.world.checksum())).map_err(|failure| reason = failure).ok(),
        };
        let span = self.span.clone();
        let shut_down = catch_panic(&span, || {
            self.world.shut_down(EndReason::Quit);
            Ok(())
        });
        if let Err(failure) = shut_down {
            reason = failure;
        }
        self.forward_effects(events);

        let final_messages =
            checksum.map(ServerMessage::Check).into_iter().chain([ServerMessage::End(reason.clone())]).collect();
        let Self { name: room, world, recording, joined: players, .. } = self;
        let faults = world.fault_count();
        events.push(Event::Closed(Box::new(Outcome {
            room,
            reason,
            tick,
            checksum,
            actors,
            faults,
            players,
            recording,
        })));
        _ = catch_panic(&span, || {
            drop(world);
            Ok(())
        });
        final_messages
    }
}
