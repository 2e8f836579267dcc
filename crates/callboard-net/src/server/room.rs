//! One world, and its players. A room knows nothing of any other, or of the network.

use std::{
    collections::BTreeMap,
    net::SocketAddr,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use callboard_core::{App, Effect, EndReason, Inputs, Inspect, Player, Quit, Recording, RemovePlayer, World};
use renet::Bytes;

use super::{Event, Outcome, Seated, ServerSettings, seat::Seat};
use crate::{
    Pass, Reason,
    reason::truncated,
    wire::{MESSAGE_BYTES, ServerMessage, TickInput, encode, pack},
};

/// However many clients come and go, a room spends time on a snapshot no more often than this.
const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(250);

/// What a server's host does after each tick of a room, given its name, its world and that tick's effects. It may give
/// a world to go on from.
pub(super) type AfterTick = dyn Fn(&str, &World, &[Effect]) -> Option<World> + Send + Sync;

pub(super) struct Room {
    pub name: Arc<str>,
    pub world: World,
    pub seats: BTreeMap<Player, Seat>,
    /// Who is connected.
    pub members: BTreeMap<SocketAddr, Pass>,
    /// Whether it has loaded another world, and the members have not been told. It does not tick until they have.
    pub is_restarting: bool,
    /// Why it is about to close.
    pub ending: Option<Reason>,
    /// How many clients have asked for the world again, since that was last reported.
    pub desyncs: u64,
    seats_have_changed: bool,
    /// The messages that the members have not been sent.
    outbox: Vec<ServerMessage>,
    inputs: Inputs,
    recording: Option<Recording>,
    pub joined: u64,
    ticks_run: u64,
    /// Whether the world is a loaded one that has not ticked, whose players may still hold buttons.
    is_loaded: bool,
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
    pub fn open(app: &App, name: &str, settings: &ServerSettings) -> Result<Self, Reason> {
        let span = tracing::error_span!("room", name);
        let seed = settings.seed.unwrap_or_else(|| u64::from_le_bytes(renetcode::generate_random_bytes()));
        let (world, recording) = catch_panic(&span, || {
            let world = settings.first_world.as_deref().map_or_else(|| World::new(app, seed), World::from);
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
            desyncs: 0,
            seats_have_changed: false,
            outbox: Vec::new(),
            inputs: Inputs::new(),
            recording,
            joined: 0,
            ticks_run: 0,
            is_loaded: settings.first_world.is_some(),
            is_restarting: false,
            next_snapshot: Duration::ZERO,
            span,
        })
    }

    pub fn has_place_for_spectator(&self, settings: &ServerSettings) -> bool {
        self.members.values().filter(|pass| pass.spectator).count() < settings.spectators
    }

    /// Finds the seat for one of a client's players. Also returns whether the player had that seat already.
    pub fn assign_seat(
        &mut self,
        connection: SocketAddr,
        pass: &Pass,
        local: u8,
        settings: &ServerSettings,
    ) -> Result<(Player, bool), Reason> {
        let is_ours = |seat: &Seat| seat.pass.is_same_player(pass);
        // A new connection always begins with local seat 0, though its machine's first player may have had another.
        let is_new = !self.members.contains_key(&connection);
        let fits = |seat: &Seat| is_ours(seat) && (seat.local == local || is_new && !seat.is_leaving());
        if let Some((&player, seat)) =
            self.seats.iter_mut().filter(|(_, seat)| fits(seat)).min_by_key(|(_, seat)| seat.local)
        {
            seat.reconnect();
            self.seats_have_changed |= seat.local != local;
            (seat.connection, seat.local) = (Some(connection), local);
            return Ok((player, true));
        }
        if !pass.name.is_empty() && self.seats.values().any(|seat| seat.pass.name == pass.name && !is_ours(seat)) {
            return Err(Reason::NameTaken);
        }
        let free = (0..settings.seats as u8).map(Player::new).find(|player| !self.seats.contains_key(player));
        let player = free.ok_or(Reason::RoomFull)?;
        let in_world = self.world.players().any(|other| other == player);
        self.joined += u64::from(in_world);
        self.seats_have_changed = true;
        self.seats.entry(player).or_insert(Seat::new(pass.clone(), local, in_world)).connection = Some(connection);
        Ok((player, false))
    }

    /// The seats that a connection speaks for.
    pub fn seats_of(&mut self, connection: SocketAddr) -> impl Iterator<Item = (Player, &mut Seat)> {
        let seats = self.seats.iter_mut().filter(move |(_, seat)| seat.connection == Some(connection));
        seats.map(|(&player, seat)| (player, seat))
    }

    /// Whether this is the connection of a member who came to play, and whose last player has left the world.
    pub fn has_lost_its_seats(&self, connection: SocketAddr) -> bool {
        let Some(pass) = self.members.get(&connection).filter(|pass| !pass.spectator) else { return false };
        let is_its =
            |seat: &Seat| seat.connection == Some(connection) || seat.is_leaving() && seat.pass.is_same_player(pass);
        !self.seats.values().any(is_its)
    }

    /// Who has a seat, if that has changed since the last call.
    pub fn take_changed_seats(&mut self) -> Option<Vec<Seated>> {
        let seated = self.seats.iter().map(|(&player, seat)| {
            let name = if seat.local == 0 { seat.pass.name.clone() } else { String::new() };
            Seated { room: self.name.clone(), player, name }
        });
        std::mem::take(&mut self.seats_have_changed).then(|| seated.collect())
    }

    /// With nobody connected, a room stands still until somebody returns.
    pub fn is_awake(&self, settings: &ServerSettings) -> bool {
        !self.members.is_empty() || settings.ticks.is_some() || self.seats.values().any(Seat::is_leaving)
    }

    /// Runs a tick if it is awake, and decides whether it is over. Returns whether it was awake.
    pub fn advance(
        &mut self,
        now: Duration,
        settings: &ServerSettings,
        events: &mut Vec<Event>,
        after_tick: Option<&AfterTick>,
    ) -> bool {
        let is_finished = |room: &Self| settings.ticks.is_some_and(|ticks| room.ticks_run >= ticks);
        if self.ending.is_some() || self.is_restarting {
            return false;
        }
        if !self.is_awake(settings) {
            self.ending = self.seats.values().all(|seat| !seat.is_expected(now)).then_some(Reason::Left);
            return false;
        }
        if !is_finished(self) {
            self.ending = catch_panic(&self.span.clone(), || self.tick(now, settings, events)).err();
        }
        let effects: Vec<_> = self.world.take_effects().collect();
        if self.ending.is_none() {
            let served = catch_panic(&self.span.clone(), || {
                self.obey(&effects, now, after_tick);
                Ok(())
            });
            self.ending = served.err();
        }
        if effects.iter().any(|effect| effect.get::<Quit>().is_some()) || is_finished(self) {
            self.ending.get_or_insert(Reason::Finished);
        }
        events.extend(effects.into_iter().map(|effect| Event::Effect(self.name.clone(), effect)));
        true
    }

    /// Takes out the players that a tick has asked to, and goes to another world if the server's host gives one.
    fn obey(&mut self, effects: &[Effect], now: Duration, after_tick: Option<&AfterTick>) {
        for &RemovePlayer { player, .. } in effects.iter().filter_map(Effect::get) {
            let in_world = self.world.players().any(|other| other == player);
            if in_world || self.seats.contains_key(&player) {
                // A loaded world's player, whom nobody has claimed, gets a seat to leave from.
                let seat = self.seats.entry(player).or_insert_with(|| Seat::new(Pass::new(&*self.name), 0, true));
                seat.vacate(&Reason::Removed, now);
            }
        }
        if let Some(loaded) = after_tick.and_then(|hook| hook(&self.name, &self.world, effects)) {
            self.world.become_loaded(&loaded);
            (self.is_restarting, self.is_loaded) = (true, true);
            for (&player, seat) in &mut self.seats {
                seat.restart(self.world.players().any(|other| other == player));
            }
        }
    }

    fn tick(&mut self, now: Duration, settings: &ServerSettings, events: &mut Vec<Event>) -> Result<(), String> {
        self.ticks_run += 1;
        let step = crate::tick_duration(self.world.app());
        let (tick, known) = (self.world.tick() + 1, self.outbox.len());
        let outbox = &mut self.outbox;
        if std::mem::take(&mut self.is_loaded) {
            let unseated = self.world.players().filter(|player| !self.seats.contains_key(player));
            outbox.extend(unseated.map(|player| ServerMessage::TickInput(player, TickInput::Release)));
        }
        let seats = self.seats.len();
        self.seats.retain(|&player, seat| {
            seat.emit_tick_inputs(tick, now, step, |tick_input| {
                outbox.push(ServerMessage::TickInput(player, tick_input))
            })
        });

        self.seats_have_changed |= self.seats.len() != seats;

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

    /// Ends every actor.
    pub fn close(mut self, mut reason: Reason, events: &mut Vec<Event>) -> Outcome {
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
        events.extend(self.world.take_effects().map(|effect| Event::Effect(self.name.clone(), effect)));

        let Self { name: room, world, recording, joined: players, .. } = self;
        let faults = world.fault_count();
        _ = catch_panic(&span, || {
            drop(world);
            Ok(())
        });
        Outcome { room, reason, tick, checksum, actors, faults, players, recording }
    }
}
